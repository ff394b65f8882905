//! `equilibria`, `bne` and `spe` with continuous actions.

use std::sync::Arc;

use itertools::Itertools;

use super::members::{Issued, is_equilibrium};
use super::profiles::{Given, action_value, by_set, numbers_in, seen_text};
use super::{blame, names, with_actions, working};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::listing::{self, Listed, Summary};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::View;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::continuous::{Continuous, Seen};
use selten_math::Real;
use selten_solve::continuous::{Equilibrium, Reply, equilibria, reply};
use selten_verify::continuous::Profile;

/// With more players, an equilibrium has a row for each and not a column.
const MOST_COLUMNS: usize = 6;

struct Found {
    view: Arc<View>,
    listed: Vec<Equilibrium>,
    issued: Arc<Issued>,
    /// Some reply may not be the only best one.
    has_ties: bool,
    is_bayesian: bool,
    /// Only symmetric equilibria were asked for.
    is_symmetric: bool,
}

pub fn require_simultaneous(call: &Call, game: &Continuous) -> SourceResult<()> {
    if call.query.name != "spe" && !game.is_simultaneous() {
        let error = Diagnostic::new(format!(
            "in {} a player replies to another's move, so any threat makes a Nash equilibrium and they cannot be listed",
            call.game()?.name()
        ));
        return Err(error.help(
            "`spe` gives those whose threats are credible, and `verify nash` tests any profile",
        ));
    }
    Ok(())
}

pub fn concept(call: &Call) -> &'static str {
    match call.query.name {
        "spe" => "subgame-perfect",
        "bne" => "Bayes–Nash",
        _ => "Nash",
    }
}

/// `4`, or `High: 3; Low: 5`.
pub fn strategy_text(
    game: &Continuous,
    player: usize,
    choice: &dyn Fn(usize) -> Option<String>,
) -> String {
    let is_plain = game.decisions_of(player).count() == 1;
    let text = |decision: usize| {
        let labels = game.decisions[decision]
            .seen
            .iter()
            .filter_map(|seen| {
                if let Seen::Label(label) = seen {
                    Some(label)
                } else {
                    None
                }
            })
            .join(", ");
        choice(decision).map(|choice| {
            if is_plain || labels.is_empty() {
                choice
            } else {
                format!("{labels}: {choice}")
            }
        })
    };
    game.decisions_of(player).filter_map(text).join("; ")
}

/// Whether all the players' strategies are the same numbers.
pub fn is_symmetric(strategies: &[Vec<Real>]) -> bool {
    let same = |(a, b): (&Real, &Real)| match a.is_exact() && b.is_exact() {
        true => a.compare(b).is_eq(),
        false => (a.to_f64() - b.to_f64()).abs() <= 1e-9 * a.to_f64().abs(),
    };
    strategies
        .iter()
        .tuple_windows()
        .all(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(same))
}

/// What is left of a list of equilibria.
pub struct Selection {
    pub components: usize,
    /// Each component of the whole list is one equilibrium.
    pub is_finite: bool,
    /// Why some were left out.
    pub left_out: Option<&'static str>,
}

/// Applies the words `symmetric` and `one`.
pub fn select<T>(
    call: &Call,
    listed: &mut Vec<T>,
    component: fn(&mut T) -> &mut usize,
    strategies: &dyn Fn(&T) -> Vec<Vec<Real>>,
) -> SourceResult<Selection> {
    let is_finite = listed.iter_mut().map(|own| *component(own)).all_unique();
    if call.has("symmetric") {
        if !is_finite {
            bail!(call.span_of("symmetric") => "this game has a continuum of equilibria, which `symmetric` cannot pick from; leave the word out");
        }
        listed.retain(|own| is_symmetric(&strategies(own)));
        listed
            .iter_mut()
            .enumerate()
            .for_each(|(k, own)| *component(own) = k);
    }
    let is_cut = call.has("one") && listed.len() > 1;
    listed.truncate(if is_cut { 1 } else { usize::MAX });
    let components = listed
        .iter_mut()
        .map(|own| *component(own) + 1)
        .max()
        .unwrap_or(0);
    Ok(Selection {
        components,
        is_finite,
        left_out: is_cut.then_some("only one was asked for"),
    })
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let game = &view.game;
    require_simultaneous(call, game)?;
    let found = equilibria(game, call.control()).map_err(|error| blame(&view, error))?;
    let mut listed = found.listed;
    let strategy = |own: &Equilibrium, player| {
        Vec::from_iter(
            game.decisions_of(player)
                .filter_map(|k| own.choices[k].clone()),
        )
    };
    let strategies = |own: &Equilibrium| {
        (0..game.players.len())
            .map(|player| strategy(own, player))
            .collect()
    };
    let Selection {
        components,
        is_finite,
        left_out,
    } = select(call, &mut listed, |own| &mut own.component, &strategies)?;
    let missing = left_out
        .or(found.doubt)
        .or((found.may_mix && !call.has("pure")).then_some("mixed equilibria were not sought"));
    let is_exact = listed.iter().all(|own| {
        own.choices
            .iter()
            .flatten()
            .chain(&own.payoffs)
            .all(Real::is_exact)
    });
    let thing = if call.has("outcomes") || (found.has_ties && !game.is_simultaneous()) {
        "outcome"
    } else {
        "equilibrium"
    };
    let summary = Summary {
        noun: call
            .words()
            .filter(|word| ["pure", "symmetric"].contains(word))
            .chain([concept(call), thing])
            .join(" "),
        finite: is_finite && !found.has_continuum && (!found.can_blend || call.has("pure")),
        components,
        missing: missing.map(String::from),
        exact: is_exact && !found.is_rounded,
        method: if game.is_simultaneous() {
            "first-order conditions"
        } else {
            "backward induction"
        },
    };
    let found = Arc::new(Found {
        view: view.clone(),
        listed,
        issued: call.game()?.view(&call.cx, || Ok(Issued::default()))?,
        has_ties: found.has_ties || found.doubt.is_some(),
        is_bayesian: call.query.name == "bne",
        is_symmetric: call.has("symmetric"),
    });
    let explained = found.clone();
    let drawn = found.clone();
    Ok(listing::record(call, summary, found)?
        .explained(move |_, style| {
            Ok(working::page(
                &explained.view.game,
                &explained.listed,
                style,
            ))
        })
        .drawn(move |cx, _| working::figure(cx, &drawn.view.game, &drawn.listed)))
}

/// `y = 6 - x/2`, and the moves to which it is the reply.
fn reply_row(game: &Continuous, piece: &Reply<Real>, style: &Style) -> Vec<String> {
    let own = &game.decisions[piece.decision];
    let leader = &game.decisions[piece.leader].name;
    let choice = match piece.choice.as_constant() {
        Some(taken) if own.actions().is_some() => action_value(own, &taken.into()).to_string(),
        _ => format!("{} = {}", own.name, piece.choice.text(&names(game, ""))),
    };
    let sign = if own.interval().is_some() { '≤' } else { '<' };
    let range = format!(
        "for {} {sign} {leader} {sign} {}",
        style.number(&piece.ends[0]),
        style.number(&piece.ends[1])
    );
    vec![
        format!(
            "{}, having seen {}:",
            game.players[own.player],
            seen_text(game, own)
        ),
        choice,
        range,
    ]
}

impl Listed for Found {
    fn count(&self) -> usize {
        self.listed.len()
    }

    fn payoffs(&self, entry: usize) -> Vec<Value> {
        self.listed[entry].payoffs.iter().map(Value::from).collect()
    }

    fn component(&self, entry: usize) -> usize {
        self.listed[entry].component
    }

    fn strategies(&self, _: &Context, entry: usize) -> SourceResult<Value> {
        let game = &self.view.game;
        let played = &self.listed[entry];
        let strategy = |player: usize| {
            if game
                .decisions_of(player)
                .all(|own| game.decisions[own].numbers_seen().next().is_none())
            {
                return by_set(game, player, &|own| {
                    played.choices[own]
                        .as_ref()
                        .map(|choice| action_value(&game.decisions[own], choice))
                });
            }
            let view = self.view.clone();
            let played = played.clone();
            Some(Value::function(
                format!("seen => {}'s reply", game.players[player]),
                1,
                move |cx, given| {
                    let game = &view.game;
                    let Some((own, numbers)) = game
                        .decisions_of(player)
                        .find_map(|own| Some((own, numbers_in(&game.decisions[own], &given[0])?)))
                    else {
                        bail!(
                            "{} is not an information set of {}",
                            given[0].brief(),
                            game.players[player]
                        );
                    };
                    Ok(action_value(
                        &game.decisions[own],
                        &reply(game, &played, own, &numbers, &cx.control)?,
                    ))
                },
            ))
        };
        let profile = Value::map(
            game.players
                .iter()
                .enumerate()
                .filter_map(|(player, name)| Some((name, strategy(player)?))),
        );
        Ok(if game.observes_continuous_move() {
            self.issued.keep(played, profile)
        } else {
            profile
        })
    }

    fn describe(&self, entry: usize, style: &Style) -> Vec<String> {
        let game = &self.view.game;
        let choice = |decision: usize| {
            let own = &game.decisions[decision];
            let taken = self.listed[entry].choices[decision].as_ref()?;
            Some(if own.actions().is_some() {
                action_value(own, taken).to_string()
            } else {
                format!("{} = {}", own.name, style.number(taken))
            })
        };
        (0..game.players.len())
            .map(|player| strategy_text(game, player, &choice))
            .collect()
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let game = &self.view.game;
        let given = Given::read(cx, game, Some(profile))?;
        let without_ties = if self.has_ties { &[] } else { &self.listed[..] };
        if !is_equilibrium(cx, game, &given, &self.issued, without_ties)? {
            return Ok(false);
        } else if !self.is_symmetric {
            return Ok(true);
        }
        let strategy = |decision: usize, seen: &[Real]| given.strategy(decision, seen);
        let actions = Profile::new(game, &strategy, &cx.control).actions()?;
        let of_player =
            |player| Vec::from_iter(game.decisions_of(player).filter_map(|k| actions[k].clone()));
        Ok(is_symmetric(&Vec::from_iter(
            (0..game.players.len()).map(of_player),
        )))
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        if !self.is_bayesian {
            return record;
        }
        record.lazy("interim", move |cx| {
            let game = &self.view.game;
            let played = &self.listed[entry];
            let strategy =
                |decision: usize, seen: &[Real]| reply(game, played, decision, seen, &cx.control);
            let profile = Profile::new(game, &strategy, &cx.control);
            let of_set = |decision: usize| {
                let found = profile.best_response(decision)?;
                let payoff = if found.is_approximate {
                    found.current.to_f64().into()
                } else {
                    Value::from(found.current)
                };
                Ok((
                    super::profiles::set_name(&game.decisions[decision], &[]),
                    payoff,
                ))
            };
            let of_player = |(player, name)| {
                Ok((
                    name,
                    Value::map(
                        game.decisions_of(player)
                            .map(of_set)
                            .collect::<SourceResult<Vec<_>>>()?,
                    ),
                ))
            };
            Ok(Value::map(
                game.players
                    .iter()
                    .enumerate()
                    .map(of_player)
                    .collect::<SourceResult<Vec<_>>>()?,
            ))
        })
    }

    fn body(
        &self,
        _: &Context,
        style: &Style,
        page: &mut Page,
        table: &dyn Fn(&mut Page),
    ) -> SourceResult<()> {
        let game = &self.view.game;
        match &self.listed[..] {
            [only] if game.players.len() > MOST_COLUMNS => {
                let rows = game
                    .players
                    .iter()
                    .zip(self.describe(0, style))
                    .zip(&only.payoffs)
                    .take(style.rows());
                let rows = rows.map(|((player, strategy), payoff)| {
                    vec![player.to_string(), strategy, style.payoff(payoff)]
                });
                page.table(
                    ["player", "chooses", style.unit()].map(String::from).into(),
                    rows,
                );
                page.rest(style.rows(), game.players.len(), "players");
            }
            _ => table(page),
        }
        let rows = self
            .listed
            .iter()
            .flat_map(|own| &own.replies)
            .map(|piece| reply_row(game, piece, style))
            .unique()
            .collect_vec();
        if !rows.is_empty() {
            let shown = rows.len().min(style.rows());
            let total = rows.len();
            page.gap()
                .line("The replies, with any earlier moves as above:")
                .gap()
                .table(Vec::new(), rows.into_iter().take(shown));
            page.rest(shown, total, "pieces");
        }
        Ok(())
    }
}
