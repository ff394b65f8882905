//! `regret … rules=`: the regret against the user's own modification rules.

use super::pages::total_text;
use super::replay::Replay;
use crate::bail;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::SourceResult;
use crate::query::common::phrase::header;
use crate::query::common::profile::Profile;
use crate::runtime::eval::Context;
use crate::runtime::value::Function;
use crate::runtime::value::MAX_ITEMS;
use crate::runtime::value::Record;
use crate::runtime::value::Sequence;
use crate::runtime::value::Value;
use rustc_hash::FxHashMap;
use selten_game::Label;
use selten_game::Table;
use selten_math::Control;
use selten_math::Real;
use selten_solve::learning::Modification;
use std::sync::Arc;

/// A rule as it was written, and as a table.
pub struct Rule {
    text: String,
    pub modification: Modification,
}

/// The rules of one player or learner, who has these actions.
pub fn read(
    cx: &Context,
    given: &Value,
    actions: &[Label],
    rounds: u64,
) -> SourceResult<Vec<Rule>> {
    if given.as_items().is_empty() {
        bail!("`rules=` needs at least one rule");
    }
    let finder = FxHashMap::from_iter(actions.iter().map(Value::from).zip(0..));
    let mut rules = Vec::new();
    let mut size = 0;
    for rule in given.as_items() {
        let tabulator = Tabulator {
            cx,
            rule,
            actions,
            finder: &finder,
        };
        let modification = if takes_round(rule)? {
            size += actions
                .len()
                .saturating_mul(rounds as usize)
                .min(MAX_ITEMS + 1);
            Sequence::require_room(size)?;
            let tables = (1..=rounds).map(|round| tabulator.images(Some(round)));
            Modification::ByRound(tables.collect::<SourceResult<_>>()?)
        } else {
            Modification::Fixed(tabulator.images(None)?)
        };
        rules.push(Rule {
            text: rule.to_string(),
            modification,
        });
    }
    Ok(rules)
}

/// By player. A map gives each their own list.
pub fn read_by_player(
    cx: &Context,
    given: &Value,
    table: &Table,
    rounds: u64,
) -> SourceResult<Vec<Vec<Rule>>> {
    let players = table.players();
    let mut lists = vec![Some(given.clone()); players.len()];
    if let Value::Map(_) = given {
        lists.fill(None);
        for (player, list) in Profile::strategies(cx, players, given)? {
            lists[player] = Some(list);
        }
    }

    let mut all = Vec::new();
    for (player, list) in lists.iter().enumerate() {
        let who = &players[player];
        let Some(list) = list else {
            return Err(Diagnostic::new(format!("there are no rules for {who}"))
                .help("`[a => a]` changes nothing"));
        };
        let rules = read(cx, list, table.actions(player), rounds);
        all.push(rules.map_err(|error| error.note(format!("these are the rules for {who}")))?);
    }
    Ok(all)
}

fn takes_round(rule: &Value) -> SourceResult<bool> {
    match rule {
        Value::Function(function) => {
            Ok(matches!(&**function, Function::Closure(closure) if closure.code.arity == 2))
        }
        _ => Err(rule
            .unexpected("a rule")
            .help("a rule is a function, such as `a => 1` or `(t, a) => if t > 5 then 1 else a`")),
    }
}

struct Tabulator<'a> {
    cx: &'a Context,
    rule: &'a Value,
    actions: &'a [Label],
    finder: &'a FxHashMap<Value, usize>,
}

impl Tabulator<'_> {
    /// What the rule plays in place of each action.
    fn images(&self, round: Option<u64>) -> SourceResult<Vec<usize>> {
        let mut images = Vec::with_capacity(self.actions.len());
        for action in self.actions {
            let arguments =
                Vec::from_iter(round.map(Value::from).into_iter().chain([action.into()]));
            let image = self.cx.call(self.rule, &arguments)?;
            let Some(&place) = self.finder.get(&image) else {
                let when = round.map_or(String::new(), |round| format!(" in round {round}"));
                bail!(
                    "the rule `{}` turns {action} into {}{when}, which is no action",
                    self.rule.brief(),
                    image.brief()
                );
            };
            images.push(place);
        }
        Ok(images)
    }
}

/// What each of one player's rules would have gained per round.
pub struct Regrets {
    pub rules: Vec<Rule>,
    pub by_rule: Vec<Real>,
}

impl Regrets {
    pub fn largest(&self) -> Real {
        let largest = self.by_rule.iter().max_by(|a, b| a.compare(b));
        largest.expect("there is a rule").clone()
    }
}

/// Plays a run again, to weigh each player's rules. `ranges` are those of their payoffs.
pub fn of_run<T>(
    replay: &Replay<T>,
    rounds: u64,
    rules: Vec<Vec<Rule>>,
    ranges: &[f64],
    control: &Control,
) -> SourceResult<Vec<Regrets>> {
    let mut totals = Vec::from_iter(rules.iter().map(|own| vec![0.0; own.len()]));
    let mut round = 0;
    replay.visit(rounds, control, |turns| {
        for ((own, turn), totals) in rules.iter().zip(turns).zip(&mut totals) {
            for (rule, total) in own.iter().zip(totals) {
                *total += rule.modification.gain(round, turn);
            }
        }
        round += 1;
    })?;

    let mut all = Vec::new();
    for ((rules, totals), range) in rules.into_iter().zip(totals).zip(ranges) {
        let by_rule = totals
            .iter()
            .map(|total| Real::from(total / rounds as f64 * range))
            .collect();
        all.push(Regrets { rules, by_rule });
    }
    Ok(all)
}

/// Adds `against_rules`, and a table of the rules. A lone learner has no name.
pub fn add(
    record: Record,
    players: Option<Arc<[Label]>>,
    regrets: Vec<Regrets>,
    rounds: u64,
) -> Record {
    let field = match &players {
        Some(players) => Value::by_player(players, regrets.iter().map(Regrets::largest)),
        None => regrets[0].largest().into(),
    };
    record
        .with("against_rules", field)
        .followed_by(move |style, page| {
            let mut rows = Vec::new();
            for (player, own) in regrets.iter().enumerate() {
                let who = players
                    .as_ref()
                    .map_or(String::new(), |players| format!("{}, ", players[player]));
                for ((rule, regret), number) in own.rules.iter().zip(&own.by_rule).zip(1usize..) {
                    rows.push(vec![
                        format!("{who}rule {number}"),
                        rule.text.clone(),
                        style.number(regret),
                        total_text(regret, rounds, style),
                    ]);
                }
            }
            let count = rows.len();
            rows.truncate(style.rows());
            page.table(
                header(["regret against", "", "per round", "in total"]),
                rows,
            )
            .rest(style.rows(), count, "rules");
        })
}
