//! The queries that present a game or another query's answer: `explain`, `draw` and `save`.

mod figures;
mod script;

use std::path::Path;

pub use figures::{Marks, table_figure, tree_figure};

use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::formats::gambit;
use crate::picture::Format;
use crate::query::common::index;
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Area, Case, Field, Query, QueryOption, Shape, Subject};
use crate::runtime::eval::{Kind, files};
use crate::runtime::value::{Page, Record, Style};

const EVERY_KIND: &[Kind] = &[
    Kind::Table,
    Kind::Tree,
    Kind::Continuous,
    Kind::States,
    Kind::ContinuousStates,
    Kind::Repeated,
    Kind::RepeatedContinuous,
    Kind::Congestion,
    Kind::Auction,
];
const FILE: QueryOption = QueryOption::new(
    "file",
    Shape::Label,
    "the file to write, relative to the script",
)
.required();
const WRITTEN: &[Field] = &[Field::new(
    "file",
    Shape::Label,
    "the file that was written",
)];

pub static AREA: Area = Area {
    queries: &[
        Query {
            name: "explain",
            help: "Another query's answer, with the working that a textbook would show. It has that query's fields.",
            example: "explain equilibria of bimatrix([[2, 0], [0, 1]], [[1, 0], [0, 2]])",
            subject: Subject::Query { is_optional: false },
            ..Query::BLANK
        },
        Query {
            name: "draw",
            help: "A picture of the game, or of another query's answer, as `.svg` or as LaTeX in `.tex`.",
            example: "draw equilibria of bimatrix([[2, 0], [0, 1]], [[1, 0], [0, 2]]) file=\"battle.svg\"",
            options: &[FILE],
            fields: WRITTEN,
            subject: Subject::Query { is_optional: true },
            ..Query::BLANK
        },
        Query {
            name: "save",
            help: "Writes the game as `.game`, `.nfg` or `.efg`.",
            example: "save of matrix([[1, -1], [-1, 1]]) file=\"pennies.nfg\"",
            options: &[FILE],
            fields: WRITTEN,
            ..Query::BLANK
        },
    ],
    cases: &[
        Case::new("explain", EVERY_KIND, explain),
        Case::new("explain", &[], explain),
        Case::new("draw", EVERY_KIND, draw).honouring(&["file"]),
        Case::new("draw", &[], draw).honouring(&["file"]),
        Case::new("save", EVERY_KIND, save).honouring(&["file"]),
    ],
    ..Area::EMPTY
};

/// The inner query, or else `show`.
fn presented(call: &Call) -> Call {
    if let Some(inner) = call.inner.as_deref() {
        return inner.clone();
    }
    let show = call.cx.catalogue.query("show").expect("`show` is a query");
    let subject = call.subject.clone();
    Call::new(&call.cx, show, subject, vec![], vec![], None, call.span)
}

fn explain(call: &Call) -> SourceResult<Record> {
    let asked = presented(call);
    let answer = asked.answer()?;
    let Some(working) = answer.working() else {
        let error = Diagnostic::new(format!(
            "`{}` of {} has no working to show",
            asked.text(),
            asked.subject
        ));
        return Err(error.help(format!("`{}` alone gives the answer", asked.text())));
    };
    let game = asked.game().ok().cloned();
    Ok(answer.clone().printed(move |cx, style| {
        let mut page = working(cx, style)?;
        if let Some(game) = &game {
            index::explain(cx, game, &answer, &mut page)?;
        }
        page.gap()
            .append(answer.page(cx, style).transpose()?.unwrap_or_default());
        Ok(page)
    }))
}

fn draw(call: &Call) -> SourceResult<Record> {
    let asked = presented(call);
    let path = call.file()?.unwrap_or_default();
    let format = match files::extension(&path).as_str() {
        "svg" => Format::Svg,
        "tex" => Format::Latex,
        _ => bail!(call.span_of("file") => "`draw` writes `.svg` and `.tex` files"),
    };
    let Some(figure) = asked.answer()?.figure() else {
        let error = Diagnostic::new(format!(
            "`{}` of {} has no picture",
            asked.text(),
            asked.subject
        ));
        return Err(if call.inner.is_some() {
            error.help("`draw` alone draws the game")
        } else {
            error
        });
    };
    let title = if call.inner.is_some() {
        format!("{}: {}", asked.subject, asked.text())
    } else {
        asked.subject.to_string()
    };
    let text = figure(&call.cx, &Style::default())?.write(&title, format)?;
    written(call, &path, &text)
}

fn save(call: &Call) -> SourceResult<Record> {
    let cx = &call.cx;
    let game = call.game()?;
    let path = call.file()?.unwrap_or_default();
    if files::is_gambit(&path) && game.traits().has_states {
        let error = Diagnostic::new(format!(
            "{} is a game with states, which Gambit's files cannot hold",
            game.name()
        ));
        return Err(error.help("save it as `.game`"));
    }
    let text = match files::extension(&path).as_str() {
        "nfg" => gambit::write_nfg(game.name(), &*game.table(cx)?, call.control())?,
        "efg" => gambit::write_efg(game.name(), &*game.tree(cx)?, call.control())?,
        "game" => script::of_game(cx, game, &path)?,
        _ => bail!(call.span_of("file") => "`save` writes `.game`, `.nfg` and `.efg` files"),
    };
    written(call, &path, &text)
}

fn written(call: &Call, path: &Path, text: &str) -> SourceResult<Record> {
    call.cx
        .files
        .write(path, |file| Ok(file.write_all(text.as_bytes())?))
        .at(call.span_of("file"))?;
    let name = path.display().to_string();
    Ok(Record::new()
        .with("file", name.as_str())
        .printed(move |_, _| {
            let mut page = Page::default();
            page.line(format!("Wrote {name}"));
            Ok(page)
        }))
}
