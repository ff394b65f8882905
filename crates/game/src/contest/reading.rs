//! Proves that a continuous game is a contest, by going through the pieces of its payoffs.

use std::cmp::Ordering;

use super::ranking::Ranking;
use super::{Actions, Contest, OWN, Part, RIVAL, Standing};
use crate::continuous::{Continuous, Node, variable};
use rustc_hash::FxHashMap;
use selten_math::algebraic::Stretch;
use selten_math::polynomial::{Formula, Multivariate, Polynomial};
use selten_math::{Control, Real, Result};

/// The most pieces that are gone through.
const MAX_PIECES: usize = 200_000;

enum Test {
    /// The first player's action less the second's.
    Order(usize, usize),
    /// A polynomial in one player's action.
    Level(usize, Polynomial),
}

struct Reader<'a> {
    game: &'a Continuous,
    /// By player, the variable of their action.
    variables: Vec<usize>,
    tests: FxHashMap<&'a Multivariate, Test>,
    parts: Vec<Part>,
    /// By part and rank: whether a piece has told the payoff.
    is_told: Vec<Vec<bool>>,
}

impl Contest {
    /// Nothing unless the game is proved to be one.
    pub fn of(game: &Continuous, control: &Control) -> Result<Option<Contest>> {
        let Some(mut reader) = Reader::new(game) else {
            return Ok(None);
        };
        if !(reader.cut_interval(control)? && reader.read_pieces(control)?) {
            return Ok(None);
        }
        let name = &game.decisions[0].name;
        let contest = Contest {
            players: game.players.len(),
            name: name.split('[').next().unwrap_or(name).into(),
            exponent: 1,
            parts: reader.parts,
        };
        let payoffs = contest.stretches().flat_map(|(_, part)| &part.payoffs);
        let is_defined = payoffs.filter(|payoff| payoff.is_none()).count() == 0;
        Ok(is_defined.then_some(contest))
    }
}

impl<'a> Reader<'a> {
    /// Each player has to move once, having seen nothing, in the same interval.
    fn new(game: &'a Continuous) -> Option<Reader<'a>> {
        let players = game.players.len();
        let interval = game.decisions.first()?.constant_interval()?;
        let mut decisions = game.decisions.iter();
        let is_alike = decisions
            .all(|own| own.seen.is_empty() && own.constant_interval().as_ref() == Some(&interval));
        if players < 2 || game.decisions.len() != players || !is_alike {
            return None;
        }
        let variables = (0..players).map(|player| game.decisions_of(player).next().map(variable));
        let mut reader = Reader {
            game,
            variables: variables.collect::<Option<_>>()?,
            tests: FxHashMap::default(),
            parts: Vec::new(),
            is_told: Vec::new(),
        };
        for node in &game.nodes {
            if let Node::Test(test, _) = node {
                let kind = reader.kind_of(test)?;
                reader.tests.insert(test, kind);
            }
        }
        Some(reader)
    }

    fn player(&self, variable: usize) -> Option<usize> {
        self.variables.iter().position(|&own| own == variable)
    }

    fn kind_of(&self, test: &Multivariate) -> Option<Test> {
        match test.variables()[..] {
            [only] => Some(Test::Level(self.player(only)?, test.as_polynomial(only)?)),
            [a, b] => [(a, b), (b, a)].into_iter().find_map(|(a, b)| {
                let is_order = *test == Multivariate::variable(a) - Multivariate::variable(b);
                is_order.then_some(Test::Order(self.player(a)?, self.player(b)?))
            }),
            _ => None,
        }
    }

    /// Cuts the interval at the roots of the tests. It is false if one is irrational, or the interval is a point.
    fn cut_interval(&mut self, control: &Control) -> Result<bool> {
        let (low, high) = self.game.decisions[0]
            .constant_interval()
            .unwrap_or_default();
        if high.as_ref() == Some(&low) {
            return Ok(false);
        }
        let interval = Stretch {
            low: low.into(),
            high: high.clone().map(Real::from),
        };
        let levels = self.tests.values().filter_map(|test| match test {
            Test::Level(_, polynomial) => Some(polynomial),
            Test::Order(..) => None,
        });
        let cuts = interval.roots_of_all(levels, control)?;

        let mut parts = Vec::new();
        for stretch in interval.cut_at(&cuts) {
            let Some(point) = stretch.low.as_rational() else {
                return Ok(false);
            };
            parts.push(Actions::Point(point.clone()));
            parts.push(Actions::Stretch(stretch));
        }
        parts.extend(high.map(Actions::Point));
        let players = self.variables.len();
        self.is_told = vec![vec![false; players]; parts.len()];
        self.parts = Vec::from_iter(parts.into_iter().map(|actions| Part {
            actions,
            payoffs: vec![None; players],
            standings: Vec::new(),
        }));
        Ok(true)
    }

    /// It is false if two pieces pay differently for the same action and rank.
    fn read_pieces(&mut self, control: &Control) -> Result<bool> {
        let mut pending = vec![Vec::<(Multivariate, Ordering)>::new()];
        for _ in 0..MAX_PIECES {
            control.check()?;
            let Some(mut signs) = pending.pop() else {
                return Ok(true);
            };
            let leaves = self
                .game
                .leaves_of_piece(0, &|_| 0, &mut signs, &mut pending)?;
            let Some(ranking) = self.ranking(&signs) else {
                continue;
            };
            for player in 0..self.variables.len() {
                let payoff = leaves.as_ref().map(|own| self.game.payoff(own, player));
                if !self.note(&ranking, player, payoff.as_ref()) {
                    return Ok(false);
                }
            }
        }
        Ok(false)
    }

    /// What a piece pays a player, in each part. It is false if another piece disagrees.
    fn note(&mut self, ranking: &Ranking, player: usize, payoff: Option<&Formula>) -> bool {
        (0..self.parts.len()).all(|part| {
            self.note_standing(ranking, player, part, payoff);
            self.note_payoff(ranking, player, part, payoff)
        })
    }

    /// Nothing if the signs contradict each other.
    fn ranking(&self, signs: &[(Multivariate, Ordering)]) -> Option<Ranking> {
        let mut ranking = Ranking::new(self.variables.len(), self.parts.len());
        for (test, sign) in signs {
            match &self.tests[test] {
                Test::Order(first, second) => ranking.require(*first, *second, *sign),
                Test::Level(player, polynomial) => {
                    for (part, may_lie) in self.parts.iter().zip(&mut ranking.may_lie[*player]) {
                        let sample = match &part.actions {
                            Actions::Point(point) => point.clone(),
                            Actions::Stretch(stretch) => stretch.inner_point()?,
                        };
                        *may_lie &= polynomial.sign_at(&sample) == *sign;
                    }
                }
            }
        }
        ranking.close().then_some(ranking)
    }

    /// With `OWN` and `RIVAL` for its variables, and a point's own action put in. Nothing if it has others.
    fn in_own_terms(&self, payoff: &Formula, player: usize, part: usize) -> Option<Formula> {
        let own = self.variables[player];
        let payoff = match &self.parts[part].actions {
            Actions::Point(point) => payoff.fix(&|k| (k == own).then(|| point.clone()))?,
            Actions::Stretch(_) => payoff.clone(),
        };
        let is_allowed =
            |k: usize| k == own || (self.variables.len() == 2 && self.player(k).is_some());
        let payoff = payoff
            .variables()
            .into_iter()
            .all(is_allowed)
            .then_some(payoff)?;
        Some(payoff.renamed(&|k| if k == own { OWN } else { RIVAL }))
    }

    /// For every rank that the piece allows. It is false if another piece disagrees.
    fn note_payoff(
        &mut self,
        ranking: &Ranking,
        player: usize,
        part: usize,
        payoff: Option<&Formula>,
    ) -> bool {
        let orders = ranking.seen_from(player, part, false);
        let Some(orders) = orders.filter(|_| !ranking.has_ties()) else {
            return true;
        };
        let payoff = match payoff.map(|own| self.in_own_terms(own, player, part)) {
            Some(None) => return false,
            payoff => payoff.flatten(),
        };
        let fewest = count(&orders, Ordering::Less);
        let most = orders.len() - 1 - count(&orders, Ordering::Greater);
        for lower in fewest..=most {
            let known = &mut self.parts[part].payoffs[lower];
            if !std::mem::replace(&mut self.is_told[part][lower], true) {
                known.clone_from(&payoff);
            } else if *known != payoff {
                return false;
            }
        }
        true
    }

    fn note_standing(
        &mut self,
        ranking: &Ranking,
        player: usize,
        part: usize,
        payoff: Option<&Formula>,
    ) {
        let Some(orders) = ranking.seen_from(player, part, true) else {
            return;
        };

        // The action of a rival who ties is the player's own.
        let own = Formula::variable(self.variables[player]);
        let mut payoff = payoff.cloned();
        for (&rival, order) in self.variables.iter().zip(&orders) {
            if *order == Some(Ordering::Equal) {
                payoff = payoff.and_then(|payoff| payoff.substitute(rival, &own).ok());
            }
        }
        let payoff = payoff.and_then(|payoff| self.in_own_terms(&payoff, player, part));
        let standing = Standing {
            lower: count(&orders, Ordering::Less),
            tied: count(&orders, Ordering::Equal),
            higher: count(&orders, Ordering::Greater),
            payoff,
        };
        let standings = &mut self.parts[part].standings;
        if !standings.contains(&standing) {
            standings.push(standing);
        }
    }
}

fn count(orders: &[Option<Ordering>], wanted: Ordering) -> usize {
    orders.iter().filter(|own| **own == Some(wanted)).count()
}
