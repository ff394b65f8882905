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
    match game.kind(cx)? {
        Kind::Tree => tree(cx, game, parameter),
        _ => table(cx, game, parameter),
    }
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

/// The tree of a game that is a table.
fn table(cx: &Context, game: &Game, parameter: &Symbol) -> SourceResult<ParametricTree> {
    let table = game.table(cx)?;
    let mut cells = Cells {
        table: &table,
        actions: vec![0; table.players().len()],
        payoffs: vec![Vec::new(); table.cells()],
    };
    visit(cx, game, parameter, &mut cells)?;
    Ok(ParametricTree::with_payoffs(game.tree(cx)?, cells.payoffs))
}

/// The tree of a game that is one.
fn tree(cx: &Context, game: &Game, parameter: &Symbol) -> SourceResult<ParametricTree> {
    let tree = game.tree(cx)?;
    let mut nodes = Nodes {
        tree: &tree,
        numbers: Vec::new(),
    };
    visit(cx, game, parameter, &mut nodes)?;
    let numbers = nodes.numbers;
    Ok(ParametricTree { tree, numbers })
}

fn visit(
    cx: &Context,
    game: &Game,
    parameter: &Symbol,
    visitor: &mut dyn Visitor,
) -> SourceResult<()> {
    let symbolic = with_formula(cx, game, parameter)?;
    Interpreter::new(cx, &symbolic)
        .and_then(|interpreter| walk(&interpreter, interpreter.start(), visitor))
        .map_err(|error| suggest_sweep(error, game, parameter))
}

fn quotients<'a>(numbers: impl IntoIterator<Item = &'a Value>) -> SourceResult<Vec<Quotient>> {
    let mut quotients = Vec::new();
    for number in numbers {
        let quotient = number.formula()?.as_quotient(PARAMETER);
        quotients.push(quotient.ok_or_else(|| number.unexpected("a number"))?);
    }
    Ok(quotients)
}

struct Cells<'a> {
    table: &'a Table,
    /// By player, in the play that is being visited.
    actions: Vec<usize>,
    /// By cell, by player.
    payoffs: Vec<Vec<Quotient>>,
}

impl Visitor for Cells<'_> {
    fn chosen(&mut self, moves: &[Move], indexes: &[usize]) -> SourceResult<()> {
        for (one, &index) in moves.iter().zip(indexes) {
            let player = one.player.unwrap_or_default();
            let actions = self.table.actions(player);
            self.actions[player] = one.option(index).position_in(actions, "an action")?;
        }
        Ok(())
    }

    fn finish(&mut self, play: &Play, _: Option<&Map>) -> SourceResult<()> {
        self.payoffs[self.table.cell(&self.actions)] = quotients(play.payoffs())?;
        Ok(())
    }
}

struct Nodes<'a> {
    tree: &'a Tree,
    /// By node so far: a leaf's payoffs, or chance's probabilities.
    numbers: Vec<Vec<Quotient>>,
}

impl Visitor for Nodes<'_> {
    fn enter(&mut self, one: &Move) -> SourceResult<Option<Vec<usize>>> {
        let node = self.numbers.len();
        self.numbers.push(match &one.options {
            Options::Lottery(odds) => quotients(odds.values())?,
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
        self.numbers.push(quotients(play.payoffs())?);
        Ok(())
    }
}
