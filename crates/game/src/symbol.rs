//! The text of a label or a name.
//!
//! Rules clone, compare and hash labels at every node, on many threads at once. So a short text is kept in place, where
//! each of those takes two machine words and no thread waits for another. A long one is shared among its clones.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// The most bytes that are kept in place.
const SHORT: usize = 15;

/// An immutable text of 16 bytes that is cheap to clone. Symbols sort by their text.
#[derive(Clone, PartialEq, Eq)]
pub struct Symbol(Repr);

/// Each text has one representation, so that equality can be derived.
#[derive(Clone, PartialEq, Eq)]
enum Repr {
    /// A text that has no zero byte, filled up with zeros.
    Short([u8; SHORT]),
    /// An `Arc<str>` would take two words.
    Long(Arc<String>),
}

impl Symbol {
    pub fn new(text: &str) -> Symbol {
        if text.len() > SHORT || text.contains('\0') {
            return Symbol(Repr::Long(Arc::new(text.into())));
        }
        let mut bytes = [0; SHORT];
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Symbol(Repr::Short(bytes))
    }

    pub fn as_str(&self) -> &str {
        match &self.0 {
            Repr::Short(_) => str::from_utf8(self.as_bytes()).expect("the bytes come from a text"),
            Repr::Long(text) => text,
        }
    }

    #[inline]
    fn as_bytes(&self) -> &[u8] {
        match &self.0 {
            Repr::Short(bytes) => {
                let unused_bytes = packed(bytes).leading_zeros() as usize / 8;
                &bytes[..size_of::<u128>() - unused_bytes]
            }
            Repr::Long(text) => text.as_bytes(),
        }
    }
}

/// The bytes as one number, the first byte lowest.
#[inline]
fn packed(bytes: &[u8; SHORT]) -> u128 {
    let mut padded = [0; size_of::<u128>()];
    padded[..SHORT].copy_from_slice(bytes);
    u128::from_le_bytes(padded)
}

impl PartialEq<str> for Symbol {
    fn eq(&self, text: &str) -> bool {
        self.as_bytes() == text.as_bytes()
    }
}

impl Hash for Symbol {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Repr::Short(bytes) => packed(bytes).hash(state),
            Repr::Long(text) => text.hash(state),
        }
    }
}

impl Ord for Symbol {
    fn cmp(&self, other: &Symbol) -> Ordering {
        self.as_bytes().cmp(other.as_bytes())
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Symbol) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use std::hash::BuildHasher;

    use rustc_hash::FxBuildHasher;

    use super::*;

    #[test]
    fn symbols_compare_as_their_texts_do() {
        let mut texts = Vec::new();
        for length in [0, 1, 7, 8, 13, 14, 15, 16, 40] {
            for end in ["", "a", "b", "δ", "\0", "\0a"] {
                texts.push("a".repeat(length) + end);
            }
        }
        for text in &texts {
            let symbol = Symbol::new(text);
            assert_eq!(symbol.as_str(), text);
            assert_eq!(
                FxBuildHasher.hash_one(&symbol),
                FxBuildHasher.hash_one(Symbol::new(text))
            );
            for other in &texts {
                assert_eq!(symbol == Symbol::new(other), text == other);
                assert_eq!(symbol.cmp(&Symbol::new(other)), text.cmp(other));
            }
        }
    }

    #[test]
    fn a_long_text_is_freed_with_its_last_clone() {
        let symbol = Symbol::new("longer than fifteen bytes");
        let Repr::Long(text) = &symbol.0 else {
            panic!("a long text is shared")
        };
        let text = Arc::downgrade(text);
        let clone = symbol.clone();
        drop(symbol);
        assert!(text.upgrade().is_some());
        drop(clone);
        assert!(text.upgrade().is_none());
    }
}
