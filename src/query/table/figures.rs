//! What `draw` shows of a table: marked cells, best-response curves, lower envelopes and regions of payoffs.

use super::Subject;
use crate::diagnostic::SourceResult;
use crate::picture::{self, Curve, Figure, Plot, Region};
use crate::query::presenting::table_figure;
use crate::runtime::value::{Record, Style};
use selten_math::{Rational, plane};

/// A plot has at most this many lines, or labelled points.
const MOST_LABELS: usize = 8;
/// A region of payoffs is drawn for games of at most this many cells.
const MOST_CELLS: usize = 100_000;

impl Subject {
    pub(super) fn drawn(
        &self,
        record: Record,
        draw: impl Fn(&Subject, &Style) -> SourceResult<Figure> + Send + Sync + 'static,
    ) -> Record {
        let subject = self.clone();
        record.drawn(move |_, style| draw(&subject, style))
    }

    /// The table with these cells marked. A 2 × 2 game also gets its best-response curves, with the `profiles` on them.
    pub(super) fn responses(
        &self,
        style: &Style,
        cells: &[usize],
        profiles: impl Iterator<Item = Vec<Vec<Rational>>>,
    ) -> SourceResult<Figure> {
        let grid = table_figure(&self.table, style, cells)?;
        if self.table.sizes() != [2, 2] {
            return Ok(grid);
        }
        let mut plot = Plot {
            axes: [0, 1].map(|player| self.first_action_axis(player)),
            ..Plot::default()
        };
        for player in 0..2 {
            let payoffs = self.table.payoffs(player);
            let name = format!("{}'s best responses", self.players[player]);
            let edge =
                |against: usize| &payoffs[against] - &payoffs[against + self.table.stride(player)];
            // How much better the first action is when the other's first action has probability 0, and 1.
            let low = edge(self.table.stride(1 - player));
            let high = edge(0);
            if low.is_zero() && high.is_zero() {
                plot.regions.push(Region {
                    name,
                    corners: vec![(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)],
                });
                continue;
            }
            let side = |own: &Rational, other: &Rational| {
                f64::from(own.is_positive() || (own.is_zero() && other.is_negative()))
            };
            let start = side(&low, &high);
            let end = side(&high, &low);
            let turn = if start == end {
                0.0
            } else {
                (&low / (&low - &high)).to_f64()
            };
            let points = [(start, 0.0), (start, turn), (end, turn), (end, 1.0)];
            plot.curves.push(Curve {
                name,
                points: points
                    .map(|(own, other)| {
                        if player == 0 {
                            (own, other)
                        } else {
                            (other, own)
                        }
                    })
                    .into(),
            });
        }
        plot.points = profiles
            .map(|profile| {
                (
                    String::new(),
                    (profile[0][0].to_f64(), profile[1][0].to_f64()),
                )
            })
            .collect();
        Ok(Figure::Several(vec![grid, Figure::Plot(plot)]))
    }

    fn first_action_axis(&self, player: usize) -> String {
        format!(
            "probability that {} plays {}",
            self.players[player],
            self.table.actions(player)[0]
        )
    }

    /// If a player has two actions: what their mixtures pay against each reply. Otherwise the table with the supports.
    pub(super) fn envelope(
        &self,
        style: &Style,
        profile: &[Vec<Rational>],
        payoffs: &[Rational],
    ) -> SourceResult<Figure> {
        let table = &self.table;
        let sizes = self.table.sizes();
        let Some(player) =
            (0..2).find(|&player| sizes[player] == 2 && sizes[1 - player] <= MOST_LABELS)
        else {
            return table_figure(
                table,
                style,
                &table
                    .product_distribution(profile)
                    .map(|(cell, _)| cell)
                    .collect::<Vec<_>>(),
            );
        };
        let line = |(cell, reply)| {
            let paid = |action: usize| {
                amount(
                    style,
                    &table.payoffs(player)[cell + action * table.stride(player)],
                )
            };
            Curve {
                name: format!("against {reply}"),
                points: vec![(0.0, paid(1)), (1.0, paid(0))],
            }
        };
        Ok(Figure::Plot(Plot {
            axes: [
                self.first_action_axis(player),
                self.payoff_axis(style, player),
            ],
            curves: table
                .against(player)
                .zip(table.actions(1 - player))
                .map(line)
                .collect(),
            points: vec![(
                style.payoff(&payoffs[player]),
                (profile[player][0].to_f64(), amount(style, &payoffs[player])),
            )],
            ..Plot::default()
        }))
    }

    fn payoff_axis(&self, style: &Style, player: usize) -> String {
        format!("{}'s {}", self.players[player], style.unit())
    }

    /// The feasible payoffs, with the hull of some `points` if it has a name. The points are labelled if they are few.
    pub(super) fn region(
        &self,
        style: &Style,
        name: Option<&str>,
        points: &[Vec<Rational>],
    ) -> SourceResult<Figure> {
        self.require_two_players("a picture of payoffs")?;
        picture::require_legible(self.table.cells(), MOST_CELLS, "cells")?;
        let place = |payoffs: &[Rational]| (amount(style, &payoffs[0]), amount(style, &payoffs[1]));
        let hull = |name: &str, all: Vec<Vec<Rational>>| {
            let corners = plane::hull(
                all.into_iter()
                    .map(|pair| [pair[0].clone(), pair[1].clone()])
                    .collect(),
            );
            Region {
                name: name.into(),
                corners: corners.iter().map(|corner| place(corner)).collect(),
            }
        };
        let feasible = hull(
            "feasible",
            (0..self.table.cells())
                .map(|cell| self.table.payoffs_at(cell))
                .collect(),
        );
        let label = |payoffs| {
            if points.len() <= MOST_LABELS {
                format!("({})", style.payoffs(payoffs))
            } else {
                String::new()
            }
        };
        Ok(Figure::Plot(Plot {
            axes: [0, 1].map(|player| self.payoff_axis(style, player)),
            regions: [feasible]
                .into_iter()
                .chain(name.map(|name| hull(name, points.to_vec())))
                .collect(),
            points: points
                .iter()
                .map(|payoffs| (label(payoffs), place(payoffs)))
                .collect(),
            ..Plot::default()
        }))
    }
}

/// In the game's own units.
fn amount(style: &Style, payoff: &Rational) -> f64 {
    if style.in_costs {
        -payoff.to_f64()
    } else {
        payoff.to_f64()
    }
}
