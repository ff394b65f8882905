//! `best_response`, `expected` and `verify` with continuous actions.

use std::cell::Cell;

use itertools::Itertools;

use super::profiles::{Given, action_value, at_once, by_set_after, made_with, set_name};
use super::replies::rules;
use super::{beliefs, with_actions};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::query::common::best_response::{Best, BestResponse};
use crate::query::common::expected::Expectation;
use crate::query::common::phrase::Phrase;
use crate::query::common::verdict::{Deviation, Objection, Verdict};
use crate::runtime::call::Call;
use crate::runtime::rules::continuous::USE_A_GRID;
use crate::runtime::value::{Record, Style, Value};
use selten_game::Label;
use selten_game::continuous::{Continuous, Decision, Node, variable};
use selten_math::systems::unless_too_hard;
use selten_math::{Rational, Real};
use selten_verify::Tolerance;
use selten_verify::continuous::{
    self as check, Approach, Certainty, Doubt, Effort, Finding, Plan, Profile, Rule,
    joint_decisions, nearby,
};

/// The user's profile.
struct Asked<'a> {
    call: &'a Call,
    game: &'a Continuous,
    given: Given<'a>,
    rules: Vec<Rule>,
}

impl<'a> Asked<'a> {
    fn new(call: &'a Call, game: &'a Continuous) -> SourceResult<Asked<'a>> {
        let given = Given::read(&call.cx, game, call.option("profile"));
        Ok(Asked {
            call,
            game,
            given: given.at(call.span_of("profile"))?,
            rules: Vec::new(),
        })
    }

    /// With the replies as formulas, but for those of the player who is `absent`.
    fn with_rules(mut self, absent: Option<usize>) -> SourceResult<Asked<'a>> {
        self.rules = rules(&self.call.cx, self.game, &self.given, absent)?;
        Ok(self)
    }

    /// Does some work on it. Where `blank` gives an action, the profile is not asked.
    fn run<T>(
        &self,
        blank: &dyn Fn(usize, &[Real]) -> Option<Real>,
        work: impl FnOnce(&Profile) -> selten_math::Result<T>,
    ) -> SourceResult<T> {
        let is_rounded = Cell::new(false);
        let strategy = |decision: usize, seen: &[Real]| {
            let asked = || self.given.strategy(decision, seen);
            let action = blank(decision, seen).map_or_else(asked, Ok)?;
            is_rounded.set(is_rounded.get() || action.as_rational().is_none());
            Ok(action)
        };
        let profile = Profile::new(self.game, &strategy, self.call.control());
        let found = work(&profile.with_rules(&self.rules)).at(self.call.span_of("profile"))?;
        if is_rounded.get() {
            self.call.note_rounding();
        }
        Ok(found)
    }
}

/// Follows "unproved:".
pub fn doubt_text(game: &Continuous, doubt: Doubt) -> String {
    match doubt {
        Doubt::NoFormula(decision) => format!(
            "{}'s strategy is not made of formulas and tests",
            game.players[game.decisions[decision].player]
        ),
        Doubt::TooHard => "the payoffs are past what algebra can decide".into(),
    }
}

/// What is best at one group of a player's decisions.
enum Part {
    Single(usize, Box<check::BestResponse>),
    Joint(Plan),
}

impl Part {
    fn is_attained(&self) -> bool {
        match self {
            Part::Single(_, response) => response.approach.is_none(),
            Part::Joint(plan) => matches!(plan, Plan::Best(..)),
        }
    }

    fn is_unbounded(&self) -> bool {
        match self {
            Part::Single(_, response) => response.is_unbounded,
            Part::Joint(plan) => matches!(plan, Plan::Unbounded),
        }
    }

    fn as_single(&self) -> Option<&check::BestResponse> {
        match self {
            Part::Single(_, response) => Some(response),
            Part::Joint(_) => None,
        }
    }
}

/// The decisions that no play has in common are optimised apart.
fn best_parts(asked: &Asked, player: usize) -> SourceResult<Vec<Part>> {
    let game = asked.game;
    let who = &game.players[player];
    let stand_in =
        |decision: usize, seen: &[Real]| stand_in(&game.decisions[decision], player, seen);
    let groups = joint_decisions(game, 0, &Vec::from_iter(game.decisions_of(player)));
    let actions = asked.run(&stand_in, |profile| profile.actions())?;
    let mut parts = Vec::new();
    for group in &groups {
        if groups.len() > 1 && group.iter().all(|&own| actions[own].is_none()) {
            continue;
        }
        if let [only] = group[..] {
            let response = asked.run(&stand_in, |profile| profile.best_response(only))?;
            parts.push(Part::Single(only, Box::new(response)));
            continue;
        }
        let plan = asked.run(&stand_in, |own| unless_too_hard(own.best_plan(group)))?;
        let Some(plan) = plan else {
            let message = format!(
                "{who} has several moves to change together, and no best way to could be proved"
            );
            let note =
                "that takes payoffs and replies that are ratios of polynomials, in a few moves";
            return Err(Diagnostic::limit(message).note(note).help(USE_A_GRID));
        };
        parts.extend(plan.map(Part::Joint));
    }
    require_best(&parts, who)?;
    Ok(parts)
}

/// Only of a single part can the answer say that its best payoff is approached.
fn require_best(parts: &[Part], who: &Label) -> SourceResult<()> {
    if parts.iter().any(Part::is_unbounded) {
        bail!("{who} has no best response: the payoff has no bound");
    }
    if parts.len() > 1 && !parts.iter().all(Part::is_attained) {
        bail!(
            "{who} has no best response: at some information set the best payoff is only approached"
        );
    }
    Ok(())
}

/// By decision, what is done when the player follows the parts; and what that pays the player.
fn best_play(
    asked: &Asked,
    player: usize,
    parts: &[Part],
) -> SourceResult<(Vec<Option<Real>>, Real)> {
    let game = asked.game;
    let mut chosen = vec![None; game.decisions.len()];
    for part in parts {
        match part {
            Part::Single(own, response) => chosen[*own] = response.actions.first().cloned(),
            Part::Joint(Plan::Best(_, moves)) => {
                for (own, action) in moves {
                    chosen[*own] = Some(action.clone());
                }
            }
            Part::Joint(_) => {}
        }
    }
    let best = |decision: usize, seen: &[Real]| {
        let stand_in = || stand_in(&game.decisions[decision], player, seen);
        chosen[decision].clone().or_else(stand_in)
    };

    // What a part pays is given that it is reached, so in general the whole game is played again.
    let is_sure = !game
        .nodes
        .iter()
        .any(|node| matches!(node, Node::Chance(_)));
    let known = match parts {
        [Part::Single(_, only)] if only.approach.is_some() || only.reach.is_one() => {
            Some(&only.payoff)
        }
        [Part::Joint(Plan::Approached(payoff))] => Some(payoff),
        [Part::Joint(Plan::Best(payoff, _))] if is_sure => Some(payoff),
        _ => None,
    };
    let payoff = match known {
        Some(payoff) => payoff.clone(),
        None => {
            let (mut payoffs, is_rounded) = asked.run(&best, |profile| profile.payoffs())?;
            if is_rounded {
                asked.call.note_rounding();
            }
            payoffs.swap_remove(player).into()
        }
    };

    // The others' moves are wanted only for the names of the player's sets.
    let mut own = game.decisions_of(player).map(|own| &game.decisions[own]);
    if own.any(|own| own.numbers_seen().next().is_some()) && parts.iter().all(Part::is_attained) {
        let actions = asked.run(&best, |profile| profile.actions())?;
        let pairs = chosen.iter().zip(actions);
        return Ok((
            pairs.map(|(own, taken)| taken.or(own.clone())).collect(),
            payoff,
        ));
    }
    Ok((chosen, payoff))
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let player = call.player()?;
    let game = &view.game;
    let asked = Asked::new(call, game)?.with_rules(Some(player))?;
    let parts = best_parts(&asked, player)?;
    let (chosen, payoff) = best_play(&asked, player, &parts)?;

    let singles = Vec::from_iter(parts.iter().filter_map(Part::as_single));
    let doubt = singles.iter().find_map(|own| own.doubt());
    let is_searched = singles.iter().any(|own| own.search.is_some());
    let choice = |decision: usize| {
        let own = &game.decisions[decision];
        let action = action_value(own, chosen[decision].as_ref()?);
        Some(estimate_if(is_searched && own.interval().is_some(), action))
    };
    let strategy = by_set_after(game, player, &choice, &chosen);
    let strategy = strategy.unwrap_or(Value::map::<Value, Value>([]));
    let (best, remarks) = match &parts[..] {
        [Part::Single(own, only)] if game.decisions_of(player).count() == 1 => (
            best_moves(&game.decisions[*own], only, is_searched),
            remarks(only),
        ),
        [only] if !only.is_attained() => (Best::Unattained, Vec::new()),
        _ => {
            let strategy = strategy.clone();
            let remark = Phrase::new(move |style| format!("It is {}.", style.value(&strategy)));
            (Best::Strategy, vec![remark])
        }
    };

    let method = match is_searched {
        true => "search",
        false => "roots of the slope",
    };
    let payoff = estimate_if(is_searched, payoff.into());
    let mut response = BestResponse::new(call, best, payoff, method)?;
    response.is_exact = singles.iter().all(|own| own.certainty == Certainty::Exact);
    for remark in remarks {
        response.details.line(remark);
    }
    if let Some(doubt) = doubt {
        response.details.line(format!(
            "It is the best that was found, and is unproved: {}.",
            doubt_text(game, doubt)
        ));
    }
    Ok(response.into_record(move || strategy.clone()))
}

/// `just below 3`.
pub fn action_text(action: &Value, approach: Option<Approach>, style: &Style) -> String {
    match approach {
        None => style.number(action),
        Some(Approach::FromBelow) => format!("just below {}", style.number(action)),
        Some(Approach::FromAbove) => format!("just above {}", style.number(action)),
        Some(Approach::Upwards) => "ever more".into(),
    }
}

/// Whether the best actions are one closed interval.
fn fill_interval(found: &check::BestResponse) -> bool {
    let ([flat], [low, high]) = (&found.flats[..], &found.actions[..]) else {
        return false;
    };
    flat.low.compare(low).is_eq()
        && flat
            .high
            .as_ref()
            .is_some_and(|top| top.compare(high).is_eq())
}

/// What the list of best actions leaves unsaid.
fn remarks(found: &check::BestResponse) -> Vec<Phrase> {
    let mut remarks = Vec::new();
    if let approach @ Some(_) = found.approach {
        let action = Value::from(&found.actions[0]);
        remarks.push(Phrase::new(move |style| {
            format!(
                "That is by choosing {}.",
                action_text(&action, approach, style)
            )
        }));
    }
    for flat in found
        .flats
        .iter()
        .filter(|_| !fill_interval(found))
        .cloned()
    {
        remarks.push(Phrase::new(move |style| {
            let low = style.number(&flat.low);
            match &flat.high {
                Some(high) => format!(
                    "Anything strictly between {low} and {} is as good.",
                    style.number(high)
                ),
                None => format!("Anything above {low} is as good."),
            }
        }));
    }
    remarks
}

fn best_moves(decision: &Decision, found: &check::BestResponse, is_searched: bool) -> Best {
    // A search cannot tell that two actions tie.
    let count = if is_searched { 1 } else { found.actions.len() };
    let mut actions = Vec::new();
    for action in found.actions.iter().take(count) {
        actions.push(estimate_if(is_searched, action_value(decision, action)));
    }
    if found.approach.is_some() {
        Best::Unattained
    } else if fill_interval(found) {
        Best::Interval(actions)
    } else {
        Best::Numbers(actions)
    }
}

/// Any action of the player's own will do while the best is sought: this is the first, or the lowest.
pub fn stand_in(decision: &Decision, player: usize, seen: &[Real]) -> Option<Real> {
    if decision.player != player {
        return None;
    }
    let lowest = decision.interval().and_then(|(low, _)| {
        let fixed = low.fix(&|wanted| {
            let mut earlier = decision.numbers_seen().zip(seen);
            let (_, action) = earlier.find(|&(earlier, _)| variable(earlier) == wanted)?;
            Some(nearby(action))
        });
        fixed?.as_constant()
    });
    Some(lowest.unwrap_or_default().into())
}

/// What a search found is shown as a float, even if it lies on the grid.
fn estimate_if(is_searched: bool, value: Value) -> Value {
    match value.float() {
        Ok(number) if is_searched => number.into(),
        _ => value,
    }
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let asked = Asked::new(call, &view.game)?;
    let (payoffs, is_rounded) = asked.run(&|_, _| None, |profile| profile.payoffs())?;
    if is_rounded {
        call.note_rounding();
    }
    Ok(Expectation::new(call, payoffs, "direct")?.into_record())
}

/// Nothing if the profile is out of the game.
fn examine(
    asked: &Asked,
    effort: Effort,
    epsilon: Option<&Rational>,
) -> SourceResult<Option<Finding>> {
    asked.run(&|_, _| None, |profile| {
        if !profile.is_defined()? {
            return Ok(None);
        }
        let mut finding = profile.examine(effort, epsilon.unwrap_or(&Rational::ZERO))?;

        // A gain that `epsilon=` allows is still told.
        if epsilon.is_some() && finding.deviation.is_none() {
            finding.deviation = profile.deviation(effort)?;
        }
        Ok(Some(finding))
    })
}

/// Where a call of `verify` seeks deviations, and the name of what it asks for.
pub fn concept(call: &Call, has_beliefs: bool) -> (Effort, &'static str) {
    if call.has("spe") {
        (Effort::Subgames, "subgame-perfect equilibrium")
    } else if has_beliefs {
        (Effort::Subgames, "perfect Bayesian equilibrium")
    } else if call.has("bne") {
        (Effort::Path, "Bayes–Nash equilibrium")
    } else {
        (Effort::Path, "Nash equilibrium")
    }
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let game = &view.game;
    let (effort, noun) = concept(call, call.has("pbe"));

    // What is at stake differs from move to move, so the checker itself tells which gains are rounding.
    let tolerance = Tolerance::EXACT.allowing(call.epsilon()?);
    let asked = Asked::new(call, game)?.with_rules(None)?;
    let finding = examine(&asked, effort, tolerance.epsilon.as_ref())?;
    let method = match finding.as_ref().and_then(|own| own.doubt) {
        Some(_) => "search",
        None => "best responses",
    };
    let mut verdict = Verdict::new(call, noun, method, &tolerance)?;
    let Some(finding) = finding else {
        verdict.object(Objection::new(
            "A payoff is undefined at these actions, so it is out of the game.",
        ));
        return Ok(verdict.into_record());
    };

    if let Some(given) = call.option("beliefs") {
        let by_bayes = asked.run(&|_, _| None, |profile| beliefs::on_the_path(&view, profile))?;
        let objection = beliefs::objection(&call.cx, &view, given, &by_bayes);
        if let Some(objection) = objection.at(call.span_of("beliefs"))? {
            verdict.object(objection);
            return Ok(verdict.into_record());
        }
    }

    // A deviation that gains refutes the profile, whatever else is in doubt.
    let found = finding.deviation.filter(|found| !found.is_rounding);
    let has_exact_gain = found.as_ref().is_some_and(|found| found.is_exact);
    if let Some(found) = found {
        verdict.weigh(in_words(game, found));
    }
    verdict.is_exact = match verdict.holds() {
        true => !finding.is_rounded,
        false => has_exact_gain,
    };
    note_doubt(&mut verdict, finding.doubt.map(|own| doubt_text(game, own)));
    Ok(verdict.into_record())
}

/// A doubt matters only if no gain was found.
pub fn note_doubt(verdict: &mut Verdict, doubt: Option<String>) {
    if let Some(doubt) = doubt.filter(|_| verdict.holds()) {
        verdict.is_exact = false;
        verdict.assurance = "No gain was found.".into();
        verdict.details.line(format!(
            "That is unproved, since only some points were tried: {doubt}."
        ));
    }
}

/// `choosing 3 at High`, or with several moves `choosing x = 1, y = 2`.
pub fn in_words(game: &Continuous, found: check::Deviation) -> Deviation {
    let decision = &game.decisions[found.decision];
    let set = set_name(decision, &found.after);
    let at = match decision.seen.is_empty() {
        true => String::new(),
        false => format!(" at {set}"),
    };
    let action = action_value(decision, &found.action);
    let approach = found.approach;
    if found.further.is_empty() && made_with(game, found.decision).len() == 1 {
        let chosen = action.clone();
        let how = Phrase::new(move |style| {
            format!("choosing {}{at}", action_text(&chosen, approach, style))
        });
        return Deviation::new(decision.player, action, found.gain, how).with("infoset", set);
    }

    let mut moves = Vec::new();
    for (own, choice) in [(found.decision, found.action)]
        .iter()
        .chain(&found.further)
    {
        let own = &game.decisions[*own];
        let name = own.interval().map(|_| format!("{} = ", own.name));
        moves.push((name.unwrap_or_default(), action_value(own, choice)));
    }
    let actions = at_once(moves.iter().map(|own| own.1.clone()).collect());
    let how = Phrase::new(move |style| {
        let texts = moves.iter();
        let mut texts = texts.map(|(name, own)| name.clone() + &action_text(own, approach, style));
        let from = at.replacen(" at ", ", starting at ", 1);
        format!("choosing {}{from}", texts.join(", "))
    });
    Deviation::new(decision.player, actions, found.gain, how).with("infoset", set)
}
