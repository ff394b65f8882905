//! Equilibria of a tree as a result: their fields, their table, and which profiles are among them.

use std::sync::Arc;

use super::asked::Asked;
use super::profiles::{
    interim, is_large, name_text, outcome, outcome_text, own_reach, plays, set_table, strategies,
};
use super::sets::Corners;
use crate::diagnostic::SourceResult;
use crate::query::common::listing::{Listing, Sections, corner_numbers};
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_game::tree::Tree;
use selten_math::Rational;
use selten_solve::set::{EquilibriumSet, Piece};
use selten_verify::equilibrium::tree::BehaviourProfile;
use selten_verify::tree::Concept;

/// So few equilibria are printed side by side, a row to a set, once a player has more sets than [`SETS_IN_A_CELL`].
const SIDE_BY_SIDE: usize = 5;
const SETS_IN_A_CELL: usize = 3;

/// The most types whose interim payoffs are printed.
const MOST_TYPES: usize = 12;

pub struct Listed {
    pub game: Game,
    pub tree: Arc<Tree>,
    pub set: EquilibriumSet<BehaviourProfile>,
    pub asked: Asked,
    /// Whether each entry has `interim`.
    pub by_type: bool,
}

impl Listed {
    fn profile(&self, entry: usize) -> &[Rational] {
        &self.set.corners[entry].profile
    }

    /// By information set: whether what is done there tells this profile from others.
    fn counted(&self, profile: &[Rational]) -> Vec<bool> {
        match self.asked.concept {
            Concept::SubgamePerfect => vec![true; self.tree.infoset_count()],
            _ => own_reach(&self.tree, profile),
        }
    }

    fn mix(&self, profile: &[Rational], infoset: usize, style: &Style) -> String {
        style.mix(
            self.tree.actions(infoset),
            &profile[self.tree.moves(infoset)],
        )
    }

    fn play_text(&self, leaves: Vec<(usize, Rational)>, style: &Style) -> String {
        let plays = leaves
            .into_iter()
            .map(|(leaf, odds)| (self.tree.play(leaf), odds));
        outcome_text(plays, style)
    }

    /// Whether the rows that are shown differ at an information set.
    fn varies(&self, infoset: usize, style: &Style) -> bool {
        let moves = self.tree.moves(infoset);
        let first = &self.profile(0)[moves.clone()];
        let mut shown = self.set.corners.iter().take(style.rows());
        shown.any(|other| other.profile[moves.clone()] != *first)
    }

    /// Of a player with many information sets, only those at which the rows differ are told.
    fn strategy_text(
        &self,
        profile: &[Rational],
        counted: &[bool],
        player: usize,
        style: &Style,
    ) -> String {
        let room = if style.in_full {
            usize::MAX
        } else {
            2 * SETS_IN_A_CELL
        };
        let count = self.tree.infosets_of(player).len();
        let mut parts = Vec::new();
        let mut is_abridged = false;
        for infoset in self.tree.infosets_of(player).filter(|&own| counted[own]) {
            if parts.len() == room || (count > room && !self.varies(infoset, style)) {
                is_abridged = true;
            } else if count == 1 {
                parts.push(self.mix(profile, infoset, style));
            } else {
                let name = name_text(&self.tree, infoset, style);
                parts.push(format!("{name}: {}", self.mix(profile, infoset, style)));
            }
        }
        if is_abridged {
            parts.push("…".into());
        }
        parts.join("; ")
    }

    fn print_side_by_side(&self, style: &Style, page: &mut Page) -> SourceResult<()> {
        let corners = &self.set.corners;
        let players = Vec::from_iter(0..self.tree.players().len());
        let counted = Vec::from_iter(corners.iter().map(|corner| self.counted(&corner.profile)));
        let titles = match corners.len() {
            1 => vec!["plays".into()],
            count => (1..=count).map(|number| format!("in {number}")).collect(),
        };
        set_table(
            page,
            &self.tree,
            &players,
            titles,
            style,
            &|infoset, entry| {
                if counted[entry][infoset] {
                    self.mix(self.profile(entry), infoset, style)
                } else {
                    String::new()
                }
            },
        )?;

        // What each pays, and its play if that is short.
        page.gap();
        for (corner, number) in corners.iter().zip(1..) {
            let mut line = format!("  {}s", style.unit());
            if corners.len() > 1 {
                line += &format!(" in {number}");
            }
            line += &format!(": {}", style.payoffs(&corner.payoffs));
            let leaves = self.tree.outcome(&corner.profile);
            if leaves.len() <= 2 {
                line += &format!(", from the play {}", self.play_text(leaves, style));
            }
            page.line(line);
        }
        Ok(())
    }

    fn print_interim(&self, style: &Style, page: &mut Page) {
        let mut header = vec![String::new()];
        for (player, types) in interim(&self.tree, self.profile(0)) {
            let name = &self.tree.players()[player];
            header.extend(types.into_iter().map(|(own, _)| format!("{name} {own}")));
        }
        if header.len() > 1 + MOST_TYPES && !style.in_full {
            return;
        }

        let mut rows = Vec::new();
        for entry in 0..self.set.corners.len().min(style.rows()) {
            let mut row = vec![(entry + 1).to_string()];
            for (_, types) in interim(&self.tree, self.profile(entry)) {
                row.extend(types.into_iter().map(|(_, paid)| style.payoff(paid)));
            }
            rows.push(row);
        }
        page.gap()
            .line(format!("Each type's interim {}:", style.unit()))
            .table(header, rows);
    }
}

impl Listing for Listed {
    type Profile = BehaviourProfile;

    fn set(&self) -> &EquilibriumSet<BehaviourProfile> {
        &self.set
    }

    fn payoffs(&self, corner: &BehaviourProfile) -> Vec<Value> {
        corner.payoffs.iter().map(Value::from).collect()
    }

    fn strategies(&self, _: &Context, corner: &BehaviourProfile) -> SourceResult<Value> {
        strategies(&self.tree, &corner.profile)
    }

    fn columns(&self, players: &[Label]) -> Vec<String> {
        if self.asked.outcomes {
            vec!["play".into()]
        } else {
            players.iter().map(Label::to_string).collect()
        }
    }

    fn describe(&self, corner: &BehaviourProfile, style: &Style) -> Vec<String> {
        if self.asked.outcomes {
            return vec![self.play_text(self.tree.outcome(&corner.profile), style)];
        }
        let counted = self.counted(&corner.profile);
        (0..self.tree.players().len())
            .map(|player| self.strategy_text(&corner.profile, &counted, player, style))
            .collect()
    }

    fn describe_piece(&self, piece: &Piece, style: &Style) -> Option<String> {
        let profiles = Vec::from_iter(piece.corners.iter().map(|&corner| self.profile(corner)));
        let corners = Corners {
            tree: &self.tree,
            counted: profiles
                .iter()
                .map(|profile| self.counted(profile))
                .collect(),
            profiles,
            numbers: corner_numbers(piece, style),
        };
        if !self.asked.outcomes
            && let Some(text) = corners.product_text(style)
        {
            return Some(text);
        }
        Some(corners.mixture_text(self.asked.concept == Concept::SubgamePerfect))
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let first = self.set.corners.first().map(|first| &first.profile[..]);
        self.asked
            .contains(cx, &self.game, &self.tree, profile, first)
    }

    fn extend(self: Arc<Self>, entry: usize, mut record: Record) -> Record {
        let listed = self.clone();
        record = record.lazy("outcome", move |cx| {
            let leaves = listed.tree.outcome(listed.profile(entry));
            outcome(cx, &listed.game, plays(&listed.tree, leaves))
        });
        if is_large(&self.tree) {
            record = record.on_request("strategies");
        }
        if self.by_type {
            record = record.lazy("interim", move |_| {
                let players = self.tree.players();
                let payoffs = interim(&self.tree, self.profile(entry)).into_iter();
                Ok(Value::map(
                    payoffs.map(|(player, own)| (&players[player], Value::map(own))),
                ))
            });
        }
        record
    }

    fn body(&self, _: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        let count = self.set.corners.len();
        let mut players = 0..self.tree.players().len();
        let has_many_sets =
            players.any(|player| self.tree.infosets_of(player).len() > SETS_IN_A_CELL);
        if has_many_sets && !self.asked.outcomes && (1..=SIDE_BY_SIDE).contains(&count) {
            self.print_side_by_side(usual.style, page)?;
        } else {
            usual.corners(page);
        }
        usual.pieces(page);
        if self.by_type && self.tree.has_types() && count > 0 {
            self.print_interim(usual.style, page);
        }
        Ok(())
    }
}
