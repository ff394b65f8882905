//! `inf`, the top of an interval that has none. It is no number, and takes no part in arithmetic.

use super::Object;

pub struct Infinity;

impl Infinity {
    pub const NAME: &str = "inf";
}

impl Object for Infinity {
    fn kind(&self) -> &'static str {
        "an endless top"
    }

    fn text(&self) -> String {
        Infinity::NAME.into()
    }
}
