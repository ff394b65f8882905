//! The working behind equilibria: the ties that fix the probabilities, and what each action then pays.

use super::found::{Play, Reader};
use super::strategic::StrategicGame;
use crate::diagnostic::SourceResult;
use crate::runtime::eval::{Context, distribution};
use crate::runtime::value::{Page, Style, Value};
use itertools::Itertools;
use selten_game::Label;
use selten_math::Rational;
use selten_solve::multiplayer::{counts, polynomials};
use selten_verify::counts::ActionValues;

/// How many equilibria, groups of players and actions are gone through, and the most terms in an equation.
const SHOWN: usize = 12;
const MAX_TERMS: usize = 24;
/// The largest table that is built only to write equations.
const MAX_CELLS: usize = 4096;

/// The members of each group.
pub fn groups(group_of: &[usize]) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); group_of.iter().max().map_or(0, |last| last + 1)];
    for (player, &group) in group_of.iter().enumerate() {
        groups[group].push(player);
    }
    groups
}

/// `Ann: `, or nothing if all players share the only block.
pub fn owner(form: &StrategicGame, block: usize, blocks: usize) -> String {
    if blocks == 1 {
        String::new()
    } else {
        format!("{}: ", form.players()[block])
    }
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
    let mut rows = Vec::new();
    for (members, group) in groups(group_of).iter().zip(by_group).take(shown) {
        let first = members[0];
        let mut row = vec![form.names(members)];
        row.extend(value_cells(
            form.actions(first),
            &mixes[first],
            group,
            shown,
            style,
        ));
        rows.push(row);
    }
    page.table(Vec::new(), rows)
        .rest(shown, by_group.len(), "groups of players");
}

fn value_cells(
    actions: &[Label],
    mix: &[Rational],
    group: &ActionValues,
    shown: usize,
    style: &Style,
) -> Vec<String> {
    // If some must be left out, those that are played come first.
    let is_cut = actions.len() > shown;
    let order = (0..actions.len()).sorted_by_key(|&action| is_cut && mix[action].is_zero());

    let mut cells = Vec::new();
    for action in order.take(shown) {
        let star = if mix[action].is_zero() { "" } else { "*" };
        let value = style.payoff(&group.values[action]);
        cells.push(format!("{}{star}: {value}", actions[action]));
    }
    if is_cut {
        cells.push("…".into());
    }
    cells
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
        // Irrational probabilities are rounded, and then all that follows from them is approximate.
        let mut exact = true;
        let mut mixes = Vec::new();
        for mix in reader.mixes(play) {
            exact &= mix.iter().all(|odds| matches!(odds, Value::Number(_)));
            mixes.push(distribution::rounded(mix.iter())?);
        }

        page.gap().line(format!("Equilibrium {}", entry + 1));
        for equation in ties(cx, reader, &mixes, style)? {
            page.line(format!("  {equation}"));
        }
        let (by_group, group_of) = form.action_values(&mixes, exact, &cx.control)?;
        page.line(format!(
            "  The {unit} of each action, with a star on those that are played:"
        ));
        let style = Style {
            is_rounded: style.is_rounded || !exact,
            ..*style
        };
        values(&mut page, form, &mixes, (&by_group, &group_of), &style);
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
    let mut support = Vec::<Vec<usize>>::new();
    for mix in mixes {
        support.push(mix.iter().positions(|odds| !odds.is_zero()).collect());
    }

    // What each action pays, as a polynomial in the probabilities, unless that is too long to read or to build.
    let played_cells = support.iter().map(Vec::len).fold(1, usize::saturating_mul);
    let all_cells = mixes.iter().map(Vec::len).fold(1, usize::saturating_mul);
    let control = &cx.control;
    let game = match (form, form.anonymous()) {
        (StrategicGame::Family(game), _) if layout.is_shared() => {
            counts::polynomials(game, control)?
        }
        _ if played_cells > 2 * MAX_TERMS => None,
        (StrategicGame::Table(table), _) => Some(polynomials(table, &support, control)?),
        (_, Some(anonymous)) if all_cells <= MAX_CELLS => {
            Some(polynomials(&anonymous.table(control)?, &support, control)?)
        }
        _ => None,
    };
    let Some(game) = game else {
        return Ok(Vec::new());
    };

    let blocks = game.ranges().len();
    let mut names = Vec::new();
    for block in 0..blocks {
        let owner = owner(form, block, blocks);
        for action in form.actions(block) {
            names.push(format!("P({owner}{action})"));
        }
    }
    let names: Vec<&str> = names.iter().map(String::as_str).collect();

    // Probabilities of 0 and 1 are put in, so that only those of the mixing are unknown.
    let mut known = Vec::new();
    for odds in mixes[..blocks].iter().flatten() {
        known.push((odds.is_zero() || odds.is_one()).then_some(odds));
    }
    let mut lines = Vec::new();
    for (block, played) in support[..blocks].iter().enumerate() {
        if played.len() < 2 {
            continue;
        }
        let mut sides = Vec::new();
        for &action in played {
            let side = game.values(block)[action].fix(&|place: usize| known[place].cloned());
            sides.push(if style.in_costs { -&side } else { side });
        }
        if sides.iter().all(|side| side.terms().len() <= MAX_TERMS) {
            let owner = owner(form, block, blocks);
            let actions = played
                .iter()
                .map(|&action| &form.actions(block)[action])
                .join(", ");
            let equation = sides.iter().map(|side| side.text(&names)).join("  =  ");
            lines.push(format!("{owner}{actions} tie:  {equation}"));
        }
    }
    Ok(lines)
}
