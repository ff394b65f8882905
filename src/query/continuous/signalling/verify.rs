//! `verify` in a signalling game: which condition fails, and where.

use std::sync::Arc;

use super::beliefs::{self, Held};
use super::judgement::{Failure, Question, judge};
use super::profiles::Stated;
use super::signalling;
use super::words::Words;
use crate::diagnostic::{At, SourceResult};
use crate::query::beliefs::{adjective, criterion, criterion_name};
use crate::query::common::phrase::Phrase;
use crate::query::common::verdict::{Deviation, Objection, Verdict};
use crate::query::continuous::profiles::{at_once, set_name};
use crate::query::continuous::responses::{concept, doubt_text, in_words, note_doubt};
use crate::runtime::call::Call;
use crate::runtime::value::{Record, Value};
use selten_game::continuous::variable;
use selten_game::signalling::Signalling;
use selten_math::elementary::Point;
use selten_math::{Rational, Real};
use selten_verify::Tolerance;
use selten_verify::continuous::Effort;
use selten_verify::signalling::{BestSignal, Fault};

pub fn run(call: &Call) -> SourceResult<Record> {
    let game = &signalling(call)?;
    let stated =
        Stated::read(&call.cx, game, call.option("profile"), None).at(call.span_of("profile"))?;
    let criterion = criterion(call);
    let (effort, noun) = concept(call, super::asks_for_beliefs(call));
    let tolerance = Tolerance::EXACT.allowing(call.epsilon()?);
    let question = Question {
        epsilon: tolerance.epsilon.clone().unwrap_or_default(),
        effort,
        criterion,
        held: Held::read(&call.cx, game, call.option("beliefs")).at(call.span_of("beliefs"))?,
    };
    let judgement = judge(&stated, &question).at(call.span_of("profile"))?;

    let method = if effort == Effort::Path {
        "best responses"
    } else {
        "beliefs"
    };
    let mut verdict = Verdict::new(
        call,
        format!("{}{noun}", adjective(criterion)),
        method,
        &tolerance,
    )?;
    verdict.is_exact = !judgement.is_rounded;
    if question.epsilon.is_positive() {
        verdict.assurance = "Nobody gains more than that by deviating.".into();
    }
    if let Some(mixer) = stated.mixer().filter(|_| call.has("pure")) {
        verdict.object(Objection::mixes(&game.tree.players[mixer]));
    } else if let Some(failure) = judgement.failure {
        let (condition, in_words) = report(call, game, failure, &mut verdict)?;
        if effort == Effort::Subgames {
            verdict.name_condition(condition, in_words);
        }
    }
    note_doubt(
        &mut verdict,
        judgement.doubt.map(|own| doubt_text(&game.tree, own)),
    );
    if effort == Effort::Path || !verdict.holds() {
        return Ok(verdict.into_record());
    }

    let mut on_the_path = Vec::new();
    for signal in &stated.strategies.sent {
        let belief = signal.posterior(game).1.into_iter().map(Real::from);
        on_the_path.push((signal.message, signal.values.clone(), belief.collect()));
    }
    let held = beliefs::with_unsent(&call.cx, game, on_the_path, &judgement.beliefs)?;
    if game.messages.iter().any(|own| !own.signals.is_empty()) {
        verdict
            .details
            .line("After every signal, some belief makes the replies best.");
    }
    Ok(verdict.into_record().with("beliefs", held))
}

/// It gives the name of the condition that fails, and words for it.
fn report(
    call: &Call,
    game: &Arc<Signalling>,
    failure: Failure,
    verdict: &mut Verdict,
) -> SourceResult<(&'static str, String)> {
    let own = game.clone();
    let irrational = ("Rationality", "sequential rationality fails".into());
    Ok(match failure {
        Failure::Sender(sender, best, gain) => {
            report_sender(game, sender, best, gain, verdict);
            irrational
        }
        Failure::Reply(fault) => {
            verdict.weigh(reply_deviation(call, game, *fault)?);
            irrational
        }
        Failure::Bayes(signal) => {
            let objection = Objection::new(Phrase::new({
                let signal = signal.clone();
                move |style| {
                    let words = Words::new(&own, style);
                    let belief =
                        Vec::from_iter(signal.posterior(&own).1.into_iter().map(Real::from));
                    let after = words.signal_in_numbers(signal.message, &signal.values);
                    format!(
                        "After {after}, the belief must be {}.",
                        words.belief_in_numbers(&belief)
                    )
                }
            }));
            verdict.object(at_first_reply(
                objection,
                game,
                signal.message,
                &signal.values,
            ));
            ("BayesOnPath", "Bayes' rule fails on the path".into())
        }
        Failure::Beliefs(found) => {
            let (message, signal) = (found.message, found.signal.clone());
            let objection = Objection::new(Phrase::new(move |style| {
                let after = Words::new(&own, style).signal_in_numbers(found.message, &found.signal);
                format!("After {after}, no belief about the type makes the replies best.")
            }));
            verdict.object(at_first_reply(objection, game, message, &signal));
            ("Beliefs", "no beliefs will do".into())
        }
        Failure::Criterion(found) => {
            let criterion = criterion(call).expect("only a criterion objects");
            let signal = signal_value(game, found.message, &found.signal);
            let sentence =
                Phrase::new(move |style| Words::new(&own, style).objection(&found, criterion));
            let objection =
                Objection::new(sentence).with("player", &game.tree.players[game.sender]);
            verdict.object(objection.with("deviation", signal));
            (
                "Criterion",
                format!("only {} fails", criterion_name(criterion)),
            )
        }
    })
}

fn at_first_reply(
    objection: Objection,
    game: &Signalling,
    message: usize,
    signal: &[Real],
) -> Objection {
    let Some(&first) = game.messages[message].replies.first() else {
        return objection;
    };
    let first = &game.tree.decisions[first];
    let objection = objection.with("player", &game.tree.players[first.player]);
    objection.with("infoset", set_name(first, signal))
}

/// Its finite actions, and then its numbers.
fn signal_value(game: &Signalling, message: usize, signal: &[Real]) -> Value {
    let actions = game.messages[message].actions.iter().map(Value::from);
    at_once(actions.chain(signal.iter().map(Value::from)).collect())
}

fn report_sender(
    game: &Arc<Signalling>,
    sender: usize,
    best: BestSignal,
    gain: Real,
    verdict: &mut Verdict,
) {
    let set = beliefs::type_names(game).swap_remove(sender);
    let who = &game.tree.players[game.sender];
    if best.is_unbounded {
        let sentence = format!("At {set}, the payoff of {who} has no bound.");
        verdict.object(
            Objection::new(sentence)
                .with("player", who)
                .with("infoset", set),
        );
        return;
    }
    let count = game.messages[best.message].signals.len();
    let signal = Vec::from_iter(best.moves.iter().take(count).map(|own| own.1.clone()));
    let action = signal_value(game, best.message, &signal);
    let (own, at) = (game.clone(), set.clone());
    let how = Phrase::new(move |style| {
        format!(
            "choosing {} at {at}",
            Words::new(&own, style).best_signal(&best)
        )
    });
    verdict.weigh(Deviation::new(game.sender, action, gain, how).with("infoset", set));
}

/// With the belief under which it gains.
fn reply_deviation(call: &Call, game: &Arc<Signalling>, fault: Fault) -> SourceResult<Deviation> {
    let Fault { deviation, belief } = fault;
    let decision = &game.tree.decisions[deviation.decision];
    let value = |k: usize| {
        let place = decision.numbers_seen().position(|own| variable(own) == k);
        place.map_or(Rational::ZERO.into(), |own| deviation.after[own].clone())
    };
    let point = Point {
        values: &value,
        control: call.control(),
    };
    let mut odds = Vec::new();
    for own in &belief {
        odds.push(point.value(own)?.unwrap_or(Rational::ZERO.into()));
    }
    if decision.player == game.sender {
        return Ok(in_words(&game.tree, deviation));
    }
    let own = game.clone();
    let place = Phrase::new(move |style| {
        format!(
            "Believing {}",
            Words::new(&own, style).belief_in_numbers(&odds)
        )
    });
    Ok(in_words(&game.tree, deviation).at(place))
}
