//! Backward induction over the stages of a game, in formulas. A game in which nobody sees a move has one stage.
//!
//! An outcome is subgame perfect if each mover gets at least what every other move would secure them against the worst
//! equilibrium that may follow it (Harris, "Existence and characterization of perfect equilibrium", 1985).

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::scope::Scope;
use selten_game::continuous::{Continuous, Node, variable};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::continuous as check;

/// The most profiles of finite moves in one stage, and the most outcomes of one subgame.
const MAX_PROFILES: usize = 20_000;

/// By decision: what has been chosen. A finite action is its number.
pub(super) type Bound = Vec<Option<Formula>>;

/// One piece of a strategy: what is chosen while an earlier move lies between two ends, those before it being as played.
#[derive(Clone, Debug)]
pub struct Reply<T> {
    pub decision: usize,
    pub leader: usize,
    pub ends: [T; 2],
    pub choice: Formula,
}

#[derive(Clone, Default)]
pub(super) struct Outcome {
    pub choices: BTreeMap<usize, Formula>,
    pub payoffs: Vec<Formula>,
    pub replies: Vec<Reply<Formula>>,
    /// Corners of one continuum share this.
    pub piece: Option<usize>,
}

pub(super) struct Solver<'a> {
    pub game: &'a Continuous,
    pub scope: Scope<'a>,
    /// Why equilibria may be missing.
    pub doubt: Option<&'static str>,
    /// Some subgame has several equilibria.
    pub has_ties: bool,
    /// Some player might mix, whatever the outcomes turn out to be.
    pub may_mix: bool,
    /// Some lone mover has two moves that are both part of an equilibrium.
    pub has_choice: bool,
    /// Some move is followed by an equilibrium that its mover would accept, and by one that they would not.
    pub has_slack: bool,
    /// There is a continuum that the outcomes do not show as a piece.
    pub has_continuum: bool,
    /// Some best move was searched for.
    pub has_searched: bool,
}

#[derive(Clone, Debug)]
pub struct Equilibrium {
    /// By decision, if it is reached or follows only finite moves. A finite action is its number.
    pub choices: Vec<Option<Real>>,
    pub payoffs: Vec<Real>,
    pub replies: Vec<Reply<Real>>,
    pub component: usize,
}

#[derive(Clone, Debug)]
pub struct Equilibria {
    /// One for each outcome.
    pub listed: Vec<Equilibrium>,
    pub doubt: Option<&'static str>,
    /// Equilibria with one outcome may differ off its path.
    pub has_ties: bool,
    /// False if every equilibrium is sure to be pure.
    pub may_mix: bool,
    /// A mover can mix between outcomes.
    pub can_blend: bool,
    /// There is a continuum of pure equilibria that the components do not show.
    pub has_continuum: bool,
    /// Floats decided which outcomes are equilibria.
    pub is_rounded: bool,
}

/// The pure subgame-perfect equilibria, each checked against deviations along its path.
pub fn equilibria(game: &Continuous, control: &Control) -> Result<Equilibria> {
    let mut solver = Solver::new(game, control);
    let outcomes = solver.solve(0, &vec![None; game.decisions.len()])?;
    let can_blend = solver.can_blend(&outcomes);
    let mut listed = Vec::new();
    for (outcome, component) in solver.in_order(outcomes)? {
        let real = |formula: &Formula| solver.scope.real(formula);
        let reply = |Reply {
                         decision,
                         leader,
                         ends,
                         choice,
                     }: Reply<Formula>| {
            Ok(Reply {
                decision,
                leader,
                ends: [real(&ends[0])?, real(&ends[1])?],
                choice,
            })
        };
        let choices = (0..game.decisions.len())
            .map(|decision| outcome.choices.get(&decision).map(real).transpose());
        let choices = choices.collect::<Result<_>>()?;
        let payoffs = outcome.payoffs.iter().map(real).collect::<Result<_>>()?;
        let found = Equilibrium {
            choices,
            payoffs,
            replies: outcome
                .replies
                .into_iter()
                .map(reply)
                .collect::<Result<_>>()?,
            component,
        };
        found.certify(game, control)?;
        listed.push(found);
    }
    Ok(Equilibria {
        listed,
        doubt: solver.doubt(),
        has_ties: solver.has_ties,
        may_mix: solver.may_mix || can_blend,
        can_blend,
        has_continuum: solver.has_continuum,
        is_rounded: solver.scope.has_rounded || solver.has_searched,
    })
}

/// What is chosen at a decision in equilibrium, after the continuous moves that it has seen. Among several equilibria
/// it is the worst for whoever has left the path of `played`.
pub fn reply(
    game: &Continuous,
    played: &Equilibrium,
    decision: usize,
    seen: &[Real],
    control: &Control,
) -> Result<Real> {
    Solver::new(game, control).reply(&played.choices, decision, seen)
}

impl Equilibrium {
    fn certify(&self, game: &Continuous, control: &Control) -> Result<()> {
        let strategy = |decision: usize, seen: &[Real]| reply(game, self, decision, seen, control);
        let found =
            check::Profile::new(game, &strategy, control).deviation(check::Effort::Glance)?;
        match found.filter(|found| !found.is_rounding) {
            Some(found) => Err(Error::Failed(format!(
                "an answer did not pass the check: {} gains about {} by deviating",
                game.players[game.decisions[found.decision].player],
                found.gain.to_f64()
            ))),
            None => Ok(()),
        }
    }
}

impl<'a> Solver<'a> {
    pub fn new(game: &'a Continuous, control: &'a Control) -> Solver<'a> {
        Solver {
            game,
            scope: Scope::new(variable(game.decisions.len()), control),
            doubt: None,
            has_ties: false,
            may_mix: false,
            has_choice: false,
            has_slack: false,
            has_continuum: false,
            has_searched: false,
        }
    }

    /// As [`reply`] gives it, where `played` are the choices on the path.
    pub fn reply(
        &mut self,
        played: &[Option<Real>],
        decision: usize,
        seen: &[Real],
    ) -> Result<Real> {
        let game = self.game;
        let mut deviator = None;
        for (earlier, value) in game.decisions[decision].numbers_seen().zip(seen) {
            if played[earlier]
                .as_ref()
                .is_none_or(|own| own.compare(value).is_ne())
            {
                deviator = Some(game.decisions[earlier].player);
            }
        }
        if let (None, Some(choice)) = (deviator, &played[decision]) {
            return Ok(choice.clone());
        }

        // Off the path, the subgame is solved afresh.
        let mut bound = vec![None; game.decisions.len()];
        for (earlier, value) in game.decisions[decision].numbers_seen().zip(seen) {
            let exact = if value.is_exact() {
                value.clone()
            } else {
                check::nearby(value).into()
            };
            bound[earlier] = Some(self.scope.constant(exact));
        }
        let subgame = game
            .subgames()
            .find(|(_, stage)| stage.decisions.contains(&decision));
        let outcomes = self.solve(subgame.map_or(0, |(root, _)| root), &bound)?;
        let worst = self.worst(&outcomes, deviator.unwrap_or(0))?;
        let Some(choice) = worst.and_then(|outcome| outcome.choices.get(&decision)) else {
            return Err(Error::Failed(
                "no pure equilibrium was found after these moves".into(),
            ));
        };

        let choice = self.scope.real(choice)?;
        let is_finite = game.decisions[decision].actions().is_some();
        if is_finite || seen.iter().all(Real::is_exact) {
            Ok(choice)
        } else {
            Ok(choice.to_f64().into())
        }
    }

    pub fn doubt(&self) -> Option<&'static str> {
        self.doubt.or(self
            .scope
            .has_rounded
            .then_some("some numbers were compared in floats"))
    }

    /// Whether mixing by an indifferent mover may give other outcomes than these, which are those of the whole game.
    ///
    /// A mixture pays the earlier movers between what its parts do. So it can stand only where two of its parts do, or
    /// where one does with something to spare. That is why a tie at a limit price leaves the outcome unique.
    pub fn can_blend(&self, outcomes: &[Outcome]) -> bool {
        self.has_choice && (outcomes.len() > 1 || self.has_slack)
    }

    /// Sorted by their choices, each with the number of its connected piece.
    pub fn in_order(&self, outcomes: Vec<Outcome>) -> Result<Vec<(Outcome, usize)>> {
        let key = |outcome: &Outcome| {
            outcome
                .choices
                .values()
                .map(|choice| self.scope.real(choice))
                .collect::<Result<Vec<_>>>()
        };
        let mut keyed = outcomes
            .into_iter()
            .map(|outcome| Ok((key(&outcome)?, outcome)))
            .collect::<Result<Vec<_>>>()?;
        keyed.sort_by(|a, b| {
            a.0.iter()
                .zip(&b.0)
                .map(|(x, y)| x.compare(y))
                .find(|order| order.is_ne())
                .unwrap_or(a.0.len().cmp(&b.0.len()))
        });
        let mut pieces = IndexSet::new();
        let number = |(k, (_, outcome)): (usize, (_, Outcome))| {
            let piece = pieces.insert_full(outcome.piece.ok_or(k)).0;
            (outcome, piece)
        };
        Ok(keyed.into_iter().enumerate().map(number).collect())
    }

    /// Does some work with trial values for some variables, and gives the guards that it relied on.
    pub fn on_trial<T>(
        &mut self,
        trials: &[(usize, Real)],
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, IndexSet<Multivariate>)> {
        let outer = std::mem::take(&mut self.scope.guards);
        let free = self.scope.free.len();
        for (variable, value) in trials {
            self.scope.values[*variable] = Some(value.clone());
            self.scope.free.push(*variable);
        }
        let found = work(self);
        self.scope.free.truncate(free);
        let guards = std::mem::replace(&mut self.scope.guards, outer);
        Ok((found?, guards))
    }

    pub fn bind(&self, formula: &Formula, bound: &Bound) -> Result<Formula> {
        let value = |k: usize| {
            k.checked_sub(1)
                .and_then(|decision| bound.get(decision)?.as_ref())
        };
        let fixed = formula
            .fix(&|k| value(k)?.as_constant())
            .ok_or_else(|| Error::Invalid("this divides by zero".into()))?;
        let open = fixed
            .variables()
            .into_iter()
            .filter_map(|k| Some((k, value(k).filter(|own| **own != Formula::variable(k))?)));
        open.collect_vec()
            .into_iter()
            .try_fold(fixed, |formula, (k, value)| formula.substitute(k, value))
    }

    pub fn range(&mut self, decision: usize, bound: &Bound) -> Result<[Formula; 2]> {
        let own = &self.game.decisions[decision];
        let (low, high) = own
            .interval()
            .ok_or_else(|| Error::Invalid("a continuous type needs `bne cutoff`".into()))?;
        let low = self.bind(low, bound)?;
        let high = self.bind(high, bound)?;
        if self.scope.compare(&low, &high)?.is_gt() {
            return Err(Error::Invalid(format!(
                "the interval of {} can be empty: its lower end passes its upper end",
                own.name
            )));
        }
        Ok([low, high])
    }

    pub fn worst<'o>(
        &mut self,
        outcomes: &'o [Outcome],
        player: usize,
    ) -> Result<Option<&'o Outcome>> {
        let mut worst: Option<&Outcome> = None;
        for outcome in outcomes {
            if worst.map_or(Ok(true), |worst| {
                self.scope
                    .compare(&outcome.payoffs[player], &worst.payoffs[player])
                    .map(|o| o.is_lt())
            })? {
                worst = Some(outcome);
            }
        }
        Ok(worst)
    }

    /// What may follow from a node of the stage at `root`, once all of the stage's moves are bound.
    pub fn onward(&mut self, root: usize, node: usize, bound: &Bound) -> Result<Vec<Outcome>> {
        if node != root && self.game.stages[node].is_some() {
            return self.solve(node, bound);
        }
        match &self.game.nodes[node] {
            Node::Leaf(payoffs) => {
                let payoffs = payoffs
                    .iter()
                    .map(|payoff| self.bind(payoff, bound))
                    .collect::<Result<_>>()?;
                Ok(vec![Outcome {
                    payoffs,
                    ..Outcome::default()
                }])
            }
            Node::Move(decision, children) => {
                let child = children[if children.len() > 1 {
                    action(bound, *decision)
                } else {
                    0
                }];
                let mut outcomes = self.onward(root, child, bound)?;
                outcomes.iter_mut().for_each(|outcome| {
                    outcome
                        .choices
                        .extend(bound[*decision].clone().map(|own| (*decision, own)))
                });
                Ok(outcomes)
            }
            Node::Chance(children) => {
                let mut sums = vec![Outcome {
                    payoffs: vec![Rational::ZERO.into(); self.game.players.len()],
                    ..Outcome::default()
                }];
                for (odds, child) in children {
                    let odds = self.bind(odds, bound)?;
                    let parts = self.onward(root, *child, bound)?;
                    if self.scope.sign(&odds)?.is_lt() {
                        return Err(Error::Invalid(
                            "a probability of this game can be negative".into(),
                        ));
                    }
                    require_few(sums.len() * parts.len())?;
                    let add = |(sum, part): (&Outcome, &Outcome)| {
                        let mut sum = sum.clone();
                        sum.payoffs
                            .iter_mut()
                            .zip(&part.payoffs)
                            .for_each(|(total, own)| *total += &(&odds * own));
                        sum.choices.extend(part.choices.clone());
                        sum.replies.extend(part.replies.iter().cloned());
                        sum
                    };
                    sums = sums.iter().cartesian_product(&parts).map(add).collect();
                }
                Ok(sums)
            }
        }
    }

    /// The outcomes of the subgame that starts at a node.
    pub fn solve(&mut self, root: usize, bound: &Bound) -> Result<Vec<Outcome>> {
        self.scope.control.check()?;
        let game = self.game;
        let decisions = game.stages[root]
            .as_ref()
            .map_or(&[][..], |stage| &stage.decisions);
        if decisions.iter().any(|&own| {
            game.decisions[own]
                .observed
                .iter()
                .any(|heard| decisions.contains(heard))
        }) {
            return Err(Error::Invalid(
                "a player here replies to a move without knowing all that its mover knew, which takes beliefs".into(),
            ));
        }
        let (finite, continuous): (Vec<usize>, Vec<usize>) = decisions
            .iter()
            .partition(|&&own| game.decisions[own].actions().is_some());
        let count = |decision: usize| game.decisions[decision].actions().map_or(1, <[_]>::len);
        require_few(
            finite
                .iter()
                .fold(1, |product, &own| count(own).saturating_mul(product)),
        )?;
        self.may_mix |= !finite.is_empty() && decisions.len() > 1;
        let mut known = FxHashMap::<Vec<Option<Formula>>, Vec<Outcome>>::default();
        let mut found = Vec::new();
        let mut onward = |solver: &mut Self, bound: &Bound| -> Result<Vec<Outcome>> {
            let key = Vec::from_iter(decisions.iter().map(|&own| bound[own].clone()));
            if !known.contains_key(&key) {
                let outcomes = solver.onward(root, root, bound)?;
                solver.has_ties |= outcomes.len() > 1;
                known.insert(key.clone(), outcomes);
            }
            Ok(known[&key].clone())
        };
        for profile in finite
            .iter()
            .map(|&own| 0..count(own))
            .multi_cartesian_product()
        {
            self.scope.control.check()?;
            let mut bound = bound.clone();
            finite
                .iter()
                .zip(&profile)
                .for_each(|(&own, &action)| bound[own] = Some(Rational::from(action).into()));
            let candidates = if continuous.is_empty() {
                onward(self, &bound)?
            } else {
                self.move_at_once(root, &continuous, &bound)?
            };
            if candidates.iter().any(|outcome| outcome.piece.is_some())
                && (root != 0 || !finite.is_empty())
            {
                self.doubt = Some(
                    "a part of the game has a continuum of equilibria, of which only the corners were followed",
                );
                self.has_continuum = true;
            }
            let kept_before = found.len();
            let offered = candidates.len();
            'candidates: for mut outcome in candidates {
                outcome.piece = outcome.piece.filter(|_| root == 0 && finite.is_empty());
                for &own in &continuous {
                    bound[own] = Some(outcome.choices.get(&own).map_or_else(
                        || self.range(own, &bound).map(|[low, _]| low),
                        |c| Ok(c.clone()),
                    )?);
                }
                for (&own, &taken) in finite.iter().zip(&profile) {
                    let player = game.decisions[own].player;
                    let mut other = bound.clone();
                    for action in (0..count(own)).filter(|&action| action != taken) {
                        other[own] = Some(Rational::from(action).into());
                        let threats = onward(self, &other)?;
                        let Some(threat) = self.worst(&threats, player)? else {
                            continue 'candidates;
                        };
                        let order = self
                            .scope
                            .compare(&outcome.payoffs[player], &threat.payoffs[player])?;
                        if order.is_lt() {
                            continue 'candidates;
                        }
                        self.may_mix |= order.is_eq()
                            && self.scope.free.is_empty()
                            && game.stages[root]
                                .as_ref()
                                .is_some_and(|s| s.history.is_empty());
                        threat.choices.iter().for_each(|(&k, choice)| {
                            _ = outcome.choices.entry(k).or_insert_with(|| choice.clone())
                        });
                    }
                }
                found.push(outcome);
            }
            self.has_slack |= (1..offered).contains(&(found.len() - kept_before));
        }
        if let [mover] = decisions {
            self.has_choice |= !found
                .iter()
                .map(|outcome| outcome.choices.get(mover))
                .all_equal();
        }
        Ok(found)
    }
}

pub(super) fn action(bound: &Bound, decision: usize) -> usize {
    bound[decision]
        .as_ref()
        .and_then(|own| own.as_constant()?.to_i64())
        .unwrap_or(0) as usize
}

fn require_few(count: usize) -> Result<()> {
    if count > MAX_PROFILES {
        return Err(Error::Limit(format!(
            "the finite moves of this game combine in more than {MAX_PROFILES} ways, which is the limit"
        )));
    }
    Ok(())
}
