//! Payments: what each player has been paid in a play, and the slips that would pay twice or not at all.

use smallvec::SmallVec;

use super::{Interpreter, Play};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, counted, listed};
use crate::runtime::eval::arithmetic::{add, negate};
use crate::runtime::ir::{Expr, Table, Who};
use crate::runtime::value::Value;
use crate::source::Span;
use crate::syntax::ast::Cells;
use selten_math::{Rational, Real};

type Payees = SmallVec<[usize; 4]>;

#[derive(Clone, Default)]
pub(super) struct Payments {
    totals: Vec<Value>,
    /// By player: the `payoff` step that has paid them since the last `continue`. Empty if there was none at all.
    paid_at: Vec<Option<Span>>,
    /// In a zero-sum game, what the last payment took from the other player.
    implied: Option<Value>,
    has_paid: bool,
    is_zero_sum: bool,
    /// The row player and the column player of the last table.
    pub movers: [usize; 2],
}

impl Payments {
    pub fn new(players: usize, zero: Value) -> Payments {
        Payments {
            totals: vec![zero; players],
            ..Payments::default()
        }
    }

    pub fn copy(&mut self, other: &Payments) {
        self.totals.clone_from(&other.totals);
        self.paid_at.clone_from(&other.paid_at);
        self.implied.clone_from(&other.implied);
        self.has_paid = other.has_paid;
        self.is_zero_sum = other.is_zero_sum;
        self.movers = other.movers;
    }

    pub fn has_paid(&self) -> bool {
        self.has_paid
    }

    /// The `payoff` step after which no player may move.
    pub fn closed_at(&self) -> Option<Span> {
        self.paid_at.iter().flatten().max().copied()
    }

    /// The step `continue`: what was paid so far was a running payment.
    pub fn carry_on(&mut self) {
        self.paid_at.clear();
        self.implied = None;
    }

    /// All that later steps can tell of the payments so far.
    pub fn state(&self) -> impl Iterator<Item = Value> + '_ {
        let flags = usize::from(self.has_paid) + 2 * usize::from(self.is_zero_sum);
        [flags.into()]
            .into_iter()
            .chain(self.paid_at.iter().map(|step| step.is_some().into()))
            .chain(self.implied.clone())
    }

    #[inline]
    pub fn credit(&mut self, player: usize, amount: &Value, is_cost: bool) -> SourceResult<()> {
        let total = &mut self.totals[player];
        *total = match amount {
            _ if !amount.is_number() => return Err(amount.unexpected("a number")),
            _ if is_cost => add(total, &negate(amount)?)?,
            _ if matches!(total, Value::Number(zero) if zero.is_zero()) => amount.clone(),
            _ => add(total, amount)?,
        };
        self.has_paid = true;
        Ok(())
    }
}

impl Play {
    /// What each player has been paid so far. A cost is a negative payoff.
    pub fn payoffs(&self) -> &[Value] {
        &self.payments.totals
    }

    /// The payments so far, which the play then forgets; or nothing if all are 0.
    pub fn take_payoffs(&mut self) -> Option<Vec<Value>> {
        let totals = &mut self.payments.totals;
        let zero = Value::from(Rational::ZERO);
        if totals.iter().all(|total| *total == zero) {
            return None;
        }
        Some(std::mem::replace(totals, vec![zero; totals.len()]))
    }
}

/// A cell of plain numbers as the expression that it was written as.
pub fn cell_value(numbers: &[Rational]) -> Value {
    if let [lone] = numbers {
        lone.into()
    } else {
        Value::tuple(numbers)
    }
}

/// Whether two amounts add up to 0, up to rounding if one is approximate.
fn cancel(a: &Value, b: &Value) -> SourceResult<bool> {
    match add(a, b)? {
        Value::Approximate(_) => {
            negate(a)?.is_near(b, &Real::Approximate(1e-12 * a.float()?.abs()))
        }
        total => Ok(total == Rational::ZERO.into()),
    }
}

fn not_zero_sum(a: &Value, b: &Value) -> Diagnostic {
    Diagnostic::new(format!(
        "the game is `zero_sum`, but {} and {} do not add up to 0",
        a.brief(),
        b.brief()
    ))
    .help("a lone number pays the first player, and the other loses it")
}

impl Interpreter<'_> {
    pub(super) fn zero_sum(&self, play: &mut Play) -> SourceResult<()> {
        if self.players().len() != 2 {
            bail!(
                "`zero_sum` needs two players, but this game has {}",
                self.players().len()
            );
        }
        if play.payments.has_paid {
            bail!("`zero_sum` comes before anything is paid");
        }
        play.payments.is_zero_sum = true;
        Ok(())
    }

    /// Fails if a `payoff` step has closed the play, so that no player may move at `span`.
    pub(super) fn require_open(&self, play: &Play, span: Span) -> SourceResult<()> {
        let Some(paid) = play.payments.closed_at() else {
            return Ok(());
        };
        let message = "a player moves after this payoff";
        Err(after_payoff(message, paid, span, "the later move"))
    }

    pub(super) fn pay(
        &self,
        play: &mut Play,
        payee: Option<&Who>,
        amount: &Expr,
        is_cost: bool,
        span: Span,
    ) -> SourceResult<()> {
        // Without a name, the amount has a part for each player.
        let Some(payee) = payee else {
            let value = self.frame(play).eval(amount)?;
            let everyone = 0..self.players().len();
            for player in everyone.clone() {
                self.close(play, player, span)?;
            }
            return self
                .pay_all(
                    &mut play.payments,
                    value.as_items(),
                    everyone.collect(),
                    is_cost,
                )
                .at(amount.span);
        };

        let mut pay_player = |play: &mut Play, player| {
            let value = self.frame(play).eval(amount)?;
            self.close(play, player, span)?;
            self.pay_one(&mut play.payments, player, &value, is_cost)
                .at(amount.span)
        };
        let (Who::Every { family, index }, Some(chosen)) = (payee, &self.only_paying) else {
            return self.each(play, payee, &mut pay_player);
        };
        for &player in chosen {
            let first_index = play.slots[*family].items()?.first_index();
            play.slots[*index] = (first_index + player as i64).into();
            pay_player(play, player)?;
        }
        Ok(())
    }

    /// Notes that the player has been paid, which may happen only once before a `continue`.
    fn close(&self, play: &mut Play, player: usize, span: Span) -> SourceResult<()> {
        play.payments.paid_at.resize(self.players().len(), None);
        match play.payments.paid_at[player].replace(span) {
            Some(first) => {
                let message = format!("{} is paid again after this payoff", self.players()[player]);
                Err(after_payoff(&message, first, span, "the second payment"))
            }
            None => Ok(()),
        }
    }

    fn pay_one(
        &self,
        payments: &mut Payments,
        player: usize,
        amount: &Value,
        is_cost: bool,
    ) -> SourceResult<()> {
        if !payments.is_zero_sum || !amount.is_number() {
            return payments.credit(player, amount, is_cost);
        }
        let payoff = if is_cost {
            negate(amount)?
        } else {
            amount.clone()
        };
        // Paying each of the two by name is a pair, which is paid as written.
        match payments.implied.replace(payoff.clone()) {
            Some(first) if cancel(&first, &payoff)? => Ok(()),
            Some(first) => Err(not_zero_sum(&first, &payoff)),
            None => {
                payments.credit(player, &payoff, false)?;
                payments.credit(1 - player, &payoff, true)
            }
        }
    }

    /// Pays one amount to each of `payees`.
    #[inline]
    fn pay_all(
        &self,
        payments: &mut Payments,
        amounts: &[Value],
        payees: Payees,
        is_cost: bool,
    ) -> SourceResult<()> {
        match amounts {
            [lone] if payments.is_zero_sum => {
                payments.credit(payees[0], lone, is_cost)?;
                payments.credit(payees[1], lone, !is_cost)
            }
            [a, b] if payments.is_zero_sum && !cancel(a, b)? => Err(not_zero_sum(a, b)),
            _ if amounts.len() != payees.len() => Err(self.miscounted(amounts.len(), &payees)),
            _ => {
                for (&player, amount) in payees.iter().zip(amounts) {
                    payments.credit(player, amount, is_cost)?;
                }
                Ok(())
            }
        }
    }

    fn miscounted(&self, given: usize, payees: &[usize]) -> Diagnostic {
        let names: Vec<_> = payees
            .iter()
            .skip(given)
            .take(5)
            .map(|&player| &self.players()[player])
            .collect();
        let counts = format!(
            "{} for {}",
            counted(given, "payoff"),
            counted(payees.len(), "player")
        );
        match (&names[..], payees.len()) {
            ([], _) => Diagnostic::new(format!("this has {counts}")),
            ([other], 2) => Diagnostic::new(format!("this has no payoff for {other}")).help(format!(
                "add one after a comma, or write `zero_sum` if {other} loses what the other player wins"
            )),
            _ => Diagnostic::new(format!("this has {counts}, and none for {}", listed(&names, "and"))),
        }
    }

    pub(super) fn pay_table(
        &self,
        play: &mut Play,
        table: &Table,
        is_cost: bool,
    ) -> SourceResult<()> {
        let [row, column] = play.cell;
        match &table.cells[row] {
            Cells::Expressions(cells) => {
                let value = self.frame(play).eval(&cells[column])?;
                self.pay_cell(&mut play.payments, value.as_items(), is_cost)
                    .at(cells[column].span)
            }
            Cells::Numbers(cells) => {
                let amounts: SmallVec<[Value; 3]> =
                    cells.cell(column).iter().map(Value::from).collect();
                let (start, end) = cells.places[column];
                let span = Span {
                    start,
                    end,
                    ..self.span()
                };
                self.pay_cell(&mut play.payments, &amounts, is_cost)
                    .at(span)
            }
        }
    }

    /// A pair pays the two movers. A longer cell goes on to the other players, in their order.
    #[inline]
    fn pay_cell(
        &self,
        payments: &mut Payments,
        amounts: &[Value],
        is_cost: bool,
    ) -> SourceResult<()> {
        let movers = payments.movers;
        let mut payees = Payees::from_slice(&movers);
        if amounts.len() > 2 {
            payees.extend((0..self.players().len()).filter(|other| !movers.contains(other)));
        }
        self.pay_all(payments, amounts, payees, is_cost)
    }
}

fn after_payoff(message: &str, paid: Span, later: Span, what: &str) -> Diagnostic {
    Diagnostic::new(message)
        .at(paid)
        .label(paid, "paid here")
        .label(later, what)
        .help("add `end` if the game stops after the payoff, or `continue` if it is a running payment")
}
