//! Values and diagnostics as text and JSON. The only user of ariadne.
//!
//! Everything here returns text; nothing writes to the terminal.

mod diagnostic;
mod forms;
pub mod help;
mod json;
mod text;

pub use diagnostic::render;
pub use json::{json, json_text};
pub use text::{page_text, text};
