//! `info`, `expected`, `best_response` and `verify` for games whose table is never built.

use std::sync::Arc;

use super::arena::StrategicGame;
use super::working;
use crate::diagnostic::{SourceResult, counted, listed};
use crate::query::common::profile::Profile;
use crate::query::common::verdict::{Deviation, Objection, Verdict};
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Page, Record, Sequence, Value};
use itertools::Itertools;
use selten_math::{Integer, Rational};
use selten_verify::Tolerance;
use selten_verify::counts::ActionValues;
use selten_verify::table as check;

/// What `verify` honours here.
pub const VERIFIED: &[&str] = &["nash", "equilibria", "pure", "strict", "profile", "epsilon"];

const METHOD: &str = "counts";

pub fn info(call: &Call) -> SourceResult<Record> {
    let arena = StrategicGame::of(call)?;
    let name = call.game()?.name().to_string();
    let players = call.players()?;
    let (classes, zero_sum) = match &arena {
        StrategicGame::Congestion(game) => {
            let classes = arena
                .crowd()
                .map_or(0, |crowd| crowd.population().classes().len());
            (
                classes,
                game.costs().iter().flatten().all(Rational::is_zero),
            )
        }
        StrategicGame::Family(game) => (
            1,
            game.everyone().iter().all(|tally| {
                arena
                    .crowd()
                    .is_some_and(|own| own.welfare(&tally).is_zero())
            }),
        ),
        StrategicGame::Table(table) => (
            table.players().len(),
            table.constant_sum().is_some_and(|sum| sum.is_zero()),
        ),
    };
    let sizes: Vec<usize> = (0..players.len())
        .map(|player| arena.actions(player).len())
        .collect();
    // In the tree, the players move in order and see nothing.
    let unbranched = sizes.iter().take_while(|&&size| size == 1).count();
    let nodes = move |cx: &Context| {
        let mut nodes = Integer::ONE;
        for run in sizes.chunk_by(|a, b| a == b).rev() {
            cx.tick()?;
            let size = run[0];
            let leaves = Integer::from(run[0]).pow(run.len());
            let inner = if size == 1 {
                run.len().into()
            } else {
                (&leaves - Integer::ONE) / (size - 1)
            };
            nodes = inner + leaves * nodes;
        }
        Ok(nodes.into())
    };
    let record = Record::new()
        .with("players", Value::list(players.iter()))
        .lazy("nodes", nodes)
        .with("infosets", players.len())
        .with("subgames", (unbranched + 1).min(players.len()))
        .with("zero_sum", zero_sum)
        .with("symmetric", classes == 1)
        .with("perfect_recall", true)
        .with("perfect_information", unbranched + 1 >= players.len());
    Ok(record.printed(move |_, _| {
        let kind = if let StrategicGame::Congestion(game) = &arena {
            format!(
                "a congestion game on {}",
                counted(game.resources().len(), "resource")
            )
        } else {
            "a symmetric game in strategic form, stored by counts".into()
        };
        let mut page = Page::new(format!("{name} is {kind}"));
        let classes = arena
            .crowd()
            .map_or(&[][..], |crowd| crowd.population().classes());
        let rows = classes.iter().map(|own| {
            vec![
                arena.names(&own.members),
                own.members.len().to_string(),
                own.actions.len().to_string(),
            ]
        });
        page.table(
            ["interchangeable players", "how many", "actions"]
                .map(String::from)
                .into(),
            rows.take(20),
        )
        .rest(classes.len().min(20), classes.len(), "");
        Ok(page)
    }))
}

/// A profile, and how each player fares under it.
struct Review {
    arena: StrategicGame,
    mixes: Vec<Vec<Rational>>,
    standings: Vec<ActionValues>,
    group_of: Vec<usize>,
    tolerance: Tolerance,
}

impl Review {
    fn new(call: &Call, absent: Option<usize>) -> SourceResult<Arc<Review>> {
        let arena = StrategicGame::of(call)?;
        let profile = match call.has("profile") {
            true => call.profile(arena.choices())?,
            false => Profile::read(&call.cx, arena.choices(), &Value::map::<Value, Value>([]))?,
        };
        let mixes = arena
            .mixes(&profile, absent)
            .map_err(|error| error.at(call.span_of("profile")))?;
        let (standings, group_of) =
            arena.standings(&mixes, profile.is_rational(), call.control())?;
        let tolerance = call.tolerance(|rounded| arena.tolerance(rounded, &standings))?;
        Ok(Arc::new(Review {
            arena,
            mixes,
            standings,
            group_of,
            tolerance,
        }))
    }

    fn of(&self, player: usize) -> &ActionValues {
        &self.standings[self.group_of[player]]
    }

    fn record(self: &Arc<Review>) -> Record {
        self.explained(Record::new().with("exact", true).with("method", METHOD))
    }

    fn explained(self: &Arc<Review>, record: Record) -> Record {
        let review = self.clone();
        record.explained(move |_, style| {
            let mut page = Page::new("What each action pays against the others' strategies");
            working::values(
                &mut page,
                &review.arena,
                &review.mixes,
                (&review.standings, &review.group_of),
                style,
            );
            Ok(page)
        })
    }
}

/// The distribution over plays.
pub fn outcome(game: &Game, arena: &StrategicGame, mixes: &[Vec<Value>]) -> SourceResult<Value> {
    let is_played = |odds: &Value| odds.rational().map_or(true, |odds| !odds.is_zero());
    let supports: Vec<Vec<usize>> = mixes
        .iter()
        .map(|mix| (0..mix.len()).filter(|&own| is_played(&mix[own])).collect())
        .collect();
    Sequence::require_room(supports.iter().fold(mixes.len() + 1, |items, own| {
        items.saturating_mul(own.len())
    }))?;
    let mut plays = vec![(Vec::new(), Value::from(1usize))];
    for (player, support) in supports.iter().enumerate() {
        let mut longer = Vec::new();
        for (mut actions, odds) in plays {
            for (place, &action) in support.iter().enumerate() {
                let mut own = if place + 1 == support.len() {
                    std::mem::take(&mut actions)
                } else {
                    actions.clone()
                };
                own.push(&arena.actions(player)[action]);
                longer.push((
                    own,
                    crate::runtime::eval::arithmetic::multiply(&odds, &mixes[player][action])?,
                ));
            }
        }
        plays = longer;
    }
    Ok(Value::map(
        plays
            .into_iter()
            .map(|(actions, odds)| (Value::play(game, actions), odds)),
    ))
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let review = Review::new(call, None)?;
    let game = call.game()?.clone();
    let players = call.players()?;
    let name = game.name().to_string();
    let played = review.clone();
    let record = review
        .record()
        .with(
            "payoffs",
            Value::by_player(
                &players,
                (0..players.len()).map(|player| &review.of(player).payoff),
            ),
        )
        .lazy("outcome", move |_| {
            outcome(
                &game,
                &played.arena,
                &played
                    .mixes
                    .iter()
                    .map(|mix| mix.iter().map(Value::from).collect())
                    .collect::<Vec<_>>(),
            )
        })
        .on_request("outcome");
    Ok(record.printed(move |_, style| {
        let mut page = Page::new(format!("Expected {}s in {name}", style.unit()));
        let rows = working::groups(&review.group_of)
            .into_iter()
            .map(|members| {
                let arena = &review.arena;
                let first = members[0];
                vec![
                    arena.names(&members),
                    style.mix(arena.actions(first), &review.mixes[first]),
                    style.payoff(&review.of(first).payoff),
                ]
            });
        let shown = review.standings.len().min(style.rows());
        page.table(
            vec![String::new(), "plays".into(), style.unit().into()],
            rows.take(shown),
        )
        .rest(shown, review.standings.len(), "");
        Ok(page)
    }))
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let player = call.player()?;
    let review = Review::new(call, Some(player))?;
    let name = call.game()?.name().to_string();
    let values = &review.of(player).values;
    let actions = review.arena.actions(player);
    let payoff = values.iter().max().cloned().unwrap_or_default();
    let slack = review.tolerance.rounding(player);
    let best: Vec<_> = actions
        .iter()
        .zip(values)
        .filter(|own| own.1 + &slack >= payoff)
        .map(|own| own.0.clone())
        .collect();
    let record = review
        .record()
        .with("actions", Value::list(&best))
        .with("strategy", &best[0])
        .with("payoff", &payoff);
    Ok(record.printed(move |_, style| {
        let who = &review.arena.players()[player];
        let unit = style.unit();
        Ok(Page::new(format!(
            "In {name}, {who} does best with {}, for a {unit} of {}",
            listed(&best, "or"),
            style.payoff(&payoff)
        )))
    }))
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let review = Review::new(call, None)?;
    let is_strict = call.has("strict");
    let noun = if is_strict {
        "strict Nash equilibrium"
    } else if call.has("pure") {
        "pure Nash equilibrium"
    } else {
        "Nash equilibrium"
    };

    let mut verdict = Verdict::new(call, noun, METHOD, &review.tolerance)?;
    if let Some(found) = review.tolerance.worst(review.deviations()) {
        let action = &review.arena.actions(found.player)[found.action];
        verdict.weigh(Deviation::playing(found.player, action, found.gain));
    }
    if (is_strict || call.has("pure"))
        && let Some(objection) = review.mixing()
    {
        verdict.object(objection);
    }
    if is_strict && let Some(objection) = review.indifference() {
        verdict.object(objection);
    }
    Ok(review.explained(verdict.into_record()))
}

impl Review {
    /// The first member of each group, who stands for it.
    fn representatives(&self) -> impl Iterator<Item = usize> {
        (0..self.group_of.len()).unique_by(|&player| self.group_of[player])
    }

    fn deviations(&self) -> impl Iterator<Item = check::Deviation> {
        self.representatives().map(|player| {
            let (action, gain) = self.of(player).deviation();
            check::Deviation {
                player,
                action,
                gain,
            }
        })
    }

    fn mixing(&self) -> Option<Objection> {
        let mixer = self
            .representatives()
            .find(|&player| !self.mixes[player].iter().any(Rational::is_one))?;
        Some(Objection::mixes(&self.arena.players()[mixer]))
    }

    fn indifference(&self) -> Option<Objection> {
        for player in self.representatives() {
            for action in self.tolerance.best_actions(player, &self.of(player).values) {
                if !self.mixes[player][action].is_one() {
                    let action = &self.arena.actions(player)[action];
                    return Some(Objection::indifference(
                        self.arena.players(),
                        player,
                        action,
                    ));
                }
            }
        }
        None
    }
}
