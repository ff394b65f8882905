//! The best behaviour to commit to in a two-player tree, when the follower breaks ties the leader's way.
//!
//! For each pure plan of the follower, a linear program finds the leader's best plan that makes it a best response
//! (Conitzer and Sandholm, 2006; Bošanský and Čermák, 2015). The problem is NP-hard, so the follower's plan is chosen
//! set by set, and a branch is dropped once even the kindest choices at the open sets would not beat the best so far.

use super::saddle::{Terms, plan_variables, regrets};
use super::treeplex::Treeplex;
use super::two_player::{Rows, TwoPlayerForm, by_side, earnings};
use super::{one_equilibrium, perfect};
use selten_game::tree::{Behaviour, Tree};
use selten_math::linear::dot;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::tree::best_response;

/// The most that the leader's sequences times the follower's may be.
const MAX_PAIRS: usize = 10_000_000;

/// The leader's commitment with the follower's reply.
pub fn commitment(tree: &Tree, leader: usize, control: &Control) -> Result<Behaviour> {
    if tree.players().len() != 2 {
        return Err(Error::Invalid(
            "commitment in a tree needs two players, a leader and a follower".into(),
        ));
    }
    // With a constant sum, commitment is worth just what an equilibrium is.
    let profile = match tree.constant_sum() {
        Some(_) => perfect::one(tree, &one_equilibrium, control)?.0,
        None => strong_stackelberg(&TwoPlayerForm::new(tree, control)?, leader, control)?,
    };
    let reply = best_response(tree, &profile, 1 - leader, control)?;
    if reply.payoff != reply.actual {
        return Err(Error::Failed(
            "the follower's reply did not pass the check".into(),
        ));
    }
    Ok(profile)
}

fn strong_stackelberg(game: &TwoPlayerForm, leader: usize, control: &Control) -> Result<Behaviour> {
    let side = 1 - leader;
    if game.sides[leader].count * game.sides[side].count > MAX_PAIRS {
        return Err(Error::Limit(format!(
            "the players have more than {MAX_PAIRS} pairs of moves, which is the limit"
        )));
    }
    let follower = Follower {
        side: &game.sides[side],
        leader: &game.sides[leader],
        own_payoffs: &game.rows[side],
        leader_payoffs: game.rows_of(&game.form, side, leader),
    };
    let best = follower.branch_and_bound(control)?;

    // An empty plan gives the follower the first action everywhere, and the picks then take its place.
    let empty = vec![Rational::ZERO; follower.side.count];
    let mut profile = game.behaviour(by_side(leader, &best.plan, &empty));
    for (&infoset, pick) in game.form.infosets(side).iter().zip(best.picks) {
        let action = pick - game.form.sequences(infoset).start;
        profile[game.tree.moves(infoset)].swap(0, action);
    }
    Ok(profile)
}

/// The game by the follower's sequences.
struct Follower<'a> {
    side: &'a Treeplex,
    leader: &'a Treeplex,
    own_payoffs: &'a Rows,
    leader_payoffs: Rows,
}

/// A plan of the leader, with the follower's best response to it.
struct Commitment {
    plan: Vec<Rational>,
    /// The follower's sequence at each set.
    picks: Vec<usize>,
    /// What the leader gets from each of the follower's sequences on; from the empty one, in the whole game.
    payoffs: Vec<Rational>,
}

impl Follower<'_> {
    fn branch_and_bound(&self, control: &Control) -> Result<Commitment> {
        let needed = self.needed(control)?;
        let ceilings = self.ceilings(&needed);
        let mut base = Program::new();
        let plan = plan_variables(&mut base, self.leader);
        let (_, regrets) = regrets(&mut base, self.side, self.own_payoffs, plan.start);

        // A node of the search is the follower's sequences that are picked so far.
        let mut best: Option<Commitment> = None;
        let mut pending = vec![vec![0]];
        let mut solved = 0;
        while let Some(picked) = pending.pop() {
            solved += 1;
            control.report("linear programs", solved, None)?;

            // Bound: the picked sequences must be best responses, and each open set pays its ceiling.
            let mut used = vec![false; self.side.count];
            let mut objective = Terms::new();
            for &sequence in &picked {
                used[sequence] = true;
                objective.extend_from_slice(&self.leader_payoffs[sequence]);
            }
            let open = self.open_sets(&used);
            for &place in &open {
                objective.extend(ceilings[place].iter().cloned().enumerate());
            }
            let objective = objective
                .into_iter()
                .map(|(own, paid)| (plan.start + own, paid));
            let program = with_best_sequences(base.clone(), &regrets, &used);
            let Some(optimum) = program.maximize(objective, control)?.optimum() else {
                continue;
            };

            // The plan that reaches the bound is a candidate, with the follower's true response.
            let found = self.respond(optimum.primal[plan.clone()].to_vec());
            let record = best.as_ref().map(|best| &best.payoffs[0]);
            let is_record = Some(&found.payoffs[0]) > record;

            // Branch at the set whose ceiling is furthest from the truth, and try its kindest action first.
            if Some(&optimum.value) > record.max(Some(&found.payoffs[0]))
                && let Some(place) = open.into_iter().max_by_key(|&place| {
                    dot(&ceilings[place], &found.plan) - &found.payoffs[found.picks[place]]
                })
            {
                let mut options = Vec::from_iter(self.side.choices[place].among(&needed));
                options.sort_by_key(|&sequence| &found.payoffs[sequence]);
                for sequence in options {
                    pending.push([&picked[..], &[sequence]].concat());
                }
            }
            if is_record {
                best = Some(found);
            }
        }
        best.ok_or_else(|| Error::Failed("no commitment was found".into()))
    }

    /// The places of the sets that the used sequences lead to, and at which none is used yet.
    fn open_sets(&self, used: &[bool]) -> Vec<usize> {
        let mut open = Vec::new();
        for (place, choice) in self.side.choices.iter().enumerate() {
            if used[choice.parent] && choice.among(used).next().is_none() {
                open.push(place);
            }
        }
        open
    }

    fn respond(&self, plan: Vec<Rational>) -> Commitment {
        // Find all the follower's best actions.
        let mut own = earnings(self.own_payoffs, &plan);
        let best = self.side.maximise(&mut own, |_| true);
        let mut is_best = vec![false; own.len()];
        for (choice, best) in self.side.choices.iter().zip(best) {
            for sequence in choice.sequences.clone() {
                is_best[sequence] = own[sequence] == own[best];
            }
        }

        // Among those, the leader's payoff decides.
        let mut payoffs = earnings(&self.leader_payoffs, &plan);
        let picks = self
            .side
            .maximise(&mut payoffs, |sequence| is_best[sequence]);
        Commitment {
            plan,
            picks,
            payoffs,
        }
    }

    /// The sequences that the follower may be needed to use. A last action is not, if after each sequence of the
    /// leader another is better for the follower, or as good and no worse for the leader.
    fn needed(&self, control: &Control) -> Result<Vec<bool>> {
        let last = self.side.last_sequences();
        let mut needed = vec![true; self.side.count];
        for choice in &self.side.choices {
            let options = choice.among(&last).map(|own| (own, self.payoff_pairs(own)));
            let options = Vec::from_iter(options);

            // Of two equal actions the first stays.
            for (worse, paid) in options.iter().rev() {
                control.check()?;
                needed[*worse] = !options.iter().any(|(better, rival)| {
                    better != worse
                        && needed[*better]
                        && rival.iter().zip(paid).all(|(a, b)| a >= b)
                });
            }
        }
        Ok(needed)
    }

    /// By the leader's sequence: what a sequence of the follower pays the follower, and the leader.
    fn payoff_pairs(&self, sequence: usize) -> Vec<(Rational, Rational)> {
        let own = self.dense(&self.own_payoffs[sequence]);
        own.into_iter()
            .zip(self.dense(&self.leader_payoffs[sequence]))
            .collect()
    }

    /// By set: the most that each of the leader's sequences can earn from there on.
    fn ceilings(&self, needed: &[bool]) -> Vec<Vec<Rational>> {
        let mut after = Vec::from_iter(self.leader_payoffs.iter().map(|row| self.dense(row)));
        let mut ceilings = vec![Vec::new(); self.side.choices.len()];
        for (ceiling, choice) in ceilings.iter_mut().zip(&self.side.choices).rev() {
            ceiling.extend((0..self.leader.count).filter_map(|leading| {
                choice
                    .among(needed)
                    .map(|own| &after[own][leading])
                    .max()
                    .cloned()
            }));
            for (total, most) in after[choice.parent].iter_mut().zip(&*ceiling) {
                *total += most;
            }
        }
        ceilings
    }

    /// A row, with an entry for each of the leader's sequences.
    fn dense(&self, row: &[(usize, Rational)]) -> Vec<Rational> {
        let mut dense = vec![Rational::ZERO; self.leader.count];
        for (place, payoff) in row {
            dense[*place] = payoff.clone();
        }
        dense
    }
}

/// Adds that no sequence's regret is positive, and that those of the used ones are 0.
fn with_best_sequences(mut program: Program, regrets: &[Terms], used: &[bool]) -> Program {
    for (regret, &is_used) in regrets.iter().zip(used) {
        let relation = if is_used {
            Relation::Equal
        } else {
            Relation::AtMost
        };
        program.constrain(regret.clone(), relation, Rational::ZERO);
    }
    program
}
