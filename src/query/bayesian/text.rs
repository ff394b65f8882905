//! Strategies and their values in words, kept short: the numbers of a large family soon have hundreds of digits.

use itertools::Itertools;
use selten_game::counts::BayesianCounts;
use selten_math::Real;
use selten_verify::bayesian_counts::{Member, SetValues};

use crate::query::common::phrase::{header, player_names};
use crate::runtime::value::{Page, Style};

/// An irrational whose exact text is longer than this is shown as a decimal.
const READABLE_ROOT: usize = 24;
/// The most sets of a strategy that one line tells, and the most actions that one row compares.
const SHOWN: usize = 6;

/// The number, or a decimal if its exact form is long and nobody asked for that.
pub fn short(number: &Real, style: &Style) -> Real {
    match number {
        Real::Algebraic(root)
            if !style.in_full && style.digits.is_none() && root.text().len() > READABLE_ROOT =>
        {
            root.to_f64().into()
        }
        other => style.shortened(other.clone()),
    }
}

pub fn mix_text(game: &BayesianCounts, strategy: &[Real], set: usize, style: &Style) -> String {
    let mix = strategy[game.places()[set].clone()].iter();
    style.mix(
        &game.sets()[set].actions,
        mix.map(|odds| short(odds, style)),
    )
}

/// `Sure: Convict; Doubt: Acquit`.
pub fn strategy_text(game: &BayesianCounts, strategy: &[Real], style: &Style) -> String {
    let sets = game.sets();
    if sets.len() == 1 {
        return mix_text(game, strategy, 0, style);
    }
    let shown = if style.in_full { usize::MAX } else { SHOWN };
    let parts = (0..sets.len().min(shown)).map(|set| {
        format!(
            "{}: {}",
            sets[set].name,
            mix_text(game, strategy, set, style)
        )
    });
    let rest = (shown < sets.len()).then(|| format!("… ({} sets in all)", sets.len()));
    parts.chain(rest).join("; ")
}

/// `Juror[1..4]`, for the players of one group.
pub fn group_names(game: &BayesianCounts, group_of: &[usize], group: usize) -> String {
    let members = group_of.iter().positions(|&own| own == group);
    player_names(game.players(), &members.collect_vec())
}

/// For each group and each set that it may reach, what every action pays there. Those that it plays have a star.
pub fn print_values(
    page: &mut Page,
    game: &BayesianCounts,
    (groups, group_of): (&[(Member, usize)], &[usize]),
    values: &[SetValues],
    style: &Style,
) {
    let mut rows = Vec::new();
    for (group, ((member, _), values)) in groups.iter().zip(values).enumerate() {
        let mut names = group_names(game, group_of, group);
        for set in (0..game.sets().len()).filter(|&set| !values.reach[set].is_zero()) {
            let name = game.sets()[set].name.to_string();
            let actions = action_values(game, member, values, set, style);
            rows.push(vec![std::mem::take(&mut names), name, actions]);
        }
    }
    let total = rows.len();
    let title = format!("{} of each action, with * on those played", style.unit());
    page.table(
        header(["", "at", &title]),
        rows.into_iter().take(style.rows()),
    )
    .rest(style.rows(), total, "rows");
}

fn action_values(
    game: &BayesianCounts,
    member: &Member,
    values: &SetValues,
    set: usize,
    style: &Style,
) -> String {
    let actions = &game.sets()[set].actions;
    let mix = &member.strategy[game.places()[set].clone()];

    // If some must be left out, those that are played come first.
    let shown = if style.in_full { usize::MAX } else { SHOWN };
    let is_cut = actions.len() > shown;
    let order = (0..actions.len()).sorted_by_key(|&action| is_cut && mix[action].is_zero());
    let parts = order.take(shown).map(|action| {
        let star = if mix[action].is_zero() { "" } else { "*" };
        let value = &values.weighted[set].values[action] / &values.reach[set];
        let value = style.payoff(style.shortened(value.into()));
        format!("{}{star}: {value}", actions[action])
    });
    parts.chain(is_cut.then(|| "…".into())).join(", ")
}
