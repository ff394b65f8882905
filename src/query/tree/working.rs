//! What `explain` and `draw` show of a profile in a tree: each set's incentives, or each subgame in turn.

use super::profiles::{name_text, own_reach, play_text, set_table};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::picture::Figure;
use crate::query::presenting::{Marks, tree_figure};
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::tree::{Behaviour, Exit, Node, Tree};
use selten_math::Rational;
use std::mem::take;
use std::sync::Arc;

/// The most nodes of a tree whose working is shown.
pub const MAX_EXPLAINED_NODES: usize = 20_000;

/// The most profiles of one answer that are explained or drawn, and the most actions compared in a line.
const SHOWN_PROFILES: usize = 4;
const SHOWN_ACTIONS: usize = 8;

/// How the working is laid out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presentation {
    /// What each action pays at each set that play reaches.
    Incentives,
    /// Backward induction.
    Subgames,
}

pub const BACKWARD_INDUCTION: (Presentation, &str) = (
    Presentation::Subgames,
    "Solve the smallest subgames first, and replace each by what it is worth.",
);

pub const INCENTIVES: (Presentation, &str) = (
    Presentation::Incentives,
    "Against the others' strategies, a best response takes only best actions at each set that play reaches.",
);

/// A tree, and the profiles that an answer lists first, and how many it lists.
pub type Evidence = (Arc<Tree>, Vec<Behaviour>, usize);

/// The first of these profiles.
pub fn evidence(
    tree: &Arc<Tree>,
    count: usize,
    profile: impl Fn(usize) -> SourceResult<Behaviour>,
) -> SourceResult<Evidence> {
    Ok((
        tree.clone(),
        (0..count.min(SHOWN_PROFILES))
            .map(profile)
            .collect::<SourceResult<_>>()?,
        count,
    ))
}

pub fn too_large() -> Diagnostic {
    Diagnostic::limit(format!(
        "the working is shown for trees of up to {MAX_EXPLAINED_NODES} nodes, and this one has more"
    ))
}

/// Gives the answer its working, which opens with `method`, and its picture.
pub fn worked(
    record: Record,
    (presentation, method): (Presentation, &'static str),
    evidence: impl Fn(&Context) -> SourceResult<Evidence> + Send + Sync + 'static,
) -> Record {
    let drawn = Arc::new(evidence);
    let told = drawn.clone();
    let record = record.explained(move |cx, style| {
        let (tree, profiles, count) = told(cx)?;
        if tree.node_count() > MAX_EXPLAINED_NODES {
            return Err(too_large());
        }
        let mut page = Page::default();
        page.line(method).gap();
        for (profile, number) in profiles.iter().zip(1..) {
            if count > 1 {
                page.line(format!("Equilibrium {number} of {count}:"));
            }
            match presentation {
                Presentation::Incentives => incentives(&mut page, &tree, profile, style)?,
                Presentation::Subgames => subgames(cx, &mut page, &tree, profile, style)?,
            }
            page.gap();
        }
        Ok(page)
    });
    record.drawn(move |cx, style| {
        let (tree, profiles, _) = drawn(cx)?;
        if profiles.is_empty() {
            return tree_figure(&tree, style, &Marks::default());
        }
        let mut figures = Vec::new();
        for profile in &profiles {
            figures.push(profile_figure(&tree, profile, presentation, style)?);
        }
        Ok(Figure::Several(figures))
    })
}

fn profile_figure(
    tree: &Tree,
    profile: &[Rational],
    presentation: Presentation,
    style: &Style,
) -> SourceResult<Figure> {
    let behaviour = Vec::from_iter(profile.iter().map(Value::from));
    let counted = (presentation == Presentation::Incentives).then(|| own_reach(tree, profile));
    let marks = Marks {
        behaviour: Some(&behaviour),
        counted: counted.as_deref(),
        belief: None,
    };
    tree_figure(tree, style, &marks)
}

/// The same for an answer that is one profile.
pub fn worked_one(
    record: Record,
    how: (Presentation, &'static str),
    tree: &Arc<Tree>,
    profile: &Behaviour,
) -> Record {
    let tree = tree.clone();
    let profile = (tree.node_count() <= MAX_EXPLAINED_NODES).then(|| profile.clone());
    worked(record, how, move |_| {
        let profile = profile.clone().ok_or_else(too_large)?;
        Ok((tree.clone(), vec![profile], 1))
    })
}

/// By node: what each player expects from there on.
fn values(tree: &Tree, profile: &[Rational]) -> Vec<Vec<Rational>> {
    let mut values = vec![Vec::new(); tree.node_count()];
    for node in (0..tree.node_count()).rev() {
        if let Node::Leaf(payoffs) = tree.node(node) {
            values[node] = payoffs.into();
            continue;
        }
        let mut means = vec![Rational::ZERO; tree.players().len()];
        for (child, odds) in tree.branches_taken(profile, node, &[]) {
            for (mean, value) in means.iter_mut().zip(&values[child]) {
                *mean += odds.clone() * value;
            }
        }
        values[node] = means;
    }
    values
}

/// `Fight: -1, Share: 1`, the best first if they are many.
fn comparison(tree: &Tree, infoset: usize, payoffs: Vec<Rational>, style: &Style) -> String {
    let mut paid: Vec<_> = tree.actions(infoset).iter().zip(payoffs).collect();
    let is_cut = paid.len() > SHOWN_ACTIONS && !style.in_full;
    if is_cut {
        paid.sort_by(|a, b| b.1.cmp(&a.1));
        paid.truncate(SHOWN_ACTIONS / 2);
    }
    let parts = paid
        .into_iter()
        .map(|(action, payoff)| format!("{action}: {}", style.payoff(payoff)));
    parts
        .chain(is_cut.then(|| "…".into()))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Each action's payoff at a set, with its nodes weighted by their chances. Nothing if none has a chance.
fn compare(
    tree: &Tree,
    infoset: usize,
    reach: &[Rational],
    values: &[Vec<Rational>],
    style: &Style,
) -> Option<String> {
    let total: Rational = tree.members(infoset).map(|node| &reach[node]).sum();
    let mut payoffs = vec![Rational::ZERO; tree.actions(infoset).len()];
    for node in tree.members(infoset) {
        let belief = reach[node].checked_div(&total)?;
        for (sum, child) in payoffs.iter_mut().zip(tree.children(node)) {
            *sum += &belief * &values[child][tree.mover(infoset)];
        }
    }
    Some(comparison(tree, infoset, payoffs, style))
}

pub fn incentives(
    page: &mut Page,
    tree: &Tree,
    profile: &[Rational],
    style: &Style,
) -> SourceResult<()> {
    let values = values(tree, profile);
    let mut reach = vec![Rational::ZERO; tree.node_count()];
    for (node, odds) in tree.reached(profile, 0) {
        reach[node] = odds;
    }

    let players = Vec::from_iter(0..tree.players().len());
    let columns = vec![
        "reached with".into(),
        "plays".into(),
        format!("each action's {}, by Bayes' rule", style.unit()),
    ];
    set_table(
        page,
        tree,
        &players,
        columns,
        style,
        &|infoset, column| match column {
            0 => {
                let total: Rational = tree.members(infoset).map(|node| &reach[node]).sum();
                style.number(total)
            }
            1 => style.mix(tree.actions(infoset), &profile[tree.moves(infoset)]),
            _ => compare(tree, infoset, &reach, &values, style).unwrap_or("off the path".into()),
        },
    )
}

/// One step of backward induction.
struct Subgame {
    root: usize,
    /// How deep the subgames inside it nest.
    height: usize,
    /// Its sets outside those subgames, each with what its mover compares if play reaches it.
    comparisons: Vec<(usize, Option<String>)>,
}

fn subgames(
    cx: &Context,
    page: &mut Page,
    tree: &Tree,
    profile: &[Rational],
    style: &Style,
) -> SourceResult<()> {
    let values = values(tree, profile);
    let mut reach = vec![Rational::ZERO; tree.node_count()];
    let mut steps = Vec::new();
    tree.fold_subgames(&cx.control, |piece, exits: Vec<Exit<usize>>| {
        let mut height = 0;
        for exit in exits {
            if let Exit::Subgame(inner) = exit {
                height = height.max(inner + 1);
            }
        }
        let mut comparisons = Vec::new();
        for infoset in reach_within(tree, profile, piece.root, &piece.exits, &mut reach) {
            comparisons.push((infoset, compare(tree, infoset, &reach, &values, style)));
        }
        steps.push(Subgame {
            root: piece.root,
            height,
            comparisons,
        });
        Ok(height)
    })?;

    // The smallest subgames come first. Of too many, the last steps matter most.
    steps.sort_by_key(|step| (step.height, step.root));
    let skipped = steps.len().saturating_sub(style.rows());
    let mut rows = Vec::new();
    for step in &steps[skipped..] {
        rows.extend(step.rows(tree, profile, &values[step.root], style));
    }
    let header = [
        "after",
        "mover",
        "compares",
        "and plays",
        "so the subgame is worth",
    ];
    page.rest(0, skipped, "subgames, which are smaller");
    page.table(header.map(String::from).into(), rows);
    Ok(())
}

/// Sets the probability of each node from `root` down to `exits`, and returns the information sets there, in order.
fn reach_within(
    tree: &Tree,
    profile: &[Rational],
    root: usize,
    exits: &[usize],
    reach: &mut [Rational],
) -> Vec<usize> {
    let mut infosets = Vec::new();
    let mut pending = vec![(root, Rational::ONE)];
    while let Some((node, odds)) = pending.pop() {
        if exits.binary_search(&node).is_ok() {
            continue;
        }
        if let Some(infoset) = tree.infoset_at(node)
            && tree.first_member(infoset) == node
        {
            infosets.push(infoset);
        }
        for (child, step) in tree.children(node).zip(tree.odds(profile, node)) {
            pending.push((child, &odds * step));
        }
        reach[node] = odds;
    }
    infosets.sort_unstable();
    infosets
}

impl Subgame {
    /// A row for each set, or one for chance alone.
    fn rows(
        &self,
        tree: &Tree,
        profile: &[Rational],
        worth: &[Rational],
        style: &Style,
    ) -> Vec<Vec<String>> {
        let mut choices = Vec::new();
        if self.comparisons.is_empty() {
            choices.push(["chance".into(), String::new(), String::new()]);
        }
        for &(infoset, ref compared) in self.comparisons.iter().take(style.rows()) {
            let mut who = tree.players()[tree.mover(infoset)].to_string();
            if tree.first_member(infoset) != self.root {
                who += &format!(" at {}", name_text(tree, infoset, style));
            }
            let compared = compared.clone().unwrap_or("off the path".into());
            let mix = style.mix(tree.actions(infoset), &profile[tree.moves(infoset)]);
            choices.push([who, compared, mix]);
        }

        // Only the first row says where the subgame starts, and what it is worth.
        let mut after = match self.root {
            0 => "the start".into(),
            root => play_text(&tree.play(root), style),
        };
        let mut worth = style.payoffs(worth);
        let mut rows = Vec::new();
        for [who, compared, mix] in choices {
            rows.push(vec![take(&mut after), who, compared, mix, take(&mut worth)]);
        }
        rows
    }
}
