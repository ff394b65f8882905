//! What a deviation gains in a signalling game with continuous moves.
//!
//! A type faces an ordinary game against the others' strategies. So do the others, wherever their belief is one formula
//! in the signal. Each of those games goes to the checker of [`crate::continuous`], which covers every signal by proof.

mod cases;
mod receivers;
mod sender;

pub use receivers::Fault;
pub use sender::BestSignal;

use crate::Checked;
use crate::continuous::{Effort, Rule, Strategy, nearby};
use crate::stakes::stakes;
use selten_game::signalling::{Outcome, Signalling};
use selten_math::{Control, Error, Rational, Real, Result};

/// Where some number is irrational, a gain below this share of the payoffs is put down to rounding.
const ROUNDING: f64 = 1e-9;

/// A signal that some type sends.
#[derive(Clone, Debug)]
pub struct Signal {
    pub message: usize,
    /// By continuous move of the message.
    pub values: Vec<Real>,
    /// By type: the probability that it sends this signal.
    pub odds: Vec<Real>,
}

#[derive(Clone, Debug, Default)]
pub struct Strategies {
    /// No two are the same signal.
    pub sent: Vec<Signal>,
    /// By decision, for those that follow a signal.
    pub rules: Vec<Rule>,
    /// By decision: the probability of each action, if it is ever mixed.
    pub mixes: Vec<Vec<Rule>>,
}

/// By message and type: the probability of the type, as formulas in the signal.
pub type Beliefs = Vec<Vec<Rule>>;

/// An outcome, with strategies and beliefs that support it.
#[derive(Clone, Debug)]
pub struct Equilibrium {
    pub outcome: Outcome<Real>,
    pub strategies: Strategies,
    /// Those after the signals that are not sent.
    pub beliefs: Beliefs,
}

#[derive(Clone, Copy)]
pub struct Checker<'a> {
    pub game: &'a Signalling,
    pub strategies: &'a Strategies,
    /// It is asked where a rule has no formula.
    pub strategy: Strategy<'a>,
    pub control: &'a Control,
}

impl Signal {
    pub fn is_at(&self, message: usize, values: &[Real]) -> bool {
        let mut pairs = self.values.iter().zip(values);
        self.message == message && pairs.all(|(a, b)| a.compare(b).is_eq())
    }

    /// The chance that it is sent; and the belief after it, by Bayes' rule.
    pub fn posterior(&self, game: &Signalling) -> (Rational, Vec<Rational>) {
        let pairs = game.types.iter().zip(&self.odds);
        let weights = Vec::from_iter(pairs.map(|(own, odds)| &own.prior * nearby(odds)));
        let total: Rational = weights.iter().sum();
        let belief = weights.iter().map(|own| own / &total).collect();
        (total, belief)
    }
}

impl Strategies {
    /// Whether some signal or probability is not rational.
    pub fn is_rounded(&self) -> bool {
        let mut numbers = self
            .sent
            .iter()
            .flat_map(|own| own.values.iter().chain(&own.odds));
        numbers.any(|own| own.as_rational().is_none())
    }
}

/// The gain that rounding explains, where these payoffs are at stake.
pub fn rounding<'a>(
    game: &Signalling,
    payoffs: impl IntoIterator<Item = &'a Rational>,
) -> Rational {
    let least = stakes(&game.tree).min(Rational::ONE);
    nearby(&ROUNDING.into())
        * payoffs
            .into_iter()
            .map(Rational::abs)
            .fold(least, Rational::max)
}

/// Holds a solver's candidate to the definition of a perfect Bayesian equilibrium, at every signal.
pub fn check(
    game: &Signalling,
    candidate: Equilibrium,
    control: &Control,
) -> Result<Checked<Equilibrium>> {
    let refuted = |what: &str| Error::Failed(format!("an answer did not pass the check: {what}"));
    let checker = Checker {
        game,
        strategies: &candidate.strategies,
        strategy: &|_, _| {
            Err(Error::Limit(
                "some reply in this game has no formula".into(),
            ))
        },
        control,
    };
    let (interim, is_rounded) = checker.interim_payoffs()?;
    let is_irrational = |own: &Real| own.as_rational().is_none();
    let allowed = match is_rounded || candidate.outcome.numbers().any(is_irrational) {
        true => rounding(game, interim.iter().flatten()),
        false => Rational::ZERO,
    };

    let claimed = candidate.outcome.payoffs.iter().map(nearby);
    let mut pairs = claimed.zip(checker.expected(&interim));
    if pairs.any(|(claimed, found)| (claimed - found).abs() > allowed) {
        return Err(refuted("its payoffs are others"));
    }
    for (own, payoffs) in interim.iter().enumerate() {
        let best = checker.best_signal(own, Effort::Subgames)?;
        let level = Real::from(&payoffs[game.sender] + &allowed);
        if best.is_unbounded || best.payoff.compare(&level).is_gt() {
            return Err(refuted("a type gains by another signal"));
        }
    }
    for signal in &candidate.strategies.sent {
        if checker
            .on_the_path(signal, Effort::Subgames, &allowed)?
            .0
            .is_some()
        {
            return Err(refuted("a reply on the path is not best"));
        }
    }
    for (message, beliefs) in candidate.beliefs.iter().enumerate() {
        if checker
            .off_the_path(message, beliefs, &allowed)?
            .0
            .is_some()
        {
            return Err(refuted("a reply off the path is not best"));
        }
    }
    Ok(Checked::new(candidate))
}
