//! What `draw` shows of an equilibrium with one continuous signal: the reply schedule with the types' indifference
//! curves, or else what each signal pays each type.

use std::cmp::Ordering;

use super::answer::{Answer, is_zero};
use super::judgement::rule_at;
use super::words::Words;
use crate::diagnostic::SourceResult;
use crate::picture::{Curve, Figure, Plot};
use crate::query::continuous::figures::tree;
use crate::runtime::eval::Context;
use crate::runtime::value::Style;
use selten_game::continuous::variable;
use selten_game::signalling::Signalling;
use selten_math::{Error, Rational, Real};
use selten_verify::continuous::nearby;
use selten_verify::signalling::{Checker, Equilibrium};

/// How many families one picture shows, each by one member.
const MAX_DRAWN: usize = 4;
const STEPS: usize = 120;
const HALVINGS: usize = 40;
/// A curve is not joined where one step covers this share of its height.
const JUMP: f64 = 1.0 / 8.0;

pub fn figure(cx: &Context, answer: &Answer, style: &Style) -> SourceResult<Figure> {
    let game = &*answer.game;
    let solution = &answer.solution;
    let signal = match &game.messages[..] {
        [only] if only.signals.len() == 1 && !solution.families.is_empty() => only.signals[0],
        _ => return tree(&answer.view.game, None, style),
    };
    let mut figures = Vec::new();
    for (_, members) in solution.families.iter().take(MAX_DRAWN) {
        let equilibrium = &solution.set.corners[members[members.len() - 1]];
        let sent = equilibrium.outcome.sent.iter().map(|own| &own.signal[0]);
        let painter = Painter {
            cx,
            game,
            equilibrium,
            words: Words::new(game, style),
            signals: steps(game, signal, sent),
        };
        figures.push(Figure::Plot(match game.messages[0].replies[..] {
            [reply] if game.tree.decisions[reply].interval().is_some() => {
                painter.schedule(reply)?
            }
            _ => painter.payoffs()?,
        }));
    }
    Ok(Figure::Several(figures))
}

/// Across the part of a decision's interval that is shown, which goes well past the values that are taken.
fn steps<'a>(
    game: &Signalling,
    decision: usize,
    taken: impl Iterator<Item = &'a Real>,
) -> Vec<Rational> {
    let (low, high) = game.tree.decisions[decision]
        .constant_interval()
        .unwrap_or_default();
    let way = taken
        .map(|own| nearby(own) - &low)
        .max()
        .filter(Rational::is_positive);
    let way = way.map(|way| (way * Rational::from(2)).ceil());
    let ends = way.map(|way| &low + way).into_iter().chain(high);
    let high = ends.min().unwrap_or(&low + Rational::ONE);
    (0..=STEPS)
        .map(|step| &low + (&high - &low) * Rational::new(step, STEPS))
        .collect()
}

/// Pieces of one curve, which end where it is missing or jumps.
fn pieces(name: &str, points: &[Option<(f64, f64)>]) -> Vec<Curve> {
    let heights = || points.iter().flatten().map(|own| own.1);
    let height = heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min);
    let is_joined = |a: &Option<(f64, f64)>, b: &Option<(f64, f64)>| {
        a.zip(*b)
            .is_some_and(|(a, b)| (a.1 - b.1).abs() <= JUMP * height)
    };
    let runs = points.chunk_by(is_joined).filter(|run| run.len() > 1);
    runs.map(|run| Curve {
        name: name.into(),
        points: run.iter().flatten().copied().collect(),
    })
    .collect()
}

struct Painter<'a> {
    cx: &'a Context,
    game: &'a Signalling,
    equilibrium: &'a Equilibrium,
    words: Words<'a>,
    signals: Vec<Rational>,
}

impl Painter<'_> {
    fn signal(&self) -> usize {
        self.game.messages[0].signals[0]
    }

    fn schedule(&self, reply: usize) -> SourceResult<Plot> {
        let decisions = &self.game.tree.decisions;
        let mut plot = Plot {
            axes: [self.signal(), reply].map(|own| decisions[own].name.clone()),
            ..Plot::default()
        };
        let mut taken = Vec::new();
        for sent in &self.equilibrium.outcome.sent {
            let senders = self
                .words
                .types
                .iter()
                .zip(&sent.odds)
                .filter(|own| !is_zero(own.1));
            let label = Vec::from_iter(senders.map(|own| own.0.as_str())).join(", ");
            taken.extend(sent.replies[0].at(reply));
            plot.points.extend(
                taken
                    .last()
                    .map(|own| (label, (sent.signal[0].to_f64(), own.to_f64()))),
            );
        }

        let mut points = Vec::new();
        for signal in &self.signals {
            let rule = &self.equilibrium.strategies.rules[reply];
            let choice = rule_at(
                rule,
                &[self.signal()],
                &[signal.clone().into()],
                &self.cx.control,
            )?;
            points.push(choice.map(|own| (signal.to_f64(), own.to_f64())));
        }
        plot.curves.extend(pieces(
            &format!(
                "{}'s reply",
                self.game.tree.players[decisions[reply].player]
            ),
            &points,
        ));

        let replies = steps(self.game, reply, taken.into_iter());
        let window = [replies[0].to_f64(), replies[STEPS].to_f64()];
        for (sender, name) in self.words.types.iter().enumerate() {
            let points = self
                .signals
                .iter()
                .map(|own| self.indifference(sender, reply, own.to_f64(), window));
            plot.curves.extend(pieces(
                &format!("{name} is indifferent"),
                &Vec::from_iter(points),
            ));
        }
        Ok(plot)
    }

    /// The point above a signal at which a type gets what it does in equilibrium, by bisection.
    fn indifference(
        &self,
        sender: usize,
        reply: usize,
        signal: f64,
        mut window: [f64; 2],
    ) -> Option<(f64, f64)> {
        let tree = &self.game.tree;
        let route = self.game.messages[0].routes[sender].as_ref()?;
        let gains = |choice: f64| {
            let mut point = vec![0.0; variable(tree.decisions.len())];
            point[variable(self.signal())] = signal;
            point[variable(reply)] = choice;
            let mut payoff = 0.0;
            for (chance, node) in &route.nodes {
                let sign = &mut |test: &selten_math::polynomial::Multivariate| {
                    Ok(test
                        .at_f64(&point)
                        .partial_cmp(&0.0)
                        .unwrap_or(Ordering::Equal))
                };
                let leaves = tree.leaves(*node, &|_| 0, sign).ok()??;
                payoff += chance.to_f64() * tree.payoff(&leaves, self.game.sender).at_f64(&point);
            }
            Some(payoff >= self.equilibrium.outcome.interim[sender].to_f64())
        };
        let gains_at_top = gains(window[1])?;
        if gains(window[0])? == gains_at_top {
            return None;
        }
        for _ in 0..HALVINGS {
            let middle = f64::midpoint(window[0], window[1]);
            window[usize::from(gains(middle)? == gains_at_top)] = middle;
        }
        Some((signal, window[0]))
    }

    fn payoffs(&self) -> SourceResult<Plot> {
        let style = self.words.style;
        let unit = if style.in_costs { -1.0 } else { 1.0 };
        let mut plot = Plot {
            axes: [
                self.game.tree.decisions[self.signal()].name.clone(),
                style.unit().into(),
            ],
            ..Plot::default()
        };
        let checker = Checker {
            game: self.game,
            strategies: &self.equilibrium.strategies,
            strategy: &|_, _| Err(Error::Invalid("no reply is known".into())),
            control: &self.cx.control,
        };
        for (sender, name) in self.words.types.iter().enumerate() {
            let mut points = Vec::new();
            for signal in &self.signals {
                points.push(
                    match checker.payoffs_after(sender, 0, &[signal.clone().into()]) {
                        Err(Error::Invalid(_)) => None,
                        found => {
                            Some((signal.to_f64(), unit * found?.0[self.game.sender].to_f64()))
                        }
                    },
                );
            }
            plot.curves.extend(pieces(name, &points));
            for sent in self
                .equilibrium
                .outcome
                .sent
                .iter()
                .filter(|own| !is_zero(&own.odds[sender]))
            {
                plot.points.push((
                    name.clone(),
                    (sent.signal[0].to_f64(), unit * sent.worth[sender].to_f64()),
                ));
            }
        }
        Ok(plot)
    }
}
