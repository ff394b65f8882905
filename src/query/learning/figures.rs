//! What `draw` shows of a run: regret against its bound, and the trajectory of the play.

use crate::bail;
use crate::diagnostic::SourceResult;
use crate::picture::{Curve, Figure, Plot, Simplex};
use selten_game::{Label, Table};
use selten_math::Real;
use selten_solve::learning::{Checkpoint, Vote};

/// The most players who get curves of their own, and the most points on a curve.
const MOST_PLAYERS: usize = 3;
const MOST_POINTS: u64 = 4000;

pub fn together(figures: impl IntoIterator<Item = Figure>) -> SourceResult<Figure> {
    let figures = Vec::from_iter(figures);
    if figures.is_empty() {
        bail!(
            "this run has no bound on its regret to draw, and a path needs a 2×2 game or a player with three actions"
        );
    }
    Ok(Figure::Several(figures))
}

/// Per round, for the players who have a bound.
pub fn regret(players: &[Label], trace: &[Checkpoint]) -> Option<Figure> {
    let bounded =
        (0..players.len()).filter(|&player| trace.iter().any(|at| at.bounds[player].is_some()));
    let mut curves = Vec::new();
    for player in bounded.take(MOST_PLAYERS) {
        let name = &players[player];
        curves.extend(log_log(format!("regret of {name}"), trace, |at| {
            at.regrets[player]
        }));
        curves.extend(log_log(format!("bound for {name}"), trace, |at| {
            at.bounds[player].unwrap_or_default()
        }));
    }
    if curves.is_empty() {
        return None;
    }
    Some(Figure::Plot(Plot {
        axes: [
            "log10 of the round".into(),
            "log10 of the regret per round".into(),
        ],
        curves,
        ..Plot::default()
    }))
}

/// The pieces of a curve on logarithmic scales, where a value that is not positive leaves a gap.
fn log_log(name: String, trace: &[Checkpoint], value: impl Fn(&Checkpoint) -> f64) -> Vec<Curve> {
    let mut curves = Vec::new();
    for piece in trace.split(|at| value(at) <= 0.0) {
        if piece.len() > 1 {
            let points = piece
                .iter()
                .map(|at| ((at.round as f64).log10(), value(at).log10()));
            curves.push(Curve {
                name: name.clone(),
                points: points.collect(),
            });
        }
    }
    curves
}

pub fn mistakes(votes: &[Vote]) -> Figure {
    Figure::Plot(Plot {
        axes: ["round".into(), "mistakes".into()],
        curves: vec![
            vote_curve("the vote", votes, |vote| vote.mistakes as f64),
            vote_curve("its bound", votes, |vote| vote.bound),
            vote_curve("the best expert", votes, |vote| vote.best as f64),
        ],
        ..Plot::default()
    })
}

fn vote_curve(name: &str, votes: &[Vote], count: fn(&Vote) -> f64) -> Curve {
    let spacing = votes.len().div_ceil(MOST_POINTS as usize);
    let mut points = Vec::new();
    for (vote, round) in votes.iter().zip(1u32..).step_by(spacing) {
        points.push((f64::from(round), count(vote)));
    }
    Curve {
        name: name.into(),
        points,
    }
}

/// Some of a run's profiles: all the early ones, where the play moves most, and the later ones evenly spaced.
pub struct Trajectory<'a> {
    table: &'a Table,
    name: &'static str,
    rounds: u64,
    seen: u64,
    profiles: Vec<Vec<Vec<f64>>>,
}

impl<'a> Trajectory<'a> {
    pub fn new(table: &'a Table, rounds: u64, name: &'static str) -> Trajectory<'a> {
        Trajectory {
            table,
            name,
            rounds,
            seen: 0,
            profiles: Vec::new(),
        }
    }

    pub fn is_drawn(&self) -> bool {
        self.table.sizes() == [2, 2] || self.table.sizes().contains(&3)
    }

    /// Takes in the next round, whose profile is made only if it is kept.
    pub fn add(&mut self, profile: impl FnOnce() -> Vec<Vec<f64>>) {
        self.seen += 1;
        let spacing = self.rounds.div_ceil(MOST_POINTS).min(1 + self.seen / 128);
        if self.seen.is_multiple_of(spacing) || self.seen == self.rounds {
            self.profiles.push(profile());
        }
    }

    /// With the average profile marked, if it is given.
    pub fn figures(&self, average: Option<&[Vec<Real>]>) -> Vec<Figure> {
        let sizes = self.table.sizes();
        if sizes == [2, 2] {
            return vec![self.square(average)];
        }
        (0..sizes.len())
            .filter(|&player| sizes[player] == 3)
            .take(MOST_PLAYERS)
            .map(|player| self.simplex(player, average))
            .collect()
    }

    /// Each player's probability of their first action is an axis.
    fn square(&self, average: Option<&[Vec<Real>]>) -> Figure {
        let axes = [0, 1].map(|player| {
            let name = &self.table.players()[player];
            format!("{name}: probability of {}", self.table.actions(player)[0])
        });
        let path = self.profiles.iter().map(|mixes| (mixes[0][0], mixes[1][0]));
        let mut points = Vec::new();
        if let Some(mixes) = average {
            points.push((
                "average".into(),
                (mixes[0][0].to_f64(), mixes[1][0].to_f64()),
            ));
        }
        Figure::Plot(Plot {
            axes,
            curves: vec![Curve {
                name: self.name.into(),
                points: path.collect(),
            }],
            points,
            ..Plot::default()
        })
    }

    fn simplex(&self, player: usize, average: Option<&[Vec<Real>]>) -> Figure {
        const CORNERS: [usize; 3] = [0, 1, 2];
        let mut path = Vec::new();
        for mixes in &self.profiles {
            path.push(CORNERS.map(|action| mixes[player][action]));
        }
        let mut points = Vec::new();
        if let Some(mixes) = average {
            points.push((
                "average".into(),
                CORNERS.map(|action| mixes[player][action].to_f64()),
            ));
        }
        let name = format!("{}: {}", self.table.players()[player], self.name);
        Figure::Simplex(Simplex {
            actions: CORNERS.map(|action| self.table.actions(player)[action].to_string()),
            paths: vec![(name, path)],
            points,
        })
    }
}
