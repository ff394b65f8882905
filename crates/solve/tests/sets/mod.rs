//! The operations on a set of equilibria, and that no maker of a checked one lets a wrong candidate through.

use selten_game::Table;
use selten_math::systems::Point;
use selten_math::{Control, Error, Rational, Real};
use selten_solve::set::{Completeness, Piece, ProfileSet, Reason, maximal};
use selten_verify::equilibrium::RealProfile;
use selten_verify::equilibrium::table::{check_cells, check_mixed, check_real};

fn pieces(lists: &[&[usize]]) -> Vec<Piece> {
    lists
        .iter()
        .map(|list| Piece::convex(list.to_vec()))
        .collect()
}

fn corners_of(pieces: &[Piece]) -> Vec<Vec<usize>> {
    pieces.iter().map(|piece| piece.corners.clone()).collect()
}

/// A path a–c–e, an edge b–d, and f alone.
fn letters() -> ProfileSet<char> {
    ProfileSet::spanned(
        "abcdef".chars().collect(),
        pieces(&[&[0, 2], &[1, 3], &[2, 4]]),
    )
}

fn battle() -> Table {
    let [first, second] = [[[2, 0], [0, 1]], [[1, 0], [0, 2]]]
        .map(|rows| rows.map(|row| row.map(Rational::from).to_vec()).to_vec());
    Table::bimatrix(first, second).unwrap()
}

#[test]
fn pieces_that_share_a_corner_are_one_component() {
    let set = letters().group_pieces();
    assert_eq!(set.components.by_corner(), [0, 1, 0, 1, 0, 2]);
    assert_eq!(corners_of(&set.pieces), [[0, 2], [2, 4], [1, 3]]);
    assert_eq!(Vec::from_iter(set.lone_corners()), [5]);
    assert!(!set.is_finite());
}

#[test]
fn only_maximal_pieces_with_several_corners_are_kept() {
    let all = pieces(&[&[1, 2], &[3], &[2, 3], &[0, 1, 2], &[3, 2]]);
    assert_eq!(corners_of(&maximal(all, 4)), [vec![2, 3], vec![0, 1, 2]]);
}

#[test]
fn selecting_corners_renumbers_pieces_and_components() {
    let mut set = letters();
    set.select(&[3, 4, 2]);
    assert_eq!(set.corners, ['d', 'e', 'c']);
    assert_eq!(set.components.by_corner(), [0, 1, 1]);
    assert_eq!(corners_of(&set.pieces), [[1, 2]]);
}

#[test]
fn merging_corners_joins_their_components() {
    let mut set = letters();
    set.merge_by(|&letter| if letter == 'd' { 'a' } else { letter });
    assert_eq!(set.corners, ['a', 'b', 'c', 'e', 'f']);
    assert_eq!(set.components.by_corner(), [0, 0, 0, 0, 1]);
    assert_eq!(corners_of(&set.pieces), [[0, 1], [0, 2], [2, 3]]);
}

#[test]
fn the_first_reason_stays_unless_the_search_is_stopped() {
    let mut completeness = Completeness::Complete;
    completeness.note(Reason::Curved);
    completeness.note(Reason::WorkLimit);
    assert_eq!(completeness.reason(), Some(&Reason::Curved));
    completeness.note(Reason::Stopped);
    assert!(completeness.is_stopped());
}

#[test]
fn a_corner_whose_check_runs_out_of_time_is_dropped() {
    let table = battle();
    let checked =
        ProfileSet::isolated(vec![0, 3]).checked(&Control::default(), |cell, control| match cell {
            0 => Err(Error::Stopped),
            _ => check_mixed(&table, table.pure_profile(cell), control),
        });
    let set = checked.unwrap();
    assert!(set.completeness.is_stopped() && set.components.count() == 1);
    assert_eq!(set.corners[0].payoffs, [1, 2].map(Rational::from));
}

#[test]
fn a_cell_that_is_no_equilibrium_is_refused() {
    let control = Control::default();
    assert_eq!(
        check_cells(&battle(), vec![0, 3], &control).unwrap().len(),
        2
    );
    assert!(check_cells(&battle(), vec![0, 1], &control).is_err());
}

#[test]
fn an_approximate_profile_must_have_the_right_probabilities_and_payoffs() {
    let passes = |first: f64, payoff: f64| {
        let odds = [first, 1.0 - first, 1.0 / 3.0, 2.0 / 3.0];
        let candidate = RealProfile {
            probabilities: odds.map(Real::from).into(),
            payoffs: vec![payoff.into(); 2],
            point: Point::rational(odds.map(|own| Rational::from_f64(own).unwrap()).into()),
        };
        check_real(&battle(), candidate, &Control::default()).is_ok()
    };
    assert!(passes(2.0 / 3.0, 2.0 / 3.0));
    assert!(!passes(0.6666, 2.0 / 3.0));
    assert!(!passes(2.0 / 3.0, 0.7));
}
