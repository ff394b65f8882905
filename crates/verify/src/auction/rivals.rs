//! The distribution of the rivals' bids, from their bid functions, which may fall, jump or stay level.

use selten_game::auction::{Auction, Distribution, Function, ln_win_chance};
use selten_math::numeric::{Accuracy, Curve, root};
use selten_math::{Control, Error, Result};

/// The most different pairs of a distribution and a bid function.
const MAX_GROUPS: usize = 50;

/// Bidders with one distribution and one bid function.
#[derive(Clone, Debug)]
pub struct Group {
    pub members: Vec<usize>,
    pub distribution: Distribution,
    pub bid: Function,
}

impl Group {
    pub fn of_kind(auction: &Auction, kind: usize, bid: Function) -> Group {
        let kind = &auction.kinds[kind];
        Group {
            members: kind.members.clone(),
            distribution: kind.distribution.clone(),
            bid,
        }
    }

    /// From a function for each bidder. Two count as one if they agree wherever the search samples them.
    pub fn from_bids(
        auction: &Auction,
        bids: &[Function],
        control: &Control,
    ) -> Result<Vec<Group>> {
        let mut groups = Vec::<Group>::new();
        let ranks = ranks(auction)?;
        for kind in &auction.kinds {
            let values = sample_values(&kind.distribution, &ranks)?;
            let mut seen: Vec<(usize, Vec<f64>)> = Vec::new();
            for &bidder in &kind.members {
                control.check()?;
                let bid = &bids[bidder];
                let mut same = seen.iter().find(|seen| {
                    bid.formula().is_some() && groups[seen.0].bid.formula() == bid.formula()
                });
                let mut samples = Vec::new();
                if same.is_none() {
                    samples = values
                        .iter()
                        .map(|&value| bid.at(&[value], "bid function"))
                        .collect::<Result<_>>()?;
                    same = seen.iter().find(|seen| seen.1 == samples);
                }
                if let Some(&(group, _)) = same {
                    groups[group].members.push(bidder);
                } else if groups.len() == MAX_GROUPS {
                    return Err(Error::Limit(format!(
                        "a profile may have at most {MAX_GROUPS} different bid functions"
                    )));
                } else {
                    seen.push((groups.len(), samples));
                    groups.push(Group {
                        members: vec![bidder],
                        distribution: kind.distribution.clone(),
                        bid: bid.clone(),
                    });
                }
            }
        }
        Ok(groups)
    }

    pub(super) fn bid_at(&self, value: f64) -> Result<f64> {
        self.bid.at(&[value], "bid function")
    }
}

/// Logarithms of places in a distribution: evenly spread, and crowded where the chance to win changes.
pub(super) fn ranks(auction: &Auction) -> Result<Vec<f64>> {
    const STEPS: u32 = 32;
    let even = (1..STEPS).map(|k| f64::from(k) / f64::from(STEPS));
    let levels: Vec<f64> = even
        .chain([1e-6, 1e-3, 1.0 - 1e-3, 1.0 - 1e-6])
        .map(f64::ln)
        .collect();
    let chance = |rank: f64| ln_win_chance(auction.terms.units, &[(auction.bidders() - 1, rank)]);
    let decisive = levels
        .iter()
        .map(|level| root(&|rank| Ok(chance(rank) - level), -40.0, 0.0));
    decisive.chain(levels.iter().copied().map(Ok)).collect()
}

pub(super) fn sample_values(distribution: &Distribution, ranks: &[f64]) -> Result<Vec<f64>> {
    const STEPS: u32 = 128;
    let low = distribution.floor();
    let high = distribution.range().1;
    let even = (0..STEPS).map(|k| Ok(low + (high - low) * f64::from(k) / f64::from(STEPS)));
    let mut values = even
        .chain(ranks.iter().map(|&rank| distribution.quantile(rank)))
        .collect::<Result<Vec<_>>>()?;
    values.push(high);
    values.sort_by(f64::total_cmp);
    values.dedup();
    Ok(values)
}

/// Everyone's bids, sampled.
pub(super) struct Field<'a> {
    pub auction: &'a Auction,
    pub groups: &'a [Group],
    /// By group, values in order with their bids.
    pub samples: Vec<Vec<(f64, f64)>>,
    pub control: &'a Control,
}

/// By group, the logarithm of a member's chance to bid less than some bid, or no more than it.
pub(super) type Behind = Vec<f64>;

impl<'a> Field<'a> {
    pub fn new(
        auction: &'a Auction,
        groups: &'a [Group],
        control: &'a Control,
    ) -> Result<Field<'a>> {
        let ranks = ranks(auction)?;
        let sample = |group: &Group| {
            sample_values(&group.distribution, &ranks)?
                .into_iter()
                .map(|value| Ok((value, group.bid_at(value)?)))
                .collect()
        };
        Ok(Field {
            auction,
            groups,
            samples: groups.iter().map(sample).collect::<Result<_>>()?,
            control,
        })
    }

    pub fn behind(&self, bid: f64, with_ties: bool) -> Result<Behind> {
        self.control.check()?;
        let lead = |other: f64| match other - bid {
            0.0 if with_ties => -f64::MIN_POSITIVE,
            0.0 => f64::MIN_POSITIVE,
            lead => lead,
        };
        let of_group = |(group, samples): (&Group, &Vec<(f64, f64)>)| {
            let mut mass = f64::from(lead(samples[samples.len() - 1].1) < 0.0);
            for ends in samples
                .windows(2)
                .filter(|ends| (lead(ends[0].1) < 0.0) != (lead(ends[1].1) < 0.0))
            {
                let crossing = root(
                    &|value| Ok(lead(group.bid_at(value)?)),
                    ends[0].0,
                    ends[1].0,
                )?;
                mass += group.distribution.cdf(crossing)?.copysign(lead(ends[1].1));
            }
            Ok(mass.clamp(0.0, 1.0).ln())
        };
        self.groups
            .iter()
            .zip(&self.samples)
            .map(of_group)
            .collect()
    }

    /// How many of a group are rivals of a member of `own`.
    pub fn rivals(&self, own: usize, group: usize) -> usize {
        self.groups[group].members.len() - usize::from(group == own)
    }

    pub fn chance(&self, own: usize, behind: &[f64]) -> f64 {
        let rivals: Vec<_> = behind
            .iter()
            .enumerate()
            .map(|(group, &ln)| (self.rivals(own, group), ln))
            .collect();
        ln_win_chance(self.auction.terms.units, &rivals).exp()
    }

    /// The chance to win if ties are drawn by lot, which is to give everyone a second, uniform, bid.
    pub fn chance_by_lot(&self, own: usize, below: &[f64], level: &[f64]) -> Result<f64> {
        let least = self.chance(own, below);
        let most = self.chance(own, level);
        if most - least < 1e-12 {
            return Ok(most);
        }
        let with_lot = |lot: f64| {
            let behind: Vec<f64> = below
                .iter()
                .zip(level)
                .map(|(a, b)| (a.exp() * (1.0 - lot) + b.exp() * lot).ln())
                .collect();
            Ok(self.chance(own, &behind))
        };
        Ok(Curve::integral(
            &with_lot,
            &Ok,
            &[0.0, 1.0],
            Accuracy {
                tolerance: 1e-12,
                control: self.control,
            },
        )?
        .end())
    }
}
