//! The perfect Bayesian outcomes of a signalling game with continuous moves (Spence, "Job market signaling", 1973).
//!
//! What follows a signal is solved once, for every signal and belief. An outcome then gives each pool of types a signal,
//! with the belief of Bayes' rule. It stands if no type envies another's signal, and some belief deters each unsent one.

mod deterrence;
mod families;
mod given;
mod listing;
mod members;
mod model;
mod packing;
mod replies;
mod schedule;
mod shape;
mod support;

pub use given::{Inquiry, Objection, inquire};
pub use members::{Family, Ranged};

use self::families::{Pools, Search, hybrids, partitions};
use self::members::shown;
use self::model::{At, Axes, Layout, Model};
use self::packing::Unpacker;
use self::schedule::Fallbacks;
use self::shape::{Security, attempt, budget};
use self::support::cell_of;
use super::cells::Cell;
use super::scope::is_too_hard;
use super::solver::Solver;
use crate::beliefs::signalling::Kind;
use crate::set::{Completeness, EquilibriumSet, Reason};
use selten_game::signalling::{Outcome, Sent, Signalling};
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Real, Result};
use selten_verify::beliefs::Criterion;
use selten_verify::signalling::{Equilibrium, check};

/// The most types.
const MAX_TYPES: usize = 6;
/// With more, the sender's mixed strategies are not sought.
const MAX_MIXING_TYPES: usize = 3;
/// The most comparisons for one way to share the signals, and for the proof that no others are needed.
const MAX_COMPARISONS: usize = 300_000;
const MAX_PROOF_COMPARISONS: usize = 20_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub pure: bool,
    pub one: bool,
    pub criterion: Option<Criterion>,
}

/// A signal in some range, with a belief and what follows.
pub type Course = Ranged<Sent<Formula>>;

pub struct Solution {
    /// One equilibrium for each outcome that is listed.
    pub set: EquilibriumSet<Equilibrium>,
    /// Each with the places of its listed members.
    pub families: Vec<(Family, Vec<usize>)>,
    /// By listed equilibrium: what follows the signals that are not sent.
    pub threats: Vec<Vec<Course>>,
    /// What follows each signal if the receivers are sure of a type.
    pub sure: Vec<Course>,
    /// By type: the most that it can make sure of whatever is believed, if that is known.
    pub securities: Vec<Option<Real>>,
    /// What follows each signal under a belief that is worst for all the types, if there always is one. It supports every outcome.
    pub worst: Option<Vec<Course>>,
    /// Floats decided something.
    pub is_rounded: bool,
}

/// How much the signals of an outcome give away.
pub fn kind<N>(outcome: &Outcome<N>, is_zero: impl Fn(&N) -> bool) -> Kind {
    let is_shared = |sent: &Sent<N>| sent.odds.iter().filter(|own| !is_zero(own)).count() > 1;
    match outcome.sent.len() {
        1 => Kind::Pooling,
        _ if outcome.sent.iter().any(is_shared) => Kind::SemiSeparating,
        _ => Kind::Separating,
    }
}

pub fn solve(game: &Signalling, request: Request, control: &Control) -> Result<Solution> {
    if game.types.len() > MAX_TYPES {
        return Err(Error::Limit(format!(
            "with continuous moves, a sender may have at most {MAX_TYPES} types"
        )));
    }
    let layout = Layout::new(game);
    let solver = &mut Solver::new(&layout.whole, control);
    let model = &Model::new(solver, game, &layout, !request.pure)?;
    if request.criterion.is_some() {
        require_formulas(model)?;
    }
    let securities = model.securities(solver)?;
    let (mut cells, mut completeness) = search(model, solver, &securities, request)?;
    cells.sort_by_cached_key(|own| kind(&Unpacker(&own.values).outcome(), Formula::is_zero));
    completeness.include(solver.doubt().into());

    let mut solution = Solution {
        set: EquilibriumSet::default().with_completeness(completeness),
        families: Vec::new(),
        threats: Vec::new(),
        sure: sure_courses(model, solver)?,
        securities: Vec::new(),
        worst: worst_courses(model, solver)?,
        is_rounded: false,
    };
    for by_message in &securities {
        let levels = by_message.iter().filter_map(|own| match own {
            Security::Level(level) => Some(level),
            _ => None,
        });
        solution.securities.push(
            solver
                .scope
                .reals(levels)?
                .into_iter()
                .max_by(Real::compare),
        );
    }

    let fallbacks = Fallbacks::default();
    for outcome in solution.list(solver, &cells, request.one)? {
        let (mut candidate, threats) =
            model.support(solver, outcome, request.criterion, &fallbacks)?;
        candidate.outcome = candidate
            .outcome
            .try_map(&mut |own| Ok::<_, Error>(shown(solver, own.clone())))?;
        solution.set.corners.push(check(game, candidate, control)?);
        solution
            .threats
            .push(threats.iter().map(|own| course(solver, own)).collect());
    }
    solution.is_rounded = solver.scope.has_rounded;
    Ok(solution)
}

fn course(solver: &mut Solver, cell: &Cell) -> Course {
    Ranged::new(solver, cell, |values| Unpacker(values).sent())
}

fn sure_courses<'a>(model: &Model<'a>, solver: &mut Solver<'a>) -> Result<Vec<Course>> {
    let mut courses = Vec::new();
    for message in 0..model.game.messages.len() {
        for believed in model.senders(message) {
            let probe = Axes::Signal(message, &model.layout.probes[0]);
            let cells = model.sweep(solver, probe, &[], &|solver, signal| {
                let at = At { message, signal };
                let responses = model.sure_responses(solver, at, &[believed])?;
                responses
                    .iter()
                    .map(|own| Ok(cell_of(&own.to(at, Vec::new())?)))
                    .collect()
            })?;
            courses.extend(cells.iter().map(|own| course(solver, own)));
        }
    }
    Ok(courses)
}

fn worst_courses<'a>(model: &Model<'a>, solver: &mut Solver<'a>) -> Result<Option<Vec<Course>>> {
    if !model.shapes.iter().all(|own| own.is_ordered) {
        return Ok(None);
    }
    let worst_at = |solver: &mut Solver<'a>, at: At| {
        let responses = model.sure_responses(solver, at, &model.senders(at.message))?;
        let Some((mut worst, others)) = responses.split_first() else {
            return Ok(Vec::new());
        };
        for other in others {
            for sender in model.senders(at.message) {
                if solver
                    .scope
                    .compare(&other.worth[sender], &worst.worth[sender])?
                    .is_lt()
                {
                    worst = other;
                }
            }
        }
        Ok(vec![cell_of(&worst.to(at, Vec::new())?)])
    };
    let mut courses = Vec::new();
    for message in 0..model.game.messages.len() {
        let probe = Axes::Signal(message, &model.layout.probes[0]);
        let cells = model.sweep(solver, probe, &[], &|solver, signal| {
            worst_at(solver, At { message, signal })
        })?;
        courses.extend(cells.iter().map(|own| course(solver, own)));
    }
    Ok(Some(courses))
}

/// A criterion compares all the replies that any belief allows.
fn require_formulas(model: &Model) -> Result<()> {
    if model.shapes.iter().all(|own| own.has_formulas) {
        return Ok(());
    }
    Err(Error::Limit(
        "a criterion needs the replies to every belief, and those have no formula in this game"
            .into(),
    ))
}

/// The families, as cells whose values are packed outcomes.
fn search<'a>(
    model: &Model<'a>,
    solver: &mut Solver<'a>,
    securities: &[Vec<Security>],
    request: Request,
) -> Result<(Vec<Cell>, Completeness)> {
    let types = &model.order;
    let has_formulas = model.shapes.iter().all(|own| own.has_formulas);
    let mut ways: Vec<Pools> = partitions(types);

    // Unless the payoffs move along a line, D1 takes a sweep of beliefs at each signal, which is too much for hybrids.
    let is_affordable =
        request.criterion != Some(Criterion::D1) || model.shapes.iter().all(|own| own.is_straight);
    let seeks_hybrids =
        !request.pure && has_formulas && is_affordable && types.len() <= MAX_MIXING_TYPES;
    if seeks_hybrids {
        ways.extend(hybrids(types));
    }
    let search = |pools| Search {
        model,
        securities,
        criterion: request.criterion,
        pools,
    };

    let mut cells = Vec::new();
    let mut completeness = Completeness::from((!has_formulas).then_some(Reason::SureBeliefsTried));
    for pools in &ways {
        let most = budget(solver, MAX_COMPARISONS);
        match solver.within(most, |solver| search(pools).run(solver)) {
            Err(Error::Limit(_)) => completeness.note(Reason::WorkLimit),
            Err(error) if is_too_hard(&error) => completeness.note(Reason::RangesWithoutFormula),
            found => cells.extend(found?),
        }
        if request.one && !cells.is_empty() {
            cells.truncate(1);
            return Ok((cells, Reason::OneAsked.into()));
        }
    }

    // With two types, any other mixed outcome has two signals that come from the same types.
    if request.pure || !completeness.is_complete() {
        return Ok((cells, completeness));
    }
    if !seeks_hybrids {
        return Ok((cells, Reason::PureSenderSought.into()));
    }
    let &[first, second] = &types[..] else {
        return Ok((cells, Reason::OneMixerSought.into()));
    };
    if solver.may_mix || model.has_other_ties.get() {
        completeness.note(Reason::PureRepliesSought);
    }
    for pool in [&[first][..], &[second], &[first, second]] {
        let proof = |solver: &mut Solver<'a>| search(&[]).may_have_twins(solver, pool);
        if completeness.is_complete()
            && attempt(solver, MAX_PROOF_COMPARISONS, proof)? != Some(false)
        {
            completeness.note(Reason::DistinctPoolsSought);
        }
    }
    Ok((cells, completeness))
}
