//! What `draw` shows: the states, and the ways from one to another.

use indexmap::IndexMap;

use super::view::View;
use crate::diagnostic::SourceResult;
use crate::picture::{Arc, Figure, Graph, require_legible};
use crate::runtime::value::Style;
use selten_game::states::Numbers;
use selten_math::Rational;

const MOST_STAGES: usize = 30;
/// An arrow that more cells share than this is labelled by their number.
const CELLS_NAMED: usize = 2;

/// The arrows that a profile uses in the first round are heavy.
pub fn states(view: &View, profile: Option<&Numbers>, style: &Style) -> SourceResult<Figure> {
    let stages = view.stationary();
    let profile = profile.map(Numbers::to_floats);
    require_legible(stages.count(), MOST_STAGES, "states and moves in turn")?;
    let mut arrows: IndexMap<(usize, usize), (Vec<String>, bool)> = IndexMap::new();
    for stage in 0..stages.count() {
        let played = profile
            .as_ref()
            .map(|profile| stages.played(stage, profile, None))
            .unwrap_or_default();
        for cell in stages.cells(stage) {
            let actions = view
                .choices(stage, cell)
                .map(|(_, action)| action.to_string())
                .collect::<Vec<_>>()
                .join(", ");
            let ending = Rational::ONE
                - stages
                    .successors(cell)
                    .iter()
                    .map(|next| &next.1)
                    .sum::<Rational>();
            let successors = stages
                .successors(cell)
                .iter()
                .cloned()
                .chain([(stages.count() as u32, ending)]);
            for (next, odds) in successors.filter(|next| !next.1.is_zero()) {
                let arrow = arrows.entry((stage, next as usize)).or_default();
                arrow.0.push(match (actions.is_empty(), odds.is_one()) {
                    (_, true) => actions.clone(),
                    (true, false) => style.number(odds),
                    (false, false) => format!("{actions}: {}", style.number(odds)),
                });
                arrow.1 |= played.iter().any(|played| played.0 == cell);
            }
        }
    }
    let can_end = arrows.keys().any(|&(_, to)| to == stages.count());
    let nodes = (0..stages.count())
        .map(|stage| view.stage_name(stage).to_string())
        .chain(can_end.then(|| "end".into()));
    let arc = |((from, to), (texts, is_heavy)): (_, (Vec<String>, _))| {
        let text = if texts.len() <= CELLS_NAMED {
            texts.join("; ")
        } else {
            format!("{} ways", texts.len())
        };
        Arc {
            from,
            to,
            text,
            is_heavy,
        }
    };
    let start = if let [(state, _)] = view.start() {
        Some(view.root(*state))
    } else {
        None
    };
    Ok(Figure::Graph(Graph {
        nodes: nodes.collect(),
        arcs: arrows.into_iter().map(arc).collect(),
        start,
    }))
}
