//! `equilibria perfect`, `equilibria proper` and `sequential quasi_perfect`, and `verify` for them.

use super::answer::Answer;
use super::{FINITE, request};
use crate::diagnostic::SourceResult;
use crate::query::common::needs::{PERFECT_RECALL, TWO_PLAYERS, TWO_PLAYERS_WHO_MOVE};
use crate::query::common::records::PERFECT;
use crate::query::repeated::LAST_ROUND;
use crate::query::tree::asked::Asked;
use crate::query::tree::profiles::tree_of;
use crate::query::tree::{LISTING, SYMMETRY, verify};
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Apart, Asks, Needs, When, WordsNeed};
use crate::runtime::catalogue::Instead::Asking;
use crate::runtime::catalogue::{Case, Condition, Need, Word};
use crate::runtime::eval::Kind;
use crate::runtime::value::Record;
use selten_solve::beliefs::Refinement;

const PROPER: Word = Word::new(
    "proper",
    "with two players, perfect against trembles that make the worse mistakes far rarer; in a tree, in its strategic form",
);
const QUASI_PERFECT: Word = Word::new(
    "quasi_perfect",
    "with at most two players, best at every set against some trembles of the other alone",
);

const CONDITIONS: &[Condition] = &[
    Asks(&["perfect", "proper", "quasi_perfect"]),
    When(|call| Ok(!is_about_bimatrix(call)?)),
    Apart(
        &["proper"],
        &["perfect", "quasi_perfect", "sequential"],
        "properness is asked of the strategic form",
    ),
    Apart(
        &["perfect"],
        &["quasi_perfect", "sequential"],
        "in one a player fears their own later mistakes, and in the other not",
    ),
    Needs(&LAST_ROUND),
    Needs(&PERFECT_RECALL),
    WordsNeed(
        &["proper"],
        &Need {
            instead: &[Asking("equilibria perfect")],
            ..TWO_PLAYERS
        },
    ),
    WordsNeed(
        &["quasi_perfect"],
        &Need {
            instead: &[Asking("equilibria perfect")],
            ..TWO_PLAYERS_WHO_MOVE
        },
    ),
    SYMMETRY,
];

pub(super) const EQUILIBRIA: Case = Case::new("equilibria", FINITE, run)
    .honouring(LISTING)
    .words(&[PERFECT, PROPER])
    .provided(CONDITIONS);

pub(super) const SEQUENTIAL: Case = Case::new("sequential", FINITE, run)
    .honouring(LISTING)
    .words(&[QUASI_PERFECT])
    .provided(CONDITIONS);

pub(super) const VERIFY: Case = Case::new("verify", FINITE, verify::verify)
    .honouring(&[
        "nash",
        "equilibria",
        "sequential",
        "profile",
        "pure",
        "symmetric",
        "undominated",
    ])
    .words(&[PERFECT, PROPER, QUASI_PERFECT])
    .provided(CONDITIONS);

/// Perfection in a table of two players is a matter of dominance, which the cases of tables see to.
fn is_about_bimatrix(call: &Call) -> SourceResult<bool> {
    let is_table = !matches!(call.game()?.kind(&call.cx)?, Kind::Tree | Kind::Repeated);
    let is_only_perfect = !["proper", "quasi_perfect", "sequential"]
        .iter()
        .any(|word| call.has(word));
    Ok(is_table && is_only_perfect && call.players()?.len() == 2)
}

fn run(call: &Call) -> SourceResult<Record> {
    let asked = Asked::new(call);
    let refinement = asked.refinement.expect("the case asks for one");
    let tree = tree_of(&call.cx, call.game()?)?;
    let set = refinement.equilibria(&tree, request(call), call.control())?;
    let plain = (refinement != Refinement::QuasiPerfect).then_some(asked.concept);
    let method = if refinement == Refinement::Proper {
        "rankings"
    } else {
        "trembles"
    };
    Answer::new(call, request(call), plain, (set, None))?.record(call, asked.noun(), method)
}
