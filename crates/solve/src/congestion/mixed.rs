//! The mixed equilibria in which the members of each class play alike.
//!
//! A resource's expected cost is its Newton series in the load, so linear costs give linear equations for any number of players.

use crate::multiplayer::counts::certified;
use crate::multiplayer::{PolynomialGame, all, refuse_if_long};
use crate::set::EquilibriumSet;
use selten_game::congestion::Congestion;
use selten_game::counts::{Anonymous, differences};
use selten_math::polynomial::Multivariate;
use selten_math::{Control, Error, Rational, Result};
use selten_verify::equilibrium::RealProfile;

/// The highest degree of a cost in the load.
const MAX_DEGREE: usize = 100;
/// The largest size of one expected cost.
const MAX_SIZE: usize = 5000;

/// Each has one mix and one payoff for each class.
pub fn symmetric_equilibria(
    game: &Congestion,
    control: &Control,
) -> Result<EquilibriumSet<RealProfile>> {
    let classes = game.population().places();
    let sizes: Vec<usize> = classes.iter().map(|places| places.len()).collect();
    refuse_if_long(&sizes, &vec![None; sizes.len()], control)?;

    // A choice is worth the negative of its resources' expected costs.
    let mut values = Vec::new();
    for (class, places) in classes.iter().enumerate() {
        let mut own = Vec::new();
        for choice in &game.choices()[places.clone()] {
            let mut cost = Multivariate::ZERO;
            for &resource in choice {
                cost += &expected_cost(game, class, resource, control)?;
            }
            own.push(-cost);
        }
        values.push(own);
    }

    let found = all(&PolynomialGame::new(sizes, values), control)?;
    certified(game, found, control)
}

fn too_large() -> Error {
    Error::Limit(
        "the equations of this game's mixed equilibria are too large; ask for `pure` or `one`"
            .into(),
    )
}

/// For a member of the class who uses the resource.
fn expected_cost(
    game: &Congestion,
    class: usize,
    resource: usize,
    control: &Control,
) -> Result<Multivariate> {
    let population = game.population();
    let costs = game.costs()[resource].clone();
    let series = differences(costs, MAX_DEGREE, control)?.ok_or_else(too_large)?;

    // The binomial moments of the other users: the expected number of groups of 0, 1, 2, … of them.
    let mut moments = vec![Multivariate::one()];
    moments.resize(series.len(), Multivariate::ZERO);
    for (other, places) in population.places().iter().enumerate() {
        let using = places
            .clone()
            .filter(|&place| game.choices()[place].contains(&resource));
        let chance: Multivariate = using.map(Multivariate::variable).sum();
        let size = population.classes()[other].members.len() - usize::from(other == class);
        add_users(&mut moments, size, &chance, control)?;
    }

    let terms = moments.iter().zip(&series);
    Ok(terms
        .map(|(moment, difference)| moment.scaled(difference))
        .sum())
}

/// Convolves the binomial `moments` with those of `size` more players, who each use the resource with this chance.
fn add_users(
    moments: &mut [Multivariate],
    size: usize,
    chance: &Multivariate,
    control: &Control,
) -> Result<()> {
    let earlier = moments.to_vec();
    let mut own = Multivariate::one();
    for chosen in 1..moments.len().min(size + 1) {
        control.check()?;
        own = (own * chance).scaled(&Rational::new(size + 1 - chosen, chosen));
        for (moment, earlier) in moments[chosen..].iter_mut().zip(&earlier) {
            *moment += &(earlier * &own);
        }
        let terms: usize = moments.iter().map(|moment| moment.terms().len()).sum();
        if terms > MAX_SIZE {
            return Err(too_large());
        }
    }
    Ok(())
}
