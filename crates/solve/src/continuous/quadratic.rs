//! All equilibria of a simultaneous move with concave quadratic payoffs: a linear complementarity problem on a box.
//!
//! Each action is at its lower end, at its upper end, or where its marginal payoff is zero. If Rosen's condition
//! ("Existence and uniqueness of equilibrium points for concave n-person games", 1965) or a dominant diagonal shows that
//! there is one equilibrium, principal pivoting finds it (Murty, 1974). Otherwise every combination is tried.

use super::scope::Scope;
use selten_math::linear::{is_positive_definite, solve_unique};
use selten_math::polynomial::{Formula, Monomial};
use selten_math::{Control, Error, Rational, Real, Result};

/// The most combinations that are tried.
const MAX_CASES: usize = 20_000;

/// One continuous action.
#[derive(Clone)]
pub(super) struct Agent {
    pub variable: usize,
    pub low: Formula,
    pub high: Formula,
    /// The slope of its player's payoff in it.
    pub marginal: Formula,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Low,
    Inside,
    High,
}

pub(super) const PLACES: [Place; 3] = [Place::Low, Place::Inside, Place::High];

/// Isolated equilibria and corners, with the connected piece of each.
#[derive(Default)]
pub(super) struct Corners {
    pub points: Vec<Vec<Formula>>,
    pub pieces: Vec<usize>,
    pub is_continuum: bool,
}

impl Corners {
    /// From the corners of connected sets, which may share some.
    pub fn of_sets(scope: &mut Scope, sets: Vec<Vec<Vec<Real>>>) -> Result<Corners> {
        let mut corners = Corners::default();
        for set in sets {
            let mut points = Vec::new();
            for point in set {
                points.push(point.into_iter().map(|x| scope.constant(x)).collect());
            }
            corners.add(scope, points)?;
        }
        Ok(corners)
    }

    /// Adds the corners of one connected set.
    pub fn add(&mut self, scope: &mut Scope, set: Vec<Vec<Formula>>) -> Result<()> {
        let mut members = Vec::new();
        'corners: for corner in set {
            'known: for (index, known) in self.points.iter().enumerate() {
                for (a, b) in known.iter().zip(&corner) {
                    if scope.compare(a, b)?.is_ne() {
                        continue 'known;
                    }
                }
                members.push(index);
                continue 'corners;
            }
            members.push(self.points.len());
            self.pieces.push(self.points.len());
            self.points.push(corner);
        }
        self.is_continuum |= members.iter().any(|&member| member != members[0]);
        let joined = Vec::from_iter(members.iter().map(|&member| self.pieces[member]));
        self.pieces
            .iter_mut()
            .filter(|piece| joined.contains(piece))
            .for_each(|piece| *piece = joined[0]);
        Ok(())
    }
}

pub(super) fn is_linear(agents: &[Agent]) -> bool {
    let is_agent = |variable: usize| {
        agents
            .binary_search_by_key(&variable, |agent| agent.variable)
            .is_ok()
    };
    let degree = |monomial: &Monomial| {
        monomial
            .powers()
            .filter(|power| is_agent(power.0))
            .map(|power| power.1)
            .sum::<usize>()
    };
    agents.iter().map(|agent| &agent.marginal).all(|marginal| {
        marginal
            .numerator()
            .terms()
            .iter()
            .all(|term| degree(&term.0) <= 1)
            && marginal
                .denominator()
                .terms()
                .iter()
                .all(|term| degree(&term.0) == 0)
    })
}

/// The agents come in the order of their variables.
pub(super) fn equilibria(scope: &mut Scope, agents: &[Agent]) -> Result<Corners> {
    let mut search = Search {
        scope,
        agents,
        found: Corners::default(),
        cases: 0,
    };
    let start = Case {
        values: agents
            .iter()
            .map(|agent| Formula::variable(agent.variable))
            .collect(),
        marginals: agents.iter().map(|agent| agent.marginal.clone()).collect(),
        unknown: agents.iter().map(|agent| agent.variable).collect(),
        places: Vec::new(),
    };
    if let Some((places, values)) = only_equilibrium(search.scope, agents)? {
        let is_plain = |agent: &Agent| {
            [&agent.low, &agent.high, &agent.marginal]
                .iter()
                .all(|f| f.variables().iter().all(|k| start.unknown.contains(k)))
        };
        if agents.iter().all(is_plain) {
            search.found.add(
                search.scope,
                vec![values.into_iter().map(Formula::from).collect()],
            )?;
        } else {
            search.branch(&start, Some(&places))?;
        }
    }
    if search.found.points.is_empty() {
        search.branch(&start, None)?;
    }
    Ok(search.found)
}

/// The actions and marginals once the first agents are placed, in terms of the actions that are still unknown.
#[derive(Clone)]
struct Case {
    values: Vec<Formula>,
    marginals: Vec<Formula>,
    unknown: Vec<usize>,
    places: Vec<Place>,
}

struct Search<'a, 'b> {
    scope: &'a mut Scope<'b>,
    agents: &'a [Agent],
    found: Corners,
    cases: usize,
}

impl Search<'_, '_> {
    /// Nothing if the equation cannot hold.
    fn impose(&mut self, case: &Case, equation: &Formula) -> Result<Option<Case>> {
        self.cases += 1;
        self.scope
            .control
            .report("cases", self.cases as u64, None)?;
        if self.cases > MAX_CASES {
            return Err(Error::Limit(format!(
                "this game may have several equilibria, and finding them all takes more than {MAX_CASES} cases, which is the limit"
            )));
        }
        let mut case = case.clone();
        for (index, &variable) in case
            .unknown
            .iter()
            .enumerate()
            .filter(|(_, k)| equation.numerator().degree_in(**k) > 0)
        {
            let slope = equation.derivative(variable);
            if self.scope.sign(&slope)?.is_ne() {
                let solved = Formula::variable(variable) - equation / slope;
                for formula in case
                    .values
                    .iter_mut()
                    .chain(&mut case.marginals)
                    .filter(|f| f.numerator().degree_in(variable) > 0)
                {
                    *formula = formula.substitute(variable, &solved)?;
                }
                case.unknown.remove(index);
                return Ok(Some(case));
            }
        }
        let rest = equation
            .fix(&|k| case.unknown.contains(&k).then_some(Rational::ZERO))
            .unwrap_or_else(|| equation.clone());
        Ok(self.scope.sign(&rest)?.is_eq().then_some(case))
    }

    /// What must not be negative: three formulas for each agent.
    fn slacks(&self, case: &Case) -> Vec<Formula> {
        let of_agent = |(k, agent): (usize, &Agent)| {
            let pull = match case.places.get(k) {
                Some(Place::Low) => -&case.marginals[k],
                Some(Place::High) => case.marginals[k].clone(),
                _ => Rational::ZERO.into(),
            };
            [
                &case.values[k] - &agent.low,
                &agent.high - &case.values[k],
                pull,
            ]
        };
        self.agents.iter().enumerate().flat_map(of_agent).collect()
    }

    fn is_possible(&mut self, case: &Case) -> Result<bool> {
        for slack in self.slacks(case) {
            if !slack.variables().iter().any(|k| case.unknown.contains(k))
                && self.scope.sign(&slack)?.is_lt()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn branch(&mut self, case: &Case, only: Option<&[Place]>) -> Result<()> {
        let next = case.places.len();
        let Some(agent) = self.agents.get(next) else {
            let mut corners = Vec::new();
            self.corners(case, 0, &mut corners)?;
            return self.found.add(self.scope, corners);
        };
        for place in PLACES
            .into_iter()
            .filter(|&place| only.is_none_or(|places| places[next] == place))
        {
            let equation = match place {
                Place::Low => &case.values[next] - &agent.low,
                Place::Inside => case.marginals[next].clone(),
                Place::High => &case.values[next] - &agent.high,
            };
            if let Some(mut case) = self.impose(case, &equation)? {
                case.places.push(place);
                if only.is_some() || self.is_possible(&case)? {
                    self.branch(&case, only)?;
                }
            }
        }
        Ok(())
    }

    fn corners(
        &mut self,
        case: &Case,
        first: usize,
        corners: &mut Vec<Vec<Formula>>,
    ) -> Result<()> {
        if !self.is_possible(case)? {
            return Ok(());
        } else if case.unknown.is_empty() {
            corners.push(case.values.clone());
            return Ok(());
        }
        for (index, slack) in self
            .slacks(case)
            .iter()
            .enumerate()
            .skip(first)
            .filter(|slack| slack.1.degree() > 0)
        {
            if let Some(face) = self
                .impose(case, slack)?
                .filter(|face| face.unknown.len() < case.unknown.len())
            {
                self.corners(&face, index + 1, corners)?;
            }
        }
        Ok(())
    }
}

/// Whether minus the matrix has a positive definite symmetric part, once each row is divided by its weight.
fn is_monotone(slopes: &[Vec<Rational>], weights: &[Rational], control: &Control) -> Result<bool> {
    let entry = |i: usize, j: usize| -(&slopes[i][j] / &weights[i] + &slopes[j][i] / &weights[j]);
    let size = slopes.len();
    let rows = (0..size).map(|i| (0..size).map(|j| entry(i, j)).collect());
    is_positive_definite(rows.collect(), control)
}

/// Where the actions lie at the trial values, if it can be shown that there is one equilibrium whatever those are.
fn only_equilibrium(
    scope: &Scope,
    agents: &[Agent],
) -> Result<Option<(Vec<Place>, Vec<Rational>)>> {
    let number = |formula: &Formula| -> Result<Rational> {
        Ok(match scope.real(formula)? {
            Real::Rational(value) => value,
            other => Rational::from_f64(other.to_f64()).unwrap_or_default(),
        })
    };
    let size = agents.len();
    let mut slopes = Vec::new();
    let mut levels = Vec::new();
    let mut ends = Vec::new();
    for agent in agents {
        let Some(marginal) = agent.marginal.as_multivariate() else {
            return Ok(None);
        };
        let row = Vec::from_iter(
            agents
                .iter()
                .map(|other| marginal.coefficient(&Monomial::power(other.variable, 1))),
        );
        let level = marginal.fix(&|k| {
            agents
                .binary_search_by_key(&k, |agent| agent.variable)
                .ok()
                .map(|_| Rational::ZERO)
        });
        if level.terms().len() + row.iter().filter(|slope| !slope.is_zero()).count()
            != marginal.terms().len()
        {
            return Ok(None);
        }
        slopes.push(row);
        levels.push(number(&level.into())?);
        ends.push([number(&agent.low)?, number(&agent.high)?]);
    }
    let diagonal = Vec::from_iter((0..size).map(|k| -&slopes[k][k]));
    let dominates = |k: usize| {
        slopes[k].iter().map(Rational::abs).sum::<Rational>() < &diagonal[k] + &diagonal[k]
    };
    let is_unique = diagonal.iter().all(Rational::is_positive)
        && ((0..size).all(dominates)
            || is_monotone(&slopes, &vec![Rational::ONE; size], scope.control)?
            || is_monotone(&slopes, &diagonal, scope.control)?);
    let mut places = vec![Place::Inside; size];
    for round in (0..MAX_CASES).take_while(|_| is_unique) {
        let unit = |k: usize| {
            (0..size)
                .map(|j| Rational::from(usize::from(j == k)))
                .collect()
        };
        let equation = |k: usize| match places[k] {
            Place::Inside => (slopes[k].clone(), -&levels[k]),
            place => (unit(k), ends[k][usize::from(place == Place::High)].clone()),
        };
        let (matrix, rhs): (Vec<Vec<Rational>>, Vec<Rational>) = (0..size).map(equation).unzip();
        let Some(values) = solve_unique(&matrix, &rhs, scope.control)? else {
            break;
        };
        let marginal = |k: usize| &levels[k] + selten_math::linear::dot(&slopes[k], &values);
        let better = |k: usize| match places[k] {
            Place::Inside if values[k] < ends[k][0] => Some((k, Place::Low)),
            Place::Inside if values[k] > ends[k][1] => Some((k, Place::High)),
            Place::Low if marginal(k).is_positive() => Some((k, Place::Inside)),
            Place::High if marginal(k).is_negative() => Some((k, Place::Inside)),
            _ => None,
        };
        // Moving all at once is quick, and moving only the first is sure to end.
        let moves =
            Vec::from_iter(
                (0..size)
                    .filter_map(better)
                    .take(if round < 30 { size } else { 1 }),
            );
        if moves.is_empty() {
            return Ok(Some((places, values)));
        }
        moves.into_iter().for_each(|(k, place)| places[k] = place);
    }
    Ok(None)
}
