//! `correlated extensive` and `correlated bayes`: a mediator who gives advice at each information set of a tree.

mod pages;
mod verify;

use crate::diagnostic::SourceResult;
use crate::query::common::needs::PERFECT_RECALL;
use crate::query::common::sure_play::with_play;
use crate::query::reduced::{FINITE, Reduced, SMALL};
use crate::query::table::ONE_OBJECTIVE;
use crate::query::table::objective::Objective;
use crate::query::tree::profiles::{outcome, plays, tree_of};
use crate::runtime::call::Call;
use crate::runtime::catalogue::Area;
use crate::runtime::catalogue::Case;
use crate::runtime::catalogue::Condition::{Asks, Needs};
use crate::runtime::catalogue::Field;
use crate::runtime::catalogue::Instead::Asking;
use crate::runtime::catalogue::Lack;
use crate::runtime::catalogue::Need;
use crate::runtime::catalogue::Shape;
use crate::runtime::catalogue::Word;
use crate::runtime::eval::Kind;
use crate::runtime::value::Record;
use crate::runtime::value::Value;
use selten_game::Label;
use selten_game::tree::{InTurn, Tree, World};
use selten_math::Rational;
use selten_solve::tree::{best_bayes_correlated, best_extensive_correlated};
use selten_verify::Checked;
use selten_verify::mediated::Mediated;
use std::sync::Arc;

const KINDS: &[Kind] = &[Kind::Table, Kind::Tree, Kind::Repeated];

const EXTENSIVE: Word = Word::new(
    "extensive",
    "extensive-form correlated: in a tree, each move is advised only once its information set is reached",
);
const BAYES: Word = Word::new(
    "bayes",
    "Bayes correlated: the mediator knows every chance move, and the players then move at once",
);

const AT_ONCE: Need = Need {
    what: "chance to move first, and the players then at once",
    lack: |call| {
        let tree = tree_of(&call.cx, call.game()?)?;
        Ok(worlds(call)?
            .as_ref()
            .as_ref()
            .err()
            .map(|reason| match *reason {
                InTurn::ChanceMovesLater => Lack::new("here chance moves after a player")
                    .note("a draw that is `seen by nobody` can stand before the moves"),
                InTurn::Responds(player) => Lack::new(format!(
                    "{} moves in the light of an earlier move",
                    tree.players()[player]
                )),
            }))
    },
    instead: &[Asking("correlated extensive")],
};

pub static AREA: Area = Area {
    cases: &[
        Case::new("correlated", KINDS, extensive)
            .honouring(&["maximize", "minimize"])
            .words(&[EXTENSIVE])
            .provided(&[
                Asks(&["extensive"]),
                ONE_OBJECTIVE,
                FINITE,
                SMALL,
                Needs(&PERFECT_RECALL),
            ]),
        Case::new("correlated", KINDS, bayes)
            .honouring(&["maximize", "minimize"])
            .words(&[BAYES])
            .fields(&[
                Field::new(
                    "outcome",
                    Shape::Distribution,
                    "with `extensive` or `bayes`: the distribution over plays",
                ),
                Field::new("play", Shape::Any, "the one play, if that is certain"),
            ])
            .provided(&[Asks(&["bayes"]), ONE_OBJECTIVE, FINITE, Needs(&AT_ONCE)]),
        Case::new("verify", KINDS, verify::extensive)
            .honouring(&["correlated", "profile", "epsilon"])
            .words(&[EXTENSIVE])
            .provided(&[Asks(&["extensive"]), FINITE, SMALL, Needs(&PERFECT_RECALL)]),
        Case::new("verify", KINDS, verify::bayes)
            .honouring(&["correlated", "profile", "epsilon"])
            .words(&[BAYES])
            .provided(&[Asks(&["bayes"]), FINITE, Needs(&AT_ONCE)]),
    ],
    ..Area::EMPTY
};

fn noun(call: &Call) -> &'static str {
    if call.has("bayes") {
        "Bayes correlated equilibrium"
    } else {
        "extensive-form correlated equilibrium"
    }
}

fn worlds(call: &Call) -> SourceResult<Arc<Result<Vec<World>, InTurn>>> {
    let tree = tree_of(&call.cx, call.game()?)?;
    call.game()?.view(&call.cx, || Ok(tree.worlds()))
}

struct Answer {
    name: String,
    noun: &'static str,
    tree: Arc<Tree>,
    objective: Objective,
    found: Checked<Mediated>,
    /// In an extensive-form one: each player's plan, with the probability that they are drawn.
    plans: Vec<(Vec<Label>, Rational)>,
}

fn bayes(call: &Call) -> SourceResult<Record> {
    let tree = tree_of(&call.cx, call.game()?)?;
    let objective = Objective::of(call)?;
    let worlds = worlds(call)?;
    let worlds = worlds
        .as_deref()
        .expect("the case needs simultaneous moves");
    let found = best_bayes_correlated(&tree, worlds, &objective.weights(), call.control())?;
    Answer {
        name: call.game()?.name().into(),
        noun: noun(call),
        tree,
        objective,
        found,
        plans: Vec::new(),
    }
    .into_record(call)
}

fn extensive(call: &Call) -> SourceResult<Record> {
    let reduced = Reduced::of(call)?;
    let table = reduced.game.table(&call.cx)?;
    let objective = Objective::of(call)?;
    let (cells, found) = best_extensive_correlated(
        &reduced.tree,
        &table,
        &reduced.plans,
        &objective.weights(),
        call.control(),
    )?;

    let mut plans = Vec::new();
    for (cell, odds) in cells {
        let names = table.actions_at(cell).into_iter().enumerate();
        plans.push((
            names
                .map(|(player, action)| table.actions(player)[action].clone())
                .collect(),
            odds,
        ));
    }
    Answer {
        name: call.game()?.name().into(),
        noun: noun(call),
        tree: reduced.tree.clone(),
        objective,
        found,
        plans,
    }
    .into_record(call)
}

impl Answer {
    fn into_record(self, call: &Call) -> SourceResult<Record> {
        let players = call.players()?;
        let game = call.game()?.clone();
        let mut record = Record::new();
        if !self.plans.is_empty() {
            let drawn = self
                .plans
                .iter()
                .map(|(plans, odds)| (Value::by_player(&players, plans), odds));
            record = record.with("distribution", Value::map(drawn));
        }

        let answer = Arc::new(self);
        let [played, explained, drawn] = [(); 3].map(|()| answer.clone());
        let record = record
            .lazy("outcome", move |cx| {
                outcome(cx, &game, plays(&played.tree, played.found.outcome.clone()))
            })
            .with("payoffs", Value::by_player(&players, &answer.found.payoffs))
            .with("objective", answer.objective.at(&answer.found.payoffs))
            .with("exact", true)
            .with("method", "linear_program")
            .explained(move |_, style| {
                Ok(pages::obedience(
                    &explained.tree,
                    &explained.found.advice,
                    style,
                ))
            })
            .drawn(move |_, style| drawn.figure(style))
            .printed(move |_, style| Ok(answer.page(style)));
        Ok(with_play(record))
    }
}
