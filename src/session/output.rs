//! Values on their way out, as text or JSON.

use super::{Error, Session, Value, evaluate_in};
use crate::report;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};

/// Takes each value that a script prints. If it fails, so does the script.
pub type Printer<'a> = dyn FnMut(Output) -> Result<(), Error> + 'a;

/// A value that is being printed. That may compute its fields, so the timeout is running.
pub struct Output {
    pub(super) cx: Context,
    pub(super) value: Value,
}

/// How a value is written as text.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextStyle {
    /// Decimal places for every number that is not whole.
    pub digits: Option<usize>,
    /// Nothing is summarised or shortened.
    pub in_full: bool,
    /// Headings are bold, by a terminal's escape codes.
    pub colour: bool,
}

impl Output {
    /// Every line ends with a line end.
    pub fn text(&self, style: TextStyle) -> Result<String, Error> {
        let numbers = Style {
            digits: style.digits,
            in_full: style.in_full,
            ..Style::default()
        };
        evaluate_in(&self.cx, |cx| {
            report::text(cx, &self.value.0, &numbers, style.colour)
        })
    }

    /// One line of JSON, without its end.
    pub fn json_text(&self) -> Result<String, Error> {
        evaluate_in(&self.cx, |cx| report::json_text(cx, &self.value.0))
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn into_value(self) -> Value {
        self.value
    }
}

impl Session {
    /// A value as the command prints it.
    pub fn text(&self, value: &Value) -> Result<String, Error> {
        self.output(value).text(TextStyle::default())
    }

    /// A value as `--json` writes it.
    pub fn json(&self, value: &Value) -> Result<serde_json::Value, Error> {
        self.evaluate(|cx| report::json(cx, &value.0))
    }

    /// A value, ready to be printed in any style.
    pub fn output(&self, value: &Value) -> Output {
        Output {
            cx: self.context.timed(),
            value: value.clone(),
        }
    }
}

/// A shell's own rows, indented and in columns, as the tables of answers are.
pub fn aligned(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut page = Page::default();
    page.table(vec![], rows);
    report::page_text(&page, false)
}
