//! A decision at which the mover maximises, after every history and under every split of the types before it.

use super::problem::Problem;
use super::{Branch, Solver, Split, Step, crossing, peaks, unknowns};
use crate::set::Reason;
use selten_game::continuous::variable;
use selten_game::continuous_types::{Case, Information, Strategy};
use selten_math::piecewise::{NONNEGATIVE, Optimum, Piece, Regions};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::{System, unless_too_hard};
use selten_math::{Error, Rational, Result};

/// A mover's problem, solved.
struct Solved {
    payoffs: Vec<(Formula, Vec<Piece>)>,
    /// Every history, and what holds of them all.
    histories: Vec<System>,
    domain: System,
    /// The best actions; and again, if ties between finite actions go to the last and not to the first.
    optima: Vec<Vec<Optimum>>,
}

impl Solver<'_> {
    /// The ways to go on from a branch, each with a strategy at the decision.
    pub(super) fn choose(&mut self, branch: Branch, decision: usize) -> Result<Vec<Branch>> {
        let known = self.game.information(decision);
        let is_finite = |own: &usize| self.game.decisions[*own].actions().is_some();
        if known.joint.iter().any(is_finite) {
            return Err(self.unsupported(decision, "makes a finite move at once with a later one"));
        }

        // What is best whatever the senders' types needs no belief.
        let told = Problem::new(
            self.game,
            &branch,
            decision,
            &known.signalled_draws,
            &[],
            self.control,
        )?;
        if !self.has_parameters(&branch, decision, &known) {
            return self.choose_once(&branch, decision, &told);
        }
        let solved = match known.signals.is_empty() {
            true => Some(self.solve_problem(&told, decision)?),
            false => unless_too_hard(self.solve_problem(&told, decision))?,
        };
        if let Some(solved) = solved.filter(|own| self.is_feasible(&branch, decision, own)) {
            self.note_hidden_moves(decision, &known);
            return self.adopt(&branch, decision, &solved);
        }

        let mut branches = Vec::new();
        for split in self.with_splits(branch, decision, &known)? {
            let problem = Problem::new(
                self.game,
                &split,
                decision,
                &[],
                &known.signals,
                self.control,
            )?;
            let solved = self.solve_problem(&problem, decision)?;
            if !self.is_feasible(&split, decision, &solved) {
                return Err(
                    self.unsupported(decision, "must guess a continuous move of another player")
                );
            }
            branches.extend(self.adopt(&split, decision, &solved)?);
        }
        Ok(branches)
    }

    fn unsupported(&self, decision: usize, what: &str) -> Error {
        Error::Limit(format!(
            "{} {what}, and no method here finds the equilibria of such a game with continuous types",
            self.name(decision)
        ))
    }

    /// Whether the best action may depend on anything.
    fn has_parameters(&self, branch: &Branch, decision: usize, known: &Information) -> bool {
        let before = self.game.paths_to(decision).concat();
        let is_parameter = |own: usize| {
            self.game.decisions[own].interval().is_some()
                || branch.splits.iter().any(|split| split.decision == own)
        };
        self.game.decisions[decision]
            .numbers_seen()
            .next()
            .is_some()
            || !known.signals.is_empty()
            || before.iter().any(|step| is_parameter(step.0))
            || self.has_hidden_moves(decision, known)
    }

    /// Whether it comes after a finite move of another player that it does not see, or after a sender's finite type.
    pub(super) fn has_hidden_moves(&self, decision: usize, known: &Information) -> bool {
        let paths = self.game.paths_to(decision);
        let is_hidden = |own: usize| {
            let is_seen = known.own.contains(&own)
                || known.public.contains(&own)
                || known.signals.contains(&own);
            self.game.decisions[own].actions().is_some() && !is_seen
        };
        let is_on_every_path = |own: &usize| {
            paths
                .iter()
                .all(|path| path.iter().any(|step| step.0 == *own))
        };
        paths.iter().flatten().any(|step| is_hidden(step.0))
            || !known.signals.iter().all(is_on_every_path)
    }

    /// Such moves were all given the same weight, so other beliefs about them were not tried.
    fn note_hidden_moves(&mut self, decision: usize, known: &Information) {
        if self.has_hidden_moves(decision, known) {
            self.completeness
                .note(Reason::OneBeliefTried(self.name(decision).clone()));
        }
    }

    fn solve_problem(&self, problem: &Problem, decision: usize) -> Result<Solved> {
        let regions = &problem.walk.regions;
        let histories = problem.histories()?;
        let payoffs = problem.payoffs(&problem.reached()?)?;
        let mut optima = Vec::new();
        if self.game.decisions[decision].actions().is_none() {
            optima.push(regions.maximum(&payoffs[0].1, variable(decision))?);
        } else {
            let mut candidates = Optimum::among(&payoffs);
            optima.push(regions.envelope(candidates.clone())?);
            if optima[0]
                .iter()
                .any(|own| self.is_telling_tie(decision, own))
            {
                candidates.reverse();
                optima.push(regions.envelope(candidates)?);
            }
        }

        // What holds on every history need not be said in the strategy.
        let mut domain = histories.first().cloned().unwrap_or_default();
        for other in histories.iter().skip(1) {
            let lost = regions.unimplied(&domain, other)?;
            let kept = domain
                .conditions()
                .filter(|(side, _)| !lost.sides().any(|own| own == *side));
            domain = kept.fold(System::default(), |kept, (side, signs)| {
                kept.with(side, &signs)
            });
        }
        for optimum in optima.iter_mut().flatten() {
            optimum.region = regions.unimplied(&optimum.region, &domain)?;
        }
        Ok(Solved {
            payoffs,
            histories,
            domain,
            optima,
        })
    }

    /// A tie of a single type has no probability.
    fn is_telling_tie(&self, decision: usize, optimum: &Optimum) -> bool {
        let seen = self.game.decisions[decision].numbers_seen();
        let draws = Vec::from_iter(seen.filter(|&own| self.game.decisions[own].law().is_some()));
        let mut regions = Regions::new(self.control);
        regions.integrated = draws.into_iter().map(variable).collect();
        let mut equations = optimum.region.zero.iter();
        optimum.is_tied && !equations.any(|side| regions.is_negligible(side))
    }

    /// Whether the best actions depend only on what the mover has seen, and on the unknowns.
    fn is_feasible(&self, branch: &Branch, decision: usize, solved: &Solved) -> bool {
        let own = &self.game.decisions[decision];
        let joint = self.game.information(decision).joint;
        let mut allowed = Vec::from_iter(own.numbers_seen().chain(joint).map(variable));
        allowed.extend(
            branch
                .splits
                .iter()
                .map(|split| unknowns(self.game, split.decision)[0]),
        );
        allowed.extend(&branch.mixes);
        allowed.extend((self.game.spare_variable()..).take(branch.profile.constants.len()));
        solved.optima.iter().flatten().all(|optimum| {
            let mut variables = optimum
                .region
                .occurring()
                .into_iter()
                .chain(optimum.choice.variables());
            variables.all(|own| allowed.contains(&own))
        })
    }

    /// The branches in which every signal before a decision is sent by the types on one side of a cutoff.
    pub(super) fn with_splits(
        &mut self,
        branch: Branch,
        decision: usize,
        known: &Information,
    ) -> Result<Vec<Branch>> {
        if self.has_hidden_moves(decision, known) || known.signals.is_empty() {
            return Err(self.unsupported(decision, "must guess a move of another player"));
        }
        let mut branches = vec![branch];
        for &signal in &known.signals {
            let sender = &self.game.decisions[signal];
            let draws = Vec::from_iter(
                sender
                    .numbers_seen()
                    .filter(|own| known.signalled_draws.contains(own)),
            );
            let is_fixed = |own: usize| {
                self.game.decisions[own]
                    .law()
                    .is_some_and(|law| law.as_fixed().is_some())
            };
            let draw = match (sender.actions(), &draws[..]) {
                (Some([_, _]), &[draw]) if is_fixed(draw) && sender.also_seen.is_empty() => draw,
                (None, _) => {
                    return Err(
                        self.unsupported(decision, "must infer a type from a continuous move")
                    );
                }
                _ => {
                    return Err(self.unsupported(
                        decision,
                        "must infer more than one type, or from more than two actions",
                    ));
                }
            };
            if branches[0].splits.iter().any(|own| own.decision == signal) {
                continue;
            }
            let order = crossing::order(self.game, signal, draw, self.control)?;
            if !order.is_strict {
                self.completeness.note(Reason::CutoffsSought);
            }
            for branch in std::mem::take(&mut branches) {
                branches.extend(order.highs.iter().map(|&high| {
                    self.with_split(
                        branch.clone(),
                        Split {
                            decision: signal,
                            draw,
                            high,
                        },
                    )
                }));
            }
        }
        Ok(branches)
    }

    fn with_split(&self, mut branch: Branch, split: Split) -> Branch {
        let cutoff = Multivariate::variable(unknowns(self.game, split.decision)[0]);
        let actions = [1 - split.high, split.high].map(|own| Rational::from(own).into());
        branch.profile.strategies[split.decision] =
            Strategy::by_cutoffs(variable(split.draw), &[cutoff], &actions);
        branch.splits.push(split);
        branch
    }

    /// A branch for each way of breaking ties in which the best is attained.
    fn adopt(&mut self, branch: &Branch, decision: usize, solved: &Solved) -> Result<Vec<Branch>> {
        let mut branches = Vec::new();
        for optima in &solved.optima {
            if optima.iter().any(|own| !own.is_attained) {
                self.give_up(decision);
                continue;
            }
            let mut next = branch.clone();
            let mut best = Vec::new();
            for optimum in optima {
                best.extend(self.cases(&mut next, decision, optimum));
            }
            let cases = self.extended(best.clone(), solved)?;
            self.settle(&mut next, decision, &Strategy::new(cases))?;
            let value = optima.iter().map(|own| Piece {
                region: own.region.and(&solved.domain),
                value: own.value.clone(),
            });
            next.value = Some((decision, value.collect())).filter(|_| solved.histories.len() == 1);
            next.steps.push(Step::Choice {
                decision,
                payoffs: solved.payoffs.clone(),
                best,
                domain: solved.domain.clone(),
            });
            let is_mixed = next.mixes.len() > branch.mixes.len();
            branches.push(next);
            if is_mixed {
                break;
            }
        }
        Ok(branches)
    }

    pub(super) fn give_up(&mut self, decision: usize) {
        self.failure = Some(Error::Failed(format!(
            "no equilibrium was found: after some history, {}'s best payoff is only approached",
            self.name(decision)
        )));
        self.completeness.note(Reason::TiedReplies);
    }

    /// Where a cutoff makes the mover indifferent between two actions, the odds are a further unknown.
    fn cases(&mut self, branch: &mut Branch, decision: usize, optimum: &Optimum) -> Vec<Case> {
        let sure = Case::sure(optimum.region.clone(), optimum.choice.clone());
        if !self.is_telling_tie(decision, optimum) {
            return vec![sure];
        }
        let cutoffs = Vec::from_iter(
            branch
                .splits
                .iter()
                .map(|own| unknowns(self.game, own.decision)[0]),
        );
        let mut equations = optimum.region.zero.iter();
        let is_at_cutoff = equations.any(|side| cutoffs.iter().any(|&own| side.degree_in(own) > 0));
        if !is_at_cutoff || self.game.decisions[decision].actions().map(<[_]>::len) != Some(2) {
            self.completeness.note(Reason::TiedReplies);
            return vec![sure];
        }
        let mix = unknowns(self.game, decision)[1];
        if !branch.mixes.contains(&mix) {
            branch.mixes.push(mix);
        }
        let odds = Formula::variable(mix);
        let both = [Formula::from(Rational::ONE) - &odds, odds]
            .into_iter()
            .enumerate();
        let cases = both.map(|(action, odds)| Case {
            region: optimum.region.clone(),
            action: Rational::from(action).into(),
            odds,
        });
        cases.collect()
    }

    /// Where no type is left, the mover does what is best when a few are: the belief is the limit of those before.
    fn extended(&mut self, mut cases: Vec<Case>, solved: &Solved) -> Result<Vec<Case>> {
        let regions = Regions::new(self.control);
        let mut rest = Vec::new();
        for history in &solved.histories {
            rest.extend(regions.uncovered(history, cases.iter().map(|case| &case.region))?);
        }
        for case in cases
            .clone()
            .iter()
            .filter(|case| case.odds.as_constant().is_some())
        {
            let mut closure = System::default();
            for (side, signs) in case.region.conditions() {
                closure = closure.with(
                    side,
                    &if signs.contains(&std::cmp::Ordering::Greater) {
                        NONNEGATIVE
                    } else {
                        signs
                    },
                );
            }
            for part in std::mem::take(&mut rest) {
                let (inside, outside) = regions.divided(&part, &closure)?;
                if let Some(inside) = inside {
                    cases.push(Case::sure(
                        regions.unimplied(&inside, &solved.domain)?,
                        case.action.clone(),
                    ));
                }
                rest.extend(outside);
            }
        }
        if let Some(first) = cases.first().cloned().filter(|_| !rest.is_empty()) {
            self.completeness.note(Reason::TiedReplies);
            for part in rest {
                cases.push(Case::sure(
                    regions.unimplied(&part, &solved.domain)?,
                    first.action.clone(),
                ));
            }
        }
        Ok(cases)
    }

    /// A branch for each best action, at a decision that depends on nothing.
    fn choose_once(
        &mut self,
        branch: &Branch,
        decision: usize,
        problem: &Problem,
    ) -> Result<Vec<Branch>> {
        let payoffs = problem.payoffs(&[branch.profile.around_constants()])?;
        let found = peaks::best(&payoffs, variable(decision), &branch.profile, self.control)?;
        if found.actions.is_empty() {
            self.give_up(decision);
        }
        if found.has_range {
            self.has_continuum = true;
            self.completeness.note(Reason::TiedMoves);
        }
        if found.is_rounded {
            self.completeness.note(Reason::Numerical);
        }
        self.may_mix |= found.actions.len() > 1;

        let mut branches = Vec::new();
        for action in found.actions {
            let mut next = branch.clone();
            let constant = self.game.spare_variable() + next.profile.constants.len();
            let action = match action.as_rational() {
                Some(exact) => exact.clone().into(),
                None => {
                    next.profile.constants.push(action);
                    Formula::variable(constant)
                }
            };
            next.profile.strategies[decision] = Strategy::always(action);
            next.value = None;
            next.steps.push(Step::Choice {
                decision,
                payoffs: payoffs.clone(),
                best: next.profile.strategies[decision].cases.clone(),
                domain: System::default(),
            });
            branches.push(next);
        }
        Ok(branches)
    }
}
