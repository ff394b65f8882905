//! What may follow several moves, as a list of outcomes in formulas, each with the conditions under which it can follow.
//!
//! A finite reply needs only that it pays as much as each other one: these are the incentive constraints of a mechanism
//! (Grossman and Hart, "An analysis of the principal-agent problem", 1983). Other subgames are cut into cells.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::cells::{Cell, Moves};
use super::maximum::{Sense, system_of};
use super::replies::matters_to;
use super::scope::too_curved;
use super::solver::{Outcome, Solver, action, substitute, substitute_all};
use crate::set::Span;
use selten_game::continuous::{Node, branch, variable};
use selten_math::polynomial::Formula;
use selten_math::{Error, Rational, Result};

/// The most regimes that are listed.
const MAX_REGIMES: usize = 10_000;
/// The most comparisons that the cells of one subgame may take.
const MAX_COMPARISONS: usize = 30_000;

pub(super) type Condition = (Formula, Sense);

/// Its formulas are in the variables of the moves.
#[derive(Clone, Default)]
pub(super) struct Regime {
    pub conditions: Vec<Condition>,
    pub outcome: Outcome,
    /// The choices that would follow the finite replies that are not taken.
    pub threats: BTreeMap<usize, Formula>,
    /// Other outcomes may follow too, even where no condition binds.
    pub is_tied: bool,
}

impl Regime {
    pub fn is_defined(&self) -> bool {
        !self.outcome.payoffs.is_empty()
    }

    /// False if the condition is about a number, which fails it.
    pub fn require(&mut self, side: Formula, sense: Sense) -> bool {
        let Some(number) = side.as_constant() else {
            let condition = (side, sense);
            if !self.conditions.contains(&condition) {
                self.conditions.push(condition);
            }
            return true;
        };
        self.is_tied |= number.is_zero() && sense == Sense::Preferred;
        match sense {
            Sense::Zero => number.is_zero(),
            Sense::Positive => number.is_positive(),
            Sense::Nonnegative | Sense::Preferred => !number.is_negative(),
        }
    }

    /// With the conditions of another too.
    fn within(&self, other: &Regime) -> Regime {
        let mut both = self.clone();
        for (side, sense) in &other.conditions {
            both.require(side.clone(), *sense);
        }
        both.threats.extend(other.threats.clone());
        both.is_tied |= other.is_tied;
        both
    }
}

/// The moves, as variables.
struct Open<'a> {
    moves: Moves<'a>,
    /// That each lies in its interval.
    ranges: &'a [Condition],
}

impl Solver<'_> {
    /// Those in which the payoffs are defined. Their conditions include the ranges of the moves.
    pub(super) fn regimes(&mut self, moves: Moves) -> Result<Vec<Regime>> {
        let (ranges, mut regimes) = self.ranges_and_regimes(moves)?;
        for regime in &mut regimes {
            regime.conditions.splice(0..0, ranges.clone());
        }
        Ok(regimes)
    }

    /// The same, with the ranges apart.
    pub(super) fn ranges_and_regimes(
        &mut self,
        moves: Moves,
    ) -> Result<(Vec<Condition>, Vec<Regime>)> {
        let history = moves.at(&moves.variables());
        let mut whole = Regime::default();
        for &decision in moves.decisions {
            let own = Formula::variable(variable(decision));
            let Some((low, high)) = self.game.decisions[decision].interval() else {
                return Err(too_curved());
            };
            whole.require(&own - substitute(low, &history)?, Sense::Nonnegative);
            if let Some(high) = high {
                whole.require(substitute(high, &history)? - &own, Sense::Nonnegative);
            }
            whole.outcome.choices.insert(decision, own);
        }

        let open = Open {
            moves: Moves {
                history: &history,
                ..moves
            },
            ranges: &whole.conditions,
        };
        let mut regimes = self.regimes_from(&open, moves.root)?;
        regimes.retain(Regime::is_defined);
        for regime in &mut regimes {
            regime
                .conditions
                .retain(|own| !whole.conditions.contains(own));
            regime.outcome.choices.extend(whole.outcome.choices.clone());
        }
        Ok((whole.conditions, regimes))
    }

    fn regimes_from(&mut self, open: &Open, node: usize) -> Result<Vec<Regime>> {
        self.scope.control.check()?;
        stacker::maybe_grow(256 << 10, 2 << 20, || {
            let game = self.game;
            let stage = game.stages[node]
                .as_ref()
                .filter(|_| node != open.moves.root);
            match (stage.map(|stage| &stage.decisions[..]), &game.nodes[node]) {
                (None | Some([]), _) => self.regimes_of_step(open, node),
                (Some([_]), Node::Move(decision, children)) if children.len() > 1 => {
                    self.regimes_of_reply(open, *decision, children)
                }
                _ => self.regimes_by_cells(open, node),
            }
        })
    }

    /// From a node at which no reply is made.
    fn regimes_of_step(&mut self, open: &Open, node: usize) -> Result<Vec<Regime>> {
        let history = open.moves.history;
        match &self.game.nodes[node] {
            Node::Undefined => Ok(vec![Regime::default()]),
            Node::Leaf(payoffs) => {
                let mut regime = Regime::default();
                regime.outcome.payoffs = substitute_all(payoffs, history)?;
                Ok(vec![regime])
            }
            Node::Move(decision, children) => {
                let taken = if children.len() > 1 {
                    action(history, *decision)
                } else {
                    0
                };
                let mut regimes = self.regimes_from(open, children[taken])?;
                for regime in &mut regimes {
                    let choice = history[*decision].clone().map(|own| (*decision, own));
                    regime.outcome.choices.extend(choice);
                }
                Ok(regimes)
            }
            Node::Test(test, children) => {
                let test = substitute(&test.clone().into(), history)?;
                let ways = [
                    (Ordering::Less, -&test, Sense::Positive),
                    (Ordering::Equal, test.clone(), Sense::Zero),
                    (Ordering::Greater, test, Sense::Positive),
                ];
                let mut regimes = Vec::new();
                for (sign, side, sense) in ways {
                    let mut way = Regime::default();
                    if way.require(side, sense) {
                        let below = self.regimes_from(open, branch(children, sign))?;
                        regimes.extend(below.iter().map(|own| own.within(&way)));
                    }
                }
                require_few(regimes.len())?;
                Ok(regimes)
            }
            Node::Chance(branches) => self.regimes_of_chance(open, branches),
        }
    }

    fn regimes_of_chance(
        &mut self,
        open: &Open,
        branches: &[(Formula, usize)],
    ) -> Result<Vec<Regime>> {
        let mut sums = vec![Regime::default()];
        sums[0].outcome.payoffs = vec![Rational::ZERO.into(); self.game.players.len()];
        for (probability, child) in branches {
            let probability = substitute(probability, open.moves.history)?;
            let parts = self.regimes_from(open, *child)?;
            let mut longer = Vec::new();
            for (sum, part) in sums.iter().cartesian_product(&parts) {
                let mut both = sum.within(part);
                both.outcome = match part.is_defined() {
                    true => sum.outcome.plus(&probability, &part.outcome),
                    false => Outcome::default(),
                };
                self.keep_if_possible(open, both, &mut longer)?;
            }
            sums = longer;
        }
        Ok(sums)
    }

    /// An action may be taken if each other one may lead to something that pays its mover no more.
    fn regimes_of_reply(
        &mut self,
        open: &Open,
        decision: usize,
        children: &[usize],
    ) -> Result<Vec<Regime>> {
        let player = self.game.decisions[decision].player;
        let mut after = Vec::new();
        for &child in children {
            after.push(self.regimes_from(open, child)?);
        }

        let mut regimes = Vec::new();
        for (taken, own) in after.iter().enumerate() {
            // If no action is defined, the first stands for all.
            let mut kept = own.clone();
            kept.retain(|regime| regime.is_defined() || taken == 0);
            for (_, rivals) in after.iter().enumerate().filter(|other| other.0 != taken) {
                let earlier = std::mem::take(&mut kept);
                let pairs = earlier.iter().cartesian_product(rivals);
                for both in pairs.filter_map(|(regime, rival)| preferred(regime, rival, player)) {
                    self.keep_if_possible(open, both, &mut kept)?;
                }
            }
            for mut regime in kept {
                regime
                    .outcome
                    .choices
                    .insert(decision, Rational::from(taken).into());
                regimes.push(regime);
            }
            require_few(regimes.len())?;
        }
        Ok(regimes)
    }

    /// Preferences alone seldom contradict each other, and are not tested.
    fn keep_if_possible(&self, open: &Open, regime: Regime, kept: &mut Vec<Regime>) -> Result<()> {
        self.scope.control.check()?;
        if regime
            .conditions
            .iter()
            .any(|own| own.1 != Sense::Preferred)
        {
            let mut conditions = Vec::new();
            for (side, sense) in regime.conditions.iter().chain(open.ranges) {
                conditions.extend(side.as_multivariate().map(|side| (side.clone(), *sense)));
            }
            if !system_of(&conditions).may_hold(self.scope.control)? {
                return Ok(());
            }
        }
        kept.push(regime);
        require_few(kept.len())
    }

    /// For a subgame with continuous moves, or with several at once.
    fn regimes_by_cells(&mut self, open: &Open, root: usize) -> Result<Vec<Regime>> {
        let first = self.game.stages[root]
            .as_ref()
            .map_or(0, |stage| stage.decisions[0]);
        let mut swept = matters_to(self.game, root, first);
        swept.retain(|own| open.moves.decisions.contains(own));

        // The borders may have formulas in one order of the moves, and not in the other.
        let found = self.sweep_subgame(open, root, &swept);
        let mut decisions = swept.iter().map(|&own| &self.game.decisions[own]);
        if found.as_ref().is_err_and(|error| *error == too_curved())
            && decisions.all(|own| own.constant_interval().is_some())
        {
            swept.reverse();
            return self.sweep_subgame(open, root, &swept);
        }
        found
    }

    fn sweep_subgame(&mut self, open: &Open, root: usize, swept: &[usize]) -> Result<Vec<Regime>> {
        let moves = Moves {
            decisions: swept,
            ..open.moves
        };
        let spares = Vec::from_iter(swept.iter().map(|&own| Formula::variable(self.spare(own))));
        let test = |solver: &mut Solver, values: &[Formula]| {
            let outcomes = solver.solve(root, &moves.at(values))?;
            if outcomes.is_empty() || solver.has_searched {
                return Err(too_curved());
            }
            solver.doubt_samples(&outcomes);
            Ok(outcomes
                .iter()
                .map(|own| packed(own, outcomes.len() > 1))
                .collect())
        };
        let cells = self.within(MAX_COMPARISONS, |solver| {
            solver.cells(moves, &spares, swept, &test)
        })?;

        let mut regimes = Vec::new();
        for cell in cells {
            let cell = cell.try_map(&|own| Ok(self.in_own_variables(own)))?;
            regimes.push(self.regime_of_cell(swept, cell));
        }
        Ok(regimes)
    }

    fn regime_of_cell(&self, swept: &[usize], cell: Cell) -> Regime {
        let (values, added) = cell.values.split_at(swept.len());
        let mut regime = unpacked(added, self.game.players.len());
        for (&decision, value) in swept.iter().zip(values) {
            regime.require(Formula::variable(variable(decision)) - value, Sense::Zero);
        }
        for (room, sense) in cell.spans.iter().flat_map(conditions_of) {
            regime.require(room, sense);
        }
        regime
    }
}

/// That a move lies in a span.
pub(super) fn conditions_of(span: &Span) -> Vec<Condition> {
    let own = Formula::variable(variable(span.decision));
    let rooms = [
        Some(&own - &span.low),
        span.high.as_ref().map(|high| high - &own),
    ];
    let mut conditions = Vec::new();
    for (room, is_included) in rooms.into_iter().zip(span.includes) {
        let sense = if is_included {
            Sense::Nonnegative
        } else {
            Sense::Positive
        };
        conditions.extend(room.map(|room| (room, sense)));
    }
    conditions
}

/// The first regime, where another action leads to the second and pays the player no more.
fn preferred(regime: &Regime, rival: &Regime, player: usize) -> Option<Regime> {
    let mut both = regime.within(rival);
    if !rival.is_defined() {
        return Some(both);
    }
    let gain = regime.outcome.payoffs.get(player)? - &rival.outcome.payoffs[player];
    both.threats.extend(rival.outcome.choices.clone());
    both.require(gain, Sense::Preferred).then_some(both)
}

/// An outcome as the formulas that a cell carries: whether it is tied, its payoffs, and each decision with its choice.
fn packed(outcome: &Outcome, is_tied: bool) -> Vec<Formula> {
    let mut formulas = vec![Rational::from(usize::from(is_tied)).into()];
    formulas.extend(outcome.payoffs.iter().cloned());
    for (&decision, choice) in outcome
        .choices
        .iter()
        .filter(|_| !outcome.payoffs.is_empty())
    {
        formulas.extend([Rational::from(decision).into(), choice.clone()]);
    }
    formulas
}

fn unpacked(formulas: &[Formula], players: usize) -> Regime {
    let mut regime = Regime {
        is_tied: !formulas[0].is_zero(),
        ..Regime::default()
    };
    let (payoffs, choices) = formulas[1..].split_at_checked(players).unwrap_or_default();
    regime.outcome.payoffs = payoffs.to_vec();
    for (decision, choice) in choices.iter().tuples() {
        let decision = decision
            .as_constant()
            .and_then(|own| own.to_i64())
            .unwrap_or(0);
        regime
            .outcome
            .choices
            .insert(decision as usize, choice.clone());
    }
    regime
}

fn require_few(count: usize) -> Result<()> {
    if count > MAX_REGIMES {
        return Err(Error::Limit(format!(
            "what follows these moves falls into more than {MAX_REGIMES} cases, which is the limit"
        )));
    }
    Ok(())
}
