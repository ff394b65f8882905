//! From rules to a stochastic game: reads the declarations, and then unfolds each state into a small tree.
//!
//! Nothing here solves the game.

use std::sync::Arc;

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::tree::Unfolder;
use super::{Audience, Declaration, Event, Interpreter, Move, Play, StateFamily, Visitor, walk};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, counted};
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Map, Value};
use crate::source::Span;
use selten_game::Symbol;
use selten_game::states::{States, StatesBuilder, require_few_states};
use selten_game::tree::{Tree, TreeBuilder};
use selten_math::{Rational, discard};

/// The states that are unfolded side by side, before they are added in order.
const STATES_AT_ONCE: usize = 1024;

type Transition = Vec<(usize, Rational)>;

impl Game {
    pub fn states(&self, cx: &Context) -> SourceResult<Arc<States>> {
        self.view(cx, || unfold(&Interpreter::new(cx, self)?))
    }
}

#[derive(Default)]
struct Declared {
    discount: Option<(Value, Span)>,
    horizon: Option<(Value, Span)>,
    start: Option<(Arc<Map>, Span)>,
    families: Vec<(StateFamily, Span)>,
}

fn once<T>(slot: &mut Option<(T, Span)>, value: T, span: Span, what: &str) -> SourceResult<()> {
    match slot.replace((value, span)) {
        Some((_, first)) => Err(Diagnostic::new(format!("this game has a {what} already"))
            .at(span)
            .label(first, "it is here")),
        None => Ok(()),
    }
}

impl Declared {
    fn read(interpreter: &Interpreter) -> SourceResult<Declared> {
        let mut play = interpreter.start();
        let mut declared = Declared::default();
        let outside = |span| {
            Diagnostic::new("in a game with states, this step stands inside a `state`").at(span)
        };
        loop {
            match interpreter.advance(&mut play)? {
                Event::Declare(declaration, span) => match *declaration {
                    Declaration::Discount(rates) => {
                        once(&mut declared.discount, rates, span, "discount")?
                    }
                    Declaration::Horizon(rounds) => {
                        once(&mut declared.horizon, rounds, span, "horizon")?
                    }
                    Declaration::Start(states) => once(&mut declared.start, states, span, "start")?,
                    Declaration::States(family) => declared.families.push((family, span)),
                    _ => bail!(span => "a game with states cannot have this step"),
                },
                Event::Moves(moves) => {
                    return Err(outside(moves[0].span).help("`start` draws the first state"));
                }
                Event::Reveal { span, .. } | Event::Transition { span, .. } => {
                    return Err(outside(span));
                }
                Event::Position(_) => {}
                Event::End if play.payments.has_paid() => {
                    return Err(outside(
                        play.payments.closed_at().unwrap_or(interpreter.span()),
                    ));
                }
                Event::End => return Ok(declared),
            }
        }
    }

    /// Without one, nothing is discounted.
    fn discounts(&self, interpreter: &Interpreter) -> SourceResult<Vec<Rational>> {
        let players = interpreter.players().len();
        let Some((written, span)) = &self.discount else {
            return Ok(vec![Rational::ONE; players]);
        };
        let rates = written
            .items()
            .map_or_else(|_| vec![written.clone(); players], |rates| rates.to_vec());
        if rates.len() != players {
            bail!(*span => "this gives {}, and the game has {}", counted(rates.len(), "discount"), counted(players, "player"));
        }
        rates
            .iter()
            .map(|rate| interpreter.game.to_rational(rate))
            .collect::<SourceResult<_>>()
            .at(*span)
    }
}

/// The states, numbered in the order in which they are declared.
struct Names {
    states: IndexSet<Value, FxBuildHasher>,
    /// Those with one whole index again, since comparing values follows pointers, which is slow among many.
    numbered: FxHashMap<(Symbol, i64), usize>,
    end: Value,
}

fn numbered(state: &Value) -> Option<(Symbol, i64)> {
    let Value::Instance(instance) = state else {
        return None;
    };
    if let [Value::Number(index)] = &instance.indexes[..] {
        Some((instance.family.clone(), index.to_i64()?))
    } else {
        None
    }
}

impl Names {
    fn new(interpreter: &Interpreter, families: &[(StateFamily, Span)]) -> SourceResult<Names> {
        let mut names = Names {
            states: IndexSet::default(),
            numbered: FxHashMap::default(),
            end: Symbol::new("end").into(),
        };
        for (family, span) in families {
            require_few_states(names.states.len() + family.members.len()).at(*span)?;
            for member in 0..family.members.len() {
                interpreter.cx.tick()?;
                let state = family.state(member);
                names
                    .numbered
                    .extend(numbered(&state).map(|key| (key, names.states.len())));
                if !names.states.insert(state) {
                    bail!(*span => "the state {} is declared twice", family.state(member));
                }
            }
        }
        if names.states.is_empty() {
            let error = Diagnostic::new("this game has no state").at(families
                .first()
                .map_or(interpreter.span(), |family| family.1));
            return Err(error.help(
                "`discount`, `horizon` and `start` are for games with `state` blocks; `repeated(G)` repeats a game",
            ));
        }
        Ok(names)
    }

    /// Without the chance of `end`. What has no chance need not be a state, as at the edge of a grid.
    fn distribution(&self, interpreter: &Interpreter, next: &Map) -> SourceResult<Transition> {
        let odds = next
            .keys()
            .zip(interpreter.game.to_probabilities(next.values())?);
        let number = |state: &Value| {
            let found = numbered(state).map_or_else(
                || self.states.get_index_of(state),
                |key| self.numbered.get(&key).copied(),
            );
            found.ok_or_else(|| self.unknown(state))
        };
        odds.filter(|(state, odds)| **state != self.end && !odds.is_zero())
            .map(|(state, odds)| Ok((number(state)?, odds)))
            .collect()
    }

    fn unknown(&self, state: &Value) -> Diagnostic {
        let error = Diagnostic::new(format!("{} is not a state of this game", state.brief()));
        let family = |state: &Value| match state {
            Value::Instance(instance) => Some(instance.family.clone()),
            Value::Text(name) => Some(name.clone()),
            _ => None,
        };
        let mut members = self
            .states
            .iter()
            .filter(|known| family(known).is_some_and(|name| family(state) == Some(name)));
        match (members.next(), members.next_back()) {
            (Some(first), Some(last)) => {
                error.help(format!("its family runs from {first} to {last}"))
            }
            _ => error.suggest(&state.to_string(), &self.states),
        }
    }
}

/// One state's tree, with where each of its leaves leads.
struct State<'a> {
    tree: Unfolder<'a>,
    names: &'a Names,
    transitions: Vec<Transition>,
    has_named_sets: bool,
}

impl Visitor for State<'_> {
    fn enter(&mut self, one: &Move) -> SourceResult<Option<Vec<usize>>> {
        self.has_named_sets |= one.infoset.is_some();
        self.tree.enter(one)
    }

    fn chosen(&mut self, moves: &[Move], indexes: &[usize]) -> SourceResult<()> {
        self.tree.chosen(moves, indexes)
    }

    fn reveal(&mut self, value: &Value, audience: &Audience) -> SourceResult<()> {
        self.tree.reveal(value, audience)
    }

    fn finish(&mut self, play: &Play, next: Option<&Map>) -> SourceResult<()> {
        self.transitions.push(next.map_or(Ok(Vec::new()), |next| {
            self.names.distribution(self.tree.interpreter, next)
        })?);
        self.tree.finish(play, next)
    }
}

fn unfold_state(
    interpreter: &Interpreter,
    names: &Names,
    family: &StateFamily,
    member: usize,
) -> SourceResult<(Tree, Vec<Transition>, bool)> {
    let mut play = Play::default();
    let mut builder = TreeBuilder::new(interpreter.players().to_vec());
    interpreter.enter(&mut play, family, member);
    builder.observe_all(&family.state(member).to_label()?);
    let tree = Unfolder {
        interpreter,
        builder,
        payoffs: Vec::new(),
        is_sized: true,
    };
    let mut state = State {
        tree,
        names,
        transitions: Vec::new(),
        has_named_sets: false,
    };
    walk(interpreter, play, &mut state)?;
    Ok((
        state.tree.builder.finish(),
        state.transitions,
        state.has_named_sets,
    ))
}

fn unfold(interpreter: &Interpreter) -> SourceResult<States> {
    let declared = Declared::read(interpreter)?;
    let states = unfold_declared(interpreter, &declared);
    if states.is_err() {
        discard(declared);
    }
    states
}

fn unfold_declared(interpreter: &Interpreter, declared: &Declared) -> SourceResult<States> {
    let control = &interpreter.cx.control;
    let names = Names::new(interpreter, &declared.families)?;
    let discount_span = declared
        .discount
        .as_ref()
        .map_or(interpreter.span(), |own| own.1);
    let mut builder = StatesBuilder::new(
        interpreter.players().to_vec(),
        declared.discounts(interpreter)?,
    )
    .at(discount_span)?;
    let horizon =
        declared
            .horizon
            .as_ref()
            .map(|(rounds, span)| match rounds.count().at(*span)? {
                0 => bail!(*span => "a horizon is at least one round"),
                rounds => Ok(rounds),
            });
    let start =
        declared
            .start
            .as_ref()
            .map(|(states, span)| match states.contains_key(&names.end) {
                true => bail!(*span => "play starts in a state, not at `end`"),
                false => names.distribution(interpreter, states).at(*span),
            });
    let horizon = horizon.transpose()?;
    let start = start
        .transpose()?
        .unwrap_or_else(|| vec![(0, Rational::ONE)]);
    let mut done = 0;
    let mut has_named_sets = false;
    for (family, span) in &declared.families {
        // The first batches are small, so that a game whose states are each too large is refused early.
        let mut members = 0..0;
        while members.end < family.members.len() {
            members = members.end
                ..family
                    .members
                    .len()
                    .min(members.end + (members.end + 1).min(STATES_AT_ONCE));
            control.report("states", done, Some(names.states.len() as u64))?;
            let unfold = |member| unfold_state(interpreter, &names, family, member);
            let batch: Vec<_> = if members.len() < 32 {
                members.clone().map(unfold).collect()
            } else {
                members.clone().into_par_iter().map(unfold).collect()
            };
            for (member, unfolded) in members.clone().zip(batch) {
                let name = family.state(member);
                let added = unfolded.and_then(|(tree, transitions, is_named)| {
                    has_named_sets |= is_named;
                    Ok(builder.state(name.to_label()?, &tree, &transitions, control)?)
                });
                added.map_err(|error| {
                    error.at(*span).note(format!("the state: {}", name.brief()))
                })?;
                done += 1;
            }
        }
    }
    let game = builder
        .finish(start, horizon, control)
        .at(declared.horizon.as_ref().map_or(discount_span, |own| own.1));
    let game = game.map_err(
        |error| match declared.discount.is_none() && horizon.is_none() {
            true => {
                error.help("without a `discount` step, such as `discount 9/10`, the discount is 1")
            }
            false => error,
        },
    )?;
    let mut seen = FxHashSet::default();
    if let Some(set) = game
        .sets()
        .iter()
        .filter(|_| has_named_sets)
        .find(|set| !seen.insert((set.player, &set.name)))
    {
        let error = Diagnostic::new(format!(
            "two states have the information set {}, but players always see the state",
            set.name
        ));
        return Err(error
            .at(interpreter.span())
            .help("put the state into the set's name"));
    }
    Ok(game)
}
