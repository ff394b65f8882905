//! `expected` and `best_response` in a tree.

use super::profiles::{Need, behaviour, outcome, play_text, plays, profile_table, tree_of};
use super::working::{INCENTIVES, Presentation, worked_one};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, listed};
use crate::query::common::best_response::{Best, BestResponse, Comparison};
use crate::query::common::expected::Expectation;
use crate::query::common::phrase::{Phrase, header};
use crate::query::common::profile::{Choices, Profile};
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_game::tree::{Node, Tree, Types};
use selten_math::Rational;
use selten_verify::Tolerance;
use selten_verify::tree as check;
use std::sync::Arc;

const AVERAGING: (Presentation, &str) = (
    Presentation::Subgames,
    "A node is worth the average of what follows it. These figures come before any types are given.",
);

pub fn expected(call: &Call) -> SourceResult<Record> {
    let game = call.game()?.clone();
    let tree = tree_of(&call.cx, &game)?;
    tree.require_names()?;
    let types = call
        .read("given", |given| read_types(&tree, given))?
        .unwrap_or_default();
    let profile =
        behaviour(&tree, &call.profile(&*tree)?, Need::Path(&types)).at(call.span_of("profile"))?;

    let leaves = Arc::new(tree.outcome_given(&profile, &types));
    if leaves.is_empty() {
        let given = types_text(&tree, &types).unwrap_or_default();
        bail!(call.span_of("given") => "the probability that {given} is 0, so nothing follows from it");
    }
    let payoffs = tree.payoffs_of(leaves.to_vec());

    let mut expectation = Expectation::new(call, payoffs, "summing over plays")?;
    expectation.terms = stage_of_knowledge(&tree, &types).map(Phrase::from);
    expectation.details.add({
        let tree = tree.clone();
        let leaves = leaves.clone();
        move |_, style, page| {
            print_plays(page, &tree, &leaves, style);
            Ok(())
        }
    });
    let record = worked_one(expectation.into_record(), AVERAGING, &tree, &profile);
    Ok(record.lazy("outcome", move |cx| {
        outcome(cx, &game, plays(&tree, leaves.to_vec()))
    }))
}

fn read_types(tree: &Tree, given: &Value) -> SourceResult<Types> {
    let mut types = vec![None; tree.players().len()];
    for (name, given_type) in given.entries()?.iter() {
        let player = name.position_in(tree.players(), "a player of this game")?;
        let known = tree.types_of(player);
        if known.is_empty() {
            return Err(Diagnostic::new(format!("{name} has no type in this game"))
                .help("`types` or `prior` gives a player one"));
        }
        let position = given_type.position_in(&known, &format!("a type of {name}"))?;
        types[player] = Some(known[position].clone());
    }
    Ok(types)
}

/// `Ann is Strong and Bob is Weak`.
pub(super) fn types_text(tree: &Tree, types: &[Option<Label>]) -> Option<String> {
    let mut parts = Vec::new();
    for (who, given_type) in tree.players().iter().zip(types) {
        if let Some(given_type) = given_type {
            parts.push(format!("{who} is {given_type}"));
        }
    }
    (!parts.is_empty()).then(|| listed(&parts, "and"))
}

/// Ex ante, interim or ex post, in a game with types.
fn stage_of_knowledge(tree: &Tree, types: &[Option<Label>]) -> Option<String> {
    let Some(given) = types_text(tree, types) else {
        return tree.has_types().then(|| "ex ante".into());
    };
    let is_all_known =
        (0..types.len()).all(|player| types[player].is_some() || tree.types_of(player).is_empty());
    let stage = if is_all_known { "ex post" } else { "interim" };
    Some(format!("{stage}: given that {given}"))
}

pub fn print_plays(page: &mut Page, tree: &Tree, leaves: &[(usize, Rational)], style: &Style) {
    let mut rows = Vec::new();
    for (leaf, probability) in leaves.iter().take(style.rows()) {
        let mut row = vec![
            play_text(&tree.play(*leaf), style),
            style.number(probability),
        ];
        if let Node::Leaf(payoffs) = tree.node(*leaf) {
            row.push(style.payoffs(payoffs));
        }
        rows.push(row);
    }
    page.table(
        header(["play", "probability", &format!("{}s", style.unit())]),
        rows,
    )
    .rest(style.rows(), leaves.len(), "plays");
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let tree = tree_of(&call.cx, call.game()?)?;
    let player = call.player()?;
    tree.require_names()?;
    let given = if call.has("profile") {
        call.profile(&*tree)?
    } else {
        Profile::read(&call.cx, &*tree, &Value::map::<Value, Value>([]))?
    };
    let mut profile = behaviour(&tree, &given, Need::Against(player)).at(call.span_of("profile"))?;
    let found = check::best_response(&tree, &profile, player, call.control())?;
    tree.follow(player, &found.plan, &mut profile);

    let best = match tree.infosets_of(player).next().zip(found.action_payoffs) {
        Some((infoset, payoffs)) => {
            let tolerance = call.tolerance(|rounded| Tolerance::of_tree(rounded, &tree))?;
            Best::Actions(Comparison::new(
                player,
                tree.actions(infoset),
                payoffs,
                &tolerance,
            ))
        }
        None => Best::Strategy,
    };
    let is_strategy = matches!(best, Best::Strategy);
    let method = "backward induction over the player's sets";
    let mut response = BestResponse::new(call, best, found.payoff, method)?;
    if is_strategy {
        let tree = tree.clone();
        let profile = profile.clone();
        response
            .details
            .add(move |_, style, page| profile_table(page, &tree, &[player], &profile, style));
    }

    // Where the others never lead, the first action is as good as any.
    let whole_plan = found.plan.iter().map(|action| action.or(Some(0))).collect();
    let strategy = Value::from(tree.plan_label(player, &whole_plan));
    let record = response.into_record(move || strategy.clone());
    Ok(worked_one(record, INCENTIVES, &tree, &profile))
}
