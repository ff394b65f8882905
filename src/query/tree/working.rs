//! What `explain` and `draw` show of a profile in a tree: each set's incentives, or each subgame in turn.

use std::sync::Arc;

use super::profiles::{name_text, own_reach, play_text, set_table};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::picture::Figure;
use crate::query::presenting::{Marks, tree_figure};
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::tree::{Behaviour, Exit, Node, Tree};
use selten_math::Rational;

/// The most nodes of a tree whose working is shown.
pub const MAX_EXPLAINED_NODES: usize = 20_000;

/// The most profiles of one answer that are explained or drawn, and the most actions compared in a line.
const SHOWN_PROFILES: usize = 4;
const SHOWN_ACTIONS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Telling {
    /// What each action pays at each set that play reaches.
    Incentives,
    /// Backward induction.
    Subgames,
}

pub const BACKWARD_INDUCTION: (Telling, &str) = (
    Telling::Subgames,
    "Solve the smallest subgames first, and replace each by what it is worth.",
);

pub const INCENTIVES: (Telling, &str) = (
    Telling::Incentives,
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
    (telling, method): (Telling, &'static str),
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
            match telling {
                Telling::Incentives => incentives(&mut page, &tree, profile, style)?,
                Telling::Subgames => subgames(cx, &mut page, &tree, profile, style)?,
            }
            page.gap();
        }
        Ok(page)
    });
    record.drawn(move |cx, style| {
        let (tree, profiles, _) = drawn(cx)?;
        let figure = |profile: Option<&Behaviour>| {
            let values: Option<Vec<Value>> =
                profile.map(|profile| profile.iter().map(Value::from).collect());
            let counted = profile
                .filter(|_| telling == Telling::Incentives)
                .map(|profile| own_reach(&tree, profile));
            tree_figure(
                &tree,
                style,
                &Marks {
                    behaviour: values.as_deref(),
                    counted: counted.as_deref(),
                    belief: None,
                },
            )
        };
        if profiles.is_empty() {
            figure(None)
        } else {
            profiles
                .iter()
                .map(Some)
                .map(figure)
                .collect::<SourceResult<_>>()
                .map(Figure::Several)
        }
    })
}

/// The same for an answer that is one profile.
pub fn worked_one(
    record: Record,
    how: (Telling, &'static str),
    tree: &Arc<Tree>,
    profile: &Behaviour,
) -> Record {
    let (tree, profile) = (
        tree.clone(),
        (tree.node_count() <= MAX_EXPLAINED_NODES).then(|| profile.clone()),
    );
    worked(record, how, move |_| {
        Ok((
            tree.clone(),
            vec![profile.clone().ok_or_else(too_large)?],
            1,
        ))
    })
}

/// By node: what each player expects from there on.
fn values(tree: &Tree, profile: &[Rational]) -> Vec<Vec<Rational>> {
    let mut values = vec![Vec::new(); tree.node_count()];
    for node in (0..tree.node_count()).rev() {
        let mean = |player: usize| {
            tree.branches_taken(profile, node, &[])
                .map(|(child, odds)| odds * &values[child][player])
                .sum()
        };
        values[node] = match tree.node(node) {
            Node::Leaf(payoffs) => payoffs.into(),
            _ => (0..tree.players().len()).map(mean).collect(),
        };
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
        payoffs
            .iter_mut()
            .zip(tree.children(node))
            .for_each(|(sum, child)| *sum += &belief * &values[child][tree.mover(infoset)]);
    }
    Some(comparison(tree, infoset, payoffs, style))
}

fn incentives(
    page: &mut Page,
    tree: &Tree,
    profile: &[Rational],
    style: &Style,
) -> SourceResult<()> {
    let values = values(tree, profile);
    let mut reach = vec![Rational::ZERO; tree.node_count()];
    tree.reached(profile, 0)
        .for_each(|(node, odds)| reach[node] = odds);
    let cell = |infoset: usize, column: usize| match column {
        0 => style.number(
            tree.members(infoset)
                .map(|node| &reach[node])
                .sum::<Rational>(),
        ),
        1 => style.mix(tree.actions(infoset), &profile[tree.moves(infoset)]),
        _ => compare(tree, infoset, &reach, &values, style).unwrap_or("off the path".into()),
    };
    let columns = vec![
        "reached with".into(),
        "plays".into(),
        format!("each action's {}, by Bayes' rule", style.unit()),
    ];
    set_table(
        page,
        tree,
        &Vec::from_iter(0..tree.players().len()),
        columns,
        style,
        &cell,
    )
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
    let mut told = Vec::new();
    tree.fold_subgames(&cx.control, |piece, exits: Vec<Exit<usize>>| {
        let height = exits
            .iter()
            .map(|exit| {
                if let Exit::Subgame(height) = exit {
                    height + 1
                } else {
                    0
                }
            })
            .max()
            .unwrap_or(0);
        let mut pending = vec![(piece.root, Rational::ONE)];
        let mut infosets = Vec::new();
        while let Some((node, odds)) = pending.pop() {
            if piece.exits.binary_search(&node).is_err() {
                infosets.extend(
                    tree.infoset_at(node)
                        .filter(|&infoset| tree.first_member(infoset) == node),
                );
                pending.extend(
                    tree.children(node)
                        .zip(tree.odds(profile, node))
                        .map(|(child, step)| (child, &odds * step)),
                );
                reach[node] = odds;
            }
        }
        infosets.sort_unstable();
        let compared = infosets
            .into_iter()
            .map(|infoset| (infoset, compare(tree, infoset, &reach, &values, style)));
        told.push((height, piece.root, compared.collect::<Vec<_>>()));
        Ok(height)
    })?;
    // The smallest subgames come first. Of too many, the last steps matter most.
    told.sort_by_key(|(height, root, _)| (*height, *root));
    let skipped = told.len().saturating_sub(style.rows());
    let mut rows = Vec::new();
    for (_, root, infosets) in &told[skipped..] {
        let mut ends = [
            if *root == 0 {
                "the start".into()
            } else {
                play_text(&tree.play(*root), style)
            },
            style.payoffs(&values[*root]),
        ];
        let mut row = |middle: [String; 3]| {
            let [after, worth] = std::mem::take(&mut ends);
            rows.push([after].into_iter().chain(middle).chain([worth]).collect());
        };
        if infosets.is_empty() {
            row(["chance".into(), String::new(), String::new()]);
        }
        for (infoset, compared) in infosets.iter().take(style.rows()) {
            let who = &tree.players()[tree.mover(*infoset)];
            let mix = style.mix(tree.actions(*infoset), &profile[tree.moves(*infoset)]);
            let who = if tree.first_member(*infoset) == *root {
                who.to_string()
            } else {
                format!("{who} at {}", name_text(tree, *infoset, style))
            };
            row([who, compared.clone().unwrap_or("off the path".into()), mix]);
        }
    }
    page.rest(0, skipped, "subgames, which are smaller");
    page.table(
        [
            "after",
            "mover",
            "compares",
            "and plays",
            "so the subgame is worth",
        ]
        .map(String::from)
        .into(),
        rows,
    );
    Ok(())
}
