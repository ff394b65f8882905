//! The working that `explain` shows for a continuous game, and the reaction curves that `draw` shows.

use itertools::Itertools;

use super::formulas::{distinct_names, piece_text};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::picture::{Curve, Figure, Plot};
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};
use selten_game::continuous::{Continuous, variable};
use selten_math::polynomial::Formula;
use selten_math::{Rational, Real};
use selten_solve::continuous::reply;
use selten_verify::Checked;
use selten_verify::continuous::{Profile, nearby};
use selten_verify::equilibrium::continuous::ContinuousProfile;

const CURVE_STEPS: usize = 120;

/// The most first-order conditions that are written out.
const MOST_CONDITIONS: usize = 8;

pub fn page(
    game: &Continuous,
    listed: &[Checked<ContinuousProfile>],
    style: &Style,
) -> SourceResult<Page> {
    let mut page = Page::default();
    let rows = first_order_conditions(game, listed.first().map(|first| &**first), style)?;
    if !rows.is_empty() {
        let who = if game.is_simultaneous() {
            "Each"
        } else {
            "Each last mover's"
        };
        let total = rows.len();
        let shown = if style.in_full {
            total
        } else {
            total.min(MOST_CONDITIONS)
        };
        page.line(format!(
            "{who} payoff is highest where its slope in the mover's own action is zero:"
        ))
        .gap();
        page.table(Vec::new(), rows.into_iter().take(shown))
            .rest(shown, total, "conditions")
            .gap();
        page.line(match game.has_tests() {
            true => "Or else it is highest at an end of the interval, or on the border of a case.",
            false => "Or else it is highest at an end of the interval.",
        });
    }
    page.line(match game.is_simultaneous() {
        true => "The equilibria are the profiles at which this holds for all together, and no other action pays anybody more.",
        false => "Each earlier mover puts the later replies into their own payoff, piece by piece, and takes its highest point.",
    });
    Ok(page)
}

/// A row for each continuous move that nobody replies to and each open piece, with the finite moves as they are played.
pub fn first_order_conditions(
    game: &Continuous,
    played: Option<&ContinuousProfile>,
    style: &Style,
) -> SourceResult<Vec<Vec<String>>> {
    let names = distinct_names(game);
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let mut rows = Vec::new();
    for (root, stage) in game.subgames().filter(|(_, stage)| stage.is_last) {
        let mut pieces = game.pieces(root, &|decision| {
            let choice = played.and_then(|played| played.choices[decision].as_ref());
            choice.map_or(0, |action| action.to_f64() as usize)
        })?;
        pieces.retain(|piece| piece.signs.iter().all(|(_, sign)| sign.is_ne()));
        let movers = stage
            .decisions
            .iter()
            .filter(|&&own| game.decisions[own].interval().is_some());
        for (&index, piece) in movers.cartesian_product(&pieces) {
            let player = game.decisions[index].player;
            let marginal = game
                .payoff(&piece.leaves, player)
                .derivative(variable(index));
            let mut who = game.players[player].to_string();
            if !piece.signs.is_empty() {
                who += &format!(", where {}", piece_text(piece, &names, style));
            }
            rows.push(match marginal.as_constant() {
                Some(slope) => vec![who, format!("the slope is always {}", style.number(slope))],
                None => vec![
                    who,
                    format!("{} = 0", marginal.text(&names)),
                    solution(&marginal, variable(index), &names).unwrap_or_default(),
                ],
            });
        }
    }
    Ok(rows)
}

/// `so x = 6 - y/2`, if the marginal falls at a constant rate.
fn solution(marginal: &Formula, variable: usize, names: &[&str]) -> Option<String> {
    let slope = marginal.derivative(variable).as_constant();
    let slope = Formula::from(slope.filter(Rational::is_negative)?);
    let root = Formula::variable(variable) - marginal / slope;
    Some(format!("so {} = {}", names[variable], root.text(names)))
}

pub fn figure(
    cx: &Context,
    game: &Continuous,
    listed: &[Checked<ContinuousProfile>],
) -> SourceResult<Figure> {
    let is_plane = matches!(&game.decisions[..], [first, second]
        if first.constant_interval().is_some() && second.interval().is_some());
    let Some(played) = listed.first().filter(|_| is_plane) else {
        return Err(Diagnostic::new(
            "reaction curves are drawn for a game of two continuous actions that has an equilibrium",
        ));
    };
    let mut plot = Plot {
        axes: [0, 1].map(|k| game.decisions[k].name.clone()),
        ..Plot::default()
    };

    // A leader has no move to react to.
    let first_to_react = if game.is_simultaneous() { 0 } else { 1 };
    for decision in first_to_react..2 {
        plot.curves
            .extend(reaction_curve(cx, game, played, decision)?);
    }
    for equilibrium in listed {
        if let [Some(x), Some(y)] = &equilibrium.choices[..] {
            plot.points.push((String::new(), (x.to_f64(), y.to_f64())));
        }
    }
    Ok(Figure::Plot(plot))
}

/// The best responses at one of two decisions, if the other's interval is fixed.
fn reaction_curve(
    cx: &Context,
    game: &Continuous,
    played: &ContinuousProfile,
    own: usize,
) -> SourceResult<Option<Curve>> {
    let Some((low, high)) = game.decisions[1 - own].constant_interval() else {
        return Ok(None);
    };

    // Without a top, the picture goes well past the equilibrium.
    let way = played.choices[1 - own]
        .as_ref()
        .map_or(Rational::ZERO, |own| nearby(own) - &low);
    let high = high.unwrap_or_else(|| &low + (way * Rational::from(3)).ceil().max(Rational::ONE));
    let mut points = Vec::new();
    for step in 0..=CURVE_STEPS {
        let other = Real::from(&low + (&high - &low) * Rational::new(step, CURVE_STEPS));
        let strategy = |decision: usize, seen: &[Real]| match decision == own {
            true => reply(game, played, own, seen, &cx.control),
            false => Ok(other.clone()),
        };
        let response = Profile::new(game, &strategy, &cx.control).best_response(own)?;
        for best in response.actions.iter().filter(|_| !response.is_unbounded) {
            points.push(match own {
                0 => (best.to_f64(), other.to_f64()),
                _ => (other.to_f64(), best.to_f64()),
            });
        }
    }
    let name = format!("{}'s reply", game.players[game.decisions[own].player]);
    Ok(Some(Curve { name, points }))
}
