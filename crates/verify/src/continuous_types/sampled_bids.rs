//! What a deviation gains, in floats, where all bid by one monotone rule that has no formula.
//!
//! Some types each try bids all over their interval and near their own. This is a test, and proves nothing. Only the
//! order statistics that a payoff holds are integrated over, so it is quick and accurate with any number of rivals.

use selten_game::continuous_types::sealed_bid::{Layout, SealedBid, Stand};
use selten_game::continuous_types::{Numerical, tanh_sinh};
use selten_math::Result;
use selten_math::numeric::integral;
use selten_math::piecewise::no_polynomial;
use selten_math::polynomial::Formula;

/// A gain below this share of the largest payoff that is expected is none.
const TOLERANCE: f64 = 1e-6;
/// The cdfs of the types that are tried.
const CHANCES: [f64; 9] = [0.002, 0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95, 0.998];
/// Into how many steps an interval is cut, and by what shares of one a move is changed.
const STEPS: usize = 12;
const NUDGES: [f64; 6] = [-0.3, -0.06, -0.01, 0.01, 0.06, 0.3];
/// The nodes for each type, by how many are integrated over at once. There can be no more types than this says.
const NODES: [usize; 4] = [49, 49, 25, 11];

/// The greatest gain that was met, and the size of the payoffs.
#[derive(Default)]
struct Gains {
    greatest: f64,
    stakes: f64,
}

impl Gains {
    /// A deviation whose payoff is undefined is out of the game.
    fn note(&mut self, current: f64, deviating: f64) {
        self.stakes = self.stakes.max(current.abs());
        self.greatest = match current.is_finite() {
            true => self.greatest.max(deviating - current),
            false => f64::INFINITY,
        };
    }

    fn are_small(&self) -> bool {
        self.greatest.is_finite() && self.greatest <= TOLERANCE * self.stakes
    }
}

/// Some actions between two ends, of which the top may be infinite.
fn spread(low: f64, high: f64, size: f64) -> impl Iterator<Item = f64> {
    let width = if high.is_finite() {
        high - low
    } else {
        8.0 * size
    };
    (0..=STEPS).map(move |step| low + width * (step as f64 / STEPS as f64).powi(2))
}

/// A sealed-bid game in which all bid by one rule. A type is known by its cdf.
struct Bids<'a> {
    view: &'a SealedBid<'a>,
    layout: &'a Layout,
    strategy: &'a Numerical,
    cutoff: f64,
}

/// What each bidder expects, unless the rule does not lie as the layout says, or some deviation gains.
pub fn bid_payoff(view: &SealedBid, layout: &Layout, strategy: &Numerical) -> Result<Option<f64>> {
    let cutoff = strategy
        .cutoffs
        .first()
        .map_or(Ok(0.0), |&own| view.distribution.cdf(own))?;
    let bids = Bids {
        view,
        layout,
        strategy,
        cutoff,
    };
    let (from, to) = match &layout.pool {
        Some(pool) if pool.is_below => (cutoff, 1.0),
        Some(_) => (0.0, cutoff),
        None => (0.0, 1.0),
    };
    let Some(strays) = bids.strays(from, to)? else {
        return Ok(None);
    };

    let mut gains = Gains::default();
    let step = (to - from) / STEPS as f64;
    for chance in CHANCES {
        view.control.check()?;
        let current = bids.current(chance)?;
        let grid = (0..=STEPS).map(|own| from + step * own as f64);
        for other in grid.chain(NUDGES.map(|nudge| chance + nudge * step)) {
            let other = other.clamp(from + 1e-7, to - 1e-7);
            gains.note(
                current,
                bids.expected(chance, &Stand::Among, bids.bid(other)?, other)?,
            );
        }
        for (stand, bid) in &strays {
            gains.note(current, bids.expected(chance, stand, *bid, 0.0)?);
        }
    }
    if !gains.are_small() {
        return Ok(None);
    }
    let mut sum = 0.0;
    for ends in [(0.0, from), (from, to), (to, 1.0)]
        .into_iter()
        .filter(|own| own.0 < own.1)
    {
        sum += integral(
            &|chance| bids.current(chance),
            ends,
            1e5 * gains.stakes,
            view.control,
        )?;
    }
    Ok(Some(sum))
}

impl Bids<'_> {
    fn bid(&self, chance: f64) -> Result<f64> {
        let own = self.view.distribution.type_at(chance)?;
        Ok(self.strategy.moves(&[own])?[0].0)
    }

    /// Some bids that no type between these chances makes. Nothing unless theirs are monotone and in their zone.
    fn strays(&self, from: f64, to: f64) -> Result<Option<Vec<(Stand, f64)>>> {
        let count = 8 * STEPS;
        let mut made = Vec::new();
        for step in 0..=count {
            made.push(
                self.bid(
                    from + (to - from) * (step as f64 / count as f64).clamp(1e-7, 1.0 - 1e-7),
                )?,
            );
        }
        if !self.layout.is_rising {
            made.reverse();
        }
        let (least, greatest) = (made[0], made[count]);
        let rounding = 1e-9 * (greatest - least);
        let is_monotone =
            least < greatest && made.windows(2).all(|pair| pair[0] <= pair[1] + rounding);

        let marks = self.view.marks.iter();
        let mut strays = Vec::from_iter(marks.map(|own| (Stand::Apart(own.clone()), own.to_f64())));
        for zone in self.view.zones() {
            let (low, high) = (
                zone.low.to_f64(),
                zone.high.as_ref().map_or(f64::INFINITY, |own| own.to_f64()),
            );
            let mut parts = vec![(4, low, high)];
            if zone == self.layout.zone {
                if !(is_monotone && least >= low - rounding && greatest <= high + rounding) {
                    return Ok(None);
                }
                parts = vec![(1, low, least), (7, greatest, high)];
            }
            for (place, low, high) in parts.into_iter().filter(|own| own.1 < own.2) {
                let bids = spread(low, high, greatest - least).step_by(3);
                strays.extend(bids.map(|bid| (Stand::Apart(zone.place(place)), bid)));
            }
        }
        Ok(Some(strays))
    }

    fn current(&self, chance: f64) -> Result<f64> {
        match &self.layout.pool {
            Some(pool) if (chance < self.cutoff) == pool.is_below => self.expected(
                chance,
                &Stand::Apart(pool.bid.clone()),
                pool.bid.to_f64(),
                0.0,
            ),
            _ => self.expected(chance, &Stand::Among, self.bid(chance)?, chance),
        }
    }

    /// What a type expects from a bid, which is that of the type `mimicked` if it stands among the rule's.
    fn expected(&self, chance: f64, stand: &Stand, bid: f64, mimicked: f64) -> Result<f64> {
        let view = self.view;
        let mut point = vec![0.0; view.game.spare_variable()];
        point[view.types[0]] = view.distribution.type_at(chance)?;
        point[view.bid(0)] = bid;
        if !view.is_defined_at(&point) {
            return Ok(f64::NAN);
        }
        let mimicked = matches!(stand, Stand::Among).then_some(mimicked);
        let ends = self.layout.ends([0.0, 1.0], self.cutoff, mimicked);
        let mut sum = 0.0;
        for (rivals, payoff) in view.standings(self.layout, stand)? {
            let bands = rivals
                .iter()
                .zip(ends.windows(2))
                .map(|(rivals, ends)| (rivals.start, rivals.end, ends[0], ends[1]));
            let matters = |rival: &usize| {
                payoff.depends_on(view.types[*rival]) || payoff.depends_on(view.bid(*rival))
            };
            let mattering = Vec::from_iter((1..view.players()).filter(matters));
            let integrand = Ordered {
                bids: self,
                payoff: &payoff,
                nodes: *NODES.get(mattering.len()).ok_or_else(no_polynomial)?,
                mattering,
            };
            sum += integrand.integral(&Vec::from_iter(bands), &mut point)?;
        }
        Ok(sum * view.orders().to_f64())
    }
}

/// A payoff that is integrated over the order statistics of the rivals that matter to it.
struct Ordered<'a> {
    bids: &'a Bids<'a>,
    payoff: &'a Formula,
    mattering: Vec<usize>,
    nodes: usize,
}

impl Ordered<'_> {
    /// In each band, the rivals from one number up to another lie in order between two chances.
    fn integral(&self, bands: &[(usize, usize, f64, f64)], point: &mut [f64]) -> Result<f64> {
        let Some((&(first, end, from, to), rest)) = bands.split_first() else {
            return Ok(self.payoff.at_f64(point));
        };
        let volume =
            |count: usize, width: f64| (1..=count).map(|k| width / k as f64).product::<f64>();
        let Some(&rival) = self.mattering.iter().find(|own| (first..end).contains(own)) else {
            return Ok(volume(end - first, to - from) * self.integral(rest, point)?);
        };
        let view = self.bids.view;
        let mut later = bands.to_vec();
        let mut sum = 0.0;
        for (chance, weight) in tanh_sinh(from, to, self.nodes) {
            point[view.types[rival]] = view.distribution.type_at(chance)?;
            point[view.bid(rival)] = self.bids.strategy.moves(&[point[view.types[rival]]])?[0].0;
            later[0] = (rival + 1, end, chance, to);
            sum += weight * volume(rival - first, chance - from) * self.integral(&later, point)?;
        }
        Ok(sum)
    }
}
