//! The gaps of a run, by the checker.
//!
//! An exact run takes its gaps from the checker. A run in floats has best responses of its own, since it needs them at
//! every checkpoint; where exact arithmetic takes no noticeable time, its last gaps are held against the checker's.

use super::cfr::TreeRun;
use super::run::{Ending, Gap, Run};
use selten_game::Table;
use selten_game::tree::Tree;
use selten_math::vector::rounded_mix;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::{Rounded, Tolerance, table, tree};

/// The largest games on which a run in floats is checked. A table's size is its cells times its actions.
const MAX_TABLE_SIZE: usize = 2000;
const MAX_TREE_NODES: usize = 2000;
/// A sum over this many rounds loses less than the checker allows for rounding.
const ROUNDS_PER_ROUNDING: u64 = 1 << 20;

/// What each player gains by deviating from a profile.
pub(super) fn nash_gains(
    game: &Table,
    profile: &[Vec<Rational>],
    control: &Control,
) -> Result<Vec<Rational>> {
    let deviations = table::deviations(game, profile, control)?;
    Ok(deviations.into_iter().map(|best| best.gain).collect())
}

/// The most that one player gains by leaving a profile, or for the correlated gaps, probabilities on cells.
pub(super) fn exact_gap(
    kind: Gap,
    game: &Table,
    average: &[Vec<Rational>],
    joint: &[(usize, Rational)],
    control: &Control,
) -> Result<Rational> {
    let gains = if kind == Gap::Nash {
        nash_gains(game, average, control)?
    } else {
        let rules = table::disobediences(game, joint, kind == Gap::Coarse, control)?;
        rules.into_iter().map(|rule| rule.gain).collect()
    };
    Ok(gains.into_iter().fold(Rational::ZERO, Rational::max))
}

pub(super) fn check_table_run(game: &Table, run: &Run, control: &Control) -> Result<()> {
    let actions: usize = game.sizes().iter().sum();
    if game.cells() * actions > MAX_TABLE_SIZE || run.ending == Ending::Stopped {
        return Ok(());
    }
    let average: Vec<_> = run.average.iter().map(|mix| rounded(mix)).collect();
    let joint: Vec<_> = rounded(&run.joint).into_iter().enumerate().collect();

    // A gap may be any player's, and the error of a sum grows with its terms.
    let tolerance = Tolerance::of_table(Rounded::Probabilities, game);
    let roundings = (0..game.players().len()).map(|player| tolerance.rounding(player));
    let allowed = roundings.max().unwrap_or_default()
        * Rational::from(run.rounds.div_ceil(ROUNDS_PER_ROUNDING));

    for kind in [Gap::Nash, Gap::Correlated, Gap::Coarse] {
        let exact = exact_gap(kind, game, &average, &joint, control)?;
        require_agreement(run.gap(kind).to_f64(), &exact, &allowed)?;
    }
    Ok(())
}

pub(super) fn check_tree_run(game: &Tree, run: &TreeRun, control: &Control) -> Result<()> {
    if game.node_count() > MAX_TREE_NODES || run.ending == Ending::Stopped {
        return Ok(());
    }
    let mut profile = Vec::new();
    for set in 0..game.infoset_count() {
        profile.extend(rounded_mix(&run.average[game.moves(set)]));
    }
    let tolerance = Tolerance::of_tree(Rounded::Probabilities, game);
    for (player, performance) in run.performances.iter().enumerate() {
        let response = tree::best_response(game, &profile, player, control)?;
        let gain = response.payoff - response.actual;
        require_agreement(performance.gain, &gain, &tolerance.rounding(player))?;
    }
    Ok(())
}

/// Short rationals that add up to exactly 1.
fn rounded(mix: &[Real]) -> Vec<Rational> {
    let floats: Vec<_> = mix.iter().map(Real::to_f64).collect();
    rounded_mix(&floats)
}

fn require_agreement(found: f64, exact: &Rational, allowed: &Rational) -> Result<()> {
    // Below the least normal float, digits are lost however small the payoffs are.
    let allowed = allowed.to_f64().max(f64::MIN_POSITIVE);
    if (found - exact.to_f64()).abs() > allowed {
        return Err(Error::Failed(
            "the gap of the average play did not pass the check".into(),
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learning::{Length, Method, Role, SelfPlay, self_play};

    #[test]
    fn a_gap_that_is_off_by_a_millionth_is_caught() {
        let rows = [[3, -1], [-2, 1]].map(|row| row.map(Rational::from).to_vec());
        let pennies = Table::matrix(rows.to_vec()).unwrap();
        let settings = SelfPlay {
            roles: vec![Role::Learner(Method::Hedge); 2],
            length: Length::rounds(50),
            ..SelfPlay::default()
        };
        let control = &Control::default();
        let run = self_play(&pennies, &settings, None, control).unwrap().run;
        let mut forged = [run.clone(), run.clone(), run.clone()];
        forged[0].nash_gap = (run.nash_gap.to_f64() + 1e-6).into();
        forged[1].ce_gap = (run.ce_gap.to_f64() + 1e-6).into();
        forged[2].cce_gap = (run.cce_gap.to_f64() - 1e-6).into();
        for run in &forged {
            assert!(check_table_run(&pennies, run, control).is_err());
        }
    }
}
