//! `tournament`: every strategy against every one.

use super::game::{rules, units};
use super::play::path_text;
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::call::Call;
use crate::runtime::eval::Kind;
use crate::runtime::rules::repeated::Seat;
use crate::runtime::value::{Page, Record, Value};
use selten_math::Rational;
use selten_solve::repeated;

/// With more entrants, only their totals are printed.
const SHOWN_MATCHES: usize = 10;

/// The most strategies in a tournament.
const MAX_ENTRANTS: usize = 2_000;

pub fn tournament(call: &Call) -> SourceResult<Record> {
    let rules = rules(call)?;
    let name = call.game()?.name().to_string();
    if call.game()?.kind(&call.cx)? != Kind::Repeated {
        let error = Diagnostic::new(format!(
            "a tournament needs to know how long its matches are, and {name} is one round"
        ));
        return Err(error.help(format!(
            "write `tournament of repeated({name}, rounds = 200)`, or give a discount"
        )));
    } else if rules.stage.players().len() != 2 || !rules.stage.is_symmetric() {
        let error = Diagnostic::new(
            "a tournament needs two players who can change places, so that the seat does not matter",
        );
        return Err(error.help("`expected` gives the payoffs of one match in any game"));
    }
    let seats = [0, 1].map(|player| Seat::new(&call.cx, &rules.stage, player));
    let (entrants, automata) = call.require("strategies", |strategies| {
        let entrants = strategies.items()?.clone();
        if !(1..=MAX_ENTRANTS).contains(&entrants.len()) {
            bail!("a tournament takes from 1 to {MAX_ENTRANTS} strategies");
        }
        let seated = entrants
            .iter()
            .map(|entrant| Ok([seats[0].automaton(entrant)?, seats[1].automaton(entrant)?]));
        Ok((entrants.clone(), seated.collect::<SourceResult<Vec<_>>>()?))
    })?;
    if seats.iter().any(Seat::has_rounded) {
        call.note_rounding();
    }
    let matches = repeated::tournament(&rules, &automata, call.control())?;
    let scores: Vec<Rational> = matches.iter().map(|row| row.iter().sum()).collect();
    let record = Record::new()
        .with("scores", Value::list(&scores))
        .with("matches", Value::list(matches.iter().map(Value::list)));
    let played = rules.clone();
    let names = entrants.clone();
    let record = record.explained(move |cx, style| {
        let mut page = Page::default();
        let count = automata.len();
        let pairs = (0..count).flat_map(|first| (first..count).map(move |second| (first, second)));
        for (first, second) in pairs.take(style.rows()) {
            let pair = [automata[first][0].clone(), automata[second][1].clone()];
            let paid = style.payoffs(played.expected(&pair, &cx.control)?);
            let path = path_text(cx, &played, &pair, style)?;
            page.line(format!(
                "{} against {}: {paid}. {}",
                names[first],
                names[second],
                path.unwrap_or("Play is random.".into())
            ));
        }
        page.rest(style.rows(), count * (count + 1) / 2, "matches");
        Ok(page)
    });
    Ok(record
        .with("exact", true)
        .with("method", "the automata's Markov chains")
        .printed(move |_, style| {
            let mut order: Vec<usize> = (0..scores.len()).collect();
            order.sort_by_key(|&entrant| std::cmp::Reverse(&scores[entrant]));
            let opponents = if style.in_full || order.len() <= SHOWN_MATCHES {
                &order[..]
            } else {
                &[]
            };
            let header = [
                String::new(),
                "strategy".into(),
                format!("total {}", style.unit()),
            ]
            .into_iter();
            let row = |(rank, &entrant): (usize, &usize)| {
                let first = [
                    (rank + 1).to_string(),
                    style.value(&entrants[entrant]),
                    style.payoff(&scores[entrant]),
                ];
                first
                    .into_iter()
                    .chain(
                        opponents
                            .iter()
                            .map(|&other| style.payoff(&matches[entrant][other])),
                    )
                    .collect()
            };
            let mut page = Page::new(format!(
                "A round robin in {name}, in which each strategy also meets itself"
            ));
            let header = header
                .chain((1..=opponents.len()).map(|rank| format!("against {rank}")))
                .collect();
            page.table(header, order.iter().enumerate().take(style.rows()).map(row))
                .rest(style.rows(), order.len(), "strategies");
            page.gap().line(format!(
                "The {}s of a match are {}.",
                style.unit(),
                units(&rules.horizon, style)
            ));
            Ok(page)
        }))
}
