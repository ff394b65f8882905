//! Bidders who need only one search between them, and the values at which their bids are sampled.

use selten_game::auction::{Auction, Distribution, Function, ln_win_chance};
use selten_math::numeric::root;
use selten_math::{Control, Error, Result};

/// The most different pairs of a distribution and a bid function.
const MAX_GROUPS: usize = 50;

/// Bidders with one distribution and one bid function.
#[derive(Clone, Debug)]
pub struct Group {
    pub members: Vec<usize>,
    pub distribution: Distribution,
    pub bid: Function,
    /// The highest value at which the bid is asked for.
    top: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sample {
    pub value: f64,
    pub bid: f64,
}

impl Group {
    /// Some of the bidders of one kind.
    pub fn new(
        auction: &Auction,
        kind: usize,
        members: Vec<usize>,
        bid: Function,
    ) -> Result<Group> {
        let distribution = auction.kinds[kind].distribution.clone();
        let top = match auction.terms.format.may_be_unbounded() {
            true => distribution.below_top()?,
            false => f64::INFINITY,
        };
        Ok(Group {
            members,
            distribution,
            bid,
            top,
        })
    }

    /// From a function for each bidder. Two count as one if they agree wherever the search samples them.
    pub fn from_bids(
        auction: &Auction,
        bids: &[Function],
        control: &Control,
    ) -> Result<Vec<Group>> {
        let mut groups = Vec::<Group>::new();
        let ln_ranks = ln_ranks(auction)?;
        for (index, kind) in auction.kinds.iter().enumerate() {
            // The groups of this kind start at `first`, and these are their samples.
            let first = groups.len();
            let mut seen = Vec::new();
            let values = sample_values(&kind.distribution, &ln_ranks)?;
            for &bidder in &kind.members {
                control.check()?;
                let bid = &bids[bidder];

                // Equal formulas spare the sampling.
                if bid.formula().is_some()
                    && let Some(same) = groups[first..]
                        .iter_mut()
                        .find(|group| group.bid.formula() == bid.formula())
                {
                    same.members.push(bidder);
                    continue;
                }
                let group = Group::new(auction, index, vec![bidder], bid.clone())?;
                let samples = samples(&group, &values)?;
                if let Some(same) = seen.iter().position(|known| *known == samples) {
                    groups[first + same].members.push(bidder);
                    continue;
                }

                if groups.len() == MAX_GROUPS {
                    return Err(Error::Limit(format!(
                        "a profile may have at most {MAX_GROUPS} different bid functions"
                    )));
                }
                seen.push(samples);
                groups.push(group);
            }
        }
        Ok(groups)
    }

    pub(super) fn bid_at(&self, value: f64) -> Result<f64> {
        self.bid.at(&[value.min(self.top)], "bid function")
    }
}

/// By group: values in order, with their bids.
pub(super) fn sample_groups(auction: &Auction, groups: &[Group]) -> Result<Vec<Vec<Sample>>> {
    let ln_ranks = ln_ranks(auction)?;
    let mut by_group = Vec::new();
    for group in groups {
        let values = sample_values(&group.distribution, &ln_ranks)?;
        by_group.push(samples(group, &values)?);
    }
    Ok(by_group)
}

fn samples(group: &Group, values: &[f64]) -> Result<Vec<Sample>> {
    let mut samples = Vec::with_capacity(values.len());
    for &value in values {
        let bid = group.bid_at(value)?;
        samples.push(Sample { value, bid });
    }
    Ok(samples)
}

/// Logarithms of places in a distribution.
fn ln_ranks(auction: &Auction) -> Result<Vec<f64>> {
    // Evenly spread, and near both ends.
    const STEPS: u32 = 32;
    let even = (1..STEPS).map(|step| f64::from(step) / f64::from(STEPS));
    let ends = [1e-6, 1e-3, 1.0 - 1e-3, 1.0 - 1e-6];
    let ln_levels: Vec<f64> = even.chain(ends).map(f64::ln).collect();

    // And those whose chances to win are so spread: with many bidders they crowd near the top.
    let units = auction.terms.units;
    let rivals = auction.bidders() - 1;
    let mut ln_ranks = Vec::new();
    for ln_level in &ln_levels {
        ln_ranks.push(root(
            &|ln_rank| Ok(ln_win_chance(units, &[(rivals, ln_rank)]) - ln_level),
            -40.0,
            0.0,
        )?);
    }
    ln_ranks.extend(ln_levels);
    Ok(ln_ranks)
}

/// Evenly spread over the support, and at these ranks; in order.
fn sample_values(distribution: &Distribution, ln_ranks: &[f64]) -> Result<Vec<f64>> {
    const STEPS: u32 = 128;
    let low = distribution.floor();
    let (_, high) = distribution.range();
    let mut values = vec![high];
    for step in 0..STEPS {
        values.push(low + (high - low) * f64::from(step) / f64::from(STEPS));
    }
    for &ln_rank in ln_ranks {
        values.push(distribution.quantile(ln_rank)?);
    }
    values.sort_by(f64::total_cmp);
    values.dedup();
    Ok(values)
}
