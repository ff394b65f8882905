//! Beliefs about the sender's type, from the user's values and back.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::judgement::rules_at;
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::common::profile::Profile;
use crate::query::continuous::profiles::{name_with, parts_seen, set_name};
use crate::query::continuous::replies::traced;
use crate::runtime::eval::{Context, distribution};
use crate::runtime::value::{Signs, Value};
use selten_game::continuous::variable;
use selten_game::signalling::Signalling;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Rational, Real};
use selten_verify::continuous::{Rule, nearby, within_intervals};
use selten_verify::signalling::Beliefs;
use std::sync::Arc;

/// By type: the name of the sender's first set.
pub fn type_names(game: &Signalling) -> Vec<Value> {
    let types = game.types.iter();
    types
        .map(|own| set_name(&game.tree.decisions[own.decision], &[]))
        .collect()
}

/// A player's decisions after a message that have seen no continuous move but the signal, nor any other reply.
fn first_replies(game: &Signalling, message: usize, player: usize) -> impl Iterator<Item = usize> {
    let own = &game.messages[message];
    own.replies.iter().copied().filter(move |&reply| {
        let decision = &game.tree.decisions[reply];
        decision.player == player
            && !decision
                .observed
                .iter()
                .any(|heard| own.replies.contains(heard))
    })
}

/// By player and set: those `held` on the path, each with its message and signal, and those after unsent finite signals.
pub fn with_unsent(
    cx: &Context,
    game: &Signalling,
    mut held: Vec<(usize, Vec<Real>, Vec<Real>)>,
    beliefs: &Beliefs,
) -> SourceResult<Value> {
    for (message, own) in game.messages.iter().enumerate() {
        if own.signals.is_empty() && held.iter().all(|known| known.0 != message) {
            held.push((
                message,
                Vec::new(),
                rules_at(game, (message, &[]), &beliefs[message], &cx.control)?,
            ));
        }
    }
    Ok(by_player(game, &held))
}

fn by_player(game: &Signalling, held: &[(usize, Vec<Real>, Vec<Real>)]) -> Value {
    let types = type_names(game);
    let players = game.tree.players.iter().enumerate();
    Value::map(players.map(|(player, name)| {
        let mut by_set = Vec::new();
        for (message, signal, belief) in held.iter().filter(|_| player != game.sender) {
            let odds = Value::map(types.iter().zip(belief));
            for reply in first_replies(game, *message, player) {
                by_set.push((set_name(&game.tree.decisions[reply], signal), odds.clone()));
            }
        }
        (name, Value::map(by_set))
    }))
}

/// The beliefs that a user gave.
#[derive(Default)]
pub struct Held {
    /// By message: those after all its signals.
    pub everywhere: Vec<Option<Vec<Rule>>>,
    /// Single signals, each with its message and the belief.
    pub at: Vec<(usize, Vec<Real>, Vec<Rational>)>,
}

impl Held {
    pub fn read(cx: &Context, game: &Signalling, given: Option<&Value>) -> SourceResult<Held> {
        let mut held = Held {
            everywhere: vec![None; game.messages.len()],
            at: Vec::new(),
        };
        let Some(given) = given else {
            return Ok(held);
        };
        let mut by_player = Profile::strategies(cx, &game.tree.players, given)?;
        by_player.retain(|own| !matches!(&own.1, Value::Map(sets) if sets.is_empty()));
        for (player, beliefs) in &by_player {
            let Value::Map(sets) = beliefs else {
                if by_player.iter().any(|own| own.1 != *beliefs) {
                    bail!("all who reply to a signal share one belief, so give it for one of them");
                }
                held.read_everywhere(cx, game, *player, beliefs)?;
                continue;
            };
            for (name, belief) in sets.iter() {
                let (message, signal) = signal_named(game, *player, name)?;
                let odds = read_belief(cx, game, message, belief)?;
                held.at.push((
                    message,
                    signal,
                    odds.iter()
                        .map(Value::rounded)
                        .collect::<SourceResult<_>>()?,
                ));
            }
        }
        Ok(held)
    }

    /// From a function of the set, or one type that is always believed in.
    fn read_everywhere(
        &mut self,
        cx: &Context,
        game: &Signalling,
        player: usize,
        beliefs: &Value,
    ) -> SourceResult<()> {
        if player == game.sender {
            bail!(
                "{} knows the type, and so has no beliefs",
                game.tree.players[player]
            );
        }
        for (message, own) in game.messages.iter().enumerate() {
            let Some(reply) = first_replies(game, message, player).next() else {
                continue;
            };
            let at = |name: &Value| match beliefs {
                Value::Function(_) => read_belief(
                    cx,
                    game,
                    message,
                    &cx.call(beliefs, std::slice::from_ref(name))?,
                ),
                sure => read_belief(cx, game, message, sure),
            };
            let decision = &game.tree.decisions[reply];
            let signs = Arc::<Signs>::default();
            let seen = decision.numbers_seen().map(variable).map(Formula::variable);
            let name = name_with(decision, seen.map(|own| Value::symbolic(own, Some(&signs))));
            let signals = within_intervals(&game.tree, own.signals.iter().copied());
            let mut rules = Vec::new();
            for believed in 0..game.types.len() {
                let trace = |known: &[_]| traced(&signs, known, || at(&name)?[believed].formula());
                rules.push(Rule::unfold_on(&signals, &trace, &cx.control)?);
            }

            // An error in the function shows when it is run on numbers.
            if rules.iter().any(|own| own.variables().is_none()) {
                let lowest = own
                    .signals
                    .iter()
                    .map(|&own| game.tree.decisions[own].constant_interval());
                let lowest =
                    Vec::from_iter(lowest.map(|own| Real::from(own.unwrap_or_default().0)));
                at(&set_name(decision, &lowest))?;
                bail!(
                    "a belief must be a distribution over the types after every signal, made of formulas and tests"
                );
            }
            self.everywhere[message] = Some(rules);
        }
        Ok(())
    }

    /// As rules, which give no type a chance where nothing is given.
    pub fn as_rules(&self, game: &Signalling) -> Beliefs {
        let nothing = vec![Rule::Choice(Rational::ZERO.into()); game.types.len()];
        let mut all = Vec::from_iter(
            self.everywhere
                .iter()
                .map(|own| own.clone().unwrap_or(nothing.clone())),
        );
        for (message, signal, belief) in &self.at {
            for (rule, odds) in all[*message].iter_mut().zip(belief) {
                let mut here = Rule::Choice(odds.clone().into());
                for (&decision, value) in game.messages[*message].signals.iter().zip(signal) {
                    let test = Multivariate::variable(variable(decision))
                        - Multivariate::constant(nearby(value));
                    let elsewhere = |sign| (sign..=sign, rule.clone());
                    here = Rule::Test(
                        test,
                        vec![elsewhere(Less), (Equal..=Equal, here), elsewhere(Greater)],
                    );
                }
                *rule = here;
            }
        }
        all
    }
}

/// The message and the signal in the name of a player's set.
fn signal_named(
    game: &Signalling,
    player: usize,
    name: &Value,
) -> SourceResult<(usize, Vec<Real>)> {
    for message in 0..game.messages.len() {
        let mut replies = first_replies(game, message, player);
        if let Some(parts) = replies.find_map(|own| parts_seen(&game.tree.decisions[own], name)) {
            return Ok((
                message,
                parts
                    .into_iter()
                    .map(Value::real)
                    .collect::<SourceResult<_>>()?,
            ));
        }
    }
    bail!(
        "{} is no set at which {} replies to a signal",
        name.brief(),
        game.tree.players[player]
    )
}

/// By type.
fn read_belief(
    cx: &Context,
    game: &Signalling,
    message: usize,
    belief: &Value,
) -> SourceResult<Vec<Value>> {
    let types = type_names(game);
    let mut odds = vec![Value::from(Rational::ZERO); types.len()];
    for (name, probability) in distribution::read(cx, belief)?.iter() {
        let mut senders = game.messages[message].senders().into_iter();
        let Some(believed) = senders.find(|&own| types[own] == *name) else {
            bail!(
                "{} is no type of {} that can send this signal",
                name.brief(),
                game.tree.players[game.sender]
            );
        };
        odds[believed] = probability.clone();
    }
    Ok(odds)
}
