//! Continuous actions in letters: which solver finds the formulas, and how they are shown.

use std::sync::Arc;

use itertools::Itertools;

use super::Letters;
use super::listed::Entry;
use super::validity::Validity;
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::{View, lettered, view};
use crate::runtime::value::{Record, Value};
use selten_game::Label;
use selten_game::continuous::{Continuous, Decision, Node, Seen, variable};
use selten_game::letters::{Mover, PayoffPiece, Round};
use selten_math::local::{Conditions, Relation, Stretch};
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Rational, Real};
use selten_solve::continuous::{
    LetteredOutcome, equilibria, outcomes_at, outcomes_in_letters, reply_near,
};
use selten_solve::letters::actions;
use selten_verify::Checked;
use selten_verify::equilibrium::continuous::ContinuousProfile;
use selten_verify::letters::{Sample, Solution, check_round, check_samples};

/// How many points near the game's own are tried, when that lies on a border.
const NEARBY_POINTS: usize = 6;

/// The game in letters. Its first decisions and nodes are the letters' own.
struct Game {
    letters: Letters,
    view: View,
    /// If all move at once, and each in one interval.
    round: Option<Arc<Round>>,
    /// Those of the rules.
    conditions: Conditions,
}

pub fn entries(
    call: &Call,
    letters: &Letters,
    answer: &Record,
) -> SourceResult<Vec<Option<Entry>>> {
    let cx = &call.cx;
    let game = Arc::new(Game::new(cx, letters)?);
    let plain = view(cx, &letters.game)?;
    let mut known = equilibria(&plain.game, call.control())?.set.corners;
    known.retain(|own| !call.has("symmetric") || is_symmetric(&plain.game, own));
    known.truncate(answer.get(cx, "count")?.count()?);

    let mut by_induction = None;
    let mut entries = Vec::new();
    for profile in &known {
        let own = Sample {
            point: &letters.point,
            game: &plain.game,
            equilibria: std::slice::from_ref(profile),
        };
        let mut found = game.by_equations(profile, call.control())?;
        if found.is_none() {
            if by_induction.is_none() {
                by_induction = Some(game.by_induction(call.control())?);
            }
            let mut outcomes = by_induction.iter().flatten();
            if let Some(outcome) = outcomes.find(|outcome| own.has(&game.view.game, outcome)) {
                found = game.checked(cx, outcome.clone(), own)?;
            }
        }
        entries.push(found.map(|(outcome, validity)| game.entry(outcome, validity)));
    }
    Ok(entries)
}

fn is_symmetric(game: &Continuous, profile: &ContinuousProfile) -> bool {
    let choices = |player| {
        Vec::from_iter(
            game.decisions_of(player)
                .flat_map(|own| &profile.choices[own]),
        )
    };
    let mut neighbours = (0..game.players.len()).map(choices).tuple_windows();
    neighbours
        .all(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.compare(b).is_eq()))
}

/// The conditions are sufficient, and elsewhere the same checker decides.
pub fn round_validity(
    round: Arc<Round>,
    found: &Checked<Solution<Vec<Formula>>>,
    of_rules: &Conditions,
) -> Validity {
    let claim = (**found).clone();
    Validity::at_least(&found.conditions, of_rules, move |there, control| {
        let verdict = check_round(&round, claim.answer.clone(), there, control)?;
        Ok(verdict.is_some_and(|own| agree(&own.conditions, &own.payoffs, &claim.payoffs)))
    })
}

/// Whether two lists of formulas have the same values at a point.
fn agree(there: &Conditions, first: &[Formula], second: &[Formula]) -> bool {
    let mut pairs = first.iter().zip(second);
    pairs.all(|(a, b)| there.value(a).is_some() && there.value(a) == there.value(b))
}

/// Points that lie in no special direction from this one, the nearest last.
fn nearby(point: &[Rational]) -> impl Iterator<Item = Vec<Rational>> {
    (0..NEARBY_POINTS).map(move |attempt| {
        let scale = Rational::new(
            if attempt % 3 == 2 { -1 } else { 1 },
            97 << (4 * (attempt / 3)),
        );
        let moved = point.iter().enumerate().map(|(place, value)| {
            let rank = if attempt % 3 == 1 {
                point.len() - place
            } else {
                place + 1
            };
            value + &scale * Rational::new(rank * rank + 2, 7)
        });
        moved.collect()
    })
}

type Found = Option<(LetteredOutcome, Validity)>;

impl Game {
    fn new(cx: &Context, letters: &Letters) -> SourceResult<Game> {
        let view = lettered::view(cx, &letters.rules)?;
        let mut conditions = letters.conditions();
        for node in &view.game.nodes {
            if let Node::Chance(branches) = node {
                for (odds, _) in branches {
                    conditions.require(odds, Relation::Nonnegative);
                }
            }
        }
        Ok(Game {
            round: round(&view, letters.names.len())?.map(Arc::new),
            letters: letters.clone(),
            view,
            conditions,
        })
    }

    /// The node at which the players start, and their first decision.
    fn root(&self) -> usize {
        self.letters.names.len()
    }

    fn by_equations(&self, known: &ContinuousProfile, control: &Control) -> SourceResult<Found> {
        let numbers = known
            .choices
            .iter()
            .map(|own| own.as_ref().and_then(Real::as_rational).cloned());
        match (&self.round, numbers.collect::<Option<Vec<_>>>()) {
            (Some(round), Some(numbers)) if numbers.len() == round.movers.len() => {
                let found = actions(round, &numbers, &self.conditions, control)?;
                Ok(found.map(|own| self.of_round(round, own)))
            }
            _ => Ok(None),
        }
    }

    fn of_round(
        &self,
        round: &Arc<Round>,
        found: Checked<Solution<Vec<Formula>>>,
    ) -> (LetteredOutcome, Validity) {
        let validity = round_validity(round.clone(), &found, &self.conditions);
        let found = found.into_inner();
        let choices = vec![None; self.root()]
            .into_iter()
            .chain(found.answer.into_iter().map(Some));
        let outcome = Solution {
            answer: choices.collect(),
            payoffs: found.payoffs,
            conditions: found.conditions,
        };
        (outcome, validity)
    }

    /// If the game's own values lie on a border, the outcomes beside it come first, since they hold more widely.
    fn by_induction(&self, control: &Control) -> SourceResult<Vec<LetteredOutcome>> {
        let game = &self.view.game;
        let here = outcomes_in_letters(game, &self.conditions, control)?;
        if here
            .first()
            .is_some_and(|own| !own.conditions.has_equation())
        {
            return Ok(here);
        }
        let mut outcomes = Vec::new();
        for point in nearby(&self.letters.point) {
            if let Some(there) = self.conditions.moved_to(&point) {
                outcomes.extend(outcomes_in_letters(game, &there, control)?);
            }
        }
        outcomes.extend(here);
        Ok(outcomes)
    }

    /// `own` is the sample at the game's own values.
    fn checked(
        self: &Arc<Self>,
        cx: &Context,
        outcome: LetteredOutcome,
        own: Sample,
    ) -> SourceResult<Found> {
        let choices = outcome.answer[self.root()..].iter().cloned();
        if let Some((round, choices)) = self.round.as_ref().zip(choices.collect::<Option<Vec<_>>>())
            && let Some(found) = check_round(round, choices, self.conditions.clone(), &cx.control)?
        {
            return Ok(Some(self.of_round(round, found)));
        }

        // The formulas are also held against the game at another point that meets their conditions.
        let mut points = nearby(outcome.conditions.point());
        let other = match points.find(|point| outcome.conditions.moved_to(point).is_some()) {
            Some(point) => {
                let plain = view(cx, &self.letters.game_at(cx, &point)?)?;
                let listed = equilibria(&plain.game, &cx.control)?.set.corners;
                Some((point, plain, listed))
            }
            None => None,
        };
        drop(points);
        let mut samples = vec![own];
        samples.extend(other.as_ref().map(|(point, plain, equilibria)| Sample {
            point,
            game: &plain.game,
            equilibria,
        }));
        let Some(found) = check_samples(&self.view.game, outcome, &samples)? else {
            return Ok(None);
        };

        let outcome = found.into_inner();
        let claim = outcome.clone();
        let game = self.clone();
        let validity = Validity::at_least(
            &outcome.conditions,
            &self.conditions,
            move |there, control| {
                let solved = outcomes_at(&game.view.game, there.point(), control)?;
                Ok(solved.iter().any(|own| is_same_at(&there, own, &claim)))
            },
        );
        Ok(Some((outcome, validity)))
    }

    fn entry(self: &Arc<Self>, outcome: LetteredOutcome, validity: Validity) -> Entry {
        let game = &self.view.game;
        let mut rows = Vec::new();
        let mut strategies = Vec::new();
        for (player, name) in game.players.iter().enumerate() {
            let decisions =
                Vec::from_iter(game.decisions_of(player).filter(|&own| own >= self.root()));
            let mut texts = Vec::new();
            let mut by_set = Vec::new();
            for &place in &decisions {
                let Some(choice) = &outcome.answer[place] else {
                    continue;
                };
                let decision = &game.decisions[place];
                let (value, text) = match finite_action(decision, choice) {
                    Some(action) => (action.into(), action.to_string()),
                    None => (
                        self.letters.value(choice),
                        format!("{} = {}", decision.name, self.letters.text(choice)),
                    ),
                };
                let labels = labels_seen(decision);
                texts.push(match labels.is_empty() || decisions.len() == 1 {
                    true => text,
                    false => format!("{}: {text}", labels.iter().join(", ")),
                });
                by_set.push((self.set_name(decision), value));
            }
            rows.push([name.to_string(), texts.join("; ")]);
            strategies.push(match &by_set[..] {
                [(_, only)] if decisions.len() == 1 => (name, only.clone()),
                _ => (name, Value::map(by_set)),
            });
        }

        let choices = |player| {
            Vec::from_iter(
                game.decisions_of(player)
                    .flat_map(|own| &outcome.answer[own]),
            )
        };
        let is_symmetric = (0..game.players.len()).map(choices).all_equal();
        let outcome = Arc::new(outcome);
        let played = (self.clone(), outcome.clone());
        let replied = played.clone();
        Entry {
            rows,
            strategies: Value::map(strategies),
            payoffs: outcome.payoffs.clone(),
            is_symmetric,
            outcome: Some(Arc::new(move |cx| played.0.plays(cx, &played.1))),
            replies: Some(Arc::new(move |cx| replied.0.replies(cx, &replied.1))),
            validity,
        }
    }

    /// What has been seen at a decision, with the name of each continuous move.
    fn seen(&self, decision: &Decision) -> Vec<Value> {
        let seen = decision.seen[self.root()..].iter().map(|own| match own {
            Seen::Label(label) => label.into(),
            Seen::Number(earlier) => Value::text(&self.view.game.decisions[*earlier].name),
        });
        seen.collect()
    }

    fn set_name(&self, decision: &Decision) -> Value {
        match &self.seen(decision)[..] {
            [] => Value::text("Start"),
            [only] => only.clone(),
            several => Value::tuple(several),
        }
    }

    /// The distribution over plays.
    fn plays(&self, cx: &Context, outcome: &LetteredOutcome) -> SourceResult<Value> {
        let game = &self.view.game;
        let chosen = |decision: usize| outcome.conditions.value(outcome.answer[decision].as_ref()?);
        let value = |own: usize| match own.checked_sub(variable(0))? {
            letter if letter < self.root() => Some(outcome.conditions.point()[letter].clone()),
            decision => chosen(decision),
        };
        let action = |own| chosen(own).and_then(|own| own.to_i64()).unwrap_or(0) as usize;
        let leaves = game.leaves(self.root(), &action, &mut |test| {
            let sign = test.fix(&value).as_constant().map(|own| own.sign());
            sign.ok_or_else(|| Error::Failed("a test of the rules has no value on the path".into()))
        })?;

        let mut plays = Vec::new();
        for (odds, leaf) in leaves.into_iter().flatten().rev() {
            let moves = self.view.plays[&leaf].iter().map(|(value, decision)| {
                let continuous = decision.filter(|&own| game.decisions[own].interval().is_some());
                let choice = continuous.and_then(|own| outcome.answer[own].as_ref());
                choice.map_or_else(|| value.clone(), |own| self.letters.rules.number(own))
            });
            let moves = Vec::from_iter(moves);
            let variables = self.letters.rules.variables(cx, &moves, false)?;
            plays.push((
                self.letters.play(&moves, variables),
                self.letters.value(&odds),
            ));
        }
        Ok(Value::map(plays))
    }

    fn replies(&self, cx: &Context, outcome: &LetteredOutcome) -> SourceResult<Vec<Vec<String>>> {
        let game = &self.view.game;
        let mut names = self.letters.variable_names("");
        names.extend(
            game.decisions[self.root()..]
                .iter()
                .map(|own| own.name.as_str()),
        );
        let mut rows = Vec::new();
        for (place, decision) in game.decisions.iter().enumerate().skip(self.root()) {
            if decision.interval().is_some()
                && decision.numbers_seen().count() > self.root()
                && outcome.answer[place].is_some()
                && let Some(reply) = reply_near(game, outcome, place, &cx.control)?
            {
                let who = &game.players[decision.player];
                rows.push(vec![
                    format!(
                        "{who}, having seen {}:",
                        self.seen(decision).iter().join(", ")
                    ),
                    format!(
                        "{} = {}",
                        decision.name,
                        self.letters.text_with(&reply, &names, &[])
                    ),
                ]);
            }
        }
        Ok(rows)
    }
}

fn is_same_at(there: &Conditions, first: &LetteredOutcome, second: &LetteredOutcome) -> bool {
    let mut choices = first.answer.iter().zip(&second.answer);
    agree(there, &first.payoffs, &second.payoffs)
        && choices.all(|pair| match pair {
            (Some(a), Some(b)) => agree(there, std::slice::from_ref(a), std::slice::from_ref(b)),
            (a, b) => a == b,
        })
}

fn finite_action<'a>(decision: &'a Decision, choice: &Formula) -> Option<&'a Label> {
    decision
        .actions()?
        .get(usize::try_from(choice.as_constant()?.to_i64()?).ok()?)
}

fn labels_seen(decision: &Decision) -> Vec<&Label> {
    let labels = decision.seen.iter().filter_map(|seen| match seen {
        Seen::Label(label) => Some(label),
        Seen::Number(_) => None,
    });
    labels.collect()
}

/// Nothing unless every move is continuous and unseen, and nobody has two in one play.
fn round(view: &View, root: usize) -> SourceResult<Option<Round>> {
    let game = &view.game;
    let moves_twice = view.plays.values().any(|made| {
        let decisions = made.iter().filter_map(|own| own.1);
        !decisions.map(|own| game.decisions[own].player).all_unique()
    });
    if !game.is_simultaneous() || moves_twice {
        return Ok(None);
    }
    let mut movers = Vec::new();
    for (place, decision) in game.decisions.iter().enumerate().skip(root) {
        let Some((low, high)) = decision.interval() else {
            return Ok(None);
        };
        let range = Stretch {
            variable: variable(place),
            low: low.clone(),
            high: high.cloned(),
        };
        let player = decision.player;
        movers.push(Mover { player, range });
    }
    let pieces = game
        .pieces(root, &|_| 0)?
        .into_iter()
        .map(|piece| PayoffPiece {
            payoffs: game.payoffs(&piece.leaves),
            signs: piece.signs,
        });
    Ok(Some(Round {
        movers,
        pieces: pieces.collect(),
        others: None,
    }))
}
