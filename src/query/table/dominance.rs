//! `dominated`, `eliminate` and `rationalizable`.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Subject, abridged, accuracy, solved};
use crate::diagnostic::{SourceResult, counted};
use crate::query::presenting::table_figure;
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Field, Query, Shape, Word};
use crate::runtime::eval::Game;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_solve::table::{self as solve, Dominance, Dominated, Dominators, Elimination};

const WORDS: &[Word] = &[
    Word::new(
        "weak",
        "never better and sometimes worse, where the default is always worse",
    ),
    Word::new("pure", "only an action may dominate, and no mixture"),
];
const SURVIVING: Field = Field::new(
    "actions",
    Shape::Any,
    "by player, the actions that are left",
);

pub(super) const DOMINATED: Query = Query {
    name: "dominated",
    help: "The actions that another action, or a mixture of others, dominates.",
    example: "dominated of bimatrix([[3, 0], [0, 3], [1, 1]], [[1, 0], [3, 2], [0, 5]])",
    words: WORDS,
    fields: &[
        Field::new(
            "actions",
            Shape::Any,
            "by player, a map from each dominated action to what dominates it",
        ),
        Field::EXACT,
        Field::METHOD,
    ],
    ..Query::BLANK
};

pub(super) const ELIMINATE: Query = Query {
    name: "eliminate",
    help: "Removes dominated actions in rounds, until none is left.",
    example: "eliminate of bimatrix([[3, 0], [0, 3], [1, 1]], [[1, 0], [3, 2], [0, 5]])",
    words: WORDS,
    fields: &[
        Field::new(
            "steps",
            Shape::List(&Shape::Any),
            "for each round, what `dominated` gives as its `actions`",
        ),
        SURVIVING,
        Field::new("game", Shape::Game, "the game with only those actions"),
        Field::EXACT,
        Field::METHOD,
    ],
    ..Query::BLANK
};

pub(super) const RATIONALIZABLE: Query = Query {
    name: "rationalizable",
    help: "The actions that common knowledge of rationality allows. Beliefs about the others may be correlated.",
    example: "rationalizable of bimatrix([[3, 0], [0, 3], [1, 1]], [[1, 0], [3, 2], [0, 5]])",
    fields: &[SURVIVING, Field::EXACT, Field::METHOD],
    ..Query::BLANK
};

fn kind(call: &Call) -> Dominance {
    Dominance {
        weak: call.has("weak"),
        by: if call.has("pure") {
            Dominators::Pure
        } else {
            Dominators::Mixed
        },
    }
}

fn method(kind: Dominance) -> &'static str {
    if kind.by == Dominators::Pure {
        "comparison"
    } else {
        "linear_program"
    }
}

fn adverb(weak: bool) -> &'static str {
    if weak { "weakly" } else { "strictly" }
}

fn dominators(kind: Dominance) -> &'static str {
    if kind.by == Dominators::Pure {
        "by actions only"
    } else {
        "by actions or mixtures"
    }
}

/// By player, a map from each dominated action to an action or a distribution.
fn evidence(subject: &Subject, found: &[Dominated]) -> Value {
    subject.for_each_player(|player| {
        let names = subject.table.actions(player);
        let mut entries = Vec::new();
        for dominated in found.iter().filter(|found| found.player == player) {
            let by = match &dominated.by[..] {
                [(action, _)] => Value::from(&names[*action]),
                mixture => Value::map(
                    mixture
                        .iter()
                        .map(|(action, weight)| (&names[*action], weight)),
                ),
            };
            entries.push((&names[dominated.action], by));
        }
        Value::map(entries)
    })
}

fn row(subject: &Subject, style: &Style, found: &Dominated) -> Vec<String> {
    let by = subject.mixture_text(style, found.player, &found.by);
    let action = &subject.table.actions(found.player)[found.action];
    vec![
        subject.players[found.player].to_string(),
        action.to_string(),
        format!("is {} dominated by {by}", adverb(!found.strictly)),
    ]
}

/// Adds the comparisons behind each round, and a picture that marks the cells that are left.
fn with_working(
    subject: &Subject,
    record: Record,
    steps: Vec<Vec<Dominated>>,
    kind: Dominance,
) -> Record {
    let gone: FxHashSet<(usize, usize)> = steps
        .iter()
        .flatten()
        .map(|gone| (gone.player, gone.action))
        .collect();
    let record = subject.explained(record, move |working| {
        working.dominance(&steps, kind.weak, kind.by);
        Ok(())
    });
    subject.drawn(record, move |subject, style| {
        let mut kept = subject.table.all_actions();
        for (player, own) in kept.iter_mut().enumerate() {
            own.retain(|&action| !gone.contains(&(player, action)));
        }
        table_figure(&subject.table, style, &subject.table.cells_among(&kept))
    })
}

pub(super) fn dominated(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let kind = kind(call);
    let found = solve::dominated(&subject.table, kind, call.control())?;
    let record = with_working(
        &subject,
        Record::new().with("actions", evidence(&subject, &found)),
        vec![found.clone()],
        kind,
    );
    Ok(solved(record, method(kind)).printed(move |_, style| {
        let noun = format!("{} dominated action", adverb(kind.weak));
        let count = if found.is_empty() {
            format!("no {noun}")
        } else {
            counted(found.len(), &noun)
        };
        let mut page = Page::new(format!(
            "{} has {count} ({}, {})",
            subject.name,
            dominators(kind),
            accuracy(style)
        ));
        let shown = found.len().min(style.rows());
        page.table(
            Vec::new(),
            found[..shown]
                .iter()
                .map(|found| row(&subject, style, found)),
        )
        .rest(shown, found.len(), "");
        Ok(page)
    }))
}

fn surviving(subject: &Subject, found: &Elimination) -> Value {
    subject.for_each_player(|player| {
        Value::list(
            found.surviving[player]
                .iter()
                .map(|&action| &subject.table.actions(player)[action]),
        )
    })
}

fn tabulate_surviving(page: &mut Page, subject: &Subject, found: &Elimination, style: &Style) {
    subject.tabulate(page, style, &[], |player| {
        let names = subject.table.actions(player);
        let left = found.surviving[player].iter().map(|&action| &names[action]);
        vec![abridged(style, left)]
    });
}

pub(super) fn eliminate(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let kind = kind(call);
    let game = call.game()?.clone();
    let found = Arc::new(solve::eliminate(&subject.table, kind, call.control())?);
    let table = subject.table.clone();
    let kept = found.clone();
    let record = Record::new()
        .with(
            "steps",
            Value::list(found.steps.iter().map(|step| evidence(&subject, step))),
        )
        .with("actions", surviving(&subject, &found))
        .lazy("game", move |_| {
            Ok(Game::from_table(
                format!("{} after elimination", game.name()),
                table.restricted(&kept.surviving)?,
                Some(&game),
            )
            .into())
        });
    let record = with_working(&subject, record, found.steps.clone(), kind);
    Ok(solved(record, method(kind))
        .printed(move |_, style| Ok(elimination_page(&subject, &found, kind, style))))
}

fn elimination_page(
    subject: &Subject,
    found: &Elimination,
    kind: Dominance,
    style: &Style,
) -> Page {
    let name = &subject.name;
    let adverb = adverb(kind.weak);
    let terms = format!("{}, {}", dominators(kind), accuracy(style));
    if found.steps.is_empty() {
        return Page::new(format!(
            "{name} has no {adverb} dominated action to eliminate ({terms})"
        ));
    }
    let rounds = counted(found.steps.len(), "round");
    let mut page = Page::new(format!(
        "Eliminating {adverb} dominated actions from {name} takes {rounds} ({terms})"
    ));

    let mut rows = Vec::new();
    for (index, step) in found.steps.iter().enumerate() {
        let round = index + 1;
        for gone in step.iter().take(style.rows() - rows.len()) {
            rows.push([vec![round.to_string()], row(subject, style, gone)].concat());
        }
    }
    let count = found.steps.iter().map(Vec::len).sum();
    page.table(Vec::new(), rows).rest(style.rows(), count, "");

    page.gap().line("What is left:");
    tabulate_surviving(&mut page, subject, found, style);
    if kind.weak {
        page.gap().line("Each round removes everything that is dominated. Another order can leave other actions.");
    }
    page
}

pub(super) fn rationalizable(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let found = solve::eliminate(&subject.table, Dominance::STRICT, call.control())?;
    let record = Record::new().with("actions", surviving(&subject, &found));
    let record = with_working(&subject, record, found.steps.clone(), Dominance::STRICT);
    Ok(
        solved(record, method(Dominance::STRICT)).printed(move |_, style| {
            let mut page = Page::new(format!(
                "The rationalizable actions of {} ({})",
                subject.name,
                accuracy(style)
            ));
            tabulate_surviving(&mut page, &subject, &found, style);
            if subject.players.len() > 2 {
                page.gap()
                    .line("A player may believe that the others correlate their actions.");
            }
            Ok(page)
        }),
    )
}
