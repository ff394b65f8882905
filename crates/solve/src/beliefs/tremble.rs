//! One sequential equilibrium of a two-player tree, by Lemke's algorithm with a symbolic tremble.
//!
//! Each sequence must be played with a weight of at least a power of ε that grows with its length. This changes only
//! the right-hand side of the complementarity problem, so one path serves every small ε, and the solution is a
//! polynomial in it. Its lowest terms give the strategies and the beliefs. Miltersen and Sørensen, "Computing a
//! quasi-perfect equilibrium of a two-player game", 2010.

use std::cmp::Ordering;

use super::Assessment;
use crate::tree::{Lcp, lcp};
use selten_game::tree::{Node, Tree};
use selten_math::pivot::{Ring, lemke};
use selten_math::{Control, Error, Integer, Rational, Result};
use selten_verify::beliefs::{Belief, normalised};

/// A polynomial in an ε that is smaller than any positive number. Only a constant ever multiplies or divides.
#[derive(Clone, Debug, Default, PartialEq)]
struct Perturbed {
    constant: Integer,
    /// The coefficients of ε, ε², …; the last is not zero.
    small: Vec<Integer>,
}

impl Perturbed {
    fn term(coefficient: Integer, order: usize) -> Perturbed {
        let mut small = vec![Integer::ZERO; order];
        match small.last_mut() {
            Some(last) => *last = coefficient,
            None => {
                return Perturbed {
                    constant: coefficient,
                    small,
                };
            }
        }
        Perturbed {
            constant: Integer::ZERO,
            small,
        }
    }

    /// The order and the coefficient of the lowest term.
    fn lowest(&self) -> Option<(usize, &Integer)> {
        [&self.constant]
            .into_iter()
            .chain(&self.small)
            .enumerate()
            .find(|(_, coefficient)| !coefficient.is_zero())
    }

    /// A product's constant factor, and the small part of its other one.
    fn factors<'a>(a: &'a Perturbed, b: &'a Perturbed) -> (&'a Integer, &'a [Integer]) {
        assert!(
            a.small.is_empty() || b.small.is_empty(),
            "only the right-hand side is perturbed"
        );
        if a.small.is_empty() {
            (&a.constant, &b.small)
        } else {
            (&b.constant, &a.small)
        }
    }

    /// `self + factor · other`.
    fn plus(&self, factor: &Perturbed, other: &Perturbed) -> Perturbed {
        Perturbed::cross(self, &Perturbed::one(), &factor.negated(), other)
    }
}

impl Ring for Perturbed {
    fn zero() -> Perturbed {
        Perturbed::default()
    }

    fn one() -> Perturbed {
        Perturbed::term(Integer::ONE, 0)
    }

    fn is_zero(&self) -> bool {
        self.constant.is_zero() && self.small.is_empty()
    }

    fn signum(&self) -> Ordering {
        self.lowest().map_or(Ordering::Equal, |(_, coefficient)| {
            coefficient.cmp(&Integer::ZERO)
        })
    }

    fn negated(&self) -> Perturbed {
        Perturbed {
            constant: -&self.constant,
            small: self.small.iter().map(|coefficient| -coefficient).collect(),
        }
    }

    fn cross(a: &Perturbed, b: &Perturbed, c: &Perturbed, d: &Perturbed) -> Perturbed {
        let (x, left) = Perturbed::factors(a, b);
        let (y, right) = Perturbed::factors(c, d);
        let zero = &Integer::ZERO;
        let term = |k: usize| {
            Integer::cross(
                x,
                left.get(k).unwrap_or(zero),
                y,
                right.get(k).unwrap_or(zero),
            )
        };
        let mut small: Vec<Integer> = (0..left.len().max(right.len())).map(term).collect();
        while small.pop_if(|last| last.is_zero()).is_some() {}
        Perturbed {
            constant: Integer::cross(&a.constant, &b.constant, &c.constant, &d.constant),
            small,
        }
    }

    fn divided(self, divisor: &Perturbed) -> Perturbed {
        let divide = |coefficient: Integer| coefficient.divided(&divisor.constant);
        Perturbed {
            constant: divide(self.constant),
            small: self.small.into_iter().map(divide).collect(),
        }
    }
}

/// The lowest terms among these, scaled to add up to 1. Each is an order and a coefficient.
fn limit(terms: impl Iterator<Item = ((usize, usize), Rational)>) -> Belief {
    let terms: Vec<_> = terms.collect();
    let least = terms.iter().map(|(order, _)| order).min();
    let weights = terms.iter().map(|(order, size)| {
        if Some(order) == least {
            size.clone()
        } else {
            Rational::ZERO
        }
    });
    normalised(&weights.collect::<Vec<_>>()).expect("the lowest terms are positive")
}

/// Each move is made with at least `ε^order(move)` times the least weight of the sequence before it. Orders are from 1.
pub(super) fn equilibrium(
    tree: &Tree,
    order: impl Fn(usize) -> usize,
    control: &Control,
) -> Result<Assessment> {
    let Lcp {
        m,
        q,
        covering,
        rows,
    } = lcp(tree, control)?;
    let constants =
        |row: Vec<Integer>| Vec::from_iter(row.into_iter().map(|entry| Perturbed::term(entry, 0)));
    let m = Vec::from_iter(m.into_iter().map(constants));
    let mut q = constants(q);
    let mut orders = Vec::new();
    let parents = tree.parent_moves();
    for (infoset, parent) in parents.iter().enumerate() {
        let before = parent.map_or(0, |parent| orders[parent]);
        orders.extend(tree.moves(infoset).map(|own| before + order(own)));
    }
    let floors: Vec<Perturbed> = orders
        .into_iter()
        .map(|order| Perturbed::term(Integer::ONE, order))
        .collect();
    // A first action's weight is the slack of its row, and any other's is a variable. Both are counted from the floor.
    let is_first = |own: usize| tree.locate_move(own).1 == 0;
    for (own, floor) in floors.iter().enumerate() {
        control.check()?;
        if is_first(own) {
            q[rows[own]] = q[rows[own]].plus(&Perturbed::one().negated(), floor);
            continue;
        }
        let column = m.iter().map(|row| &row[rows[own]]);
        q.iter_mut()
            .zip(column)
            .filter(|(_, entry)| !entry.is_zero())
            .for_each(|(q, entry)| *q = q.plus(entry, floor));
    }
    let solution = lemke(&m, &q, &constants(covering), control)?;
    let solution = solution
        .ok_or_else(|| Error::Failed("Lemke's path ended without an equilibrium".into()))?;
    let lowest = |own: usize| {
        let excess = &if is_first(own) {
            &solution.w
        } else {
            &solution.z
        }[rows[own]];
        let weight = excess.plus(&solution.denominator, &floors[own]);
        let (order, coefficient) = weight.lowest().expect("every sequence has some weight");
        (
            order,
            Rational::new(coefficient.clone(), solution.denominator.constant.clone()),
        )
    };
    let weights: Vec<(usize, Rational)> = (0..tree.move_count()).map(lowest).collect();
    // An outcome that chance never draws is less likely than any tremble.
    let reach = |node: usize| {
        let mut orders = (0, 0);
        let mut size = Rational::ONE;
        let mut counted = Vec::new();
        for (above, branch) in tree.ancestors(node) {
            match tree.node(above) {
                Node::Chance(lottery) if lottery.probabilities[branch].is_zero() => orders.0 += 1,
                Node::Chance(lottery) => size *= &lottery.probabilities[branch],
                Node::Decision { player, infoset } if !counted.contains(&player) => {
                    let (order, coefficient) = &weights[tree.moves(infoset).start + branch];
                    orders.1 = orders.1 + order;
                    size = size * coefficient;
                    counted.push(player);
                }
                _ => {}
            }
        }
        (orders, size)
    };
    let mix = |infoset: usize| {
        limit(
            weights[tree.moves(infoset)]
                .iter()
                .map(|(order, size)| ((0, *order), size.clone())),
        )
    };
    let infosets = 0..tree.infoset_count();
    let beliefs = infosets
        .clone()
        .map(|infoset| limit(tree.members(infoset).map(reach)))
        .collect();
    Ok(Assessment::new(
        infosets.map(mix).collect::<Vec<_>>().concat(),
        beliefs,
    ))
}
