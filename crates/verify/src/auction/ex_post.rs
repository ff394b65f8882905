//! The search for a bidder who regrets a bid once everyone's value is known.

use std::iter::repeat_n;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::groups::Sample;
use super::rivals::Rivals;
use super::{BetterBid, Group, NEGLIGIBLE};
use selten_game::auction::Auction;
use selten_math::numeric::root;
use selten_math::{Control, Error, Result};

/// About how many bids are drawn at random for each group.
const RANDOM_BIDS: usize = 20_000;
const RANKS: u32 = 8;

/// The largest gain that the search finds.
pub fn best_bid_ex_post(
    auction: &Auction,
    groups: &[Group],
    control: &Control,
) -> Result<BetterBid> {
    if auction.draw.is_some() {
        return Err(Error::Invalid(
            "with a common draw, bids are checked only as a Bayes–Nash equilibrium".into(),
        ));
    }
    let rivals = Rivals::new(auction, groups, control)?;
    let hair = NEGLIGIBLE / 16.0 * auction.spread_of_worth(&groups[0].distribution)?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut best = BetterBid::default();
    for (own, samples) in rivals.samples.iter().enumerate() {
        // The rivals are tried all at one rank in their distributions.
        let stride = groups.len() + auction.bidders() / 100;
        for &sample in samples.iter().step_by(stride).chain(samples.last()) {
            for rank in trial_ranks(&rivals, own, sample, hair)? {
                Realisation::at_rank(&rivals, own, sample, rank)?.improve(&mut best, hair)?;
            }
        }

        // And each at a seeded random rank.
        for _ in 0..RANDOM_BIDS.div_ceil(auction.bidders() * groups.len()) {
            Realisation::random(&rivals, own, &mut random)?.improve(&mut best, hair)?;
        }
    }
    Ok(best)
}

/// Evenly spread, and those at which the rivals just lose to the sample's bid and just beat it.
fn trial_ranks(rivals: &Rivals, own: usize, sample: Sample, hair: f64) -> Result<Vec<f64>> {
    let mut ranks: Vec<_> = (0..=RANKS)
        .map(|step| f64::from(step) / f64::from(RANKS))
        .collect();
    for target in [sample.bid - hair, sample.bid + hair] {
        // The root finder needs a finite number even where no rival has to be beaten.
        let lowest = target - 1e18 * hair;
        let rank = root(
            &|rank| {
                let pivotal = Realisation::at_rank(rivals, own, sample, rank)?.pivotal_bid();
                Ok(pivotal.max(lowest) - target)
            },
            0.0,
            1.0,
        )?;
        ranks.push(rank);
    }
    Ok(ranks)
}

/// Everyone's value and bid: first those of a member of the group `own`, and then the rivals' by group.
struct Realisation<'a> {
    rivals: &'a Rivals<'a>,
    own: usize,
    values: Vec<f64>,
    bids: Vec<f64>,
}

impl<'a> Realisation<'a> {
    fn alone(rivals: &'a Rivals<'a>, own: usize, sample: Sample) -> Realisation<'a> {
        Realisation {
            rivals,
            own,
            values: vec![sample.value],
            bids: vec![sample.bid],
        }
    }

    fn at_rank(
        rivals: &'a Rivals<'a>,
        own: usize,
        sample: Sample,
        rank: f64,
    ) -> Result<Realisation<'a>> {
        let mut realisation = Realisation::alone(rivals, own, sample);
        for (index, group) in rivals.groups.iter().enumerate() {
            realisation.add_rivals(group, rivals.count(own, index), rank)?;
        }
        Ok(realisation)
    }

    fn random(
        rivals: &'a Rivals<'a>,
        own: usize,
        random: &mut Xoshiro256PlusPlus,
    ) -> Result<Realisation<'a>> {
        let samples = &rivals.samples[own];
        let sample = samples[random.random_range(0..samples.len())];
        let mut realisation = Realisation::alone(rivals, own, sample);
        for (index, group) in rivals.groups.iter().enumerate() {
            for _ in 0..rivals.count(own, index) {
                realisation.add_rivals(group, 1, random.random())?;
            }
        }
        Ok(realisation)
    }

    fn add_rivals(&mut self, group: &Group, count: usize, rank: f64) -> Result<()> {
        let value = group.distribution.quantile(rank.ln())?;
        self.values.extend(repeat_n(value, count));
        self.bids.extend(repeat_n(group.bid_at(value)?, count));
        Ok(())
    }

    /// Replaces `best` with the bidder's best bid here, if that gains more or is the first.
    fn improve(&self, best: &mut BetterBid, hair: f64) -> Result<()> {
        self.rivals.control.check()?;
        let (bid, gain) = self.regret(hair)?;
        if gain <= best.gain && !best.values.is_empty() {
            return Ok(());
        }

        // Put the values in the order of the bidders.
        let groups = self.rivals.groups;
        let bidder = groups[self.own].members[0];
        let value = self.values[0];
        let mut values = vec![value; self.values.len()];
        let members = groups.iter().flat_map(|group| &group.members);
        let rivals = members.filter(|&&member| member != bidder);
        for (&rival, &value) in rivals.zip(&self.values[1..]) {
            values[rival] = value;
        }
        *best = BetterBid {
            bidder,
            value,
            bid,
            gain,
            values,
        };
        Ok(())
    }

    /// The rivals' bid that has to be beaten.
    fn pivotal_bid(&self) -> f64 {
        self.losing_bid(1)
    }

    /// The rivals' bid that is this many places below the winning ones, if the bidder wins.
    fn losing_bid(&self, places: usize) -> f64 {
        let mut bids = self.bids[1..].to_vec();
        let place = (self.rivals.auction.terms.units - 1).saturating_add(places - 1);
        if place >= bids.len() {
            return f64::NEG_INFINITY;
        }
        let (_, found, _) = bids.select_nth_unstable_by(place, |a, b| b.total_cmp(a));
        *found
    }

    /// The best bid, which is the cheapest that wins or none, and what it gains.
    fn regret(&self, hair: f64) -> Result<(Option<f64>, f64)> {
        let auction = self.rivals.auction;
        let reserve = auction.terms.reserve.to_f64();
        let pivotal = self.pivotal_bid();
        let worth = match &auction.value {
            Some(value) => value.at(&self.values, "value")?,
            None => self.values[0],
        };
        let setter = auction.terms.format.price_setter();
        let set_price = setter.map(|places| self.losing_bid(places).max(reserve));

        // What the bid earns.
        let bid = self.bids[0];
        let mut payoff = 0.0;
        if bid >= reserve {
            let chance = self.win_chance();
            if chance > 0.0 {
                payoff += chance * auction.net_utility(worth - set_price.unwrap_or(bid))?;
            }
            if chance < 1.0 && auction.terms.format.losers_pay() {
                payoff += (1.0 - chance) * auction.net_utility(-bid)?;
            }
        }

        // What the cheapest winning bid would, unless staying out is better.
        let cheapest = if pivotal < reserve {
            reserve
        } else {
            (pivotal + hair).next_up()
        };
        let price = set_price.unwrap_or(cheapest);
        if worth > price {
            let best = auction.net_utility(worth - price)?;
            Ok((Some(cheapest), (best - payoff).max(0.0)))
        } else {
            Ok((None, (0.0 - payoff).max(0.0)))
        }
    }

    /// With ties drawn by lot.
    fn win_chance(&self) -> f64 {
        let bid = self.bids[0];
        let above = self.bids.iter().filter(|&&other| other > bid).count();
        let tied = self.bids.iter().filter(|&&other| other == bid).count();
        let left = self.rivals.auction.terms.units.saturating_sub(above);
        left.min(tied) as f64 / tied as f64
    }
}
