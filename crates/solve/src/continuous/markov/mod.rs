//! Pure Markov perfect equilibria of a game with finitely many states and continuous moves.
//!
//! Each state is a continuous game whose leaves add the discounted values of the states that follow. The values are those
//! of an equilibrium if each state's game has an equilibrium that pays them (Shapley, "Stochastic games", 1953). States that
//! lead to each other are solved together, after all those that they lead to.

mod bounds;
mod class;
mod cover;
mod iteration;
mod piece;
mod region;

use self::class::Class;
use super::{lexicographic, reply};
use crate::set::{Completeness, EquilibriumSet, Reason};
use selten_game::continuous_states::ContinuousStates;
use selten_math::{Control, Real, Result};
use selten_verify::equilibrium::continuous::ContinuousProfile;
use selten_verify::equilibrium::continuous_states::{MarkovPaths, check_markov};

/// The most equilibria that are listed.
const MAX_LISTED: usize = 64;

/// Which equilibria are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sought {
    One,
    Pure,
    /// The pure ones, with a doubt unless there are no others.
    All,
}

pub struct MarkovOutcomes {
    /// One equilibrium for each way to play along the states' paths.
    pub set: EquilibriumSet<MarkovPaths>,
    /// Equilibria with the same paths may differ off them.
    pub has_ties: bool,
}

/// What a search has learnt of the equilibria that it does not list.
#[derive(Default)]
struct Findings {
    completeness: Completeness,
    has_ties: bool,
    has_continuum: bool,
}

/// By position, if it has been solved.
type Solved = Vec<Option<ContinuousProfile>>;

/// Each is checked against deviations along the path of every state.
pub fn markov_equilibria(
    game: &ContinuousStates,
    sought: Sought,
    control: &Control,
) -> Result<MarkovOutcomes> {
    let mut outcomes = search(game, sought, control)?;
    if sought == Sought::One {
        // The first way to play the later states may leave the earlier ones without an equilibrium.
        if outcomes.set.corners.is_empty() {
            outcomes = search(game, Sought::All, control)?;
        }
        if !outcomes.set.corners.is_empty() {
            outcomes.set.keep_first();
            outcomes.set.completeness = Reason::OneAsked.into();
        }
    }
    Ok(outcomes)
}

fn search(game: &ContinuousStates, sought: Sought, control: &Control) -> Result<MarkovOutcomes> {
    let mut findings = Findings::default();
    let mut candidates = Vec::new();
    for solved in solve_classes(game, sought, &mut findings, control)? {
        candidates.push(MarkovPaths(solved.into_iter().flatten().collect()));
    }
    candidates.sort_by(|a, b| lexicographic(&choices(a), &choices(b)));

    let mut listed = Vec::new();
    for candidate in candidates {
        listed.extend(check_markov(
            game,
            candidate,
            &|stage, path, decision, seen| reply(stage, path, decision, seen, control),
            control,
        )?);
    }
    if game.may_be_endless() {
        findings.completeness.note(Reason::EndingSought);
    }
    let mut set = EquilibriumSet::isolated(listed).with_completeness(findings.completeness);
    set.hides_continuum = findings.has_continuum;
    Ok(MarkovOutcomes {
        set,
        has_ties: findings.has_ties,
    })
}

/// Extends each solution of the later classes by each solution of the next.
fn solve_classes(
    game: &ContinuousStates,
    sought: Sought,
    findings: &mut Findings,
    control: &Control,
) -> Result<Vec<Solved>> {
    let most = if sought == Sought::One { 1 } else { MAX_LISTED };
    let classes = game.classes();
    let mut solutions = vec![vec![None; game.positions()]];
    for (done, members) in classes.iter().enumerate() {
        control.report("states", done as u64, Some(classes.len() as u64))?;
        let mut longer = Vec::new();
        for solved in solutions {
            if longer.len() > most {
                break;
            }
            let class = Class::new(game, members, &solved, sought, control)?;
            let ways = class.solve(findings)?;
            let copies = std::iter::repeat_n(solved, ways.len());
            for (mut solved, paths) in copies.zip(ways) {
                for (&position, path) in members.iter().zip(paths) {
                    solved[position] = Some(path);
                }
                longer.push(solved);
            }
        }
        if longer.len() > most {
            longer.truncate(most);
            findings.completeness.note(Reason::ListFull(most));
        }
        solutions = longer;
    }
    Ok(solutions)
}

fn choices(candidate: &MarkovPaths) -> Vec<Real> {
    let choices = candidate.0.iter().flat_map(|path| &path.choices);
    choices.flatten().cloned().collect()
}
