//! A game with states as the language sees it: profiles and values, as values and as text.

use crate::diagnostic::Diagnostic;
use crate::diagnostic::SourceResult;
use crate::query::common::profile::Choices;
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use selten_game::Label;
use selten_game::states::{Infoset, Numbers, States};
use selten_math::{Rational, Real};
use selten_solve::states::{Method, Solution};
use std::ops::Deref;
use std::sync::Arc;

pub struct View {
    game: Arc<States>,
    pub name: String,
    pub players: Arc<[Label]>,
    /// By player: the numbers of their sets.
    sets: Vec<Vec<u32>>,
}

struct Symmetry(Option<Vec<usize>>);

pub const NO_DISCOUNT: &str =
    "without a step such as `discount 9/10` or `horizon 10`, the discount is 1";

impl Deref for View {
    type Target = States;
    fn deref(&self) -> &States {
        &self.game
    }
}

impl Choices for View {
    fn players(&self) -> &[Label] {
        &self.players
    }

    fn set_count(&self, player: usize) -> usize {
        self.sets[player].len()
    }

    fn set_name(&self, player: usize, set: usize) -> Label {
        self.set(player, set).name.clone()
    }

    fn set_actions(&self, player: usize, set: usize) -> &[Label] {
        &self.set(player, set).actions
    }

    fn is_plain(&self, _: usize) -> bool {
        false
    }
}

impl View {
    pub fn of(call: &Call) -> SourceResult<Arc<View>> {
        let written = call.game()?;
        written.view(&call.cx, || {
            let game = written.states(&call.cx)?;
            let mut sets = vec![Vec::new(); game.players().len()];
            for (set, number) in game.sets().iter().zip(0..) {
                sets[set.player].push(number);
            }
            Ok(View {
                name: written.name().into(),
                players: game.players().into(),
                sets,
                game,
            })
        })
    }

    pub fn set(&self, player: usize, set: usize) -> &Infoset {
        &self.game.sets()[self.sets[player][set] as usize]
    }

    pub fn sets_of(&self, player: usize) -> impl Iterator<Item = &Infoset> {
        (0..self.sets[player].len()).map(move |set| self.set(player, set))
    }

    /// With the word `symmetric`: the classes of alike agents, if the players can change places.
    pub fn symmetry(&self, call: &Call) -> SourceResult<Option<Vec<usize>>> {
        if !call.has("symmetric") {
            return Ok(None);
        }
        let classes = call.game()?.view(&call.cx, || {
            Ok(Symmetry(self.stages().symmetry(call.control())?))
        })?;
        Ok(classes.0.clone())
    }

    /// `play can come back to the state Worn for ever when Owner chooses Run`.
    pub fn cycle_text(&self, stage: usize, cell: usize) -> String {
        let mut text = format!(
            "play can come back to the state {} for ever",
            self.names()[self.state_of(stage)]
        );
        for (place, (set, action)) in self.choices(stage, cell).enumerate() {
            let joint = if place == 0 { "when" } else { "and" };
            text += &format!(" {joint} {} chooses {action}", self.players[set.player]);
        }
        text
    }

    /// Fails if some player does not discount, and the profile never ends the game from some state.
    pub fn require_an_end(&self, profile: &Numbers) -> SourceResult<()> {
        let stages = self.stages();
        if stages.undiscounted_cycle().is_none() {
            return Ok(());
        }
        let profile = profile.to_floats();
        let played = (0..stages.count()).flat_map(|stage| stages.played(stage, &profile, None));
        let played = FxHashSet::from_iter(played.map(|(cell, _)| cell));
        match stages
            .ways_out(|cell| played.contains(&cell))
            .iter()
            .position(Option::is_none)
        {
            Some(stage) => {
                let state = &self.names()[self.state_of(stage)];
                Err(Diagnostic::new(format!("from the state {state} this play never ends, so without a discount its payoffs have no sum")).help(NO_DISCOUNT))
            }
            None => Ok(()),
        }
    }

    pub fn rounds(&self) -> usize {
        self.horizon().unwrap_or(1)
    }

    /// What holds at a set: one value, or with a horizon a list of them by round.
    pub fn by_round(&self, value: impl Fn(usize) -> Value) -> Value {
        match self.horizon() {
            Some(rounds) => Value::list((0..rounds).map(value)),
            None => value(0),
        }
    }

    /// With a probability for every action.
    pub fn strategies(&self, profile: &Numbers) -> Value {
        let mut strategies = Vec::new();
        for (player, name) in self.players.iter().enumerate() {
            let sets = self
                .sets_of(player)
                .map(|set| (&set.name, self.mixes_at(set, profile)));
            strategies.push((name, Value::map(sets)));
        }
        Value::map(strategies)
    }

    fn mixes_at(&self, set: &Infoset, profile: &Numbers) -> Value {
        self.by_round(|round| Value::map(set.actions.iter().zip(self.mix(set, round, profile))))
    }

    /// The action, or the distribution if there are several.
    pub fn choice(set: &Infoset, mix: Vec<Real>) -> Value {
        let mut used = set
            .actions
            .iter()
            .zip(&mix)
            .filter(|(_, odds)| !is_zero(odds));
        match (used.next(), used.next()) {
            (Some((action, _)), None) => action.into(),
            _ => Value::map(set.actions.iter().zip(mix)),
        }
    }

    pub fn choice_text(
        &self,
        set: &Infoset,
        round: usize,
        profile: &Numbers,
        style: &Style,
    ) -> String {
        // An action is left out of the text only if its zero is exact.
        let mut mix = self.mix(set, round, profile);
        for odds in mix.iter_mut().filter(|odds| is_zero(odds)) {
            *odds = Rational::ZERO.into();
        }
        style.mix(
            &set.actions,
            mix.into_iter().map(|odds| style.shortened(odds)),
        )
    }

    /// The same through all the rounds: `Run in round 1; Repair in rounds 2–4`.
    pub fn plan_text(&self, set: &Infoset, profile: &Numbers, style: &Style) -> String {
        const SPELLS_SHOWN: usize = 4;
        let texts = (0..self.rounds()).map(|round| self.choice_text(set, round, profile, style));

        // A spell is a run of rounds with the same choice.
        let mut spells = Vec::new();
        let mut first = 1;
        for (length, text) in texts.dedup_with_count() {
            if !style.in_full && spells.len() == SPELLS_SHOWN {
                spells.push("…".into());
                break;
            }
            spells.push(if length == self.rounds() {
                text
            } else if length == 1 {
                format!("{text} in round {first}")
            } else {
                format!("{text} in rounds {first}–{}", first + length - 1)
            });
            first += length;
        }
        spells.join("; ")
    }

    /// At a stage of the first round, by player.
    pub fn values_at<'a>(
        &self,
        stage: usize,
        values: &'a Numbers,
    ) -> impl Iterator<Item = Real> + use<'a> {
        (stage * self.players.len()..(stage + 1) * self.players.len()).map(|at| values.at(at))
    }

    /// By state and player.
    pub fn values(&self, values: &Numbers) -> Value {
        let mut states = Vec::new();
        for (state, name) in self.names().iter().enumerate() {
            let values = self.values_at(self.root(state), values);
            states.push((name, Value::by_player(&self.players, values)));
        }
        Value::map(states)
    }

    /// A state's own name, or that of the first move at a later stage of it.
    pub fn stage_name(&self, stage: usize) -> &Label {
        if self.stationary().begins_state(stage) {
            &self.names()[self.state_of(stage)]
        } else {
            &self.sets()[self.sets_at(stage).start].name
        }
    }

    /// A row for each state, and for each move in turn within one: what is played there, and the values.
    pub fn print(&self, page: &mut Page, style: &Style, profile: &Numbers, values: &Numbers) {
        let mut header = vec!["state".into()];
        header.extend(self.players.iter().map(Label::to_string));
        header.push(self.value_heading(style));

        let count = self.stationary().count();
        let mut rows = Vec::new();
        for stage in 0..count.min(style.rows()) {
            let mut row = vec![self.stage_name(stage).to_string()];
            for player in 0..self.players.len() {
                row.push(self.stage_text(stage, player, profile, style));
            }
            row.push(
                self.values_at(stage, values)
                    .map(|value| worth(style, value))
                    .join(", "),
            );
            rows.push(row);
        }
        page.table(header, rows).rest(style.rows(), count, "");
    }

    /// What a player does at a stage. A set is named unless its name is the stage's.
    pub fn stage_text(
        &self,
        stage: usize,
        player: usize,
        profile: &Numbers,
        style: &Style,
    ) -> String {
        let sets = &self.sets()[self.sets_at(stage)];
        let mut plans = Vec::new();
        for set in sets.iter().filter(|set| set.player == player) {
            let plan = self.plan_text(set, profile, style);
            if set.name == *self.stage_name(stage) {
                plans.push(plan);
            } else {
                plans.push(format!("{}: {plan}", set.name));
            }
        }
        plans.join("; ")
    }

    pub fn value_heading(&self, style: &Style) -> String {
        let noun = if style.in_costs { "cost" } else { "value" };
        let plural = if self.players.len() > 1 { "s" } else { "" };
        let round = if self.horizon().is_some() {
            " in round 1"
        } else {
            ""
        };
        format!("{noun}{plural}{round}")
    }

    /// `discount 9/10, horizon 5`.
    pub fn terms(&self, style: &Style) -> String {
        let players = 0..self.players.len();
        let mut discounts =
            Vec::from_iter(players.map(|player| self.stationary().discount(player)));
        if discounts.iter().all_equal() {
            discounts.truncate(1);
        }
        let discounts = discounts
            .into_iter()
            .map(|discount| style.number(discount))
            .join(" and ");
        match self.horizon() {
            Some(rounds) => format!("discount {discounts}, horizon {rounds}"),
            None => format!("discount {discounts}"),
        }
    }
}

/// A value in a table, in the game's own units.
pub fn worth(style: &Style, value: Real) -> String {
    style.payoff(style.shortened(value))
}

fn is_zero(odds: &Real) -> bool {
    odds.as_rational()
        .map_or(odds.to_f64() == 0.0, Rational::is_zero)
}

/// Each method with its word and its name in a sentence.
const METHODS: [(Method, &str, &str); 10] = [
    (
        Method::BackwardInduction,
        "backward_induction",
        "backward induction",
    ),
    (
        Method::PolicyIteration,
        "policy_iteration",
        "policy iteration",
    ),
    (Method::ValueIteration, "value_iteration", "value iteration"),
    (Method::Shapley, "shapley", "Shapley's iteration"),
    (
        Method::Pollatschek,
        "pollatschek",
        "the safeguarded method of Pollatschek and Avi-Itzhak",
    ),
    (
        Method::Separable,
        "separable",
        "one table, since the game is separable",
    ),
    (
        Method::SingleController,
        "single_controller",
        "Lemke's algorithm, since one player controls the transitions",
    ),
    (
        Method::BestResponses,
        "best_responses",
        "best responses in turn",
    ),
    (Method::Homotopy, "homotopy", "the logit homotopy"),
    (Method::PureSearch, "branch_and_bound", "branch and bound"),
];

pub fn asked_method(call: &Call) -> Option<Method> {
    METHODS
        .iter()
        .find(|known| Some(known.1) == call.method())
        .map(|known| known.0)
}

/// A method's word, and its name in a sentence.
pub fn method_names(method: Method) -> (&'static str, &'static str) {
    METHODS
        .iter()
        .find(|known| known.0 == method)
        .map_or(("", ""), |known| (known.1, known.2))
}

pub fn with_accuracy(call: &Call, record: Record, solution: &Solution) -> Record {
    // A bound for the rounded game is none for the game as it was written.
    let record = match solution
        .error
        .filter(|_| !call.game().is_ok_and(|game| game.is_rounded()))
    {
        Some(_) if solution.is_exact() => record.with("error", Rational::ZERO),
        Some(error) => record.with("error", error),
        None => record,
    };
    let method = method_names(solution.method).0;
    record
        .with("iterations", solution.iterations)
        .with("exact", solution.is_exact())
        .with("method", method)
}

pub fn exactness(is_exact: bool, style: &Style) -> &'static str {
    if is_exact && !style.is_rounded {
        "exact"
    } else {
        "approximate"
    }
}

/// How the answer was found, and how good it is.
pub fn print_accuracy(page: &mut Page, style: &Style, solution: &Solution) {
    let quality = match solution.error {
        _ if solution.is_exact() || style.is_rounded => String::new(),
        Some(error) => format!(
            " Every value is proved to be within {} of the true one.",
            bound_text(error)
        ),
        None if solution.gain == 0.0 => {
            " No change of one move gains more than rounding hides.".into()
        }
        None => format!(
            " No change of one move gains more than {}.",
            bound_text(solution.gain)
        ),
    };
    page.gap().line(format!(
        "  Found by {}.{quality}",
        method_names(solution.method).1
    ));
    if !solution.converged {
        page.line(format!(
            "  The iteration stopped at its limit after {} steps, before it had converged.",
            solution.iterations
        ));
    }
}

/// Two digits, rounded up.
fn bound_text(bound: f64) -> String {
    if bound == 0.0 {
        "0".into()
    } else {
        format!("{:.1e}", bound * 1.05)
    }
}
