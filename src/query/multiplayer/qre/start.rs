//! `qre lambda= start=`: the logit equilibrium that is reached from a profile.

use super::blocks::Blocks;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::value::Page;
use crate::runtime::value::Record;
use selten_solve::multiplayer::tracing::reached_from;
use std::sync::Arc;

const HOW: &str = "At first each player expects the given start. The weight then shifts, little by little, to what the others really play.";

pub fn answer(call: &Call) -> SourceResult<Record> {
    let name = call.game()?.name().to_string();
    let lambda = super::read_lambda(call)?.unwrap_or_default();
    let (blocks, start) = Blocks::with_profile(call, "start")?;
    let found = blocks.solve(call.control(), |equations| {
        let goal = equations.scaled(&lambda);
        reached_from(
            equations.values,
            &mut equations.checker,
            &start,
            goal,
            call.control(),
        )
    })?;
    let Some(found) = found else {
        let error = Diagnostic::new(format!(
            "floating point cannot follow the way from this start to a logit equilibrium of {name}"
        ));
        return Err(error
            .at(call.span_of("lambda"))
            .help("a smaller `lambda=` is easier"));
    };

    let record = blocks
        .fields(call, &found)?
        .with("exact", false)
        .with("method", "tracing");
    let lambda = call.require("lambda", Ok)?.clone();
    let printed = Arc::new((blocks, found));
    let explained = printed.clone();
    Ok(record
        .explained(move |cx, style| {
            explained
                .0
                .working(HOW, &explained.1.profile, &cx.control, style)
        })
        .printed(move |_, style| {
            let (blocks, found) = &*printed;
            let mut page = Page::new(format!(
                "The logit equilibrium of {name} at λ = {} that this start leads to (approximate)",
                style.number(&lambda)
            ));
            blocks.print(&mut page, found, style)?;
            Ok(page)
        }))
}
