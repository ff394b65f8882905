//! The field `valid`, and what every answer in letters has besides.

use std::sync::Arc;

use itertools::Itertools;

use super::Letters;
use crate::diagnostic::SourceResult;
use crate::query::common::conditions::relation_text;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_math::local::{Conditions, Relation};
use selten_math::{Control, Rational, Result};

type Test = Arc<dyn Fn(&Context, &[Rational]) -> SourceResult<bool> + Send + Sync>;

/// Where some formulas are a solution.
#[derive(Clone)]
pub struct Validity {
    /// Those that are printed.
    conditions: Conditions,
    holds_at: Test,
}

impl Validity {
    pub fn decided_by(
        conditions: &Conditions,
        test: impl Fn(&Context, &[Rational]) -> SourceResult<bool> + Send + Sync + 'static,
    ) -> Validity {
        Validity {
            conditions: conditions.clone(),
            holds_at: Arc::new(test),
        }
    }

    /// For conditions that are necessary and sufficient.
    pub fn exactly(conditions: &Conditions) -> Validity {
        Validity::at_least(conditions, conditions, |_, _| Ok(false))
    }

    /// For conditions that are sufficient. Where only those of the rules hold, `recheck` tries the formulas afresh.
    pub fn at_least(
        conditions: &Conditions,
        of_rules: &Conditions,
        recheck: impl Fn(Conditions, &Control) -> Result<bool> + Send + Sync + 'static,
    ) -> Validity {
        let sufficient = conditions.clone();
        let of_rules = of_rules.clone();
        Validity::decided_by(conditions, move |cx, point| {
            if sufficient.moved_to(point).is_some() {
                return Ok(true);
            }
            Ok(of_rules
                .moved_to(point)
                .map_or(Ok(false), |there| recheck(there, &cx.control))?)
        })
    }
}

/// `a ≥ c and n ≥ 1`; nothing if there is no condition.
fn inequalities(
    letters: &Letters,
    parts: &[Validity],
    control: &Control,
) -> Result<Option<String>> {
    // The conditions that hold around one point are simplified together.
    let mut groups: Vec<Conditions> = Vec::new();
    for Validity { conditions, .. } in parts {
        match groups
            .iter_mut()
            .find(|own| own.point() == conditions.point())
        {
            Some(group) => _ = group.include(conditions),
            None => groups.push(conditions.clone()),
        }
    }

    let names = letters.variable_names("");
    let mut texts = Vec::new();
    for group in groups {
        for (side, relation) in group.simplified(control)? {
            let signs = match relation {
                Relation::Zero => ["=", "="],
                Relation::Positive => [">", "<"],
                _ => ["≥", "≤"],
            };
            texts.push(match side.as_multivariate() {
                Some(side) => relation_text(side, signs, &names, &Style::default()),
                None => format!("{} {} 0", letters.text(&side), signs[0]),
            });
        }
    }
    Ok((!texts.is_empty()).then(|| texts.into_iter().unique().join(" and ")))
}

/// `valid where a ≥ c`.
pub fn clause(cx: &Context, letters: &Letters, parts: &[Validity]) -> SourceResult<String> {
    Ok(match inequalities(letters, parts, &cx.control)? {
        Some(text) => format!("valid where {text}"),
        None => "valid for all values".into(),
    })
}

/// Adds `valid`, which is true where all of the parts are.
pub fn with_valid(record: Record, letters: &Letters, parts: Vec<Validity>) -> Record {
    let letters = letters.clone();
    record.lazy("valid", move |cx| {
        let text = inequalities(&letters, &parts, &cx.control)?.unwrap_or("true".into());
        let parts = parts.clone();
        Ok(Value::function(
            text,
            letters.names.len(),
            move |cx, given| {
                let point = given.iter().map(|own| own.rational().cloned());
                let point = point.collect::<SourceResult<Vec<_>>>()?;
                for part in &parts {
                    if !(part.holds_at)(&cx.timed(), &point)? {
                        return Ok(false.into());
                    }
                }
                Ok(true.into())
            },
        ))
    })
}

/// Adds the fields and the working that every answer has. `how` says how the formulas follow from the `answer` in numbers.
pub fn finished(
    record: Record,
    letters: &Letters,
    answer: Record,
    how: &'static str,
    parts: Vec<Validity>,
) -> Record {
    let record = with_valid(record, letters, parts.clone());
    let letters = letters.clone();
    let record = record.with("exact", true).with("method", "letters");
    record.explained(move |cx, style| {
        let mut page = Page::new(format!("First in numbers, where {}", letters.point_text()));
        page.append(answer.page(cx, style).transpose()?.unwrap_or_default());
        page.gap()
            .append(Page::new(format!("Then in {}", letters.listed())));
        page.line(how);
        print_conditions(&letters, &parts, style, &mut page);
        Ok(page)
    })
}

/// As the checks found them.
fn print_conditions(letters: &Letters, parts: &[Validity], style: &Style, page: &mut Page) {
    let all = parts.iter().flat_map(|own| own.conditions.iter());
    let all = Vec::from_iter(all.unique());
    if all.is_empty() {
        return;
    }
    let rows = all.iter().take(style.rows()).map(|(formula, relation)| {
        let claim = match relation {
            Relation::Zero => "= 0",
            Relation::Positive => "> 0",
            Relation::Nonnegative => "≥ 0",
            Relation::Nonzero => "≠ 0",
            Relation::Whole => "is a whole number",
        };
        vec![format!("{} {claim}", letters.text(formula))]
    });
    page.gap()
        .line("The proof that this is a solution relies on these, of which `valid` is the short form:")
        .table(Vec::new(), rows)
        .rest(style.rows(), all.len(), "conditions");
}
