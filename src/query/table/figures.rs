//! What `draw` shows of a table: marked cells, best-response curves, lower envelopes and regions of payoffs.

use super::Subject;
use crate::bail;
use crate::diagnostic::{SourceResult, counted};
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
            self.plot_best_responses(&mut plot, player);
        }
        for profile in profiles {
            let point = (profile[0][0].to_f64(), profile[1][0].to_f64());
            plot.points.push((String::new(), point));
        }
        Ok(Figure::Several(vec![grid, Figure::Plot(plot)]))
    }

    fn plot_best_responses(&self, plot: &mut Plot, player: usize) {
        let name = format!("{}'s best responses", self.players[player]);
        let payoffs = self.table.payoffs(player);
        let stride = self.table.stride(player);

        // How much better the first action is when the other's first action has probability 0, and 1.
        let against = [self.table.stride(1 - player), 0];
        let [low, high] = against.map(|cell| &payoffs[cell] - &payoffs[cell + stride]);
        if low.is_zero() && high.is_zero() {
            let corners = vec![(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)];
            plot.regions.push(Region { name, corners });
            return;
        }

        // The curve crosses from one action to the other where the player is indifferent.
        let start = response_at_end(&low, &high);
        let end = response_at_end(&high, &low);
        let turn = if start == end {
            0.0
        } else {
            (&low / (&low - &high)).to_f64()
        };
        let mut points = [(start, 0.0), (start, turn), (end, turn), (end, 1.0)];
        if player == 1 {
            points = points.map(|(own, other)| (other, own));
        }
        plot.curves.push(Curve {
            name,
            points: points.into(),
        });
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
            let support = table.product_distribution(profile).map(|(cell, _)| cell);
            return table_figure(table, style, &Vec::from_iter(support));
        };

        let mut curves = Vec::new();
        for (cell, reply) in table.against(player).zip(table.actions(1 - player)) {
            let first = amount(style, &table.payoffs(player)[cell]);
            let second = amount(style, &table.payoffs(player)[cell + table.stride(player)]);
            curves.push(Curve {
                name: format!("against {reply}"),
                points: vec![(0.0, second), (1.0, first)],
            });
        }
        Ok(Figure::Plot(Plot {
            axes: [
                self.first_action_axis(player),
                self.payoff_axis(style, player),
            ],
            curves,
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
        if self.players.len() != 2 {
            let name = &self.name;
            let players = counted(self.players.len(), "player");
            bail!("a picture of payoffs needs two players, and {name} has {players}");
        }
        picture::require_legible(self.table.cells(), MOST_CELLS, "cells")?;

        let mut plot = Plot {
            axes: [0, 1].map(|player| self.payoff_axis(style, player)),
            ..Plot::default()
        };
        let cells = (0..self.table.cells()).map(|cell| self.table.payoffs_at(cell));
        plot.regions.push(hull(style, "feasible", cells));
        if let Some(name) = name {
            plot.regions.push(hull(style, name, points.iter().cloned()));
        }
        for payoffs in points {
            let label = if points.len() <= MOST_LABELS {
                format!("({})", style.payoffs(payoffs))
            } else {
                String::new()
            };
            plot.points.push((label, position(style, payoffs)));
        }
        Ok(Figure::Plot(plot))
    }
}

/// The probability of the first action where a best-response curve ends, from that action's edge there and at the far
/// end. At a tie, the curve goes on to the action that is worse further in.
fn response_at_end(edge: &Rational, far_edge: &Rational) -> f64 {
    f64::from(edge.is_positive() || (edge.is_zero() && far_edge.is_negative()))
}

fn hull(style: &Style, name: &str, payoffs: impl Iterator<Item = Vec<Rational>>) -> Region {
    let pairs = payoffs.map(|pair| [pair[0].clone(), pair[1].clone()]);
    let corners = plane::hull(pairs.collect());
    Region {
        name: name.into(),
        corners: corners
            .iter()
            .map(|corner| position(style, corner))
            .collect(),
    }
}

fn position(style: &Style, payoffs: &[Rational]) -> (f64, f64) {
    (amount(style, &payoffs[0]), amount(style, &payoffs[1]))
}

/// In the game's own units.
fn amount(style: &Style, payoff: &Rational) -> f64 {
    if style.in_costs {
        -payoff.to_f64()
    } else {
        payoff.to_f64()
    }
}
