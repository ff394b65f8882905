//! `regret` on a tree, Bayesian games included.

use super::answer::Answer;
use super::chart::Chart;
use super::methods::TREE_LEARNERS;
use super::replay::Replay;
use super::rounds::{self, Columns, Unit};
use super::working::{self, Player};
use super::{figures, options, pages, run};
use crate::diagnostic::SourceResult;
use crate::picture::Figure;
use crate::query::common::phrase::header;
use crate::query::common::profile::{Choices, profile_value};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use itertools::Itertools;
use selten_game::Label;
use selten_game::tree::Tree;
use selten_math::Real;
use selten_solve::learning::{
    Cfr, Ending, Guarantee, Role, TreePerformance, TreePlay, TreeRun, cfr,
};
use std::sync::Arc;

/// The average strategies are printed for at most this many sets, unless everything is asked for.
const SETS_SHOWN: usize = 16;

pub fn regret(call: &Call) -> SourceResult<Record> {
    let game = call.game()?;
    let tree = game.tree(&call.cx)?;
    let settings = settings(call, &tree)?;
    if call.has("file") {
        tree.require_names()?;
    }

    let replay = replay(tree.clone(), settings.clone());
    let run = rounds::play(call, &replay, Unit::of_game(call)?, || columns(&tree))?;
    let answer = TreeRegret {
        name: game.name().to_string(),
        tree,
        settings,
        run: Arc::new(run),
        replay,
    };
    let fields = answer.fields();
    Ok(answer.into_record(fields))
}

fn settings(call: &Call, tree: &Tree) -> SourceResult<TreePlay> {
    let mut roles = TREE_LEARNERS.read_roles(call, tree, "a tree")?;
    let mut starts = options::start(call, tree)?.mixes;

    // The solver takes each strategy as a probability for every move of the tree.
    for (player, (role, start)) in roles.iter_mut().zip(&mut starts).enumerate() {
        if let Some(strategy) = start {
            *strategy = by_move(tree, [(player, &strategy[..])]);
        }
        if let Role::Fixed(strategy) = role {
            *strategy = by_move(tree, [(player, &strategy[..])]);
        }
    }
    Ok(TreePlay {
        roles,
        starts,
        length: options::definite_length(call)?,
    })
}

fn replay(tree: Arc<Tree>, settings: TreePlay) -> Replay<TreeRun> {
    Replay::new(move |observer, control| cfr(&tree, &settings, observer, control))
}

/// A probability for every move, from some players' strategies. Each has its sets' mixes one after another.
fn by_move<'a>(tree: &Tree, strategies: impl IntoIterator<Item = (usize, &'a [f64])>) -> Vec<f64> {
    let mut probabilities = vec![0.0; tree.move_count()];
    for (player, strategy) in strategies {
        let moves = tree.infosets_of(player).flat_map(|set| tree.moves(set));
        for (number, &probability) in moves.zip(strategy) {
            probabilities[number] = probability;
        }
    }
    probabilities
}

/// From a probability for every move. The sets must have names.
fn profile(tree: &Tree, probabilities: &[f64]) -> Value {
    let mut sets = Vec::new();
    for player in 0..tree.players().len() {
        sets.push(tree.infosets_of(player).collect_vec());
    }
    profile_value(tree, &|player, set| {
        let moves = tree.moves(sets[player][set]);
        probabilities[moves].iter().map(Value::from).collect()
    })
}

/// The file has a column for each move.
fn columns(tree: &Tree) -> Vec<Columns> {
    let mut columns = Vec::new();
    for (player, name) in tree.players().iter().enumerate() {
        let mut actions = Vec::new();
        for set in tree.infosets_of(player) {
            let place = tree.infoset_name(set);
            for action in tree.actions(set) {
                actions.push(Label::text(&format!("{action} | {place}")));
            }
        }
        columns.push(Columns {
            prefix: format!("{name} "),
            actions,
            draws: false,
        });
    }
    columns
}

struct TreeRegret {
    name: String,
    tree: Arc<Tree>,
    settings: TreePlay,
    run: Arc<TreeRun>,
    replay: Replay<TreeRun>,
}

impl TreeRegret {
    fn fields(&self) -> Record {
        let run = &self.run;
        let mut record = Record::new()
            .with("external", self.by_player(|own| own.external))
            .with("bound", self.by_player(|own| own.bound))
            .lazy("average", self.lazy_profile(|run| &run.average))
            .lazy("final", self.lazy_profile(|run| &run.last))
            .with("payoffs", self.by_player(|own| own.payoff))
            .with("nash_gap", run.nash_gap());

        // Without names for the sets the profiles are errors, which must not fail `--json`.
        if self.tree.require_names().is_err() {
            record = record.on_request("average").on_request("final");
        }

        let method = TREE_LEARNERS.common_name(&self.settings.roles);
        let record = run::ending_fields(record, run.rounds, run.ending)
            .with("exact", false)
            .with("method", method.word);
        Chart::new(&run.trace).add_field(record)
    }

    fn by_player(&self, field: fn(&TreePerformance) -> f64) -> Value {
        let players = self.tree.players().into();
        Value::by_player(&players, self.run.performances.iter().map(field))
    }

    fn lazy_profile(
        &self,
        field: fn(&TreeRun) -> &[f64],
    ) -> impl Fn(&Context) -> SourceResult<Value> + use<> {
        let tree = self.tree.clone();
        let run = self.run.clone();
        move |_| {
            tree.require_names()?;
            Ok(profile(&tree, field(&run)))
        }
    }

    fn print_players(&self, page: &mut Page, style: &Style) {
        let header = header([
            "",
            "method",
            style.unit(),
            "best response gains",
            "regret per round",
            "in total",
            "bound per round",
        ]);
        let mut rows = Vec::new();
        for (player, performance) in self.run.performances.iter().enumerate() {
            let method = TREE_LEARNERS.role_name(&self.settings.roles[player]);
            let bound = match performance.guarantee {
                Guarantee::Nothing => "none".into(),
                _ => style.number(performance.bound),
            };
            rows.push(vec![
                self.tree.players()[player].to_string(),
                method.title.into(),
                style.payoff(performance.payoff),
                style.number(performance.gain),
                style.number(performance.external),
                pages::total_text(&performance.external.into(), self.run.rounds, style),
                bound,
            ]);
        }
        page.table(header, rows).gap();
    }

    fn print_gap(&self, page: &mut Page, style: &Style) {
        let gap = style.number(self.run.nash_gap());
        let target = match (self.settings.length.until, self.run.ending) {
            (None, _) => String::new(),
            (Some(until), Ending::Converged) => format!(", which is within {until}"),
            (Some(until), _) => format!(", which is not yet within {until}"),
        };
        page.line(format!(
            "  The Nash gap of the average profile is {gap}{target}."
        ));

        let mut methods = self.settings.roles.iter().filter_map(Role::method);
        if methods.any(|method| method != Cfr::Plain) {
            page.line("  Later rounds weigh more, in the average and in the regret.");
        }
    }

    fn print_average(&self, page: &mut Page, style: &Style) {
        let tree = &self.tree;
        let count = tree.infoset_count();
        if count > SETS_SHOWN && !style.in_full {
            page.line(format!(
                "  The field `average` has the play at all {count} information sets."
            ));
            return;
        }

        let mut rows = Vec::new();
        for (player, name) in tree.players().iter().enumerate() {
            for set in tree.infosets_of(player) {
                let mix = &self.run.average[tree.moves(set)];
                let mix = mix.iter().copied().map(Real::from).collect_vec();
                rows.push(vec![
                    name.to_string(),
                    tree.infoset_name(set).to_string(),
                    pages::mix_text(tree.actions(set), &mix, style),
                ]);
            }
        }
        page.gap();
        page.table(header(["", "at", "average play"]), rows);
    }
}

impl Answer for TreeRegret {
    fn page(&self, _: &Context, style: &Style) -> SourceResult<Page> {
        if style.in_full {
            self.tree.require_names()?;
        }
        let rounds = pages::rounds_text(self.run.rounds);
        let method = TREE_LEARNERS.common_name(&self.settings.roles).title;
        let note = run::ending_note(self.run.ending, false);
        let mut page = Page::new(format!("{} after {rounds} of {method} {note}", self.name));
        self.print_players(&mut page, style);
        self.print_gap(&mut page, style);
        self.print_average(&mut page, style);
        Chart::new(&self.run.trace).print(&mut page, "the largest regret per round");
        Ok(page)
    }

    /// Shows each player's first set.
    fn working(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let tree = &self.tree;
        let mut players = Vec::new();
        for (player, name) in tree.players().iter().enumerate() {
            players.push(match tree.infosets_of(player).next() {
                Some(set) => Player {
                    name: format!("{name} at {}", tree.infoset_name(set)),
                    actions: tree.actions(set),
                },
                None => Player {
                    name: name.to_string(),
                    actions: &[],
                },
            });
        }
        let rules = self.settings.roles.iter().map(working::tree_rule);
        let rules = rules.unique().collect_vec();
        working::first_rounds(cx, style, &rules, &self.replay, self.run.rounds, &players)
    }

    fn figure(&self, _: &Context) -> SourceResult<Figure> {
        figures::together(figures::regret(self.tree.players(), &self.run.trace))
    }

    fn history(&self, cx: &Context) -> SourceResult<Value> {
        let tree = &self.tree;
        tree.require_names()?;
        self.replay
            .history(self.run.rounds, tree.move_count(), &cx.control, |turns| {
                let strategies = turns.iter().map(|turn| turn.mix).enumerate();
                profile(tree, &by_move(tree, strategies))
            })
    }
}
