//! A game's payoffs and probabilities as functions of one parameter, read by playing its rules with a formula.

use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::runtime::eval::{Context, Game};
use crate::runtime::rules::{Machine, Move, Options, Play, Visitor, walk};
use crate::runtime::value::{Map, Value};
use selten_game::tree::Tree;
use selten_game::{Symbol, Table};
use selten_math::polynomial::{Formula, Quotient};
use selten_solve::beliefs::signalling::Signalling;
use selten_solve::parametric::Parametric;

/// The same rules, with the parameter as the variable 0.
pub fn with_formula(cx: &Context, game: &Game, parameter: Symbol) -> SourceResult<Game> {
    game.with_arguments(cx, &[(Some(parameter), Formula::variable(0).into())])
}

/// Says what to do instead, if the error is that the parameter reached more than payoffs and probabilities.
pub fn suggest_sweep(error: Diagnostic, game: &Game, parameter: Symbol) -> Diagnostic {
    if error.status != Status::Symbolic {
        return error;
    }
    let name = game.name().split('(').next().unwrap_or_default();
    error.note(format!("`vary` needs {parameter} to reach only payoffs and probabilities, through + - * / and whole powers")).help(
        format!("a sweep works for any game: `[(x, (equilibria of {name}({parameter} = x)).payoffs) for x in 0..1 step 1/10]`"),
    )
}

fn visit(
    cx: &Context,
    game: &Game,
    parameter: Symbol,
    visitor: &mut dyn Visitor,
) -> SourceResult<()> {
    let symbolic = with_formula(cx, game, parameter.clone())?;
    let walked =
        Machine::new(cx, &symbolic).and_then(|machine| walk(&machine, machine.start(), visitor));
    walked.map_err(|error| suggest_sweep(error, game, parameter))
}

fn quotients<'a>(numbers: impl IntoIterator<Item = &'a Value>) -> SourceResult<Vec<Quotient>> {
    let quotient = |number: &Value| {
        number
            .formula()?
            .as_quotient(0)
            .ok_or_else(|| number.unexpected("a number"))
    };
    numbers.into_iter().map(quotient).collect()
}

struct Cells<'a> {
    table: &'a Table,
    actions: [usize; 2],
    /// By player, by row, by column.
    payoffs: [Vec<Vec<Quotient>>; 2],
}

impl Visitor for Cells<'_> {
    fn chosen(&mut self, moves: &[Move], indexes: &[usize]) -> SourceResult<()> {
        for (one, &index) in moves.iter().zip(indexes) {
            let player = one.player.unwrap_or_default();
            self.actions[player] = one
                .option(index)
                .position_in(self.table.actions(player), "an action")?;
        }
        Ok(())
    }

    fn finish(&mut self, play: &Play, _: Option<&Map>) -> SourceResult<()> {
        let [row, column] = self.actions;
        self.payoffs
            .iter_mut()
            .zip(quotients(play.payoffs())?)
            .for_each(|(own, paid)| own[row][column] = paid);
        Ok(())
    }
}

pub fn table(
    cx: &Context,
    game: &Game,
    parameter: Symbol,
    table: &Table,
) -> SourceResult<Parametric> {
    let blank = vec![
        vec![Quotient::from(selten_math::Rational::ZERO); table.actions(1).len()];
        table.actions(0).len()
    ];
    let mut cells = Cells {
        table,
        actions: [0; 2],
        payoffs: [blank.clone(), blank],
    };
    visit(cx, game, parameter, &mut cells)?;
    let [row, col] = cells.payoffs;
    Ok(Parametric::bimatrix(row, col))
}

struct Nodes<'a> {
    tree: &'a Tree,
    /// By node so far: a leaf's payoffs, or chance's probabilities.
    numbers: Vec<Vec<Quotient>>,
}

impl Visitor for Nodes<'_> {
    fn enter(&mut self, one: &Move) -> SourceResult<Option<Vec<usize>>> {
        let listed = self.tree.branches(self.numbers.len());
        let offered = one.labels()?;
        self.numbers
            .push(if let Options::Lottery(odds) = &one.options {
                quotients(odds.values())?
            } else {
                Vec::new()
            });
        listed
            .iter()
            .map(|label| Value::from(label).position_in(&offered, "an action"))
            .collect::<SourceResult<_>>()
            .map(Some)
    }

    fn finish(&mut self, play: &Play, _: Option<&Map>) -> SourceResult<()> {
        quotients(play.payoffs()).map(|payoffs| self.numbers.push(payoffs))
    }
}

pub fn signalling(
    cx: &Context,
    game: &Game,
    parameter: Symbol,
    tree: &Tree,
    shape: &Signalling,
) -> SourceResult<Parametric> {
    let mut nodes = Nodes {
        tree,
        numbers: Vec::new(),
    };
    visit(cx, game, parameter, &mut nodes)?;
    Ok(Parametric::signalling(tree, shape, |node, index| {
        nodes.numbers[node][index].clone()
    }))
}
