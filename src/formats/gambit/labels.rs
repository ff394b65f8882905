//! Labels to and from quoted text.
//!
//! Gambit's labels are printable ASCII with single spaces inside, and it misreads some backslashes. Any other
//! character is written as `\u{e9}`, which Gambit keeps as it is and which reads back here as the character.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use selten_game::Label;
use selten_math::Rational;

pub(super) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for (at, c) in text.char_indices() {
        match c {
            '"' => quoted.push_str("\\\""),
            ' ' if at > 0 && at + 1 < text.len() && !quoted.ends_with(' ') => quoted.push(c),
            _ if c.is_ascii_graphic() && c != '\\' => quoted.push(c),
            _ => quoted.extend(c.escape_unicode()),
        }
    }
    quoted + "\""
}

pub(super) fn unquote(quoted: &str) -> Cow<'_, str> {
    let mut rest = &quoted[1..quoted.len() - 1];
    if !rest.contains('\\') {
        return rest.into();
    }
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('\\') {
        let (c, length) = match after.chars().next() {
            Some(c @ ('"' | '\\')) => (c, 1),
            _ => coded(after).unwrap_or(('\\', 0)),
        };
        text.push_str(before);
        text.push(c);
        rest = &after[length..];
    }
    (text + rest).into()
}

/// The character that `u{e9}…` starts with, and the length of its code.
fn coded(text: &str) -> Option<(char, usize)> {
    let digits = text.strip_prefix("u{")?;
    let digits = &digits[..digits.bytes().take(7).position(|byte| byte == b'}')?];
    Some((
        char::from_u32(u32::from_str_radix(digits, 16).ok()?)?,
        digits.len() + 3,
    ))
}

/// A number, if the text is how that number prints.
fn label(text: &str) -> Label {
    let plain = text
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'-' || byte == b'/');
    let number = plain.then(|| text.parse::<Rational>().ok()).flatten();
    number
        .filter(|number| number.to_string() == text)
        .map_or_else(|| Label::text(text), Label::Number)
}

/// Keeps texts apart: an empty one becomes its number, and `Bet` is `Bet_2` the second time.
#[derive(Clone, Debug, Default)]
pub(super) struct Namer {
    /// Each text that is taken, with the last suffix that it was given.
    taken: FxHashMap<String, usize>,
}

impl Namer {
    pub(super) fn text(&mut self, text: &str, number: usize) -> String {
        let stem = if text.trim().is_empty() {
            number.to_string()
        } else {
            text.into()
        };
        let mut name = stem.clone();
        let mut suffix = self.taken.get(&stem).copied().unwrap_or(1);
        while self.taken.contains_key(&name) {
            suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        self.taken.insert(name.clone(), 1);
        self.taken.insert(stem, suffix);
        name
    }

    pub(super) fn label(&mut self, text: &str, number: usize) -> Label {
        label(&self.text(text, number))
    }
}

/// The texts, kept apart. Those that need no change are served first.
pub(super) fn distinct_texts<T: AsRef<str>>(texts: &[T]) -> Vec<String> {
    let mut seen = FxHashSet::default();
    let mut order: Vec<(bool, usize)> = (texts.iter().map(T::as_ref).zip(0..))
        .map(|(text, place)| (text.trim().is_empty() || !seen.insert(text), place))
        .collect();
    order.sort_unstable();
    let mut namer = Namer::default();
    let mut names = vec![String::new(); texts.len()];
    for (_, place) in order {
        names[place] = namer.text(texts[place].as_ref(), place + 1);
    }
    names
}

pub(super) fn distinct<'a>(quoted: impl Iterator<Item = &'a str>) -> Vec<Label> {
    distinct_texts(&quoted.map(unquote).collect::<Vec<_>>())
        .iter()
        .map(|text| label(text))
        .collect()
}
