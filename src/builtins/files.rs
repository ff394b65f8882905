//! Built-ins that read a file.

use std::path::PathBuf;

use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::formats::csv::Options;
use crate::runtime::catalogue::{Area, Arguments, Builtin, Parameter, Shape};
use crate::runtime::eval::{Context, files};
use crate::runtime::value::Value;

const FILE: Parameter = Parameter {
    is_file: true,
    ..Parameter::new("file", Shape::Label)
};
const ZERO_SUM: Parameter = Parameter::optional("zero_sum", Shape::Truth);
const HEADER: Parameter = Parameter::optional("header", Shape::Truth);
const LABELS: Parameter = Parameter::optional("labels", Shape::Truth);
const TOTALS: Parameter = Parameter::optional("totals", Shape::Truth);
const DECIMAL: Parameter = Parameter::optional("decimal", Shape::Label);

const OF_LOAD: &[Parameter] = &[FILE, HEADER, LABELS, TOTALS, DECIMAL];
const OF_RECORDS: &[Parameter] = &[FILE, HEADER, TOTALS, DECIMAL];
const OF_TABLE: &[Parameter] = &[FILE, ZERO_SUM, HEADER, LABELS, TOTALS, DECIMAL];

pub static AREA: Area = Area {
    builtins: &[
        Builtin {
            name: "load",
            parameters: OF_LOAD,
            returns: Shape::Any,
            help: "The game in a .nfg or .efg file, or the rows of a .csv file without its headings. The path is relative to the script.",
            example: "",
            run: |cx, given| run_reader(load, cx, given),
        },
        Builtin {
            name: "records",
            parameters: OF_RECORDS,
            returns: Shape::List(&Shape::Any),
            help: "The rows of a .csv file as maps by column name, with every column kept.",
            example: "",
            run: |cx, given| run_reader(records, cx, given),
        },
        Builtin {
            name: "table",
            parameters: OF_TABLE,
            returns: Shape::Game,
            help: "The game of Row and Col in a .csv file, whose actions are the headings. A cell is a pair; with `zero_sum = true`, a number.",
            example: "",
            run: |cx, given| run_reader(table, cx, given),
        },
    ],
    ..Area::EMPTY
};

type Reader = fn(&Context, &Arguments) -> SourceResult<Value>;

/// Reading counts as building a game, and a file that cannot be read is the script's error.
fn run_reader(read: Reader, cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let content = cx.building(|| read(cx, given));
    content.map_err(Diagnostic::within_script)
}

fn load(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let path = path(cx, given)?;
    if files::is_csv(&path) {
        return files::rows(cx, &path, options(OF_LOAD, given)?);
    }
    if !files::is_gambit(&path) {
        let error = Diagnostic::new("`load` reads `.nfg`, `.efg` and `.csv` files");
        return Err(error.help("a `.game` script is read with `import`"));
    }
    for (position, option) in OF_LOAD.iter().enumerate().skip(1) {
        if given.get(position).is_some() {
            bail!("`{}` is for `.csv` files", option.name);
        }
    }
    files::game(cx, &path).map(Value::from)
}

fn records(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let path = csv_path(cx, given, "records")?;
    files::records(cx, &path, options(OF_RECORDS, given)?)
}

fn table(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let is_zero_sum = truth(OF_TABLE, given, ZERO_SUM)?.unwrap_or(false);
    let path = csv_path(cx, given, "table")?;
    let game = files::table(cx, &path, is_zero_sum, options(OF_TABLE, given)?)?;
    Ok(game.into())
}

fn path(cx: &Context, given: &Arguments) -> SourceResult<PathBuf> {
    let name = given[0].symbol()?;
    Ok(match given.span {
        Some(span) => cx.sources.resolve(span, name.as_str()),
        None => name.as_str().into(),
    })
}

fn csv_path(cx: &Context, given: &Arguments, builtin: &str) -> SourceResult<PathBuf> {
    let path = path(cx, given)?;
    if !files::is_csv(&path) {
        let error = Diagnostic::new(format!("`{builtin}` reads `.csv` files"));
        return Err(error.help("`load` reads the game in a `.nfg` or `.efg` file"));
    }
    Ok(path)
}

fn options(parameters: &[Parameter], given: &Arguments) -> SourceResult<Options> {
    let mark = argument(parameters, given, DECIMAL).map(Value::to_string);
    let decimal = match mark.as_deref() {
        None => None,
        Some(".") => Some('.'),
        Some(",") => Some(','),
        Some(_) => bail!("`decimal` is \".\" or \",\""),
    };
    Ok(Options {
        header: truth(parameters, given, HEADER)?,
        labels: truth(parameters, given, LABELS)?,
        totals: truth(parameters, given, TOTALS)?,
        decimal,
    })
}

fn truth(
    parameters: &[Parameter],
    given: &Arguments,
    wanted: Parameter,
) -> SourceResult<Option<bool>> {
    argument(parameters, given, wanted)
        .map(Value::truth)
        .transpose()
}

/// Nothing if it was not given, or is none of this built-in's `parameters`.
fn argument<'a>(
    parameters: &[Parameter],
    given: &'a Arguments,
    wanted: Parameter,
) -> Option<&'a Value> {
    let position = parameters
        .iter()
        .position(|known| known.name == wanted.name)?;
    given.get(position)
}
