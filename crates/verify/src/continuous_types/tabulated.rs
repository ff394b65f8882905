//! A best strategy that has no formula: cutoffs between finite actions, or a table of best numbers.

use itertools::Itertools;

use super::search::{best_action, change};
use super::{Moment, Payoffs};
use selten_game::continuous::variable;
use selten_game::continuous_types::{
    Aim, Effort, Estimate, Profile, Quadrature, Situation, Strategy, nearly_holds,
};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::unless_too_hard;
use selten_math::{Error, Rational, Real, Result};

/// The sets that are tried first, and the most that are added to a table, with one hidden draw and with more.
const FIRST_SETS: [usize; 2] = [24, 8];
const MORE_SETS: [usize; 2] = [100, 12];
/// A table is not refined where it was this near to a new action, for the size of the actions.
const TOLERANCE: f64 = 1e-7;
/// The most cutoffs between two of the first sets.
const MAX_CHANGES: usize = 8;

/// For a decision that has seen at most one number. Those that are found become constants of the profile.
pub(super) fn best_in_floats(moment: &Moment, profile: &mut Profile) -> Result<Strategy> {
    let Moment {
        game,
        decision,
        control,
        ..
    } = *moment;
    let own = &game.decisions[decision];
    let mut moves = game.decisions_of(own.player);
    if own.numbers_seen().count() > 1
        || moves.any(|other| other != decision && own.is_joint_with(&game.decisions[other]))
    {
        return Err(Error::Limit(format!(
            "{}'s best response has no formula, and is then found only for one move after one number seen",
            game.players[own.player]
        )));
    }
    let others = profile.clone();
    let quadrature = Quadrature {
        game,
        profile: &others,
        control,
    };
    let earlier = game.information(decision).own;
    let Some(first) = quadrature.situations(decision, &earlier, 1)?.pop() else {
        return Ok(Strategy::default());
    };
    let formulas = unless_too_hard(closed_form(moment, &others))?.flatten();
    let is_hard = formulas.is_none() && quadrature.hidden_draws(&first) > 1;
    let sets = quadrature.situations(decision, &earlier, FIRST_SETS[usize::from(is_hard)])?;
    let effort = if is_hard { Effort::ROUGH } else { Effort::FINE };
    let best = |set: &Situation| {
        let payoff = |action: f64| match &formulas {
            Some(payoffs) => Ok(payoff_at(payoffs, quadrature.known(set), decision, action)),
            None => quadrature.interim(set, Aim::Action(action), effort),
        };
        let lowest = quadrature.ends(set).map_or(0.0, |ends| ends.0);
        Ok(best_action(&quadrature, set, &payoff)?.unwrap_or(lowest))
    };

    let mut constant = |value: f64| {
        profile.constants.push(Real::from(value));
        Multivariate::variable(game.spare_variable() + profile.constants.len() - 1)
    };
    let number = |action: f64| Formula::from(Rational::from(action as usize));
    match (own.numbers_seen().next(), own.actions()) {
        (None, Some(_)) => Ok(Strategy::always(number(best(&first)?))),
        (None, None) => Ok(Strategy::always(constant(best(&first)?).into())),
        (Some(seen), Some(_)) => {
            let (cutoffs, actions) = cutoffs(&sets, &best)?;
            let cutoffs = Vec::from_iter(cutoffs.into_iter().map(constant));
            let actions = Vec::from_iter(actions.into_iter().map(number));
            Ok(Strategy::by_cutoffs(variable(seen), &cutoffs, &actions))
        }
        (Some(seen), None) => {
            let table = Table::new(&sets, MORE_SETS[usize::from(is_hard)], &best)?;
            let own = own.clone();
            let variables = game.spare_variable();
            Ok(Strategy::numerical("a numerical function", move |values| {
                let mut point = vec![0.0; variables];
                point[variable(seen)] = values[0];
                let (low, high) = own.ends_at(&point).unwrap_or_default();
                Ok(table.at(values[0]).max(low).min(high))
            }))
        }
    }
}

/// What each action pays, if that has formulas in what was seen.
fn closed_form(moment: &Moment, profile: &Profile) -> Result<Option<Vec<Payoffs>>> {
    if !profile.constants.is_empty() {
        return Ok(None);
    }
    match &moment.interims(profile, false)?[..] {
        [only] if only.determined() == 0 => only.payoffs(profile, &only.reached()?).map(Some),
        _ => Ok(None),
    }
}

/// Times a positive factor that all the actions share.
fn payoff_at(
    payoffs: &[Payoffs],
    mut point: Vec<f64>,
    decision: usize,
    action: f64,
) -> Option<Estimate> {
    point[variable(decision)] = action;
    let taken = payoffs
        .iter()
        .find(|own| own.action.at_f64(&point) == action)?;
    let inside = taken
        .pieces
        .iter()
        .filter(|piece| nearly_holds(&piece.region, &point, true));
    let values = inside
        .map(|piece| piece.value.at_f64(&point))
        .filter(|own| own.is_finite());
    values.reduce(f64::min).map(|value| Estimate {
        value,
        error: 0.0,
        size: value.abs(),
    })
}

type Best<'a> = &'a dyn Fn(&Situation) -> Result<f64>;

/// With the actions between them.
fn cutoffs(sets: &[Situation], best: Best) -> Result<(Vec<f64>, Vec<f64>)> {
    let mut cutoffs = Vec::new();
    let mut actions = vec![best(&sets[0])?];
    for pair in sets.windows(2) {
        let mut low = pair[0].clone();
        let last = best(&pair[1])?;
        for _ in 0..MAX_CHANGES {
            if actions.last() == Some(&last) {
                break;
            }
            let [before, after] = change(&low, &pair[1], best)?;
            cutoffs.push(before.seen[0].midpoint(after.seen[0]));
            actions.push(best(&after)?);
            low = after;
        }
    }
    Ok((cutoffs, actions))
}

/// Each number seen with its action, in order.
struct Table(Vec<(f64, f64)>);

impl Table {
    /// The gap in which the table was furthest off is halved, again and again.
    fn new(sets: &[Situation], more: usize, best: Best) -> Result<Table> {
        let entries = sets.iter().map(|set| Ok((set.seen[0], best(set)?)));
        let mut table = Table(entries.collect::<Result<_>>()?);
        let size = table.0.iter().map(|own| own.1.abs()).fold(0.0, f64::max);
        let mut errors = vec![f64::INFINITY; sets.len() - 1];
        for _ in 0..more {
            let doubt = |gap: usize| errors[gap] * (table.0[gap + 1].0 - table.0[gap].0);
            let gaps = (0..errors.len()).filter(|&gap| errors[gap] > TOLERANCE * size);
            let Some(gap) = gaps.max_by(|&a, &b| doubt(a).total_cmp(&doubt(b))) else {
                break;
            };
            let middle = table.0[gap].0.midpoint(table.0[gap + 1].0);
            let action = best(&sets[0].at(middle))?;
            errors.splice(gap..=gap, [(action - table.at(middle)).abs(); 2]);
            table.0.insert(gap + 1, (middle, action));
        }
        Ok(table)
    }

    /// By the cubic through the nearest entries, kept between their actions; and past the ends by a line.
    fn at(&self, seen: f64) -> f64 {
        let count = self.0.len();
        let next = self.0.partition_point(|own| own.0 < seen);
        let is_inside = (1..count).contains(&next);
        let used = count.min(if is_inside { 4 } else { 2 });
        let near = &self.0[next.saturating_sub(used / 2).min(count - used)..][..used];
        let mut sum = 0.0;
        for (place, action) in near {
            let others = near.iter().filter(|own| own.0 != *place);
            sum += action
                * others
                    .map(|own| (seen - own.0) / (place - own.0))
                    .product::<f64>();
        }
        match near.iter().map(|own| own.1).minmax().into_option() {
            Some((least, most)) if is_inside => sum.max(least).min(most),
            _ => sum,
        }
    }
}
