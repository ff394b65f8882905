//! The set of equilibria of any kind of game: its corners, the pieces that they span, its connected components, and
//! whether it is known to be the whole set.

mod completeness;
mod components;
mod piece;
mod region;

use rayon::prelude::*;
use selten_math::systems::{self, Point};
use selten_math::{Control, Error, Result};
use selten_verify::Checked;
use std::hash::Hash;

pub use completeness::{Completeness, Reason};
pub use components::{Components, Links, number_distinct};
pub use piece::{Piece, Shape, maximal};
pub use region::{Region, Span};

/// What every solver that lists equilibria returns. Each corner has passed the checker of its kind of game.
pub type EquilibriumSet<Profile> = ProfileSet<Checked<Profile>>;

/// A set of profiles. A search holds its candidates in one, until the check makes that an [`EquilibriumSet`].
#[derive(Clone, Debug)]
pub struct ProfileSet<Corner> {
    /// Every isolated member, and every corner of a piece.
    pub corners: Vec<Corner>,
    /// The maximal continua, as far as their shapes are known.
    pub pieces: Vec<Piece>,
    pub components: Components,
    pub completeness: Completeness,
    /// There is a continuum that neither the pieces nor the components show.
    pub hides_continuum: bool,
}

impl<Corner> Default for ProfileSet<Corner> {
    fn default() -> Self {
        ProfileSet::isolated(Vec::new())
    }
}

impl From<systems::Components> for ProfileSet<Point> {
    fn from(found: systems::Components) -> Self {
        let pieces = found
            .continua
            .into_iter()
            .map(|(conditions, corners)| Piece {
                corners,
                shape: Shape::Conditions(conditions),
            });
        ProfileSet {
            pieces: pieces.collect(),
            ..ProfileSet::connected(found.points, Components::labelled(found.labels))
        }
    }
}

impl<Corner> ProfileSet<Corner> {
    /// Corners that are connected in this way, by continua of unknown shape.
    pub fn connected(corners: Vec<Corner>, components: Components) -> Self {
        ProfileSet {
            corners,
            pieces: Vec::new(),
            components,
            completeness: Completeness::Complete,
            hides_continuum: false,
        }
    }

    /// A finite set.
    pub fn isolated(corners: Vec<Corner>) -> Self {
        let components = Components::isolated(corners.len());
        ProfileSet::connected(corners, components)
    }

    /// The union of the corners and of pieces that touch only at corners.
    pub fn spanned(corners: Vec<Corner>, pieces: Vec<Piece>) -> Self {
        if pieces.is_empty() {
            return ProfileSet::isolated(corners);
        }
        let groups = pieces.iter().map(|piece| &piece.corners[..]);
        let components = Components::joining(corners.len(), groups);
        ProfileSet {
            pieces,
            ..ProfileSet::connected(corners, components)
        }
    }

    /// The answer to a call that asked for one.
    pub fn one(corner: Corner) -> Self {
        ProfileSet::isolated(vec![corner]).with_completeness(Reason::OneAsked)
    }

    pub fn with_completeness(mut self, completeness: impl Into<Completeness>) -> Self {
        self.completeness = completeness.into();
        self
    }

    pub fn is_complete(&self) -> bool {
        self.completeness.is_complete()
    }

    /// Whether the corners are all the members.
    pub fn is_finite(&self) -> bool {
        self.components.count() == self.corners.len()
            && self.pieces.is_empty()
            && !self.hides_continuum
    }

    /// Whether it is known as a union of polytopes.
    pub fn is_polyhedral(&self) -> bool {
        !self.pieces.iter().any(Piece::is_curved)
            && self.completeness.reason() != Some(&Reason::Curved)
    }

    /// Gives each piece whose conditions are linear as the hull of its corners.
    pub fn span_linear_pieces(&mut self) {
        for piece in self.pieces.iter_mut().filter(|piece| !piece.is_curved()) {
            piece.shape = Shape::Convex;
        }
    }

    pub fn component_of(&self, piece: &Piece) -> usize {
        self.components.of(piece.corners[0])
    }

    /// The places of the corners that lie in no piece.
    pub fn lone_corners(&self) -> impl Iterator<Item = usize> + use<Corner> {
        let mut is_lone = vec![true; self.corners.len()];
        for piece in &self.pieces {
            for &corner in &piece.corners {
                is_lone[corner] = false;
            }
        }
        (0..is_lone.len()).filter(move |&corner| is_lone[corner])
    }

    /// Puts the pieces of each component together, and leaves their order alone otherwise.
    pub fn group_pieces(mut self) -> Self {
        let components = &self.components;
        self.pieces
            .sort_by_key(|piece| components.of(piece.corners[0]));
        self
    }

    /// Adds the components of another set.
    pub fn append(&mut self, more: Self) {
        let offset = self.corners.len();
        let places = Vec::from_iter((offset..offset + more.corners.len()).map(Some));
        for piece in more.pieces {
            self.pieces.extend(piece.moved(&places));
        }

        let mut labels = self.components.by_corner().to_vec();
        for component in more.components.by_corner() {
            labels.push(self.components.count() + component);
        }
        self.components = Components::labelled(labels);
        self.corners.extend(more.corners);
    }

    /// Keeps the corners at these places, in this order. Those that were in one component stay so.
    pub fn select(&mut self, order: &[usize]) {
        let mut places = vec![None; self.corners.len()];
        for (place, &corner) in order.iter().enumerate() {
            places[corner] = Some(place);
        }
        self.rearrange(order, &places);
    }

    /// Keeps the corners that are marked.
    pub fn retain(&mut self, is_kept: &[bool]) {
        let order = Vec::from_iter((0..is_kept.len()).filter(|&corner| is_kept[corner]));
        self.select(&order);
    }

    /// Keeps the first corner alone, as the answer to a call that asked for one.
    pub fn keep_first(&mut self) {
        if self.corners.is_empty() {
            return;
        }
        self.corners.truncate(1);
        self.pieces.clear();
        self.components = Components::isolated(1);
        self.completeness = Reason::OneAsked.into();
    }

    /// Keeps the first of the corners with equal keys, in the place of them all.
    pub fn merge_by<Key: Hash + Eq>(&mut self, key: impl Fn(&Corner) -> Key) {
        let (_, numbers) = number_distinct(self.corners.iter().map(key));

        // A merged corner joins the components of all that it stands for.
        let mut firsts = Vec::new();
        let mut links = Links::new(self.components.count());
        for (corner, &number) in numbers.iter().enumerate() {
            if number == firsts.len() {
                firsts.push(corner);
            }
            links.join(
                self.components.of(corner),
                self.components.of(firsts[number]),
            );
        }
        let merged = links.components();
        let labels = self
            .components
            .by_corner()
            .iter()
            .map(|&old| merged.of(old));
        self.components = Components::labelled(labels);

        let places = Vec::from_iter(numbers.into_iter().map(Some));
        self.rearrange(&firsts, &places);
        self.pieces
            .dedup_by(|a, b| a.corners == b.corners && !a.is_curved() && !b.is_curved());
    }

    /// `order` gives the old place of each new corner, and `places` the new place of each old one.
    fn rearrange(&mut self, order: &[usize], places: &[Option<usize>]) {
        let mut old = Vec::from_iter(self.corners.drain(..).map(Some));
        self.corners = order
            .iter()
            .filter_map(|&corner| old[corner].take())
            .collect();
        let labels = order.iter().map(|&corner| self.components.of(corner));
        self.components = Components::labelled(labels);

        let pieces = self
            .pieces
            .drain(..)
            .filter_map(|piece| piece.moved(places));
        self.pieces = pieces.collect();
        self.pieces.sort_by(|a, b| a.corners.cmp(&b.corners));
    }

    /// The same set, with each corner in another form.
    pub fn map<Other>(self, convert: impl FnMut(Corner) -> Other) -> ProfileSet<Other> {
        let (corners, shape) = self.take_corners();
        shape.with_corners(corners.into_iter().map(convert).collect())
    }

    pub fn try_map<Other>(
        self,
        convert: impl FnMut(Corner) -> Result<Other>,
    ) -> Result<ProfileSet<Other>> {
        let (corners, shape) = self.take_corners();
        let converted = corners.into_iter().map(convert).collect::<Result<_>>()?;
        Ok(shape.with_corners(converted))
    }

    /// Passes every corner through its checker, on all threads. Those for which the time does not suffice are dropped.
    pub fn checked<Profile: Send>(
        self,
        control: &Control,
        check: impl Fn(Corner, &Control) -> Result<Checked<Profile>> + Sync,
    ) -> Result<EquilibriumSet<Profile>>
    where
        Corner: Send,
    {
        let control = if self.completeness.is_stopped() {
            control.with_grace()
        } else {
            control.clone()
        };
        let in_time = |corner| match control.check().and_then(|()| check(corner, &control)) {
            Err(Error::Stopped) => Ok(None),
            verdict => verdict.map(Some),
        };

        // A lone corner is not worth starting the threads for.
        let (corners, mut shape) = self.take_corners();
        let verdicts: Vec<Option<Checked<Profile>>> = if corners.len() > 1 {
            corners
                .into_par_iter()
                .map(in_time)
                .collect::<Result<_>>()?
        } else {
            corners.into_iter().map(in_time).collect::<Result<_>>()?
        };

        let is_kept = Vec::from_iter(verdicts.iter().map(Option::is_some));
        if is_kept.contains(&false) {
            shape.completeness.note(Reason::Stopped);
            shape.retain(&is_kept);
        }
        Ok(shape.with_corners(verdicts.into_iter().flatten().collect()))
    }

    fn take_corners(mut self) -> (Vec<Corner>, ProfileSet<()>) {
        let corners = std::mem::take(&mut self.corners);
        let shape = self.with_corners(vec![(); corners.len()]);
        (corners, shape)
    }

    /// `corners` take the places of the present ones.
    pub(crate) fn with_corners<Other>(self, corners: Vec<Other>) -> ProfileSet<Other> {
        ProfileSet {
            corners,
            pieces: self.pieces,
            components: self.components,
            completeness: self.completeness,
            hides_continuum: self.hides_continuum,
        }
    }
}
