//! Equilibria in which continuous types split into intervals (Fudenberg and Tirole, Game Theory, 6.2 and 8.2).
//!
//! Each finite decision that sees a type gets an order of actions with unknown cutoffs between them, and each other
//! decision gets unknown odds or an unknown number. The expected payoffs are then piecewise formulas in the unknowns.
//! The conditions for a best response are solved on each piece, and the checker has the last word. Single crossing
//! tells which orders can occur, and where it is proved, nothing is missed.

mod complements;
mod conditions;
mod crossing;
mod cube;
mod curves;
mod derivation;
mod exact;
mod face;
mod informed;
mod layout;
mod model;
mod numerical;
mod outcomes;
mod patterns;
mod symmetry;
mod talk;
mod values;
mod words;

pub use crossing::Crossing;
pub use derivation::{Derivation, Step};
pub use model::Span;
pub use outcomes::Solution;

use itertools::Itertools;

use self::exact::Exact;
use self::layout::Layout;
use self::model::{Model, Role};
use self::outcomes::Outcomes;
use self::values::Appraiser;
use self::words::{Worded, is_cheap};
use crate::set::{EquilibriumSet, Reason};
use selten_game::continuous::Continuous;
use selten_math::systems::unless_too_hard;
use selten_math::{Control, Error, Result};
use selten_verify::continuous_types::Concept;
use selten_verify::equilibrium::continuous_types::{TypesEquilibrium, check};

/// The most cheap messages that are used: where a theorem tells when to stop, and elsewhere.
const MAX_WORDS: usize = 24;
const MAX_BLIND_WORDS: usize = 5;
/// The most runs by which the patterns together exceed their numbers of actions.
const MAX_EXTRA_RUNS: usize = 2;

/// What is sought.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    pub concept: Concept,
    /// Each action is taken on one interval of types, and the answer need only be complete among such strategies.
    pub is_monotone: bool,
    /// Nobody mixes.
    pub is_pure: bool,
    pub is_symmetric: bool,
}

pub struct Solved {
    /// One for each way in which the game is played.
    pub set: EquilibriumSet<TypesEquilibrium>,
    /// By corner.
    pub solutions: Vec<Solution>,
    /// The game of the solutions, if a continuous message was made finite. It has the same decisions first.
    pub worded: Option<Continuous>,
    /// By decision.
    pub crossings: Vec<Crossing>,
    /// Whether patterns were tried in which an action returns.
    pub has_returns: bool,
    pub has_talk: bool,
    /// Whether the one equilibrium in cutoffs is proved to be both the least and the greatest of a global game.
    pub is_squeezed: bool,
}

pub fn equilibria(game: &Continuous, search: Search, control: &Control) -> Result<Solved> {
    let Some(message) = (0..game.decisions.len()).find(|&own| is_cheap(game, own)) else {
        return with_finite_messages(&Model::new(game, search.concept, control)?, search);
    };

    // There is one word more than can be used, so that the search knows when it has run out.
    let few = Worded::new(game, message, 2);
    let has_no_gaps = match Model::new(&few.game, search.concept, control) {
        Ok(model) => talk::has_no_gaps(&model, message)?,
        Err(_) => false,
    };
    let worded = Worded::new(game, message, most_words(has_no_gaps) + 1);
    let mut solved = equilibria(&worded.game, search, control)?;
    solved.set = solved.set.try_map(|found| {
        let profile = worded.restored(game, &found.profile)?;
        let checked = check(game, profile, search.concept, control)?;
        checked.ok_or_else(|| Error::Failed("a partition did not pass the check".into()))
    })?;
    solved.worded = solved.worded.or(Some(worded.game));
    Ok(solved)
}

fn most_words(has_no_gaps: bool) -> usize {
    match has_no_gaps {
        true => MAX_WORDS,
        false => MAX_BLIND_WORDS,
    }
}

/// The equilibria of all the layouts that are tried, and whether an action returns in one of them.
fn search_layouts(
    model: &Model,
    search: Search,
    mirrors: &[usize],
    leanings: &[Vec<usize>],
) -> Result<(Outcomes, bool)> {
    let talks = Vec::from_iter(model.moves().filter(|&own| model.talks[own].is_some()));
    let has_no_gaps = match talks[..] {
        [only] => talk::has_no_gaps(model, only)?,
        _ => false,
    };
    let words = most_words(has_no_gaps);
    let mut has_untried_words = talks.iter().any(|&own| model.actions(own) > words);

    // Longer patterns are tried only if the short ones give nothing.
    let mut outcomes = Outcomes::default();
    let mut has_returns = false;
    let most_extra = MAX_EXTRA_RUNS * usize::from(!search.is_monotone);
    for extra in 0..=most_extra {
        let mut layouts =
            patterns::layouts(model, mirrors, leanings, extra, !search.is_monotone, words);
        if layouts.len() > patterns::MAX_LAYOUTS {
            layouts.truncate(patterns::MAX_LAYOUTS);
            outcomes.completeness.note(Reason::OrdersUntried);
        }
        for patterns in layouts {
            has_returns |= patterns.iter().any(|own| !own.iter().all_unique());
            let before = outcomes.count();
            let is_settled = search_layout(
                &Layout::new(model, patterns, mirrors),
                search,
                &mut outcomes,
            )?;
            if has_no_gaps && outcomes.count() == before {
                has_untried_words = false;
                break;
            }

            // Floats prove nothing, so other orders are not worth their time.
            if !is_settled && talks.is_empty() && outcomes.count() > 0 {
                break;
            }
        }
        if outcomes.count() > 0 {
            break;
        }
    }
    if has_untried_words {
        outcomes.completeness.note(Reason::WordsUntried(words));
    }
    Ok((outcomes, has_returns))
}

fn with_finite_messages(model: &Model, search: Search) -> Result<Solved> {
    let mirrors = symmetry::mirrors(model, search.is_symmetric)?;
    let leanings = patterns::leanings(model)?;
    let (mut outcomes, has_returns) = search_layouts(model, search, &mirrors, &leanings)?;
    if let Some(error) = outcomes.failure.take().filter(|_| outcomes.count() == 0) {
        return Err(error);
    }
    if !model.is_regular {
        outcomes.completeness.note(Reason::JumpingPayoffs);
    }
    outcomes.completeness.include(left_out(model).into());

    // A list that is complete among the patterns is so among all strategies only with a proof.
    let (mut set, solutions) = outcomes.into_set();
    let is_alone = set.is_complete() && set.corners.len() == 1 && set.is_finite();
    let is_squeezed = is_alone
        && !search.is_symmetric
        && unless_too_hard(complements::are_proved(model, &leanings))? == Some(true);
    if set.is_complete() && !search.is_monotone && !is_squeezed {
        let listed = set.is_finite().then_some(&solutions[..]);
        let is_proved = is_in_cutoffs(model, &mirrors, listed)?;
        set.completeness = (!is_proved).then_some(Reason::CutoffsSought).into();
    }
    Ok(Solved {
        set,
        solutions,
        worded: None,
        crossings: model.crossings.clone(),
        has_returns,
        has_talk: model.talks.iter().any(Option::is_some),
        is_squeezed,
    })
}

/// Why even some equilibria in the patterns were not sought.
fn left_out(model: &Model) -> Option<Reason> {
    for (decision, own) in model.game.decisions.iter().enumerate() {
        // An informed player's one best reply leaves out threats, and the other ways to break a tie.
        let is_informed = own.law().is_none() && matches!(model.roles[decision], Role::Known(_));
        if is_informed && (model.concept == Concept::Nash || own.actions().is_some()) {
            return Some(Reason::RepliesUntried(
                model.game.players[own.player].clone(),
            ));
        }

        // Messages between which all types are indifferent were taken to be the same.
        if model.talks[decision].is_some() && !model.crossings[decision].is_strict {
            return Some(Reason::CutoffsSought);
        }
    }
    None
}

/// Whether algebra has settled it.
fn search_layout(layout: &Layout, search: Search, outcomes: &mut Outcomes) -> Result<bool> {
    let mut appraiser = Appraiser::new(layout);
    let exact = unless_too_hard(Exact::search(&mut appraiser, search.is_pure, outcomes))?;
    if exact.is_none() {
        outcomes.completeness.note(Reason::Numerical);
        numerical::search(&mut appraiser, search.is_pure, outcomes)?;
    }
    if appraiser.has_undefined {
        outcomes.completeness.note(Reason::JumpingPayoffs);
    }
    Ok(exact.is_some())
}

/// Whether it is proved that every equilibrium has one of the patterns. `listed` are all that do, if they are finitely many.
///
/// Without strict single crossing, types that are indifferent may be out of order. If they are private, they can be put
/// in order without anybody noticing, which would give a listed equilibrium with a range of indifferent types.
fn is_in_cutoffs(model: &Model, mirrors: &[usize], listed: Option<&[Solution]>) -> Result<bool> {
    let mut may_tie = false;
    for (decision, crossing) in model.crossings.iter().enumerate() {
        if model.type_at(decision).is_none() || crossing.is_strict {
            continue;
        }
        if !crossing.is_single || !model.is_private(decision) {
            return Ok(false);
        }
        may_tie = true;
    }
    for solution in listed.unwrap_or_default().iter().filter(|_| may_tie) {
        let layout = Layout::new(model, solution.patterns.clone(), mirrors);
        if !derivation::crosses_strictly(&layout, &solution.values)? {
            return Ok(false);
        }
    }
    Ok(listed.is_some() || !may_tie)
}

/// By decision: its actions in the order in which rising types favour them, which a bare cutoff leaves unsaid.
pub fn leanings(game: &Continuous, control: &Control) -> Result<Vec<Vec<usize>>> {
    patterns::leanings(&Model::new(game, Concept::Nash, control)?)
}
