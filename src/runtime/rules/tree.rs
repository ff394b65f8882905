//! Unfolds rules into a tree, whose information sets come from what each player has seen.

use super::vastness::{SAMPLED_FROM, refuse_vast_tree};
use super::{Audience, Interpreter, Move, Options, Play, Visitor, describe_play, walk};
use crate::diagnostic::{Diagnostic, SourceResult, listed};
use crate::runtime::value::{Map, Value};
use selten_game::Label;
use selten_game::tree::{ActionMismatch, BuildError, Lottery, Tree, TreeBuilder};
use selten_math::Rational;

pub fn unfold(interpreter: &Interpreter) -> SourceResult<Tree> {
    let builder = TreeBuilder::new(interpreter.players().to_vec());
    let mut unfolder = Unfolder {
        interpreter,
        builder,
        payoffs: Vec::new(),
        is_sampled: false,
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
        amounts.iter().try_for_each(|amount| {
            self.game
                .to_rational(amount)
                .map(|payoff| payoffs.push(payoff))
        })
    }
}

pub(super) struct Unfolder<'a> {
    pub interpreter: &'a Interpreter<'a>,
    pub builder: TreeBuilder,
    pub payoffs: Vec<Rational>,
    /// Whether the size of the whole tree has been estimated, or need not be.
    pub is_sampled: bool,
}

impl Visitor for Unfolder<'_> {
    fn enter(&mut self, one: &Move) -> SourceResult<Option<Vec<usize>>> {
        if let Some(lottery) = self.interpreter.lottery(one)? {
            return Ok(self.builder.chance(&lottery).map(|()| None)?);
        }
        let player = one.player.unwrap_or_default();
        let actions = one.labels()?;
        let name = one.infoset.as_ref().map(Value::to_label).transpose()?;
        self.builder
            .decision(player, &actions, name.as_ref())
            .map_err(|error| match error {
                BuildError::ActionMismatch(clash) => clashing(
                    self.interpreter.players(),
                    player,
                    &actions,
                    &clash,
                    name.is_some(),
                ),
                other => other.into(),
            })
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
        let viewers =
            (0..self.interpreter.players().len()).filter(|&player| audience.includes(player));
        viewers.for_each(|player| self.builder.observe(player, label.clone()));
        Ok(())
    }

    fn finish(&mut self, play: &Play, _: Option<&Map>) -> SourceResult<()> {
        if self.builder.node_count() > SAMPLED_FROM
            && !std::mem::replace(&mut self.is_sampled, true)
        {
            refuse_vast_tree(self.interpreter)?;
        }
        self.interpreter
            .to_rationals(play.payoffs(), &mut self.payoffs)?;
        Ok(self.builder.leaf(&self.payoffs)?)
    }
}

fn clashing(
    players: &[Label],
    player: usize,
    actions: &[Label],
    clash: &ActionMismatch,
    is_named: bool,
) -> Diagnostic {
    let offers = |actions: &[Label]| match actions {
        [..] if actions.len() > 12 => format!("{} actions", actions.len()),
        _ => listed(actions, "or"),
    };
    let who = &players[player];
    let here = offers(actions);
    let there = offers(&clash.earlier_actions);
    let earlier: Vec<_> = clash
        .earlier_play
        .iter()
        .map(|step| (step.player, &step.action))
        .collect();
    let help = match is_named {
        true => {
            "moves at one information set offer the same actions; give this one another name".into()
        }
        false => format!(
            "the menu would give away what {who} has not seen: offer the same actions, or let {who} see the difference"
        ),
    };
    Diagnostic::new(format!(
        "two places look the same to {who}, but one offers {there} and the other {here}"
    ))
    .note(format!(
        "the first play to the set {}: {}",
        clash.name,
        describe_play(players, &earlier)
    ))
    .help(help)
}
