//! Finds every solution of a system in some boxes, by cutting away what cannot hold one and splitting the rest.
//!
//! A box shrinks by the interval Gauss–Seidel step on the mean-value form of each constraint, and of the combinations
//! that Newton's method would take. A root is proved to exist, and to be alone in its box, when Krawczyk's operator maps
//! the box into its own interior. Singular roots and continua cannot be settled this way, and are left to exact algebra.
//!
//! Krawczyk, *Computing* 4 (1969); Neumaier, *Interval Methods for Systems of Equations* (1990).

use super::System;
use super::floats::inverse;
use super::interval::{Enclosure, Interval, diameter, is_inside, middles, overlap, points};
use crate::linear::regular_part;
use crate::{Control, Result};

/// A box this small that is still undecided holds something that floats cannot resolve.
const SMALLEST_BOX: f64 = 1e-9;
/// Boxes grow by this much for the proof, so that a root on a face is inside.
const MARGIN: f64 = 1e-11;
/// How often the box of a proved root is narrowed at most.
const MAX_TIGHTENINGS: usize = 60;

/// A simple root of as many of the equations as there are variables.
#[derive(Clone, Debug)]
pub struct Root {
    /// A small box that holds it.
    pub tight: Vec<Interval>,
    /// A box that holds no other.
    pub alone: Vec<Interval>,
    /// The equations that are proved to hold.
    pub equations: Vec<usize>,
}

pub struct Isolation {
    pub roots: Vec<Root>,
    /// Whether every solution is among the roots.
    pub exhaustive: bool,
}

/// How long a search may go on.
#[derive(Clone, Copy)]
pub struct Effort {
    /// In evaluations of one term.
    pub work: usize,
    /// Whether to go on for more roots once some box has proved too hard.
    pub persist: bool,
}

/// A system, ready to be evaluated on boxes.
pub struct Constraints {
    pub equations: Vec<Enclosure>,
    pub inequalities: Vec<Enclosure>,
}

/// A function's value is within `value + slopes · (x − centre)` throughout a box.
struct Linearized {
    value: Interval,
    slopes: Vec<Interval>,
}

enum Verdict {
    Empty,
    Root(Root),
    Shrunk,
    Split(usize),
}

impl Constraints {
    pub fn new(system: &System) -> Constraints {
        let enclose = |polynomial| Enclosure::new(polynomial, system.variables);
        Constraints {
            equations: system.zero.iter().map(enclose).collect(),
            inequalities: system.inequalities().map(enclose).collect(),
        }
    }

    pub fn isolate(
        &self,
        regions: &[Vec<Interval>],
        effort: Effort,
        control: &Control,
    ) -> Result<Isolation> {
        let variables = regions.first().map_or(0, Vec::len);
        let cost = self
            .equations
            .iter()
            .chain(&self.inequalities)
            .map(Enclosure::terms)
            .sum::<usize>();
        let mut steps = effort.work / (cost + variables.pow(3) + 1) + 4 * regions.len();
        let mut pending = regions.to_vec();
        let mut found = Isolation {
            roots: Vec::new(),
            exhaustive: true,
        };
        while let Some(mut region) = pending.pop() {
            control.check()?;
            if steps == 0 || !(found.exhaustive || effort.persist) {
                found.exhaustive = false;
                break;
            }
            steps -= 1;
            if found
                .roots
                .iter()
                .any(|root| is_inside(&region, &root.alone))
            {
                continue;
            }
            match self.examine(&mut region) {
                Verdict::Empty => {}
                Verdict::Root(root) => found.add(root),
                _ if diameter(&region) < MARGIN => found.exhaustive = false,
                Verdict::Shrunk => pending.push(region),
                Verdict::Split(_) if diameter(&region) < SMALLEST_BOX => found.exhaustive = false,
                Verdict::Split(variable) => {
                    let mut upper = region.clone();
                    let middle = region[variable].middle();
                    region[variable].high = middle;
                    upper[variable].low = middle;
                    pending.extend([upper, region]);
                }
            }
        }
        Ok(found)
    }

    fn examine(&self, region: &mut [Interval]) -> Verdict {
        if self
            .equations
            .iter()
            .any(|equation| equation.value(region).sign().is_some())
            || self
                .inequalities
                .iter()
                .any(|inequality| inequality.value(region).high < 0.0)
        {
            return Verdict::Empty;
        }
        let before = region.to_vec();
        let centre = points(&middles(region));
        let equations: Vec<_> = self
            .equations
            .iter()
            .map(|own| Linearized::new(own, &centre, region))
            .collect();
        let slack = |own| {
            let line = Linearized::new(own, &centre, &before);
            Linearized {
                value: line.value
                    - Interval {
                        low: 0.0,
                        high: f64::MAX,
                    },
                ..line
            }
        };
        let inequalities: Vec<_> = self.inequalities.iter().map(slack).collect();
        let newton = Newton::new(&equations, region.len());
        let combined = newton
            .as_ref()
            .map_or(Vec::new(), |newton| newton.combine(&equations));
        if !equations
            .iter()
            .chain(&inequalities)
            .chain(&combined)
            .all(|line| line.narrow(&centre, region))
        {
            return Verdict::Empty;
        }
        let contracts = |(variable, line): (usize, &Linearized)| {
            let spread = line
                .slopes
                .iter()
                .enumerate()
                .map(|(k, &slope)| (slope - unit(k, variable)).magnitude());
            spread.sum::<f64>() < 1.0
        };
        if let Some(newton) = newton.filter(|_| combined.iter().enumerate().all(contracts))
            && let Some(root) = self.prove(region, newton.equations)
        {
            return Verdict::Root(root);
        }
        if region
            .iter()
            .zip(&before)
            .any(|(now, before)| before.width() > MARGIN && now.width() < 0.6 * before.width())
        {
            return Verdict::Shrunk;
        }
        // The constant keeps a variable that no equation depends on from staying wide for ever.
        let sway = |k: usize| {
            region[k].width()
                * (0.1
                    + equations
                        .iter()
                        .map(|line| line.slopes[k].magnitude())
                        .sum::<f64>())
        };
        Verdict::Split(
            (0..region.len())
                .max_by(|&a, &b| sway(a).total_cmp(&sway(b)))
                .unwrap_or(0),
        )
    }

    /// The only root of these equations in a box a little larger than `region`, if that can be proved.
    pub fn prove(&self, region: &[Interval], equations: Vec<usize>) -> Option<Root> {
        let margin = diameter(region) / 4.0 + MARGIN;
        let alone: Vec<Interval> = region.iter().map(|side| side.widened(margin)).collect();
        let mut tight = self
            .krawczyk(&alone, &equations)
            .filter(|image| is_inside(image, &alone))?;
        for _ in 0..MAX_TIGHTENINGS {
            let Some(image) = self.krawczyk(&tight, &equations) else {
                break;
            };
            let before = diameter(&tight);
            tight = tight
                .iter()
                .zip(image)
                .map(|(old, new)| old.intersection(new))
                .collect::<Option<_>>()?;
            if diameter(&tight) >= before {
                break;
            }
        }
        Some(Root {
            tight,
            alone,
            equations,
        })
    }

    /// A box that holds every root of these equations in `region`.
    fn krawczyk(&self, region: &[Interval], equations: &[usize]) -> Option<Vec<Interval>> {
        let centre = points(&middles(region));
        let lines: Vec<_> = equations
            .iter()
            .map(|&own| Linearized::new(&self.equations[own], &centre, region))
            .collect();
        let combined = Newton::new(&lines, region.len())?.combine(&lines);
        let side = |(variable, line): (usize, &Linearized)| {
            let drift = (0..region.len())
                .map(|k| (unit(k, variable) - line.slopes[k]) * (region[k] - centre[k]));
            centre[variable] - line.value + drift.sum()
        };
        Some(combined.iter().enumerate().map(side).collect())
    }
}

fn unit(row: usize, column: usize) -> Interval {
    Interval::point(f64::from(row == column))
}

impl Isolation {
    fn add(&mut self, root: Root) {
        let same =
            |old: &Root| is_inside(&root.tight, &old.alone) || is_inside(&old.tight, &root.alone);
        match self
            .roots
            .iter()
            .find(|old| overlap(&old.tight, &root.tight))
        {
            None => self.roots.push(root),
            Some(old) => self.exhaustive &= same(old),
        }
    }
}

impl Linearized {
    fn new(function: &Enclosure, centre: &[Interval], region: &[Interval]) -> Linearized {
        Linearized {
            value: function.value(centre),
            slopes: function.gradient(region),
        }
    }

    /// Cuts from the box what cannot hold a zero, and says whether anything is left.
    fn narrow(&self, centre: &[Interval], region: &mut [Interval]) -> bool {
        let parts: Vec<Interval> = (0..region.len())
            .map(|k| self.slopes[k] * (region[k] - centre[k]))
            .collect();
        let mut later = vec![self.value; parts.len() + 1];
        (0..parts.len())
            .rev()
            .for_each(|k| later[k] = later[k + 1] + parts[k]);
        let mut earlier = Interval::ZERO;
        for (k, side) in region.iter_mut().enumerate() {
            if let Some(shift) = (earlier + later[k + 1]).divided(self.slopes[k]) {
                let Some(narrower) = side.intersection(centre[k] - shift) else {
                    return false;
                };
                *side = narrower;
            }
            earlier = earlier + parts[k];
        }
        later[0].sign().is_none()
    }
}

/// A choice of equations, one for each variable, and the rough inverse of their Jacobian.
struct Newton {
    equations: Vec<usize>,
    inverse: Vec<Vec<f64>>,
}

impl Newton {
    fn new(lines: &[Linearized], variables: usize) -> Option<Newton> {
        let jacobian: Vec<Vec<f64>> = lines.iter().map(|line| middles(&line.slopes)).collect();
        let equations = match lines.len().checked_sub(variables)? {
            0 => (0..variables).collect(),
            _ => Some(regular_part(jacobian.clone(), 0.0).0)
                .filter(|rows| rows.len() == variables)?,
        };
        let inverse = inverse(
            &equations
                .iter()
                .map(|&row| jacobian[row].clone())
                .collect::<Vec<_>>(),
        )?;
        Some(Newton { equations, inverse })
    }

    /// For each variable, the combination of equations that depends on little else.
    fn combine(&self, lines: &[Linearized]) -> Vec<Linearized> {
        let combination = |weights: &Vec<f64>| {
            let parts = || {
                weights
                    .iter()
                    .zip(&self.equations)
                    .map(|(&weight, &row)| (Interval::point(weight), &lines[row]))
            };
            Linearized {
                value: parts().map(|(weight, line)| weight * line.value).sum(),
                slopes: (0..weights.len())
                    .map(|k| parts().map(|(weight, line)| weight * line.slopes[k]).sum())
                    .collect(),
            }
        };
        self.inverse.iter().map(combination).collect()
    }
}
