//! The solutions on one support: by subdivision where that settles them, and otherwise by the general solver of systems.

use super::subdivision::{Bracket, brackets};
use super::values::Unknowns;
use selten_math::polynomial::{Multivariate, Polynomial, integer};
use selten_math::systems::{Solutions, System};
use selten_math::{Control, Rational, Result};

/// The highest degree at which a lone unknown is found exactly, and at which several are sought.
const MAX_DEGREE: [usize; 2] = [128, 24];
/// A rounded root has so many binary digits, counted from the nearer of 0 and 1.
const DIGITS: i64 = 56;

pub enum Solved {
    Exactly(Solutions),
    /// By place, the probabilities close to each solution. It is proved that there are no others.
    Rounded(Vec<Vec<Rational>>),
    TooLarge,
}

pub fn degree(conditions: &System) -> usize {
    let sides = conditions.zero.iter().chain(conditions.inequalities());
    sides.map(Multivariate::degree).max().unwrap_or(0)
}

/// Whether exact algebra can be expected to settle the conditions soon.
pub fn is_tractable(conditions: &System) -> bool {
    let mut curved = conditions.zero.iter().chain(conditions.inequalities());
    let has_several = curved.any(|side| side.degree() > 1 && side.variables().len() > 1);
    degree(conditions) <= MAX_DEGREE[usize::from(has_several)]
}

pub fn solve(conditions: &System, unknowns: &Unknowns, control: &Control) -> Result<Solved> {
    let mut settled = None;
    if degree(conditions) > 1 {
        settled = brackets(conditions, unknowns, control)?;
    }
    let Some(brackets) = settled else {
        if !is_tractable(conditions) && control.limits_work() {
            return Ok(Solved::TooLarge);
        }
        return conditions.solve(control).map(Solved::Exactly);
    };

    // What is left is one unknown, and its tie has a root in each bracket.
    let free = unknowns.free[0];
    let mut ties = conditions
        .zero
        .iter()
        .filter_map(|own| own.as_polynomial(free));
    let tie = ties.find(|tie| !tie.is_zero()).unwrap_or_default();
    let probabilities = unknowns.probabilities.iter();
    let probabilities = Vec::from_iter(probabilities.map(|own| own.renamed(&|_| 0)));
    if tie.degree() > MAX_DEGREE[0] && !brackets.is_empty() {
        let mut points = Vec::new();
        for bracket in brackets {
            let root = [bisected(&tie, bracket, control)?];
            points.push(probabilities.iter().map(|own| own.at(&root)).collect());
        }
        return Ok(Solved::Rounded(points));
    }

    let mut solutions = Solutions::default();
    for bracket in brackets {
        let root = root_in(&tie, bracket).solve(control)?;
        solutions.undecided |= root.undecided;
        let points = root.points.iter().map(|own| own.image(&probabilities));
        solutions.points.extend(points);
    }
    Ok(Solved::Exactly(solutions))
}

/// The conditions for the one root in a bracket.
fn root_in(tie: &Polynomial, bracket: Bracket) -> System {
    let x = Multivariate::variable(0);
    let [low, high] = bracket.map(Multivariate::constant);
    let mut system = System {
        variables: 1,
        ..System::default()
    };
    if low == high {
        system.zero.push(x - low);
    } else {
        system.zero.push(Multivariate::from_polynomial(tie, 0));
        system.positive = vec![&x - low, high - x];
    }
    system
}

/// A rational close to the one root in a bracket, which is simple.
fn bisected(tie: &Polynomial, bracket: Bracket, control: &Control) -> Result<Rational> {
    let [mut low, mut high] = bracket;

    // The tie may vanish at the lower end, so its sign just above that is read without those factors.
    let mut tie = tie.primitive();
    while let Some(rest) = integer::divide(&tie, &[-low.numerator(), low.denominator()]) {
        control.check()?;
        tie = rest;
    }
    let at_low = integer::sign_at(&tie, &low);
    let precision = Rational::from(2).pow(-DIGITS);
    while &high - &low > low.clone().min(Rational::ONE - &high) * &precision {
        control.check()?;
        let middle = (&low + &high) / Rational::from(2);
        if integer::sign_at(&tie, &middle) == at_low {
            low = middle;
        } else {
            high = middle;
        }
    }
    Ok(low)
}
