//! Moves by players and by chance, and the draws of types.

use super::scope::Role;
use super::{Checker, Type, Typed, constant};
use crate::diagnostic::Diagnostic;
use crate::runtime::ir::{self, ExprKind, Op, Target, Who};
use crate::runtime::rules::cell_value;
use crate::runtime::value::Value;
use crate::source::Span;
use crate::syntax::ast::{self, Cells, Menu, Name, StepKind};

impl Checker<'_> {
    /// Declares the `x` of every `chooses x[k]` in these steps, so that it outlives them.
    pub(super) fn announce_indexed_moves(&mut self, steps: &[ast::Step]) {
        for step in steps {
            match &step.kind {
                StepKind::Move(inner) => self.announce_indexed_move(inner),
                StepKind::Simultaneously(body) | StepKind::For { body, .. } => {
                    self.announce_indexed_moves(body)
                }
                StepKind::If { yes, no, .. } => {
                    self.announce_indexed_moves(yes);
                    self.announce_indexed_moves(no);
                }
                _ => {}
            }
        }
    }

    fn announce_indexed_move(&mut self, step: &ast::Move) {
        match &step.menu {
            Menu::Branches(branches) => {
                for branch in branches {
                    self.announce_indexed_moves(&branch.body);
                }
            }
            Menu::Kept {
                variable, indexes, ..
            } => {
                // A stage starts a list of its own, and does not add to one from outside.
                let floor = self.draft().stages.first_own_slot;
                let known = self.variable(&variable.text);
                let is_known =
                    known.is_some_and(|known| known.role == Role::Moves && known.slot >= floor);
                if !indexes.is_empty() && !is_known {
                    let slot = self.declare_variable(variable, Type::Dynamic, Role::Moves);
                    let empty = constant(Value::list([false; 0]), step.span);
                    self.emit(Op::Let(ir::Pattern::Slot(slot), empty), step.span);
                }
            }
        }
    }

    pub(super) fn lone_move(&mut self, step: &ast::Move) {
        self.announce_indexed_move(step);
        let (mut lowered, item) = self.in_block(|checker| checker.any_move(step));
        if let (Some(Who::Every { .. }), Some(mover)) = (&lowered.mover, &step.mover) {
            let written = self.loader.sources.excerpt(mover.span);
            let message = format!(
                "`{written}` means every member, but this does not say in which order they move"
            );
            let help = "put it inside `simultaneously { … }`, or in a `for` over the indexes if they move in turn";
            self.report(Diagnostic::new(message).at(mover.span).help(help));
        }
        self.keep(step, &mut lowered, item);
        let position = self.emit(Op::Moves(vec![lowered]), step.span);
        let Menu::Branches(branches) = &step.menu else {
            return;
        };

        // The branches follow the move, and each ends with a jump past the others.
        let mut targets = Vec::new();
        let mut exits = Vec::new();
        for branch in branches {
            targets.push(((&branch.head.label).into(), self.here()));
            self.block(&branch.body);
            exits.push(self.emit(Op::Jump(0), step.span));
        }
        for exit in exits {
            self.land(exit);
        }
        if let Op::Moves(moves) = &mut self.draft().steps[position].op {
            moves[0].target = Target::Branches(targets);
        }
    }

    pub(super) fn simultaneously(&mut self, steps: &[ast::Step], span: Span) {
        self.draft().traits.hides = true;
        self.announce_indexed_moves(steps);
        if steps.is_empty() {
            self.report(Diagnostic::new("`simultaneously` needs at least one move").at(span));
        }

        let mut checked = Vec::new();
        let mut names = Vec::new();
        for step in steps {
            if let StepKind::Move(plain) = &step.kind
                && plain.mover.is_some()
                && let Menu::Kept {
                    variable, indexes, ..
                } = &plain.menu
            {
                checked.push((plain, self.in_block(|checker| checker.any_move(plain))));
                if indexes.is_empty() {
                    names.push(variable);
                }
            } else {
                let message = "`simultaneously` holds only plain moves";
                let help = "write `Ann chooses x in {…}`; `Firm[i] chooses q[i] in …` is every member's move";
                self.report(Diagnostic::new(message).at(step.span).help(help));
            }
        }
        self.require_distinct_names(names, "the name of a move");

        // No move can use another's variable, so they are declared only now.
        let mut moves = Vec::new();
        for (step, (mut lowered, item)) in checked {
            self.keep(step, &mut lowered, item);
            moves.push(lowered);
        }
        self.emit(Op::Moves(moves), span.of_first("simultaneously"));
    }

    /// The move, with a target that [`Checker::keep`] completes, and the type of what is chosen. It needs a block of
    /// its own, for the `i` of `Firm[i]`.
    fn any_move(&mut self, step: &ast::Move) -> (ir::Move, Type) {
        self.draft().traits.hides |= step.audience.is_some() || step.infoset.is_some();
        let mover = step.mover.as_ref().map(|mover| self.who(mover));
        let ((options, item), indexes) = match &step.menu {
            Menu::Branches(branches) => {
                ((self.branches(branches, step), Type::Dynamic), Vec::new())
            }
            Menu::Kept {
                variable,
                indexes,
                options,
            } => {
                if let Some(Who::Every { .. }) = mover {
                    self.require_place_for_each(variable, indexes);
                }
                (
                    self.options(options, mover.is_none()),
                    self.move_indexes(indexes, mover.is_none()),
                )
            }
        };
        if let (None, Some(name)) = (&mover, &step.infoset) {
            let error = Diagnostic::new("only a player's move is at an information set");
            self.report(error.at(name.span));
        }
        let lowered = ir::Move {
            mover,
            options,
            target: Target::Variable { slot: 0, indexes },
            infoset: step.infoset.as_ref().map(|name| self.declaring(name).0),
            audience: self.audience(step.audience.as_deref()),
            span: step.span,
        };
        (lowered, item)
    }

    fn require_place_for_each(&mut self, variable: &Name, indexes: &[ast::Expr]) {
        if !indexes
            .iter()
            .any(|index| self.role(index) == Some(Role::EveryIndex))
        {
            let error = Diagnostic::new("each member needs a place of their own for this move");
            let help = format!("index it as the family is: `{}[i]`", variable.text);
            self.report(error.at(variable.span).help(help));
        }
    }

    /// What a move chooses from, with the type of one option.
    fn options(&mut self, written: &ast::Expr, is_chance: bool) -> Typed {
        if is_chance {
            let (distribution, found) = self.distribution(written);
            return (distribution, found.item());
        }
        let (actions, found) = self.expression(written);
        let item = found.item();
        (
            self.require((actions, found), &Type::list(Type::Dynamic)),
            item,
        )
    }

    fn move_indexes(&mut self, indexes: &[ast::Expr], is_chance: bool) -> Vec<ir::Expr> {
        // With a second index the moves are lists, which `sum` joins in order. Chance's would pass for the members' own.
        if indexes.len() != usize::from(!is_chance) {
            self.tell_members_apart();
        }
        indexes
            .iter()
            .map(|index| self.symmetric(index).0)
            .collect()
    }

    /// Gives the move the slot of its variable: a new one, or that of the list that it adds to.
    fn keep(&mut self, step: &ast::Move, lowered: &mut ir::Move, item: Type) {
        let (Menu::Kept { variable, .. }, Target::Variable { slot, indexes }) =
            (&step.menu, &mut lowered.target)
        else {
            return;
        };
        if indexes.is_empty() {
            *slot = self.declare_variable(variable, item, Role::Plain);
            return;
        }
        let mut variables = self.frame().variables.iter_mut();
        if let Some(list) = variables.rfind(|known| known.name == variable.text) {
            let item = if indexes.len() == 1 {
                item
            } else {
                Type::Dynamic
            };
            list.found = match &list.found {
                Type::Dynamic => Type::list(item),
                earlier => earlier.join(&Type::list(item)),
            };
            *slot = list.slot;
        }
    }

    /// The list of a player's branches, or the distribution over those of chance.
    fn branches(&mut self, branches: &[ast::Branch], step: &ast::Move) -> ir::Expr {
        let span = step.span;
        let is_chance = step.mover.is_none();
        let heads = self.headings(branches.iter().map(|branch| &branch.head), "a branch");
        if let Some(odd) = branches
            .iter()
            .find(|branch| branch.probability.is_some() != is_chance)
        {
            let error = if is_chance {
                Diagnostic::new("a branch of chance needs its probability")
                    .help(format!("write `{}: 1/2 -> …`", odd.head.label))
            } else {
                Diagnostic::new("a player's branch has no probability")
                    .help("a random move is written `chance { … }`")
            };
            return self.fail(odd.head.span, error).0;
        }
        if !is_chance {
            return constant(Value::list(heads), span);
        }
        let probabilities = branches.iter().flat_map(|branch| &branch.probability);
        let mut entries = Vec::new();
        for (head, probability) in heads.into_iter().zip(probabilities) {
            entries.push((
                constant(head, span),
                self.expect(probability, &Type::Number),
            ));
        }
        lottery(entries, span)
    }

    /// The step `types`. It needs a block of its own, for the `i` of `Firm[i]`.
    pub(super) fn types(&mut self, owners: &[ast::Expr], distribution: &ast::Expr) -> Op {
        let lowered: Vec<Who> = owners.iter().map(|owner| self.who(owner)).collect();
        let has_family = lowered
            .iter()
            .any(|owner| matches!(owner, Who::Every { .. }));
        if has_family && owners.len() > 1 {
            let error = Diagnostic::new("a family's types are drawn in a step of their own");
            self.report(error.at(owners[0].span));
        }

        // With several owners, an outcome is a tuple of their types.
        let (distribution, found) = self.distribution(distribution);
        for (position, owner) in owners.iter().enumerate() {
            let drawn = match found.item() {
                drawn if owners.len() == 1 => drawn,
                Type::Tuple(Some(parts)) if parts.len() == owners.len() => parts[position].clone(),
                _ => Type::Dynamic,
            };
            self.note_type(Some(owner), drawn);
        }
        Op::Types {
            owners: lowered,
            distribution,
        }
    }

    /// A table of probabilities is the draw of a pair of types: its row and its column.
    pub(super) fn prior(&mut self, owners: &[ast::Expr], table: &ast::Table, span: Span) -> Op {
        self.note_type(None, Type::Dynamic);
        let table = self.table(table, |checker, cell| checker.expect(cell, &Type::Number));
        let mut entries = Vec::new();
        for (row, cells) in table.rows.iter().zip(table.cells) {
            let probabilities = match cells {
                Cells::Expressions(cells) => cells,
                Cells::Numbers(numbers) => (0..table.columns.len())
                    .map(|column| constant(cell_value(numbers.cell(column)), span))
                    .collect(),
            };
            for (column, probability) in table.columns.iter().zip(probabilities) {
                entries.push((constant(Value::tuple([row, column]), span), probability));
            }
        }
        let owners = owners.iter().map(|owner| Who::One(self.player(owner)));
        Op::Types {
            owners: owners.collect(),
            distribution: lottery(entries, span.of_first("prior")),
        }
    }

    fn note_type(&mut self, owner: Option<&ast::Expr>, drawn: Type) {
        let owner = owner.and_then(|owner| self.named_player(owner));
        self.draft().traits.hides = true;
        self.draft().types.push((owner.cloned(), drawn));
    }

    /// The type of `type(player)`: that of any draw that may be this player's.
    pub(super) fn type_drawn_for(&mut self, player: &ast::Expr) -> Type {
        let named = self.named_player(player);
        let draws = self.draft().types.iter();
        let draws = draws
            .filter(|(owner, _)| owner.is_none() || named.is_none() || owner.as_ref() == named);
        Type::join_all(draws.map(|(_, drawn)| drawn.clone()))
    }
}

fn lottery(entries: Vec<(ir::Expr, ir::Expr)>, span: Span) -> ir::Expr {
    let map = ExprKind::Map {
        entries,
        is_distribution: true,
    };
    map.spanning(span)
}
