//! The plays of a Bayesian game among interchangeable players under a profile. Only those with a chance are visited.

use itertools::Itertools;

use super::outline::Outline;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::eval::arithmetic::{divide, multiply, sum};
use crate::runtime::eval::{Context, Game, deeper};
use crate::runtime::rules::{Event, Interpreter, Move, Play};
use crate::runtime::value::{MAX_ITEMS, Value};
use selten_game::counts::BayesianCounts;
use selten_math::Rational;

/// What is known of one player: their strategy by place, and their type if that is given.
pub type Known<'a> = (&'a [Value], Option<usize>);

/// The distribution over plays, given the types that are known.
pub fn plays(
    cx: &Context,
    game: &Game,
    (outline, counts): (&Outline, &BayesianCounts),
    players: &[Known],
) -> SourceResult<Value> {
    let mut walker = Walker {
        interpreter: &Interpreter::new(cx, game)?,
        outline,
        counts,
        players,
        found: Vec::new(),
    };
    walker.require_room()?;
    let start = Partial {
        play: walker.interpreter.start(),
        moves: Vec::new(),
        probability: Rational::ONE.into(),
        path: Vec::new(),
        draws: vec![0; players.len()],
    };
    walker.follow(start)?;

    let mut found = walker.found;
    if players.iter().any(|(_, given)| given.is_some()) {
        let total = sum(cx, found.iter().map(|(_, odds)| odds))?;
        for (_, odds) in &mut found {
            *odds = divide(odds, &total)?;
        }
    }
    Value::map(found).within_limits()
}

/// The beginning of a play.
#[derive(Clone)]
struct Partial {
    play: Play,
    moves: Vec<Value>,
    probability: Value,
    /// The outcomes of the common moves of chance, and each player's draw.
    path: Vec<usize>,
    draws: Vec<usize>,
}

struct Walker<'a> {
    interpreter: &'a Interpreter<'a>,
    outline: &'a Outline,
    counts: &'a BayesianCounts,
    players: &'a [Known<'a>],
    found: Vec<(Value, Value)>,
}

fn is_zero(number: &Value) -> bool {
    number.rational().is_ok_and(Rational::is_zero)
}

impl Walker<'_> {
    fn require_room(&self) -> SourceResult<()> {
        let mut items = 0usize;
        for state in self.counts.states() {
            let mut own = 2 * self.players.len();
            for &(strategy, given) in self.players {
                let draws = state.draws.iter().filter(|draw| {
                    let own_type = self.counts.sets()[draw.set].own_type;
                    !draw.probability.is_zero() && (given.is_none() || own_type == given)
                });
                let places = draws.flat_map(|draw| self.counts.places()[draw.set].clone());
                let played = places.filter(|&place| !is_zero(&strategy[place]));
                own = own.saturating_mul(played.count());
            }
            items = items.saturating_add(own);
        }
        if items > MAX_ITEMS {
            return Err(Diagnostic::limit(format!(
                "the plays of this profile hold more than {MAX_ITEMS} moves, which is the limit"
            )));
        }
        Ok(())
    }

    fn follow(&mut self, mut partial: Partial) -> SourceResult<()> {
        let interpreter = self.interpreter;
        let moves = loop {
            match interpreter.advance(&mut partial.play)? {
                Event::Moves(moves) => break moves,
                Event::Reveal { .. } => {}
                _ => {
                    let play = Value::play(interpreter.game, partial.moves);
                    self.found.push((play, partial.probability));
                    return Ok(());
                }
            }
        };

        let mut options = Vec::new();
        for one in &moves {
            options.push(self.options(one, &partial)?);
        }
        for chosen in options.iter().multi_cartesian_product() {
            interpreter.cx.spend(moves.len())?;
            let mut next = partial.clone();
            for (one, (index, odds)) in moves.iter().zip(&chosen) {
                next.moves.push(one.option(*index).clone());
                next.probability = multiply(&next.probability, odds)?;
            }
            let indexes = chosen.iter().map(|(index, _)| *index).collect_vec();
            interpreter.choose(&mut next.play, &moves, &indexes)?;
            if !moves[0].types_of.is_empty() {
                next.draws = indexes;
            } else if moves[0].player.is_none() {
                next.path.extend(indexes);
            }
            deeper(|| self.follow(next))?;
        }
        Ok(())
    }

    /// Those of a move that have a chance, each with that chance.
    fn options(&self, one: &Move, partial: &Partial) -> SourceResult<Vec<(usize, Value)>> {
        let labels = one.labels()?;
        let mut options = Vec::new();
        if let Some(lottery) = self.interpreter.lottery(one)? {
            let given = one.types_of.first().and_then(|&own| self.players[own].1);
            let given = given.map(|own| &self.counts.types()[own]);
            options.extend(
                lottery
                    .probabilities
                    .into_iter()
                    .map(Value::from)
                    .enumerate(),
            );
            options.retain(|(outcome, _)| given.is_none_or(|own| *own == labels[*outcome]));
        }

        let mut states = self.outline.states.iter();
        if let Some(player) = one.player
            && let Some(state) = states.find(|state| state.path == partial.path)
        {
            let set = state.draws[partial.draws[player]].set;
            let mix = &self.players[player].0[self.counts.places()[set].clone()];
            for (action, odds) in self.counts.sets()[set].actions.iter().zip(mix) {
                let index = labels.iter().position(|label| label == action);
                options.extend(index.map(|index| (index, odds.clone())));
            }
        }
        options.retain(|(_, odds)| !is_zero(odds));
        Ok(options)
    }
}
