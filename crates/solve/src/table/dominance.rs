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
    // One action may do.
    let mut single = rivals
        .iter()
        .position(|rival| dominates_strictly(rival, target));
    if single.is_none() && kind.weak {
        single = rivals
            .iter()
            .position(|rival| dominates_weakly(rival, target));
    }
    if let Some(rival) = single {
        return Ok(Some(vec![(rival, Rational::ONE)]));
    }
    if kind.by == Dominators::Pure || rivals.len() < 2 {
        return Ok(None);
    }

    // A chain gives a mixture without a linear program.
    let comparison = Comparison {
        target,
        rivals,
        control,
    };
    if let Some(chain) = comparison.chain()? {
        return comparison.weigh(&chain).map(Some);
    }
    if kind.by == Dominators::Quick {
        return Ok(None);
    }

    // The matrix game decides, except that a margin of zero leaves weak dominance open.
    let (margin, mixture) = comparison.best_margin(kind.weak)?;
    if margin.is_zero() && kind.weak {
        comparison.weakly()
    } else {
        Ok(margin.is_positive().then_some(mixture))
    }
}

fn dominates_strictly(rival: &[Rational], target: &[Rational]) -> bool {
    rival.iter().zip(target).all(|(theirs, own)| theirs > own)
}

fn dominates_weakly(rival: &[Rational], target: &[Rational]) -> bool {
    rival.iter().zip(target).all(|(theirs, own)| theirs >= own) && rival != target
}

/// A rival in a chain, and the cases that it wins.
type Link = (usize, Vec<usize>);

/// The payoffs of a strategy, and of those that may be mixed to dominate it.
struct Comparison<'a> {
    target: &'a [Rational],
    rivals: &'a [&'a [Rational]],
    control: &'a Control,
}

impl Comparison<'_> {
    fn edge(&self, rival: usize, case: usize) -> Rational {
        &self.rivals[rival][case] - &self.target[case]
    }

    /// The edge of a mixture of the rivals in `support`.
    fn mixed_edge(&self, support: &[usize], weights: &[Rational], case: usize) -> Rational {
        let edges = Vec::from_iter(support.iter().map(|&rival| self.edge(rival, case)));
        dot(weights, &edges)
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

            // It joins the chain, and closes the cases that it wins.
            let (rival, _) = waiting.swap_remove(ready);
            let won: Vec<usize> = (0..open.len())
                .filter(|&case| open[case] && self.rivals[rival][case] > self.target[case])
                .collect();
            for &case in &won {
                open[case] = false;
            }
            left -= won.len();
            if !won.is_empty() {
                chain.push((rival, won));
            }
        }
        Ok(Some(chain))
    }

    /// Gives each rival of a chain enough weight to make up, in its own cases, for those after it.
    fn weigh(&self, chain: &[Link]) -> Result<Mixture> {
        let mut weights: Vec<(usize, Rational)> = Vec::new();
        for (rival, won) in chain.iter().rev() {
            self.control.check()?;
            let mut needed = Rational::ZERO;
            for &case in won {
                let later = weights
                    .iter()
                    .map(|(later, weight)| self.edge(*later, case) * weight);
                let shortfall = -later.sum::<Rational>();
                needed = needed.max((shortfall / self.edge(*rival, case)).floor());
            }
            weights.push((*rival, needed + Rational::ONE));
        }

        // The weights are whole, and become probabilities.
        weights.sort();
        let whole: Vec<Integer> = weights
            .iter()
            .map(|(_, weight)| weight.numerator())
            .collect();
        let rivals = weights.into_iter().map(|(rival, _)| rival);
        Ok(rivals.zip(Scaled::shares(whole).to_rationals()).collect())
    }

    /// A mixture and its least edge over the target, which has the sign of the best such edge.
    /// Unless `weak`, a margin of zero may stand for a negative one.
    fn best_margin(&self, weak: bool) -> Result<(Rational, Mixture)> {
        // At first, the hardest cases are those in which even the best rival leads by least.
        let mut objections: Vec<(Rational, usize)> = Vec::new();
        for (case, own) in self.target.iter().enumerate() {
            if let Some(best) = self.rivals.iter().map(|rival| &rival[case]).max() {
                objections.push((best - own, case));
            }
        }

        let mut cases = Vec::new();
        loop {
            // Solve on the hardest cases so far. More cases can only lower the margin.
            objections.sort();
            let hardest = objections.iter().take(cases.len().max(FIRST_CASES));
            cases.extend(hardest.map(|&(_, case)| case));
            let edges: Vec<Rational> = (0..self.rivals.len())
                .flat_map(|rival| cases.iter().map(move |&case| self.edge(rival, case)))
                .collect();
            let saddle = solve_matrix_game(&edges, cases.len(), self.control)?;
            let (support, weights): (Vec<usize>, Vec<Rational>) =
                positive(saddle.row).into_iter().unzip();
            if saddle.value.is_negative() || (saddle.value.is_zero() && !weak) {
                return Ok((saddle.value, Vec::new()));
            }

            // A case objects if the mixture's edge there has a worse sign than the margin.
            objections.clear();
            for case in 0..self.target.len() {
                let edge = self.mixed_edge(&support, &weights, case);
                if edge.sign() < saddle.value.sign() {
                    objections.push((edge, case));
                }
            }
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
