//! What is believed and done after each signal of a message, from the cells of a sweep to the rules that the checker takes.

use std::cell::RefCell;
use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::model::Model;
use super::packing::Unpacker;
use crate::continuous::WholeReplies;
use crate::continuous::cells::Cell;
use crate::continuous::rules::{Asked, known_sign, locate};
use crate::continuous::scope::too_curved;
use crate::continuous::solver::Solver;
use crate::set::{Region, Span};
use selten_game::continuous::variable;
use selten_game::signalling::Sent;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Control, Rational, Result};
use selten_verify::continuous::{Rule, Step, nearby, within_intervals};
use selten_verify::signalling::Strategies;

/// By message and belief: a rule for each decision, to be followed once some reply has left its plan.
pub(super) type Fallbacks = RefCell<FxHashMap<(usize, Vec<Formula>), Vec<Rule>>>;

type Known<'k> = &'k [(Multivariate, Ordering)];

pub(super) struct Schedule<'s, 'a> {
    model: &'s Model<'a>,
    message: usize,
    /// The first that holds a signal counts.
    regions: Vec<Region>,
    /// By region, in the variables of the signal. Irrational constants are rounded.
    plans: Vec<Sent<Formula>>,
    control: &'s Control,
}

impl<'s, 'a> Schedule<'s, 'a> {
    /// Each cell's values are a packed signal, and its spans are those of the first probe.
    pub fn new(
        model: &'s Model<'a>,
        solver: &mut Solver<'a>,
        message: usize,
        cells: &[Cell],
    ) -> Result<Self> {
        let signals = &model.game.messages[message].signals;
        let probe = &model.layout.probes[0].signal;
        let first_spare = solver.spare(0);
        let decision_for =
            |unknown: usize| Some(signals[probe.iter().position(|&own| own == unknown)?]);
        let name = |k: usize| {
            k.checked_sub(first_spare)
                .and_then(decision_for)
                .map_or(k, variable)
        };

        let mut schedule = Schedule {
            model,
            message,
            regions: Vec::new(),
            plans: Vec::new(),
            control: solver.scope.control,
        };
        for cell in cells {
            let cell = cell.try_map(&|own| Ok(own.renamed(&name)))?;
            let mut bound = |own: &Formula| match own
                .variables()
                .into_iter()
                .all(|k| solver.scope.is_constant(k))
            {
                true => solver
                    .scope
                    .real(own)
                    .map(|value| solver.scope.constant(value)),
                false => Ok(own.clone()),
            };
            let sent = Unpacker(&cell.values).sent();
            let mut choices = Vec::new();
            for (&decision, value) in signals.iter().zip(&sent.signal) {
                if *value != Formula::variable(variable(decision)) {
                    choices.push((decision, bound(value)?));
                }
            }
            let mut spans = Vec::new();
            for span in &cell.spans {
                spans.push(Span {
                    decision: decision_for(span.decision).ok_or_else(too_curved)?,
                    low: bound(&span.low)?,
                    high: span.high.as_ref().map(&mut bound).transpose()?,
                    includes: span.includes,
                });
            }
            let scope = &solver.scope;
            schedule.regions.push(Region {
                choices,
                spans,
                constants: scope.constants(),
            });
            let rounded = |k: usize| {
                scope.values[k]
                    .as_ref()
                    .filter(|_| scope.is_constant(k))
                    .map(nearby)
            };
            let mut plan = sent.try_map(&mut |own| own.fix(&rounded).ok_or_else(too_curved))?;
            make_whole(plan.belief.iter_mut());
            make_whole(plan.replies.iter_mut().map(|own| &mut own.probability));
            schedule.plans.push(plan);
        }
        Ok(schedule)
    }

    fn plan(&self, known: Known) -> Asked<&Sent<Formula>> {
        let first_constant = variable(2 * self.model.layout.whole.decisions.len());
        Ok(&self.plans[locate(&self.regions, first_constant, known, self.control)?])
    }

    /// By type.
    pub fn beliefs(&self) -> Result<Vec<Rule>> {
        let game = self.model.game;
        let signals = within_intervals(
            &game.tree,
            game.messages[self.message].signals.iter().copied(),
        );
        let mut rules = Vec::new();
        for own in 0..game.types.len() {
            let trace =
                |known: Known| Ok(step(self.plan(known).map(|plan| plan.belief[own].clone())));
            rules.push(Rule::unfold_on(&signals, &trace, self.control)?);
        }
        Ok(rules)
    }

    pub fn add_replies(&self, strategies: &mut Strategies, fallbacks: &Fallbacks) -> Result<()> {
        let tree = &self.model.game.tree;
        let message = &self.model.game.messages[self.message];
        for &decision in &message.replies {
            let trace = |known: Known| match self.planned(decision, known) {
                Ok(Some(choice)) => Ok(Step::Choice(choice)),
                Ok(None) => self.unplanned(decision, known, fallbacks),
                Err(step) => Ok(step),
            };
            strategies.rules[decision] = Rule::unfold(tree, decision, &trace, self.control)?;
        }

        let is_mixed = self.plans.iter().any(|own| own.replies.len() > 1);
        for &decision in message.mixers.iter().filter(|_| is_mixed) {
            for action in 0..tree.decisions[decision].actions().map_or(0, <[_]>::len) {
                let trace = |known: Known| {
                    Ok(step(
                        self.plan(known).map(|plan| odds_of(plan, decision, action)),
                    ))
                };
                strategies.mixes[decision].push(Rule::unfold(
                    tree,
                    decision,
                    &trace,
                    self.control,
                )?);
            }
        }
        Ok(())
    }

    /// What is chosen at a decision, if the replies before it have kept to the plan.
    fn planned(&self, decision: usize, known: Known) -> Asked<Option<Formula>> {
        let plan = self.plan(known)?;
        let Some(reply) = plan.replies.iter().find(|own| own.at(decision).is_some()) else {
            return Ok(None);
        };
        for earlier in self.model.game.tree.decisions[decision].numbers_seen() {
            if let Some(choice) = reply.at(earlier) {
                let difference = Formula::variable(variable(earlier)) - choice;
                let sign = difference.sign_by_cases(&mut |own| known_sign(known, own))?;
                if sign != Some(Ordering::Equal) {
                    return Ok(None);
                }
            }
        }
        Ok(reply.at(decision).cloned())
    }

    /// By backward induction, under the belief that the signal has given.
    fn unplanned(&self, decision: usize, known: Known, fallbacks: &Fallbacks) -> Result<Step> {
        let Ok(plan) = self.plan(known) else {
            return Ok(Step::Unknown);
        };
        let key = (self.message, plan.belief.clone());
        if !fallbacks.borrow().contains_key(&key) {
            let game = self.model.game.believing(self.message, &plan.belief, &[]);
            let played = vec![None; game.decisions.len()];
            let mut rules = vec![Rule::Unknown; game.decisions.len()];
            let mut replies = WholeReplies::new(&game, &played, self.control);
            for &own in &self.model.game.messages[self.message].replies {
                rules[own] = replies.rule(own)?;
            }
            fallbacks.borrow_mut().insert(key.clone(), rules);
        }
        let rules = &fallbacks.borrow()[&key];
        let choice = rules[decision].choice(|test| known_sign(known, test));
        Ok(step(
            choice.and_then(|own| own.cloned().ok_or(Step::Unknown)),
        ))
    }
}

fn step(found: Asked<Formula>) -> Step {
    found.map_or_else(|step| step, Step::Choice)
}

/// Mends probabilities that rounding has kept from adding up to 1.
fn make_whole<'f>(odds: impl Iterator<Item = &'f mut Formula>) {
    let mut likely = odds.filter(|own| !own.is_zero());
    if let Some(first) = likely.next() {
        *first = likely.fold(Rational::ONE.into(), |rest: Formula, own| rest - &*own);
    }
}

/// The probability of a finite action. Where the plan does not reach the decision, the first action is taken.
fn odds_of(plan: &Sent<Formula>, decision: usize, action: usize) -> Formula {
    let number = Formula::from(Rational::from(action));
    if plan.replies.iter().all(|own| own.at(decision).is_none()) {
        return Rational::from(usize::from(action == 0)).into();
    }
    let taking = plan
        .replies
        .iter()
        .filter(|own| own.at(decision) == Some(&number));
    taking.fold(Rational::ZERO.into(), |sum, own| sum + &own.probability)
}
