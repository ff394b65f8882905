//! Dominated actions and their iterated elimination (Gale, 1953; Bernheim, 1984; Pearce, 1984).
//!
//! Each round removes everything that is dominated at its start. What survives strict dominance by mixtures is what
//! is rationalizable when the others may correlate.

use super::{Dominance, Mixture, dominating_mixture};
use selten_game::Table;
use selten_math::{Control, Rational, Result};
use selten_verify::table::certify_dominance;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dominated {
    pub player: usize,
    pub action: usize,
    /// Probabilities on the player's other actions.
    pub by: Mixture,
    /// Whether that mixture is better whatever the others do.
    pub strictly: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Elimination {
    /// What each round removed.
    pub steps: Vec<Vec<Dominated>>,
    /// By player.
    pub surviving: Vec<Vec<usize>>,
}

/// Every dominated action, by player and action.
pub fn dominated(table: &Table, kind: Dominance, control: &Control) -> Result<Vec<Dominated>> {
    let kept = table.all_actions();
    let mut found = Vec::new();
    for player in 0..kept.len() {
        found.extend(dominated_among(table, &kept, player, kind, control)?);
    }
    Ok(found)
}

/// By player, the actions that nothing dominates weakly.
pub fn undominated_actions(table: &Table, control: &Control) -> Result<Vec<Vec<usize>>> {
    let mut kept = table.all_actions();
    remove(&mut kept, &dominated(table, Dominance::WEAK, control)?);
    Ok(kept)
}

/// A mixture of the player's actions that weakly dominates `mix`.
pub fn dominated_mix(
    table: &Table,
    player: usize,
    mix: &[Rational],
    control: &Control,
) -> Result<Option<Mixture>> {
    let cases: Vec<usize> = table.against(player).collect();
    let actions: Vec<usize> = (0..mix.len()).collect();
    let lines = lines(table, player, &actions, &cases, control)?;

    // What the mix pays in each case.
    let mut target = Vec::with_capacity(cases.len());
    for case in 0..cases.len() {
        control.check()?;
        let used = mix
            .iter()
            .zip(&lines)
            .filter(|(weight, _)| !weight.is_zero());
        target.push(
            used.map(|(weight, line)| weight * &line[case])
                .sum::<Rational>(),
        );
    }

    let rivals: Vec<&[Rational]> = lines.iter().map(Vec::as_slice).collect();
    dominating_mixture(&target, &rivals, Dominance::WEAK, control)
}

/// `gone` is sorted by player and action.
fn remove(kept: &mut [Vec<usize>], gone: &[Dominated]) {
    for (player, own) in kept.iter_mut().enumerate() {
        own.retain(|&action| {
            gone.binary_search_by_key(&(player, action), |gone| (gone.player, gone.action))
                .is_err()
        });
    }
}

/// What each of the `actions` pays in each case.
fn lines(
    table: &Table,
    player: usize,
    actions: &[usize],
    cases: &[usize],
    control: &Control,
) -> Result<Vec<Vec<Rational>>> {
    let mut lines = Vec::with_capacity(actions.len());
    for &action in actions {
        control.check()?;
        let payoffs = &table.payoffs(player)[action * table.stride(player)..];
        lines.push(cases.iter().map(|&cell| payoffs[cell].clone()).collect());
    }
    Ok(lines)
}

pub fn eliminate(table: &Table, kind: Dominance, control: &Control) -> Result<Elimination> {
    let mut surviving = table.all_actions();
    let mut steps: Vec<Vec<Dominated>> = Vec::new();
    loop {
        control.report("rounds", steps.len() as u64, None)?;
        let mut step = Vec::new();
        for player in 0..surviving.len() {
            // Losing one's own actions makes no other action dominated.
            if steps
                .last()
                .is_none_or(|last| last.iter().any(|gone| gone.player != player))
            {
                step.extend(dominated_among(table, &surviving, player, kind, control)?);
            }
        }
        if step.is_empty() {
            return Ok(Elimination { steps, surviving });
        }
        remove(&mut surviving, &step);
        steps.push(step);
    }
}

fn dominated_among(
    table: &Table,
    kept: &[Vec<usize>],
    player: usize,
    kind: Dominance,
    control: &Control,
) -> Result<Vec<Dominated>> {
    let own = &kept[player];
    if own.len() < 2 {
        return Ok(Vec::new());
    }

    // A case is a choice of the others among their kept actions.
    let mut others = kept.to_vec();
    others[player] = vec![0];
    let cases = table.cells_among(&others);
    let lines = lines(table, player, own, &cases, control)?;
    let safe = best_somewhere(&lines, kind.weak, control)?;

    // Whatever is dominated is dominated by actions that are not, so those already found need not be tried.
    let mut remaining: Vec<usize> = (0..own.len()).collect();
    remaining.sort_by_key(|&index| !safe[index]);
    let mut found = Vec::new();
    for index in (0..own.len()).filter(|&index| !safe[index]) {
        control.check()?;
        let rivals: Vec<usize> = remaining
            .iter()
            .copied()
            .filter(|&rival| rival != index)
            .collect();
        let payoffs: Vec<&[Rational]> = rivals.iter().map(|&rival| &lines[rival][..]).collect();
        if let Some(mixture) = dominating_mixture(&lines[index], &payoffs, kind, control)? {
            let mut by: Mixture = mixture
                .into_iter()
                .map(|(rival, weight)| (own[rivals[rival]], weight))
                .collect();
            by.sort();
            let strictly = certify_dominance(table, player, own[index], &by, &cases, kind.weak)?;
            found.push(Dominated {
                player,
                action: own[index],
                by,
                strictly,
            });
            remaining = rivals;
        }
    }
    Ok(found)
}

/// Which lines are best in some case, and so are not dominated. Against weak dominance they must be best alone.
fn best_somewhere(lines: &[Vec<Rational>], alone: bool, control: &Control) -> Result<Vec<bool>> {
    // By case: the best payoff, and how many lines reach it.
    let mut best: Vec<(&Rational, usize)> = lines[0].iter().map(|payoff| (payoff, 0)).collect();
    for line in lines {
        control.check()?;
        for (payoff, (most, ties)) in line.iter().zip(&mut best) {
            match payoff.cmp(most) {
                std::cmp::Ordering::Greater => (*most, *ties) = (payoff, 1),
                std::cmp::Ordering::Equal => *ties += 1,
                std::cmp::Ordering::Less => {}
            }
        }
    }

    let mut is_best = Vec::with_capacity(lines.len());
    for line in lines {
        let mut cases = line.iter().zip(&best);
        is_best.push(cases.any(|(own, (most, ties))| own == *most && (!alone || *ties == 1)));
    }
    Ok(is_best)
}
