//! The extreme equilibria for every value of a parameter.
//!
//! They are the pairs of corners of the two best-response polyhedra in which each move is unused or best. In a
//! signalling game the replies to each signal must also be best against some belief, which a third polyhedron for
//! each signal tells. At a breakpoint every corner is the limit of one beside it, so no equation is solved there.

use std::sync::Arc;

use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;

use super::envelope::{Envelope, Vertex, ranges};
use super::{Parametric, Regime, Sweep, assemble};
use crate::set::number_distinct;
use selten_math::algebraic::sign_at;
use selten_math::polynomial::Quotient;
use selten_math::polytope::Bits;
use selten_math::{Control, Error, Rational, Real, Result};

/// Which equilibria are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wanted {
    pub pure: bool,
    /// Both sides play alike, in a symmetric table.
    pub symmetric: bool,
}

/// An extreme equilibrium. Where its regime is a single value, the formulas are meant at that value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Corner {
    /// By side, by move.
    pub strategies: [Vec<Quotient>; 2],
    /// By side.
    pub payoffs: [Quotient; 2],
    pub component: usize,
}

/// The corners of each polyhedron, each with its labels here: the two sides' first, then the signals'.
#[derive(Clone)]
struct Stage {
    corners: Vec<Vec<(Bits, Arc<Vertex>)>>,
    /// By type: its prior is 0.
    absent: Vec<bool>,
}

/// Pairs of places among the two sides' corners, and each pair's component.
struct Pairs {
    places: Vec<[usize; 2]>,
    components: Vec<usize>,
}

struct Solver<'a> {
    game: &'a Parametric,
    wanted: Wanted,
    control: &'a Control,
}

/// The regimes from `from` to `to`, in order. Pure equilibria come first in each.
pub fn equilibria(
    game: &Parametric,
    from: Rational,
    to: Rational,
    wanted: Wanted,
    control: &Control,
) -> Result<Vec<Regime<Vec<Corner>>>> {
    let mut sweep = Sweep::new(from, to, control)?;
    sweep.require_defined(game.payoffs.iter().flatten().flatten().chain(&game.odds))?;
    let solver = Solver {
        game,
        wanted,
        control,
    };
    let mut envelopes = solver.envelopes(&sweep);
    let spans = sweep.cover(|sweep, value| {
        let mut stage = Stage {
            corners: Vec::new(),
            absent: game.priors.iter().map(Quotient::is_zero).collect(),
        };
        let mut limits = Vec::new();
        for odds in &game.odds {
            if odds.at(value).is_some_and(|odds| odds.is_negative()) {
                return Err(Error::Invalid(format!(
                    "a probability is negative at {value}; choose a narrower range"
                )));
            }
            limits.extend_from_slice(sweep.roots(odds.numerator())?);
        }
        for envelope in &mut envelopes {
            let vertices = envelope.vertices(sweep, value, control)?;
            limits.extend(
                vertices
                    .iter()
                    .flat_map(|vertex| &vertex.events)
                    .map(|(root, _)| root.clone()),
            );
            stage.corners.push(
                vertices
                    .into_iter()
                    .map(|vertex| (vertex.labels.clone(), vertex))
                    .collect(),
            );
        }
        let pairs = solver.pairs(&stage)?;
        Ok(((stage, pairs), limits))
    })?;
    assemble(
        spans,
        |value, sides| solver.at(value, sides),
        |(stage, pairs)| solver.corners(stage, pairs),
        |a, b| same(a, b),
    )
}

/// Whether two lists have the same corners in the same components, in any order.
fn same(a: &[Corner], b: &[Corner]) -> bool {
    let twin = |corner: &Corner| {
        b.iter()
            .find(|other| other.strategies == corner.strategies)
            .map(|twin| twin.component)
    };
    let components: Option<Vec<usize>> = a.iter().map(twin).collect();
    a.len() == b.len()
        && components.is_some_and(|all| {
            number_distinct(all)
                .1
                .into_iter()
                .eq(a.iter().map(|c| c.component))
        })
}

impl Solver<'_> {
    fn envelopes(&self, sweep: &Sweep) -> Vec<Envelope> {
        let Parametric {
            sets,
            payoffs,
            signals,
            ..
        } = self.game;
        let against = |column: usize| {
            self.game
                .weighted_moves()
                .map(|(row, prior)| prior * &payoffs[1][row][column])
                .collect()
        };
        let replies: Vec<Vec<Quotient>> = (0..self.game.moves(1)).map(against).collect();
        let mut envelopes = vec![
            Envelope::new(sets[0].clone(), sets[1].clone(), &replies, sweep),
            Envelope::new(sets[1].clone(), sets[0].clone(), &payoffs[0], sweep),
        ];
        for (senders, columns) in signals.iter().zip(&sets[1]) {
            let by_type = |column: usize| {
                senders
                    .iter()
                    .map(|&(_, row)| payoffs[1][row][column].clone())
                    .collect()
            };
            let rows: Vec<Vec<Quotient>> = columns.clone().map(by_type).collect();
            envelopes.push(Envelope::new(
                ranges([senders.len()]),
                ranges([rows.len()]),
                &rows,
                sweep,
            ));
        }
        envelopes
    }

    /// The moves that a corner of one side uses, and the other side's that are best against it.
    fn read(&self, side: usize, labels: &Bits) -> (Bits, Bits) {
        let own = self.game.moves(side);
        (
            (0..own).filter(|&m| !labels.contains(m)).collect(),
            labels.iter().filter_map(|l| l.checked_sub(own)).collect(),
        )
    }

    /// Whether after each signal some belief makes all of these replies best.
    fn is_believable(&self, stage: &Stage, replies: &Bits) -> bool {
        let mut signals = self
            .game
            .signals
            .iter()
            .zip(&self.game.sets[1])
            .zip(&stage.corners[2..]);
        signals.all(|((senders, columns), beliefs)| {
            let absent = (0..senders.len()).filter(|&place| stage.absent[senders[place].0]);
            let mut needed: Bits = absent.collect();
            if needed.len() == senders.len() {
                needed = Bits::default();
            }
            columns
                .clone()
                .filter(|&c| replies.contains(c))
                .for_each(|c| needed.insert(senders.len() + c - columns.start));
            beliefs.iter().any(|(labels, _)| needed.is_subset(labels))
        })
    }

    fn pairs(&self, stage: &Stage) -> Result<Pairs> {
        let [lefts, rights] = [0, 1]
            .map(|side| Vec::from_iter(stage.corners[side].iter().map(|c| self.read(side, &c.0))));
        let fit = |[a, b]: [usize; 2]| {
            lefts[a].0.is_subset(&rights[b].1) && rights[b].0.is_subset(&lefts[a].1)
        };
        let sets = self.game.sets[0].len() + self.game.sets[1].len();
        let mut places = Vec::new();
        for right in (0..rights.len()).filter(|&right| self.is_believable(stage, &rights[right].0))
        {
            self.control.check()?;
            places.extend(
                (0..lefts.len())
                    .map(|left| [left, right])
                    .filter(|&pair| fit(pair)),
            );
        }
        places.retain(|&[a, b]| !self.wanted.pure || lefts[a].0.len() + rights[b].0.len() == sets);
        places.retain(|&[a, b]| !self.wanted.symmetric || lefts[a] == rights[b]);
        places.sort_by_cached_key(|&[a, b]| {
            let used = [&lefts[a], &rights[b]].map(|(used, _)| Vec::from_iter(used.iter()));
            (
                used[0].len() + used[1].len(),
                used,
                lefts[a].1.clone(),
                rights[b].1.clone(),
            )
        });
        let mut joined = UnionFind::new(places.len());
        for (later, &[a, b]) in places.iter().enumerate().filter(|_| !self.wanted.pure) {
            self.control.check()?;
            for (earlier, &[c, d]) in places[..later].iter().enumerate() {
                if fit([a, d])
                    && fit([c, b])
                    && self.is_believable(stage, &rights[b].0.union(&rights[d].0))
                {
                    joined.union(earlier, later);
                }
            }
        }
        Ok(Pairs {
            places,
            components: number_distinct(joined.into_labeling()).1,
        })
    }

    fn corners(&self, stage: &Stage, pairs: &Pairs) -> Result<Vec<Corner>> {
        let corner = |(places, &component): (&[usize; 2], &usize)| {
            self.control.check()?;
            let strategies = [0, 1].map(|side| {
                let vertex = &stage.corners[side][places[side]].1;
                Vec::from_iter((0..self.game.moves(side)).map(|own| vertex.variable(own)))
            });
            let payoffs = [0, 1].map(|side| {
                let rows = self
                    .game
                    .weighted_moves()
                    .filter(|&(row, _)| !strategies[0][row].is_zero());
                rows.fold(self.game.unmoved[side].clone(), |sum, (row, prior)| {
                    let cells = self.game.payoffs[side][row]
                        .iter()
                        .zip(&strategies[1])
                        .filter(|(_, odds)| !odds.is_zero());
                    let worth = cells.fold(Quotient::from(Rational::ZERO), |sum, (paid, odds)| {
                        &sum + &(paid * odds)
                    });
                    &sum + &(&(prior * &strategies[0][row]) * &worth)
                })
            });
            Ok(Corner {
                strategies,
                payoffs,
                component,
            })
        };
        pairs
            .places
            .iter()
            .zip(&pairs.components)
            .map(corner)
            .collect()
    }

    /// The corners at one value, and whether they are just the limits of those on each side, with the same supports.
    fn at(
        &self,
        value: &Real,
        sides: [Option<&(Stage, Pairs)>; 2],
    ) -> Result<(Vec<Corner>, [bool; 2])> {
        let (beside, _) = sides
            .into_iter()
            .flatten()
            .next()
            .expect("a value ends some span");
        let limits = |corners: &Vec<(Bits, Arc<Vertex>)>| {
            let all: Vec<_> = corners
                .iter()
                .map(|(_, vertex)| (vertex.labels_at(value), vertex.clone()))
                .collect();
            // Only a limit that has gained a label can make another one inner, or repeat it.
            let moved =
                Vec::from_iter((0..all.len()).filter(|&place| all[place].0 != corners[place].0));
            let covers = |a: usize, b: usize| {
                all[b].0.is_subset(&all[a].0) && (all[a].0 != all[b].0 || a < b)
            };
            let kept =
                (0..all.len()).filter(|&place| !moved.iter().any(|&other| covers(other, place)));
            kept.map(|place| all[place].clone()).collect()
        };
        let absent = self
            .game
            .priors
            .iter()
            .map(|prior| sign_at(prior.numerator(), value).is_eq())
            .collect();
        let here = Stage {
            corners: beside.corners.iter().map(limits).collect(),
            absent,
        };
        let pairs = self.pairs(&here)?;
        let labels =
            |places: &[usize; 2]| [0, 1].map(|side| here.corners[side][places[side]].0.clone());
        let listed: IndexSet<[Bits; 2]> = pairs.places.iter().map(labels).collect();
        let continues = |(stage, near): &(Stage, Pairs)| {
            let place = |places: &[usize; 2]| {
                let corners = [0, 1].map(|side| &stage.corners[side][places[side]]);
                let limits = corners.map(|(_, vertex)| vertex.labels_at(value));
                let same_support = (0..2).all(|side| {
                    self.read(side, &corners[side].0).0 == self.read(side, &limits[side]).0
                });
                listed.get_index_of(&limits).filter(|_| same_support)
            };
            near.places
                .iter()
                .map(place)
                .collect::<Option<IndexSet<usize>>>()
                .is_some_and(|places| {
                    let components =
                        number_distinct(places.iter().map(|&place| pairs.components[place])).1;
                    places.len() == listed.len() && components == near.components
                })
        };
        let covered = sides.map(|side| side.is_some_and(continues));
        Ok((
            if covered.contains(&true) {
                Vec::new()
            } else {
                self.corners(&here, &pairs)?
            },
            covered,
        ))
    }
}
