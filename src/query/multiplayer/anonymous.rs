//! `info`, `expected`, `best_response` and `verify` for anonymous games, whose table is never built.

use std::sync::Arc;

use itertools::Itertools;
use selten_game::counts::Anonymous;
use selten_math::Rational;
use selten_verify::Tolerance;
use selten_verify::counts::ActionValues;
use selten_verify::table as check;

use super::strategic::StrategicGame;
use super::working;
use crate::diagnostic::{At, SourceResult, counted};
use crate::query::common::best_response::{BestResponse, Comparison};
use crate::query::common::expected::Expectation;
use crate::query::common::info::Info;
use crate::query::common::phrase::header;
use crate::query::common::profile::Profile;
use crate::query::common::verdict::{Deviation, Objection, Verdict};
use crate::runtime::call::Call;
use crate::runtime::eval::Game;
use crate::runtime::eval::arithmetic::multiply;
use crate::runtime::value::{Page, Record, Sequence, Value};

/// What `verify` honours here.
pub const VERIFIED: &[&str] = &["nash", "equilibria", "pure", "strict", "profile", "epsilon"];

const METHOD: &str = "counts";

pub fn info(call: &Call) -> SourceResult<Record> {
    let game = StrategicGame::of(call)?;
    let (kind, is_zero_sum, classes) = match &game {
        StrategicGame::Congestion(congestion) => (
            format!(
                "a congestion game on {}",
                counted(congestion.resources().len(), "resource")
            ),
            congestion.costs().iter().flatten().all(Rational::is_zero),
            congestion.population().classes(),
        ),
        StrategicGame::Family(counts) => (
            "a game in strategic form, stored by counts".into(),
            counts
                .everyone()
                .iter()
                .all(|tally| counts.welfare(&tally).is_zero()),
            counts.population().classes(),
        ),
        StrategicGame::Table(_) => unreachable!("a table has its own case"),
    };
    let sizes = (0..game.players().len()).map(|player| game.actions(player).len());
    let mut info = Info::simultaneous(kind, sizes.collect(), is_zero_sum, classes.len() == 1);

    let classes = classes.to_vec();
    info.details.add(move |_, style, page| {
        let rows = classes.iter().take(style.rows()).map(|class| {
            vec![
                game.names(&class.members),
                class.members.len().to_string(),
                class.actions.len().to_string(),
            ]
        });
        page.table(
            header(["interchangeable players", "how many", "actions"]),
            rows,
        )
        .rest(style.rows(), classes.len(), "")
        .gap();
        Ok(())
    });
    info.into_record(call)
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let profile = ValuedProfile::read(call, None)?;
    let game = call.game()?.clone();
    let payoffs = (0..profile.mixes.len()).map(|player| &profile.of(player).payoff);

    let mut expectation = Expectation::new(call, payoffs, METHOD)?;
    expectation.groups = working::groups(&profile.group_of);
    let printed = profile.clone();
    expectation.strategy_text = Some(Box::new(move |player, style| {
        style.mix(printed.game.actions(player), &printed.mixes[player])
    }));

    let record = profile
        .explained(expectation.into_record())
        .lazy("outcome", move |_| {
            let mixes = profile
                .mixes
                .iter()
                .map(|mix| mix.iter().map(Value::from).collect());
            outcome(&game, &profile.game, &mixes.collect_vec())
        });
    Ok(record.on_request("outcome"))
}

/// The distribution over plays.
pub fn outcome(game: &Game, form: &StrategicGame, mixes: &[Vec<Value>]) -> SourceResult<Value> {
    let mut supports = Vec::new();
    let mut items = mixes.len() + 1;
    for mix in mixes {
        let support = mix
            .iter()
            .positions(|odds| !odds.rational().is_ok_and(Rational::is_zero))
            .collect_vec();
        items = items.saturating_mul(support.len());
        supports.push(support);
    }
    Sequence::require_room(items)?;

    // Each play so far is extended by each of the next player's actions.
    let mut plays = vec![(Vec::new(), Value::from(1usize))];
    for (player, support) in supports.iter().enumerate() {
        let mut longer = Vec::new();
        for (actions, odds) in plays {
            // The last copy is the original, so that many players who do not mix cost no copying.
            for (mut actions, &action) in std::iter::repeat_n(actions, support.len()).zip(support) {
                actions.push(&form.actions(player)[action]);
                longer.push((actions, multiply(&odds, &mixes[player][action])?));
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

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let player = call.player()?;
    let profile = ValuedProfile::read(call, Some(player))?;
    let payoffs = profile.of(player).values.clone();
    let comparison = Comparison::new(
        player,
        profile.game.actions(player),
        payoffs,
        &profile.tolerance,
    );
    Ok(profile.explained(BestResponse::among(call, comparison, METHOD)?))
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let profile = ValuedProfile::read(call, None)?;
    let is_strict = call.has("strict");
    let noun = if is_strict {
        "strict Nash equilibrium"
    } else if call.has("pure") {
        "pure Nash equilibrium"
    } else {
        "Nash equilibrium"
    };

    let mut verdict = Verdict::new(call, noun, METHOD, &profile.tolerance)?;
    if let Some(found) = profile.tolerance.worst(profile.deviations()) {
        let action = &profile.game.actions(found.player)[found.action];
        verdict.weigh(Deviation::playing(found.player, action, found.gain));
    }
    if (is_strict || call.has("pure"))
        && let Some(objection) = profile.mixing()
    {
        verdict.object(objection);
    }
    if is_strict && let Some(objection) = profile.indifference() {
        verdict.object(objection);
    }
    Ok(profile.explained(verdict.into_record()))
}

/// A profile, and what each action pays each player under it.
struct ValuedProfile {
    game: StrategicGame,
    mixes: Vec<Vec<Rational>>,
    /// By group of like players with one mix.
    values: Vec<ActionValues>,
    group_of: Vec<usize>,
    tolerance: Tolerance,
}

impl ValuedProfile {
    /// `absent` need not have a strategy.
    fn read(call: &Call, absent: Option<usize>) -> SourceResult<Arc<ValuedProfile>> {
        let game = StrategicGame::of(call)?;
        let profile = if call.has("profile") {
            call.profile(game.choices())?
        } else {
            Profile::read(&call.cx, game.choices(), &Value::map::<Value, Value>([]))?
        };
        let mixes = game.mixes(&profile, absent).at(call.span_of("profile"))?;
        let (values, group_of) =
            game.action_values(&mixes, profile.is_rational(), call.control())?;
        let tolerance = call.tolerance(|rounded| game.tolerance(rounded, &values))?;
        Ok(Arc::new(ValuedProfile {
            game,
            mixes,
            values,
            group_of,
            tolerance,
        }))
    }

    fn of(&self, player: usize) -> &ActionValues {
        &self.values[self.group_of[player]]
    }

    fn explained(self: &Arc<Self>, record: Record) -> Record {
        let profile = self.clone();
        record.explained(move |_, style| {
            let ValuedProfile {
                game,
                mixes,
                values,
                group_of,
                ..
            } = &*profile;
            let mut page = Page::new("What each action pays against the others' strategies");
            working::values(&mut page, game, mixes, (values, group_of), style);
            Ok(page)
        })
    }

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
        Some(Objection::mixes(&self.game.players()[mixer]))
    }

    fn indifference(&self) -> Option<Objection> {
        for player in self.representatives() {
            for action in self.tolerance.best_actions(player, &self.of(player).values) {
                if !self.mixes[player][action].is_one() {
                    let action = &self.game.actions(player)[action];
                    return Some(Objection::indifference(self.game.players(), player, action));
                }
            }
        }
        None
    }
}
