//! What is done on the path of play, as intervals of one type.

use rustc_hash::FxHashSet;

use super::{Choice, Play, Profile, Strategy, Walk};
use crate::continuous::{Continuous, variable};
use selten_math::elementary::Point;
use selten_math::piecewise::{Regions, Segment};
use selten_math::polynomial::Formula;
use selten_math::systems::{System, unless_too_hard};
use selten_math::{Control, Real, Result};

/// An interval of types that act by the same formulas.
#[derive(Clone, Debug)]
pub struct Run {
    pub low: Option<Real>,
    pub high: Option<Real>,
    /// Each action that is taken, with its odds.
    pub actions: Vec<(Formula, Formula)>,
}

/// What is done at a decision that is reached.
#[derive(Clone, Debug)]
pub struct Schedule {
    pub decision: usize,
    /// The one thing seen that is not the same on every play.
    pub variable: Option<usize>,
    /// In order, over the values that get here. There are none if several things that are seen vary.
    pub runs: Vec<Run>,
}

impl Schedule {
    /// The types at which one run ends and the next begins.
    pub fn cutoffs(&self) -> impl Iterator<Item = &Real> {
        self.runs.windows(2).filter_map(|pair| {
            let (end, start) = pair[0].high.as_ref().zip(pair[1].low.as_ref())?;
            end.compare(start).is_eq().then_some(end)
        })
    }
}

impl Strategy {
    /// Along one variable, on some regions of it. Single points are left out.
    pub fn runs(&self, variable: usize, within: &[System], others: &Point) -> Result<Vec<Run>> {
        let regions = self.cases.iter().map(|case| &case.region).chain(within);
        let mut runs: Vec<Run> = Vec::new();
        let mut is_adjacent = false;
        for segment in Segment::along(variable, regions, others)? {
            if segment.is_point {
                continue;
            }
            let mut is_inside = false;
            for region in within {
                is_inside = is_inside || segment.lies_in(region, variable, others)?;
            }
            let mut actions = Vec::new();
            for case in self.cases.iter().filter(|_| is_inside) {
                let holds = segment.lies_in(&case.region, variable, others)?;
                actions.extend(holds.then(|| (case.action.clone(), case.odds.clone())));
            }
            let was_adjacent = std::mem::replace(&mut is_adjacent, !actions.is_empty());
            match runs.last_mut() {
                Some(last) if was_adjacent && last.actions == actions => last.high = segment.high,
                _ if actions.is_empty() => {}
                _ => runs.push(Run {
                    low: segment.low,
                    high: segment.high,
                    actions,
                }),
            }
        }
        Ok(runs)
    }
}

/// For the players' decisions that are reached, in order.
pub fn schedules(game: &Continuous, profile: &Profile, control: &Control) -> Result<Vec<Schedule>> {
    let mut walk = Walk::new(game, control);
    walk.start = profile.around_constants();

    // Where nobody sees a move, what is done does not depend on the others, so their strategies are not followed.
    let is_apart = game.is_simultaneous() && game.has_fixed_laws();
    let plays = walk.plays(&|decision| match game.decisions[decision].interval() {
        Some((low, _)) if is_apart => Choice::Fixed(low.clone()),
        _ => walk.following(profile, decision),
    });
    let plays = unless_too_hard(plays)?;
    let mut schedules = Vec::new();
    for decision in (0..game.decisions.len()).filter(|&own| game.decisions[own].law().is_none()) {
        let through = Vec::from_iter(
            plays
                .iter()
                .flatten()
                .filter(|play| play.made(decision).is_some()),
        );
        let found = match (&plays, &through[..]) {
            (None, _) => None,
            (_, []) => continue,
            _ => unless_too_hard(schedule(&walk, profile, decision, &through))?,
        };
        schedules.push(found.flatten().unwrap_or(Schedule {
            decision,
            variable: None,
            runs: Vec::new(),
        }));
    }
    Ok(schedules)
}

fn schedule(
    walk: &Walk,
    profile: &Profile,
    decision: usize,
    plays: &[&Play],
) -> Result<Option<Schedule>> {
    let game = walk.game;
    let seen = |play: &Play, own: usize| play.value_at(game, decision, own);
    let is_fixed = |own: usize| {
        let first = seen(plays[0], own).filter(|first| {
            let mut variables = first.variables().into_iter();
            variables.all(|own| own >= game.spare_variable())
        });
        first.is_some() && plays.iter().all(|play| seen(play, own) == first)
    };
    let numbers = game.decisions[decision].numbers_seen().map(variable);
    let varying = Vec::from_iter(numbers.filter(|&own| !is_fixed(own)));
    if varying.len() > 1 {
        return Ok(None);
    }
    let along = varying.first().copied();

    // The strategy, with what is fixed put in.
    let regions = Regions::new(walk.regions.control);
    let fixed = |own: usize| seen(plays[0], own).filter(|_| Some(own) != along);
    let mut cases = Vec::new();
    for case in &profile.strategies[decision].cases {
        for region in regions.where_composed(&walk.start, &case.region, &fixed)? {
            cases.push(super::Case {
                region,
                action: case.action.compose(&fixed)?,
                odds: case.odds.compose(&fixed)?,
            });
        }
    }

    let mut reached = Vec::new();
    let mut known = FxHashSet::default();
    for play in plays {
        let value = along.and_then(|along| seen(play, along));
        let mut random = play.random.iter().copied();
        let drawn = random.find(|&own| value == Some(Formula::variable(own)));
        let Some((drawn, along)) = drawn.zip(along) else {
            reached = vec![System::default()];
            break;
        };
        let linked = linked_to(play, drawn);
        if known.insert((drawn, linked.clone())) {
            reached.extend(shadow(walk, linked, &play.random, [drawn, along])?);
        }
    }
    let constants = Point {
        values: &|own| profile.constant_or_zero(own),
        control: regions.control,
    };
    cases.retain(|case| !case.odds.is_zero());
    let runs = Strategy::new(cases).runs(along.unwrap_or(0), &reached, &constants)?;
    Ok(Some(Schedule {
        decision,
        variable: along,
        runs,
    }))
}

/// The conditions of a play, less those on the draws that have no bearing on this one.
fn linked_to(play: &Play, drawn: usize) -> System {
    let mut linked = vec![drawn];
    loop {
        let mut region = System::default();
        for (side, signs) in play.region.conditions() {
            let mut random = side.variables();
            random.retain(|own| play.random.contains(own));
            if random.is_empty() || random.iter().any(|own| linked.contains(own)) {
                region = region.with(side, &signs);
            }
        }
        let mut found = region.occurring();
        found.retain(|own| play.random.contains(own) && !linked.contains(own));
        if found.is_empty() {
            return region;
        }
        linked.extend(found);
    }
}

/// The values that a draw has on a region, in the variable by which it is seen.
fn shadow(
    walk: &Walk,
    region: System,
    random: &[usize],
    [drawn, along]: [usize; 2],
) -> Result<Vec<System>> {
    let mut others = region.occurring();
    others.retain(|own| *own != drawn && random.contains(own));
    let mut shadows = vec![region];
    for &other in others.iter().rev() {
        for region in std::mem::take(&mut shadows) {
            let sections = walk.regions.sections(&region, other)?;
            shadows.extend(sections.into_iter().map(|section| section.base));
        }
    }
    let name = |own: usize| if own == drawn { along } else { own };
    let renamed = |region: &System| region.map(0, &|side| side.renamed(&name));
    Ok(shadows.iter().map(renamed).collect())
}
