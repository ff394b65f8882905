//! `value` of a constant-sum table.

use super::{Subject, accuracy, solved};
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style};
use selten_solve::bimatrix;
use selten_verify::Checked;
use selten_verify::equilibrium::table::MixedProfile;

pub(super) fn value(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let found = bimatrix::value(&subject.table, call.control())?;

    let record = Record::new()
        .with("value", &found.payoffs[0])
        .with("strategies", subject.profile_value(&found.profile));
    let record = subject.explained(record, |working| {
        working.maxmin(0);
        working.minmax(0);
        Ok(())
    });
    let saddle = found.clone();
    let record = subject.drawn(record, move |subject, style| {
        subject.envelope(style, &saddle.profile, &saddle.payoffs)
    });
    Ok(solved(record, "linear_program").printed(move |_, style| Ok(page(&subject, &found, style))))
}

fn page(subject: &Subject, found: &Checked<MixedProfile>, style: &Style) -> Page {
    let name = &subject.name;
    let first = &subject.players[0];
    let value = style.payoff(&found.payoffs[0]);
    let unit = if style.in_costs { "a cost of " } else { "" };
    let mut page = Page::new(format!(
        "The value of {name} to {first} is {unit}{value} ({})",
        accuracy(style)
    ));
    subject.tabulate(&mut page, style, &["an optimal strategy"], |player| {
        vec![subject.mix_text(style, player, &found.profile[player])]
    });
    page
}
