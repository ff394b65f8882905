//! Convex sets of mixed strategies, in words.

use crate::diagnostic::listed;
use crate::runtime::value::Style;
use selten_game::Label;
use selten_math::Rational;

/// The most corners that a phrase spells out.
const MOST_CORNERS: usize = 6;

/// `any mixture of a, b and c`.
pub fn any_mixture(corners: impl ExactSizeIterator<Item = String>, style: &Style) -> String {
    let count = corners.len();
    let shown = if style.in_full || count <= MOST_CORNERS {
        count
    } else {
        MOST_CORNERS - 2
    };
    let rest = (shown < count).then(|| format!("{} more", count - shown));
    format!(
        "any mixture of {}",
        listed(&corners.take(shown).chain(rest).collect::<Vec<_>>(), "and")
    )
}

/// All mixtures of some distributions over `actions`, in words that can follow "plays".
pub fn hull_text(style: &Style, actions: &[Label], corners: &[&[Rational]]) -> String {
    let used: Vec<usize> = (0..actions.len())
        .filter(|&action| corners.iter().any(|mix| !mix[action].is_zero()))
        .collect();
    let are_pure = corners.iter().all(|mix| is_pure(mix));
    match (corners, &used[..]) {
        ([only], _) => style.mix(actions, *only),
        _ if corners.len() == actions.len() && are_pure => "anything".into(),
        ([a, b], &[first, second]) if !are_pure => {
            let low = style.number((&a[first]).min(&b[first]));
            let high = style.number((&a[first]).max(&b[first]));
            format!(
                "{} with any probability from {low} to {high}, and otherwise {}",
                actions[first], actions[second]
            )
        }
        _ => any_mixture(
            corners.iter().map(|mix| corner_text(style, actions, mix)),
            style,
        ),
    }
}

fn is_pure(mix: &[Rational]) -> bool {
    mix.iter().any(Rational::is_one)
}

/// A mix stands in parentheses among others.
fn corner_text(style: &Style, actions: &[Label], mix: &[Rational]) -> String {
    let text = style.mix(actions, mix);
    if is_pure(mix) {
        text
    } else {
        format!("({text})")
    }
}
