//! Bayesian games among interchangeable players, whose tree is never built.
//!
//! Nothing here solves: it picks a solver and presents the answer. What these cases do not honour is asked of the tree.

mod equilibria;
mod info;
mod listed;
mod profiles;
mod text;

use std::sync::Arc;

use selten_game::Label;
use selten_game::counts::BayesianCounts;

use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::common::profile::Choices;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Asks, When};
use crate::runtime::catalogue::{Area, Case, Condition};
use crate::runtime::eval::{Game, Kind};
use crate::runtime::rules::counts::{Outline, bayesian_view, outline};

const TREE: &[Kind] = &[Kind::Tree];
const METHOD: &str = "counts";

const LISTING: &[&str] = &["symmetric", "one", "pure"];
const COUNTED: Condition = When(|call| Ok(outline(&call.cx, call.game()?)?.is_some()));

pub static AREA: Area = Area {
    cases: &[
        Case::new("bne", TREE, equilibria::answer)
            .honouring(LISTING)
            .provided(&[COUNTED, Asks(LISTING)])
            .shortcut(),
        Case::new("equilibria", TREE, equilibria::answer)
            .honouring(LISTING)
            .provided(&[COUNTED, Asks(LISTING)])
            .shortcut(),
        Case::new("info", TREE, info::info)
            .provided(&[When(info::has_known_size)])
            .shortcut(),
        Case::new("expected", TREE, profiles::expected)
            .honouring(&["profile", "given"])
            .provided(&[COUNTED])
            .shortcut(),
        Case::new("best_response", TREE, profiles::best_response)
            .honouring(&["player", "profile"])
            .provided(&[COUNTED])
            .shortcut(),
        Case::new("verify", TREE, profiles::verify)
            .honouring(&[
                "nash",
                "equilibria",
                "bne",
                "pure",
                "symmetric",
                "profile",
                "epsilon",
            ])
            .provided(&[COUNTED])
            .shortcut(),
    ],
    ..Area::EMPTY
};

/// A game, and its view by counts.
#[derive(Clone)]
struct Family {
    game: Game,
    outline: Arc<Outline>,
    counts: Arc<BayesianCounts>,
}

impl Family {
    fn of(call: &Call) -> SourceResult<Family> {
        let game = call.game()?.clone();
        let Some(outline) = outline(&call.cx, &game)? else {
            bail!("{} is not stored by counts", game.name())
        };
        Ok(Family {
            counts: bayesian_view(&call.cx, &game, &outline)?,
            game,
            outline,
        })
    }
}

impl Choices for BayesianCounts {
    fn players(&self) -> &[Label] {
        self.players()
    }

    fn set_count(&self, _: usize) -> usize {
        self.sets().len()
    }

    fn set_name(&self, _: usize, set: usize) -> Label {
        self.sets()[set].name.clone()
    }

    fn set_actions(&self, _: usize, set: usize) -> &[Label] {
        &self.sets()[set].actions
    }
}
