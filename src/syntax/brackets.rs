//! The pass before the grammar: it matches brackets and quotes, and blanks what cannot end a statement.
//!
//! A parser that fails far from an unclosed bracket cannot say which one it was. This pass can.

use super::pasted::mend_table;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::source::{SourceId, Span};

/// How deep brackets may nest.
pub const MAX_NESTING: usize = 256;

pub struct Scanned {
    /// The same length as the source, with spaces for comments and for line ends inside `( )` and `[ ]`, and
    /// with `|` for the tabs of a pasted table.
    pub text: String,
    /// Where each line starts that is outside every bracket.
    pub outer_lines: Vec<usize>,
}

pub enum Unbalanced {
    /// More text could still close it.
    Open(Diagnostic),
    Wrong(Diagnostic),
}

pub fn scan(source: SourceId, text: &str) -> Result<Scanned, Unbalanced> {
    let mut bytes = text.as_bytes().to_vec();
    let mut open: Vec<usize> = Vec::new();
    let mut outer_lines = vec![0];
    // The first brace whose partner is indented less than it is: most likely the one that lacks its own.
    let mut suspect = None;
    let mut at = 0;
    while let Some(skipped) = bytes[at..]
        .iter()
        .position(|&byte| MATTERS[usize::from(byte)])
    {
        at += skipped;
        match bytes[at] {
            b'#' => {
                let end = text[at..]
                    .find('\n')
                    .map_or(text.len(), |length| at + length);
                bytes[at..end].fill(b' ');
                at = end - 1;
            }
            b'"' => at = closing_quote(source, text, at).map_err(Unbalanced::Wrong)?,
            b'\n' => match open.last() {
                None => outer_lines.push(at + 1),
                Some(&opener) if bytes[opener] != b'{' => bytes[at] = b' ',
                Some(_) => {}
            },
            b'(' | b'[' | b'{' if open.len() == MAX_NESTING => {
                let message =
                    format!("brackets nest more than {MAX_NESTING} deep here, which is the limit");
                return Err(Unbalanced::Wrong(
                    Diagnostic::limit(message).at(Span::new(source, at..at + 1)),
                ));
            }
            b'(' | b'[' | b'{' => open.push(at),
            closer => match open.pop() {
                Some(opener) if partner(bytes[opener]) == char::from(closer) => {
                    if suspect.is_none() && closer == b'}' && closes_outer_block(text, opener, at) {
                        suspect = Some(opener);
                    }
                    if closer == b'}' {
                        mend_table(source, text, &mut bytes, opener + 1..at)
                            .map_err(Unbalanced::Wrong)?;
                    }
                }
                opener => return Err(Unbalanced::Wrong(mismatch(source, text, opener, at))),
            },
        }
        at += 1;
    }
    match open.last() {
        Some(&opener) => Err(Unbalanced::Open(unclosed(source, text, opener, suspect))),
        None => Ok(Scanned {
            text: String::from_utf8(bytes).expect("whole characters were blanked"),
            outer_lines,
        }),
    }
}

/// By byte: whether the pass has to look at it.
const MATTERS: [bool; 256] = {
    let mut table = [false; 256];
    let bytes = b"#\"\n()[]{}";
    let mut k = 0;
    while k < bytes.len() {
        table[bytes[k] as usize] = true;
        k += 1;
    }
    table
};

fn partner(opener: u8) -> char {
    match opener {
        b'(' => ')',
        b'[' => ']',
        _ => '}',
    }
}

/// The length in bytes of the quoted text that this opens with, if it closes on its line.
pub fn quoted_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    for (at, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\n' => break,
            b'"' if !is_escaped => return Some(at + 1),
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    None
}

fn closing_quote(source: SourceId, text: &str, opener: usize) -> SourceResult<usize> {
    if let Some(length) = quoted_length(&text[opener..]) {
        return Ok(opener + length - 1);
    }
    let span = Span::new(source, opener..opener + 1);
    Err(Diagnostic::new("this text has no closing `\"` on its line")
        .at(span)
        .label(span, "it starts here"))
}

/// Whether the closing brace starts its line, further left than the line of its partner does.
fn closes_outer_block(text: &str, opener: usize, closer: usize) -> bool {
    let before = text[..closer].trim_end_matches([' ', '\t']);
    if !before.ends_with('\n') {
        return false;
    }
    let line = &text[text[..opener].rfind('\n').map_or(0, |end| end + 1)..];
    closer - before.len() < line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn unclosed(source: SourceId, text: &str, opener: usize, suspect: Option<usize>) -> Diagnostic {
    let byte = text.as_bytes()[opener];
    let span = Span::new(source, opener..opener + 1);
    let error = Diagnostic::new(format!("this `{}` is never closed", char::from(byte)))
        .at(span)
        .label(span, "opened here")
        .help(format!("add the missing `{}`", partner(byte)));
    match suspect.filter(|&inner| inner > opener) {
        Some(inner) => error.label(
            Span::new(source, inner..inner + 1),
            "going by the indentation, this one lacks it",
        ),
        None => error,
    }
}

fn mismatch(source: SourceId, text: &str, opener: Option<usize>, closer: usize) -> Diagnostic {
    let found = &text[closer..=closer];
    let span = Span::new(source, closer..closer + 1);
    match opener {
        Some(opener) => {
            unclosed(source, text, opener, None).label(span, format!("this `{found}` comes first"))
        }
        None => Diagnostic::new(format!("this `{found}` closes nothing"))
            .at(span)
            .help("remove it, or open one before it"),
    }
}
