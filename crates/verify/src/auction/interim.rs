//! The search for a type that gains by another bid, knowing only its own value.

use super::rivals::{Behind, Field};
use super::{BetterBid, Group, NEGLIGIBLE, unit_of_gain};
use selten_game::auction::{Auction, Format, Worth, ln_win_chance};
use selten_math::numeric::{Accuracy, Curve, maximum};
use selten_math::{Control, Error, Result};

/// How many bids of the grid are evenly spread, and how many types have their best bid sought off the grid.
const EVEN_BIDS: u32 = 32;
const POLISHED_TYPES: usize = 12;

/// The largest gain that the search finds.
pub fn best_bid(auction: &Auction, groups: &[Group], control: &Control) -> Result<BetterBid> {
    let search = Search::new(Field::new(auction, groups, control)?)?;
    let mut best = BetterBid::default();
    for own in 0..groups.len() {
        let found = search.best_type(own)?;
        if own == 0 || found.gain > best.gain {
            best = found;
        }
    }
    Ok(best)
}

struct Search<'a> {
    field: Field<'a>,
    reserve: f64,
    scale: f64,
    negligible: f64,
    /// Bids in order, each with who is behind it or level with it.
    grid: Vec<(f64, Behind)>,
    /// By group, what each bid of the grid wins.
    chances: Vec<Vec<f64>>,
    /// By group, if there is a common value: the group of its rivals, and the worth of the good against them.
    common: Vec<(usize, Worth)>,
}

/// One type's payoffs. Under a common value, `accrued` is the worth of what it wins up to each pivotal signal.
struct Prospect<'a> {
    search: &'a Search<'a>,
    own: usize,
    value: f64,
    accrued: Option<Curve>,
}

impl<'a> Search<'a> {
    fn new(field: Field<'a>) -> Result<Search<'a>> {
        let auction = field.auction;
        let count = field.groups.len();
        let reserve = auction.terms.reserve.to_f64();
        let scale = Worth::spread(auction, &field.groups[0].distribution)?;
        let mut bids: Vec<f64> = field
            .samples
            .iter()
            .flat_map(|s| s.iter().rev().step_by(2 * count))
            .map(|s| s.1.max(reserve))
            .collect();
        let least = field
            .samples
            .iter()
            .flatten()
            .map(|sample| sample.1.max(reserve))
            .fold(f64::INFINITY, f64::min);
        let most = field
            .samples
            .iter()
            .flatten()
            .map(|sample| sample.1)
            .fold(least, f64::max);
        bids.extend(
            (0..EVEN_BIDS)
                .map(|k| least + (most - least) * f64::from(k) / f64::from(EVEN_BIDS))
                .chain([reserve, most]),
        );
        bids.sort_by(f64::total_cmp);
        bids.dedup_by(|next, kept| *next - *kept < 1e-7 * scale && *next < most);
        let grid = bids
            .into_iter()
            .map(|bid| Ok((bid, field.behind(bid, true)?)))
            .collect::<Result<Vec<_>>>()?;
        let chances = (0..count)
            .map(|own| {
                grid.iter()
                    .map(|entry| field.chance(own, &entry.1))
                    .collect()
            })
            .collect();
        let common = common_values(&field, scale)?;
        let negligible = NEGLIGIBLE * unit_of_gain(auction)?;
        Ok(Search {
            field,
            reserve,
            scale,
            negligible,
            grid,
            chances,
            common,
        })
    }

    fn accuracy(&self) -> Accuracy<'_> {
        Accuracy {
            tolerance: self.negligible / 100.0,
            control: self.field.control,
        }
    }

    fn best_type(&self, own: usize) -> Result<BetterBid> {
        let stride = if self.common.is_empty() {
            self.field.groups.len().min(8)
        } else {
            6
        };
        let samples = &self.field.samples[own];
        let mut values: Vec<f64> = samples
            .iter()
            .step_by(stride)
            .chain(samples.last())
            .map(|sample| sample.0)
            .collect();
        values.dedup();
        let rough = values
            .iter()
            .map(|&value| self.best_for(own, value, false))
            .collect::<Result<Vec<_>>>()?;
        let top = |found: &[BetterBid]| {
            (0..found.len())
                .max_by(|&a, &b| found[a].gain.total_cmp(&found[b].gain))
                .unwrap_or(0)
        };
        let mut chosen: Vec<usize> = (0..=POLISHED_TYPES)
            .map(|k| k * (values.len() - 1) / POLISHED_TYPES)
            .chain([top(&rough)])
            .collect();
        chosen.sort_unstable();
        chosen.dedup();
        let mut found = chosen
            .iter()
            .map(|&k| self.best_for(own, values[k], true))
            .collect::<Result<Vec<_>>>()?;
        let best = top(&found);
        if found[best].gain > self.negligible {
            let low = found[best.saturating_sub(1)].value;
            let high = found[(best + 1).min(found.len() - 1)].value;
            let value = maximum(
                &|value| Ok(self.best_for(own, value, true)?.gain),
                low,
                high,
                1e-8 * (high - low),
            )?
            .0;
            found.push(self.best_for(own, value, true)?);
        }
        Ok(found.swap_remove(top(&found)))
    }

    fn best_for(&self, own: usize, value: f64, polish: bool) -> Result<BetterBid> {
        let field = &self.field;
        let group = &self.field.groups[own];
        let better = |bid, gain: f64| BetterBid {
            bidder: group.members[0],
            value,
            bid,
            gain: gain.max(0.0),
            values: Vec::new(),
        };
        let prospect = Prospect {
            search: self,
            own,
            value,
            accrued: self.accrued(own, value)?,
        };
        let current = group.bid_at(value)?;
        if field.auction.terms.format == Format::SecondPrice && self.common.is_empty() {
            return Ok(better(
                (value >= self.reserve).then_some(value),
                prospect.loss_at_second_price(current)?,
            ));
        }
        // A bid whose utility has no value is no temptation.
        let tempting = |payoff: Result<f64>| {
            if matches!(payoff, Err(Error::Invalid(_))) {
                Ok(f64::MIN)
            } else {
                payoff
            }
        };
        let mut place = 0;
        let mut best = (self.reserve, f64::MIN);
        for (k, ((bid, behind), &chance)) in self.grid.iter().zip(&self.chances[own]).enumerate() {
            let payoff = tempting(prospect.winning_ties(*bid, behind, chance))?;
            if payoff > best.1 {
                place = k;
                best = (*bid, payoff);
            }
        }
        if polish {
            let payoff = |bid: f64| {
                let behind = field.behind(bid, true)?;
                tempting(prospect.winning_ties(bid, &behind, field.chance(own, &behind)))
            };
            let low = self.grid[place.saturating_sub(1)].0;
            let high = self.grid[(place + 1).min(self.grid.len() - 1)].0;
            let peak = maximum(&payoff, low, high, 1e-7 * self.scale)?;
            best = if peak.1 > best.1 { peak } else { best };
            if best.1 > 0.0 && prospect.payoff(best.0)? < best.1 - self.negligible {
                // It is winning the ties that pays, and a hair more does that.
                best.0 += NEGLIGIBLE * self.scale;
            }
        }
        Ok(better(
            (best.1 > 0.0).then_some(best.0),
            best.1.max(0.0) - prospect.payoff(current)?,
        ))
    }

    fn accrued(&self, own: usize, value: f64) -> Result<Option<Curve>> {
        let Some((rivals, worth)) = self.common.get(own) else {
            return Ok(None);
        };
        let auction = self.field.auction;
        let rivals = &self.field.groups[*rivals];
        let net = |pivotal: f64| {
            let price = if auction.terms.format == Format::SecondPrice {
                rivals.bid_at(pivotal)?.max(self.reserve)
            } else {
                0.0
            };
            Ok(worth.at(value, pivotal, self.field.control)? - price)
        };
        let chance = |pivotal: f64| {
            Ok(ln_win_chance(
                auction.terms.units,
                &[(auction.bidders() - 1, rivals.distribution.ln_cdf(pivotal)?)],
            )
            .exp())
        };
        let (low, high) = rivals.distribution.range();
        Curve::integral(
            &net,
            &chance,
            &[low, value.clamp(low, high), high],
            self.accuracy(),
        )
        .map(Some)
    }
}

fn common_values(field: &Field, scale: f64) -> Result<Vec<(usize, Worth)>> {
    let auction = field.auction;
    let count = field.groups.len();
    let unchecked = |why: &str| {
        Error::Invalid(format!(
            "with a common value, bids are checked against deviations only if {why}"
        ))
    };
    let mut common = Vec::new();
    for own in (0..count).filter(|_| auction.value.is_some()) {
        let rivals = count - 1 - own;
        if auction.utility.is_some() {
            return Err(unchecked("the bidders are neutral to risk"));
        } else if field.rivals(own, rivals) + 1 != auction.bidders() {
            return Err(unchecked(
                "each bidder's rivals all have one distribution and one bid function",
            ));
        }
        let accepted = |sample: &(f64, f64)| sample.1.max(auction.terms.reserve.to_f64());
        if field.samples[rivals]
            .windows(2)
            .any(|pair| accepted(&pair[1]) < accepted(&pair[0]) - NEGLIGIBLE * scale)
        {
            return Err(unchecked(
                "they rise with the signal, and these do not: there may be no monotone equilibrium",
            ));
        }
        common.extend(
            Worth::new(auction, &field.groups[rivals].distribution, field.control)?
                .map(|worth| (rivals, worth)),
        );
    }
    Ok(common)
}

impl Prospect<'_> {
    fn satisfaction(&self, price: f64) -> Result<f64> {
        let gain = self.value - price;
        // A bid that passes the value by rounding must not leave the utility's domain.
        self.search.field.auction.satisfaction(
            if (-1e-11 * self.search.scale..0.0).contains(&gain) {
                0.0
            } else {
                gain
            },
        )
    }

    /// The payoff of a bid that beats those `behind`, and so wins with `chance`.
    fn winning_ties(&self, bid: f64, behind: &[f64], chance: f64) -> Result<f64> {
        let field = &self.search.field;
        let format = self.search.field.auction.terms.format;
        if let Some(accrued) = &self.accrued {
            let rivals = self.search.common[self.own].0;
            let paid = match format {
                Format::FirstPrice => bid * chance,
                Format::SecondPrice => 0.0,
                Format::AllPay => bid,
            };
            return Ok(
                accrued.at(field.groups[rivals].distribution.quantile(behind[rivals])?) - paid,
            );
        }
        // A utility is asked to rise only over gains, so a deviation is given no credit for a sure loss.
        if format == Format::FirstPrice && bid > self.value && chance > 0.0 {
            return Ok(-chance * self.satisfaction(bid)?.abs());
        }
        let on_losing = if format == Format::AllPay && chance < 1.0 {
            field.auction.satisfaction(-bid)?
        } else {
            0.0
        };
        let on_winning = if chance > 0.0 {
            self.satisfaction(bid)?
        } else {
            0.0
        };
        Ok(chance * on_winning + (1.0 - chance) * on_losing)
    }

    /// With ties drawn by lot.
    fn payoff(&self, bid: f64) -> Result<f64> {
        let field = &self.search.field;
        if bid < self.search.reserve {
            return Ok(0.0);
        }
        let below = field.behind(bid, false)?;
        let level = field.behind(bid, true)?;
        let least = field.chance(self.own, &below);
        let most = field.chance(self.own, &level);
        let drawn = field.chance_by_lot(self.own, &below, &level)?;
        if drawn == most {
            return self.winning_ties(bid, &level, most);
        }
        if self.accrued.is_some() && field.auction.bidders() > 2 && most - least > 1e3 * NEGLIGIBLE
        {
            return Err(Error::Invalid(
                "with a common value and more than two bidders, bids that often tie cannot be checked".into(),
            ));
        }
        let share = (drawn - least) / (most - least);
        Ok(share * self.winning_ties(bid, &level, most)?
            + (1.0 - share) * self.winning_ties(bid, &below, least)?)
    }

    /// What a bid loses against the best one. A bid sets only the prices at which it wins, so the best takes just
    /// those below the value, and the loss is what is missed or taken between the two.
    fn loss_at_second_price(&self, bid: f64) -> Result<f64> {
        let field = &self.search.field;
        let reserve = self.search.reserve;
        let chance = |price: f64| Ok(field.chance(self.own, &field.behind(price, true)?));
        let from = bid.max(reserve);
        let to = self.value.max(reserve);
        let between = Curve::integral(
            &|price| self.satisfaction(price),
            &chance,
            &[from.min(to), from.max(to)],
            self.search.accuracy(),
        )?;
        let mut loss = between.end() * if from < to { 1.0 } else { -1.0 };
        if (bid < reserve) != (self.value < reserve) {
            loss += self.satisfaction(reserve)?.abs() * chance(reserve)?;
        }
        if bid >= reserve && bid != self.value {
            let drawn = field.chance_by_lot(
                self.own,
                &field.behind(bid, false)?,
                &field.behind(bid, true)?,
            )?;
            loss += self.satisfaction(bid)? * (chance(bid)? - drawn);
        }
        Ok(loss)
    }
}
