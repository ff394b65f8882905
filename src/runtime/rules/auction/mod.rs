//! From the `auction` step to an [`Auction`], or with `bids=` to the payoffs of one play. Nothing here finds a bid.

mod pieces;
mod unfolding;

use std::sync::Arc;

pub use pieces::pieces;

use super::{Auction as Step, Interpreter, Play};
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

pub(super) fn format(written: &Value, span: Span) -> SourceResult<Format> {
    let mut known = Format::NAMES.into_iter();
    if let Some((_, format)) = known.find(|(name, _)| *written == Value::text(name)) {
        return Ok(format);
    }
    let error = Diagnostic::new(format!("{} is not a format of auction", written.brief())).at(span);
    Err(error.suggest(&written.to_string(), Format::NAMES.map(|known| known.0)))
}

fn is_dutch(step: &Step) -> bool {
    step.format.0 == Value::text("dutch")
}

fn terms(
    step: &Step,
    to_rational: &dyn Fn(&Value) -> SourceResult<Rational>,
) -> SourceResult<Terms> {
    let format = format(&step.format.0, step.format.1)?;
    let reserve = read(step, "reserve", to_rational)?;
    let units = read(step, "units", Value::count)?;
    let terms = Terms {
        format,
        reserve: reserve.unwrap_or_default(),
        units: units.unwrap_or(1),
    };
    terms.validate()?;
    if is_dutch(step) && terms.units > 1 {
        let message =
            "a Dutch auction sells one unit: with more, each sale would tell the others something";
        return Err(Diagnostic::new(message)
            .at(step.format.1)
            .help("`first_price` has each winner pay their own sealed bid"));
    }
    if format == Format::Optimal {
        if let Some((_, span)) = step.option("bids") {
            bail!(span => "the optimal auction is for continuous values, which the bidders report, so it takes no `bids=`");
        }
        if let Some((_, span)) = step.option("reserve").filter(|_| !terms.reserve.is_zero()) {
            bail!(span => "the optimal auction sets a reserve for each bidder itself; `auction reserve` shows them");
        }
    }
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
            if !matches!(value, Value::Function(_)) {
                return Ok(value.clone());
            }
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
    game.view(cx, || unfolding::unfold(&Interpreter::new(cx, game)?))
}
