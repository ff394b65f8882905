//! The gallery is part of the binary, so a change to it needs a new build.

fn main() {
    println!("cargo::rerun-if-changed=examples");
}
