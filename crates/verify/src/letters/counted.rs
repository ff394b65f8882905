//! One mix that every member of a family plays. The conditions are necessary as well as sufficient.

use super::{Verdict, passed, require_distribution};
use selten_game::letters::{Counted, whole};
use selten_math::Control;
use selten_math::local::{Conditions, Relation};
use selten_math::polynomial::Formula;

/// The one payoff is that of each member.
pub fn check_counted(
    game: &Counted,
    mix: Vec<Formula>,
    mut conditions: Conditions,
    control: &Control,
) -> Verdict<Vec<Formula>> {
    if !require_distribution(&mix, &mut conditions) {
        return Ok(None);
    }
    let by_action = game.expected(&mix, control)?;
    let mut payoff = whole(0);
    for (odds, paid) in mix.iter().zip(&by_action) {
        payoff = payoff.checked_add(&odds.checked_mul(paid)?)?;
    }
    for paid in &by_action {
        if !conditions.require(&(&payoff - paid), Relation::Nonnegative) {
            return Ok(None);
        }
    }
    passed(mix, vec![payoff], conditions)
}
