//! `equilibria`, `bne` and `spe` with continuous actions.

use std::sync::Arc;

use itertools::Itertools;

use super::formulas::{print_replies, region_text};
use super::members::{Issued, is_equilibrium};
use super::profiles::{Given, action_value, by_set};
use super::replies::Solved;
use super::{beliefs, blame, figures, plays, with_actions, working};
use crate::diagnostic::SourceResult;
use crate::query::common::listing::{self, Listing, Sections};
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game};
use crate::runtime::rules::continuous::View;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::continuous::{Continuous, Seen};
use selten_math::Real;
use selten_solve::continuous::{PureOutcomes, Sought, equilibria_as, reply};
use selten_solve::set::{Components, EquilibriumSet, Piece, Reason, Shape};
use selten_verify::continuous::{Effort, Profile};
use selten_verify::equilibrium::continuous::ContinuousProfile;

/// With more players, an equilibrium has a row for each and not a column.
const MOST_COLUMNS: usize = 6;

struct Found {
    rules: Game,
    view: Arc<View>,
    set: EquilibriumSet<ContinuousProfile>,
    issued: Arc<Issued>,
    is_rounded: bool,
    has_undefined_replies: bool,
    is_bayesian: bool,
    has_beliefs: bool,
    /// Where a member must withstand deviations.
    effort: Effort,
    /// Only symmetric equilibria were asked for.
    is_symmetric: bool,
}

pub fn concept(call: &Call) -> &'static str {
    match call.query.name {
        "spe" => "subgame-perfect",
        "bne" => "Bayes–Nash",
        "pbe" => "perfect Bayesian",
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
    let mut parts = Vec::new();
    for decision in game.decisions_of(player) {
        let Some(choice) = choice(decision) else {
            continue;
        };
        let mut labels = Vec::new();
        for seen in &game.decisions[decision].seen {
            if let Seen::Label(label) = seen {
                labels.push(label);
            }
        }
        if is_plain || labels.is_empty() {
            parts.push(choice);
        } else {
            parts.push(format!("{}: {choice}", labels.iter().join(", ")));
        }
    }
    parts.join("; ")
}

/// By player, as a row of equilibria shows them. `choices` are by decision.
pub fn choices_text(game: &Continuous, choices: &[Option<Real>], style: &Style) -> Vec<String> {
    let choice = |decision: usize| {
        let own = &game.decisions[decision];
        let taken = choices[decision].as_ref()?;
        Some(match own.actions() {
            Some(_) => action_value(own, taken).to_string(),
            None => format!("{} = {}", own.name, style.number(taken)),
        })
    };
    (0..game.players.len())
        .map(|player| strategy_text(game, player, &choice))
        .collect()
}

/// Whether all the players' strategies are the same numbers.
pub fn is_symmetric(strategies: &[Vec<Real>]) -> bool {
    let mut neighbours = strategies.iter().tuple_windows();
    neighbours.all(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(is_same_number))
}

fn is_same_number((a, b): (&Real, &Real)) -> bool {
    if a.is_exact() && b.is_exact() {
        a.compare(b).is_eq()
    } else {
        (a.to_f64() - b.to_f64()).abs() <= 1e-9 * a.to_f64().abs()
    }
}

/// By player, the choices that are made among those by decision.
fn by_player(game: &Continuous, choices: &[Option<Real>]) -> Vec<Vec<Real>> {
    let mut all = vec![Vec::new(); game.players.len()];
    for (decision, choice) in game.decisions.iter().zip(choices) {
        all[decision.player].extend(choice.clone());
    }
    all
}

fn has_continuum<P>(set: &EquilibriumSet<P>) -> bool {
    set.components.count() < set.corners.len() || !set.pieces.is_empty()
}

/// Of a continuum, only the listed members are tried.
fn keep_symmetric<P>(set: &mut EquilibriumSet<P>, strategies: impl Fn(&P) -> Vec<Vec<Real>>) {
    if has_continuum(set) {
        set.pieces.clear();
        set.components = Components::isolated(set.corners.len());
        set.completeness.note(Reason::SymmetryAtCorners);
    }
    let is_kept = set.corners.iter().map(|own| is_symmetric(&strategies(own)));
    set.retain(&Vec::from_iter(is_kept));
}

fn keep_one<P>(call: &Call, set: &mut EquilibriumSet<P>) {
    if call.has("one") && (set.corners.len() > 1 || has_continuum(set)) {
        set.hides_continuum |= has_continuum(set);
        set.keep_first();
    }
}

/// Whether the query asks nothing of the choices after moves that are not made.
fn is_free_off_the_path(call: &Call, game: &Continuous) -> bool {
    call.query.name == "equilibria" && !game.is_simultaneous()
}

/// The equilibria that the words of the call leave.
pub fn solve(call: &Call, view: &View, sought: Sought) -> SourceResult<PureOutcomes> {
    let game = &view.game;
    let sought = if call.has("symmetric") {
        Sought::Symmetric
    } else {
        sought
    };
    let mut outcomes =
        equilibria_as(game, sought, call.control()).map_err(|error| blame(view, error))?;
    let set = &mut outcomes.set;
    if call.has("symmetric") && !outcomes.is_symmetric {
        keep_symmetric(set, |own| by_player(game, &own.choices));
    }
    keep_one(call, set);

    // A lone mover's best plays are those of backward induction, unless that fails after some move.
    if set.corners.is_empty() && is_free_off_the_path(call, game) {
        set.completeness.note(Reason::PerfectSought);
    }

    // Only pure ones were sought, which is all that there are unless somebody may mix.
    if !call.has("pure") {
        set.hides_continuum |= outcomes.can_blend;
        if outcomes.may_mix {
            set.completeness.note(Reason::PureSought);
        }
    }
    Ok(outcomes)
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let outcomes = solve(call, &view, Sought::Corners)?;
    record(call, &view, outcomes)
}

pub fn record(call: &Call, view: &Arc<View>, outcomes: PureOutcomes) -> SourceResult<Record> {
    let game = &view.game;
    let is_free = is_free_off_the_path(call, game);
    let thing = if call.has("outcomes") || is_free || (outcomes.has_ties && !game.is_simultaneous())
    {
        "outcome"
    } else {
        "equilibrium"
    };
    let adjectives = call
        .words()
        .filter(|word| ["pure", "symmetric"].contains(word));
    let noun = adjectives.chain([concept(call), thing]).join(" ");
    let method = if game.is_simultaneous() {
        "first-order conditions"
    } else {
        "backward induction"
    };
    let found = Arc::new(Found {
        rules: call.game()?.clone(),
        view: view.clone(),
        set: outcomes.set,
        issued: call.game()?.view(&call.cx, || Ok(Issued::default()))?,
        is_rounded: outcomes.is_rounded,
        has_undefined_replies: outcomes.has_undefined_replies,
        effort: if is_free {
            Effort::Path
        } else {
            Effort::Subgames
        },
        has_beliefs: call.query.name == "pbe",
        is_bayesian: call.query.name == "bne",
        is_symmetric: call.has("symmetric"),
    });
    let drawn = found.clone();
    Ok(listing::record(call, noun, method, found.clone())?
        .explained(move |cx, style| working::page(cx, &found.view.game, &found.set.corners, style))
        .drawn(move |cx, style| {
            figures::equilibria(cx, &drawn.view.game, &drawn.set.corners, style)
        }))
}

impl Found {
    /// A map by information set, or a function if the player sees a continuous move.
    fn strategy(&self, played: &ContinuousProfile, player: usize) -> Option<Value> {
        let game = &self.view.game;
        let mut decisions = game.decisions_of(player);
        if decisions.all(|own| game.decisions[own].numbers_seen().next().is_none()) {
            return by_set(game, player, &|own| {
                Some(action_value(
                    &game.decisions[own],
                    played.choices[own].as_ref()?,
                ))
            });
        }
        let view = self.view.clone();
        let solved = Solved::new(played, player);
        let text = format!("seen => {}'s reply", game.players[player]);
        Some(Value::function(text, 1, move |cx, given| {
            solved.at(cx, &view.game, &given[0])
        }))
    }

    /// Payoffs by player and type.
    fn interim(&self, cx: &Context, played: &ContinuousProfile) -> SourceResult<Value> {
        let game = &self.view.game;
        let strategy =
            |decision: usize, seen: &[Real]| reply(game, played, decision, seen, &cx.control);
        let profile = Profile::new(game, &strategy, &cx.control);
        let mut by_player = Vec::new();
        for (player, name) in game.players.iter().enumerate() {
            let mut by_type = Vec::new();
            for decision in game.decisions_of(player) {
                let found = profile.best_response(decision)?;
                let payoff = if found.is_approximate {
                    found.current.to_f64().into()
                } else {
                    Value::from(found.current)
                };
                by_type.push((
                    super::profiles::set_name(&game.decisions[decision], &[]),
                    payoff,
                ));
            }
            by_player.push((name, Value::map(by_type)));
        }
        Ok(Value::map(by_player))
    }

    fn print_by_player(&self, played: &ContinuousProfile, style: &Style, page: &mut Page) {
        let players = &self.view.game.players;
        let mut rows = Vec::new();
        for (player, strategy) in self
            .describe(played, style)
            .into_iter()
            .enumerate()
            .take(style.rows())
        {
            rows.push(vec![
                players[player].to_string(),
                strategy,
                style.payoff(&played.payoffs[player]),
            ]);
        }
        page.table(
            ["player", "chooses", style.unit()].map(String::from).into(),
            rows,
        )
        .rest(style.rows(), players.len(), "players");
    }
}

impl Listing for Found {
    type Profile = ContinuousProfile;

    fn set(&self) -> &EquilibriumSet<ContinuousProfile> {
        &self.set
    }

    fn payoffs(&self, played: &ContinuousProfile) -> Vec<Value> {
        played.payoffs.iter().map(Value::from).collect()
    }

    fn is_exact(&self, played: &ContinuousProfile) -> bool {
        played.is_exact()
    }

    fn is_rounded(&self) -> bool {
        self.is_rounded
    }

    fn strategies(&self, _: &Context, played: &ContinuousProfile) -> SourceResult<Value> {
        let game = &self.view.game;
        let players = game.players.iter().enumerate();
        let profile = Value::map(
            players.filter_map(|(player, name)| Some((name, self.strategy(played, player)?))),
        );
        if game.observes_continuous_move() {
            return Ok(self.issued.keep(played, profile));
        }
        Ok(profile)
    }

    fn describe(&self, played: &ContinuousProfile, style: &Style) -> Vec<String> {
        choices_text(&self.view.game, &played.choices, style)
    }

    fn describe_piece(&self, piece: &Piece, style: &Style) -> Option<String> {
        let Shape::Region { region, .. } = &piece.shape else {
            return None;
        };
        Some(region_text(&self.view.game, region, style))
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let game = &self.view.game;
        let given = Given::read(cx, game, Some(profile))?;
        if !is_equilibrium(cx, game, &given, &self.issued, self.effort)? {
            return Ok(false);
        }
        if !self.is_symmetric {
            return Ok(true);
        }
        let strategy = |decision: usize, seen: &[Real]| given.strategy(decision, seen);
        let actions = Profile::new(game, &strategy, &cx.control).actions()?;
        Ok(is_symmetric(&by_player(game, &actions)))
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let found = self.clone();
        let record = record.lazy("outcome", move |cx| {
            plays::outcome(cx, &found.rules, &found.view, &found.set.corners[entry])
        });
        if self.has_beliefs {
            return record.lazy("beliefs", move |cx| {
                let game = &self.view.game;
                let played = &self.set.corners[entry];
                let strategy = |decision: usize, seen: &[Real]| {
                    reply(game, played, decision, seen, &cx.control)
                };
                Ok(beliefs::on_the_path(
                    &self.view,
                    &Profile::new(game, &strategy, &cx.control),
                )?)
            });
        }
        if !self.is_bayesian {
            return record;
        }
        record.lazy("interim", move |cx| {
            self.interim(cx, &self.set.corners[entry])
        })
    }

    fn body(&self, cx: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        match &self.set.corners[..] {
            [only] if self.view.game.players.len() > MOST_COLUMNS => {
                self.print_by_player(only, usual.style, page)
            }
            _ => usual.corners(page),
        }
        usual.pieces(page);
        let corners = &self.set.corners;
        let mut choices = corners.iter().flat_map(|own| own.choices.iter().flatten());
        if !self.is_rounded
            && choices.all(Real::is_exact)
            && !corners.iter().all(|own| own.is_exact())
        {
            page.gap()
                .line("The actions are exact; only payoffs are rounded.");
        }
        print_replies(cx, &self.view.game, &self.set.corners, usual.style, page)?;
        if self.view.may_be_undefined {
            page.gap()
                .line("Profiles at which a payoff is undefined are left out of the game.");
        }
        if self.has_undefined_replies {
            page.line("So are moves after which better and better replies come ever nearer to such a profile.");
        }
        Ok(())
    }
}
