//! The search for a type that gains by another report in an optimal auction.
//!
//! A report z that wins with the chance Q(z) pays z Q(z) less the integral of Q up to z. So the value v forgoes the area
//! between Q and Q(z), from z to v.

use super::rivals::{Rivals, Ties};
use super::{BetterBid, Group, NEGLIGIBLE};
use selten_game::auction::{Auction, Function, Priority};
use selten_math::numeric::{Accuracy, Curve};
use selten_math::{Control, Result};

/// The priority of a report that is refused.
const REFUSED: f64 = -1.0;
/// How many ranks the rivals are tried at, once their values are known.
const RANKS: u32 = 64;

/// The largest gain that the search finds. With `is_ex_post`, a bidder knows the rivals' values.
pub fn best_report(
    auction: &Auction,
    priorities: &[Priority],
    groups: &[Group],
    is_ex_post: bool,
    control: &Control,
) -> Result<BetterBid> {
    // The rivals compete with the priorities of their reports.
    let priority_of = |group: &Group| &priorities[auction.kind_of(group.members[0])];
    let mut ranked = groups.to_vec();
    for (scored, group) in ranked.iter_mut().zip(groups) {
        let priority = priority_of(group).clone();
        let group = group.clone();
        scored.bid = Function::new(move |value| score(&priority, group.bid_at(value[0])?));
    }
    let rivals = Rivals::new(auction, &ranked, control)?;

    let mut best = BetterBid::default();
    for (own, group) in groups.iter().enumerate() {
        let bidder = Reporter {
            rivals: &rivals,
            own,
            group,
            priority: priority_of(group),
        };
        let found = match is_ex_post {
            true => bidder.regret()?,
            false => bidder.interim_gain()?,
        };
        if own == 0 || found.gain > best.gain {
            best = found;
        }
    }
    Ok(best)
}

/// A report above the support counts as its top.
fn score(priority: &Priority, report: f64) -> Result<f64> {
    let (_, high) = priority.distribution.range();
    if report < priority.reserve.to_f64() || priority.reserve.to_f64() >= high {
        return Ok(REFUSED);
    }
    Ok(priority.at(report.min(high))?.max(0.0))
}

/// A member of the group `own`.
struct Reporter<'a> {
    rivals: &'a Rivals<'a>,
    own: usize,
    group: &'a Group,
    priority: &'a Priority,
}

impl Reporter<'_> {
    /// The sampled value that forgoes most, given the `chance` of each report and the `area` under that.
    fn largest_gain(
        &self,
        chance: &dyn Fn(f64) -> Result<f64>,
        area: &dyn Fn(f64) -> f64,
    ) -> Result<BetterBid> {
        let (low, high) = self.group.distribution.range();
        let mut best = BetterBid {
            bidder: self.group.members[0],
            ..BetterBid::default()
        };
        for sample in &self.rivals.samples[self.own] {
            let value = sample.value;
            let report = self.group.bid_at(value)?.min(high);
            let gain = area(value) - area(report.max(low)) - (value - report) * chance(report)?;
            if gain > best.gain {
                best.value = value;
                best.bid = Some(value);
                best.gain = gain;
            }
        }
        Ok(best)
    }

    fn interim_gain(&self) -> Result<BetterBid> {
        let rivals = self.rivals;
        let chance = |report: f64| match score(self.priority, report)? {
            REFUSED => Ok(0.0),
            score => {
                let lost = rivals.ln_beaten(score, Ties::Lost)?;
                let won = rivals.ln_beaten(score, Ties::Won)?;
                rivals.win_chance_by_lot(self.own, &lost, &won)
            }
        };
        let (_, high) = self.group.distribution.range();
        let accuracy = Accuracy {
            tolerance: NEGLIGIBLE / 100.0 * rivals.auction.scale(),
            control: rivals.control,
        };
        let breaks = [self.priority.reserve.to_f64(), high];
        let area = Curve::integral(&chance, &Ok, &breaks, accuracy)?;
        self.largest_gain(&chance, &|report| area.at(report))
    }

    /// With the rivals all at one rank in their distributions.
    fn regret(&self) -> Result<BetterBid> {
        let rivals = self.rivals;
        let mut best = BetterBid::default();
        for step in 0..=RANKS {
            rivals.control.check()?;
            let ln_rank = (f64::from(step) / f64::from(RANKS)).ln();
            let mut values = vec![0.0; rivals.auction.bidders()];
            let mut scores = Vec::new();
            for (index, group) in rivals.groups.iter().enumerate() {
                let value = group.distribution.quantile(ln_rank)?;
                scores.extend(vec![group.bid_at(value)?; rivals.count(self.own, index)]);
                for &member in &group.members {
                    values[member] = value;
                }
            }
            let found = self.regret_against(scores)?;
            if step == 0 || found.gain > best.gain {
                values[found.bidder] = found.value;
                best = BetterBid { values, ..found };
            }
        }
        Ok(best)
    }

    fn regret_against(&self, mut scores: Vec<f64>) -> Result<BetterBid> {
        // Reports from one value on tie with the pivotal rival, and from another they win.
        let units = self.rivals.auction.terms.units;
        scores.sort_by(|a, b| b.total_cmp(a));
        let pivotal = scores.get(units - 1).copied().unwrap_or(REFUSED);
        let reserve = self.priority.reserve.to_f64();
        let [ties, wins] = self
            .priority
            .values_with(pivotal)?
            .map(|own| own.max(reserve));
        let above = scores.iter().filter(|&&own| own > pivotal).count();
        let level = scores.iter().filter(|&&own| own == pivotal).count();
        let by_lot = ((units - above) as f64 / (level + 1) as f64).min(1.0);
        self.largest_gain(
            &|report| match report {
                _ if report > wins => Ok(1.0),
                _ if report >= ties => Ok(by_lot),
                _ => Ok(0.0),
            },
            &|report| by_lot * (report.clamp(ties, wins) - ties) + (report - wins).max(0.0),
        )
    }
}
