//! Equilibria of a tree as a result: their fields, their table, and which profiles are among them.

use std::sync::Arc;

use super::equilibria::Asked;
use super::profiles::{
    interim, is_large, name_text, outcome, outcome_text, own_reach, plays, set_table, strategies,
};
use super::sets::{between_text, set_text};
use crate::diagnostic::{SourceResult, listed};
use crate::query::common::listing::Listed;
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_game::tree::Tree;
use selten_math::Rational;
use selten_solve::tree::Equilibria;
use selten_verify::tree::Concept;

/// So few equilibria are printed side by side, a row to a set, once a player has more sets than [`SETS_IN_A_CELL`].
const SIDE_BY_SIDE: usize = 5;
const SETS_IN_A_CELL: usize = 3;

/// The most convex sets that are put in words.
const TOLD: usize = 12;

pub struct Listing {
    pub game: Game,
    pub tree: Arc<Tree>,
    pub found: Equilibria,
    pub asked: Asked,
    /// Whether each entry has `interim`.
    pub by_type: bool,
}

impl Listing {
    fn profile(&self, entry: usize) -> &[Rational] {
        &self.found.list[entry].profile
    }

    /// By set: whether what is done there tells this entry from others.
    fn counted(&self, entry: usize) -> Vec<bool> {
        match self.asked.concept {
            Concept::SubgamePerfect => vec![true; self.tree.infoset_count()],
            _ => own_reach(&self.tree, self.profile(entry)),
        }
    }

    fn mix(&self, entry: usize, infoset: usize, style: &Style) -> String {
        style.mix(
            self.tree.actions(infoset),
            &self.profile(entry)[self.tree.moves(infoset)],
        )
    }

    fn play_text(&self, leaves: Vec<(usize, Rational)>, style: &Style) -> String {
        outcome_text(
            leaves
                .into_iter()
                .map(|(leaf, odds)| (self.tree.play(leaf), odds)),
            style,
        )
    }

    fn side_by_side(&self, style: &Style, page: &mut Page) -> SourceResult<()> {
        let players = Vec::from_iter(0..self.tree.players().len());
        let entries = 0..self.count();
        let counted: Vec<Vec<bool>> = entries.clone().map(|entry| self.counted(entry)).collect();
        let title = |entry: usize| {
            if self.count() == 1 {
                "plays".into()
            } else {
                format!("in {}", entry + 1)
            }
        };
        let cell = |infoset: usize, entry: usize| {
            if counted[entry][infoset] {
                self.mix(entry, infoset, style)
            } else {
                String::new()
            }
        };
        set_table(
            page,
            &self.tree,
            &players,
            entries.clone().map(title).collect(),
            style,
            &cell,
        )?;
        page.gap();
        for entry in entries {
            let which = if self.count() == 1 {
                String::new()
            } else {
                format!(" in {}", entry + 1)
            };
            let leaves = self.tree.outcome(self.profile(entry));
            let play = if leaves.len() <= 2 {
                format!(", from the play {}", self.play_text(leaves, style))
            } else {
                String::new()
            };
            page.line(format!(
                "  {}s{which}: {}{play}",
                style.unit(),
                style.payoffs(self.payoffs(entry))
            ));
        }
        Ok(())
    }

    fn tell_sets(&self, style: &Style, page: &mut Page) {
        let shown = if style.in_full { usize::MAX } else { TOLD };
        page.gap();
        for set in self.found.sets.iter().take(shown) {
            let numbers: Vec<usize> = set.iter().map(|corner| corner + 1).collect();
            let corners = match &numbers[..] {
                [a, b, c, ..] if set.len() > 8 && !style.in_full => {
                    format!("{a}, {b}, {c} and {} more", set.len() - 3)
                }
                _ => listed(&numbers, "and"),
            };
            let counted: Vec<Vec<bool>> = set.iter().map(|&corner| self.counted(corner)).collect();
            let profiles: Vec<&[Rational]> =
                set.iter().map(|&corner| self.profile(corner)).collect();
            let counts = |corner: usize, infoset: usize| counted[corner][infoset];
            let by_subgames = self.asked.concept == Concept::SubgamePerfect;
            match set_text(&self.tree, &profiles, &counts, style) {
                Some(words) if !self.asked.outcomes => {
                    page.line(format!("Between {corners}: {words}."))
                }
                _ => page.line(between_text(
                    &self.tree,
                    &corners,
                    &profiles,
                    &counts,
                    by_subgames,
                )),
            };
        }
        page.rest(shown, self.found.sets.len(), "sets");
    }

    fn tell_types(&self, style: &Style, page: &mut Page) {
        let by_type = |entry: usize| {
            interim(&self.tree, self.profile(entry))
                .into_iter()
                .flat_map(|(player, own)| own.into_iter().map(move |paid| (player, paid)))
        };
        let names =
            by_type(0).map(|(player, (own, _))| format!("{} {own}", self.tree.players()[player]));
        let header: Vec<String> = [String::new()].into_iter().chain(names).collect();
        let row = |entry: usize| {
            [(entry + 1).to_string()]
                .into_iter()
                .chain(by_type(entry).map(|(_, (_, paid))| style.payoff(paid)))
                .collect()
        };
        if style.in_full || header.len() <= 13 {
            page.gap()
                .line(format!("Each type's interim {}:", style.unit()))
                .table(header, (0..self.count().min(style.rows())).map(row));
        }
    }
}

impl Listed for Listing {
    fn count(&self) -> usize {
        self.found.list.len()
    }

    fn payoffs(&self, entry: usize) -> Vec<Value> {
        self.found.list[entry]
            .payoffs
            .iter()
            .map(Value::from)
            .collect()
    }

    fn component(&self, entry: usize) -> usize {
        self.found.list[entry].component
    }

    fn strategies(&self, _: &Context, entry: usize) -> SourceResult<Value> {
        strategies(&self.tree, self.profile(entry))
    }

    fn columns(&self, players: &[Label]) -> Vec<String> {
        if self.asked.outcomes {
            vec!["play".into()]
        } else {
            players.iter().map(Label::to_string).collect()
        }
    }

    /// Where there are many sets, those at which the first entries differ are told first.
    fn describe(&self, entry: usize, style: &Style) -> Vec<String> {
        let tree = &*self.tree;
        if self.asked.outcomes {
            return vec![self.play_text(tree.outcome(self.profile(entry)), style)];
        }
        let counted = self.counted(entry);
        let room = if style.in_full {
            usize::MAX
        } else {
            2 * SETS_IN_A_CELL
        };
        let mix = |entry: usize, infoset: usize| &self.profile(entry)[tree.moves(infoset)];
        let varies = |&infoset: &usize| {
            (1..self.count().min(style.rows())).any(|other| mix(other, infoset) != mix(0, infoset))
        };
        let strategy = |player: usize| {
            let sets = tree.infosets_of(player).filter(|&infoset| counted[infoset]);
            let count = tree.infosets_of(player).len();
            let told: Vec<usize> = sets
                .clone()
                .filter(|infoset| count <= room || varies(infoset))
                .take(room)
                .collect();
            let part = |&infoset: &usize| match self.mix(entry, infoset, style) {
                mix if count == 1 => mix,
                mix => format!("{}: {mix}", name_text(tree, infoset, style)),
            };
            told.iter()
                .map(part)
                .chain((told.len() < sets.count()).then(|| "…".into()))
                .collect::<Vec<_>>()
                .join("; ")
        };
        (0..tree.players().len()).map(strategy).collect()
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        self.asked.contains(
            cx,
            &self.game,
            &self.tree,
            profile,
            self.found.list.first().map(|first| &first.profile[..]),
        )
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let played = self.clone();
        let typed = self.clone();
        let mut record = record.lazy("outcome", move |cx| {
            outcome(
                cx,
                &played.game,
                plays(&played.tree, played.tree.outcome(played.profile(entry))),
            )
        });
        if self.by_type {
            record = record.lazy("interim", move |_| {
                let payoffs = interim(&typed.tree, typed.profile(entry)).into_iter();
                Ok(Value::map(payoffs.map(|(player, own)| {
                    (&typed.tree.players()[player], Value::map(own))
                })))
            });
        }
        if is_large(&self.tree) {
            record.on_request("strategies")
        } else {
            record
        }
    }

    fn body(
        &self,
        _: &Context,
        style: &Style,
        page: &mut Page,
        table: &dyn Fn(&mut Page),
    ) -> SourceResult<()> {
        let has_many_sets = (0..self.tree.players().len())
            .any(|player| self.tree.infosets_of(player).len() > SETS_IN_A_CELL);
        if has_many_sets && !self.asked.outcomes && (1..=SIDE_BY_SIDE).contains(&self.count()) {
            self.side_by_side(style, page)?;
        } else {
            table(page);
        }
        self.tell_sets(style, page);
        if self.by_type && self.tree.has_types() && self.count() > 0 {
            self.tell_types(style, page);
        }
        Ok(())
    }
}
