//! Wardrop equilibria of a continuum of traffic.

use super::refuted;
use crate::counts::savings;
use crate::{Checked, Rounded, Tolerance};
use selten_game::congestion::Traffic;
use selten_math::systems::Point;
use selten_math::{Real, Result};

#[derive(Clone, Debug)]
pub struct Flow {
    /// By path.
    pub flows: Vec<Real>,
    /// By resource.
    pub loads: Vec<Real>,
    /// By demand, for a unit on its busiest path.
    pub costs: Vec<Real>,
    pub total: Real,
    /// The flows together, so that other polynomials in them can be evaluated exactly.
    pub point: Point,
}

impl Flow {
    pub fn is_exact(&self) -> bool {
        let numbers = [&self.flows, &self.loads, &self.costs]
            .into_iter()
            .flatten();
        numbers.chain([&self.total]).all(Real::is_exact)
    }
}

/// Rational flows must hold exactly, and any others within rounding.
pub fn check_flow(traffic: &Traffic, candidate: Flow) -> Result<Checked<Flow>> {
    let flows = candidate.point.nearby();
    let is_rational = candidate
        .flows
        .iter()
        .all(|own| own.as_rational().is_some());
    let tolerance = Tolerance::of_flows(Rounded::Payoffs.unless(is_rational), traffic, &flows)?;
    for (demand, (_, saving)) in savings(traffic, &flows)?.into_iter().enumerate() {
        if saving > tolerance.rounding(demand) {
            return Err(refuted());
        }
    }
    Ok(Checked::new(candidate))
}
