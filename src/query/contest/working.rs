//! The working that `explain` shows for a contest, and the cdf that `draw` shows.

use super::equilibria::Found;
use crate::diagnostic::SourceResult;
use crate::picture::{Curve, Figure, Plot};
use crate::runtime::value::{Page, Style};
use selten_game::contest::Part;
use selten_math::Real;
use selten_solve::contest::Winner;

const CURVE_STEPS: usize = 120;

/// That of the middle of the support.
fn part(found: &Found) -> Option<&Part> {
    let middle = found.mix().distribution.quantile(-0.7).ok()?;
    found.contest.part_at(&Real::from(middle))
}

pub fn page(found: &Found, style: &Style) -> Page {
    let contest = &found.contest;
    let mix = found.mix();
    let name = contest.name.as_str();
    let mut page = Page::new("Each player is indifferent among the actions that they draw");

    let mut rows = Vec::new();
    let payoffs = part(found).into_iter().flat_map(|part| &part.payoffs);
    for (lower, payoff) in payoffs.flatten().enumerate().take(style.rows()) {
        let names = [name, "", "rival"];
        rows.push(vec![
            format!("with {lower} of the rivals lower"),
            match style.in_costs {
                true => format!("costs {}", (-payoff).text(&names)),
                false => format!("pays {}", payoff.text(&names)),
            },
        ]);
    }
    page.line(format!("The action {name}:")).gap();
    page.table(Vec::new(), rows)
        .rest(style.rows(), contest.players, "ranks")
        .gap();

    let payoff = style.payoff(&mix.payoff);
    let support = mix.distribution.support();
    let Some(high) = &support.high else {
        page.line("Staying a moment longer gains nothing if the rival quits at a rate that is the cost of staying over the prize.");
        page.line(format!(
            "So every action is worth as much as quitting at once, which is {payoff}."
        ));
        return page;
    };
    let (worst, losing_end, winning_end) = match found.atomless.winner {
        Winner::Highest => ("lowest", &support.low, high),
        Winner::Lowest => ("highest", high, &support.low),
    };
    page.line(format!(
        "The {worst} action that is drawn is sure to come last. The best such action is {}, so each player's {} is {payoff}.",
        style.number(losing_end),
        style.unit()
    ));
    page.line(format!(
        "Coming first for sure is worth as much at {}, which is the other end.",
        style.number(winning_end)
    ));
    let condition = match mix.distribution.implicit_cdf() {
        Some(cdf) => format!("so {}", cdf.equation_text(name)),
        None => "which was solved for in floats".into(),
    };
    page.line(format!("In between, the cdf is the chance of a lower rival at which the action is worth as much, {condition}."));
    page
}

pub fn figure(found: &Found) -> SourceResult<Figure> {
    let distribution = &found.mix().distribution;

    // Without a top, the curve stops short of 1.
    let steps = CURVE_STEPS - usize::from(distribution.high().is_none());
    let mut points = Vec::new();
    for step in 0..=steps {
        let chance = step as f64 / CURVE_STEPS as f64;
        points.push((distribution.quantile(chance.ln())?, chance));
    }
    let name = &found.contest.name;
    Ok(Figure::Plot(Plot {
        axes: [name.clone(), "cdf".into()],
        curves: vec![Curve {
            name: format!("the chance of drawing less than {name}"),
            points,
        }],
        ..Plot::default()
    }))
}
