//! `verify` in a tree, for the concepts that need no beliefs.

use std::sync::Arc;

use selten_game::tree::Tree;
use selten_solve::beliefs::Refinement;
use selten_verify::Tolerance;
use selten_verify::tree::{self as check, Concept};

use super::asked::Asked;
use super::play::types_text;
use super::profiles::{behaviour, name_text, play_text, tree_of};
use super::working::{BACKWARD_INDUCTION, INCENTIVES, worked_one};
use crate::diagnostic::{At, SourceResult};
use crate::query::common::phrase::Phrase;
use crate::query::common::profile::Choices;
use crate::query::common::verdict::{Deviation, Objection, Verdict};
use crate::runtime::call::Call;
use crate::runtime::eval::Kind;
use crate::runtime::value::Record;

/// A table has a case of its own, unless the concept is one of trees.
pub fn is_about_tree(call: &Call) -> SourceResult<bool> {
    let names_tree_concept = ["spe", "bne", "ex_post"].iter().any(|word| call.has(word));
    Ok(names_tree_concept || call.game()?.kind(&call.cx)? == Kind::Tree)
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let tree = tree_of(&call.cx, call.game()?)?;
    let asked = Asked::new(call);
    let control = call.control();
    tree.require_names()?;

    let given = call.profile(&*tree)?;
    let profile = behaviour(&tree, &given, asked.need()).at(call.span_of("profile"))?;
    let tolerance = call.tolerance(|rounded| Tolerance::of_tree(rounded, &tree))?;

    let mut verdict = Verdict::new(call, asked.noun(), "best responses", &tolerance)?;
    let found = check::deviation_beyond(&tree, &profile, asked.concept, &tolerance, control)?;
    if let Some(found) = found {
        verdict.weigh(deviation(&tree, found));
    }
    if verdict.holds()
        && let Some(sentence) = asked.filter(&tree, control)?.objection(&profile)?
    {
        verdict.object(Objection::new(sentence));
    }

    if verdict.holds() && !asked.survives(&tree, &profile, given.is_rational(), control)? {
        verdict.object(Objection::new(match asked.refinement {
            Some(Refinement::Proper) => "It is a Nash equilibrium, but not against any small trembles that make the worse mistakes far rarer.",
            Some(Refinement::QuasiPerfect) => "It is subgame perfect, but not best at every set against any small trembles of the other player.",
            _ => "Nobody gains by deviating, but under any small trembles some action that is played is not best.",
        }));
    }

    let how = match asked.concept {
        Concept::SubgamePerfect => BACKWARD_INDUCTION,
        _ => INCENTIVES,
    };
    Ok(worked_one(verdict.into_record(), how, &tree, &profile))
}

fn deviation(tree: &Arc<Tree>, found: check::Deviation) -> Deviation {
    let action = &tree.actions(found.infoset)[found.action];
    let deviation = Deviation::new(found.player, action, found.gain.clone(), how(tree, &found))
        .with("infoset", tree.infoset_name(found.infoset));
    if let Some(given) = types_text(tree, &found.given) {
        return deviation.at(format!("Given that {given}"));
    }
    if found.subgame == 0 {
        return deviation;
    }
    let tree = tree.clone();
    deviation.at(Phrase::new(move |style| {
        let play = play_text(&tree.play(found.subgame), style);
        format!("In the subgame after {play}")
    }))
}

/// `playing Share at the information set In`.
fn how(tree: &Arc<Tree>, found: &check::Deviation) -> Phrase {
    let infoset = found.infoset;
    let action = tree.actions(infoset)[found.action].clone();
    let subgame = tree.subtree(found.subgame);
    let moves_again = tree
        .infosets_of(found.player)
        .any(|other| other != infoset && subgame.contains(&tree.first_member(other)));
    let elsewhere = if moves_again {
        " and responding best elsewhere"
    } else {
        ""
    };

    let tree = tree.clone();
    Phrase::new(move |style| {
        let name = name_text(&tree, infoset, style);
        format!("playing {action} at the information set {name}{elsewhere}")
    })
}
