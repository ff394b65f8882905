//! One game that holds what follows every message under every belief, and the unknowns that a search sweeps.

use std::cell::{Cell as Flag, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::replies::Table;
use super::shape::Shape;
use crate::continuous::cells::Cell;
use crate::continuous::solver::{History, Solver, extended};
use crate::continuous::stretches::Ends;
use selten_game::continuous::{Continuous, Seen, variable};
use selten_game::signalling::{Draft, Signalling};
use selten_math::polynomial::Formula;
use selten_math::{Rational, Result};

/// The unknowns of one signal. Each is a decision that no play reaches.
pub(super) struct Unknowns {
    /// By continuous move.
    pub signal: Vec<usize>,
    /// Enough for a belief.
    pub belief: Vec<usize>,
    /// The probability of the first of two replies.
    pub weight: usize,
}

pub(super) struct Layout {
    pub whole: Continuous,
    /// By message: the node after the signal and the belief.
    pub roots: Vec<usize>,
    /// By message: the moves that give the probabilities of its senders, but for the first.
    pub beliefs: Vec<Vec<usize>>,
    /// For each signal that may be sent.
    pub sent: Vec<Unknowns>,
    /// For the signals that a test tries.
    pub probes: [Unknowns; 2],
    /// By type: the probability of its first signal.
    pub shares: Vec<usize>,
    /// A payoff, or a distance.
    pub level: usize,
}

impl Layout {
    pub fn new(game: &Signalling) -> Layout {
        let mut draft = Draft::new(game);
        let mut beliefs = Vec::new();
        draft.either(game.messages.len(), |draft, message| {
            beliefs.push(add_message(draft, game, message));
        });

        let moves = game.messages.iter().map(|own| own.signals.len()).max();
        let types = game.types.len();
        let mut some = |count: usize| Vec::from_iter((0..count).map(|_| draft.unknown(None)));
        let shares = some(types);
        let level = some(1)[0];
        let mut unknowns = || Unknowns {
            signal: some(moves.unwrap_or(0)),
            belief: some(types - 1),
            weight: some(1)[0],
        };
        let sent = Vec::from_iter((0..=types).map(|_| unknowns()));
        let probes = [unknowns(), unknowns()];

        let whole = draft.finish();
        let starts = whole.nodes[0].children().into_iter().enumerate();
        let roots = starts
            .map(|(own, start)| start + game.messages[own].signals.len() + beliefs[own].len());
        Layout {
            roots: roots.collect(),
            whole,
            beliefs,
            sent,
            probes,
            shares,
            level,
        }
    }
}

/// The signal, a belief that all see, and the replies. It gives the moves of the belief.
fn add_message(draft: &mut Draft, game: &Signalling, message: usize) -> Vec<usize> {
    let own = &game.messages[message];
    let senders = own.senders();
    let mut moves = Vec::new();
    let mut odds = Vec::new();
    for _ in 1..senders.len() {
        let decision = draft.unknown(Some(rest_of(&odds)));
        moves.push(decision);
        odds.push(Formula::variable(variable(decision)));
    }
    for &reply in &own.replies {
        draft.decisions[reply]
            .seen
            .extend(moves.iter().copied().map(Seen::Number));
    }
    draft.suppose(&own.signals);
    draft.choose(&moves);
    draft.reply(message, &belief_in(game, &senders, &odds));
    moves
}

/// 1, less some probabilities.
pub(super) fn rest_of(odds: &[Formula]) -> Formula {
    odds.iter()
        .fold(Rational::ONE.into(), |rest, own| rest - own)
}

/// By type: the belief that gives all of some types but the first these odds, and the first the rest.
pub(super) fn belief_in(game: &Signalling, types: &[usize], odds: &[Formula]) -> Vec<Formula> {
    let mut belief = vec![Formula::from(Rational::ZERO); game.types.len()];
    belief[types[0]] = rest_of(odds);
    for (&own, odds) in types[1..].iter().zip(odds) {
        belief[own] = odds.clone();
    }
    belief
}

/// A message, and a value for each of its continuous moves.
#[derive(Clone, Copy)]
pub(super) struct At<'s> {
    pub message: usize,
    pub signal: &'s [Formula],
}

/// Some unknowns, each with a range that depends on those before it.
#[derive(Clone, Copy)]
pub(super) enum Axes<'u> {
    /// The signals of a message.
    Signal(usize, &'u Unknowns),
    /// Probabilities that add up to at most 1.
    Simplex(&'u [usize]),
}

/// Work on the values of some unknowns.
pub(super) type Work<'w, 'a, T> = &'w dyn Fn(&mut Solver<'a>, &[Formula]) -> Result<T>;

/// By message and belief. Without a belief, it is the table for all of them.
type Tables = FxHashMap<(usize, Vec<Rational>), Result<Rc<Table>>>;

/// What all the steps of a search share.
pub(super) struct Model<'a> {
    pub game: &'a Signalling,
    pub layout: &'a Layout,
    /// A first, finite reply may be mixed.
    pub may_mix: bool,
    pub tables: RefCell<Tables>,
    /// Some replies tie that are not mixed here.
    pub has_other_ties: Flag<bool>,
    /// Constants such as ln(2) are taken as fractions. They are not until the shapes are proved.
    pub rounds_constants: bool,
    /// By message.
    pub shapes: Vec<Shape>,
    /// The types, from the one that it pays least to be taken for.
    pub order: Vec<usize>,
}

impl<'a> Model<'a> {
    pub fn history(&self, At { message, signal }: At) -> History {
        let blank = vec![None; self.layout.whole.decisions.len()];
        extended(&blank, &self.game.messages[message].signals, signal)
    }

    /// The types that can send a message, in [`Model::order`].
    pub fn senders(&self, message: usize) -> Vec<usize> {
        let mut senders = self.order.clone();
        senders.retain(|&own| self.can_send(own, message));
        senders
    }

    pub fn can_send(&self, sender: usize, message: usize) -> bool {
        self.game.messages[message].routes[sender].is_some()
    }

    /// The unknown after those with these values, and its range.
    fn next_axis(
        &self,
        solver: &mut Solver,
        axes: Axes,
        values: &[Formula],
    ) -> Result<Option<(usize, Ends)>> {
        Ok(match axes {
            Axes::Simplex(unknowns) => unknowns.get(values.len()).map(|&own| {
                let ends = Ends {
                    low: Rational::ZERO.into(),
                    high: Some(rest_of(values)),
                };
                (own, ends)
            }),
            Axes::Signal(message, unknowns) => {
                let Some(&decision) = self.game.messages[message].signals.get(values.len()) else {
                    return Ok(None);
                };
                let history = self.history(At {
                    message,
                    signal: values,
                });
                Some((
                    unknowns.signal[values.len()],
                    solver.range(decision, &history)?,
                ))
            }
        })
    }

    /// What the work gives at some values of the unknowns that follow these, if it gives anything at any.
    pub fn find<T>(
        &self,
        solver: &mut Solver<'a>,
        axes: Axes,
        values: &[Formula],
        work: Work<'_, 'a, Option<T>>,
    ) -> Result<Option<T>> {
        solver.scope.control.check()?;
        let Some((unknown, range)) = self.next_axis(solver, axes, values)? else {
            return work(solver, values);
        };
        let spare = solver.spare(unknown);
        let longer = [values, &[Formula::variable(spare)]].concat();
        solver.exists(spare, &range, &|solver| {
            self.find(solver, axes, &longer, work)
        })
    }

    /// Whether some values of the unknowns pass a test.
    pub fn any(
        &self,
        solver: &mut Solver<'a>,
        axes: Axes,
        test: Work<'_, 'a, bool>,
    ) -> Result<bool> {
        let found = self.find(solver, axes, &[], &|solver, values| {
            Ok(test(solver, values)?.then_some(()))
        });
        Ok(found?.is_some())
    }

    /// The cells that the work gives, over all values of the unknowns that follow these.
    pub fn sweep(
        &self,
        solver: &mut Solver<'a>,
        axes: Axes,
        values: &[Formula],
        work: Work<'_, 'a, Vec<Cell>>,
    ) -> Result<Vec<Cell>> {
        solver.scope.control.check()?;
        let Some((unknown, range)) = self.next_axis(solver, axes, values)? else {
            return work(solver, values);
        };
        let inner = |solver: &mut Solver<'a>, value: &Formula| {
            self.sweep(
                solver,
                axes,
                &[values, std::slice::from_ref(value)].concat(),
                work,
            )
        };
        solver.over(unknown, range, &inner, &is_edge)
    }

    /// The same for one probability, strictly between 0 and 1.
    pub fn sweep_inside(
        &self,
        solver: &mut Solver<'a>,
        unknown: usize,
        work: &dyn Fn(&mut Solver<'a>, &Formula) -> Result<Vec<Cell>>,
    ) -> Result<Vec<Cell>> {
        self.sweep(
            solver,
            Axes::Simplex(&[unknown]),
            &[],
            &|solver, odds| match solver.scope.sign(&odds[0])?.is_gt()
                && solver.scope.sign(&rest_of(odds))?.is_gt()
            {
                true => work(solver, &odds[0]),
                false => Ok(Vec::new()),
            },
        )
    }
}

/// Whether a cell is the edge of another, though its numbers may be written otherwise and spans may have shrunk to points.
fn is_edge(solver: &mut Solver, cell: &Cell, edge: &Cell) -> bool {
    if cell == edge {
        return true;
    }
    let mut edge = edge.clone();
    while let Some(place) = edge.spans.iter().position(|span| {
        let is_point = span
            .high
            .as_ref()
            .is_some_and(|high| are_same(solver, &span.low, high));
        is_point && span.includes == [true; 2]
    }) {
        let span = edge.spans.remove(place);
        let spare = solver.spare(span.decision);
        match edge.try_map(&|own| own.substitute(spare, &span.low)) {
            Ok(smaller) => edge = smaller,
            Err(_) => return false,
        }
    }
    if cell.values.len() != edge.values.len() || cell.spans.len() != edge.spans.len() {
        return false;
    }
    for (own, other) in cell.spans.iter().zip(&edge.spans) {
        let are_tops_same = match (&own.high, &other.high) {
            (Some(a), Some(b)) => are_same(solver, a, b),
            (a, b) => a == b,
        };
        if (own.decision, own.includes) != (other.decision, other.includes)
            || !(are_tops_same && are_same(solver, &own.low, &other.low))
        {
            return false;
        }
    }
    let mut pairs = cell.values.iter().zip(&edge.values);
    pairs.all(|(a, b)| are_same(solver, a, b))
}

/// Whether two formulas are evidently equal, whatever the unknowns are that have no value yet.
fn are_same(solver: &mut Solver, a: &Formula, b: &Formula) -> bool {
    if a == b {
        return true;
    }
    let difference = a - b;
    let scope = &mut solver.scope;
    let open = difference.variables().into_iter();
    let open = Vec::from_iter(open.filter(|k| !scope.is_constant(*k) && !scope.free.contains(k)));
    let mut parts = vec![difference];
    for unknown in open {
        if !parts.iter().all(Formula::is_rational) {
            return false;
        }
        let coefficients = parts
            .iter()
            .flat_map(|own| own.numerator().coefficients_in(unknown));
        parts = coefficients.map(Formula::from).collect();
    }
    parts
        .iter()
        .all(|own| scope.sign(own).is_ok_and(|sign| sign.is_eq()))
}
