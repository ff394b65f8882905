//! `maxmin` and `minmax` for a family whose table is too large to build. One member faces the tallies of the rest.

use itertools::Itertools;

use crate::diagnostic::SourceResult;
use crate::query::table::punishment::between;
use crate::runtime::call::Call;
use crate::runtime::rules::counts;
use crate::runtime::value::{Page, Record, Value};
use selten_game::Table;
use selten_math::Rational;
use selten_solve::multiplayer::minmax::punishment_by_counts;
use selten_solve::table::{pure_maxmin, pure_minmax, security};
use selten_verify::equilibrium::security::{PureMaxmin, PureMinmax, Security};

fn level(call: &Call, duel: &Table, is_minmax: bool) -> SourceResult<Security> {
    if !call.has("pure") {
        return Ok(security(duel, 0, call.control())?.into_inner());
    }
    let PureMaxmin {
        action,
        value: secured,
    } = pure_maxmin(duel, 0)?.into_inner();
    let PureMinmax {
        cell: rank,
        value: imposed,
    } = pure_minmax(duel, 0)?.into_inner();
    Ok(Security {
        value: if is_minmax { imposed } else { secured },
        strategy: (0..duel.actions(0).len())
            .map(|own| u32::from(own == action).into())
            .collect(),
        punishment: vec![(rank, Rational::ONE)],
    })
}

pub fn answer(call: &Call) -> SourceResult<Record> {
    let whole = call.game()?.clone();
    let players = call.players()?;
    let is_minmax = call.query.name == "minmax";
    let game = counts::view(&call.cx, &whole)?;
    let row = |action: usize| {
        (0..game.others().count())
            .map(|rank| game.against(rank)[action].clone())
            .collect()
    };
    let duel = Table::matrix((0..game.actions().len()).map(row).collect())?;
    let mut found = level(call, &duel, is_minmax)?;
    // Punishers who correlate give the lower bound on what independent ones can do.
    let is_independent = call.has("independent") && !call.has("pure");
    let lower = found.value.clone();
    let mut common_mix = None;
    if is_independent {
        let independent = punishment_by_counts(&game, &duel, &found, call.control())?;
        found = Security {
            value: independent.value,
            punishment: independent.tallies,
            ..found
        };
        common_mix = independent.mix;
    }
    let Security {
        value,
        strategy,
        punishment,
    } = found;
    let is_exact = value == lower;
    let (ranks, chances): (Vec<usize>, Vec<Rational>) = punishment.into_iter().unzip();
    let tallies: Vec<Vec<usize>> = ranks
        .into_iter()
        .map(|rank| game.others().tally(rank))
        .collect();

    let for_all = |own: Value| Value::map(players.iter().map(|player| (player, own.clone())));
    let known = |own: Rational| {
        if is_exact {
            Value::from(own)
        } else {
            own.to_f64().into()
        }
    };
    let by_player = |own: Rational| Value::by_player(&players, vec![known(own); players.len()]);
    let mut record = Record::new().with("values", by_player(value.clone()));
    if whole.in_costs() {
        record = record.with("costs", by_player(-&value));
    }
    if is_independent {
        record = record.with("bounds", for_all(Value::tuple([&lower, &value])));
    }
    record = if is_minmax {
        let tuple = |tally: &Vec<usize>| {
            Value::tuple(
                game.actions()
                    .iter()
                    .zip(tally)
                    .flat_map(|(action, &count)| std::iter::repeat_n(action, count)),
            )
        };
        let punishments = for_all(Value::map(tallies.iter().map(tuple).zip(&chances)));
        record
            .with("strategies", punishments.clone())
            .with("punishments", punishments)
    } else {
        record.with(
            "strategies",
            for_all(Value::map(game.actions().iter().zip(&strategy))),
        )
    };
    let record = record.explained(move |_, _| {
        let mut page = Page::new("How the level is found");
        page.line("One player's actions meet every tally of the others, which `show` lists, in a zero-sum game.");
        if is_independent {
            page.line(
                "Its value is a lower bound. The best certain tally, or a mix that all take, gives an upper one.",
            );
        }
        Ok(page)
    });
    let range = match (call.has("pure"), is_independent) {
        (true, _) => "pure strategies",
        (_, true) => "independent mixtures",
        _ => "mixed strategies",
    };
    Ok(record
        .with("exact", is_exact)
        .with("method", "counts")
        .printed(move |_, style| {
            let counted = |tally: &Vec<usize>| {
                let taken = tally
                    .iter()
                    .zip(game.actions())
                    .filter(|(count, _)| **count > 0);
                format!(
                    "({})",
                    taken
                        .map(|(count, action)| format!("{count} × {action}"))
                        .join(", ")
                )
            };
            let (verb, how) = match is_minmax {
                true if is_independent => match &common_mix {
                    Some(mix) => (
                        "be held to",
                        format!(
                            "if each of the others plays {}",
                            style.mix(game.actions(), mix)
                        ),
                    ),
                    None => (
                        "be held to",
                        format!("if the others play {}", counted(&tallies[0])),
                    ),
                },
                true => {
                    let parts =
                        tallies
                            .iter()
                            .zip(&chances)
                            .map(|(tally, chance)| match chance.is_one() {
                                true => counted(tally),
                                false => format!(
                                    "{} with probability {}",
                                    counted(tally),
                                    style.number(chance)
                                ),
                            });
                    (
                        "be held to",
                        format!(
                            "if the others, who may correlate, play {}",
                            parts.format(", and ")
                        ),
                    )
                }
                false => (
                    "secure",
                    format!("by playing {}", style.mix(game.actions(), &strategy)),
                ),
            };
            let (amount, accuracy) = match is_exact {
                true => (
                    format!("of {}", style.payoff(&value)),
                    if style.is_rounded {
                        "approximate"
                    } else {
                        "exact"
                    },
                ),
                false => (
                    between(&lower.clone().into(), &value.clone().into(), style),
                    "bounds",
                ),
            };
            let mut page = Page::new(format!(
                "What each player of {} can {verb} ({range}, {accuracy})",
                whole.name()
            ));
            page.line(format!("A {} {amount}, {how}.", style.unit()));
            Ok(page)
        }))
}
