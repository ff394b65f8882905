//! Each kind of potential is checked against its definition, and the absence of a stronger kind by closing the moves.

use std::cmp::Ordering;

use selten_game::Table;
use selten_game::counts::Anonymous;
use selten_math::{Control, Rational};
use selten_solve::multiplayer::potential::{Potential, of_counts, of_table};

use crate::many::counts::random_families;
use crate::many::games::{random, table};

/// Every move by one player, with its gain.
fn moves(game: &Table) -> Vec<(usize, usize, Rational)> {
    let pairs = (0..game.cells()).flat_map(|from| (0..game.cells()).map(move |to| (from, to)));
    let single = |(from, to): (usize, usize)| {
        let movers: Vec<_> = (0..game.players().len())
            .filter(|&own| game.action_at(from, own) != game.action_at(to, own))
            .collect();
        (movers.len() == 1).then(|| {
            (
                from,
                to,
                &game.payoffs(movers[0])[to] - &game.payoffs(movers[0])[from],
            )
        })
    };
    pairs.filter_map(single).collect()
}

fn has_cycle_with_a_gain_and_no_loss(game: &Table) -> bool {
    let moves = moves(game);
    let cells = game.cells();
    let mut reach = vec![false; cells * cells];
    moves
        .iter()
        .filter(|own| !own.2.is_negative())
        .for_each(|own| reach[own.0 * cells + own.1] = true);
    for (via, pair) in (0..cells).flat_map(|via| (0..cells * cells).map(move |pair| (via, pair))) {
        reach[pair] |= reach[pair / cells * cells + via] && reach[via * cells + pair % cells];
    }
    moves
        .iter()
        .any(|own| own.2.is_positive() && reach[own.1 * cells + own.0])
}

#[test]
fn each_kind_meets_its_definition() {
    let mut seen = [false; 4];
    let shapes: [&[usize]; 5] = [&[2, 2], &[3, 2], &[2, 2, 2], &[4], &[3, 1, 3]];
    for game in shapes
        .into_iter()
        .flat_map(|sizes| (0..60).map(move |seed| random(sizes, 2 + seed as i64 % 4, seed)))
    {
        let moves = moves(&game);
        let found = of_table(&game, &Control::default()).unwrap();
        let (kind, holds) = match &found {
            Potential::Exact(values) => (
                0,
                moves
                    .iter()
                    .all(|(from, to, gain)| &values[*to] - &values[*from] == *gain),
            ),
            Potential::Ordinal(values) => (
                1,
                moves
                    .iter()
                    .all(|(from, to, gain)| values[*to].cmp(&values[*from]) == gain.sign()),
            ),
            Potential::Generalized(values) => {
                let rises = moves
                    .iter()
                    .all(|(from, to, gain)| !gain.is_positive() || values[*to] > values[*from]);
                (2, rises && has_cycle_with_a_gain_and_no_loss(&game))
            }
            Potential::None(cycle) => {
                let gains = |step: usize| {
                    let ends = (cycle[step], cycle[(step + 1) % cycle.len()]);
                    moves
                        .iter()
                        .any(|own| (own.0, own.1) == ends && own.2.sign() == Ordering::Greater)
                };
                (
                    3,
                    cycle.len() >= 4
                        && (0..cycle.len())
                            .all(|step| gains(step) && !cycle[..step].contains(&cycle[step])),
                )
            }
        };
        assert!(holds, "{game:?} {found:?}");
        seen[kind] = true;
    }
    assert_eq!(seen, [true; 4]);
}

#[test]
fn a_common_payoff_plus_what_one_cannot_change_is_exact() {
    let common = random(&[3, 2, 4], 100, 1);
    let other = random(&[3, 2, 4], 100, 2);
    let game = table(&[3, 2, 4], |player, at| {
        let first = common.cell(at) - at[player] * common.stride(player);
        &common.payoffs(0)[common.cell(at)] + &other.payoffs(player)[first]
    });
    assert!(matches!(
        of_table(&game, &Control::default()),
        Ok(Potential::Exact(_))
    ));
}

#[test]
fn a_family_has_the_kind_that_its_table_has() {
    let control = Control::default();
    for game in random_families(3).chain(random_families(50)) {
        let by_counts = of_counts(&game, &control);
        let by_table = of_table(&game.table(&control).unwrap(), &control);
        assert_eq!(
            std::mem::discriminant(&by_counts.unwrap()),
            std::mem::discriminant(&by_table.unwrap())
        );
    }
}
