//! Moves by players and by chance, types, and who sees them.

use super::scope::Role;
use super::{Checker, Type, constant};
use crate::diagnostic::Diagnostic;
use crate::runtime::ir::{self, Audience, ExprKind, Op, Target, Who};
use crate::runtime::value::Value;
use crate::source::Span;
use crate::syntax::ast::{self, Cells, ExprKind as Syntax, Menu, Name, StepKind};
use selten_game::Symbol;

impl Checker<'_> {
    /// An expression that must be one player.
    pub(super) fn player(&mut self, expr: &ast::Expr) -> ir::Expr {
        self.tell_members_apart();
        let players = self
            .game
            .as_ref()
            .and_then(|draft| draft.players.clone())
            .unwrap_or_default();
        match &expr.kind {
            Syntax::Name(name) if self.role(expr) == Some(Role::Family) => {
                let error = Diagnostic::new(format!("`{name}` is a family of players"));
                self.fail(
                    expr.span,
                    error.help(format!(
                        "`{name}[1]` is one member, and `{name}[i]` is every member"
                    )),
                )
                .0
            }
            // A player's name is never hidden by a top-level one, such as the game that an earlier script called so.
            Syntax::Name(name) | Syntax::Text(name)
                if players.contains(&name) && self.variable(name.clone()).is_none() =>
            {
                constant(name, expr.span)
            }
            Syntax::Name(name) if !self.is_variable(name.clone()) && !players.is_empty() => {
                let error = Diagnostic::new(format!("{name} is not a player of this game"));
                self.fail(expr.span, error.suggest(name.as_str(), players))
                    .0
            }
            _ => self.expect(expr, &Type::Label(None)),
        }
    }

    /// One player; or, for `Firm[i]` with a new name `i`, every member, and then `i` is declared.
    pub(super) fn who(&mut self, expr: &ast::Expr) -> Who {
        if let Syntax::Index(family, index) = &expr.kind
            && let (Syntax::Name(family), Syntax::Name(text)) = (&family.kind, &index.kind)
            && let Some(family) = self
                .variable(family.clone())
                .filter(|family| family.role == Role::Family)
                .map(|family| family.slot)
            && self.variable(text.clone()).is_none()
        {
            if self.scope.globals.contains_key(text) && text.as_str().chars().count() > 1 {
                let error = Diagnostic::new(format!(
                    "this would mean every member, although `{text}` is defined outside the game"
                ));
                self.report(error.at(index.span).help(format!(
                    "for that one member write `({text})`; for every member, an index such as `i`"
                )));
            }
            let index = self.declare(
                Name {
                    text: text.clone(),
                    span: index.span,
                },
                Type::Number,
                Role::EveryIndex,
            );
            return Who::Every { family, index };
        }
        Who::One(self.own_member(expr).unwrap_or_else(|| self.player(expr)))
    }

    /// `Firm[i]`, where `i` runs over every member. It tells no member from another.
    pub(super) fn own_member(&mut self, expr: &ast::Expr) -> Option<ir::Expr> {
        let Syntax::Index(family, index) = &expr.kind else {
            return None;
        };
        let Syntax::Name(name) = &family.kind else {
            return None;
        };
        if self.role(family) != Some(Role::Family) || self.role(index) != Some(Role::EveryIndex) {
            return None;
        }
        let family = self.lookup(name.clone(), family.span)?.0;
        let index = self.symmetric(index).0;
        Some(ir::Expr {
            kind: ExprKind::Index(Box::new(family), Box::new(index)),
            span: expr.span,
        })
    }

    pub(super) fn audience(&mut self, audience: Option<&[ast::Expr]>) -> Audience {
        let Some(audience) = audience else {
            return Audience::Everyone;
        };
        match audience {
            [
                ast::Expr {
                    kind: Syntax::Name(word),
                    ..
                },
            ] if word.as_str() == "everyone" => Audience::Everyone,
            [
                ast::Expr {
                    kind: Syntax::Name(word),
                    ..
                },
            ] if word.as_str() == "nobody" => Audience::Only(vec![]),
            _ => Audience::Only(
                audience
                    .iter()
                    .map(|viewer| self.in_block(|checker| checker.viewer(viewer)))
                    .collect(),
            ),
        }
    }

    /// A player, a family or a list of players.
    fn viewer(&mut self, expr: &ast::Expr) -> Who {
        match &expr.kind {
            Syntax::Name(name) if !self.is_variable(name.clone()) => self.who(expr),
            Syntax::Index(..) => self.who(expr),
            _ => Who::One(self.expression(expr).0),
        }
    }

    /// Declares the `x` of every `chooses x[k]` in these steps, so that it outlives them.
    pub(super) fn announce_indexed_moves(&mut self, steps: &[ast::Step]) {
        for step in steps {
            match &step.kind {
                StepKind::Move(inner) => self.announce_indexed_move(inner),
                StepKind::Simultaneously(body) | StepKind::For { body, .. } => {
                    self.announce_indexed_moves(body)
                }
                StepKind::If { yes, no, .. } => [yes, no]
                    .into_iter()
                    .for_each(|body| self.announce_indexed_moves(body)),
                _ => {}
            }
        }
    }

    fn announce_indexed_move(&mut self, step: &ast::Move) {
        match &step.menu {
            Menu::Branches(branches) => branches
                .iter()
                .for_each(|branch| self.announce_indexed_moves(&branch.body)),
            Menu::Kept {
                variable, indexes, ..
            } => {
                let floor = self.draft().stages.first_own_slot;
                let is_known = self
                    .variable(variable.text.clone())
                    .is_some_and(|known| known.role == Role::Moves && known.slot >= floor);
                if !indexes.is_empty() && !is_known {
                    let slot = self.declare_variable(variable.clone(), Type::Dynamic, Role::Moves);
                    self.emit(
                        Op::Let(
                            ir::Pattern::Slot(slot),
                            constant(Value::list([false; 0]), step.span),
                        ),
                        step.span,
                    );
                }
            }
        }
    }

    pub(super) fn lone_move(&mut self, step: &ast::Move) {
        self.announce_indexed_move(step);
        let (mut lowered, item) = self.any_move(step);
        if let (Some(Who::Every { .. }), Some(mover)) = (&lowered.mover, &step.mover) {
            let written = self.loader.sources.excerpt(mover.span);
            let error = Diagnostic::new(format!(
                "`{written}` means every member, but this does not say in which order they move"
            ));
            let help = "put it inside `simultaneously { … }`, or in a `for` over the indexes if they move in turn";
            self.report(error.at(mover.span).help(help));
        }
        self.keep(step, &mut lowered, item);
        let position = self.emit(Op::Moves(vec![lowered]), step.span);
        let Menu::Branches(branches) = &step.menu else {
            return;
        };
        let mut targets = Vec::new();
        let mut exits = Vec::new();
        for branch in branches {
            targets.push(((&branch.head.label).into(), self.here()));
            self.block(&branch.body);
            exits.push(self.emit(Op::Jump(0), step.span));
        }
        exits.into_iter().for_each(|exit| self.land(exit));
        if let Op::Moves(moves) = &mut self.draft().steps[position].op {
            moves[0].target = Target::Branches(targets);
        }
    }

    pub(super) fn simultaneously(&mut self, steps: &[ast::Step], span: Span) {
        self.draft().traits.hides = true;
        self.announce_indexed_moves(steps);
        let mut moves = Vec::new();
        for step in steps {
            match &step.kind {
                StepKind::Move(plain)
                    if plain.mover.is_some() && matches!(plain.menu, Menu::Kept { .. }) =>
                {
                    moves.push((&**plain, self.any_move(plain)));
                }
                _ => {
                    let error = Diagnostic::new(
                        "`simultaneously` holds only plain moves, one for each mover",
                    )
                    .at(step.span);
                    self.report(
                        error.help("write `Ann chooses x in {…}`; `Firm[i] chooses q[i] in …` is every member's move"),
                    );
                }
            }
        }
        let kept = moves.iter().filter_map(|(step, _)| match &step.menu {
            Menu::Kept {
                variable, indexes, ..
            } if indexes.is_empty() => Some((
                selten_game::Label::Text(variable.text.clone()),
                variable.span,
            )),
            _ => None,
        });
        self.require_distinct(kept.collect::<Vec<_>>(), "the name of a move");
        if steps.is_empty() {
            self.report(Diagnostic::new("`simultaneously` needs at least one move").at(span));
        }
        // No move can use another's variable, so they are declared only now.
        let keep = |(step, (mut lowered, item)): (&ast::Move, _)| {
            self.keep(step, &mut lowered, item);
            lowered
        };
        let moves = moves.into_iter().map(keep).collect();
        self.emit(
            Op::Moves(moves),
            Span {
                end: span.start + "simultaneously".len() as u32,
                ..span
            },
        );
    }

    /// The move, with a target that [`Checker::keep`] completes, and the type of what is chosen.
    fn any_move(&mut self, step: &ast::Move) -> (ir::Move, Type) {
        self.draft().traits.hides |= step.audience.is_some() || step.infoset.is_some();
        self.in_block(|checker| {
            let mover = step.mover.as_ref().map(|mover| checker.who(mover));
            let (options, item, indexes) = match &step.menu {
                Menu::Branches(branches) => {
                    (checker.branches(branches, step), Type::Dynamic, vec![])
                }
                Menu::Kept {
                    variable,
                    indexes,
                    options,
                } => {
                    let is_every = matches!(mover, Some(Who::Every { .. }));
                    // With a second index the moves are lists, which `sum` joins in order.
                    if indexes.len() != 1 {
                        checker.tell_members_apart();
                    }
                    if is_every
                        && !indexes
                            .iter()
                            .any(|index| checker.role(index) == Some(Role::EveryIndex))
                    {
                        let error =
                            Diagnostic::new("each member needs a place of their own for this move")
                                .at(variable.span);
                        checker.report(
                            error
                                .help(format!("index it as the family is: `{}[i]`", variable.text)),
                        );
                    }
                    let (options, found) = if mover.is_some() {
                        checker.expression(options)
                    } else {
                        checker.distribution(options)
                    };
                    let item = found.item();
                    let options = if mover.is_some() {
                        checker.require((options, found), &Type::list(Type::Dynamic))
                    } else {
                        options
                    };
                    (
                        options,
                        item,
                        indexes
                            .iter()
                            .map(|index| checker.symmetric(index).0)
                            .collect(),
                    )
                }
            };
            if let (None, Some(name)) = (&mover, &step.infoset) {
                checker.report(
                    Diagnostic::new("only a player's move is at an information set").at(name.span),
                );
            }
            let infoset = step.infoset.as_ref().map(|name| checker.declaring(name).0);
            let target = Target::Variable { slot: 0, indexes };
            let audience = checker.audience(step.audience.as_deref());
            (
                ir::Move {
                    mover,
                    options,
                    target,
                    audience,
                    infoset,
                    span: step.span,
                },
                item,
            )
        })
    }

    fn keep(&mut self, step: &ast::Move, lowered: &mut ir::Move, item: Type) {
        let (Menu::Kept { variable, .. }, Target::Variable { slot, indexes }) =
            (&step.menu, &mut lowered.target)
        else {
            return;
        };
        if indexes.is_empty() {
            *slot = self.declare_variable(variable.clone(), item, Role::Plain);
        } else if let Some(list) = self
            .frame()
            .variables
            .iter_mut()
            .rfind(|known| known.name == variable.text)
        {
            let found = Type::list(if indexes.len() == 1 {
                item
            } else {
                Type::Dynamic
            });
            list.found = if list.found.is_dynamic() {
                found
            } else {
                list.found.clone().join(found)
            };
            *slot = list.slot;
        }
    }

    /// The list of a player's branches, or the distribution over those of chance.
    fn branches(&mut self, branches: &[ast::Branch], step: &ast::Move) -> ir::Expr {
        let span = step.span;
        let is_chance = step.mover.is_none();
        self.require_distinct(
            branches
                .iter()
                .map(|branch| (branch.head.label.clone(), branch.head.span)),
            "a branch",
        );
        let heads: Vec<Value> = branches
            .iter()
            .map(|branch| self.declare_head(&branch.head))
            .collect();
        if let Some(odd) = branches
            .iter()
            .find(|branch| branch.probability.is_some() != is_chance)
        {
            let error = match is_chance {
                true => Diagnostic::new("a branch of chance needs its probability")
                    .help(format!("write `{}: 1/2 -> …`", odd.head.label)),
                false => Diagnostic::new("a player's branch has no probability")
                    .help("a random move is written `chance { … }`"),
            };
            return self.fail(odd.head.span, error).0;
        }
        if !is_chance {
            return constant(Value::list(heads), span);
        }
        let probabilities = branches.iter().flat_map(|branch| &branch.probability);
        let entries = heads
            .into_iter()
            .zip(probabilities)
            .map(|(head, odds)| (constant(head, span), self.expect(odds, &Type::Number)));
        ir::Expr {
            kind: ExprKind::Map {
                entries: entries.collect(),
                is_distribution: true,
            },
            span,
        }
    }

    pub(super) fn types(&mut self, owners: &[ast::Expr], distribution: &ast::Expr) -> Op {
        self.in_block(|checker| {
            let lowered: Vec<Who> = owners.iter().map(|owner| checker.who(owner)).collect();
            if owners.len() > 1
                && lowered
                    .iter()
                    .any(|owner| matches!(owner, Who::Every { .. }))
            {
                checker.report(
                    Diagnostic::new("a family's types are drawn in a step of their own")
                        .at(owners[0].span),
                );
            }
            let (distribution, found) = checker.distribution(distribution);
            for (position, owner) in owners.iter().enumerate() {
                let drawn = match (found.item(), owners.len()) {
                    (drawn, 1) => drawn,
                    (Type::Tuple(Some(parts)), count) if parts.len() == count => {
                        parts[position].clone()
                    }
                    _ => Type::Dynamic,
                };
                checker.note_type(Some(owner), drawn);
            }
            Op::Types {
                owners: lowered,
                distribution,
            }
        })
    }

    pub(super) fn prior(&mut self, owners: &[ast::Expr], table: &ast::Table, span: Span) -> Op {
        self.note_type(None, Type::Dynamic);
        let ir::Table {
            rows,
            columns,
            cells,
        } = self.table(table, |checker, cell| checker.expect(cell, &Type::Number));
        let mut entries = Vec::new();
        for (row, cells) in rows.iter().zip(cells) {
            let cells = match cells {
                Cells::Expressions(cells) => cells,
                Cells::Numbers(numbers) => (0..columns.len())
                    .map(|column| {
                        constant(
                            crate::runtime::rules::cell_value(numbers.cell(column)),
                            span,
                        )
                    })
                    .collect(),
            };
            entries.extend(
                columns
                    .iter()
                    .map(|column| constant(Value::tuple([row, column]), span))
                    .zip(cells),
            );
        }
        let keyword = Span {
            end: span.start + "prior".len() as u32,
            ..span
        };
        let distribution = ir::Expr {
            kind: ExprKind::Map {
                entries,
                is_distribution: true,
            },
            span: keyword,
        };
        Op::Types {
            owners: owners
                .iter()
                .map(|owner| Who::One(self.player(owner)))
                .collect(),
            distribution,
        }
    }

    fn note_type(&mut self, owner: Option<&ast::Expr>, drawn: Type) {
        let owner = owner.and_then(|owner| self.named_player(owner));
        self.draft().traits.hides = true;
        self.draft().types.push((owner, drawn));
    }

    /// The player or the family that an expression plainly names.
    fn named_player(&self, expr: &ast::Expr) -> Option<Symbol> {
        match &expr.kind {
            Syntax::Name(name) if self.variable(name.clone()).is_none() => Some(name.clone()),
            Syntax::Index(family, _) if self.role(family) == Some(Role::Family) => {
                if let Syntax::Name(name) = &family.kind {
                    Some(name.clone())
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    pub(super) fn type_drawn_for(&mut self, player: &ast::Expr) -> Type {
        let named = self.named_player(player);
        let draws = self
            .draft()
            .types
            .iter()
            .filter(|(owner, _)| owner.is_none() || named.is_none() || *owner == named);
        Type::join_all(draws.map(|(_, drawn)| drawn.clone()))
    }
}
