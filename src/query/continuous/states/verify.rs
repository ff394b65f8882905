//! `expected` and `verify` with states and continuous moves.

use std::sync::Arc;

use super::super::profiles::{action_value, set_name};
use super::super::responses::{action_text, doubt_text, note_doubt};
use super::profiles::MarkovGiven;
use super::strategies::at_the_start;
use super::view_of;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::query::common::expected::Expectation;
use crate::query::common::phrase::Phrase;
use crate::query::common::verdict::{Deviation, Verdict};
use crate::runtime::call::Call;
use crate::runtime::value::{Record, Value};
use selten_game::continuous_states::ContinuousStates;
use selten_verify::Tolerance;
use selten_verify::continuous::{self as check, Effort};
use selten_verify::continuous_states::{Values, is_one_move_enough};

/// The user's profile, its values, and whether those are rounded.
fn evaluated<'a>(
    call: &'a Call,
    game: &'a ContinuousStates,
) -> SourceResult<(MarkovGiven<'a>, Values, bool)> {
    let span = call.span_of("profile");
    let given = MarkovGiven::read(&call.cx, game, call.option("profile")).at(span)?;
    let (values, is_rounded) = given.values().at(span)?;
    if is_rounded {
        call.note_rounding();
    }
    Ok((given, values, is_rounded))
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let view = view_of(call)?;
    let game = &view.game;
    let (_, values, _) = evaluated(call, game)?;
    let value = |state: usize, player: usize| Value::from(&values[state][player]);
    let payoffs =
        (0..game.players.len()).map(|player| at_the_start(game, |state| value(state, player)));
    let payoffs = payoffs.collect::<SourceResult<Vec<_>>>()?;
    let players = Arc::from(&game.players[..]);
    let states = game.states.iter().zip(&values);
    let by_state = states.map(|(state, own)| (&state.name, Value::by_player(&players, own)));
    let record = Expectation::new(call, payoffs, "policy_evaluation")?.into_record();
    Ok(record.with("values", Value::map(by_state)))
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let (effort, noun) = match call.has("mpe") || call.has("spe") {
        true => (Effort::Subgames, "Markov perfect equilibrium"),
        false => (Effort::Path, "Nash equilibrium"),
    };
    let view = view_of(call)?;
    let game = &view.game;
    let (given, values, is_rounded) = evaluated(call, game)?;
    let tolerance = Tolerance::EXACT.allowing(call.epsilon()?);
    let allowed = tolerance.epsilon.clone().unwrap_or_default();
    let findings = given.examine(&values, is_rounded, effort, &allowed);
    let mut findings = findings.at(call.span_of("profile"))?;
    if effort == Effort::Path {
        keep_to_the_path(game, &given, &mut findings).at(call.span_of("profile"))?;
    }
    let doubt = first_doubt(game, &findings);
    let method = if doubt.is_some() {
        "search"
    } else {
        "deviations"
    };
    let mut verdict = Verdict::new(call, noun, method, &tolerance)?;
    verdict.is_exact = findings.iter().all(|own| !own.is_rounded);

    let deviations = findings.into_iter().enumerate();
    let deviations = deviations.filter_map(|(position, own)| Some((position, own.deviation?)));
    match deviations.min_by(|a, b| b.1.gain.compare(&a.1.gain)) {
        Some((position, found)) => {
            verdict.weigh(one_shot_deviation(game, position, found));
            verdict.details.line("The gain is counted from there on.");
        }
        None if !is_one_move_enough(game, &values) => {
            verdict.is_exact = false;
            verdict.details.line(
                "Only changes of one move were tried. Without a discount, a player might gain by never ending the game.",
            );
        }
        None => {}
    }
    note_doubt(&mut verdict, doubt);
    Ok(verdict.into_record())
}

/// Drops the gains in states that play does not reach. If there are no others, the question is open.
fn keep_to_the_path(
    game: &ContinuousStates,
    given: &MarkovGiven,
    findings: &mut [check::Finding],
) -> SourceResult<()> {
    let mut paths = Vec::new();
    for player in 0..game.players.len() {
        paths.push(given.path(player)?);
    }
    let mut aside = None;
    for (position, finding) in findings.iter_mut().enumerate() {
        let state = game.state(position);
        let mover = |found: &check::Deviation| state.moves.decisions[found.decision].player;
        if let Some(found) = finding
            .deviation
            .take_if(|found| !paths[mover(found)][position])
        {
            aside = Some((&game.players[mover(&found)], &state.name));
        }
    }
    match aside.filter(|_| findings.iter().all(|own| own.deviation.is_none())) {
        Some((who, state)) => {
            let message = format!(
                "{who} gains by deviating in {state}, off the path, and `verify nash` cannot tell whether it pays to go there"
            );
            Err(Diagnostic::new(message).help("`verify mpe profile=…` shows the gain"))
        }
        None => Ok(()),
    }
}

/// Why a deviation may have been missed, given what was found at each position.
pub fn first_doubt(game: &ContinuousStates, findings: &[check::Finding]) -> Option<String> {
    let mut positions = findings.iter().enumerate();
    positions.find_map(|(position, own)| Some(doubt_text(&game.state(position).moves, own.doubt?)))
}

fn one_shot_deviation(
    game: &ContinuousStates,
    position: usize,
    found: check::Deviation,
) -> Deviation {
    let decision = &game.state(position).moves.decisions[found.decision];
    let action = action_value(decision, &found.action);
    let set = set_name(decision, &found.after);
    let when = match game.horizon {
        Some(_) => format!("in round {}", game.round(position) + 1),
        None => "once".into(),
    };
    let chosen = action.clone();
    let how = Phrase::new(move |style| {
        let action = action_text(&chosen, found.approach, style);
        format!("choosing {action} at {set} {when}, and then keeping to the profile")
    });
    Deviation::new(decision.player, action, found.gain, how)
}
