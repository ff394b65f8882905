//! `bne cutoff`.

use std::sync::Arc;

use super::blame;
use super::equilibria::{Selection, is_symmetric, select};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::listing::{self, Listed, Summary};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::{View, view};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_math::Real;
use selten_solve::continuous::{CutoffEquilibria, CutoffEquilibrium, Cutoffs};

struct Found {
    view: Arc<View>,
    players: Arc<[Label]>,
    game: Cutoffs,
    listed: Vec<CutoffEquilibrium>,
    /// Only symmetric equilibria were asked for.
    is_symmetric: bool,
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let view = view(&call.cx, call.game()?)?;
    let game = Cutoffs::new(&view.game, call.control()).map_err(|error| {
        match view.game.has_continuous_types() {
            true => blame(&view, error),
            false => Diagnostic::from(error).at(call.span_of("cutoff")),
        }
    })?;
    let CutoffEquilibria {
        mut listed,
        doubt,
        has_continuum,
    } = game.equilibria(call.control())?;
    let others = (game.has_level_gain && !call.has("cutoff"))
        .then_some("only equilibria in cutoffs were sought");
    let cutoffs = |own: &CutoffEquilibrium| {
        own.cutoffs
            .iter()
            .map(|cutoff| vec![cutoff.clone()])
            .collect()
    };
    let Selection {
        components,
        is_finite,
        left_out,
    } = select(call, &mut listed, |own| &mut own.component, &cutoffs)?;
    let summary = Summary {
        noun: "cutoff equilibrium".into(),
        finite: is_finite && !has_continuum,
        components,
        missing: left_out.or(doubt).or(others).map(String::from),
        exact: listed
            .iter()
            .all(|own| own.cutoffs.iter().chain(&own.payoffs).all(Real::is_exact)),
        method: "indifference at the cutoffs",
    };
    let found = Arc::new(Found {
        view,
        players: call.players()?,
        game,
        listed,
        is_symmetric: call.has("symmetric"),
    });
    let explained = found.clone();
    Ok(listing::record(call, summary, found)?.explained(move |_, _| {
        let mut page = Page::default();
        for (player, name) in explained.players.iter().enumerate() {
            let [low, high] = explained.actions(player);
            page.line(format!("Whatever the others do, {high} gains on {low} as {name}'s type rises, so a best response is a cutoff."));
        }
        page.line("The type at a cutoff must be indifferent, given the others' cutoffs, unless it is the lowest or the highest.");
        Ok(page)
    }))
}

impl Found {
    /// Of low types, and of high ones.
    fn actions(&self, player: usize) -> [Label; 2] {
        let (decision, low) = self.game.decisions[player];
        let actions = self.view.game.decisions[decision]
            .actions()
            .unwrap_or_default();
        [actions[low].clone(), actions[1 - low].clone()]
    }

    /// The action of every type, if all take the same.
    fn only_action(&self, entry: usize, player: usize) -> Option<Label> {
        let cutoff = self.listed[entry].cutoffs[player].to_f64();
        let (least, most) = self.game.distributions[player].range();
        let [low, high] = self.actions(player);
        (cutoff <= least)
            .then_some(high)
            .or((cutoff >= most).then_some(low))
    }
}

impl Listed for Found {
    fn count(&self) -> usize {
        self.listed.len()
    }

    fn payoffs(&self, entry: usize) -> Vec<Value> {
        self.listed[entry].payoffs.iter().map(Value::from).collect()
    }

    fn component(&self, entry: usize) -> usize {
        self.listed[entry].component
    }

    fn strategies(&self, _: &Context, entry: usize) -> SourceResult<Value> {
        let strategy = |player: usize| {
            let cutoff = self.listed[entry].cutoffs[player].clone();
            let [low, high] = self
                .only_action(entry, player)
                .map_or_else(|| self.actions(player), |only| [only.clone(), only]);
            let text = format!(
                "t => if t <= {} then {low} else {high}",
                Value::from(&cutoff)
            );
            Value::function(text, 1, move |_, given| {
                Ok(if given[0].real()?.compare(&cutoff).is_le() {
                    &low
                } else {
                    &high
                }
                .into())
            })
        };
        Ok(Value::map(
            self.players
                .iter()
                .enumerate()
                .map(|(player, name)| (name, strategy(player))),
        ))
    }

    fn describe(&self, entry: usize, style: &Style) -> Vec<String> {
        let text = |(player, cutoff): (usize, &Real)| {
            let [low, high] = self.actions(player);
            let switches = || format!("{low} up to {}, then {high}", style.number(cutoff));
            self.only_action(entry, player)
                .map_or_else(switches, |only| format!("always {only}"))
        };
        self.listed[entry]
            .cutoffs
            .iter()
            .enumerate()
            .map(text)
            .collect()
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let cutoffs = match profile {
            Value::Record(record) if record.has("cutoffs") => record.get(cx, "cutoffs")?,
            other => other.clone(),
        };
        match cutoffs.items() {
            Ok(cutoffs) if cutoffs.len() == self.players.len() => {
                let cutoffs = cutoffs
                    .iter()
                    .map(Value::real)
                    .collect::<SourceResult<Vec<_>>>()?;
                let strategies = Vec::from_iter(cutoffs.iter().map(|cutoff| vec![cutoff.clone()]));
                Ok(self.game.holds(&cutoffs) && (!self.is_symmetric || is_symmetric(&strategies)))
            }
            _ => Err(profile.unexpected("a tuple of cutoffs, one for each player")),
        }
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        record.with(
            "cutoffs",
            Value::by_player(&self.players, &self.listed[entry].cutoffs),
        )
    }
}
