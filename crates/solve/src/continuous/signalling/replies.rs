//! The equilibria of what follows a signal, as formulas in the signal and the belief.
//!
//! Backward induction gives them once, on the cells of a table, and a search then only looks them up.

use std::rc::Rc;

use itertools::Itertools;

use super::model::{At, Model, belief_in, rest_of};
use super::packing::{Packer, Unpacker};
use crate::continuous::cells::{Cell, Moves};
use crate::continuous::scope::too_curved;
use crate::continuous::solver::{
    History, Solver, action, extended, is_undefined, substitute, substitute_all,
};
use selten_game::continuous::{Node, branch};
use selten_game::signalling::{Reply, Sent};
use selten_math::polynomial::{Formula, Monomial};
use selten_math::{Error, Rational, Result};

/// The most comparisons that one table may take.
const MAX_COMPARISONS: usize = 200_000;

/// A pure play of what follows a signal.
#[derive(Clone)]
pub(super) struct Play {
    /// At each decision that some type reaches, in order.
    pub choices: Vec<(usize, Formula)>,
    /// By type and player.
    pub payoffs: Vec<Vec<Formula>>,
}

pub(super) struct Table {
    /// The moves of the signal, and those of the belief unless it is fixed.
    pub decisions: Vec<usize>,
    /// The values of those moves, and an equilibrium after them in their own variables.
    pub rows: Vec<(Cell, Rc<Play>)>,
}

/// An equilibrium after one signal and under one belief.
#[derive(Clone)]
pub(super) struct Response {
    /// One play, or the two that are mixed, each with its probability.
    plays: Vec<(Formula, Rc<Play>)>,
    /// It has the signal and the belief, in which the plays are written.
    history: Rc<History>,
    pub belief: Vec<Formula>,
    /// By type.
    pub worth: Vec<Formula>,
}

impl Response {
    /// This one with a probability, and otherwise another under the same belief.
    pub fn mixed(&self, weight: &Formula, other: &Response) -> Response {
        let rest = rest_of(std::slice::from_ref(weight));
        let pairs = self.worth.iter().zip(&other.worth);
        Response {
            worth: pairs.map(|(a, b)| weight * a + &rest * b).collect(),
            plays: vec![
                (weight.clone(), self.plays[0].1.clone()),
                (rest, other.plays[0].1.clone()),
            ],
            ..self.clone()
        }
    }

    /// By player, when a type sends the signal.
    pub fn payoffs(&self, sender: usize) -> Result<Vec<Formula>> {
        let mut totals = vec![Formula::from(Rational::ZERO); self.plays[0].1.payoffs[sender].len()];
        for (weight, play) in &self.plays {
            let payoffs = substitute_all(&play.payoffs[sender], &self.history)?;
            for (total, payoff) in totals.iter_mut().zip(payoffs) {
                *total += &(weight * payoff);
            }
        }
        Ok(totals)
    }

    /// `odds` are those with which the types send the signal.
    pub fn to(&self, at: At, odds: Vec<Formula>) -> Result<Sent<Formula>> {
        let mut replies = Vec::new();
        for (weight, play) in &self.plays {
            let mut choices = Vec::new();
            for (decision, choice) in &play.choices {
                choices.push((*decision, substitute(choice, &self.history)?));
            }
            replies.push(Reply {
                probability: weight.clone(),
                choices,
            });
        }
        Ok(Sent {
            message: at.message,
            signal: at.signal.to_vec(),
            odds,
            belief: self.belief.clone(),
            worth: self.worth.clone(),
            replies,
        })
    }
}

/// What is chosen at a decision, after some moves.
pub(super) type Chooser<'c, 'a> = &'c dyn Fn(&mut Solver<'a>, usize, &History) -> Result<Formula>;

impl<'a> Model<'a> {
    /// The pure equilibria after a signal. There are none if its payoffs are undefined.
    pub fn responses(
        &self,
        solver: &mut Solver<'a>,
        at: At,
        belief: &[Formula],
    ) -> Result<Vec<Response>> {
        let fixed: Option<Vec<_>> = belief.iter().map(Formula::as_constant).collect();
        let table = self.table(solver, at.message, fixed.unwrap_or_default())?;
        let mut values = at.signal.to_vec();
        let senders = self.game.messages[at.message].senders();
        values.extend(senders[1..].iter().map(|&own| belief[own].clone()));
        values.truncate(table.decisions.len());

        let blank = vec![None; self.layout.whole.decisions.len()];
        let moves = Moves {
            root: self.layout.roots[at.message],
            decisions: &table.decisions,
            history: &blank,
        };
        let history = Rc::new(moves.at(&values));
        let mut responses = Vec::new();
        for (cell, play) in &table.rows {
            if solver.lies_in(moves, &values, cell, false)? {
                let mut worth = Vec::new();
                for payoffs in &play.payoffs {
                    worth.push(
                        self.rounded(solver, substitute(&payoffs[self.game.sender], &history)?),
                    );
                }
                responses.push(Response {
                    worth,
                    plays: vec![(Rational::ONE.into(), play.clone())],
                    history: history.clone(),
                    belief: belief.to_vec(),
                });
            }
        }
        Ok(responses)
    }

    /// With a fraction in the place of its logarithms and exponentials, if those only add a number to it.
    pub fn rounded(&self, solver: &mut Solver, formula: Formula) -> Formula {
        if !self.rounds_constants || formula.is_algebraic() {
            return formula;
        }
        let Some(sample) = formula.fix(&|_| Some(Rational::ONE)) else {
            return formula;
        };
        let plain = sample.numerator().coefficient(&Monomial::default());
        let number = sample - Formula::from(plain);
        let rest = &formula - &number;
        match Rational::from_f64(number.at_f64(&[])) {
            Some(near) if rest.is_algebraic() => {
                solver.scope.has_rounded = true;
                rest + Formula::from(near)
            }
            _ => formula,
        }
    }

    /// Those under the beliefs that are sure of one of these types.
    pub fn sure_responses(
        &self,
        solver: &mut Solver<'a>,
        at: At,
        types: &[usize],
    ) -> Result<Vec<Response>> {
        let mut all = Vec::new();
        for &own in types {
            all.extend(self.responses(solver, at, &belief_in(self.game, &[own], &[]))?);
        }
        Ok(all)
    }

    /// The pairs of equilibria under one belief between which a first, finite reply may mix.
    pub fn mixable<'r>(&self, message: usize, responses: &'r [Response]) -> Vec<[&'r Response; 2]> {
        let pairs = responses.iter().array_combinations();
        pairs
            .filter(|[a, b]| self.can_mix(message, &a.plays[0].1, &b.plays[0].1))
            .collect()
    }

    fn can_mix(&self, message: usize, first: &Play, second: &Play) -> bool {
        let mixers = &self.game.messages[message].mixers;
        let opening = |play: &Play| {
            play.choices
                .iter()
                .find(|own| mixers.contains(&own.0))
                .cloned()
        };
        opening(first) != opening(second)
    }

    /// For one belief, by type; or for all beliefs, if that is empty.
    pub fn table(
        &self,
        solver: &mut Solver<'a>,
        message: usize,
        belief: Vec<Rational>,
    ) -> Result<Rc<Table>> {
        let key = (message, belief);
        if let Some(known) = self.tables.borrow().get(&key) {
            return known.clone();
        }

        // A table has a budget of its own, and does not depend on the trial values around it.
        let left = std::mem::replace(&mut solver.scope.comparisons_left, MAX_COMPARISONS);
        let free = std::mem::take(&mut solver.scope.free);
        let table = self.new_table(solver, message, &key.1).map(Rc::new);
        solver.scope.comparisons_left = left;
        solver.scope.free = free;
        self.tables.borrow_mut().insert(key, table.clone());
        table
    }

    fn new_table(
        &self,
        solver: &mut Solver<'a>,
        message: usize,
        belief: &[Rational],
    ) -> Result<Table> {
        let own = &self.game.messages[message];
        let mut decisions = own.signals.clone();
        let mut history = vec![None; self.layout.whole.decisions.len()];
        if belief.is_empty() {
            decisions.extend(&self.layout.beliefs[message]);
        } else {
            let odds = Vec::from_iter(
                own.senders()[1..]
                    .iter()
                    .map(|&own| belief[own].clone().into()),
            );
            history = extended(&history, &self.layout.beliefs[message], &odds);
        }
        let moves = Moves {
            root: self.layout.roots[message],
            decisions: &decisions,
            history: &history,
        };
        let spares = Vec::from_iter(
            decisions
                .iter()
                .map(|&own| Formula::variable(solver.spare(own))),
        );
        let test = |solver: &mut Solver<'a>, values: &[Formula]| {
            let plays = self.equilibria(solver, message, &moves.at(values))?;
            Ok(plays.iter().map(packed).collect())
        };

        let mut rows = Vec::new();
        for mut cell in solver.cells(moves, &spares, &decisions, &test)? {
            let rest = cell.values.split_off(decisions.len());
            let rest = Vec::from_iter(rest.iter().map(|own| solver.in_own_variables(own)));
            let mut unpacker = Unpacker(&rest);
            let play = Play {
                choices: unpacker.choices(),
                payoffs: self.game.types.iter().map(|_| unpacker.list()).collect(),
            };
            rows.push((cell, Rc::new(play)));
        }
        Ok(Table { decisions, rows })
    }

    /// After a history that has the signal and the belief.
    fn equilibria(
        &self,
        solver: &mut Solver<'a>,
        message: usize,
        history: &History,
    ) -> Result<Vec<Play>> {
        let outcomes = solver.solve(self.layout.roots[message], history)?;
        if std::mem::take(&mut solver.has_searched) {
            return Err(too_curved());
        }
        if is_undefined(&outcomes) {
            return Ok(Vec::new());
        }
        if outcomes.is_empty() {
            let reason = "after some signal and under some belief, no pure equilibrium of the replies was found";
            return Err(Error::Invalid(reason.into()));
        }

        let mut plays = Vec::<Play>::new();
        for outcome in &outcomes {
            let chooser: Chooser = &|_, decision, _| {
                outcome
                    .choices
                    .get(&decision)
                    .cloned()
                    .ok_or_else(too_curved)
            };
            let play = self.play(solver, message, history.clone(), chooser)?;
            plays.extend(
                play.filter(|play| plays.iter().all(|known| known.choices != play.choices)),
            );
        }
        let is_handled = match &plays[..] {
            [first, second] => self.can_mix(message, first, second),
            _ => plays.len() < 2,
        };
        self.has_other_ties
            .set(self.has_other_ties.get() || !is_handled);
        Ok(plays)
    }

    /// Follows each type from its signal to the end. Nothing if a payoff is undefined.
    pub fn play(
        &self,
        solver: &mut Solver<'a>,
        message: usize,
        mut history: History,
        chooser: Chooser<'_, 'a>,
    ) -> Result<Option<Play>> {
        let tree = &self.game.tree;
        let mut choices = Vec::new();
        let mut payoffs =
            vec![vec![Formula::from(Rational::ZERO); tree.players.len()]; self.game.types.len()];
        let mut pending = Vec::new();
        for (sender, route) in self.game.messages[message].routes.iter().enumerate() {
            let starts = route.iter().flat_map(|own| &own.nodes);
            pending
                .extend(starts.map(|(reach, node)| (sender, Formula::from(reach.clone()), *node)));
        }
        while let Some((sender, reach, node)) = pending.pop() {
            match &tree.nodes[node] {
                Node::Undefined => return Ok(None),
                Node::Leaf(own) => {
                    for (total, payoff) in payoffs[sender].iter_mut().zip(own) {
                        *total += &(&reach * substitute(payoff, &history)?);
                    }
                }
                Node::Chance(branches) => {
                    for (odds, child) in branches {
                        pending.push((sender, &reach * substitute(odds, &history)?, *child));
                    }
                }
                Node::Test(test, children) => {
                    let sign = solver
                        .scope
                        .sign(&substitute(&test.clone().into(), &history)?)?;
                    pending.push((sender, reach, branch(children, sign)));
                }
                Node::Move(decision, children) => {
                    if history[*decision].is_none() {
                        let choice = chooser(solver, *decision, &history)?;
                        choices.push((*decision, choice.clone()));
                        history[*decision] = Some(choice);
                    }
                    let taken = if children.len() > 1 {
                        action(&history, *decision)
                    } else {
                        0
                    };
                    pending.push((sender, reach, children[taken]));
                }
            }
        }
        choices.sort_by_key(|own| own.0);
        Ok(Some(Play { choices, payoffs }))
    }
}

fn packed(play: &Play) -> Vec<Formula> {
    let mut packer = Packer::default();
    packer.choices(&play.choices);
    for payoffs in &play.payoffs {
        packer.list(payoffs);
    }
    packer.0
}
