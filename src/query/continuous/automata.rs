//! What automata tell apart of continuous moves. Each line is run on variables, and its tests cut the intervals.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;

use super::replies::traced;
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::runtime::eval::{Context, Line, Strategy};
use crate::runtime::rules::repeated::BuiltIn;
use crate::runtime::value::{Signs, Value};
use selten_game::Label;
use selten_game::continuous::{Continuous, variable};
use selten_math::algebraic::real_roots;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::Existential;
use selten_math::{Rational, Real};
use selten_solve::continuous::StageActions;
use selten_verify::continuous::{Rule, nearby, within_intervals};

/// The most cases that the tests of several moves at once may make.
const MAX_CASES: usize = 5_000;

/// The polynomials in the last moves whose signs the automata ask for.
#[derive(Default)]
struct Tests {
    all: IndexSet<Multivariate>,
    /// Those whose two sides they treat differently.
    of_order: IndexSet<Multivariate>,
}

/// By player, in a game where each has one fixed interval.
pub fn stage_actions(
    cx: &Context,
    game: &Continuous,
    strategies: &[Value],
) -> SourceResult<Vec<StageActions>> {
    let mut actions = vec![StageActions::default(); strategies.len()];
    let mut tests = Tests::default();
    for (player, strategy) in strategies.iter().enumerate() {
        let (played, expected) = match strategy.downcast::<Strategy>() {
            Some(written) => (tests.add_lines(cx, game, player, written)?, None),
            None => played_and_expected(strategy)?,
        };
        for action in played {
            actions[player].played.push(number(&action)?);
        }
        for other in (0..strategies.len()).filter(|&other| other != player) {
            actions[other]
                .named
                .extend(expected.as_ref().map(number).transpose()?);
        }
    }

    let profiles = tests.joint_cases(cx, game)?;
    for (decision, own) in game.decisions.iter().enumerate() {
        let (low, high) = own.constant_interval().unwrap_or_default();
        let is_inside = |x: &Rational| low <= *x && high.as_ref().is_none_or(|high| x <= high);
        let mut points = zeros(cx, game, decision, &tests.all, &actions, &is_inside)?;
        points.extend(profiles.iter().map(|profile| profile[decision].clone()));
        let mut cuts = zeros(cx, game, decision, &tests.of_order, &actions, &is_inside)?;
        cuts.extend([low.clone()].into_iter().chain(high.clone()));

        let ends = cuts.into_iter().sorted().dedup().map(Some);
        let ends = ends.chain(high.is_none().then_some(None)).tuple_windows();
        let StageActions {
            played,
            named,
            stretches,
        } = &mut actions[own.player];
        stretches.extend(ends.filter_map(|(from, to)| Some((from?, to))));
        named.extend(points.into_iter().chain(played.iter().cloned()));
        named.sort();
        named.dedup();
    }
    Ok(actions)
}

fn number(action: &Value) -> SourceResult<Rational> {
    if matches!(action, Value::Map(_)) {
        bail!(
            "with continuous actions, an automaton plays one number in each state, and does not mix"
        );
    }
    action.rational().cloned()
}

/// The actions that a built-in strategy plays, and the one that it expects of the others.
fn played_and_expected(strategy: &Value) -> SourceResult<(Vec<Value>, Option<Value>)> {
    Ok(match strategy.downcast::<BuiltIn>() {
        Some(BuiltIn::Grim {
            first,
            punishment,
            expect,
        }) => (
            vec![first.clone(), punishment.clone()],
            expect.clone().or(Some(first.clone())),
        ),
        Some(BuiltIn::Always(action)) => (vec![action.clone()], None),
        Some(BuiltIn::TitForTat(_)) => return Err(tells_apart()),
        None => (vec![strategy.clone()], None),
    })
}

fn tells_apart() -> Diagnostic {
    Diagnostic::new("with continuous actions, strategies must tell only a few kinds of move apart")
        .help("compare a move with a fraction, as in `other > 3`; or use a grid of actions")
}

/// The actions at a decision that make a test zero, while the others play as their automata may.
fn zeros(
    cx: &Context,
    game: &Continuous,
    decision: usize,
    tests: &IndexSet<Multivariate>,
    actions: &[StageActions],
    is_inside: &dyn Fn(&Rational) -> bool,
) -> SourceResult<Vec<Rational>> {
    let own = variable(decision);
    let mut zeros = Vec::new();
    for test in tests.iter().filter(|test| test.degree_in(own) > 0) {
        let mut along = IndexSet::from([test.clone()]);
        for other in test.variables().into_iter().filter(|&other| other != own) {
            let played = &actions[game.decisions[other - 1].player].played;
            let pairs = along.iter().cartesian_product(played);
            let fixed = pairs.map(|(test, x)| test.fix(&|k| (k == other).then(|| x.clone())));
            along = fixed.collect();
            cx.control.check()?;
        }
        for polynomial in along.iter().filter_map(|test| test.as_polynomial(own)) {
            for root in real_roots(&polynomial, &cx.control)? {
                if is_inside(&nearby(&root)) {
                    zeros.push(fraction(&root)?);
                }
            }
        }
    }
    Ok(zeros)
}

fn fraction(number: &Real) -> SourceResult<Rational> {
    number.as_rational().cloned().ok_or_else(tells_apart)
}

impl Tests {
    /// Adds those of a `strategy` block, and gives the actions that it plays.
    fn add_lines(
        &mut self,
        cx: &Context,
        game: &Continuous,
        player: usize,
        strategy: &Strategy,
    ) -> SourceResult<Vec<Value>> {
        let lines = strategy.lines(cx)?;
        let players = game.players.len();
        let others = (0..players).filter(|&other| other != player || players == 1);
        for (line, other) in lines.iter().cartesian_product(others) {
            self.add_line(cx, game, line, [player, other])?;
        }
        Ok(lines.into_iter().map(|line| line.action).collect())
    }

    /// `seats` are the players whose moves are `own` and `other`.
    fn add_line(
        &mut self,
        cx: &Context,
        game: &Continuous,
        line: &Line,
        seats: [usize; 2],
    ) -> SourceResult<()> {
        let signs = Arc::<Signs>::default();
        let mut moves = Vec::new();
        for player in 0..game.players.len() {
            let decision = game.decisions_of(player).next().unwrap_or(0);
            moves.push(Value::symbolic(
                Formula::variable(variable(decision)),
                Some(&signs),
            ));
        }
        let last = Value::by_player(&game.players.as_slice().into(), &moves);
        let arguments = [moves[seats[0]].clone(), moves[seats[1]].clone(), last];

        // The next states are numbered as they are met.
        let states = RefCell::new(IndexSet::<Label>::new());
        let failure = RefCell::new(None);
        let next_state = || {
            let state = cx
                .call(&line.next, &arguments)
                .and_then(|own| own.to_label());
            let state = state.inspect_err(|error| drop(failure.replace(Some(error.clone()))))?;
            Ok(Rational::from(states.borrow_mut().insert_full(state).0).into())
        };
        let asked = RefCell::new(&mut self.all);
        let trace = |known: &[(Multivariate, Ordering)]| {
            asked
                .borrow_mut()
                .extend(known.last().map(|own| own.0.clone()));
            traced(&signs, known, next_state)
        };
        let domain = within_intervals(game, 0..game.decisions.len());
        let rule = Rule::unfold_on(&domain, &trace, &cx.control)?;
        if rule.variables().is_none() {
            let slip = failure.take().filter(|own| own.status != Status::Symbolic);
            return Err(slip.unwrap_or_else(|| tells_apart().at(line.span)));
        }
        self.add_orders(&rule);
        Ok(())
    }

    fn add_orders(&mut self, rule: &Rule) {
        let Rule::Test(test, branches) = rule else {
            return;
        };
        let on_side = |sign| {
            branches
                .iter()
                .find(|own| own.0.contains(&sign))
                .map(|own| &own.1)
        };
        if let (Some(below), Some(above)) = (on_side(Ordering::Less), on_side(Ordering::Greater))
            && below != above
        {
            self.of_order.insert(test.clone());
        }
        for (_, next) in branches {
            self.add_orders(next);
        }
    }

    /// If a test is of several moves, a profile by decision for each way that all the tests can go. With those among
    /// the actions, the table leads the automata to every joint state that the game does.
    fn joint_cases(&self, cx: &Context, game: &Continuous) -> SourceResult<Vec<Vec<Rational>>> {
        if self.all.iter().all(|test| test.variables().len() == 1) {
            return Ok(Vec::new());
        }
        let search = Existential::new(MAX_CASES, &cx.control);
        let decisions = 0..game.decisions.len();
        let mut cases = vec![(within_intervals(game, decisions.clone()), None)];
        for test in &self.all {
            for (case, _) in std::mem::take(&mut cases) {
                for sign in [Ordering::Less, Ordering::Equal, Ordering::Greater] {
                    search.count_case()?;
                    let mut part = case.clone();
                    part.require(test, sign);
                    let point = search.solution(&part)?;
                    cases.extend(point.map(|point| (part, Some(point))));
                }
            }
        }
        let mut profiles = Vec::new();
        for point in cases.into_iter().filter_map(|own| own.1) {
            let profile = decisions
                .clone()
                .map(|own| fraction(&point.get(variable(own))));
            profiles.push(profile.collect::<SourceResult<_>>()?);
        }
        Ok(profiles)
    }
}
