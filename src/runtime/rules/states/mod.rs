//! From rules to a stochastic game: reads the declarations, and then unfolds each state into a small tree.
//!
//! Nothing here solves the game.

pub mod continuous;

use super::tree::Unfolder;
use super::{Audience, Declaration, Event, Interpreter, Move, Play, StateFamily, Visitor, walk};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, Status, counted};
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Map, Value};
use crate::source::Span;
use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use selten_game::Symbol;
use selten_game::states::{States, StatesBuilder, require_few_states};
use selten_game::tree::{Tree, TreeBuilder};
use selten_math::{Rational, discard};
use std::ops::Range;
use std::sync::Arc;

/// The states that are unfolded side by side, before they are added in order.
const STATES_AT_ONCE: usize = 1024;

type Transition = Vec<(usize, Rational)>;

impl Game {
    pub fn states(&self, cx: &Context) -> SourceResult<Arc<States>> {
        self.view(cx, || unfold(&Interpreter::new(cx, self)?))
    }

    /// Whether a move in some state is continuous. If none is, this builds the finite game.
    pub fn has_continuous_states(&self, cx: &Context) -> SourceResult<bool> {
        struct IsContinuous(bool);
        let found = self.view(cx, || match self.states(cx) {
            Err(error) if error.status == Status::Continuous => Ok(IsContinuous(true)),
            finite => finite.map(|_| IsContinuous(false)),
        })?;
        Ok(found.0)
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

fn outside_a_state(span: Span) -> Diagnostic {
    Diagnostic::new("in a game with states, this step stands inside a `state`").at(span)
}

impl Declared {
    fn read(interpreter: &Interpreter) -> SourceResult<Declared> {
        let mut play = interpreter.start();
        let mut declared = Declared::default();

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
                    return Err(
                        outside_a_state(moves[0].span).help("`start` draws the first state")
                    );
                }
                Event::Reveal { span, .. } | Event::Transition { span, .. } => {
                    return Err(outside_a_state(span));
                }
                Event::Position(_) => {}
                Event::End if play.payments.has_paid() => {
                    return Err(outside_a_state(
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
        let rates = match written.items() {
            Ok(rates) => rates.to_vec(),
            Err(_) => vec![written.clone(); players],
        };
        if rates.len() != players {
            let given = counted(rates.len(), "discount");
            bail!(*span => "this gives {given}, and the game has {}", counted(players, "player"));
        }
        let mut discounts = Vec::new();
        interpreter.to_rationals(&rates, &mut discounts).at(*span)?;
        Ok(discounts)
    }

    fn rounds(&self) -> SourceResult<Option<usize>> {
        let Some((rounds, span)) = &self.horizon else {
            return Ok(None);
        };
        match rounds.count().at(*span)? {
            0 => bail!(*span => "a horizon is at least one round"),
            rounds => Ok(Some(rounds)),
        }
    }

    /// Without one, play starts in the first state.
    fn start(&self, interpreter: &Interpreter, names: &Names) -> SourceResult<Transition> {
        let Some((states, span)) = &self.start else {
            return Ok(vec![(0, Rational::ONE)]);
        };
        if states.contains_key(&names.end) {
            bail!(*span => "play starts in a state, not at `end`");
        }
        names.distribution(interpreter, states).at(*span)
    }
}

/// The states, numbered in the order in which they are declared.
struct Names {
    states: IndexSet<Value, FxBuildHasher>,
    /// By family: its first states, as far as their indexes count up. Those need no lookup, which is slow among many.
    runs: FxHashMap<Symbol, Run>,
    end: Value,
}

/// States of one family whose indexes and numbers both go up by one.
struct Run {
    first_index: i64,
    numbers: Range<usize>,
}

impl Run {
    /// The number that the state with this index has, or would have if the run went that far.
    fn number(&self, index: i64) -> Option<usize> {
        let offset = usize::try_from(index.checked_sub(self.first_index)?).ok()?;
        self.numbers.start.checked_add(offset)
    }
}

/// The family and the index of a state that has one whole index.
fn whole_index(state: &Value) -> Option<(&Symbol, i64)> {
    let Value::Instance(instance) = state else {
        return None;
    };
    if let [Value::Number(index)] = &instance.indexes[..] {
        Some((&instance.family, index.to_i64()?))
    } else {
        None
    }
}

impl Names {
    fn new(interpreter: &Interpreter, families: &[(StateFamily, Span)]) -> SourceResult<Names> {
        let mut names = Names {
            states: IndexSet::default(),
            runs: FxHashMap::default(),
            end: Symbol::new("end").into(),
        };
        for (family, span) in families {
            require_few_states(names.states.len() + family.members.len()).at(*span)?;
            for member in 0..family.members.len() {
                interpreter.cx.tick()?;
                let state = family.state(member);
                names.extend_run(&state);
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

    /// Notes the state that is declared next.
    fn extend_run(&mut self, state: &Value) {
        let Some((family, index)) = whole_index(state) else {
            return;
        };
        let number = self.states.len();
        let run = self.runs.entry(family.clone()).or_insert(Run {
            first_index: index,
            numbers: number..number,
        });
        if run.numbers.end == number && run.number(index) == Some(number) {
            run.numbers.end += 1;
        }
    }

    /// Without the chance of `end`. What has no chance need not be a state, as at the edge of a grid.
    fn distribution(&self, interpreter: &Interpreter, next: &Map) -> SourceResult<Transition> {
        let probabilities = interpreter.game.to_probabilities(next.values())?;
        let mut transition = Vec::with_capacity(next.len());
        for (state, probability) in next.keys().zip(probabilities) {
            if *state != self.end && !probability.is_zero() {
                transition.push((self.number(state)?, probability));
            }
        }
        Ok(transition)
    }

    fn number(&self, state: &Value) -> SourceResult<usize> {
        if let Some((family, index)) = whole_index(state)
            && let Some(run) = self.runs.get(family)
            && let Some(number) = run.number(index)
            && run.numbers.contains(&number)
        {
            return Ok(number);
        }
        let found = self.states.get_index_of(state);
        found.ok_or_else(|| self.unknown(state))
    }

    fn unknown(&self, state: &Value) -> Diagnostic {
        let error = Diagnostic::new(format!("{} is not a state of this game", state.brief()));
        let wanted = family_of(state);
        let mut members = self
            .states
            .iter()
            .filter(|known| wanted.is_some() && family_of(known) == wanted);
        match (members.next(), members.next_back()) {
            (Some(first), Some(last)) => {
                error.help(format!("its family runs from {first} to {last}"))
            }
            _ => error.suggest(&state.to_string(), &self.states),
        }
    }
}

fn family_of(state: &Value) -> Option<&Symbol> {
    match state {
        Value::Instance(instance) => Some(&instance.family),
        Value::Text(name) => Some(name),
        _ => None,
    }
}

/// One state's tree, with where each of its leaves leads.
struct State {
    tree: Tree,
    transitions: Vec<Transition>,
    has_named_sets: bool,
}

struct StateUnfolder<'a> {
    tree: Unfolder<'a>,
    names: &'a Names,
    transitions: Vec<Transition>,
    has_named_sets: bool,
}

impl Visitor for StateUnfolder<'_> {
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
        let transition = match next {
            Some(next) => self.names.distribution(self.tree.interpreter, next)?,
            None => Vec::new(),
        };
        self.transitions.push(transition);
        self.tree.finish(play, next)
    }
}

fn unfold_state(
    interpreter: &Interpreter,
    names: &Names,
    family: &StateFamily,
    member: usize,
) -> SourceResult<State> {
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
    let mut state = StateUnfolder {
        tree,
        names,
        transitions: Vec::new(),
        has_named_sets: false,
    };
    walk(interpreter, play, &mut state)?;
    Ok(State {
        tree: state.tree.builder.finish(),
        transitions: state.transitions,
        has_named_sets: state.has_named_sets,
    })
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
    let names = Names::new(interpreter, &declared.families)?;
    let discount_span = span_or(&declared.discount, interpreter.span());
    let discounts = declared.discounts(interpreter)?;
    let mut builder =
        StatesBuilder::new(interpreter.players().to_vec(), discounts).at(discount_span)?;
    let horizon = declared.rounds()?;
    let start = declared.start(interpreter, &names)?;

    let has_named_sets = add_states(interpreter, declared, &names, &mut builder)?;

    let game = builder
        .finish(start, horizon, &interpreter.cx.control)
        .at(span_or(&declared.horizon, discount_span))?;
    if has_named_sets {
        require_sets_within_states(&game).at(interpreter.span())?;
    }
    Ok(game)
}

fn span_or<T>(declared: &Option<(T, Span)>, otherwise: Span) -> Span {
    declared.as_ref().map_or(otherwise, |(_, span)| *span)
}

/// Unfolds every state, and says whether some move names its information set.
fn add_states(
    interpreter: &Interpreter,
    declared: &Declared,
    names: &Names,
    builder: &mut StatesBuilder,
) -> SourceResult<bool> {
    let control = &interpreter.cx.control;
    let mut done = 0;
    let mut has_named_sets = false;
    for (family, span) in &declared.families {
        let mut first = 0;
        while first < family.members.len() {
            control.report("states", done, Some(names.states.len() as u64))?;

            // The first batches are small, so that a game whose states are each too large is refused early.
            let size = (first + 1).min(STATES_AT_ONCE);
            let members = first..family.members.len().min(first + size);
            let unfold = |member| unfold_state(interpreter, names, family, member);
            let batch: Vec<_> = if members.len() < 32 {
                members.clone().map(unfold).collect()
            } else {
                members.clone().into_par_iter().map(unfold).collect()
            };
            first = members.end;

            // They are added in order, so that the number of threads changes nothing.
            for (member, unfolded) in members.zip(batch) {
                let name = family.state(member);
                let added =
                    unfolded.and_then(|state| {
                        has_named_sets |= state.has_named_sets;
                        Ok(builder.state(
                            name.to_label()?,
                            &state.tree,
                            &state.transitions,
                            control,
                        )?)
                    });
                added.map_err(|error| {
                    error.at(*span).note(format!("the state: {}", name.brief()))
                })?;
                done += 1;
            }
        }
    }
    Ok(has_named_sets)
}

fn require_sets_within_states(game: &States) -> SourceResult<()> {
    let mut seen = FxHashSet::default();
    for set in game.sets() {
        if !seen.insert((set.player, &set.name)) {
            let name = &set.name;
            let message = format!(
                "two states have the information set {name}, but players always see the state"
            );
            return Err(Diagnostic::new(message).help("put the state into the set's name"));
        }
    }
    Ok(())
}
