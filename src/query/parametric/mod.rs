//! `vary=`: a query answered for every value of a parameter at once.
//!
//! The cases here serve two-player tables and signalling games. [`Varied`] is the result that all cases of `vary=` give.

mod finite;
mod formulas;
mod options;
mod pages;
mod result;
pub mod symbolic;

pub use formulas::Formulas;
pub use options::{FIELDS, OPTIONS, Range};
pub use result::{ProfileFormat, Varied};

use super::beliefs::{SIGNALLING, SIGNALLING_SHAPE};
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Asks, WordsNeed};
use crate::runtime::catalogue::Instead::Asking;
use crate::runtime::catalogue::{Area, Case, Condition, Lack, Names, Need};
use crate::runtime::eval::Kind;

const FINITE: &[Kind] = &[Kind::Table, Kind::Tree];

pub const VARIES: Condition = Asks(&["vary"]);

const SWEEP: &str = "a comprehension over the parameter's values samples any game";

const BIMATRIX: Need = Need {
    what: "a table of two players, or continuous actions",
    lack: |call| {
        Ok(Lack::unless(is_bimatrix(call)?, call, "has neither")?.map(|lack| lack.note(SWEEP)))
    },
    instead: &[Asking("pbe")],
};

const BIMATRIX_OR_SIGNALLING: Need = Need {
    what: "a signalling game or a table of two players",
    lack: |call| {
        if is_bimatrix(call)? || (SIGNALLING.lack)(call)?.is_none() {
            return Ok(None);
        }
        Ok(Lack::unless(false, call, "is neither")?
            .map(|lack| lack.note(format!("{SIGNALLING_SHAPE}; {SWEEP}"))))
    },
    instead: &[],
};

fn is_bimatrix(call: &Call) -> SourceResult<bool> {
    Ok(call.players()?.len() == 2 && call.game()?.kind(&call.cx)? == Kind::Table)
}

const fn varying(query: &'static str, words: Names, conditions: &'static [Condition]) -> Case {
    Case::new(query, FINITE, finite::run)
        .honouring(words)
        .options(OPTIONS)
        .fields(FIELDS)
        .provided(conditions)
}

pub static AREA: Area = Area {
    cases: &[
        varying(
            "equilibria",
            &["pure", "symmetric"],
            &[VARIES, WordsNeed(&["vary"], &BIMATRIX)],
        ),
        varying(
            "pbe",
            &["pure", "weak"],
            &[VARIES, WordsNeed(&["vary"], &BIMATRIX_OR_SIGNALLING)],
        ),
        varying(
            "sequential",
            &["pure"],
            &[VARIES, WordsNeed(&["vary"], &BIMATRIX_OR_SIGNALLING)],
        ),
    ],
    ..Area::EMPTY
};
