//! Whether some mixture of a player's actions dominates a given strategy.
//!
//! A strategy is strictly dominated exactly if it is a best response to no belief (Pearce, 1984). Cheap arguments come
//! first: one dominating action, and then a chain of weak dominances, each on the cases that the earlier ones leave
//! tied. The rest is a matrix game, solved on a few cases at first and on more only while some case objects.

use super::solve_matrix_game;
use selten_math::linear::{Scaled, dot};
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Integer, Rational, Result};

/// The matrix game starts with this many cases, and their number at most doubles in each round.
const FIRST_CASES: usize = 8;

/// What may dominate an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dominators {
    Pure,
    /// Pure actions, and the mixtures that are found without a linear program.
    Quick,
    Mixed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dominance {
    pub weak: bool,
    pub by: Dominators,
}

impl Dominance {
    pub const STRICT: Dominance = Dominance {
        weak: false,
        by: Dominators::Mixed,
    };
    pub const WEAK: Dominance = Dominance {
        weak: true,
        by: Dominators::Mixed,
    };
    /// What a solver can afford before its search. No Nash or correlated equilibrium is lost.
    pub const QUICK: Dominance = Dominance {
        weak: false,
        by: Dominators::Quick,
    };
}

/// Positive probabilities on some rivals, in their order.
pub type Mixture = Vec<(usize, Rational)>;

/// A mixture of `rivals` that dominates `target`. Each is a list of payoffs, with one for each case.
pub fn dominating_mixture(
    target: &[Rational],
    rivals: &[&[Rational]],
    kind: Dominance,
    control: &Control,
) -> Result<Option<Mixture>> {
    let contest = Contest {
        target,
        rivals,
        control,
    };
    let beats = |rival: &&[Rational]| rival.iter().zip(target).all(|(theirs, own)| theirs > own);
    let matches = |rival: &&[Rational]| {
        rival.iter().zip(target).all(|(theirs, own)| theirs >= own) && *rival != target
    };
    if let Some(rival) = rivals
        .iter()
        .position(beats)
        .or_else(|| rivals.iter().position(|rival| kind.weak && matches(rival)))
    {
        return Ok(Some(vec![(rival, Rational::ONE)]));
    }
    if kind.by == Dominators::Pure || rivals.len() < 2 {
        return Ok(None);
    }
    if let Some(chain) = contest.chain()? {
        return contest.weigh(&chain).map(Some);
    }
    if kind.by == Dominators::Quick {
        return Ok(None);
    }
    let (margin, mixture) = contest.best_margin(kind.weak)?;
    if margin.is_zero() && kind.weak {
        contest.weakly()
    } else {
        Ok(margin.is_positive().then_some(mixture))
    }
}

/// A rival in a chain, and the cases that it wins.
type Link = (usize, Vec<usize>);

struct Contest<'a> {
    target: &'a [Rational],
    rivals: &'a [&'a [Rational]],
    control: &'a Control,
}

impl Contest<'_> {
    fn edge(&self, rival: usize, case: usize) -> Rational {
        &self.rivals[rival][case] - &self.target[case]
    }

    /// Rivals, each no worse than the target in the cases where all before it tie, that leave no case tied.
    fn chain(&self) -> Result<Option<Vec<Link>>> {
        let mut open = vec![true; self.target.len()];
        let mut left = open.len();
        // A case in which a rival is worse stays an objection until it is closed, so each is looked at once.
        let mut waiting: Vec<(usize, usize)> =
            (0..self.rivals.len()).map(|rival| (rival, 0)).collect();
        let mut chain = Vec::new();
        while left > 0 {
            self.control.check()?;
            let ready = waiting.iter_mut().position(|(rival, from)| {
                let payoffs = self.rivals[*rival];
                *from = (*from..open.len())
                    .find(|&case| open[case] && payoffs[case] < self.target[case])
                    .unwrap_or(open.len());
                *from == open.len()
            });
            let Some(ready) = ready else { return Ok(None) };
            let (rival, _) = waiting.swap_remove(ready);
            let won: Vec<usize> = (0..open.len())
                .filter(|&case| open[case] && self.rivals[rival][case] > self.target[case])
                .collect();
            won.iter().for_each(|&case| open[case] = false);
            left -= won.len();
            chain.extend((!won.is_empty()).then_some((rival, won)));
        }
        Ok(Some(chain))
    }

    /// Gives each rival of a chain enough weight to make up, in its own cases, for those after it.
    fn weigh(&self, chain: &[Link]) -> Result<Mixture> {
        let mut weights: Vec<(usize, Rational)> = Vec::new();
        for (rival, won) in chain.iter().rev() {
            self.control.check()?;
            let needed = won.iter().map(|&case| {
                let rest: Rational = weights
                    .iter()
                    .map(|(later, weight)| self.edge(*later, case) * weight)
                    .sum();
                (-rest / self.edge(*rival, case)).floor()
            });
            let weight = needed.fold(Rational::ZERO, Rational::max) + Rational::ONE;
            weights.push((*rival, weight));
        }
        weights.sort();
        let shares = Scaled::shares(
            weights
                .iter()
                .map(|(_, weight)| weight.numerator())
                .collect::<Vec<Integer>>(),
        );
        Ok(weights
            .into_iter()
            .map(|(rival, _)| rival)
            .zip(shares.to_rationals())
            .collect())
    }

    /// A mixture and its least edge over the target, which has the sign of the best such edge.
    /// Unless `weak`, a margin of zero may stand for a negative one.
    fn best_margin(&self, weak: bool) -> Result<(Rational, Mixture)> {
        let all = 0..self.target.len();
        let lead = |case: usize| {
            (0..self.rivals.len())
                .map(|rival| &self.rivals[rival][case])
                .max()
                .map(|best| best - &self.target[case])
        };
        let mut objections: Vec<(Rational, usize)> = all
            .clone()
            .filter_map(|case| Some((lead(case)?, case)))
            .collect();
        let mut cases = Vec::new();
        loop {
            objections.sort();
            cases.extend(
                objections
                    .iter()
                    .take(cases.len().max(FIRST_CASES))
                    .map(|&(_, case)| case),
            );
            let edges: Vec<Rational> = (0..self.rivals.len())
                .flat_map(|rival| cases.iter().map(move |&case| self.edge(rival, case)))
                .collect();
            let saddle = solve_matrix_game(&edges, cases.len(), self.control)?;
            let (support, weights): (Vec<usize>, Vec<Rational>) =
                positive(saddle.row).into_iter().unzip();
            if saddle.value.is_negative() || (saddle.value.is_zero() && !weak) {
                return Ok((saddle.value, Vec::new()));
            }
            let edge = |case: usize| {
                dot(
                    &weights,
                    &support
                        .iter()
                        .map(|&rival| self.edge(rival, case))
                        .collect::<Vec<_>>(),
                )
            };
            objections = all
                .clone()
                .map(|case| (edge(case), case))
                .filter(|(edge, _)| edge.sign() < saddle.value.sign())
                .collect();
            if objections.is_empty() {
                return Ok((saddle.value, support.into_iter().zip(weights).collect()));
            }
        }
    }

    /// The mixture that is never worse than the target and has the largest total edge, if that is positive.
    fn weakly(&self) -> Result<Option<Mixture>> {
        let mut program = Program::new();
        let rivals = program.variables(self.rivals.len());
        program.constrain(
            rivals.clone().map(|rival| (rival, Rational::ONE)),
            Relation::Equal,
            Rational::ONE,
        );
        let cases = 0..self.target.len();
        for case in cases.clone() {
            program.constrain(
                rivals.clone().map(|rival| (rival, self.edge(rival, case))),
                Relation::AtLeast,
                Rational::ZERO,
            );
        }
        let total = rivals.map(|rival| {
            (
                rival,
                cases.clone().map(|case| self.edge(rival, case)).sum(),
            )
        });
        let optimum = program.maximize(total, self.control)?.optimum();
        Ok(optimum
            .filter(|optimum| optimum.value.is_positive())
            .map(|optimum| positive(optimum.primal)))
    }
}

fn positive(weights: Vec<Rational>) -> Mixture {
    weights
        .into_iter()
        .enumerate()
        .filter(|(_, weight)| weight.is_positive())
        .collect()
}
