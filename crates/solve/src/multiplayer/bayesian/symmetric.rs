//! The symmetric equilibria of one part of a game, support by support.

use std::ops::ControlFlow;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Sought;
use super::averages::Averages;
use super::sieve::Sieve;
use super::support::{self, Solved};
use super::values::{Unknowns, Values};
use crate::multiplayer::game::Support;
use crate::multiplayer::logit::likeliest;
use crate::multiplayer::one::{BranchEnd, follow_to_end, inexact, lost, support_of};
use crate::multiplayer::{PolynomialGame, Swaps, union};
use crate::set::{Completeness, ProfileSet, Reason};
use selten_game::counts::BayesianCounts;
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Point, Solutions, System};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::equilibrium::RealProfile;
use selten_verify::equilibrium::bayesian_counts::Strategy;

/// Up to this degree, exact algebra is asked to settle what the supports leave open.
const MAX_DECIDED_DEGREE: usize = 6;

pub struct Search<'a> {
    game: &'a BayesianCounts,
    /// Those of the whole game that have a chance, with that chance.
    types: &'a [(usize, Rational)],
    values: Values<'a>,
    /// The values on each support that has solutions.
    solved: FxHashMap<Vec<Vec<usize>>, PolynomialGame>,
    /// The solutions that stand for irrational ones close by.
    rounded: Vec<Vec<Rational>>,
    control: &'a Control,
}

/// What the supports have given so far.
#[derive(Default)]
struct Findings {
    solutions: Solutions,
    /// The conditions of each support that may have a solution, with its boundary.
    faces: Vec<System>,
    undecided: usize,
    completeness: Completeness,
}

impl<'a> Search<'a> {
    pub fn new(
        game: &'a BayesianCounts,
        types: &'a [(usize, Rational)],
        control: &'a Control,
    ) -> Result<Search<'a>> {
        Ok(Search {
            game,
            types,
            values: Values::new(game, control)?,
            solved: FxHashMap::default(),
            rounded: Vec::new(),
            control,
        })
    }

    /// The payoffs of each strategy are this part's share of the whole game's.
    pub fn run(mut self, sought: Sought) -> Result<ProfileSet<Strategy>> {
        // One equilibrium is sought first among the supports that are quick to solve.
        let freedoms: &[usize] = match sought {
            Sought { pure: true, .. } => &[0],
            Sought { one: true, .. } => &[0, 1],
            _ => &[usize::MAX],
        };
        let sieve = Sieve::new(self.game, self.control)?;
        let mut findings = Findings::default();
        for &freedom in freedoms {
            findings = self.findings(&sieve, freedom, sought.one)?;
            if findings.solutions.samples().next().is_some() {
                break;
            }
        }

        let first = findings.solutions.samples().next().cloned();
        let mut found = match first {
            Some(first) if sought.one => {
                ProfileSet::one(self.frame().equilibrium(first, self.control)?)
            }
            // A symmetric equilibrium exists, so if none was found the logit branch supplies one.
            None if !sought.pure && !findings.completeness.is_stopped() => {
                let mut completeness = findings.completeness;
                completeness.note(Reason::DegenerateSupports(findings.undecided));
                let found = ProfileSet::isolated(vec![self.by_logit()?]);
                return Ok(found.with_completeness(completeness));
            }
            _ => self.joined(findings)?,
        };
        found.span_linear_pieces();
        let control = self.control.with_grace();
        found.try_map(|corner| self.paid(corner, &control))
    }

    /// Solves the supports with at most `freedom` unknowns. A search that has to end early says so in its findings.
    fn findings(&mut self, sieve: &Sieve, freedom: usize, first_only: bool) -> Result<Findings> {
        // Those with several unknowns may take long, and so come last.
        let mut findings = Findings::default();
        let mut postponed = Vec::new();
        let sieved = sieve.search(freedom, &mut |support| {
            if support.iter().map(Vec::len).sum::<usize>() > support.len() + 1 {
                postponed.push(support.to_vec());
            } else {
                self.solve(support, &mut findings)?;
            }
            if first_only && findings.solutions.samples().next().is_some() {
                return Ok(ControlFlow::Break(()));
            }
            Ok(ControlFlow::Continue(()))
        });
        let mut postponed = postponed.iter();
        match sieved.and_then(|()| postponed.try_for_each(|own| self.solve(own, &mut findings))) {
            Err(Error::Stopped) => findings.completeness.note(Reason::Stopped),
            Err(Error::Limit(_)) => findings.completeness.note(Reason::WorkLimit),
            other => other?,
        }
        Ok(findings)
    }

    fn on(&self, support: &Support, control: &Control) -> Result<Option<PolynomialGame>> {
        let values = self
            .values
            .on(&Unknowns::new(self.game, support), control)?;
        Ok(values.map(|values| PolynomialGame::new(self.game.sizes(), values)))
    }

    fn solve(&mut self, support: &Support, findings: &mut Findings) -> Result<()> {
        let Some(game) = self.on(support, self.control)? else {
            findings.completeness.note(too_large());
            return Ok(());
        };
        let mut conditions = game.conditions(support);
        let unknowns = Unknowns::new(self.game, support);
        let solutions = match support::solve(&conditions, &unknowns, self.control)? {
            Solved::Exactly(solutions) => solutions,
            Solved::Rounded(points) => {
                self.rounded.extend(points.iter().cloned());
                Solutions {
                    points: points.into_iter().map(Point::rational).collect(),
                    ..Solutions::default()
                }
            }
            Solved::TooLarge => {
                findings.completeness.note(too_large());
                return Ok(());
            }
        };
        if solutions.undecided || solutions.samples().next().is_some() {
            conditions.nonnegative.append(&mut conditions.positive);
            findings.faces.push(conditions);
            self.solved.insert(support.to_vec(), game);
        }
        findings.undecided += usize::from(solutions.undecided);
        findings.solutions.points.extend(solutions.points);
        findings.solutions.continua.extend(solutions.continua);
        Ok(())
    }

    /// The information sets without their values, which differ from support to support.
    fn frame(&self) -> PolynomialGame {
        let sizes = self.game.sizes();
        let zeros = sizes.iter().map(|&size| vec![Multivariate::ZERO; size]);
        PolynomialGame::new(sizes.clone(), zeros.collect())
    }

    /// The solutions on all supports as one set.
    fn joined(&self, findings: Findings) -> Result<ProfileSet<RealProfile>> {
        let Findings {
            solutions,
            faces,
            undecided,
            mut completeness,
        } = findings;
        let frame = self.frame();
        let is_open = undecided > 0 || solutions.continua.iter().any(|own| !own.convex);
        let is_small = faces
            .iter()
            .all(|face| support::degree(face) <= MAX_DECIDED_DEGREE);
        if is_open && is_small && completeness.is_complete() {
            match union::by_conditions(&frame, &faces, self.control) {
                Err(Error::Limit(_)) => {}
                Err(Error::Stopped) => completeness.note(Reason::Stopped),
                proved => return proved,
            }
        }
        if undecided > 0 {
            completeness.note(Reason::DegenerateSupports(undecided));
        }
        // Whether a rounded point lies on a continuum cannot be told.
        if !self.rounded.is_empty() && !solutions.continua.is_empty() {
            completeness.note(Reason::ComparedInFloats);
        }
        let swaps = Swaps::Distinct;
        union::assemble(&frame, solutions, completeness, swaps, self.control)
    }

    /// The strategy at a solution, with what it pays.
    fn paid(&self, corner: RealProfile, control: &Control) -> Result<Strategy> {
        let near = corner.probabilities.iter().map(Real::to_f64).collect_vec();
        let support = support_of(&near, &self.game.sizes());
        let game = match self.solved.get(&support) {
            Some(game) => game.clone(),
            None => self.on(&support, control)?.ok_or_else(lost)?,
        };

        // A set is worth as much as its likeliest action, which is surely played.
        let places = self.game.places();
        let worth = |set: usize| game.values(set)[likeliest(&near[places[set].clone()])].clone();
        let mut payoffs = Vec::new();
        for (own_type, chance) in self.cases() {
            let total: Multivariate = self.game.sets_of(own_type).map(worth).sum();
            payoffs.push(total.scaled(&chance.recip()));
        }
        let rational = corner.point.as_rational();
        if let Some(point) = rational.filter(|point| self.rounded.contains(point)) {
            let payoffs = payoffs.iter().map(|own| own.at(&point).to_f64().into());
            return Ok(Strategy {
                probabilities: point.iter().map(as_rounded).collect(),
                payoffs: payoffs.collect(),
            });
        }
        Ok(Strategy {
            payoffs: corner.point.image(&payoffs).coordinates(control)?,
            probabilities: corner.probabilities,
        })
    }

    /// What each of a strategy's payoffs takes as given, and the probability of that.
    fn cases(&self) -> impl Iterator<Item = (Option<usize>, Rational)> {
        let types = self.types.iter();
        let types = types.map(|(own, chance)| (Some(*own), chance.clone()));
        [(None, Rational::ONE)].into_iter().chain(types)
    }

    /// The end of the logit branch.
    fn by_logit(&self) -> Result<Strategy> {
        let control = self.control;
        let averages = Averages::new(self.game, control)?;
        let provable = |support: &Support| {
            let game = self.on(support, control)?;
            Ok(game.filter(|own| support::is_tractable(&own.conditions(support))))
        };
        let guess = match follow_to_end(&averages, &provable, control)? {
            BranchEnd::Proved(found) => return self.paid(found, control),
            BranchEnd::Unproved(guess) => guess.ok_or_else(lost)?,
        };
        let worth = averages.worth(&guess);
        let payoffs = self.cases().map(|(own_type, chance)| {
            let total: f64 = self.game.sets_of(own_type).map(|set| worth[set]).sum();
            Real::from(total / chance.to_f64())
        });
        Ok(Strategy {
            probabilities: inexact(&guess),
            payoffs: payoffs.collect(),
        })
    }
}

fn too_large() -> Reason {
    let message = "the equations of some supports are too large to solve";
    Reason::Refused(Error::Limit(message.into()))
}

/// A probability of a rounded solution. Those of 0 and 1 are exact.
fn as_rounded(probability: &Rational) -> Real {
    if probability.is_integer() {
        probability.clone().into()
    } else {
        probability.to_f64().into()
    }
}
