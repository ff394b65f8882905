//! The best extensive-form correlated equilibrium (von Stengel and Forges, 2008).
//!
//! The unknowns are the probabilities of the profiles of reduced plans. A player who disobeys gets no more advice, and
//! then faces a decision problem in sequence form. Its dual bounds what any continuation can earn, with one more unknown
//! for each later information set, so the deviations are never listed (Dudík and Gordon, 2009).

use crate::table::MAX_INCENTIVE_TERMS;
use selten_game::Table;
use selten_game::tree::{Plan, SequenceForm, Tree};
use selten_math::linear::dot;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::Checked;
use selten_verify::mediated::{Mediated, check_extensive};

type Terms = Vec<(usize, Rational)>;

/// The cells of the reduced strategic form that are drawn, with their probabilities, and what that comes to.
pub type Correlation = (Vec<(usize, Rational)>, Checked<Mediated>);

/// The one that maximises the sum of the payoffs, each times its player's weight. `table` has the `plans` as its actions.
pub fn best_extensive_correlated(
    tree: &Tree,
    table: &Table,
    plans: &[Vec<Plan>],
    weights: &[Rational],
    control: &Control,
) -> Result<Correlation> {
    let form = SequenceForm::new(tree, control)?;
    let sequences = (0..plans.len()).map(|player| form.sequence_count(player));
    if table.cells().saturating_mul(sequences.sum()) > MAX_INCENTIVE_TERMS {
        return Err(too_many_terms());
    }
    let uses = Vec::from_iter(plans.iter().enumerate().map(|(player, own)| {
        own.iter()
            .map(|plan| sequences_of(tree, &form, player, plan))
            .collect::<Vec<_>>()
    }));

    let mut program = Program::new();
    let cells = program.variables(table.cells());
    program.constrain(
        cells.clone().map(|cell| (cell, Rational::ONE)),
        Relation::Equal,
        Rational::ONE,
    );
    let mut terms = 0;
    for player in 0..plans.len() {
        let obedience = Obedience::new(&form, table, &uses, player, control)?;
        for &infoset in form.infosets(player) {
            for advised in form.sequences(infoset) {
                control.check()?;
                terms += obedience.constrain(&mut program, infoset, advised);
                if terms > MAX_INCENTIVE_TERMS {
                    return Err(too_many_terms());
                }
            }
        }
    }

    let worth = cells
        .clone()
        .map(|cell| (cell, dot(weights, &table.payoffs_at(cell))));
    let optimum = program.maximize(worth, control)?.certain()?;
    let distribution = Vec::from_iter(
        cells
            .zip(optimum.primal)
            .filter(|(_, odds)| !odds.is_zero()),
    );
    let checked = check_extensive(tree, &drawn_plans(table, plans, &distribution), control)?;
    Ok((distribution, checked))
}

/// A distribution over cells, as one over the plans in them.
pub fn drawn_plans<'a>(
    table: &Table,
    plans: &'a [Vec<Plan>],
    distribution: &[(usize, Rational)],
) -> Vec<(Vec<&'a Plan>, Rational)> {
    let in_cell = |cell| {
        plans
            .iter()
            .zip(table.actions_at(cell))
            .map(|(own, action)| &own[action])
            .collect()
    };
    distribution
        .iter()
        .map(|(cell, odds)| (in_cell(*cell), odds.clone()))
        .collect()
}

fn too_many_terms() -> Error {
    Error::Limit(format!(
        "the conditions for obedience in this game have more than {MAX_INCENTIVE_TERMS} terms, which is the limit"
    ))
}

/// By sequence: whether the plan makes all its moves.
fn sequences_of(tree: &Tree, form: &SequenceForm, player: usize, plan: &Plan) -> Vec<bool> {
    let mut is_used = vec![false; form.sequence_count(player)];
    is_used[0] = true;
    for (infoset, action) in tree.infosets_of(player).zip(plan) {
        if let Some(action) = action {
            is_used[form.sequences(infoset).start + action] = true;
        }
    }
    is_used
}

/// One player's part of the constraints.
struct Obedience<'a> {
    form: &'a SequenceForm,
    /// By plan, by sequence.
    uses: &'a [Vec<bool>],
    stride: usize,
    /// By sequence: the player's sets that come next after it.
    next_sets: Vec<Vec<usize>>,
    /// By sequence: what the plays that end with it pay, in each cell of the player's first plan.
    earnings: Vec<Terms>,
}

impl<'a> Obedience<'a> {
    fn new(
        form: &'a SequenceForm,
        table: &Table,
        uses: &'a [Vec<Vec<bool>>],
        player: usize,
        control: &Control,
    ) -> Result<Obedience<'a>> {
        let mut next_sets = vec![Vec::new(); form.sequence_count(player)];
        for &infoset in form.infosets(player) {
            next_sets[form.parent(infoset)].push(infoset);
        }

        let mut earnings = vec![Terms::new(); next_sets.len()];
        for cell in table.against(player) {
            control.check()?;
            let plans = table.actions_at(cell);
            for (sequences, payoffs) in form.entries() {
                let mut others = (0..plans.len()).filter(|&other| other != player);
                if others.all(|other| uses[other][plans[other]][sequences[other] as usize]) {
                    earnings[sequences[player] as usize].push((cell, payoffs[player].clone()));
                }
            }
        }
        Ok(Obedience {
            form,
            uses: &uses[player],
            stride: table.stride(player),
            next_sets,
            earnings,
        })
    }

    /// Adds that the player gains nothing by leaving this advice at its set. Returns the number of terms.
    fn constrain(&self, program: &mut Program, infoset: usize, advised: usize) -> usize {
        let plans = Vec::from_iter((0..self.uses.len()).filter(|&plan| self.uses[plan][advised]));
        let mut count = 0;

        // Each set's unknown is at least what any action there earns, with the best after it.
        let best = program.free_variable();
        let mut obeying = Terms::new();
        let mut pending = vec![(infoset, best)];
        while let Some((infoset, worth)) = pending.pop() {
            for sequence in self.form.sequences(infoset) {
                let mut terms = self.earned(sequence, plans.iter().copied());
                for &later in &self.next_sets[sequence] {
                    let after = program.free_variable();
                    terms.push((after, Rational::ONE));
                    pending.push((later, after));
                }
                terms.push((worth, -Rational::ONE));
                count += terms.len();
                program.constrain(terms, Relation::AtMost, Rational::ZERO);
                obeying.extend(
                    self.earned(
                        sequence,
                        plans
                            .iter()
                            .copied()
                            .filter(|&plan| self.uses[plan][sequence]),
                    ),
                );
            }
        }

        obeying.push((best, -Rational::ONE));
        count += obeying.len();
        program.constrain(obeying, Relation::AtLeast, Rational::ZERO);
        count
    }

    /// What a sequence earns in the cells in which one of these plans is drawn for the player.
    fn earned(&self, sequence: usize, plans: impl Iterator<Item = usize>) -> Terms {
        let in_cells = |plan: usize| {
            self.earnings[sequence]
                .iter()
                .map(move |(cell, paid)| (cell + plan * self.stride, paid.clone()))
        };
        plans.flat_map(in_cells).collect()
    }
}
