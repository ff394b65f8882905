//! Built-ins that read a file.

use std::path::PathBuf;

use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::formats::csv::Options;
use crate::runtime::catalogue::{Area, Arguments, Builtin, Parameter, Shape};
use crate::runtime::eval::{Context, files};
use crate::runtime::value::Value;

const FILE: Parameter = Parameter::new("file", Shape::Label);
const HEADER: Parameter = Parameter::optional("header", Shape::Truth);
const LABELS: Parameter = Parameter::optional("labels", Shape::Truth);
const TOTALS: Parameter = Parameter::optional("totals", Shape::Truth);
const DECIMAL: Parameter = Parameter::optional("decimal", Shape::Label);

const OF_LOAD: &[Parameter] = &[FILE, HEADER, LABELS, TOTALS, DECIMAL];
const OF_RECORDS: &[Parameter] = &[FILE, HEADER, TOTALS, DECIMAL];
const OF_TABLE: &[Parameter] = &[
    FILE,
    Parameter::optional("zero_sum", Shape::Truth),
    HEADER,
    LABELS,
    TOTALS,
    DECIMAL,
];

pub static AREA: Area = Area {
    builtins: &[
        Builtin {
            name: "load",
            parameters: OF_LOAD,
            returns: Shape::Any,
            help: "The game in a .nfg or .efg file, or the rows of a .csv file without its headings. The path is relative to the script.",
            example: "",
            run: |cx, given| {
                cx.building(|| load(cx, given))
                    .map_err(Diagnostic::within_script)
            },
        },
        Builtin {
            name: "records",
            parameters: OF_RECORDS,
            returns: Shape::List(&Shape::Any),
            help: "The rows of a .csv file as maps by column name, with every column kept.",
            example: "",
            run: |cx, given| {
                cx.building(|| records(cx, given))
                    .map_err(Diagnostic::within_script)
            },
        },
        Builtin {
            name: "table",
            parameters: OF_TABLE,
            returns: Shape::Game,
            help: "The game of Row and Col in a .csv file, whose actions are the headings. A cell is a pair; with `zero_sum = true`, a number.",
            example: "",
            run: |cx, given| {
                cx.building(|| table(cx, given))
                    .map_err(Diagnostic::within_script)
            },
        },
    ],
    ..Area::EMPTY
};

pub fn is_reader(builtin: &Builtin) -> bool {
    AREA.builtins
        .iter()
        .any(|reader| reader.name == builtin.name)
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
    if let Some(option) = (1..OF_LOAD.len()).find(|&position| given.get(position).is_some()) {
        bail!("`{}` is for `.csv` files", OF_LOAD[option].name);
    }
    files::game(cx, &path).map(Value::from)
}

fn records(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    files::records(
        cx,
        &csv_path(cx, given, "records")?,
        options(OF_RECORDS, given)?,
    )
}

fn table(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let is_zero_sum = given.get(1).map_or(Ok(false), Value::truth)?;
    files::table(
        cx,
        &csv_path(cx, given, "table")?,
        is_zero_sum,
        options(OF_TABLE, given)?,
    )
    .map(Value::from)
}

fn path(cx: &Context, given: &Arguments) -> SourceResult<PathBuf> {
    let name = given[0].symbol()?.as_str();
    Ok(given
        .span
        .map_or_else(|| name.into(), |span| cx.sources.resolve(span, name)))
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
    let value = |wanted: Parameter| {
        given.get(
            parameters
                .iter()
                .position(|known| known.name == wanted.name)?,
        )
    };
    let truth = |wanted: Parameter| value(wanted).map(Value::truth).transpose();
    let decimal = match value(DECIMAL).map(Value::to_string).as_deref() {
        None => None,
        Some(".") => Some('.'),
        Some(",") => Some(','),
        Some(_) => bail!("`decimal` is \".\" or \",\""),
    };
    Ok(Options {
        header: truth(HEADER)?,
        labels: truth(LABELS)?,
        totals: truth(TOTALS)?,
        decimal,
    })
}
