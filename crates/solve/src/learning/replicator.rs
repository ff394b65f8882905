//! The replicator dynamics (Taylor and Jonker, 1978), with a population for each player.
//!
//! An action's share grows at the rate by which it beats the population's mean. The logarithms of the shares then
//! grow as the payoffs, and are integrated by the classical Runge–Kutta method, so no share ever leaves the simplex.

use super::engine::{self, Process, Round};
use super::payoffs::Payoffs;
use super::run::{Ending, Gap, Length, Observer, Run};
use super::self_play::Start;
use selten_game::Table;
use selten_math::vector::{self, softmax};
use selten_math::{Control, Error, Result};

/// The time from one round to the next, when the widest range of payoffs is 1.
const STEP: f64 = 0.25;
/// With longer steps the method would not follow the flow.
const LONGEST_STEP: f64 = 2.0;
/// The most rounds of a run that has no length.
const LIMIT: u64 = 1_000_000;
/// The populations rest when no action that is present beats its mean by this share of the player's range.
const AT_REST: f64 = 1e-9;
/// An orbit is closed if it comes back this near its start, as a share of how far it went.
const CLOSED: f64 = 1e-5;

/// `rate` is the length of a step. With a number of rounds, the run plays them all unless it reaches `until`.
pub fn replicator(
    table: &Table,
    start: &Start,
    rate: Option<f64>,
    length: Length,
    observer: Observer,
    control: &Control,
) -> Result<Run> {
    let step = rate.unwrap_or(STEP);
    if !(step > 0.0 && step <= LONGEST_STEP) {
        return Err(Error::Invalid(format!(
            "the rate is the length of a step: above 0, and at most {LONGEST_STEP}"
        )));
    }
    let payoffs = Payoffs::new(table, control)?;
    let widest = payoffs
        .scales
        .iter()
        .map(|scale| scale.range())
        .max()
        .expect("a game has a player");
    // One clock for all, or the orbits would be those of another game.
    let steps = payoffs.scales.iter().map(|scale| {
        scale
            .range()
            .checked_div(widest)
            .map_or(0.0, |x| step * x.to_f64())
    });
    let (mixes, _) = start.draw(&table.sizes())?;
    let scores: Vec<Vec<f64>> = mixes
        .iter()
        .map(|mix| mix.iter().map(|share| share.ln()).collect())
        .collect();
    let mut flow = Flow {
        steps: steps.collect(),
        trial: scores.clone(),
        mixes: mixes.clone(),
        slope: mixes.clone(),
        change: mixes.clone(),
        orbit: Orbit::new(&scores),
        scores,
        length,
        rounds: 0,
        seen: None,
        work: 3 * mixes.len() * table.cells(),
    };
    let mut run = engine::run(
        payoffs,
        &mut flow,
        (
            Length {
                until: None,
                ..length
            },
            LIMIT,
            Gap::Nash,
        ),
        observer,
        control,
    )?;
    if run.ending == Ending::Finished {
        run.ending = flow.seen.unwrap_or(Ending::Finished);
    }
    Ok(run)
}

struct Flow {
    steps: Vec<f64>,
    scores: Vec<Vec<f64>>,
    trial: Vec<Vec<f64>>,
    mixes: Vec<Vec<f64>>,
    slope: Vec<Vec<f64>>,
    change: Vec<Vec<f64>>,
    orbit: Orbit,
    length: Length,
    rounds: u64,
    /// What the run has been seen to do.
    seen: Option<Ending>,
    work: usize,
}

/// Shares that are in proportion to e^score; an absent action stays absent.
fn populations(scores: &mut [Vec<f64>], mixes: &mut [Vec<f64>]) {
    for (scores, mix) in scores.iter_mut().zip(mixes) {
        softmax(scores, mix);
        mix.iter_mut()
            .zip(scores)
            .filter(|(_, score)| score.is_infinite())
            .for_each(|(share, _)| *share = 0.0);
    }
}

impl Flow {
    fn is_at_rest(&self, payoffs: &Payoffs, round: &Round) -> bool {
        round
            .mixes
            .iter()
            .zip(&round.gains)
            .zip(&payoffs.scales)
            .all(|((mix, gains), scale)| {
                let present = gains.iter().zip(mix).filter(|(_, share)| **share > 0.0);
                let lead =
                    present.map(|(gain, _)| *gain).fold(0.0, f64::max) - vector::dot(mix, gains);
                self.length
                    .until
                    .map_or(lead <= AT_REST, |until| scale.difference(lead) <= until)
            })
    }
}

impl Process for Flow {
    fn play(&mut self, payoffs: &mut Payoffs, round: &mut Round) -> Option<Ending> {
        self.rounds += 1;
        populations(&mut self.scores, &mut round.mixes);
        payoffs.gains(&round.mixes, &mut round.gains);
        if !matches!(self.seen, Some(Ending::Cycle { .. })) {
            self.seen = if self.is_at_rest(payoffs, round) {
                Some(Ending::Converged)
            } else {
                self.orbit.closes(&self.scores).then(|| Ending::Cycle {
                    first: 1,
                    period: self.rounds - 1,
                })
            };
        }
        self.slope.clone_from(&round.gains);
        self.change.clone_from(&round.gains);
        for (reach, weight) in [(0.5, 2.0), (0.5, 2.0), (1.0, 1.0)] {
            self.trial.clone_from(&self.scores);
            for ((trial, slope), step) in self.trial.iter_mut().zip(&self.slope).zip(&self.steps) {
                vector::add_scaled(trial, reach * step, slope);
            }
            populations(&mut self.trial, &mut self.mixes);
            payoffs.gains(&self.mixes, &mut self.slope);
            self.change
                .iter_mut()
                .zip(&self.slope)
                .for_each(|(change, slope)| vector::add_scaled(change, weight, slope));
        }
        for ((scores, change), step) in self.scores.iter_mut().zip(&self.change).zip(&self.steps) {
            vector::add_scaled(scores, step / 6.0, change);
        }
        let has_reached_until = self.length.until.is_some() && self.seen == Some(Ending::Converged);
        self.seen
            .filter(|_| self.length.rounds.is_none() || has_reached_until)
    }

    fn work(&self) -> usize {
        self.work
    }
}

/// Watches for the return to the plane through the start that lies across the first step.
struct Orbit {
    start: Vec<f64>,
    heading: Vec<f64>,
    /// The last three points, less the start, with the latest last.
    recent: [Vec<f64>; 3],
    points: u64,
    furthest: f64,
}

impl Orbit {
    fn new(scores: &[Vec<f64>]) -> Orbit {
        let start: Vec<_> = Orbit::coordinates(scores).collect();
        let zeros = vec![0.0; start.len()];
        Orbit {
            start,
            heading: zeros.clone(),
            recent: [(); 3].map(|()| zeros.clone()),
            points: 0,
            furthest: 0.0,
        }
    }

    /// The log odds of each action that is present against the first that is.
    fn coordinates(scores: &[Vec<f64>]) -> impl Iterator<Item = f64> {
        scores.iter().flat_map(|scores| {
            let mut present = scores.iter().filter(|score| score.is_finite());
            let first = *present.next().expect("a mix has some weight");
            present.map(move |score| score - first)
        })
    }

    fn closes(&mut self, scores: &[Vec<f64>]) -> bool {
        self.recent.rotate_left(1);
        self.recent[2].clear();
        self.recent[2].extend(
            Orbit::coordinates(scores)
                .zip(&self.start)
                .map(|(now, start)| now - start),
        );
        self.points += 1;
        if self.points == 2 {
            self.heading.clone_from(&self.recent[2]);
        }
        self.furthest = self
            .furthest
            .max(vector::dot(&self.recent[2], &self.recent[2]));
        let [a, b, c] = [0, 1, 2].map(|point| vector::dot(&self.recent[point], &self.heading));
        if !(a < b && b < 0.0 && c >= 0.0) {
            return false;
        }
        // The parabola through the three points gives the place of the crossing.
        let weights = [
            b * c / ((a - b) * (a - c)),
            a * c / ((b - a) * (b - c)),
            a * b / ((c - a) * (c - b)),
        ];
        let mut miss = vec![0.0; self.start.len()];
        self.recent
            .iter()
            .zip(weights)
            .for_each(|(point, weight)| vector::add_scaled(&mut miss, weight, point));
        vector::dot(&miss, &miss) <= CLOSED * CLOSED * self.furthest
    }
}
