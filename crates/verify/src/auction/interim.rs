//! The search for a type that gains by another bid, knowing only its own value.

use super::payoffs::{Payoffs, TypePayoffs};
use super::rivals::{Rivals, Ties};
use super::{BetterBid, Group, NEGLIGIBLE};
use selten_game::auction::{Auction, Format};
use selten_math::numeric::maximum;
use selten_math::{Control, Error, Result};

/// How many bids of the grid are evenly spread, and how many types have their best bid sought off the grid.
const EVEN_BIDS: u32 = 32;
const POLISHED_TYPES: usize = 12;
/// With a common draw, the share of the signals' range at its bottom that is not tried, since its integrals are singular.
const DRAW_MARGIN: f64 = 5e-3;

/// The largest gain that the search finds.
pub fn best_bid(auction: &Auction, groups: &[Group], control: &Control) -> Result<BetterBid> {
    let grid = BidGrid::new(Rivals::new(auction, groups, control)?)?;
    let mut best = grid.best_type(0)?;
    for own in 1..groups.len() {
        let found = grid.best_type(own)?;
        if found.gain > best.gain {
            best = found;
        }
    }
    Ok(best)
}

/// The bids that every type tries, with what they win.
struct BidGrid<'a> {
    payoffs: Payoffs<'a>,
    /// In order.
    bids: Vec<f64>,
    /// By bid: [`Rivals::ln_beaten`], with ties won.
    ln_beaten: Vec<Vec<f64>>,
    /// By group, by bid.
    win_chances: Vec<Vec<f64>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Effort {
    /// Only the bids of the grid are tried.
    Rough,
    /// The best of them is narrowed down.
    Polished,
}

impl<'a> BidGrid<'a> {
    fn new(rivals: Rivals<'a>) -> Result<BidGrid<'a>> {
        let payoffs = Payoffs::new(rivals)?;
        let rivals = &payoffs.rivals;
        let bids = trial_bids(&payoffs);
        let mut ln_beaten = Vec::new();
        for &bid in &bids {
            ln_beaten.push(rivals.ln_beaten(bid, Ties::Won)?);
        }
        let mut win_chances = Vec::new();
        for own in 0..rivals.groups.len() {
            let chances = ln_beaten.iter().map(|ln| rivals.win_chance(own, ln));
            win_chances.push(chances.collect());
        }
        Ok(BidGrid {
            payoffs,
            bids,
            ln_beaten,
            win_chances,
        })
    }

    /// The type of a group that gains most.
    fn best_type(&self, own: usize) -> Result<BetterBid> {
        // Many types try the grid. With a common draw there are so few that all go on to the next step.
        let values = self.trial_values(own);
        let has_many = self.payoffs.rivals.auction.draw.is_none();
        let mut rough = Vec::new();
        for &value in values.iter().filter(|_| has_many) {
            rough.push(self.best_response(own, value, Effort::Rough)?);
        }

        // The best of them, and a few evenly spread, look between its bids.
        let Some(last) = values.len().checked_sub(1) else {
            return Err(Error::Limit(
                "the signals' tails are too heavy to check".into(),
            ));
        };
        let mut chosen: Vec<_> = (0..=POLISHED_TYPES)
            .map(|k| k * last / POLISHED_TYPES)
            .collect();
        chosen.push(largest_gain(&rough));
        chosen.sort_unstable();
        chosen.dedup();
        let mut found = Vec::new();
        for index in chosen {
            found.push(self.best_response(own, values[index], Effort::Polished)?);
        }

        // If one gains, the type is narrowed down between its neighbours.
        let best = largest_gain(&found);
        if found[best].gain > self.payoffs.negligible {
            let low = found[best.saturating_sub(1)].value;
            let high = found[(best + 1).min(found.len() - 1)].value;
            let (value, _) = maximum(
                &|value| Ok(self.best_response(own, value, Effort::Polished)?.gain),
                low,
                high,
                1e-8 * (high - low),
            )?;
            found.push(self.best_response(own, value, Effort::Polished)?);
        }
        Ok(found.swap_remove(largest_gain(&found)))
    }

    /// Fewer where there are many groups, or where each type needs an integral of its own.
    fn trial_values(&self, own: usize) -> Vec<f64> {
        let rivals = &self.payoffs.rivals;
        let mut stride = match rivals.auction.value {
            Some(_) => 6,
            None => rivals.groups.len().min(8),
        };
        let mut samples = rivals.samples[own].clone();
        if let Some(draw) = &rivals.auction.draw {
            let [low, high] = draw.likely.each_ref().map(|end| end.to_f64());
            let low = low + DRAW_MARGIN * (high - low);
            samples.retain(|sample| (low..=high).contains(&sample.value));
            stride = samples.len() / POLISHED_TYPES + 1;
        }
        let kept = samples.iter().step_by(stride).chain(samples.last());
        let mut values: Vec<f64> = kept.map(|sample| sample.value).collect();
        values.dedup();
        values
    }

    fn best_response(&self, own: usize, value: f64, effort: Effort) -> Result<BetterBid> {
        let auction = self.payoffs.rivals.auction;
        let group = &self.payoffs.rivals.groups[own];
        let payoffs = self.payoffs.of_type(own, value)?;
        let current = group.bid_at(value)?;

        // At the second price a private value is itself the best bid, so there is nothing to search.
        let (bid, gain) =
            if auction.terms.format == Format::SecondPrice && auction.is_independent_private() {
                let bid = (value >= self.payoffs.reserve).then_some(value);
                (bid, payoffs.loss_at_second_price(current)?)
            } else {
                let (bid, payoff) = self.highest_payoff(own, &payoffs, effort)?;
                let gain = payoff.max(0.0) - payoffs.with_lots(current)?;
                ((payoff > 0.0).then_some(bid), gain)
            };
        // Unlike `max`, this never gives -0.
        let gain = if gain > 0.0 { gain } else { 0.0 };
        Ok(BetterBid {
            bidder: group.members[0],
            value,
            bid,
            gain,
            values: Vec::new(),
        })
    }

    /// The bid that pays a type most, and what it pays.
    fn highest_payoff(
        &self,
        own: usize,
        payoffs: &TypePayoffs,
        effort: Effort,
    ) -> Result<(f64, f64)> {
        let mut place = 0;
        let mut bid = self.payoffs.reserve;
        let mut highest = f64::MIN;
        for (index, &chance) in self.win_chances[own].iter().enumerate() {
            let payoff =
                or_lowest(payoffs.given(self.bids[index], &self.ln_beaten[index], chance))?;
            if payoff > highest {
                place = index;
                bid = self.bids[index];
                highest = payoff;
            }
        }
        if effort == Effort::Rough {
            return Ok((bid, highest));
        }

        // Narrow it down between its neighbours on the grid.
        let low = self.bids[place.saturating_sub(1)];
        let high = self.bids[(place + 1).min(self.bids.len() - 1)];
        let spread = self.payoffs.spread;
        let peak = maximum(
            &|bid| self.winning_ties(own, payoffs, bid),
            low,
            high,
            1e-7 * spread,
        )?;
        if peak.1 > highest {
            (bid, highest) = peak;
        }

        // If it is winning the ties that pays, a hair more does that.
        if highest > 0.0 && payoffs.with_lots(bid)? < highest - self.payoffs.negligible {
            bid += NEGLIGIBLE * spread;
        }
        Ok((bid, highest))
    }

    /// The payoff of a bid off the grid.
    fn winning_ties(&self, own: usize, payoffs: &TypePayoffs, bid: f64) -> Result<f64> {
        let rivals = &self.payoffs.rivals;
        let ln_beaten = rivals.ln_beaten(bid, Ties::Won)?;
        or_lowest(payoffs.given(bid, &ln_beaten, rivals.win_chance(own, &ln_beaten)))
    }
}

/// Some of everyone's own bids, and others evenly spread over their range; in order.
fn trial_bids(payoffs: &Payoffs) -> Vec<f64> {
    let samples = &payoffs.rivals.samples;
    let reserve = payoffs.reserve;
    let mut bids = Vec::new();
    for own in samples {
        let kept = own.iter().rev().step_by(2 * samples.len());
        bids.extend(kept.map(|sample| sample.bid.max(reserve)));
    }

    let accepted = samples
        .iter()
        .flatten()
        .map(|sample| sample.bid.max(reserve));
    let least = accepted.clone().fold(f64::INFINITY, f64::min);
    let most = accepted.fold(least, f64::max);
    for step in 0..EVEN_BIDS {
        bids.push(least + (most - least) * f64::from(step) / f64::from(EVEN_BIDS));
    }
    bids.extend([reserve, most]);

    // Near neighbours merge, but the highest bid stays, since it wins for sure.
    bids.sort_by(f64::total_cmp);
    bids.dedup_by(|next, kept| *next - *kept < 1e-7 * payoffs.spread && *next < most);
    bids
}

/// A bid whose utility has no value is no temptation.
fn or_lowest(payoff: Result<f64>) -> Result<f64> {
    match payoff {
        Err(Error::Invalid(_)) => Ok(f64::MIN),
        payoff => payoff,
    }
}

/// Its position; the last, among equals.
fn largest_gain(found: &[BetterBid]) -> usize {
    let best = (0..found.len()).max_by(|&a, &b| found[a].gain.total_cmp(&found[b].gain));
    best.unwrap_or(0)
}
