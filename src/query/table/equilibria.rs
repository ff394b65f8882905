//! `equilibria` and its words.

use super::lists::List;
use super::{Subject, abridged};
use crate::diagnostic::SourceResult;
use crate::query::common::records::PERFECT;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Word;
use crate::runtime::value::Record;
use selten_game::Table;
use selten_math::{Control, Result};
use selten_solve::bimatrix::{
    Scope, equilibria_within, is_evolutionarily_stable, one_within, perfect_among,
};
use selten_solve::set::EquilibriumSet;
use selten_solve::table::{
    dominant_actions, pure_equilibria, strict_equilibria, strong_among, undominated_actions,
};
use selten_verify::equilibrium::table::{Cell, MixedProfile, check_cells};

pub(super) const STRICT: Word = Word::new("strict", "any player who deviates loses");
pub(super) const STABLE: Word = Word::new(
    "stable",
    "after any small change by one player, that player is worse off and nobody else wants to move; this is not Kohlberg and Mertens's stability",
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

pub(super) const WORDS: &[Word] = &[STRICT, STABLE, STRONG, DOMINANT, ESS, PERFECT];
/// The words that only pure equilibria can satisfy.
const PURE_WORDS: [&str; 5] = ["pure", "strict", "stable", "strong", "dominant"];

pub(super) fn is_pure(call: &Call) -> bool {
    PURE_WORDS.iter().any(|word| call.has(word))
}

/// `pure Nash equilibrium`, `evolutionarily stable equilibrium`.
pub(super) fn noun(call: &Call) -> String {
    let mut words = Vec::new();
    for word in call.words() {
        words.push(match word {
            "one" | "outcomes" | "nash" | "equilibria" | "correlated" | "coarse" => continue,
            "ess" => "evolutionarily stable",
            "stable" => "locally stable",
            "dominant" => "dominant-strategy",
            "perfect" => "trembling-hand perfect",
            other => other,
        });
    }
    if !["ess", "dominant", "perfect"]
        .iter()
        .any(|word| call.has(word))
    {
        words.push("Nash");
    }
    words.push("equilibrium");
    words.join(" ")
}

/// The actions that the words allow.
fn scope(call: &Call, subject: &Subject) -> SourceResult<Scope> {
    let mut scope = Scope::whole(&subject.table);
    if call.has("ess") || call.has("symmetric") {
        scope = Scope {
            kept: subject.symmetry(),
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
    let game = call.game()?.clone();
    let mut notes = Vec::new();
    if !is_pure(call) {
        let (set, method) = mixed(call, &subject, &scope)?;
        return List {
            game,
            subject,
            set,
            notes,
        }
        .record(call, method);
    }

    let mut places = places_in_scope(&subject.table, &scope);
    if call.has("dominant") {
        notes = keep_dominant(&subject, &mut places, call.control())?;
    }
    if call.has("stable") {
        notes.push("A player is worse off after every small change only at a strict equilibrium, so these are the strict ones.".into());
    }
    let set = pure(call, &subject, &places, scope.is_symmetric)?;
    List {
        game,
        subject,
        set,
        notes,
    }
    .record(call, "best_responses")
}

/// By player and action: its place among those that the words allow.
type Places = Vec<Vec<Option<usize>>>;

fn places_in_scope(table: &Table, scope: &Scope) -> Places {
    let mut places = Vec::new();
    for (kept, size) in scope.kept.iter().zip(table.sizes()) {
        let mut own = vec![None; size];
        for (place, &action) in kept.iter().enumerate() {
            own[action] = Some(place);
        }
        places.push(own);
    }
    places
}

/// Rules out every action that is not dominant, and says for each player which are.
fn keep_dominant(subject: &Subject, places: &mut Places, control: &Control) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for (player, who) in subject.players.iter().enumerate() {
        let dominant = dominant_actions(&subject.table, player, control)?;
        for (action, place) in places[player].iter_mut().enumerate() {
            if dominant.actions.binary_search(&action).is_err() {
                *place = None;
            }
        }

        let labels = subject.table.actions(player);
        let names = abridged(
            &Default::default(),
            dominant.actions.iter().map(|&action| &labels[action]),
        );
        notes.push(match dominant.actions.len() {
            0 => format!("{who} has no dominant action."),
            1 if dominant.strict => format!("{names} is strictly dominant for {who}."),
            1 => format!("{names} is weakly dominant for {who}."),
            _ => format!("{names} are weakly dominant for {who}, and always pay the same."),
        });
    }
    Ok(notes)
}

/// By player, the actions that correspond, if evolutionary stability was asked for.
fn ess_matching(call: &Call, subject: &Subject) -> Option<Vec<Vec<usize>>> {
    call.has("ess").then(|| subject.symmetry())
}

fn is_allowed(table: &Table, cell: usize, places: &Places, is_symmetric: bool) -> bool {
    let first = places[0][table.action_at(cell, 0)];
    places.iter().enumerate().all(|(player, own)| {
        let place = own[table.action_at(cell, player)];
        place.is_some() && (!is_symmetric || place == first)
    })
}

fn pure(
    call: &Call,
    subject: &Subject,
    places: &Places,
    is_symmetric: bool,
) -> SourceResult<EquilibriumSet<Cell>> {
    let table = &*subject.table;
    let control = call.control();
    let matching = ess_matching(call, subject);
    let mut candidates = if call.has("strict") || call.has("stable") {
        strict_equilibria(table, control)?
    } else {
        pure_equilibria(table, control)?
    };
    if call.has("strong") {
        candidates = strong_among(table, candidates, control)?;
    }

    let wants_one = call.has("one");
    let mut cells = Vec::new();
    for cell in candidates {
        call.cx.tick()?;
        if !is_allowed(table, cell, places, is_symmetric) {
            continue;
        }
        if let Some(matching) = &matching
            && !is_evolutionarily_stable(table, matching, &table.pure_profile(cell), control)?
        {
            continue;
        }
        cells.push(cell);
        if wants_one {
            break;
        }
    }

    let mut set = EquilibriumSet::isolated(check_cells(table, cells, control)?);
    if wants_one {
        set.keep_first();
    }
    Ok(set)
}

fn mixed(
    call: &Call,
    subject: &Subject,
    scope: &Scope,
) -> SourceResult<(EquilibriumSet<MixedProfile>, &'static str)> {
    let table = &*subject.table;
    let control = call.control();

    // The first one that pivoting finds will do, unless a refinement rejects it.
    if call.has("one") {
        let first = EquilibriumSet::one(one_within(table, scope, control)?);
        let set = refined(call, subject, first)?;
        if !set.corners.is_empty() {
            return Ok((set, "complementary_pivoting"));
        }
    }

    let mut set = refined(call, subject, equilibria_within(table, scope, control)?)?;
    if call.has("one") {
        set.keep_first();
    }
    Ok((set, "extreme_enumeration"))
}

/// Applies `perfect` and `ess`.
fn refined(
    call: &Call,
    subject: &Subject,
    mut set: EquilibriumSet<MixedProfile>,
) -> SourceResult<EquilibriumSet<MixedProfile>> {
    let table = &*subject.table;
    let control = call.control().with_grace();
    if call.has("perfect") {
        set = perfect_among(table, &set, &control)?;
    }
    let Some(matching) = ess_matching(call, subject) else {
        return Ok(set);
    };

    // An evolutionarily stable strategy is isolated among the symmetric equilibria.
    let mut stable = Vec::new();
    for corner in set.corners {
        if is_evolutionarily_stable(table, &matching, &corner.profile, &control)? {
            stable.push(corner);
        }
    }
    Ok(EquilibriumSet::isolated(stable).with_completeness(set.completeness))
}
