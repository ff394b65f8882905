//! A symmetric sealed-bid game: each player has an independent type and makes one bid, and the rules compare the bids
//! only with each other and with numbers.
//!
//! It is a view of a continuous game. A payoff is read off the tree at sample bids, which stand for all that lie in the
//! same order. It is written for the first player, with the rivals as the other players in the order of their types.

mod bidding;
mod ranks;

pub(super) use bidding::expected;
pub use bidding::{Bidding, Pool};
pub use ranks::{Band, Layout, Stand, value_at};

use std::cell::RefCell;
use std::cmp::Ordering::{self, Greater, Less};
use std::collections::BTreeMap;

use itertools::Itertools;

use crate::auction::Distribution;
use crate::continuous::{Continuous, Node, PARAMETER, Seen, variable};
use selten_math::polynomial::{Formula, Monomial, Multivariate};
use selten_math::{Control, Error, Rational, Result};

/// The most bidders. Every order of them is compared.
pub const MAX_BIDDERS: usize = 6;

/// A variable that stands for nothing in the game.
pub const FREE: usize = PARAMETER;

pub struct SealedBid<'a> {
    pub game: &'a Continuous,
    pub distribution: &'a Distribution,
    /// By player.
    pub decisions: Vec<usize>,
    /// The variables of the types, by player.
    pub types: Vec<usize>,
    /// In order: the ends of the interval, and the numbers in it that a bid is compared with.
    pub marks: Vec<Rational>,
    has_top: bool,
    /// Payoffs are defined if each of these is positive for everyone. They are written for the first player.
    domain: Vec<Multivariate>,
    /// The tests that only tell where payoffs are defined, each with the sign that it has there.
    guards: Vec<(&'a Multivariate, Ordering)>,
    known: RefCell<BTreeMap<Vec<Rational>, Formula>>,
    pub control: &'a Control,
}

/// The bids between two marks that follow each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    pub low: Rational,
    pub high: Option<Rational>,
}

impl Zone {
    /// A sample bid, so many eighths of the way up.
    pub fn place(&self, eighths: i64) -> Rational {
        let width = self.high.as_ref().map(|high| high - &self.low);
        &self.low + width.unwrap_or(Rational::ONE) * Rational::new(eighths, 8)
    }
}

fn not_symmetric() -> Error {
    Error::Limit("the rules do not treat the bidders alike".into())
}

impl<'a> SealedBid<'a> {
    /// Nothing unless the game has this form. Whether the payoffs are symmetric shows only when they are read.
    pub fn new(game: &'a Continuous, control: &'a Control) -> Option<SealedBid<'a>> {
        let players = game.players.len();
        if !(2..=MAX_BIDDERS).contains(&players) || game.decisions.len() != 2 * players {
            return None;
        }
        let mut decisions = Vec::new();
        let mut draws = Vec::new();
        for player in 0..players {
            let decision = game.decisions_of(player).exactly_one().ok()?;
            let own = &game.decisions[decision];
            let [Seen::Number(draw)] = own.seen[..] else {
                return None;
            };
            if !own.conditions.is_empty() || !own.also_seen.is_empty() {
                return None;
            }
            decisions.push(decision);
            draws.push(draw);
        }
        let range = |own: &usize| &game.decisions[*own].range;
        let mut laws = draws.iter().map(|&own| game.decisions[own].law());
        let distribution = laws.clone().next()??.as_fixed()?;
        let are_alike = laws.all_equal() && decisions.iter().map(range).all_equal();
        if !(are_alike && draws.iter().all_unique()) {
            return None;
        }

        let (low, high) = game.decisions[decisions[0]].constant_interval()?;
        let mut view = SealedBid {
            game,
            distribution,
            decisions,
            types: draws.into_iter().map(variable).collect(),
            has_top: high.is_some(),
            marks: [low.clone()].into_iter().chain(high.clone()).collect(),
            domain: Vec::new(),
            guards: Vec::new(),
            known: RefCell::default(),
            control,
        };
        let mut compares_bids = false;
        for node in &game.nodes {
            if let Node::Test(test, children) = node {
                compares_bids |= view.note(test, children)?;
            }
        }
        let is_allowed = |own: &Rational| *own >= low && high.as_ref().is_none_or(|top| own <= top);
        view.marks.retain(is_allowed);
        view.marks.sort();
        view.marks.dedup();
        compares_bids.then_some(view)
    }

    /// Takes in a test, and says whether it compares two bids. Nothing if it has no place in such a game.
    fn note(&mut self, test: &'a Multivariate, children: &[usize; 3]) -> Option<bool> {
        let variables = test.variables();
        let is_bid = |own: &usize| self.decisions.iter().any(|&k| variable(k) == *own);
        if test.degree() == 1 && variables.iter().all(is_bid) {
            let slope = |own: usize| test.coefficient(&Monomial::power(own, 1));
            let level = test.fix(&|_| Some(Rational::ZERO)).as_constant()?;
            match variables[..] {
                [only] => {
                    self.marks.push(-level / slope(only));
                    return Some(false);
                }
                [a, b] if level.is_zero() && slope(a) == -slope(b) => return Some(true),
                _ => {}
            }
        }

        let is_undefined = |child: usize| matches!(self.game.nodes[child], Node::Undefined);
        let sign = match (is_undefined(children[0]), is_undefined(children[2])) {
            (true, false) => Greater,
            (false, true) => Less,
            _ => return None,
        };
        let owns =
            |player: usize, own: &usize| [self.types[player], self.bid(player)].contains(own);
        let mut players = 0..self.players();
        let owner = players.find(|&player| variables.iter().all(|own| owns(player, own)))?;
        let side = test.renamed(&|own| self.moved(own, &|player| (player == owner).then_some(0)));
        let side = if sign == Greater { side } else { -side };
        if !self.guards.contains(&(test, sign)) {
            self.guards.push((test, sign));
            self.domain.push(side);
        }
        Some(false)
    }

    pub fn players(&self) -> usize {
        self.decisions.len()
    }

    /// The variable of a player's bid.
    pub fn bid(&self, player: usize) -> usize {
        variable(self.decisions[player])
    }

    /// The variable that takes the place of one, when players take each other's places.
    fn moved(&self, own: usize, place: &dyn Fn(usize) -> Option<usize>) -> usize {
        for player in 0..self.players() {
            match place(player) {
                Some(new) if own == self.types[player] => return self.types[new],
                Some(new) if own == self.bid(player) => return self.bid(new),
                _ => {}
            }
        }
        own
    }

    /// What must be positive for the payoffs to be defined, if the first player makes this bid.
    pub fn margins(&self, bid: &Formula) -> Result<Vec<Formula>> {
        let sides = self.domain.iter().cloned().map(Formula::from);
        sides
            .map(|side| side.substitute(self.bid(0), bid))
            .collect()
    }

    /// Whether the first player's type and bid leave the payoffs defined.
    pub fn is_defined_at(&self, point: &[f64]) -> bool {
        self.domain.iter().all(|side| side.at_f64(point) >= -1e-9)
    }

    pub fn zones(&self) -> Vec<Zone> {
        let mut zones = Vec::new();
        for (place, low) in self.marks.iter().enumerate() {
            let high = self.marks.get(place + 1).cloned();
            if high.is_some() || !self.has_top {
                let low = low.clone();
                zones.push(Zone { low, high });
            }
        }
        zones
    }

    /// The highest bid that is allowed, or else the lowest.
    pub fn extreme(&self, is_highest: bool) -> Option<&Rational> {
        match is_highest {
            true => self.marks.last().filter(|_| self.has_top),
            false => self.marks.first(),
        }
    }

    /// The first player's payoff where the bids lie as these do. It is a limit unless everybody would get the same.
    pub fn payoff(&self, places: &[Rational]) -> Result<Formula> {
        if let Some(known) = self.known.borrow().get(places) {
            return Ok(known.clone());
        }
        let mut common = None;
        for seats in (0..self.players()).permutations(self.players()) {
            self.control.check()?;
            let own = self.payoff_in_seats(places, &seats)?;
            if *common.get_or_insert_with(|| own.clone()) != own {
                return Err(not_symmetric());
            }
        }
        let common = common.ok_or_else(not_symmetric)?;
        let mut known = self.known.borrow_mut();
        Ok(known.entry(places.to_vec()).or_insert(common).clone())
    }

    /// `seats` says which player makes each of the bids.
    fn payoff_in_seats(&self, places: &[Rational], seats: &[usize]) -> Result<Formula> {
        let mut point = vec![Rational::ZERO; self.game.spare_variable()];
        for (place, &player) in places.iter().zip(seats) {
            point[self.bid(player)] = place.clone();
        }
        let leaves = self.game.leaves(0, &|_| 0, &mut |test| {
            let guard = self.guards.iter().find(|guard| guard.0 == test);
            Ok(guard.map_or_else(|| test.at(&point).sign(), |guard| guard.1))
        })?;
        let leaves = leaves.ok_or_else(|| Error::Limit("some bids have no payoffs".into()))?;
        let seat = |player: usize| seats.iter().position(|&own| own == player);

        // Bids at a mark may tie, and then either may stand in the payoff.
        let is_at_mark = |own: usize| {
            (0..self.players()).any(|k| self.bid(k) == own) && self.marks.contains(&point[own])
        };
        let mark = |own: usize| is_at_mark(own).then(|| point[own].clone().into());
        let payoff = self.game.payoff(&leaves, seats[0]).compose(&mark)?;
        Ok(payoff.renamed(&|own| self.moved(own, &seat)))
    }
}
