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
    let population = game.population();
    let sizes: Vec<usize> = population
        .places()
        .iter()
        .map(|places| places.len())
        .collect();
    refuse_if_long(&sizes, &vec![None; sizes.len()], control)?;
    let mut values = Vec::new();
    for (class, places) in population.places().iter().enumerate() {
        let cost = |resource: usize| expected_cost(game, class, resource, control);
        let value = |place: usize| {
            Ok(-game.choices()[place]
                .iter()
                .map(|&own| cost(own))
                .sum::<Result<Multivariate>>()?)
        };
        values.push(places.clone().map(value).collect::<Result<_>>()?);
    }
    certified(
        game,
        all(&PolynomialGame::new(sizes, values), control)?,
        control,
    )
}

/// For a member of the class who uses the resource.
fn expected_cost(
    game: &Congestion,
    class: usize,
    resource: usize,
    control: &Control,
) -> Result<Multivariate> {
    let too_large = || {
        Error::Limit(
            "the equations of this game's mixed equilibria are too large; ask for `pure` or `one`"
                .into(),
        )
    };
    let series =
        differences(game.costs()[resource].clone(), MAX_DEGREE, control)?.ok_or_else(too_large)?;
    // The expected number of groups of 0, 1, 2, … other users.
    let mut groups = vec![Multivariate::one()];
    groups.resize(series.len(), Multivariate::ZERO);
    for (other, places) in game.population().places().iter().enumerate() {
        let using = places
            .clone()
            .filter(|&place| game.choices()[place].contains(&resource));
        let odds: Multivariate = using.map(Multivariate::variable).sum();
        let size = game.population().classes()[other].members.len() - usize::from(other == class);
        let earlier = groups.clone();
        let mut term = Multivariate::one();
        for chosen in 1..groups.len().min(size + 1) {
            control.check()?;
            term = (term * &odds).scaled(&Rational::new(size + 1 - chosen, chosen));
            groups[chosen..]
                .iter_mut()
                .zip(&earlier)
                .for_each(|(sum, own)| *sum += &(own * &term));
            if groups.iter().map(|own| own.terms().len()).sum::<usize>() > MAX_SIZE {
                return Err(too_large());
            }
        }
    }
    Ok(groups
        .iter()
        .zip(&series)
        .map(|(own, difference)| own.scaled(difference))
        .sum())
}
