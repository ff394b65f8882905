//! All of a Bayesian game among interchangeable players but its payoffs: its states, types and information sets.
//!
//! Chance moves, each member's type is drawn, and all move at once. Since no step tells the members apart, what holds for
//! one in a state holds for all.

use std::ops::Range;
use std::sync::Arc;

use crate::bail;
use crate::diagnostic::{SourceResult, Status};
use crate::runtime::eval::{Context, Game, deeper};
use crate::runtime::ir::{Op, Rules};
use crate::runtime::rules::{Event, Interpreter, Move, Moves, Play};
use crate::runtime::value::Value;
use selten_game::Label;
use selten_game::counts::InformationSet;
use selten_game::tree::Lottery;
use selten_math::Rational;

/// A game with no more plays than this is left to its tree.
const SMALL_TREE: usize = 256;
/// So is one with more states than this, or with more moves in one play for each state and type.
const MAX_STATES: usize = 10_000;
const MAX_MOVES: usize = 10_000_000;

#[derive(Default)]
pub struct Outline {
    pub types: Vec<Label>,
    pub sets: Vec<InformationSet>,
    pub states: Vec<StateOutline>,
    /// For each node of the tree at which chance makes a common move before the players: the states that follow it.
    pub forks: Vec<Range<usize>>,
    /// The tree has at least so many nodes.
    pub nodes: usize,
    /// Whether chance may move after the types are drawn.
    pub has_late_chance: bool,
}

pub struct StateOutline {
    /// The outcome of each common move of chance.
    pub path: Vec<usize>,
    pub probability: Rational,
    /// In the order of the types' distribution. Without types there is one.
    pub draws: Vec<DrawOutline>,
}

pub struct DrawOutline {
    pub probability: Rational,
    pub set: usize,
    /// In the order of the set's actions.
    pub actions: Vec<Value>,
}

/// Nothing unless the game is to be stored by counts. This builds no tree.
pub fn outline(cx: &Context, game: &Game) -> SourceResult<Option<Arc<Outline>>> {
    let rules = game.rules().map(|own| &own.definition.body);
    if !rules.is_some_and(is_one_round_with_chance) {
        return Ok(None);
    }
    let found = game.view(cx, || match find(&Interpreter::new(cx, game)?) {
        Err(error) if error.status == Status::Stopped => Err(error),
        // Unfolding the tree reports a slip in the rules, with the play that leads to it.
        found => Ok(found.ok().flatten().map(Arc::new)),
    })?;
    Ok((*found).clone())
}

/// Whether the text has an interchangeable family, chance, one move of the players, and no way back to an earlier step.
fn is_one_round_with_chance(rules: &Rules) -> bool {
    if !rules.traits.is_interchangeable {
        return false;
    }
    let mut rounds = 0;
    let mut has_chance = false;
    for (position, step) in rules.steps.iter().enumerate() {
        match &step.op {
            Op::Moves(moves) if moves.iter().any(|one| one.mover.is_some()) => rounds += 1,
            Op::Moves(_) => has_chance = true,
            Op::Types { owners, .. } if rounds == 0 && !owners.is_empty() => {
                has_chance = true;
                if rules.traits.reads_others_types && !leads_to_the_move(rules, position + 1) {
                    return false;
                }
            }
            Op::Types { .. } | Op::Play { .. } | Op::Next { .. } | Op::Declare(_) => return false,
            _ => {}
        }
    }
    rounds == 1 && has_chance
}

/// Whether only `let`s run from this step until the players move. Anything else could show them the others' types.
fn leads_to_the_move(rules: &Rules, mut position: usize) -> bool {
    loop {
        match &rules.steps[position].op {
            Op::Let(..) => position += 1,
            Op::Jump(target) if *target > position => position = *target,
            Op::Moves(moves) => return moves.iter().all(|one| one.mover.is_some()),
            _ => return false,
        }
    }
}

fn find(interpreter: &Interpreter) -> SourceResult<Option<Outline>> {
    let players = interpreter.players().len();
    let mut explorer = Explorer {
        interpreter,
        outline: Outline::default(),
        moves: 0,
    };
    let start = History {
        path: Vec::new(),
        probability: Rational::ONE,
        seen: Vec::new(),
        types: None,
    };
    if players <= 2 || !explorer.explore(interpreter.start(), start)? {
        return Ok(None);
    }
    let mut outline = explorer.outline;
    let mut plays = 0usize;
    for state in &outline.states {
        let types = state.draws.len();
        let options: usize = state.draws.iter().map(|draw| draw.actions.len()).sum();
        plays = plays.saturating_add(options.saturating_pow(players as u32));

        // Below the draws of all types, each player's move multiplies the nodes by the mean number of actions.
        let mut level = types.saturating_pow(players as u32);
        for _ in 0..players {
            level = (level / types).saturating_mul(options);
            outline.nodes = outline.nodes.saturating_add(level);
        }
    }
    Ok((plays > SMALL_TREE).then_some(outline))
}

/// The play in a state up to the players' move, and that move. `types` gives each player's draw.
pub fn round(
    interpreter: &Interpreter,
    path: &[usize],
    types: &[usize],
) -> SourceResult<(Play, Moves)> {
    let mut play = interpreter.start();
    let mut path = path.chunks(1);
    loop {
        let moves = match interpreter.advance(&mut play)? {
            Event::Moves(moves) if moves[0].player.is_some() => return Ok((play, moves)),
            Event::Moves(moves) => moves,
            Event::Reveal { .. } => continue,
            _ => bail!("{} ends before its family moves", interpreter.game.name()),
        };
        let chosen = if moves[0].types_of.is_empty() {
            path.next().unwrap_or_default()
        } else {
            types
        };
        interpreter.choose(&mut play, &moves, chosen)?;
    }
}

/// What has happened on the way to a state.
#[derive(Clone)]
struct History {
    path: Vec<usize>,
    probability: Rational,
    /// What every player has seen.
    seen: Vec<Label>,
    /// The distribution of a member's type, and how much was seen before it.
    types: Option<(Lottery, usize)>,
}

struct Explorer<'a> {
    interpreter: &'a Interpreter<'a>,
    outline: Outline,
    moves: usize,
}

impl Explorer<'_> {
    /// Adds the states that follow. False if the game cannot be stored by counts.
    fn explore(&mut self, mut play: Play, mut history: History) -> SourceResult<bool> {
        let interpreter = self.interpreter;
        loop {
            let moves = match interpreter.advance(&mut play)? {
                Event::Moves(moves) => moves,
                Event::Reveal {
                    value, audience, ..
                } => {
                    let label = value.to_label()?;
                    history.seen.extend(audience.includes(0).then_some(label));
                    continue;
                }
                _ => return Ok(false),
            };
            let Some(lottery) = interpreter.lottery(&moves[0])? else {
                return Ok(moves[0].player.is_some() && self.add_state(history)?);
            };
            if lottery.types_of.is_empty() {
                return self.fork(&play, &history, &moves, lottery);
            }

            // Until the players move, nothing depends on which types are drawn.
            interpreter.choose(&mut play, &moves, &vec![0; moves.len()])?;
            history.types = Some((lottery, history.seen.len()));
        }
    }

    /// Follows each outcome of a common move of chance.
    fn fork(
        &mut self,
        play: &Play,
        history: &History,
        moves: &[Move],
        lottery: Lottery,
    ) -> SourceResult<bool> {
        self.outline.has_late_chance |= history.types.is_some();
        let first = self.outline.states.len();
        for (outcome, label) in lottery.outcomes.into_iter().enumerate() {
            let mut play = play.clone();
            self.interpreter.choose(&mut play, moves, &[outcome])?;
            let mut history = history.clone();
            history.path.push(outcome);
            history.probability *= &lottery.probabilities[outcome];
            let is_seen = moves[0].audience.includes(0);
            history.seen.extend(is_seen.then_some(label));
            if !deeper(|| self.explore(play, history))? {
                return Ok(false);
            }
        }
        self.outline.forks.push(first..self.outline.states.len());
        Ok(true)
    }

    fn add_state(&mut self, history: History) -> SourceResult<bool> {
        let players = self.interpreter.players().len();
        let count = history.types.as_ref().map_or(1, |own| own.0.outcomes.len());
        self.moves = self.moves.saturating_add(count.saturating_mul(players));
        if self.outline.states.len() == MAX_STATES || self.moves > MAX_MOVES {
            return Ok(false);
        }

        let mut draws = Vec::new();
        for draw in 0..count {
            // A type's information set is named by the type, among all else that was seen.
            let mut seen = history.seen.clone();
            let mut own_type = None;
            let mut probability = Rational::ONE;
            if let Some((lottery, place)) = &history.types {
                seen.insert(*place, lottery.outcomes[draw].clone());
                own_type = Some(self.number_of_type(&lottery.outcomes[draw]));
                probability = lottery.probabilities[draw].clone();
            }
            let (play, moves) = round(self.interpreter, &history.path, &vec![draw; players])?;
            let found = self.set(Label::sequence(&seen), own_type, &moves[0])?;
            let Some((set, actions)) = found.filter(|_| self.is_countable(&moves)) else {
                return Ok(false);
            };
            self.finish(play, &moves)?;
            draws.push(DrawOutline {
                probability,
                set,
                actions,
            });
        }
        self.outline.states.push(StateOutline {
            path: history.path,
            probability: history.probability,
            draws,
        });
        Ok(true)
    }

    fn number_of_type(&mut self, label: &Label) -> usize {
        let types = &mut self.outline.types;
        let known = types.iter().position(|own| own == label);
        known.unwrap_or_else(|| {
            types.push(label.clone());
            types.len() - 1
        })
    }

    /// Whether every member moves, at a set that has no name of its own, and no sum shows their order by joining lists.
    fn is_countable(&self, moves: &[Move]) -> bool {
        let mut actions = (0..moves[0].count().unwrap_or(0)).map(|own| moves[0].option(own));
        let sums_moves = self.interpreter.rules.traits.sums_moves;
        moves.len() == self.interpreter.players().len()
            && moves[0].infoset.is_none()
            && !(sums_moves && actions.any(Value::is_joined_by_sum))
    }

    /// The set of this name, and the move's actions in that set's order. Nothing if it was met with other actions.
    fn set(
        &mut self,
        name: Label,
        own_type: Option<usize>,
        one: &Move,
    ) -> SourceResult<Option<(usize, Vec<Value>)>> {
        let labels = one.labels()?;
        let sets = &mut self.outline.sets;
        let number = sets.iter().position(|set| set.name == name);
        let number = number.unwrap_or(sets.len());
        if number == sets.len() {
            sets.push(InformationSet {
                name,
                own_type,
                actions: labels.clone(),
            });
        }
        let set = &sets[number];
        if set.own_type != own_type || set.actions.len() != labels.len() {
            return Ok(None);
        }
        let actions = set.actions.iter().map(|action| {
            let place = labels.iter().position(|label| label == action)?;
            Some(one.option(place).clone())
        });
        Ok(actions.collect::<Option<_>>().map(|own| (number, own)))
    }

    /// Follows one play to its end, which fails if chance then draws something continuous.
    fn finish(&mut self, mut play: Play, moves: &[Move]) -> SourceResult<()> {
        let Interpreter { cx, game, .. } = *self.interpreter;
        let mut interpreter = Interpreter::new(cx, game)?;
        interpreter.only_paying = Some(vec![0]);
        interpreter.choose(&mut play, moves, &vec![0; moves.len()])?;
        let mut later = interpreter.rules.steps[play.next..].iter();
        if !later.any(|step| matches!(step.op, Op::Moves(_))) {
            return Ok(());
        }
        self.outline.has_late_chance = true;
        loop {
            match interpreter.advance(&mut play)? {
                Event::Moves(moves) => {
                    moves[0].count()?;
                    interpreter.choose(&mut play, &moves, &[0])?;
                }
                Event::Reveal { .. } => {}
                _ => return Ok(()),
            }
        }
    }
}
