//! Constraint propagation on ranges of counts: what they leave of the tallies that could be pure equilibria.

use std::iter::Sum;
use std::ops::{Add, Range};

use selten_game::congestion::Congestion;
use selten_game::counts::Anonymous;
use selten_math::{Control, Rational};

/// A narrower range is not worth shaving.
const LEAST_SHAVED: usize = 3;

/// The counts from one to another, both included.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub low: usize,
    pub high: usize,
}

impl Span {
    pub fn new(low: usize, high: usize) -> Span {
        Span { low, high }
    }

    pub fn width(self) -> usize {
        self.high - self.low
    }

    /// As part of a `total` that must come to `size`: it has what the rest cannot hold, and no more than the rest leaves.
    fn within(self, total: Span, size: usize) -> Span {
        let rest = Span::new(total.low - self.low, total.high - self.high);
        Span {
            low: self.low.max(size.saturating_sub(rest.high)),
            high: self.high.min(size - rest.low),
        }
    }

    /// The quarter at one end, and the rest.
    fn split_off(self, end: End) -> (Span, Span) {
        let Span { low, high } = self;
        let cut = self.width() / 4;
        match end {
            End::Low => (Span::new(low, low + cut), Span::new(low + cut + 1, high)),
            End::High => (Span::new(high - cut, high), Span::new(low, high - cut - 1)),
        }
    }
}

impl Add for Span {
    type Output = Span;

    fn add(self, other: Span) -> Span {
        Span::new(self.low + other.low, self.high + other.high)
    }
}

impl Sum for Span {
    fn sum<I: Iterator<Item = Span>>(spans: I) -> Span {
        spans.fold(Span::default(), Span::add)
    }
}

#[derive(Clone, Copy)]
enum End {
    Low,
    High,
}

/// How a resource's cost goes with its load.
#[derive(Clone, Copy)]
enum Trend {
    NeverFalls,
    NeverRises,
    Mixed,
}

impl Trend {
    fn of(costs: &[Rational]) -> Trend {
        if costs.is_sorted() {
            Trend::NeverFalls
        } else if costs.iter().rev().is_sorted() {
            Trend::NeverRises
        } else {
            Trend::Mixed
        }
    }
}

/// What a resource may cost, given the range of its load.
#[derive(Clone, Copy)]
struct Prices<'a> {
    least_for_user: &'a Rational,
    most_for_newcomer: &'a Rational,
}

/// A resource, with the places of one class that use it.
struct Users {
    resource: usize,
    places: Vec<usize>,
}

pub(super) struct Propagator<'a> {
    game: &'a Congestion,
    /// Whether a move that loses nothing rules a tally out too.
    strict: bool,
    /// By resource.
    trends: Vec<Trend>,
    /// By class, for each resource that it can use.
    users: Vec<Vec<Users>>,
    /// By resource: whether the choice that is being tested has it.
    is_held: Vec<bool>,
    /// How many uses of a resource it has looked at.
    pub work: usize,
}

impl<'a> Propagator<'a> {
    pub fn new(game: &'a Congestion, strict: bool) -> Propagator<'a> {
        let classes = game.population().places().iter();
        Propagator {
            game,
            strict,
            trends: game.costs().iter().map(|costs| Trend::of(costs)).collect(),
            users: classes.map(|places| users(game, places.clone())).collect(),
            is_held: vec![false; game.costs().len()],
            work: 0,
        }
    }

    /// Empties the choices that nobody would stay on, and says whether the ranges may still hold an equilibrium.
    pub fn narrow(&mut self, spans: &mut [Span]) -> bool {
        loop {
            let Some(loads) = self.loads(spans) else {
                return false;
            };
            let prices = self.prices(&loads);
            let mut has_changed = false;
            for places in self.game.population().places() {
                match self.empty_dominated(spans, places.clone(), &prices) {
                    Some(has_emptied) => has_changed |= has_emptied,
                    None => return false,
                }
            }
            if !has_changed {
                return true;
            }
        }
    }

    /// Makes each class add up, and returns the loads. Nothing if some class cannot.
    fn loads(&mut self, spans: &mut [Span]) -> Option<Vec<Span>> {
        let population = self.game.population();
        let mut loads = vec![Span::default(); self.trends.len()];
        let classes = population.classes().iter().zip(population.places());
        for ((class, places), users) in classes.zip(&self.users) {
            let size = class.members.len();
            let total: Span = spans[places.clone()].iter().copied().sum();
            if size < total.low || size > total.high {
                return None;
            }
            for span in &mut spans[places.clone()] {
                *span = span.within(total, size);
            }

            // The users of a resource are a part of the class too.
            let total = spans[places.clone()].iter().copied().sum();
            for Users { resource, places } in users {
                let load: Span = places.iter().map(|&place| spans[place]).sum();
                loads[*resource] = loads[*resource] + load.within(total, size);
                self.work += places.len();
            }
        }
        Some(loads)
    }

    /// By resource. One that nobody can use has no costs.
    fn prices(&mut self, loads: &[Span]) -> Vec<Prices<'a>> {
        let unused = Prices {
            least_for_user: &Rational::ZERO,
            most_for_newcomer: &Rational::ZERO,
        };
        let mut prices = vec![unused; loads.len()];
        for (resource, &load) in loads.iter().enumerate() {
            if !self.game.costs()[resource].is_empty() {
                prices[resource] = Prices {
                    least_for_user: self.cost(resource, load, End::Low),
                    most_for_newcomer: self.cost(resource, load + Span::new(1, 1), End::High),
                };
            }
        }
        prices
    }

    /// The least cost of a resource over some loads, or the greatest. Loads that it cannot have are left out.
    fn cost(&mut self, resource: usize, loads: Span, end: End) -> &'a Rational {
        let costs = &self.game.costs()[resource];
        let first = loads.low.clamp(1, costs.len()) - 1;
        let last = loads.high.clamp(1, costs.len()) - 1;
        match (self.trends[resource], end) {
            (Trend::NeverFalls, End::Low) | (Trend::NeverRises, End::High) => &costs[first],
            (Trend::NeverFalls, End::High) | (Trend::NeverRises, End::Low) => &costs[last],
            (Trend::Mixed, _) => {
                self.work += last - first;
                let extreme = match end {
                    End::Low => costs[first..=last].iter().min(),
                    End::High => costs[first..=last].iter().max(),
                };
                extreme.unwrap_or(&costs[first])
            }
        }
    }

    /// Says whether it emptied any of one class's `places`. Nothing if one that is sure to be left cannot be empty.
    fn empty_dominated(
        &mut self,
        spans: &mut [Span],
        places: Range<usize>,
        prices: &[Prices],
    ) -> Option<bool> {
        // The choice that is cheapest at its worst.
        let choices = self.game.choices();
        let safest = places.clone().min_by_key(|&place| {
            let resources = choices[place].iter();
            resources
                .map(|&resource| prices[resource].most_for_newcomer)
                .sum::<Rational>()
        });
        let safest = safest.unwrap_or(places.start);

        let mut has_emptied = false;
        for place in places.clone() {
            let span = spans[place];
            if span.high == 0 {
                continue;
            }

            // Only a choice that is surely taken is worth testing against all the others.
            let rivals = if span.low > 0 {
                places.clone()
            } else {
                safest..safest + 1
            };
            if self.is_left(place, rivals, prices) {
                if span.low > 0 {
                    return None;
                }
                spans[place].high = 0;
                has_emptied = true;
            }
        }
        Some(has_emptied)
    }

    /// Whether anyone at `place` is sure to leave it for one of the `rivals`.
    fn is_left(&mut self, place: usize, rivals: Range<usize>, prices: &[Prices]) -> bool {
        let choices = self.game.choices();
        let held = &choices[place];
        self.work += (rivals.len() + 2) * (held.len() + 1);
        let mut paid = Rational::ZERO;
        for &resource in held {
            self.is_held[resource] = true;
            paid += prices[resource].least_for_user;
        }

        let is_left = rivals.filter(|&rival| rival != place).any(|rival| {
            let price = self.price_of_move(&choices[rival], prices);
            price < paid || (self.strict && price == paid)
        });
        for &resource in held {
            self.is_held[resource] = false;
        }
        is_left
    }

    /// What the new choice shares with the old one costs the same before and after, so it counts as it did there.
    fn price_of_move(&self, choice: &[usize], prices: &[Prices]) -> Rational {
        let mut price = Rational::ZERO;
        for &resource in choice {
            price += if self.is_held[resource] {
                prices[resource].least_for_user
            } else {
                prices[resource].most_for_newcomer
            };
        }
        price
    }

    /// Cuts off ends of the wide ranges as long as that does much, and says whether anything is left.
    pub fn shave(&mut self, spans: &mut [Span], control: &Control) -> bool {
        loop {
            let before = total_width(spans);
            for place in 0..spans.len() {
                self.shave_end(spans, place, End::Low, control);
                self.shave_end(spans, place, End::High, control);
            }
            if total_width(spans) < before && !self.narrow(spans) {
                return false;
            }
            if 10 * total_width(spans) >= 9 * before {
                return true;
            }
        }
    }

    /// Cuts off a quarter of a range, again and again, for as long as that quarter can be ruled out.
    fn shave_end(&mut self, spans: &mut [Span], place: usize, end: End, control: &Control) {
        while spans[place].width() >= LEAST_SHAVED && !control.is_stopped() {
            let (quarter, rest) = spans[place].split_off(end);
            let mut trial = spans.to_vec();
            trial[place] = quarter;
            if self.narrow(&mut trial) {
                break;
            }
            spans[place] = rest;
        }
    }
}

fn total_width(spans: &[Span]) -> usize {
    spans.iter().map(|span| span.width()).sum()
}

fn users(game: &Congestion, places: Range<usize>) -> Vec<Users> {
    let mut uses = Vec::new();
    for place in places {
        uses.extend(
            game.choices()[place]
                .iter()
                .map(|&resource| (resource, place)),
        );
    }
    uses.sort_unstable();
    let mut users = Vec::new();
    for same in uses.chunk_by(|a, b| a.0 == b.0) {
        users.push(Users {
            resource: same[0].0,
            places: same.iter().map(|&(_, place)| place).collect(),
        });
    }
    users
}
