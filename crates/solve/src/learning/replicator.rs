//! The replicator dynamics (Taylor and Jonker, 1978), with a population for each player, or one for all.
//!
//! An action's share grows at the rate by which it beats the population's mean. The logarithms of the shares then
//! grow as the payoffs, and are integrated by the classical Runge–Kutta method, so no share ever leaves the simplex.

use super::engine::{self, Process, Round, StoppingRule};
use super::payoffs::Payoffs;
use super::run::{Ending, Gap, Observer, Run};
use super::scale::Scale;
use super::settings::{Length, Start};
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
/// The stages of Runge–Kutta after the first: how far into the step each looks, and its weight in sixths.
const STAGES: [(f64, f64); 3] = [(0.5, 2.0), (0.5, 2.0), (1.0, 1.0)];

/// Where the players are drawn from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Populations {
    Separate,
    /// The game is symmetric, and all start as the first player does.
    One,
}

/// `rate` is the length of a step. With a number of rounds, the run plays them all unless it reaches `until`.
pub fn replicator(
    table: &Table,
    populations: Populations,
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
    let (mut mixes, _) = start.draw(&table.sizes())?;
    let matching = match populations {
        Populations::Separate => Vec::new(),
        Populations::One => table
            .symmetry()
            .ok_or_else(|| Error::Invalid("one population needs a symmetric game".into()))?,
    };
    mirror(&matching, &mut mixes);
    let mut flow = Flow::new(&payoffs, mixes, step, length);
    flow.matching = matching;

    // The flow looks at `until` itself, since that is about the current shares and not the averages.
    let rule = StoppingRule {
        length: Length {
            until: None,
            ..length
        },
        limit: LIMIT,
        gap: Gap::Nash,
    };
    let mut run = engine::run(payoffs, &mut flow, rule, observer, control)?;
    if run.ending == Ending::Finished {
        run.ending = flow.seen.unwrap_or(Ending::Finished);
    }
    Ok(run)
}

/// The state of the integration. Each list is by player.
struct Flow {
    /// With one population: the action that corresponds to each of the first player's. Otherwise it is empty.
    matching: Vec<Vec<usize>>,
    /// The length of a step, for gains on [0, 1].
    steps: Vec<f64>,
    /// The logarithms of the shares.
    scores: Vec<Vec<f64>>,
    /// The scores at which a stage looks, their shares, and the gains there.
    trial: Vec<Vec<f64>>,
    mixes: Vec<Vec<f64>>,
    slope: Vec<Vec<f64>>,
    /// The weighted sum of the slopes.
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
        for (share, score) in mix.iter_mut().zip(scores) {
            if score.is_infinite() {
                *share = 0.0;
            }
        }
    }
}

/// Gives every player the first one's numbers. Left alone, rounding would split one population into several.
fn mirror(matching: &[Vec<usize>], numbers: &mut [Vec<f64>]) {
    for (player, actions) in matching.iter().enumerate().skip(1) {
        for (first, &own) in actions.iter().enumerate() {
            numbers[player][own] = numbers[0][first];
        }
    }
}

impl Flow {
    fn new(payoffs: &Payoffs, mixes: Vec<Vec<f64>>, step: f64, length: Length) -> Flow {
        // One clock for all, or the orbits would be those of another game.
        let ranges = payoffs.scales.iter().map(Scale::range);
        let widest = ranges.clone().max().expect("a game has a player");
        let mut steps = Vec::new();
        for range in ranges {
            let share = range.checked_div(widest).unwrap_or_default();
            steps.push(step * share.to_f64());
        }

        let mut scores = mixes.clone();
        for score in scores.iter_mut().flatten() {
            *score = score.ln();
        }
        Flow {
            matching: Vec::new(),
            steps,
            orbit: Orbit::new(&scores),
            trial: scores.clone(),
            scores,
            work: STAGES.len() * mixes.len() * payoffs.table.cells(),
            slope: mixes.clone(),
            change: mixes.clone(),
            mixes,
            length,
            rounds: 0,
            seen: None,
        }
    }

    fn is_at_rest(&self, payoffs: &Payoffs, round: &Round) -> bool {
        for (player, scale) in payoffs.scales.iter().enumerate() {
            // An absent action cannot grow, however well it would do.
            let mix = &round.mixes[player];
            let gains = &round.gains[player];
            let mut best = 0.0f64;
            for (&gain, &share) in gains.iter().zip(mix) {
                if share > 0.0 {
                    best = best.max(gain);
                }
            }

            let lead = best - vector::dot(mix, gains);
            let is_at_rest = match self.length.until {
                Some(until) => scale.difference(lead) <= until,
                None => lead <= AT_REST,
            };
            if !is_at_rest {
                return false;
            }
        }
        true
    }

    /// Whether the populations are at rest in this round, or have closed an orbit.
    fn watch(&mut self, payoffs: &Payoffs, round: &Round) -> Option<Ending> {
        if self.is_at_rest(payoffs, round) {
            Some(Ending::Converged)
        } else if self.orbit.closes(&self.scores) {
            Some(Ending::Cycle {
                first: 1,
                period: self.rounds - 1,
            })
        } else {
            None
        }
    }

    /// One step of Runge–Kutta, from scores at which the actions earn `gains`.
    fn step(&mut self, payoffs: &mut Payoffs, gains: &[Vec<f64>]) {
        self.slope.clone_from_slice(gains);
        self.change.clone_from_slice(gains);
        for (reach, weight) in STAGES {
            // Look ahead along the last slope.
            self.trial.clone_from(&self.scores);
            for ((trial, slope), step) in self.trial.iter_mut().zip(&self.slope).zip(&self.steps) {
                vector::add_scaled(trial, reach * step, slope);
            }

            // Add the slope there.
            populations(&mut self.trial, &mut self.mixes);
            payoffs.gains(&self.mixes, &mut self.slope);
            for (change, slope) in self.change.iter_mut().zip(&self.slope) {
                vector::add_scaled(change, weight, slope);
            }
        }
        for ((scores, change), step) in self.scores.iter_mut().zip(&self.change).zip(&self.steps) {
            vector::add_scaled(scores, step / 6.0, change);
        }
    }
}

impl Process for Flow {
    fn play(&mut self, payoffs: &mut Payoffs, round: &mut Round) -> Option<Ending> {
        self.rounds += 1;
        populations(&mut self.scores, &mut round.mixes);
        payoffs.gains(&round.mixes, &mut round.gains);

        // A closed orbit stays closed, but a rest may end.
        if !matches!(self.seen, Some(Ending::Cycle { .. })) {
            self.seen = self.watch(payoffs, round);
        }
        self.step(payoffs, &round.gains);
        mirror(&self.matching, &mut self.scores);

        let has_reached_until = self.length.until.is_some() && self.seen == Some(Ending::Converged);
        if self.length.rounds.is_none() || has_reached_until {
            self.seen
        } else {
            None
        }
    }

    fn work(&self) -> usize {
        self.work
    }
}

/// Looks for the return to a Poincaré section: the plane through the start that lies across the first step.
struct Orbit {
    start: Vec<f64>,
    /// The first step.
    heading: Vec<f64>,
    /// The last three points, less the start, with the latest last.
    recent: [Vec<f64>; 3],
    points: u64,
    /// The largest squared distance from the start.
    furthest: f64,
}

impl Orbit {
    fn new(scores: &[Vec<f64>]) -> Orbit {
        let start: Vec<_> = Orbit::coordinates(scores).collect();
        let zeros = vec![0.0; start.len()];
        Orbit {
            start,
            heading: zeros.clone(),
            recent: [zeros.clone(), zeros.clone(), zeros],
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

    /// Takes in the next point, and says whether the orbit has closed on the way to it.
    fn closes(&mut self, scores: &[Vec<f64>]) -> bool {
        self.recent.rotate_left(1);
        let latest = &mut self.recent[2];
        let pairs = Orbit::coordinates(scores).zip(&self.start);
        latest.clear();
        latest.extend(pairs.map(|(now, start)| now - start));
        self.points += 1;
        if self.points == 2 {
            self.heading.clone_from(latest);
        }
        self.furthest = self.furthest.max(vector::dot(latest, latest));

        // The last step must cross the plane from behind.
        let a = vector::dot(&self.recent[0], &self.heading);
        let b = vector::dot(&self.recent[1], &self.heading);
        let c = vector::dot(&self.recent[2], &self.heading);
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
        for (point, weight) in self.recent.iter().zip(weights) {
            vector::add_scaled(&mut miss, weight, point);
        }
        vector::dot(&miss, &miss) <= CLOSED * CLOSED * self.furthest
    }
}
