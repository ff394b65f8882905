//! `selten check` and `selten fmt`, one file at a time.

use std::path::Path;

use crate::CATALOGUE;
use crate::diagnostic::{Diagnostic, Status};
use crate::runtime::call::Call;
use crate::runtime::eval::{Game, files};
use crate::source::Span;
use crate::{Error, Session, syntax};

/// Builds each game by asking `info`, which solves nothing.
pub fn check(mut session: Session, file: &Path) -> Result<(), Error> {
    session.open(file)?;
    let (cx, info) = (
        &session.context,
        CATALOGUE.query("info").expect("`info` is a query"),
    );
    let question = cx
        .sources
        .add(&file.display().to_string(), None, info.name.into());
    let asked = Span::new(question.id, 0..info.name.len());
    let build = |game: Game| {
        let span = game.span().unwrap_or(asked);
        Call::new(&cx.timed(), info, game.into(), vec![], vec![], None, span)
            .answer()
            .map_err(|error| session.error(error))
    };
    let failures = session
        .games()
        .into_iter()
        .filter_map(|(_, game)| game.and_then(build).err());
    failures.reduce(Error::and).map_or(Ok(()), Err)
}

pub fn format(session: &Session, file: &Path, only_checks: bool) -> Result<(), Error> {
    if files::is_loadable(file) {
        return Err(session.error(
            Diagnostic::new(format!("{} is not a script", file.display()))
                .with_status(Status::WrongCall),
        ));
    }
    let source = session
        .context
        .sources
        .read_file(file)
        .map_err(|error| session.error(error))?;
    let formatted = syntax::format(&source).map_err(|errors| session.errors(errors))?;
    let result = match () {
        _ if formatted == source.text => Ok(()),
        _ if only_checks => {
            let same = source
                .text
                .bytes()
                .zip(formatted.bytes())
                .take_while(|(old, new)| old == new)
                .count();
            let error = Diagnostic::new(format!("{} is not formatted", source.name))
                .help("`selten fmt` formats it");
            Err(error.at(Span::new(source.id, same..same)))
        }
        _ => session
            .context
            .sources
            .disk
            .rewrite(file, |out| Ok(out.write_all(formatted.as_bytes())?))
            .map_err(|error| error.with_status(Status::WrongCall)),
    };
    result.map_err(|error| session.error(error))
}
