//! What each action is worth against one strategy of all the others, as a polynomial in that strategy's probabilities.
//!
//! In a state it is a polynomial in the probabilities of the categories, which are linear in the strategy's. It is
//! expanded for one support at a time, since few probabilities vary there.

use itertools::Itertools;

use crate::multiplayer::game::Support;
use crate::multiplayer::series::{Size, mean};
use selten_game::counts::{BayesianCounts, State};
use selten_math::linear::Scaled;
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::{Control, Integer, Rational, Result};

const LARGEST_SERIES: Size = Size {
    degree: 2_000,
    terms: 30_000,
};
/// The most coefficients that an expansion may have room for, and the most of those times the terms of its series.
const MAX_COEFFICIENTS: usize = 200_000;
const MAX_WORK: usize = 20_000_000;

pub struct Values<'a> {
    game: &'a BayesianCounts,
    /// By state, by draw, by action. Nothing if one is too large.
    series: Option<Vec<Vec<Vec<Multivariate>>>>,
}

/// The probabilities on a support. At each set the last action that is played takes what the others leave.
pub struct Unknowns {
    /// The places of those others, which are also their variables.
    pub free: Vec<usize>,
    /// By place.
    pub probabilities: Vec<Multivariate>,
    /// For each of the free ones: what the earlier ones of its set leave, if each takes its share of what is left.
    remainders: Vec<Multivariate>,
}

impl Unknowns {
    pub fn new(game: &BayesianCounts, support: &Support) -> Unknowns {
        let mut free = Vec::new();
        let mut remainders = Vec::new();
        let mut probabilities = vec![Multivariate::ZERO; game.place_count()];
        for (places, played) in game.places().iter().zip(support) {
            let mut rest = Multivariate::one();
            let mut remainder = Multivariate::one();
            let mut played = played.iter().map(|action| places.start + action);
            let last = played.next_back().unwrap_or(places.start);
            for place in played {
                probabilities[place] = Multivariate::variable(place);
                rest -= &probabilities[place];
                free.push(place);
                remainders.push(remainder.clone());
                remainder *= &(Multivariate::one() - &probabilities[place]);
            }
            probabilities[last] = rest;
        }
        Unknowns {
            free,
            probabilities,
            remainders,
        }
    }

    /// The polynomial in terms of those shares, which range over the unit cube.
    pub fn on_unit_cube(&self, polynomial: &Multivariate) -> Multivariate {
        let mut changed = polynomial.clone();
        for (&place, remainder) in self.free.iter().zip(&self.remainders) {
            if remainder.degree() > 0 {
                changed = changed.substitute(place, &(Multivariate::variable(place) * remainder));
            }
        }
        changed
    }
}

impl<'a> Values<'a> {
    pub fn new(game: &'a BayesianCounts, control: &Control) -> Result<Values<'a>> {
        let mut series = Vec::new();
        for state in game.states() {
            let mut by_draw = Vec::new();
            for draw in &state.draws {
                let mut by_action = Vec::new();
                for payoffs in &draw.payoffs {
                    match mean(&state.others, payoffs.to_vec(), LARGEST_SERIES, control)? {
                        Some(own) => by_action.push(own),
                        None => return Ok(Values { game, series: None }),
                    }
                }
                by_draw.push(by_action);
            }
            series.push(by_draw);
        }
        let series = Some(series);
        Ok(Values { game, series })
    }

    /// By set, by action: its value times the probability of the set. Nothing if that is too large to write down.
    pub fn on(
        &self,
        unknowns: &Unknowns,
        control: &Control,
    ) -> Result<Option<Vec<Vec<Multivariate>>>> {
        let Some(series) = &self.series else {
            return Ok(None);
        };
        let sizes = self.game.sizes().into_iter();
        let mut values = sizes
            .map(|size| vec![Multivariate::ZERO; size])
            .collect_vec();
        for (state, by_draw) in self.game.states().iter().zip(series) {
            let categories = self.categories(state, unknowns);
            let by_action = state.draws.iter().zip(by_draw).flat_map(|(draw, own)| {
                own.iter()
                    .enumerate()
                    .map(move |(action, series)| (draw, action, series))
            });
            for (draw, action, series) in by_action {
                let chance = &state.probability * &draw.probability;
                match expanded(series, &categories, &chance, control)? {
                    Some(term) => values[draw.set][action] += &term,
                    None => return Ok(None),
                }
            }
        }
        Ok(Some(values))
    }

    /// By category: the probability that a player falls into it.
    fn categories(&self, state: &State, unknowns: &Unknowns) -> Vec<Multivariate> {
        let mut categories = vec![Multivariate::ZERO; state.others.actions()];
        for draw in &state.draws {
            let mix = &unknowns.probabilities[self.game.places()[draw.set].clone()];
            for (&category, odds) in draw.categories.iter().zip(mix) {
                categories[category] += &odds.scaled(&draw.probability);
            }
        }
        categories
    }
}

/// A polynomial with whole coefficients. The exponents of a term are the digits of its position (Kronecker's substitution).
type Dense = Vec<Integer>;

/// A linear one, by the positions of its terms.
type Form = Vec<(usize, Integer)>;

/// `factor` times the series, with these linear polynomials for its variables. Nothing if that is too large.
fn expanded(
    series: &Multivariate,
    linear: &[Multivariate],
    factor: &Rational,
    control: &Control,
) -> Result<Option<Multivariate>> {
    if factor.is_zero() {
        return Ok(Some(Multivariate::ZERO));
    }
    let used = series.variables();
    let variables = used.iter().flat_map(|&own| linear[own].variables());
    let variables = variables.sorted().dedup().collect_vec();
    let degree = series.degree();
    let room = (degree + 1).saturating_pow(variables.len() as u32);
    if room > MAX_COEFFICIENTS || room.saturating_mul(series.terms().len()) > MAX_WORK {
        return Ok(None);
    }

    // The linear polynomials go over one denominator, and so do the coefficients.
    let slopes = used.iter().flat_map(|&own| linear[own].terms());
    let unit = Rational::common_denominator(slopes.map(|term| &term.1));
    let mut forms = Vec::new();
    for &own in &used {
        let terms = linear[own].terms().iter().map(|(monomial, slope)| {
            let digit = variables.iter().position(|&x| monomial.exponent(x) > 0);
            let position = digit.map_or(0, |digit| (degree + 1).pow(digit as u32));
            (position, slope.numerator() * (&unit / slope.denominator()))
        });
        forms.push(terms.collect());
    }
    let coefficients = Scaled::new(series.terms().iter().map(|term| &term.1));
    let mut terms = Vec::new();
    for ((monomial, _), whole) in series.terms().iter().zip(coefficients.numerators) {
        let exponents = used.iter().map(|&own| monomial.exponent(own)).collect();
        terms.push((exponents, whole * unit.pow(degree - monomial.degree())));
    }
    terms.sort_unstable_by(|a: &(Vec<usize>, Integer), b| b.0.cmp(&a.0));

    let scale = factor / Rational::from(coefficients.denominator * unit.pow(degree));
    let mut expansion = Vec::new();
    for (mut position, whole) in horner(&terms, &forms, 0, control)?.into_iter().enumerate() {
        if whole.is_zero() {
            continue;
        }
        let mut powers = Vec::new();
        for &variable in &variables {
            powers.push((variable, position % (degree + 1)));
            position /= degree + 1;
        }
        expansion.push((Monomial::product(powers), Rational::from(whole) * &scale));
    }
    Ok(Some(Multivariate::new(expansion)))
}

/// The sum of terms that have the same exponents before `axis`, without those factors. They come in falling order.
fn horner(
    terms: &[(Vec<usize>, Integer)],
    forms: &[Form],
    axis: usize,
    control: &Control,
) -> Result<Dense> {
    let Some(form) = forms.get(axis) else {
        return Ok(vec![terms.iter().map(|term| &term.1).sum()]);
    };
    let mut sum = Dense::new();
    let mut runs = terms.chunk_by(|a, b| a.0[axis] == b.0[axis]).peekable();
    while let Some(run) = runs.next() {
        control.check()?;
        let inner = horner(run, forms, axis + 1, control)?;
        sum.resize(sum.len().max(inner.len()), Integer::ZERO);
        for (total, own) in sum.iter_mut().zip(inner) {
            *total += own;
        }
        for _ in runs.peek().map_or(0, |next| next[0].0[axis])..run[0].0[axis] {
            sum = times(&sum, form);
        }
    }
    Ok(sum)
}

fn times(polynomial: &Dense, form: &Form) -> Dense {
    let Some(highest) = form.iter().map(|term| term.0).max() else {
        return Dense::new();
    };
    let mut product = vec![Integer::ZERO; polynomial.len() + highest];
    for (shift, slope) in form {
        for (total, own) in product[*shift..].iter_mut().zip(polynomial) {
            if !own.is_zero() {
                *total += own * slope;
            }
        }
    }
    product
}
