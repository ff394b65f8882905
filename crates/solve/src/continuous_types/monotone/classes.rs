//! Whether a profile is affine or symmetric, and whether two are the same.

use selten_game::continuous::{Continuous, variable};
use selten_game::continuous_types::{Profile, Quadrature, Situation, schedules};
use selten_math::numeric::max_norm;
use selten_math::polynomial::Formula;
use selten_math::{Control, Real, Result};

/// Actions that differ by less than this share of the largest are the same.
const SAME: f64 = 1e-8;
/// The cdfs of the types at which strategies are compared.
const CHANCES: [f64; 5] = [0.013, 0.27, 0.51, 0.73, 0.991];

/// Whether each action in an interval has one affine formula. Where the rules test the actions, it may level off.
pub fn is_affine(game: &Continuous, profile: &Profile) -> bool {
    let decisions = game.decisions.iter().zip(&profile.strategies);
    let mut in_intervals = decisions.filter(|own| own.0.interval().is_some());
    in_intervals.all(|(own, strategy)| {
        let seen = Vec::from_iter(own.numbers_seen().map(variable));
        let varies = |formula: &Formula| seen.iter().any(|&k| formula.depends_on(k));
        let mut actions = Vec::from_iter(strategy.cases.iter().map(|case| &case.action));
        actions.retain(|action| varies(action) || !game.has_tests());
        actions.dedup();
        let is_straight = |action: &Formula| !seen.iter().any(|&k| varies(&action.derivative(k)));
        strategy.gaps.is_empty() && actions.len() <= 1 && actions.into_iter().all(is_straight)
    })
}

/// Whether all players have the same fingerprints.
pub fn are_alike(game: &Continuous, by_decision: &[Vec<f64>]) -> bool {
    let of = |player: usize| {
        Vec::from_iter(
            game.decisions_of(player)
                .map(|own| by_decision[own].clone()),
        )
    };
    (1..game.players.len()).all(|player| is_near(&of(0), &of(player)))
}

pub fn is_near(first: &[Vec<f64>], second: &[Vec<f64>]) -> bool {
    let [first, second] = [first, second].map(<[Vec<f64>]>::concat);
    let size = max_norm(&first);
    let mut pairs = first.iter().zip(&second);
    first.len() == second.len() && pairs.all(|(a, b)| (a - b).abs() <= SAME * size)
}

/// By decision, numbers that tell strategies apart: the cutoffs of a finite move, and what is done at some types.
pub fn fingerprint(
    game: &Continuous,
    profile: &Profile,
    control: &Control,
) -> Result<Vec<Vec<f64>>> {
    let quadrature = Quadrature {
        game,
        profile,
        control,
    };
    let mut prints = vec![Vec::new(); game.decisions.len()];
    for schedule in schedules(game, profile, control)? {
        let decision = schedule.decision;
        let own = &game.decisions[decision];
        if own.actions().is_some() {
            prints[decision].extend(schedule.cutoffs().map(Real::to_f64));
        }
        for step in 0..CHANCES.len() {
            let mut seen = Vec::new();
            for (place, draw) in own.numbers_seen().enumerate() {
                let chance = CHANCES[(step + place * (step + 1)) % CHANCES.len()];
                let law = game.decisions[draw].law().and_then(|law| law.as_fixed());
                seen.push(law.map_or(Ok(chance), |law| law.type_at(chance))?);
            }
            let moves = quadrature.moves(&Situation {
                decision,
                seen,
                freed: Vec::new(),
            })?;
            let moves = moves.into_iter().filter(|own| own.1 > 0.0);
            prints[decision].extend(moves.flat_map(|(action, odds)| [action, 1.0 - odds]));
        }
    }
    Ok(prints)
}
