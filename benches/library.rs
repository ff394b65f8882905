//! Asks a query about a file through the library, as `selten FILE -e QUERY` does through the command. `survey.py` times it.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    reason = "it is a shell, as the command is"
)]

fn main() -> Result<(), selten::Error> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, query] = &arguments[..] else {
        eprintln!("this is run by benches/survey.py");
        return Ok(());
    };
    let mut session = selten::Session::new();
    session.open(file)?;
    let answer = session.eval(query)?;
    print!("{}", session.text(&answer)?);
    Ok(())
}
