//! Finding beliefs that follow Bayes' rule and make a profile sequentially rational.
//!
//! The beliefs that make a strategy optimal at a set form a polytope. Bayes' rule carries a belief to later sets
//! linearly, so one linear program decides a set and all that inherit from it.

use super::{Implications, Inference};
use crate::beliefs::region::{certain, combination, support};
use selten_math::linear::{dot, normalised};
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational, Result};
use selten_verify::Tolerance;
use selten_verify::beliefs::Belief;

pub(super) struct BeliefChooser<'a> {
    pub implied: &'a Implications<'a>,
    /// By set, as far as they are known.
    pub beliefs: Vec<Option<Belief>>,
    pub tolerance: &'a Tolerance,
    pub control: &'a Control,
}

/// A set whose belief is a linear function of the shares of a free set's groups.
struct Dependent<'a> {
    inference: &'a Inference,
    /// By group of the free set: the weights that one unit of it puts on this set's nodes.
    images: Vec<Vec<Rational>>,
}

impl Dependent<'_> {
    /// Nothing if these shares never lead here.
    fn belief(&self, shares: &[Rational]) -> Option<Belief> {
        normalised(&combination(&self.images, shares))
    }

    /// A linear form in the weights of this set's nodes, as one in the shares.
    fn in_shares(&self, form: &[Rational]) -> impl Iterator<Item = (usize, Rational)> {
        self.images.iter().map(|image| dot(image, form)).enumerate()
    }
}

impl BeliefChooser<'_> {
    /// Fills in the beliefs that the strategies or the given ones decide. Returns a set at which they will not do.
    pub fn fill_forced(&mut self) -> Result<Option<usize>> {
        // A set inherits only from earlier ones, so one pass is enough.
        let sure = certain(1, 0);
        for (infoset, inference) in self.implied.inferences.iter().enumerate() {
            self.control.check()?;
            let Some(inference) = inference else {
                self.beliefs[infoset] = Some(sure.clone());
                continue;
            };
            let stated = self.beliefs[infoset].take().or_else(|| inference.forced());
            self.beliefs[infoset] = match (stated, self.inherited(inference)) {
                (Some(stated), Some(inherited)) if stated != inherited => return Ok(Some(infoset)),
                (None, Some(inherited)) if !inference.admits(&inherited) => {
                    return Ok(Some(infoset));
                }
                (stated, inherited) => stated.or(inherited),
            };
        }

        // Backwards, so that the set that is blamed is the one whose own choice is wrong.
        for (infoset, belief) in self.beliefs.iter().enumerate().rev() {
            self.control.check()?;
            if let Some(belief) = belief
                && self.tempting_deviation(infoset, belief).is_some()
            {
                return Ok(Some(infoset));
            }
        }
        Ok(None)
    }

    fn inherited(&self, inference: &Inference) -> Option<Belief> {
        let link = inference.link.as_ref()?;
        normalised(&link.carry(self.beliefs[link.from].as_ref()?))
    }

    /// By node: what the best deviation gains beyond the tolerance, if that is positive by this belief.
    fn tempting_deviation(&self, infoset: usize, belief: &[Rational]) -> Option<Vec<Rational>> {
        let allowed = self.tolerance.allowed(self.implied.tree.mover(infoset));
        let gains = self.implied.best_gains(infoset, belief);
        if dot(&gains, belief) <= allowed {
            return None;
        }
        Some(gains.into_iter().map(|gain| gain - &allowed).collect())
    }

    /// Chooses all the other beliefs. Returns a set at which none will do.
    pub fn choose_free(&mut self) -> Result<Option<usize>> {
        let inferences = &self.implied.inferences;
        let mut heirs = vec![Vec::new(); inferences.len()];
        for inference in inferences.iter().flatten() {
            if let Some(link) = &inference.link {
                heirs[link.from].push(inference);
            }
        }
        for inference in inferences.iter().flatten() {
            let is_free = self.beliefs[inference.infoset].is_none();
            if is_free && !self.choose(&dependents(inference, &heirs))? {
                return Ok(Some(inference.infoset));
            }
        }
        Ok(None)
    }

    /// Chooses the belief at a free set, which is the first of these, and with it the beliefs at the others.
    fn choose(&mut self, sets: &[Dependent]) -> Result<bool> {
        // The shares add up to 1, and what each later set inherits must follow Bayes' rule there too.
        let mut program = Program::new();
        let variables = program.variables(sets[0].images.len());
        let total = variables.clone().map(|share| (share, Rational::ONE));
        program.constrain(total, Relation::Equal, Rational::ONE);
        for heir in &sets[1..] {
            for form in self.equations(heir.inference) {
                program.constrain(heir.in_shares(&form), Relation::Equal, Rational::ZERO);
            }
        }

        // Cutting planes: start from even shares, and add only the deviations that the beliefs so far make tempting.
        let mut shares = vec![Rational::ONE; variables.len()];
        let mut is_feasible = sets.len() == 1;
        let beliefs = loop {
            let beliefs: Vec<_> = sets.iter().map(|set| set.belief(&shares)).collect();
            for (set, belief) in sets.iter().zip(&beliefs) {
                if let Some(belief) = belief
                    && let Some(excess) = self.tempting_deviation(set.inference.infoset, belief)
                {
                    program.constrain(set.in_shares(&excess), Relation::AtMost, Rational::ZERO);
                    is_feasible = false;
                }
            }
            if is_feasible {
                break beliefs;
            }
            let Some(better) = program.feasible_point(self.control)? else {
                return Ok(false);
            };
            shares = better;
            is_feasible = true;
        };

        // A set that these shares never lead to stays free.
        for (set, belief) in sets.iter().zip(beliefs) {
            if belief.is_some() {
                self.beliefs[set.inference.infoset] = belief;
            }
        }
        Ok(true)
    }

    /// The linear forms that vanish on the weights that a set may inherit.
    fn equations(&self, inference: &Inference) -> Vec<Vec<Rational>> {
        let (groups, weights) = match &self.beliefs[inference.infoset] {
            Some(belief) => (&vec![support(belief)], &belief[..]),
            None => (&inference.groups, &inference.weights[..]),
        };

        // A node outside the groups has weight 0, and any other keeps its ratio to the first of its group.
        let size = weights.len();
        let mut forms = Vec::from_iter((0..size).map(|place| certain(size, place).to_vec()));
        for group in groups {
            for &place in group {
                forms[place][group[0]] -= &weights[place] / &weights[group[0]];
            }
        }
        forms
    }
}

/// A free set, and then all that inherit from it, directly or not. `heirs` are by set.
fn dependents<'a>(free: &'a Inference, heirs: &[Vec<&'a Inference>]) -> Vec<Dependent<'a>> {
    let images = free.groups.iter().map(|group| free.weights_of(group));
    let mut sets = vec![Dependent {
        inference: free,
        images: images.collect(),
    }];
    let mut next = 0;
    while next < sets.len() {
        for &heir in &heirs[sets[next].inference.infoset] {
            let link = heir.link.as_ref().expect("an heir has a link");
            let images = sets[next].images.iter().map(|image| link.carry(image));
            sets.push(Dependent {
                inference: heir,
                images: images.collect(),
            });
        }
        next += 1;
    }
    sets
}
