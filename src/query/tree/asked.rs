//! The kind of equilibrium that a call asks for in a tree, and whether a profile is of that kind.

use super::profiles::{Need, behaviour, own_reach};
use crate::diagnostic::SourceResult;
use crate::query::common::profile::{Choices, Profile, is_same_but_for_rounding};
use crate::runtime::call::{Call, rounded};
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::Value;
use selten_game::tree::{SequenceForm, Tree};
use selten_math::{Control, Error, Rational, Result};
use selten_solve::beliefs::{Refinement, Request};
use selten_solve::tree::{Admissibility, Keep};
use selten_verify::Tolerance;
use selten_verify::tree::{Concept, deviation_beyond};

/// Each with its word, and its name in a sentence.
const REFINEMENTS: [(Refinement, &str, &str); 3] = [
    (Refinement::Perfect, "perfect", "trembling-hand perfect"),
    (Refinement::QuasiPerfect, "quasi_perfect", "quasi-perfect"),
    (Refinement::Proper, "proper", "proper"),
];

/// A kind of equilibrium, and the words that narrow it.
#[derive(Clone, Copy)]
pub struct Asked {
    pub concept: Concept,
    pub refinement: Option<Refinement>,
    pub one: bool,
    pub pure: bool,
    pub symmetric: bool,
    pub undominated: bool,
    pub outcomes: bool,
}

impl Asked {
    pub fn new(call: &Call) -> Asked {
        let refinement = REFINEMENTS
            .iter()
            .find(|(_, word, _)| call.has(word))
            .map(|own| own.0);
        let concept = if let Some(refinement) = refinement {
            refinement.implied()
        } else if call.has("ex_post") {
            Concept::ExPost
        } else if call.query.name == "spe" || call.has("spe") {
            Concept::SubgamePerfect
        } else if call.query.name == "bne" || call.has("bne") {
            Concept::BayesNash
        } else {
            Concept::Nash
        };
        Asked {
            concept,
            refinement,
            one: call.has("one"),
            pure: call.has("pure"),
            symmetric: call.has("symmetric"),
            undominated: call.has("undominated"),
            outcomes: call.has("outcomes"),
        }
    }

    /// `pure subgame-perfect equilibrium`.
    pub fn noun(&self) -> String {
        let mut words = Vec::new();
        words.extend(self.symmetric.then_some("symmetric"));
        words.extend(self.undominated.then_some("undominated"));
        words.extend(self.pure.then_some("pure"));
        let refined = REFINEMENTS
            .iter()
            .find(|own| Some(own.0) == self.refinement);
        words.push(match (refined, self.concept) {
            (Some((_, _, adjective)), _) => adjective,
            (None, Concept::Nash) => "Nash",
            (None, Concept::SubgamePerfect) => "subgame-perfect",
            (None, Concept::BayesNash) => "Bayes–Nash",
            (None, Concept::ExPost) => "ex post",
        });
        words.push(if self.outcomes {
            "outcome"
        } else {
            "equilibrium"
        });
        words.join(" ")
    }

    pub fn need(&self) -> Need<'static> {
        if self.concept == Concept::SubgamePerfect {
            Need::Everywhere
        } else {
            Need::Deviations
        }
    }

    /// Whether a solver's equilibria must pass some further test.
    pub fn is_filtered(&self) -> bool {
        self.symmetric || self.undominated || (self.pure && self.concept == Concept::ExPost)
    }

    /// How many a solver must find. A further test may reject any of them, so it needs all.
    pub fn keep(&self) -> Keep {
        match (self.is_filtered(), self.one, self.outcomes) {
            (false, true, _) => Keep::One,
            (false, _, true) => Keep::Outcomes,
            _ => Keep::All,
        }
    }

    pub fn filter<'a>(&self, tree: &'a Tree, control: &'a Control) -> Result<WordFilter<'a>> {
        Ok(WordFilter {
            asked: *self,
            tree,
            admissibility: self
                .undominated
                .then(|| Admissibility::new(tree, control))
                .transpose()?,
            symmetry: self
                .symmetric
                .then(|| Symmetry::new(tree, control))
                .transpose()?,
            control,
        })
    }

    /// Whether an equilibrium passes the refinement, if there is one. A rounded one stands for the corner that it is near.
    pub fn survives(
        &self,
        tree: &Tree,
        profile: &[Rational],
        is_rational: bool,
        control: &Control,
    ) -> Result<bool> {
        let Some(refinement) = self.refinement else {
            return Ok(true);
        };
        if is_rational {
            return refinement.holds(tree, profile, control);
        }
        let set = refinement.equilibria(tree, Request::default(), control)?;
        let is_listed = set
            .corners
            .iter()
            .any(|one| is_same_but_for_rounding(&one.assessment.profile, profile));
        if is_listed || (set.is_finite() && set.is_complete()) {
            return Ok(is_listed);
        }
        Err(Error::Limit(
            "trembles break exact ties, so this needs a profile of exact probabilities".into(),
        ))
    }

    /// Whether the profile is in the whole set; or, if only one was asked for, whether it plays as `first` does.
    pub fn contains(
        &self,
        cx: &Context,
        game: &Game,
        tree: &Tree,
        profile: &Value,
        first: Option<&[Rational]>,
    ) -> SourceResult<bool> {
        tree.require_names()?;
        let given = Profile::read(cx, tree, profile)?;
        let profile = behaviour(tree, &given, self.need())?;
        if self.one && !first.is_some_and(|first| plays_alike(tree, first, &profile)) {
            return Ok(false);
        }
        let tolerance = Tolerance::of_tree(rounded(game, given.is_rational()), tree);
        if deviation_beyond(tree, &profile, self.concept, &tolerance, &cx.control)?.is_some() {
            return Ok(false);
        }
        Ok(self
            .filter(tree, &cx.control)?
            .objection(&profile)?
            .is_none())
    }
}

/// Whether two profiles agree wherever the first one's own moves lead.
fn plays_alike(tree: &Tree, first: &[Rational], other: &[Rational]) -> bool {
    let is_reached = own_reach(tree, first);
    let mut reached = (0..is_reached.len()).filter(|&infoset| is_reached[infoset]);
    reached.all(|infoset| first[tree.moves(infoset)] == other[tree.moves(infoset)])
}

/// Tests profiles against the words `pure`, `symmetric` and `undominated`.
pub struct WordFilter<'a> {
    asked: Asked,
    tree: &'a Tree,
    admissibility: Option<Admissibility<'a>>,
    symmetry: Option<Symmetry>,
    control: &'a Control,
}

impl WordFilter<'_> {
    /// What a profile does against the words, as a sentence; nothing if it keeps them all.
    pub fn objection(&mut self, profile: &[Rational]) -> Result<Option<String>> {
        let tree = self.tree;
        let players = tree.players();
        if self.asked.pure
            && let Some(infoset) = self.first_mixing(profile)
        {
            let mover = &players[tree.mover(infoset)];
            return Ok(Some(format!(
                "{mover} mixes at {}.",
                tree.infoset_name(infoset)
            )));
        }
        if let Some(symmetry) = &self.symmetry
            && let Some(other) = symmetry.first_unlike(tree, profile)
        {
            return Ok(Some(format!(
                "{} and {} play differently.",
                players[0], players[other]
            )));
        }
        if let Some(admissibility) = &mut self.admissibility
            && let Some((player, plan)) = admissibility.dominated_plan(profile, self.control)?
        {
            let plan = tree.plan_label(player, &plan);
            return Ok(Some(format!(
                "{} uses {plan}, which is weakly dominated.",
                players[player]
            )));
        }
        Ok(None)
    }

    /// The first information set that counts and at which the profile mixes.
    fn first_mixing(&self, profile: &[Rational]) -> Option<usize> {
        let is_reached = own_reach(self.tree, profile);
        let all_count = self.asked.concept == Concept::SubgamePerfect;
        (0..is_reached.len()).find(|&infoset| {
            let mix = &profile[self.tree.moves(infoset)];
            (all_count || is_reached[infoset]) && !mix.iter().all(Rational::is_integer)
        })
    }
}

struct Symmetry {
    form: SequenceForm,
    /// For each player after the first: their sequence that mirrors each of the first player's.
    mirrors: Vec<Vec<usize>>,
}

impl Symmetry {
    fn new(tree: &Tree, control: &Control) -> Result<Symmetry> {
        let form = SequenceForm::new(tree, control)?;
        let mut mirrors = Vec::new();
        for other in 1..tree.players().len() {
            mirrors.push(form.mirror(tree, other, control)?.ok_or_else(|| {
                Error::Invalid(
                    "`symmetric` needs players who can change places, and these cannot".into(),
                )
            })?);
        }
        Ok(Symmetry { form, mirrors })
    }

    /// The first player whose realization plan does not mirror the first player's.
    fn first_unlike(&self, tree: &Tree, profile: &[Rational]) -> Option<usize> {
        let first = self.form.plan(tree, 0, profile);
        for (mirror, other) in self.mirrors.iter().zip(1..) {
            let theirs = self.form.plan(tree, other, profile);
            if first
                .iter()
                .zip(mirror)
                .any(|(weight, &twin)| *weight != theirs[twin])
            {
                return Some(other);
            }
        }
        None
    }
}
