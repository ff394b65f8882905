//! The gallery is part of the binary, so a change to it needs a new build.

#[allow(clippy::disallowed_macros, reason = "this is how Cargo is told")]
fn main() {
    println!("cargo::rerun-if-changed=examples");
}
