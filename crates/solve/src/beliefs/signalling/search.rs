//! The extreme strategies of the sender that some replies on the path make optimal.
//!
//! A sent signal puts the receiver's belief inside one face of the cells of beliefs. The sender's strategy is extreme
//! when the faces of the sent signals are linearly independent, and then there is one way at most to split the prior
//! among them. The search picks faces signal by signal, and gives up a branch once no replies make each type's
//! signals its best.

use indexmap::IndexSet;
use rayon::prelude::*;

use super::condition::Piece;
use super::receiver::Receiver;
use super::{Sends, Signalling};
use crate::beliefs::region::{Mix, Point, Region, certain, support};
use crate::beliefs::subsets::{intersection, is_subset, subsets, union};
use selten_math::{Control, Error, Rational, Result};

/// The most ways to use one signal that the search lists.
pub const MAX_FACES: usize = 500_000;

/// A signal that is sent: by which types, and which replies are then best.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Use {
    pub signal: usize,
    pub types: Vec<usize>,
    pub replies: Vec<usize>,
}

/// An extreme strategy of the sender.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub sends: Sends,
    /// In the order of the signals.
    pub uses: Vec<Use>,
    /// The types' payoffs, then the reply to each sent signal.
    pub replies: Piece,
}

struct Face {
    label: Use,
    /// A basis of the weights on the types that lie in it.
    span: Vec<Mix>,
}

/// Independent vectors in echelon form, each followed by its coordinates in the vectors as they were given.
#[derive(Clone, Default)]
struct Span(Vec<(usize, Mix)>);

impl Span {
    /// What is left of a vector after taking out the span, followed by minus the coordinates of what was taken.
    fn reduce(&self, vector: &[Rational]) -> Vec<Rational> {
        let mut rest = vector.to_vec();
        rest.resize(2 * vector.len(), Rational::ZERO);
        for (pivot, row) in &self.0 {
            if !rest[*pivot].is_zero() {
                let factor = &rest[*pivot] / &row[*pivot];
                rest.iter_mut()
                    .zip(row.iter())
                    .filter(|(_, r)| !r.is_zero())
                    .for_each(|(x, r)| *x -= &factor * r);
            }
        }
        rest
    }

    /// Adds a vector, unless it is in the span already.
    fn add(&mut self, vector: &[Rational]) -> bool {
        let mut rest = self.reduce(vector);
        let Some(pivot) = rest[..vector.len()].iter().position(|x| !x.is_zero()) else {
            return false;
        };
        rest[vector.len() + self.0.len()] = Rational::ONE;
        self.0.push((pivot, rest.into()));
        true
    }

    fn coordinates(&self, vector: &[Rational]) -> Option<Vec<Rational>> {
        let rest = self.reduce(vector);
        let (left, taken) = rest.split_at(vector.len());
        left.iter()
            .all(Rational::is_zero)
            .then(|| taken.iter().map(|x| -x).collect())
    }
}

pub(super) struct Search<'a> {
    game: &'a Signalling,
    receivers: &'a [Receiver<'a>],
    pure: bool,
    /// The prior, but 1 for a type that chance never draws: it too must choose, though it sways no belief.
    mass: Vec<Rational>,
    /// What each type is sure of, however the receiver replies.
    floors: Vec<Rational>,
}

impl<'a> Search<'a> {
    pub fn new(game: &'a Signalling, receivers: &'a [Receiver<'a>], pure: bool) -> Search<'a> {
        let mass = game
            .types
            .iter()
            .map(|t| {
                if t.prior.is_zero() {
                    Rational::ONE
                } else {
                    t.prior.clone()
                }
            })
            .collect();
        let floor = |sender: usize| {
            let open = receivers
                .iter()
                .filter(|receiver| receiver.signal.sendings[sender].is_some());
            open.map(|receiver| receiver.range(sender).0)
                .max()
                .cloned()
                .unwrap_or_default()
        };
        Search {
            game,
            receivers,
            pure,
            mass,
            floors: (0..game.types.len()).map(floor).collect(),
        }
    }

    /// Adds to `found` the plans that are `wanted`, in a fixed order, even if it is then stopped.
    pub fn run(
        &self,
        wanted: &(impl Fn(&Plan) -> Result<bool> + Sync),
        found: &mut Vec<Plan>,
        control: &Control,
    ) -> Result<()> {
        let mut faces = Vec::new();
        for signal in 0..self.receivers.len() {
            faces.extend(self.faces(signal, control)?);
        }
        let done = std::sync::atomic::AtomicU64::new(0);
        let branch = |first: usize| {
            let mut walk = Walk {
                search: self,
                faces: &faces,
                chosen: Vec::new(),
                found: Vec::new(),
                wanted,
                control,
            };
            let ended = walk
                .choose(first, &Span::default(), &Region::origin())
                .and_then(|()| {
                    let done = done.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
                    control.report("ways to use a signal", done, Some(faces.len() as u64))
                });
            (walk.found, ended)
        };
        let branches: Vec<_> = (0..faces.len()).into_par_iter().map(branch).collect();
        let (plans, ends): (Vec<_>, Vec<_>) = branches.into_iter().unzip();
        found.extend(plans.into_iter().flatten());
        ends.into_iter().collect()
    }

    /// The replies that make these uses optimal among themselves.
    pub fn replies(&self, uses: &[Use], control: &Control) -> Result<Piece> {
        let uses: Vec<&Use> = uses.iter().collect();
        let region = (1..=uses.len()).try_fold(Region::origin(), |so_far, n| {
            self.extend(&so_far, &uses[..n], control)
        })?;
        Ok(self.with_payoffs(region, &uses))
    }

    /// Adds the reply to the last of the uses.
    fn extend(&self, region: &Region, uses: &[&Use], control: &Control) -> Result<Region> {
        let last = uses.len() - 1;
        let signal = |place: usize| &self.game.signals[uses[place].signal];
        let mut region = region.times(signal(last).replies, &uses[last].replies);
        for (own, other) in (0..last).flat_map(|earlier| [(last, earlier), (earlier, last)]) {
            for &sender in uses[own]
                .types
                .iter()
                .filter(|&&sender| signal(other).sendings[sender].is_some())
            {
                let worth = |place: usize, point: &Point| {
                    signal(place)
                        .worth(sender, &point[place])
                        .unwrap_or_default()
                };
                region.cut(|point| worth(own, point) - worth(other, point), control)?;
            }
            if region.is_empty() {
                break;
            }
        }
        Ok(region)
    }

    fn with_payoffs(&self, mut region: Region, uses: &[&Use]) -> Piece {
        region.prepend(|point| {
            let mut payoffs = vec![Rational::ZERO; self.game.types.len()];
            for (used, reply) in uses.iter().zip(point) {
                for &sender in &used.types {
                    payoffs[sender] = self.game.signals[used.signal]
                        .worth(sender, reply)
                        .unwrap_or_default();
                }
            }
            payoffs.into()
        });
        Piece {
            region,
            bounds: Vec::new(),
        }
    }

    /// Whether some of the replies give each of the types what it is sure of elsewhere.
    fn is_worthwhile(&self, signal: usize, types: &[usize], replies: &[usize]) -> bool {
        let payoffs = |sender| self.receivers[signal].payoffs(sender);
        types.iter().all(|&sender| {
            replies
                .iter()
                .any(|&reply| payoffs(sender)[reply] >= self.floors[sender])
        })
    }

    fn faces(&self, signal: usize, control: &Control) -> Result<Vec<Face>> {
        let receiver = &self.receivers[signal];
        let size = self.game.types.len();
        let willing = |sender: &usize| receiver.range(*sender).1 >= &self.floors[*sender];
        let senders = receiver
            .signal
            .senders()
            .map(|(sender, _)| sender)
            .filter(willing);
        let (unborn, real): (Vec<usize>, Vec<usize>) =
            senders.partition(|&t| self.game.types[t].prior.is_zero());
        let mut labels = if self.pure {
            self.pools(signal, &real, control)?
        } else {
            self.cells(signal, &real, control)?
        };
        labels.extend(
            receiver
                .mixable
                .iter()
                .map(|replies| (Vec::new(), replies.clone())),
        );
        if self.pure {
            let each = |(types, replies): (Vec<usize>, Vec<usize>)| {
                replies.into_iter().map(move |a| (types.clone(), vec![a]))
            };
            labels = labels.into_iter().flat_map(each).collect();
        }
        let mut faces = Vec::new();
        for (believed, replies) in labels {
            control.check()?;
            let mut span = Span::default();
            let inside = receiver
                .beliefs
                .iter()
                .filter(|b| is_subset(&b.types, &believed) && is_subset(&replies, &b.best));
            let basis: Vec<Mix> = match self.pure {
                true => believed
                    .iter()
                    .map(|&sender| certain(size, sender))
                    .collect(),
                false => inside
                    .filter(|belief| span.add(&belief.odds))
                    .map(|belief| belief.odds.clone())
                    .collect(),
            };
            for extra in subsets(&unborn) {
                let types = union(&believed, &extra);
                if !types.is_empty() && self.is_worthwhile(signal, &types, &replies) {
                    let span = basis
                        .iter()
                        .cloned()
                        .chain(extra.iter().map(|&t| certain(size, t)))
                        .collect();
                    faces.push(Face {
                        label: Use {
                            signal,
                            types,
                            replies: replies.clone(),
                        },
                        span,
                    });
                    within_limit(faces.len())?;
                }
            }
        }
        Ok(faces)
    }

    /// Each set of types that may send a signal together, with its best replies.
    fn pools(
        &self,
        signal: usize,
        senders: &[usize],
        control: &Control,
    ) -> Result<IndexSet<(Vec<usize>, Vec<usize>)>> {
        within_limit(
            1usize
                .checked_shl(senders.len() as u32)
                .unwrap_or(usize::MAX),
        )?;
        let pool = |types: Vec<usize>| {
            control.check()?;
            let mut weights = vec![Rational::ZERO; self.mass.len()];
            types
                .iter()
                .for_each(|&sender| weights[sender] = self.mass[sender].clone());
            Ok((types, self.game.signals[signal].best_replies(&weights)))
        };
        subsets(senders).skip(1).map(pool).collect()
    }

    /// The types and the best replies inside each face of the cells of beliefs.
    fn cells(
        &self,
        signal: usize,
        senders: &[usize],
        control: &Control,
    ) -> Result<IndexSet<(Vec<usize>, Vec<usize>)>> {
        let corners = self.receivers[signal]
            .beliefs
            .iter()
            .filter(|belief| is_subset(&belief.types, senders));
        let mut labels: IndexSet<_> = corners
            .clone()
            .map(|belief| (belief.types.clone(), belief.best.clone()))
            .collect();
        let mut next = 0;
        while let Some((types, replies)) = labels.get_index(next).cloned() {
            control.check()?;
            within_limit(labels.len())?;
            let joined = corners.clone().map(|belief| {
                (
                    union(&types, &belief.types),
                    intersection(&replies, &belief.best),
                )
            });
            labels.extend(
                joined.filter(|(types, replies)| self.is_worthwhile(signal, types, replies)),
            );
            next += 1;
        }
        Ok(labels)
    }

    /// The strategy with these coordinates, if it lies strictly inside each face.
    fn sends(&self, faces: &[&Face], coordinates: &[Rational]) -> Option<Sends> {
        let mut sends =
            vec![Mix::from(vec![Rational::ZERO; self.mass.len()]); self.game.signals.len()];
        let mut coordinates = coordinates.iter();
        for Face { label, span } in faces {
            let mut sent = vec![Rational::ZERO; self.mass.len()];
            for (vector, share) in span.iter().zip(&mut coordinates) {
                label.types.iter().for_each(|&sender| {
                    sent[sender] += share * &vector[sender] / &self.mass[sender]
                });
            }
            if sent.iter().any(Rational::is_negative) || support(&sent) != label.types {
                return None;
            }
            let fits = |belief: Mix| {
                self.game.signals[label.signal].best_replies(&belief) == label.replies
            };
            if !self.pure && !self.game.posterior(&sent).is_none_or(fits) {
                return None;
            }
            sends[label.signal] = sent.into();
        }
        Some(sends)
    }
}

fn within_limit(faces: usize) -> Result<()> {
    if faces <= MAX_FACES {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "the types can use one signal in more than {MAX_FACES} ways, which is the limit; try `one`"
    )))
}

struct Walk<'a, F> {
    search: &'a Search<'a>,
    faces: &'a [Face],
    chosen: Vec<&'a Face>,
    found: Vec<Plan>,
    wanted: &'a F,
    control: &'a Control,
}

impl<F: Fn(&Plan) -> Result<bool>> Walk<'_, F> {
    fn choose(&mut self, number: usize, span: &Span, region: &Region) -> Result<()> {
        let face = &self.faces[number];
        if span.0.len() + face.span.len() > self.search.mass.len() {
            return Ok(());
        }
        self.control.check()?;
        self.chosen.push(face);
        let ended = self.descend(face, span.clone(), region);
        self.chosen.pop();
        ended
    }

    fn descend(&mut self, face: &Face, mut span: Span, region: &Region) -> Result<()> {
        let search = self.search;
        if !face.span.iter().all(|vector| span.add(vector)) {
            return Ok(());
        }
        // Once the prior is in the span, a further signal could only be sent with probability 0.
        let sends = span
            .coordinates(&search.mass)
            .map(|coordinates| search.sends(&self.chosen, &coordinates));
        if matches!(sends, Some(None)) {
            return Ok(());
        }
        let uses: Vec<&Use> = self.chosen.iter().map(|face| &face.label).collect();
        let region = search.extend(region, &uses, self.control)?;
        if region.is_empty() {
            return Ok(());
        }
        let Some(sends) = sends.flatten() else {
            let later = self
                .faces
                .partition_point(|other| other.label.signal <= face.label.signal);
            return (later..self.faces.len())
                .try_for_each(|next| self.choose(next, &span, &region));
        };
        let plan = Plan {
            sends,
            replies: search.with_payoffs(region, &uses),
            uses: uses.into_iter().cloned().collect(),
        };
        if (self.wanted)(&plan)? {
            self.found.push(plan);
        }
        Ok(())
    }
}
