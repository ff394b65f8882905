//! The distribution of the rivals' bids, from their bid functions, which may fall, jump or stay level.

use super::groups::{Group, Sample, sample_groups};
use selten_game::auction::{Auction, ln_win_chance, win_chance_by_lot};
use selten_math::numeric::root;
use selten_math::{Control, Result};

/// Whether a bid beats one that equals it.
#[derive(Clone, Copy)]
pub(super) enum Ties {
    Won,
    Lost,
}

impl Ties {
    /// How far a `rival` bid is above `bid`. It is never 0, so that a root finder sees where a level stretch ends.
    fn lead(self, rival: f64, bid: f64) -> f64 {
        match (rival - bid, self) {
            (0.0, Ties::Won) => -f64::MIN_POSITIVE,
            (0.0, Ties::Lost) => f64::MIN_POSITIVE,
            (lead, _) => lead,
        }
    }
}

/// Everyone's bids, sampled.
pub(super) struct Rivals<'a> {
    pub auction: &'a Auction,
    pub groups: &'a [Group],
    /// By group, in the order of the values.
    pub samples: Vec<Vec<Sample>>,
    pub control: &'a Control,
}

impl<'a> Rivals<'a> {
    pub fn new(
        auction: &'a Auction,
        groups: &'a [Group],
        control: &'a Control,
    ) -> Result<Rivals<'a>> {
        let samples = sample_groups(auction, groups)?;
        Ok(Rivals {
            auction,
            groups,
            samples,
            control,
        })
    }

    /// By group: the logarithm of the chance that this bid beats a member's.
    pub fn ln_beaten(&self, bid: f64, ties: Ties) -> Result<Vec<f64>> {
        self.control.check()?;
        let mut ln_chances = Vec::with_capacity(self.groups.len());
        for (group, samples) in self.groups.iter().zip(&self.samples) {
            ln_chances.push(share_beaten(group, samples, bid, ties)?.ln());
        }
        Ok(ln_chances)
    }

    /// How many of a group are rivals of a member of `own`.
    pub fn count(&self, own: usize, group: usize) -> usize {
        self.groups[group].members.len() - usize::from(group == own)
    }

    /// That of a member of `own`, whose bid beats the others' with these chances.
    pub fn win_chance(&self, own: usize, ln_beaten: &[f64]) -> f64 {
        let mut rivals = Vec::with_capacity(ln_beaten.len());
        for (group, &ln_chance) in ln_beaten.iter().enumerate() {
            rivals.push((self.count(own, group), ln_chance));
        }
        ln_win_chance(self.auction.terms.units, &rivals).exp()
    }

    /// The same if ties are drawn by lot, from the chances when they are `lost` and when they are `won`.
    pub fn win_chance_by_lot(&self, own: usize, lost: &[f64], won: &[f64]) -> Result<f64> {
        let groups = 0..self.groups.len();
        let rivals = Vec::from_iter(groups.map(|k| (self.count(own, k), [lost[k], won[k]])));
        win_chance_by_lot(self.auction.terms.units, &rivals, self.control)
    }
}

/// The chance that a member of the group bids below `bid`.
fn share_beaten(group: &Group, samples: &[Sample], bid: f64, ties: Ties) -> Result<f64> {
    // Each stretch of beaten values adds the cdf at its end, less that at its start. The last may end at the top.
    let top = samples[samples.len() - 1];
    let mut share = f64::from(ties.lead(top.bid, bid) < 0.0);
    for ends in samples.windows(2) {
        let before = ties.lead(ends[0].bid, bid);
        let after = ties.lead(ends[1].bid, bid);
        if (before < 0.0) != (after < 0.0) {
            let crossing = root(
                &|value| Ok(ties.lead(group.bid_at(value)?, bid)),
                ends[0].value,
                ends[1].value,
            )?;
            share += group.distribution.cdf(crossing)?.copysign(after);
        }
    }
    Ok(share.clamp(0.0, 1.0))
}
