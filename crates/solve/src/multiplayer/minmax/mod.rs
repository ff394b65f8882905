//! What the others can hold a player to when each mixes on their own.
//!
//! With two or more punishers this is no linear program: the value may be irrational, and it is hard even to approximate
//! (Hansen, Hansen, Miltersen and Sørensen, 2008). Punishers who correlate give a lower bound, and any independent
//! mixtures an upper one. Those often meet. If not, a search narrows them, and algebra settles a small game.

mod bounds;
mod counts;
mod critical;
mod payoffs;

pub use counts::{CountedPunishment, punishment_by_counts};

use self::bounds::BranchAndBound;
use self::critical::{Least, least_critical};
use self::payoffs::{Payoffs, pure};
use super::{by_player, ranges};
use crate::table::{harshest_cell, security};
use selten_game::Table;
use selten_math::polynomial::Multivariate;
use selten_math::systems::Point;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::equilibrium::security::Security;
use selten_verify::table::best_responses;

/// The work of the searches for all the players together. It is about the payoffs that their programs may have.
const WORK: usize = 900_000;
/// The rounded form of an irrational punishment may miss its value by this share of the largest payoff.
const ROUNDING: f64 = 1e-15;

/// By player, by action.
type Profile = Vec<Vec<Rational>>;

/// A punishment in independent mixtures, and what is proved of it.
#[derive(Clone, Debug)]
pub struct Minmax {
    /// The most that the player gets against the punishment. It is never approximate.
    pub value: Real,
    /// By player, by action. The victim's is empty.
    pub mixtures: Vec<Vec<Real>>,
    /// The same as probabilities on cells, in which the victim takes the first action.
    pub punishment: Vec<(usize, Real)>,
    pub proof: Proof,
}

/// Why no punishment is harsher.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    /// This strategy of the victim's secures the value, even if the others correlate.
    Secured(Vec<Rational>),
    /// The others' mixtures were divided into so many parts, against each of which the victim can secure the value.
    Parts(usize),
    /// It is the harshest of all the points at which no punisher can do better alone.
    CriticalPoints,
    /// It is only known that none holds the victim below this.
    Bounded(Rational),
}

impl Minmax {
    /// Whether `value` is proved to be the minmax value.
    pub fn is_exact(&self) -> bool {
        !matches!(self.proof, Proof::Bounded(_))
    }

    /// The minmax value lies between this and `value`.
    pub fn lower_bound(&self) -> Real {
        match &self.proof {
            Proof::Bounded(lower) => lower.clone().into(),
            _ => self.value.clone(),
        }
    }

    fn rational(
        table: &Table,
        victim: usize,
        mut mixtures: Profile,
        value: Rational,
        proof: Proof,
    ) -> Self {
        mixtures[victim] = table.pure_profile(0).swap_remove(victim);
        let punishment = table
            .product_distribution(&mixtures)
            .map(|(cell, chance)| (cell, chance.into()))
            .collect();
        mixtures[victim].clear();
        let mixtures = mixtures
            .into_iter()
            .map(|mix| mix.into_iter().map(Real::from).collect())
            .collect();
        Minmax {
            value: value.into(),
            mixtures,
            punishment,
            proof,
        }
    }

    /// The point is a flat profile of the table, in which the victim takes the first action.
    fn at_point(
        table: &Table,
        victim: usize,
        point: &Point,
        found: &Harshest,
        control: &Control,
    ) -> Result<Self> {
        let sizes = table.sizes();
        let mut mixtures = by_player(&sizes, &point.coordinates(control)?);
        let support: Vec<_> = mixtures.iter().map(|mix| played_actions(mix)).collect();

        // The probability of a cell is a product of the point's coordinates, and as exact as they are.
        let cells = table.cells_among(&support);
        let mut products = vec![Multivariate::one(); cells.len()];
        for (player, block) in ranges(&sizes).into_iter().enumerate() {
            for (product, &cell) in products.iter_mut().zip(&cells) {
                *product =
                    &*product * Multivariate::variable(block.start + table.action_at(cell, player));
            }
        }
        let punishment = cells
            .into_iter()
            .zip(point.image(&products).coordinates(control)?)
            .collect();
        mixtures[victim].clear();
        Ok(Minmax {
            value: found.value.clone(),
            mixtures,
            punishment,
            proof: found.proof.clone(),
        })
    }
}

fn played_actions(mix: &[Real]) -> Vec<usize> {
    (0..mix.len())
        .filter(|&action| !mix[action].as_rational().is_some_and(Rational::is_zero))
        .collect()
}

/// By the player who is held down.
pub fn independent_minmax(table: &Table, control: &Control) -> Result<Vec<Minmax>> {
    let mut all = Vec::new();

    // Like players have the same payoffs, which are searched only once.
    let mut searched: Vec<(Payoffs, Harshest)> = Vec::new();
    for victim in 0..table.players().len() {
        // Often the punishers gain nothing by correlating, and a linear program is enough.
        let correlated = security(table, victim, control)?.into_inner();
        if let Some(mixtures) = as_harsh_as(&correlated, table, victim, control)? {
            all.push(Minmax::rational(
                table,
                victim,
                mixtures,
                correlated.value,
                Proof::Secured(correlated.strategy),
            ));
            continue;
        }

        // Otherwise the search is among the actions that matter.
        let (payoffs, kept) = Payoffs::new(table, victim).without_needless_actions(control)?;
        let place = searched
            .iter()
            .position(|(earlier, _)| *earlier == payoffs)
            .unwrap_or(searched.len());
        if place == searched.len() {
            let found = harshest(&payoffs, control)?;
            searched.push((payoffs, found));
        }

        // Its answer is checked in the whole table, and the simplest proof is given.
        let embedding = Embedding {
            table,
            victim,
            kept,
        };
        let mut found = embedding.checked(&searched[place].1, control)?;
        if found.value.as_rational() == Some(&correlated.value) {
            found.proof = Proof::Secured(correlated.strategy);
        }
        all.push(found);
    }
    Ok(all)
}

/// Independent mixtures that do as much as the correlated punishment, if some evident ones do.
fn as_harsh_as(
    correlated: &Security,
    table: &Table,
    victim: usize,
    control: &Control,
) -> Result<Option<Profile>> {
    let mut marginals: Profile = table
        .sizes()
        .into_iter()
        .map(|size| vec![Rational::ZERO; size])
        .collect();
    for (cell, chance) in &correlated.punishment {
        for (player, mix) in marginals.iter_mut().enumerate() {
            mix[table.action_at(*cell, player)] += chance;
        }
    }

    // If at most one punisher mixes, the marginals are the correlated punishment itself.
    let mixers = marginals
        .iter()
        .filter(|mix| !mix.iter().any(Rational::is_one))
        .count();
    if mixers <= 1 || best_responses(table, victim, &marginals, control)?.1 == correlated.value {
        return Ok(Some(marginals));
    }
    let (cell, value) = harshest_cell(table, victim);
    Ok((value == correlated.value).then(|| table.pure_profile(cell)))
}

/// The best punishment that was found for some payoffs.
struct Harshest {
    /// The probabilities along each axis.
    point: Point,
    value: Real,
    proof: Proof,
}

/// A search narrows the bounds, and algebra closes them if it can.
fn harshest(payoffs: &Payoffs, control: &Control) -> Result<Harshest> {
    let mut search = BranchAndBound::new(payoffs, WORK / payoffs.sizes.len(), control)?;
    search.run(control)?;
    let lower = search.lower_bound();
    let proof = if lower == search.best.value {
        Proof::Parts(search.parts())
    } else {
        match least_critical(payoffs, &search.best.value, control)? {
            Least::Exact { point, value } => {
                return Ok(Harshest {
                    point,
                    value,
                    proof: Proof::CriticalPoints,
                });
            }
            Least::Known => Proof::CriticalPoints,
            Least::Approximate { point, lower_bound } => {
                search.offer(
                    by_player(&payoffs.sizes, &point.nearby()).split_off(1),
                    control,
                )?;
                Proof::Bounded(lower.max(lower_bound))
            }
            Least::Undecided => Proof::Bounded(lower),
        }
    };
    let point =
        Point::rational([pure(payoffs.sizes[0], 0), search.best.mixtures.concat()].concat());
    Ok(Harshest {
        point,
        value: search.best.value.into(),
        proof,
    })
}

/// The way back from the payoffs that were searched to the table.
struct Embedding<'a> {
    table: &'a Table,
    victim: usize,
    /// By axis of the payoffs: the actions that were kept.
    kept: Vec<Vec<usize>>,
}

impl Embedding<'_> {
    /// The punishment in the table, if the checker finds the same value there.
    fn checked(&self, found: &Harshest, control: &Control) -> Result<Minmax> {
        let Embedding { table, victim, .. } = *self;
        let point = found.point.image(&self.sources());
        let near = by_player(&table.sizes(), &point.nearby());
        let best = best_responses(table, victim, &near, control)?.1;
        let error = (&best - rational_below(&found.value)).abs();

        // A rational punishment must give its value exactly.
        let is_bounded_wrongly = matches!(&found.proof, Proof::Bounded(lower) if *lower > best);
        if point.as_rational().is_some() && error.is_zero() && !is_bounded_wrongly {
            return Ok(Minmax::rational(
                table,
                victim,
                near,
                best,
                found.proof.clone(),
            ));
        }

        // An irrational one was rounded for the checker, and must give it nearly.
        let largest = table
            .payoffs(victim)
            .iter()
            .map(Rational::abs)
            .fold(Rational::ONE, Rational::max);
        if point.as_rational().is_some() || (error / largest).to_f64() > ROUNDING {
            return Err(Error::Failed(
                "the minmax value did not pass the check".into(),
            ));
        }
        Minmax::at_point(table, victim, &point, found, control)
    }

    /// Each probability of a flat profile of the table, in terms of those along the axes. The victim takes the first action.
    fn sources(&self) -> Vec<Multivariate> {
        let mut sources: Vec<_> = self
            .table
            .sizes()
            .into_iter()
            .map(|size| vec![Multivariate::ZERO; size])
            .collect();
        sources[self.victim][0] = Multivariate::one();
        let mut variables = self.kept[0].len()..;
        let punishers = (0..sources.len()).filter(|&player| player != self.victim);
        for (player, kept) in punishers.zip(&self.kept[1..]) {
            for (&action, variable) in kept.iter().zip(&mut variables) {
                sources[player][action] = Multivariate::variable(variable);
            }
        }
        sources.concat()
    }
}

/// The number itself if it is rational or a float, and otherwise a rational that is below it by far less than a float's error.
pub fn rational_below(number: &Real) -> Rational {
    const BITS: isize = 240;
    match number {
        Real::Rational(number) => number.clone(),
        Real::Algebraic(number) => number.interval(BITS).0,
        Real::Approximate(number) => Rational::from_f64(*number).unwrap_or_default(),
    }
}
