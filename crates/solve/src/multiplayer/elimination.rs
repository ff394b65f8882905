//! Dominance in a game stored by counts. One player faces the others' tallies, and what goes for one goes for all.

use crate::table::{Dominance, Dominated, dominating_mixture};
use selten_game::counts::Counts;
use selten_math::{Control, Rational, Result};
use selten_verify::table::certify_dominance;

/// The actions that are left after at most so many rounds, and what each round removed from the first player.
pub fn eliminate(
    game: &Counts,
    kind: Dominance,
    rounds: usize,
    control: &Control,
) -> Result<(Vec<usize>, Vec<Vec<Dominated>>)> {
    let mut kept: Vec<usize> = (0..game.actions().len()).collect();
    let mut steps = Vec::new();
    while steps.len() < rounds && kept.len() > 1 {
        let step = dominated(game, &kept, kind, control)?;
        if step.is_empty() {
            break;
        }
        kept.retain(|&action| step.iter().all(|own| own.action != action));
        steps.push(step);
    }
    Ok((kept, steps))
}

/// The actions that are dominated when everyone has only those that are `kept`.
fn dominated(
    game: &Counts,
    kept: &[usize],
    kind: Dominance,
    control: &Control,
) -> Result<Vec<Dominated>> {
    let table = game.restricted(kept, control)?.against_all()?;
    let cases: Vec<usize> = table.against(0).collect();
    let lines: Vec<&[Rational]> = table.payoffs(0).chunks(cases.len()).collect();

    // The only best response to some tally is not dominated in any sense.
    let mut is_safe = vec![false; kept.len()];
    for &case in &cases {
        let best = lines.iter().map(|line| &line[case]).max();
        let responses: Vec<usize> = (0..lines.len())
            .filter(|&own| Some(&lines[own][case]) == best)
            .collect();
        if let [only] = responses[..] {
            is_safe[only] = true;
        }
    }

    let mut dominated = Vec::new();
    for action in (0..kept.len()).filter(|&action| !is_safe[action]) {
        control.check()?;
        let rivals: Vec<usize> = (0..kept.len()).filter(|&rival| rival != action).collect();
        let payoffs: Vec<&[Rational]> = rivals.iter().map(|&rival| lines[rival]).collect();
        let Some(mut by) = dominating_mixture(lines[action], &payoffs, kind, control)? else {
            continue;
        };

        // The mixture is checked in the smaller table, and reported in the actions of the whole game.
        for (rival, _) in &mut by {
            *rival = rivals[*rival];
        }
        let strictly = certify_dominance(&table, 0, action, &by, &cases, kind.weak)?;
        for (rival, _) in &mut by {
            *rival = kept[*rival];
        }
        dominated.push(Dominated {
            player: 0,
            action: kept[action],
            by,
            strictly,
        });
    }
    Ok(dominated)
}
