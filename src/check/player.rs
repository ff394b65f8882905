//! Players: naming them, and the expressions that stand for one, for every member of a family, or for an audience.

use super::scope::Role;
use super::{Checker, Type, constant};
use crate::diagnostic::Diagnostic;
use crate::runtime::ir::{self, Audience, ExprKind, Op, Who};
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Syntax, Name};
use selten_game::Symbol;

impl Checker<'_> {
    /// The step `players`.
    pub(super) fn players(&mut self, players: &[(Name, Option<ast::Expr>)], span: Span) -> Op {
        let names = players.iter().map(|(name, _)| name);
        let texts = names.clone().map(|name| name.text.clone()).collect();
        if self.draft().players.replace(texts).is_some() {
            let error = Diagnostic::new("the players are named once, at the start of the game");
            self.report(error.at(span));
        }
        self.require_distinct_names(names, "a player");

        // Only a lone family can be interchangeable.
        if !matches!(players, [(_, Some(_))]) {
            self.tell_members_apart();
        }

        let mut lowered = Vec::new();
        for (name, indexes) in players {
            self.add_label(&name.text);
            let mut family = None;
            if let Some(indexes) = indexes {
                let indexes = self.expect(indexes, &Type::list(Type::Number));
                let members = Type::list(Type::label(&name.text));
                family = Some((self.declare(name, members, Role::Family), indexes));
            } else if let Some(variable) = self.variable(&name.text) {
                let error =
                    Diagnostic::new(format!("`{}` is both a player and a variable", name.text));
                let error = error.label(variable.span, "the variable is defined here");
                self.report(error.at(name.span));
            }
            lowered.push((name.text.clone(), family));
        }
        Op::Players(lowered)
    }

    /// An expression that must be one player.
    pub(super) fn player(&mut self, expr: &ast::Expr) -> ir::Expr {
        self.tell_members_apart();
        let players = self
            .game
            .as_ref()
            .and_then(|draft| draft.players.as_deref());
        let players = players.unwrap_or_default();
        let error = match &expr.kind {
            Syntax::Name(name) if self.role(expr) == Some(Role::Family) => {
                let help = format!("`{name}[1]` is one member, and `{name}[i]` is every member");
                Diagnostic::new(format!("`{name}` is a family of players")).help(help)
            }
            // A player's name is never hidden by a top-level one, such as the game that an earlier script called so.
            Syntax::Name(name) | Syntax::Text(name)
                if players.contains(name) && self.variable(name).is_none() =>
            {
                return constant(name, expr.span);
            }
            Syntax::Name(name) if !self.is_variable(name) && !players.is_empty() => {
                let error = Diagnostic::new(format!("{name} is not a player of this game"));
                error.suggest(name.as_str(), players)
            }
            _ => return self.expect(expr, &Type::Label(None)),
        };
        self.fail(expr.span, error).0
    }

    /// One player; or, for `Firm[i]` with a new name `i`, every member, and then `i` is declared.
    pub(super) fn who(&mut self, expr: &ast::Expr) -> Who {
        match self.every_member(expr) {
            Some(every) => every,
            None => Who::One(self.member_or_player(expr)),
        }
    }

    fn every_member(&mut self, expr: &ast::Expr) -> Option<Who> {
        let Syntax::Index(family, index) = &expr.kind else {
            return None;
        };
        let family = self.variable(family.as_name()?)?;
        let text = index.as_name()?;
        if family.role != Role::Family || self.variable(text).is_some() {
            return None;
        }
        let family = family.slot;

        // A single letter is taken for an index, whatever else it names.
        if self.scope.globals.contains_key(text) && text.as_str().chars().count() > 1 {
            let message = format!(
                "this would mean every member, although `{text}` is defined outside the game"
            );
            let help = format!(
                "for that one member write `({text})`; for every member, an index such as `i`"
            );
            self.report(Diagnostic::new(message).at(index.span).help(help));
        }
        let name = Name::new(text.as_str(), index.span);
        let index = self.declare(&name, Type::Number, Role::EveryIndex);
        Some(Who::Every { family, index })
    }

    /// One player. `Firm[i]`, where `i` runs over every member, tells no member from another.
    pub(super) fn member_or_player(&mut self, expr: &ast::Expr) -> ir::Expr {
        if self.role(expr) == Some(Role::EveryMember) {
            return self.symmetric(expr).0;
        }
        if let Syntax::Index(family, index) = &expr.kind
            && self.is_any_member(expr)
            && let Some(name) = family.as_name()
            && let Some((family, _)) = self.lookup(name, family.span)
        {
            let index = self.symmetric(index).0;
            return ExprKind::Index(Box::new(family), Box::new(index)).spanning(expr.span);
        }
        self.player(expr)
    }

    /// The player or the family that an expression plainly names.
    pub(super) fn named_player<'e>(&self, expr: &'e ast::Expr) -> Option<&'e Symbol> {
        match &expr.kind {
            Syntax::Name(name) if self.variable(name).is_none() => Some(name),
            Syntax::Index(family, _) if self.role(family) == Some(Role::Family) => family.as_name(),
            _ => None,
        }
    }

    pub(super) fn audience(&mut self, audience: Option<&[ast::Expr]>) -> Audience {
        let Some(audience) = audience else {
            return Audience::Everyone;
        };
        if let [lone] = audience {
            match lone.as_name().map(Symbol::as_str) {
                Some("everyone") => return Audience::Everyone,
                Some("nobody") => return Audience::Only(Vec::new()),
                _ => {}
            }
        }
        let mut viewers = Vec::new();
        for viewer in audience {
            viewers.push(self.in_block(|checker| checker.viewer(viewer)));
        }
        Audience::Only(viewers)
    }

    /// A player, a family or a list of players.
    fn viewer(&mut self, expr: &ast::Expr) -> Who {
        match &expr.kind {
            Syntax::Name(name) if !self.is_variable(name) => self.who(expr),
            Syntax::Index(..) => self.who(expr),
            _ => Who::One(self.expression(expr).0),
        }
    }
}
