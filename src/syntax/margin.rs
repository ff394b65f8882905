//! A line that starts with a sign, and is indented as if it went on from the line above.

use unicode_width::UnicodeWidthStr;

use super::node::Node;
use crate::diagnostic::{Diagnostic, SourceResult};

const TAB: &str = "        ";

/// Follows the statements of one block, or the entries between one pair of braces.
#[derive(Default)]
pub struct Margin {
    /// Where the first of them on the latest line starts, and where the latest ends.
    above: Option<(usize, usize)>,
}

impl Margin {
    /// Takes the next one, unless it looks like the rest of the one before.
    pub fn admit(&mut self, node: &Node) -> SourceResult<()> {
        let text = node.pair.get_input();
        let start = node.pair.as_span().start();
        let end = start + node.text().len();
        let Some((first_above, end_above)) = self.above.replace((start, end)) else {
            return Ok(());
        };
        let gap = &text[end_above..start];
        if !gap.contains('\n') {
            self.above = Some((first_above, end));
            return Ok(());
        }
        let Some(sign) = node
            .text()
            .chars()
            .next()
            .filter(|first| "+-−".contains(*first))
        else {
            return Ok(());
        };
        if gap.contains([',', ';']) || column(text, start) <= column(text, first_above) {
            return Ok(());
        }
        let error = Diagnostic::new(format!("this line starts with `{sign}`, but the line above has ended"))
            .at(node.origin.span(start..start + sign.len_utf8()))
            .help(format!(
                "to go on from there, end that line with the `{sign}`; to start anew, indent this one no further"
            ));
        Err(error)
    }
}

fn column(text: &str, place: usize) -> usize {
    let line_start = text[..place].rfind('\n').map_or(0, |end| end + 1);
    text[line_start..place].replace('\t', TAB).width()
}
