//! Queries on game trees: their shape, profiles in them, and their Nash and subgame-perfect equilibria.
//!
//! Nothing here searches; it picks a solver of `solve::tree` and presents the answer. Beliefs are not its concern.

pub(crate) mod equilibria;
mod induced;
mod listed;
mod plans;
pub(crate) mod play;
pub(crate) mod profiles;
pub(crate) mod sets;
pub(crate) mod shape;
mod value;
mod working;

use super::common::records::{PURE, SYMMETRIC, UNDOMINATED};
use crate::runtime::catalogue::{Area, Case, Field, QueryOption, Shape, Word};
use crate::runtime::eval::Kind;

const TREE: &[Kind] = &[Kind::Tree];
const TREE_OR_TABLE: &[Kind] = &[Kind::Tree, Kind::Table];
pub(crate) const LISTING: &[&str] = &["one", "pure", "symmetric", "undominated", "outcomes"];

const EX_POST: Word = Word::new(
    "ex_post",
    "nobody would deviate even if all types were made known",
);
pub(crate) const SPE: Word = Word::new("spe", "a subgame-perfect equilibrium");

pub static AREA: Area = Area {
    cases: &[
        Case::new("show", TREE, shape::show),
        Case::new("info", TREE, shape::info),
        Case::new("expected", TREE, play::expected)
            .honouring(&["profile"])
            .options(&[QueryOption::new(
                "given",
                Shape::Any,
                "a map from players to types: one makes payoffs interim, and all make them ex post",
            )]),
        Case::new("best_response", TREE, play::best_response).honouring(&["player", "profile"]),
        Case::new("verify", TREE_OR_TABLE, play::verify)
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
        Case::new("value", TREE, value::value),
        Case::new("commit", TREE, value::commit).honouring(&["player"]),
        Case::new("equilibria", TREE, equilibria::nash)
            .honouring(LISTING)
            .when(equilibria::has_two_movers),
        Case::new("bne", TREE_OR_TABLE, equilibria::nash)
            .honouring(LISTING)
            .words(&[EX_POST])
            .when(equilibria::has_two_movers),
        Case::new("spe", TREE_OR_TABLE, equilibria::subgame_perfect)
            .honouring(LISTING)
            .when(equilibria::has_small_pieces),
    ],
    builtins: plans::BUILTINS,
    ..Area::EMPTY
};
