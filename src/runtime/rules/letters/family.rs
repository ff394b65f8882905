//! The one move of a family whose size is a letter, and what it pays one member when the others form groups.

use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;

use super::members::{Members, not_for_any_size};
use super::{Lettered, Variables, ends};
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::eval::Context;
use crate::runtime::eval::arithmetic::{add, subtract};
use crate::runtime::eval::collection::iterable;
use crate::runtime::eval::expression::Frame;
use crate::runtime::ir::{Move, Op, Pattern, Rules, Step, Target, Who};
use crate::runtime::rules::continuous::Interval;
use crate::runtime::value::{Index, Infinity, Obstacle, Sequence, Value, not_plain};

use selten_game::Symbol;
use selten_game::continuous::MAX_PIECES;
use selten_game::letters::{Counted, Mover, PayoffPiece, Round, whole};
use selten_math::Rational;
use selten_math::local::{Stretch, letter};
use selten_math::polynomial::{Formula, Multivariate};

type Signs = Vec<(Multivariate, Ordering)>;

pub enum FamilyOptions {
    Actions(Vec<Value>),
    /// It may have no top.
    Interval(Formula, Option<Formula>),
}

/// The rules, run as far as the move.
pub struct Family<'a> {
    lettered: &'a Lettered,
    rules: &'a Rules,
    members: Members<'a>,
    /// The step after the move.
    next: usize,
    pub name: Symbol,
    /// That of the variable which holds the moves.
    pub move_name: Symbol,
    pub options: FamilyOptions,
    /// How many members there are besides one.
    pub others: Formula,
}

impl<'a> Family<'a> {
    pub fn new(cx: &'a Context, lettered: &'a Lettered) -> SourceResult<Family<'a>> {
        let (rules, mut slots) = lettered.start()?;
        let mut frame = Frame::new(cx, &mut slots);
        let mut family = None;
        for (place, step) in rules.steps.iter().enumerate() {
            match (&step.op, &family) {
                (Op::Let(pattern, value), _) => {
                    let value = frame.eval(value)?;
                    frame.bind(pattern, value)?;
                }
                (Op::Players(names), _) if let [(name, Some((slot, range)))] = &names[..] => {
                    family = ends(&mut frame, range)?.map(|ends| (name, (*slot, ends)));
                }
                (Op::Moves(moves), Some((name, family))) if let [only] = &moves[..] => {
                    let members = Members {
                        cx,
                        slots,
                        family: family.clone(),
                        sizes: Vec::new(),
                        moves: None,
                        lists: Default::default(),
                        indexes: Default::default(),
                    };
                    return Family::at_move(lettered, rules, members, name, (only, place));
                }
                _ => return Err(not_for_any_size(step.span)),
            }
        }
        Err(not_plain())
    }

    fn at_move(
        lettered: &'a Lettered,
        rules: &'a Rules,
        mut members: Members<'a>,
        name: &Symbol,
        (one, place): (&Move, usize),
    ) -> SourceResult<Family<'a>> {
        let (Some(Who::Every { index, .. }), Target::Variable { slot, indexes }) =
            (&one.mover, &one.target)
        else {
            return Err(not_for_any_size(one.span));
        };
        members.indexes.insert(*index, 0);
        if !matches!(&indexes[..], [own] if members.member(own).is_some()) {
            return Err(not_for_any_size(one.span));
        }
        let options = options(members.eval(&one.options)?).at(one.options.span)?;
        members.indexes.clear();
        members.moves = Some(*slot);

        let [first, last] = &members.family.1;
        first.rational().at(one.span)?;
        let variable = rules.variables.iter().find(|own| own.1 == *slot);
        Ok(Family {
            lettered,
            rules,
            next: place + 1,
            name: name.clone(),
            move_name: variable.map_or(Symbol::new("x"), |own| own.0.clone()),
            options,
            others: subtract(last, first)?.formula()?,
            members,
        })
    }

    /// What one member gets for an action, given each other group's size and action. Also gives the variables at the end.
    fn pay(&self, own: &Value, others: &[(Value, Value)]) -> SourceResult<(Value, Vec<Value>)> {
        let mut members = self.members.clone();
        let alone = (Rational::ONE.into(), own.clone());
        let (sizes, actions): (Vec<_>, Vec<_>) = [alone].into_iter().chain(others.to_vec()).unzip();
        members.sizes = sizes;
        let moves = Vec::from_iter(actions.into_iter().map(Some).enumerate());
        members.lists.extend(members.moves.zip(Some(moves)));

        let mut paid = Value::from(Rational::ZERO);
        let mut next = self.next;
        loop {
            let Step { op, span } = &self.rules.steps[next];
            next += 1;
            match op {
                Op::Let(pattern, value) => match (pattern, members.list(value)?) {
                    (Pattern::Slot(slot), Some(list)) => members.lists.extend([(*slot, list)]),
                    _ => {
                        let value = members.eval(value)?;
                        members.frame().bind(pattern, value)?;
                    }
                },
                Op::JumpUnless(test, _) if members.test(test)? => {}
                Op::Jump(target) | Op::JumpUnless(_, target) if *target >= next => next = *target,
                Op::Pay {
                    is_cost,
                    payee: Some(Who::Every { index, .. }),
                    amount,
                } => {
                    members.indexes.insert(*index, 0);
                    let amount = members.eval(amount)?;
                    members.indexes.clear();
                    paid = if *is_cost {
                        subtract(&paid, &amount)
                    } else {
                        add(&paid, &amount)
                    }?;
                }
                Op::Continue => {}
                Op::Return | Op::End => return Ok((paid, members.slots)),
                _ => return Err(not_for_any_size(*span)),
            }
        }
    }

    /// The variables from this one up are no letters.
    fn first_free(&self) -> usize {
        letter(self.lettered.signs.letter_count())
    }

    fn symbol(&self, variable: usize) -> Value {
        self.lettered.number(&Formula::variable(variable))
    }

    /// What one member gets, by the signs of the tests. The steps are run again for each that a test `may_have`.
    fn pieces(
        &self,
        own: &Value,
        others: &[(Value, Value)],
        may_have: impl Fn(&Multivariate, Ordering) -> bool,
    ) -> SourceResult<Vec<(Signs, Option<Formula>)>> {
        let mut pieces = Vec::new();
        let mut pending = vec![Vec::new()];
        while let Some(signs) = pending.pop() {
            self.members.cx.tick()?;
            if pieces.len() + pending.len() > MAX_PIECES {
                return Err(Diagnostic::limit(format!(
                    "the payoffs have more than {MAX_PIECES} pieces, which is the limit"
                )));
            }
            match self
                .lettered
                .signs
                .assuming(&signs, || self.pay(own, others))
            {
                (paid, None) => pieces.push((signs, Some(paid?.0.formula()?))),
                (_, Some(Obstacle::Undefined)) => pieces.push((signs, None)),
                (_, Some(Obstacle::Question(test))) => {
                    let all = [Ordering::Less, Ordering::Equal, Ordering::Greater];
                    for sign in all.into_iter().filter(|&sign| may_have(&test, sign)) {
                        pending.push([&signs[..], &[(test.clone(), sign)]].concat());
                    }
                }
            }
        }
        Ok(pieces)
    }

    /// One member against others who all take one action in the interval.
    pub fn round(&self, low: &Formula, high: Option<&Formula>) -> SourceResult<Round> {
        let variable = self.first_free();
        let others = [(
            self.lettered.number(&self.others),
            self.symbol(variable + 1),
        )];
        let mut pieces = Vec::new();
        for (signs, paid) in self.pieces(&self.symbol(variable), &others, |_, _| true)? {
            pieces.extend(paid.map(|paid| PayoffPiece {
                signs,
                payoffs: vec![paid],
            }));
        }
        let range = Stretch {
            variable,
            low: low.clone(),
            high: high.cloned(),
        };
        Ok(Round {
            movers: vec![Mover { player: 0, range }],
            pieces,
            others: Some(variable + 1),
        })
    }

    /// One member against others who take only the actions at these places, and any number each if there are several.
    /// Nothing unless the payoffs are polynomials in those numbers.
    pub fn counted(&self, actions: &[Value], played: &[usize]) -> SourceResult<Option<Counted>> {
        let (counts, groups) = self.groups(actions, played);
        let mut payoffs = Vec::new();
        for own in actions {
            match self.pieces(own, &groups, |_, _| false)?.pop() {
                Some((_, Some(paid))) if paid.is_rational() || played.len() == 1 => {
                    payoffs.push(paid)
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(Counted {
            others: self.others.clone(),
            counts,
            payoffs,
        }))
    }

    /// The variable for the number who take each action but the first of those played, and each group's size and action.
    fn groups(
        &self,
        actions: &[Value],
        played: &[usize],
    ) -> (Vec<Option<usize>>, Vec<(Value, Value)>) {
        let mut counts = vec![None; actions.len()];
        let mut groups = Vec::new();
        let mut rest = self.others.clone();
        for &action in played.iter().skip(1) {
            let count = self.first_free() + action;
            counts[action] = Some(count);
            groups.push((self.symbol(count), actions[action].clone()));
            rest -= &Formula::variable(count);
        }
        let first = played.first().map(|&own| actions[own].clone());
        groups.extend(first.map(|action| (self.lettered.number(&rest), action)));
        (counts, groups)
    }

    /// If it matters only whether any of the others takes the second of two actions: the game against one other player, who
    /// takes the first where all of them do.
    pub fn against_none_or_some(
        &self,
        actions: &[Value],
        pair: [usize; 2],
    ) -> SourceResult<Option<Counted>> {
        let Some(mut game) = self.counted(actions, &pair[..1])? else {
            return Ok(None);
        };
        let (counts, groups) = self.groups(actions, &pair);
        let count = self.first_free() + pair[1];

        // A test is monic, and the count is at least 1.
        let may_have = |test: &Multivariate, sign: Ordering| match test.as_polynomial(count) {
            Some(line) if line.degree() == 1 => sign >= line.sign_at(&Rational::ONE),
            _ => true,
        };
        for (own, paid) in actions.iter().zip(&mut game.payoffs) {
            let pieces = self.pieces(own, &groups, may_have)?.into_iter();
            match pieces.map(|piece| piece.1).all_equal_value() {
                Ok(Some(with_some)) if !with_some.depends_on(count) => {
                    *paid += &((with_some - &*paid) * Formula::variable(count));
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(Counted {
            others: whole(1),
            counts,
            ..game
        }))
    }

    /// Those of the play in which all take this action. The list of the moves has so many items.
    pub fn variables(&self, action: &Value, players: usize) -> SourceResult<Variables> {
        let others = [(self.lettered.number(&self.others), action.clone())];
        let (_, mut slots) = self.pay(action, &others)?;
        if let Some(slot) = self.members.moves {
            let first = Index::From(self.members.family.1[0].integer()?);
            slots[slot] = Value::List(Arc::new(Sequence::new(
                vec![action.clone(); players],
                first,
            )));
        }
        Ok(self.lettered.variables_in(self.rules, &slots))
    }

    pub fn size(&self) -> Formula {
        &self.others + whole(1)
    }
}

fn options(value: Value) -> SourceResult<FamilyOptions> {
    let Some(Interval(low, high)) = value.downcast() else {
        return Ok(FamilyOptions::Actions(iterable(value)?.items()?.to_vec()));
    };
    let high = high
        .downcast::<Infinity>()
        .is_none()
        .then(|| high.formula());
    Ok(FamilyOptions::Interval(low.formula()?, high.transpose()?))
}
