//! The orders of actions along the types that are tried.

use itertools::Itertools;

use super::layout::Layout;
use super::model::{Model, Span};
use super::numerical::Spot;
use super::values::{Appraiser, Belief};
use selten_math::Result;
use selten_math::systems::unless_too_hard;

/// The most orders of one decision that are listed, and the most layouts of one round.
pub const MAX_LAYOUTS: usize = 64;

/// By decision: its actions, in the order in which rising types favour them.
///
/// Where single crossing does not give one, it is their order against others who know nothing of their types.
pub fn leanings(model: &Model) -> Result<Vec<Vec<usize>>> {
    let mut leanings = Vec::new();
    for (decision, crossing) in model.crossings.iter().enumerate() {
        let mut order = Vec::from_iter(0..model.actions(decision));
        let pairs = order.len() * (order.len() - 1) / 2;
        if model.type_at(decision).is_some() && model.talks[decision].is_none() {
            if crossing.rises.len() < pairs {
                order = unless_too_hard(order_by_slope(model, decision))?.unwrap_or(order);
            }
            let mut sorted = Sequences::new(&order, &crossing.rises, order.len(), 1);
            order = sorted.found.pop().unwrap_or(order);
        }
        leanings.push(order);
    }
    Ok(leanings)
}

fn order_by_slope(model: &Model, decision: usize) -> Result<Vec<usize>> {
    let blind = model.blind_but(decision);
    let patterns = (0..model.roles.len()).map(|own| Vec::from_iter(0..model.actions(own)));
    let layout = Layout::new(
        &blind,
        patterns.collect(),
        &Vec::from_iter(0..model.roles.len()),
    );
    let mut appraiser = Appraiser::new(&layout);
    let values = appraiser.values(decision, Belief::Prior)?;
    let weight = appraiser.weight(&values, decision)?;

    // Everybody mixes evenly, or takes a middling number.
    let mut floats = vec![0.0; layout.variable(layout.spans.len())];
    for mover in layout.movers() {
        let own = layout.unknowns(mover);
        for (place, unknown) in own.clone().enumerate() {
            floats[layout.variable(unknown)] = match blind.type_at(mover) {
                Some(_) => {
                    layout.spans[unknown].at_share((place + 1) as f64 / (own.len() + 1) as f64)
                }
                None => layout.spans[unknown].at_share(1.0 / own.len().max(2) as f64),
            };
        }
    }
    appraiser.curves.extend(&mut floats);
    let mut at = |span: &Span, along: usize, share: f64, action: usize| {
        floats[along] = span.at_share(share);
        let spot = Spot {
            values: floats.clone(),
            inside: floats.clone(),
        };
        spot.value(&values.lead(action, 0)) / spot.value(&weight)
    };
    let mut slopes = Vec::new();
    if let Some(own) = model.type_at(decision) {
        for action in 0..model.actions(decision) {
            slopes.push(
                at(&own.span, own.variable, 0.713, action)
                    - at(&own.span, own.variable, 0.287, action),
            );
        }
    }
    Ok(Vec::from_iter(
        (0..slopes.len()).sorted_by(|&a, &b| slopes[a].total_cmp(&slopes[b])),
    ))
}

/// Lists that hold every action, none twice in a row, and none before one that it must follow.
struct Sequences<'a> {
    actions: &'a [usize],
    rises: &'a [(usize, usize)],
    length: usize,
    most: usize,
    found: Vec<Vec<usize>>,
}

impl<'a> Sequences<'a> {
    fn new(actions: &'a [usize], rises: &'a [(usize, usize)], length: usize, most: usize) -> Self {
        let mut sequences = Sequences {
            actions,
            rises,
            length,
            most,
            found: Vec::new(),
        };
        sequences.extend(&mut Vec::new());
        sequences
    }

    fn extend(&mut self, start: &mut Vec<usize>) {
        let missing = self.actions.iter().filter(|own| !start.contains(own));
        if self.found.len() == self.most || start.len() + missing.count() > self.length {
            return;
        }
        if start.len() == self.length {
            self.found.push(start.clone());
            return;
        }
        for &action in self.actions {
            let is_due = self.rises.iter().all(|&(low, high)| {
                (high != action || start.contains(&low))
                    && (low != action || !start.contains(&high))
            });
            if is_due && start.last() != Some(&action) {
                start.push(action);
                self.extend(start);
                start.pop();
            }
        }
    }
}

/// The patterns of all decisions, with so many more runs in all than there are actions. With `may_bend`, a payoff that is
/// curved in the type gets one more for free. Cheap messages use the first few, up to `words`.
///
/// There is one more list than [`MAX_LAYOUTS`] if some are left out.
pub fn layouts(
    model: &Model,
    mirrors: &[usize],
    leanings: &[Vec<usize>],
    extra: usize,
    may_bend: bool,
    words: usize,
) -> Vec<Vec<Vec<usize>>> {
    // Each list is kept with the extra runs that it has.
    let mut lists = vec![(Vec::new(), 0)];
    for (decision, leaning) in leanings.iter().enumerate() {
        let crossing = &model.crossings[decision];
        let mut patterns = Vec::new();
        if model.type_at(decision).is_none() || mirrors[decision] != decision {
            patterns.push((leaning.clone(), 0));
        } else if model.talks[decision].is_some() {
            patterns
                .extend((1..=leaning.len().min(words)).map(|used| (Vec::from_iter(0..used), 0)));
        } else {
            let bends = usize::from(crossing.is_curved && may_bend);
            for more in 0..=if crossing.is_single { 0 } else { extra } {
                let length = leaning.len() + bends + more;
                let own = Sequences::new(leaning, &crossing.rises, length, MAX_LAYOUTS + 1);
                patterns.extend(own.found.into_iter().map(|pattern| (pattern, more)));
            }
        }

        let mut longer = Vec::new();
        for ((list, used), (pattern, more)) in lists.iter().cartesian_product(&patterns) {
            if used + more <= extra && longer.len() <= MAX_LAYOUTS * (extra + 1) {
                longer.push((
                    [&list[..], std::slice::from_ref(pattern)].concat(),
                    used + more,
                ));
            }
        }
        lists = longer;
    }
    let full = lists.into_iter().filter(|own| own.1 == extra);
    full.map(|own| own.0).take(MAX_LAYOUTS + 1).collect()
}
