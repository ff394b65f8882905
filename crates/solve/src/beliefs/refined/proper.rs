//! The proper equilibria of a tree's reduced strategic form, as behaviour.
//!
//! Properness depends only on how likely a strategy is to make each move, so the sets are joined in those weights.

use crate::beliefs::conditions::MAX_CASES;
use crate::beliefs::nash::{alike, twin_moves};
use crate::beliefs::{Assessment, Candidates, Request};
use crate::bimatrix::{self, Product, Properness};
use crate::set::{ProfileSet, Reason};
use selten_game::tree::{Behaviour, Plan, Tree};
use selten_math::linear::normalised;
use selten_math::systems::{Decider, System};
use selten_math::{Control, Error, Rational, Result};

/// The most plans that a player may have, unless work is unlimited.
const MAX_PLANS: usize = 64;

fn strategic_form(tree: &Tree, control: &Control) -> Result<(selten_game::Table, Vec<Vec<Plan>>)> {
    if tree.players().len() != 2 {
        return Err(Error::Invalid(
            "properness is decided for two players".into(),
        ));
    }
    if control.limits_work()
        && tree
            .plan_counts()
            .iter()
            .any(|&count| count > MAX_PLANS as f64)
    {
        return Err(Error::Limit(format!(
            "properness is decided for at most {MAX_PLANS} pure strategies of each player"
        )));
    }
    tree.strategic_form(true, control)
}

pub(super) fn holds(tree: &Tree, profile: &[Rational], control: &Control) -> Result<bool> {
    let (table, plans) = strategic_form(tree, control)?;
    let mut mixes = Vec::new();
    for (player, own) in plans.iter().enumerate() {
        let odds = |plan| {
            moves_of(tree, player, plan).fold(Rational::ONE, |odds, made| odds * &profile[made])
        };
        mixes.push(own.iter().map(odds).collect());
    }
    Properness::new(&table, control).is_proper(&mixes)
}

pub(super) fn equilibria(tree: &Tree, request: Request, control: &Control) -> Result<Candidates> {
    let (table, plans) = strategic_form(tree, control)?;
    let nash = bimatrix::all_equilibria(&table, control)?;
    let mut completeness = nash.completeness.clone();
    let mut properness = Properness::new(&table, control);
    let wants_any = request.one && !request.pure && !request.symmetric;
    for corner in &nash.corners {
        match properness.search_around(&corner.profile) {
            Err(limit @ Error::Limit(_)) => completeness.note(Reason::Refused(limit)),
            Err(Error::Stopped) => completeness.note(Reason::Stopped),
            searched => searched?,
        }
        if completeness != nash.completeness || (wants_any && !properness.found.is_empty()) {
            break;
        }
    }

    // The products overlap, and are joined by their conditions.
    let control = &control.with_grace();
    let twins = request
        .symmetric
        .then(|| twin_moves(tree, control))
        .transpose()?;
    let mut systems = Vec::new();
    for product in &properness.found {
        let mut system = conditions(tree, &plans, product, control)?;
        system
            .zero
            .extend(twins.iter().flat_map(|twins| alike(twins)));
        systems.push(system);
    }
    let mut points = ProfileSet::from(Decider::new(MAX_CASES, control).components(&systems)?);
    points.span_linear_pieces();
    let mut found =
        points.map(|point| Assessment::new(behaviour(tree, &point.nearby()), Vec::new()));
    if request.pure {
        found
            .corners
            .retain(|one| one.profile.iter().all(Rational::is_integer));
        found = Candidates::isolated(found.corners);
    }
    Ok(found.with_completeness(completeness))
}

fn moves_of<'a>(tree: &'a Tree, player: usize, plan: &'a Plan) -> impl Iterator<Item = usize> + 'a {
    tree.infosets_of(player)
        .zip(plan)
        .filter_map(|(infoset, action)| tree.moves(infoset).nth((*action)?))
}

/// On the weights of the moves.
fn conditions(
    tree: &Tree,
    plans: &[Vec<Plan>],
    product: &Product,
    control: &Control,
) -> Result<System> {
    let mut both = System {
        variables: tree.move_count(),
        ..System::default()
    };
    for (player, mixes) in product.iter().enumerate() {
        let own = Vec::from_iter(
            tree.infosets_of(player)
                .flat_map(|infoset| tree.moves(infoset)),
        );
        let mut corners = Vec::new();
        for mix in mixes {
            let mut weights = vec![Rational::ZERO; tree.move_count()];
            for (plan, odds) in plans[player].iter().zip(mix) {
                for made in moves_of(tree, player, plan) {
                    weights[made] += odds;
                }
            }
            corners.push(Vec::from_iter(
                own.iter().map(|&made| weights[made].clone()),
            ));
        }
        let hull = System::hull(&Vec::from_iter(corners.iter().map(Vec::as_slice)), control)?;
        both = both.and(&hull.map(both.variables, &|side| side.renamed(&|place| own[place])));
    }
    Ok(both)
}

/// With the first action wherever a player's own moves never lead.
fn behaviour(tree: &Tree, weights: &[Rational]) -> Behaviour {
    let mut profile = tree.pure_behaviour(|_| 0);
    for moves in (0..tree.infoset_count()).map(|infoset| tree.moves(infoset)) {
        if let Some(mix) = normalised(&weights[moves.clone()]) {
            profile[moves].clone_from_slice(&mix);
        }
    }
    profile
}
