//! The equilibria as a textbook lists them: convex families on the path, each with what may happen off it.
//!
//! Sender strategies that share optimal replies can be mixed. Joining plans as long as some replies survive gives
//! the largest products of a set of sender strategies and a set of replies.

use indexmap::IndexSet;

use super::condition::Piece;
use super::search::{Plan, Use};
use super::{Kind, Sends, Signalling, Solver};
use crate::beliefs::region::{Mix, Point, Region, centre, support};
use crate::beliefs::subsets::{intersection, is_subset, maximal, union};
use selten_math::linear::dot;
use selten_math::{Rational, Result};
use selten_verify::beliefs::Violation;

/// Any mixture of `sends` is an equilibrium with any mixture of `replies`.
#[derive(Clone, Debug)]
pub struct Family {
    /// That of the members inside it.
    pub kind: Kind,
    pub sends: Vec<Sends>,
    /// The signals that are sent.
    pub sent: Vec<usize>,
    /// At each corner: the types' payoffs, then the reply to each sent signal.
    pub replies: Vec<Point>,
    /// Each other signal, with the ways to deter it at the first corner of `replies`.
    pub unsent: Vec<(usize, Vec<Deterrent>)>,
}

/// Any mixture of `replies` is best against any mixture of `beliefs`, and tempts no type.
#[derive(Clone, Debug)]
pub struct Deterrent {
    pub beliefs: Vec<Mix>,
    pub replies: Vec<Mix>,
}

/// Why a criterion removes a family, or a part of it.
#[derive(Clone, Debug)]
pub struct Objection {
    pub signal: usize,
    /// The types that the receiver may still believe in.
    pub credible: Vec<usize>,
    /// The types that gain by every best reply to such a belief.
    pub always_tempted: Vec<usize>,
    /// The types that gain by some.
    pub sometimes_tempted: Vec<usize>,
}

impl Objection {
    /// What the checker found, by the game's numbers for signals and types.
    pub fn of(game: &Signalling, violation: &Violation) -> Objection {
        let mut signals = game.signals.iter();
        let signal = signals.position(|signal| signal.infoset == Some(violation.infoset));
        let signal = signal.expect("each set of the receiver is a signal");
        let senders = Vec::from_iter(game.signals[signal].senders().map(|(own, _)| own));
        let types = |places: &[usize]| places.iter().map(|&place| senders[place]).collect();
        Objection {
            signal,
            credible: types(&violation.credible),
            always_tempted: types(&violation.always_tempted),
            sometimes_tempted: types(&violation.sometimes_tempted),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Removal {
    pub family: Family,
    pub wholly: bool,
    pub objection: Objection,
}

/// Plans that can be mixed, and the replies that suit them all.
pub(super) struct Clique {
    pub members: Vec<usize>,
    pub uses: Vec<Use>,
    pub pieces: Vec<Piece>,
}

/// The uses inside a mixture of two strategies, if some reply to each signal is best against both.
fn join(a: &[Use], b: &[Use]) -> Option<Vec<Use>> {
    let mut joined = a.to_vec();
    for used in b {
        match joined.binary_search_by_key(&used.signal, |own| own.signal) {
            Ok(place) => {
                let replies = Some(intersection(&joined[place].replies, &used.replies))
                    .filter(|r| !r.is_empty())?;
                joined[place] = Use {
                    signal: used.signal,
                    types: union(&joined[place].types, &used.types),
                    replies,
                };
            }
            Err(place) => joined.insert(place, used.clone()),
        }
    }
    Some(joined)
}

/// The least and the most that each type gets.
fn payoff_box(pieces: &[Piece]) -> Vec<(Rational, Rational)> {
    let mut payoffs = pieces
        .iter()
        .flat_map(|piece| piece.region.corners())
        .map(|point| &point[0]);
    let first = payoffs.next().map_or(Vec::new(), |first| {
        first.iter().map(|u| (u.clone(), u.clone())).collect()
    });
    payoffs.fold(first, |ends, next| {
        ends.into_iter()
            .zip(next.iter())
            .map(|((low, high), u)| (low.min(u.clone()), high.max(u.clone())))
            .collect()
    })
}

impl Solver<'_> {
    /// Whether these uses are optimal against the replies that `reply` knows.
    pub(super) fn suits<'a>(
        &self,
        uses: &[Use],
        payoffs: &[Rational],
        reply: impl Fn(usize) -> Option<&'a Mix>,
    ) -> bool {
        uses.iter().all(|used| {
            reply(used.signal).is_some_and(|mix| {
                let content = |&t: &usize| {
                    self.game.signals[used.signal].worth(t, mix).as_ref() == Some(&payoffs[t])
                };
                is_subset(&support(mix), &used.replies) && used.types.iter().all(content)
            })
        })
    }

    /// Each plan alone, as a start for the joining, or in its place.
    pub(super) fn alone(&self, number: usize, plan: &Plan) -> Result<Clique> {
        let pieces = self.survivors(&plan.uses, plan.replies.clone())?;
        Ok(Clique {
            members: vec![number],
            uses: plan.uses.clone(),
            pieces,
        })
    }

    pub(super) fn cliques(&self, plans: &[Plan]) -> Result<Vec<Clique>> {
        let alone = plans
            .iter()
            .enumerate()
            .map(|(number, plan)| self.alone(number, plan));
        let alone: Vec<Clique> = alone.collect::<Result<_>>()?;
        if self.request.pure {
            return Ok(alone);
        }
        let boxes: Vec<_> = alone
            .iter()
            .map(|clique| payoff_box(&clique.pieces))
            .collect();
        let mut tried: IndexSet<Vec<Use>> = plans.iter().map(|plan| plan.uses.clone()).collect();
        let mut cliques = Vec::new();
        let mut known = IndexSet::new();
        let mut next = 0;
        while let Some(uses) = tried.get_index(next).cloned() {
            self.control.report("families", next as u64, None)?;
            next += 1;
            let pieces = self.survivors(&uses, self.search.replies(&uses, self.control)?)?;
            if pieces.is_empty() {
                continue;
            }
            let ends = payoff_box(&pieces);
            let overlaps = |&plan: &usize| {
                ends.iter()
                    .zip(&boxes[plan])
                    .all(|(a, b)| a.0 <= b.1 && b.0 <= a.1)
            };
            let (members, others): (Vec<usize>, Vec<usize>) =
                (0..plans.len()).filter(overlaps).partition(|&plan| {
                    let mut corners = pieces.iter().flat_map(|piece| piece.region.corners());
                    corners.all(|point| {
                        self.suits(&plans[plan].uses, &point[0], |signal| {
                            reply_to(&uses, point, signal)
                        })
                    })
                });
            if known.insert(members.clone()) {
                let closed = members
                    .iter()
                    .filter_map(|&plan| join(&uses, &plans[plan].uses));
                let closed =
                    closed.fold(uses.clone(), |all, more| join(&all, &more).unwrap_or(all));
                tried.extend(
                    others
                        .iter()
                        .filter_map(|&plan| join(&closed, &plans[plan].uses)),
                );
                cliques.push(Clique {
                    members,
                    uses: closed,
                    pieces,
                });
            }
        }
        Ok(cliques)
    }

    pub(super) fn family(&self, plans: &[Plan], clique: &Clique, piece: &Piece) -> Result<Family> {
        let sends: Vec<Sends> = clique
            .members
            .iter()
            .map(|&plan| plans[plan].sends.clone())
            .collect();
        let inside = (0..self.game.signals.len())
            .map(|signal| centre(sends.iter().map(|sends| &*sends[signal])));
        let mut replies: Vec<Point> = piece.region.corners().cloned().collect();
        replies.sort();
        let deterrents = |signal| Ok((signal, self.deterrents(signal, &replies[0][0])?));
        let kind = self.game.kind(&inside.collect::<Sends>());
        Ok(Family {
            kind: if sends.iter().all(|corner| self.game.kind(corner) == kind) {
                kind
            } else {
                Kind::SemiSeparating
            },
            unsent: self
                .unsent_signals(&clique.uses)
                .map(deterrents)
                .collect::<Result<_>>()?,
            sent: clique.uses.iter().map(|used| used.signal).collect(),
            sends,
            replies,
        })
    }

    /// The mixtures of some replies that tempt no type.
    pub(super) fn deterring(
        &self,
        signal: usize,
        replies: &[usize],
        payoffs: &[Rational],
    ) -> Result<Vec<Mix>> {
        let signal = &self.game.signals[signal];
        let mut region = Region::origin().times(signal.replies, replies);
        for (sender, sending) in signal.senders() {
            region.cut(
                |point| &payoffs[sender] - dot(&point[0], &sending.sender_payoffs),
                self.control,
            )?;
        }
        Ok(region.corners().map(|point| point[0].clone()).collect())
    }

    fn deterrents(&self, signal: usize, payoffs: &[Rational]) -> Result<Vec<Deterrent>> {
        let beliefs = self.allowed_beliefs(signal, payoffs);
        let width = |best: &[usize]| if self.request.pure { 1 } else { best.len() };
        let mut ties: IndexSet<Vec<usize>> = beliefs
            .iter()
            .flat_map(|belief| belief.best.chunks(width(&belief.best)))
            .map(Vec::from)
            .collect();
        let mut next = 0;
        while let Some(tie) = ties.get_index(next).cloned() {
            self.control.check()?;
            ties.extend(
                beliefs
                    .iter()
                    .map(|belief| intersection(&tie, &belief.best))
                    .filter(|tie| !tie.is_empty()),
            );
            next += 1;
        }
        ties.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        let mut deterrents = Vec::new();
        for tie in ties {
            let backing = beliefs
                .iter()
                .filter(|belief| is_subset(&tie, &belief.best));
            let beliefs = backing.map(|belief| belief.odds.clone()).collect();
            let replies = self.deterring(signal, &tie, payoffs)?;
            deterrents.extend((!replies.is_empty()).then_some(Deterrent { beliefs, replies }));
        }
        let within = |part: &[Mix], whole: &[Mix]| part.iter().all(|corner| whole.contains(corner));
        Ok(maximal(deterrents, |a, b| {
            within(&b.beliefs, &a.beliefs) && within(&b.replies, &a.replies)
        }))
    }

    /// Why a signal would be sent after all, by types with these payoffs.
    pub(super) fn objection(&self, signal: usize, payoffs: &[Rational]) -> Objection {
        let receiver = &self.receivers[signal];
        let beliefs = receiver.credible_beliefs(&self.unsent[signal], payoffs);
        let credible = beliefs
            .iter()
            .fold(Vec::new(), |types, belief| union(&types, &belief.types));
        let replies = beliefs
            .iter()
            .fold(Vec::new(), |replies, belief| union(&replies, &belief.best));
        let gains = |t: usize| {
            replies
                .iter()
                .filter(|&&reply| receiver.payoffs(t)[reply] > payoffs[t])
                .count()
        };
        let senders = receiver.signal.senders().map(|(sender, _)| sender);
        let sometimes_tempted: Vec<usize> = senders.filter(|&sender| gains(sender) > 0).collect();
        let always_tempted = sometimes_tempted
            .iter()
            .copied()
            .filter(|&t| gains(t) == replies.len())
            .collect();
        Objection {
            signal,
            credible,
            always_tempted,
            sometimes_tempted,
        }
    }

    /// What this solver's criterion holds against a family that was found without it.
    pub(super) fn removal(
        &self,
        family: Family,
        uses: &[Use],
        piece: &Piece,
    ) -> Result<Option<Removal>> {
        let corners = family.replies.iter().map(|point| point[0].clone());
        let inside = centre(family.replies.iter().map(|point| &*point[0]));
        let objection = [inside].into_iter().chain(corners).find_map(|payoffs| {
            let signal = self
                .unsent_signals(uses)
                .find(|&signal| !self.unsent[signal].stays_unsent.holds(&payoffs))?;
            Some(self.objection(signal, &payoffs))
        });
        let wholly = self.survivors(uses, piece.clone())?.is_empty();
        Ok(objection.map(|objection| Removal {
            family,
            wholly,
            objection,
        }))
    }
}

/// The reply to a signal at a point, if the signal is sent.
pub(super) fn reply_to<'a>(uses: &[Use], point: &'a Point, signal: usize) -> Option<&'a Mix> {
    uses.binary_search_by_key(&signal, |used| used.signal)
        .ok()
        .map(|place| &point[place + 1])
}
