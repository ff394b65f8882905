//! A set of equilibria that is given by conditions, in the words of a solution manual.

use crate::runtime::value::Style;
use itertools::Itertools;
use selten_game::Label;
use selten_math::Control;
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::systems::System;

const LETTERS: [&str; 8] = ["p", "q", "r", "s", "t", "u", "v", "w"];

/// One mix of a profile.
pub struct Block<'a> {
    /// `Ann plays`, or `at Start, Ann plays`.
    pub opening: String,
    pub actions: &'a [Label],
    /// By action: the variable of its probability, unless that is 0.
    pub places: Vec<Option<usize>>,
}

/// `Ann plays Up with probability p, else Down; Bob plays Left with probability q, else Right; where 4pq ≥ 1`.
pub fn conditions_text<'a>(
    conditions: &System,
    blocks: impl Iterator<Item = Block<'a>>,
    style: &Style,
) -> Option<String> {
    let (mut probabilities, mut rest) = conditions.parametrised(&Control::default()).ok()?;
    shorten(&mut probabilities, &mut rest);
    let letters =
        Vec::from_iter(
            (0..rest.variables).map(|variable| match rest.variables <= LETTERS.len() {
                true => LETTERS[variable].to_string(),
                false => format!("p{}", variable + 1),
            }),
        );
    let letters = Vec::from_iter(letters.iter().map(String::as_str));

    let mut parts = Vec::new();
    for block in blocks {
        let odds = block
            .places
            .iter()
            .map(|place| place.map_or(Multivariate::ZERO, |place| probabilities[place].clone()));
        parts.push(format!(
            "{} {}",
            block.opening,
            mix_text(block.actions, odds.collect(), &letters, style)
        ));
    }

    // That a probability is not negative goes without saying.
    let is_plain = |side: &&Multivariate| {
        probabilities.iter().any(|odds| {
            odds.monic() == side.monic() && odds.leading().sign() == side.leading().sign()
        })
    };
    let equations = rest
        .zero
        .iter()
        .map(|side| relation_text(side, ["=", "="], &letters, style));
    let inequalities = rest.inequalities().filter(|side| !is_plain(side));
    let inequalities = inequalities.sorted_by_key(|side| (side.degree(), side.variables()));
    let relations = equations
        .chain(inequalities.map(|side| relation_text(side, ["≥", "≤"], &letters, style)))
        .join(", ");
    if !relations.is_empty() {
        parts.push(format!("where {relations}"));
    }
    Some(parts.join("; "))
}

/// Lets a letter stand for the other of two actions, where that makes the conditions shorter.
fn shorten(probabilities: &mut [Multivariate], conditions: &mut System) {
    let length = |system: &System| {
        system
            .zero
            .iter()
            .chain(system.inequalities())
            .map(|side| side.terms().len())
            .sum::<usize>()
    };
    for variable in 0..conditions.variables {
        let other = Multivariate::one() - Multivariate::variable(variable);
        let swapped = conditions.map(conditions.variables, &|side| {
            side.substitute(variable, &other)
        });
        if probabilities.contains(&other) && length(&swapped) < length(conditions) {
            *conditions = swapped;
            for odds in probabilities.iter_mut() {
                *odds = odds.substitute(variable, &other);
            }
        }
    }
}

fn mix_text(actions: &[Label], odds: Vec<Multivariate>, letters: &[&str], style: &Style) -> String {
    if let Some(numbers) = odds
        .iter()
        .map(Multivariate::as_constant)
        .collect::<Option<Vec<_>>>()
    {
        return style.mix(actions, numbers);
    }
    let mut played = Vec::from_iter(actions.iter().zip(odds).filter(|(_, odds)| !odds.is_zero()));
    played.sort_by_key(|(_, odds)| odds.terms().len());
    let last = played.pop().map(|(action, _)| format!("else {action}"));
    let others = played
        .iter()
        .map(|(action, odds)| format!("{action} with probability {}", odds.text(letters)));
    others.chain(last).join(", ")
}

/// How a polynomial stands to zero, with the first of the `signs` if it keeps its side and the second if it changes it.
pub fn relation_text(
    side: &Multivariate,
    signs: [&str; 2],
    letters: &[&str],
    style: &Style,
) -> String {
    let sign = signs[usize::from(side.leading().is_negative())];
    let constant = Multivariate::from(side.coefficient(&Monomial::default()));
    let varying = side - &constant;
    if varying.terms().len() == 1 {
        let bound = -constant.leading() / varying.leading();
        return format!(
            "{} {sign} {}",
            varying.monic().text(letters),
            style.number(bound)
        );
    }

    // The terms with the leading one's sign stay on the left.
    let rising = if side.leading().is_negative() {
        -side
    } else {
        side.clone()
    };
    let (left, right) = rising
        .terms()
        .iter()
        .cloned()
        .partition(|(_, factor)| factor.is_positive());
    format!(
        "{} {sign} {}",
        Multivariate::new(left).text(letters),
        (-Multivariate::new(right)).text(letters)
    )
}
