//! Moves: what is on offer and who sees it, and keeping what was chosen.

use smallvec::{SmallVec, smallvec};

use super::assign::{assign, insert};
use super::event::Target;
use super::{Audience, Event, Interpreter, Move, Options, Play};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::eval::{Context, distribution};
use crate::runtime::ir::{self, Expr, Op, Who};
use crate::runtime::value::Value;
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

/// The value as what a player chooses from.
pub(super) fn actions(value: &Value) -> SourceResult<Options> {
    if value.is_continuous() {
        return Ok(Options::Continuous(value.clone()));
    }
    let actions = value.items()?;
    if actions.is_empty() {
        bail!("there is nothing to choose from here");
    }
    if let Some(action) = first_repeated(actions) {
        let message = format!("the action {} is offered twice", action.brief());
        return Err(Diagnostic::new(message).help("`distinct(xs)` removes repeats"));
    }
    Ok(Options::Actions(actions.clone()))
}

fn first_repeated(actions: &[Value]) -> Option<&Value> {
    // Among a few, comparing all pairs is quicker than hashing.
    if actions.len() <= 12 {
        let place = (1..actions.len()).find(|&place| actions[..place].contains(&actions[place]))?;
        return Some(&actions[place]);
    }
    let mut seen = rustc_hash::FxHashSet::default();
    actions.iter().find(|action| !seen.insert(*action))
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
            let Some(mover) = &one.mover else {
                moves.push(self.offer(play, one, None)?);
                continue;
            };
            self.require_open(play, one.span)?;
            self.each(play, mover, &mut |play, player| {
                moves.push(self.offer(play, one, Some(player))?);
                Ok(())
            })?;
        }
        if moves.is_empty() {
            bail!("nobody moves here, because the family has no members");
        }
        moves.sort_by_key(|one| one.player);
        if moves.windows(2).any(|two| two[0].player == two[1].player) {
            moves = self.join_by_player(moves)?;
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
            for player in value.as_items() {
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
        // Simultaneous moves come in the players' order, whoever has the rows.
        let order = if players[0] < players[1] {
            [0, 1]
        } else {
            [1, 0]
        };
        let mut moves = Vec::with_capacity(2);
        for axis in order {
            let actions = Options::Actions(axes[axis].items()?.clone());
            moves.push(Move::public(
                players[axis],
                actions,
                Target::Axis(axis),
                span,
            ));
        }
        Ok(Event::Moves(moves))
    }

    /// The transition in the cell that was played in the last table of payoffs.
    pub(super) fn table_transition(
        &self,
        play: &mut Play,
        table: &ir::Table,
        span: Span,
    ) -> SourceResult<Event> {
        let last_table = play.table.map(|step| &self.rules.steps[step].op);
        let Some(Op::PayTable { table: paying, .. }) = last_table else {
            bail!("`transitions` follows a `payoffs` table, and has the same rows and columns");
        };
        let row = find_heading(&table.rows, &paying.rows[play.cell[0]], "row").at(span)?;
        let column =
            find_heading(&table.columns, &paying.columns[play.cell[1]], "column").at(span)?;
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
        // The members of a family draw one by one, and players who are named draw together.
        let mut moves = Vec::new();
        let mut together = SmallVec::new();
        for owner in owners {
            self.each(play, owner, &mut |play, player| {
                match owner {
                    Who::Every { .. } => {
                        moves.push(self.draw(play, smallvec![player], written, span)?)
                    }
                    Who::One(_) => together.push(player),
                }
                Ok(())
            })?;
        }
        if owners.is_empty() && self.players().len() >= 2 {
            together = smallvec![0, 1];
        }
        if moves.is_empty() {
            if together.is_empty() {
                bail!("there are too few players here for these types");
            }
            moves.push(self.draw(play, together, written, span)?);
        }
        Ok(Event::Moves(moves))
    }

    /// The move by which chance draws the types of these players.
    fn draw(
        &self,
        play: &mut Play,
        owners: SmallVec<[usize; 2]>,
        written: &Expr,
        span: Span,
    ) -> SourceResult<Move> {
        let options = lottery(self.cx, &self.frame(play).eval(written)?).at(written.span)?;
        self.check_types(play, &owners, &options)?;
        Ok(Move {
            player: None,
            options,
            audience: Audience::Only(owners.clone()),
            infoset: None,
            types_of: owners,
            span,
            target: Target::Types,
        })
    }

    fn check_types(&self, play: &Play, owners: &[usize], options: &Options) -> SourceResult<()> {
        for (place, owner) in owners.iter().enumerate() {
            if self.type_of(play, *owner).is_some() || owners[..place].contains(owner) {
                bail!("{}'s type is drawn twice", self.players()[*owner]);
            }
        }
        let count = owners.len();
        if count == 1 {
            return Ok(());
        }
        let Options::Lottery(lottery) = options else {
            bail!("continuous types are drawn for one player at a time");
        };
        for outcome in lottery.keys() {
            if !matches!(outcome, Value::Tuple(types) if types.len() == count) {
                let outcome = outcome.brief();
                bail!(
                    "each outcome needs a type for each of {count} players, but one is {outcome}"
                );
            }
        }
        Ok(())
    }

    /// Makes the moves of an [`Event::Moves`], with the index of one option for each.
    #[inline]
    pub fn choose(&self, play: &mut Play, moves: &[Move], indexes: &[usize]) -> SourceResult<()> {
        for (one, &index) in moves.iter().zip(indexes) {
            self.keep(play, one, index, one.option(index))?;
        }
        Ok(())
    }

    /// The same with the values themselves. That of a continuous move may be any number or formula.
    pub fn choose_values(
        &self,
        play: &mut Play,
        moves: &[Move],
        values: &[Value],
    ) -> SourceResult<()> {
        for (one, value) in moves.iter().zip(values) {
            let index = match &one.options {
                Options::Continuous(_) => Some(0),
                Options::Actions(actions) => actions.iter().position(|action| action == value),
                Options::Lottery(lottery) => lottery.get_index_of(value),
            };
            let Some(index) = index else {
                bail!(one.span => "{} is not possible here", value.brief())
            };
            self.keep(play, one, index, value)?;
        }
        Ok(())
    }

    /// Puts what was chosen where later steps read it.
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
                    let own = one.seen_by(owner, value);
                    insert(
                        &mut play.slots[self.rules.types],
                        (&self.players()[owner]).into(),
                        own.as_deref().unwrap_or(value).clone(),
                    );
                }
            }
            Target::Joint(parts) => {
                for (part, action) in parts.iter().zip(value.as_items()) {
                    self.keep(play, part, index, action)?;
                }
            }
        }
        Ok(())
    }
}

fn find_heading(headings: &[Value], wanted: &Value, what: &str) -> SourceResult<usize> {
    match headings.iter().position(|heading| heading == wanted) {
        Some(place) => Ok(place),
        None => bail!("this table has no {what} {wanted}, which the payoffs have"),
    }
}
