//! `letters=`: the game is solved as it stands, and each number is then given as a formula in some of its parameters.
//!
//! Nothing here searches.

mod auction;
mod continuous;
mod family;
mod finite;
mod formulas;
mod intervals;
mod listed;
mod patience;
mod powers;
mod triggers;
mod validity;

use self::formulas::Letters;
use crate::diagnostic::SourceResult;
use crate::query::common::needs::PERFECT_RECALL;
use crate::query::continuous::needs::NO_CONTINUOUS_SIGNALS;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Delegates, Needs, When};
use crate::runtime::catalogue::Instead::Adding;
use crate::runtime::catalogue::{
    Area, Case, Condition, Field, Lack, Need, QueryOption, Shape, Takes,
};
use crate::runtime::eval::Kind;
use crate::runtime::rules::continuous::view;
use crate::runtime::value::{Record, Value};

/// From this many players on, a symmetric equilibrium is sought for one member of a family.
const LARGE_FAMILY: usize = 8;

const OPTIONS: &[QueryOption] = &[QueryOption::taking(
    "letters",
    Takes::Names,
    "parameters of the game, as in `letters=(a, c)`: each number that varies is then a function of those, which prints as its formula",
)];

const FIELDS: &[Field] = &[Field::new(
    "valid",
    Shape::Function,
    "with `letters`: a function of them, true where the formulas are still a solution",
)];

const IN_LETTERS: Condition = When(|call| Ok(call.has("letters")));
const IN_NUMBERS: Condition = Delegates(in_numbers);

const SYMMETRY_FOR_ANY_SIZE: Need = Need {
    what: "the word `symmetric`, if the number of players is a letter",
    lack: |call| {
        // A slip in the option is reported when the case runs.
        let varies = Letters::read(call).and_then(|own| has_any_size(call, &own));
        let holds = call.has("symmetric") || !varies.unwrap_or(false);
        Lack::unless(holds, call, "has a family whose size is one")
    },
    instead: &[Adding("symmetric")],
};

const FINITE_TYPES: Need = Need {
    what: "finitely many types, with `letters`",
    lack: |call| {
        let game = call.game()?;
        if game.kind(&call.cx)? != Kind::Continuous {
            return Ok(None);
        }
        let view = view(&call.cx, game)?;
        let is_finite = !view.is_averaged && !view.game.has_continuous_types();
        Lack::unless(is_finite, call, "draws from a continuous distribution")
    },
    instead: &[],
};

const fn lettered(
    query: &'static str,
    kinds: &'static [Kind],
    run: fn(&Call) -> SourceResult<Record>,
) -> Case {
    Case::new(query, kinds, run)
        .options(OPTIONS)
        .fields(FIELDS)
        .provided(&[IN_LETTERS, IN_NUMBERS])
}

const fn listing(query: &'static str) -> Case {
    lettered(
        query,
        &[Kind::Table, Kind::Tree, Kind::Continuous],
        equilibria,
    )
    .honouring(&["one", "pure", "symmetric", "outcomes"])
    .provided(&[
        IN_LETTERS,
        Needs(&FINITE_TYPES),
        Needs(&NO_CONTINUOUS_SIGNALS),
        Needs(&PERFECT_RECALL),
        Needs(&SYMMETRY_FOR_ANY_SIZE),
        IN_NUMBERS,
    ])
}

pub static AREA: Area = Area {
    cases: &[
        listing("equilibria"),
        listing("spe"),
        listing("bne"),
        lettered("value", &[Kind::Table, Kind::Tree], finite::value).provided(&[
            IN_LETTERS,
            Needs(&PERFECT_RECALL),
            IN_NUMBERS,
        ]),
        lettered(
            "patience",
            &[
                Kind::Table,
                Kind::Repeated,
                Kind::Continuous,
                Kind::RepeatedContinuous,
            ],
            patience::run,
        )
        .honouring(&["profile"]),
        lettered("auction", &[Kind::Auction], auction::run)
            .honouring(&["bid", "payment", "revenue", "reserve"]),
    ],
    ..Area::EMPTY
};

/// The same question about the game as it stands.
fn in_numbers(call: &Call) -> SourceResult<Call> {
    Ok(call.again(&call.cx, call.game()?.clone(), &["letters"]))
}

fn has_any_size(call: &Call, letters: &Letters) -> SourceResult<bool> {
    Ok(matches!(
        letters.rules.player_count(&call.cx)?,
        Value::Formula(_)
    ))
}

/// A large family is worked out as one of any size, if its rules allow that. Its table would be too large.
fn of_large_family(
    call: &Call,
    letters: &Letters,
    answer: &Record,
) -> SourceResult<Option<Vec<Option<listed::Entry>>>> {
    if !call.has("symmetric") || call.players()?.len() < LARGE_FAMILY {
        return Ok(None);
    }
    match family::entries(call, letters, answer) {
        Err(error) if error.is_stop() => Err(error),
        entries => Ok(entries.ok()),
    }
}

fn equilibria(call: &Call) -> SourceResult<Record> {
    let letters = Letters::read(call)?;
    let answer = in_numbers(call)?.bare_answer()?;
    let entries = if has_any_size(call, &letters)? {
        family::entries(call, &letters, &answer)
    } else if let Some(entries) = of_large_family(call, &letters, &answer)? {
        Ok(entries)
    } else if call.game()?.kind(&call.cx)? == Kind::Continuous {
        continuous::entries(call, &letters, &answer)
    } else {
        finite::entries(call, &letters, &answer)
    };
    let entries = entries.map_err(|error| letters.explain_refusal(error))?;
    listed::record(call, letters, answer, entries)
}
