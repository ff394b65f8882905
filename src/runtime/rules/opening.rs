//! The steps that every play opens with, up to the naming of the players. They run once for a game.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Play;
use super::payments::Payments;
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::eval::Context;
use crate::runtime::eval::expression::Frame;
use crate::runtime::ir::{Expr, Op, Rules, Slot};
use crate::runtime::value::{Index, Sequence, Value};
use selten_game::{Label, Symbol};
use selten_math::Rational;

pub const MAX_PLAYERS: usize = 1_000_000;

/// The players, and the play just after they are named.
pub(super) struct Opening {
    pub players: Arc<[Label]>,
    pub numbers: FxHashMap<Value, usize>,
    pub play: Play,
}

impl Opening {
    pub fn new(cx: &Context, rules: &Rules, slots: Vec<Value>) -> SourceResult<Opening> {
        let mut play = Play {
            slots,
            ..Play::default()
        };
        let mut frame = Frame::new(cx, &mut play.slots);

        // Only `let`s can come before the players.
        while let Op::Let(pattern, value) = &rules.steps[play.next].op {
            let value = frame.eval(value)?;
            frame.bind(pattern, value)?;
            play.next += 1;
        }
        let step = &rules.steps[play.next];
        let mut players = Vec::new();
        if let Op::Players(names) = &step.op {
            players = name_players(&mut frame, names)?;
            if players.is_empty() {
                bail!(step.span => "a game needs at least one player");
            }
            play.next += 1;
        }

        play.payments = Payments::new(players.len(), Rational::ZERO.into());
        Ok(Opening {
            numbers: players.iter().map(Value::from).zip(0..).collect(),
            players: players.into(),
            play,
        })
    }
}

/// Lists the players, and binds the name of each family to its members.
fn name_players(
    frame: &mut Frame,
    names: &[(Symbol, Option<(Slot, Expr)>)],
) -> SourceResult<Vec<Label>> {
    let mut players = Vec::new();
    for (name, family) in names {
        let Some((slot, indexes)) = family else {
            players.push(Label::Text(name.clone()));
            continue;
        };
        let members = members(name, &frame.eval(indexes)?).at(indexes.span)?;
        for member in members.iter() {
            players.push(member.to_label()?);
        }
        frame.slots[*slot] = Value::List(Arc::new(members));
    }
    Ok(players)
}

fn members(family: &Symbol, indexes: &Value) -> SourceResult<Sequence> {
    let indexes = indexes.items()?;
    if indexes.len() > MAX_PLAYERS {
        return Err(Diagnostic::limit(format!(
            "this family has more than {MAX_PLAYERS} players, which is the limit"
        )));
    }
    let indexes: Vec<i64> = indexes
        .iter()
        .map(Value::integer)
        .collect::<SourceResult<_>>()?;
    if indexes
        .windows(2)
        .any(|pair| pair[0].checked_add(1) != Some(pair[1]))
    {
        bail!("a family's members are numbered by a range such as `1..n`");
    }
    let first = Index::From(indexes.first().copied().unwrap_or(1));
    let members = indexes
        .into_iter()
        .map(|index| Value::Member(family.clone(), index));
    Ok(Sequence::new(members.collect(), first))
}
