//! `expected`, `best_response` and `verify` with continuous types.

use super::reading::read;
use super::values;
use super::words::{Words, print_strategies};
use crate::bail;
use crate::diagnostic::{At, SourceResult};
use crate::query::common::best_response::{Best, BestResponse};
use crate::query::common::expected::Expectation;
use crate::query::common::phrase::Phrase;
use crate::query::common::verdict::{Deviation, Objection, Verdict};
use crate::query::continuous::profiles::{action_value, set_name};
use crate::query::continuous::responses::note_doubt;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::view;
use crate::runtime::value::{Record, Style, Value};
use selten_game::continuous::Continuous;
use selten_game::continuous_types::{Effort, Expected, Profile, schedules};

use selten_math::{Rational, Real};
use selten_verify::Tolerance;
use selten_verify::continuous_types::{self as check, Concept, Finding};

fn asked(call: &Call, game: &Continuous, absent: Option<usize>) -> SourceResult<Profile> {
    read(&call.cx, game, call.option("profile"), absent).at(call.span_of("profile"))
}

fn defined(call: &Call, expected: selten_math::Result<Option<Expected>>) -> SourceResult<Expected> {
    match expected.at(call.span_of("profile"))? {
        Some(expected) => Ok(expected),
        None => bail!("with these strategies, a payoff is undefined with a positive probability"),
    }
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let game = &view(&call.cx, call.game()?)?.game;
    let profile = asked(call, game, None)?;

    // A function that can only be called may be slow, and is seldom good to the last digits.
    let is_called = profile.strategies.iter().any(|own| own.numerical.is_some());
    let effort = if is_called && game.draws().count() <= 2 {
        Effort::FAIR
    } else {
        Effort::FINE
    };
    let found = defined(call, Expected::new(game, &profile, effort, call.control()))?;
    let method = match found.is_proved {
        true => "integration",
        false => "numerical integration",
    };
    let mut expectation = Expectation::new(call, &found.payoffs, method)?;
    expectation.is_exact = found.payoffs.iter().all(Real::is_exact);
    expectation.error = Some(Rational::ZERO.into());
    if !expectation.is_exact {
        expectation.error = Some(found.error.into());
        let bound = format!("1e{}", found.error.max(1e-300).log10().ceil());
        expectation.details.line(match found.is_proved {
            true => format!("The error is proved to be below {bound}."),
            false => format!("The error is estimated to be below {bound}. That is not proved."),
        });
    }
    Ok(expectation.into_record())
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let view = view(&call.cx, call.game()?)?;
    let game = &view.game;
    let player = call.player()?;
    let others = asked(call, game, Some(player))?;
    let control = call.control();
    let found = check::best_response(game, &others.rounded()?, player, control)?;
    let mut best = found.profile;
    best.constants.extend(others.constants);
    let expected = Expected::new(game, &best, Effort::FAIR, control);
    let mut payoff = defined(call, expected)?.payoffs.swap_remove(player);
    if found.is_numerical {
        payoff = payoff.to_f64().into();
    }

    let words = Words {
        game,
        profile: &best,
        style: &Style::default(),
    };
    let text = words.function(&schedules(game, &best, control)?, player);
    let strategy = values::strategy(&call.cx, &view, &best, player, text)?;
    let strategy = strategy.unwrap_or(Value::map::<Value, Value>([]));
    let is_number = strategy.is_number() && game.decisions_of(player).count() == 1;
    let kind = match is_number {
        true => Best::Numbers(vec![strategy.clone()]),
        false => Best::Strategy,
    };

    let method = if found.is_numerical {
        "numerical search"
    } else {
        "integration"
    };
    let mut response = BestResponse::new(call, kind, &payoff, method)?;
    response.is_exact = payoff.is_exact();
    if !is_number {
        response.details.add(move |cx, style, page| {
            let words = Words {
                game: &view.game,
                profile: &best,
                style,
            };
            print_strategies(cx, &words, view.game.decisions_of(player), page)
        });
    }
    if found.is_numerical {
        response
            .details
            .line("It has no formula, and was found by a search in floats.");
    }
    Ok(response.into_record(move || strategy.clone()))
}

/// Nothing if the profile is out of the game.
pub fn examine(
    cx: &Context,
    game: &Continuous,
    profile: &Profile,
    concept: Concept,
    epsilon: &Rational,
) -> SourceResult<Option<Finding>> {
    if Expected::new(game, profile, Effort::FAIR, &cx.control)?.is_none() {
        return Ok(None);
    }
    Ok(Some(check::examine(
        game,
        profile,
        concept,
        epsilon,
        &cx.control,
    )?))
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let game = &view(&call.cx, call.game()?)?.game;

    let (concept, noun) = if call.has("pbe") {
        (Concept::PerfectBayesian, "perfect Bayesian equilibrium")
    } else if call.has("spe") {
        (Concept::PerfectBayesian, "subgame-perfect equilibrium")
    } else if call.has("nash") || call.has("equilibria") {
        (Concept::Nash, "Nash equilibrium")
    } else {
        (Concept::Nash, "Bayes–Nash equilibrium")
    };
    let tolerance = Tolerance::EXACT.allowing(call.epsilon()?);
    let mut verdict = Verdict::new(call, noun, "best responses", &tolerance)?;

    // The greatest gain is sought, so that one which `epsilon=` allows is still told.
    let profile = asked(call, game, None)?;
    let finding = examine(&call.cx, game, &profile, concept, &Rational::ZERO);
    let Some(mut finding) = finding.at(call.span_of("profile"))? else {
        verdict.object(Objection::new(
            "A payoff is undefined with a positive probability, so it is out of the game.",
        ));
        return Ok(verdict.into_record());
    };
    if let Some((epsilon, found)) = tolerance.epsilon.as_ref().zip(finding.deviation.as_ref())
        && found.gain.compare(&epsilon.clone().into()).is_le()
    {
        let beyond = check::examine(game, &profile, concept, epsilon, call.control())?;
        finding.deviation = beyond.deviation.or(finding.deviation);
        finding.unproved = beyond.unproved;
        finding.is_rounded |= beyond.is_rounded;
    }
    if call.has("pure")
        && let Some(mixed) = profile.strategies.iter().position(|own| !own.is_pure())
    {
        verdict.object(Objection::mixes(
            &game.players[game.decisions[mixed].player],
        ));
    }

    verdict.is_exact = !finding.is_rounded;
    if let Some(found) = finding.deviation {
        verdict.is_exact &= found.gain.is_exact();
        verdict.weigh(in_words(game, found, finding.is_rounded));
    }
    let doubt = finding.unproved.first().map(|&decision| {
        let who = &game.players[game.decisions[decision].player];
        format!("{who}'s gains could not be bounded")
    });
    note_doubt(&mut verdict, doubt);
    Ok(verdict.into_record())
}

/// `With the type 1/2, Ann gains 3 by choosing 2`.
fn in_words(game: &Continuous, mut found: check::Deviation, is_rounded: bool) -> Deviation {
    let own = &game.decisions[found.decision];
    if is_rounded {
        let action = own.interval().map(|_| &mut found.action);
        for number in found
            .after
            .iter_mut()
            .chain(action)
            .chain([&mut found.gain])
        {
            *number = number.to_f64().into();
        }
    }
    let set = set_name(own, &found.after);
    let action = action_value(own, &found.action);
    let chosen = action.clone();
    let is_near = found.is_limit && own.interval().is_some();
    let whatever = if found.is_off_path {
        ", whatever the belief"
    } else {
        ""
    };
    let how = Phrase::new(move |style| {
        let near = if is_near { "nearly " } else { "" };
        format!("choosing {near}{}{whatever}", brief(style, &chosen))
    });
    let deviation =
        Deviation::new(own.player, action, found.gain, how).with("infoset", set.clone());

    let mut seen = own.numbers_seen().map(|earlier| &game.decisions[earlier]);
    let is_type = own.seen.len() == 1 && seen.any(|earlier| earlier.law().is_some());
    let opening = match (own.seen.is_empty(), is_type, found.is_limit) {
        (true, ..) => return deviation,
        (_, true, true) => "With a type near",
        (_, true, false) => "With the type",
        (_, false, true) => "Near",
        (_, false, false) => "At",
    };
    deviation.at(Phrase::new(move |style| {
        format!("{opening} {}", brief(style, &set))
    }))
}

/// A float has no more digits than the gain.
fn brief(style: &Style, value: &Value) -> String {
    match value {
        Value::Approximate(_) => style.number(value),
        _ => style.value(value),
    }
}
