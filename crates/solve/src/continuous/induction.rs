//! Backward induction over the stages of a game, in formulas. A game in which nobody sees a move has one stage.

use super::solver::{Outcome, Solver};
use selten_game::continuous::Continuous;
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Real, Result};
use selten_verify::continuous as check;

/// One piece of a strategy: what is chosen while an earlier move lies between two ends, those before it being as played.
#[derive(Clone, Debug)]
pub struct Reply<T> {
    pub decision: usize,
    pub leader: usize,
    pub ends: [T; 2],
    pub choice: Formula,
}

#[derive(Clone, Debug)]
pub struct Equilibrium {
    /// By decision, if it is reached or follows only finite moves. A finite action is its number.
    pub choices: Vec<Option<Real>>,
    pub payoffs: Vec<Real>,
    pub replies: Vec<Reply<Real>>,
    pub component: usize,
}

#[derive(Clone, Debug)]
pub struct Equilibria {
    /// One for each outcome.
    pub listed: Vec<Equilibrium>,
    pub doubt: Option<&'static str>,
    /// Equilibria with one outcome may differ off its path.
    pub has_ties: bool,
    /// False if every equilibrium is sure to be pure.
    pub may_mix: bool,
    /// A mover can mix between outcomes.
    pub can_blend: bool,
    /// There is a continuum of pure equilibria that the components do not show.
    pub has_continuum: bool,
    /// Floats decided which outcomes are equilibria.
    pub is_rounded: bool,
}

/// The pure subgame-perfect equilibria, each checked against deviations along its path.
pub fn equilibria(game: &Continuous, control: &Control) -> Result<Equilibria> {
    let mut solver = Solver::new(game, control);
    let outcomes = solver.solve(0, &vec![None; game.decisions.len()])?;
    let can_blend = solver.can_blend(&outcomes);
    let mut listed = Vec::new();
    for (outcome, component) in solver.in_order(outcomes)? {
        let found = Equilibrium::new(outcome, component, &solver)?;
        found.certify(game, control)?;
        listed.push(found);
    }
    Ok(Equilibria {
        listed,
        doubt: solver.doubt(),
        has_ties: solver.has_ties,
        may_mix: solver.may_mix || can_blend,
        can_blend,
        has_continuum: solver.has_continuum,
        is_rounded: solver.scope.has_rounded || solver.has_searched,
    })
}

/// What is chosen at a decision in equilibrium, after the continuous moves that it has seen. Among several equilibria
/// it is the worst for whoever has left the path of `played`.
pub fn reply(
    game: &Continuous,
    played: &Equilibrium,
    decision: usize,
    seen: &[Real],
    control: &Control,
) -> Result<Real> {
    Solver::new(game, control).reply(&played.choices, decision, seen)
}

impl Equilibrium {
    /// With the outcome's formulas turned into numbers.
    fn new(outcome: Outcome, component: usize, solver: &Solver) -> Result<Equilibrium> {
        let scope = &solver.scope;
        let mut choices = vec![None; solver.game.decisions.len()];
        for (&decision, choice) in &outcome.choices {
            choices[decision] = Some(scope.real(choice)?);
        }
        let mut replies = Vec::new();
        for reply in outcome.replies {
            replies.push(Reply {
                decision: reply.decision,
                leader: reply.leader,
                ends: [scope.real(&reply.ends[0])?, scope.real(&reply.ends[1])?],
                choice: reply.choice,
            });
        }
        Ok(Equilibrium {
            choices,
            payoffs: scope.reals(&outcome.payoffs)?,
            replies,
            component,
        })
    }
    fn certify(&self, game: &Continuous, control: &Control) -> Result<()> {
        let strategy = |decision: usize, seen: &[Real]| reply(game, self, decision, seen, control);
        let found =
            check::Profile::new(game, &strategy, control).deviation(check::Effort::CoarsePath)?;
        match found.filter(|found| !found.is_rounding) {
            Some(found) => Err(Error::Failed(format!(
                "an answer did not pass the check: {} gains about {} by deviating",
                game.players[game.decisions[found.decision].player],
                found.gain.to_f64()
            ))),
            None => Ok(()),
        }
    }
}
