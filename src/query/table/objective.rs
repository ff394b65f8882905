//! The options `maximize=` and `minimize=`: a linear function of the payoffs.

use crate::diagnostic::{At, Diagnostic, SourceResult, Status};
use crate::runtime::call::Call;
use crate::runtime::catalogue::{QueryOption, Shape};
use crate::runtime::value::{Style, Value};
use selten_game::Label;
use selten_math::Rational;
use selten_math::linear::dot;
use selten_math::polynomial::{Formula, Monomial};
use std::sync::Arc;

pub const OPTIONS: &[QueryOption] = &[
    QueryOption::new(
        "maximize",
        Shape::Function,
        "a linear function of the payoffs, such as `sum` or `u => u[Ann]`",
    ),
    QueryOption::new("minimize", Shape::Function, "the same, to be made least"),
];

#[derive(Clone)]
pub struct Objective {
    players: Arc<[Label]>,
    factors: Vec<Rational>,
    constant: Rational,
    is_maximized: bool,
}

impl Objective {
    /// Without either option it is the sum of the payoffs, maximised.
    pub fn of(call: &Call) -> SourceResult<Objective> {
        let players = call.players()?;
        let is_maximized = !call.has("minimize");
        let name = if is_maximized { "maximize" } else { "minimize" };
        let Some(function) = call.option(name) else {
            return Ok(Objective {
                factors: vec![Rational::ONE; players.len()],
                players,
                constant: Rational::ZERO,
                is_maximized,
            });
        };

        // The function is called on unknown payoffs, and the factors are read off the formula that it gives.
        let payoffs = Value::by_player(&players, (0..players.len()).map(Formula::variable));
        let result = call.cx.call(function, &[payoffs]);
        let formula = match result.and_then(|value| value.formula()) {
            Err(error) if error.status == Status::Symbolic => Err(not_linear(name)),
            other => other,
        };
        let formula = formula.at(call.span_of(name))?;
        let Some(sum) = formula.as_multivariate().filter(|sum| sum.degree() <= 1) else {
            return Err(not_linear(name)).at(call.span_of(name));
        };
        let factors = (0..players.len())
            .map(|player| sum.coefficient(&Monomial::power(player, 1)))
            .collect();
        Ok(Objective {
            players,
            factors,
            constant: sum.coefficient(&Monomial::default()),
            is_maximized,
        })
    }

    /// The weights of the sum that is to be made greatest.
    pub fn weights(&self) -> Vec<Rational> {
        if self.is_maximized {
            self.factors.clone()
        } else {
            self.factors.iter().map(|factor| -factor).collect()
        }
    }

    pub fn at(&self, payoffs: &[Rational]) -> Rational {
        dot(&self.factors, payoffs) + &self.constant
    }

    /// `the highest total payoff`, in the game's own units.
    pub fn text(&self, style: &Style) -> String {
        let extreme = if self.is_maximized != style.in_costs {
            "highest"
        } else {
            "lowest"
        };
        let unit = style.unit();
        let counted: Vec<_> = self
            .players
            .iter()
            .zip(&self.factors)
            .filter(|(_, factor)| !factor.is_zero())
            .collect();
        match &counted[..] {
            _ if self.factors.iter().all(Rational::is_one) => format!("the {extreme} total {unit}"),
            [(player, factor)] if factor.is_positive() => {
                format!("the {extreme} {unit} for {player}")
            }
            _ => format!(
                "the {extreme} sum of {unit}s with weights {}",
                style.numbers(&self.factors)
            ),
        }
    }
}

fn not_linear(option: &str) -> Diagnostic {
    Diagnostic::new(format!(
        "`{option}=` needs a linear function of the payoffs, and this one is not linear"
    ))
    .help("add up payoffs with rational factors, as in `sum` or `u => 2 * u[1] - u[2]`")
}
