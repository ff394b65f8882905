//! A profile that the user gives in a game with states.

use super::view::View;
use crate::bail;
use crate::diagnostic::{At, SourceResult, counted};
use crate::query::common::profile::{Choices, Profile};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::Value;
use rustc_hash::FxHashSet;
use selten_game::states::Numbers;
use selten_math::Rational;

pub struct Given {
    /// Where nothing was said, it takes the first action.
    probabilities: Vec<Rational>,
    is_exact: bool,
    gaps: Vec<Gap>,
    /// The player and the stage of each gap.
    open: FxHashSet<(usize, usize)>,
}

/// A choice of which the profile says nothing.
struct Gap {
    player: usize,
    /// Among the player's own.
    set: usize,
    round: usize,
}

impl Given {
    pub fn read(call: &Call, view: &View) -> SourceResult<Given> {
        let nothing = Value::map::<Value, Value>([]);
        let written = call.option("profile").unwrap_or(&nothing);
        let given = Given::of(&call.cx, view, written).at(call.span_of("profile"))?;
        if !given.is_exact {
            call.note_rounding();
        }
        Ok(given)
    }

    pub fn of(cx: &Context, view: &View, written: &Value) -> SourceResult<Given> {
        // Each round is read as a profile of its own.
        let strategies = strategies(cx, view, written)?;
        let mut rounds = Vec::new();
        for round in 0..view.rounds() {
            let mut entries = Vec::new();
            for (player, strategy) in &strategies {
                entries.push((&view.players[*player], in_round(view, strategy, round)?));
            }
            rounds.push(Profile::read(cx, view, &Value::map(entries))?);
        }

        // They are then laid out stage by stage, and the gaps are noted.
        let mut gaps = Vec::new();
        let mut sets_seen = vec![0; view.players.len()];
        let probabilities = view.profile(|infoset, round| -> SourceResult<_> {
            cx.tick()?;
            let player = infoset.player;
            sets_seen[player] += usize::from(round == 0);
            let set = sets_seen[player] - 1;
            if let Some(mix) = rounds[round].rational(player, set) {
                return Ok(mix);
            }
            if infoset.actions.len() > 1 {
                gaps.push(Gap { player, set, round });
            }
            let mut first_action = vec![Rational::ZERO; infoset.actions.len()];
            first_action[0] = Rational::ONE;
            Ok(first_action)
        })?;
        let open = gaps.iter().map(|gap| {
            (
                gap.player,
                view.in_round(view.set(gap.player, gap.set).stage, gap.round),
            )
        });
        Ok(Given {
            probabilities,
            open: open.collect(),
            is_exact: rounds.iter().all(Profile::is_rational),
            gaps,
        })
    }

    pub fn probabilities(&self) -> &[Rational] {
        &self.probabilities
    }

    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Fails unless it says what a player does at a stage.
    pub fn require_choice(&self, view: &View, player: usize, stage: usize) -> SourceResult<()> {
        if self.is_whole() || !self.open.contains(&(player, stage)) {
            return Ok(());
        }
        self.complete(view, |agent| agent == (player, stage))
            .map(drop)
    }

    /// Whether it says what is done everywhere.
    pub fn is_whole(&self) -> bool {
        self.gaps.is_empty()
    }

    /// The profile, if it says what is done wherever `matters`, which is given a player and a stage.
    pub fn complete(
        &self,
        view: &View,
        matters: impl Fn((usize, usize)) -> bool,
    ) -> SourceResult<Numbers> {
        for &Gap { player, set, round } in &self.gaps {
            if matters((player, view.in_round(view.set(player, set).stage, round))) {
                let who = &view.players[player];
                bail!(
                    "the profile does not say what {who} does at {}",
                    view.set_name(player, set)
                );
            }
        }
        let profile = Numbers::Exact(self.probabilities.clone());
        Ok(if self.is_exact {
            profile
        } else {
            Numbers::Approximate(profile.to_floats())
        })
    }

    pub fn everywhere(&self, call: &Call, view: &View) -> SourceResult<Numbers> {
        self.complete(view, |_| true).at(call.span_of("profile"))
    }

    /// Only where play can come from the start, and not for the player who is `free`.
    pub fn on_path(&self, call: &Call, view: &View, free: Option<usize>) -> SourceResult<Numbers> {
        let is_reached = if self.is_whole() {
            Vec::new()
        } else {
            view.reached(&self.probabilities, free)
        };
        self.complete(view, |(player, stage)| {
            Some(player) != free && is_reached[stage]
        })
        .at(call.span_of("profile"))
    }
}

/// Each player whom the profile names, with their strategy. A function is turned into a map from sets.
pub fn strategies(cx: &Context, view: &View, written: &Value) -> SourceResult<Vec<(usize, Value)>> {
    let mut strategies = if is_bare_strategy(view, written) {
        vec![(0, written.clone())]
    } else {
        Profile::strategies(cx, &view.players, written)?
    };
    for (player, strategy) in &mut strategies {
        if let Value::Function(_) = strategy {
            let mut choices = Vec::new();
            for set in view.sets_of(*player) {
                choices.push((&set.name, cx.call(strategy, &[(&set.name).into()])?));
            }
            *strategy = Value::map(choices);
        }
    }
    Ok(strategies)
}

/// A lone player's strategy needs no name around it.
fn is_bare_strategy(view: &View, written: &Value) -> bool {
    match (&view.players[..], written) {
        ([player], Value::Map(map)) => !map.is_empty() && !map.contains_key(&Value::from(player)),
        ([_], Value::Function(_) | Value::Object(_)) => true,
        _ => false,
    }
}

/// With a horizon, a list in place of an action has one for each round.
fn in_round(view: &View, strategy: &Value, round: usize) -> SourceResult<Value> {
    let (Some(horizon), Value::Map(map)) = (view.horizon(), strategy) else {
        return Ok(strategy.clone());
    };
    let mut choices = Vec::new();
    for (set, choice) in map.iter() {
        choices.push(match choice {
            Value::List(rounds) if rounds.len() == horizon => (set, &rounds[round]),
            Value::List(rounds) => {
                let listed = counted(rounds.len(), "round");
                bail!("the strategy at {set} lists {listed}, and the horizon is {horizon}")
            }
            _ => (set, choice),
        });
    }
    Ok(Value::map(choices))
}
