//! `equilibria`, `bne` and `spe`: which solver answers which words.

use std::sync::Arc;

use super::induced::Induced;
use super::listed::Listing;
use super::profiles::{Need, behaviour, own_reach, tree_of};
use super::working::{BACKWARD_INDUCTION, INCENTIVES, evidence, worked};
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::query::common::listing::{self, Listed, Summary};
use crate::query::common::profile::{Choices, Profile};
use crate::runtime::call::{Call, rounded};
use crate::runtime::eval::{Context, Game, Kind};
use crate::runtime::value::{Record, Value};
use selten_game::tree::{Behaviour, Positions, SequenceForm, Tree};
use selten_math::{Control, Error, Rational};
use selten_solve::table::pure_equilibria;
use selten_solve::tree::{self, Admissibility, Found, Induction, Keep, MAX_LISTED, perfect};
use selten_verify::Tolerance;
use selten_verify::tree::{Concept, deviation, deviation_beyond};

/// A game of perfect information with more nodes is solved on its shared positions, and its tree is left unbuilt.
const SMALL_TREE: usize = 2_000;

/// Up to this many nodes, its whole profiles go into `--json`, and every way of breaking its ties is tried.
const MEDIUM_TREE: usize = 50_000;

const TOO_MANY: &str =
    "ties can be broken in too many ways to list, so one pure equilibrium stands for each payoff";

/// A kind of equilibrium, and the words that narrow it.
#[derive(Clone, Copy)]
pub struct Asked {
    pub concept: Concept,
    pub one: bool,
    pub pure: bool,
    pub symmetric: bool,
    pub undominated: bool,
    pub outcomes: bool,
}

impl Asked {
    pub fn new(call: &Call) -> Asked {
        let names = |name: &str| call.query.name == name || call.has(name);
        let concepts = [
            ("ex_post", Concept::ExPost),
            ("spe", Concept::SubgamePerfect),
            ("bne", Concept::BayesNash),
        ];
        let concept = concepts
            .into_iter()
            .find(|(name, _)| names(name))
            .map_or(Concept::Nash, |(_, concept)| concept);
        let [one, pure, symmetric, undominated, outcomes] =
            ["one", "pure", "symmetric", "undominated", "outcomes"].map(names);
        Asked {
            concept,
            one,
            pure,
            symmetric,
            undominated,
            outcomes,
        }
    }

    /// `pure subgame-perfect equilibrium`.
    pub fn noun(&self) -> String {
        let concept = match self.concept {
            Concept::Nash => "Nash",
            Concept::SubgamePerfect => "subgame-perfect",
            Concept::BayesNash => "Bayes–Nash",
            Concept::ExPost => "ex post",
        };
        let words = [
            (self.symmetric, "symmetric"),
            (self.undominated, "undominated"),
            (self.pure, "pure"),
            (true, concept),
        ];
        let words = words
            .into_iter()
            .filter(|(given, _)| *given)
            .map(|(_, word)| word);
        words
            .chain([if self.outcomes {
                "outcome"
            } else {
                "equilibrium"
            }])
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn need(&self) -> Need<'static> {
        if self.concept == Concept::SubgamePerfect {
            Need::Everywhere
        } else {
            Need::Deviations
        }
    }

    /// Whether a solver's equilibria must pass some further test.
    fn is_filtered(&self) -> bool {
        self.symmetric || self.undominated || (self.pure && self.concept == Concept::ExPost)
    }

    fn keep(&self) -> Keep {
        match (self.is_filtered(), self.one, self.outcomes) {
            (false, true, _) => Keep::One,
            (false, _, true) => Keep::Outcomes,
            _ => Keep::All,
        }
    }

    /// What a profile does against the words, as a sentence; nothing if it keeps them all.
    pub fn objections<'a>(
        &self,
        tree: &'a Tree,
        control: &'a Control,
    ) -> selten_math::Result<impl FnMut(&[Rational]) -> selten_math::Result<Option<String>> + use<'a>>
    {
        let mut admissibility = self
            .undominated
            .then(|| Admissibility::new(tree, control))
            .transpose()?;
        let form = self
            .symmetric
            .then(|| SequenceForm::new(tree, control))
            .transpose()?;
        let mut mirrors = Vec::new();
        for (form, other) in form
            .iter()
            .flat_map(|form| (1..tree.players().len()).map(move |other| (form, other)))
        {
            let unlike = || {
                Error::Invalid(
                    "`symmetric` needs players who can change places, and these cannot".into(),
                )
            };
            mirrors.push((
                other,
                form.mirror(tree, other, control)?.ok_or_else(unlike)?,
            ));
        }
        let asked = *self;
        let players = tree.players();
        Ok(move |profile: &[Rational]| {
            let counted = if asked.pure {
                own_reach(tree, profile)
            } else {
                Vec::new()
            };
            let counts =
                |infoset: usize| counted[infoset] || asked.concept == Concept::SubgamePerfect;
            let mixes = |&infoset: &usize| {
                counts(infoset)
                    && !profile[tree.moves(infoset)]
                        .iter()
                        .all(Rational::is_integer)
            };
            if let Some(infoset) = (0..counted.len()).find(mixes) {
                return Ok(Some(format!(
                    "{} mixes at {}.",
                    players[tree.mover(infoset)],
                    tree.infoset_name(infoset)
                )));
            }
            for (form, (other, image)) in form.iter().cycle().zip(&mirrors) {
                let own = form.plan(tree, 0, profile);
                let theirs = form.plan(tree, *other, profile);
                if own
                    .iter()
                    .zip(image)
                    .any(|(weight, &twin)| *weight != theirs[twin])
                {
                    return Ok(Some(format!(
                        "{} and {} play differently.",
                        players[0], players[*other]
                    )));
                }
            }
            let dominated = admissibility
                .as_mut()
                .map(|judge| judge.dominated_plan(profile, control))
                .transpose()?;
            Ok(dominated.flatten().map(|(player, plan)| {
                format!(
                    "{} uses {}, which is weakly dominated.",
                    players[player],
                    tree.plan_label(player, &plan)
                )
            }))
        })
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
        let tolerance = Tolerance::of_tree(rounded(game, given.is_rational()), tree);
        if self.one {
            let agrees = |first: &[Rational]| {
                let reached = own_reach(tree, first);
                (0..reached.len())
                    .all(|set| !reached[set] || first[tree.moves(set)] == profile[tree.moves(set)])
            };
            if !first.is_some_and(agrees) {
                return Ok(false);
            }
        }
        Ok(
            deviation_beyond(tree, &profile, self.concept, &tolerance, &cx.control)?.is_none()
                && self.objections(tree, &cx.control)?(&profile)?.is_none(),
        )
    }

    pub fn summary(&self, count: usize, missing: Option<String>, method: &'static str) -> Summary {
        let asked = (self.one && count > 0).then(|| "only one was asked for".into());
        Summary {
            noun: self.noun(),
            finite: true,
            components: count,
            missing: asked.or(missing),
            exact: true,
            method,
        }
    }
}

/// Whether the game's shared positions are at hand, or its tree shows that nothing is hidden.
fn hides_nothing(call: &Call) -> SourceResult<bool> {
    let game = call.game()?;
    Ok(game.kind(&call.cx)? == Kind::Tree
        && (game.positions(&call.cx)?.is_some() || game.tree(&call.cx)?.has_perfect_information()))
}

/// Mixed equilibria of three or more movers are another area's, unless backward induction finds the one asked for.
pub fn has_two_movers(call: &Call) -> SourceResult<bool> {
    Ok(call.players()?.len() <= 2
        || call.has("pure")
        || (Asked::new(call).keep() == Keep::One && !call.has("ex_post") && hides_nothing(call)?)
        || tree::movers(&*tree_of(&call.cx, call.game()?)?).len() <= 2)
}

pub fn has_small_pieces(call: &Call) -> SourceResult<bool> {
    Ok(call.players()?.len() <= 2
        || call.has("pure")
        || hides_nothing(call)?
        || perfect::most_movers(&*tree_of(&call.cx, call.game()?)?, call.control())? <= 2)
}

/// The game's positions and its number of nodes, or as many as a `usize` holds, if it is kept as positions.
pub fn shared_positions(call: &Call) -> SourceResult<Option<(Arc<Positions>, usize)>> {
    let game = call.game()?;
    let positions = if game.kind(&call.cx)? == Kind::Tree {
        game.positions(&call.cx)?
    } else {
        None
    };
    Ok(positions
        .map(|positions| {
            positions
                .node_count(call.control())
                .map(|nodes| (positions, nodes))
        })
        .transpose()?)
}

pub fn induced(
    call: &Call,
    positions: Arc<Positions>,
    nodes: usize,
    every_tie: bool,
) -> SourceResult<Induced> {
    let induction = Induction::new(&positions, every_tie, call.control())?;
    let game = call.game()?.clone();
    let plays = induction.each_payoff().collect();
    let asked = Asked::new(call);
    Ok(Induced {
        game,
        positions,
        induction,
        plays,
        asked,
        is_connected: false,
        is_large: nodes > MEDIUM_TREE,
    })
}

fn list_induced(call: &Call, induced: Induced, missing: Option<String>) -> SourceResult<Record> {
    let mut summary = induced
        .asked
        .summary(induced.count(), missing, "backward induction");
    if induced.is_connected {
        summary.finite = induced.count() == 1;
        summary.components = 1;
    }
    let induced = Arc::new(induced);
    Ok(induced.worked(listing::record(call, summary, induced.clone())?))
}

/// The answer from the positions alone, unless the tree can give a better one.
fn by_induction(
    call: &Call,
    asked: &Asked,
    positions: Arc<Positions>,
    nodes: usize,
) -> SourceResult<Option<Record>> {
    let mut found = match induced(call, positions.clone(), nodes, !asked.one) {
        Err(error) if error.status == Status::Limit => {
            let missing =
                "ties can be broken in too many ways to follow, so each went to the first action";
            return list_induced(
                call,
                induced(call, positions, nodes, false)?,
                Some(missing.into()),
            )
            .map(Some);
        }
        found => found?,
    };
    let missing = if !found.induction.has_ties() {
        None
    } else if asked.outcomes && (asked.pure || !found.induction.ties_matter()) {
        found.is_connected = !asked.pure;
        match found.induction.path_count() {
            Some(count) if count <= MAX_LISTED as u64 => {
                found.plays = found.induction.each_path().collect();
                None
            }
            count => {
                let count = count.map_or("over 10^19".into(), |count| count.to_string());
                Some(format!(
                    "there are {count} paths of play, so one stands for each payoff"
                ))
            }
        }
    } else if nodes > MEDIUM_TREE {
        Some(TOO_MANY.into())
    } else {
        return Ok(None);
    };
    list_induced(call, found, missing).map(Some)
}

fn advised(error: Error, call: &Call) -> Diagnostic {
    let name = call.query.name;
    match error {
        Error::Limit(_) if !call.has("one") => Diagnostic::from(error).help(format!(
            "`{name} one` finds one, and `{name} pure outcomes` lists the pure paths of play"
        )),
        _ => error.into(),
    }
}

/// Applies the words that the solver has not, checks the rest, and makes the result.
fn list(
    call: &Call,
    asked: Asked,
    tree: Arc<Tree>,
    found: selten_math::Result<Found>,
    method: &'static str,
) -> SourceResult<Record> {
    let control = call.control();
    let mut found = Found::or_stopped(found).map_err(|error| advised(error, call))?;
    if asked.is_filtered() && !found.profiles.is_empty() {
        if asked.symmetric
            && method != SYMMETRIC_VERTICES
            && !found.sets.iter().all(|set| set.len() < 2)
        {
            found.doubt.get_or_insert(
                "only the corners of each continuum were tested for symmetry".into(),
            );
        }
        let mut objection = asked.objections(&tree, control)?;
        let is_ex_post = |profile: &Behaviour| {
            Ok::<_, Error>(
                asked.concept != Concept::ExPost
                    || deviation(&tree, profile, asked.concept, control)?.is_none(),
            )
        };
        found = Found::or_stopped(
            found.retaining(|profile| Ok(objection(profile)?.is_none() && is_ex_post(profile)?)),
        )?;
    }
    if asked.one {
        let mut kept = 0..;
        found = found.retaining(|_| Ok(kept.next() == Some(0)))?;
    }
    let found = if asked.outcomes {
        found.by_outcome(&tree)
    } else {
        found
    };
    let found = found.checked(&tree, asked.concept, control)?;
    let missing = found
        .stopped
        .then(|| "the search was stopped".into())
        .or(found.doubt.clone());
    let summary = Summary {
        finite: found.sets.is_empty(),
        components: found.components,
        ..asked.summary(found.list.len(), missing, method)
    };
    let listing = Listing {
        game: call.game()?.clone(),
        tree,
        found,
        asked,
        by_type: call.query.name == "bne",
    };
    let listing = Arc::new(listing);
    let how = if asked.concept == Concept::SubgamePerfect {
        BACKWARD_INDUCTION
    } else {
        INCENTIVES
    };
    Ok(worked(
        listing::record(call, summary, listing.clone())?,
        how,
        move |_| {
            evidence(&listing.tree, listing.count(), |entry| {
                Ok(listing.found.list[entry].profile.clone())
            })
        },
    ))
}

const SYMMETRIC_VERTICES: &str = "symmetric vertex enumeration in sequence form";

fn one_by_subgames(tree: &Tree, control: &Control) -> selten_math::Result<Found> {
    Ok(Found::isolated(vec![
        perfect::one(tree, &tree::one_equilibrium, control)?.0,
    ]))
}

pub fn method_of_one(tree: &Tree) -> &'static str {
    match tree.constant_sum() {
        _ if tree.has_perfect_information() => "backward induction",
        Some(_) if tree.players().len() == 2 => "linear programming in sequence form",
        _ => "Lemke's algorithm in sequence form",
    }
}

/// A player who forgets still has whole plans, and a pure equilibrium among them is one in behaviour too.
fn pure_by_plans(tree: &Tree, control: &Control) -> selten_math::Result<Found> {
    let (table, plans) = tree.strategic_form(true, control)?;
    let profile = |cell: usize| {
        let mut profile = tree.pure_behaviour(|_| 0);
        (0..plans.len()).for_each(|player| {
            tree.follow(
                player,
                &plans[player][table.action_at(cell, player)],
                &mut profile,
            )
        });
        profile
    };
    Ok(Found::isolated(
        pure_equilibria(&table, control)?
            .into_iter()
            .take(MAX_LISTED + 1)
            .map(profile)
            .collect(),
    ))
    .and_then(|found| {
        if found.profiles.len() > MAX_LISTED {
            Err(tree::too_many(MAX_LISTED))
        } else {
            Ok(found)
        }
    })
}

fn require_recall(call: &Call, tree: &Tree) -> SourceResult<()> {
    let help = format!(
        "`equilibria of strategic({})` mixes whole plans, and `expected` takes any profile",
        call.game()?.name()
    );
    tree.require_perfect_recall()
        .map_err(|error| Diagnostic::from(error).help(help))
}

pub fn nash(call: &Call) -> SourceResult<Record> {
    let asked = Asked::new(call);
    let control = call.control();
    let wants_any = asked.keep() == Keep::One && asked.concept != Concept::ExPost;
    if wants_any
        && let Some((positions, nodes)) =
            shared_positions(call)?.filter(|(_, nodes)| *nodes > SMALL_TREE)
    {
        return list_induced(call, induced(call, positions, nodes, false)?, None);
    }
    let tree = tree_of(&call.cx, call.game()?)?;
    if asked.pure && asked.concept == Concept::Nash && !tree.has_perfect_recall() {
        return list(
            call,
            asked,
            tree.clone(),
            pure_by_plans(&tree, control),
            "search of the strategic form",
        );
    }
    require_recall(call, &tree)?;
    let (found, method) = match asked.concept {
        _ if wants_any && (!asked.pure || tree.has_perfect_information()) => {
            (one_by_subgames(&tree, control), method_of_one(&tree))
        }
        _ if asked.pure => (
            tree::pure_equilibria(&tree, asked.keep(), control),
            "search of paths and threats",
        ),
        Concept::ExPost => (
            tree::ex_post_equilibria(&tree, control),
            "vertex enumeration in sequence form",
        ),
        _ if asked.symmetric => (
            tree::symmetric_equilibria(&tree, control),
            SYMMETRIC_VERTICES,
        ),
        _ => (
            tree::all_equilibria(&tree, control),
            "vertex enumeration in sequence form",
        ),
    };
    list(call, asked, tree, found, method)
}

pub fn subgame_perfect(call: &Call) -> SourceResult<Record> {
    let asked = Asked::new(call);
    let control = call.control();
    let mut shared =
        shared_positions(call)?.filter(|(_, nodes)| asked.outcomes || *nodes > SMALL_TREE);
    if shared.is_none() && asked.outcomes && hides_nothing(call)? {
        let tree = call.game()?.tree(&call.cx)?;
        shared = Some((tree.to_positions(control)?.into(), tree.node_count()));
    }
    if let Some((positions, nodes)) = shared.filter(|_| !asked.is_filtered())
        && let Some(answer) = by_induction(call, &asked, positions, nodes)?
    {
        return Ok(answer);
    }
    let tree = tree_of(&call.cx, call.game()?)?;
    require_recall(call, &tree)?;
    let is_open = tree.has_perfect_information();
    let keep = asked.keep();
    if keep == Keep::One && (is_open || !asked.pure) {
        return list(
            call,
            asked,
            tree.clone(),
            one_by_subgames(&tree, control),
            method_of_one(&tree),
        );
    } else if is_open && let (profile, true) = perfect::one(&tree, &tree::one_equilibrium, control)?
    {
        return list(
            call,
            asked,
            tree,
            Ok(Found::isolated(vec![profile])),
            "backward induction",
        );
    } else if asked.symmetric && !asked.pure && tree.subgame_roots().len() == 1 {
        return list(
            call,
            asked,
            tree.clone(),
            tree::symmetric_equilibria(&tree, control),
            SYMMETRIC_VERTICES,
        );
    }
    let found = match asked.pure {
        true => perfect::pure(&tree, keep, control),
        false => perfect::all(
            &tree,
            keep == Keep::Outcomes,
            &tree::all_equilibria,
            control,
        ),
    };
    let found = found.or_else(|error| match (&error, keep) {
        (Error::Limit(_), Keep::All | Keep::Outcomes) => {
            let some = perfect::each_payoff(&tree, control)
                .ok()
                .filter(|found| !found.profiles.is_empty());
            some.map(|found| Found {
                doubt: Some(TOO_MANY.into()),
                ..found
            })
            .ok_or(error)
        }
        _ => Err(error),
    });
    list(call, asked, tree, found, "backward induction")
}
