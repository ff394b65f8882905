//! What `draw` shows: the states, and the ways from one to another.

use indexmap::IndexMap;
use itertools::Itertools;

use super::view::View;
use crate::diagnostic::SourceResult;
use crate::picture::{Arc, Figure, Graph, require_legible};
use crate::runtime::value::Style;
use selten_game::states::Numbers;
use selten_math::Rational;

const MOST_STAGES: usize = 30;
/// An arrow that more cells share than this is labelled by their number.
const CELLS_NAMED: usize = 2;

/// The cells that lead from one stage to another.
#[derive(Default)]
struct Arrow {
    labels: Vec<String>,
    is_played: bool,
}

/// The arrows that a profile uses in the first round are heavy.
pub fn states(view: &View, profile: Option<&Numbers>, style: &Style) -> SourceResult<Figure> {
    let count = view.stationary().count();
    require_legible(count, MOST_STAGES, "states and moves in turn")?;
    let arrows = arrows(view, profile, style);

    let mut nodes = Vec::from_iter((0..count).map(|stage| view.stage_name(stage).to_string()));
    if arrows.keys().any(|&(_, to)| to == count) {
        nodes.push("end".into());
    }

    let mut arcs = Vec::new();
    for ((from, to), Arrow { labels, is_played }) in arrows {
        let text = if labels.len() <= CELLS_NAMED {
            labels.join("; ")
        } else {
            format!("{} ways", labels.len())
        };
        arcs.push(Arc {
            from,
            to,
            text,
            is_heavy: is_played,
        });
    }

    let start = match view.start() {
        [(state, _)] => Some(view.root(*state)),
        _ => None,
    };
    Ok(Figure::Graph(Graph { nodes, arcs, start }))
}

/// By the stages that they join. The end of the game comes after the last stage.
fn arrows(
    view: &View,
    profile: Option<&Numbers>,
    style: &Style,
) -> IndexMap<(usize, usize), Arrow> {
    let stages = view.stationary();
    let profile = profile.map(Numbers::to_floats);
    let mut arrows = IndexMap::<_, Arrow>::new();
    for stage in 0..stages.count() {
        let played = match &profile {
            Some(profile) => stages.played(stage, profile, None),
            None => Default::default(),
        };
        for cell in stages.cells(stage) {
            let actions = view
                .choices(stage, cell)
                .map(|(_, action)| action)
                .join(", ");
            let is_played = played.iter().any(|&(reached, _)| reached == cell);

            // The game ends with whatever probability the successors leave.
            let mut successors = stages.successors(cell).to_vec();
            let going_on: Rational = successors.iter().map(|(_, odds)| odds).sum();
            successors.push((stages.count() as u32, Rational::ONE - going_on));
            successors.retain(|(_, odds)| !odds.is_zero());

            for (next, odds) in successors {
                let arrow = arrows.entry((stage, next as usize)).or_default();
                arrow.labels.push(label(&actions, odds, style));
                arrow.is_played |= is_played;
            }
        }
    }
    arrows
}

fn label(actions: &str, odds: Rational, style: &Style) -> String {
    if odds.is_one() {
        actions.into()
    } else if actions.is_empty() {
        style.number(odds)
    } else {
        format!("{actions}: {}", style.number(odds))
    }
}
