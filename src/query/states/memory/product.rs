//! The user's profile of automata, run together with the game, and how that reads in `explain` and `draw`.

use super::automata::{self, NO_MOVE, Player};
use crate::diagnostic::SourceResult;
use crate::diagnostic::listed;
use crate::picture::{self, Figure, Graph, require_legible};
use crate::query::common::phrase::header;
use crate::query::states::profiles::Given;
use crate::query::states::view::{self, View};
use crate::runtime::call::Call;
use crate::runtime::value::Page;
use crate::runtime::value::Record;
use crate::runtime::value::Style;
use crate::runtime::value::Value;
use itertools::Itertools;
use selten_game::Label;
use selten_game::repeated::Reach;
use selten_game::states::{Numbers, ProductGame};
use selten_math::Real;
use selten_solve::states::Solution;
use std::sync::Arc;

const MOST_DRAWN: usize = 30;

/// The most rounds of a history that are told.
const ROUNDS_SHOWN: usize = 6;

pub struct Product {
    pub view: Arc<View>,
    pub game: ProductGame,
    pub reach: Reach,
    /// By player: the names of the automaton's states, if they are worth telling.
    memories: Vec<Vec<Label>>,
}

impl Product {
    /// The `absent` player's strategy is not read.
    pub fn read(call: &Call, reach: Reach, absent: Option<usize>) -> SourceResult<Product> {
        call.require("profile", |profile| {
            Product::new(call, profile, reach, absent)
        })
    }

    fn new(
        call: &Call,
        profile: &Value,
        reach: Reach,
        absent: Option<usize>,
    ) -> SourceResult<Product> {
        let cx = &call.cx;
        let view = View::of(call)?;
        let mut strategies = super::super::profiles::strategies(cx, &view, profile)?;
        strategies.retain(|(player, _)| Some(*player) != absent);
        let (remembering, others): (Vec<_>, Vec<_>) = strategies
            .into_iter()
            .partition(|(_, strategy)| automata::is_automaton(strategy));
        let others = others
            .into_iter()
            .map(|(player, strategy)| (&view.players[player], strategy));
        let markov = Given::of(cx, &view, &Value::map(others))?;

        let table = automata::all_actions(&view)?;
        let mut players = Vec::new();
        for number in 0..view.players.len() {
            let automaton = remembering
                .iter()
                .find(|(own, _)| *own == number)
                .map(|(_, strategy)| strategy);
            let mut player = Player::new(cx, &view, &table, number, automaton, &markov)?;
            player.is_needed = Some(number) != absent;
            players.push(player);
        }
        let game = ProductGame::new(&view, &mut players, reach, call.control())?;

        if !markov.is_exact() || players.iter().any(|player| player.seat.has_rounded()) {
            call.note_rounding();
        }
        let memories = players.iter().map(Player::memories).collect();
        drop(players);
        Ok(Product {
            view,
            game,
            reach,
            memories,
        })
    }

    pub fn profile(&self) -> Numbers {
        Numbers::Exact(self.game.profile.clone())
    }

    /// What a player expects at the start, from the values of all players.
    pub fn at_start(&self, values: &Numbers, player: usize) -> Real {
        let players = self.view.players.len();
        let value = |stage| values.rational_at(stage * players + player);
        values.derived(self.game.at_start(value))
    }

    /// What a best response earns from the start.
    pub fn worth(&self, policy: &Solution) -> Real {
        let value = |stage| policy.values.rational_at(stage);
        policy.values.derived(self.game.at_start(value))
    }

    pub fn state(&self, stage: usize) -> &Label {
        let names = self.view.names();
        &names[self.game.situations[stage].stage % names.len()]
    }

    pub fn actions(&self, stage: usize, player: usize) -> &[Label] {
        automata::move_at(&self.view, self.game.situations[stage].stage, player)
            .map_or(&[], |set| &set.actions)
    }

    /// `Demand(2), with Row in the state Trusting and Col in the state Trusting`.
    pub fn place(&self, stage: usize) -> String {
        let mut states = Vec::new();
        for (player, &memory) in self.game.situations[stage].memories.iter().enumerate() {
            if let Some(name) = self.memories[player].get(memory) {
                states.push(format!("{} in the state {name}", self.view.players[player]));
            }
        }
        if states.is_empty() {
            return self.state(stage).to_string();
        }
        format!("{}, with {}", self.state(stage), listed(&states, "and"))
    }

    /// `Demand(2); Trusting, Trusting`.
    fn short_place(&self, stage: usize) -> String {
        let situation = &self.game.situations[stage];
        let names = self
            .memories
            .iter()
            .zip(&situation.memories)
            .filter_map(|(names, &memory)| names.get(memory));
        let mut parts = vec![self.state(stage).to_string(), names.into_iter().join(", ")];
        if self.view.horizon().is_some() {
            parts.push(format!(
                "round {}",
                situation.stage / self.view.names().len() + 1
            ));
        }
        parts.into_iter().filter(|part| !part.is_empty()).join("; ")
    }

    /// The rounds of a shortest history that leads to a stage, each as its state and its actions.
    pub fn history(&self, stage: usize) -> Vec<(Label, Label)> {
        let view = &self.view;
        let mut rounds = Vec::new();
        for (earlier, place) in self.game.history(stage) {
            let actions =
                automata::actions_in(view, earlier, view.stages().cells(earlier).start + place);
            let actions =
                actions.map(|action| action.cloned().unwrap_or_else(|| Label::text(NO_MOVE)));
            rounds.push((
                view.names()[earlier % view.names().len()].clone(),
                Label::Tuple(actions.collect()),
            ));
        }
        rounds
    }

    /// `(High, Low) in Demand(1)`, or `the start`.
    pub fn history_text(&self, stage: usize) -> String {
        let rounds = self.history(stage);
        let mut texts = Vec::from_iter(
            rounds
                .iter()
                .take(ROUNDS_SHOWN)
                .map(|(state, actions)| format!("{actions} in {state}")),
        );
        match rounds.len() {
            0 => texts.push("the start".into()),
            1..=ROUNDS_SHOWN => {}
            count => texts.push(format!("… ({count} rounds in all)")),
        }
        texts.join(", ")
    }

    fn played(&self, stage: usize, style: &Style) -> String {
        let movers =
            (0..self.view.players.len()).filter(|&player| !self.actions(stage, player).is_empty());
        let mut mixes = movers.map(|player| {
            style.mix(
                self.actions(stage, player),
                &self.game.profile[self.game.stages.moves(stage, player)],
            )
        });
        mixes.join(", ")
    }

    /// Gives the answer its working, from the profile's `values`, and its picture.
    pub fn worked(self: Arc<Self>, record: Record, values: Numbers) -> Record {
        let drawn = self.clone();
        record
            .drawn(move |_, style| drawn.figure(style))
            .explained(move |_, style| Ok(self.working(&values, style)))
    }

    fn working(&self, values: &Numbers, style: &Style) -> Page {
        let players = &self.view.players;
        let count = self.game.stages.count();

        // A deviation can be valued only if what it leads to was followed.
        let deviators = if self.reach == Reach::All {
            0..players.len()
        } else {
            0..0
        };
        let mut titles = header(["state; the automata's states", "they play", "worth"]);
        titles.extend(
            deviators
                .clone()
                .map(|player| format!("to {}, each action once", players[player])),
        );
        let mut rows = Vec::new();
        for stage in 0..count.min(style.rows()) {
            let worth = self
                .view
                .values_at(stage, values)
                .map(|value| view::worth(style, value))
                .join(", ");
            let mut row = vec![self.short_place(stage), self.played(stage, style), worth];
            row.extend(
                deviators
                    .clone()
                    .map(|player| self.action_worths(stage, player, values, style)),
            );
            rows.push(row);
        }

        let mut page = Page::default();
        page.line("Histories that leave the game and the automata in the same states are alike.");
        page.gap()
            .table(titles, rows)
            .rest(style.rows(), count, "states");
        page
    }

    fn action_worths(
        &self,
        stage: usize,
        player: usize,
        values: &Numbers,
        style: &Style,
    ) -> String {
        let stages = &self.game.stages;
        let others = stages.played(stage, &self.game.profile, Some(player));
        let mut texts = Vec::new();
        for (action, name) in self.actions(stage, player).iter().enumerate() {
            let step = action * stages.stride(stage, player);
            let worths = others.iter().map(|(cell, share)| {
                share * stages.worth(cell + step, player, |at| values.rational_at(at))
            });
            texts.push(format!(
                "{name}: {}",
                view::worth(style, values.derived(worths.sum()))
            ));
        }
        texts.join(", ")
    }

    /// The arrows that the profile follows are heavy.
    pub fn figure(&self, style: &Style) -> SourceResult<Figure> {
        let stages = &self.game.stages;
        require_legible(
            stages.count(),
            MOST_DRAWN,
            "states of the game and the automata together",
        )?;
        let nodes = (0..stages.count())
            .map(|stage| format!("{}: {}", self.short_place(stage), self.played(stage, style)));
        let mut arcs = Vec::new();
        for from in 0..stages.count() {
            let played = stages.played(from, &self.game.profile, None);
            let followed = Vec::from_iter(
                played
                    .iter()
                    .flat_map(|(cell, _)| stages.successors(*cell))
                    .map(|(next, _)| *next),
            );
            for next in stages.next_stages(from).unique() {
                arcs.push(picture::Arc {
                    from,
                    to: next as usize,
                    text: String::new(),
                    is_heavy: followed.contains(&next),
                });
            }
        }
        let start = (self.game.start.len() == 1).then_some(0);
        Ok(Figure::Graph(Graph {
            nodes: nodes.collect(),
            arcs,
            start,
        }))
    }
}
