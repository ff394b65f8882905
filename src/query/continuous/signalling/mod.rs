//! The queries on a signalling game with finitely many types, in which the signal or some reply is continuous.
//!
//! Nothing here searches.

mod answer;
mod beliefs;
mod figures;
mod judgement;
mod profiles;
mod responses;
mod story;
mod strategies;
mod verify;
mod words;
mod working;

use std::sync::Arc;

use super::{CONTINUOUS, with_actions};
use crate::diagnostic::SourceResult;
use crate::query::beliefs::{CRITERIA, ONE_CRITERION};
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Apart, Needs, When};
use crate::runtime::catalogue::{Area, Case, Condition, Lack, Need};
use crate::runtime::rules::continuous::USE_A_GRID;
use selten_game::signalling::{Misfit, Signalling};

const A_SIGNALLING_GAME: Condition = Needs(&Need {
    what: "a signalling game, where continuous moves go with beliefs",
    lack: |call| {
        let Err(misfit) = &*recognised(call)? else {
            return Ok(None);
        };
        Ok(Lack::unless(false, call, misfit_text(*misfit))?.map(|lack| lack.note(USE_A_GRID)))
    },
    instead: &[],
});

const WITH_BELIEFS: &[&str] = &["pbe", "intuitive", "d1", "beliefs"];

const OF_PROFILES: &[Condition] = &[When(has_continuous_signals), A_SIGNALLING_GAME];

pub static AREA: Area = Area {
    cases: &[
        Case::new("pbe", CONTINUOUS, answer::run)
            .honouring(&["one", "pure", "outcomes", "intuitive", "d1"])
            .provided(&[When(takes_beliefs), ONE_CRITERION, A_SIGNALLING_GAME])
            .shortcut(),
        Case::new("verify", CONTINUOUS, verify::run)
            .honouring(&[
                "nash",
                "equilibria",
                "bne",
                "pure",
                "pbe",
                "intuitive",
                "d1",
                "beliefs",
                "profile",
                "epsilon",
            ])
            .provided(&[
                When(|call| match asks_for_beliefs(call) {
                    true => takes_beliefs(call),
                    false => has_continuous_signals(call),
                }),
                ONE_CRITERION,
                Apart(
                    &["epsilon"],
                    WITH_BELIEFS,
                    "over a whole interval of signals, beliefs are judged exactly",
                ),
                A_SIGNALLING_GAME,
            ])
            .shortcut(),
        Case::new("expected", CONTINUOUS, responses::expected)
            .honouring(&["profile"])
            .provided(OF_PROFILES)
            .shortcut(),
        Case::new("best_response", CONTINUOUS, responses::best_response)
            .honouring(&["player", "profile"])
            .provided(OF_PROFILES)
            .shortcut(),
    ],
    ..Area::EMPTY
};

/// It goes on from the game's name.
fn misfit_text(misfit: Misfit) -> &'static str {
    match misfit {
        Misfit::NoSender => {
            "does not open with a draw of one player's type, and then that player's move"
        }
        Misfit::UnequalSignals => "gives the types different intervals to choose from",
        Misfit::HiddenSignal => "has a later move by somebody who has not seen the whole signal",
        Misfit::InformedReceiver => {
            "lets somebody know something of the type before the first reply"
        }
        Misfit::LaterSignal => "has a second signal after the first",
    }
}

fn asks_for_beliefs(call: &Call) -> bool {
    WITH_BELIEFS.iter().any(|word| call.has(word))
}

/// Whether the types are finite, and the answer depends on what somebody believes of them.
fn takes_beliefs(call: &Call) -> SourceResult<bool> {
    let game = &with_actions(call)?.game;
    let has_criterion = CRITERIA.iter().any(|word| call.has(word));
    Ok(!game.has_continuous_types() && (game.has_signals() || has_criterion))
}

fn has_continuous_signals(call: &Call) -> SourceResult<bool> {
    let game = &with_actions(call)?.game;
    Ok(!game.has_continuous_types() && game.has_continuous_signals())
}

fn recognised(call: &Call) -> SourceResult<Arc<Result<Arc<Signalling>, Misfit>>> {
    let view = with_actions(call)?;
    call.game()?.view(&call.cx, || {
        Ok(Signalling::recognise(&view.game).map(Arc::new))
    })
}

/// Of a call that one of the cases fits.
fn signalling(call: &Call) -> SourceResult<Arc<Signalling>> {
    let found = Result::clone(&*recognised(call)?);
    Ok(found.expect("the case needs a signalling game"))
}
