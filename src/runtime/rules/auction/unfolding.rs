//! Runs the rules of an auction with continuous bids: at most one draw that nobody sees, the types, and the `auction` step.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{function, is_dutch, own_and_others, pieces, read, terms, typeless};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::laws::law_of;
use crate::runtime::rules::{
    Auction as Step, Declaration, Event, Interpreter, Move, Options, Play,
};
use crate::runtime::value::{Signs, Value};
use crate::source::Span;
use selten_game::auction::affiliated::{MAX_STATES, Prior, State};
use selten_game::auction::{Auction, Distribution, Function};
use selten_game::continuous::Law;
use selten_math::Rational;
use selten_math::algebraic::Stretch;
use selten_math::piecewise::Piecewise;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;

/// The rules from the types on. A type stands for the variable with its bidder's number.
struct Sale {
    /// By bidder, with where it is written.
    laws: Vec<(Law, Span)>,
    step: Step,
    span: Span,
}

/// The auction, and where its step is written.
pub(super) fn unfold(interpreter: &Interpreter) -> SourceResult<(Auction, Span)> {
    let mut play = interpreter.start();
    let (mut auction, sale) = match interpreter.advance(&mut play)? {
        Event::Moves(moves) if is_common_draw(interpreter, &moves) => {
            around(interpreter, &play, &moves)?
        }
        _ => {
            let sale = Sale::new(interpreter, interpreter.start())?;
            (independent(interpreter, &sale).at(sale.span)?, sale)
        }
    };
    auction.is_dutch = is_dutch(&sale.step);
    let reserve = sale.step.option("reserve");
    auction.is_exact = reserve.is_none_or(|(reserve, _)| reserve.rational().is_ok());
    if let Some((written, span)) = sale.step.option("utility") {
        auction = auction
            .with_utility(utility(interpreter.cx, written).at(span)?)
            .at(span)?;
    }
    Ok((auction, sale.span))
}

fn is_common_draw(interpreter: &Interpreter, moves: &[Move]) -> bool {
    let mut bidders = 0..interpreter.players().len();
    matches!(moves, [draw] if draw.player.is_none() && bidders.all(|bidder| !draw.audience.includes(bidder)))
}

/// It notes the one formula that it has for gains, if it has one.
fn utility(cx: &Context, written: &Value) -> SourceResult<Function> {
    let utility = function(cx, written, 1, |gain| gain)?;
    let gains = Stretch {
        low: Rational::ZERO.into(),
        high: None,
    };
    let found = pieces(cx, written, &gains, |value| Ok(value.formula().ok()));
    Ok(match found.ok().flatten().as_deref() {
        Some([(_, formula)]) => {
            let mut region = System::default();
            region.require(&Multivariate::variable(0), Ordering::Greater);
            utility.with_pieces(Piecewise::on(region, formula.clone()))
        }
        _ => utility,
    })
}

fn independent(interpreter: &Interpreter, sale: &Sale) -> SourceResult<Auction> {
    let mut distributions = Vec::new();
    for (law, span) in &sale.laws {
        let Some(distribution) = law.as_fixed() else {
            let error =
                Diagnostic::new("in an auction, one bidder's type cannot depend on another's");
            return Err(error
                .at(*span)
                .help("draw them all around a `chance … seen by nobody`"));
        };
        distributions.push(distribution.clone());
    }
    let terms = terms(&sale.step, &Value::rounded)?;
    let auction = Auction::new(interpreter.players().to_vec(), &distributions, terms)?;
    Ok(match sale.value(interpreter.cx)? {
        Some(value) => auction.with_value(value),
        None => auction,
    })
}

/// The rest of the rules are run for each outcome of a finite draw, or once with a variable for a continuous one.
fn around(interpreter: &Interpreter, play: &Play, moves: &[Move]) -> SourceResult<(Auction, Sale)> {
    let draw = &moves[0];
    let variable = interpreter.players().len();
    let signs = Arc::<Signs>::default();
    let mut prior = Prior {
        distribution: None,
        states: Vec::new(),
        is_exact: true,
    };
    let mut known = Vec::new();
    let mut outcomes = Vec::new();
    if let Options::Lottery(lottery) = &draw.options {
        if lottery.len() > MAX_STATES {
            let message = format!("a common draw may have at most {MAX_STATES} outcomes");
            return Err(Diagnostic::limit(message).at(draw.span));
        }
        for (outcome, chance) in lottery.iter() {
            prior.is_exact &= chance.rational().is_ok();
            outcomes.push((outcome.clone(), chance.rounded().at(draw.span)?));
        }
        outcomes.retain(|outcome| outcome.1.is_positive());
    } else {
        let Some(distribution) = draw.option(0).downcast::<Distribution>() else {
            bail!(draw.span => "chance draws from a distribution such as `uniform(0, 1)`, and {} is none", draw.option(0));
        };
        if !distribution.low().is_negative() {
            known.push((Multivariate::variable(variable), Ordering::Greater));
        }
        prior.distribution = Some(distribution.clone());
        outcomes.push((
            Value::symbolic(Formula::variable(variable), Some(&signs)),
            Rational::ONE,
        ));
    }

    let mut first: Option<Sale> = None;
    for (outcome, chance) in outcomes {
        let mut play = play.clone();
        interpreter.choose_values(&mut play, moves, &[outcome])?;
        let (found, _) = signs.assuming(&known, || {
            let sale = Sale::new(interpreter, play)?;
            SourceResult::Ok((sale.state(interpreter.cx, chance).at(sale.span)?, sale))
        });
        let (state, sale) = found?;
        prior.states.push(state);
        if let Some(first) = &first
            && !first.has_rules_of(&sale)?
        {
            bail!(sale.span => "the rules of the auction cannot depend on a draw that nobody sees");
        }
        first.get_or_insert(sale);
    }
    let Some(sale) = first else {
        bail!(draw.span => "this draw has no outcome");
    };
    let terms = terms(&sale.step, &Value::rounded).at(sale.span)?;
    let auction = Auction::around(
        interpreter.players().to_vec(),
        prior,
        terms,
        &interpreter.cx.control,
    );
    Ok((auction.at(sale.span)?, sale))
}

impl Sale {
    fn new(interpreter: &Interpreter, mut play: Play) -> SourceResult<Sale> {
        let mut drawn = Vec::new();
        let (step, span) = loop {
            match interpreter.advance(&mut play)? {
                Event::Moves(moves) if moves.iter().all(|one| !one.types_of.is_empty()) => {
                    let types: Vec<Value> = moves.iter().map(placeholder).collect();
                    interpreter.choose_values(&mut play, &moves, &types)?;
                    drawn.extend(moves);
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

        let mut draws = vec![None; interpreter.players().len()];
        for draw in &drawn {
            for &owner in &draw.types_of {
                draws[owner] = Some(draw);
            }
        }
        let mut laws = Vec::new();
        for (bidder, draw) in draws.iter().enumerate() {
            let Some(draw) = draw else {
                return Err(typeless(interpreter, bidder).at(span));
            };
            laws.push((law(draw).at(span)?, draw.span));
        }
        Ok(Sale { laws, step, span })
    }

    /// Of the bidder's own signal and then the others', if the step gives one.
    fn value(&self, cx: &Context) -> SourceResult<Option<Function>> {
        let bidders = self.laws.len();
        read(&self.step, "value", |value| {
            if !value.is_number() && !matches!(value, Value::Formula(_)) {
                return function(cx, value, bidders, own_and_others);
            }
            let formula = value.exact_formula()?;
            if bidders > 1 && formula.renamed(&|k| if k < 2 { 1 - k } else { k }) != formula {
                bail!(
                    "a value that all the bidders share must treat their types alike; `(own, others) => …` tells a bidder's own from the others'"
                );
            }
            Ok(Function::from_formula(formula))
        })
    }

    /// What it says of one outcome of a common draw.
    fn state(&self, cx: &Context, chance: Rational) -> SourceResult<State> {
        let Some((signals, _)) = self.laws.first() else {
            bail!("an auction needs at least one bidder");
        };
        for (law, span) in &self.laws {
            let reads_type = |own: &&Formula| own.variables().iter().any(|&k| k < self.laws.len());
            if law != signals || law.parameters().iter().any(reads_type) {
                bail!(*span => "with a common draw, all the bidders' signals must have one distribution");
            }
        }
        let value = match self.value(cx)? {
            None => Formula::variable(0),
            Some(value) => match value.formula() {
                Some(formula) => formula.clone(),
                None => bail!(
                    "with a common draw, the value must be one formula in the draw and the signals, with no test, `min` or `max`"
                ),
            },
        };
        Ok(State {
            chance,
            signals: signals.clone(),
            value,
        })
    }

    fn has_rules_of(&self, other: &Sale) -> SourceResult<bool> {
        let [own, theirs] =
            [self, other].map(|sale| terms(&sale.step, &Value::rounded).at(sale.span));
        Ok(own? == theirs?)
    }
}

/// A type with which the play can go on to the auction.
fn placeholder(draw: &Move) -> Value {
    match draw.options {
        Options::Continuous(_) => Formula::variable(draw.types_of[0]).into(),
        _ => draw.option(0).clone(),
    }
}

fn stray_step(span: Span) -> Diagnostic {
    let message = "an auction with continuous bids has only its bidders' types and then the `auction` step, and before those at most one `chance … seen by nobody`";
    let help =
        "with finite types and `bids=` it is an ordinary game, which may have any other steps";
    Diagnostic::new(message).at(span).help(help)
}

fn law(draw: &Move) -> SourceResult<Law> {
    if let Options::Continuous(range) = &draw.options {
        let Some(law) = law_of(range) else {
            bail!(draw.span => "a type is drawn from a distribution such as `uniform(0, 1)`, and {range} is none");
        };
        return Ok(law);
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
