//! `verify correlated extensive` and `verify correlated bayes`.

use super::pages::obedience;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::SourceResult;
use crate::query::common::phrase::Phrase;
use crate::query::common::profile::is_same_but_for_rounding;
use crate::query::common::verdict::{Deviation, Objection, Verdict};
use crate::query::reduced::Reduced;
use crate::query::table::correlation::distribution_over_cells;
use crate::query::tree::profiles::{name_text, play_text, tree_of};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::eval::distribution;
use crate::runtime::value::Record;
use crate::runtime::value::Style;
use crate::runtime::value::Value;
use selten_game::tree::Tree;
use selten_math::Rational;
use selten_solve::tree::drawn_plans;
use selten_verify::Gain;
use selten_verify::Tolerance;
use selten_verify::mediated::{Advice, bayes_advice, extensive_advice, misdrawn};
use std::slice::from_ref;
use std::sync::Arc;

pub fn extensive(call: &Call) -> SourceResult<Record> {
    let reduced = Reduced::of(call)?;
    let table = reduced.game.table(&call.cx)?;
    let cells = distribution_over_cells(&reduced.passed_on(call))?;
    let advice = extensive_advice(
        &reduced.tree,
        &drawn_plans(&table, &reduced.plans, &cells),
        call.control(),
    )?;
    verdict(call, reduced.tree.clone(), advice, None)
}

pub fn bayes(call: &Call) -> SourceResult<Record> {
    let tree = tree_of(&call.cx, call.game()?)?;
    let (outcome, is_exact) =
        call.require("profile", |given| read_outcome(&call.cx, &tree, given))?;
    if !is_exact {
        call.note_rounding();
    }

    let mut draws = misdrawn(&tree, &outcome).into_iter();
    let wrong = draws.find(|(_, [given, prior])| {
        given != prior && (is_exact || !is_same_but_for_rounding(from_ref(given), from_ref(prior)))
    });
    let Some((node, [given, prior])) = wrong else {
        let advice = bayes_advice(&tree, &outcome, call.control())?;
        return verdict(call, tree, advice, None);
    };
    let steps = tree.play(node);
    let objection = Objection::new(Phrase::new(move |style| {
        format!(
            "It gives {} the probability {}, but chance gives it {}.",
            play_text(&steps, style),
            style.number(&given),
            style.number(&prior)
        )
    }));
    verdict(call, tree, Vec::new(), Some(objection))
}

/// Probabilities on leaves, from a distribution over plays or a result that has one, and whether none was rounded.
fn read_outcome(
    cx: &Context,
    tree: &Tree,
    given: &Value,
) -> SourceResult<(Vec<(usize, Rational)>, bool)> {
    let given = match given {
        Value::Record(record) => distribution::read(cx, &record.get(cx, "outcome")?)?,
        other => distribution::read(cx, other)?,
    };
    let mut outcome = Vec::new();
    for (play, odds) in given.keys().zip(distribution::rounded(given.values())?) {
        let leaf = read_play(tree, play)?;
        if !odds.is_zero() {
            outcome.push((leaf, odds));
        }
    }
    Ok((outcome, given.values().all(|odds| odds.rational().is_ok())))
}

fn read_play(tree: &Tree, play: &Value) -> SourceResult<usize> {
    let is_partial = || {
        Diagnostic::new(format!("{} is not a whole play", play.brief()))
            .help("a play is the tuple of what chance draws and what the players do, in order")
    };
    let mut node = 0;
    for step in play.as_items() {
        if tree.branches(node).is_empty() {
            return Err(is_partial());
        }
        let branch = step.position_in(
            tree.branches(node),
            &format!("possible in the play {}", play.brief()),
        )?;
        node = tree.children(node).nth(branch).unwrap_or(node);
    }
    if tree.branches(node).is_empty() {
        Ok(node)
    } else {
        Err(is_partial())
    }
}

fn verdict(
    call: &Call,
    tree: Arc<Tree>,
    advice: Vec<Advice>,
    objection: Option<Objection>,
) -> SourceResult<Record> {
    let tolerance = call.tolerance(|rounded| Tolerance::of_tree(rounded, &tree))?;
    let mut verdict = Verdict::new(call, super::noun(call), "deviations", &tolerance)?;
    if let Some(objection) = objection {
        verdict.object(objection);
    }
    if let Some(worst) = tolerance.worst(advice.iter().cloned()) {
        let actions = tree.actions(worst.infoset);
        let action = &actions[worst.best()];
        let place = name_text(&tree, worst.infoset, &Style::default());
        let moves_again = tree
            .parent_moves()
            .into_iter()
            .flatten()
            .any(|own| tree.moves(worst.infoset).contains(&own));
        let then = if moves_again {
            ", and responding best from then on"
        } else {
            ""
        };
        let how = format!(
            "playing {action} when told {} at {place}{then}",
            actions[worst.action]
        );
        verdict.weigh(
            Deviation::new(worst.player, action, worst.gain(), how)
                .with("infoset", tree.infoset_name(worst.infoset)),
        );
    }
    Ok(verdict
        .into_record()
        .explained(move |_, style| Ok(obedience(&tree, &advice, style))))
}
