//! Whether a user's profile is an equilibrium, for `verify` and `in` alike.
//!
//! The solver supplies the beliefs that are not given, and the checker then holds the replies to them.

use std::cmp::Ordering;

use super::beliefs::Held;
use super::profiles::Stated;
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::continuous::profiles::set_name;
use selten_game::continuous::variable;
use selten_game::signalling::Signalling;
use selten_math::algebraic::plus;
use selten_math::elementary::Point;
use selten_math::polynomial::Multivariate;
use selten_math::{Control, Rational, Real};
use selten_solve::continuous::signalling::{Inquiry, Objection, inquire};
use selten_verify::beliefs::Criterion;
use selten_verify::continuous::{Doubt, Effort, Rule, nearby};
use selten_verify::signalling::{Beliefs, BestSignal, Fault, Signal, rounding};

/// What is asked of a profile.
pub struct Question {
    /// Along the path for a Nash equilibrium, and in subgames for a perfect Bayesian one.
    pub effort: Effort,
    pub criterion: Option<Criterion>,
    pub held: Held,
    /// The gain that is allowed.
    pub epsilon: Rational,
}

pub enum Failure {
    /// A type, its best signal, and what that gains.
    Sender(usize, BestSignal, Real),
    Reply(Box<Fault>),
    /// A given belief is not the one by Bayes' rule after this signal.
    Bayes(Signal),
    /// No belief makes the replies to a signal best.
    Beliefs(Objection),
    Criterion(Objection),
}

#[derive(Default)]
pub struct Judgement {
    pub failure: Option<Failure>,
    pub doubt: Option<Doubt>,
    pub is_rounded: bool,
    /// Those that support the profile, if it is perfect Bayesian.
    pub beliefs: Beliefs,
}

pub fn judge(stated: &Stated, question: &Question) -> SourceResult<Judgement> {
    let (interim, is_rounded) = stated.check(|own| own.interim_payoffs())?;
    let mut judge = Judge {
        stated,
        question,
        allowed: if is_rounded {
            rounding(stated.game, interim.iter().flatten())
        } else {
            Rational::ZERO
        },
        found: Judgement {
            is_rounded,
            ..Judgement::default()
        },
    };
    judge.allowed += &question.epsilon;
    let mut failure = judge.on_the_path()?;
    if failure.is_none() {
        failure = judge.senders(&interim)?;
    }
    if failure.is_none() && question.effort == Effort::Subgames {
        failure = judge.off_the_path()?;
    }
    Ok(Judgement {
        failure,
        ..judge.found
    })
}

/// What some rules give at one signal of a message.
pub fn rules_at(
    game: &Signalling,
    (message, signal): (usize, &[Real]),
    rules: &[Rule],
    control: &Control,
) -> SourceResult<Vec<Real>> {
    let decisions = &game.messages[message].signals;
    let mut values = Vec::new();
    for rule in rules {
        let Some(value) = rule_at(rule, decisions, signal, control)? else {
            bail!(
                "there is no formula at {}",
                set_name(
                    &game.tree.decisions[game.messages[message].replies[0]],
                    signal
                )
            );
        };
        values.push(value);
    }
    Ok(values)
}

/// What a rule gives after these values of some continuous decisions, if it has a formula there.
pub fn rule_at(
    rule: &Rule,
    decisions: &[usize],
    values: &[Real],
    control: &Control,
) -> SourceResult<Option<Real>> {
    let value = |k: usize| {
        let place = decisions.iter().position(|&own| variable(own) == k);
        place.map_or(Rational::ZERO.into(), |own| values[own].clone())
    };
    let point = Point {
        values: &value,
        control,
    };
    let sign = |test: &Multivariate| {
        point
            .sign(&test.clone().into())
            .map(|own| own.unwrap_or(Ordering::Equal))
    };
    match rule.choice(sign)? {
        Some(choice) => Ok(point.value(choice)?),
        None => Ok(None),
    }
}

struct Judge<'a> {
    stated: &'a Stated<'a>,
    question: &'a Question,
    /// The gain that is allowed, or that rounding explains.
    allowed: Rational,
    found: Judgement,
}

impl Judge<'_> {
    fn note(&mut self, (fault, doubt): (Option<Fault>, Option<Doubt>)) -> Option<Failure> {
        self.found.doubt = self.found.doubt.or(doubt);
        fault.map(|own| Failure::Reply(Box::new(own)))
    }

    fn on_the_path(&mut self) -> SourceResult<Option<Failure>> {
        let Stated {
            cx,
            game,
            strategies,
            ..
        } = self.stated;
        let held = &self.question.held;
        for signal in &strategies.sent {
            let points = held.at.iter().filter(|own| signal.is_at(own.0, &own.1));
            let mut given = Vec::from_iter(points.map(|own| own.2.clone()));
            if let Some(rules) = &held.everywhere[signal.message] {
                let belief = rules_at(game, (signal.message, &signal.values), rules, &cx.control)?;
                given.push(belief.iter().map(nearby).collect());
            }
            let (_, by_bayes) = signal.posterior(game);
            let mut pairs = given.iter().flat_map(|own| own.iter().zip(&by_bayes));
            if pairs.any(|(a, b)| (a - b).abs() > self.allowed) {
                return Ok(Some(Failure::Bayes(signal.clone())));
            }

            let found = self
                .stated
                .check(|own| own.on_the_path(signal, self.question.effort, &self.allowed))?;
            if let Some(failure) = self.note(found) {
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }

    /// The type that gains most.
    fn senders(&mut self, interim: &[Vec<Rational>]) -> SourceResult<Option<Failure>> {
        let mut gains = Vec::new();
        for (sender, payoffs) in interim.iter().enumerate() {
            let best = self
                .stated
                .check(|own| own.best_signal(sender, self.question.effort))?;
            self.found.doubt = self.found.doubt.or(best.doubt);
            self.found.is_rounded |= !best.is_exact;
            let level = &payoffs[self.stated.game.sender];
            let gain = plus(&best.payoff, &(-level).into(), &self.stated.cx.control)?;
            let allowed = if best.is_exact {
                self.allowed.clone()
            } else {
                rounding(self.stated.game, [level]) + &self.allowed
            };
            if best.is_unbounded || gain.compare(&allowed.into()).is_gt() {
                gains.push((sender, best, gain));
            }
        }
        let most = gains.into_iter().rev().max_by(|a, b| a.2.compare(&b.2));
        Ok(most.map(|(sender, best, gain)| Failure::Sender(sender, best, gain)))
    }

    fn off_the_path(&mut self) -> SourceResult<Option<Failure>> {
        let Stated {
            cx,
            game,
            strategies,
            ..
        } = self.stated;
        let Question {
            held, criterion, ..
        } = self.question;
        for (message, signal, belief) in &held.at {
            let at = (*message, &signal[..]);
            let found = self
                .stated
                .check(|own| own.at_signal(at, belief, Effort::Subgames, &self.allowed))?;
            if let Some(failure) = self.note(found) {
                return Ok(Some(failure));
            }
        }

        let mut beliefs = held.everywhere.clone();
        let mut objection = None;
        if criterion.is_some() || beliefs.iter().any(Option::is_none) {
            let ask = |inquiry: &mut Inquiry| {
                Ok((
                    self.fill_in(inquiry, &mut beliefs)?,
                    inquiry.is_exhaustive(),
                ))
            };
            let (failure, is_exhaustive) =
                inquire(game, strategies, &cx.control, ask).map_err(|error| {
                    Diagnostic::from(error)
                        .help("with `beliefs=` for every signal, `verify pbe` needs no search")
                })?;
            match failure {
                Some(Failure::Beliefs(_)) if !is_exhaustive => {
                    let message = "no beliefs were found for the replies off the path, but some may have been missed";
                    return Err(Diagnostic::limit(message)
                        .help("with `beliefs=` for every signal, it is decided"));
                }
                Some(Failure::Beliefs(_)) => return Ok(failure),
                _ => objection = failure,
            }
        }

        for (message, beliefs) in beliefs.into_iter().flatten().enumerate() {
            let found = self
                .stated
                .check(|own| own.off_the_path(message, &beliefs, &self.allowed))?;
            if let Some(failure) = self.note(found) {
                return Ok(Some(failure));
            }
            self.found.beliefs.push(beliefs);
        }
        Ok(objection)
    }

    /// Finds the beliefs that are missing, and then applies the criterion.
    fn fill_in(
        &self,
        inquiry: &mut Inquiry,
        beliefs: &mut [Option<Vec<Rule>>],
    ) -> selten_math::Result<Option<Failure>> {
        let is_d1 = self.question.criterion == Some(Criterion::D1);
        let mut objection = None;
        for (message, own) in beliefs.iter_mut().enumerate().filter(|own| own.1.is_none()) {
            let mut found = inquiry.beliefs(message, is_d1)?;
            if is_d1 && let Err(against) = found {
                objection.get_or_insert(against);
                found = inquiry.beliefs(message, false)?;
            }
            match found {
                Ok(rules) => *own = Some(rules),
                Err(against) => return Ok(Some(Failure::Beliefs(against))),
            }
        }
        if let Some(criterion) = self.question.criterion.filter(|_| objection.is_none()) {
            let given = is_d1.then(|| self.question.held.as_rules(self.stated.game));
            objection = inquiry.objection(criterion, given.as_ref())?;
        }
        Ok(objection.map(Failure::Criterion))
    }
}
