//! `potential`: its kind and its values, or a cycle of improvements.

use std::sync::Arc;

use indexmap::IndexSet;
use selten_game::counts::{Anonymous, Counts};
use selten_math::{Control, Rational};
use selten_solve::multiplayer::potential::{self, Potential};

use super::strategic::StrategicGame;
use crate::diagnostic::SourceResult;
use crate::query::common::phrase::header;
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};

/// The function is a map if the game has at most this many profiles.
const MAX_MAPPED: usize = 200_000;
/// How many profiles are printed before the rest is summarised.
const SHOWN: usize = 32;

pub fn answer(call: &Call) -> SourceResult<Record> {
    let form = StrategicGame::of(call)?;
    let name = call.game()?.name().to_string();

    // The solver numbers a table's profiles by their cells, and a family's by the ranks of their tallies.
    match form.clone() {
        StrategicGame::Table(table) => {
            let found = potential::of_table(&table, call.control())?;
            if let Potential::None(cells) = found {
                let cycle = cells.iter().map(|&cell| table.actions_at(cell)).collect();
                return Ok(cycle_record(name, form, cycle));
            }
            tabulated(call, form, found, move |actions| table.cell(actions))
        }
        StrategicGame::Family(game) => {
            let found = potential::of_counts(&game, call.control())?;
            if let Potential::None(ranks) = found {
                return Ok(cycle_record(name, form, unrolled(&game, &ranks)));
            }
            let everyone = game.everyone();
            tabulated(call, form, found, move |actions| {
                everyone.rank(&game.population().tally(actions))
            })
        }
        StrategicGame::Congestion(game) => {
            let function = PotentialFunction {
                name,
                form,
                kind: PotentialKind::Exact,
                at: Box::new(move |actions| {
                    game.potential(&game.loads(&game.population().tally(actions)))
                }),
                definition: ROSENTHAL,
            };
            Ok(function.into_record("rosenthal"))
        }
    }
}

const ROSENTHAL: &str =
    "Rosenthal's: for each resource, add up its costs at the loads 1, 2, … up to its load.";

/// The result for a potential whose values are listed. `number` gives a pure profile's place in that list.
fn tabulated(
    call: &Call,
    form: StrategicGame,
    found: Potential,
    number: impl Fn(&[usize]) -> usize + Send + Sync + 'static,
) -> SourceResult<Record> {
    let (kind, values) = match found {
        Potential::Exact(values) => (PotentialKind::Exact, values),
        Potential::Ordinal(heights) => (PotentialKind::Ordinal, rationals(heights)),
        Potential::Generalized(heights) => (PotentialKind::Generalized, rationals(heights)),
        Potential::None(_) => unreachable!("a cycle has a result of its own"),
    };
    let sign = Rational::from(if call.game()?.in_costs() { -1 } else { 1 });
    let function = PotentialFunction {
        name: call.game()?.name().into(),
        form,
        kind,
        at: Box::new(move |actions| &values[number(actions)] * &sign),
        definition: kind.construction(),
    };
    Ok(function.into_record("deviations"))
}

fn rationals(heights: Vec<usize>) -> Vec<Rational> {
    heights.into_iter().map(Rational::from).collect()
}

#[derive(Clone, Copy)]
enum PotentialKind {
    Exact,
    Ordinal,
    Generalized,
}

impl PotentialKind {
    fn label(self) -> &'static str {
        match self {
            Self::Exact => "Exact",
            Self::Ordinal => "Ordinal",
            Self::Generalized => "Generalized",
        }
    }

    fn with_article(self) -> &'static str {
        match self {
            Self::Exact => "an exact",
            Self::Ordinal => "an ordinal",
            Self::Generalized => "a generalized",
        }
    }

    fn meaning(self, style: &Style) -> String {
        let unit = style.unit();
        match self {
            Self::Exact => {
                format!("A move changes it by as much as it changes the mover's {unit}.")
            }
            Self::Ordinal => {
                format!("A move changes it in the same direction as the mover's {unit}.")
            }
            Self::Generalized => {
                let verb = if style.in_costs { "falls" } else { "rises" };
                format!("It {verb} whenever a mover gains. Some notes call this ordinal.")
            }
        }
    }

    /// Why the game has this kind, and no stronger one.
    fn reason(self) -> &'static str {
        match self {
            Self::Exact => "Around every cycle of moves, the movers' gains add up to 0.",
            Self::Ordinal => {
                "Around some cycle of moves the movers' gains do not add up to 0, so none is exact. No cycle has a gain and no loss."
            }
            Self::Generalized => {
                "Some cycle of moves has a gain and no loss, so none is ordinal. No cycle has only gains."
            }
        }
    }

    /// How the solver builds one.
    fn construction(self) -> &'static str {
        match self {
            Self::Exact => {
                "It is 0 where all take their first action, and follows from there one move at a time."
            }
            Self::Ordinal => {
                "It counts the gains on the longest path to each profile on which no mover loses."
            }
            Self::Generalized => {
                "It counts the moves on the longest path of gains to each profile."
            }
        }
    }
}

/// The potential at a pure profile, in the game's units.
type Evaluate = Box<dyn Fn(&[usize]) -> Rational + Send + Sync>;

struct PotentialFunction {
    name: String,
    form: StrategicGame,
    kind: PotentialKind,
    at: Evaluate,
    definition: &'static str,
}

impl PotentialFunction {
    fn into_record(self, method: &'static str) -> Record {
        let function = Arc::new(self);
        let read = function.clone();
        let mut record = Record::new()
            .with("kind", function.kind.label())
            .with("exact", true)
            .lazy("function", move |_| Ok(read.value()));
        if function.profile_count() > MAX_MAPPED / function.form.players().len() {
            record = record.on_request("function");
        }

        let explained = function.clone();
        record
            .with("method", method)
            .explained(move |_, _| Ok(explained.working()))
            .printed(move |_, style| Ok(function.page(style)))
    }

    fn profile_count(&self) -> usize {
        let players = 0..self.form.players().len();
        let sizes = players.map(|player| self.form.actions(player).len());
        sizes.fold(1, usize::saturating_mul)
    }

    /// With the last player's action changing fastest.
    fn profiles(&self) -> impl Iterator<Item = Vec<usize>> {
        let first = vec![0; self.form.players().len()];
        std::iter::successors(Some(first), |actions| next_profile(&self.form, actions))
    }

    /// A map from action tuples, or a function of a profile if they are too many.
    fn value(self: &Arc<Self>) -> Value {
        if self
            .profile_count()
            .saturating_mul(self.form.players().len())
            <= 2 * MAX_MAPPED
        {
            return Value::map(
                self.profiles()
                    .map(|actions| (self.form.tuple(&actions), (self.at)(&actions))),
            );
        }
        let function = self.clone();
        Value::function("profile => its potential", 1, move |cx, given| {
            let actions = function.form.read_pure(cx, &given[0])?;
            Ok((function.at)(&actions).into())
        })
    }

    fn working(&self) -> Page {
        let mut page = Page::new("How the potential is found");
        page.line(self.kind.reason()).line(self.definition);
        page
    }

    fn page(&self, style: &Style) -> Page {
        let mut page = Page::new(format!(
            "{} has {} potential",
            self.name,
            self.kind.with_article()
        ));
        page.line(self.kind.meaning(style));
        if matches!(self.form, StrategicGame::Congestion(_)) {
            page.line(format!("It is {}", self.definition));
        }
        if !self.form.is_few() {
            page.line("`.function` gives its value at a profile.");
            return page;
        }

        let shown = if style.in_full { MAX_MAPPED } else { SHOWN };
        let mut rows = Vec::new();
        for actions in self.profiles().take(shown) {
            rows.push(vec![
                self.form.pure_text(&actions, style),
                style.number((self.at)(&actions)),
            ]);
        }
        page.gap()
            .table(header(["profile", "potential"]), rows)
            .rest(shown, self.profile_count(), "profiles");
        page
    }
}

fn next_profile(form: &StrategicGame, actions: &[usize]) -> Option<Vec<usize>> {
    let mover =
        (0..actions.len()).rfind(|&player| actions[player] + 1 < form.actions(player).len())?;
    let mut next = actions.to_vec();
    next[mover] += 1;
    next[mover + 1..].fill(0);
    Some(next)
}

/// A cycle of tallies as one of profiles. It goes round as often as it takes for the players to be back in their places.
fn unrolled(game: &Counts, ranks: &[usize]) -> Vec<Vec<usize>> {
    let everyone = game.everyone();
    let population = game.population();
    let mut actions = population.assign(&everyone.tally(ranks[0]));
    let mut seen = IndexSet::new();
    for &next in ranks.iter().cycle().skip(1) {
        if let (first, false) = seen.insert_full(actions.clone()) {
            return seen.into_iter().skip(first).collect();
        }

        // The first player on the action that loses one moves to the action that gains one.
        let now = population.tally(&actions);
        let next = everyone.tally(next);
        let mover = actions
            .iter()
            .position(|&action| now[action] > next[action]);
        let target = (0..now.len()).find(|&action| now[action] < next[action]);
        actions[mover.unwrap_or(0)] = target.unwrap_or(0);
    }
    Vec::new()
}

/// The result for a game with no potential.
fn cycle_record(name: String, form: StrategicGame, cycle: Vec<Vec<usize>>) -> Record {
    let tuples = Value::list(cycle.iter().map(|actions| form.tuple(actions)));
    Record::new()
        .with("kind", "None")
        .with("cycle", tuples)
        .with("exact", true)
        .with("method", "deviations")
        .explained(|_, _| Ok(cycle_working()))
        .printed(move |cx, style| cycle_page(&name, &form, &cycle, style, &cx.control))
}

fn cycle_working() -> Page {
    let mut page = Page::new("Why there is no potential");
    page.line("A potential of any kind improves with each move that gains, and so could not come back to where it started.");
    page
}

fn cycle_page(
    name: &str,
    form: &StrategicGame,
    cycle: &[Vec<usize>],
    style: &Style,
    control: &Control,
) -> SourceResult<Page> {
    let moves = cycle.len();
    let mut page = Page::new(format!(
        "{name} has no potential: each of these {moves} moves is a gain, and they go round"
    ));
    let mut rows = Vec::new();
    for (step, from) in cycle.iter().enumerate().take(style.rows()) {
        rows.push(move_row(
            form,
            from,
            &cycle[(step + 1) % moves],
            style,
            control,
        )?);
    }
    page.table(header(["from", "mover", "switches to", style.unit()]), rows)
        .rest(style.rows(), moves, "moves");
    Ok(page)
}

/// Who moves between two profiles, and what they get before and after.
fn move_row(
    form: &StrategicGame,
    from: &[usize],
    to: &[usize],
    style: &Style,
    control: &Control,
) -> SourceResult<Vec<String>> {
    let mover = from
        .iter()
        .zip(to)
        .position(|(old, new)| old != new)
        .unwrap_or(0);
    let mut mixes = Vec::new();
    for (player, &action) in from.iter().enumerate() {
        mixes.push(form.pure(player, action));
    }
    let (by_group, group_of) = form.action_values(&mixes, true, control)?;
    let group = &by_group[group_of[mover]];
    let before = style.payoff(&group.payoff);
    let after = style.payoff(&group.values[to[mover]]);
    Ok(vec![
        form.pure_text(from, style),
        form.players()[mover].to_string(),
        form.actions(mover)[to[mover]].to_string(),
        format!("{before} to {after}"),
    ])
}
