//! Exact bounds on the minmax value, by branch and bound.
//!
//! A *part* confines each punisher to a simplex of mixtures. The victim's payoff is linear in each mixture, so punishers
//! who correlate among the simplices' corners can do all that independent ones can within them. That matrix game bounds
//! the part from below, and the error falls with the square of its size. The part with the lowest bound is halved.

use std::collections::BTreeMap;

use super::payoffs::{Payoffs, pure};
use crate::table::solve_matrix_game;
use selten_math::algebraic::rational_between;
use selten_math::vector::rounded_mix;
use selten_math::{Control, Rational, Result};

/// A linear program counts as so many more payoffs than it has.
const OVERHEAD: usize = 300;
/// The search ends once the bounds are this share of their first distance apart.
const NARROW: f64 = 1e-10;
/// The most rounds in which the punishers improve a punishment in turn.
const MAX_ROUNDS: usize = 10;
/// A probability with more bits is replaced by the simplest that is within 2 to the minus this.
const MAX_BITS: usize = 44;

/// By punisher.
type Mixtures = Vec<Vec<Rational>>;

pub(super) struct Punishment {
    pub mixtures: Mixtures,
    /// The most that the victim gets against it.
    pub value: Rational,
}

struct Part {
    /// By punisher.
    corners: Vec<Vec<Vec<Rational>>>,
    /// By punisher: how often the correlated punishment takes each corner.
    weights: Vec<Vec<Rational>>,
}

pub(super) struct BranchAndBound<'a> {
    payoffs: &'a Payoffs,
    pub best: Punishment,
    /// By their lower bounds, and then in the order of their making.
    parts: BTreeMap<(Rational, usize), Part>,
    made: usize,
    /// What is left.
    work: usize,
    first_gap: Rational,
}

impl<'a> BranchAndBound<'a> {
    pub fn new(payoffs: &'a Payoffs, work: usize, control: &Control) -> Result<Self> {
        let best = best_pure(payoffs);
        let mut search = BranchAndBound {
            payoffs,
            best,
            parts: BTreeMap::new(),
            made: 0,
            work,
            first_gap: Rational::ZERO,
        };

        // The first part holds every punishment.
        let mut whole = Vec::new();
        for &size in &payoffs.sizes[1..] {
            whole.push((0..size).map(|action| pure(size, action)).collect());
        }
        search.add(whole, control)?;
        search.first_gap = &search.best.value - search.lower_bound();
        if let Some(marginals) = search.parts.values().next().map(Part::marginals) {
            search.offer(marginals, control)?;
        }
        Ok(search)
    }

    pub fn lower_bound(&self) -> Rational {
        let bounds = self.parts.keys().take(1).map(|(bound, _)| bound);
        bounds.fold(&self.best.value, Ord::min).clone()
    }

    pub fn parts(&self) -> usize {
        self.parts.len()
    }

    /// Goes on until the bounds meet or nearly so, or until the work is spent.
    pub fn run(&mut self, control: &Control) -> Result<()> {
        while self.work > 0 && self.is_wide() {
            control.report("parts", self.made as u64, None)?;
            let Some((_, part)) = self.parts.pop_first() else {
                break;
            };
            self.offer(part.marginals(), control)?;
            for half in part.halves() {
                self.add(half, control)?;
            }
        }

        // The search only nears a smooth minimum, which is often at simple fractions.
        for bits in [8, 14] {
            if self.lower_bound() == self.best.value {
                break;
            }
            let simple = self
                .best
                .mixtures
                .iter()
                .map(|mix| simplest_near(mix, bits));
            if let Some(simple) = simple.collect::<Option<Mixtures>>() {
                self.offer(simple, control)?;
            }
        }
        Ok(())
    }

    /// Counts one linear program.
    fn spend(&mut self) {
        self.work = self
            .work
            .saturating_sub(self.payoffs.values.len() + OVERHEAD);
    }

    fn is_wide(&self) -> bool {
        let gap = &self.best.value - self.lower_bound();
        gap.checked_div(&self.first_gap)
            .is_some_and(|share| share.to_f64() > NARROW)
    }

    fn add(&mut self, corners: Vec<Vec<Vec<Rational>>>, control: &Control) -> Result<()> {
        // The part's lower bound is the value of the matrix game against its corners.
        let mut within = self.payoffs.clone();
        for (punisher, own) in corners.iter().enumerate() {
            within = within.mixed(punisher + 1, own, control)?;
        }
        self.spend();
        let saddle = solve_matrix_game(&within.values, within.columns(), control)?;

        // The marginals of the correlated punishment say where to look next.
        let mut weights: Vec<Vec<Rational>> = corners
            .iter()
            .map(|own| vec![Rational::ZERO; own.len()])
            .collect();
        for (column, chance) in saddle
            .column
            .iter()
            .enumerate()
            .filter(|own| !own.1.is_zero())
        {
            for (punisher, own) in weights.iter_mut().enumerate() {
                own[column / within.stride(punisher + 1) % within.sizes[punisher + 1]] += chance;
            }
        }
        self.made += 1;
        self.parts
            .insert((saddle.value, self.made), Part { corners, weights });
        Ok(())
    }

    /// Lets the punishers improve on these mixtures in turn, for as long as that gives the harshest punishment so far.
    pub fn offer(&mut self, mixtures: Mixtures, control: &Control) -> Result<()> {
        let mut mixtures: Mixtures = mixtures.into_iter().map(shortened).collect();
        for _ in 0..MAX_ROUNDS {
            let before = self.best.value.clone();
            for punisher in 0..mixtures.len() {
                // With the others fixed, this punisher plays a matrix game against the victim.
                let mut against = self.payoffs.clone();
                for other in (0..mixtures.len()).filter(|&other| other != punisher) {
                    against = against.mixed(other + 1, &mixtures[other..=other], control)?;
                }
                self.spend();
                let saddle = solve_matrix_game(&against.values, against.columns(), control)?;
                mixtures[punisher] = saddle.column;
                if saddle.value < self.best.value {
                    self.best = Punishment {
                        mixtures: mixtures.clone(),
                        value: saddle.value,
                    };
                }
                mixtures[punisher] = shortened(std::mem::take(&mut mixtures[punisher]));
            }
            if self.best.value == before || self.work == 0 {
                break;
            }
        }
        Ok(())
    }
}

impl Part {
    /// Each punisher's mixture, if they play as in the correlated punishment but on their own.
    fn marginals(&self) -> Mixtures {
        let mut mixtures = Vec::new();
        for (corners, weights) in self.corners.iter().zip(&self.weights) {
            let mut mix = Vec::with_capacity(corners.len());
            for action in 0..corners.len() {
                let shares = corners.iter().zip(weights);
                mix.push(
                    shares
                        .map(|(corner, weight)| &corner[action] * weight)
                        .sum(),
                );
            }
            mixtures.push(mix);
        }
        mixtures
    }

    /// The punisher and the ends of the edge along which the correlation spreads most.
    fn widest_edge(&self) -> (usize, [usize; 2]) {
        let mut widest = (0, [0, 0]);
        let mut greatest = Rational::ZERO;
        for (punisher, (corners, weights)) in self.corners.iter().zip(&self.weights).enumerate() {
            let used: Vec<usize> = (0..corners.len())
                .filter(|&corner| !weights[corner].is_zero())
                .collect();
            let edges = (0..used.len()).flat_map(|a| (0..a).map(move |b| [a, b]));
            for [first, second] in edges.map(|ends| ends.map(|end| used[end])) {
                let pairs = corners[first].iter().zip(&corners[second]);
                let length: Rational = pairs.map(|(a, b)| (a - b).abs()).sum();
                let spread = length * &weights[first] * &weights[second];
                if spread > greatest {
                    greatest = spread;
                    widest = (punisher, [first, second]);
                }
            }
        }
        widest
    }

    /// The corners of the two parts that meet in the middle of the widest edge.
    fn halves(&self) -> [Vec<Vec<Vec<Rational>>>; 2] {
        let (punisher, ends) = self.widest_edge();
        let [first, second] = ends.map(|end| &self.corners[punisher][end]);
        let middle: Vec<Rational> = first
            .iter()
            .zip(second)
            .map(|(a, b)| (a + b) / Rational::from(2))
            .collect();
        ends.map(|end| {
            let mut half = self.corners.clone();
            half[punisher][end].clone_from(&middle);
            half
        })
    }
}

fn best_pure(payoffs: &Payoffs) -> Punishment {
    let column = (0..payoffs.columns())
        .min_by_key(|&column| best_against(payoffs, column))
        .unwrap_or(0);
    let mut mixtures = Vec::new();
    for (axis, &size) in payoffs.sizes.iter().enumerate().skip(1) {
        mixtures.push(pure(size, column / payoffs.stride(axis) % size));
    }
    Punishment {
        mixtures,
        value: best_against(payoffs, column).cloned().unwrap_or_default(),
    }
}

/// The most that the victim gets against a pure profile of the others.
fn best_against(payoffs: &Payoffs, column: usize) -> Option<&Rational> {
    payoffs.values[column..]
        .iter()
        .step_by(payoffs.columns())
        .max()
}

/// A mixture nearby whose fractions are short, so that they do not grow from one program to the next.
fn shortened(mix: Vec<Rational>) -> Vec<Rational> {
    if mix
        .iter()
        .all(|own| own.bits() <= MAX_BITS && !own.is_negative())
        && mix.iter().sum::<Rational>().is_one()
    {
        return mix;
    }
    let floats: Vec<f64> = mix.iter().map(|own| own.to_f64().max(0.0)).collect();
    simplest_near(&mix, MAX_BITS).unwrap_or_else(|| rounded_mix(&floats))
}

/// The simplest fractions within 2 to the minus `bits`, if they are a mixture.
fn simplest_near(mix: &[Rational], bits: usize) -> Option<Vec<Rational>> {
    let error = Rational::from(2).pow(-(bits as i64));
    let mut simple = Vec::with_capacity(mix.len());
    for own in mix {
        simple.push(rational_between(
            &(own - &error).into(),
            &(own + &error).into(),
        )?);
    }
    (simple.iter().sum::<Rational>().is_one() && !simple.iter().any(Rational::is_negative))
        .then_some(simple)
}
