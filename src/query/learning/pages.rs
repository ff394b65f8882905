//! The parts that the pages of runs share: mixes, regrets, gaps and the joint play.

use itertools::Itertools;

use super::chart::Chart;
use super::run::action_tuple;
use crate::diagnostic::counted;
use crate::query::common::phrase::header;
use crate::runtime::value::{Page, Style};
use selten_game::{Label, Table};
use selten_math::{Rational, Real};
use selten_solve::learning::{Gap, Guarantee, Performance, Run};

/// The joint play is a grid up to this many actions each, and otherwise a list of this many tuples.
const GRID_ACTIONS: usize = 10;
/// Of a mix with more actions than this, half as many are shown.
const MANY_ACTIONS: usize = 6;
/// An approximate probability below this would print as 0.
const UNUSED: f64 = 5e-5;

pub fn rounds_text(rounds: u64) -> String {
    counted(rounds as usize, "round")
}

/// Four decimal places for approximate numbers, unless the user has chosen.
pub fn short_style(style: &Style, is_exact: bool) -> Style {
    let digits = style.digits.or((!is_exact).then_some(4));
    Style { digits, ..*style }
}

/// A number per round, as a total.
pub fn total_text(per_round: &Real, rounds: u64, style: &Style) -> String {
    if let Some(exact) = per_round.as_rational() {
        return style.number(exact * Rational::from(rounds));
    }
    let total = per_round.to_f64() * rounds as f64;
    if total.is_finite() {
        style.number(total)
    } else {
        "past 1e308".into()
    }
}

/// Without the actions that are all but unused, and with the likeliest first if there are many.
pub fn mix_text(actions: &[Label], mix: &[Real], style: &Style) -> String {
    let mut used: Vec<_> = actions.iter().zip(mix).collect();
    used.retain(|(_, probability)| is_used(probability, style));
    let is_cut = used.len() > MANY_ACTIONS && !style.in_full;
    if is_cut {
        let likeliest = used
            .into_iter()
            .k_largest_by(MANY_ACTIONS / 2, |a, b| a.1.compare(b.1));
        used = likeliest.collect();
    }

    let (names, probabilities): (Vec<_>, Vec<_>) = used.into_iter().unzip();
    let text = short_style(style, mix[0].is_exact()).mix(&names, probabilities);
    if is_cut || names.is_empty() {
        format!("{text} + … ({} actions)", actions.len())
    } else {
        text
    }
}

fn is_used(probability: &Real, style: &Style) -> bool {
    match probability.as_rational() {
        Some(exact) => !exact.is_zero(),
        None => style.in_full || probability.is_exact() || probability.to_f64() >= UNUSED,
    }
}

/// The three regrets and the bound, per round and in total. A lone learner has no name.
pub fn print_regrets(
    page: &mut Page,
    style: &Style,
    names: &[Label],
    performances: &[Performance],
    rounds: u64,
) {
    let guarantees: Vec<_> = performances.iter().map(|own| own.guarantee).collect();
    let has_bounds = guarantees.iter().any(|&own| own != Guarantee::Nothing);
    let mut header = header(["regret", "external", "internal", "swap"]);
    if has_bounds {
        header.push("bound".into());
    }

    let mut rows = Vec::new();
    for (period, length) in [("per round", 1), ("in total", rounds)] {
        for (player, performance) in performances.iter().enumerate() {
            let mut row = vec![match names.get(player) {
                Some(name) => format!("{name}, {period}"),
                None => period.into(),
            }];
            let regrets = &performance.regrets;
            for regret in [&regrets.external, &regrets.internal, &regrets.swap] {
                row.push(total_text(regret, length, style));
            }
            if performance.guarantee != Guarantee::Nothing {
                row.push(total_text(&performance.bound.into(), length, style));
            } else if has_bounds {
                row.push("none".into());
            }
            rows.push(row);
        }
    }
    page.gap().table(header, rows);

    // Say in what sense the bounds hold, where that is not always.
    if guarantees.contains(&Guarantee::OnAverage) {
        page.line("  Exp3's bound holds on average over runs.");
    }
    if guarantees.contains(&Guarantee::AlmostAlways) {
        page.line("  With drawn actions, a bound holds in at least 99 runs of 100.");
    }
}

/// The regrets, the gaps beside the theory's `bounds` on them, the joint play and the chart.
pub fn print_measures(
    page: &mut Page,
    style: &Style,
    table: &Table,
    run: &Run,
    bounds: &[(Gap, f64)],
) {
    print_regrets(
        page,
        style,
        table.players(),
        &run.performances,
        run.rounds.max(1),
    );
    print_gaps(page, style, run, bounds);
    print_joint(page, style, table, &run.joint);
    Chart::new(&run.trace).print(page, "the largest regret per round");
}

fn print_gaps(page: &mut Page, style: &Style, run: &Run, bounds: &[(Gap, f64)]) {
    let mut header = header(["equilibrium", "gap"]);
    if !bounds.is_empty() {
        header.push("bound".into());
    }
    let mut rows = Vec::new();
    for (gap, name) in [
        (Gap::Nash, "Nash, for the average profile"),
        (Gap::Correlated, "correlated, for the joint play"),
        (Gap::Coarse, "coarse correlated, for the joint play"),
    ] {
        let mut row = vec![name.into(), style.number(run.gap(gap))];
        if let Some(&(_, bound)) = bounds.iter().find(|(kind, _)| *kind == gap)
            && bound.is_finite()
        {
            row.push(style.number(bound));
        }
        rows.push(row);
    }
    page.gap().table(header, rows);
}

fn print_joint(page: &mut Page, style: &Style, table: &Table, joint: &[Real]) {
    let style = short_style(style, joint[0].is_exact());
    match table.sizes()[..] {
        [rows, columns] if style.in_full || rows.max(columns) <= GRID_ACTIONS => {
            print_grid(page, &style, table, joint);
        }
        _ => print_likeliest(page, &style, table, joint),
    }
}

fn print_grid(page: &mut Page, style: &Style, table: &Table, joint: &[Real]) {
    let columns = table.actions(1);
    let mut header = header(["joint play"]);
    header.extend(columns.iter().map(Label::to_string));
    let mut rows = Vec::new();
    for (action, shares) in table.actions(0).iter().zip(joint.chunks(columns.len())) {
        let mut row = vec![action.to_string()];
        row.extend(shares.iter().map(|share| style.number(share)));
        rows.push(row);
    }
    page.gap().table(header, rows);
}

fn print_likeliest(page: &mut Page, style: &Style, table: &Table, joint: &[Real]) {
    let played = (0..joint.len()).filter(|&cell| joint[cell].to_f64() > 0.0);
    let count = played.clone().count();
    let shown = if style.in_full {
        joint.len()
    } else {
        GRID_ACTIONS
    };

    // Among equal shares, the earlier cell comes first.
    let likeliest =
        played.k_smallest_by(shown, |&a, &b| joint[b].compare(&joint[a]).then(a.cmp(&b)));
    let mut rows = Vec::new();
    for cell in likeliest {
        let actions = action_tuple(table, &table.actions_at(cell));
        rows.push(vec![style.value(&actions), style.number(&joint[cell])]);
    }
    page.gap().table(header(["joint play", "share"]), rows);
    page.rest(shown, count, "");
}
