//! `tournament`: every strategy against every one.

use super::game::{rules, units};
use super::play::path_text;
use crate::bail;
use crate::diagnostic::{At, SourceResult};
use crate::query::common::phrase::header;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::repeated::Seat;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::repeated::{Automaton, Repeated};
use selten_math::Rational;
use selten_solve::repeated;
use std::cmp::Reverse;
use std::sync::Arc;

/// With more entrants, only their totals are printed.
const SHOWN_MATCHES: usize = 10;

/// The most strategies in a tournament.
const MAX_ENTRANTS: usize = 2_000;

struct Tournament {
    name: String,
    rules: Repeated,
    noise: Option<Rational>,
    entrants: Vec<Value>,
    /// By entrant, by seat.
    automata: Vec<[Automaton; 2]>,
    /// What each entrant gets against each.
    matches: Vec<Vec<Rational>>,
    scores: Vec<Rational>,
}

pub fn tournament(call: &Call) -> SourceResult<Record> {
    let rules = rules(call)?;
    let entrants = call.require("strategies", read_entrants)?;
    let mut automata = seat(call, &rules, &entrants).at(call.span_of("strategies"))?;
    let noise = call.share("noise")?;
    if let Some(noise) = &noise {
        for automaton in automata.iter_mut().flatten() {
            *automaton = automaton.with_noise(noise);
        }
    }
    let matches = repeated::tournament(&rules, &automata, call.control())?;
    let tournament = Arc::new(Tournament {
        name: call.game()?.name().to_string(),
        scores: matches.iter().map(|row| row.iter().sum()).collect(),
        rules,
        noise,
        entrants,
        automata,
        matches,
    });

    let explained = tournament.clone();
    Ok(Record::new()
        .with("scores", Value::list(&tournament.scores))
        .with(
            "matches",
            Value::list(tournament.matches.iter().map(Value::list)),
        )
        .with("exact", true)
        .with("method", "the automata's Markov chains")
        .explained(move |cx, style| explained.working(cx, style))
        .printed(move |_, style| Ok(tournament.page(style))))
}

fn read_entrants(strategies: &Value) -> SourceResult<Vec<Value>> {
    let entrants = strategies.items()?;
    if !(1..=MAX_ENTRANTS).contains(&entrants.len()) {
        bail!("a tournament takes from 1 to {MAX_ENTRANTS} strategies");
    }
    Ok(entrants.to_vec())
}

/// Each entrant's automaton in either seat.
fn seat(call: &Call, rules: &Repeated, entrants: &[Value]) -> SourceResult<Vec<[Automaton; 2]>> {
    let [first, second] = [0, 1].map(|player| Seat::new(&call.cx, &rules.stage, player));
    let mut automata = Vec::new();
    for entrant in entrants {
        automata.push([first.automaton(entrant)?, second.automaton(entrant)?]);
    }
    if first.has_rounded() || second.has_rounded() {
        call.note_rounding();
    }
    Ok(automata)
}

impl Tournament {
    fn page(&self, style: &Style) -> Page {
        let mut ranking = Vec::from_iter(0..self.scores.len());
        ranking.sort_by_key(|&entrant| Reverse(&self.scores[entrant]));
        let shows_matches = style.in_full || ranking.len() <= SHOWN_MATCHES;
        let opponents = if shows_matches { &ranking[..] } else { &[] };

        let mut titles = header(["", "strategy", &format!("total {}", style.unit())]);
        titles.extend((1..=opponents.len()).map(|rank| format!("against {rank}")));
        let mut rows = Vec::new();
        for (rank, &entrant) in (1usize..).zip(&ranking).take(style.rows()) {
            let mut row = vec![
                rank.to_string(),
                style.value(&self.entrants[entrant]),
                style.payoff(&self.scores[entrant]),
            ];
            row.extend(
                opponents
                    .iter()
                    .map(|&other| style.payoff(&self.matches[entrant][other])),
            );
            rows.push(row);
        }

        let mut page = Page::new(format!(
            "A round robin in {}, in which each strategy also meets itself",
            self.name
        ));
        page.table(titles, rows)
            .rest(style.rows(), ranking.len(), "strategies");
        let units = units(&self.rules.horizon, style);
        page.gap()
            .line(format!("The {}s of a match are {units}.", style.unit()));
        if let Some(noise) = &self.noise {
            page.line(format!(
                "With probability {}, an action is replaced by another.",
                style.number(noise)
            ));
        }
        page
    }

    /// How each match goes.
    fn working(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let mut page = Page::default();
        let count = self.entrants.len();
        let pairs = (0..count).flat_map(|first| (first..count).map(move |second| (first, second)));
        for (first, second) in pairs.take(style.rows()) {
            let pair = [
                self.automata[first][0].clone(),
                self.automata[second][1].clone(),
            ];
            let payoffs = style.payoffs(self.rules.expected(&pair, &cx.control)?);
            let path =
                path_text(cx, &self.rules, &pair, style)?.unwrap_or("Play is random.".into());
            page.line(format!(
                "{} against {}: {payoffs}. {path}",
                self.entrants[first], self.entrants[second]
            ));
        }
        page.rest(style.rows(), count * (count + 1) / 2, "matches");
        Ok(page)
    }
}
