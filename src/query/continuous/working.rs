//! The working that `explain` shows for a continuous game, and the reaction curves that `draw` shows.

use super::names;
use super::profiles::seen_text;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::picture::{Curve, Figure, Plot};
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};
use selten_game::continuous::{Continuous, variable};
use selten_math::polynomial::Formula;
use selten_math::{Rational, Real};
use selten_solve::continuous::{Equilibrium, reply};
use selten_verify::continuous::Profile;

const CURVE_STEPS: usize = 120;
/// The most first-order conditions that are written out.
const MOST_CONDITIONS: usize = 8;

pub fn page(game: &Continuous, listed: &[Equilibrium], style: &Style) -> Page {
    let mut page = Page::default();
    let labels = Vec::from_iter(game.decisions.iter().map(|own| {
        match game
            .decisions
            .iter()
            .filter(|other| other.name == own.name)
            .count()
        {
            1 => own.name.clone(),
            _ => format!("{}({})", own.name, seen_text(game, own)),
        }
    }));
    let names = Vec::from_iter(
        names(game, "")
            .into_iter()
            .take(1)
            .chain(labels.iter().map(String::as_str)),
    );
    let action = |decision: usize| {
        listed
            .first()
            .and_then(|own| own.choices[decision].as_ref())
            .map_or(0, |own| own.to_f64() as usize)
    };
    let mut rows = Vec::new();
    for (root, stage) in game.subgames().filter(|(_, stage)| stage.is_last) {
        let payoffs = game.expected(root, &action);
        for &decision in stage
            .decisions
            .iter()
            .filter(|&&own| game.decisions[own].interval().is_some())
        {
            let own = variable(decision);
            let player = game.decisions[decision].player;
            let marginal = payoffs[player].derivative(own);
            let solved = marginal
                .derivative(own)
                .as_constant()
                .filter(Rational::is_negative)
                .map(|slope| {
                    format!(
                        "so {} = {}",
                        names[own],
                        (Formula::variable(own) - &marginal / Formula::from(slope)).text(&names)
                    )
                });
            rows.push(vec![
                game.players[player].to_string(),
                format!("{} = 0", marginal.text(&names)),
                solved.unwrap_or_default(),
            ]);
        }
    }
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
        page.line(format!("{who} payoff is concave in its own action, so the best action is where the slope is zero:"))
            .gap();
        page.table(Vec::new(), rows.into_iter().take(shown))
            .rest(shown, total, "conditions")
            .gap();
        page.line("An action that would fall outside its interval stays at the nearer end.");
    }
    page.line(match game.is_simultaneous() {
        true => "The equilibria are the profiles at which all of these hold together.",
        false => "Each earlier mover puts the later replies into their own payoff, piece by piece, and takes its highest point.",
    });
    page
}

pub fn figure(cx: &Context, game: &Continuous, listed: &[Equilibrium]) -> SourceResult<Figure> {
    let ends = |decision: usize| {
        game.decisions[decision]
            .interval()
            .and_then(|(low, high)| low.as_constant().zip(high.as_constant()))
    };
    let is_plane =
        game.decisions.len() == 2 && game.decisions[1].interval().is_some() && ends(0).is_some();
    let (Some(played), true) = (listed.first(), is_plane) else {
        return Err(Diagnostic::new(
            "reaction curves are drawn for a game of two continuous actions that has an equilibrium",
        ));
    };
    let mut plot = Plot {
        axes: [0, 1].map(|k| game.decisions[k].name.clone()),
        ..Plot::default()
    };
    for own in usize::from(!game.is_simultaneous())..2 {
        let Some((low, high)) = ends(1 - own) else {
            continue;
        };
        let mut points = Vec::new();
        for other in (0..=CURVE_STEPS)
            .map(|k| Real::from(&low + (&high - &low) * Rational::new(k, CURVE_STEPS)))
        {
            let strategy = |decision: usize, seen: &[Real]| {
                if decision == own {
                    reply(game, played, own, seen, &cx.control)
                } else {
                    Ok(other.clone())
                }
            };
            let best = Profile::new(game, &strategy, &cx.control)
                .best_response(own)?
                .actions;
            points.extend(best.iter().map(|best| {
                if own == 0 {
                    (best.to_f64(), other.to_f64())
                } else {
                    (other.to_f64(), best.to_f64())
                }
            }));
        }
        plot.curves.push(Curve {
            name: format!("{}'s reply", game.players[game.decisions[own].player]),
            points,
        });
    }
    let point = |own: &Equilibrium| {
        Some((
            String::new(),
            (
                own.choices[0].as_ref()?.to_f64(),
                own.choices[1].as_ref()?.to_f64(),
            ),
        ))
    };
    plot.points.extend(listed.iter().filter_map(point));
    Ok(Figure::Plot(plot))
}
