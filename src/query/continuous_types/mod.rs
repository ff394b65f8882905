//! The queries on games with continuous types or continuous chance.
//!
//! Nothing here searches.

mod cutoffs;
mod figures;
pub mod listing;
pub mod monotone;
mod offers;
mod path;
mod reading;
mod responses;
mod values;
pub mod words;

use super::continuous::needs::{CONTINUOUS_TYPES, has_continuous_types};
use crate::runtime::catalogue::Condition::{Needs, When, WordsNeed};
use crate::runtime::catalogue::{Area, Case, Condition, Word};
use crate::runtime::eval::Kind;

const CONTINUOUS: &[Kind] = &[Kind::Continuous];
const OF_TYPES: Condition = When(has_continuous_types);

const fn in_cutoffs(query: &'static str) -> Case {
    Case::new(query, CONTINUOUS, cutoffs::run)
        .honouring(&["one", "pure", "symmetric", "outcomes"])
        .provided(&[When(cutoffs::fits)])
}

pub static AREA: Area = Area {
    cases: &[
        Case::new("pbe", CONTINUOUS, offers::run)
            .honouring(&["one", "pure", "outcomes"])
            .provided(&[When(offers::has_offers)]),
        Case::new("spe", CONTINUOUS, offers::run)
            .honouring(&["one", "pure", "outcomes"])
            .provided(&[When(offers::has_offers), Needs(&offers::NO_INFERENCE)]),
        monotone::BNE,
        monotone::EQUILIBRIA,
        monotone::PBE,
        in_cutoffs("equilibria"),
        in_cutoffs("pbe"),
        in_cutoffs("spe").provided(&[When(cutoffs::fits), Needs(&offers::NO_INFERENCE)]),
        in_cutoffs("bne")
            .words(&[Word::new(
                "cutoff",
                "with continuous types, those in which each action is taken on one interval of types",
            )])
            .provided(&[WordsNeed(&["cutoff"], &CONTINUOUS_TYPES), When(cutoffs::fits)]),
        Case::new("best_response", CONTINUOUS, responses::best_response)
            .honouring(&["player", "profile"])
            .provided(&[OF_TYPES]),
        Case::new("expected", CONTINUOUS, responses::expected)
            .honouring(&["profile"])
            .provided(&[OF_TYPES]),
        Case::new("verify", CONTINUOUS, responses::verify)
            .honouring(&[
                "nash",
                "equilibria",
                "pure",
                "bne",
                "pbe",
                "spe",
                "profile",
                "epsilon",
            ])
            .provided(&[OF_TYPES, WordsNeed(&["spe"], &offers::NO_INFERENCE)]),
    ],
    ..Area::EMPTY
};
