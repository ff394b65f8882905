//! The working behind equilibria: the ties that fix the probabilities, and what each action then pays.

use itertools::Itertools;

use super::found::{Play, Reader};
use super::layout::Layout;
use super::strategic::StrategicGame;
use crate::diagnostic::SourceResult;
use crate::runtime::eval::{Context, distribution};
use crate::runtime::value::{Page, Style, Value};
use selten_math::Rational;
use selten_math::polynomial::Multivariate;
use selten_math::systems::System;
use selten_solve::multiplayer::{counts, polynomials};
use selten_verify::counts::ActionValues;

/// How many equilibria, groups of players and actions are gone through, and the most terms in an equation.
const SHOWN: usize = 12;
const MAX_TERMS: usize = 24;

/// The members of each group.
pub fn groups(group_of: &[usize]) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); group_of.iter().max().map_or(0, |last| last + 1)];
    group_of
        .iter()
        .enumerate()
        .for_each(|(player, &group)| groups[group].push(player));
    groups
}

/// A row for each group of players, with what each action pays them. Those that they play have a star.
pub fn values(
    page: &mut Page,
    form: &StrategicGame,
    mixes: &[Vec<Rational>],
    (by_group, group_of): (&[ActionValues], &[usize]),
    style: &Style,
) {
    let shown = if style.in_full { usize::MAX } else { SHOWN };
    let row = |(members, group): (Vec<usize>, &ActionValues)| {
        let actions = form.actions(members[0]);
        let mix = &mixes[members[0]];
        let cell = |own: usize| {
            format!(
                "{}{}: {}",
                actions[own],
                if mix[own].is_zero() { "" } else { "*" },
                style.payoff(&group.values[own])
            )
        };
        let order =
            (0..actions.len()).sorted_by_key(|&own| actions.len() > shown && mix[own].is_zero());
        [form.names(&members)]
            .into_iter()
            .chain(order.take(shown).map(cell))
            .chain((actions.len() > shown).then(|| "…".into()))
            .collect()
    };
    page.table(
        Vec::new(),
        groups(group_of)
            .into_iter()
            .zip(by_group)
            .take(shown)
            .map(row),
    );
    page.rest(
        by_group.len().min(shown),
        by_group.len(),
        "groups of players",
    );
}

/// The name of the probability at each place.
fn names(form: &StrategicGame, layout: &Layout) -> Vec<String> {
    let mut names = vec![
        String::new();
        layout
            .places
            .iter()
            .flatten()
            .flatten()
            .max()
            .map_or(0, |last| last + 1)
    ];
    let is_shared = layout.is_shared();
    for (player, places) in layout.places.iter().enumerate().rev() {
        for (action, &place) in form
            .actions(player)
            .iter()
            .zip(places)
            .filter_map(|own| Some((own.0, own.1.as_ref()?)))
        {
            names[place] = if is_shared {
                format!("P({action})")
            } else {
                format!("P({}: {action})", form.players()[player])
            };
        }
    }
    names
}

/// The equations and inequalities of a curved set, apart from those that any profile meets.
pub fn conditions(form: &StrategicGame, layout: &Layout, system: &System) -> String {
    let names = names(form, layout);
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let is_sum = |own: &Multivariate| {
        let block = |place: usize| {
            layout
                .places
                .iter()
                .find(|places| places.contains(&Some(place)))
        };
        own.degree() == 1
            && own.variables().into_iter().map(block).all_equal()
            && own.terms().iter().all(|term| term.1.abs().is_one())
    };
    let unplayed = system
        .zero
        .iter()
        .filter(|own| own.terms().len() == 1 && own.degree() == 1)
        .map(|own| own.text(&names));
    let unplayed = Some(unplayed.sorted().join(" = "))
        .filter(|text| !text.is_empty())
        .map(|text| format!("{text} = 0"));
    let equations = system
        .zero
        .iter()
        .filter(|own| !is_sum(own))
        .map(|own| format!("{} = 0", own.text(&names)));
    let inequalities = system
        .inequalities()
        .filter(|own| !is_sum(own))
        .map(|own| format!("{} ≥ 0", own.text(&names)));
    unplayed
        .into_iter()
        .chain(equations)
        .chain(inequalities)
        .join(", ")
}

pub fn equilibria(
    cx: &Context,
    reader: &Reader,
    plays: &[Play],
    style: &Style,
) -> SourceResult<Page> {
    let form = &reader.game;
    let unit = style.unit();
    let mut page = Page::new("Why these are equilibria");
    page.line(match (&reader.layout, form) {
        (Some(_), _) => "The actions that a player mixes must tie, and no other may do better. Each choice of supports gives such equations.",
        (_, StrategicGame::Congestion(_)) => "Only the loads matter. A move takes 1 from the loads that it leaves and adds 1 to those that it joins.",
        _ => "Only the numbers on each action matter, so each way to share the players among the actions is tested once.",
    });
    let shown = plays
        .len()
        .min(if style.in_full { usize::MAX } else { SHOWN });
    for (entry, &play) in plays[..shown].iter().enumerate() {
        let given = reader.mixes(play);
        let exact = given
            .iter()
            .flatten()
            .all(|odds| matches!(odds, Value::Number(_)));
        let mixes = given
            .iter()
            .map(|mix| distribution::rounded(mix.iter()))
            .collect::<SourceResult<Vec<_>>>()?;
        page.gap().line(format!("Equilibrium {}", entry + 1));
        for equation in ties(cx, reader, &mixes, style)? {
            page.line(format!("  {equation}"));
        }
        let (by_group, group_of) = form.action_values(&mixes, exact, &cx.control)?;
        page.line(format!(
            "  The {unit} of each action, with a star on those that are played:"
        ));
        values(
            &mut page,
            form,
            &mixes,
            (&by_group, &group_of),
            &Style {
                is_rounded: style.is_rounded || !exact,
                ..*style
            },
        );
    }
    page.rest(shown, plays.len(), "equilibria");
    Ok(page)
}

/// For each player who mixes, that the payoffs of their actions are equal.
fn ties(
    cx: &Context,
    reader: &Reader,
    mixes: &[Vec<Rational>],
    style: &Style,
) -> SourceResult<Vec<String>> {
    let form = &reader.game;
    let Some(layout) = &reader.layout else {
        return Ok(Vec::new());
    };
    let support: Vec<Vec<usize>> = mixes
        .iter()
        .map(|mix| (0..mix.len()).filter(|&own| !mix[own].is_zero()).collect())
        .collect();
    let cells = |sizes: &mut dyn Iterator<Item = usize>| sizes.fold(1usize, usize::saturating_mul);
    let is_shared = layout.is_shared();
    let game = match (form, form.anonymous()) {
        (StrategicGame::Family(game), _) if is_shared => counts::polynomials(game, &cx.control)?,
        _ if cells(&mut support.iter().map(Vec::len)) > 2 * MAX_TERMS => None,
        (StrategicGame::Table(table), _) => Some(polynomials(table, &support, &cx.control)?),
        (_, Some(anonymous)) if cells(&mut mixes.iter().map(Vec::len)) <= 4096 => Some(
            polynomials(&anonymous.table(&cx.control)?, &support, &cx.control)?,
        ),
        _ => None,
    };
    let Some(game) = game else {
        return Ok(Vec::new());
    };
    let blocks = 0..game.ranges().len();
    let owner = |player: usize| {
        if blocks.len() == 1 {
            String::new()
        } else {
            format!("{}: ", form.players()[player])
        }
    };
    let names: Vec<String> = blocks
        .clone()
        .flat_map(|own| {
            form.actions(own)
                .iter()
                .map(move |action| format!("P({}{action})", owner(own)))
        })
        .collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let flat: _ = mixes[..blocks.len()].concat();
    let settled =
        |place: usize| Some(flat[place].clone()).filter(|odds| odds.is_zero() || odds.is_one());
    let mut lines = Vec::new();
    for player in blocks.clone().filter(|&player| support[player].len() > 1) {
        let sides: Vec<_> = support[player]
            .iter()
            .map(|&action| game.values(player)[action].fix(&settled))
            .collect();
        if sides.iter().all(|side| side.terms().len() <= MAX_TERMS) {
            let sides = sides
                .iter()
                .map(|side| if style.in_costs { -side } else { side.clone() }.text(&names))
                .join("  =  ");
            let actions = support[player]
                .iter()
                .map(|&action| &form.actions(player)[action])
                .join(", ");
            lines.push(format!("{}{actions} tie:  {sides}", owner(player)));
        }
    }
    Ok(lines)
}
