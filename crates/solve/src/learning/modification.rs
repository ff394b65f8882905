//! Regret against modification rules: what a player would have gained by passing each action through a rule first
//! (Lehrer, "A wide range no-regret theorem", 2003; Blum and Mansour, 2007).
//!
//! The constant rules give external regret, and all rules that ignore the round give swap regret.

use super::run::Turn;
use selten_math::Rational;

/// What a rule plays in place of each action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Modification {
    /// By action.
    Fixed(Vec<usize>),
    /// By round from 0, by action.
    ByRound(Vec<Vec<usize>>),
}

impl Modification {
    fn in_round(&self, round: usize) -> &[usize] {
        match self {
            Modification::Fixed(images) => images,
            Modification::ByRound(rounds) => &rounds[round],
        }
    }

    /// What it would have gained in one round of a run, on the learner's scale of [0, 1].
    pub fn gain(&self, round: usize, turn: &Turn) -> f64 {
        let images = self.in_round(round);
        if let Some(drawn) = turn.action {
            return turn.gains[images[drawn]] - turn.gains[drawn];
        }
        let mut gain = 0.0;
        for (action, probability) in turn.mix.iter().enumerate() {
            gain += probability * (turn.gains[images[action]] - turn.gains[action]);
        }
        gain
    }

    /// The same for a mix that is known exactly, in a round in which the actions earned `gains`.
    pub(super) fn exact_gain(
        &self,
        round: usize,
        mix: &[(usize, Rational)],
        gains: &[Rational],
    ) -> Rational {
        let images = self.in_round(round);
        mix.iter()
            .map(|(action, probability)| (&gains[images[*action]] - &gains[*action]) * probability)
            .sum()
    }
}
