//! Where nobody sees any draw, the draws only make the payoffs random. Their means make a game without draws.

use std::cmp::Ordering;

use super::{Choice, Walk, expectation};
use crate::continuous::{Continuous, Decision, Node, Range, Seen, variable};
use selten_math::piecewise::{MAX_PIECES, NONNEGATIVE, Piece, Regions};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_math::{Control, Error, Rational, Result};

pub struct Averaged {
    pub decisions: Vec<Decision>,
    /// In depth-first order.
    pub nodes: Vec<Node>,
    /// By node, one of the old nodes that it stands for. That of a leaf is a leaf.
    pub origins: Vec<usize>,
    /// By old decision, its new place unless it is a draw.
    pub places: Vec<Option<usize>>,
}

/// What is known on the way to a node.
#[derive(Clone, Default)]
struct Path {
    region: System,
    draws: Vec<usize>,
}

/// A term of one player's payoff, or past the last player, of the chance that the payoffs are undefined.
type Term = (usize, Piece);

struct Builder<'a> {
    game: &'a Continuous,
    regions: Regions<'a>,
    /// By old node, whether a player moves at it or under it.
    has_moves: Vec<bool>,
    built: Averaged,
}

impl Continuous {
    /// Nothing if somebody sees a draw, or if a draw decides who moves.
    pub fn averaged(&self, control: &Control) -> Result<Option<Averaged>> {
        let is_draw = |own: usize| self.decisions[own].law().is_some();
        let mut has_moves = vec![false; self.nodes.len()];
        for (place, node) in self.nodes.iter().enumerate().rev() {
            has_moves[place] = matches!(node, Node::Move(own, _) if !is_draw(*own))
                || node.children().into_iter().any(|child| has_moves[child]);
        }
        let mut used = Vec::from_iter(
            self.decisions
                .iter()
                .flat_map(Decision::ever_seen)
                .map(variable),
        );
        for (node, _) in self.nodes.iter().zip(&has_moves).filter(|own| *own.1) {
            match node {
                Node::Test(test, _) => used.extend(test.variables()),
                Node::Chance(children) => {
                    used.extend(children.iter().flat_map(|own| own.0.variables()))
                }
                _ => {}
            }
        }
        if self.draws().any(|own| used.contains(&variable(own))) {
            return Ok(None);
        }

        let mut places = vec![None; self.decisions.len()];
        for (new, old) in (0..places.len()).filter(|&own| !is_draw(own)).enumerate() {
            places[old] = Some(new);
        }
        let mut builder = Builder {
            game: self,
            regions: Regions::new(control),
            has_moves,
            built: Averaged {
                decisions: Vec::new(),
                nodes: Vec::new(),
                origins: Vec::new(),
                places,
            },
        };
        let moves = self.decisions.iter().filter(|own| own.law().is_none());
        builder.built.decisions = moves.map(|own| builder.decision(own)).collect();
        builder.copy(0, Path::default())?;
        Ok(Some(builder.built))
    }

    /// The game in which these draws are made, and then the nodes from `root` on, among which no player moves.
    fn ending(&self, draws: &[usize], root: usize) -> Continuous {
        let mut nodes = Vec::from_iter(
            (1..)
                .zip(draws)
                .map(|(next, &own)| Node::Move(own, vec![next])),
        );
        let mut last = root;
        while let Some(child) = self.nodes[last].children().into_iter().max() {
            last = child;
        }
        for node in &self.nodes[root..=last] {
            nodes.push(node.with_children(|child| child - root + draws.len()));
        }
        Continuous::new(self.players.clone(), self.decisions.clone(), nodes)
    }
}

impl Node {
    fn with_children(&self, place: impl Fn(usize) -> usize) -> Node {
        match self {
            Node::Chance(children) => Node::Chance(
                children
                    .iter()
                    .map(|(odds, child)| (odds.clone(), place(*child)))
                    .collect(),
            ),
            Node::Move(own, children) => {
                Node::Move(*own, children.iter().map(|&own| place(own)).collect())
            }
            Node::Test(test, children) => Node::Test(test.clone(), children.map(place)),
            other => other.clone(),
        }
    }
}

impl Builder<'_> {
    fn new_variable(&self, old: usize) -> usize {
        let place = old.checked_sub(1).and_then(|own| self.built.places[own]);
        place.map_or(old, variable)
    }

    fn formula(&self, old: &Formula) -> Formula {
        old.renamed(&|own| self.new_variable(own))
    }

    /// The order of the variables is kept, so a monic test stays so.
    fn test(&self, old: &Multivariate) -> Multivariate {
        old.renamed(&|own| self.new_variable(own))
    }

    fn decision(&self, old: &Decision) -> Decision {
        let place = |own: usize| self.new_variable(variable(own)) - 1;
        let places = |list: &Vec<usize>| Vec::from_iter(list.iter().map(|&own| place(own)));
        let mut new = old.clone();
        if let Range::Interval(low, high) = &old.range {
            new.range = Range::Interval(
                self.formula(low),
                high.as_ref().map(|own| self.formula(own)),
            );
        }
        for seen in &mut new.seen {
            if let Seen::Number(earlier) = seen {
                *earlier = place(*earlier);
            }
        }
        for (test, _) in &mut new.conditions {
            *test = self.test(test);
        }
        new.observed = places(&old.observed);
        new.also_seen = old.also_seen.iter().map(places).collect();
        new
    }

    fn add(&mut self, node: Node, origin: usize) -> Result<usize> {
        if self.built.nodes.len() > MAX_PIECES {
            return Err(Error::Limit(
                "the expected payoffs have too many pieces".into(),
            ));
        }
        self.built.nodes.push(node);
        self.built.origins.push(origin);
        Ok(self.built.nodes.len() - 1)
    }

    /// The new place of an old node.
    fn copy(&mut self, old: usize, mut path: Path) -> Result<usize> {
        if !self.has_moves[old] {
            return self.average(old, &path);
        }
        let mut node = self.game.nodes[old].clone();
        let mut regions = vec![path.region.clone(); node.children().len()];
        match &mut node {
            Node::Move(own, children) => {
                let Some(new) = self.built.places[*own] else {
                    path.draws.push(*own);
                    return self.copy(children[0], path);
                };
                let chosen = Formula::variable(variable(*own));
                let margins = self.game.decisions[*own].margins(&chosen, &|_| None)?;
                for side in margins.iter().filter_map(Formula::as_multivariate) {
                    regions[0] = regions[0].clone().with(side, &NONNEGATIVE);
                }
                *own = new;
            }
            Node::Test(test, _) => {
                for (region, sign) in regions.iter_mut().zip(SIGNS) {
                    region.require(test, sign);
                }
                *test = self.test(test);
            }
            Node::Chance(children) => {
                for (odds, _) in children {
                    *odds = self.formula(odds);
                }
            }
            Node::Leaf(_) | Node::Undefined => {}
        }

        // A node is numbered before its children, so its place is held meanwhile.
        let place = self.add(Node::Undefined, old)?;
        let mut children = Vec::new();
        for (child, region) in node.children().into_iter().zip(regions) {
            let draws = path.draws.clone();
            children.push((child, self.copy(child, Path { region, draws })?));
        }
        let new_place = |child: usize| {
            children
                .iter()
                .find(|own| own.0 == child)
                .map_or(0, |own| own.1)
        };
        self.built.nodes[place] = node.with_children(new_place);
        Ok(place)
    }

    /// The tests and leaves of the means from a node on, after which no player moves.
    fn average(&mut self, root: usize, path: &Path) -> Result<usize> {
        let mut nodes = self.game.nodes[root..].iter();
        let leaf = nodes.position(|node| matches!(node, Node::Leaf(_)));
        if matches!(self.game.nodes[root], Node::Undefined) {
            return self.add(Node::Undefined, root);
        }
        let ending = self.game.ending(&path.draws, root);
        let mut walk = Walk::new(&ending, self.regions.control);
        walk.start = path.region.clone();
        let plays = walk.plays(&|own| Choice::Free(variable(own)))?;

        let players = self.game.players.len();
        let mut terms = Vec::new();
        for player in 0..=players {
            let valued = plays.iter().map(|play| match player < players {
                true => (play, play.payoff(player)),
                false => (
                    play,
                    Rational::from(usize::from(play.payoffs.is_none())).into(),
                ),
            });
            let mean = expectation(valued, &[], &[], &walk.regions)?;
            terms.extend(mean.pieces.into_iter().map(|piece| (player, piece)));
        }
        self.cases(&path.region, &terms, root + leaf.unwrap_or(0))
    }

    /// Tests one condition after another, until each term holds on all of a region or on none of it.
    fn cases(&mut self, region: &System, terms: &[Term], origin: usize) -> Result<usize> {
        let mut open = Vec::new();
        let mut question = None;
        for (player, piece) in terms {
            if self.regions.meet(region, &piece.region)?.is_none() {
                continue;
            }
            let rest = self.regions.unimplied(&piece.region, region)?;
            question = question.or(rest.sides().next().map(Multivariate::monic));
            let value = piece.value.clone();
            open.push((
                *player,
                Piece {
                    region: rest,
                    value,
                },
            ));
        }

        let Some(test) = question else {
            let mut sums = vec![Formula::from(Rational::ZERO); self.game.players.len() + 1];
            for (player, piece) in &open {
                sums[*player] += &self.formula(&piece.value);
            }
            let is_defined = sums.pop().is_some_and(|lost| lost.is_zero());
            return self.add(
                if is_defined {
                    Node::Leaf(sums)
                } else {
                    Node::Undefined
                },
                origin,
            );
        };
        let place = self.add(Node::Undefined, origin)?;
        let mut children = [0; 3];
        for (child, sign) in children.iter_mut().zip(SIGNS) {
            let part = region.clone().with(&test, &(sign..=sign));
            *child = match self.regions.is_empty(&part)? {
                true => self.add(Node::Undefined, origin)?,
                false => self.cases(&part, &open, origin)?,
            };
        }
        self.built.nodes[place] = Node::Test(self.test(&test), children);
        Ok(place)
    }
}

const SIGNS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];
