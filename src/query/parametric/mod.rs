//! `vary=`: a query answered for every value of a parameter at once.
//!
//! The cases here serve finite games. [`Varied`] is the result that all cases of `vary=` give.

mod finite;
mod formulas;
mod options;
mod pages;
mod result;
pub mod symbolic;
mod traced;

pub use formulas::Formulas;
pub use options::{FIELDS, OPTIONS, Range};
pub use result::{ProfileFormat, Varied};

use crate::runtime::catalogue::Condition::{Asks, Delegates, WordsNeed};
use crate::runtime::catalogue::{Area, Case, Condition, Lack, Names, Need};
use crate::runtime::eval::Kind;

pub const VARIES: Condition = Asks(&["vary"]);

const TABLE: Need = Need {
    what: "a table, with `vary`",
    lack: |call| {
        Lack::unless(
            call.game()?.kind(&call.cx)? != Kind::Tree,
            call,
            "is a tree",
        )
    },
    instead: &[],
};

/// What is asked for every value must be something that can be asked at one.
const fn varying(query: &'static str, words: Names) -> Case {
    Case::new(query, &[Kind::Table, Kind::Tree], finite::run)
        .honouring(words)
        .options(OPTIONS)
        .fields(FIELDS)
        .provided(&[
            VARIES,
            WordsNeed(&["strict", "stable", "strong", "dominant", "ess"], &TABLE),
            Delegates(|call| {
                Ok(call.again(&call.cx, call.game()?.clone(), &["vary", "from", "to"]))
            }),
        ])
}

pub static AREA: Area = Area {
    cases: &[
        varying(
            "equilibria",
            &[
                "one",
                "pure",
                "symmetric",
                "undominated",
                "outcomes",
                "strict",
                "stable",
                "strong",
                "dominant",
                "ess",
                "perfect",
                "proper",
            ],
        ),
        varying(
            "spe",
            &["one", "pure", "symmetric", "undominated", "outcomes"],
        ),
        varying(
            "bne",
            &[
                "one",
                "pure",
                "symmetric",
                "undominated",
                "outcomes",
                "ex_post",
            ],
        ),
        varying(
            "pbe",
            &[
                "one",
                "pure",
                "symmetric",
                "undominated",
                "outcomes",
                "weak",
                "intuitive",
                "d1",
            ],
        ),
        varying(
            "sequential",
            &[
                "one",
                "pure",
                "symmetric",
                "undominated",
                "outcomes",
                "quasi_perfect",
            ],
        ),
    ],
    ..Area::EMPTY
};
