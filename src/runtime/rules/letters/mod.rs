//! A game's rules with letters in the place of some parameters. Nothing here solves a game.

mod auction;
mod family;
mod members;

use std::sync::Arc;

pub use family::{Family, FamilyOptions};

use super::Interpreter;
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::runtime::eval::arithmetic::{add, subtract};
use crate::runtime::eval::expression::{Frame, is_unset};
use crate::runtime::eval::{Context, Game};
use crate::runtime::ir::{Expr, ExprKind, Op, Rules};
use crate::runtime::value::{Signs, Value};
use selten_game::Symbol;
use selten_math::Rational;
use selten_math::local::{Conditions, letter};
use selten_math::polynomial::Formula;

/// The parameters and the variables of one play, by name.
pub type Variables = Vec<(Symbol, Value)>;

#[derive(Clone)]
pub struct Lettered {
    /// Its arguments are formulas.
    pub game: Game,
    /// They keep what the rules have tested of the letters.
    pub signs: Arc<Signs>,
}

impl Lettered {
    /// A test of the letters is decided as it is at the point.
    pub fn new(
        cx: &Context,
        game: &Game,
        names: &[Symbol],
        point: &[Rational],
    ) -> SourceResult<Lettered> {
        let signs = Arc::new(Signs::with_letters(Conditions::around(point)));
        let mut arguments = Vec::new();
        for (place, name) in names.iter().enumerate() {
            let value = Value::symbolic(Formula::variable(letter(place)), Some(&signs));
            arguments.push((Some(name.clone()), value));
        }
        let game = game.with_arguments(cx, &arguments)?;
        Ok(Lettered { game, signs })
    }

    /// A number that the rules can work with.
    pub fn number(&self, formula: &Formula) -> Value {
        Value::symbolic(formula.clone(), Some(&self.signs))
    }

    /// The rules, and their variables before the first step.
    fn start(&self) -> SourceResult<(&Rules, Vec<Value>)> {
        match self.game.rules() {
            Some(instance) => Ok((&instance.definition.body, instance.slots.clone())),
            None => bail!("{} is not written as rules", self.game.name()),
        }
    }

    /// How many players there are. This may be a formula, with which the interpreter could not start.
    pub fn player_count(&self, cx: &Context) -> SourceResult<Value> {
        let (rules, mut slots) = self.start()?;
        let mut frame = Frame::new(cx, &mut slots);
        let mut count = Value::from(Rational::ZERO);
        for step in &rules.steps {
            match &step.op {
                Op::Let(pattern, value) => {
                    let value = frame.eval(value)?;
                    frame.bind(pattern, value)?;
                }
                Op::Players(names) => {
                    for (_, family) in names {
                        let indexes = family.as_ref().map(|own| &own.1);
                        count = add(&count, &size(&mut frame, indexes)?)?;
                    }
                    break;
                }
                _ => break,
            }
        }
        Ok(count)
    }

    /// `actions` are the moves in the order of the play, or by player.
    pub fn variables(
        &self,
        cx: &Context,
        actions: &[Value],
        is_by_player: bool,
    ) -> SourceResult<Variables> {
        let interpreter = Interpreter::new(cx, &self.game)?;
        let play = super::replay::replay(&interpreter, actions, is_by_player)?;
        Ok(self.variables_in(interpreter.rules, &play.slots))
    }

    fn variables_in(&self, rules: &Rules, slots: &[Value]) -> Variables {
        let parameters = self.game.parameters();
        let mut bound =
            Vec::from_iter(parameters.map(|(name, value)| (name.clone(), value.clone())));
        bound.push((Symbol::new("type"), slots[rules.types].clone()));
        for (name, slot) in &rules.variables {
            bound.push((name.clone(), slots[*slot].clone()));
        }
        bound.retain(|(_, value)| !is_unset(value));
        bound
    }
}

/// The first and the last of a range of whole numbers, if it is written as one.
fn ends(frame: &mut Frame, range: &Expr) -> SourceResult<Option<[Value; 2]>> {
    match &range.kind {
        ExprKind::Range {
            first,
            last,
            step: None,
        } => Ok(Some([frame.eval(first)?, frame.eval(last)?])),
        _ => Ok(None),
    }
}

/// How many players one name stands for, given its indexes if it has any.
fn size(frame: &mut Frame, indexes: Option<&Expr>) -> SourceResult<Value> {
    let one = Value::from(Rational::ONE);
    let Some(indexes) = indexes else {
        return Ok(one);
    };
    match ends(frame, indexes)? {
        Some([first, last])
            if matches!(last, Value::Formula(_)) || matches!(first, Value::Formula(_)) =>
        {
            add(&subtract(&last, &first)?, &one)
        }
        _ => Ok(frame.eval(indexes)?.items()?.len().into()),
    }
}
