//! Proper equilibria (Myerson, 1978): the limits of profiles in which an action is at most ε times as likely as any
//! better one.
//!
//! Once each player's actions are ranked, those profiles are a product of two polytopes. The search compares one pair
//! of actions after another, and cuts both polytopes as it goes. Its ε is a number, so small that no determinant of
//! the game has a root below it: the polytopes then have the faces of all smaller ε, and round to their limits.

use itertools::Itertools;
use selten_game::Table;
use selten_math::algebraic::rational_between;
use selten_math::linear::{Scaled, dot};
use selten_math::polytope::{Shape, in_hull};
use selten_math::{Control, Error, Rational, Result};
use std::cmp::Ordering;

/// The most pairs of actions that are compared in one search, unless work is unlimited.
const MAX_COMPARISONS: usize = 200_000;

/// By player, some strategies. Any mixtures of them, one for each player, are a proper equilibrium.
pub type Product = [Vec<Vec<Rational>>; 2];

/// A corner of one player's polytope.
#[derive(Clone)]
struct Strategy {
    mix: Vec<Rational>,
    /// By the other's action: what it pays the other.
    pays: Vec<Rational>,
}

/// The profiles that keep the comparisons made so far.
#[derive(Clone)]
struct Ranking {
    /// By player.
    shapes: [Shape<Strategy>; 2],
    /// By player: pairs of their actions, of which the first is better.
    strict: [Vec<[usize; 2]>; 2],
    /// Players, each with a pair of their actions that is still to be compared.
    open: Vec<(usize, [usize; 2])>,
}

pub struct Properness<'a> {
    /// By player, by action.
    pure: [Vec<Strategy>; 2],
    epsilon: Rational,
    /// A limit is the simplest fraction that is this near to a probability.
    blur: Rational,
    comparisons: usize,
    pub found: Vec<Product>,
    control: &'a Control,
}

impl Strategy {
    fn towards(&self, other: &Strategy, share: &Rational) -> Strategy {
        let blend = |own: &[Rational], other: &[Rational]| {
            own.iter()
                .zip(other)
                .map(|(a, b)| a + (b - a) * share)
                .collect()
        };
        Strategy {
            mix: blend(&self.mix, &other.mix),
            pays: blend(&self.pays, &other.pays),
        }
    }

    fn favours(&self, [first, second]: [usize; 2]) -> Ordering {
        self.pays[first].cmp(&self.pays[second])
    }
}

/// Whether some mixture of the corners plays every action, and keeps the other's strict preferences.
fn is_viable<'a>(
    corners: impl Iterator<Item = &'a Strategy> + Clone,
    strict: &[[usize; 2]],
) -> bool {
    let Some(first) = corners.clone().next() else {
        return false;
    };
    (0..first.mix.len()).all(|action| corners.clone().any(|own| own.mix[action].is_positive()))
        && strict
            .iter()
            .all(|&pair| corners.clone().any(|own| own.favours(pair).is_gt()))
}

impl Ranking {
    fn is_viable(&self) -> bool {
        (0..2).all(|player| is_viable(self.shapes[player].points(), &self.strict[1 - player]))
    }

    /// How the first of a player's two actions may still compare with the second.
    fn outcomes(&self, player: usize, pair: [usize; 2]) -> Vec<Ordering> {
        let corners = self.shapes[1 - player].points();
        let mut outcomes = vec![Ordering::Greater, Ordering::Less];
        outcomes.retain(|&outcome| corners.clone().any(|own| own.favours(pair) == outcome));
        if outcomes.len() == 2
            || is_viable(
                corners.filter(|own| own.favours(pair).is_eq()),
                &self.strict[player],
            )
        {
            outcomes.insert(0, Ordering::Equal);
        }
        outcomes
    }
}

impl<'a> Properness<'a> {
    /// For a table of two players.
    pub fn new(table: &Table, control: &'a Control) -> Properness<'a> {
        let sizes = table.sizes();
        let whole = [0, 1].map(|player| Scaled::new(table.payoffs(player)).numerators);
        let pure = [0, 1].map(|player| {
            let other = 1 - player;
            let strategy = |action: usize| {
                let cells = (0..sizes[other])
                    .map(|reply| action * table.stride(player) + reply * table.stride(other));
                Strategy {
                    mix: (0..sizes[player])
                        .map(|own| usize::from(own == action).into())
                        .collect(),
                    pays: cells
                        .map(|cell| whole[other][cell].clone().into())
                        .collect(),
                }
            };
            Vec::from_iter((0..sizes[player]).map(strategy))
        });

        // A determinant's coefficients add up to no more than the product of its rows' sums.
        let (least, most) = whole
            .iter()
            .flatten()
            .minmax()
            .into_option()
            .expect("a table has a cell");
        let longest = sizes[0].max(sizes[1]);
        let payoff_row = (Rational::from(most - least) + Rational::ONE) * Rational::from(longest);
        let height = payoff_row.pow(sizes[0].min(sizes[1]) as i64)
            * Rational::from(longest).pow(longest as i64);
        let blur = (Rational::from(2) * height.pow(2)).recip();
        Properness {
            pure,
            epsilon: blur.pow(2) / Rational::from(4),
            blur,
            comparisons: 0,
            found: Vec::new(),
            control,
        }
    }

    /// Adds the proper equilibria that play all that this Nash equilibrium does, and have no further best responses.
    /// Each is of that kind for some extreme one.
    pub fn search_around(&mut self, profile: &[Vec<Rational>]) -> Result<()> {
        self.search(profile, &|_| Ok(true))
    }

    /// For a Nash equilibrium.
    pub fn is_proper(&mut self, profile: &[Vec<Rational>]) -> Result<bool> {
        let control = self.control;
        let alone = [0, 1].map(|player| vec![profile[player].clone()]);
        self.found.clear();
        self.search(profile, &|limits| covers(limits, &alone, control))?;
        Ok(!self.found.is_empty())
    }

    fn search(
        &mut self,
        profile: &[Vec<Rational>],
        is_wanted: &dyn Fn(&Product) -> Result<bool>,
    ) -> Result<()> {
        let mut pending = vec![self.around(profile)?];
        while let Some(mut ranking) = pending.pop() {
            if !self.make_forced_comparisons(&mut ranking)? {
                continue;
            }
            let limits = self.limits(&ranking);
            if !is_wanted(&limits)? || self.has_found(&limits)? {
                continue;
            }
            let Some((player, pair)) = ranking.open.pop() else {
                self.found.push(limits);
                continue;
            };
            for outcome in ranking.outcomes(player, pair).into_iter().rev() {
                let mut further = ranking.clone();
                self.compare(&mut further, player, pair, outcome)?;
                pending.push(further);
            }
        }
        Ok(())
    }

    fn has_found(&self, limits: &Product) -> Result<bool> {
        for known in &self.found {
            if covers(known, limits, self.control)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The actions that are played stay best, and those that are worse stay so.
    fn around(&mut self, profile: &[Vec<Rational>]) -> Result<Ranking> {
        let mut ranking = Ranking {
            shapes: self.pure.clone().map(Shape::simplex),
            strict: Default::default(),
            open: Vec::new(),
        };
        let mut ranked = Vec::new();
        for (player, mix) in profile.iter().enumerate() {
            let other = 1 - player;
            let paid = |action: usize| {
                dot(
                    &profile[other],
                    &Vec::from_iter(self.pure[other].iter().map(|own| own.pays[action].clone())),
                )
            };
            let values = Vec::from_iter((0..mix.len()).map(paid));
            let played = mix.iter().position(Rational::is_positive).unwrap_or(0);
            for action in (0..mix.len()).filter(|&action| action != played) {
                let pair = [played, action];
                if mix[action].is_positive() || values[action] < values[played] {
                    self.compare(
                        &mut ranking,
                        player,
                        pair,
                        values[played].cmp(&values[action]),
                    )?;
                } else {
                    self.prefer(&mut ranking, player, pair)?;
                }
            }

            // The best actions shape the limits most, so they are compared first.
            for pair in (0..mix.len()).array_combinations::<2>() {
                let shortfalls = pair.map(|action| {
                    values
                        .iter()
                        .filter(|&value| *value > values[action])
                        .count()
                });
                ranked.push((shortfalls[0].max(shortfalls[1]), player, pair));
            }
        }
        ranking.open = ranked
            .into_iter()
            .sorted()
            .rev()
            .map(|(_, player, pair)| (player, pair))
            .collect();
        Ok(ranking)
    }

    /// Says whether any profile is left.
    fn make_forced_comparisons(&mut self, ranking: &mut Ranking) -> Result<bool> {
        loop {
            let before = ranking.open.len();
            for place in (0..before).rev() {
                if !ranking.is_viable() {
                    return Ok(false);
                }
                let (player, pair) = ranking.open[place];
                if let [only] = ranking.outcomes(player, pair)[..] {
                    ranking.open.remove(place);
                    self.compare(ranking, player, pair, only)?;
                }
            }
            if ranking.open.len() == before {
                return Ok(ranking.is_viable());
            }
        }
    }

    /// Keeps the other's strategies against which the first action pays at least as much as the second.
    fn prefer(
        &self,
        ranking: &mut Ranking,
        player: usize,
        [first, second]: [usize; 2],
    ) -> Result<()> {
        ranking.shapes[1 - player].cut(
            |own| &own.pays[first] - &own.pays[second],
            Strategy::towards,
            self.control,
        )
    }

    fn compare(
        &mut self,
        ranking: &mut Ranking,
        player: usize,
        mut pair: [usize; 2],
        outcome: Ordering,
    ) -> Result<()> {
        self.comparisons += 1;
        self.control
            .report("comparisons of actions", self.comparisons as u64, None)?;
        if self.comparisons > MAX_COMPARISONS && self.control.limits_work() {
            return Err(Error::Limit(
                "the actions can be ranked in too many ways to decide properness".into(),
            ));
        }
        if outcome.is_lt() {
            pair.reverse();
        }
        let [better, worse] = pair;
        self.prefer(ranking, player, pair)?;
        if outcome.is_eq() {
            return self.prefer(ranking, player, [worse, better]);
        }
        ranking.strict[player].push(pair);

        // Bounding the worse actions together gives the same limits as bounding each, with far fewer corners.
        let beaten = Vec::from_iter(
            ranking.strict[player]
                .iter()
                .filter(|pair| pair[0] == better)
                .map(|pair| pair[1])
                .unique(),
        );
        let room = |own: &Strategy| {
            &self.epsilon * &own.mix[better]
                - beaten
                    .iter()
                    .map(|&action| &own.mix[action])
                    .sum::<Rational>()
        };
        ranking.shapes[player].cut(room, Strategy::towards, self.control)
    }

    fn limits(&self, ranking: &Ranking) -> Product {
        let limit = |odds: &Rational| {
            rational_between(&(odds - &self.blur).into(), &(odds + &self.blur).into())
                .unwrap_or_default()
        };
        ranking.shapes.each_ref().map(|shape| {
            let limits = shape
                .points()
                .map(|own| Vec::from_iter(own.mix.iter().map(limit)));
            limits.sorted().dedup().collect()
        })
    }
}

fn covers(outer: &Product, inner: &Product, control: &Control) -> Result<bool> {
    for (outer, inner) in outer.iter().zip(inner) {
        let corners = Vec::from_iter(outer.iter().map(Vec::as_slice));
        for mix in inner.iter().filter(|mix| !outer.contains(mix)) {
            if !in_hull(mix, &corners, control)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
