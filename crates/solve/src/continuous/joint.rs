//! Several continuous moves that one player makes at once, or in a row, chosen together.
//!
//! Each regime of what follows is a program: the mover's payoff, under the regime's conditions. Its peak is secured if moves
//! as near as one likes leave nobody indifferent. Where that settles nothing, the moves are cut into stretches one inside
//! another, and past a limit on that the best is searched for.

use itertools::Itertools;

use super::cells::Moves;
use super::leader::BestMoves;
use super::maximum::{Maximum, Peak, Program, Sense, Ties, maximum};
use super::regimes::Regime;
use super::scope::{is_too_hard, too_curved};
use super::solver::{Outcome, Solver, Sought, substitute};
use crate::set::Reason;
use selten_game::continuous::{Continuous, Node, PARAMETER, variable};
use selten_math::polynomial::{Formula, Lifting};
use selten_math::{Error, Result};

/// The most moves whose stretches are nested, where the programs have given something.
const MAX_NESTED: usize = 3;
/// How many comparisons a step of the branch and bound counts as.
const COMPARISONS_PER_STEP: usize = 10;
/// The most comparisons that nested stretches may take: beside the programs, in their place, and where earlier moves
/// are formulas.
const FIRST_TRY: usize = 3_000;
const LAST_TRY: usize = 30_000;
const IN_FORMULAS: usize = 200_000;

/// The continuous moves of one player from the start of a subgame on, with nothing between them.
pub(super) struct Run {
    /// The start of the last of their stages.
    pub root: usize,
    pub decisions: Vec<usize>,
}

impl Run {
    /// It has no moves unless the first stage is one player's alone.
    pub fn new(game: &Continuous, root: usize) -> Run {
        let mut run = Run {
            root,
            decisions: Vec::new(),
        };
        let mut node = root;
        loop {
            if let Some(stage) = &game.stages[node] {
                let mut moves = stage.decisions.iter().map(|&own| &game.decisions[own]);
                let players = run.decisions.iter().chain(&stage.decisions);
                if game.joint_groups(&stage.decisions).len() != 1
                    || !moves.all(|own| own.interval().is_some())
                    || !players.map(|&own| game.decisions[own].player).all_equal()
                {
                    return run;
                }
                run.root = node;
                run.decisions.extend(&stage.decisions);
            }
            match &game.nodes[node] {
                Node::Move(_, children) if children.len() == 1 => node = children[0],
                _ => return run,
            }
        }
    }
}

/// What the programs of some regimes show.
pub(super) struct Solved {
    pub best: BestMoves,
    /// Why outcomes may be missing.
    pub doubt: Option<Reason>,
    /// The security level is known, and so is whether any move reaches it.
    pub is_proved: bool,
}

/// For an error after which another method may do better.
pub(super) fn unless_too_hard<T>(found: Result<T>) -> Result<Option<T>> {
    match found {
        Err(error) if is_too_hard(&error) => Ok(None),
        found => found.map(Some),
    }
}

impl Solver<'_> {
    /// For moves that are joint. If their player then goes on moving, those moves are chosen with them.
    pub(super) fn lead(&mut self, moves: Moves) -> Result<BestMoves> {
        let run = Run::new(self.game, moves.root);
        let all = match run.decisions.starts_with(moves.decisions) {
            true => Moves {
                root: run.root,
                decisions: &run.decisions,
                ..moves
            },
            false => moves,
        };
        if all.decisions.len() == 1 {
            return self.lead_alone(moves);
        }
        if !self.follows_numbers(all) {
            let best = self.try_stretches(moves, IN_FORMULAS, |_, _| true)?;
            return best.ok_or_else(too_curved);
        }
        let regimes = self.regimes(all);
        let solved = match &regimes {
            Ok(regimes) if self.sought == Sought::Any => {
                self.solve_regimes(all, regimes, Ties::One)?
            }
            Ok(regimes) => self.solve_regimes(all, regimes, Ties::All)?,
            Err(_) => None,
        };

        // Nested stretches are quick only for a few moves, and borders that are straight.
        let conditions = || regimes.iter().flatten().flat_map(|own| &own.conditions);
        let is_small = all.decisions.len() <= MAX_NESTED;
        let is_plain = is_small && conditions().all(|(side, _)| side.degree() <= 1);
        let nested = match &solved {
            // Where a payoff jumps, a later move in the row may have no best value. Then nothing is subgame perfect.
            Some(solved) if solved.is_proved => {
                let may_jump = conditions().any(|(_, sense)| *sense == Sense::Positive);
                match is_plain && may_jump && all.root != moves.root {
                    true => self
                        .try_stretches(moves, FIRST_TRY, |is_empty, is_sure| is_empty && is_sure)?,
                    false => None,
                }
            }
            Some(solved) if !solved.best.outcomes.is_empty() => match is_plain {
                true => {
                    self.try_stretches(moves, LAST_TRY, |is_empty, is_sure| is_sure || !is_empty)?
                }
                false => None,
            },
            _ if !is_small && matches!(regimes, Err(Error::Limit(_))) => None,
            _ if is_small || solved.is_none() => {
                self.try_stretches(moves, LAST_TRY, |_, _| true)?
            }
            _ => None,
        };
        if let Some(best) = nested {
            return Ok(best);
        }
        match (solved, regimes) {
            (Some(solved), _) if solved.is_proved || !solved.best.outcomes.is_empty() => {
                Ok(self.accept(all, solved))
            }
            (_, Ok(regimes)) => self.lead_by_barriers(all, &regimes),
            (_, Err(error)) if error == too_curved() && all.decisions.len() == 2 => {
                self.lead_alone(moves)
            }
            (_, Err(error)) => Err(error),
        }
    }

    /// Nothing for a lone move, or for moves whose regimes are not in polynomials of them.
    pub(super) fn by_programs(&mut self, moves: Moves, ties: Ties) -> Result<Option<Solved>> {
        if moves.decisions.len() == 1 || !self.follows_numbers(moves) {
            return Ok(None);
        }
        match unless_too_hard(self.regimes(moves))? {
            Some(regimes) => self.solve_regimes(moves, &regimes, ties),
            None => Ok(None),
        }
    }

    /// Whether no trial value and no parameter enters what came before these moves.
    pub(super) fn follows_numbers(&self, moves: Moves) -> bool {
        let stage = self.game.stages[moves.root].as_ref();
        let mut others = moves.history.iter().enumerate();
        let is_number =
            |choice: &Formula| self.scope.free.is_empty() || choice.as_constant().is_some();
        stage.is_some_and(|stage| !stage.depends_on.contains(&PARAMETER))
            && others.all(|(decision, choice)| {
                moves.decisions.contains(&decision) || choice.as_ref().is_none_or(is_number)
            })
    }

    /// Nothing past so many comparisons, or if the stretches have no formulas. Nothing either unless the answer `will_do`,
    /// given whether it has no outcome and whether it leaves no doubt.
    fn try_stretches(
        &mut self,
        moves: Moves,
        most: usize,
        will_do: impl Fn(bool, bool) -> bool,
    ) -> Result<Option<BestMoves>> {
        let doubt = self.doubt.take();
        let has_rounded = std::mem::take(&mut self.scope.has_rounded);
        let before = [
            self.has_continuum,
            self.has_slack,
            self.has_choice,
            self.has_searched,
        ];
        let found = unless_too_hard(self.within(most, |solver| solver.lead_by_stretches(moves)))?;
        let found = found.filter(|best| will_do(best.outcomes.is_empty(), self.doubt().is_none()));

        // A try that is dropped leaves no marks.
        if found.is_none() {
            [
                self.has_continuum,
                self.has_slack,
                self.has_choice,
                self.has_searched,
            ] = before;
            self.doubt = None;
            self.scope.has_rounded = false;
        }
        self.doubt = self.doubt.take().or(doubt);
        self.scope.has_rounded |= has_rounded;
        Ok(found)
    }

    /// Notes what is in doubt.
    pub(super) fn accept(&mut self, moves: Moves, solved: Solved) -> BestMoves {
        let Solved { best, doubt, .. } = solved;
        let stage = self.game.stages[moves.root].as_ref();
        self.has_ties |= stage.is_some_and(|stage| !stage.is_last);
        self.has_choice |= best.outcomes.len() > 1;
        self.has_continuum |= matches!(doubt, Some(Reason::TiedChoices | Reason::TiedReplies));
        self.doubt = doubt.or(self.doubt.take());
        best
    }

    /// Nothing unless the regimes are in polynomials of the moves, and roots of those.
    pub(super) fn solve_regimes(
        &mut self,
        moves: Moves,
        regimes: &[Regime],
        ties: Ties,
    ) -> Result<Option<Solved>> {
        let player = self.game.decisions[moves.decisions[0]].player;
        let programs = regimes.iter().map(|regime| program(moves, regime, player));
        let Some(programs) = programs.collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let control = self.scope.control;
        let mut secures = |peak: &Peak| {
            let is_alone = !regimes[peak.program].is_tied;
            Ok(
                (is_alone && programs[peak.program].is_approached(peak, control)?)
                    || self.is_sure_of(moves, peak)?,
            )
        };
        let found = maximum(&programs, ties, &mut secures, control)?;
        let left = self.scope.comparisons_left;
        self.scope.comparisons_left = left.saturating_sub(found.steps * COMPARISONS_PER_STEP);
        let may_hide_a_best = ties == Ties::All && found.may_have_others;
        let mut solved = self.outcomes_of_maximum(moves, regimes, found)?;
        solved.is_proved &= !(may_hide_a_best && solved.best.outcomes.is_empty());
        Ok(Some(solved))
    }

    /// Whether the worst that may follow the moves of a peak pays its value.
    fn is_sure_of(&mut self, moves: Moves, peak: &Peak) -> Result<bool> {
        let Some(values) = peak.point.as_rational().filter(|_| peak.is_attained) else {
            return Ok(false);
        };
        let history = moves.at(&Vec::from_iter(values.into_iter().map(Formula::from)));
        let player = self.game.decisions[moves.decisions[0]].player;
        let outcomes = self.onward(moves.root, moves.root, &history)?;
        let Some(worst) = self.worst(&outcomes, player)? else {
            return Ok(false);
        };
        match worst.payoffs.get(player) {
            Some(least) => Ok(self.scope.real(least)?.compare(&peak.value).is_ge()),
            None => Ok(false),
        }
    }

    fn outcomes_of_maximum(
        &mut self,
        moves: Moves,
        regimes: &[Regime],
        found: Maximum,
    ) -> Result<Solved> {
        let Some(top) = found.peaks.first().map(|peak| peak.value.clone()) else {
            return Ok(Solved {
                best: match found.may_be_higher {
                    true => BestMoves::default(),
                    false => BestMoves::undefined(),
                },
                doubt: None,
                is_proved: !found.may_be_higher,
            });
        };

        // Whatever the mover can secure, an outcome that pays the most is part of an equilibrium.
        let mut outcomes: Vec<(Outcome, &Peak)> = Vec::new();
        for peak in found.peaks.iter().filter(|peak| peak.is_attained) {
            self.scope.has_rounded |= !peak.value.is_exact();
            if peak.value.compare(&top).is_lt() {
                break;
            }
            let outcome = self.outcome_at(moves, &regimes[peak.program].outcome, peak)?;
            let is_known = outcomes.iter().any(|(known, _)| {
                known.payoffs == outcome.payoffs
                    && (found.has_continuum || known.choices == outcome.choices)
            });
            outcomes.extend((!is_known).then_some((outcome, peak)));
        }
        let mut listed = Vec::new();
        for (outcome, peak) in outcomes {
            let threats = Outcome {
                choices: regimes[peak.program].threats.clone(),
                ..Outcome::default()
            };
            let mut choices = self.outcome_at(moves, &threats, peak)?.choices;
            choices.extend(outcome.choices);
            listed.push(Outcome { choices, ..outcome });
        }

        let is_secured = found.level.is_some_and(|level| level.compare(&top).is_eq());
        let doubt = match () {
            _ if found.may_be_higher => Some(Reason::UnsolvedEquations),
            _ if !is_secured => Some(Reason::TiedReplies),
            _ if found.has_continuum && !listed.is_empty() => Some(Reason::TiedChoices),
            _ => found.may_have_others.then_some(Reason::UnsolvedEquations),
        };
        Ok(Solved {
            best: BestMoves {
                outcomes: listed,
                security_level: Some(self.scope.constant(top)),
            },
            doubt,
            is_proved: is_secured && !found.may_be_higher,
        })
    }

    /// With the moves of a peak in the place of their variables.
    fn outcome_at(&mut self, moves: Moves, outcome: &Outcome, peak: &Peak) -> Result<Outcome> {
        let values = peak
            .coordinates
            .iter()
            .map(|own| self.scope.constant(own.clone()));
        let history = moves.at(&values.collect::<Vec<_>>());
        let mut there = outcome.clone();
        for formula in there.payoffs.iter_mut().chain(there.choices.values_mut()) {
            // A polynomial stays exact, however many of the moves are irrational.
            let renamed = in_moves(moves, formula);
            *formula = match renamed.as_ref().and_then(Formula::as_multivariate) {
                Some(polynomial) => {
                    let value = peak.point.image(std::slice::from_ref(polynomial));
                    let value = value.coordinates(self.scope.control)?.remove(0);
                    self.scope.constant(value)
                }
                None => substitute(formula, &history)?,
            };
        }
        Ok(there)
    }
}

/// With the moves numbered from 0, if it depends on nothing else.
fn in_moves(moves: Moves, formula: &Formula) -> Option<Formula> {
    let place = |own: usize| {
        moves
            .decisions
            .iter()
            .position(|&decision| variable(decision) == own)
    };
    let mut variables = formula.variables().into_iter();
    let is_closed = variables.all(|own| place(own).is_some());
    is_closed.then(|| formula.renamed(&|own| place(own).unwrap_or(own)))
}

/// Each root is one more variable. So a wage whose root is its utility is chosen as that utility.
fn program(moves: Moves, regime: &Regime, player: usize) -> Option<Program> {
    let mut lifting = Lifting::new(moves.decisions.len());
    let objective = lifting.lift(&in_moves(moves, &regime.outcome.payoffs[player])?)?;
    let mut conditions = Vec::new();
    for (side, sense) in &regime.conditions {
        conditions.push((lifting.lift(&in_moves(moves, side)?)?, *sense));
    }
    for (root, equation) in lifting.definitions() {
        conditions.extend([(root, Sense::Nonnegative), (equation, Sense::Zero)]);
    }
    Some(Program {
        variables: lifting.variables(),
        objective,
        conditions,
    })
}
