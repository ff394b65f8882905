//! The queries on tables, asked of a tree: each is passed on to its reduced strategic form.

use crate::diagnostic::SourceResult;
use crate::query::common::profile::Choices;
use crate::query::common::profile::Profile;
use crate::query::common::sure_play::{with_play, with_shared_play};
use crate::query::learning::{self, TABLE_OPTIONS};
use crate::query::repeated::LAST_ROUND;
use crate::query::tree::equilibria::shared_positions;
use crate::query::tree::profiles::{outcome, plays, tree_of};
use crate::runtime::call::Call;
use crate::runtime::catalogue::Area;
use crate::runtime::catalogue::Case;
use crate::runtime::catalogue::Condition;
use crate::runtime::catalogue::Condition::{Asks, Delegates, Needs, When};
use crate::runtime::catalogue::Instead::Asking;
use crate::runtime::catalogue::Lack;
use crate::runtime::catalogue::Need;
use crate::runtime::eval::Context;
use crate::runtime::eval::Game;
use crate::runtime::eval::Kind;
use crate::runtime::eval::arithmetic::multiply;
use crate::runtime::eval::distribution;
use crate::runtime::rules::repeated::Repetition;
use crate::runtime::value::Record;
use crate::runtime::value::Value;
use indexmap::IndexSet;
use selten_game::tree::{MAX_NODES, Plan, Tree};
use selten_game::{Label, MAX_CELLS};
use selten_math::Rational;
use std::sync::Arc;

const TREE: &[Kind] = &[Kind::Tree];
const TREE_OR_REPETITION: &[Kind] = &[Kind::Tree, Kind::Repeated];

pub const FINITE: Condition = Needs(&LAST_ROUND);
pub const SMALL: Condition = Needs(&FEW_PLANS);
const FITS_THE_TABLE: Condition = Delegates(|call| Ok(call.about(Reduced::of(call)?.game.clone())));

const FEW_PLANS: Need = Need {
    what: "a strategic form that is small enough to build",
    lack: lack_of_few_plans,
    instead: &[Asking("spe"), Asking("value"), Asking("regret")],
};

/// The words of `equilibria` and `verify` that have a meaning only in tables.
const REFINEMENTS: &[&str] = &["strict", "stable", "strong", "dominant", "ess"];

/// For a query that every table answers.
const fn plain(query: &'static str, honours: &'static [&'static str]) -> Case {
    Case::new(query, TREE_OR_REPETITION, answer)
        .honouring(honours)
        .provided(&[FINITE, SMALL])
}

pub static AREA: Area = Area {
    cases: &[
        plain("dominated", &["weak", "pure"]),
        plain("eliminate", &["weak", "pure"]),
        plain("rationalizable", &[]),
        plain("maxmin", &["pure"]),
        plain("minmax", &["pure", "independent"]),
        plain("pareto", &[]),
        plain("anarchy", &["pure"]),
        plain("potential", &[]),
        plain("level_k", &["levels", "start", "tau"]),
        plain("correlated", &["coarse", "maximize", "minimize"]).provided(&[
            crate::query::table::ONE_OBJECTIVE,
            FINITE,
            SMALL,
        ]),
        plain("correlated", &["coarse", "corners"]).provided(&[Asks(&["corners"]), FINITE, SMALL]),
        plain("evolve", &["population", "selection"]).provided(&[FINITE, SMALL, FITS_THE_TABLE]),
        plain(
            "dynamics",
            &[
                "best_response",
                "fictitious",
                "replicator",
                "symmetric",
                "T",
                "start",
                "counts",
                "rate",
                "seed",
                "until",
                "file",
            ],
        )
        .provided(&[
            Asks(&["best_response", "fictitious", "replicator"]),
            FINITE,
            SMALL,
            FITS_THE_TABLE,
        ]),
        plain(
            "equilibria",
            &[
                "one",
                "pure",
                "symmetric",
                "undominated",
                "strict",
                "stable",
                "strong",
                "dominant",
                "ess",
            ],
        )
        .provided(&[Asks(REFINEMENTS), FINITE, SMALL, FITS_THE_TABLE]),
        plain(
            "verify",
            &[
                "nash",
                "equilibria",
                "profile",
                "epsilon",
                "pure",
                "symmetric",
                "undominated",
                "strict",
                "stable",
                "strong",
                "dominant",
                "ess",
            ],
        )
        .provided(&[Asks(REFINEMENTS), FINITE, SMALL, FITS_THE_TABLE]),
        plain("verify", &["correlated", "coarse", "profile", "epsilon"]).provided(&[
            Asks(&["correlated", "coarse"]),
            FINITE,
            SMALL,
        ]),
        Case::new("regret", TREE, answer)
            .honouring(TABLE_OPTIONS)
            .provided(&[
                When(|call| Ok(learning::needs_table(call))),
                SMALL,
                FITS_THE_TABLE,
            ]),
        Case::new("folk", TREE, answer)
            .honouring(&["target"])
            .provided(&[SMALL]),
        Case::new("patience", TREE, answer)
            .honouring(&["profile"])
            .provided(&[SMALL]),
    ],
    ..Area::EMPTY
};

fn lack_of_few_plans(call: &Call) -> SourceResult<Option<Lack>> {
    let game = call.game()?;
    let is_too_large = match game.derived::<Repetition>() {
        Some(repetition) => repetition.rules.node_count().is_none(),
        None => shared_positions(call)?.is_some_and(|(_, nodes)| nodes > MAX_NODES),
    };
    if is_too_large {
        return Lack::unless(false, call, &format!("has more than {MAX_NODES} nodes"));
    }
    let cells: f64 = tree_of(&call.cx, game)?.plan_counts().iter().product();
    Lack::unless(
        cells <= MAX_CELLS as f64,
        call,
        &format!("has more than {MAX_CELLS} profiles of plans"),
    )
}

/// A tree's reduced strategic form.
pub struct Reduced {
    pub game: Game,
    pub tree: Arc<Tree>,
    /// By player, by action of the table.
    pub plans: Vec<Vec<Plan>>,
    names: Vec<IndexSet<Label>>,
}

fn answer(call: &Call) -> SourceResult<Record> {
    let reduced = Reduced::of(call)?;
    let source = call.game()?.clone();
    let name = source.name().to_string();
    let mut record = reduced.passed_on(call).bare_answer()?;
    if record.has("equilibria") {
        record = with_plays_of_tree(record, source, reduced);
    }
    Ok(record.followed_by(move |_, page| {
        page.line(format!("This is about the reduced strategic form of {name}, in which each action is a whole plan."));
    }))
}

/// The list of equilibria, with outcomes that are plays of the tree and no longer tuples of plans.
fn with_plays_of_tree(list: Record, source: Game, reduced: Arc<Reduced>) -> Record {
    let of_table = list.clone();
    with_shared_play(list.lazy("equilibria", move |cx| {
        let mut entries = Vec::new();
        for entry in of_table.get(cx, "equilibria")?.items()?.iter() {
            if let Value::Record(entry) = entry {
                entries.push(with_outcome_of_tree(
                    entry.clone(),
                    source.clone(),
                    reduced.clone(),
                ));
            }
        }
        Ok(Value::list(entries))
    }))
}

fn with_outcome_of_tree(entry: Arc<Record>, source: Game, reduced: Arc<Reduced>) -> Record {
    let record = Record::clone(&entry).lazy("outcome", move |cx| {
        reduced.outcome(cx, &source, &entry.get(cx, "outcome")?)
    });
    with_play(record.on_request("outcome"))
}

impl Reduced {
    /// The call, about the table and with its profiles in plans.
    pub fn passed_on(&self, call: &Call) -> Call {
        let mut passed_on = call.about(self.game.clone());
        for name in ["profile", "start"] {
            if let Some(profile) = call
                .option(name)
                .and_then(|given| self.in_plans(call, given))
            {
                passed_on.set(name, profile);
            }
        }
        passed_on
    }

    pub fn of(call: &Call) -> SourceResult<Arc<Reduced>> {
        let source = call.game()?;
        let tree = tree_of(&call.cx, source)?;
        source.view(&call.cx, || {
            tree.require_names()?;
            let (table, plans) = tree.strategic_form(true, call.control())?;
            let names =
                (0..plans.len()).map(|player| table.actions(player).iter().cloned().collect());
            Ok(Reduced {
                names: names.collect(),
                game: Game::from_table(source.name(), table, Some(source)),
                tree: tree.clone(),
                plans,
            })
        })
    }

    /// The profile with each behaviour strategy as a mixture of plans. Nothing if it is no profile.
    fn in_plans(&self, call: &Call, given: &Value) -> Option<Value> {
        // A result's distribution over plans is not to be taken for its strategies.
        if matches!(given, Value::Record(record) if record.has("distribution") || record.has("joint"))
        {
            return None;
        }
        let players = self.tree.players();
        let mut strategies = Vec::new();
        for (player, strategy) in Profile::strategies(&call.cx, players, given).ok()? {
            let mixture = self.mixture(call, player, &strategy);
            strategies.push((&players[player], mixture.unwrap_or(strategy)));
        }

        // A player who never moves has one plan, which the user need not name.
        for (player, names) in self.names.iter().enumerate() {
            if names.len() == 1
                && strategies
                    .iter()
                    .all(|(named, _)| **named != players[player])
            {
                strategies.push((&players[player], Value::from(&names[0])));
            }
        }
        Some(Value::map(strategies))
    }

    /// Nothing unless the strategy is a behaviour that says what to do wherever it leads.
    fn mixture(&self, call: &Call, player: usize, strategy: &Value) -> Option<Value> {
        let tree = &*self.tree;
        let alone = Value::map([(&tree.players()[player], strategy)]);
        let profile = Profile::read(&call.cx, tree, &alone).ok()?;
        let sets = 0..tree.set_count(player);
        let mixes = Vec::from_iter(sets.map(|set| profile.require(tree, player, set).ok()));

        let mut weighted = Vec::new();
        for (plan, name) in self.plans[player].iter().zip(&self.names[player]) {
            let odds = probability(plan, &mixes)?;
            if !odds.is_zero() {
                weighted.push((name, odds));
            }
        }
        if !profile.is_rational() {
            call.note_rounding();
        }
        Some(Value::map(weighted))
    }

    /// The distribution over plays that one over tuples of plans leads to.
    fn outcome(&self, cx: &Context, source: &Game, of_table: &Value) -> SourceResult<Value> {
        let tree = &*self.tree;
        let mut weighted = Vec::new();
        for (cell, share) in of_table.entries()?.iter() {
            let mut profile = tree.pure_behaviour(|_| 0);
            for (player, name) in cell.items()?.iter().enumerate() {
                let action = self.names[player].get_index_of(&name.to_label()?);
                tree.follow(
                    player,
                    &self.plans[player][action.unwrap_or_default()],
                    &mut profile,
                );
            }
            for (play, odds) in outcome(cx, source, plays(tree, tree.outcome(&profile)))?
                .entries()?
                .iter()
            {
                weighted.push(multiply(odds, share).map(|odds| (play.clone(), odds)));
            }
        }
        distribution::collect(cx, weighted)
    }
}

/// That of a reduced plan under a behaviour. Nothing if it depends on a set that has no mix.
fn probability(plan: &Plan, mixes: &[Option<Vec<Rational>>]) -> Option<Rational> {
    let mut odds = Rational::ONE;
    let mut is_known = true;
    for (action, mix) in plan.iter().zip(mixes) {
        match (action, mix) {
            (Some(action), Some(mix)) => odds *= &mix[*action],
            (Some(_), None) => is_known = false,
            (None, _) => {}
        }
    }
    (is_known || odds.is_zero()).then_some(odds)
}
