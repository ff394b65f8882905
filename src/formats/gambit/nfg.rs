//! Reading `.nfg` files, whose cells run with the first player's action changing fastest.

use rayon::prelude::*;

use super::scanner::{Read, Rule, Scanner, words};
use crate::formats::FormatError;
use selten_game::{Label, Table};
use selten_math::{Control, Rational};

const CELLS_FOR_A_THREAD: usize = 1 << 14;
const CELLS_BETWEEN_CHECKS: usize = 1 << 14;

/// The title and the game.
pub fn read_nfg(text: &str, control: &Control) -> Result<(String, Table), FormatError> {
    let mut scanner = Scanner::new(text);
    let mut header = scanner.take(Rule::nfg_header)?;
    let place = header.as_str();
    let (title, players) = scanner.preamble(&mut header, "1")?;
    // Each player's actions are a list of names, or only their number.
    let mut named = Vec::new();
    let mut sizes = Vec::new();
    for part in header.filter(|part| matches!(part.as_rule(), Rule::labels | Rule::count)) {
        let written = part.as_str();
        let needs_action = "each player needs an action";
        if part.as_rule() == Rule::labels {
            let labels = scanner.labels(part, needs_action)?;
            sizes.push(labels.len());
            named.push(Some(labels));
        } else {
            sizes.push(scanner.count(written)?);
            named.push(None);
        }
        if sizes.last() == Some(&0) {
            return Err(scanner.error(written, needs_action));
        }
    }
    if sizes.len() != players.len() {
        let message = format!(
            "there are {} players, but actions for {}",
            players.len(),
            sizes.len()
        );
        return Err(scanner.error(place, message));
    }
    let cells =
        Table::count_cells(sizes.iter().copied()).map_err(|error| scanner.refusal(place, error))?;
    // The cells hold payoffs; or, after a list of outcomes, the numbers of those.
    let outcomes = scanner
        .skip('{')
        .then(|| read_outcomes(&mut scanner, players.len(), control))
        .transpose()?;
    let payoffs = read_cells(&scanner, &sizes, cells, outcomes.as_deref(), control)?;
    let actions = named
        .into_iter()
        .zip(sizes)
        .map(|(labels, size)| labels.unwrap_or_else(|| Label::numbered(size)));
    let table = Table::new(players, actions.collect(), payoffs)
        .map_err(|error| scanner.refusal(place, error))?;
    Ok((title, table))
}

/// One payoff vector after another. Outcome 0 pays nothing.
fn read_outcomes(scanner: &mut Scanner, players: usize, control: &Control) -> Read<Vec<Rational>> {
    let mut payoffs = vec![Rational::ZERO; players];
    loop {
        control.check()?;
        let mut plain = scanner.take_outcomes(players)?;
        if plain.is_empty() {
            let Some(list) = scanner
                .take(Rule::outcome_or_end)?
                .find(|part| part.as_rule() == Rule::numbers)
            else {
                return Ok(payoffs);
            };
            scanner.payoffs(list.as_str(), players, &mut payoffs)?;
        }
        payoffs.append(&mut plain);
    }
}

/// By player, by cell.
fn read_cells(
    scanner: &Scanner,
    sizes: &[usize],
    cells: usize,
    outcomes: Option<&[Rational]>,
    control: &Control,
) -> Read<Vec<Vec<Rational>>> {
    let players = sizes.len();
    let list = scanner.rest();
    let (needed, things) = if outcomes.is_some() {
        (cells, "outcome numbers")
    } else {
        (cells * players, "payoffs")
    };
    let short = || {
        scanner.cut_off(&format!(
            "it has {} of the {needed} {things}",
            words(list).count()
        ))
    };
    // Each takes two bytes at least, so a header that promises too much is refused before the table is made.
    if list.len() + 1 < 2 * needed {
        return Err(short());
    }
    let mut words = words(list);
    let payoffs = if let Some(outcomes) = outcomes {
        let mut numbers = vec![0; cells];
        let listed = outcomes.len() / players - 1;
        for (done, cell) in first_player_fastest(sizes).enumerate() {
            if done.is_multiple_of(CELLS_BETWEEN_CHECKS) {
                control.check()?;
            }
            let word = words.next().ok_or_else(short)?;
            numbers[cell] = scanner.count(word)?;
            if numbers[cell] > listed {
                return Err(scanner.error(word, format!("the file lists only {listed} outcomes")));
            }
        }
        let numbers = || numbers.par_iter().with_min_len(CELLS_FOR_A_THREAD);
        (0..players)
            .map(|player| {
                numbers()
                    .map(|number| outcomes[number * players + player].clone())
                    .collect()
            })
            .collect()
    } else {
        let mut payoffs = vec![vec![Rational::ZERO; cells]; players];
        for (done, cell) in first_player_fastest(sizes).enumerate() {
            if done.is_multiple_of(CELLS_BETWEEN_CHECKS) {
                control.check()?;
            }
            for own in &mut payoffs {
                own[cell] = scanner.number(words.next().ok_or_else(short)?)?;
            }
        }
        payoffs
    };
    match words.next() {
        Some(extra) => Err(scanner.error(
            extra,
            format!("the table is full before this: it takes {needed} {things}"),
        )),
        None => Ok(payoffs),
    }
}

/// A table's cells in the file's order.
pub(super) fn first_player_fastest(sizes: &[usize]) -> impl Iterator<Item = usize> {
    let mut stride: usize = sizes.iter().product();
    let mut wheels: Vec<(usize, usize, usize)> = Vec::new();
    for &size in sizes {
        stride /= size;
        wheels.push((0, size, stride));
    }
    std::iter::successors(Some(0), move |&(mut cell): &usize| {
        for (action, size, stride) in &mut wheels {
            *action += 1;
            if action < size {
                return Some(cell + *stride);
            }
            *action = 0;
            cell -= (*size - 1) * *stride;
        }
        None
    })
}
