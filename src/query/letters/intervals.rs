//! A game with continuous actions in letters, and how its outcomes are shown.

use std::sync::Arc;

use itertools::Itertools;

use super::Letters;
use super::listed::Entry;
use super::validity::Validity;
use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::{View, lettered};
use crate::runtime::value::Value;
use selten_game::Label;
use selten_game::continuous::{Decision, Node, Seen, variable};
use selten_game::letters::{Mover, PayoffPiece, Round};
use selten_math::Error;
use selten_math::local::{Conditions, Relation, Stretch, sign_at};
use selten_math::polynomial::Formula;
use selten_solve::continuous::{LetteredOutcome, reply_near};

/// The game in letters. Its first decisions and nodes are the letters' own.
pub struct ContinuousGame {
    pub letters: Letters,
    pub view: View,
    /// If all move at once, and each in one interval.
    pub round: Option<Arc<Round>>,
    /// Those of the rules.
    pub conditions: Conditions,
}

impl ContinuousGame {
    pub fn new(cx: &Context, letters: &Letters) -> SourceResult<ContinuousGame> {
        let view = lettered::view(cx, &letters.rules)?;
        let mut conditions = letters.conditions();
        for node in &view.game.nodes {
            if let Node::Chance(branches) = node {
                for (odds, _) in branches {
                    conditions.require(odds, Relation::Nonnegative);
                }
            }
        }
        Ok(ContinuousGame {
            round: round(&view, letters.names.len())?.map(Arc::new),
            letters: letters.clone(),
            view,
            conditions,
        })
    }

    /// The node at which the players start, and their first decision.
    pub fn root(&self) -> usize {
        self.letters.names.len()
    }

    pub fn entry(self: &Arc<Self>, outcome: LetteredOutcome, validity: Validity) -> Entry {
        let game = &self.view.game;
        let mut rows = Vec::new();
        let mut strategies = Vec::new();
        for (player, name) in game.players.iter().enumerate() {
            let decisions =
                Vec::from_iter(game.decisions_of(player).filter(|&own| own >= self.root()));
            let mut texts = Vec::new();
            let mut by_set = Vec::new();
            for &place in &decisions {
                let Some(choice) = &outcome.answer[place] else {
                    continue;
                };
                let decision = &game.decisions[place];
                let (value, text) = match finite_action(decision, choice) {
                    Some(action) => (action.into(), action.to_string()),
                    None => (
                        self.letters.value(choice),
                        format!("{} = {}", decision.name, self.letters.text(choice)),
                    ),
                };
                let labels = Vec::from_iter(decision.labels_seen());
                texts.push(match labels.is_empty() || decisions.len() == 1 {
                    true => text,
                    false => format!("{}: {text}", labels.iter().join(", ")),
                });
                by_set.push((self.set_name(decision), value));
            }
            rows.push([name.to_string(), texts.join("; ")]);
            strategies.push(match &by_set[..] {
                [(_, only)] if decisions.len() == 1 => (name, only.clone()),
                _ => (name, Value::map(by_set)),
            });
        }

        let choices = |player| {
            Vec::from_iter(
                game.decisions_of(player)
                    .flat_map(|own| &outcome.answer[own]),
            )
        };
        let is_symmetric = (0..game.players.len()).map(choices).all_equal();
        let outcome = Arc::new(outcome);
        let played = (self.clone(), outcome.clone());
        let replied = played.clone();
        Entry {
            rows,
            strategies: Value::map(strategies),
            payoffs: outcome.payoffs.clone(),
            is_symmetric,
            outcome: Some(Arc::new(move |cx| played.0.plays(cx, &played.1))),
            replies: Some(Arc::new(move |cx| replied.0.replies(cx, &replied.1))),
            validity,
        }
    }

    /// What has been seen at a decision, with the name of each continuous move.
    fn seen(&self, decision: &Decision) -> Vec<Value> {
        let seen = decision.seen[self.root()..].iter().map(|own| match own {
            Seen::Label(label) => label.into(),
            Seen::Number(earlier) => Value::text(&self.view.game.decisions[*earlier].name),
        });
        seen.collect()
    }

    fn set_name(&self, decision: &Decision) -> Value {
        match &self.seen(decision)[..] {
            [] => Value::text("Start"),
            [only] => only.clone(),
            several => Value::tuple(several),
        }
    }

    /// The distribution over plays.
    fn plays(&self, cx: &Context, outcome: &LetteredOutcome) -> SourceResult<Value> {
        let game = &self.view.game;
        let point = outcome.conditions.point();
        let choices = outcome.answer.iter().enumerate();
        let chosen = choices.filter_map(|(own, choice)| Some((variable(own), choice.as_ref()?)));
        let chosen = Vec::from_iter(chosen);
        let action = |own: usize| {
            let number = outcome.answer[own].as_ref().and_then(Formula::as_constant);
            number.and_then(|own| own.to_i64()).unwrap_or(0) as usize
        };
        let leaves = game.leaves(self.root(), &action, &mut |test| {
            let mut test = Formula::from(test.clone());
            for (variable, choice) in &chosen {
                test = test.substitute(*variable, choice)?;
            }
            let sign = sign_at(&test, point, &[]);
            sign.ok_or_else(|| Error::Failed("a test of the rules has no value on the path".into()))
        })?;

        let mut plays = Vec::new();
        for (odds, leaf) in leaves.into_iter().flatten().rev() {
            let moves = self.view.plays[&leaf].iter().map(|(value, decision)| {
                let continuous = decision.filter(|&own| game.decisions[own].interval().is_some());
                let choice = continuous.and_then(|own| outcome.answer[own].as_ref());
                choice.map_or_else(|| value.clone(), |own| self.letters.rules.number(own))
            });
            let moves = Vec::from_iter(moves);
            let variables = self.letters.rules.variables(cx, &moves, false)?;
            plays.push((
                self.letters.play(&moves, variables),
                self.letters.value(&odds),
            ));
        }
        Ok(Value::map(plays))
    }

    fn replies(&self, cx: &Context, outcome: &LetteredOutcome) -> SourceResult<Vec<Vec<String>>> {
        let game = &self.view.game;
        let mut names = self.letters.variable_names("");
        names.extend(
            game.decisions[self.root()..]
                .iter()
                .map(|own| own.name.as_str()),
        );
        let mut rows = Vec::new();
        for (place, decision) in game.decisions.iter().enumerate().skip(self.root()) {
            if decision.interval().is_some()
                && decision.numbers_seen().count() > self.root()
                && outcome.answer[place].is_some()
                && let Some(reply) = reply_near(game, outcome, place, &cx.control)?
            {
                let who = &game.players[decision.player];
                rows.push(vec![
                    format!(
                        "{who}, having seen {}:",
                        self.seen(decision).iter().join(", ")
                    ),
                    format!(
                        "{} = {}",
                        decision.name,
                        self.letters.text_with(&reply, &names, &[])
                    ),
                ]);
            }
        }
        Ok(rows)
    }
}

fn finite_action<'a>(decision: &'a Decision, choice: &Formula) -> Option<&'a Label> {
    decision
        .actions()?
        .get(usize::try_from(choice.as_constant()?.to_i64()?).ok()?)
}

/// Nothing unless every move is continuous and unseen, and nobody has two in one play.
fn round(view: &View, root: usize) -> SourceResult<Option<Round>> {
    let game = &view.game;
    let moves_twice = view.plays.values().any(|made| {
        let decisions = made.iter().filter_map(|own| own.1);
        !decisions.map(|own| game.decisions[own].player).all_unique()
    });
    if !game.is_simultaneous() || moves_twice {
        return Ok(None);
    }
    let mut movers = Vec::new();
    for (place, decision) in game.decisions.iter().enumerate().skip(root) {
        let Some((low, high)) = decision.interval() else {
            return Ok(None);
        };
        let range = Stretch {
            variable: variable(place),
            low: low.clone(),
            high: high.cloned(),
        };
        let player = decision.player;
        movers.push(Mover { player, range });
    }
    let pieces = game
        .pieces(root, &|_| 0)?
        .into_iter()
        .map(|piece| PayoffPiece {
            payoffs: game.payoffs(&piece.leaves),
            signs: piece.signs,
        });
    Ok(Some(Round {
        movers,
        pieces: pieces.collect(),
        others: None,
    }))
}
