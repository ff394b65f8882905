//! `equilibria` and its words.

use super::lists::{Entries, List};
use super::{Subject, abridged};
use crate::diagnostic::{At, SourceResult};
use crate::query::common::listing::Summary;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Word;
use crate::runtime::value::Record;
use selten_math::Control;
use selten_solve::bimatrix::{
    Equilibria, Equilibrium, Scope, equilibria_within, is_evolutionarily_stable, one_within,
    perfect_among,
};
use selten_solve::table::{
    dominant_actions, pure_equilibria, strict_equilibria, strong_among, undominated_actions,
};
use selten_verify::table::certify_cells;

pub(super) const STRICT: Word = Word::new("strict", "any player who deviates loses");
pub(super) const STABLE: Word = Word::new(
    "stable",
    "after any small change by one player, that player is worse off and nobody else wants to move",
);
pub(super) const STRONG: Word = Word::new(
    "strong",
    "pure, and no coalition can make all its members better off",
);
pub(super) const DOMINANT: Word =
    Word::new("dominant", "each action is best whatever the others do");
pub(super) const ESS: Word = Word::new(
    "ess",
    "evolutionarily stable, in a symmetric game of two players",
);
pub(super) const PERFECT: Word = Word::new(
    "perfect",
    "trembling-hand perfect, in a game of two players",
);

pub(super) const WORDS: &[Word] = &[STRICT, STABLE, STRONG, DOMINANT, ESS, PERFECT];
/// The words that only pure equilibria can satisfy.
const PURE_WORDS: [&str; 5] = ["pure", "strict", "stable", "strong", "dominant"];

pub(super) fn is_pure(call: &Call) -> bool {
    PURE_WORDS.iter().any(|word| call.has(word))
}

/// `pure Nash equilibrium`, `evolutionarily stable equilibrium`.
pub(super) fn noun(call: &Call) -> String {
    let adjective = |word| match word {
        "one" | "outcomes" | "nash" | "equilibria" | "correlated" | "coarse" => None,
        "ess" => Some("evolutionarily stable"),
        "stable" => Some("locally stable"),
        "dominant" => Some("dominant-strategy"),
        "perfect" => Some("trembling-hand perfect"),
        other => Some(other),
    };
    let is_named = ["ess", "dominant", "perfect"]
        .iter()
        .any(|word| call.has(word));
    call.words()
        .filter_map(adjective)
        .chain([if is_named {
            "equilibrium"
        } else {
            "Nash equilibrium"
        }])
        .collect::<Vec<_>>()
        .join(" ")
}

/// The actions that the words allow.
fn scope(call: &Call, subject: &Subject) -> SourceResult<Scope> {
    for word in ["ess", "perfect"].into_iter().filter(|word| call.has(word)) {
        subject
            .require_two_players(&format!("`{word}`"))
            .at(call.span_of(word))?;
    }
    let mut scope = Scope::whole(&subject.table);
    if let Some(word) = ["ess", "symmetric"].into_iter().find(|word| call.has(word)) {
        scope = Scope {
            kept: subject.symmetry(word).at(call.span_of(word))?,
            is_symmetric: true,
        };
    }
    if call.has("undominated") || call.has("perfect") {
        let undominated = undominated_actions(&subject.table, call.control())?;
        for (own, undominated) in scope.kept.iter_mut().zip(undominated) {
            own.retain(|action| undominated.binary_search(action).is_ok());
        }
    }
    Ok(scope)
}

pub(super) fn equilibria(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let scope = scope(call, &subject)?;
    let mut notes = Vec::new();
    let (entries, method) = match is_pure(call) {
        true => (
            Entries::Pure(pure(call, &subject, &scope, &mut notes)?),
            "best_responses",
        ),
        false => mixed(call, &subject, &scope)
            .map(|(all, method)| (Entries::Mixed(all.into()), method))?,
    };
    if call.has("stable") {
        notes.push("A player is worse off after every small change only at a strict equilibrium, so these are the strict ones.".into());
    }
    let (count, components, complete) = match &entries {
        Entries::Pure(cells) => (cells.len(), cells.len(), true),
        Entries::Mixed(all) => (all.corners.len(), all.structure.components, all.complete),
    };
    let missing = match call.has("one") && count > 0 {
        true => Some("only one was asked for".into()),
        false => (!complete).then(|| "the search was stopped".into()),
    };
    let summary = Summary {
        noun: noun(call),
        finite: components == count,
        components,
        missing,
        exact: true,
        method,
    };
    List {
        game: call.game()?.clone(),
        subject,
        entries,
        notes,
    }
    .record(call, summary)
}

fn pure(
    call: &Call,
    subject: &Subject,
    scope: &Scope,
    notes: &mut Vec<String>,
) -> SourceResult<Vec<usize>> {
    let table = &*subject.table;
    let control = call.control();
    let players = 0..subject.players.len();
    let mut places: Vec<Vec<Option<usize>>> = table
        .sizes()
        .into_iter()
        .map(|size| vec![None; size])
        .collect();
    for player in players.clone() {
        scope.kept[player]
            .iter()
            .enumerate()
            .for_each(|(place, &action)| places[player][action] = Some(place));
        if call.has("dominant") {
            let dominant = dominant_actions(table, player, control)?;
            let who = &subject.players[player];
            let others = (0..places[player].len())
                .filter(|action| dominant.actions.binary_search(action).is_err());
            others.for_each(|action| places[player][action] = None);
            let names = abridged(
                &Default::default(),
                dominant
                    .actions
                    .iter()
                    .map(|&action| &table.actions(player)[action]),
            );
            notes.push(match dominant.actions.len() {
                0 => format!("{who} has no dominant action."),
                1 => format!(
                    "{names} is {} dominant for {who}.",
                    if dominant.strict {
                        "strictly"
                    } else {
                        "weakly"
                    }
                ),
                _ => format!("{names} are weakly dominant for {who}, and always pay the same."),
            });
        }
    }
    let matching = call
        .has("ess")
        .then(|| subject.symmetry("ess"))
        .transpose()?;
    let is_strict = call.has("strict") || call.has("stable");
    let mut cells = Vec::new();
    let all = if is_strict {
        strict_equilibria(table, control)?
    } else {
        pure_equilibria(table, control)?
    };
    for cell in if call.has("strong") {
        strong_among(table, all, control)?
    } else {
        all
    } {
        call.cx.tick()?;
        let place = |player: usize| places[player][table.action_at(cell, player)];
        if !players.clone().all(|player| {
            place(player).is_some() && (!scope.is_symmetric || place(player) == place(0))
        }) {
            continue;
        }
        let resists = |matching| {
            is_evolutionarily_stable(table, matching, &table.pure_profile(cell), control)
        };
        if matching.as_deref().map_or(Ok(true), resists)? {
            cells.push(cell);
            if call.has("one") {
                break;
            }
        }
    }
    certify_cells(table, &cells, control)?;
    Ok(cells)
}

fn mixed(
    call: &Call,
    subject: &Subject,
    scope: &Scope,
) -> SourceResult<(Equilibria, &'static str)> {
    let table = &*subject.table;
    let control = call.control();
    let matching = call
        .has("ess")
        .then(|| subject.symmetry("ess"))
        .transpose()?;
    let refined = |mut all: Equilibria| -> selten_math::Result<Equilibria> {
        let control = control.with_grace();
        if call.has("perfect") {
            all = perfect_among(table, &all, &control)?;
        }
        let Some(matching) = &matching else {
            return Ok(all);
        };
        all.isolated(
            |corner| is_evolutionarily_stable(table, matching, &corner.profile, &control),
            &control,
        )
    };
    let alone = |equilibrium: Equilibrium| {
        Equilibria::spanned_by(vec![equilibrium], false, &Control::default())
    };
    if call.has("one") {
        let found = refined(alone(one_within(table, scope, control)?)?)?;
        if !found.corners.is_empty() {
            return Ok((found, "complementary_pivoting"));
        }
    }
    let all = refined(equilibria_within(table, scope, control)?)?;
    let first = all.corners.first().filter(|_| call.has("one")).cloned();
    Ok((first.map_or(Ok(all), alone)?, "extreme_enumeration"))
}
