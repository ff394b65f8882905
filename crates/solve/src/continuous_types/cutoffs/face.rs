//! The faces of a layout: which runs of types are not empty, and which actions have positive odds.

use itertools::Itertools;

use super::layout::Layout;
use super::model::Role;
use selten_math::piecewise::POSITIVE;
use selten_math::polynomial::Multivariate;
use selten_math::systems::System;
use selten_math::{Error, Rational, Result};

/// The most faces of one layout, and the most places of which every subset is tried.
const MAX_FACES: usize = 5_000;
const MAX_PLACES: usize = 12;

/// By decision that has unknowns of its own: the places of its pattern that are used, if that is decided.
pub type Face = Vec<Option<Vec<usize>>>;

fn too_many() -> Error {
    Error::Limit(format!(
        "there are more than {MAX_FACES} ways to choose the actions that are used"
    ))
}

/// Lists the faces of a layout.
pub struct Faces<'a> {
    layout: &'a Layout<'a>,
    is_pure: bool,
    /// By decision, unless all move at once: the moves on each way to it, with their branches.
    paths: Vec<Vec<Vec<(usize, usize)>>>,
}

impl<'a> Faces<'a> {
    pub fn new(layout: &'a Layout<'a>, is_pure: bool) -> Faces<'a> {
        let game = layout.model.game;
        let in_turn = (0..game.decisions.len()).filter(|_| !game.is_simultaneous());
        Faces {
            paths: in_turn.map(|own| game.paths_to(own)).collect(),
            layout,
            is_pure,
        }
    }

    /// Whether actions that are used lead to a decision, if any are allowed at the `freed` ones.
    pub fn is_reached(&self, face: &Face, decision: usize, freed: &[usize]) -> bool {
        let layout = self.layout;
        let is_taken = |&(earlier, branch): &(usize, usize)| {
            let mut places = face[layout.sources[earlier]].iter().flatten();
            freed.contains(&earlier)
                || matches!(
                    layout.model.roles[earlier],
                    Role::Known(_) | Role::Number(_)
                )
                || places.any(|&place| layout.patterns[earlier][place] == branch)
        };
        let paths = self.paths.get(decision);
        paths.is_none_or(|paths| paths.iter().any(|path| path.iter().all(is_taken)))
    }

    /// Those that decide just the decisions that are reached. The fullest come first.
    pub fn on_the_path(&self) -> Result<Vec<Face>> {
        let blank = vec![None; self.layout.patterns.len()];
        self.extended(blank, &|face, decision| {
            self.is_reached(face, decision, &[])
        })
    }

    /// The ways to decide the rest. The simplest come first.
    pub fn off_the_path(&self, face: &Face) -> Result<Vec<Face>> {
        let mut faces = self.extended(face.clone(), &|_, _| true)?;
        faces.reverse();
        Ok(faces)
    }

    fn extended(&self, start: Face, is_due: &dyn Fn(&Face, usize) -> bool) -> Result<Vec<Face>> {
        let mut faces = Vec::new();
        let mut pending = vec![start];
        while let Some(face) = pending.pop() {
            let mut open = self.layout.movers().filter(|&own| face[own].is_none());
            let Some(decision) = open.find(|&own| is_due(&face, own)) else {
                faces.push(face);
                continue;
            };
            for places in self.supports(decision)? {
                let mut next = face.clone();
                next[decision] = Some(places);
                pending.extend((!self.has_synonyms(&next)).then_some(next));
            }
            if faces.len() + pending.len() > MAX_FACES {
                return Err(too_many());
            }
        }
        Ok(faces)
    }

    /// The sets of places that a decision may use. Cheap messages use all, since fewer are another layout.
    fn supports(&self, decision: usize) -> Result<Vec<Vec<usize>>> {
        let model = self.layout.model;
        let pattern = &self.layout.patterns[decision];
        let places = 0..pattern.len();
        if model.talks[decision].is_some() {
            return Ok(vec![places.collect()]);
        }
        if self.is_pure && matches!(model.roles[decision], Role::Odds) {
            return Ok(places.map(|place| vec![place]).collect());
        }
        if pattern.len() > MAX_PLACES {
            return Err(too_many());
        }
        let mut supports = Vec::from_iter(places.powerset().skip(1));
        supports.retain(|own| {
            own.windows(2)
                .all(|pair| pattern[pair[0]] != pattern[pair[1]])
        });
        Ok(supports)
    }

    /// Whether two cheap messages are sure to get the same replies.
    fn has_synonyms(&self, face: &Face) -> bool {
        let model = self.layout.model;
        let sure = |reply: usize| match (&model.roles[reply], face[reply].as_deref()) {
            (Role::Odds, Some(&[action])) => Some(action),
            _ => None,
        };
        model.talks.iter().flatten().any(|talk| {
            let first = talk.counterparts[1].iter().map(|pair| (pair.1, pair.1));
            let later = talk.counterparts[1..].iter().cloned();
            let replies = [first.collect()].into_iter().chain(later);
            let replies = replies.filter_map(|pairs: Vec<(usize, usize)>| {
                let by_counterpart = pairs.into_iter().sorted_by_key(|pair| pair.1);
                by_counterpart
                    .map(|pair| sure(pair.0))
                    .collect::<Option<Vec<_>>>()
            });
            !replies.into_iter().all_unique()
        })
    }
}

/// What a face says of the unknowns.
pub struct Confinement {
    /// By unknown: its value in those that stay free. Nothing if it is not decided.
    pub values: Vec<Option<Multivariate>>,
    /// Of those that stay free.
    pub region: System,
    first: usize,
}

impl Confinement {
    /// The types must be bounded. The movers who are `sure` suspect one type.
    pub fn new(layout: &Layout, face: &Face, sure: &[usize]) -> Confinement {
        let mut values = vec![None; layout.spans.len()];
        let mut region = System::default();
        let end = |end: &Option<Rational>| Multivariate::from(end.clone().unwrap_or_default());
        let mut ranging = Vec::from_iter(sure.iter().filter_map(|&own| layout.suspects[own]));
        for decision in layout.movers() {
            let own = layout.unknowns(decision);
            let Some((&last, others)) = face[decision].as_ref().and_then(|own| own.split_last())
            else {
                continue;
            };
            let free = Vec::from_iter(others.iter().map(|place| layout.unknown(own.start + place)));
            match &layout.model.roles[decision] {
                Role::Cutoffs(_) if own.is_empty() => {}
                Role::Cutoffs(_) => {
                    // A run that is empty ends where the one before it does.
                    let span = &layout.spans[own.start];
                    for (place, unknown) in own.enumerate() {
                        values[unknown] = Some(match others.iter().rposition(|&k| k <= place) {
                            _ if place >= last => end(&span.high),
                            Some(before) => free[before].clone(),
                            None => end(&span.low),
                        });
                    }
                    region = region.and(&Layout::rising(span, free));
                }
                Role::Odds => {
                    let rest = Multivariate::one() - free.iter().cloned().sum::<Multivariate>();
                    values[own.clone()].fill(Some(Multivariate::ZERO));
                    for (place, odds) in others.iter().zip(free).chain([(&last, rest)]) {
                        region = region.with(&odds, &POSITIVE);
                        values[own.start + place] = Some(odds);
                    }
                }
                _ => ranging.push(own.start),
            }
        }
        for unknown in ranging {
            let own = layout.unknown(unknown);
            let inside = Layout::rising(&layout.spans[unknown], vec![own.clone()]);
            region.nonnegative.extend(inside.positive);
            values[unknown] = Some(own);
        }
        Confinement {
            values,
            region,
            first: layout.variable(0),
        }
    }

    pub fn applied(&self, polynomial: &Multivariate) -> Multivariate {
        let mut result = polynomial.clone();
        for own in polynomial
            .variables()
            .into_iter()
            .filter(|&own| own >= self.first)
        {
            match &self.values[own - self.first] {
                Some(value) if *value != Multivariate::variable(own) => {
                    result = result.substitute(own, value);
                }
                _ => {}
            }
        }
        result
    }

    /// Whether it holds no unknown that is not decided.
    pub fn decides(&self, polynomial: &Multivariate) -> bool {
        let variables = polynomial.variables();
        let mut unknowns = variables
            .iter()
            .filter_map(|own| own.checked_sub(self.first));
        unknowns.all(|unknown| self.values[unknown].is_some())
    }
}
