//! The extreme equilibria for every value of a parameter.
//!
//! They are the pairs of corners of the two best-response polyhedra in which each move is unused or best. In a
//! signalling game the replies to each signal must also be best against some belief, which a third polyhedron for
//! each signal tells. At a breakpoint every corner is the limit of one beside it, so no equation is solved there.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;

use super::polyhedron::{ResponsePolyhedron, Vertex};
use super::{BilinearGame, Sweep, Transition, assemble};
use crate::set::{Links, number_distinct};
use selten_game::counts::ranges;
use selten_math::algebraic::sign_at;
use selten_math::polynomial::Quotient;
use selten_math::polytope::Bits;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::parametric::{Belief, Candidate, CheckedRegime, Regime, check_tree};

/// Which equilibria are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wanted {
    pub pure: bool,
    /// Both sides play alike, in a symmetric table.
    pub symmetric: bool,
}

/// Each profile is by the tree's moves.
type Candidates = Vec<Candidate<Vec<Quotient>>>;

/// A vertex, with the labels that it has on one span or at one value.
#[derive(Clone)]
struct Corner {
    labels: Bits,
    vertex: Arc<Vertex>,
}

/// The polyhedra on one span, or at one value.
struct Section {
    /// By polyhedron: the two sides' first, then the signals'.
    corners: Vec<Vec<Corner>>,
    /// By type: its prior is 0.
    absent: Vec<bool>,
}

/// The extreme equilibria of a section.
struct Solution {
    section: Section,
    /// Places among the two sides' corners.
    pairs: Vec<[usize; 2]>,
    /// By pair.
    components: Vec<usize>,
}

/// What the labels of one side's corner say.
#[derive(PartialEq)]
struct Moves {
    used: Bits,
    /// The other side's best responses.
    best: Bits,
}

struct Solver<'a> {
    game: &'a BilinearGame<'a>,
    wanted: Wanted,
    control: &'a Control,
}

/// The regimes from `from` to `to`, in order. Pure equilibria come first in each, and a profile is by the tree's moves.
pub fn equilibria(
    game: &BilinearGame,
    from: Rational,
    to: Rational,
    wanted: Wanted,
    control: &Control,
) -> Result<Vec<CheckedRegime<Vec<Quotient>>>> {
    let mut sweep = Sweep::new(from, to, control)?;
    for number in game.source.numbers.iter().flatten() {
        sweep.require_nonzero(number.denominator())?;
    }

    let solver = Solver {
        game,
        wanted,
        control,
    };
    let mut polyhedra = solver.polyhedra(&sweep);
    let spans = sweep.cover(|sweep, value| solver.solve_around(value, &mut polyhedra, sweep))?;
    let beliefs = solver.beliefs(&spans);
    let regimes = assemble(
        spans,
        |value, sides| solver.transition(value, sides),
        |solution| solver.candidates(solution),
        are_same,
    )?;
    check_tree(game.source, regimes, &beliefs, control)
}

/// Whether two lists have the same profiles in the same components, in any order.
fn are_same(first: &Candidates, second: &Candidates) -> bool {
    if first.len() != second.len() {
        return false;
    }
    let mut components = Vec::new();
    for own in first {
        match second.iter().find(|other| other.profile == own.profile) {
            Some(twin) => components.push(twin.component),
            None => return false,
        }
    }
    let renumbered = number_distinct(components).1;
    first.iter().map(|own| own.component).eq(renumbered)
}

/// Whether each side uses only best responses to the other.
fn is_equilibrium(first: &Moves, second: &Moves) -> bool {
    first.used.is_subset(&second.best) && second.used.is_subset(&first.best)
}

/// The corners that remain at an end of a span.
fn limits_at(corners: &[Corner], value: &Real) -> Vec<Corner> {
    let mut limits = corners.to_vec();
    let mut moved = Vec::new();
    for (place, limit) in limits.iter_mut().enumerate() {
        limit.labels = limit.vertex.labels_at(value);
        if limit.labels != corners[place].labels {
            moved.push(place);
        }
    }

    // Only a limit that has gained a label can make another one inner, or repeat it.
    let mut kept = Vec::new();
    for (place, limit) in limits.iter().enumerate() {
        let is_redundant = moved.iter().any(|&other| {
            let more = &limits[other].labels;
            limit.labels.is_subset(more) && (*more != limit.labels || other < place)
        });
        if !is_redundant {
            kept.push(limit.clone());
        }
    }
    kept
}

impl Solution {
    fn corners(&self, pair: [usize; 2]) -> [&Corner; 2] {
        [0, 1].map(|side| &self.section.corners[side][pair[side]])
    }
}

impl Solver<'_> {
    fn polyhedra(&self, sweep: &Sweep) -> Vec<ResponsePolyhedron> {
        let game = self.game;
        let [rows, columns] = &game.sets;
        let replies = game.weighted_replies();
        let mut polyhedra = vec![
            ResponsePolyhedron::new(rows.clone(), columns.clone(), &replies, sweep),
            ResponsePolyhedron::new(columns.clone(), rows.clone(), &game.payoffs[0], sweep),
        ];

        // A signal's polyhedron is over the beliefs about who sent it.
        for (senders, replies) in game.signals.iter().zip(columns) {
            let mut earnings = Vec::new();
            for reply in replies.clone() {
                let lines = senders.iter().map(|sender| &game.payoffs[1][sender.row]);
                earnings.push(lines.map(|line| line[reply].clone()).collect());
            }
            let blocks = ranges(&[senders.len()]);
            let groups = ranges(&[replies.len()]);
            polyhedra.push(ResponsePolyhedron::new(blocks, groups, &earnings, sweep));
        }
        polyhedra
    }

    /// The solution at a value, and the values at which it may change.
    fn solve_around(
        &self,
        value: &Rational,
        polyhedra: &mut [ResponsePolyhedron],
        sweep: &mut Sweep,
    ) -> Result<(Solution, Vec<Real>)> {
        let mut limits = Vec::new();
        for chance in self.game.chances() {
            if chance.at(value).is_some_and(|chance| chance.is_negative()) {
                return Err(Error::Invalid(format!(
                    "a probability is negative at {value}; choose a narrower range"
                )));
            }
            limits.extend_from_slice(sweep.roots(chance.numerator())?);
        }

        let mut section = Section {
            corners: Vec::new(),
            absent: self.game.priors.iter().map(Quotient::is_zero).collect(),
        };
        for polyhedron in polyhedra {
            let mut corners = Vec::new();
            for vertex in polyhedron.vertices(sweep, value, self.control)? {
                limits.extend(vertex.events.iter().map(|event| event.value.clone()));
                let labels = vertex.labels.clone();
                corners.push(Corner { labels, vertex });
            }
            section.corners.push(corners);
        }
        Ok((self.solve(section)?, limits))
    }

    fn moves(&self, side: usize, labels: &Bits) -> Moves {
        let own = self.game.moves(side);
        let best = labels.iter().filter_map(|label| label.checked_sub(own));
        Moves {
            used: (0..own).filter(|&label| !labels.contains(label)).collect(),
            best: best.collect(),
        }
    }

    /// Whether after each signal some belief makes all of these replies best.
    fn is_believable(&self, section: &Section, replies: &Bits) -> bool {
        for (signal, senders) in self.game.signals.iter().enumerate() {
            // The belief rules out the types that cannot occur, unless none can.
            let absent = (0..senders.len()).filter(|&k| section.absent[senders[k].own_type]);
            let mut needed: Bits = absent.collect();
            if needed.len() == senders.len() {
                needed = Bits::default();
            }

            for (place, column) in self.game.sets[1][signal].clone().enumerate() {
                if replies.contains(column) {
                    needed.insert(senders.len() + place);
                }
            }
            let beliefs = &section.corners[2 + signal];
            if !beliefs.iter().any(|own| needed.is_subset(&own.labels)) {
                return false;
            }
        }
        true
    }

    fn is_wanted(&self, first: &Moves, second: &Moves) -> bool {
        let sets = self.game.sets[0].len() + self.game.sets[1].len();
        let is_pure = first.used.len() + second.used.len() == sets;
        (is_pure || !self.wanted.pure) && (!self.wanted.symmetric || first == second)
    }

    fn solve(&self, section: Section) -> Result<Solution> {
        let [firsts, seconds] = [0, 1].map(|side| {
            let corners = section.corners[side].iter();
            Vec::from_iter(corners.map(|corner| self.moves(side, &corner.labels)))
        });

        // The extreme equilibria, with the smallest supports first.
        let mut pairs = Vec::new();
        for (b, second) in seconds.iter().enumerate() {
            self.control.check()?;
            if !self.is_believable(&section, &second.used) {
                continue;
            }
            for (a, first) in firsts.iter().enumerate() {
                if is_equilibrium(first, second) && self.is_wanted(first, second) {
                    pairs.push([a, b]);
                }
            }
        }
        pairs.sort_by_cached_key(|&[a, b]| {
            let both = [&firsts[a], &seconds[b]];
            let used = both.map(|moves| Vec::from_iter(moves.used.iter()));
            let size = used[0].len() + used[1].len();
            (size, used, both.map(|moves| moves.best.clone()))
        });

        // Two of them are connected if every mixture of them is an equilibrium too.
        let mut joined = Links::new(pairs.len());
        for (later, &[a, b]) in pairs.iter().enumerate().filter(|_| !self.wanted.pure) {
            self.control.check()?;
            for (earlier, &[c, d]) in pairs[..later].iter().enumerate() {
                if is_equilibrium(&firsts[a], &seconds[d])
                    && is_equilibrium(&firsts[c], &seconds[b])
                    && self.is_believable(&section, &seconds[b].used.union(&seconds[d].used))
                {
                    joined.join(earlier, later);
                }
            }
        }
        Ok(Solution {
            section,
            pairs,
            components: joined.components().by_corner().to_vec(),
        })
    }

    fn candidates(&self, solution: &Solution) -> Result<Candidates> {
        let mut candidates = Vec::new();
        for (&pair, &component) in solution.pairs.iter().zip(&solution.components) {
            self.control.check()?;
            let profile = self.profile(solution.corners(pair));
            candidates.push(Candidate { profile, component });
        }
        Ok(candidates)
    }

    /// By the tree's moves.
    fn profile(&self, corners: [&Corner; 2]) -> Vec<Quotient> {
        let tree = &*self.game.source.tree;
        let mut profile = vec![Quotient::from(Rational::ZERO); tree.move_count()];
        for (side, corner) in corners.into_iter().enumerate() {
            for (infoset, moves) in self.game.infosets[side].iter().zip(&self.game.sets[side]) {
                let Some(infoset) = *infoset else { continue };
                for (place, variable) in tree.moves(infoset).zip(moves.clone()) {
                    profile[place] = corner.vertex.variable(variable);
                }
            }
        }
        profile
    }

    /// Every corner of the signals' polyhedra. The checker picks from them what justifies the replies off the path.
    fn beliefs(&self, spans: &[Regime<Solution>]) -> Vec<Belief> {
        let mut beliefs = IndexSet::new();
        for (signal, senders) in self.game.signals.iter().enumerate() {
            let Some(infoset) = self.game.infosets[1][signal] else {
                continue;
            };
            let sections = spans.iter().map(|span| &span.answer.section);
            let corners = sections.flat_map(|section| &section.corners[2 + signal]);
            for corner in corners.unique_by(|corner| Arc::as_ptr(&corner.vertex)) {
                let probabilities = (0..senders.len()).map(|k| corner.vertex.variable(k));
                beliefs.insert(Belief {
                    infoset,
                    probabilities: probabilities.collect(),
                });
            }
        }
        beliefs.into_iter().collect()
    }

    fn transition(
        &self,
        value: &Real,
        sides: [Option<&Solution>; 2],
    ) -> Result<Transition<Candidates>> {
        let beside = sides[0].or(sides[1]).expect("a value ends some span");
        let polyhedra = beside.section.corners.iter();
        let priors = self.game.priors.iter().map(Quotient::numerator);
        let here = self.solve(Section {
            corners: polyhedra.map(|corners| limits_at(corners, value)).collect(),
            absent: priors.map(|prior| sign_at(prior, value).is_eq()).collect(),
        })?;

        let is_covered =
            sides.map(|side| side.is_some_and(|near| self.tends_to(near, &here, value)));
        let answer = if is_covered.contains(&true) {
            Vec::new()
        } else {
            self.candidates(&here)?
        };
        Ok(Transition { is_covered, answer })
    }

    /// Whether the equilibria at a value are just the limits of those beside it, with their supports and components.
    fn tends_to(&self, near: &Solution, here: &Solution, value: &Real) -> bool {
        let mut listed = IndexSet::new();
        for &pair in &here.pairs {
            listed.insert(here.corners(pair).map(|corner| corner.labels.clone()));
        }

        let mut places = IndexSet::new();
        for &pair in &near.pairs {
            let corners = near.corners(pair);
            let limits = corners.map(|corner| corner.vertex.labels_at(value));
            let keeps_support = (0..2).all(|side| {
                self.moves(side, &corners[side].labels).used == self.moves(side, &limits[side]).used
            });
            match listed.get_index_of(&limits) {
                Some(place) if keeps_support => places.insert(place),
                _ => return false,
            };
        }
        let components = number_distinct(places.iter().map(|&place| here.components[place])).1;
        places.len() == listed.len() && components == near.components
    }
}
