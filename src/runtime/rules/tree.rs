//! Unfolds rules into a tree, whose information sets come from what each player has seen.

use super::size::{SIZED_FROM, require_few_nodes};
use super::{Audience, Interpreter, Move, Options, Play, Visitor, describe_play, walk};
use crate::diagnostic::{Diagnostic, SourceResult, listed};
use crate::runtime::value::{Map, Value};
use selten_game::Label;
use selten_game::tree::{ActionMismatch, BuildError, Lottery, Tree, TreeBuilder};
use selten_math::Rational;

pub fn unfold(interpreter: &Interpreter) -> SourceResult<Tree> {
    let mut unfolder = Unfolder {
        interpreter,
        builder: TreeBuilder::new(interpreter.players().to_vec()),
        payoffs: Vec::new(),
        is_sized: false,
    };
    walk(interpreter, interpreter.start(), &mut unfolder)?;
    Ok(unfolder.builder.finish())
}

impl From<BuildError> for Diagnostic {
    fn from(error: BuildError) -> Diagnostic {
        selten_math::Error::from(error).into()
    }
}

impl Interpreter<'_> {
    /// A finite chance move, with rational probabilities.
    pub fn lottery(&self, one: &Move) -> SourceResult<Option<Lottery>> {
        let Options::Lottery(odds) = &one.options else {
            return Ok(None);
        };
        Ok(Some(Lottery {
            outcomes: one.labels()?,
            probabilities: self.game.to_probabilities(odds.values())?,
            types_of: one.types_of.to_vec(),
        }))
    }

    /// Replaces `payoffs` by these amounts as rationals.
    #[inline]
    pub fn to_rationals(&self, amounts: &[Value], payoffs: &mut Vec<Rational>) -> SourceResult<()> {
        payoffs.clear();
        for amount in amounts {
            payoffs.push(self.game.to_rational(amount)?);
        }
        Ok(())
    }
}

pub(super) struct Unfolder<'a> {
    pub interpreter: &'a Interpreter<'a>,
    pub builder: TreeBuilder,
    pub payoffs: Vec<Rational>,
    /// Whether the size of the whole tree has been looked into, or need not be.
    pub is_sized: bool,
}

impl Visitor for Unfolder<'_> {
    fn enter(&mut self, one: &Move) -> SourceResult<Option<Vec<usize>>> {
        if let Some(lottery) = self.interpreter.lottery(one)? {
            self.builder.chance(&lottery)?;
            return Ok(None);
        }
        let player = one.player.unwrap_or_default();
        let actions = one.labels()?;
        let name = one.infoset.as_ref().map(Value::to_label).transpose()?;
        match self.builder.decision(player, &actions, name.as_ref()) {
            Ok(order) => Ok(order),
            Err(BuildError::ActionMismatch(mismatch)) => Err(action_mismatch(
                self.interpreter.players(),
                one,
                &actions,
                &mismatch,
            )),
            Err(error) => Err(error.into()),
        }
    }

    fn chosen(&mut self, moves: &[Move], indexes: &[usize]) -> SourceResult<()> {
        for (one, &index) in moves.iter().zip(indexes) {
            for player in 0..self.interpreter.players().len() {
                if let Some(seen) = one.seen_by(player, one.option(index)) {
                    self.builder.observe(player, seen.to_label()?);
                }
            }
        }
        Ok(())
    }

    fn reveal(&mut self, value: &Value, audience: &Audience) -> SourceResult<()> {
        let label = value.to_label()?;
        for player in 0..self.interpreter.players().len() {
            if audience.includes(player) {
                self.builder.observe(player, label.clone());
            }
        }
        Ok(())
    }

    fn finish(&mut self, play: &Play, _: Option<&Map>) -> SourceResult<()> {
        if !self.is_sized && self.builder.node_count() > SIZED_FROM {
            self.is_sized = true;
            require_few_nodes(self.interpreter)?;
        }
        self.interpreter
            .to_rationals(play.payoffs(), &mut self.payoffs)?;
        Ok(self.builder.leaf(&self.payoffs)?)
    }
}

fn action_mismatch(
    players: &[Label],
    one: &Move,
    actions: &[Label],
    mismatch: &ActionMismatch,
) -> Diagnostic {
    let who = &players[one.player.unwrap_or_default()];
    let here = menu_text(actions);
    let there = menu_text(&mismatch.earlier_actions);
    let message =
        format!("two places look the same to {who}, but one offers {there} and the other {here}");

    let steps = mismatch.earlier_play.iter();
    let earlier: Vec<_> = steps.map(|step| (step.player, &step.action)).collect();
    let earlier = describe_play(players, &earlier);
    let note = format!("the first play to the set {}: {earlier}", mismatch.name);

    let help = if one.infoset.is_some() {
        "moves at one information set offer the same actions; give this one another name".into()
    } else {
        format!(
            "the menu would give away what {who} has not seen: offer the same actions, or let {who} see the difference"
        )
    };
    Diagnostic::new(message).note(note).help(help)
}

fn menu_text(actions: &[Label]) -> String {
    if actions.len() > 12 {
        format!("{} actions", actions.len())
    } else {
        listed(actions, "or")
    }
}
