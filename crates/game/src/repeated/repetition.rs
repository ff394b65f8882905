//! A stage game, and how its rounds add up.

use std::sync::Arc;

use super::Automaton;
use crate::tree::{Behaviour, BuildError, MAX_NODES, Tree, TreeBuilder};
use crate::{Label, Table};
use selten_math::{Control, Error, MAX_DIGITS, Rational, Result};

/// The most rounds of a finite repetition.
pub const MAX_ROUNDS: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Horizon {
    /// For ever, and payoffs are the discounted sum.
    Discounted(Rational),
    /// For ever, and payoffs are the long-run average.
    Average,
    /// Payoffs are the discounted sum. The discount may be 1.
    Finite { rounds: usize, discount: Rational },
}

impl Horizon {
    pub fn new(rounds: Option<usize>, discount: Option<Rational>) -> Result<Horizon> {
        match (rounds, discount) {
            (_, Some(discount)) if discount.is_negative() || discount > Rational::ONE => {
                Err(Error::Invalid(format!("a discount is between 0 and 1, but this is {discount}")))
            }
            (None, Some(discount)) if discount.is_one() => Err(Error::Invalid(
                "with a discount of 1 the sum never ends: give `rounds`, or leave the discount out for average payoffs"
                    .into(),
            )),
            (None, discount) => Ok(discount.map_or(Horizon::Average, Horizon::Discounted)),
            (Some(0), _) => Err(Error::Invalid("a repeated game needs at least one round".into())),
            (Some(rounds), _) if rounds > MAX_ROUNDS => {
                Err(Error::Limit(format!("there are more than {MAX_ROUNDS} rounds, which is the limit")))
            }
            (Some(rounds), Some(discount)) if rounds * (discount.bits().max(1) - 1) > MAX_DIGITS => {
                Err(Error::Limit(format!(
                    "the discount over {rounds} rounds takes more than {MAX_DIGITS} binary digits, which is the limit"
                )))
            }
            (Some(rounds), discount) => Ok(Horizon::Finite { rounds, discount: discount.unwrap_or(Rational::ONE) }),
        }
    }

    /// What the next round counts for in a sum; an average has none.
    pub fn discount(&self) -> Option<&Rational> {
        match self {
            Horizon::Discounted(discount) | Horizon::Finite { discount, .. } => Some(discount),
            Horizon::Average => None,
        }
    }

    pub fn rounds(&self) -> Option<usize> {
        if let Horizon::Finite { rounds, .. } = self {
            Some(*rounds)
        } else {
            None
        }
    }
}

/// The tuple of a round's actions.
pub fn cell_label(stage: &Table, cell: usize) -> Label {
    let actions = stage.actions_at(cell).into_iter().enumerate();
    Label::Tuple(
        actions
            .map(|(player, action)| stage.actions(player)[action].clone())
            .collect(),
    )
}

/// After each round, everyone sees everyone's action.
#[derive(Clone, Debug)]
pub struct Repeated {
    pub stage: Arc<Table>,
    pub horizon: Horizon,
}

impl Repeated {
    /// The number of nodes of the tree, if it has one within [`MAX_NODES`].
    pub fn node_count(&self) -> Option<usize> {
        let sizes = self.stage.sizes();
        let mut levels = sizes
            .iter()
            .cycle()
            .take(self.horizon.rounds()? * sizes.len());
        let grow = |(total, level): (usize, usize), size: &usize| {
            Some((total + level * size, level * size)).filter(|grown| grown.0 <= MAX_NODES)
        };
        levels.try_fold((1, 1), grow).map(|(total, _)| total)
    }

    /// The automata as a profile in [`Repeated::to_tree`].
    pub fn behaviour(&self, tree: &Tree, automata: &[Automaton]) -> Behaviour {
        let mix = |infoset: usize| {
            let moves: Vec<usize> = tree
                .play(tree.first_member(infoset))
                .iter()
                .map(|step| step.index)
                .collect();
            let own = &automata[tree.mover(infoset)];
            let rounds = moves.chunks_exact(automata.len());
            own.mixes[rounds.fold(0, |state, round| {
                own.next[state][self.stage.cell(round)] as usize
            })]
            .clone()
        };
        (0..tree.infoset_count()).flat_map(mix).collect()
    }

    /// The tree of a finite repetition. A set is named by the actions so far, round by round in the players' order.
    pub fn to_tree(&self, control: &Control) -> Result<Tree> {
        let Horizon::Finite { rounds, discount } = &self.horizon else {
            return Err(Error::Invalid(
                "a game that is repeated for ever has no finite tree".into(),
            ));
        };
        self.node_count().ok_or(BuildError::TooLarge)?;
        let stage = &self.stage;
        let players = self.stage.players().len();
        let mut builder = TreeBuilder::new(stage.players().into());
        // For each round on the way here: the next cell to play, its weight, and what was paid before it.
        let mut open = vec![(0, Rational::ONE, vec![Rational::ZERO; players])];
        while let Some((cell, weight, before)) = open.pop() {
            control.check()?;
            for player in builder.depth() - open.len() * players..players {
                builder.decision(player, stage.actions(player), None)?;
            }
            let paid: Vec<Rational> = (0..players)
                .map(|p| &before[p] + &stage.payoffs(p)[cell] * &weight)
                .collect();
            open.push((cell + 1, weight.clone(), before));
            if open.len() < *rounds {
                (0..players).for_each(|player| {
                    builder.observe_all(&stage.actions(player)[stage.action_at(cell, player)])
                });
                open.push((0, weight * discount, paid));
            } else {
                builder.leaf(&paid)?;
                while open.pop_if(|(next, ..)| *next == stage.cells()).is_some() {}
            }
        }
        Ok(builder.finish())
    }
}
