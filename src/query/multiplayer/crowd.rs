//! `info`, `expected`, `best_response` and `verify` for games whose table is never built.

use std::sync::Arc;

use super::arena::StrategicGame;
use super::working;
use crate::diagnostic::{SourceResult, counted, listed};
use crate::query::common::profile::Profile;
use crate::query::tree::play;
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Page, Record, Sequence, Value};
use selten_math::{Integer, Rational};
use selten_verify::Tolerance;
use selten_verify::counts::ActionValues;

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
        let review = self.clone();
        Record::new()
            .with("exact", true)
            .with("method", METHOD)
            .explained(move |_, style| {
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
    let name = call.game()?.name().to_string();

    let strict = call.has("strict");
    let players = 0..review.mixes.len();
    let noun = format!(
        "{}Nash equilibrium",
        if strict {
            "strict "
        } else if call.has("pure") {
            "pure "
        } else {
            ""
        }
    );
    let mixer = players.clone().find(|&own| {
        (strict || call.has("pure")) && !review.mixes[own].iter().any(Rational::is_one)
    });
    // For a strict one, the best of the actions that are not taken must lose.
    let deviation = |player: usize| {
        let standing = review.of(player);
        let mix = &review.mixes[player];
        let others = (0..mix.len()).rev().filter(|&action| !mix[action].is_one());
        others
            .max_by_key(|&action| &standing.values[action])
            .map(|action| (&standing.values[action] - &standing.payoff, player, action))
    };
    let worst = players
        .rev()
        .filter_map(deviation)
        .max_by(|a, b| a.0.cmp(&b.0));
    let breach = worst.clone().filter(|(gain, player, _)| {
        *gain > review.tolerance.allowed(*player) || (strict && !gain.is_negative())
    });
    let gain = worst
        .filter(|own| own.0 > review.tolerance.rounding(own.1))
        .map_or(Rational::ZERO, |own| own.0);
    let mut record = review
        .record()
        .with("holds", breach.is_none() && mixer.is_none())
        .with("gain", &gain);
    if let Some((_, player, action)) = breach {
        record = record
            .with("player", &review.arena.players()[player])
            .with("deviation", &review.arena.actions(player)[action]);
    } else if let Some(player) = mixer {
        record = record.with("player", &review.arena.players()[player]);
    }
    Ok(record.printed(move |_, style| {
        let arena = &review.arena;
        let holds = breach.is_none() && mixer.is_none();
        let verdict = play::verdict(holds, &noun, &name, &review.tolerance, style);
        Ok(Page::new(match (&breach, mixer) {
            (Some((_, player, action)), _) => {
                let who = &arena.players()[*player];
                let action = &arena.actions(*player)[*action];
                let change = if gain.is_zero() {
                    "loses nothing".into()
                } else {
                    format!("gains {}", style.number(&gain))
                };
                format!("{verdict}: {who} {change} by switching to {action}")
            }
            (_, Some(player)) => format!("{verdict}: {} mixes", arena.players()[player]),
            _ => verdict,
        }))
    }))
}
