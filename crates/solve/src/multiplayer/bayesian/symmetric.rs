//! The symmetric equilibria of one part of a game, support by support.

use std::ops::ControlFlow;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Sought;
use super::averages::Averages;
use super::sieve::Sieve;
use super::values::{Unknowns, Values};
use crate::multiplayer::game::Support;
use crate::multiplayer::logit::likeliest;
use crate::multiplayer::one::{BranchEnd, follow_to_end, inexact, lost, support_of};
use crate::multiplayer::{PolynomialGame, Swaps, union};
use crate::set::{Completeness, ProfileSet, Reason};
use selten_game::counts::BayesianCounts;
use selten_math::algebraic::{roots_between, sign_at};
use selten_math::polynomial::{Multivariate, Polynomial};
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
    control: &'a Control,
}

/// What the supports have given so far.
#[derive(Default)]
struct Findings {
    solutions: Solutions,
    /// The conditions of each support that may have a solution, with its boundary.
    faces: Vec<System>,
    undecided: usize,
    /// Some support's conditions were too large to write down.
    has_gaps: bool,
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
            None if sought.one && !sought.pure => return self.by_logit().map(ProfileSet::one),
            _ => self.joined(findings)?,
        };
        found.span_linear_pieces();
        let control = self.control.with_grace();
        found.try_map(|corner| self.paid(corner, &control))
    }

    fn findings(&mut self, sieve: &Sieve, freedom: usize, first_only: bool) -> Result<Findings> {
        let mut findings = Findings::default();
        let outcome = sieve.search(freedom, &mut |support| {
            self.solve(support, &mut findings)?;
            if first_only && findings.solutions.samples().next().is_some() {
                return Ok(ControlFlow::Break(()));
            }
            Ok(ControlFlow::Continue(()))
        });
        match outcome {
            Err(Error::Stopped) => findings.completeness.note(Reason::Stopped),
            Err(Error::Limit(_)) => findings.completeness.note(Reason::WorkLimit),
            other => other?,
        }
        Ok(findings)
    }

    fn on(&self, support: &Support, control: &Control) -> Result<Option<PolynomialGame>> {
        let values = self.values.on(&Unknowns::new(self.game, support), control)?;
        Ok(values.map(|values| PolynomialGame::new(self.game.sizes(), values)))
    }

    fn solve(&mut self, support: &Support, findings: &mut Findings) -> Result<()> {
        let Some(game) = self.on(support, self.control)? else {
            findings.undecided += 1;
            findings.has_gaps = true;
            return Ok(());
        };
        let mut conditions = game.conditions(support);
        let unknowns = Unknowns::new(self.game, support);
        let solutions = match at_roots(&conditions, &unknowns, self.control)? {
            Some(solutions) => solutions,
            None => conditions.solve(self.control)?,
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
            has_gaps,
            mut completeness,
        } = findings;
        let frame = self.frame();
        let is_open = undecided > 0 || solutions.continua.iter().any(|own| !own.convex);
        let is_small = faces.iter().all(|face| {
            let mut sides = face.zero.iter().chain(face.inequalities());
            sides.all(|side| side.degree() <= MAX_DECIDED_DEGREE)
        });
        if is_open && is_small && !has_gaps && completeness.is_complete() {
            match union::by_conditions(&frame, &faces, self.control) {
                Err(Error::Limit(_)) => {}
                Err(Error::Stopped) => completeness.note(Reason::Stopped),
                proved => return proved,
            }
        }
        if undecided > 0 {
            completeness.note(Reason::DegenerateSupports(undecided));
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
        let guess = match follow_to_end(&averages, &|support| self.on(support, control), control)? {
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

/// With one unknown, the solutions are among the roots of its tie, where signs are decided at any degree. Nothing if there
/// are more unknowns, or the tie always holds.
fn at_roots(
    conditions: &System,
    unknowns: &Unknowns,
    control: &Control,
) -> Result<Option<Solutions>> {
    let [free] = unknowns.free[..] else {
        return Ok(None);
    };
    let mut ties = conditions.zero.iter().filter_map(|own| own.as_polynomial(free));
    let Some(tie) = ties.find(|tie| !tie.is_zero()) else {
        return Ok(None);
    };
    let tie = tie.square_free();
    let leads = conditions.nonnegative.iter();
    let leads = Vec::from_iter(leads.filter_map(|own| own.as_polynomial(free)));

    // An action that is not played may not do better.
    let mut holds = Vec::new();
    for root in roots_between(&tie, &Rational::ZERO, &Rational::ONE, control)? {
        control.check()?;
        if !root.as_rational().is_some_and(Rational::is_integer) {
            holds.push(leads.iter().all(|lead| sign_at(lead, &root).is_ge()));
        }
    }
    let mut solutions = Solutions::default();
    if !holds.contains(&true) {
        return Ok(Some(solutions));
    }

    let roots = inner_roots(&tie, control)?;
    if roots.len() != holds.len() {
        return Ok(None);
    }
    let probabilities = unknowns.probabilities.iter();
    let probabilities = Vec::from_iter(probabilities.map(|own| own.renamed(&|_| 0)));
    for (root, _) in roots.iter().zip(holds).filter(|(_, holds)| *holds) {
        solutions.points.push(root.image(&probabilities));
    }
    Ok(Some(solutions))
}

/// The roots strictly between 0 and 1 as points, in order.
fn inner_roots(polynomial: &Polynomial, control: &Control) -> Result<Vec<Point>> {
    let x = Multivariate::variable(0);
    let system = System {
        variables: 1,
        zero: vec![Multivariate::from_polynomial(polynomial, 0)],
        nonnegative: Vec::new(),
        positive: vec![Multivariate::one() - &x, x],
    };
    let mut points = system.solve(control)?.points;
    points.sort_by_cached_key(Point::nearby);
    Ok(points)
}
