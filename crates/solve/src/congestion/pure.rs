//! Every pure equilibrium, by branching on ranges of counts.
//!
//! Ranges for the counts give ranges for the loads, and so for what a move gains. A choice that is sure to be left for
//! another is emptied, or shows that the ranges hold no equilibrium. Ends of ranges that fail are shaved off before the widest
//! range is halved, so thousands of players cost little more than a few.

use super::one_tally;
use super::ranges::{Propagator, Span};
use crate::set::{EquilibriumSet, Reason};
use selten_game::congestion::Congestion;
use selten_game::counts::Anonymous;
use selten_math::{Control, Error, Result};
use selten_verify::Checked;
use selten_verify::equilibrium::counts::{PureProfile, check_tally};

/// The most equilibria that are listed.
pub const MAX_LISTED: usize = 100_000;
/// How many uses of a resource are looked at before a search gives up: some seconds' worth.
const MAX_WORK: usize = 200_000_000;

/// By place: from nobody to the whole class.
fn full_spans(game: &Congestion) -> Vec<Span> {
    let mut spans = Vec::new();
    for class in game.population().classes() {
        let span = Span::new(0, class.members.len());
        spans.extend(std::iter::repeat_n(span, class.actions.len()));
    }
    spans
}

/// If each range is one count.
fn as_tally(spans: &[Span]) -> Option<Vec<usize>> {
    let counts = spans
        .iter()
        .map(|span| (span.width() == 0).then_some(span.low));
    counts.collect()
}

/// The only equilibrium, mixed ones included, if removing strictly dominated choices evidently leaves one for each class.
pub fn by_dominance(game: &Congestion, control: &Control) -> Result<Option<Checked<PureProfile>>> {
    let mut spans = full_spans(game);
    if !Propagator::new(game, false).narrow(&mut spans) {
        return Ok(None);
    }
    match as_tally(&spans) {
        Some(tally) => check_tally(game, &tally, control).map(Some),
        None => Ok(None),
    }
}

/// Those with more players on earlier choices come first. With `strict`, only those from which every move loses.
pub fn pure_equilibria(
    game: &Congestion,
    strict: bool,
    control: &Control,
) -> Result<EquilibriumSet<PureProfile>> {
    let mut propagator = Propagator::new(game, strict);
    let mut pending = vec![full_spans(game)];
    let mut tallies = Vec::new();
    let mut unfinished = None;
    while let Some(mut spans) = pending.pop() {
        unfinished = reason_to_stop(tallies.len(), propagator.work, control);
        if unfinished.is_some() {
            break;
        }
        if !propagator.narrow(&mut spans) || !propagator.shave(&mut spans, control) {
            continue;
        }

        // Ranges of one count each that are not ruled out are an equilibrium.
        if let Some(tally) = as_tally(&spans) {
            match check_tally(game, &tally, control) {
                Err(Error::Stopped) => pending.push(spans),
                checked => tallies.push(checked?),
            }
            continue;
        }

        // Otherwise halve the first of the widest. The upper half is searched first.
        let widest = (0..spans.len())
            .rev()
            .max_by_key(|&place| spans[place].width());
        let widest = widest.expect("some range is wide");
        let Span { low, high } = spans[widest];
        let middle = low.midpoint(high);
        for half in [Span::new(low, middle), Span::new(middle + 1, high)] {
            spans[widest] = half;
            pending.push(spans.clone());
        }
    }

    // A search that gave up can still show one.
    if tallies.is_empty() && !strict && unfinished == Some(Reason::WorkLimit) {
        tallies.push(one_tally(game, control)?);
    }
    tallies.sort_by(|a, b| b.tally.cmp(&a.tally));
    Ok(EquilibriumSet::isolated(tallies).with_completeness(unfinished))
}

fn reason_to_stop(found: usize, work: usize, control: &Control) -> Option<Reason> {
    if control.report("equilibria", found as u64, None).is_err() {
        Some(Reason::Stopped)
    } else if found == MAX_LISTED {
        Some(Reason::ListFull(MAX_LISTED))
    } else if work > MAX_WORK && control.limits_work() {
        Some(Reason::WorkLimit)
    } else {
        None
    }
}
