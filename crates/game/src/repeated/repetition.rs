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
        if let Some(discount) = &discount
            && (discount.is_negative() || *discount > Rational::ONE)
        {
            let message = format!("a discount is between 0 and 1, but this is {discount}");
            return Err(Error::Invalid(message));
        }
        match (rounds, discount) {
            (Some(rounds), discount) => Horizon::finite(rounds, discount.unwrap_or(Rational::ONE)),
            (None, None) => Ok(Horizon::Average),
            (None, Some(discount)) if discount.is_one() => {
                let message = "with a discount of 1 the sum never ends: give `rounds`, or leave the discount out for average payoffs";
                Err(Error::Invalid(message.into()))
            }
            (None, Some(discount)) => Ok(Horizon::Discounted(discount)),
        }
    }

    fn finite(rounds: usize, discount: Rational) -> Result<Horizon> {
        if rounds == 0 {
            return Err(Error::Invalid(
                "a repeated game needs at least one round".into(),
            ));
        }
        if rounds > MAX_ROUNDS {
            let message = format!("there are more than {MAX_ROUNDS} rounds, which is the limit");
            return Err(Error::Limit(message));
        }
        if rounds * (discount.bits().max(1) - 1) > MAX_DIGITS {
            return Err(Error::Limit(format!(
                "the discount over {rounds} rounds takes more than {MAX_DIGITS} binary digits, which is the limit"
            )));
        }
        Ok(Horizon::Finite { rounds, discount })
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
        let mut total = 1;
        let mut level = 1;
        for _ in 0..self.horizon.rounds()? {
            for size in &sizes {
                level *= size;
                total += level;
                if total > MAX_NODES {
                    return None;
                }
            }
        }
        Some(total)
    }

    /// The automata as a profile in [`Repeated::to_tree`].
    pub fn behaviour(&self, tree: &Tree, automata: &[Automaton]) -> Behaviour {
        let mut profile = Vec::with_capacity(tree.move_count());
        for infoset in 0..tree.infoset_count() {
            let play = tree.play(tree.first_member(infoset));
            let moves: Vec<usize> = play.iter().map(|step| step.index).collect();

            // Run the mover's automaton through the rounds that are over.
            let own = &automata[tree.mover(infoset)];
            let mut state = 0;
            for round in moves.chunks_exact(automata.len()) {
                state = own.next[state][self.stage.cell(round)] as usize;
            }
            profile.extend_from_slice(&own.mixes[state]);
        }
        profile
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
            // Open the moves of this round that the last cell has closed.
            for player in builder.depth() - open.len() * players..players {
                builder.decision(player, stage.actions(player), None)?;
            }
            let paid: Vec<Rational> = (0..players)
                .map(|p| &before[p] + &stage.payoffs(p)[cell] * &weight)
                .collect();
            open.push((cell + 1, weight.clone(), before));
            if open.len() < *rounds {
                for player in 0..players {
                    builder.observe_all(&stage.actions(player)[stage.action_at(cell, player)]);
                }
                open.push((0, weight * discount, paid));
            } else {
                builder.leaf(&paid)?;
                while open.pop_if(|(next, ..)| *next == stage.cells()).is_some() {}
            }
        }
        Ok(builder.finish())
    }
}
