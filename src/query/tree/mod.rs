//! Queries on game trees: their shape, profiles in them, and their Nash and subgame-perfect equilibria.
//!
//! Nothing here searches; it picks a solver of `solve::tree` and presents the answer. Beliefs are not its concern.

pub(crate) mod asked;
pub(crate) mod equilibria;
mod forgetful;
mod induced;
mod info;
mod listed;
pub(crate) mod needs;
mod plans;
pub(crate) mod play;
pub(crate) mod profiles;
pub(crate) mod sets;
mod show;
mod value;
pub(crate) mod verify;
pub(crate) mod working;

use self::needs::{
    FEW_MOVERS, FEW_MOVERS_IN_EACH_SUBGAME, NOBODY_ABSENT_MINDED, RECALL_UNLESS_PURE,
};
use super::common::records::{PURE, SYMMETRIC, UNDOMINATED};
use crate::query::common::needs::{CONSTANT_SUM, PERFECT_RECALL, SYMMETRIC_TREE, TWO_PLAYERS};
use crate::runtime::catalogue::Condition::{Apart, Needs, When, WordsNeed};
use crate::runtime::catalogue::{Area, Case, Condition, Field, QueryOption, Shape, Word};
use crate::runtime::eval::Kind;

const TREE: &[Kind] = &[Kind::Tree];
const TREE_OR_TABLE: &[Kind] = &[Kind::Tree, Kind::Table];
pub(crate) const LISTING: &[&str] = &["one", "pure", "symmetric", "undominated", "outcomes"];

const EX_POST: Word = Word::new(
    "ex_post",
    "nobody would deviate even if all types were made known",
);
pub(crate) const SPE: Word = Word::new("spe", "a subgame-perfect equilibrium");

pub(crate) const SYMMETRY: Condition = WordsNeed(&["symmetric"], &SYMMETRIC_TREE);

pub static AREA: Area = Area {
    cases: &[
        Case::new("show", TREE, show::show),
        Case::new("info", TREE, info::info),
        Case::new("expected", TREE, play::expected)
            .honouring(&["profile"])
            .options(&[QueryOption::new(
                "given",
                Shape::Any,
                "a map from players to types: one makes payoffs interim, and all make them ex post",
            )]),
        Case::new("best_response", TREE, play::best_response)
            .honouring(&["player", "profile"])
            .provided(&[When(|call| Ok(!forgetful::is_absent_minded(call)?))]),
        Case::new("best_response", TREE, forgetful::best_response)
            .honouring(&["player", "profile"])
            .provided(&[When(forgetful::is_absent_minded)]),
        Case::new("verify", TREE, forgetful::verify)
            .honouring(&["nash", "equilibria", "profile", "epsilon"])
            .provided(&[When(forgetful::is_absent_minded)]),
        Case::new("equilibria", TREE, forgetful::equilibria)
            .honouring(&["one"])
            .provided(&[When(forgetful::is_forgetful)]),
        Case::new("verify", TREE_OR_TABLE, verify::verify)
            .provided(&[
                When(verify::is_about_tree),
                Apart(&["spe"], &["ex_post"], "they are two questions"),
                WordsNeed(&["spe", "bne", "ex_post", "undominated"], &PERFECT_RECALL),
                Needs(&NOBODY_ABSENT_MINDED),
                SYMMETRY,
            ])
            .honouring(&["nash", "equilibria", "profile", "epsilon"])
            .words(&[
                SPE,
                Word::new("bne", "a Bayes–Nash equilibrium"),
                EX_POST,
                PURE,
                SYMMETRIC,
                UNDOMINATED,
            ])
            .fields(&[Field::new(
                "infoset",
                Shape::Any,
                "in a tree, the information set at which they would do it",
            )]),
        Case::new("value", TREE, value::value)
            .provided(&[Needs(&CONSTANT_SUM), Needs(&PERFECT_RECALL)]),
        Case::new("commit", TREE, value::commit)
            .honouring(&["player"])
            .provided(&[Needs(&TWO_PLAYERS), Needs(&PERFECT_RECALL)]),
        Case::new("equilibria", TREE, equilibria::nash)
            .honouring(LISTING)
            .provided(&[Needs(&RECALL_UNLESS_PURE), SYMMETRY, Needs(&FEW_MOVERS)]),
        Case::new("bne", TREE_OR_TABLE, equilibria::nash)
            .honouring(LISTING)
            .words(&[EX_POST])
            .provided(&[Needs(&PERFECT_RECALL), SYMMETRY, Needs(&FEW_MOVERS)]),
        Case::new("spe", TREE_OR_TABLE, equilibria::subgame_perfect)
            .honouring(LISTING)
            .provided(&[
                Needs(&PERFECT_RECALL),
                SYMMETRY,
                Needs(&FEW_MOVERS_IN_EACH_SUBGAME),
            ]),
    ],
    builtins: plans::BUILTINS,
    conversions: &[needs::STRATEGIC_FORM],
    ..Area::EMPTY
};
