//! `commit` with continuous actions: the best pure strategy for a leader to announce.

use super::equilibria::choices_text;
use super::profiles::{action_value, by_set};
use super::{blame, with_actions, working};
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::common::phrase::header;
use crate::query::common::reasons::reason_text;
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Lack, Need};
use crate::runtime::rules::continuous::USE_A_GRID;
use crate::runtime::value::{Page, Record, Value};
use selten_solve::continuous::commitment;
use selten_verify::equilibrium::continuous::ContinuousProfile;

/// A leader with finitely many actions would often gain by mixing them.
pub const CONTINUOUS_LEADER: Need = Need {
    what: "the leader to choose only in intervals",
    lack: |call| {
        let game = &with_actions(call)?.game;
        let leader = call.player()?;
        let mut decisions = game.decisions_of(leader);
        let finite = decisions.find(|&own| game.decisions[own].interval().is_none());
        let lack = finite.map(|_| Lack::new(format!("{} has a finite move", game.players[leader])));
        Ok(lack.map(|lack| lack.note(USE_A_GRID)))
    },
    instead: &[],
};

pub fn commit(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let game = &view.game;
    let name = call.game()?.name().to_string();
    let leader = call.player()?;
    let first = game.players[leader].clone();
    let second = game.players[1 - leader].clone();
    let found = commitment(game, leader, call.control()).map_err(|error| blame(&view, error))?;
    let doubt = found.set.completeness.reason().map(reason_text);
    let Some(best) = found.set.corners.first() else {
        let unproved = doubt.map_or(String::new(), |doubt| format!(" (not proved: {doubt})"));
        bail!(
            "{first} has no best commitment in {name}: of those to which {second} has a best response, none pays the most{unproved}"
        );
    };
    let best: ContinuousProfile = (**best).clone();

    let choice = |own: usize| {
        Some(action_value(
            &game.decisions[own],
            best.choices[own].as_ref()?,
        ))
    };
    let players = game.players.iter().enumerate();
    let strategies =
        players.filter_map(|(player, who)| Some((who, by_set(game, player, &choice)?)));
    let is_exact = best.is_exact() && !found.is_rounded;
    let has_left_out = found.has_left_out;
    let led = game.led_by(leader);
    let record = Record::new()
        .with("strategies", Value::map(strategies))
        .with("payoffs", Value::by_player(&call.players()?, &best.payoffs))
        .with("optimal", doubt.is_none())
        .with("exact", is_exact)
        .with("method", "backward induction")
        .explained(move |cx, style| working::page(cx, &led, &found.set.corners, style));
    Ok(record.printed(move |_, style| {
        let accuracy = if is_exact && !style.is_rounded {
            "exact"
        } else {
            "approximate"
        };
        let proof = doubt
            .as_ref()
            .map_or(String::new(), |doubt| format!("; not proved best: {doubt}"));
        let mut page = Page::new(format!(
            "{first}'s best pure commitment in {name} ({accuracy}{proof})"
        ));
        let plays = choices_text(&view.game, &best.choices, style).into_iter();
        let rows = plays.enumerate().map(|(player, plays)| {
            let who = view.game.players[player].to_string();
            vec![who, plays, style.payoff(&best.payoffs[player])]
        });
        page.table(header(["", "plays", style.unit()]), rows)
            .gap()
            .line(format!(
                "{second} sees the strategy, and breaks ties in {first}'s favour."
            ));
        if has_left_out {
            page.line(format!(
                "Commitments to which {second} has no best response are left out."
            ));
        }
        Ok(page)
    }))
}
