mod counted;
mod gambit;
mod index;
mod queries;
#[allow(dead_code)]
#[path = "../../crates/solve/tests/trees/random.rs"]
mod random;
