//! Every pure equilibrium, by branching on ranges of counts.
//!
//! Ranges for the counts give ranges for the loads, and so for what a move gains. A choice that is sure to be left for
//! another is emptied, or shows that the ranges hold no equilibrium. Ends of ranges that fail are shaved off before the widest
//! range is halved, so thousands of players cost little more than a few.

use super::one_tally;
use crate::set::{EquilibriumSet, Reason};
use selten_game::congestion::Congestion;
use selten_game::counts::Anonymous;
use selten_math::{Control, Error, Rational, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::counts::{PureProfile, check_tally};

/// The most equilibria that are listed.
pub const MAX_LISTED: usize = 100_000;
/// How many uses of a resource are looked at before a search gives up: some seconds' worth.
const MAX_WORK: usize = 200_000_000;

/// The least and the most.
type Span = [usize; 2];

struct Search<'a> {
    game: &'a Congestion,
    strict: bool,
    /// By resource: whether its cost never falls, and whether it never rises.
    trends: Vec<[bool; 2]>,
    /// By class: each resource that it can use, with the places that use it.
    users: Vec<Vec<(usize, Vec<usize>)>>,
    work: usize,
}

fn anything(game: &Congestion) -> Vec<Span> {
    game.population()
        .classes()
        .iter()
        .flat_map(|own| vec![[0, own.members.len()]; own.actions.len()])
        .collect()
}

/// The only equilibrium, mixed ones included, if removing strictly dominated choices evidently leaves one for each class.
pub fn by_dominance(game: &Congestion, control: &Control) -> Result<Option<Checked<PureProfile>>> {
    let mut spans = anything(game);
    if !Search::new(game, false).narrow(&mut spans) || spans.iter().any(|span| span[0] < span[1]) {
        return Ok(None);
    }
    let tally: Vec<usize> = spans.iter().map(|span| span[0]).collect();
    check_tally(game, &tally, control).map(Some)
}

/// Those with more players on earlier choices come first. With `strict`, only those from which every move loses.
pub fn pure_equilibria(
    game: &Congestion,
    strict: bool,
    control: &Control,
) -> Result<EquilibriumSet<PureProfile>> {
    let mut search = Search::new(game, strict);
    let mut pending = vec![anything(game)];
    let mut tallies = Vec::new();
    let mut unfinished = None;
    while let Some(mut spans) = pending.pop() {
        unfinished = match control.report("equilibria", tallies.len() as u64, None) {
            Err(_) => Some(Reason::Stopped),
            _ if tallies.len() == MAX_LISTED => Some(Reason::ListFull(MAX_LISTED)),
            _ => (search.work > MAX_WORK && control.limits_work()).then_some(Reason::WorkLimit),
        };
        if unfinished.is_some() {
            break;
        }
        if !search.narrow(&mut spans) || !search.shave(&mut spans, control) {
            continue;
        }
        let widest = (0..spans.len())
            .rev()
            .max_by_key(|&place| spans[place][1] - spans[place][0])
            .unwrap_or(0);
        let [low, high] = spans[widest];
        if low == high {
            let tally: Vec<usize> = spans.iter().map(|span| span[0]).collect();
            match check_tally(game, &tally, control) {
                Err(Error::Stopped) => pending.push(spans),
                checked => tallies.push(checked?),
            }
            continue;
        }
        for half in [[low, low.midpoint(high)], [low.midpoint(high) + 1, high]] {
            spans[widest] = half;
            pending.push(spans.clone());
        }
    }
    if tallies.is_empty() && !strict && unfinished == Some(Reason::WorkLimit) {
        tallies.push(one_tally(game, control)?);
    }
    tallies.sort_by(|a, b| b.tally.cmp(&a.tally));
    Ok(EquilibriumSet::isolated(tallies).with_completeness(unfinished))
}

impl<'a> Search<'a> {
    fn new(game: &'a Congestion, strict: bool) -> Search<'a> {
        let users = |places: &std::ops::Range<usize>| {
            let mut uses: Vec<(usize, usize)> = places
                .clone()
                .flat_map(|place| {
                    game.choices()[place]
                        .iter()
                        .map(move |&resource| (resource, place))
                })
                .collect();
            uses.sort_unstable();
            uses.chunk_by(|a, b| a.0 == b.0)
                .map(|same| (same[0].0, same.iter().map(|own| own.1).collect()))
                .collect()
        };
        let trends = game
            .costs()
            .iter()
            .map(|costs| [costs.is_sorted(), costs.iter().rev().is_sorted()])
            .collect();
        Search {
            game,
            strict,
            trends,
            users: game.population().places().iter().map(users).collect(),
            work: 0,
        }
    }

    /// The least cost of a resource over some loads, or the greatest. Loads that it cannot have are left out.
    fn cost(&mut self, resource: usize, [low, high]: Span, greatest: bool) -> &'a Rational {
        let costs = &self.game.costs()[resource];
        let [low, high] = [low, high].map(|load| load.clamp(1, costs.len()) - 1);
        match self.trends[resource] {
            [true, _] => &costs[if greatest { high } else { low }],
            [_, true] => &costs[if greatest { low } else { high }],
            _ => {
                self.work += high - low;
                let range = costs[low..=high].iter();
                (if greatest { range.max() } else { range.min() }).unwrap_or(&costs[low])
            }
        }
    }

    /// Makes each class add up, and returns the loads. Nothing if some class cannot.
    fn loads(&mut self, spans: &mut [Span]) -> Option<Vec<Span>> {
        let population = self.game.population();
        let mut loads = vec![[0, 0]; self.trends.len()];
        let sum = |spans: &mut dyn Iterator<Item = &Span>| {
            spans.fold([0, 0], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
        };
        for ((class, places), users) in population
            .classes()
            .iter()
            .zip(population.places())
            .zip(&self.users)
        {
            let size = class.members.len();
            let total = sum(&mut spans[places.clone()].iter());
            (total[0] <= size && size <= total[1]).then_some(())?;
            // A part has what the rest cannot hold, and no more than the rest leaves.
            let part = |own: Span, total: Span| {
                [
                    own[0].max(size.saturating_sub(total[1] - own[1])),
                    own[1].min(size - (total[0] - own[0])),
                ]
            };
            spans[places.clone()]
                .iter_mut()
                .for_each(|span| *span = part(*span, total));
            let total = sum(&mut spans[places.clone()].iter());
            for (resource, places) in users {
                let own = part(sum(&mut places.iter().map(|&place| &spans[place])), total);
                loads[*resource] = [loads[*resource][0] + own[0], loads[*resource][1] + own[1]];
                self.work += places.len();
            }
        }
        Some(loads)
    }

    /// Empties the choices that nobody would stay on, and says whether the ranges may still hold an equilibrium.
    fn narrow(&mut self, spans: &mut [Span]) -> bool {
        let choices = self.game.choices();
        let mut held = vec![false; self.trends.len()];
        loop {
            let Some(loads) = self.loads(spans) else {
                return false;
            };
            // By resource: the least that a user pays, and the most that a newcomer does.
            let mut prices = vec![[&Rational::ZERO; 2]; loads.len()];
            let mut changed = false;
            for (resource, &[low, high]) in loads
                .iter()
                .enumerate()
                .filter(|own| !self.game.costs()[own.0].is_empty())
            {
                prices[resource] = [
                    self.cost(resource, [low, high], false),
                    self.cost(resource, [low + 1, high + 1], true),
                ];
            }
            for places in self.game.population().places() {
                let dearest: Vec<Rational> = choices[places.clone()]
                    .iter()
                    .map(|own| own.iter().map(|&k| prices[k][1]).sum())
                    .collect();
                let tempting = places
                    .clone()
                    .min_by_key(|place| &dearest[place - places.start])
                    .unwrap_or(places.start);
                for place in places.clone() {
                    let [low, high] = spans[place];
                    if high == 0 {
                        continue;
                    }
                    choices[place]
                        .iter()
                        .for_each(|&resource| held[resource] = true);
                    let paid: Rational = choices[place]
                        .iter()
                        .map(|&resource| prices[resource][0])
                        .sum();
                    // What the two choices share costs the same before and after the move.
                    let lures = |other: usize| {
                        let price: Rational = choices[other]
                            .iter()
                            .map(|&k| prices[k][usize::from(!held[k])])
                            .sum();
                        other != place && (price < paid || (self.strict && price == paid))
                    };
                    let rivals = if low > 0 {
                        places.clone()
                    } else {
                        tempting..tempting + 1
                    };
                    self.work += (rivals.len() + 2) * (choices[place].len() + 1);
                    let leaves = rivals.into_iter().any(lures);
                    choices[place]
                        .iter()
                        .for_each(|&resource| held[resource] = false);
                    if leaves && low > 0 {
                        return false;
                    }
                    spans[place][1] = if leaves { 0 } else { high };
                    changed |= leaves;
                }
            }
            if !changed {
                return true;
            }
        }
    }

    /// Cuts off ends of the wide ranges as long as that does much, and says whether anything is left.
    fn shave(&mut self, spans: &mut [Span], control: &Control) -> bool {
        const NARROW: usize = 3;
        let width = |spans: &[Span]| spans.iter().map(|span| span[1] - span[0]).sum::<usize>();
        loop {
            let before = width(spans);
            for (place, end) in (0..spans.len()).flat_map(|place| [(place, 0), (place, 1)]) {
                while spans[place][1] - spans[place][0] >= NARROW && !control.is_stopped() {
                    let [low, high] = spans[place];
                    let mut trial = spans.to_vec();
                    let cut = (high - low) / 4;
                    let parts = [
                        ([low, low + cut], [low + cut + 1, high]),
                        ([high - cut, high], [low, high - cut - 1]),
                    ];
                    trial[place] = parts[end].0;
                    if self.narrow(&mut trial) {
                        break;
                    }
                    spans[place] = parts[end].1;
                }
            }
            if width(spans) < before && !self.narrow(spans) {
                return false;
            }
            if 10 * width(spans) >= 9 * before {
                return true;
            }
        }
    }
}
