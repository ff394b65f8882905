//! `spe` and `equilibria` of a finite repetition.

use std::sync::Arc;

use super::game::{automata, is_by_history, rounds_text, rules};
use super::play::{deviation, outcome};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::listing::{self, Listing};
use crate::query::tree::asked::Asked;
use crate::query::tree::equilibria as tree;
use crate::query::tree::profiles::{strategies, tree_of};
use crate::runtime::call::{Call, rounded};
use crate::runtime::eval::{Context, Game};
use crate::runtime::rules::repeated::Tabled;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::repeated::{Automaton, Repeated};
use selten_game::tree::{Behaviour, Tree};
use selten_game::{Label, Table};
use selten_math::{Control, Error, Rational, Result};
use selten_solve::bimatrix;
use selten_solve::multiplayer::{self, Swaps, by_player};
use selten_solve::repeated::{Round, Schedule, Wanted};
use selten_solve::set::{EquilibriumSet, Reason};
use selten_solve::table::{Dominance, eliminate, pure_equilibria};
use selten_verify::Tolerance;
use selten_verify::equilibrium::repeated::Start;

/// Up to this many nodes, every way of playing off the path is listed, if the stage game leaves more than one.
const SEARCHED_NODES: usize = 400;

/// The same holds up to this many ways to follow the cells of one round by equilibria of the last.
const SEARCHED_ENDINGS: usize = 4_096;

/// Up to this many nodes, strategies are maps from histories; beyond it they are automata.
const WRITTEN_NODES: usize = 20_000;

type Mixes = Vec<Vec<Rational>>;

fn finite(call: &Call) -> SourceResult<Repeated> {
    Some(rules(call)?).filter(|rules| rules.horizon.rounds().is_some()).ok_or_else(|| {
        Diagnostic::new("a game that is repeated for ever has too many equilibria to list")
            .help("`folk` gives their payoffs, and `verify spe` and `patience` test a profile of automata")
    })
}

pub fn nash(call: &Call) -> SourceResult<Record> {
    finite(call)?;
    if call.has("one") && !call.has("pure") {
        subgame_perfect(call)
    } else {
        tree::nash(call)
    }
}

/// The stage game's equilibria that are rational and not pure, and whether it has no more than one equilibrium of any kind.
fn mixed_equilibria(stage: &Table, one: bool, control: &Control) -> Result<(Vec<Mixes>, bool)> {
    if eliminate(stage, Dominance::QUICK, control)?
        .surviving
        .iter()
        .all(|actions| actions.len() == 1)
    {
        return Ok((Vec::new(), true));
    } else if one && !pure_equilibria(stage, control)?.is_empty() {
        return Ok((Vec::new(), false));
    }
    let (mut found, is_unique): (Vec<Mixes>, bool) = match (stage.players().len(), one) {
        (2, true) => (
            vec![
                bimatrix::one_equilibrium(stage, control)?
                    .into_inner()
                    .profile,
            ],
            false,
        ),
        (2, false) => {
            let all = bimatrix::all_equilibria(stage, control)?;
            let is_unique = all.is_complete() && all.corners.len() == 1;
            (
                all.corners
                    .into_iter()
                    .map(|corner| corner.into_inner().profile)
                    .collect(),
                is_unique,
            )
        }
        _ => {
            let all = multiplayer::all_equilibria(stage, Swaps::Distinct, control)?;
            (
                all.corners
                    .iter()
                    .filter_map(|corner| corner.as_rational())
                    .map(|flat| by_player(&stage.sizes(), &flat))
                    .collect(),
                all.is_complete() && all.corners.len() == 1,
            )
        }
    };
    if found.is_empty() {
        control.check()?;
        return Err(Error::Invalid("the stage game has only irrational equilibria; repeating any that `equilibria` finds in it is subgame perfect".into()));
    }
    found.retain(|mixes| !mixes.iter().flatten().all(Rational::is_integer));
    Ok((found, is_unique))
}

pub fn subgame_perfect(call: &Call) -> SourceResult<Record> {
    let rules = finite(call)?;
    let asked = Asked::new(call);
    let control = call.control();
    if asked.symmetric || asked.undominated {
        return tree::subgame_perfect(call);
    }
    let (mixed, is_unique) = match asked.pure {
        true => (
            Vec::new(),
            pure_equilibria(&rules.stage, control)?.len() <= 1,
        ),
        false => mixed_equilibria(&rules.stage, asked.one, control)?,
    };
    let endings = (pure_equilibria(&rules.stage, control)?.len() + mixed.len())
        .saturating_pow(rules.stage.cells() as u32);
    let is_small = rules
        .node_count()
        .is_some_and(|nodes| nodes <= SEARCHED_NODES)
        && (endings <= SEARCHED_ENDINGS || rules.horizon.rounds() == Some(1));
    let is_settled = is_unique || asked.one || (asked.pure && asked.outcomes);
    if is_small && !is_settled && tree::has_small_pieces(call)? {
        match tree::subgame_perfect(call) {
            Ok(answer)
                if answer.ready("complete") == Some(&true.into()) || control.is_stopped() =>
            {
                return Ok(answer);
            }
            _ => {}
        }
    }
    let schedule = schedule(&rules, mixed, &asked, control)?;
    let has_every_path = schedule.wanted == Wanted::EachPath && asked.pure;
    let missing = match () {
        _ if is_unique || has_every_path => None,
        _ if schedule.sampled => Some(Reason::SampledPayoffs),
        _ if asked.pure => Some(Reason::TooManyTies),
        _ => Some(Reason::StageCorners),
    };
    let mut set = schedule
        .checked(&rules, control)?
        .with_completeness(missing);
    if asked.one {
        set.keep_first();
    }

    let listed = Arc::new(Scheduled {
        game: call.game()?.clone(),
        rules,
        schedule,
        set,
        asked,
    });
    Ok(listing::record(
        call,
        asked.noun(),
        "backward induction on rounds",
        listed.clone(),
    )?
    .explained(move |_, style| Ok(listed.working(style))))
}

/// One equilibrium for each path of play, if those are asked for and few enough, and otherwise for each payoff.
fn schedule(
    rules: &Repeated,
    mixed: Vec<Mixes>,
    asked: &Asked,
    control: &Control,
) -> Result<Schedule> {
    if asked.one {
        return Schedule::new(rules, mixed, Wanted::One, control);
    }
    if asked.outcomes {
        let by_path = Schedule::new(rules, mixed.clone(), Wanted::EachPath, control)?;
        if !by_path.sampled {
            return Ok(by_path);
        }
    }
    Schedule::new(rules, mixed, Wanted::EachPayoff, control)
}

struct Scheduled {
    game: Game,
    rules: Repeated,
    schedule: Schedule,
    set: EquilibriumSet<Start>,
    asked: Asked,
}

impl Scheduled {
    fn automata(&self, entry: usize) -> Vec<Automaton> {
        self.schedule
            .automata(&self.rules.stage, &self.schedule.starts[entry..=entry])
    }

    fn profile_text(&self, profile: usize, style: &Style) -> String {
        let mixes = self.schedule.profiles[profile].iter().enumerate();
        format!(
            "({})",
            mixes
                .map(|(player, mix)| style.mix(self.rules.stage.actions(player), mix))
                .collect::<Vec<_>>()
                .join(", ")
        )
    }

    /// The rounds of the entry that pays most in all, from the last back.
    fn working(&self, style: &Style) -> Page {
        let rounds = &self.schedule.rounds;
        let mut page = Page::default();
        page.line("The last round is an equilibrium of the stage game. An earlier one may be anything from which each");
        page.line("player gains no more by deviating than is lost by going on in that player's worst equilibrium.")
            .gap();
        let best = self
            .schedule
            .starts
            .iter()
            .enumerate()
            .max_by_key(|(_, start)| rounds[**start].payoffs.iter().sum::<Rational>());
        if let Some((entry, &start)) = best {
            let path: Vec<&Round> = self.schedule.path(start).collect();
            let row = |(number, round): (usize, &&Round)| {
                let threats = round
                    .threats
                    .iter()
                    .enumerate()
                    .map(|(player, &threat)| &rounds[threat].payoffs[player]);
                let threats = if round.threats.is_empty() {
                    "nobody is tempted".into()
                } else {
                    style.payoffs(threats)
                };
                vec![
                    (number + 1).to_string(),
                    self.profile_text(round.profile, style),
                    style.payoffs(&round.payoffs),
                    threats,
                ]
            };
            let header = [
                "round",
                "play",
                "worth from then on",
                "the later rounds' worth to a lone deviator",
            ]
            .map(String::from);
            page.line(format!("In {}:", entry + 1)).table(
                header.into(),
                path.iter().enumerate().rev().take(style.rows()).map(row),
            );
            page.rest(style.rows(), path.len(), "rounds");
        }
        page
    }

    fn behaviour(&self, tree: &Tree, entry: usize) -> Behaviour {
        self.rules.behaviour(tree, &self.automata(entry))
    }
}

impl Listing for Scheduled {
    type Profile = Start;

    fn set(&self) -> &EquilibriumSet<Start> {
        &self.set
    }

    fn payoffs(&self, start: &Start) -> Vec<Value> {
        start.payoffs.iter().map(Value::from).collect()
    }

    fn strategies(&self, cx: &Context, start: &Start) -> SourceResult<Value> {
        let entry = start.state;
        if self
            .rules
            .node_count()
            .is_some_and(|nodes| nodes <= WRITTEN_NODES)
        {
            return tree_of(cx, &self.game)
                .and_then(|tree| strategies(&tree, &self.behaviour(&tree, entry)));
        }
        let stage = &self.rules.stage;
        let automata = self.automata(entry).into_iter().enumerate();
        Ok(Value::map(automata.map(|(player, automaton)| {
            (
                &stage.players()[player],
                Value::object(Tabled {
                    stage: stage.clone(),
                    player,
                    automaton,
                }),
            )
        })))
    }

    fn columns(&self, _: &[Label]) -> Vec<String> {
        vec!["play".into()]
    }

    fn describe(&self, start: &Start, style: &Style) -> Vec<String> {
        let path: Vec<usize> = self
            .schedule
            .path(self.schedule.starts[start.state])
            .map(|round| round.profile)
            .collect();
        vec![rounds_text(
            &path,
            |&profile| self.profile_text(profile, style),
            style,
        )]
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        if is_by_history(cx, &self.rules, profile)? {
            let tree = tree_of(cx, &self.game)?;
            return self.asked.contains(
                cx,
                &self.game,
                &tree,
                profile,
                (!self.set.corners.is_empty())
                    .then(|| self.behaviour(&tree, 0))
                    .as_deref(),
            );
        }
        let (given, has_rounded) = automata(cx, &self.rules.stage, profile, None)?;
        let tolerance = Tolerance::of_repeated(rounded(&self.game, !has_rounded), &self.rules);
        let is_pure = given
            .iter()
            .flat_map(|automaton| automaton.mixes.iter().flatten())
            .all(Rational::is_integer);
        let is_first = || {
            Ok::<_, Diagnostic>(
                !self.set.corners.is_empty()
                    && self.rules.expected(&given, &cx.control)?
                        == self.schedule.rounds[self.schedule.starts[0]].payoffs,
            )
        };
        Ok((is_pure || !self.asked.pure)
            && (!self.asked.one || is_first()?)
            && deviation(cx, &self.rules, &given, true, &tolerance)?.is_none())
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let is_long = self
            .rules
            .node_count()
            .is_none_or(|nodes| nodes > WRITTEN_NODES);
        let record = record.lazy("outcome", move |cx| {
            outcome(cx, &self.game, &self.rules, &self.automata(entry))
        });
        if is_long {
            record.on_request("outcome").on_request("strategies")
        } else {
            record
        }
    }
}
