//! Level-k reasoning (Stahl and Wilson, 1994; Nagel, 1995), and the Poisson cognitive hierarchy (Camerer, Ho and Chong, 2004).
//!
//! Level k responds best to level k − 1. In the hierarchy it responds to all the levels below it, in proportion to
//! their weights τ^k / k!. What an action pays is the caller's to say, so any form of game will do.

use selten_math::{Control, Error, Rational, Result};

/// The most levels of reasoning.
pub const MAX_LEVELS: usize = 1000;

/// By player, by action.
type Profile = Vec<Vec<Rational>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hierarchy {
    /// From level 0.
    pub levels: Vec<Profile>,
    /// From level 1: what each action pays against the play that the level expects.
    pub payoffs: Vec<Profile>,
    /// With τ: each level's share of the players, and how they play together.
    pub population: Option<(Vec<Rational>, Profile)>,
}

pub fn hierarchy<E: From<Error>>(
    start: Profile,
    count: usize,
    tau: Option<&Rational>,
    payoffs_against: impl Fn(&Profile) -> std::result::Result<Profile, E>,
    control: &Control,
) -> std::result::Result<Hierarchy, E> {
    require_sensible(count, tau)?;
    let mut expected = start.clone();
    let mut levels = vec![start];
    let mut payoffs = Vec::new();
    let mut weights = vec![Rational::ONE];
    let mut total = Rational::ONE;

    for level in 1..=count {
        control.report("levels", level as u64, Some(count as u64))?;
        let paid = payoffs_against(&expected)?;
        let responses: Profile = paid.iter().map(|own| even_among_best(own)).collect();

        // The next level expects this one, or the mixture of all so far.
        if let Some(tau) = tau {
            let weight = &weights[level - 1] * tau / Rational::from(level);
            total += &weight;
            move_towards(&mut expected, &responses, &(&weight / &total));
            weights.push(weight);
        } else {
            expected.clone_from(&responses);
        }
        levels.push(responses);
        payoffs.push(paid);
    }

    let shares = weights.iter().map(|weight| weight / &total).collect();
    Ok(Hierarchy {
        levels,
        payoffs,
        population: tau.map(|_| (shares, expected)),
    })
}

fn require_sensible(count: usize, tau: Option<&Rational>) -> Result<()> {
    if count > MAX_LEVELS {
        return Err(Error::Limit(format!(
            "there are more than {MAX_LEVELS} levels, which is the limit"
        )));
    }
    if tau.is_some_and(Rational::is_negative) {
        return Err(Error::Invalid(
            "`tau` is the mean number of steps of reasoning, so it cannot be negative".into(),
        ));
    }
    Ok(())
}

fn even_among_best(payoffs: &[Rational]) -> Vec<Rational> {
    let best = payoffs.iter().max();
    let ties = payoffs
        .iter()
        .filter(|&payoff| Some(payoff) == best)
        .count();
    payoffs
        .iter()
        .map(|payoff| Rational::new(usize::from(Some(payoff) == best), ties))
        .collect()
}

fn move_towards(profile: &mut Profile, target: &Profile, share: &Rational) {
    for (odds, goal) in profile.iter_mut().flatten().zip(target.iter().flatten()) {
        *odds += (goal - &*odds) * share;
    }
}
