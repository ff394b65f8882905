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
    let mut steps: _ = Vec::new();
    while steps.len() < rounds && kept.len() > 1 {
        let table = game.restricted(&kept, control)?.against_all()?;
        let cases: Vec<usize> = table.against(0).collect();
        let lines: Vec<&[Rational]> = table.payoffs(0).chunks(cases.len()).collect();
        // The only best reply to some tally is not dominated in any sense.
        let mut safe = vec![false; kept.len()];
        for &case in &cases {
            let best = lines.iter().map(|line| &line[case]).max();
            if let [only] = (0..lines.len())
                .filter(|&own| Some(&lines[own][case]) == best)
                .collect::<Vec<_>>()[..]
            {
                safe[only] = true;
            }
        }
        let mut step = Vec::new();
        for action in (0..kept.len()).filter(|&action| !safe[action]) {
            control.check()?;
            let rivals: Vec<usize> = (0..kept.len()).filter(|&rival| rival != action).collect();
            let payoffs: Vec<&[Rational]> = rivals.iter().map(|&rival| lines[rival]).collect();
            if let Some(mixture) = dominating_mixture(lines[action], &payoffs, kind, control)? {
                let by: Vec<_> = mixture
                    .into_iter()
                    .map(|(rival, weight)| (rivals[rival], weight))
                    .collect();
                let strictly = certify_dominance(&table, 0, action, &by, &cases, kind.weak)?;
                let by = by
                    .into_iter()
                    .map(|(rival, weight)| (kept[rival], weight))
                    .collect();
                step.push(Dominated {
                    player: 0,
                    action: kept[action],
                    by,
                    strictly,
                });
            }
        }
        if step.is_empty() {
            break;
        }
        kept.retain(|&action| step.iter().all(|own| own.action != action));
        steps.push(step);
    }
    Ok((kept, steps))
}
