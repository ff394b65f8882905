//! A punishment in independent mixtures as values and as text, for `minmax independent` and `folk`.

use itertools::Itertools;

use crate::diagnostic::SourceResult;
use crate::runtime::catalogue::{Field, Shape};
use crate::runtime::value::{Page, Style, Value};
use selten_game::{Label, Table};
use selten_math::{Control, Rational, Real};
use selten_solve::multiplayer::minmax::{Minmax, Proof, rational_below};
use selten_verify::table::action_payoffs;

pub const BOUNDS: Field = Field::new(
    "bounds",
    Shape::Map(&Shape::Numbers),
    "by player: the least and the most that the minmax value against independent mixtures is proved to be",
);

/// The punishments of all the players of a table.
#[derive(Clone, Copy)]
pub struct Punishments<'a> {
    pub table: &'a Table,
    /// By the player who is held down.
    pub minmax: &'a [Minmax],
}

impl Punishments<'_> {
    pub fn is_exact(self) -> bool {
        self.minmax.iter().all(Minmax::is_exact)
    }

    /// By player. Where a value is only bounded, it is about what the punishment leaves.
    pub fn values(self) -> Vec<Real> {
        let mut values = Vec::new();
        for own in self.minmax {
            values.push(if own.is_exact() {
                own.value.clone()
            } else {
                own.value.to_f64().into()
            });
        }
        values
    }

    /// By player: the least and the most that the value can be.
    pub fn bounds(self) -> Value {
        self.by_victim(|victim| {
            Value::tuple([
                self.minmax[victim].lower_bound(),
                self.minmax[victim].value.clone(),
            ])
        })
    }

    /// By victim: a distribution over the others' actions.
    pub fn joint(self) -> Value {
        self.by_victim(|victim| {
            let punishment = self.minmax[victim].punishment.iter();
            Value::map(
                punishment.map(|(cell, chance)| (others_at(self.table, victim, *cell), chance)),
            )
        })
    }

    /// By victim, by punisher, by action.
    pub fn mixtures(self) -> Value {
        self.by_victim(|victim| {
            let mut mixes = Vec::new();
            for other in self.punishers(victim) {
                let chances = &self.minmax[victim].mixtures[other];
                let mix = Value::map(self.table.actions(other).iter().zip(chances));
                mixes.push((&self.table.players()[other], mix));
            }
            Value::map(mixes)
        })
    }

    fn by_victim(self, value: impl Fn(usize) -> Value) -> Value {
        Value::map(
            self.table
                .players()
                .iter()
                .enumerate()
                .map(|(victim, name)| (name, value(victim))),
        )
    }

    fn punishers(self, victim: usize) -> impl Iterator<Item = usize> {
        (0..self.minmax.len()).filter(move |&other| other != victim)
    }

    pub fn value_text(self, victim: usize, style: &Style) -> String {
        let own = &self.minmax[victim];
        if own.is_exact() {
            style.payoff(&own.value)
        } else {
            between(&own.lower_bound(), &own.value, style)
        }
    }

    /// `(Up, Left)`, or if several mix, `Ann: 1/2 Up + 1/2 Down; Bob: 1/3 Left + 2/3 Right`.
    pub fn text(self, victim: usize, style: &Style) -> String {
        let own = &self.minmax[victim];
        if let [(cell, _)] = own.punishment[..] {
            return others_at(self.table, victim, cell).to_string();
        }
        self.punishers(victim)
            .map(|other| self.mix_text(victim, other, style))
            .join("; ")
    }

    fn mix_text(self, victim: usize, punisher: usize, style: &Style) -> String {
        // A mixture that is not proved the harshest is shown in decimals.
        let own = &self.minmax[victim];
        let mut chances: Vec<Real> = Vec::new();
        for chance in &own.mixtures[punisher] {
            chances.push(match chance.as_rational() {
                Some(chance) if !own.is_exact() && !chance.is_integer() => chance.to_f64().into(),
                _ => chance.clone(),
            });
        }

        let mix = style.mix(self.table.actions(punisher), chances);
        if self.minmax.len() == 2 {
            mix
        } else {
            format!("{}: {mix}", self.table.players()[punisher])
        }
    }

    /// For each player: what each action pays against the punishment, and why no other is harsher.
    pub fn explain(self, page: &mut Page, style: &Style, control: &Control) -> SourceResult<()> {
        for (victim, own) in self.minmax.iter().enumerate() {
            let who = &self.table.players()[victim];
            let actions = self.table.actions(victim);
            let paid = actions
                .iter()
                .zip(self.payoffs_against(victim, control)?)
                .take(style.rows());
            let each = paid
                .map(|(action, payoff)| format!("{action}: {}", style.payoff(payoff)))
                .join(", ");
            let start = format!("  Against {}, {who} gets {each}", self.text(victim, style));
            let value = self.value_text(victim, style);
            let reason = match &own.proof {
                Proof::Secured(mix) => {
                    page.line(format!("{start}; and {} secures {value}.", style.mix(actions, mix)));
                    continue;
                }
                Proof::Parts(count) => format!(
                    "The others' mixtures fall into {count} parts, and against each some strategy secures {value}."
                ),
                Proof::CriticalPoints => {
                    "Of all the mixtures at which no punisher alone can do more harm, these are the harshest.".into()
                }
                Proof::Bounded(_) => {
                    format!("Linear programs on parts of the others' mixtures prove only this: {value}.")
                }
            };
            page.line(format!("{start}.")).line(format!("    {reason}"));
        }
        Ok(())
    }

    fn payoffs_against(self, victim: usize, control: &Control) -> SourceResult<Vec<Real>> {
        let own = &self.minmax[victim];
        let profile: Vec<Vec<Rational>> = own
            .mixtures
            .iter()
            .map(|mix| mix.iter().map(rational_below).collect())
            .collect();
        let payoffs = action_payoffs(self.table, victim, &profile, control)?;
        if own.is_exact()
            && own
                .mixtures
                .iter()
                .flatten()
                .all(|chance| chance.as_rational().is_some())
        {
            return Ok(payoffs.into_iter().map(Real::from).collect());
        }
        // What is left of a zero by the rounding of the mixtures is not shown.
        let largest = self
            .table
            .payoffs(victim)
            .iter()
            .map(|payoff| payoff.to_f64().abs())
            .fold(0.0, f64::max);
        let mut rounded = Vec::new();
        for payoff in payoffs.iter().map(Rational::to_f64) {
            let is_visible = payoff.abs() > 1e-13 * largest;
            rounded.push(Real::from(if is_visible { payoff } else { 0.0 }));
        }
        Ok(rounded)
    }
}

/// The others' actions in a cell.
fn actions_of_others(table: &Table, victim: usize, cell: usize) -> Vec<Label> {
    let others = (0..table.players().len()).filter(|&other| other != victim);
    others
        .map(|other| table.actions(other)[table.action_at(cell, other)].clone())
        .collect()
}

/// The same as a tuple, or the one other's action.
pub(super) fn others_at(table: &Table, victim: usize, cell: usize) -> Label {
    Label::sequence(&actions_of_others(table, victim, cell))
}

/// `between ≈1.2 and ≈1.3`, in the game's own units, or one number if the two read the same.
pub fn between(lower: &Real, upper: &Real, style: &Style) -> String {
    let mut ends = [lower, upper].map(|end| style.payoff(end.to_f64()));
    if style.in_costs {
        ends.reverse();
    }
    let [low, high] = ends;
    if low == high {
        low
    } else {
        format!("between {low} and {high}")
    }
}
