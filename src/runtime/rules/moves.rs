//! Moves: what is on offer and who sees it, and keeping what was chosen.

use std::sync::Arc;

use indexmap::IndexMap;
use smallvec::{SmallVec, smallvec};

use super::event::Target;
use super::{Audience, Event, Interpreter, Move, Options, Play};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::eval::expression::UNSET;
use crate::runtime::eval::{Context, distribution};
use crate::runtime::ir::{self, Expr, Op, Who};
use crate::runtime::value::{Index, Map, Sequence, Value};
use crate::source::Span;
use crate::syntax::ast::Cells;

impl Move {
    pub(super) fn public(player: usize, options: Options, target: Target, span: Span) -> Move {
        Move {
            player: Some(player),
            options,
            audience: Audience::Everyone,
            infoset: None,
            types_of: smallvec![],
            span,
            target,
        }
    }
}

pub(super) fn actions(value: &Value) -> SourceResult<Options> {
    if value.is_continuous() {
        return Ok(Options::Continuous(value.clone()));
    }
    let actions = value.items()?;
    let repeated = if actions.len() <= 12 {
        (1..actions.len())
            .map(|position| (&actions[position], &actions[..position]))
            .find(|(one, before)| before.contains(one))
            .map(|found| found.0)
    } else {
        let mut seen = rustc_hash::FxHashSet::default();
        actions.iter().find(|action| !seen.insert(*action))
    };
    match repeated {
        Some(action) => Err(Diagnostic::new(format!(
            "the action {} is offered twice",
            action.brief()
        ))
        .help("`distinct(xs)` removes repeats")),
        None if actions.is_empty() => bail!("there is nothing to choose from here"),
        None => Ok(Options::Actions(actions.clone())),
    }
}

fn lottery(cx: &Context, value: &Value) -> SourceResult<Options> {
    if value.is_continuous() {
        Ok(Options::Continuous(value.clone()))
    } else {
        distribution::read(cx, value).map(Options::Lottery)
    }
}

impl Interpreter<'_> {
    pub(super) fn moves(&self, play: &mut Play, written: &[ir::Move]) -> SourceResult<Event> {
        let mut moves = Vec::with_capacity(written.len());
        for one in written {
            let mut offer = |play: &mut Play, player| {
                self.offer(play, one, player)
                    .map(|offered| moves.push(offered))
            };
            match &one.mover {
                Some(mover) => {
                    self.require_open(play, one.span)?;
                    self.each(play, mover, &mut |play, player| offer(play, Some(player)))?;
                }
                None => offer(play, None)?,
            }
        }
        if moves.len() != 1 {
            moves.sort_by_key(|one| one.player);
            if let Some([first, second]) = moves
                .windows(2)
                .find(|pair| pair[0].player == pair[1].player)
            {
                let error = Diagnostic::new(format!(
                    "{} has two moves at once",
                    self.players()[first.player.unwrap_or(0)]
                ));
                return Err(error.at(second.span).label(first.span, "this is the other"));
            }
            if moves.is_empty() {
                bail!("nobody moves here, because the family has no members");
            }
        }
        Ok(Event::Moves(moves))
    }

    fn offer(
        &self,
        play: &mut Play,
        written: &ir::Move,
        player: Option<usize>,
    ) -> SourceResult<Move> {
        let step = play.next - 1;
        let audience = self.audience(play, &written.audience, player)?;
        let mut frame = self.frame(play);
        let options = frame.eval(&written.options)?;
        let options = match (player, &written.options.kind, options) {
            // A range has no repeats to look for.
            (Some(_), ir::ExprKind::Range { .. }, Value::List(range)) if !range.is_empty() => {
                Options::Actions(range)
            }
            (Some(_), _, options) => actions(&options).at(written.options.span)?,
            (None, _, options) => lottery(self.cx, &options).at(written.options.span)?,
        };
        let target = match &written.target {
            ir::Target::Branches(_) => Target::Branches(step),
            ir::Target::Variable { slot, indexes } => Target::Variable(
                *slot,
                indexes
                    .iter()
                    .map(|index| frame.eval(index))
                    .collect::<SourceResult<_>>()?,
            ),
        };
        let infoset = written
            .infoset
            .as_ref()
            .map(|name| frame.eval(name))
            .transpose()?;
        Ok(Move {
            player,
            options,
            audience,
            infoset,
            types_of: smallvec![],
            span: written.span,
            target,
        })
    }

    pub(super) fn audience(
        &self,
        play: &mut Play,
        written: &ir::Audience,
        mover: Option<usize>,
    ) -> SourceResult<Audience> {
        let ir::Audience::Only(viewers) = written else {
            return Ok(Audience::Everyone);
        };
        let mut players: SmallVec<[usize; 2]> = mover.into_iter().collect();
        for viewer in viewers {
            let Who::One(expr) = viewer else {
                self.each(play, viewer, &mut |_, player| {
                    players.push(player);
                    Ok(())
                })?;
                continue;
            };
            let value = self.frame(play).eval(expr)?;
            for player in value
                .items()
                .map_or(std::slice::from_ref(&value), |several| several)
            {
                players.push(self.number_of(player).at(expr.span)?);
            }
        }
        Ok(Audience::Only(players))
    }

    pub(super) fn table_moves(
        &self,
        play: &mut Play,
        movers: &Option<[Expr; 2]>,
        axes: [&Value; 2],
        span: Span,
    ) -> SourceResult<Event> {
        self.require_open(play, span)?;
        let players = match movers {
            Some([row, column]) => [self.player(play, row)?, self.player(play, column)?],
            None => [0, 1],
        };
        if players[0] == players[1] || self.players().len() < 2 {
            bail!("a table needs two players: one for its rows and one for its columns");
        }
        play.table = Some(play.next);
        play.payments.movers = players;
        let axis = |axis: usize| {
            Ok(Move::public(
                players[axis],
                Options::Actions(axes[axis].items()?.clone()),
                Target::Axis(axis),
                span,
            ))
        };
        let order = if players[0] < players[1] {
            [0, 1]
        } else {
            [1, 0]
        };
        order
            .into_iter()
            .map(axis)
            .collect::<SourceResult<_>>()
            .map(Event::Moves)
    }

    pub(super) fn table_transition(
        &self,
        play: &mut Play,
        table: &ir::Table,
        span: Span,
    ) -> SourceResult<Event> {
        let Some(Op::PayTable { table: paying, .. }) =
            play.table.map(|step| &self.rules.steps[step].op)
        else {
            bail!("`transitions` follows a `payoffs` table, and has the same rows and columns");
        };
        let place = |written: &[Value], wanted: &Value, what| {
            let missing = || {
                Diagnostic::new(format!(
                    "this table has no {what} {wanted}, which the payoffs have"
                ))
                .at(span)
            };
            written
                .iter()
                .position(|label| label == wanted)
                .ok_or_else(missing)
        };
        let row = place(&table.rows, &paying.rows[play.cell[0]], "row")?;
        let column = place(&table.columns, &paying.columns[play.cell[1]], "column")?;
        match &table.cells[row] {
            Cells::Expressions(cells) => self.transition(play, &cells[column]),
            Cells::Numbers(_) => {
                bail!("each cell of `transitions` is a state, `end`, or a distribution over them")
            }
        }
    }

    pub(super) fn types(
        &self,
        play: &mut Play,
        owners: &[Who],
        written: &Expr,
        span: Span,
    ) -> SourceResult<Event> {
        let draw = |play: &mut Play, types_of: SmallVec<[usize; 2]>| {
            let options = lottery(self.cx, &self.frame(play).eval(written)?).at(written.span)?;
            self.check_types(play, &types_of, &options)?;
            let audience = Audience::Only(types_of.clone());
            Ok(Move {
                player: None,
                options,
                audience,
                infoset: None,
                types_of,
                span,
                target: Target::Types,
            })
        };
        let mut moves = Vec::new();
        let mut together = SmallVec::new();
        for owner in owners {
            self.each(play, owner, &mut |play, player| match owner {
                Who::Every { .. } => draw(play, smallvec![player]).map(|one| moves.push(one)),
                Who::One(_) => {
                    together.push(player);
                    Ok(())
                }
            })?;
        }
        if owners.is_empty() && self.players().len() >= 2 {
            together = smallvec![0, 1];
        }
        match (moves.is_empty(), together.is_empty()) {
            (true, true) => bail!("there are too few players here for these types"),
            (true, false) => draw(play, together).map(|one| Event::Moves(vec![one])),
            (false, _) => Ok(Event::Moves(moves)),
        }
    }

    fn check_types(&self, play: &Play, owners: &[usize], options: &Options) -> SourceResult<()> {
        let mut drawn = owners.iter().enumerate().filter(|&(k, &owner)| {
            self.type_of(play, owner).is_some() || owners[..k].contains(&owner)
        });
        if let Some((_, &owner)) = drawn.next() {
            bail!("{}'s type is drawn twice", self.players()[owner]);
        }
        let fits = |outcome: &&Value| matches!(outcome, Value::Tuple(types) if types.len() == owners.len());
        match options {
            Options::Lottery(lottery) if owners.len() > 1 => {
                match lottery.keys().find(|outcome| !fits(outcome)) {
                    Some(odd) => {
                        bail!(
                            "each outcome needs a type for each of {} players, but one is {}",
                            owners.len(),
                            odd.brief()
                        )
                    }
                    None => Ok(()),
                }
            }
            Options::Continuous(_) if owners.len() > 1 => {
                bail!("continuous types are drawn for one player at a time")
            }
            _ => Ok(()),
        }
    }

    /// Makes the moves of an [`Event::Moves`], with the index of one option for each.
    #[inline]
    pub fn choose(&self, play: &mut Play, moves: &[Move], indexes: &[usize]) -> SourceResult<()> {
        moves
            .iter()
            .zip(indexes)
            .try_for_each(|(one, &index)| self.keep(play, one, index, one.option(index)))
    }

    /// The same with the values themselves. That of a continuous move may be any number or formula.
    pub fn choose_values(
        &self,
        play: &mut Play,
        moves: &[Move],
        values: &[Value],
    ) -> SourceResult<()> {
        moves.iter().zip(values).try_for_each(|(one, value)| {
            let index = match &one.options {
                Options::Continuous(_) => Some(0),
                Options::Actions(actions) => actions.iter().position(|action| action == value),
                Options::Lottery(lottery) => lottery.get_index_of(value),
            };
            let Some(index) = index else {
                bail!(one.span => "{} is not possible here", value.brief())
            };
            self.keep(play, one, index, value)
        })
    }

    #[inline]
    fn keep(&self, play: &mut Play, one: &Move, index: usize, value: &Value) -> SourceResult<()> {
        play.last_move = Some(one.span);
        match &one.target {
            Target::Variable(slot, indexes) => {
                assign(&mut play.slots[*slot], indexes, value).at(one.span)?
            }
            Target::Axis(axis) => play.cell[*axis] = index,
            Target::Bid => play.bids.push(value.clone()),
            Target::Branches(step) => {
                if let Op::Moves(moves) = &self.rules.steps[*step].op
                    && let ir::Target::Branches(branches) = &moves[0].target
                {
                    play.next = branches[index].1;
                }
            }
            Target::Types => {
                for &owner in &one.types_of {
                    let own = one.seen_by(owner, value).unwrap_or(value);
                    put(
                        &mut play.slots[self.rules.types],
                        (&self.players()[owner]).into(),
                        own.clone(),
                    );
                }
            }
        }
        Ok(())
    }
}

/// `x[i][j] = value`. Consecutive whole numbers index a list, and anything else a map.
fn assign(place: &mut Value, indexes: &[Value], value: &Value) -> SourceResult<()> {
    let Some((index, deeper)) = indexes.split_first() else {
        *place = value.clone();
        return Ok(());
    };
    index.require_comparable()?;
    let mut item = value.clone();
    if !deeper.is_empty() {
        item = crate::runtime::eval::access::index(place, index).unwrap_or(UNSET);
        assign(&mut item, deeper, value)?;
    }
    let number = if let Value::Number(number) = index {
        number.to_i64()
    } else {
        None
    };
    match (&mut *place, number) {
        (Value::List(list), Some(number))
            if !list.is_empty()
                && Some(number) == list.first_index().checked_add(list.len() as i64) =>
        {
            Arc::make_mut(list).push(item);
        }
        (Value::List(list), Some(number)) if list.is_empty() => {
            *list = Arc::new(Sequence::new(vec![item], Index::From(number)))
        }
        _ => {
            put(place, index.clone(), item);
            *place = as_list(place).unwrap_or_else(|| place.clone());
        }
    }
    Ok(())
}

/// Sets an entry, and makes the place a map if it is not one.
fn put(place: &mut Value, key: Value, value: Value) {
    if !matches!(place, Value::Map(_)) {
        let items = place.items().into_iter().flat_map(|list| {
            (list.first_index()..)
                .map(Value::from)
                .zip(list.iter().cloned())
        });
        *place = Value::Map(Arc::new(Map::new(items.collect::<IndexMap<_, _, _>>())));
    }
    if let Value::Map(map) = place {
        Arc::make_mut(map).insert(key, value);
    }
}

/// A map whose keys are consecutive whole numbers, as a list.
fn as_list(map: &Value) -> Option<Value> {
    let map = map.entries().ok()?;
    let first = map.keys().map(|key| key.integer().ok()).min()??;
    let items = (0..map.len() as i64)
        .map(|offset| map.get(&Value::from(first.checked_add(offset)?)).cloned());
    Some(Value::List(Arc::new(Sequence::new(
        items.collect::<Option<_>>()?,
        Index::From(first),
    ))))
}
