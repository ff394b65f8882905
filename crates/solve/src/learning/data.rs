//! One learner against a record of what each action earned in each round.

use super::exact::{self, first_best, reals};
use super::learner::{Learner, Method, Tuning};
use super::mix::{reported, sample};
use super::modification::Modification;
use super::regrets::{self, Hindsight, Totals};
use super::run::{Checkpoint, Observer, Performance, Turn};
use super::scale::Scale;
use super::settings::Start;
use selten_math::vector::{self, Matrix};
use selten_math::{Control, Error, Rational, Real, Result};

/// A row of gains for each round. Losses are negative gains.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data {
    actions: usize,
    gains: Vec<Rational>,
}

/// How one learner plays against data.
#[derive(Clone, Debug, PartialEq)]
pub struct Learning {
    pub method: Method,
    pub tuning: Tuning,
    pub start: Start,
    /// The learner draws an action from its mix.
    pub is_sampled: bool,
}

impl Learning {
    /// Whether the learner draws an action in each round.
    pub fn draws(&self) -> bool {
        self.is_sampled || self.method == Method::Exp3
    }
}

/// How a learner, or a given sequence of plays, did against data.
#[derive(Clone, Debug)]
pub struct Score {
    pub performance: Performance,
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
    for (row, round) in rows.iter().zip(1usize..) {
        let length = row.len();
        if length != width {
            return Err(Error::Invalid(format!(
                "the rows differ in length: row 1 has {width} and row {round} has {length}"
            )));
        }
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

    /// Its first rounds: at least one, and no more than it has.
    pub fn first(&self, rounds: usize) -> Data {
        let rounds = rounds.clamp(1, self.rounds());
        Data {
            actions: self.actions,
            gains: self.gains[..rounds * self.actions].to_vec(),
        }
    }

    fn rows(&self) -> impl Iterator<Item = &[Rational]> {
        self.gains.chunks_exact(self.actions)
    }

    fn best(&self) -> (usize, Rational) {
        let mut totals = vec![Rational::ZERO; self.actions];
        for row in self.rows() {
            for (total, gain) in totals.iter_mut().zip(row) {
                *total += gain;
            }
        }
        let (action, total) = first_best(&totals);
        (action, total.clone())
    }

    pub fn learn(
        &self,
        settings: &Learning,
        mut observer: Observer,
        control: &Control,
    ) -> Result<Score> {
        settings.tuning.check(&[settings.method])?;
        let rounds = self.rounds() as u64;
        let scale = Scale::of(&self.gains)?;
        let (mut starts, mut random) = settings.start.draw(&[self.actions])?;
        let learner = Learner::new(settings.method, settings.tuning, starts.remove(0), rounds)?;
        let mut play = Play::new(self, learner, scale, settings.draws());
        let mut trace = Vec::new();
        let mut checkpoint = 1;
        for (row, round) in self.rows().zip(1..) {
            control.report("rounds", round, Some(rounds))?;
            let drawn = play.draws.then(|| sample(&play.learner.mix, &mut random));
            play.add_round(row, drawn);
            if let Some(observer) = &mut observer {
                observer(&[play.turn(drawn)])?;
            }
            if round == checkpoint {
                let turn = play.turn(drawn);
                trace.push(Checkpoint {
                    round,
                    regrets: vec![turn.regret],
                    bounds: vec![turn.bound],
                });
                checkpoint = Checkpoint::after(round).min(rounds);
            }
        }

        let performance = play.performance(control)?;
        let total = performance.payoff.to_f64() * rounds as f64;
        if !total.is_finite() {
            return Err(Error::Limit(
                "learning is done in floats, and the total is past 1e308".into(),
            ));
        }
        Ok(Score {
            performance,
            total: total.into(),
            best: self.best(),
            average: reported(&play.average()),
            last: reported(&play.mix),
            rate: play.learner.rate(),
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
        let mut average = vec![Rational::ZERO; self.actions];
        for (index, (mix, row)) in played.iter().zip(self.rows()).enumerate() {
            control.check()?;
            self.check_play(mix, index + 1)?;
            for (action, probability) in mix {
                hindsight.add(*action, probability, row.iter());
                average[*action] += probability;
            }
        }

        // So far `average` holds sums.
        for total in &mut average {
            *total /= Rational::from(rounds);
        }
        let mut last = vec![Rational::ZERO; self.actions];
        for (action, probability) in &played[rounds - 1] {
            last[*action] += probability;
        }
        Ok(Score {
            performance: exact::performance(&hindsight, rounds as u64, &self.gains),
            total: hindsight.earned().into(),
            best: self.best(),
            average: reals(average),
            last: reals(last),
            rate: None,
            trace: Vec::new(),
        })
    }

    /// The regret per round of a play that has been scored, against one rule.
    pub fn regret_against(
        &self,
        played: &[Vec<(usize, Rational)>],
        rule: &Modification,
    ) -> Rational {
        let rounds = played.iter().zip(self.rows()).enumerate();
        let gains = rounds.map(|(round, (mix, row))| rule.exact_gain(round, mix, row));
        gains.sum::<Rational>() / Rational::from(self.rounds())
    }

    /// The best gain less the worst, which is 1 on a learner's scale.
    pub fn range(&self) -> Rational {
        exact::range(&self.gains)
    }

    fn check_play(&self, mix: &[(usize, Rational)], round: usize) -> Result<()> {
        let actions = self.actions;
        let mut is_valid = true;
        let mut total = Rational::ZERO;
        for (action, probability) in mix {
            is_valid &= *action < actions && !probability.is_negative();
            total += probability;
        }
        if is_valid && total.is_one() {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "the play in round {round} is no mix of the {actions} actions"
        )))
    }
}

/// A learner on its way through the data.
struct Play {
    learner: Learner,
    scale: Scale,
    draws: bool,
    /// How many rounds it has played.
    rounds: usize,
    totals: Totals,
    /// What it played in the last of them, and what the actions earned on [0, 1].
    mix: Vec<f64>,
    gains: Vec<f64>,
    /// By action, by round: its share of all the play, and what it earned.
    weights: Matrix,
    all_gains: Matrix,
}

impl Play {
    fn new(data: &Data, learner: Learner, scale: Scale, draws: bool) -> Play {
        Play {
            learner,
            scale,
            draws,
            rounds: 0,
            totals: Totals::new(data.actions),
            mix: vec![0.0; data.actions],
            gains: vec![0.0; data.actions],
            weights: Matrix::zeros(data.actions, data.rounds()),
            all_gains: Matrix::zeros(data.actions, data.rounds()),
        }
    }

    fn add_round(&mut self, row: &[Rational], drawn: Option<usize>) {
        let all_rounds = self.weights.columns() as f64;
        self.mix.copy_from_slice(&self.learner.mix);
        for (action, gain) in row.iter().enumerate() {
            let weight = match drawn {
                Some(drawn) => f64::from(drawn == action),
                None => self.mix[action],
            };
            self.gains[action] = self.scale.normalize(gain);
            self.weights.row_mut(action)[self.rounds] = weight / all_rounds;
            self.all_gains.row_mut(action)[self.rounds] = self.gains[action];
        }
        self.rounds += 1;
        self.totals.add(&self.mix, drawn, &self.gains);
        self.learner.learn(&self.gains, drawn);
    }

    /// Per round so far, in the data's units.
    fn bound(&self) -> f64 {
        let total = self.learner.bound(self.draws);
        self.scale.difference(total / self.rounds as f64)
    }

    fn turn(&self, drawn: Option<usize>) -> Turn<'_> {
        Turn {
            mix: &self.mix,
            action: drawn,
            gains: &self.gains,
            payoff: self.totals.last_payoff(&self.scale),
            regret: self.totals.external_regret(self.rounds as u64, &self.scale),
            bound: Some(self.bound()),
        }
    }

    fn performance(&self, control: &Control) -> Result<Performance> {
        let (payoff, regrets) =
            regrets::in_floats(&self.weights, &self.all_gains, &self.scale, control)?;
        Ok(Performance {
            payoff: payoff.into(),
            regrets,
            bound: self.bound(),
            guarantee: self.learner.guarantee(self.draws),
        })
    }

    fn average(&self) -> Vec<f64> {
        let actions = 0..self.weights.rows();
        actions
            .map(|action| vector::sum(self.weights.row(action)))
            .collect()
    }
}
