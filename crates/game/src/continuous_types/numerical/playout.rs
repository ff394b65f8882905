//! The plays that follow from one point of the unit cube, whose coordinates give the hidden draws in turn.

use super::cube::Sums;
use super::laws::Floats;
use super::signs::sign_at;
use super::strategies::Strategies;
use super::{Aim, Quadrature, Situation};
use crate::continuous::{Decision, Node, branch, variable};

use selten_math::Result;
use selten_math::polynomial::Formula;

/// A move counts as the one that was seen if it is this near, for its size.
const WINDOW: f64 = 1e-5;
/// A strategy may leave its interval by this much, for the size of the end.
const OVERSHOOT: f64 = 1e-7;

/// What is done on the way to a decision, and there.
#[derive(Clone, Copy)]
pub enum Task<'a> {
    /// Everybody's payoffs are added up.
    Whole,
    /// What the mover sees is noted. The `freed` moves are taken at random.
    Sample {
        decision: usize,
        freed: &'a [usize],
    },
    Interim(&'a Situation, Aim),
}

/// How far one play has come.
#[derive(Clone, Copy)]
struct Progress {
    weight: f64,
    /// The coordinates that have been used.
    used: usize,
    /// Once the decision is passed, by what the payoffs are multiplied.
    sign: Option<f64>,
}

pub struct Playout<'a> {
    quadrature: &'a Quadrature<'a>,
    task: Task<'a>,
    /// By node, whether the decision is at it or under it.
    leads_there: Vec<bool>,
    /// By earlier decision, its place among the numbers seen.
    places: Vec<Option<usize>>,
    pub is_smooth: bool,
    point: Vec<f64>,
    /// By variable.
    values: Vec<f64>,
    is_made: Vec<bool>,
    strategies: Strategies<'a>,
    /// By decision, the last place that was drawn at, with the value and the weight.
    last_drawn: Vec<(f64, (f64, f64))>,
    /// The last decision at which a strategy left its interval.
    pub stray: usize,
    sums: Sums,
    pub samples: Vec<Vec<f64>>,
}

impl<'a> Playout<'a> {
    pub fn new(quadrature: &'a Quadrature<'a>, task: Task<'a>) -> Playout<'a> {
        let game = quadrature.game;
        let mut playout = Playout {
            quadrature,
            task,
            leads_there: Vec::new(),
            places: vec![None; game.decisions.len()],
            is_smooth: false,
            point: Vec::new(),
            values: quadrature.constants(),
            is_made: vec![false; game.decisions.len()],
            strategies: Strategies::new(quadrature),
            last_drawn: vec![Default::default(); game.decisions.len()],
            stray: 0,
            sums: Sums::default(),
            samples: Vec::new(),
        };
        if let Some(decision) = playout.target() {
            playout.leads_there = game.nodes_before(decision);
            let own = &game.decisions[decision];
            let others = own
                .also_seen
                .iter()
                .flat_map(|list| list.iter().copied().enumerate());
            for (place, earlier) in others.chain(own.numbers_seen().enumerate()) {
                playout.places[earlier] = Some(place);
            }
        }
        playout
    }

    fn target(&self) -> Option<usize> {
        match self.task {
            Task::Whole => None,
            Task::Sample { decision, .. } => Some(decision),
            Task::Interim(situation, _) => Some(situation.decision),
        }
    }

    /// The value that the mover has seen of an earlier decision.
    fn seen(&self, earlier: usize) -> Option<f64> {
        match self.task {
            Task::Interim(situation, _) => Some(situation.seen[self.places[earlier]?]),
            _ => None,
        }
    }

    fn is_freed(&self, earlier: usize) -> bool {
        match self.task {
            Task::Whole => false,
            Task::Sample { freed, .. } => freed.contains(&earlier),
            Task::Interim(situation, _) => situation.freed.contains(&earlier),
        }
    }

    /// The most coordinates that a play uses.
    pub fn dimensions(&self) -> usize {
        let game = self.quadrature.game;
        let is_sample = matches!(self.task, Task::Sample { .. });
        let mut most = vec![0; game.nodes.len()];
        for (place, node) in game.nodes.iter().enumerate().rev() {
            most[place] = node
                .children()
                .into_iter()
                .map(|child| most[child])
                .max()
                .unwrap_or(0);
            if let Node::Move(decision, _) = *node {
                let own = &game.decisions[decision];
                let is_drawn = own.law().is_some() && self.seen(decision).is_none();
                let is_tried = is_sample && self.is_freed(decision) && own.interval().is_some();
                most[place] += usize::from(is_drawn || is_tried);
            }
        }
        most[0]
    }

    pub fn at(&mut self, point: &[f64]) -> Result<Sums> {
        self.point.clear();
        self.point.extend(point);
        let is_whole = self.target().is_none();
        let players = if is_whole {
            self.quadrature.game.players.len()
        } else {
            1
        };
        self.sums.payoffs = vec![0.0; players];
        let start = Progress {
            weight: 1.0,
            used: 0,
            sign: is_whole.then_some(1.0),
        };
        self.visit(0, start)?;
        Ok(std::mem::take(&mut self.sums))
    }

    fn visit(&mut self, node: usize, play: Progress) -> Result<()> {
        if play.sign.is_none() && !self.leads_there[node] {
            return Ok(());
        }
        let game = self.quadrature.game;
        match &game.nodes[node] {
            Node::Undefined => self.sums.lost += play.weight,
            Node::Leaf(payoffs) => {
                let mover = self.target().map(|own| game.decisions[own].player);
                let payoffs = mover.map_or(&payoffs[..], |own| &payoffs[own..=own]);
                self.pay(payoffs, play);
            }
            Node::Chance(children) => {
                for (odds, child) in children {
                    self.visit(*child, play.times(odds.at_f64(&self.values)))?;
                }
            }
            Node::Test(test, children) => {
                let sign = sign_at(test, &self.values);
                self.sums.mark(sign as i64);
                self.visit(branch(children, sign), play)?;
            }
            Node::Move(decision, children) => match game.decisions[*decision].law() {
                Some(law) => {
                    self.draw(*decision, &Floats::of(law, &self.values)?, children, play)?
                }
                None if self.target() == Some(*decision) => {
                    self.decide(*decision, children, play)?
                }
                None if self.is_freed(*decision) && play.sign.is_none() => {
                    self.free(*decision, children, play)?
                }
                None => self.follow(*decision, children, play)?,
            },
        }
        Ok(())
    }

    fn pay(&mut self, payoffs: &[Formula], play: Progress) {
        let sign = play.sign.unwrap_or(1.0);
        let mut size: f64 = 0.0;
        for (sum, payoff) in self.sums.payoffs.iter_mut().zip(payoffs) {
            match payoff.at_f64(&self.values) {
                paid if paid.is_finite() => {
                    *sum += sign * play.weight * paid;
                    size = size.max(paid.abs());
                }
                _ => self.sums.lost += play.weight,
            }
        }
        self.sums.size += play.weight * size;
        if sign > 0.0 {
            self.sums.weight += play.weight;
        }
    }

    fn go_on(
        &mut self,
        decision: usize,
        value: f64,
        children: &[usize],
        play: Progress,
    ) -> Result<()> {
        self.values[variable(decision)] = value;
        self.is_made[decision] = true;
        let child = if children.len() > 1 {
            value as usize
        } else {
            0
        };
        let result = self.visit(children[child], play);
        self.is_made[decision] = false;
        result
    }

    fn draw(
        &mut self,
        decision: usize,
        law: &Floats,
        children: &[usize],
        mut play: Progress,
    ) -> Result<()> {
        if let Some(value) = self.seen(decision) {
            let (density, piece) = law.density(value)?;
            self.sums.mark(piece);
            return match density > 0.0 || matches!(law, Floats::Normal { .. }) {
                true => self.go_on(decision, value, children, play.times(density)),
                false => Ok(()),
            };
        }
        let place = self.point[play.used];
        play.used += 1;

        // A quantile may take a search, so the last is kept.
        let last = &mut self.last_drawn[decision];
        if !matches!(law, Floats::Other(_)) || last.0 != place {
            *last = (place, law.drawn(place, self.is_smooth)?);
        }
        let (value, weight) = last.1;
        self.go_on(decision, value, children, play.times(weight))
    }

    /// With any move, and not that of the profile.
    fn free(&mut self, decision: usize, children: &[usize], mut play: Progress) -> Result<()> {
        let own = &self.quadrature.game.decisions[decision];
        let Some((low, high)) = own.ends_at(&self.known_at(decision)) else {
            return (0..children.len())
                .try_for_each(|k| self.go_on(decision, k as f64, children, play));
        };
        let value = match (self.task, self.seen(decision)) {
            (_, Some(value)) => value,
            (Task::Sample { .. }, _) => {
                let place = self.point[play.used];
                play.used += 1;
                low + place * (high - low).min((1.0 + low.abs()) / (1.0 - place).powi(2))
            }
            _ => return self.follow(decision, children, play),
        };
        match (low..=high).contains(&value) {
            true => self.go_on(decision, value, children, play),
            false => Ok(()),
        }
    }

    /// At the decision that the task is about.
    fn decide(&mut self, decision: usize, children: &[usize], play: Progress) -> Result<()> {
        let own = &self.quadrature.game.decisions[decision];
        let point = self.known_at(decision);
        let Task::Interim(_, aim) = self.task else {
            let seen = own.numbers_seen().map(|earlier| point[variable(earlier)]);
            self.samples
                .extend((play.weight > 0.0).then(|| seen.collect()));
            return Ok(());
        };
        let passed = |sign: f64| Progress {
            sign: Some(sign),
            ..play
        };
        let (Aim::Action(action) | Aim::Gain(action)) = aim else {
            return self.follow(decision, children, passed(1.0));
        };
        let allowed = own
            .ends_at(&point)
            .map_or(action, |(low, high)| action.max(low).min(high));
        self.go_on(decision, allowed, children, passed(1.0))?;
        match aim {
            Aim::Gain(_) => self.follow(decision, children, passed(-1.0)),
            _ => Ok(()),
        }
    }

    /// The values of the variables in which a decision's formulas are written.
    fn known_at(&self, decision: usize) -> Vec<f64> {
        let game = self.quadrature.game;
        let own = &game.decisions[decision];
        let mut point = self.values.clone();
        if !own.also_seen.is_empty() {
            let actual = game.seen_on_path(decision, &|earlier| self.is_made[earlier]);
            for (formal, earlier) in own.numbers_seen().zip(actual) {
                point[variable(formal)] = self.values[variable(earlier)];
            }
        }
        point
    }

    fn follow(&mut self, decision: usize, children: &[usize], play: Progress) -> Result<()> {
        let own = &self.quadrature.game.decisions[decision];
        let point = self.known_at(decision);
        for (mut action, odds) in self.strategies.moves(decision, &point, &mut self.sums)? {
            if !action.is_finite() {
                self.sums.lost += play.weight;
                continue;
            }
            if let Some((low, high)) = own.ends_at(&point) {
                let allowed = action.max(low).min(high);
                if (action - allowed).abs() > OVERSHOOT * allowed.abs().max(1.0) {
                    self.sums.outside += play.weight;
                    self.stray = decision;
                }
                action = allowed;
            }

            // Only the plays on which it is the move that was seen count.
            if let Some(seen) = self.seen(decision) {
                let side = (((action - seen) / (WINDOW * (seen.abs() + WINDOW))) as i64).signum();
                self.sums.mark(side);
                if side != 0 {
                    continue;
                }
            }
            self.go_on(decision, action, children, play.times(odds))?;
        }
        Ok(())
    }
}

impl Progress {
    fn times(mut self, factor: f64) -> Progress {
        self.weight *= factor;
        self
    }
}

impl Decision {
    /// Of its interval, given the values of the variables. The top may be infinite.
    pub fn ends_at(&self, point: &[f64]) -> Option<(f64, f64)> {
        let (low, high) = self.interval()?;
        Some((
            low.at_f64(point),
            high.map_or(f64::INFINITY, |own| own.at_f64(point)),
        ))
    }
}
