//! The values of some moves at which a test passes, as a cylindrical decomposition: the first move's range is cut into
//! points and stretches, and over each of those the next move's is.
//!
//! A move that is swept goes by its spare variable, which leaves its own free for a deviation.

use super::solver::{History, Solver, extended, substitute};
use super::stretches::Ends;
use crate::set::{Region, Span};
use selten_game::continuous::variable;
use selten_math::Result;
use selten_math::polynomial::Formula;

/// Some moves, after those of a history.
#[derive(Clone, Copy)]
pub(super) struct Moves<'a> {
    /// The start of their stage.
    pub root: usize,
    pub decisions: &'a [usize],
    pub history: &'a History,
}

impl Moves<'_> {
    /// The history in which they have these values.
    pub fn at(&self, values: &[Formula]) -> History {
        extended(self.history, self.decisions, values)
    }

    pub fn variables(&self) -> Vec<Formula> {
        let decisions = self.decisions.iter();
        decisions
            .map(|&own| Formula::variable(variable(own)))
            .collect()
    }
}

/// Without spans it is a point.
#[derive(Clone, PartialEq)]
pub(super) struct Cell {
    /// By move, and then whatever the test has added.
    pub values: Vec<Formula>,
    pub spans: Vec<Span>,
}

/// Given the values of the moves, it gives a list to add to them for each way in which they pass.
pub(super) type Test<'t, 'a> = &'t dyn Fn(&mut Solver<'a>, &[Formula]) -> Result<Vec<Vec<Formula>>>;

/// Given the value of one move, it gives the cells of those after it.
pub(super) type Inner<'t, 'a> = &'t dyn Fn(&mut Solver<'a>, &Formula) -> Result<Vec<Cell>>;

/// Whether a cell is the same set as the edge of another.
pub(super) type Likeness<'t, 'a> = &'t dyn Fn(&mut Solver<'a>, &Cell, &Cell) -> bool;

/// The answer of a [`Test`] that adds nothing.
pub(super) fn passing(passes: bool) -> Vec<Vec<Formula>> {
    vec![Vec::new(); passes.into()]
}

impl Cell {
    pub fn try_map(&self, change: &dyn Fn(&Formula) -> Result<Formula>) -> Result<Cell> {
        let mut spans = Vec::new();
        for span in &self.spans {
            spans.push(Span {
                low: change(&span.low)?,
                high: span.high.as_ref().map(change).transpose()?,
                ..*span
            });
        }
        let values = self.values.iter().map(change).collect::<Result<_>>()?;
        Ok(Cell { values, spans })
    }

    /// What is left if its first span, whose variable is `spare`, shrinks to a point. Nothing at a pole.
    pub fn slice(&self, spare: usize, point: &Formula) -> Option<Cell> {
        let mut slice = self.try_map(&|own| own.substitute(spare, point)).ok()?;
        slice.spans.remove(0);
        Some(slice)
    }

    pub fn is_linear(&self) -> bool {
        let ends = self
            .spans
            .iter()
            .flat_map(|span| span.high.iter().chain([&span.low]));
        let mut formulas = ends.chain(&self.values);
        formulas.all(|own| own.as_multivariate().is_some_and(|own| own.degree() <= 1))
    }

    /// Whether the two differ in their first spans alone.
    fn continues(&self, other: &Cell) -> bool {
        self.values == other.values && self.spans[1..] == other.spans[1..]
    }
}

/// Joins the cells over neighbouring stretches and the points between them, from the lowest up.
struct Seam {
    spare: usize,
    done: Vec<Cell>,
    /// Those over the last stretch.
    open: Vec<Cell>,
}

impl Seam {
    /// Goes over a point, with the cells `here` above it, to the next stretch's.
    fn cross(
        &mut self,
        point: &Formula,
        [mut here, mut next]: [Vec<Cell>; 2],
        is_edge: &mut dyn FnMut(&Cell, &Cell) -> bool,
    ) {
        let spare = self.spare;
        let mut absorbs = |cell: &Cell| {
            let edge = cell.slice(spare, point);
            let place = edge.and_then(|edge| here.iter().position(|own| is_edge(own, &edge)));
            place.map(|place| here.remove(place)).is_some()
        };
        let mut joined = Vec::new();
        for mut cell in std::mem::take(&mut self.open) {
            let is_closed = absorbs(&cell);
            match next
                .iter()
                .position(|own| is_closed && own.continues(&cell))
            {
                Some(place) => {
                    cell.spans[0].high = next.remove(place).spans.swap_remove(0).high;
                    joined.push(cell);
                }
                None => {
                    cell.spans[0].includes[1] = is_closed;
                    self.done.push(cell);
                }
            }
        }
        for cell in &mut next {
            cell.spans[0].includes[0] = absorbs(cell);
        }
        self.done.extend(here);
        joined.extend(next);
        self.open = joined;
    }
}

impl<'a> Solver<'a> {
    /// Where the test passes as the `free` decisions go through their ranges. `values` are in their spare variables.
    pub(super) fn cells(
        &mut self,
        moves: Moves,
        values: &[Formula],
        free: &[usize],
        test: Test<'_, 'a>,
    ) -> Result<Vec<Cell>> {
        self.scope.control.check()?;
        let Some((&decision, inner)) = free.split_first() else {
            let cell = |added: Vec<Formula>| Cell {
                values: [values, &added].concat(),
                spans: Vec::new(),
            };
            return Ok(test(self, values)?.into_iter().map(cell).collect());
        };
        let spare = self.spare(decision);
        let range = self.range(decision, &moves.at(values))?;
        let after = |solver: &mut Solver<'a>, point: &Formula| {
            if *point == Formula::variable(spare) {
                return solver.cells(moves, values, inner, test);
            }
            let there = values.iter().map(|own| own.substitute(spare, point));
            solver.cells(moves, &there.collect::<Result<Vec<_>>>()?, inner, test)
        };
        self.over(decision, range, &after, &|_, cell, edge| cell == edge)
    }

    /// The cells as one decision goes through a range.
    pub(super) fn over(
        &mut self,
        decision: usize,
        range: Ends,
        inner: Inner<'_, 'a>,
        is_edge: Likeness<'_, 'a>,
    ) -> Result<Vec<Cell>> {
        let spare = self.spare(decision);
        let anywhere = Formula::variable(spare);
        let stretches = self.stretches(spare, &range, |solver| inner(solver, &anywhere))?;

        // Each stretch starts at a point, and the range's top comes last.
        let mut steps = Vec::new();
        for stretch in stretches {
            let Ends { low, high } = stretch.ends;
            let mut cells = stretch.found;
            for cell in &mut cells {
                let span = Span {
                    decision,
                    low: low.clone(),
                    high: high.clone(),
                    includes: [false; 2],
                };
                cell.spans.insert(0, span);
            }
            steps.push((low, cells));
        }
        steps.extend(range.high.map(|top| (top, Vec::new())));

        let mut seam = Seam {
            spare,
            done: Vec::new(),
            open: Vec::new(),
        };
        for (point, next) in steps {
            let here = inner(self, &point)?;
            seam.cross(&point, [here, next], &mut |cell, edge| {
                is_edge(self, cell, edge)
            });
        }
        seam.done.extend(seam.open);
        Ok(seam.done)
    }

    /// With each decision's own variable in the place of its spare one.
    pub(super) fn in_own_variables(&self, formula: &Formula) -> Formula {
        let count = self.game.decisions.len();
        formula.renamed(&|k| {
            if k > count && k <= 2 * count {
                k - count
            } else {
                k
            }
        })
    }

    /// Whether the values of the moves lie in a cell, or with `or_edge` on its boundary.
    pub(super) fn lies_in(
        &mut self,
        moves: Moves,
        values: &[Formula],
        cell: &Cell,
        or_edge: bool,
    ) -> Result<bool> {
        let history = moves.at(values);
        let there = |own: &Formula| substitute(&self.in_own_variables(own), &history);
        let spans = Vec::from_iter(cell.spans.iter().map(|span| -> Result<Ends> {
            let low = there(&span.low)?;
            let high = span.high.as_ref().map(there).transpose()?;
            Ok(Ends { low, high })
        }));
        let own_values = Vec::from_iter(cell.values.iter().map(there));

        // The spans come first, since outside them the formulas may be undefined.
        for (span, ends) in cell.spans.iter().zip(spans) {
            let value = substitute(&Formula::variable(variable(span.decision)), &history)?;
            let ends = ends?;
            let orders = [
                self.scope.compare(&ends.low, &value)?,
                self.scope.compare_to_top(&value, &ends)?,
            ];
            for (order, is_included) in orders.into_iter().zip(span.includes) {
                if order.is_gt() || (order.is_eq() && !is_included && !or_edge) {
                    return Ok(false);
                }
            }
        }
        let own_values = own_values.into_iter().collect::<Result<Vec<_>>>()?;
        self.scope.are_equal(&own_values, values)
    }

    /// A cell whose values are those of these decisions, in the game's own variables.
    pub(super) fn region(&self, decisions: &[usize], cell: &Cell) -> Result<Region> {
        let count = self.game.decisions.len();
        let Cell { values, spans } =
            cell.try_map(&|own| Ok(own.renamed(&|k| if k > count { k - count } else { k })))?;
        let mut choices = Vec::from_iter(decisions.iter().copied().zip(values));
        choices.retain(|(decision, _)| spans.iter().all(|span| span.decision != *decision));
        Ok(Region {
            choices,
            spans,
            constants: self.scope.constants(),
        })
    }
}
