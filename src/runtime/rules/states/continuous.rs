//! From rules to a game with states and continuous moves. The declarations are read as for a finite one.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Declared, Names, span_or};
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::eval::{Context, Game};
use crate::runtime::rules::continuous::{USE_A_GRID, unfold_state};
use crate::runtime::rules::{Interpreter, StateFamily};
use crate::runtime::value::{Map, Value};
use selten_game::continuous_states::{ContinuousStates, State, Successors, require_few_positions};
use selten_game::states::require_discounts;

pub struct View {
    pub game: ContinuousStates,
    /// At some profiles a payoff may be undefined.
    pub may_be_undefined: bool,
}

pub fn view(cx: &Context, game: &Game) -> SourceResult<Arc<View>> {
    game.view(cx, || unfold(&Interpreter::new(cx, game)?))
}

fn unfold(interpreter: &Interpreter) -> SourceResult<View> {
    let declared = Declared::read(interpreter)?;
    let names = Names::new(interpreter, &declared.families)?;
    let discounts = declared.discounts(interpreter)?;
    require_discounts(&discounts).at(span_or(&declared.discount, interpreter.span()))?;
    let horizon = declared.rounds()?;
    require_few_positions(names.states.len(), horizon)
        .at(span_or(&declared.horizon, interpreter.span()))?;

    let mut view = View {
        game: ContinuousStates {
            players: interpreter.players().to_vec(),
            discounts,
            states: Vec::new(),
            start: declared.start(interpreter, &names)?,
            horizon,
        },
        may_be_undefined: false,
    };
    for (family, span) in &declared.families {
        for member in 0..family.members.len() {
            view.add_state(interpreter, &names, family, member)
                .map_err(|error| {
                    let name = family.state(member).brief();
                    error.at(*span).note(format!("the state: {name}"))
                })?;
        }
    }
    Ok(view)
}

impl View {
    fn add_state(
        &mut self,
        interpreter: &Interpreter,
        names: &Names,
        family: &StateFamily,
        member: usize,
    ) -> SourceResult<()> {
        let unfolded = unfold_state(interpreter, family, member)?;
        if unfolded.game.has_continuous_types() {
            return Err(Diagnostic::new("a state cannot draw a continuous type").help(USE_A_GRID));
        }
        if unfolded.game.has_continuous_signals() {
            let message =
                "in a state, whoever sees a continuous move must know all that its mover knew";
            return Err(Diagnostic::new(message).help(USE_A_GRID));
        }
        let mut transitions = BTreeMap::new();
        for (&leaf, (next, span)) in &unfolded.transitions {
            transitions.insert(leaf, successors(interpreter, names, next).at(*span)?);
        }
        self.may_be_undefined |= unfolded.may_be_undefined;
        self.game.states.push(State {
            name: family.state(member).to_label()?,
            moves: unfolded.game,
            transitions,
        });
        Ok(())
    }
}

fn successors(interpreter: &Interpreter, names: &Names, next: &Map) -> SourceResult<Successors> {
    if !next.values().any(|odds| matches!(odds, Value::Formula(_))) {
        let transition = names.distribution(interpreter, next)?.into_iter();
        return Ok(Vec::from_iter(
            transition.map(|(state, odds)| (state, odds.into())),
        ));
    }
    let mut successors = Vec::new();
    for (state, probability) in next.iter() {
        let probability = probability.formula()?;
        if *state != names.end && !probability.is_zero() {
            successors.push((names.number(state)?, probability));
        }
    }
    Ok(successors)
}
