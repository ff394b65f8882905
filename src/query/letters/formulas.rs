//! The letters that a call names, and formulas in them as values and as text.

use std::sync::Arc;

use itertools::Itertools;

use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, Status, listed};
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game, arithmetic};
use crate::runtime::ir::Operator;
use crate::runtime::rules::letters::{Lettered, Variables};
use crate::runtime::value::{Index, Sequence, Style, Value};
use selten_game::{Label, Symbol};
use selten_math::Rational;
use selten_math::local::{Conditions, letter, sign_at};
use selten_math::polynomial::{Formula, Multivariate};

#[derive(Clone)]
pub struct Letters {
    /// The game as it stands; of a repeated game, its stage game.
    pub game: Game,
    pub names: Vec<Symbol>,
    /// Their values in that game.
    pub point: Vec<Rational>,
    pub rules: Lettered,
}

impl Letters {
    pub fn read(call: &Call) -> SourceResult<Letters> {
        let game = call.game()?;
        let game = game.base().unwrap_or(game).clone();
        let (names, point) = call.require("letters", |given| parameters(&game, given))?;
        let rules = Lettered::new(&call.cx, &game, &names, &point).at(call.span_of("letters"))?;
        Ok(Letters {
            game,
            names,
            point,
            rules,
        })
    }

    /// What the rules have relied on so far.
    pub fn conditions(&self) -> Conditions {
        self.rules.signs.letters()
    }

    /// The game with other values for the letters.
    pub fn game_at(&self, cx: &Context, point: &[Rational]) -> SourceResult<Game> {
        let arguments = self.names.iter().zip(point);
        let arguments = arguments.map(|(name, value)| (Some(name.clone()), value.into()));
        self.game.with_arguments(cx, &Vec::from_iter(arguments))
    }

    /// Adds what letters may do, if the error is that one did more.
    pub fn explain_refusal(&self, error: Diagnostic) -> Diagnostic {
        if error.status != Status::Symbolic {
            return error;
        }
        let mut refusal = Diagnostic::new(format!("this has no formula in {}", self.listed()));
        refusal.span = error.span;
        refusal.note(
            "letters may reach payoffs, probabilities and the ends of intervals, through arithmetic, tests, `min`, `max`, `abs`, `ln` and `exp`, and the size of a family of players",
        )
    }

    /// The error for an answer that was not found in formulas.
    pub fn no_formula(&self, what: &str) -> Diagnostic {
        let message = format!("no formula in {} was found for {what}", self.listed());
        Diagnostic::new(message)

            .note("formulas come from equations that are linear, quadratic or pure powers, and must be proved to hold around the game's own values")
            .help("try fewer letters, or other values for them")
    }

    /// `a, c and n`.
    pub fn listed(&self) -> String {
        listed(&self.names, "and")
    }

    /// `a = 12 and c = 3`.
    pub fn point_text(&self) -> String {
        let pairs = self.names.iter().zip(&self.point);
        listed(
            &Vec::from_iter(pairs.map(|(name, value)| format!("{name} = {value}"))),
            "and",
        )
    }

    /// By variable. The one before the letters is `first`.
    pub fn variable_names<'a>(&'a self, first: &'a str) -> Vec<&'a str> {
        [first]
            .into_iter()
            .chain(self.names.iter().map(Symbol::as_str))
            .collect()
    }

    pub fn text(&self, formula: &Formula) -> String {
        self.text_with(formula, &self.variable_names(""), &[])
    }

    /// Each difference is written so that it is positive at the point.
    pub fn text_with(&self, formula: &Formula, names: &[&str], more: &[String]) -> String {
        let is_negative =
            |factor: &Formula| sign_at(factor, &self.point, &[]).is_some_and(|own| own.is_lt());
        formula.factored_text(names, &is_negative, more)
    }

    /// In the game's own units.
    pub fn payoff_text(&self, payoff: &Formula, style: &Style) -> String {
        self.text(&if style.in_costs {
            -payoff
        } else {
            payoff.clone()
        })
    }

    /// `Hawk with probability v/c, else Dove`.
    pub fn mix_text(&self, actions: &[Label], odds: &[Formula]) -> String {
        let numbers = odds.iter().map(Formula::as_constant);
        if let Some(numbers) = numbers.collect::<Option<Vec<_>>>() {
            return Style::default().mix(actions, numbers);
        }
        let mut played = Vec::from_iter(actions.iter().zip(odds).filter(|own| !own.1.is_zero()));
        let last = played.pop().map(|(action, _)| format!("else {action}"));
        let others = played.into_iter();
        let others =
            others.map(|(action, odds)| format!("{action} with probability {}", self.text(odds)));
        others.chain(last).join(", ")
    }

    /// A number, or a function of the letters that prints as its formula.
    pub fn value(&self, formula: &Formula) -> Value {
        if let Some(number) = formula.as_constant() {
            return number.into();
        }
        let own = formula.clone();
        Value::function(self.text(formula), self.names.len(), move |_, given| {
            evaluate(&own, given)
        })
    }

    /// The same for every formula inside a value of the rules.
    fn presented(&self, value: &Value) -> Value {
        let items = |items: &Sequence| {
            let shown = items.iter().map(|item| self.presented(item));
            Arc::new(Sequence::new(shown.collect(), items.index.clone()))
        };
        match value {
            Value::Formula(own) => self.value(&own.formula),
            Value::List(own) => Value::List(items(own)),
            Value::Tuple(own) => Value::Tuple(items(own)),
            Value::Map(map) => Value::map(map.iter().map(|(key, own)| (key, self.presented(own)))),
            other => other.clone(),
        }
    }

    /// A tuple of moves, whose fields are the variables.
    pub fn play(&self, actions: &[Value], variables: Variables) -> Value {
        let variables = variables.into_iter();
        let variables = variables.map(|(name, value)| (name, self.presented(&value)));
        let actions = actions.iter().map(|own| self.presented(own));
        let index = Index::Variables(variables.collect());
        Value::Tuple(Arc::new(Sequence::new(actions.collect(), index)))
    }
}

/// The names, and the values that the game gives them.
fn parameters(game: &Game, given: &Value) -> SourceResult<(Vec<Symbol>, Vec<Rational>)> {
    let mut names = Vec::new();
    let mut point = Vec::new();
    for name in given.as_items() {
        let name = name.symbol()?;
        let Some((_, value)) = game.parameters().find(|own| own.0 == name) else {
            let error = Diagnostic::new(format!("{} has no parameter {name}", game.name()));
            return Err(match game.parameters().next() {
                Some(_) => error.suggest(name.as_str(), game.parameters().map(|own| own.0)),
                None => error.help(format!(
                    "give it one, as in `game Name({name} = 1) {{ … }}`"
                )),
            });
        };
        let Value::Number(value) = value else {
            bail!(
                "a letter stands for an exact fraction, but {name} is {}",
                value.described()
            );
        };
        if names.contains(name) {
            bail!("the letter {name} is given twice");
        }
        names.push(name.clone());
        point.push(value.clone());
    }
    if names.is_empty() {
        bail!("`letters` needs at least one parameter");
    }
    Ok((names, point))
}

/// By the language's own arithmetic, so that the letters may be given any numbers.
pub fn evaluate(formula: &Formula, given: &[Value]) -> SourceResult<Value> {
    if let Some(other) = given.iter().find(|own| !own.is_number()) {
        return Err(other.unexpected("a number"));
    }
    if !formula.is_rational() {
        let point = given.iter().map(|own| own.rational().cloned());
        let point = point.collect::<SourceResult<Vec<_>>>()?;
        let fixed = formula.fix(&|own| point.get(own.checked_sub(letter(0))?).cloned());
        let fixed = fixed.ok_or_else(|| Diagnostic::new("this formula has no value there"))?;
        return Ok(Value::symbolic(fixed, None));
    }
    let at = |polynomial: &Multivariate| {
        let mut sum = Value::from(Rational::ZERO);
        for (monomial, coefficient) in polynomial.terms() {
            let mut term = Value::from(coefficient);
            for (place, value) in given.iter().enumerate() {
                let exponent = monomial.exponent(letter(place)).into();
                term = arithmetic::multiply(
                    &term,
                    &arithmetic::apply(Operator::Power, value, &exponent)?,
                )?;
            }
            sum = arithmetic::add(&sum, &term)?;
        }
        SourceResult::Ok(sum)
    };
    arithmetic::divide(&at(formula.numerator())?, &at(formula.denominator())?)
}
