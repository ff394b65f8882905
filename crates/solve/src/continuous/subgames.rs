//! The outcomes of a subgame, from those of the subgames inside it.
//!
//! An outcome is subgame perfect if each mover gets at least what every other move would secure them against the worst
//! equilibrium that may follow it (Harris, "Existence and characterization of perfect equilibrium", 1985).

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cells::Moves;
use super::solver::{History, Outcome, Solver, action, is_undefined, substitute, substitute_all};
use crate::set::Reason;
use selten_game::continuous::{Node, branch};
use selten_math::polynomial::Formula;
use selten_math::{Error, Rational, Result};

/// The most profiles of finite moves in one stage, and the most outcomes of one subgame.
const MAX_PROFILES: usize = 20_000;

/// The moves with which a subgame starts.
struct FirstStage<'a> {
    root: usize,
    decisions: &'a [usize],
    finite: Vec<usize>,
    continuous: Vec<usize>,
    /// By the choices at the decisions: the outcomes that may follow.
    known: FxHashMap<Vec<Option<Formula>>, Vec<Outcome>>,
    /// Some profile so far has payoffs.
    is_defined: bool,
}

impl<'a> Solver<'a> {
    /// The outcomes of the subgame that starts at a node.
    pub(super) fn solve(&mut self, root: usize, history: &History) -> Result<Vec<Outcome>> {
        self.scope.control.check()?;
        if let Some(outcomes) = self.solved.get(&root) {
            return Ok(outcomes.clone());
        }
        let stage = self.game.stages[root].as_ref();
        let is_independent = stage.is_some_and(|stage| stage.depends_on.is_empty());
        let blank = is_independent.then(|| vec![None; history.len()]);
        let history = blank.as_ref().unwrap_or(history);
        self.depth += 1;
        let found = stacker::maybe_grow(256 << 10, 2 << 20, || self.solve_afresh(root, history));
        self.depth -= 1;
        let mut outcomes = found?;

        // A range of moves that pay alike is of no account off the path.
        if self.depth == 0 {
            self.doubt_samples(&outcomes);
        }
        if let Some(player) = self.favoured {
            self.keep_best(&mut outcomes, player)?;
            if root > 0 && outcomes.is_empty() {
                self.has_left_out = true;
                outcomes.push(Outcome::default());
            }
        }
        if is_independent {
            self.solved.insert(root, outcomes.clone());
        }
        Ok(outcomes)
    }

    /// Keeps the first of those that pay the player most.
    fn keep_best(&mut self, outcomes: &mut Vec<Outcome>, player: usize) -> Result<()> {
        while let [.., before, last] = &outcomes[..] {
            let order = self
                .scope
                .compare(&last.payoffs[player], &before.payoffs[player])?;
            outcomes.remove(outcomes.len() - 1 - usize::from(order.is_gt()));
        }
        Ok(())
    }

    /// For outcomes that may be listed.
    pub(super) fn doubt_samples(&mut self, outcomes: &[Outcome]) {
        if outcomes.iter().any(|own| own.is_sample) {
            self.doubt = Some(Reason::TiedMoves);
            self.has_continuum = true;
        }
    }

    fn solve_afresh(&mut self, root: usize, history: &History) -> Result<Vec<Outcome>> {
        let mut stage = self.first_stage(root)?;
        let movers = self.game.joint_groups(stage.decisions).len();
        self.may_mix |= !stage.finite.is_empty() && movers > 1;

        // Each profile of the finite moves is tried, with the equilibria of the continuous moves beside it.
        let actions = stage.finite.iter().map(|&own| 0..self.action_count(own));
        let mut found = Vec::new();
        for profile in actions.multi_cartesian_product() {
            self.scope.control.check()?;
            let mut history = history.clone();
            for (&decision, action) in stage.finite.iter().zip(profile) {
                history[decision] = Some(Rational::from(action).into());
            }
            found.extend(self.outcomes_of_profile(&mut stage, history)?);
        }

        if !stage.is_defined {
            return Ok(vec![Outcome::default()]);
        }
        for mover in stage.decisions.iter().filter(|_| movers == 1) {
            let mut choices = found.iter().map(|outcome| outcome.choices.get(mover));
            self.has_choice |= !choices.all_equal();
        }
        Ok(found)
    }

    fn first_stage(&self, root: usize) -> Result<FirstStage<'a>> {
        let game = self.game;
        let decisions = match &game.stages[root] {
            Some(stage) => &stage.decisions[..],
            None => &[],
        };
        if game.has_reply_among(decisions) {
            return Err(Error::Invalid(
                "a player here replies to a move without knowing all that its mover knew, which takes beliefs".into(),
            ));
        }

        let (finite, continuous): (Vec<usize>, Vec<usize>) = decisions
            .iter()
            .partition(|&&own| game.decisions[own].actions().is_some());
        let counts = finite.iter().map(|&own| self.action_count(own));
        require_few(counts.fold(1, usize::saturating_mul))?;
        Ok(FirstStage {
            root,
            decisions,
            finite,
            continuous,
            known: FxHashMap::default(),
            is_defined: false,
        })
    }

    fn action_count(&self, decision: usize) -> usize {
        let actions = self.game.decisions[decision].actions();
        actions.map_or(1, <[_]>::len)
    }

    /// The equilibrium outcomes in which the stage's finite moves are those of the history.
    fn outcomes_of_profile(
        &mut self,
        stage: &mut FirstStage,
        mut history: History,
    ) -> Result<Vec<Outcome>> {
        let candidates = if stage.continuous.is_empty() {
            self.outcomes_after(stage, &history)?
        } else {
            self.move_at_once(Moves {
                root: stage.root,
                decisions: &stage.continuous,
                history: &history,
            })?
        };
        if is_undefined(&candidates) {
            return Ok(Vec::new());
        }
        stage.is_defined = true;

        // The corners of a continuum span it only if nothing else is decided beside it or before it.
        let is_whole_game = stage.root == 0 && stage.finite.is_empty();
        if !is_whole_game && candidates.iter().any(|outcome| outcome.piece.is_some()) {
            self.doubt = Some(Reason::SubgameContinuum);
            self.has_continuum = true;
        }

        let offered = candidates.len();
        let mut kept = Vec::new();
        for mut outcome in candidates {
            if !is_whole_game {
                outcome.piece = None;
                outcome.shapes.clear();
            }
            for &decision in &stage.continuous {
                // A move that is not reached may be anything.
                history[decision] = Some(match outcome.choices.get(&decision) {
                    Some(choice) => choice.clone(),
                    None => self.range(decision, &history)?.low,
                });
            }
            if self.deters_finite_deviations(stage, &history, &mut outcome)? {
                kept.push(outcome);
            }
        }
        self.has_slack |= (1..offered).contains(&kept.len());
        Ok(kept)
    }

    /// Whether no other finite action gains, if the worst for its mover follows. The outcome is given those threats.
    fn deters_finite_deviations(
        &mut self,
        stage: &mut FirstStage,
        history: &History,
        outcome: &mut Outcome,
    ) -> Result<bool> {
        let start = self.game.stages[stage.root].as_ref();
        let follows_only_finite_moves = start.is_some_and(|start| start.history.is_empty());
        for decision in stage.finite.clone() {
            let player = self.game.decisions[decision].player;
            let taken = action(history, decision);
            let mut changed = history.clone();
            let mut joint = stage.continuous.clone();
            let decisions = &self.game.decisions;
            joint.retain(|&own| decisions[own].is_joint_with(&decisions[decision]));
            for other in (0..self.action_count(decision)).filter(|&other| other != taken) {
                changed[decision] = Some(Rational::from(other).into());
                let threats = match joint[..] {
                    [] => self.outcomes_after(stage, &changed)?,
                    _ => self.security_level(Moves {
                        root: stage.root,
                        decisions: &joint,
                        history: &changed,
                    })?,
                };
                if is_undefined(&threats) {
                    continue;
                }
                let Some(threat) = self.worst(&threats, player)? else {
                    return Ok(false);
                };
                let payoff = &outcome.payoffs[player];
                let order = self.scope.compare(payoff, &threat.payoffs[player])?;
                if order.is_lt() {
                    return Ok(false);
                }

                // A mover who is indifferent might mix.
                self.may_mix |=
                    order.is_eq() && self.scope.free.is_empty() && follows_only_finite_moves;
                for (&later, choice) in &threat.choices {
                    outcome
                        .choices
                        .entry(later)
                        .or_insert_with(|| choice.clone());
                }
            }
        }
        Ok(true)
    }

    /// What may follow all the moves of a stage. It is worked out once for each choice of them.
    fn outcomes_after(
        &mut self,
        stage: &mut FirstStage,
        history: &History,
    ) -> Result<Vec<Outcome>> {
        let key = Vec::from_iter(stage.decisions.iter().map(|&own| history[own].clone()));
        if let Some(outcomes) = stage.known.get(&key) {
            return Ok(outcomes.clone());
        }
        let outcomes = self.onward(stage.root, stage.root, history)?;
        self.has_ties |= outcomes.len() > 1;
        stage.known.insert(key, outcomes.clone());
        Ok(outcomes)
    }

    /// What may follow from a node of the stage at `root`, once all of the stage's moves are in the history.
    pub(super) fn onward(
        &mut self,
        root: usize,
        node: usize,
        history: &History,
    ) -> Result<Vec<Outcome>> {
        if node != root && self.game.stages[node].is_some() {
            return self.solve(node, history);
        }
        match &self.game.nodes[node] {
            Node::Leaf(payoffs) => Ok(vec![Outcome {
                payoffs: substitute_all(payoffs, history)?,
                ..Outcome::default()
            }]),
            Node::Move(decision, children) => {
                let child = match children[..] {
                    [only] => only,
                    _ => children[action(history, *decision)],
                };
                let mut outcomes = self.onward(root, child, history)?;
                if let Some(choice) = &history[*decision] {
                    for outcome in &mut outcomes {
                        outcome.choices.insert(*decision, choice.clone());
                    }
                }
                Ok(outcomes)
            }
            Node::Chance(branches) => self.after_chance(root, branches, history),
            Node::Test(test, children) => {
                let sign = self
                    .scope
                    .sign(&substitute(&test.clone().into(), history)?)?;
                self.onward(root, branch(children, sign), history)
            }
            Node::Undefined => Ok(vec![Outcome::default()]),
        }
    }

    /// Every way to pick an outcome after each branch.
    fn after_chance(
        &mut self,
        root: usize,
        branches: &[(Formula, usize)],
        history: &History,
    ) -> Result<Vec<Outcome>> {
        let mut sums = vec![Outcome {
            payoffs: vec![Rational::ZERO.into(); self.game.players.len()],
            ..Outcome::default()
        }];
        for (probability, child) in branches {
            let probability = substitute(probability, history)?;
            let parts = self.onward(root, *child, history)?;
            if self.scope.sign(&probability)?.is_lt() {
                return Err(Error::Invalid(
                    "a probability of this game can be negative".into(),
                ));
            }
            if is_undefined(&parts) {
                return Ok(parts);
            }
            require_few(sums.len() * parts.len())?;
            let pairs = sums.iter().cartesian_product(&parts);
            sums = pairs
                .map(|(sum, part)| sum.plus(&probability, part))
                .collect();
        }
        Ok(sums)
    }
}

impl Outcome {
    /// With one more branch of a chance move.
    pub(super) fn plus(&self, probability: &Formula, branch: &Outcome) -> Outcome {
        let mut sum = self.clone();
        for (total, payoff) in sum.payoffs.iter_mut().zip(&branch.payoffs) {
            *total += &(probability * payoff);
        }
        sum.choices.extend(branch.choices.clone());
        sum.is_sample |= branch.is_sample;
        sum
    }
}

pub(super) fn require_few(count: usize) -> Result<()> {
    if count > MAX_PROFILES {
        return Err(Error::Limit(format!(
            "the finite moves of this game combine in more than {MAX_PROFILES} ways, which is the limit"
        )));
    }
    Ok(())
}
