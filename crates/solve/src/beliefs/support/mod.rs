//! Finding beliefs that make a profile an equilibrium, or showing that there are none.
//!
//! The beliefs that make a strategy optimal at a set form a polytope. Bayes' rule carries a belief to later sets
//! linearly, so one linear program settles a set and all that inherit from it. Consistency is in `trembles`.

mod products;
mod trembles;

use super::region::{Mix, Region, certain};
use selten_game::tree::Tree;
use selten_math::linear::dot;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational, Result};
use selten_verify::Tolerance;
use selten_verify::beliefs::{Arrival, Belief, Concept, Fault, Flaw, ProfileAnalysis, normalised};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// With the beliefs, by set.
    Holds(Vec<Belief>),
    Fails(Fault),
    /// The search for consistent beliefs at this set reached its limit.
    Undecided(usize),
}

impl Verdict {
    pub fn holds(&self) -> bool {
        matches!(self, Verdict::Holds(_))
    }
}

/// Whether some beliefs make the profile an equilibrium of a game with perfect recall.
pub fn support(
    tree: &Tree,
    profile: &[Rational],
    concept: Concept,
    control: &Control,
) -> Result<Verdict> {
    verify(
        tree,
        profile,
        vec![None; tree.infoset_count()],
        concept,
        &Tolerance::EXACT,
        control,
    )
}

/// The same where beliefs are `given` at some sets, and gains up to `tolerance` do not count.
pub fn verify(
    tree: &Tree,
    profile: &[Rational],
    given: Vec<Option<Belief>>,
    concept: Concept,
    tolerance: &Tolerance,
    control: &Control,
) -> Result<Verdict> {
    let outlook = &ProfileAnalysis::new(tree, profile, concept, control)?;
    let mut search = Search {
        outlook,
        beliefs: given,
        tolerance,
        control,
    };
    if let Some(fault) = search.settle_forced()? {
        return Ok(Verdict::Fails(fault));
    }
    let forced = search.beliefs.clone();
    let mut heirs = vec![Vec::new(); tree.infoset_count()];
    for arrival in outlook.arrivals.iter().flatten() {
        arrival
            .link
            .iter()
            .for_each(|link| heirs[link.from].push(arrival));
    }
    for arrival in outlook.arrivals.iter().flatten() {
        if search.beliefs[arrival.infoset].is_none() && !search.choose(arrival, &heirs)? {
            return Ok(Verdict::Fails(Fault {
                infoset: arrival.infoset,
                flaw: Flaw::Beliefs,
            }));
        }
    }
    if concept == Concept::Sequential {
        return trembles::consistent_beliefs(outlook, &forced, tolerance, control);
    }
    Ok(Verdict::Holds(
        search.beliefs.into_iter().flatten().collect(),
    ))
}

/// The corners of the beliefs at one set that Bayes' rule allows there and at which no other action does better.
pub fn belief_corners(
    outlook: &ProfileAnalysis,
    arrival: &Arrival,
    control: &Control,
) -> Result<Vec<Mix>> {
    let groups: Vec<Belief> = arrival
        .groups
        .iter()
        .filter_map(|group| normalised(&arrival.weights_of(group)))
        .collect();
    let mut region = Region::origin().times(groups.len(), &Vec::from_iter(0..groups.len()));
    for change in outlook.single_changes(arrival.infoset) {
        let losses: Vec<Rational> = groups
            .iter()
            .map(|group| -dot(group, &change.gains))
            .collect();
        region.cut(|point| dot(&point[0], &losses), control)?;
    }
    Ok(region
        .corners()
        .map(|point| combine(&groups, &point[0]).into())
        .collect())
}

fn combine(vectors: &[impl AsRef<[Rational]>], shares: &[Rational]) -> Vec<Rational> {
    let entry = |place: usize| {
        vectors
            .iter()
            .zip(shares)
            .map(|(vector, share)| share * &vector.as_ref()[place])
            .sum()
    };
    (0..vectors[0].as_ref().len()).map(entry).collect()
}

struct Search<'a> {
    outlook: &'a ProfileAnalysis<'a>,
    beliefs: Vec<Option<Belief>>,
    tolerance: &'a Tolerance,
    control: &'a Control,
}

impl Search<'_> {
    /// Fills in the beliefs that Bayes' rule or the given ones decide, and checks all that is then known.
    fn settle_forced(&mut self) -> Result<Option<Fault>> {
        let sure = certain(1, 0);
        for (infoset, arrival) in self.outlook.arrivals.iter().enumerate() {
            self.control.check()?;
            let Some(arrival) = arrival else {
                self.beliefs[infoset] = Some(sure.clone());
                continue;
            };
            let inherited = arrival
                .link
                .as_ref()
                .and_then(|link| normalised(&link.carry(self.beliefs[link.from].as_ref()?)));
            let belief = self.beliefs[infoset]
                .take()
                .or_else(|| arrival.forced())
                .or_else(|| inherited.clone());
            if let Some(flaw) = belief
                .as_ref()
                .and_then(|belief| arrival.flaw(belief, inherited))
            {
                return Ok(Some(Fault { infoset, flaw }));
            }
            self.beliefs[infoset] = belief;
        }
        for (infoset, belief) in self.beliefs.iter().enumerate().rev() {
            self.control.check()?;
            if let Some(flaw) = belief
                .as_ref()
                .and_then(|b| self.outlook.irrationality(infoset, b, self.tolerance))
            {
                return Ok(Some(Fault { infoset, flaw }));
            }
        }
        Ok(None)
    }

    /// Chooses the belief at a free set, and with it those that it carries over to.
    fn choose(&mut self, root: &Arrival, heirs: &[Vec<&Arrival>]) -> Result<bool> {
        // For each set: what one unit of each of the root's groups puts on its nodes.
        let mut line = vec![(
            root,
            root.groups
                .iter()
                .map(|group| root.weights_of(group))
                .collect::<Vec<_>>(),
        )];
        let mut next = 0;
        while let Some((arrival, images)) = line.get(next).cloned() {
            for &heir in &heirs[arrival.infoset] {
                line.extend(
                    heir.link
                        .iter()
                        .map(|link| (heir, images.iter().map(|image| link.carry(image)).collect())),
                );
            }
            next += 1;
        }
        let mut program = Program::new();
        let shares = program.variables(root.groups.len());
        program.constrain(
            shares.clone().map(|share| (share, Rational::ONE)),
            Relation::Equal,
            Rational::ONE,
        );
        let row = |images: &[Vec<Rational>], form: &[Rational]| -> Vec<(usize, Rational)> {
            images
                .iter()
                .map(|image| dot(image, form))
                .enumerate()
                .collect()
        };
        for (arrival, images) in &line[1..] {
            for form in self.equations(arrival) {
                program.constrain(row(images, &form), Relation::Equal, Rational::ZERO);
            }
        }
        // Start from even shares, and add only the deviations that the belief so far makes tempting.
        let mut point = vec![Rational::ONE; shares.len()];
        let mut solved = line.len() == 1;
        loop {
            let beliefs: Vec<Option<Belief>> = line
                .iter()
                .map(|(_, images)| normalised(&combine(images, &point)))
                .collect();
            for ((arrival, images), belief) in line.iter().zip(&beliefs) {
                let Some(belief) = belief else { continue };
                let gains = self
                    .outlook
                    .best_continuation(arrival.infoset, belief)
                    .gains;
                let allowed = self
                    .tolerance
                    .allowed(self.outlook.tree.mover(arrival.infoset));
                let excess: Vec<Rational> = gains.iter().map(|gain| gain - &allowed).collect();
                if dot(&excess, belief).is_positive() {
                    program.constrain(row(images, &excess), Relation::AtMost, Rational::ZERO);
                    solved = false;
                }
            }
            if solved {
                let held = line
                    .iter()
                    .zip(beliefs)
                    .filter(|(_, belief)| belief.is_some());
                held.for_each(|((arrival, _), belief)| self.beliefs[arrival.infoset] = belief);
                return Ok(true);
            }
            let Some(better) = program.feasible_point(self.control)? else {
                return Ok(false);
            };
            point = better;
            solved = true;
        }
    }

    /// The linear forms that vanish on the weights that a set may inherit.
    fn equations(&self, arrival: &Arrival) -> Vec<Vec<Rational>> {
        let size = arrival.weights.len();
        let (groups, weights) = match &self.beliefs[arrival.infoset] {
            Some(belief) => (&vec![super::region::support(belief)], &belief[..]),
            None => (&arrival.groups, &arrival.weights[..]),
        };
        let mut forms: Vec<Vec<Rational>> = (0..size)
            .map(|place| certain(size, place).to_vec())
            .collect();
        for group in groups {
            group
                .iter()
                .for_each(|&place| forms[place][group[0]] -= &weights[place] / &weights[group[0]]);
        }
        forms
    }
}
