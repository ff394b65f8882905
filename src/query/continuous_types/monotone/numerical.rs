//! The listing of equilibria whose strategies have no formulas.

use std::sync::Arc;

use itertools::Itertools;

use super::super::words::type_letter;
use super::{method, working};
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::picture::{Curve, Figure, Plot};
use crate::query::common::listing::{self, Listing, Sections};
use crate::query::continuous::profiles::{Given, name_with, parts_seen};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::View;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::continuous_types::NumericalStrategy;
use selten_math::Real;
use selten_solve::continuous_types::monotone::{Solution, listed};
use selten_solve::set::EquilibriumSet;
use selten_verify::continuous_types::SAMPLED_TOLERANCE;
use selten_verify::equilibrium::continuous_types::NumericalEquilibrium;

/// The steps of the table, and of the picture.
const ROWS: usize = 4;
const STEPS: usize = 64;
/// A support without an end is shown up to this chance from it.
const UNSHOWN: f64 = 0.005;

struct Found {
    view: Arc<View>,
    set: EquilibriumSet<NumericalEquilibrium>,
    remarks: Vec<String>,
}

pub fn record(
    call: &Call,
    view: &Arc<View>,
    solution: Solution,
    noun: String,
    remarks: Vec<String>,
) -> SourceResult<Record> {
    let (set, workings) = listed(solution.numerical, solution.completeness);
    let view = view.clone();
    let found = Arc::new(Found {
        view: view.clone(),
        set,
        remarks,
    });
    let record = listing::record(call, noun, method(&workings), found.clone())?;
    let is_unique = solution.is_unique;
    Ok(record
        .drawn(move |_, _| found.figure())
        .explained(move |_, style| Ok(working::page(&view.game, &workings, is_unique, style))))
}

fn moves(found: &NumericalEquilibrium) -> impl Iterator<Item = (usize, &NumericalStrategy)> {
    let strategies = found.strategies.iter().enumerate();
    strategies.filter_map(|(decision, own)| Some((decision, own.as_ref()?)))
}

impl Found {
    /// Evenly spaced types of a decision, each with its action. There is just one if it sees no draw.
    fn points(
        &self,
        decision: usize,
        strategy: &NumericalStrategy,
        steps: usize,
    ) -> SourceResult<Vec<(f64, f64)>> {
        let Some((draw, distribution)) = self.view.game.private_draw(decision) else {
            return Ok(vec![(0.0, (strategy.action)(0.0))]);
        };
        let ends = self.view.game.decisions[draw]
            .law()
            .map(|law| law.ends())
            .unwrap_or_default();
        let (mut low, mut high) = distribution.range();
        if ends[0].is_none() {
            low = distribution.type_at(UNSHOWN)?;
        }
        if ends[1].is_none() {
            high = distribution.type_at(1.0 - UNSHOWN)?;
        }
        let types = (0..=steps).map(|step| low + (high - low) * step as f64 / steps as f64);
        Ok(types.map(|own| (own, (strategy.action)(own))).collect())
    }

    fn label(&self, decision: usize) -> String {
        let game = &self.view.game;
        let own = &game.decisions[decision];
        let labels = own.labels_seen().map(|label| format!(", {label}")).join("");
        format!("{}{labels}: {}", game.players[own.player], own.name)
    }

    fn figure(&self) -> SourceResult<Figure> {
        let mut plot = Plot {
            axes: [type_letter(&self.view.game).into(), "action".into()],
            ..Plot::default()
        };
        for (decision, strategy) in self.set.corners.iter().flat_map(|own| moves(own)) {
            let points = self.points(decision, strategy, STEPS)?;
            if points.len() > 1 {
                plot.curves.push(Curve {
                    name: self.label(decision),
                    points,
                });
            }
        }
        Ok(Figure::Plot(plot))
    }

    /// A number for a player with one set, and otherwise a function of the set's name.
    fn strategy(&self, found: &NumericalEquilibrium, player: usize) -> Option<Value> {
        let game = &self.view.game;
        let own = moves(found).filter(|own| game.decisions[own.0].player == player);
        let own = Vec::from_iter(own.map(|(decision, strategy)| (decision, strategy.clone())));
        match &own[..] {
            [] => return None,
            [(decision, only)] if game.decisions[*decision].seen.is_empty() => {
                return Some(Real::from((only.action)(0.0)).into());
            }
            _ => {}
        }
        let view = self.view.clone();
        let text = format!(
            "{} => {}'s action, in floats",
            type_letter(game),
            game.players[player]
        );
        Some(Value::function(text, 1, move |_, given| {
            for (decision, strategy) in &own {
                let Some(parts) = parts_seen(&view.game.decisions[*decision], &given[0]) else {
                    continue;
                };
                let own_type = parts.first().map_or(Ok(0.0.into()), |own| own.real())?;
                let draw = view.game.private_draw(*decision);
                if draw.is_none_or(|own| own.1.contains(&own_type)) {
                    return Ok(Real::from((strategy.action)(own_type.to_f64())).into());
                }
            }
            bail!(
                "{} is not an information set of {}",
                given[0].brief(),
                view.game.players[player]
            )
        }))
    }
}

impl Listing for Found {
    type Profile = NumericalEquilibrium;

    fn set(&self) -> &EquilibriumSet<NumericalEquilibrium> {
        &self.set
    }

    fn payoffs(&self, found: &NumericalEquilibrium) -> Vec<Value> {
        found
            .payoffs
            .iter()
            .map(|&own| Real::from(own).into())
            .collect()
    }

    fn is_exact(&self, _: &NumericalEquilibrium) -> bool {
        false
    }

    fn strategies(&self, _: &Context, found: &NumericalEquilibrium) -> SourceResult<Value> {
        let players = self.view.game.players.iter().enumerate();
        Ok(Value::map(players.filter_map(|(player, name)| {
            Some((name, self.strategy(found, player)?))
        })))
    }

    fn describe(&self, found: &NumericalEquilibrium, style: &Style) -> Vec<String> {
        let game = &self.view.game;
        let text =
            |(decision, strategy): (usize, &NumericalStrategy)| match game.private_draw(decision) {
                Some(_) => "as below".to_string(),
                None => format!(
                    "{} = {}",
                    game.decisions[decision].name,
                    style.number(Real::from((strategy.action)(0.0)))
                ),
            };
        let of =
            |player: usize| moves(found).filter(move |own| game.decisions[own.0].player == player);
        (0..game.players.len())
            .map(|player| of(player).map(text).dedup().join("; "))
            .collect()
    }

    /// A profile is a member if it agrees with one that is listed at the types of the picture.
    fn contains(&self, cx: &Context, written: &Value) -> SourceResult<bool> {
        let game = &self.view.game;
        let given = Given::read(cx, game, Some(written))?;
        for found in &self.set.corners {
            let mut agrees = true;
            for (decision, strategy) in moves(found) {
                let points = self.points(decision, strategy, STEPS)?;
                let size = points.iter().map(|own| own.1.abs()).fold(0.0, f64::max);
                for (own_type, action) in points {
                    let name = name_with(
                        &game.decisions[decision],
                        [Real::from(own_type).into()].into_iter(),
                    );
                    let theirs = given.action(decision, &name)?.real()?.to_f64();
                    agrees &= (theirs - action).abs() <= SAMPLED_TOLERANCE * size;
                }
            }
            if agrees {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let game = &self.view.game;
        let cutoffs = (0..game.players.len()).map(|player| {
            let own = moves(&self.set.corners[entry])
                .filter(|own| game.decisions[own.0].player == player);
            Value::list(
                own.flat_map(|own| &own.1.cutoffs)
                    .map(|&own| Real::from(own)),
            )
        });
        record.with(
            "cutoffs",
            Value::by_player(&game.players.clone().into(), cutoffs),
        )
    }

    fn body(&self, _: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        usual.corners(page);
        let number = |own: f64| usual.style.number(Real::from((own * 1e7).round() / 1e7));
        for found in &self.set.corners {
            let mut rows: Vec<Vec<String>> = Vec::new();
            let mut last_types = Vec::new();
            for (decision, strategy) in
                moves(found).filter(|own| self.view.game.private_draw(own.0).is_some())
            {
                let points = self.points(decision, strategy, ROWS)?;
                let types = Vec::from_iter(points.iter().map(|own| number(own.0)));
                if types != last_types {
                    rows.push([vec!["type".into()], types.clone()].concat());
                    last_types = types;
                }
                let actions = points.iter().map(|own| number(own.1));
                rows.push([self.label(decision)].into_iter().chain(actions).collect());
            }
            page.gap().table(Vec::new(), rows);
        }
        page.gap().line("There is no formula that could be checked. Deviations were tried in floats, at a sample of the types.");
        for remark in &self.remarks {
            page.line(remark);
        }
        Ok(())
    }
}
