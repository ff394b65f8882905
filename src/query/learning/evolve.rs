//! `evolve`: the Moran process of a symmetric table.

use crate::diagnostic::At;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::SourceResult;
use crate::picture::{self, Figure, Graph, require_legible};
use crate::query::common::phrase::header;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Field;
use crate::runtime::catalogue::Query;
use crate::runtime::catalogue::QueryOption;
use crate::runtime::catalogue::Shape;
use crate::runtime::value::Page;
use crate::runtime::value::Record;
use crate::runtime::value::Style;
use crate::runtime::value::Value;
use itertools::Itertools;
use selten_game::Label;
use selten_game::moran::Population;
use selten_math::Rational;
use selten_solve::learning::moran;
use selten_verify::Checked;
use selten_verify::moran::Evolution;
use std::sync::Arc;

/// The most types that are drawn, and whose fixation is printed as a grid.
const MOST_TYPES: usize = 8;

/// The most numbers of mutants for which one invasion is worked through.
const STEPS_SHOWN: usize = 6;

pub const EVOLVE: Query = Query {
    name: "evolve",
    help: "The Moran process: a finite population plays a symmetric game, and each member's fitness is 1 − w + w × its payoff against the others.",
    example: "evolve of bimatrix([[3, 0], [5, 1]], [[3, 5], [0, 1]]) population=10 selection=1/10",
    options: &[
        QueryOption::new("population", Shape::Count, "the number of members").required(),
        QueryOption::new(
            "selection",
            Shape::Number,
            "w, from 0 to 1; it is 1 if left out",
        ),
    ],
    fields: &[
        Field::new(
            "fixation",
            Shape::Profile,
            "by mutant and resident: the chance that one mutant takes over",
        ),
        Field::new(
            "stationary",
            Shape::Distribution,
            "the share of the time for which all take each action, as mutations grow rare",
        ),
        Field::EXACT,
        Field::METHOD,
    ],
    ..Query::BLANK
};

struct Evolved {
    name: String,
    types: Vec<Label>,
    population: Population,
    found: Checked<Evolution>,
}

pub fn evolve(call: &Call) -> SourceResult<Record> {
    let table = call.game()?.table(&call.cx)?;
    let selection = call.share("selection")?.unwrap_or(Rational::ONE);
    let population = call.require("population", |size| {
        Ok(Population::new(&table, size.count()?, selection)?)
    })?;
    let types = table.actions(0).to_vec();
    require_positive_fitness(call, &population, &types).at(call.span_of("selection"))?;

    let found = moran(&population, call.control())?;
    let fixation = found
        .fixation
        .iter()
        .map(|row| Value::map(types.iter().zip(row)));
    let record = Record::new()
        .with("fixation", Value::map(types.iter().zip(fixation)))
        .with(
            "stationary",
            Value::map(types.iter().zip(&found.stationary)),
        )
        .with("exact", true)
        .with("method", "moran");

    let evolved = Arc::new(Evolved {
        name: call.game()?.name().into(),
        types,
        population,
        found,
    });
    let explained = evolved.clone();
    let drawn = evolved.clone();
    Ok(record
        .explained(move |_, style| Ok(explained.working(style)))
        .drawn(move |_, style| drawn.figure(style))
        .printed(move |_, style| Ok(evolved.page(style))))
}

/// Each ordered pair of different types.
fn pairs(types: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..types)
        .cartesian_product(0..types)
        .filter(|(own, other)| own != other)
}

fn require_positive_fitness(
    call: &Call,
    population: &Population,
    types: &[Label],
) -> SourceResult<()> {
    let mut lowest = None;
    for (own, other) in pairs(types.len()) {
        for count in 1..population.size {
            call.cx.tick()?;
            let meeting = (population.payoff(own, other, count), own, other, count);
            if lowest.as_ref().is_none_or(|lowest| meeting < *lowest) {
                lowest = Some(meeting);
            }
        }
    }

    let Some((payoff, own, other, count)) = lowest else {
        return Ok(());
    };
    let fitness = population.fitness(own, other, count);
    if fitness.is_positive() {
        return Ok(());
    }
    let rest = population.size - count;
    let error = Diagnostic::new(format!(
        "a fitness must be positive, but that of {0} is {fitness} when {count} take {0} and {rest} take {1}",
        types[own], types[other]
    ));
    let bound = (Rational::ONE - payoff).recip();
    Err(error.help(format!(
        "with `selection=` below {bound}, every fitness is positive"
    )))
}

impl Evolved {
    fn page(&self, style: &Style) -> Page {
        let Population {
            size, selection, ..
        } = &self.population;
        let accuracy = if style.is_rounded {
            "approximate"
        } else {
            "exact"
        };
        let selection = style.number(selection);
        let mut page = Page::new(format!(
            "The Moran process of {}, with {size} members and selection {selection} ({accuracy})",
            self.name
        ));

        let columns = if style.in_full || self.types.len() <= MOST_TYPES {
            self.types.len()
        } else {
            0
        };
        let mut titles = header(["", "share of the time"]);
        titles.extend(
            self.types[..columns]
                .iter()
                .map(|resident| format!("takes over {resident}")),
        );
        let mut rows = Vec::new();
        for (mutant, name) in self.types.iter().enumerate().take(style.rows()) {
            let mut row = vec![
                name.to_string(),
                style.readable(&self.found.stationary[mutant]),
            ];
            for (resident, chance) in self.found.fixation[mutant][..columns].iter().enumerate() {
                row.push(if resident == mutant {
                    String::new()
                } else {
                    style.readable(chance)
                });
            }
            rows.push(row);
        }
        page.table(titles, rows)
            .rest(style.rows(), self.types.len(), "actions");
        page.gap().line(format!(
            "Selection favours a mutant whose chance to take over is above 1/{size}."
        ));
        page
    }

    fn working(&self, style: &Style) -> Page {
        let size = self.population.size;
        let mut page = Page::default();
        page.line("With j mutants, let γ(j) be a resident's fitness over a mutant's. Nobody meets themselves.");
        page.line(format!(
            "One mutant takes over with the chance 1 / (1 + γ(1) + γ(1) γ(2) + … + γ(1) … γ({})).",
            size - 1
        ));

        let count = self.types.len() * (self.types.len() - 1);
        let shown = if style.in_full { count } else { MOST_TYPES };
        for (mutant, resident) in pairs(self.types.len()).take(shown) {
            page.gap().line(format!(
                "{} among {}:",
                self.types[mutant], self.types[resident]
            ));
            let steps = if style.in_full {
                size - 1
            } else {
                STEPS_SHOWN.min(size - 1)
            };
            let rows = (1..=steps).map(|mutants| self.step_row(mutant, resident, mutants, style));
            page.table(
                header(["j", "mutant's fitness", "resident's", "γ(j)"]),
                rows,
            )
            .rest(steps, size - 1, "rows");
        }
        page.rest(shown, count, "invasions");
        page.gap().line("With rare mutations all are alike nearly always, and pass from action to action with those chances.");
        page
    }

    fn step_row(
        &self,
        mutant: usize,
        resident: usize,
        mutants: usize,
        style: &Style,
    ) -> Vec<String> {
        let own = self.population.fitness(mutant, resident, mutants);
        let theirs = self
            .population
            .fitness(resident, mutant, self.population.size - mutants);
        vec![
            mutants.to_string(),
            style.number(&own),
            style.number(&theirs),
            style.number(theirs / own),
        ]
    }

    /// An arrow leads from a resident to a mutant, and is heavy if selection favours that.
    fn figure(&self, style: &Style) -> SourceResult<Figure> {
        require_legible(self.types.len(), MOST_TYPES, "actions")?;
        let shares = self.types.iter().zip(&self.found.stationary);
        let nodes = shares
            .map(|(name, share)| format!("{name}: {}", style.readable(share)))
            .collect();
        let neutral = Rational::new(1, self.population.size);
        let mut arcs = Vec::new();
        for (mutant, resident) in pairs(self.types.len()) {
            let chance = &self.found.fixation[mutant][resident];
            arcs.push(picture::Arc {
                from: resident,
                to: mutant,
                text: style.readable(chance),
                is_heavy: *chance > neutral,
            });
        }
        Ok(Figure::Graph(Graph {
            nodes,
            arcs,
            start: None,
        }))
    }
}
