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
        let mut page = Page::default();
        let firsts = Vec::from_iter(self.representatives());
        let shown = at_most(MAX_ENTRIES, firsts.len(), style);
        for &entry in &firsts[..shown] {
            self.work_through_entry(cx, entry, style, &mut page)?;
        }
        page.rest(shown, firsts.len(), "components");
        Ok(page)
    }

    fn work_through_entry(
        &self,
        cx: &Context,
        entry: usize,
        style: &Style,
        page: &mut Page,
    ) -> SourceResult<()> {
        let tree = &*self.tree;
        let one = self.assessment(entry);
        let style = &Style {
            is_rounded: style.is_rounded || one.irrational.is_some(),
            ..*style
        };
        let payoffs = style.payoffs(self.payoffs(&self.set.corners[entry]));
        let heading = format!("The equilibrium with {}s {payoffs}", style.unit());
        page.append(Page::new(heading));

        // An equilibrium without beliefs is explained only on the path.
        let mut is_told = vec![self.plain.is_none(); tree.infoset_count()];
        for (node, _) in tree.reached(&one.profile, 0) {
            if let Some(infoset) = tree.infoset_at(node) {
                is_told[infoset] = true;
            }
        }
        let mut sets = Vec::from_iter(is_told.iter().positions(|&is_told| is_told));
        sets.sort_by_key(|&infoset| tree.mover(infoset));

        let concept = self.request.concept.max(Concept::Perfect);
        let analysis = ProfileAnalysis::new(tree, &one.profile, concept, &cx.control)?;
        let shown = at_most(MAX_SETS, sets.len(), style);
        for &infoset in &sets[..shown] {
            work_through(&analysis, one, infoset, style, page);
        }
        page.rest(shown, sets.len(), "sets").gap();
        Ok(())
    }
}

/// How many of `count` things are shown.
fn at_most(limit: usize, count: usize, style: &Style) -> usize {
    if style.in_full {
        count
    } else {
        count.min(limit)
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

    // Where the mover is, and how the belief comes about.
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

    // What each action is worth by that belief, and whether it is played.
    let mix = &one.profile[tree.moves(infoset)];
    let mut rows = Vec::new();
    for (action, label) in tree.actions(infoset).iter().enumerate() {
        let worth = worth_text(analysis, infoset, action, &belief, style);
        let played = match &mix[action] {
            odds if odds.is_zero() => String::new(),
            odds if odds.is_one() => "played".into(),
            odds => format!("played with {}", style.number(odds)),
        };
        rows.push(vec![label.to_string(), worth, played]);
    }
    page.table(Vec::new(), rows);
}

/// `1/3 × 3 + 2/3 × 0 = 1`, or only the sum if its terms are one or many.
fn worth_text(
    analysis: &ProfileAnalysis,
    infoset: usize,
    action: usize,
    belief: &[Rational],
    style: &Style,
) -> String {
    let tree = analysis.tree;
    let mut worth = Rational::ZERO;
    let mut terms = Vec::new();
    for (node, weight) in tree.members(infoset).zip(belief) {
        if !weight.is_zero()
            && let Some(child) = tree.children(node).nth(action)
        {
            let value = analysis.value(child, tree.mover(infoset));
            worth += weight * value;
            terms.push(format!(
                "{} × {}",
                style.number(weight),
                style.payoff(value)
            ));
        }
    }
    let worth = style.payoff(worth);
    if (2..=MAX_NODES / 2).contains(&terms.len()) {
        format!("{} = {worth}", terms.join(" + "))
    } else {
        worth
    }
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

    // A node weighs the product of the others' moves and chance's, from where the ways to the set part.
    let top = tree.last_common_node(arrival.infoset);
    let mover = tree.mover(arrival.infoset);
    let mut weights = Vec::new();
    for (label, node) in labels.iter().zip(tree.members(arrival.infoset)) {
        let mut factors = Vec::new();
        for (above, branch) in tree.ancestors(node).take_while(|&(above, _)| above >= top) {
            if !matches!(tree.node(above), Node::Decision { player, .. } if player == mover) {
                factors.push(style.number(&tree.odds(&one.profile, above)[branch]));
            }
        }
        weights.push(format!("{label} {}", factors.iter().rev().join(" × ")));
    }
    format!(
        "Bayes' rule weighs {}, which gives {}",
        weights.join(" against "),
        style.mix(&labels, belief)
    )
}
