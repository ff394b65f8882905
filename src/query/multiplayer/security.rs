//! `maxmin` and `minmax` for a family whose table is too large to build. One member faces the tallies of the rest.

use std::sync::Arc;

use selten_game::Table;
use selten_game::counts::Counts;
use selten_math::Rational;
use selten_solve::multiplayer::minmax::punishment_by_counts;
use selten_solve::table::{pure_maxmin, pure_minmax, security};
use selten_verify::equilibrium::security::Security;

use super::family::for_each_player;
use super::show::tally_text;
use crate::diagnostic::SourceResult;
use crate::query::table::punishment::between;
use crate::runtime::call::Call;
use crate::runtime::rules::counts;
use crate::runtime::value::{Page, Record, Style, Value};

pub fn answer(call: &Call) -> SourceResult<Record> {
    let level = Arc::new(SecurityLevel::find(call)?);
    let is_independent = level.is_independent;
    Ok(level
        .fields(call)?
        .explained(move |_, _| Ok(working(is_independent)))
        .printed(move |_, style| Ok(level.page(style))))
}

/// What each member of the family can secure, or be held to.
struct SecurityLevel {
    name: String,
    game: Arc<Counts>,
    is_minmax: bool,
    is_pure: bool,
    is_independent: bool,
    /// Its punishment is on the ranks of the others' tallies.
    found: Security,
    /// It is below the value only if the punishers are independent.
    lower_bound: Rational,
    /// The mix that independent punishers all play, if they mix.
    common_mix: Option<Vec<Rational>>,
}

impl SecurityLevel {
    fn find(call: &Call) -> SourceResult<SecurityLevel> {
        let game = counts::view(&call.cx, call.game()?)?;
        let is_minmax = call.query.name == "minmax";
        let is_pure = call.has("pure");
        let is_independent = call.has("independent") && !is_pure;

        // One player's actions meet the others' tallies in a zero-sum game.
        let mut rows = Vec::new();
        for action in 0..game.actions().len() {
            let ranks = 0..game.others().count();
            rows.push(
                ranks
                    .map(|rank| game.against(rank)[action].clone())
                    .collect(),
            );
        }
        let matrix = Table::matrix(rows)?;
        let mut found = if is_pure {
            pure_security(&matrix, is_minmax)?
        } else {
            security(&matrix, 0, call.control())?.into_inner()
        };

        // Punishers who correlate give the lower bound on what independent ones can do.
        let lower_bound = found.value.clone();
        let mut common_mix = None;
        if is_independent {
            let independent = punishment_by_counts(&game, &matrix, &found, call.control())?;
            found.value = independent.value;
            found.punishment = independent.tallies;
            common_mix = independent.mix;
        }
        Ok(SecurityLevel {
            name: call.game()?.name().into(),
            game,
            is_minmax,
            is_pure,
            is_independent,
            found,
            lower_bound,
            common_mix,
        })
    }

    fn is_exact(&self) -> bool {
        self.found.value == self.lower_bound
    }

    /// A value that is only bounded is given as a float.
    fn amount(&self, value: Rational) -> Value {
        if self.is_exact() {
            value.into()
        } else {
            value.to_f64().into()
        }
    }

    fn fields(&self, call: &Call) -> SourceResult<Record> {
        let players = call.players()?;
        let value = &self.found.value;
        let values = vec![self.amount(value.clone()); players.len()];
        let mut record = Record::new().with("values", Value::by_player(&players, values));
        if call.game()?.in_costs() {
            let costs = vec![self.amount(-value); players.len()];
            record = record.with("costs", Value::by_player(&players, costs));
        }
        if self.is_independent {
            let bounds = Value::tuple([&self.lower_bound, value]);
            record = record.with("bounds", for_each_player(&players, bounds));
        }

        if self.is_minmax {
            let punishments = for_each_player(&players, self.punishment());
            record = record
                .with("strategies", punishments.clone())
                .with("punishments", punishments);
        } else {
            let strategy = Value::map(self.game.actions().iter().zip(&self.found.strategy));
            record = record.with("strategies", for_each_player(&players, strategy));
        }
        Ok(record
            .with("exact", self.is_exact())
            .with("method", "counts"))
    }

    /// A distribution over tuples of the others' actions.
    fn punishment(&self) -> Value {
        let mut entries = Vec::new();
        for (rank, chance) in &self.found.punishment {
            let mut actions = Vec::new();
            for (action, count) in self
                .game
                .actions()
                .iter()
                .zip(self.game.others().tally(*rank))
            {
                actions.extend(std::iter::repeat_n(action, count));
            }
            entries.push((Value::tuple(actions), chance));
        }
        Value::map(entries)
    }

    fn page(&self, style: &Style) -> Page {
        let verb = if self.is_minmax {
            "be held to"
        } else {
            "secure"
        };
        let range = if self.is_pure {
            "pure strategies"
        } else if self.is_independent {
            "independent mixtures"
        } else {
            "mixed strategies"
        };
        let accuracy = if !self.is_exact() {
            "bounds"
        } else if style.is_rounded {
            "approximate"
        } else {
            "exact"
        };
        let name = &self.name;
        let mut page = Page::new(format!(
            "What each player of {name} can {verb} ({range}, {accuracy})"
        ));

        let value = &self.found.value;
        let amount = if self.is_exact() {
            format!("of {}", style.payoff(value))
        } else {
            between(
                &self.lower_bound.clone().into(),
                &value.clone().into(),
                style,
            )
        };
        page.line(format!(
            "A {} {amount}, {}.",
            style.unit(),
            self.play_text(style)
        ));
        page
    }

    /// The play that secures the level, or that imposes it.
    fn play_text(&self, style: &Style) -> String {
        let actions = self.game.actions();
        if !self.is_minmax {
            return format!("by playing {}", style.mix(actions, &self.found.strategy));
        }
        if let Some(mix) = &self.common_mix {
            return format!("if each of the others plays {}", style.mix(actions, mix));
        }

        let mut parts = Vec::new();
        for (rank, chance) in &self.found.punishment {
            let tally = tally_text(actions, &self.game.others().tally(*rank));
            if chance.is_one() {
                parts.push(format!("({tally})"));
            } else {
                parts.push(format!(
                    "({tally}) with probability {}",
                    style.number(chance)
                ));
            }
        }
        if self.is_independent {
            format!("if the others play {}", parts[0])
        } else {
            format!(
                "if the others, who may correlate, play {}",
                parts.join(", and ")
            )
        }
    }
}

fn pure_security(matrix: &Table, is_minmax: bool) -> SourceResult<Security> {
    let maxmin = pure_maxmin(matrix, 0)?.into_inner();
    let minmax = pure_minmax(matrix, 0)?.into_inner();
    let mut strategy = vec![Rational::ZERO; matrix.actions(0).len()];
    strategy[maxmin.action] = Rational::ONE;
    Ok(Security {
        value: if is_minmax {
            minmax.value
        } else {
            maxmin.value
        },
        strategy,
        punishment: vec![(minmax.cell, Rational::ONE)],
    })
}

fn working(is_independent: bool) -> Page {
    let mut page = Page::new("How the level is found");
    page.line("One player's actions meet every tally of the others, which `show` lists, in a zero-sum game.");
    if is_independent {
        page.line("Its value is a lower bound. The best certain tally, or a mix that all take, gives an upper one.");
    }
    page
}
