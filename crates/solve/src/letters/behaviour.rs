//! Mixed strategies in letters: the actions that are played must tie.

use std::ops::Range;

use selten_game::letters::{Counted, LetteredTree, whole};
use selten_math::local::{Conditions, branch_through, letter};
use selten_math::polynomial::Formula;
use selten_math::{Control, Rational, Real, Result};
use selten_verify::letters::{Verdict, check_behaviour, check_counted};

/// Mixes with the supports of known ones, and an unknown for each probability that is free.
struct Supports<'a> {
    known: &'a [Real],
    point: &'a [Rational],
    /// By move.
    odds: Vec<Formula>,
    unknowns: Vec<(usize, Real)>,
    /// The ties among the actions that are played, and then those with the others, which bind only at a corner.
    ties: [Vec<Formula>; 2],
}

impl<'a> Supports<'a> {
    /// The unknowns are the variables from `first` up.
    fn new(
        known: &'a [Real],
        mixes: impl Iterator<Item = Range<usize>>,
        first: usize,
        point: &'a [Rational],
    ) -> Supports<'a> {
        let mut odds = vec![whole(0); known.len()];
        let mut unknowns = Vec::new();
        for moves in mixes {
            let mut played = moves.filter(|&own| is_played(&known[own]));
            let Some(last) = played.next_back() else {
                continue;
            };
            odds[last] = whole(1);
            for own in played {
                let variable = first + unknowns.len();
                unknowns.push((variable, known[own].clone()));
                odds[own] = Formula::variable(variable);
                odds[last] -= &Formula::variable(variable);
            }
        }
        Supports {
            known,
            point,
            odds,
            unknowns,
            ties: Default::default(),
        }
    }

    /// Notes what each of one mix's moves is worth.
    fn compare(&mut self, moves: Range<usize>, worths: &[Formula]) {
        let is_played = Vec::from_iter(self.known[moves].iter().map(is_played));
        let Some(first) = is_played.iter().position(|&own| own) else {
            return;
        };
        for (worth, is_played) in worths.iter().zip(is_played) {
            self.ties[usize::from(!is_played)].push(worth - &worths[first]);
        }
    }

    /// By move. A probability that no tie decides stays as it is.
    fn solve(self, control: &Control) -> Result<Option<Vec<Formula>>> {
        let mut ranks = self.ties.to_vec();
        for (variable, value) in &self.unknowns {
            let value = value.as_rational().cloned().map(Formula::from);
            ranks.extend(value.map(|own| vec![Formula::variable(*variable) - own]));
        }
        let Some(solutions) = branch_through(&ranks, &self.unknowns, self.point, control)? else {
            return Ok(None);
        };
        let mut profile = self.odds;
        for odds in &mut profile {
            for ((variable, _), solution) in self.unknowns.iter().zip(&solutions) {
                if odds.variables().contains(variable) {
                    *odds = odds.substitute(*variable, solution)?;
                }
            }
        }
        Ok(Some(profile))
    }
}

fn is_played(odds: &Real) -> bool {
    odds.as_rational() != Some(&Rational::ZERO)
}

/// The formulas through a Nash equilibrium of a tree, or one that is subgame perfect.
pub fn behaviour(
    game: &LetteredTree,
    known: &[Real],
    in_every_subgame: bool,
    conditions: &Conditions,
    control: &Control,
) -> Verdict<Vec<Formula>> {
    let tree = &*game.tree;
    let point = conditions.point();
    let mixes = (0..tree.infoset_count()).map(|own| tree.moves(own));
    let mut supports = Supports::new(known, mixes, letter(point.len()), point);
    if !supports.unknowns.is_empty() {
        let roots = if in_every_subgame {
            tree.subgame_roots()
        } else {
            vec![0]
        };
        let worths = worths(game, &supports.odds, &roots, control)?;
        for infoset in 0..tree.infoset_count() {
            supports.compare(tree.moves(infoset), &worths[tree.moves(infoset)]);
        }
    }
    match supports.solve(control)? {
        Some(profile) => {
            check_behaviour(game, profile, in_every_subgame, conditions.clone(), control)
        }
        None => Ok(None),
    }
}

/// By move: what it pays its mover, weighted by the chance of its nodes from the nearest of the roots.
fn worths(
    game: &LetteredTree,
    profile: &[Formula],
    roots: &[usize],
    control: &Control,
) -> Result<Vec<Formula>> {
    let tree = &*game.tree;
    let values = game.values(profile, control)?;
    let mut worths = vec![whole(0); profile.len()];
    let mut reach = vec![whole(1); tree.node_count()];
    for node in (0..tree.node_count()).filter(|&own| !game.is_leaf(own)) {
        control.check()?;
        if roots.binary_search(&node).is_ok() {
            reach[node] = whole(1);
        }
        for (child, odds) in tree.children(node).zip(game.odds(profile, node)) {
            reach[child] = reach[node].checked_mul(odds)?;
        }
        let Some(infoset) = tree.infoset_at(node) else {
            continue;
        };
        for (child, made) in tree.children(node).zip(tree.moves(infoset)) {
            let paid = reach[node].checked_mul(&values[child][tree.mover(infoset)])?;
            worths[made] = worths[made].checked_add(&paid)?;
        }
    }
    Ok(worths)
}

/// The formulas through the mix of a symmetric equilibrium.
pub fn family_mix(
    game: &Counted,
    known: &[Real],
    conditions: &Conditions,
    control: &Control,
) -> Verdict<Vec<Formula>> {
    let point = conditions.point();
    let actions = 0..known.len();
    let first = letter(point.len()) + known.len();
    let mut supports = Supports::new(known, std::iter::once(actions.clone()), first, point);
    let worths = game.expected(&supports.odds, control)?;
    supports.compare(actions, &worths);
    match supports.solve(control)? {
        Some(mix) => check_counted(game, mix, conditions.clone(), control),
        None => Ok(None),
    }
}

/// With one other player: their mix of two actions that makes those two tie.
pub fn tying_mix(
    game: &Counted,
    pair: [usize; 2],
    conditions: &Conditions,
    control: &Control,
) -> Verdict<Vec<Formula>> {
    let mut mix = vec![whole(0); game.payoffs.len()];
    let mut advantages = Vec::new();
    for action in pair {
        mix[action] = whole(1);
        let paid = game.expected(&mix, control)?;
        advantages.push(&paid[pair[0]] - &paid[pair[1]]);
        mix[action] = whole(0);
    }
    let Ok(share) = advantages[1].checked_div(&(&advantages[1] - &advantages[0])) else {
        return Ok(None);
    };
    mix[pair[1]] = whole(1) - &share;
    mix[pair[0]] = share;
    check_counted(game, mix, conditions.clone(), control)
}
