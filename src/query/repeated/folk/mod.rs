//! `folk`: the payoffs that repetition can sustain, and how to sustain one.

mod pages;

use std::sync::Arc;

use selten_game::Table;
use selten_game::repeated::{Horizon, cell_label};
use selten_math::{Integer, Rational, Real};
use selten_solve::repeated::{Folk, PerfectPayoffs, Verdict, cycle, perfect_payoffs};

use super::game::rules;
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult, counted};
use crate::query::table::punishment::Punishments;
use crate::runtime::call::Call;
use crate::runtime::value::{Record, Value};

/// The most rounds of a cycle that are written out one by one.
const MAX_CYCLE: usize = 1_000_000;

/// A cycle that repeats a cell more often is computed only when it is named.
const WRITTEN_ROUNDS: usize = 10_000;

struct Answer {
    name: String,
    stage: Arc<Table>,
    folk: Folk,
    discount: Option<Rational>,
    /// For two players with a discount.
    perfect: Option<PerfectPayoffs>,
    target: Option<Vec<Rational>>,
    /// The rounds of each cell, if the target is feasible.
    cycle: Option<Vec<(usize, Integer)>>,
}

/// A convex set of payoffs.
struct PayoffSet {
    field: &'static str,
    name: &'static str,
    corners: Vec<Vec<Real>>,
}

pub fn folk(call: &Call) -> SourceResult<Record> {
    let answer = Arc::new(Answer::new(call)?);
    let players = call.players()?;
    let punishments = answer.punishments();
    let mut record = Record::new()
        .with("minmax", Value::by_player(&players, punishments.values()))
        .with("punishments", punishments.joint());
    if players.len() > 2 {
        record = record.with("bounds", punishments.bounds());
    }
    for set in answer.payoff_sets() {
        let corners = set
            .corners
            .into_iter()
            .map(|corner| Value::by_player(&players, corner));
        record = record.with(set.field, Value::list(corners));
    }

    if answer.target.is_some() {
        let listed = answer.clone();
        record = record
            .with("holds", answer.holds())
            .with(
                "decided",
                !matches!(answer.verdict(), Some(Verdict::Undecided(_))),
            )
            .lazy("cycle", move |_| listed.rounds());
        let mut runs = answer.cycle.iter().flatten();
        if runs.any(|(_, rounds)| *rounds > WRITTEN_ROUNDS.into()) {
            record = record.on_request("cycle");
        }
    }

    let method = match answer.perfect {
        Some(_) => "Abreu and Sannikov's operator",
        None => "linear programming",
    };
    let explained = answer.clone();
    let drawn = answer.clone();
    Ok(record
        .with("exact", answer.is_exact())
        .with("method", method)
        .explained(move |cx, style| explained.working(style, &cx.control))
        .drawn(move |_, style| drawn.figure(style))
        .printed(move |_, style| Ok(answer.page(style))))
}

/// A lone player's payoff needs no list around it.
fn read_target(target: &Value, players: usize) -> SourceResult<Vec<Rational>> {
    let payoffs = if players == 1 && target.is_number() {
        std::slice::from_ref(target)
    } else {
        &target.items()?[..]
    };
    if payoffs.len() != players {
        let players = counted(players, "player");
        bail!(
            "the target needs a payoff for each of {players}, but has {}",
            payoffs.len()
        );
    }
    payoffs
        .iter()
        .map(|payoff| payoff.rational().cloned())
        .collect()
}

impl Answer {
    fn new(call: &Call) -> SourceResult<Answer> {
        let rules = rules(call)?;
        let stage = rules.stage;
        let players = stage.players().len();
        let control = call.control();
        let target = call.read("target", |target| read_target(target, players))?;
        let discount = match rules.horizon {
            Horizon::Discounted(discount) => Some(discount),
            _ => None,
        };
        Ok(Answer {
            name: call.game()?.name().into(),
            perfect: match &discount {
                Some(discount) if players == 2 => Some(perfect_payoffs(&stage, discount, control)?),
                _ => None,
            },
            cycle: match &target {
                Some(target) => cycle(&stage, target, control)?,
                None => None,
            },
            folk: Folk::new(&stage, control)?,
            stage,
            discount,
            target,
        })
    }

    fn punishments(&self) -> Punishments<'_> {
        Punishments {
            table: &self.stage,
            minmax: &self.folk.minmax,
        }
    }

    /// Nothing unless there is a feasible target.
    fn verdict(&self) -> Option<Verdict> {
        let target = self.target.as_ref().filter(|_| self.cycle.is_some())?;
        Some(self.folk.verdict(target))
    }

    fn holds(&self) -> bool {
        self.verdict() == Some(Verdict::Enforceable)
    }

    fn is_exact(&self) -> bool {
        self.folk.enforceable.iter().flatten().all(Real::is_exact)
            && self.punishments().is_exact()
            && self.perfect.iter().all(|found| found.error.is_none())
    }

    /// Each set that is known, from the largest to the smallest.
    fn payoff_sets(&self) -> Vec<PayoffSet> {
        let mut sets = vec![
            PayoffSet {
                field: "feasible",
                name: "feasible",
                corners: self
                    .folk
                    .feasible
                    .iter()
                    .map(|corner| reals(corner, true))
                    .collect(),
            },
            PayoffSet {
                field: "enforceable",
                name: "enforceable",
                corners: self.folk.enforceable.clone(),
            },
        ];
        if let Some(found) = &self.perfect {
            let is_exact = found.error.is_none();
            sets.push(PayoffSet {
                field: "spe",
                name: "subgame perfect",
                corners: found
                    .corners
                    .iter()
                    .map(|corner| reals(corner, is_exact))
                    .collect(),
            });
        }
        sets
    }

    /// The cycle round by round. It is empty unless the target is enforceable.
    fn rounds(&self) -> SourceResult<Value> {
        let cycle = self
            .cycle
            .as_deref()
            .filter(|_| self.holds())
            .unwrap_or_default();
        let length: Integer = cycle.iter().map(|(_, rounds)| rounds).sum();
        if length > MAX_CYCLE.into() {
            return Err(Diagnostic::limit(format!(
                "the cycle has {length} rounds, and the limit for a list of them is {MAX_CYCLE}"
            )));
        }
        let mut plays = Vec::new();
        for (cell, rounds) in cycle {
            let play = Value::from(cell_label(&self.stage, *cell));
            plays.extend(std::iter::repeat_n(
                play,
                usize::try_from(rounds).unwrap_or(0),
            ));
        }
        Ok(Value::list(plays))
    }
}

/// Payoffs that are not exact become floats, and so are shown as approximate.
fn reals(payoffs: &[Rational], is_exact: bool) -> Vec<Real> {
    if is_exact {
        payoffs.iter().cloned().map(Real::from).collect()
    } else {
        payoffs
            .iter()
            .map(|payoff| payoff.to_f64().into())
            .collect()
    }
}
