//! `bne` and `equilibria` with `symmetric`, `one` or `pure`: which solver answers, and the working.

use std::sync::Arc;

use selten_game::counts::BayesianCounts;
use selten_math::{Control, Result};
use selten_solve::multiplayer::bayesian::{Sought, pure_equilibria, symmetric_equilibria};
use selten_solve::set::EquilibriumSet;
use selten_verify::bayesian_counts::SetValues;
use selten_verify::equilibrium::bayesian_counts::FamilyProfile;

use super::listed::Listed;
use super::text::print_values;
use super::{Family, METHOD};
use crate::diagnostic::SourceResult;
use crate::query::common::listing;
use crate::query::tree::asked::Asked;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style};

/// How many equilibria the working goes through.
const EXPLAINED: usize = 4;

pub fn answer(call: &Call) -> SourceResult<Record> {
    let family = Family::of(call)?;
    let asked = Asked::new(call);
    let set = solve(&family.counts, &asked, call.control())?;
    let listed = Arc::new(Listed::new(family, set, asked));
    let record = listing::record(call, asked.noun(), METHOD, listed.clone())?;
    Ok(record.explained(move |cx, style| working(cx, &listed, style)))
}

fn solve(
    game: &BayesianCounts,
    asked: &Asked,
    control: &Control,
) -> Result<EquilibriumSet<FamilyProfile>> {
    if !asked.symmetric && !asked.one {
        return pure_equilibria(game, false, control);
    }

    // A symmetric equilibrium always exists, though perhaps no pure one.
    let sought = Sought {
        pure: asked.pure,
        one: asked.one,
    };
    let found = symmetric_equilibria(game, sought, control)?;
    if asked.pure && !asked.symmetric && found.corners.is_empty() {
        return pure_equilibria(game, true, control);
    }
    Ok(found)
}

fn working(cx: &Context, listed: &Listed, style: &Style) -> SourceResult<Page> {
    let game = &*listed.family.counts;
    let corners = &listed.set.corners;
    let mut page = Page::new("Why these are equilibria");
    page.line("Given what chance decides for all, the types are independent, so only the numbers on each action matter.")
        .line("At each information set the actions that are played must tie, and no other may do better.");

    let shown = if style.in_full { usize::MAX } else { EXPLAINED };
    for (profile, number) in corners.iter().take(shown).zip(1..) {
        let is_exact = profile.is_rational();
        let groups = profile.groups(game);
        let mut values = Vec::new();
        for group in 0..groups.len() {
            values.push(SetValues::new(game, &groups, group, is_exact, &cx.control)?);
        }
        let style = Style {
            is_rounded: style.is_rounded || !is_exact,
            ..*style
        };
        page.gap().line(format!("Equilibrium {number}"));
        print_values(
            &mut page,
            game,
            (&groups, &profile.strategy_of),
            &values,
            &style,
        );
    }
    page.rest(shown, corners.len(), "equilibria");
    Ok(page)
}
