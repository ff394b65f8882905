//! Continuous distributions whose parameters depend on earlier moves, as values.

use crate::runtime::value::{Object, Value};
use selten_game::auction::Distribution;
use selten_game::continuous::Law;

impl Object for Law {
    fn kind(&self) -> &'static str {
        "a continuous distribution that depends on earlier moves"
    }

    fn text(&self) -> String {
        Law::text(self, &[])
    }

    fn is_continuous(&self) -> bool {
        true
    }
}

/// Of any continuous distribution.
pub fn law_of(value: &Value) -> Option<Law> {
    let fixed = value.downcast::<Distribution>().cloned().map(Law::Fixed);
    fixed.or_else(|| value.downcast::<Law>().cloned())
}
