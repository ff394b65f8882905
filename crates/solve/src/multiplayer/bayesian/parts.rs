//! What all players see splits a game into parts, whose equilibria combine freely.

use itertools::{Itertools, iproduct};

use crate::set::{Components, Piece, ProfileSet};
use crate::tree::MAX_LISTED;
use selten_game::counts::BayesianCounts;
use selten_math::algebraic::value_at;
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::systems::MAX_EXACT_DEGREE;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::equilibrium::bayesian_counts::Strategy;

type Found = ProfileSet<Strategy>;

/// The equilibria of the whole, from those of the parts. Nothing if there is only one part, or if one has a curved set,
/// which its corners do not describe.
pub fn by_parts(
    game: &BayesianCounts,
    solve: &dyn Fn(&BayesianCounts) -> Result<Found>,
    control: &Control,
) -> Result<Option<Found>> {
    let parts = parts(game);
    if parts.len() == 1 {
        return Ok(None);
    }
    let mut whole = ProfileSet::isolated(vec![Strategy {
        probabilities: vec![Rational::ZERO.into(); game.place_count()],
        payoffs: vec![Rational::ZERO.into(); game.possible_types().len() + 1],
    }]);
    for sets in parts {
        let found = solve(&game.restricted(&sets)?)?;
        if found.pieces.iter().any(|own| own.conditions().is_some()) {
            return Ok(None);
        }
        let places = sets.iter().flat_map(|&set| game.places()[set].clone());
        whole = product(&whole, &found, &places.collect_vec(), control)?;
    }
    Ok(Some(whole))
}

/// The information sets, grouped so that the types of each state are in one group.
fn parts(game: &BayesianCounts) -> Vec<Vec<usize>> {
    let states = game.states().iter();
    let together = states.map(|state| state.draws.iter().map(|draw| draw.set).collect_vec());
    let together = together.collect_vec();
    let linked = Components::joining(game.sets().len(), together.iter().map(Vec::as_slice));
    let mut parts = vec![Vec::new(); linked.count()];
    for (set, &part) in linked.by_corner().iter().enumerate() {
        parts[part].push(set);
    }
    parts
}

/// Every combination of what is known so far with an equilibrium of the part that has these places.
fn product(known: &Found, part: &Found, places: &[usize], control: &Control) -> Result<Found> {
    let width = part.corners.len();
    let [firsts, seconds] = [known, part].map(convex_sets);
    if (known.corners.len() * width).max(firsts.len() * seconds.len()) > MAX_LISTED {
        return Err(Error::Limit(format!(
            "there are more than {MAX_LISTED} equilibria to list, which is the limit; `one` asks for fewer"
        )));
    }

    let control = control.with_grace();
    let mut corners = Vec::new();
    for (first, second) in iproduct!(&known.corners, &part.corners) {
        let mut joined = first.clone();
        for (&place, odds) in places.iter().zip(&second.probabilities) {
            joined.probabilities[place] = odds.clone();
        }
        for (total, share) in joined.payoffs.iter_mut().zip(&second.payoffs) {
            *total = sum(total, share, &control)?;
        }
        corners.push(joined);
    }

    // A product of convex sets is convex, and one of components is a component.
    let mut pieces = Vec::new();
    for (first, second) in iproduct!(&firsts, &seconds) {
        if first.len() * second.len() > 1 {
            let corners = iproduct!(first, second).map(|(a, b)| a * width + b);
            pieces.push(Piece::convex(corners));
        }
    }
    let labels = iproduct!(known.components.by_corner(), part.components.by_corner());
    let mut completeness = known.completeness.clone();
    completeness.include(part.completeness.clone());
    let set = ProfileSet {
        pieces,
        ..ProfileSet::connected(corners, Components::labelled(labels))
    };
    Ok(set.with_completeness(completeness).group_pieces())
}

/// Each by its corners. An isolated equilibrium is one.
fn convex_sets(found: &Found) -> Vec<Vec<usize>> {
    let pieces = found.pieces.iter().map(|piece| piece.corners.clone());
    let points = found.lone_corners().map(|corner| vec![corner]);
    pieces.chain(points).collect()
}

/// Exact if one is rational, and the other of low degree.
fn sum(a: &Real, b: &Real, control: &Control) -> Result<Real> {
    let rounded = || Real::from(a.to_f64() + b.to_f64());
    Ok(match (a, b) {
        (Real::Rational(a), Real::Rational(b)) => (a + b).into(),
        (Real::Rational(zero), other) | (other, Real::Rational(zero)) if zero.is_zero() => {
            other.clone()
        }
        (Real::Rational(shift), other @ Real::Algebraic(root))
        | (other @ Real::Algebraic(root), Real::Rational(shift))
            if root.polynomial().len() <= MAX_EXACT_DEGREE + 1 =>
        {
            let shifted = Polynomial::new(vec![shift.clone(), Rational::ONE]);
            let shifted = Quotient::new(shifted, Polynomial::one());
            value_at(&shifted, other, control)?.unwrap_or_else(rounded)
        }
        _ => rounded(),
    })
}
