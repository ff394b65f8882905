//! `value`, `maxmin`, `minmax` and `commit`.

use super::punishment::{BOUNDS, Punishments};
use super::{Subject, accuracy, solved};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::records::{COSTS, PAYOFFS, PLAYER, STRATEGIES};
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Field, Query, Shape, Word};
use crate::runtime::value::{Page, Record, Value};
use selten_game::Label;
use selten_math::{Rational, Real};
use selten_solve::bimatrix;
use selten_solve::multiplayer::minmax;
use selten_solve::table::{pure_maxmin, pure_minmax, security};

const PURE: Word = Word::new("pure", "over actions only, and not over mixtures");
const INDEPENDENT: Word = Word::new("independent", "each of the others mixes on their own");
const VALUES: Field = Field::new("values", Shape::Numbers, "by player, as payoffs");

pub(super) const MAXMIN: Query = Query {
    name: "maxmin",
    help: "The most that each player can be sure of, whatever the others do.",
    example: "maxmin of bimatrix([[2, 0], [0, 1]], [[1, 0], [0, 2]])",
    words: &[PURE],
    fields: &[
        VALUES,
        COSTS,
        Field::new(
            "strategies",
            Shape::Profile,
            "each player's strategy that secures it",
        ),
        Field::EXACT,
        Field::METHOD,
    ],
    ..Query::BLANK
};

pub(super) const MINMAX: Query = Query {
    name: "minmax",
    help: "The least that the others can hold each player to. They may correlate, unless they are `independent`.",
    example: "minmax of bimatrix([[2, 0], [0, 1]], [[1, 0], [0, 2]])",
    words: &[PURE, INDEPENDENT],
    fields: &[
        VALUES,
        COSTS,
        Field::new(
            "strategies",
            Shape::Profile,
            "with two players, how each holds the other down; otherwise as `punishments`",
        ),
        Field::new(
            "punishments",
            Shape::Profile,
            "by the player held down, a distribution over the others' actions",
        ),
        Field::new(
            "mixtures",
            Shape::Profile,
            "with `independent`: by the player held down, each other player's mix",
        ),
        BOUNDS,
        Field::EXACT,
        Field::METHOD,
    ],
    ..Query::BLANK
};

pub(super) const COMMIT: Query = Query {
    name: "commit",
    help: "The best strategy to commit to, when the other player sees it and breaks ties in the leader's favour.",
    example: "commit of bimatrix([[2, 4], [1, 3]], [[1, 0], [0, 1]]) player=Row",
    options: &[PLAYER.required()],
    fields: &[STRATEGIES, PAYOFFS, COSTS, Field::EXACT, Field::METHOD],
    ..Query::BLANK
};

pub(super) fn value(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let help = "`maxmin` gives what each player can secure, and `equilibria` the Nash equilibria";
    subject
        .require_two_players("`value`")
        .map_err(|error| error.help(help))?;
    let table = &subject.table;
    let total = |cell: usize| &table.payoffs(0)[cell] + &table.payoffs(1)[cell];
    if let Some(cell) = (1..table.cells()).find(|&cell| total(cell) != total(0)) {
        let first = subject.cell_text(0);
        let other = subject.cell_text(cell);
        let error = Diagnostic::new(format!(
            "{} is not a constant-sum game, so it has no value",
            subject.name
        ));
        return Err(error
            .note(format!(
                "the payoffs add up to {} at {first}, and to {} at {other}",
                total(0),
                total(cell)
            ))
            .help(help));
    }
    let found = bimatrix::value(table, call.control())?;
    let record = Record::new()
        .with("value", &found.payoffs[0])
        .with("strategies", subject.profile_value(&found.profile));
    let record = subject.explained(record, |working| {
        working.security(0, false, false);
        working.security(0, true, false);
        Ok(())
    });
    let saddle = found.clone();
    let record = subject.drawn(record, move |subject, style| {
        subject.envelope(style, &saddle.profile, &saddle.payoffs)
    });
    Ok(solved(record, "linear_program").printed(move |_, style| {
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
        Ok(page)
    }))
}

/// The fields that `maxmin` and `minmax` share.
fn levels(call: &Call, subject: &Subject, values: &[Rational]) -> SourceResult<Record> {
    let record = Record::new().with("values", subject.by_player(values));
    let record = if call.game()?.in_costs() {
        record.with(
            "costs",
            subject.by_player(values.iter().map(|value| -value)),
        )
    } else {
        record
    };
    let count = values.len();
    let is_minmax = call.query.name == MINMAX.name;
    let is_pure = call.has("pure");
    let record = subject.explained(record, move |working| {
        (0..count).for_each(|player| working.security(player, is_minmax, is_pure));
        Ok(())
    });
    Ok(solved(
        record,
        if is_pure {
            "comparison"
        } else {
            "linear_program"
        },
    ))
}

fn range(call: &Call) -> &'static str {
    if call.has("pure") {
        "pure strategies"
    } else {
        "mixed strategies"
    }
}

pub(super) fn maxmin(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let range = range(call);
    let table = &subject.table;
    let level = |player: usize| {
        if call.has("pure") {
            let (action, value) = pure_maxmin(table, player);
            return Ok((
                value,
                table
                    .pure_profile(action * table.stride(player))
                    .swap_remove(player),
            ));
        }
        Ok(security(table, player, call.control()).map(|found| (found.value, found.strategy))?)
    };
    let (values, profile): (Vec<_>, Vec<_>) = (0..subject.players.len())
        .map(level)
        .collect::<SourceResult<_>>()?;
    Ok(levels(call, &subject, &values)?
        .with("strategies", subject.profile_value(&profile))
        .printed(move |_, style| {
            let mut page = Page::new(format!(
                "What each player of {} can secure ({range}, {})",
                subject.name,
                accuracy(style)
            ));
            let row = |player: usize| {
                vec![
                    style.payoff(&values[player]),
                    subject.mix_text(style, player, &profile[player]),
                ]
            };
            subject.tabulate(&mut page, style, &[style.unit(), "by playing"], row);
            Ok(page)
        }))
}

pub(super) fn minmax(call: &Call) -> SourceResult<Record> {
    if call.has("independent") && !call.has("pure") {
        return independent_minmax(call);
    }
    let subject = Subject::of(call)?;
    let range = range(call);
    let table = &subject.table;
    let count = subject.players.len();
    let level = |player: usize| {
        if call.has("pure") {
            let (cell, value) = pure_minmax(table, player);
            return Ok((value, vec![(cell, Rational::ONE)]));
        }
        Ok(security(table, player, call.control()).map(|found| (found.value, found.punishment))?)
    };
    let (values, by_cell): (Vec<_>, Vec<_>) = (0..count).map(level).collect::<SourceResult<_>>()?;
    let others = |victim: usize, cell: usize| {
        let actions = subject
            .actions_at(cell)
            .enumerate()
            .filter(|&(player, _)| player != victim);
        Label::sequence(
            &actions
                .map(|(_, action)| action.clone())
                .collect::<Vec<_>>(),
        )
    };
    let named = |victim: usize| {
        by_cell[victim]
            .iter()
            .map(|(cell, chance)| (others(victim, *cell), chance.clone()))
            .unzip()
    };
    let named: Vec<(Vec<Label>, Vec<Rational>)> = (0..count).map(named).collect();
    let punishments =
        subject.for_each_player(|victim| Value::map(named[victim].0.iter().zip(&named[victim].1)));
    let strategy = |player: usize| {
        let mut mix = vec![Rational::ZERO; table.actions(player).len()];
        by_cell[1 - player]
            .iter()
            .for_each(|(cell, chance)| mix[table.action_at(*cell, player)] = chance.clone());
        mix
    };
    let strategies = if count == 2 {
        subject.profile_value(&[strategy(0), strategy(1)])
    } else {
        punishments.clone()
    };
    let record = levels(call, &subject, &values)?
        .with("strategies", strategies)
        .with("punishments", punishments);
    Ok(record.printed(move |_, style| {
        let mut page = Page::new(format!(
            "What each player of {} can be held to ({range}, {})",
            subject.name,
            accuracy(style)
        ));
        let by = if count == 2 {
            "if the other plays"
        } else {
            "if the others, who may correlate, play"
        };
        let row = |victim: usize| {
            vec![
                style.payoff(&values[victim]),
                style.mix(&named[victim].0, &named[victim].1),
            ]
        };
        subject.tabulate(&mut page, style, &[style.unit(), by], row);
        Ok(page)
    }))
}

fn independent_minmax(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let count = subject.players.len();
    let found = minmax::independent_minmax(&subject.table, call.control())?;
    let punishments = Punishments {
        table: &subject.table,
        minmax: &found,
    };
    let values = punishments.values();
    let is_exact = punishments.is_exact();
    let mut record = Record::new().with("values", subject.by_player(&values));
    if call.game()?.in_costs() {
        record = record.with("costs", subject.by_player(values.iter().map(Real::negated)));
    }
    let strategy = |player: usize| {
        Value::map(
            subject
                .table
                .actions(player)
                .iter()
                .zip(&found[1 - player].mixtures[player]),
        )
    };
    record = record
        .with(
            "strategies",
            if count == 2 {
                subject.for_each_player(strategy)
            } else {
                punishments.joint()
            },
        )
        .with("punishments", punishments.joint())
        .with("mixtures", punishments.mixtures())
        .with("bounds", punishments.bounds())
        .with("exact", is_exact)
        .with("method", "branch_and_bound");

    let table = subject.table.clone();
    let explained = found.clone();
    let record = record.explained(move |cx, style| {
        let mut page = Page::default();
        page.line(
            "Each of the others mixes on their own, and the player then takes a best response:",
        );
        Punishments {
            table: &table,
            minmax: &explained,
        }
        .explain(&mut page, style, &cx.control)?;
        Ok(page)
    });
    Ok(record.printed(move |_, style| {
        let punishments = Punishments {
            table: &subject.table,
            minmax: &found,
        };
        let accuracy = if is_exact { accuracy(style) } else { "bounds" };
        let mut page = Page::new(format!(
            "What each player of {} can be held to (independent mixtures, {accuracy})",
            subject.name
        ));
        let by = if count == 2 {
            "if the other plays"
        } else {
            "if the others play"
        };
        let row = |victim: usize| {
            vec![
                punishments.value_text(victim, style),
                punishments.text(victim, style),
            ]
        };
        subject.tabulate(&mut page, style, &[style.unit(), by], row);
        Ok(page)
    }))
}

pub(super) fn commit(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let leader = call.player()?;
    subject.require_two_players("`commit`")?;
    let found = bimatrix::commit(&subject.table, leader, call.control())?;
    let record = Record::new()
        .with("strategies", subject.profile_value(&found.profile))
        .with("payoffs", subject.by_player(&found.payoffs));
    let reply = found.profile[1 - leader]
        .iter()
        .position(Rational::is_one)
        .unwrap_or(0);
    let record = subject.explained(record, move |working| {
        working.commitment(leader, reply);
        Ok(())
    });
    Ok(solved(record, "linear_program").printed(move |_, style| {
        let first = &subject.players[leader];
        let second = &subject.players[1 - leader];
        let mut page = Page::new(format!(
            "{first}'s best commitment in {} ({})",
            subject.name,
            accuracy(style)
        ));
        let row = |player: usize| {
            vec![
                subject.mix_text(style, player, &found.profile[player]),
                style.payoff(&found.payoffs[player]),
            ]
        };
        subject.tabulate(&mut page, style, &["plays", style.unit()], row);
        page.gap().line(format!(
            "{second} sees the strategy but not its draw, and breaks ties in {first}'s favour."
        ));
        Ok(page)
    }))
}
