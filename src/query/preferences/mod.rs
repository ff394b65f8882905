//! `preferences(…)`, and the query `utility`: whether the von Neumann–Morgenstern axioms allow them.

mod pages;

use crate::bail;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::SourceResult;
use crate::diagnostic::counted;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Area;
use crate::runtime::catalogue::Arguments;
use crate::runtime::catalogue::Builtin;
use crate::runtime::catalogue::Case;
use crate::runtime::catalogue::Condition::Needs;
use crate::runtime::catalogue::Field;
use crate::runtime::catalogue::Lack;
use crate::runtime::catalogue::Need;
use crate::runtime::catalogue::Parameter;
use crate::runtime::catalogue::Query;
use crate::runtime::catalogue::Shape;
use crate::runtime::catalogue::Subject;
use crate::runtime::eval::Context;
use crate::runtime::eval::distribution;
use crate::runtime::value::Object;
use crate::runtime::value::Record;
use crate::runtime::value::Value;
use indexmap::IndexSet;
use selten_game::Label;
use selten_game::preferences::{Comparison, Lottery, Preferences};
use selten_solve::preferences::{Representation, represent};
use selten_verify::preferences::Fit;
use std::sync::Arc;

const PAIRS: Shape = Shape::List(&Shape::Any);

pub static AREA: Area = Area {
    queries: &[Query {
        name: "utility",
        help: "A utility whose expectations agree with some comparisons of lotteries, or a smallest set of them that breaks an axiom.",
        example: "utility of preferences(better = [(100, 0)], same = [(40, {100: 3/5, 0: 2/5})])",
        fields: &[
            Field::new("holds", Shape::Truth, "whether expected utility fits"),
            Field::new(
                "utility",
                Shape::Map(&Shape::Number),
                "if it does: by outcome, from 0 to 1",
            ),
            Field::new(
                "unique",
                Shape::Truth,
                "if it does: no other utility from 0 to 1 fits",
            ),
            Field::new("conflict", PAIRS, "if not: the pairs that cannot all hold"),
            Field::new(
                "axiom",
                Shape::Label,
                "if not: Transitivity for a cycle, and Independence otherwise",
            ),
            Field::new(
                "complete",
                Shape::Truth,
                "if not: true only if it is proved that no conflict is smaller",
            ),
            Field::EXACT,
            Field::METHOD,
        ],
        subject: Subject::Data,
        ..Query::BLANK
    }],
    cases: &[Case::new("utility", &[], utility).provided(&[Needs(&STATED)])],
    builtins: &[Builtin {
        name: "preferences",
        parameters: &[
            Parameter::optional("better", PAIRS),
            Parameter::optional("same", PAIRS),
        ],
        returns: Shape::Any,
        help: "Data for `utility`: pairs of lotteries or outcomes. In `better` the first of a pair is preferred, and in `same` neither is.",
        example: "not (utility of preferences(better = [(1, 2)], same = [(2, 1)])).holds",
        run: |cx, given| Stated::read(cx, given).map(Value::object),
    }],
    labels: &["Transitivity", "Independence"],
    ..Area::EMPTY
};

const STATED: Need = Need {
    what: "`preferences(…)`",
    lack: |call| {
        Ok(call
            .subject
            .downcast::<Stated>()
            .is_none()
            .then(|| Lack::new(format!("this is {}", call.subject.kind()))))
    },
    instead: &[],
};

/// The value of `preferences(…)`.
#[derive(Clone, Default)]
struct Stated {
    preferences: Preferences,
    /// By comparison, as it was written.
    pairs: Vec<Value>,
    is_rounded: bool,
}

impl Object for Stated {
    fn kind(&self) -> &'static str {
        "a record of preferences"
    }

    fn text(&self) -> String {
        format!("preferences({})", counted(self.pairs.len(), "comparison"))
    }

    fn is_subject(&self) -> bool {
        true
    }
}

/// Numbers the outcomes and the lotteries as they come.
#[derive(Default)]
struct Reader {
    outcomes: IndexSet<Label>,
    lotteries: IndexSet<Lottery>,
    is_rounded: bool,
}

impl Reader {
    fn lottery(&mut self, cx: &Context, written: &Value) -> SourceResult<usize> {
        let given = distribution::read(cx, written)?;
        self.is_rounded |= given.values().any(|odds| odds.rational().is_err());
        let mut lottery = Lottery::new();
        for (outcome, odds) in given.keys().zip(distribution::rounded(given.values())?) {
            if let Value::Map(_) = outcome {
                let error = Diagnostic::new(format!(
                    "the outcome {} is itself a lottery",
                    outcome.brief()
                ));
                return Err(error.help("`mix(p, a, b)` makes a compound lottery"));
            }
            let (number, _) = self.outcomes.insert_full(outcome.to_label()?);
            if !odds.is_zero() {
                lottery.push((number, odds));
            }
        }
        lottery.sort();
        Ok(self.lotteries.insert_full(lottery).0)
    }

    fn comparison(
        &mut self,
        cx: &Context,
        pair: &Value,
        is_strict: bool,
    ) -> SourceResult<Comparison> {
        let [left, right] = pair.as_items() else {
            return Err(pair
                .unexpected("a pair of lotteries")
                .help("write `[(first, second), …]`"));
        };
        Ok(Comparison {
            left: self.lottery(cx, left)?,
            right: self.lottery(cx, right)?,
            is_strict,
        })
    }
}

impl Stated {
    fn read(cx: &Context, given: &Arguments) -> SourceResult<Stated> {
        let mut reader = Reader::default();
        let mut comparisons = Vec::new();
        let mut pairs = Vec::new();
        for (position, name) in ["better", "same"].into_iter().enumerate() {
            let Some(list) = given.get(position) else {
                continue;
            };
            for (pair, number) in list.items()?.iter().zip(1usize..) {
                let comparison = reader.comparison(cx, cx.paced(pair)?, position == 0);
                comparisons.push(comparison.map_err(|error| {
                    error.note(format!("this is in pair {number} of `{name}`"))
                })?);
                pairs.push(pair.clone());
            }
        }
        if pairs.is_empty() {
            bail!("`preferences` needs a pair in `better` or in `same`");
        }

        let preferences = Preferences {
            outcomes: reader.outcomes.into_iter().collect(),
            lotteries: reader.lotteries.into_iter().collect(),
            comparisons,
        };
        Ok(Stated {
            preferences,
            pairs,
            is_rounded: reader.is_rounded,
        })
    }
}

struct Fitted {
    stated: Stated,
    found: Representation,
}

fn utility(call: &Call) -> SourceResult<Record> {
    let stated = call
        .subject
        .downcast::<Stated>()
        .expect("the case needs preferences");
    if stated.is_rounded {
        call.note_rounding();
    }
    let found = represent(&stated.preferences, call.control())?;
    let fitted = Arc::new(Fitted {
        stated: stated.clone(),
        found,
    });
    let explained = fitted.clone();
    let drawn = fitted.clone();
    Ok(fitted
        .fields()
        .with("exact", true)
        .with("method", "linear_program")
        .explained(move |_, style| Ok(explained.working(style)))
        .drawn(move |_, style| drawn.figure(style))
        .printed(move |_, style| Ok(fitted.page(style))))
}

impl Fitted {
    fn axiom(&self) -> &'static str {
        if self.found.is_cycle {
            "Transitivity"
        } else {
            "Independence"
        }
    }

    fn fields(&self) -> Record {
        match &*self.found.fit {
            Fit::Utility(utility) => Record::new()
                .with("holds", true)
                .with(
                    "utility",
                    Value::map(self.stated.preferences.outcomes.iter().zip(utility)),
                )
                .with("unique", self.found.is_best),
            Fit::Conflict(weights) => Record::new()
                .with("holds", false)
                .with(
                    "conflict",
                    Value::list(
                        weights
                            .iter()
                            .map(|(number, _)| &self.stated.pairs[*number]),
                    ),
                )
                .with("axiom", self.axiom())
                .with("complete", self.found.is_best),
        }
    }
}
