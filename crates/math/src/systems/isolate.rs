//! Finds every solution of a system in some boxes, by cutting away what cannot hold one and splitting the rest.
//!
//! A box shrinks by the interval Gauss–Seidel step on the mean-value form of each constraint, and of the combinations
//! that Newton's method would take. A root is proved to exist, and to be alone in its box, when Krawczyk's operator maps
//! the box into its own interior. Singular roots and continua cannot be settled this way, and are left to exact algebra.
//!
//! Krawczyk, *Computing* 4 (1969); Neumaier, *Interval Methods for Systems of Equations* (1990).

use super::System;

use super::interval::{Enclosure, Interval, diameter, is_inside, middles, overlap, points};
use crate::linear::{Lu, regular_part};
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
        let variables = system.variables;
        Constraints {
            equations: system
                .zero
                .iter()
                .map(|own| Enclosure::new(own, variables))
                .collect(),
            inequalities: system
                .inequalities()
                .map(|own| Enclosure::new(own, variables))
                .collect(),
        }
    }

    pub fn isolate(
        &self,
        regions: &[Vec<Interval>],
        effort: Effort,
        control: &Control,
    ) -> Result<Isolation> {
        let variables = regions.first().map_or(0, Vec::len);
        let all = self.equations.iter().chain(&self.inequalities);
        let cost: usize = all.map(Enclosure::terms).sum();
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

            // A box in which a known root is alone has nothing more.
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

    /// Shrinks a box, and says what to do with it next.
    fn examine(&self, region: &mut [Interval]) -> Verdict {
        if self
            .equations
            .iter()
            .any(|own| own.value(region).sign().is_some())
            || self
                .inequalities
                .iter()
                .any(|own| own.value(region).high < 0.0)
        {
            return Verdict::Empty;
        }

        // Each constraint cuts the box, and so does each combination that isolates a variable.
        let before = region.to_vec();
        let centre = points(&middles(region));
        let equations = Vec::from_iter(
            self.equations
                .iter()
                .map(|own| Linearized::new(own, &centre, region)),
        );
        let inequalities = Vec::from_iter(
            self.inequalities
                .iter()
                .map(|own| Linearized::new(own, &centre, region).less_slack()),
        );
        let preconditioner = Preconditioner::new(&equations, region.len());
        let combined = match &preconditioner {
            Some(preconditioner) => preconditioner.combine(&equations),
            None => Vec::new(),
        };
        for line in equations.iter().chain(&inequalities).chain(&combined) {
            if !line.narrow(&centre, region) {
                return Verdict::Empty;
            }
        }

        // A proof is worth trying once Newton's step contracts.
        if let Some(preconditioner) = preconditioner
            && combined
                .iter()
                .enumerate()
                .all(|(variable, line)| line.contracts(variable))
            && let Some(root) = self.prove(region, preconditioner.equations)
        {
            return Verdict::Root(root);
        }
        for (now, before) in region.iter().zip(&before) {
            if before.width() > MARGIN && now.width() < 0.6 * before.width() {
                return Verdict::Shrunk;
            }
        }
        Verdict::Split(most_smeared(&equations, region))
    }

    /// The only root of these equations in a box a little larger than `region`, if that can be proved.
    pub fn prove(&self, region: &[Interval], equations: Vec<usize>) -> Option<Root> {
        let margin = diameter(region) / 4.0 + MARGIN;
        let alone: Vec<Interval> = region.iter().map(|side| side.widened(margin)).collect();
        let mut tight = self
            .krawczyk(&alone, &equations)
            .filter(|image| is_inside(image, &alone))?;

        // The root is proved. Further steps close in on it, until rounding stops them.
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
        let combined = Preconditioner::new(&lines, region.len())?.combine(&lines);
        let mut image = Vec::with_capacity(region.len());
        for (variable, line) in combined.iter().enumerate() {
            let drift = (0..region.len())
                .map(|k| (identity(k, variable) - line.slopes[k]) * (region[k] - centre[k]));
            image.push(centre[variable] - line.value + drift.sum());
        }
        Some(image)
    }
}

/// An entry of the identity matrix.
fn identity(row: usize, column: usize) -> Interval {
    Interval::point(f64::from(row == column))
}

/// The variable whose width moves the equations most (Kearfott and Novoa, 1990).
fn most_smeared(equations: &[Linearized], region: &[Interval]) -> usize {
    let smears = region.iter().enumerate().map(|(k, side)| {
        let steepness: f64 = equations
            .iter()
            .map(|line| line.slopes[k].magnitude())
            .sum();

        // The constant keeps a variable that no equation depends on from staying wide for ever.
        (k, side.width() * (0.1 + steepness))
    });
    smears
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0, |most| most.0)
}

impl Isolation {
    fn add(&mut self, root: Root) {
        let Some(old) = self
            .roots
            .iter()
            .find(|old| overlap(&old.tight, &root.tight))
        else {
            self.roots.push(root);
            return;
        };

        // It is the same root only if one of the two is known to be alone around the other.
        self.exhaustive &= is_inside(&root.tight, &old.alone) || is_inside(&old.tight, &root.alone);
    }
}

impl Linearized {
    fn new(function: &Enclosure, centre: &[Interval], region: &[Interval]) -> Linearized {
        Linearized {
            value: function.value(centre),
            slopes: function.gradient(region),
        }
    }

    /// An inequality as an equation: the function less some slack that is not negative.
    fn less_slack(self) -> Linearized {
        let slack = Interval {
            low: 0.0,
            high: f64::MAX,
        };
        Linearized {
            value: self.value - slack,
            ..self
        }
    }

    /// Whether its slopes are within 1 in all of those of this variable alone.
    fn contracts(&self, variable: usize) -> bool {
        let slopes = self.slopes.iter().enumerate();
        let spreads = slopes.map(|(k, &slope)| (slope - identity(k, variable)).magnitude());
        spreads.sum::<f64>() < 1.0
    }

    /// Cuts from the box what cannot hold a zero, and says whether anything is left.
    fn narrow(&self, centre: &[Interval], region: &mut [Interval]) -> bool {
        let parts: Vec<Interval> = (0..region.len())
            .map(|k| self.slopes[k] * (region[k] - centre[k]))
            .collect();
        let mut later = vec![self.value; parts.len() + 1];
        for k in (0..parts.len()).rev() {
            later[k] = later[k + 1] + parts[k];
        }

        // Each variable must be able to cancel the value and the other variables' parts.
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
struct Preconditioner {
    equations: Vec<usize>,
    inverse: Vec<Vec<f64>>,
}

impl Preconditioner {
    fn new(lines: &[Linearized], variables: usize) -> Option<Preconditioner> {
        let jacobian: Vec<Vec<f64>> = lines.iter().map(|line| middles(&line.slopes)).collect();
        let equations = match lines.len().checked_sub(variables)? {
            0 => (0..variables).collect(),
            _ => regular_part(jacobian.clone(), 0.0).0,
        };
        if equations.len() != variables {
            return None;
        }
        let square = equations.iter().flat_map(|&row| &jacobian[row]).copied();
        let inverse = Lu::new(square.collect(), variables)?.inverse()?;
        Some(Preconditioner { equations, inverse })
    }

    /// For each variable, the combination of equations that depends on little else.
    fn combine(&self, lines: &[Linearized]) -> Vec<Linearized> {
        let mut combined = Vec::with_capacity(self.inverse.len());
        for weights in &self.inverse {
            let value = self.weighted_sum(weights, |row| lines[row].value);
            let slopes =
                (0..weights.len()).map(|k| self.weighted_sum(weights, |row| lines[row].slopes[k]));
            combined.push(Linearized {
                value,
                slopes: slopes.collect(),
            });
        }
        combined
    }

    fn weighted_sum(&self, weights: &[f64], entry: impl Fn(usize) -> Interval) -> Interval {
        let terms = weights.iter().zip(&self.equations);
        terms
            .map(|(&weight, &row)| Interval::point(weight) * entry(row))
            .sum()
    }
}
