//! The working behind an equilibrium with beliefs: Bayes' rule at each set, and what each action is worth there.

use itertools::Itertools;

use super::answer::Answer;
use super::hidden::unseen;
use crate::diagnostic::SourceResult;
use crate::query::common::listing::Listing;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};
use selten_game::tree::{Node, Tree};
use selten_math::Rational;
use selten_solve::beliefs::{Assessment, Concept};
use selten_verify::beliefs::{Arrival, ProfileAnalysis};

/// How many equilibria are worked through, and how many sets and nodes of a set each may show.
const MAX_ENTRIES: usize = 4;
const MAX_SETS: usize = 24;
const MAX_NODES: usize = 8;

impl Answer {
    pub fn working(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let tree = &*self.tree;
        let mut page = Page::default();
        let firsts = Vec::from_iter(self.representatives());
        let shown = if style.in_full {
            firsts.len()
        } else {
            firsts.len().min(MAX_ENTRIES)
        };
        for &entry in &firsts[..shown] {
            let one = self.assessment(entry);
            let style = &Style {
                is_rounded: style.is_rounded || one.irrational.is_some(),
                ..*style
            };
            let payoffs = style.payoffs(self.payoffs(&self.set.corners[entry]));
            page.append(Page::new(format!(
                "The equilibrium with {}s {payoffs}",
                style.unit()
            )));
            let analysis = ProfileAnalysis::new(
                tree,
                &one.profile,
                self.request.concept.max(Concept::Perfect),
                &cx.control,
            )?;
            let reached = Vec::from_iter(
                tree.reached(&one.profile, 0)
                    .filter_map(|(node, _)| tree.infoset_at(node)),
            );
            let sets = (0..tree.infoset_count())
                .filter(|infoset| self.plain.is_none() || reached.contains(infoset));
            let sets = Vec::from_iter(sets.sorted_by_key(|&infoset| tree.mover(infoset)));
            let told = if style.in_full {
                sets.len()
            } else {
                sets.len().min(MAX_SETS)
            };
            for &infoset in &sets[..told] {
                work_through(&analysis, one, infoset, style, &mut page);
            }
            page.rest(told, sets.len(), "sets").gap();
        }
        page.rest(shown, firsts.len(), "components");
        Ok(page)
    }
}

fn work_through(
    analysis: &ProfileAnalysis,
    one: &Assessment,
    infoset: usize,
    style: &Style,
    page: &mut Page,
) {
    let tree = analysis.tree;
    let mover = tree.mover(infoset);
    let arrival = analysis.arrivals[infoset].as_ref();
    let belief = one
        .beliefs
        .get(infoset)
        .cloned()
        .or_else(|| arrival?.forced())
        .unwrap_or([Rational::ONE].into());
    let path = if arrival.is_some_and(|arrival| !arrival.on_path) {
        ", off the path"
    } else {
        ""
    };
    page.line(format!(
        "{} at {}{path}:",
        tree.players()[mover],
        tree.infoset_name(infoset)
    ));
    if let Some(arrival) = arrival.filter(|_| belief.len() <= MAX_NODES || style.in_full) {
        page.line(format!("  {}", bayes(tree, one, arrival, &belief, style)));
    }
    let mix = &one.profile[tree.moves(infoset)];
    let row = |(action, label): (usize, &selten_game::Label)| {
        let after = tree
            .members(infoset)
            .zip(belief.iter())
            .filter(|(_, weight)| !weight.is_zero());
        let after = after.filter_map(|(node, weight)| {
            Some((
                weight,
                analysis.value(tree.children(node).nth(action)?, mover),
            ))
        });
        let terms = Vec::from_iter(after);
        let worth = style.payoff(
            terms
                .iter()
                .map(|&(weight, value)| weight * value)
                .sum::<Rational>(),
        );
        let sum = terms
            .iter()
            .map(|&(weight, value)| format!("{} × {}", style.number(weight), style.payoff(value)))
            .join(" + ");
        let worth = if (2..=MAX_NODES / 2).contains(&terms.len()) {
            format!("{sum} = {worth}")
        } else {
            worth
        };
        let played = match &mix[action] {
            odds if odds.is_zero() => String::new(),
            odds if odds.is_one() => "played".into(),
            odds => format!("played with {}", style.number(odds)),
        };
        vec![label.to_string(), worth, played]
    };
    page.table(
        Vec::new(),
        tree.actions(infoset).iter().enumerate().map(row),
    );
}

fn bayes(
    tree: &Tree,
    one: &Assessment,
    arrival: &Arrival,
    belief: &[Rational],
    style: &Style,
) -> String {
    let labels = unseen(tree, arrival.infoset);
    if arrival.forced().is_none_or(|forced| *forced != *belief) {
        let source = if arrival.can_inherit() {
            "carried over from earlier, or chosen where that fails"
        } else {
            "chosen"
        };
        return format!(
            "The strategies leave the belief open; it is {source}: {}",
            style.mix(&labels, belief)
        );
    }
    let top = tree.last_common_node(arrival.infoset);
    let product = |node: usize| {
        let way = tree.ancestors(node).take_while(|&(above, _)| above >= top);
        let way = way.filter(|&(above, _)| !matches!(tree.node(above), Node::Decision { player, .. } if player == tree.mover(arrival.infoset)));
        let factors = Vec::from_iter(
            way.map(|(above, branch)| style.number(&tree.odds(&one.profile, above)[branch])),
        );
        factors.iter().rev().join(" × ")
    };
    let weights = labels
        .iter()
        .zip(tree.members(arrival.infoset))
        .map(|(label, node)| format!("{label} {}", product(node)));
    format!(
        "Bayes' rule weighs {}, which gives {}",
        weights.format(" against "),
        style.mix(&labels, belief)
    )
}
