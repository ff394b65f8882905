//! `equilibria symmetric` of a contest whose equilibrium has no atoms.

use std::sync::Arc;

use itertools::Itertools;

use super::{contest, distributions, working};
use crate::diagnostic::SourceResult;
use crate::query::common::listing::{self, Listing};
use crate::query::continuous::members::unproved;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Record, Style, Value};
use selten_game::Label;
use selten_game::contest::Contest;
use selten_solve::contest::{Atomless, atomless_equilibrium};
use selten_solve::set::EquilibriumSet;
use selten_verify::contest::assess;
use selten_verify::equilibrium::contest::SymmetricMix;

pub struct Found {
    pub contest: Arc<Contest>,
    pub atomless: Atomless,
    players: Arc<[Label]>,
}

fn found(call: &Call) -> SourceResult<Option<Arc<Found>>> {
    let Some(contest) = contest(call)? else {
        return Ok(None);
    };
    let players = call.players()?;
    let found = call.game()?.view(&call.cx, || {
        let atomless = atomless_equilibrium(&contest, call.control())?;
        Ok(atomless.map(|atomless| {
            Arc::new(Found {
                contest,
                atomless,
                players,
            })
        }))
    })?;
    Ok(Option::clone(&found))
}

pub fn is_atomless(call: &Call) -> SourceResult<bool> {
    Ok(call.has("symmetric") && found(call)?.is_some())
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let found = found(call)?.expect("the case's condition has found it");
    let [explained, drawn] = [(); 2].map(|()| found.clone());
    let record = listing::record(call, "symmetric Nash equilibrium", "indifference", found)?;
    Ok(record
        .explained(move |_, style| Ok(working::page(&explained, style)))
        .drawn(move |_, _| working::figure(&drawn)))
}

impl Found {
    pub fn mix(&self) -> &SymmetricMix {
        &self.atomless.set.corners[0]
    }
}

impl Listing for Found {
    type Profile = SymmetricMix;

    fn set(&self) -> &EquilibriumSet<SymmetricMix> {
        &self.atomless.set
    }

    fn payoffs(&self, mix: &SymmetricMix) -> Vec<Value> {
        vec![Value::from(&mix.payoff); self.players.len()]
    }

    fn is_exact(&self, mix: &SymmetricMix) -> bool {
        mix.is_exact
    }

    fn strategies(&self, _: &Context, mix: &SymmetricMix) -> SourceResult<Value> {
        let strategy = Value::object(mix.distribution.clone());
        Ok(Value::map(
            self.players.iter().map(|player| (player, &strategy)),
        ))
    }

    fn columns(&self, _: &[Label]) -> Vec<String> {
        vec!["each player".into()]
    }

    fn describe(&self, mix: &SymmetricMix, style: &Style) -> Vec<String> {
        let name = &self.contest.name;
        let Some(cdf) = mix.distribution.implicit_cdf() else {
            let support = mix.distribution.support();
            return vec![match support.high {
                Some(high) => format!(
                    "draws {name} from {} to {}, with a cdf that has no formula",
                    style.number(support.low),
                    style.number(high)
                ),
                None => format!("draws {name} from {}", mix.distribution),
            }];
        };
        let rule = match cdf.formula_text(name) {
            Some(formula) => format!("with the cdf {formula}"),
            None => format!("with the cdf that solves {}", cdf.equation_text(name)),
        };
        let [low, high] = [&cdf.low, &cdf.high].map(|end| style.number(end));
        vec![format!("draws {name} from {low} to {high}, {rule}")]
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let given = distributions(cx, &self.players, profile)?;
        let Ok(Some(shared)) = given.into_iter().all_equal_value() else {
            return Ok(false);
        };
        let assessment = assess(&self.contest, &shared, &cx.control)?;
        let is_settled = assessment.is_exact || shared == self.mix().distribution;
        match (assessment.gain, is_settled) {
            (Some(_), _) => Ok(false),
            (None, true) => Ok(true),
            (None, false) => Err(unproved("its payoffs are known only in floats", "nash")),
        }
    }
}
