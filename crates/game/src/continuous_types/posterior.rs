//! What Bayes' rule says of one hidden draw, at an information set on the path of play.

use super::{Play, Profile, Walk, expectation};
use crate::continuous::{Continuous, variable};
use selten_math::elementary::Point;
use selten_math::piecewise::Segment;
use selten_math::polynomial::Formula;
use selten_math::{Control, Rational, Real, Result};

/// An interval on which a density has one formula.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub low: Option<Real>,
    pub high: Option<Real>,
    /// In the draw's variable and the profile's constants. It is not scaled to add up to 1.
    pub density: Formula,
}

/// In order, given that play comes to a decision. What else its mover has seen is not taken into account.
pub fn posterior(
    game: &Continuous,
    profile: &Profile,
    decision: usize,
    draw: usize,
    control: &Control,
) -> Result<Vec<Stretch>> {
    let mut walk = Walk::new(game, control);
    walk.start = profile.around_constants();
    walk.through = Some(decision);
    let plays = walk.plays(&|own| match own == decision {
        true => super::Choice::Stop,
        false => walk.following(profile, own),
    })?;
    let drawn = variable(draw);
    let ones = plays.iter().map(|play: &Play| (play, Rational::ONE.into()));
    let density = expectation(ones, &[drawn], &[], &walk.regions)?;

    let constants = Point {
        values: &|own| profile.constant_or_zero(own),
        control,
    };
    let regions = density.pieces.iter().map(|piece| &piece.region);
    let mut stretches: Vec<Stretch> = Vec::new();
    for segment in Segment::along(drawn, regions, &constants)? {
        let mut sum = Formula::from(Rational::ZERO);
        for piece in density.pieces.iter().filter(|_| !segment.is_point) {
            if segment.lies_in(&piece.region, drawn, &constants)? {
                sum += &piece.value;
            }
        }
        match stretches.last_mut() {
            _ if segment.is_point => {}
            Some(last) if last.density == sum => last.high = segment.high,
            _ => stretches.push(Stretch {
                low: segment.low,
                high: segment.high,
                density: sum,
            }),
        }
    }
    stretches.retain(|own| !own.density.is_zero());
    Ok(stretches)
}
