//! `maxmin` and `minmax`.

use super::punishment::{BOUNDS, Punishments, others_at};
use super::{Subject, accuracy, solved};
use crate::diagnostic::SourceResult;
use crate::query::common::records::COSTS;
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Field, Query, Shape, Word};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::{Label, Table};
use selten_math::{Rational, Real};
use selten_solve::multiplayer::minmax::{self, Minmax};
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

/// The fields that `maxmin` and `minmax` share.
fn levels(call: &Call, subject: &Subject, values: &[Rational]) -> SourceResult<Record> {
    let mut record = Record::new().with("values", subject.by_player(values));
    if call.game()?.in_costs() {
        record = record.with(
            "costs",
            subject.by_player(values.iter().map(|value| -value)),
        );
    }

    let count = values.len();
    let is_minmax = call.query.name == MINMAX.name;
    let is_pure = call.has("pure");
    let record = subject.explained(record, move |working| {
        for player in 0..count {
            match (is_minmax, is_pure) {
                (false, true) => working.pure_maxmin(player),
                (true, true) => working.pure_minmax(player),
                (false, false) => working.maxmin(player),
                (true, false) => working.minmax(player),
            }
        }
        Ok(())
    });
    let method = if is_pure {
        "comparison"
    } else {
        "linear_program"
    };
    Ok(solved(record, method))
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
    let table = &subject.table;
    let mut values = Vec::new();
    let mut profile = Vec::new();
    for player in 0..subject.players.len() {
        if call.has("pure") {
            let found = pure_maxmin(table, player)?.into_inner();
            values.push(found.value);
            profile.push(
                table
                    .pure_profile(found.action * table.stride(player))
                    .swap_remove(player),
            );
        } else {
            let found = security(table, player, call.control())?.into_inner();
            values.push(found.value);
            profile.push(found.strategy);
        }
    }

    let range = range(call);
    let record =
        levels(call, &subject, &values)?.with("strategies", subject.profile_value(&profile));
    Ok(record.printed(move |_, style| {
        let mut page = Page::new(format!(
            "What each player of {} can secure ({range}, {})",
            subject.name,
            accuracy(style)
        ));
        subject.tabulate(&mut page, style, &[style.unit(), "by playing"], |player| {
            vec![
                style.payoff(&values[player]),
                subject.mix_text(style, player, &profile[player]),
            ]
        });
        Ok(page)
    }))
}

/// How the others, who may correlate, hold one player down.
struct JointPunishment {
    cells: Vec<usize>,
    /// The others' actions in each of the cells.
    actions: Vec<Label>,
    chances: Vec<Rational>,
}

impl JointPunishment {
    fn new(table: &Table, victim: usize, distribution: Vec<(usize, Rational)>) -> JointPunishment {
        let (cells, chances): (Vec<usize>, Vec<Rational>) = distribution.into_iter().unzip();
        let actions = cells
            .iter()
            .map(|&cell| others_at(table, victim, cell))
            .collect();
        JointPunishment {
            cells,
            actions,
            chances,
        }
    }

    fn value(&self) -> Value {
        Value::map(self.actions.iter().zip(&self.chances))
    }

    /// The same as a strategy, in a game of two players.
    fn mix_of(&self, table: &Table, punisher: usize) -> Vec<Rational> {
        let mut mix = vec![Rational::ZERO; table.actions(punisher).len()];
        for (&cell, chance) in self.cells.iter().zip(&self.chances) {
            mix[table.action_at(cell, punisher)] = chance.clone();
        }
        mix
    }
}

pub(super) fn minmax(call: &Call) -> SourceResult<Record> {
    if call.has("independent") && !call.has("pure") {
        return independent_minmax(call);
    }
    let subject = Subject::of(call)?;
    let table = &subject.table;
    let mut values = Vec::new();
    let mut by_victim = Vec::new();
    for victim in 0..subject.players.len() {
        let (value, distribution) = if call.has("pure") {
            let found = pure_minmax(table, victim)?.into_inner();
            (found.value, vec![(found.cell, Rational::ONE)])
        } else {
            let found = security(table, victim, call.control())?.into_inner();
            (found.value, found.punishment)
        };
        values.push(value);
        by_victim.push(JointPunishment::new(table, victim, distribution));
    }

    // With two players, each one's punishment is a strategy of the other.
    let punishments = subject.for_each_player(|victim| by_victim[victim].value());
    let (strategies, by) = match &by_victim[..] {
        [of_first, of_second] => {
            let profile = [of_second.mix_of(table, 0), of_first.mix_of(table, 1)];
            (subject.profile_value(&profile), "if the other plays")
        }
        _ => (
            punishments.clone(),
            "if the others, who may correlate, play",
        ),
    };

    let range = range(call);
    let record = levels(call, &subject, &values)?
        .with("strategies", strategies)
        .with("punishments", punishments);
    Ok(record.printed(move |_, style| {
        let mut page = Page::new(format!(
            "What each player of {} can be held to ({range}, {})",
            subject.name,
            accuracy(style)
        ));
        subject.tabulate(&mut page, style, &[style.unit(), by], |victim| {
            let punishment = &by_victim[victim];
            vec![
                style.payoff(&values[victim]),
                style.mix(&punishment.actions, &punishment.chances),
            ]
        });
        Ok(page)
    }))
}

fn independent_minmax(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let found = minmax::independent_minmax(&subject.table, call.control())?;
    let punishments = Punishments {
        table: &subject.table,
        minmax: &found,
    };

    let values = punishments.values();
    let mut record = Record::new().with("values", subject.by_player(&values));
    if call.game()?.in_costs() {
        record = record.with("costs", subject.by_player(values.iter().map(Real::negated)));
    }
    let strategies = if subject.players.len() == 2 {
        subject.for_each_player(|player| {
            let mix = &found[1 - player].mixtures[player];
            Value::map(subject.table.actions(player).iter().zip(mix))
        })
    } else {
        punishments.joint()
    };
    let record = record
        .with("strategies", strategies)
        .with("punishments", punishments.joint())
        .with("mixtures", punishments.mixtures())
        .with("bounds", punishments.bounds())
        .with("exact", punishments.is_exact())
        .with("method", "branch_and_bound");

    let table = subject.table.clone();
    let explained = found.clone();
    let record = record.explained(move |cx, style| {
        let mut page = Page::default();
        page.line(
            "Each of the others mixes on their own, and the player then takes a best response:",
        );
        let punishments = Punishments {
            table: &table,
            minmax: &explained,
        };
        punishments.explain(&mut page, style, &cx.control)?;
        Ok(page)
    });
    Ok(record.printed(move |_, style| Ok(independent_page(&subject, &found, style))))
}

fn independent_page(subject: &Subject, minmax: &[Minmax], style: &Style) -> Page {
    let punishments = Punishments {
        table: &subject.table,
        minmax,
    };
    let accuracy = if punishments.is_exact() {
        accuracy(style)
    } else {
        "bounds"
    };
    let mut page = Page::new(format!(
        "What each player of {} can be held to (independent mixtures, {accuracy})",
        subject.name
    ));
    let by = if subject.players.len() == 2 {
        "if the other plays"
    } else {
        "if the others play"
    };
    subject.tabulate(&mut page, style, &[style.unit(), by], |victim| {
        vec![
            punishments.value_text(victim, style),
            punishments.text(victim, style),
        ]
    });
    page
}
