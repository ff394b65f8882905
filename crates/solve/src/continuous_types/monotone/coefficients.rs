//! Strategies with undetermined coefficients, and the equations under which each is a best response to the others.

use itertools::Itertools;

use super::Unknown;
use super::equations::identically_zero;
use selten_game::continuous::{Continuous, variable};
use selten_game::continuous_types::{
    Case, Choice, Play, Profile, Strategy, Walk, common_draws, expectation,
};
use selten_math::piecewise::{NONNEGATIVE, Piecewise, Regions, no_polynomial};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_math::{Control, Error, Rational, Result};

/// The most actions of a finite move, all of whose supports are tried.
const MAX_MIXED_ACTIONS: usize = 6;

/// Every action in an interval is affine in what is seen. A finite move is mixed, or changes at one type.
pub struct Ansatz<'a> {
    pub game: &'a Continuous,
    pub profile: Profile,
    /// They are the variables from the game's spare one on.
    pub unknowns: Vec<Unknown>,
    /// What is assumed of them, but for its borders.
    pub start: System,
    pub control: &'a Control,
}

/// One way in which a decision may be a best response.
#[derive(Clone)]
pub struct Alternative {
    pub conditions: System,
    /// The slope of the payoff, if the action lies where that is zero.
    pub marginal: Option<Formula>,
}

/// By decision, the pairs of actions that a finite move which sees a draw may take below and above its cutoff.
pub fn switches(game: &Continuous) -> Vec<Vec<[usize; 2]>> {
    let pairs = game.decisions.iter().map(|own| match own.actions() {
        Some(actions) if actions.len() > 1 && own.numbers_seen().next().is_some() => {
            let pairs = (0..actions.len()).permutations(2);
            pairs.map(|pair| [pair[0], pair[1]]).collect()
        }
        _ => vec![[0, 0]],
    });
    pairs.collect()
}

impl<'a> Ansatz<'a> {
    pub fn new(
        game: &'a Continuous,
        switches: &[[usize; 2]],
        control: &'a Control,
    ) -> Result<Ansatz<'a>> {
        let mut ansatz = Ansatz {
            game,
            profile: Profile::blank(game),
            unknowns: Vec::new(),
            start: System::default(),
            control,
        };
        for decision in ansatz.moves() {
            let own = &game.decisions[decision];
            ansatz.profile.strategies[decision] = match (own.actions(), own.numbers_seen().next()) {
                (None, _) => ansatz.affine(decision),
                (Some(actions), None) => ansatz.mixed(decision, actions.len())?,
                (Some(_), Some(draw)) => ansatz.switching(decision, draw, switches[decision])?,
            };
        }
        Ok(ansatz)
    }

    /// The players' decisions.
    pub fn moves(&self) -> Vec<usize> {
        let decisions = &self.game.decisions;
        Vec::from_iter((0..decisions.len()).filter(|&own| decisions[own].law().is_none()))
    }

    pub fn variables(&self) -> Vec<usize> {
        Vec::from_iter((self.game.spare_variable()..).take(self.unknowns.len()))
    }

    fn unknown(&mut self, meaning: Unknown) -> Multivariate {
        self.unknowns.push(meaning);
        Multivariate::variable(self.game.spare_variable() + self.unknowns.len() - 1)
    }

    fn affine(&mut self, decision: usize) -> Strategy {
        let mut action = self.unknown(Unknown::Coefficient { decision, of: None });
        for seen in self.seen(decision) {
            let of = Some(seen);
            action += &(self.unknown(Unknown::Coefficient { decision, of })
                * Multivariate::variable(seen));
        }
        Strategy::always(action.into())
    }

    fn mixed(&mut self, decision: usize, actions: usize) -> Result<Strategy> {
        if actions > MAX_MIXED_ACTIONS {
            return Err(Error::Limit(format!(
                "beside continuous types, a finite move may have {MAX_MIXED_ACTIONS} actions at most"
            )));
        }
        let cases = (0..actions).map(|action| Case {
            region: System::default(),
            action: Rational::from(action).into(),
            odds: self.unknown(Unknown::Odds { decision, action }).into(),
        });
        Ok(Strategy::new(cases.collect()))
    }

    fn switching(&mut self, decision: usize, draw: usize, actions: [usize; 2]) -> Result<Strategy> {
        let cutoff = self.unknown(Unknown::Cutoff { decision });
        if let Some(law) = self.game.decisions[draw]
            .law()
            .filter(|law| law.as_fixed().is_some())
        {
            let regions = Regions::new(self.control);
            let parts = law.supporting(&cutoff.clone().into(), &self.start, &regions)?;
            self.start = parts.into_iter().next().ok_or_else(no_polynomial)?;
        }
        let actions = actions.map(|own| Rational::from(own).into());
        Ok(Strategy::by_cutoffs(variable(draw), &[cutoff], &actions))
    }

    /// The variables of the draws that a decision sees.
    pub fn seen(&self, decision: usize) -> Vec<usize> {
        self.game.decisions[decision]
            .numbers_seen()
            .map(variable)
            .collect()
    }

    /// Of a decision in an interval.
    pub fn form(&self, decision: usize) -> &Formula {
        &self.profile.strategies[decision].cases[0].action
    }

    fn regions(&self, decision: usize) -> Regions<'a> {
        let mut regions = Regions::new(self.control);
        let seen = self.seen(decision);
        let hidden = self
            .game
            .draws()
            .map(variable)
            .filter(|own| !seen.contains(own));
        regions.integrated = hidden.collect();
        regions.generic = [seen, vec![variable(decision)], self.variables()].concat();
        regions
    }

    /// What each finite action is expected to pay; or else the slope of that in a continuous one.
    pub fn incentives(&self, decision: usize) -> Result<Vec<Piecewise>> {
        let own = &self.game.decisions[decision];
        let chosen = variable(decision);
        let walk = Walk {
            regions: self.regions(decision),
            start: self.start.clone(),
            through: Some(decision),
            ..Walk::new(self.game, self.control)
        };
        let plays = walk.plays(&|other| match other == decision {
            true => Choice::Free(chosen),
            false => walk.following(&self.profile, other),
        })?;

        let kept = self.seen(decision);
        let given = common_draws(&plays, &kept)?;
        let mean = |is_taken: &dyn Fn(&Play) -> bool| {
            let taken = plays.iter().filter(|play| is_taken(play));
            let valued = taken.map(|play| (play, play.payoff(own.player)));
            expectation(valued, &kept, &given, &walk.regions)
        };
        let Some(actions) = own.actions() else {
            return Ok(vec![mean(&|_| true)?.derivative(chosen)]);
        };
        let numbers = (0..actions.len()).map(|action| Some(Rational::from(action).into()));
        numbers
            .map(|number| mean(&|play| play.value(chosen) == number))
            .collect()
    }

    pub fn alternatives(
        &self,
        decision: usize,
        incentives: &[Piecewise],
    ) -> Result<Vec<Alternative>> {
        let own = &self.game.decisions[decision];
        let functions = Vec::from_iter(incentives);
        let cells = self.regions(decision).cells(&self.start, &functions)?;
        let values = cells.into_iter().map(|cell| cell.values).unique();
        let mut alternatives = Vec::new();
        if own.interval().is_some() {
            let marginals = values.flatten().filter(|own| !own.is_zero());
            alternatives = self.stationary(decision, marginals.collect())?;
        } else {
            for payoffs in values {
                let systems = match self.seen(decision)[..] {
                    [] => self.supports(decision, &payoffs)?,
                    _ => self.indifferences(decision, &payoffs)?,
                };
                let marginal = None;
                alternatives.extend(systems.into_iter().map(|conditions| Alternative {
                    conditions,
                    marginal: marginal.clone(),
                }));
            }
        }
        let is_possible = |own: &Alternative| {
            own.conditions
                .zero
                .iter()
                .all(|side| side.degree() > 0 || side.is_zero())
        };
        let possible = alternatives.into_iter().filter(is_possible);
        Ok(possible.unique_by(|own| own.conditions.clone()).collect())
    }

    /// Where the rules test the actions, any one piece of the slope may be zero. Otherwise all are, or the action is an end.
    fn stationary(&self, decision: usize, marginals: Vec<Formula>) -> Result<Vec<Alternative>> {
        let seen = self.seen(decision);
        let form = self.form(decision);
        let vanishing = |formula: &Formula| {
            let zero = identically_zero(formula, &seen).ok_or_else(no_polynomial)?;
            Result::Ok(System {
                zero,
                ..System::default()
            })
        };
        let mut pieces = Vec::new();
        for marginal in marginals {
            pieces.push(Alternative {
                conditions: vanishing(&marginal.substitute(variable(decision), form)?)?,
                marginal: Some(marginal),
            });
        }
        if self.game.has_tests() {
            return Ok(pieces);
        }

        let margins = self.game.decisions[decision].margins(form, &|_| None)?;
        let inside = self.at_corners(decision, margins.clone())?;
        let all = pieces.iter().map(|own| &own.conditions);
        let marginal = pieces.first().and_then(|own| own.marginal.clone());
        let mut alternatives = vec![Alternative {
            conditions: all.fold(inside, |all, own| all.and(own)),
            marginal: marginal.clone(),
        }];

        // At an end, the slope must not point inwards.
        for (margin, outwards) in margins.iter().zip([-1_i64, 1]) {
            let mut conditions = vanishing(margin)?;
            if let Some(only) = marginal
                .as_ref()
                .filter(|own| pieces.len() == 1 && own.as_multivariate().is_some())
            {
                let slope = only.substitute(variable(decision), form)?
                    * Formula::from(Rational::from(outwards));
                conditions = conditions.and(&self.at_corners(decision, vec![slope])?);
            }
            alternatives.push(Alternative {
                conditions,
                marginal: None,
            });
        }
        Ok(alternatives)
    }

    /// Some of the conditions under which formulas in what is seen are never negative: those at the ends of the types.
    fn at_corners(&self, decision: usize, mut margins: Vec<Formula>) -> Result<System> {
        for draw in self.game.decisions[decision].numbers_seen() {
            let ends = self.game.decisions[draw]
                .law()
                .map(|law| law.ends())
                .unwrap_or_default();
            let pairs = margins.iter().cartesian_product(ends.iter().flatten());
            margins = pairs
                .map(|(margin, end)| margin.substitute(variable(draw), end))
                .try_collect()?;
        }
        let mut sides =
            Vec::from_iter(margins.iter().filter_map(Formula::as_multivariate).cloned());
        sides.retain(|side| {
            side.variables()
                .iter()
                .all(|&own| own >= self.game.spare_variable())
        });
        Ok(System {
            nonnegative: sides,
            ..System::default()
        })
    }

    /// For each support of a mixed move: its actions pay alike, and no other pays more.
    fn supports(&self, decision: usize, payoffs: &[Formula]) -> Result<Vec<System>> {
        let cases = &self.profile.strategies[decision].cases;
        let odds = Vec::from_iter(cases.iter().map(|case| case.odds.numerator()));
        let mut systems = Vec::new();
        for support in (0..odds.len()).powerset().skip(1) {
            let mut system = System::default();
            system.zero.push(
                odds.iter()
                    .fold(-Multivariate::one(), |sum, own| sum + *own),
            );
            for (action, &own) in odds.iter().enumerate() {
                let lead = &payoffs[support[0]] - &payoffs[action];
                if support.contains(&action) {
                    system.positive.push(own.clone());
                    system
                        .zero
                        .extend(identically_zero(&lead, &[]).ok_or_else(no_polynomial)?);
                } else {
                    system.zero.push(own.clone());
                    system.nonnegative.extend(lead.as_multivariate().cloned());
                }
            }
            systems.push(system);
        }
        Ok(systems)
    }

    /// The type at the cutoff is indifferent, or is the highest.
    fn indifferences(&self, decision: usize, payoffs: &[Formula]) -> Result<Vec<System>> {
        let [seen] = self.seen(decision)[..] else {
            return Err(no_polynomial());
        };
        let is_own =
            |own: &Unknown| matches!(own, Unknown::Cutoff { decision: k } if *k == decision);
        let place = self
            .unknowns
            .iter()
            .position(is_own)
            .ok_or_else(no_polynomial)?;
        let cutoff = Formula::variable(self.game.spare_variable() + place);
        let payoff = |case: &Case| {
            let action = case.action.as_constant().and_then(|own| own.to_i64());
            &payoffs[action.unwrap_or(0) as usize]
        };
        let cases = &self.profile.strategies[decision].cases;
        let lead = (payoff(&cases[0]) - payoff(&cases[1])).substitute(seen, &cutoff)?;
        let top = self.game.decisions[seen - 1]
            .law()
            .and_then(|law| law.ends()[1].clone());

        let mut systems = Vec::new();
        for equation in top
            .map(|top| top - cutoff)
            .into_iter()
            .chain([lead])
            .filter(|own| !own.is_zero())
        {
            let zero = identically_zero(&equation, &[]).ok_or_else(no_polynomial)?;
            let closed = self
                .start
                .sides()
                .fold(System::default(), |all, side| all.with(side, &NONNEGATIVE));
            systems.push(System { zero, ..closed });
        }
        Ok(systems)
    }
}
