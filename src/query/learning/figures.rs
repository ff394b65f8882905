//! What `draw` shows of a run: regret against its bound, and the path of the play.

use crate::bail;
use crate::diagnostic::SourceResult;
use crate::picture::{Curve, Figure, Plot, Simplex};
use selten_game::{Label, Table};
use selten_math::Real;
use selten_solve::learning::{Checkpoint, Vote};

/// The most players who get curves of their own, and the most points on a path.
const MOST_PLAYERS: usize = 3;
const MOST_POINTS: u64 = 4000;

pub fn together(figures: Vec<Figure>) -> SourceResult<Figure> {
    if figures.is_empty() {
        bail!(
            "this run has no bound on its regret to draw, and a path needs a 2×2 game or a player with three actions"
        );
    }
    Ok(Figure::Several(figures))
}

/// Per round and on logarithmic scales, where a regret that is not positive leaves a gap.
pub fn regret(players: &[Label], trace: &[Checkpoint]) -> Option<Figure> {
    let mut plot = Plot {
        axes: [
            "log10 of the round".into(),
            "log10 of the regret per round".into(),
        ],
        ..Plot::default()
    };
    let bounded = players
        .iter()
        .enumerate()
        .filter(|&(player, _)| trace.iter().any(|at| at.bounds[player].is_some()));
    for (player, name) in bounded.take(MOST_PLAYERS) {
        let regrets = trace
            .iter()
            .map(|at| (at.round, at.regrets[player]))
            .collect::<Vec<_>>();
        let bounds = trace
            .iter()
            .map(|at| (at.round, at.bounds[player].unwrap_or_default()))
            .collect();
        for (name, points) in [
            (format!("regret of {name}"), regrets),
            (format!("bound for {name}"), bounds),
        ] {
            let logs = |piece: &[(u64, f64)]| {
                piece
                    .iter()
                    .map(|&(round, value)| ((round as f64).log10(), value.log10()))
                    .collect()
            };
            let pieces = points
                .split(|point| point.1 <= 0.0)
                .filter(|piece| piece.len() > 1);
            plot.curves.extend(pieces.map(|piece| Curve {
                name: name.clone(),
                points: logs(piece),
            }));
        }
    }
    (!plot.curves.is_empty()).then_some(Figure::Plot(plot))
}

pub fn mistakes(votes: &[Vote]) -> Figure {
    let curve = |name: &str, count: fn(&Vote) -> f64| {
        let points = votes
            .iter()
            .zip(1u32..)
            .step_by(votes.len().div_ceil(MOST_POINTS as usize));
        Curve {
            name: name.into(),
            points: points
                .map(|(vote, round)| (f64::from(round), count(vote)))
                .collect(),
        }
    };
    let curves = vec![
        curve("the vote", |vote| vote.mistakes as f64),
        curve("its bound", |vote| vote.bound),
        curve("the best expert", |vote| vote.best as f64),
    ];
    Figure::Plot(Plot {
        axes: ["round".into(), "mistakes".into()],
        curves,
        ..Plot::default()
    })
}

/// Some of a run's profiles: all the early ones, where the play moves most, and the later ones evenly spaced.
pub struct Path<'a> {
    table: &'a Table,
    name: &'static str,
    rounds: u64,
    seen: u64,
    profiles: Vec<Vec<Vec<f64>>>,
}

impl<'a> Path<'a> {
    pub fn new(table: &'a Table, rounds: u64, name: &'static str) -> Path<'a> {
        Path {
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

    pub fn add(&mut self, profile: impl FnOnce() -> Vec<Vec<f64>>) {
        self.seen += 1;
        let spacing = self.rounds.div_ceil(MOST_POINTS).min(1 + self.seen / 128);
        if self.seen.is_multiple_of(spacing) || self.seen == self.rounds {
            self.profiles.push(profile());
        }
    }

    /// With the average profile marked, if it is given.
    pub fn figures(&self, average: &[Vec<Real>]) -> Vec<Figure> {
        let table = self.table;
        let players = self.table.players();
        let mean = |player: usize, action: usize| average[player][action].to_f64();
        if table.sizes() == [2, 2] {
            let points = self
                .profiles
                .iter()
                .map(|mixes| (mixes[0][0], mixes[1][0]))
                .collect();
            return vec![Figure::Plot(Plot {
                axes: [0, 1].map(|player| {
                    format!(
                        "{}: probability of {}",
                        players[player],
                        table.actions(player)[0]
                    )
                }),
                curves: vec![Curve {
                    name: self.name.into(),
                    points,
                }],
                points: average
                    .iter()
                    .take(1)
                    .map(|_| ("average".into(), (mean(0, 0), mean(1, 0))))
                    .collect(),
                ..Plot::default()
            })];
        }
        let simplex = |player: usize| {
            let path = self
                .profiles
                .iter()
                .map(|mixes| [0, 1, 2].map(|action| mixes[player][action]))
                .collect();
            Figure::Simplex(Simplex {
                actions: [0, 1, 2].map(|action| table.actions(player)[action].to_string()),
                paths: vec![(format!("{}: {}", players[player], self.name), path)],
                points: average
                    .iter()
                    .take(1)
                    .map(|_| {
                        (
                            "average".into(),
                            [0, 1, 2].map(|action| mean(player, action)),
                        )
                    })
                    .collect(),
            })
        };
        (0..players.len())
            .filter(|&player| table.actions(player).len() == 3)
            .take(MOST_PLAYERS)
            .map(simplex)
            .collect()
    }
}
