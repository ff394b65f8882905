//! The realization plans that can be corners of a set of equilibria.
//!
//! What the other player gets from a best response is a convex function of one's plan, and extreme equilibria are
//! pairs of vertices of the two functions' graphs (Avis, Rosenberg, Savani and von Stengel, 2010). The function is a
//! sum over the other's first sets of a maximum over the pure plans from there. Those may be exponentially many, so a
//! plan joins the description only once a vertex shows that it is needed.

use indexmap::IndexSet;

use super::duel::{Duel, Rows, Side, earnings};
use selten_math::linear::dot;
use selten_math::polytope::Polyhedron;
use selten_math::{Control, Error, Rational, Result};

/// The most pure plans that a search for corners may start from, once dominated actions are gone.
const MAX_SEARCHED_PLANS: f64 = 50_000.0;

/// The most probabilities that may vary at once in a search for corners.
const MAX_VARIABLES: usize = 400;

/// A duel whose players must respond best in each of several cases at once.
pub(super) struct Responses<'a> {
    pub duel: &'a Duel<'a>,
    pub cases: &'a [[Rows; 2]],
    /// By side: the sequences that can matter.
    pub alive: [Vec<bool>; 2],
}

/// One of the other's first sets, in one case.
struct Term {
    case: usize,
    /// The places of that set and of those after it.
    choices: Vec<usize>,
    /// What no plan from there may beat: a variable, or what the other's own plan earns.
    bound: Vec<Rational>,
}

/// The variable of each sequence that may be used. A set with one such action shares its parent's.
struct Layout {
    variables: Vec<Option<usize>>,
    count: usize,
}

impl Layout {
    fn new(side: &Side, allowed: &[bool]) -> Layout {
        let mut layout = Layout {
            variables: vec![None; side.count],
            count: 1,
        };
        layout.variables[0] = Some(0);
        for choice in &side.choices {
            let Some(parent) = layout.variables[choice.parent] else {
                continue;
            };
            let options = || {
                choice
                    .sequences
                    .clone()
                    .filter(|&sequence| allowed[sequence])
            };
            let lone = options().count() == 1;
            for sequence in options() {
                layout.variables[sequence] = Some(if lone { parent } else { layout.count });
                layout.count += usize::from(!lone);
            }
        }
        layout
    }

    fn plans(&self, side: &Side, dimension: usize) -> Polyhedron {
        let mut plans = Polyhedron::new(dimension);
        let zeros = vec![Rational::ZERO; dimension];
        let mut start = zeros.clone();
        start[0] = Rational::ONE;
        plans.equal(&start, &Rational::ONE);
        for choice in &side.choices {
            let Some(parent) = self.variables[choice.parent] else {
                continue;
            };
            let mut flow = zeros.clone();
            self.variables[choice.sequences.clone()]
                .iter()
                .flatten()
                .for_each(|&child| flow[child] = Rational::ONE);
            if flow[parent].is_zero() {
                flow[parent] = -Rational::ONE;
                plans.equal(&flow, &Rational::ZERO);
            }
        }
        for variable in 1..self.count {
            plans.non_negative(variable);
        }
        plans
    }

    /// Adds `weight` times what a sequence of the other earns, as a function of the variables.
    fn add(&self, function: &mut [Rational], row: &[(usize, Rational)], weight: &Rational) {
        for (sequence, payoff) in row {
            if let Some(variable) = self.variables[*sequence] {
                function[variable] += payoff * weight;
            }
        }
    }

    fn plan(&self, point: &[Rational]) -> Vec<Rational> {
        self.variables
            .iter()
            .map(|variable| variable.map_or(Rational::ZERO, |k| point[k].clone()))
            .collect()
    }
}

impl Responses<'_> {
    /// The sequences of `side` that are best against the other's plan, in every case.
    pub fn best_sequences(&self, side: usize, against: &[Rational]) -> Vec<bool> {
        self.cases
            .iter()
            .fold(self.alive[side].clone(), |so_far, rows| {
                let best = self.duel.sides[side]
                    .best_sequences(earnings(&rows[side], against), &self.alive[side]);
                so_far
                    .into_iter()
                    .zip(best)
                    .map(|(before, now)| before && now)
                    .collect()
            })
    }

    /// Every plan of `side` that is a vertex.
    pub fn vertices(&self, side: usize, control: &Control) -> Result<Vec<Vec<Rational>>> {
        self.search(side, &self.alive[side], None, control)
    }

    /// The corners of the set of plans of `side` that make an equilibrium with the other's plan.
    pub fn partners(
        &self,
        side: usize,
        against: &[Rational],
        control: &Control,
    ) -> Result<Vec<Vec<Rational>>> {
        let best = self.best_sequences(side, against);
        // Most vertices fail this test, which is far quicker than a search.
        if self.duel.is_beaten(1 - side, against, &best) {
            return control.check().map(|()| Vec::new());
        }
        self.search(side, &best, Some(against), control)
    }

    fn terms(&self, other: usize, layout: &Layout, against: Option<&[Rational]>) -> Vec<Term> {
        let choices = &self.duel.sides[other].choices;
        let mut groups = Vec::<Vec<usize>>::new();
        let mut group_of = vec![0; self.duel.sides[other].count];
        for (place, choice) in choices.iter().enumerate() {
            let group = if choice.parent == 0 {
                groups.len()
            } else {
                group_of[choice.parent]
            };
            groups.resize(groups.len().max(group + 1), Vec::new());
            groups[group].push(place);
            group_of[choice.sequences.clone()].fill(group);
        }
        let mut terms = Vec::new();
        for (case, rows) in self.cases.iter().enumerate() {
            for group in &groups {
                let sequences = || {
                    group
                        .iter()
                        .flat_map(|&place| choices[place].sequences.clone())
                };
                if sequences()
                    .flat_map(|t| &rows[other][t])
                    .any(|(own, _)| layout.variables[*own].is_some())
                {
                    let mut bound = vec![Rational::ZERO; layout.count];
                    let used = against
                        .iter()
                        .flat_map(|plan| sequences().map(|t| (t, &plan[t])));
                    used.filter(|(_, weight)| !weight.is_zero())
                        .for_each(|(t, weight)| layout.add(&mut bound, &rows[other][t], weight));
                    terms.push(Term {
                        case,
                        choices: group.clone(),
                        bound,
                    });
                }
            }
        }
        if against.is_none() {
            let dimension = layout.count + terms.len();
            for (term, variable) in terms.iter_mut().zip(layout.count..) {
                term.bound.resize(dimension, Rational::ZERO);
                term.bound[variable] = Rational::ONE;
            }
        }
        terms
    }

    /// The term's bound less what the other's pure plan earns there: a function that must not be negative.
    fn cut(
        &self,
        other: usize,
        layout: &Layout,
        term: &Term,
        pick: impl Fn(usize) -> usize,
    ) -> Vec<Rational> {
        let mut cut = term.bound.clone();
        let mut used = vec![0];
        for &place in &term.choices {
            if used
                .binary_search(&self.duel.sides[other].choices[place].parent)
                .is_ok()
            {
                used.push(pick(place));
                layout.add(
                    &mut cut,
                    &self.cases[term.case][other][pick(place)],
                    &-Rational::ONE,
                );
            }
        }
        cut
    }

    fn search(
        &self,
        side: usize,
        allowed: &[bool],
        against: Option<&[Rational]>,
        control: &Control,
    ) -> Result<Vec<Vec<Rational>>> {
        let other = 1 - side;
        let layout = Layout::new(&self.duel.sides[side], allowed);
        if self.duel.sides[side].size(allowed).0 > MAX_SEARCHED_PLANS {
            return Err(Error::Limit(format!(
                "a complete search would start from more than {MAX_SEARCHED_PLANS} pure strategies, which is the limit"
            )));
        } else if layout.count > MAX_VARIABLES {
            return Err(Error::Limit(format!(
                "more than {MAX_VARIABLES} probabilities vary at once in this game's equilibria, which is the limit"
            )));
        }
        let theirs = &self.duel.sides[other];
        let alive = |sequence: usize| self.alive[other][sequence];
        let terms = self.terms(other, &layout, against);
        let mut polyhedron = layout.plans(
            &self.duel.sides[side],
            terms.first().map_or(layout.count, |t| t.bound.len()),
        );
        let mut cuts = IndexSet::new();
        let mut made = 0;
        let usual = theirs.settle(&mut vec![Rational::ZERO; theirs.count], alive);
        for term in &terms {
            for first in theirs.choices[term.choices[0]]
                .sequences
                .clone()
                .filter(|&sequence| alive(sequence))
            {
                let pick = |place: usize| {
                    if place == term.choices[0] {
                        first
                    } else {
                        usual[place]
                    }
                };
                cuts.insert(self.cut(other, &layout, term, pick));
            }
        }
        loop {
            for cut in cuts[made..]
                .iter()
                .filter(|cut| against.is_none() || cut.iter().any(Rational::is_negative))
            {
                polyhedron.at_least(cut, &Rational::ZERO);
            }
            made = cuts.len();
            let vertices = polyhedron.vertices(control)?;
            for (case, terms) in terms
                .chunk_by(|a, b| a.case == b.case)
                .map(|terms| (terms[0].case, terms))
            {
                for vertex in vertices
                    .iter()
                    .filter(|_| terms.iter().any(|term| term.choices.len() > 1))
                {
                    control.check()?;
                    let best = theirs.settle(
                        &mut earnings(&self.cases[case][other], &layout.plan(&vertex.point)),
                        alive,
                    );
                    let tried = terms
                        .iter()
                        .map(|term| self.cut(other, &layout, term, |place| best[place]));
                    cuts.extend(tried.filter(|cut| dot(cut, &vertex.point).is_negative()));
                }
            }
            if made == cuts.len() {
                return Ok(vertices
                    .iter()
                    .map(|vertex| layout.plan(&vertex.point))
                    .collect());
            }
        }
    }
}
