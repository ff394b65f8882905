//! What `explain` shows: the first iterates, the equations of the values, and what each other action would be worth.

use super::view::{View, worth};
use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};
use selten_game::states::{Infoset, Numbers};
use selten_math::Rational;
use selten_solve::states::first_iterates;

const ITERATES: usize = 5;
/// Unless everything is asked for: the stages, and the terms or actions in a line.
const STAGES_SHOWN: usize = 12;
const TERMS_SHOWN: usize = 6;

fn cut(terms: impl Iterator<Item = String>, between: &str, style: &Style) -> String {
    let mut terms: Vec<_> = terms
        .take(if style.in_full {
            usize::MAX
        } else {
            TERMS_SHOWN + 1
        })
        .collect();
    if !style.in_full && terms.len() > TERMS_SHOWN {
        terms[TERMS_SHOWN] = "…".into();
    }
    terms.join(between)
}

/// `iterates` is for a game whose values are the limit of value iteration, or of Shapley's.
pub fn page(
    cx: &Context,
    style: &Style,
    view: &View,
    (profile, values): (&Numbers, &Numbers),
    iterates: bool,
) -> SourceResult<Page> {
    let stages = view.stages();
    let mut page = Page::default();
    let count = view.stationary().count();
    let shown = 0..if style.in_full {
        count
    } else {
        count.min(STAGES_SHOWN)
    };
    if iterates {
        let step = if view.players.len() == 1 {
            "its best action"
        } else {
            "its matrix game"
        };
        page.line(format!(
            "Start from values of 0, and again and again give each state the worth of {step}:"
        ))
        .gap();
        let iterates = first_iterates(
            view.stationary(),
            view.horizon()
                .map_or(ITERATES, |rounds| rounds.min(ITERATES)),
            &cx.control,
        )?;
        let row = |stage: usize| {
            let numbers = iterates
                .iter()
                .map(|values| values.at(stage))
                .chain([values.at(stage * view.players.len())]);
            [view.stage_name(stage).to_string()]
                .into_iter()
                .chain(numbers.map(|value| worth(style, value)))
                .collect()
        };
        let steps = (1..=iterates.len()).map(|step| format!("step {step}"));
        page.table(
            ["state".into()]
                .into_iter()
                .chain(steps)
                .chain(["in the end".into()])
                .collect(),
            shown.clone().map(row),
        )
        .gap();
    }
    let mixes: Vec<_> = (0..stages.moves(shown.end - 1, view.players.len() - 1).end)
        .map(|at| profile.rational_at(at))
        .collect();
    let own = |player: usize| {
        if view.players.len() == 1 {
            "V".into()
        } else {
            format!("V[{}]", view.players[player])
        }
    };
    let equation = |stage: usize, player: usize| {
        let mut now = Rational::ZERO;
        let mut later = std::collections::BTreeMap::<_, Rational>::new();
        for (cell, share) in stages.played(stage, &mixes, None) {
            now += &share * &stages.payoffs(cell)[player];
            stages
                .weights(cell, player)
                .for_each(|(next, weight)| *later.entry(next).or_default() += weight * &share);
        }
        let term = |(next, weight): (usize, Rational)| {
            let factor = if weight.is_one() {
                String::new()
            } else {
                format!("{} ", style.number(profile.derived(weight)))
            };
            let round = next / count;
            format!(
                "{factor}{}({}{})",
                own(player),
                view.stage_name(next % count),
                if round > 0 { " in round 2" } else { "" }
            )
        };
        let terms = cut(
            [worth(style, profile.derived(now))]
                .into_iter()
                .chain(later.into_iter().map(term)),
            " + ",
            style,
        );
        let value = worth(style, values.at(stage * view.players.len() + player));
        vec![
            format!("{}({})", own(player), view.stage_name(stage)),
            format!("= {terms}"),
            format!("= {value}"),
        ]
    };
    page.line(format!(
        "Under the profile, each value is the {} now plus the discounted values that follow:",
        style.unit()
    ))
    .gap();
    let places = shown
        .clone()
        .flat_map(|stage| (0..view.players.len()).map(move |player| (stage, player)));
    page.table(
        Vec::new(),
        places.map(|(stage, player)| equation(stage, player)),
    )
    .gap();
    let choice = |set: &Infoset| {
        let others = stages.played(set.stage, &mixes, Some(set.player));
        let stride = stages.stride(set.stage, set.player);
        let plans = 0..stages.moves(set.stage, set.player).len();
        let of_plan = |plan: usize| {
            others
                .iter()
                .map(|(cell, share)| {
                    share
                        * stages.worth(cell + plan * stride, set.player, |at| {
                            values.rational_at(at)
                        })
                })
                .sum::<Rational>()
        };
        let best = |action: usize| {
            plans
                .clone()
                .filter(|&plan| set.action_in(plan) == action)
                .map(of_plan)
                .max()
                .unwrap_or_default()
        };
        let worths = set.actions.iter().enumerate().map(|(action, name)| {
            format!("{name}: {}", worth(style, values.derived(best(action))))
        });
        vec![
            view.players[set.player].to_string(),
            set.name.to_string(),
            cut(worths, ", ", style),
            view.choice_text(set, 0, profile, style),
        ]
    };
    page.line("A player gains nothing by deviating if each action that is played does best when taken once:").gap();
    let sets = view
        .sets()
        .iter()
        .take_while(|set| shown.contains(&set.stage));
    page.table(
        ["", "at", "worth of each action", "plays"]
            .map(String::from)
            .into(),
        sets.map(choice),
    )
    .rest(shown.end, count, "states");
    Ok(page)
}
