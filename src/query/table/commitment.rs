//! `commit`: the best strategy for a leader to announce.

use super::{Subject, accuracy, solved};
use crate::diagnostic::SourceResult;
use crate::query::common::records::{COSTS, PAYOFFS, PLAYER, STRATEGIES};
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Field, Query};
use crate::runtime::value::{Page, Record, Style};
use selten_solve::bimatrix;
use selten_verify::Checked;
use selten_verify::equilibrium::commitment::Commitment;

pub(super) const COMMIT: Query = Query {
    name: "commit",
    help: "The best strategy to commit to, when the other player sees it and breaks ties in the leader's favour.",
    example: "commit of bimatrix([[2, 4], [1, 3]], [[1, 0], [0, 1]]) player=Row",
    options: &[PLAYER.required()],
    fields: &[STRATEGIES, PAYOFFS, COSTS, Field::EXACT, Field::METHOD],
    ..Query::BLANK
};

pub(super) fn commit(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let leader = call.player()?;
    let found = bimatrix::commit(&subject.table, leader, call.control())?;

    let record = Record::new()
        .with("strategies", subject.profile_value(&found.profile))
        .with("payoffs", subject.by_player(&found.payoffs));
    let reply = found.reply;
    let record = subject.explained(record, move |working| {
        working.commitment(leader, reply);
        Ok(())
    });
    Ok(solved(record, "linear_program")
        .printed(move |_, style| Ok(page(&subject, leader, &found, style))))
}

fn page(subject: &Subject, leader: usize, found: &Checked<Commitment>, style: &Style) -> Page {
    let first = &subject.players[leader];
    let second = &subject.players[1 - leader];
    let mut page = Page::new(format!(
        "{first}'s best commitment in {} ({})",
        subject.name,
        accuracy(style)
    ));
    subject.tabulate(&mut page, style, &["plays", style.unit()], |player| {
        vec![
            subject.mix_text(style, player, &found.profile[player]),
            style.payoff(&found.payoffs[player]),
        ]
    });
    page.gap().line(format!(
        "{second} sees the strategy but not its draw, and breaks ties in {first}'s favour."
    ));
    page
}
