//! An equilibrium that the solver found, as the values of the language.

use std::sync::Arc;

use super::super::profiles::{
    action_value, at_once, is_reached_after, made_with, parts_seen, set_name,
};
use super::super::replies::Solved;
use super::by_round;
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::runtime::eval::{Context, arithmetic};
use crate::runtime::rules::states::continuous::View;
use crate::runtime::value::{Value, not_plain};
use selten_game::continuous::Decision;
use selten_game::continuous_states::ContinuousStates;
use selten_math::{Rational, Real};
use selten_solve::continuous::reply;
use selten_verify::Checked;
use selten_verify::equilibrium::continuous_states::MarkovPaths;

pub struct Equilibrium {
    pub view: Arc<View>,
    pub paths: Checked<MarkovPaths>,
}

/// What a value for each state comes to at the start.
pub fn at_the_start(
    game: &ContinuousStates,
    value: impl Fn(usize) -> Value,
) -> SourceResult<Value> {
    if let [(state, probability)] = &game.start[..]
        && probability.is_one()
    {
        return Ok(value(*state));
    }
    let mut sum = Value::from(Rational::ZERO);
    for (state, probability) in &game.start {
        let term = arithmetic::multiply(&probability.into(), &value(*state))?;
        sum = arithmetic::add(&sum, &term)?;
    }
    Ok(sum)
}

impl Equilibrium {
    pub fn game(&self) -> &ContinuousStates {
        &self.view.game
    }

    /// By player, from the start.
    pub fn payoffs(&self) -> SourceResult<Vec<Value>> {
        let value = |state: usize, player: usize| Value::from(&self.paths.0[state].payoffs[player]);
        (0..self.game().players.len())
            .map(|player| at_the_start(self.game(), |state| value(state, player)))
            .collect()
    }

    /// By state and player, in the first round.
    pub fn values(&self) -> Value {
        let players = Arc::from(&self.game().players[..]);
        let states = self.game().states.iter().zip(&self.paths.0);
        Value::map(
            states.map(|(state, path)| (&state.name, Value::by_player(&players, &path.payoffs))),
        )
    }

    /// A choice at a position. A number is approximate if the values that it was worked out from are.
    pub fn action(&self, position: usize, decision: &Decision, choice: &Real) -> Value {
        let is_rounded = !self.paths.0[position].payoffs.iter().all(Real::is_exact);
        if is_rounded && decision.interval().is_some() {
            return choice.to_f64().into();
        }
        action_value(decision, choice)
    }

    /// What is chosen at a decision after these continuous moves, on the path or off it.
    pub fn reply(
        &self,
        cx: &Context,
        position: usize,
        decision: usize,
        seen: &[Real],
    ) -> SourceResult<Value> {
        let game = self.game();
        let stage = self.paths.stage(game, position);
        let own = &stage.decisions[decision];
        let path = &self.paths.0[position];

        // A move that was shown as a float stands for the one on the path.
        let mut seen = seen.to_vec();
        for (earlier, value) in own.numbers_seen().zip(&mut seen) {
            if let Some(planned) = &path.choices[earlier]
                && !value.is_exact()
                && planned.to_f64() == value.to_f64()
            {
                value.clone_from(planned);
            }
        }
        let choice = reply(&stage, path, decision, &seen, &cx.control)?;

        // Off the path, irrational values were rounded.
        let mut successors = game.successors(position).into_iter();
        let is_rounded = successors.any(|next| {
            let mut values = self.paths.0[next].payoffs.iter();
            values.any(|value| value.as_rational().is_none())
        });
        let planned = path.choices[decision].as_ref();
        let is_planned = planned.is_some_and(|planned| planned.compare(&choice).is_eq());
        if is_rounded && !is_planned && own.interval().is_some() {
            return Ok(choice.to_f64().into());
        }
        Ok(self.action(position, own, &choice))
    }

    /// The same for all the moves that are made at once with that one.
    pub fn replies(
        &self,
        cx: &Context,
        position: usize,
        decision: usize,
        seen: &[Real],
    ) -> SourceResult<Value> {
        let moves = made_with(&self.game().state(position).moves, decision).into_iter();
        let actions = moves.map(|own| self.reply(cx, position, own, seen));
        actions.collect::<SourceResult<_>>().map(at_once)
    }

    /// After moves that are formulas, which takes rational values.
    fn reply_in_formulas(
        &self,
        cx: &Context,
        position: usize,
        player: usize,
        set: &Value,
    ) -> SourceResult<Value> {
        let mut values = self.paths.0.iter().flat_map(|path| &path.payoffs);
        if values.any(|value| value.as_rational().is_none()) {
            return Err(not_plain());
        }
        let stage = self.paths.stage(self.game(), position);
        Solved::new(&self.paths.0[position], player).at(cx, &stage, set)
    }

    /// Each state with each of the player's decisions there.
    pub fn decisions_of(&self, player: usize) -> impl Iterator<Item = (usize, usize, &Decision)> {
        let states = self.game().states.iter().enumerate();
        states.flat_map(move |(number, state)| {
            let decisions = state.moves.decisions_of(player);
            decisions.map(move |own| (number, own, &state.moves.decisions[own]))
        })
    }

    /// By player.
    pub fn strategies(self: &Arc<Self>, cx: &Context) -> SourceResult<Value> {
        let mut strategies = Vec::new();
        for (player, name) in self.game().players.iter().enumerate() {
            strategies.push((name, self.strategy(cx, player)?));
        }
        Ok(Value::map(strategies))
    }

    /// A map by information set, or a function if the player sees a continuous move.
    fn strategy(self: &Arc<Self>, cx: &Context, player: usize) -> SourceResult<Value> {
        let mut decisions = self.decisions_of(player);
        if decisions.any(|(_, _, own)| own.numbers_seen().next().is_some()) {
            let found = self.clone();
            let text = format!("seen => {}'s move", self.game().players[player]);
            return Ok(Value::function(text, 1, move |cx, given| {
                found.at_set(cx, player, &given[0])
            }));
        }
        let mut sets = Vec::new();
        for (state, decision, own) in self.decisions_of(player) {
            let plan = by_round(self.game(), state, |position| {
                self.replies(cx, position, decision, &[])
            })?;
            sets.push((set_name(own, &[]), plan));
        }
        Ok(Value::map(sets))
    }

    /// What the player chooses at an information set that the user names.
    fn at_set(&self, cx: &Context, player: usize, set: &Value) -> SourceResult<Value> {
        for (state, decision, own) in self.decisions_of(player) {
            let Some(parts) = parts_seen(own, set) else {
                continue;
            };
            let Ok(seen) = parts
                .into_iter()
                .map(Value::real)
                .collect::<SourceResult<Vec<_>>>()
            else {
                return by_round(self.game(), state, |position| {
                    self.reply_in_formulas(cx, position, player, set)
                });
            };
            if is_reached_after(own, &seen) {
                return by_round(self.game(), state, |position| {
                    self.replies(cx, position, decision, &seen)
                });
            }
        }
        let who = &self.game().players[player];
        bail!("{} is not an information set of {who}", set.brief())
    }
}
