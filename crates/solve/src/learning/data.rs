//! One learner against a record of what each action earned in each round.

use super::engine::{Totals, probabilities};
use super::exact::{Hindsight, first_best};
use super::learner::{Learner, Method, Tuning};
use super::payoffs::score;
use super::run::{Checkpoint, Guarantee, Observer, Performance, Turn};
use super::scale::Scale;
use super::self_play::{Start, sample};
use selten_math::vector::{self, Matrix};
use selten_math::{Control, Error, Rational, Real, Result};

/// A row of gains for each round. Losses are negative gains.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data {
    actions: usize,
    gains: Vec<Rational>,
}

/// How a learner, or a given sequence of plays, did against data.
#[derive(Clone, Debug)]
pub struct Score {
    pub standing: Performance,
    /// The sum of the gains.
    pub total: Real,
    /// The first best action in hindsight, and the sum of its gains.
    pub best: (usize, Rational),
    pub average: Vec<Real>,
    pub last: Vec<Real>,
    pub rate: Option<f64>,
    pub trace: Vec<Checkpoint>,
}

/// The common length of the rows.
pub(super) fn width<T>(rows: &[Vec<T>]) -> Result<usize> {
    let width = rows.first().map_or(0, Vec::len);
    if let Some(round) = rows.iter().position(|row| row.len() != width) {
        let (round, length) = (round + 1, rows[round].len());
        return Err(Error::Invalid(format!(
            "the rows differ in length: row 1 has {width} and row {round} has {length}"
        )));
    }
    if width == 0 {
        return Err(Error::Invalid(
            "the data needs a row for each round, with an entry for each action".into(),
        ));
    }
    Ok(width)
}

impl Data {
    pub fn new(rows: Vec<Vec<Rational>>) -> Result<Data> {
        Ok(Data {
            actions: width(&rows)?,
            gains: rows.into_iter().flatten().collect(),
        })
    }

    pub fn actions(&self) -> usize {
        self.actions
    }

    pub fn rounds(&self) -> usize {
        self.gains.len() / self.actions
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Rational]> {
        self.gains.chunks_exact(self.actions)
    }

    fn best(&self) -> (usize, Rational) {
        let mut totals = vec![Rational::ZERO; self.actions];
        self.rows().for_each(|row| {
            totals
                .iter_mut()
                .zip(row)
                .for_each(|(total, gain)| *total += gain)
        });
        let (action, total) = first_best(&totals);
        (action, total.clone())
    }

    pub fn learn(
        &self,
        (method, tuning): (Method, Tuning),
        start: &Start,
        is_sampled: bool,
        mut observer: Observer,
        control: &Control,
    ) -> Result<Score> {
        tuning.check(&[method])?;
        let (rounds, scale) = (self.rounds(), Scale::of(&self.gains)?);
        let (mut starts, mut random) = start.draw(&[self.actions])?;
        let mut learner = Learner::new(method, tuning, starts.remove(0), rounds as u64)?;
        let draws = is_sampled || method == Method::Exp3;
        let [mut all_gains, mut weights] = [(); 2].map(|()| Matrix::zeros(self.actions, rounds));
        let (mut totals, mut gains, mut mix) = (Totals::new(self.actions), Vec::new(), Vec::new());
        let (mut trace, mut checkpoint) = (Vec::new(), 1);
        let bound =
            |learner: &Learner, rounds: u64| scale.difference(learner.bound(draws) / rounds as f64);
        for (index, row) in self.rows().enumerate() {
            let round = index as u64 + 1;
            control.report("rounds", round, Some(rounds as u64))?;
            gains.clear();
            gains.extend(row.iter().map(|gain| scale.shrink(gain)));
            mix.clone_from(&learner.mix);
            let drawn = draws.then(|| sample(&mix, &mut random));
            for action in 0..self.actions {
                all_gains.row_mut(action)[index] = gains[action];
                let weight = drawn.map_or(mix[action], |drawn| f64::from(drawn == action));
                weights.row_mut(action)[index] = weight / rounds as f64;
            }
            totals.add(&mix, drawn, &gains);
            learner.learn(&gains, drawn);
            let turn = || Turn {
                mix: &mix,
                action: drawn,
                gains: &gains,
                payoff: totals.last_payoff(&scale),
                regret: totals.regret(round, &scale),
                bound: Some(bound(&learner, round)),
            };
            if let Some(observer) = &mut observer {
                observer(&[turn()])?;
            }
            if round == checkpoint {
                trace.push(Checkpoint {
                    round,
                    regrets: vec![turn().regret],
                    bounds: vec![turn().bound],
                });
                checkpoint = Checkpoint::after(round).min(rounds as u64);
            }
        }
        let (payoff, regrets) = score(&weights, &all_gains, &scale, control)?;
        if !(payoff * rounds as f64).is_finite() {
            return Err(Error::Limit(
                "learning is done in floats, and the total is past 1e308".into(),
            ));
        }
        let (bound, guarantee) = (bound(&learner, rounds as u64), learner.guarantee(draws));
        let average: Vec<_> = (0..self.actions)
            .map(|action| vector::sum(weights.row(action)))
            .collect();
        Ok(Score {
            standing: Performance {
                payoff: payoff.into(),
                regrets,
                bound,
                guarantee,
            },
            total: (payoff * rounds as f64).into(),
            best: self.best(),
            average: probabilities(&average),
            last: probabilities(&mix),
            rate: learner.rate(),
            trace,
        })
    }

    /// Scores a mix for each round, given as the actions that it uses with their probabilities.
    pub fn score(&self, played: &[Vec<(usize, Rational)>], control: &Control) -> Result<Score> {
        let rounds = self.rounds();
        if played.len() != rounds {
            return Err(Error::Invalid(format!(
                "the data has {rounds} rounds, and `played` has {}",
                played.len()
            )));
        }
        let mut hindsight = Hindsight::default();
        let [mut average, mut last] = [(); 2].map(|()| vec![Rational::ZERO; self.actions]);
        for (index, (mix, row)) in played.iter().zip(self.rows()).enumerate() {
            control.check()?;
            let is_valid = mix
                .iter()
                .all(|(action, probability)| *action < self.actions && !probability.is_negative());
            if !is_valid
                || !mix
                    .iter()
                    .map(|(_, probability)| probability)
                    .sum::<Rational>()
                    .is_one()
            {
                let (round, actions) = (index + 1, self.actions);
                return Err(Error::Invalid(format!(
                    "the play in round {round} is no mix of the {actions} actions"
                )));
            }
            for (action, probability) in mix {
                hindsight.add(*action, probability, row.iter());
                average[*action] += probability;
            }
        }
        played[rounds - 1]
            .iter()
            .for_each(|(action, probability)| last[*action] += probability);
        let (payoff, regrets) = hindsight.score(rounds as u64);
        let range =
            first_best(&self.gains).1 - self.gains.iter().min().expect("the data is not empty");
        let (bound, rounds) = (range.to_f64().min(f64::MAX), Rational::from(rounds));
        Ok(Score {
            total: (&payoff * &rounds).into(),
            standing: Performance {
                payoff: payoff.into(),
                regrets,
                bound,
                guarantee: Guarantee::Nothing,
            },
            best: self.best(),
            average: average
                .into_iter()
                .map(|total| (total / &rounds).into())
                .collect(),
            last: last.into_iter().map(Real::from).collect(),
            rate: None,
            trace: Vec::new(),
        })
    }
}
