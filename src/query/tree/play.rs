//! `expected`, `best_response` and `verify`: questions about a given profile.

use super::profiles::{Need, behaviour, outcome, play_text, plays, profile_table, tree_of};
use super::working::{INCENTIVES, Telling, worked_one};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, listed};
use crate::query::common::profile::{Choices, Profile};
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Value};
use selten_game::Label;
use selten_game::tree::{Node, Tree, Types};
use selten_math::Rational;
use selten_verify::tree as check;

fn read_types(tree: &Tree, given: &Value) -> SourceResult<Types> {
    let mut types = vec![None; tree.players().len()];
    for (name, own) in given.entries()?.iter() {
        let player = name.position_in(tree.players(), "a player of this game")?;
        let known = tree.types_of(player);
        if known.is_empty() {
            return Err(Diagnostic::new(format!("{name} has no type in this game"))
                .help("`types` or `prior` gives a player one"));
        }
        types[player] = Some(known[own.position_in(&known, &format!("a type of {name}"))?].clone());
    }
    Ok(types)
}

/// `Ann is Strong and Bob is Weak`.
pub(super) fn types_text(tree: &Tree, types: &[Option<Label>]) -> Option<String> {
    let parts: Vec<String> = tree
        .players()
        .iter()
        .zip(types)
        .filter_map(|(who, own)| Some(format!("{who} is {}", own.as_ref()?)))
        .collect();
    (!parts.is_empty()).then(|| listed(&parts, "and"))
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let game = call.game()?.clone();
    let players = call.players()?;
    let tree = tree_of(&call.cx, &game)?;
    tree.require_names()?;
    let types = call
        .read("given", |given| read_types(&tree, given))?
        .unwrap_or_default();
    let profile =
        behaviour(&tree, &call.profile(&*tree)?, Need::Path(&types)).at(call.span_of("profile"))?;
    let leaves = tree.outcome_given(&profile, &types);
    let given = types_text(&tree, &types);
    if leaves.is_empty() {
        bail!(call.span_of("given") => "the probability that {} is 0, so nothing follows from it", given.unwrap_or_default());
    }
    let is_open = |player: usize| {
        types.get(player).is_none_or(Option::is_none) && !tree.types_of(player).is_empty()
    };
    let when = match given {
        Some(given) if (0..players.len()).any(is_open) => format!(", interim: given that {given}"),
        Some(given) => format!(", ex post: given that {given}"),
        None if tree.has_types() => ", ex ante".into(),
        None => String::new(),
    };
    let payoffs = tree.payoffs_of(leaves.clone());
    let name = game.name().to_string();
    let listed = (tree.clone(), leaves.clone());
    let how = (
        Telling::Subgames,
        "A node is worth the average of what follows it. These figures come before any types are given.",
    );
    let record = worked_one(Record::new(), how, &tree, &profile)
        .with("payoffs", Value::by_player(&players, &payoffs));
    let record = record.lazy("outcome", move |cx| {
        outcome(cx, &game, plays(&listed.0, listed.1.clone()))
    });
    Ok(record
        .with("exact", true)
        .with("method", "summing over plays")
        .printed(move |_, style| {
            let mut page = Page::new(format!("Expected {}s in {name}{when}", style.unit()));
            page.table(
                Vec::new(),
                players
                    .iter()
                    .zip(&payoffs)
                    .map(|(who, paid)| vec![who.to_string(), style.payoff(paid)]),
            );
            let row = |(leaf, odds): &(usize, Rational)| {
                let paid = if let Node::Leaf(paid) = tree.node(*leaf) {
                    style.payoffs(paid)
                } else {
                    String::new()
                };
                vec![
                    play_text(&tree.play(*leaf), style),
                    style.number(odds),
                    paid,
                ]
            };
            let header = vec![
                "play".into(),
                "probability".into(),
                format!("{}s", style.unit()),
            ];
            page.gap()
                .table(header, leaves.iter().take(style.rows()).map(row))
                .rest(style.rows(), leaves.len(), "plays");
            Ok(page)
        }))
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let tree = tree_of(&call.cx, call.game()?)?;
    let player = call.player()?;
    tree.require_names()?;
    let nothing = || Profile::read(&call.cx, &*tree, &Value::map::<Value, Value>([]));
    let given = if call.has("profile") {
        call.profile(&*tree)?
    } else {
        nothing()?
    };
    let mut profile = behaviour(&tree, &given, Need::Against(player)).at(call.span_of("profile"))?;
    let best = check::best_response(&tree, &profile, player, call.control())?;
    tree.follow(player, &best.plan, &mut profile);
    let whole = best.plan.iter().map(|action| action.or(Some(0))).collect();
    let mut record = worked_one(Record::new(), INCENTIVES, &tree, &profile);
    let mut table = Vec::new();
    if let Some((infoset, payoffs)) = tree.infosets_of(player).next().zip(best.action_payoffs) {
        table = tree.actions(infoset).iter().cloned().zip(payoffs).collect();
        record = record.with(
            "actions",
            Value::list(
                table
                    .iter()
                    .filter(|(_, paid)| *paid == best.payoff)
                    .map(|(action, _)| action),
            ),
        );
    }
    let record = record
        .with("strategy", tree.plan_label(player, &whole))
        .with("payoff", &best.payoff);
    let name = call.game()?.name().to_string();
    let payoff = best.payoff;
    Ok(record
        .with("exact", true)
        .with("method", "backward induction over the player's sets")
        .printed(move |_, style| {
            let who = &tree.players()[player];
            let mut page = Page::new(format!(
                "{who}'s best response in {name} has the {} {}",
                style.unit(),
                style.payoff(&payoff)
            ));
            if table.is_empty() {
                profile_table(&mut page, &tree, &[player], &profile, style)?;
            } else {
                let row = |(action, paid): &(Label, Rational)| {
                    vec![
                        action.to_string(),
                        style.payoff(paid),
                        if *paid == payoff { "best" } else { "" }.into(),
                    ]
                };
                let mut rows: Vec<_> = table.iter().collect();
                rows.sort_by_key(|(_, paid)| table.len() > style.rows() && *paid != payoff);
                page.table(
                    vec!["action".into(), style.unit().into()],
                    rows.into_iter().take(style.rows()).map(row),
                );
                page.rest(style.rows(), table.len(), "actions");
            }
            Ok(page)
        }))
}
