//! `maxmin` and `minmax` for a family whose table is too large to build. One member faces the tallies of the rest.

use itertools::Itertools;

use crate::diagnostic::Outcome;
use crate::eval::rules::counts;
use crate::game::Table;
use crate::math::Rational;
use crate::query::Call;
use crate::solve::table::{Security, pure_maxmin, pure_minmax, security};
use crate::value::{Page, Record, Value};

fn level(call: &Call, duel: &Table, is_minmax: bool) -> Outcome<Security> {
    if !call.has("pure") {
        return Ok(security(duel, 0, call.control())?);
    }
    let ((action, secured), (rank, imposed)) = (pure_maxmin(duel, 0), pure_minmax(duel, 0));
    Ok(Security {
        value: if is_minmax { imposed } else { secured },
        strategy: (0..duel.actions(0).len()).map(|own| u32::from(own == action).into()).collect(),
        punishment: vec![(rank, Rational::ONE)],
    })
}

pub fn answer(call: &Call) -> Outcome<Record> {
    let (whole, players, is_minmax) = (call.game()?.clone(), call.players()?, call.query.name == "minmax");
    let game = counts::view(&call.cx, &whole)?;
    let row = |action: usize| (0..game.others().count()).map(|rank| game.against(rank)[action].clone()).collect();
    let duel = Table::matrix((0..game.actions().len()).map(row).collect())?;
    let Security { value, strategy, punishment } = level(call, &duel, is_minmax)?;
    let (ranks, chances): (Vec<usize>, Vec<Rational>) = punishment.into_iter().unzip();
    let tallies: Vec<Vec<usize>> = ranks.into_iter().map(|rank| game.others().tally(rank)).collect();

    let for_all = |own: Value| Value::map(players.iter().map(|player| (player, own.clone())));
    let by_player = |own: Rational| Value::by_player(&players, vec![own; players.len()]);
    let mut record = Record::new().with("values", by_player(value.clone()));
    if whole.in_costs() {
        record = record.with("costs", by_player(-&value));
    }
    record = if is_minmax {
        let tuple = |tally: &Vec<usize>| {
            Value::tuple(
                game.actions().iter().zip(tally).flat_map(|(action, &count)| std::iter::repeat_n(action, count)),
            )
        };
        let punishments = for_all(Value::map(tallies.iter().map(tuple).zip(&chances)));
        record.with("strategies", punishments.clone()).with("punishments", punishments)
    } else {
        record.with("strategies", for_all(Value::map(game.actions().iter().zip(&strategy))))
    };
    let record = record.explained(|_, _| {
        let mut page = Page::new("How the level is found");
        page.line("One player's actions meet every tally of the others, which `show` lists, in a zero-sum game.");
        Ok(page)
    });
    let range = if call.has("pure") { "pure" } else { "mixed" };
    Ok(record.with("exact", true).with("method", "counts").printed(move |_, style| {
        let counted = |tally: &Vec<usize>| {
            let taken = tally.iter().zip(game.actions()).filter(|(count, _)| **count > 0);
            format!("({})", taken.map(|(count, action)| format!("{count} × {action}")).join(", "))
        };
        let (verb, how) = match is_minmax {
            true => {
                let parts = tallies.iter().zip(&chances).map(|(tally, chance)| match chance.is_one() {
                    true => counted(tally),
                    false => format!("{} with probability {}", counted(tally), style.number(chance)),
                });
                ("be held to", format!("if the others, who may correlate, play {}", parts.format(", and ")))
            }
            false => ("secure", format!("by playing {}", style.mix(game.actions(), &strategy))),
        };
        let accuracy = if style.is_rounded { "approximate" } else { "exact" };
        let mut page =
            Page::new(format!("What each player of {} can {verb} ({range} strategies, {accuracy})", whole.name()));
        page.line(format!("A {} of {}, {how}.", style.unit(), style.payoff(&value)));
        Ok(page)
    }))
}
