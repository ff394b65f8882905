//! `verify qre`: whether a profile is its own logit response.

use super::blocks::Blocks;
use crate::diagnostic::SourceResult;
use crate::query::common::phrase::Phrase;
use crate::query::common::verdict::{Objection, Verdict};
use crate::runtime::call::Call;
use crate::runtime::value::Record;
use crate::runtime::value::Style;
use selten_game::counts::ranges;
use selten_verify::Tolerance;

pub fn answer(call: &Call) -> SourceResult<Record> {
    let lambda = super::read_lambda(call)?.unwrap_or_default();
    let (blocks, profile) = Blocks::with_profile(call, "profile")?;
    let control = call.control();
    let (is_logit, response) = blocks.solve(control, |equations| {
        let lambda = equations.scaled(&lambda);
        let is_logit = equations
            .checker
            .logit_point(profile.clone(), lambda, control)?
            .is_some();
        Ok((
            is_logit,
            equations.checker.response(&profile, lambda, control)?,
        ))
    })?;

    let allowed = call.epsilon()?.map_or(0.0, |epsilon| epsilon.to_f64());
    let mut verdict = Verdict::new(call, "logit equilibrium", "logit", &Tolerance::EXACT)?;
    verdict.is_exact = false;
    verdict.assurance =
        "Each action is played as often as the logit response to the profile says.".into();

    let errors = profile
        .iter()
        .zip(&response)
        .map(|(own, wanted)| (own - wanted).abs());
    let worst = errors.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
    if let Some((place, _)) = worst.filter(|(_, error)| !is_logit && *error > allowed) {
        verdict.object(objection(&blocks, place, profile[place], response[place]));
    }
    let how = "The profile is a logit equilibrium if that gives the profile back.";
    Ok(verdict
        .into_record()
        .explained(move |cx, style| blocks.working(how, &profile, &cx.control, style)))
}

fn objection(blocks: &Blocks, place: usize, given: f64, wanted: f64) -> Objection {
    let ranges = ranges(&blocks.sizes());
    let block = ranges.partition_point(|range| range.end <= place);
    let action = blocks.actions(block)[place - ranges[block].start].clone();
    let (player, _) = blocks.agents()[block];
    let who = blocks.choices().players()[player].clone();
    let whose = blocks.whose(block, &Style::default());
    let named = action.clone();
    let sentence = Phrase::new(move |style| {
        format!(
            "The logit response of {whose} plays {named} with probability {}, and not {}.",
            style.number(wanted),
            style.number(given)
        )
    });
    Objection::new(sentence)
        .with("player", who)
        .with("deviation", action)
}
