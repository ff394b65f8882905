//! From the `auction` step to an [`Auction`], or with `bids=` to the payoffs of one play. Nothing here finds a bid.

use std::sync::Arc;

use super::{Auction as Step, Declaration, Event, Interpreter, Move, Options, Play};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, Status};
use crate::runtime::eval::arithmetic::{add, multiply, negate, subtract};
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Object, Value};
use crate::source::Span;
use selten_game::auction::{Auction, Award, Distribution, Format, Function, Terms};
use selten_math::polynomial::Formula;
use selten_math::{Error, Rational};

impl Object for Distribution {
    fn kind(&self) -> &'static str {
        "a continuous distribution"
    }

    fn text(&self) -> String {
        self.to_string()
    }

    fn is_continuous(&self) -> bool {
        true
    }
}

/// A user's function of `count` numbers, which `arguments` arranges as it takes them: a formula if it is one.
pub fn function(
    cx: &Context,
    given: &Value,
    count: usize,
    arguments: fn(Vec<Value>) -> Vec<Value>,
) -> SourceResult<Function> {
    let variables = (0..count).map(|k| Formula::variable(k).into()).collect();
    match cx
        .call(given, &arguments(variables))
        .and_then(|value| value.formula())
    {
        Ok(formula) => return Ok(Function::from_formula(formula)),
        Err(error) if matches!(error.status, Status::Symbolic | Status::Limit) => {}
        Err(error) => return Err(error),
    }
    let timed = cx.clone();
    let untimed = cx.unstoppable();
    let given = given.clone();
    Ok(Function::new(move |point| {
        // The function may be called long after the query that met it has had its time.
        let cx = if timed.control.is_stopped() {
            &untimed
        } else {
            &timed
        };
        let value = cx.call(
            &given,
            &arguments(point.iter().copied().map(Value::sample).collect()),
        );
        value
            .and_then(|value| value.float())
            .map_err(|error| match error.status {
                Status::Stopped => Error::Stopped,
                _ => Error::Invalid(error.message.clone()),
            })
    }))
}

/// The arguments of `value=`: the bidder's own signal, and the list of the others'.
fn own_and_others(mut signals: Vec<Value>) -> Vec<Value> {
    let others = signals.split_off(1);
    signals.push(Value::list(others));
    signals
}

fn read<T>(
    step: &Step,
    name: &str,
    read: impl FnOnce(&Value) -> SourceResult<T>,
) -> SourceResult<Option<T>> {
    step.option(name)
        .map(|(value, span)| read(value).at(span))
        .transpose()
}

fn terms(
    step: &Step,
    to_rational: &dyn Fn(&Value) -> SourceResult<Rational>,
) -> SourceResult<Terms> {
    let (written, span) = &step.format;
    let Some(format) = Format::ALL
        .into_iter()
        .find(|format| *written == Value::text(format.name()))
    else {
        let error =
            Diagnostic::new(format!("{} is not a format of auction", written.brief())).at(*span);
        return Err(error.suggest(&written.to_string(), Format::ALL.map(Format::name)));
    };
    let reserve = read(step, "reserve", to_rational)?;
    let units = read(step, "units", Value::count)?;
    let terms = Terms {
        format,
        reserve: reserve.unwrap_or_default(),
        units: units.unwrap_or(1),
    };
    terms.validate()?;
    Ok(terms)
}

fn typeless(interpreter: &Interpreter, bidder: usize) -> Diagnostic {
    let bidder = &interpreter.players()[bidder];
    Diagnostic::new(format!("{bidder} has no value for the good"))
        .help(format!("draw one before the auction: `types {bidder} ~ …`"))
}

/// What each bidder expects to get from these bids, with ties split evenly.
pub(super) fn expected_payoffs(
    interpreter: &Interpreter,
    play: &Play,
    step: &Step,
    bids: &[Value],
) -> SourceResult<Vec<Value>> {
    let terms = terms(step, &|number| interpreter.game.to_rational(number))?;
    let mut amounts = Vec::with_capacity(bids.len());
    interpreter.to_rationals(bids, &mut amounts)?;

    let mut signals = Vec::with_capacity(bids.len());
    for bidder in 0..bids.len() {
        let Some(signal) = interpreter.type_of(play, bidder) else {
            return Err(typeless(interpreter, bidder));
        };
        signals.push(signal.clone());
    }

    let mut payoffs = Vec::with_capacity(bids.len());
    for (bidder, award) in terms.awards(&amounts).iter().enumerate() {
        payoffs.push(expected_payoff(
            interpreter.cx,
            step,
            &signals,
            bidder,
            award,
        )?);
    }
    Ok(payoffs)
}

fn expected_payoff(
    cx: &Context,
    step: &Step,
    signals: &[Value],
    bidder: usize,
    award: &Award,
) -> SourceResult<Value> {
    let mut payoff = Value::from(Rational::ZERO);
    if award.chance.is_positive() {
        // Without `value=`, the good is worth the bidder's own signal.
        let common = read(step, "value", |value| {
            let mut ordered = signals.to_vec();
            ordered[..=bidder].rotate_right(1);
            cx.call(value, &own_and_others(ordered))
        })?;
        let worth = common.as_ref().unwrap_or(&signals[bidder]);
        let gain = subtract(worth, &(&award.paid_on_winning).into())?;
        payoff = multiply(&(&award.chance).into(), &utility(cx, step, gain)?)?;
    }
    if !award.chance.is_one() {
        let gain = negate(&(&award.paid_on_losing).into())?;
        let chance = Value::from(Rational::ONE - &award.chance);
        payoff = add(&payoff, &multiply(&chance, &utility(cx, step, gain)?)?)?;
    }
    Ok(payoff)
}

fn utility(cx: &Context, step: &Step, gain: Value) -> SourceResult<Value> {
    match step.option("utility") {
        Some((utility, span)) => cx.call(utility, &[gain]).at(span),
        None => Ok(gain),
    }
}

/// The auction of a game whose bids are continuous, and where its step is written.
pub fn view(cx: &Context, game: &Game) -> SourceResult<Arc<(Auction, Span)>> {
    game.view(cx, || unfold(&Interpreter::new(cx, game)?))
}

fn unfold(interpreter: &Interpreter) -> SourceResult<(Auction, Span)> {
    // The rules are the draws of the types, and then the auction.
    let mut play = interpreter.start();
    let mut draws = vec![None; interpreter.players().len()];
    let (step, span) = loop {
        match interpreter.advance(&mut play)? {
            Event::Moves(moves) if moves.iter().all(|one| !one.types_of.is_empty()) => {
                let types: Vec<Value> = moves.iter().map(placeholder).collect();
                interpreter.choose_values(&mut play, &moves, &types)?;
                for one in &moves {
                    for &owner in &one.types_of {
                        draws[owner] = Some(one.clone());
                    }
                }
            }
            Event::Declare(declaration, span) => match *declaration {
                Declaration::Auction(step) => break (step, span),
                _ => return Err(stray_step(span)),
            },
            Event::Moves(moves) => return Err(stray_step(moves[0].span)),
            Event::Reveal { span, .. } => return Err(stray_step(span)),
            _ => return Err(stray_step(interpreter.span())),
        }
    };

    // Nothing may follow it.
    if !matches!(interpreter.advance(&mut play)?, Event::End) || play.payments.has_paid() {
        return Err(stray_step(play.payments.closed_at().unwrap_or(span)));
    }

    let mut distributions = Vec::new();
    for (bidder, draw) in draws.iter().enumerate() {
        let Some(draw) = draw else {
            return Err(typeless(interpreter, bidder).at(span));
        };
        distributions.push(distribution(draw).at(span)?);
    }
    Ok((build(interpreter, &step, &distributions).at(span)?, span))
}

/// A type with which the play can go on to the auction.
fn placeholder(draw: &Move) -> Value {
    match draw.options {
        Options::Continuous(_) => Formula::variable(draw.types_of[0]).into(),
        _ => draw.option(0).clone(),
    }
}

fn stray_step(span: Span) -> Diagnostic {
    let message =
        "an auction with continuous bids has only its bidders' types, and then the `auction` step";
    let help =
        "with finite types and `bids=` it is an ordinary game, which may have any other steps";
    Diagnostic::new(message).at(span).help(help)
}

fn distribution(draw: &Move) -> SourceResult<Distribution> {
    if let Options::Continuous(range) = &draw.options {
        let Some(distribution) = range.downcast::<Distribution>() else {
            bail!(draw.span => "a type is drawn from a distribution such as `uniform(0, 1)`, and {range} is none");
        };
        return Ok(distribution.clone());
    }
    // The draw is finite. If it is of numbers, the interval that they span may have been meant.
    let values: Option<Vec<_>> = (0..draw.count()?)
        .map(|k| draw.option(k).rational().ok())
        .collect();
    let ends = values
        .as_ref()
        .and_then(|values| values.iter().min().zip(values.iter().max()))
        .filter(|ends| ends.0 != ends.1);
    let interval = ends.map_or("uniform(0, 1)".into(), |(low, high)| {
        format!("uniform({low}, {high})")
    });
    Err(Diagnostic::new("an auction with finitely many types needs `bids=`, the list of possible bids")
        .label(draw.span, format!("this draws one of {} values", draw.count()?))
        .help(format!(
            "for every value in an interval write `{interval}`, with no brackets; or add, say, `bids=0..10`"
        )))
}

fn build(
    interpreter: &Interpreter,
    step: &Step,
    distributions: &[Distribution],
) -> SourceResult<Auction> {
    let mut auction = Auction::new(
        interpreter.players().to_vec(),
        distributions,
        terms(step, &Value::rounded)?,
    )?;
    auction.is_exact = step
        .option("reserve")
        .is_none_or(|(reserve, _)| reserve.rational().is_ok());
    if let Some(value) = read(step, "value", |value| {
        function(interpreter.cx, value, distributions.len(), own_and_others)
    })? {
        auction = auction.with_value(value);
    }
    match step.option("utility") {
        Some((utility, span)) => auction
            .with_utility(function(interpreter.cx, utility, 1, |gain| gain).at(span)?)
            .at(span),
        None => Ok(auction),
    }
}
