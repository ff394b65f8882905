//! A mediator's advice as a page, as the working that shows it is obeyed, and as a picture.

use super::Answer;
use crate::diagnostic::SourceResult;
use crate::picture::Figure;
use crate::query::common::phrase::{abridged, header, with_article};
use crate::query::presenting::{Marks, tree_figure};
use crate::query::tree::play::print_plays;
use crate::query::tree::profiles::name_text;
use crate::runtime::value::Page;
use crate::runtime::value::Style;
use crate::runtime::value::Value;
use itertools::Itertools;
use selten_game::Label;
use selten_game::tree::Tree;
use selten_math::Rational;
use selten_verify::mediated::Advice;

impl Answer {
    pub(super) fn page(&self, style: &Style) -> Page {
        let accuracy = if style.is_rounded {
            "approximate"
        } else {
            "exact"
        };
        let noun = with_article(self.noun).replacen('a', "A", 1);
        let mut page = Page::new(format!(
            "{noun} of {} with {} ({accuracy})",
            self.name,
            self.objective.text(style)
        ));

        if !self.plans.is_empty() {
            let mut titles = Vec::from_iter(self.tree.players().iter().map(Label::to_string));
            titles.push("probability".into());
            let rows = self.plans.iter().take(style.rows()).map(|(plans, odds)| {
                plans
                    .iter()
                    .map(Label::to_string)
                    .chain([style.number(odds)])
                    .collect()
            });
            page.table(titles, rows)
                .rest(style.rows(), self.plans.len(), "");
            page.gap().line("The mediator draws these plans, and tells each move only at its information set. That gives:").gap();
        }
        print_plays(&mut page, &self.tree, &self.found.outcome, style);
        page.gap().line(format!(
            "The expected {}s are {}.",
            style.unit(),
            style.payoffs(&self.found.payoffs)
        ));
        page
    }

    /// The tree, with how often each action is advised at each set.
    pub(super) fn figure(&self, style: &Style) -> SourceResult<Figure> {
        let tree = &*self.tree;
        let mut shares = vec![Rational::ZERO; tree.move_count()];
        let mut is_reached = vec![false; tree.infoset_count()];
        for at_set in self.found.advice.chunk_by(|a, b| a.infoset == b.infoset) {
            let total: Rational = at_set.iter().map(|advice| &advice.probability).sum();
            for advice in at_set {
                shares[tree.moves(advice.infoset).start + advice.action] =
                    &advice.probability / &total;
                is_reached[advice.infoset] = true;
            }
        }
        let shares = Vec::from_iter(shares.into_iter().map(Value::from));
        tree_figure(
            tree,
            style,
            &Marks {
                behaviour: Some(&shares),
                counted: Some(&is_reached),
                belief: None,
            },
        )
    }
}

/// What each piece of advice pays its player, beside what each action would.
pub fn obedience(tree: &Tree, all: &[Advice], style: &Style) -> Page {
    let mut rows = Vec::new();
    for advice in all
        .iter()
        .sorted_by_key(|advice| advice.player)
        .take(style.rows())
    {
        let actions = tree.actions(advice.infoset);
        let given = |weighted: &Rational| style.payoff(weighted / &advice.probability);
        let others = actions
            .iter()
            .zip(&advice.alternatives)
            .map(|(action, paid)| format!("{action}: {}", given(paid)));
        rows.push(vec![
            tree.players()[advice.player].to_string(),
            name_text(tree, advice.infoset, style),
            actions[advice.action].to_string(),
            style.number(&advice.probability),
            given(&advice.obeying),
            abridged(style, others),
        ]);
    }

    let mut page = Page::default();
    page.line("A player who is given some advice updates by Bayes' rule, and must do no better by any action, with no advice after it.");
    page.line("Each such condition is linear in the mediator's probabilities.");
    let titles = header([
        "",
        "at",
        "is told",
        "with probability",
        "obeying gives",
        "each action gives",
    ]);
    page.gap()
        .table(titles, rows)
        .rest(style.rows(), all.len(), "pieces of advice");
    page
}
