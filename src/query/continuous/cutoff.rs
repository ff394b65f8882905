//! `bne cutoff`, and `verify` of the profiles that it lists.

use std::sync::Arc;

use super::blame;
use super::equilibria::{is_symmetric, select};
use crate::diagnostic::SourceResult;
use crate::query::common::listing::{self, Listing};
use crate::query::common::phrase::Phrase;
use crate::query::common::verdict::{Deviation, Verdict};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::view;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_math::Real;
use selten_solve::continuous::CutoffGame;
use selten_solve::set::{EquilibriumSet, Reason};
use selten_verify::cutoff::{CutoffEquilibrium, CutoffStrategy};

struct Found {
    game: CutoffGame,
    players: Arc<[Label]>,
    set: EquilibriumSet<CutoffEquilibrium>,
    /// Only symmetric equilibria were asked for.
    is_symmetric: bool,
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let game = cutoff_game(call)?;
    let mut set = game.equilibria(call.control())?;
    select(call, &mut set, |own| by_player(&own.strategies))?;
    if game.has_level_gain && !call.has("cutoff") {
        set.completeness.note(Reason::CutoffsSought);
    }

    let found = Arc::new(Found {
        game,
        players: call.players()?,
        set,
        is_symmetric: call.has("symmetric"),
    });
    let record = listing::record(
        call,
        "cutoff equilibrium",
        "indifference at the cutoffs",
        found.clone(),
    )?;
    Ok(record.explained(move |_, _| Ok(found.working())))
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let game = cutoff_game(call)?;
    let strategies = call.require("profile", |profile| {
        read_strategies(&call.cx, &game, profile)
    })?;
    let checker = &game.checker;
    let tolerance = checker.tolerance(&strategies).allowing(call.epsilon()?);
    let mut verdict = Verdict::new(call, "Bayes–Nash equilibrium", "best responses", &tolerance)?;
    verdict.is_exact = checker.is_exact(&strategies);

    if let Some(found) = tolerance.worst(checker.deviations(&strategies, call.control())?) {
        let action = &checker.game().actions[found.player][found.action];
        let (own_type, gain) = if verdict.is_exact {
            (found.own_type, Real::from(found.gain))
        } else {
            (found.own_type.to_f64().into(), found.gain.to_f64().into())
        };
        let place =
            Phrase::new(move |style| format!("With a type near {}", style.number(&own_type)));
        let how = format!("choosing {action}");
        verdict.weigh(Deviation::new(found.player, action, gain, how).at(place));
    }
    Ok(verdict.into_record())
}

fn cutoff_game(call: &Call) -> SourceResult<CutoffGame> {
    let view = view(&call.cx, call.game()?)?;
    CutoffGame::new(&view.game, call.control()).map_err(|error| blame(&view, error))
}

/// From an entry of `bne cutoff`, or a tuple of cutoffs.
fn read_strategies(
    cx: &Context,
    game: &CutoffGame,
    profile: &Value,
) -> SourceResult<Vec<CutoffStrategy>> {
    let cutoffs = match profile {
        Value::Record(record) if record.has("cutoffs") => record.get(cx, "cutoffs")?,
        other => other.clone(),
    };
    match cutoffs.items() {
        Ok(cutoffs) if cutoffs.len() == game.low_actions.len() => {
            let cutoffs: SourceResult<Vec<Real>> = cutoffs.iter().map(Value::real).collect();
            Ok(game.strategies(cutoffs?))
        }
        _ => Err(profile.unexpected("a tuple of cutoffs, one for each player")),
    }
}

/// Each strategy as a list of numbers.
fn by_player(strategies: &[CutoffStrategy]) -> Vec<Vec<Real>> {
    let cutoffs = strategies.iter().map(|own| own.cutoff.clone());
    cutoffs.map(|cutoff| vec![cutoff]).collect()
}

impl Found {
    /// Of low types, and of high ones.
    fn actions(&self, player: usize) -> [Label; 2] {
        let actions = &self.game.checker.game().actions[player];
        let low = self.game.low_actions[player];
        [actions[low].clone(), actions[1 - low].clone()]
    }

    /// The action of every type, if all take the same.
    fn only_action(&self, found: &CutoffEquilibrium, player: usize) -> Option<Label> {
        let (least, most) = self.game.checker.game().distributions[player].range();
        let [low, high] = self.actions(player);
        match found.strategies[player].cutoff.to_f64() {
            cutoff if cutoff <= least => Some(high),
            cutoff if cutoff >= most => Some(low),
            _ => None,
        }
    }

    /// As a function of the type.
    fn strategy(&self, found: &CutoffEquilibrium, player: usize) -> Value {
        let cutoff = found.strategies[player].cutoff.clone();
        let [low, high] = match self.only_action(found, player) {
            Some(only) => [only.clone(), only],
            None => self.actions(player),
        };
        let text = format!(
            "t => if t <= {} then {low} else {high}",
            Value::from(&cutoff)
        );
        Value::function(text, 1, move |_, given| {
            let is_low = given[0].real()?.compare(&cutoff).is_le();
            Ok(Value::from(if is_low { &low } else { &high }))
        })
    }

    fn working(&self) -> Page {
        let mut page = Page::default();
        for (player, name) in self.players.iter().enumerate() {
            let [low, high] = self.actions(player);
            page.line(format!(
                "Whatever the others do, {high} gains on {low} as {name}'s type rises, so a best response is a cutoff."
            ));
        }
        page.line(
            "The type at a cutoff must be indifferent, given the others' cutoffs, unless it is the lowest or the highest.",
        );
        page
    }
}

impl Listing for Found {
    type Profile = CutoffEquilibrium;

    fn set(&self) -> &EquilibriumSet<CutoffEquilibrium> {
        &self.set
    }

    fn payoffs(&self, found: &CutoffEquilibrium) -> Vec<Value> {
        found.payoffs.iter().map(Value::from).collect()
    }

    fn is_exact(&self, found: &CutoffEquilibrium) -> bool {
        let cutoffs = found.strategies.iter().map(|own| &own.cutoff);
        cutoffs.chain(&found.payoffs).all(Real::is_exact)
    }

    fn strategies(&self, _: &Context, found: &CutoffEquilibrium) -> SourceResult<Value> {
        let strategies = (0..self.players.len()).map(|player| self.strategy(found, player));
        Ok(Value::map(self.players.iter().zip(strategies)))
    }

    fn describe(&self, found: &CutoffEquilibrium, style: &Style) -> Vec<String> {
        let mut columns = Vec::new();
        for player in 0..self.players.len() {
            let [low, high] = self.actions(player);
            let cutoff = style.number(&found.strategies[player].cutoff);
            columns.push(match self.only_action(found, player) {
                Some(only) => format!("always {only}"),
                None => format!("{low} up to {cutoff}, then {high}"),
            });
        }
        columns
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let strategies = read_strategies(cx, &self.game, profile)?;
        if self.is_symmetric && !is_symmetric(&by_player(&strategies)) {
            return Ok(false);
        }
        Ok(self.game.checker.is_equilibrium(&strategies, &cx.control)?)
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let cutoffs = self.set.corners[entry]
            .strategies
            .iter()
            .map(|own| &own.cutoff);
        record.with("cutoffs", Value::by_player(&self.players, cutoffs))
    }
}
