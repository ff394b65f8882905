//! The answer of `utility` as a page, its working, and its picture.

use super::Fitted;
use crate::diagnostic::SourceResult;
use crate::picture::{self, Curve, Figure, Graph, Plot, require_legible};
use crate::query::common::phrase::header;
use crate::runtime::value::Page;
use crate::runtime::value::Style;
use itertools::Itertools;
use selten_game::Label;
use selten_game::preferences::Comparison;
use selten_math::Rational;
use selten_verify::preferences::{Fit, expected_utility};
use std::collections::BTreeMap;

const MOST_LOTTERIES: usize = 30;

impl Fitted {
    /// `40`, or `(3/5 [100] + 2/5 [0])`.
    fn lottery_text(&self, lottery: &[(usize, Rational)], style: &Style) -> String {
        let outcomes = &self.stated.preferences.outcomes;
        let names = Vec::from_iter(lottery.iter().map(|(outcome, _)| &outcomes[*outcome]));
        let text = style.mix(&names, lottery.iter().map(|(_, odds)| odds));
        if lottery.len() == 1 {
            text
        } else {
            format!("({text})")
        }
    }

    /// A negative `weight` turns an indifference round.
    fn comparison_text(&self, number: usize, weight: &Rational, style: &Style) -> String {
        let preferences = &self.stated.preferences;
        let comparison = &preferences.comparisons[number];
        let [left, right] = sides(comparison, weight)
            .map(|side| self.lottery_text(&preferences.lotteries[side], style));
        let sign = if comparison.is_strict { "≻" } else { "∼" };
        format!("{left} {sign} {right}")
    }

    pub(super) fn page(&self, style: &Style) -> Page {
        match &*self.found.fit {
            Fit::Utility(utility) => self.utility_page(utility, style),
            Fit::Conflict(weights) => self.conflict_page(weights, style),
        }
    }

    fn utility_page(&self, utility: &[Rational], style: &Style) -> Page {
        let accuracy = if style.is_rounded {
            "approximate"
        } else {
            "exact"
        };
        let mut page = Page::new(format!(
            "Expected utility fits these preferences ({accuracy})"
        ));
        let ranked = self
            .stated
            .preferences
            .outcomes
            .iter()
            .zip(utility)
            .sorted_by(|a, b| b.1.cmp(a.1));
        let rows = ranked
            .take(style.rows())
            .map(|(outcome, level)| vec![outcome.to_string(), style.number(level)]);
        page.table(header(["outcome", "utility"]), rows).rest(
            style.rows(),
            utility.len(),
            "outcomes",
        );
        page.gap().line(if self.found.is_best {
            "No other utility fits, but for its scale and its origin."
        } else {
            "Other utilities fit too."
        });
        page
    }

    fn conflict_page(&self, weights: &[(usize, Rational)], style: &Style) -> Page {
        let axiom = self.axiom().to_lowercase();
        let mut page = Page::new(format!(
            "No expected utility fits these preferences: they break {axiom}"
        ));
        page.line("These cannot all hold:").gap();
        let rows = weights
            .iter()
            .take(style.rows())
            .map(|(number, weight)| vec![self.comparison_text(*number, weight, style)]);
        page.table(Vec::new(), rows)
            .rest(style.rows(), weights.len(), "comparisons");
        if !self.found.is_best {
            page.gap()
                .line("There may be a smaller conflict: the search for one met its limit.");
        }
        page
    }

    pub(super) fn working(&self, style: &Style) -> Page {
        let mut page = Page::default();
        match &*self.found.fit {
            Fit::Utility(utility) => self.print_expectations(&mut page, utility, style),
            Fit::Conflict(_) if self.found.is_cycle => {
                page.line("The comparisons lead from a lottery back to itself, and one is strict. By transitivity, it would be better than itself.");
            }
            Fit::Conflict(weights) => self.print_mixture(&mut page, weights, style),
        }
        page
    }

    fn print_expectations(&self, page: &mut Page, utility: &[Rational], style: &Style) {
        let preferences = &self.stated.preferences;
        let mut rows = Vec::new();
        for (number, comparison) in preferences
            .comparisons
            .iter()
            .enumerate()
            .take(style.rows())
        {
            let [left, right] = [comparison.left, comparison.right]
                .map(|side| style.number(expected_utility(preferences, side, utility)));
            let sign = if comparison.is_strict { ">" } else { "=" };
            rows.push(vec![
                self.comparison_text(number, &Rational::ONE, style),
                format!("{left} {sign} {right}"),
            ]);
        }
        page.line("Each comparison is linear in the utilities of the outcomes. A linear program keeps the strict ones furthest apart:");
        page.gap()
            .table(header(["comparison", "expected utilities"]), rows)
            .rest(style.rows(), preferences.comparisons.len(), "comparisons");
    }

    fn print_mixture(&self, page: &mut Page, weights: &[(usize, Rational)], style: &Style) {
        let preferences = &self.stated.preferences;
        let total: Rational = weights.iter().map(|(_, weight)| weight.abs()).sum();
        let mut mixture = BTreeMap::<usize, Rational>::new();
        let mut rows = Vec::new();
        for (number, weight) in weights {
            let share = weight.abs() / &total;
            let [left, _] = sides(&preferences.comparisons[*number], weight);
            for (outcome, odds) in &preferences.lotteries[left] {
                *mixture.entry(*outcome).or_default() += odds * &share;
            }
            rows.push(vec![
                style.number(share),
                self.comparison_text(*number, weight, style),
            ]);
        }

        let mixture = self.lottery_text(&Vec::from_iter(mixture), style);
        page.line("By independence, the left sides mixed with these weights are better than the right sides mixed with them:");
        page.gap()
            .table(header(["weight", "comparison"]), rows)
            .gap();
        page.line(format!("But both mixtures are the lottery {mixture}."));
    }

    /// The utility of amounts as a curve. Otherwise the comparisons as arrows, of which a conflict's are heavy.
    pub(super) fn figure(&self, style: &Style) -> SourceResult<Figure> {
        let preferences = &self.stated.preferences;
        let mut conflict = Vec::new();
        match &*self.found.fit {
            Fit::Conflict(weights) => conflict.extend(weights.iter().map(|(number, _)| *number)),
            Fit::Utility(utility) => {
                if let Some(plot) = curve(&preferences.outcomes, utility) {
                    return Ok(Figure::Plot(plot));
                }
            }
        }

        require_legible(preferences.lotteries.len(), MOST_LOTTERIES, "lotteries")?;
        let nodes = preferences
            .lotteries
            .iter()
            .map(|lottery| self.lottery_text(lottery, style))
            .collect();
        let mut arcs = Vec::new();
        for (number, comparison) in preferences.comparisons.iter().enumerate() {
            arcs.push(picture::Arc {
                from: comparison.left,
                to: comparison.right,
                text: if comparison.is_strict {
                    "better"
                } else {
                    "same"
                }
                .into(),
                is_heavy: conflict.contains(&number),
            });
        }
        Ok(Figure::Graph(Graph {
            nodes,
            arcs,
            start: None,
        }))
    }
}

fn sides(comparison: &Comparison, weight: &Rational) -> [usize; 2] {
    if weight.is_negative() {
        [comparison.right, comparison.left]
    } else {
        [comparison.left, comparison.right]
    }
}

/// Nothing unless every outcome is a number.
fn curve(outcomes: &[Label], utility: &[Rational]) -> Option<Plot> {
    let mut points = Vec::new();
    for (outcome, level) in outcomes.iter().zip(utility).sorted() {
        let Label::Number(amount) = outcome else {
            return None;
        };
        points.push((amount.to_f64(), level.to_f64()));
    }
    Some(Plot {
        axes: ["outcome".into(), "utility".into()],
        points: points.iter().map(|&point| (String::new(), point)).collect(),
        curves: vec![Curve {
            name: "utility".into(),
            points,
        }],
        ..Plot::default()
    })
}
