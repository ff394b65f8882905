//! The realization plans that can be corners of a set of equilibria.
//!
//! What the other player gets from a best response is a convex function of one's plan, and extreme equilibria are
//! pairs of vertices of the two functions' graphs (Avis, Rosenberg, Savani and von Stengel, 2010). The function is a
//! sum over the other's first sets of a maximum over the pure plans from there. Those may be exponentially many, so a
//! plan joins the description only once a vertex shows that it is needed.

use indexmap::IndexSet;

use super::treeplex::Treeplex;
use super::two_player::{Rows, TwoPlayerForm, earnings};
use selten_math::linear::dot;
use selten_math::polytope::{Corner, Polyhedron};
use selten_math::{Control, Error, Rational, Result};

/// The most pure plans that a search for corners may start from, once dominated actions are gone.
const MAX_SEARCHED_PLANS: f64 = 50_000.0;

/// The most probabilities that may vary at once in a search for corners.
const MAX_VARIABLES: usize = 400;

/// A game whose two players must respond best in each of several cases at once.
pub(super) struct Responses<'a> {
    pub game: &'a TwoPlayerForm<'a>,
    pub cases: &'a [[Rows; 2]],
    /// By side: the sequences that can matter.
    pub alive: [Vec<bool>; 2],
}

impl<'a> Responses<'a> {
    /// The one case of the game itself, without its dominated actions.
    pub fn undominated(game: &'a TwoPlayerForm, control: &Control) -> Result<Responses<'a>> {
        Ok(Responses {
            game,
            cases: std::slice::from_ref(&game.rows),
            alive: game.undominated(control)?,
        })
    }
    /// The sequences of `side` that are best against the other's plan, in every case.
    pub fn best_sequences(&self, side: usize, against: &[Rational]) -> Vec<bool> {
        let mut always = self.alive[side].clone();
        for rows in self.cases {
            let earned = earnings(&rows[side], against);
            let best = self.game.sides[side].best_sequences(earned, &self.alive[side]);
            for (always, now) in always.iter_mut().zip(best) {
                *always &= now;
            }
        }
        always
    }

    /// Every plan of `side` that is a vertex.
    pub fn vertices(&self, side: usize, control: &Control) -> Result<Vec<Vec<Rational>>> {
        ResponsePolyhedron::new(self, side, &self.alive[side], None)?.vertices(control)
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
        if self.game.uses_dominated(1 - side, against, &best) {
            control.check()?;
            return Ok(Vec::new());
        }
        ResponsePolyhedron::new(self, side, &best, Some(against))?.vertices(control)
    }
}

/// The variables of a plan that uses only some sequences.
struct Variables {
    /// By sequence, for those that may be used. A set with one such action shares its parent's.
    of_sequence: Vec<Option<usize>>,
    count: usize,
}

impl Variables {
    fn new(side: &Treeplex, allowed: &[bool]) -> Variables {
        let mut of_sequence = vec![None; side.count];
        of_sequence[0] = Some(0);
        let mut count = 1;
        for choice in &side.choices {
            let Some(parent) = of_sequence[choice.parent] else {
                continue;
            };
            let is_forced = choice.among(allowed).count() == 1;
            for sequence in choice.among(allowed) {
                if is_forced {
                    of_sequence[sequence] = Some(parent);
                } else {
                    of_sequence[sequence] = Some(count);
                    count += 1;
                }
            }
        }
        Variables { of_sequence, count }
    }

    /// The points whose first coordinates are a realization plan.
    fn plans(&self, side: &Treeplex, dimension: usize) -> Polyhedron {
        let mut plans = Polyhedron::new(dimension);
        let zeros = vec![Rational::ZERO; dimension];
        let mut start = zeros.clone();
        start[0] = Rational::ONE;
        plans.equal(&start, &Rational::ONE);

        // A set's weights add up to its parent's. One that shares its parent's variable needs no equation.
        for choice in &side.choices {
            let Some(parent) = self.of_sequence[choice.parent] else {
                continue;
            };
            let mut flow = zeros.clone();
            for &child in self.of_sequence[choice.sequences.clone()].iter().flatten() {
                flow[child] = Rational::ONE;
            }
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

    /// Whether what a sequence of the other earns depends on the variables.
    fn affect(&self, row: &[(usize, Rational)]) -> bool {
        row.iter().any(|(own, _)| self.of_sequence[*own].is_some())
    }

    /// Adds `weight` times what a sequence of the other earns, as a function of the variables.
    fn add(&self, function: &mut [Rational], row: &[(usize, Rational)], weight: &Rational) {
        for (sequence, payoff) in row {
            if let Some(variable) = self.of_sequence[*sequence] {
                function[variable] += payoff * weight;
            }
        }
    }

    fn plan(&self, point: &[Rational]) -> Vec<Rational> {
        self.of_sequence
            .iter()
            .map(|variable| variable.map_or(Rational::ZERO, |own| point[own].clone()))
            .collect()
    }
}

/// What the other gets from one of its first sets on, in one case: one term of the sum.
struct Term {
    case: usize,
    /// The places of that set and of those after it.
    choices: Vec<usize>,
    /// What no plan from there may beat: a variable, or what the other's own plan earns.
    bound: Vec<Rational>,
}

/// One side's plans, with bounds on what the other's best responses earn.
struct ResponsePolyhedron<'a> {
    responses: &'a Responses<'a>,
    side: usize,
    variables: Variables,
    /// In the order of the cases.
    terms: Vec<Term>,
    /// The bounds are what a given plan earns, and no variables of their own.
    is_face: bool,
}

/// The places of a side's sets, grouped by the first set that they follow.
fn by_first_set(side: &Treeplex) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut group_of = vec![0; side.count];
    for (place, choice) in side.choices.iter().enumerate() {
        let group = if choice.parent == 0 {
            groups.push(Vec::new());
            groups.len() - 1
        } else {
            group_of[choice.parent]
        };
        groups[group].push(place);
        group_of[choice.sequences.clone()].fill(group);
    }
    groups
}

impl<'a> ResponsePolyhedron<'a> {
    /// For the plans among the `allowed` sequences; with `against`, only for those to which that plan responds best.
    fn new(
        responses: &'a Responses<'a>,
        side: usize,
        allowed: &[bool],
        against: Option<&[Rational]>,
    ) -> Result<ResponsePolyhedron<'a>> {
        let own = &responses.game.sides[side];
        if own.size(allowed).0 > MAX_SEARCHED_PLANS {
            return Err(Error::Limit(format!(
                "a complete search would start from more than {MAX_SEARCHED_PLANS} pure strategies, which is the limit"
            )));
        }
        let variables = Variables::new(own, allowed);
        if variables.count > MAX_VARIABLES {
            return Err(Error::Limit(format!(
                "more than {MAX_VARIABLES} probabilities vary at once in this game's equilibria, which is the limit"
            )));
        }

        // A first set whose earnings do not depend on these plans needs no term.
        let theirs = &responses.game.sides[1 - side];
        let groups = by_first_set(theirs);
        let mut terms = Vec::new();
        for (case, rows) in responses.cases.iter().enumerate() {
            let rows = &rows[1 - side];
            for group in &groups {
                let sequences = group
                    .iter()
                    .flat_map(|&set| theirs.choices[set].sequences.clone());
                if !sequences
                    .clone()
                    .any(|other| variables.affect(&rows[other]))
                {
                    continue;
                }
                let mut bound = vec![Rational::ZERO; variables.count];
                let played = sequences.filter_map(|other| Some((other, &against?[other])));
                for (other, weight) in played.filter(|(_, weight)| !weight.is_zero()) {
                    variables.add(&mut bound, &rows[other], weight);
                }
                terms.push(Term {
                    case,
                    choices: group.clone(),
                    bound,
                });
            }
        }

        // Without a plan to compare with, each bound is one more coordinate.
        if against.is_none() {
            let dimension = variables.count + terms.len();
            for (term, variable) in terms.iter_mut().zip(variables.count..) {
                term.bound.resize(dimension, Rational::ZERO);
                term.bound[variable] = Rational::ONE;
            }
        }
        Ok(ResponsePolyhedron {
            responses,
            side,
            variables,
            terms,
            is_face: against.is_some(),
        })
    }

    fn theirs(&self) -> &Treeplex {
        &self.responses.game.sides[1 - self.side]
    }

    /// The plans at its vertices.
    fn vertices(&self, control: &Control) -> Result<Vec<Vec<Rational>>> {
        let dimension = match self.terms.first() {
            Some(term) => term.bound.len(),
            None => self.variables.count,
        };
        let own = &self.responses.game.sides[self.side];
        let mut polyhedron = self.variables.plans(own, dimension);

        // Add cuts until every vertex of the description so far meets all that are left out.
        let mut cuts = self.first_cuts();
        let mut made = 0;
        loop {
            for cut in &cuts[made..] {
                // On a face every coordinate is a weight, so only a negative entry can make a cut bind.
                if !self.is_face || cut.iter().any(Rational::is_negative) {
                    polyhedron.at_least(cut, &Rational::ZERO);
                }
            }
            made = cuts.len();
            let vertices = polyhedron.vertices(control)?;
            self.add_broken_cuts(&vertices, &mut cuts, control)?;
            if made == cuts.len() {
                let plans = vertices.iter().map(|own| self.variables.plan(&own.point));
                return Ok(plans.collect());
            }
        }
    }

    /// One for each action at each first set, with the first actions after it.
    fn first_cuts(&self) -> IndexSet<Vec<Rational>> {
        let alive = &self.responses.alive[1 - self.side];
        let mut picks = self.theirs().first_alive(alive);
        let mut cuts = IndexSet::new();
        for term in &self.terms {
            let first = term.choices[0];
            for sequence in self.theirs().choices[first].among(alive) {
                picks[first] = sequence;
                cuts.insert(self.cut(term, &picks));
            }
        }
        cuts
    }

    /// Adds the cuts of the other's best responses to some vertices, where they cut those vertices off.
    fn add_broken_cuts(
        &self,
        vertices: &[Corner],
        cuts: &mut IndexSet<Vec<Rational>>,
        control: &Control,
    ) -> Result<()> {
        let other = 1 - self.side;
        let alive = &self.responses.alive[other];
        for terms in self.terms.chunk_by(|a, b| a.case == b.case) {
            // A first set with nothing after it has had all its cuts from the start.
            if terms.iter().all(|term| term.choices.len() == 1) {
                continue;
            }
            let rows = &self.responses.cases[terms[0].case][other];
            for vertex in vertices {
                control.check()?;
                let mut earned = earnings(rows, &self.variables.plan(&vertex.point));
                let best = self
                    .theirs()
                    .maximise(&mut earned, |sequence| alive[sequence]);
                let tried = terms.iter().map(|term| self.cut(term, &best));
                cuts.extend(tried.filter(|cut| dot(cut, &vertex.point).is_negative()));
            }
        }
        Ok(())
    }

    /// The term's bound less what the other's pure plan earns there: a function that must not be negative.
    fn cut(&self, term: &Term, picks: &[usize]) -> Vec<Rational> {
        let rows = &self.responses.cases[term.case][1 - self.side];
        let mut cut = term.bound.clone();
        let mut used = vec![0];
        for &place in &term.choices {
            let parent = self.theirs().choices[place].parent;
            if used.binary_search(&parent).is_ok() {
                used.push(picks[place]);
                self.variables
                    .add(&mut cut, &rows[picks[place]], &-Rational::ONE);
            }
        }
        cut
    }
}
