//! The table of the beliefs that are held in each listed equilibrium.

use itertools::Itertools;

use super::answer::Answer;
use super::hidden::unseen;
use super::numbers::Numbers;
use super::phrases::Hull;
use crate::diagnostic::SourceResult;
use crate::runtime::value::{Page, Style};
use selten_game::tree::Tree;
use selten_math::Control;
use selten_solve::beliefs::{Concept, Implications, Inference, Layout};

/// Beliefs at a set of more nodes are shown by one member, and not as a set.
const MAX_NODES_TOLD: usize = 6;

impl Answer {
    pub(super) fn print_beliefs(
        &self,
        style: &Style,
        page: &mut Page,
        control: &Control,
    ) -> SourceResult<()> {
        // Where nothing can surprise, beliefs only repeat the strategies.
        if self.plain.is_some()
            || Layout::of(&self.tree, control)?.needs_no_beliefs(self.request.concept)
        {
            return Ok(());
        }

        let count = self.set.corners.len();
        let mut rows = Vec::new();
        let mut shown = 0;
        while shown < count && rows.len() < style.rows() {
            rows.extend(self.belief_rows(shown, style, control)?);
            shown += 1;
        }
        if rows.is_empty() {
            return Ok(());
        }

        let total = rows.len();
        rows.truncate(style.rows());
        let kept = rows.len();
        page.gap()
            .table(["", "set", "path", "belief"].map(String::from).into(), rows);
        if kept < total {
            page.rest(kept, total, "sets");
        } else {
            page.rest(shown, count, "entries' beliefs");
        }
        Ok(())
    }

    /// A row for each set of several nodes: whose it is, and what is believed there.
    fn belief_rows(
        &self,
        entry: usize,
        style: &Style,
        control: &Control,
    ) -> SourceResult<Vec<Vec<String>>> {
        let tree = &*self.tree;
        let concept = self.request.concept;
        let numbers = self.numbers(entry, control);
        let implied = Implications::new(tree, &numbers.of.profile, concept, control)?;
        let inferences = implied.inferences.iter().flatten();

        let mut rows = Vec::new();
        for inference in inferences.sorted_by_key(|own| tree.mover(own.infoset)) {
            control.check()?;
            let infoset = inference.infoset;
            let number = if rows.is_empty() {
                (entry + 1).to_string()
            } else {
                String::new()
            };
            rows.push(vec![
                number,
                format!(
                    "{} at {}",
                    tree.players()[tree.mover(infoset)],
                    tree.infoset_name(infoset)
                ),
                if inference.on_path { "on" } else { "off" }.into(),
                belief_text(&numbers, &implied, inference, concept, style)?,
            ]);
        }
        Ok(rows)
    }
}

/// The only belief that is allowed, or all that support the strategies, or one of those.
fn belief_text(
    numbers: &Numbers,
    implied: &Implications,
    inference: &Inference,
    concept: Concept,
    style: &Style,
) -> SourceResult<String> {
    let infoset = inference.infoset;
    let labels = unseen(numbers.tree, infoset);
    let is_rational = numbers.of.irrational.is_none();
    let is_free = inference.groups.len() > 1;
    if is_free
        && is_rational
        && inference.groups.len() <= MAX_NODES_TOLD
        && stands_alone(numbers.tree, implied, inference, concept)
    {
        let corners = implied.belief_corners(inference, numbers.control)?;
        return Ok(Hull::new(&labels, corners, style).belief());
    }

    let held = if is_rational {
        Hull::new(&labels, [numbers.of.beliefs[infoset].clone()], style).belief()
    } else {
        style.mix(&labels, numbers.belief(infoset)?)
    };
    Ok(if is_free {
        format!("for instance {held}")
    } else {
        held
    })
}

/// Whether nothing ties the beliefs at a set to those at others, so that all of them can be told.
fn stands_alone(
    tree: &Tree,
    implied: &Implications,
    inference: &Inference,
    concept: Concept,
) -> bool {
    let infoset = inference.infoset;
    let all = implied.inferences.iter().flatten();
    let is_linked = all.clone().any(|other| {
        let link = other.link.as_ref();
        link.is_some_and(|link| infoset == link.from || infoset == other.infoset)
    });
    match concept {
        Concept::Weak => {
            let parents = tree.parent_moves();
            !parents
                .iter()
                .flatten()
                .any(|own| tree.moves(infoset).contains(own))
        }
        Concept::Perfect => !is_linked,
        Concept::Sequential => {
            // Each group of nodes must be reached by one tremble of its own.
            let groups = inference.groups.iter();
            let mut surprises = groups.filter_map(|group| inference.surprises[group[0]].as_ref());
            !is_linked
                && all.filter(|other| other.groups.len() > 1).count() == 1
                && surprises.clone().all(|way| way.len() == 1)
                && surprises.all_unique()
        }
    }
}
