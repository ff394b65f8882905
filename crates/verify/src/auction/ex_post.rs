//! The search for a bidder who regrets a bid once everyone's value is known.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::rivals::Field;
use super::{BetterBid, Group, NEGLIGIBLE};
use selten_game::auction::{Auction, Format, Worth};
use selten_math::numeric::root;
use selten_math::{Control, Result};

/// About how many bids are drawn at random for each group.
const RANDOM_BIDS: usize = 20_000;
const RANKS: u32 = 8;

/// The largest gain that the search finds. The rivals are tried all at one rank in their distributions, at the ranks
/// where they just beat and just lose to the bid, and at seeded random ranks.
pub fn best_bid_ex_post(
    auction: &Auction,
    groups: &[Group],
    control: &Control,
) -> Result<BetterBid> {
    let field = Field::new(auction, groups, control)?;
    let hair = NEGLIGIBLE / 16.0 * Worth::spread(auction, &groups[0].distribution)?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut best = BetterBid::default();
    for (own, samples) in field.samples.iter().enumerate() {
        let mut consider = |table: Table| -> Result<()> {
            control.check()?;
            let (bid, gain) = table.regret(auction, hair)?;
            if gain > best.gain || best.values.is_empty() {
                let bidder = groups[own].members[0];
                let value = table.values[0];
                let rivals = groups
                    .iter()
                    .flat_map(|group| &group.members)
                    .filter(|&&rival| rival != bidder);
                let mut values = vec![value; auction.bidders()];
                rivals
                    .zip(&table.values[1..])
                    .for_each(|(&rival, &value)| values[rival] = value);
                best = BetterBid {
                    bidder,
                    value,
                    bid,
                    gain,
                    values,
                };
            }
            Ok(())
        };
        let stride = groups.len() + auction.bidders() / 100;
        for &(value, bid) in samples.iter().step_by(stride).chain(samples.last()) {
            let level = |rank: f64| Table::level(&field, own, (value, bid), rank);
            let mut ranks: Vec<f64> = (0..=RANKS)
                .map(|k| f64::from(k) / f64::from(RANKS))
                .collect();
            for target in [bid - hair, bid + hair] {
                ranks.push(root(
                    &|rank| Ok(level(rank)?.pivotal(auction).max(target - 1e18 * hair) - target),
                    0.0,
                    1.0,
                )?);
            }
            ranks
                .into_iter()
                .try_for_each(|rank| consider(level(rank)?))?;
        }
        for _ in 0..RANDOM_BIDS.div_ceil(auction.bidders() * groups.len()) {
            let mut table = Table::new(samples[random.random_range(0..samples.len())]);
            for (k, group) in groups.iter().enumerate() {
                (0..field.rivals(own, k))
                    .try_for_each(|_| table.seat(group, 1, random.random()))?;
            }
            consider(table)?;
        }
    }
    Ok(best)
}

/// A bidder's value and bid, and then the rivals'.
struct Table {
    values: Vec<f64>,
    bids: Vec<f64>,
}

impl Table {
    fn new((value, bid): (f64, f64)) -> Table {
        Table {
            values: vec![value],
            bids: vec![bid],
        }
    }

    fn seat(&mut self, group: &Group, count: usize, rank: f64) -> Result<()> {
        let value = group.distribution.quantile(rank.ln())?;
        self.values.extend(std::iter::repeat_n(value, count));
        self.bids
            .extend(std::iter::repeat_n(group.bid_at(value)?, count));
        Ok(())
    }

    fn level(field: &Field, own: usize, first: (f64, f64), rank: f64) -> Result<Table> {
        let mut table = Table::new(first);
        for (k, group) in field.groups.iter().enumerate() {
            table.seat(group, field.rivals(own, k), rank)?;
        }
        Ok(table)
    }

    /// The rivals' bid that has to be beaten.
    fn pivotal(&self, auction: &Auction) -> f64 {
        let mut rivals = self.bids[1..].to_vec();
        let units = auction.terms.units;
        if units > rivals.len() {
            f64::NEG_INFINITY
        } else {
            *rivals
                .select_nth_unstable_by(units - 1, |a, b| b.total_cmp(a))
                .1
        }
    }

    /// The best bid, which is the cheapest that wins or none, and what it gains.
    fn regret(&self, auction: &Auction, hair: f64) -> Result<(Option<f64>, f64)> {
        let terms = &auction.terms;
        let reserve = auction.terms.reserve.to_f64();
        let pivotal = self.pivotal(auction);
        let worth = auction
            .value
            .as_ref()
            .map_or(Ok(self.values[0]), |value| value.at(&self.values, "value"))?;
        let price = |bid: f64| {
            if terms.format == Format::SecondPrice {
                pivotal.max(reserve)
            } else {
                bid
            }
        };
        let bid = self.bids[0];
        let mut payoff = 0.0;
        if bid >= reserve {
            let above = self.bids.iter().filter(|&&other| other > bid).count();
            let tied = self.bids.iter().filter(|&&other| other == bid).count();
            let chance = terms.units.saturating_sub(above).min(tied) as f64 / tied as f64;
            if chance > 0.0 {
                payoff += chance * auction.satisfaction(worth - price(bid))?;
            }
            if chance < 1.0 && terms.format == Format::AllPay {
                payoff += (1.0 - chance) * auction.satisfaction(-bid)?;
            }
        }
        let cheapest = if pivotal < reserve {
            reserve
        } else {
            (pivotal + hair).next_up()
        };
        let winning = (worth > price(cheapest))
            .then(|| auction.satisfaction(worth - price(cheapest)))
            .transpose()?;
        Ok((
            winning.map(|_| cheapest),
            (winning.unwrap_or(0.0) - payoff).max(0.0),
        ))
    }
}
