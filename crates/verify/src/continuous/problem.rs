//! What a mover maximises, for a reader: their payoff with the later replies put in, piece by piece.

use itertools::Itertools;

use super::histories::parents;
use super::pieces::{Payoff, Walker};
use super::{Profile, within_intervals};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::{Existential, System, unless_too_hard};
use selten_math::{Error, Result};

/// The most cases that are looked through for one mover.
const MAX_CASES: usize = 3_000;

/// One piece of a mover's payoff.
pub struct Case {
    /// Those that set it apart from the other pieces.
    pub conditions: System,
    /// By decision, if it is reached. A finite action is its number.
    pub choices: Vec<Option<Formula>>,
    pub payoff: Formula,
}

impl Profile<'_> {
    /// For a decision in the first stage of the subgame at `root`. It is a variable, and so are that stage's continuous
    /// moves and the earlier ones that matter. Where subgames follow, the pieces without an interior are left out.
    ///
    /// It fails with a limit if there are too many, or a strategy has no formula.
    pub fn problem(&self, root: usize, decision: usize) -> Result<Vec<Case>> {
        let game = self.game;
        let search = Existential::new(MAX_CASES, self.control);
        let stage = game.stages[root].iter().flat_map(|own| &own.decisions);
        let is_free = |&own: &usize| own == decision || game.decisions[own].interval().is_some();
        let free = Vec::from_iter(stage.copied().filter(is_free));
        let subgame = self.after(root, self.history.clone());
        let own = [decision];
        let walker = Walker::new(&subgame, &own, &search);

        let is_last = game.stages[root].as_ref().is_some_and(|own| own.is_last);
        let mut cases = Vec::new();
        for histories in self.histories(root, &parents(game), &search)? {
            for piece in walker.pieces(&histories.conditions, &histories.moves, &free)? {
                let is_thin = piece.conditions.zero.len() > histories.conditions.zero.len();
                if (is_thin && !is_last) || !may_be_met(&open_part(&piece.conditions), &search)? {
                    continue;
                }
                match piece.payoff {
                    Payoff::Known(payoff) => cases.push(Case {
                        conditions: self.telling(
                            piece.conditions,
                            &histories.conditions,
                            &search,
                        )?,
                        choices: piece.choices,
                        payoff,
                    }),
                    Payoff::Unknown(_) => {
                        return Err(Error::Limit("a reply has no formula".into()));
                    }
                    Payoff::Undefined | Payoff::Unreached => {}
                }
            }
        }
        Ok(cases)
    }

    /// The conditions that are not `given`, are not ends of intervals, and do not follow from the others.
    fn telling(&self, mut rest: System, given: &System, search: &Existential) -> Result<System> {
        let ends = within_intervals(self.game, 0..self.game.decisions.len()).nonnegative;
        let is_known =
            |side: &Multivariate| ends.contains(side) || given.sides().any(|own| own == side);
        let mut telling = System {
            zero: rest.zero[given.zero.len()..].to_vec(),
            ..System::default()
        };
        for is_strict in [true, false] {
            let sides = if is_strict {
                &rest.positive
            } else {
                &rest.nonnegative
            };
            for side in Vec::from_iter(sides.iter().rev().unique().cloned()) {
                if !is_strict && is_known(&side) || given.positive.contains(&side) {
                    continue;
                }
                let mut without = rest.clone();
                without.positive.retain(|own| !is_strict || *own != side);
                without.nonnegative.retain(|own| is_strict || *own != side);
                let mut beyond = without.clone();
                beyond.positive.push(-&side);
                if !may_be_met(&beyond, search)? {
                    rest = without;
                } else if is_strict {
                    telling.positive.push(side);
                } else {
                    telling.nonnegative.push(side);
                }
            }
        }
        Ok(telling)
    }
}

/// The interior, but an interval that is a single point stays one.
fn open_part(system: &System) -> System {
    let mut open = system.clone();
    let weak = &system.nonnegative;
    let loose = open
        .nonnegative
        .extract_if(.., |own| !weak.contains(&-&*own));
    let loose = Vec::from_iter(loose);
    open.positive.extend(loose);
    open
}

fn may_be_met(system: &System, search: &Existential) -> Result<bool> {
    Ok(unless_too_hard(search.solution(system))?.is_none_or(|found| found.is_some()))
}
