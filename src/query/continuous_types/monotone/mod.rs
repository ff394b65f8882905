//! `bne`, `bne linear` and `bne symmetric` in simultaneous games where a continuous action depends on a continuous type.

mod working;

use super::listing::{Answer, Class, Found, noun};
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::When;
use crate::runtime::catalogue::{Case, Word};
use crate::runtime::eval::Kind;
use crate::runtime::rules::continuous::view;
use crate::runtime::value::Record;
use selten_game::continuous::Continuous;
use selten_solve::continuous_types::monotone::{self, Solution, Sought, Working};
use selten_verify::continuous_types::Concept;

const LINEAR: &[Word] = &[Word::new(
    "linear",
    "with continuous types and actions, those whose strategies are affine in the type",
)];

// With simultaneous moves, all three mean the same.
pub const BNE: Case = case("bne", |call| run(call, Concept::Nash));
pub const EQUILIBRIA: Case = case("equilibria", |call| run(call, Concept::Nash));
pub const PBE: Case = case("pbe", |call| run(call, Concept::PerfectBayesian));

const fn case(query: &'static str, run: fn(&Call) -> SourceResult<Record>) -> Case {
    Case::new(query, &[Kind::Continuous], run)
        .honouring(&["one", "pure", "symmetric"])
        .words(LINEAR)
        .provided(&[When(fits)])
}

pub fn fits(call: &Call) -> SourceResult<bool> {
    Ok(monotone::fits(&view(&call.cx, call.game()?)?.game))
}

fn run(call: &Call, concept: Concept) -> SourceResult<Record> {
    let view = view(&call.cx, call.game()?)?;
    let sought = Sought {
        is_linear: call.has("linear"),
        is_symmetric: call.has("symmetric"),
        is_pure: call.has("pure"),
    };
    let solution = monotone::equilibria(&view.game, sought, call.control())?;
    let noun = noun(call, "Bayes–Nash", "equilibrium");
    let remarks = remarks(&view.game, sought, &solution);
    let is_unique = solution.is_unique;
    let (set, workings) = solution.into_set();
    let class: Class =
        Box::new(move |cx, game, profile| Ok(sought.admits(game, profile, &cx.control)?));
    let answer = Answer {
        set,
        concept,
        noun,
        method: method(&workings),
        remarks,
        class: Some(class),
    };
    let found = Found::new(call, &view, answer)?;
    let count = found.answer.set.corners.len();
    Ok(found.record(call)?.explained(move |_, style| {
        Ok(working::page(
            &view.game,
            &workings[..count],
            is_unique,
            style,
        ))
    }))
}

fn method(workings: &[Working]) -> &'static str {
    match workings.first() {
        None | Some(Working::Coefficients(_)) => "undetermined coefficients",
        Some(Working::Moments(_)) => "a fixed point in the moments",
        Some(Working::Bids(_)) => "the bids' differential equation",
        Some(Working::Iteration) => "iterated best responses",
    }
}

/// In which class of strategies the search was made.
fn remarks(game: &Continuous, sought: Sought, solution: &Solution) -> Vec<String> {
    let is_empty = solution.found.is_empty();
    let remark = match (sought.is_linear, game.has_tests()) {
        _ if solution.is_unique && !is_empty => {
            "The marginal payoffs are strictly monotone, so there is no other equilibrium of any kind."
        }
        (true, false) => {
            "Only strategies that are affine on the whole support were sought; `bne` also seeks curved and cut-off ones."
        }
        (true, true) => {
            "Affine strategies were sought, which may level off. Types that never trade or win may have other best responses."
        }
        (false, _) => "Strategies that are monotone in the type were sought.",
    };
    let mut remarks = vec![remark.into()];
    if is_empty && !solution.completeness.is_complete() {
        remarks.push(
            "`verify bne` tests any profile, and an `auction` step solves the standard formats."
                .into(),
        );
    }
    remarks
}
