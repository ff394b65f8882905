//! Built-ins that make a game, or look into one.

use itertools::Itertools;

use crate::bail;
use crate::diagnostic::{SourceResult, counted};
use crate::runtime::catalogue::{Area, Arguments, Builtin, Parameter, Shape};
use crate::runtime::eval::{Context, Game, Kind};
use crate::runtime::rules;
use crate::runtime::value::Value;
use selten_game::{Label, Table};
use selten_math::Rational;

const ROWS: Shape = Shape::List(&Shape::Any);

pub static AREA: Area = Area {
    builtins: &[
        Builtin {
            name: "matrix",
            parameters: &[Parameter::new("A", ROWS)],
            returns: Shape::Game,
            help: "The zero-sum game in which Col pays Row, from a list of rows. The actions are 1, 2, ….",
            example: "(value of matrix([[3, -1], [-2, 1]])).value == 1/7",
            run: |_, given| from_matrices("matrix", &given[0], None),
        },
        Builtin {
            name: "bimatrix",
            parameters: &[Parameter::new("A", ROWS), Parameter::new("B", ROWS)],
            returns: Shape::Game,
            help: "The game that pays A to Row and B to Col, from two lists of rows.",
            example: "(equilibria of bimatrix([[2, 0], [0, 1]], [[1, 0], [0, 2]])).count == 3",
            run: |_, given| from_matrices("bimatrix", &given[0], Some(&given[1])),
        },
        Builtin {
            name: "actions",
            parameters: &[
                Parameter::new("game", Shape::Game),
                Parameter::new("player", Shape::Label),
            ],
            returns: Shape::List(&Shape::Any),
            help: "A player's actions, in the game's order.",
            example: "actions(matrix([[1, 2, 3]]), Col) == [1, 2, 3]",
            run: actions,
        },
    ],
    labels: &["Row", "Col", "Start"],
    ..Area::EMPTY
};

/// The numbers row by row, and how many rows there are.
fn entries(matrix: &Value, rounded: &mut Option<Value>) -> SourceResult<(Vec<Rational>, usize)> {
    let rows = matrix.items()?;
    let width = rows
        .first()
        .map_or(Ok(0), |row| row.items().map(|row| row.len()))?;
    let mut numbers = Vec::with_capacity(Table::count_cells([rows.len(), width])?);
    for (row, number) in rows.iter().zip(1..) {
        if row.items()?.len() != width {
            bail!(
                "row {number} has {}, but row 1 has {width}",
                counted(row.items()?.len(), "number")
            );
        }
        for entry in row.items()?.iter() {
            numbers.push(
                entry
                    .rounded()
                    .map_err(|error| error.note(format!("it is in row {number}")))?,
            );
            if !matches!(entry, Value::Number(_)) {
                *rounded = Some(entry.clone());
            }
        }
    }
    if numbers.is_empty() {
        bail!("a matrix needs at least one row and one column");
    }
    Ok((numbers, rows.len()))
}

fn from_matrices(builtin: &str, row: &Value, column: Option<&Value>) -> SourceResult<Value> {
    let mut rounded = None;
    let (own, rows) = entries(row, &mut rounded)?;
    let (other, other_rows) = match column {
        Some(column) => entries(column, &mut rounded)?,
        None => (own.iter().map(|payoff| -payoff).collect(), rows),
    };
    let columns = own.len() / rows;
    let other_columns = other.len() / other_rows;
    if (rows, columns) != (other_rows, other_columns) {
        bail!("Row's matrix is {rows}×{columns}, but Col's is {other_rows}×{other_columns}");
    }
    let table = Table::new(
        vec!["Row".into(), "Col".into()],
        vec![Label::numbered(rows), Label::numbered(columns)],
        vec![own, other],
    )?;
    let game = Game::from_table(format!("{builtin}({rows}×{columns})"), table, None);
    // Converting one of the numbers that were rounded marks the game as rounded.
    if let Some(entry) = rounded {
        game.to_rational(&entry)?;
    }
    Ok(game.into())
}

fn actions(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let game = given[0].game()?;
    let player =
        given[1].position_in(&game.players(cx)?, &format!("a player of {}", game.name()))?;
    // A large family has no table, and its one move shows the actions.
    if game.is_interchangeable(cx)? {
        let interpreter = rules::Interpreter::new(cx, game)?;
        if let rules::Event::Moves(moves) = interpreter.advance(&mut interpreter.start())? {
            return moves[player].labels().map(Value::list);
        }
    }
    if let Some(outline) = rules::counts::outline(cx, game)? {
        let offered = outline.sets.iter().flat_map(|set| &set.actions);
        return Ok(Value::list(offered.unique()));
    }
    if game.kind(cx)? == Kind::Table {
        return Ok(Value::list(game.table(cx)?.actions(player)));
    }
    let tree = game.tree(cx)?;
    Ok(Value::list(
        tree.infosets_of(player)
            .flat_map(|set| tree.actions(set))
            .unique(),
    ))
}
