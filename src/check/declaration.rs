//! The steps that describe states, congestion and auctions, and the automata of repeated games.

use super::scope::Role;
use super::{Checker, Type, Typed, constant};
use crate::diagnostic::Diagnostic;
use crate::runtime::ir::{self, Declaration, ExprKind, Op};
use crate::source::Span;
use crate::syntax::ast::{self, Clause, Name, Pattern, StepKind};
use selten_game::Symbol;
use selten_game::auction::Format;

const AUCTION_OPTIONS: &[&str] = &["reserve", "units", "utility", "value", "bids"];

impl Checker<'_> {
    pub(super) fn declaration(&mut self, step: &ast::Step) {
        let span = step.span;
        let op = match &step.kind {
            StepKind::State {
                name,
                indexes,
                body,
            } => return self.state(name, indexes, body),
            StepKind::Transition(target) => Op::Transition(self.in_state(span).next_state(target)),
            StepKind::Transitions(table) => {
                Op::Transitions(self.in_state(span).table(table, Self::next_state))
            }
            StepKind::Discount(rates) => {
                let rates: Vec<_> = rates.iter().map(|rate| self.expression(rate).0).collect();
                let rates = match <[_; 1]>::try_from(rates) {
                    Ok([lone]) => lone,
                    Err(rates) => ExprKind::Tuple(rates).spanning(span),
                };
                self.about_states(Declaration::Discount(rates), span)
            }
            StepKind::Horizon(rounds) => {
                let rounds = self.expect(rounds, &Type::Number);
                self.about_states(Declaration::Horizon(rounds), span)
            }
            StepKind::Start(state) => {
                let state = self.distribution(state).0;
                self.about_states(Declaration::Start(state), span)
            }
            StepKind::Auction { format, options } => {
                Op::Declare(Box::new(self.auction(format, options)))
            }
            other => {
                let Some(declaration) = self.in_block(|checker| checker.congestion(other)) else {
                    return;
                };
                let traits = &mut self.draft().traits;
                traits.has_congestion = true;
                traits.has_costs = true;
                Op::Declare(Box::new(declaration))
            }
        };
        self.emit(op, span);
    }

    fn about_states(&mut self, declaration: Declaration, span: Span) -> Op {
        if self.draft().is_in_state {
            self.report(
                Diagnostic::new(
                    "this step is about the whole game, so it stands outside the states",
                )
                .at(span),
            );
        }
        self.draft().traits.has_states = true;
        Op::Declare(Box::new(declaration))
    }

    fn in_state(&mut self, span: Span) -> &mut Self {
        if !self.draft().is_in_state && self.draft().stages.first_own_slot == 0 {
            let error = Diagnostic::new(
                "a transition leads from one state to another, so it stands inside a `state`",
            );
            self.report(error.at(span));
        }
        self
    }

    /// A state, `end`, or a distribution over them.
    fn next_state(&mut self, target: &ast::Expr) -> ir::Expr {
        self.add_label(&Symbol::new("end"));
        self.distribution(target).0
    }

    /// Declares a state or a family of them, and returns the names of its indexes.
    fn declare_state<'c>(&mut self, name: &Name, clauses: &'c [Clause]) -> Vec<&'c Name> {
        self.add_label(&name.text);
        if !clauses.is_empty() {
            self.scope.families.insert(name.text.clone());
        }
        let names = clauses.iter().filter_map(|clause| match clause {
            Clause::For(Pattern::Name(name), _) => Some(name),
            _ => None,
        });
        names.collect()
    }

    fn state(&mut self, name: &Name, clauses: &[Clause], body: &[ast::Step]) {
        let span = name.span;
        let names = self.declare_state(name, clauses);

        // The members are a comprehension, with a tuple of indexes for each state.
        let mut types = Vec::new();
        let (members, _) = self.comprehension(clauses, |checker| {
            let mut parts = Vec::new();
            for index in &names {
                let (part, found) = checker.name(&index.text, index.span);
                parts.push(part);
                types.push(found);
            }
            (None, (ExprKind::Tuple(parts).spanning(span), Type::Dynamic))
        });

        self.in_block(|checker| {
            let mut indexes = Vec::new();
            for (index, found) in names.iter().zip(types) {
                indexes.push(checker.declare_variable(index, found, Role::Plain));
            }

            // The declaration is followed by a jump over the body, and then by the body.
            let states = Declaration::States {
                name: name.text.clone(),
                indexes,
                members,
                entry: checker.here() + 2,
            };
            let op = checker.about_states(states, span);
            checker.emit(op, span);
            let skip = checker.emit(Op::Jump(0), span);
            let outer = std::mem::replace(&mut checker.draft().is_in_state, true);
            checker.block(body);
            checker.draft().is_in_state = outer;
            checker.emit(Op::Return, span);
            checker.land(skip);
        });
    }

    fn congestion(&mut self, step: &StepKind) -> Option<Declaration> {
        Some(match step {
            StepKind::Resources(resources) => {
                self.require_distinct_heads(resources.iter().map(|(head, _)| head), "a resource");
                let mut costs = Vec::new();
                for (head, cost) in resources {
                    costs.push((self.declare_head(head), self.cost_of_load(cost)));
                }
                Declaration::Resources(costs)
            }
            StepKind::Network(edges) => {
                Declaration::Network(edges.iter().map(|edge| self.edge(edge)).collect())
            }
            StepKind::Uses { user, choices } => Declaration::Uses {
                user: self.who(user),
                choices: self.expression(choices).0,
            },
            StepKind::Travels {
                traveller,
                from,
                to,
            } => Declaration::Travels {
                traveller: self.who(traveller),
                from: self.place(from),
                to: self.place(to),
            },
            StepKind::Flow { amount, from, to } => Declaration::Flow {
                amount: self.expect(amount, &Type::Number),
                from: self.place(from),
                to: self.place(to),
            },
            _ => return None,
        })
    }

    /// A node of the network. No top-level name hides one.
    fn place(&mut self, expr: &ast::Expr) -> ir::Expr {
        match &expr.kind {
            ast::ExprKind::Name(name) if self.is_label(name) && self.variable(name).is_none() => {
                constant(name, expr.span)
            }
            _ => self.expression(expr).0,
        }
    }

    fn edge(&mut self, edge: &ast::Edge) -> ir::Edge {
        ir::Edge {
            name: edge.name.as_ref().map(|name| self.declare_head(name)),
            from: self.declare_head(&edge.from),
            to: self.declare_head(&edge.to),
            cost: self.cost_of_load(&edge.cost),
        }
    }

    /// A cost is a function of `load`, without saying so.
    fn cost_of_load(&mut self, cost: &ast::Expr) -> ir::Expr {
        let load = Name::new("load", cost.span);
        let text = self.loader.sources.excerpt(cost.span);
        let (function, _) = self.function(text, &[load], cost.span, |checker| {
            (checker.expect(cost, &Type::Number), Type::Number)
        });
        function
    }

    fn auction(&mut self, format: &ast::Expr, options: &[(Name, ast::Expr)]) -> Declaration {
        let traits = &mut self.draft().traits;
        traits.has_payoffs = true;
        traits.hides = true;
        traits.has_auction |= !options.iter().any(|(name, _)| name.text == *"bids");
        self.require_distinct_names(options.iter().map(|(name, _)| name), "given");
        let format = self.option_word(format, &Format::NAMES.map(|known| known.0));
        let mut lowered = Vec::new();
        for (name, value) in options {
            let wanted = match name.text.as_str() {
                "reserve" | "units" => Type::Number,
                "utility" => Type::Function(None),
                "value" => Type::Dynamic,
                "bids" => Type::list(Type::Number),
                other => {
                    let error = Diagnostic::new(format!("`auction` has no option `{other}`"));
                    self.fail(name.span, error.suggest(other, AUCTION_OPTIONS))
                        .1
                }
            };
            lowered.push((name.text.clone(), self.expect(value, &wanted)));
        }
        Declaration::Auction {
            format,
            options: lowered,
        }
    }

    pub(super) fn strategy(&mut self, strategy: &ast::Definition<Vec<ast::Line>>) -> Typed {
        let span = strategy.name.span;
        let lines = &strategy.body;
        if lines.is_empty() {
            let error = Diagnostic::new("a strategy needs a line: `State: action -> next state`");
            self.report(error.at(span));
        }

        // All states are declared first, since a line may lead to a later one.
        let mut indexes = Vec::new();
        for line in lines {
            indexes.push(self.declare_state(&line.state, &line.indexes));
        }
        // A script's own `now` wins. The state then has a name that cannot be written.
        let now = Symbol::new("now");
        let is_action = lines.iter().any(|line| line.action.as_name() == Some(&now));
        let is_taken = is_action || self.is_variable(&now) || self.is_label(&now);
        let (definition, parameters) = self.definition(strategy, |checker| {
            let is_taken = is_taken || checker.is_variable(&now);
            let state = Name::new(if is_taken { "" } else { "now" }, span);
            let lines = lines.iter().zip(&indexes);
            lines
                .map(|(line, indexes)| checker.line(line, indexes, &state))
                .collect()
        });
        (
            ExprKind::Strategy(definition).spanning(span),
            Type::Strategy(parameters),
        )
    }

    /// A function from the game's state to the list of the line's states.
    fn line(&mut self, line: &ast::Line, indexes: &[&Name], now: &Name) -> ir::Expr {
        let span = line.state.span;
        let (function, _) =
            self.function(String::new(), std::slice::from_ref(now), span, |checker| {
                let (states, found) = checker.comprehension(&line.indexes, |checker| {
                    (
                        None,
                        (checker.automaton_state(line, indexes), Type::Dynamic),
                    )
                });
                (
                    ExprKind::Comprehension(Box::new(states)).spanning(span),
                    found,
                )
            });
        function
    }

    /// The tuple `(state, action, (own, other, last) => next state)`.
    fn automaton_state(&mut self, line: &ast::Line, indexes: &[&Name]) -> ir::Expr {
        let span = line.state.span;
        let mut state = constant(&line.state.text, span);
        if !indexes.is_empty() {
            let arguments = indexes
                .iter()
                .map(|index| (None, self.name(&index.text, index.span).0));
            state = ExprKind::call(state, arguments.collect()).spanning(span);
        }
        let (action, _) = match line.action.kind {
            ast::ExprKind::Name(_) => self.declaring(&line.action),
            _ => self.distribution(&line.action),
        };
        let moves = ["own", "other", "last"].map(|name| Name::new(name, span));
        let text = self.loader.sources.excerpt(line.next.span);
        let (next, _) = self.function(text, &moves, line.next.span, |checker| {
            checker.distribution(&line.next)
        });
        ExprKind::Tuple(vec![state, action, next]).spanning(span)
    }
}
