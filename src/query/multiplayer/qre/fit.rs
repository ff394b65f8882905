//! `qre data=`: the λ that fits some counts of play best.

use super::blocks::Blocks;
use crate::bail;
use crate::diagnostic::At;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::SourceResult;
use crate::picture::{Curve, Figure, Plot};
use crate::query::common::phrase::header;
use crate::query::common::profile::Choices;
use crate::query::common::profile::Profile;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::Page;
use crate::runtime::value::Record;
use crate::runtime::value::Style;
use crate::runtime::value::Value;
use rustc_hash::FxHashMap;
use selten_game::Label;
use selten_game::counts::ranges;
use selten_math::Control;
use selten_solve::multiplayer::fit::{Fit, Unfitted, fit};
use std::sync::Arc;

struct Fitted {
    name: String,
    blocks: Blocks,
    counts: Vec<f64>,
    /// The payoff that the samples' λ multiplies as 1.
    unit: f64,
    fit: Fit,
}

pub fn answer(call: &Call) -> SourceResult<Record> {
    let name = call.game()?.name().to_string();
    let blocks = Blocks::of(call)?;
    let counts = call.require("data", |given| read_counts(&call.cx, &blocks, given))?;
    let (found, unit) = blocks.solve(call.control(), |equations| {
        let found = fit(
            equations.values,
            &mut equations.checker,
            &counts,
            call.control(),
        )?;
        Ok((found, equations.unit.to_f64()))
    })?;
    let fit = found
        .map_err(|reason| refusal(&name, reason))
        .at(call.span_of("data"))?;

    let record = blocks
        .fields(call, &fit.answer)?
        .with("lambda", fit.lambda)
        .with("log_likelihood", fit.log_likelihood);
    let fitted = Arc::new(Fitted {
        name,
        blocks,
        counts,
        unit,
        fit,
    });
    let explained = fitted.clone();
    let drawn = fitted.clone();
    Ok(record
        .with("exact", false)
        .with("method", "maximum_likelihood")
        .explained(move |cx, style| explained.working(&cx.control, style))
        .drawn(move |_, style| Ok(drawn.figure(style)))
        .printed(move |_, style| fitted.page(style)))
}

fn refusal(name: &str, reason: Unfitted) -> Diagnostic {
    match reason {
        Unfitted::Flat => Diagnostic::new(format!("no λ fits these counts best: on the logit branch of {name}, they are equally likely at every λ")),
        Unfitted::Rising => Diagnostic::new(format!("no λ fits these counts best: the larger it is, the likelier they are in {name}"))
            .help("they are best fitted by the Nash equilibrium at the end of the branch, which `qre` gives"),
        Unfitted::Lost => Diagnostic::new(format!("floating point cannot follow the logit branch of {name} far enough to fit these counts")),
    }
}

/// One for each place of a flat profile. The counts of a family's members add up.
fn read_counts(cx: &Context, blocks: &Blocks, given: &Value) -> SourceResult<Vec<f64>> {
    let choices = blocks.choices();
    let ranges = ranges(&blocks.sizes());
    let block_of =
        FxHashMap::from_iter(blocks.agents().into_iter().zip((0..blocks.count()).cycle()));
    let mut counts = vec![0.0; ranges.last().map_or(0, |range| range.end)];
    for (player, own) in Profile::strategies(cx, choices.players(), given)? {
        let who = &choices.players()[player];
        for (set, seen) in by_set(choices, player, own)? {
            let range = ranges[block_of[&(player, set)]].clone();
            add_counts(
                &seen,
                choices.set_actions(player, set),
                who,
                &mut counts[range],
            )?;
        }
    }

    let total: f64 = counts.iter().sum();
    if total == 0.0 {
        bail!("there is nothing to fit, since every count is 0");
    }
    if !total.is_finite() {
        bail!("these counts are too large for floating point");
    }
    Ok(counts)
}

/// As in a profile, a player with one set need not name it.
fn by_set(choices: &dyn Choices, player: usize, own: Value) -> SourceResult<Vec<(usize, Value)>> {
    let is_nested = own
        .entries()
        .is_ok_and(|map| !map.values().all(Value::is_number));
    if choices.is_plain(player) && !is_nested {
        return Ok(vec![(0, own)]);
    }
    let names =
        Vec::from_iter((0..choices.set_count(player)).map(|set| choices.set_name(player, set)));
    let what = format!("an information set of {}", choices.players()[player]);
    own.entries()?
        .iter()
        .map(|(name, seen)| Ok((name.position_in(&names, &what)?, seen.clone())))
        .collect()
}

/// From a map of actions to counts, or a list with a count for each action.
fn add_counts(
    seen: &Value,
    actions: &[Label],
    who: &Label,
    counts: &mut [f64],
) -> SourceResult<()> {
    let mut given = Vec::new();
    match seen {
        Value::Map(map) => {
            for (action, count) in map.iter() {
                given.push((
                    action.position_in(actions, &format!("an action of {who}"))?,
                    count,
                ));
            }
        }
        Value::List(list) if list.len() == actions.len() => given.extend(list.iter().enumerate()),
        _ => {
            return Err(seen
                .unexpected(&format!("a count for each of {who}'s actions"))
                .help(format!("write `{{{}: 12, …}}`", actions[0])));
        }
    }
    for (action, count) in given {
        let number = count.float()?;
        if number < 0.0 {
            bail!(
                "a count cannot be negative, and that of {who}'s {} is {}",
                actions[action],
                count.brief()
            );
        }
        counts[action] += number;
    }
    Ok(())
}

impl Fitted {
    fn page(&self, style: &Style) -> SourceResult<Page> {
        let lambda = style.number(self.fit.lambda);
        let mut page = Page::new(format!(
            "The logit equilibrium of {} that fits the counts best has λ = {lambda} (approximate)",
            self.name
        ));
        self.blocks.print(&mut page, &self.fit.answer, style)?;
        page.gap().line(format!(
            "The log-likelihood is {}.",
            style.number(self.fit.log_likelihood)
        ));
        if self.fit.lambda == 0.0 {
            page.line("No positive λ fits better than uniform play does.");
        }
        Ok(page)
    }

    fn working(&self, control: &Control, style: &Style) -> SourceResult<Page> {
        let profile = &self.fit.answer.profile;
        let how = "The whole branch is followed from λ = 0, and the point is taken at which the sum of count × ln(probability) is highest.";
        let mut page = self.blocks.working(how, profile, control, style)?;

        let names = self.blocks.names();
        let mut rows = Vec::new();
        for range in ranges(&self.blocks.sizes()) {
            let total: f64 = self.counts[range.clone()].iter().sum();
            for place in range.filter(|_| total > 0.0) {
                let count = self.counts[place];
                rows.push(vec![
                    names[place].clone(),
                    count.to_string(),
                    style.number(count / total),
                    style.number(profile[place]),
                ]);
            }
        }
        let count = rows.len();
        rows.truncate(style.rows());
        page.gap()
            .table(header(["", "count", "its share", "fitted"]), rows)
            .rest(style.rows(), count, "actions");
        Ok(page)
    }

    /// The log-likelihood, up to a few times the best λ.
    fn figure(&self, style: &Style) -> Figure {
        const FEWEST_POINTS: usize = 8;
        let Fit {
            lambda,
            log_likelihood,
            samples,
            ..
        } = &self.fit;
        let near = samples
            .iter()
            .rposition(|(own, _)| own / self.unit <= 3.0 * lambda)
            .unwrap_or(0);
        let shown = samples.iter().take((near + 2).max(FEWEST_POINTS));
        Figure::Plot(Plot {
            axes: ["λ".into(), "log-likelihood".into()],
            curves: vec![Curve {
                name: "the main branch".into(),
                points: shown
                    .map(|(own, height)| (own / self.unit, *height))
                    .collect(),
            }],
            points: vec![(
                format!("λ = {}", style.number(*lambda)),
                (*lambda, *log_likelihood),
            )],
            ..Plot::default()
        })
    }
}
