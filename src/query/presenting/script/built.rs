//! A game that has no rules, such as one from a file, written out as its table or its tree.

use std::fmt::Write;

use itertools::Itertools;

use super::values::{approximate, quoted};
use super::{Draft, Id, Script};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::eval::{Context, Game, Kind};
use crate::runtime::value::Value;
use crate::syntax::{self, is_plain_name};
use selten_game::tree::{Node, Tree};
use selten_game::{Label, Symbol, Table};
use selten_math::Rational;

/// A tree goes on in a new stage at this depth, so that its brackets nest within the limit.
const STAGE_DEPTH: usize = 40;

/// How the text starts while it is formatted.
const OPENING: &str = "game Saved";

/// The statement that defines the game as `id`.
pub fn game(script: &mut Script, game: &Game, id: Id) -> SourceResult<Draft> {
    let cx = script.cx;
    let players = game.players(cx)?;
    let mut writer = Writer {
        cx,
        game,
        players: &players,
        labels: Vec::new(),
        text: format!("{OPENING} {{\n"),
    };
    writer.players()?;
    let mut draft = Draft::default();
    draft.text("game ").name(id);
    if game.kind(cx)? != Kind::Table {
        writer.tree(&*game.tree(cx)?)?;
    } else {
        let table = game.table(cx)?;
        let has_headings = (0..players.len())
            .flat_map(|player| table.actions(player))
            .all(is_heading);
        if players.len() == 1 || !has_headings {
            // This text has holes, which the formatter cannot read, so it is laid out by hand.
            let steps = writer.listed_table(script, &table)?;
            draft
                .text(&writer.text[OPENING.len()..].replace("\nplayers", "\n  players"))
                .append(steps)
                .text("}");
            script.declared.extend(writer.labels);
            return Ok(draft);
        }
        writer.table(&table)?;
    }
    script.declared.extend(writer.labels);
    let source = cx
        .sources
        .add("the saved script", None, writer.text + "}\n");
    let formatted =
        syntax::format(&source).map_err(|errors| Diagnostic::new(&errors[0].message))?;
    draft.text(formatted[OPENING.len()..].trim_end());
    Ok(draft)
}

/// Whether it can head a row or a branch.
fn is_heading(label: &Label) -> bool {
    matches!(label, Label::Number(_) | Label::Truth(_) | Label::Text(_))
}

struct Writer<'a> {
    cx: &'a Context,
    game: &'a Game,
    players: &'a [Label],
    /// Those that were written without quotes.
    labels: Vec<Symbol>,
    text: String,
}

impl Writer<'_> {
    /// A label as the head of a row or a branch.
    fn head(&mut self, label: &Label) -> SourceResult<String> {
        match label {
            Label::Number(_) | Label::Truth(_) => Ok(label.to_string()),
            _ => self.name(&label.to_string()),
        }
    }

    fn heads(&mut self, labels: &[Label], separator: &str) -> SourceResult<String> {
        let heads: Vec<String> = labels.iter().map(|label| self.head(label)).try_collect()?;
        Ok(heads.join(separator))
    }

    /// The words of the language, and the variables that are written here, start with a small letter.
    fn name(&mut self, text: &str) -> SourceResult<String> {
        if text.starts_with(char::is_uppercase) && is_plain_name(text) {
            self.labels.push(Symbol::new(text));
            return Ok(text.into());
        }
        quoted(text)
    }

    fn player(&mut self, player: usize) -> SourceResult<String> {
        match &self.players[player] {
            Label::Member(family, index) => Ok(format!("{}[{index}]", self.name(family.as_str())?)),
            other => self.name(&other.to_string()),
        }
    }

    /// The members of a family stand together.
    fn players(&mut self) -> SourceResult<()> {
        let mut names = Vec::new();
        for group in self.players.chunk_by(is_same_family) {
            names.push(match (&group[0], &group[group.len() - 1]) {
                (Label::Member(family, first), Label::Member(_, last)) => {
                    format!("{}[{first}..{last}]", self.name(family.as_str())?)
                }
                (lone, _) => self.name(&lone.to_string())?,
            });
        }
        _ = writeln!(self.text, "players {}", names.join(", "));
        Ok(())
    }

    fn unit(&self) -> &'static str {
        if self.game.in_costs() {
            "cost"
        } else {
            "payoff"
        }
    }

    fn amount(&self, payoff: &Rational) -> Rational {
        if self.game.in_costs() {
            -payoff
        } else {
            payoff.clone()
        }
    }

    fn amounts<'a>(&self, payoffs: impl Iterator<Item = &'a Rational>) -> String {
        payoffs.map(|payoff| self.amount(payoff)).join(", ")
    }

    /// The last step of a game whose numbers were rounded. It pays nothing, and keeps the answers from being called exact.
    fn rounding_step(&mut self) -> SourceResult<String> {
        let player = self.player(0)?;
        Ok(format!(
            "{} {player} = {} - 1  # The numbers above are rounded.\n",
            self.unit(),
            approximate(&1)
        ))
    }

    /// The players after the first two move unseen, and their moves pick the table.
    fn table(&mut self, table: &Table) -> SourceResult<()> {
        for other in 2..self.players.len() {
            let player = self.player(other)?;
            let actions = self.heads(table.actions(other), ", ")?;
            _ = writeln!(
                self.text,
                "{player} chooses move{} in {{{actions}}} seen by nobody",
                other + 1
            );
        }
        for page in 0..table.stride(1) {
            let mut tests = Vec::new();
            for other in 2..self.players.len() {
                let action = self.head(&table.actions(other)[table.action_at(page, other)])?;
                tests.push(format!("move{} == {action}", other + 1));
            }
            if tests.is_empty() {
                self.page(table, page)?;
            } else {
                _ = writeln!(self.text, "if {} {{", tests.join(" and "));
                self.page(table, page)?;
                self.text.push_str("}\n");
            }
        }
        if self.game.is_rounded() {
            let step = self.rounding_step()?;
            self.text.push_str(&step);
        }
        Ok(())
    }

    fn page(&mut self, table: &Table, page: usize) -> SourceResult<()> {
        let columns = self.heads(table.actions(1), " | ")?;
        _ = writeln!(self.text, "{}s {{\n| {columns}", self.unit());
        for (row, action) in table.actions(0).iter().enumerate() {
            self.cx.control.check()?;
            let head = self.head(action)?;
            self.text.push_str(&head);
            for column in 0..table.actions(1).len() {
                let cell = row * table.stride(0) + column * table.stride(1) + page;
                self.cell(table, cell);
            }
            self.text.push('\n');
        }
        self.text.push_str("}\n");
        Ok(())
    }

    fn cell(&mut self, table: &Table, cell: usize) {
        for player in 0..self.players.len() {
            let separator = if player == 0 { " | " } else { ", " };
            let amount = self.amount(&table.payoffs(player)[cell]);
            _ = write!(self.text, "{separator}{amount}");
        }
    }

    /// For actions that can head no row, such as whole plans: each has a place, and the cells are one list.
    fn listed_table(&mut self, script: &mut Script, table: &Table) -> SourceResult<Draft> {
        let mut steps = Draft::default();
        let mut cell = Draft::default();
        steps.text("  simultaneously {\n");
        cell.text("1");
        for player in 0..self.players.len() {
            let offsets = (0..).map(|action: usize| action * table.stride(player));
            let offsets =
                script.expression(&Value::map(table.actions(player).iter().zip(offsets)))?;
            let offsets = script.define(&format!("offsets{}", player + 1), offsets);
            steps.text(&format!(
                "    {} chooses move{} in keys(",
                self.player(player)?,
                player + 1
            ));
            steps.name(offsets).text(")\n");
            cell.text(" + ")
                .name(offsets)
                .text(&format!("[move{}]", player + 1));
        }

        let mut cells = Draft::default();
        cells.text("[\n");
        for cell in 0..table.cells() {
            self.cx.tick()?;
            let amounts =
                self.amounts((0..self.players.len()).map(|player| &table.payoffs(player)[cell]));
            cells.text(&format!("  [{amounts}],\n"));
        }
        cells.text("]");
        let cells = script.define("cells", cells);
        steps
            .text(&format!("  }}\n  {} ", self.unit()))
            .name(cells)
            .text("[")
            .append(cell)
            .text("]\n");
        if self.game.is_rounded() {
            steps.text(&format!("  continue\n  {}", self.rounding_step()?));
        }
        Ok(steps)
    }

    /// Every move names its information set, so it does not matter who sees what.
    fn tree(&mut self, tree: &Tree) -> SourceResult<()> {
        let mut stages = Vec::new();
        self.subtree(tree, 0, 0, &mut stages)?;
        while let Some(node) = stages.pop() {
            _ = writeln!(self.text, "stage From{node} {{");
            self.subtree(tree, node, 0, &mut stages)?;
            self.text.push_str("}\n");
        }
        Ok(())
    }

    fn subtree(
        &mut self,
        tree: &Tree,
        node: usize,
        depth: usize,
        stages: &mut Vec<usize>,
    ) -> SourceResult<()> {
        self.cx.tick()?;
        let mut odds: &[Rational] = &[];
        let step = match tree.node(node) {
            Node::Leaf(payoffs) => {
                let step = format!("{} {}\n", self.unit(), self.amounts(payoffs.iter()));
                self.text.push_str(&step);
                return Ok(());
            }
            _ if depth == STAGE_DEPTH => {
                stages.push(node);
                _ = writeln!(self.text, "play From{node}");
                return Ok(());
            }
            Node::Chance(lottery) => {
                odds = &lottery.probabilities;
                "chance".into()
            }
            Node::Decision { player, infoset } => {
                let name = match tree.infoset_name(infoset) {
                    Label::Number(number) => number.to_string(),
                    other => quoted(&other.to_string())?,
                };
                format!("{} chooses at infoset {name}", self.player(player)?)
            }
        };
        _ = writeln!(self.text, "{step} {{");
        for (action, child) in tree.children(node).enumerate() {
            let head = self.head(&tree.branches(node)[action])?;
            let odds = odds
                .get(action)
                .map(|odds| format!(": {odds}"))
                .unwrap_or_default();
            _ = write!(self.text, "{head}{odds} -> ");
            self.subtree(tree, child, depth + 1, stages)?;
        }
        self.text.push_str("}\n");
        Ok(())
    }
}

fn is_same_family(a: &Label, b: &Label) -> bool {
    matches!((a, b), (Label::Member(a, _), Label::Member(b, _)) if a == b)
}
