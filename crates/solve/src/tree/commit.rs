//! The best behaviour to commit to in a two-player tree, when the follower breaks ties the leader's way.
//!
//! For each pure plan of the follower, a linear program finds the leader's best plan that makes it a best response
//! (Conitzer and Sandholm, 2006; Bošanský and Čermák, 2015). The problem is NP-hard, so the follower's plan is chosen
//! set by set, and a branch is dropped once even the kindest choices at the open sets would not beat the best so far.

use super::duel::{Duel, Rows, Side, earnings};
use super::saddle::{plan_variables, regrets};
use super::{one_equilibrium, perfect};
use selten_game::tree::{Behaviour, Tree};
use selten_math::linear::dot;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::tree::best_response;

/// The most that the leader's sequences times the follower's may be.
const MAX_PAIRS: usize = 10_000_000;

struct Search<'a> {
    follower: &'a Side,
    own: &'a Rows,
    /// The leader's payoffs by the follower's sequences.
    leaders: Rows,
}

impl Search<'_> {
    /// The follower's pick at each set, and what the leader gets from each sequence on.
    fn reply(&self, plan: &[Rational]) -> (Vec<usize>, Vec<Rational>) {
        let mut own = earnings(self.own, plan);
        let mut led = earnings(&self.leaders, plan);
        let best = self.follower.settle(&mut own, |_| true);
        let mut tied = vec![false; own.len()];
        for (choice, best) in self.follower.choices.iter().zip(best) {
            choice
                .sequences
                .clone()
                .for_each(|sequence| tied[sequence] = own[sequence] == own[best]);
        }
        (
            self.follower.settle(&mut led, |sequence| tied[sequence]),
            led,
        )
    }

    /// The sequences that the follower may be needed to use. A last action is not, if after each sequence of the
    /// leader another is better for the follower, or as good and no worse for the leader.
    fn needed(&self, count: usize, control: &Control) -> Result<Vec<bool>> {
        let last = self.follower.last_sequences();
        let mut needed = vec![true; self.follower.count];
        for choice in &self.follower.choices {
            let options = choice.sequences.clone().filter(|&sequence| last[sequence]);
            let paid: Vec<_> = options
                .map(|t| {
                    (
                        t,
                        dense(&self.own[t], count),
                        dense(&self.leaders[t], count),
                    )
                })
                .collect();
            for (worse, own, led) in paid.iter().rev() {
                control.check()?;
                needed[*worse] = !paid.iter().any(|(better, its_own, its_led)| {
                    better != worse
                        && needed[*better]
                        && (0..count).all(|s| (&its_own[s], &its_led[s]) >= (&own[s], &led[s]))
                });
            }
        }
        Ok(needed)
    }

    /// By set: the most that each of the leader's sequences can earn from there on.
    fn hopes(&self, count: usize, needed: &[bool]) -> Vec<Vec<Rational>> {
        let mut after: Vec<Vec<Rational>> =
            self.leaders.iter().map(|row| dense(row, count)).collect();
        let mut hopes = vec![Vec::new(); self.follower.choices.len()];
        for (hope, choice) in hopes.iter_mut().zip(&self.follower.choices).rev() {
            let options = || {
                choice
                    .sequences
                    .clone()
                    .filter(|&sequence| needed[sequence])
            };
            hope.extend((0..count).filter_map(|s| options().map(|t| &after[t][s]).max().cloned()));
            after[choice.parent]
                .iter_mut()
                .zip(&*hope)
                .for_each(|(total, hope)| *total += hope);
        }
        hopes
    }
}

fn dense(row: &[(usize, Rational)], count: usize) -> Vec<Rational> {
    let mut dense = vec![Rational::ZERO; count];
    row.iter()
        .for_each(|(place, payoff)| dense[*place] = payoff.clone());
    dense
}

/// The leader's commitment with the follower's reply.
pub fn commitment(tree: &Tree, leader: usize, control: &Control) -> Result<Behaviour> {
    if tree.players().len() != 2 {
        return Err(Error::Invalid(
            "commitment in a tree needs two players, a leader and a follower".into(),
        ));
    }
    let profile = match tree.constant_sum() {
        Some(_) => perfect::one(tree, &one_equilibrium, control)?.0,
        None => branch_and_bound(&Duel::new(tree, control)?, leader, control)?,
    };
    let reply = best_response(tree, &profile, 1 - leader, control)?;
    if reply.payoff != reply.actual {
        return Err(Error::Failed(
            "the follower's reply did not pass the check".into(),
        ));
    }
    Ok(profile)
}

fn branch_and_bound(duel: &Duel, leader: usize, control: &Control) -> Result<Behaviour> {
    let count = duel.sides[leader].count;
    let follower = &duel.sides[1 - leader];
    if count * follower.count > MAX_PAIRS {
        return Err(Error::Limit(format!(
            "the players have more than {MAX_PAIRS} pairs of moves, which is the limit"
        )));
    }
    let search = Search {
        follower,
        own: &duel.rows[1 - leader],
        leaders: duel.rows_of(&duel.form, 1 - leader, leader),
    };
    let needed = search.needed(count, control)?;
    let hopes = search.hopes(count, &needed);
    let mut base = Program::new();
    let plan = plan_variables(&mut base, &duel.sides[leader]);
    let (_, regrets) = regrets(&mut base, follower, search.own, plan.start);
    let mut best = None::<(Rational, Vec<Rational>, Vec<usize>)>;
    let mut pending = vec![vec![0]];
    let mut solved = 0;
    while let Some(picked) = pending.pop() {
        solved += 1;
        control.report("linear programs", solved, None)?;
        let mut program = base.clone();
        let mut used = vec![false; follower.count];
        picked.iter().for_each(|&sequence| used[sequence] = true);
        for (regret, &used) in regrets.iter().zip(&used) {
            program.constrain(
                regret.clone(),
                if used {
                    Relation::Equal
                } else {
                    Relation::AtMost
                },
                Rational::ZERO,
            );
        }
        let is_open = |&place: &usize| {
            used[follower.choices[place].parent]
                && !used[follower.choices[place].sequences.clone()].contains(&true)
        };
        let open: Vec<usize> = (0..hopes.len()).filter(is_open).collect();
        let settled = picked
            .iter()
            .flat_map(|&sequence| search.leaders[sequence].iter().cloned());
        let objective = settled.chain(
            open.iter()
                .flat_map(|&place| hopes[place].iter().cloned().enumerate()),
        );
        let objective = objective.map(|(sequence, payoff)| (plan.start + sequence, payoff));
        let Some(optimum) = program.maximize(objective, control)?.optimum() else {
            continue;
        };
        let weights = &optimum.primal[plan.clone()];
        let (picks, led) = search.reply(weights);
        let gap = |&place: &usize| dot(&hopes[place], weights) - &led[picks[place]];
        if best.as_ref().is_none_or(|(payoff, ..)| led[0] > *payoff) {
            best = Some((led[0].clone(), weights.to_vec(), picks.clone()));
        }
        if best
            .as_ref()
            .is_some_and(|(payoff, ..)| optimum.value > *payoff)
            && let Some(place) = open.into_iter().max_by_key(gap)
        {
            let mut options: Vec<usize> = follower.choices[place]
                .sequences
                .clone()
                .filter(|&t| needed[t])
                .collect();
            options.sort_by_key(|&sequence| &led[sequence]);
            pending.extend(
                options
                    .into_iter()
                    .map(|sequence| [&picked[..], &[sequence]].concat()),
            );
        }
    }
    let (_, weights, picks) =
        best.ok_or_else(|| Error::Failed("no commitment was found".into()))?;
    let unreached = vec![Rational::ZERO; follower.count];
    let mut profile = duel.behaviour(if leader == 0 {
        [&weights, &unreached]
    } else {
        [&unreached, &weights]
    });
    for (&infoset, pick) in duel.form.infosets(1 - leader).iter().zip(picks) {
        profile[duel.tree.moves(infoset)].swap(0, pick - duel.form.sequences(infoset).start);
    }
    Ok(profile)
}
