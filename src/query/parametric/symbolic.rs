//! A game's payoffs and probabilities as functions of one parameter, read by playing its rules with a formula.

use super::Range;
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game, Kind};
use crate::runtime::rules::{Interpreter, Move, Options, Play, Visitor, walk};
use crate::runtime::value::{Map, Value};
use selten_game::continuous::PARAMETER;
use selten_game::tree::{ParametricTree, Tree};
use selten_game::{Symbol, Table};
use selten_math::Rational;
use selten_math::polynomial::{Formula, Quotient};

/// The same rules, with a variable for the parameter.
pub fn with_formula(cx: &Context, game: &Game, parameter: &Symbol) -> SourceResult<Game> {
    let formula = Formula::variable(PARAMETER).into();
    game.with_arguments(cx, &[(Some(parameter.clone()), formula)])
}

/// Says what to do instead, if the error is that the parameter reached more than payoffs and probabilities.
pub fn suggest_sweep(error: Diagnostic, game: &Game, parameter: &Symbol) -> Diagnostic {
    if error.status != Status::Symbolic {
        return error;
    }
    let name = bare_name(game);
    let note = format!(
        "`vary` needs {parameter} to reach only payoffs and probabilities, through + - * / and whole powers"
    );
    error.note(note).help(sweep("equilibria", name, parameter))
}

/// Without its arguments.
pub(super) fn bare_name(game: &Game) -> &str {
    game.name().split('(').next().unwrap_or_default()
}

/// Adds the way out to a limit.
pub(super) fn or_sweep(error: Diagnostic, call: &Call, parameter: &Symbol) -> Diagnostic {
    let name = call.game().map_or("", bare_name);
    match error.status {
        Status::Limit => error.help(sweep(&call.text(), name, parameter)),
        _ => error,
    }
}

fn sweep(query: &str, game: &str, parameter: &Symbol) -> String {
    format!(
        "a sweep works for any game: `[(x, ({query} of {game}({parameter} = x)).payoffs) for x in 0..1 step 1/10]`"
    )
}

/// Any finite game.
pub(super) fn finite(
    cx: &Context,
    game: &Game,
    parameter: &Symbol,
) -> SourceResult<ParametricTree> {
    let numbers = with_formula(cx, game, parameter)
        .and_then(|symbolic| numbers_by_node(cx, game, &symbolic, quotient))
        .map_err(|error| suggest_sweep(error, game, parameter))?;
    let tree = game.tree(cx)?;
    Ok(ParametricTree { tree, numbers })
}

/// The same, with the tree of a value inside the range at which no probability of chance happens to be 0.
pub(super) fn inside(cx: &Context, game: &Game, range: &Range) -> SourceResult<ParametricTree> {
    let numbers = finite(cx, game, &range.parameter)?.numbers;
    let mut value = range.to.clone();
    loop {
        cx.tick()?;
        value = (&range.from + value) / Rational::from(2);
        let is_special = |number: &Quotient| {
            !number.is_zero() && number.at(&value).is_none_or(|own| own.is_zero())
        };
        if !numbers.iter().flatten().any(is_special) {
            let fixed =
                game.with_arguments(cx, &[(Some(range.parameter.clone()), value.into())])?;
            return finite(cx, &fixed, &range.parameter);
        }
    }
}

fn quotient(number: &Value) -> SourceResult<Quotient> {
    let quotient = number.formula()?.as_quotient(PARAMETER);
    quotient.ok_or_else(|| number.unexpected("a number"))
}

type Reader<T> = fn(&Value) -> SourceResult<T>;

/// By node of a finite game's tree: a leaf's payoffs, or chance's probabilities, as they are in its `symbolic` twin.
pub fn numbers_by_node<T: Clone>(
    cx: &Context,
    game: &Game,
    symbolic: &Game,
    read: Reader<T>,
) -> SourceResult<Vec<Vec<T>>> {
    let tree = game.tree(cx)?;
    if game.kind(cx)? == Kind::Tree {
        let mut nodes = Nodes {
            tree: &tree,
            read,
            numbers: Vec::new(),
        };
        visit(cx, symbolic, &mut nodes)?;
        return Ok(nodes.numbers);
    }
    let mut numbers = vec![Vec::new(); tree.node_count()];
    for ((leaf, _), paid) in tree
        .leaves()
        .zip(payoffs_by_cell(cx, game, symbolic, read)?)
    {
        numbers[leaf] = paid;
    }
    Ok(numbers)
}

/// The same by cell and by player, for a table.
pub fn payoffs_by_cell<T: Clone>(
    cx: &Context,
    game: &Game,
    symbolic: &Game,
    read: Reader<T>,
) -> SourceResult<Vec<Vec<T>>> {
    let table = game.table(cx)?;
    let mut cells = Cells {
        table: &table,
        read,
        actions: vec![0; table.players().len()],
        payoffs: vec![Vec::new(); table.cells()],
    };
    visit(cx, symbolic, &mut cells)?;
    Ok(cells.payoffs)
}

fn visit(cx: &Context, symbolic: &Game, visitor: &mut dyn Visitor) -> SourceResult<()> {
    let interpreter = Interpreter::new(cx, symbolic)?;
    walk(&interpreter, interpreter.start(), visitor)
}

struct Cells<'a, T> {
    table: &'a Table,
    read: Reader<T>,
    /// By player, in the play that is being visited.
    actions: Vec<usize>,
    /// By cell, by player.
    payoffs: Vec<Vec<T>>,
}

impl<T> Visitor for Cells<'_, T> {
    fn chosen(&mut self, moves: &[Move], indexes: &[usize]) -> SourceResult<()> {
        for (one, &index) in moves.iter().zip(indexes) {
            let player = one.player.unwrap_or_default();
            let actions = self.table.actions(player);
            self.actions[player] = one.option(index).position_in(actions, "an action")?;
        }
        Ok(())
    }

    fn finish(&mut self, play: &Play, _: Option<&Map>) -> SourceResult<()> {
        let paid = play.payoffs().iter().map(self.read);
        self.payoffs[self.table.cell(&self.actions)] = paid.collect::<SourceResult<_>>()?;
        Ok(())
    }
}

struct Nodes<'a, T> {
    tree: &'a Tree,
    read: Reader<T>,
    /// By node so far: a leaf's payoffs, or chance's probabilities.
    numbers: Vec<Vec<T>>,
}

impl<T> Visitor for Nodes<'_, T> {
    fn enter(&mut self, one: &Move) -> SourceResult<Option<Vec<usize>>> {
        let node = self.numbers.len();
        self.numbers.push(match &one.options {
            Options::Lottery(odds) => odds.values().map(self.read).collect::<SourceResult<_>>()?,
            _ => Vec::new(),
        });

        // The options are visited in the tree's order, so that the nodes are too.
        let offered = one.labels()?;
        let mut order = Vec::new();
        for label in self.tree.branches(node) {
            order.push(Value::from(label).position_in(&offered, "an action")?);
        }
        Ok(Some(order))
    }

    fn finish(&mut self, play: &Play, _: Option<&Map>) -> SourceResult<()> {
        let paid = play.payoffs().iter().map(self.read);
        self.numbers.push(paid.collect::<SourceResult<_>>()?);
        Ok(())
    }
}
