//! The best pure commitment in a game in which nobody sees a move: backward induction in the game in which the leader
//! moves first, and ties go the leader's way (von Stengel and Zamir, "Leadership games with convex strategy sets", 2010).

use super::induction::{PureOutcomes, checked_outcomes};
use super::solver::Solver;
use selten_game::continuous::Continuous;
use selten_math::{Control, Result};

/// All the leader's moves are continuous. There is at most one outcome, whose decisions are numbered as in the game.
pub fn commitment(game: &Continuous, leader: usize, control: &Control) -> Result<PureOutcomes> {
    let led = game.led_by(leader);
    let mut solver = Solver::new(&led, control);
    solver.favoured = Some(leader);
    checked_outcomes(solver)
}
