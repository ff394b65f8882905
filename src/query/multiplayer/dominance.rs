//! `dominated`, `eliminate` and `rationalizable` for a family whose table is too large to build.

use itertools::Itertools;

use crate::diagnostic::{SourceResult, counted};
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game};
use crate::runtime::rules::counts;
use crate::runtime::value::{Page, Record, Value};
use selten_game::counts::Anonymous;
use selten_solve::multiplayer::elimination::eliminate;
use selten_solve::table::{Dominance, Dominated, Dominators};

pub fn answer(call: &Call) -> SourceResult<Record> {
    let whole = call.game()?.clone();
    let players = call.players()?;
    let game = counts::view(&call.cx, &whole)?;
    let is_one_round = call.query.name == "dominated";
    let kind = Dominance {
        weak: call.has("weak"),
        by: if call.has("pure") {
            Dominators::Pure
        } else {
            Dominators::Mixed
        },
    };
    let (kept, steps) = eliminate(
        &game,
        kind,
        if is_one_round { 1 } else { usize::MAX },
        call.control(),
    )?;
    let names = game.actions();
    let for_all = |own: Value| Value::map(players.iter().map(|player| (player, own.clone())));
    let dominator = |own: &Dominated| match &own.by[..] {
        [(action, _)] => Value::from(&names[*action]),
        mixture => Value::map(
            mixture
                .iter()
                .map(|(action, weight)| (&names[*action], weight)),
        ),
    };
    let evidence = |step: &[Dominated]| {
        for_all(Value::map(
            step.iter().map(|own| (&names[own.action], dominator(own))),
        ))
    };
    let mut record = Record::new().with(
        "actions",
        for_all(Value::list(kept.iter().map(|&action| &names[action]))),
    );
    if is_one_round {
        record = record.with(
            "actions",
            evidence(steps.first().map_or(&[], Vec::as_slice)),
        );
    } else if call.query.name == "eliminate" {
        let game = game.clone();
        let kept = kept.clone();
        let whole = whole.clone();
        let smaller = move |cx: &Context| {
            let table = game.restricted(&kept, &cx.control)?.table(&cx.control)?;
            Ok(Game::from_table(format!("{}, reduced", whole.name()), table, Some(&whole)).into())
        };
        record = record
            .with(
                "steps",
                Value::list(steps.iter().map(|step| evidence(step))),
            )
            .lazy("game", smaller)
            .on_request("game");
    }
    let record = record.explained(|_, _| {
        let mut page = Page::new("How dominance is tested");
        page.line(
            "Each action is compared with the rest against every tally of the other players, which `show` lists.",
        );
        Ok(page)
    });
    Ok(record.with("exact", true).with("method", "counts").printed(move |_, style| {
        let names = game.actions();
        let adverb = if kind.weak { "weakly" } else { "strictly" };
        let mut page = Page::new(if is_one_round {
            format!(
                "In {}, each player has {}",
                whole.name(),
                counted(names.len() - kept.len(), &format!("{adverb} dominated action"))
            )
        } else {
            let left = kept.iter().map(|&action| &names[action]).join(", ");
            format!(
                "In {}, {} of removing {adverb} dominated actions leave each player: {left}",
                whole.name(),
                counted(steps.len(), "round")
            )
        });
        let row = |round: usize, own: &Dominated| {
            let by: Vec<_> = own.by.iter().map(|part| &names[part.0]).collect();
            vec![round.to_string(), names[own.action].to_string(), style.mix(&by, own.by.iter().map(|part| &part.1))]
        };
        let rows = steps.iter().zip(1..).flat_map(|(step, round)| step.iter().map(move |own| row(round, own)));
        let count = names.len() - kept.len();
        if count > 0 {
            page.table(["round", "action", "dominated by"].map(String::from).into(), rows.take(style.rows()));
            page.rest(count.min(style.rows()), count, "actions");
        }
        if kind.weak && !is_one_round {
            page.gap().line("All that is dominated goes at once in each round. Another order can leave other actions.");
        }
        Ok(page)
    }))
}
