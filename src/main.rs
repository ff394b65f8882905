//! The command `selten`. It is a shell over the library, and sees only what that makes public.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "the command owns the terminal, the process and its threads"
)]

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
