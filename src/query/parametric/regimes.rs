//! The result of any query with `vary=`: its breakpoints, its regimes, `at`, and how it prints and draws.

use std::sync::Arc;

use itertools::Itertools;

use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult, counted, listed};
use crate::picture::{Curve, Figure, Plot};
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Field, QueryOption, Shape, Takes};
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::{Label, Symbol};
use selten_math::algebraic::value_at;
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Rational, Real};
use selten_solve::parametric::{Regime, Span, breakpoints};

/// How many points a drawn curve has in each regime.
const CURVE_POINTS: usize = 48;

pub const OPTIONS: &[QueryOption] = &[
    QueryOption::taking(
        "vary",
        Takes::Name,
        "a parameter of the game, for all of whose values it is solved at once",
    ),
    QueryOption::new("from", Shape::Number, "the least value of that parameter"),
    QueryOption::new("to", Shape::Number, "its greatest value"),
];

pub const FIELDS: &[Field] = &[
    Field::new(
        "breakpoints",
        Shape::List(&Shape::Number),
        "with `vary`: the inner values at which the equilibria change their form",
    ),
    Field::new(
        "regimes",
        Shape::List(&Shape::Record(REGIME)),
        "with `vary`: the spans between and at the breakpoints",
    ),
    Field::new(
        "at",
        Shape::Function,
        "with `vary`: the ordinary result at one value",
    ),
];

const REGIME: &[Field] = &[
    Field::new("from", Shape::Number, "its lower end"),
    Field::new("to", Shape::Number, "its upper end"),
    Field::new(
        "includes_from",
        Shape::Truth,
        "whether the lower end belongs to it",
    ),
    Field::new("includes_to", Shape::Truth, "whether the upper end does"),
    Field::new(
        "equilibria",
        Shape::Any,
        "as in an ordinary result, with a function of the parameter for each number that varies",
    ),
    Field::new("count", Shape::Count, "how many those are"),
    Field::new("payoffs", Shape::Any, "their distinct payoff tuples"),
    Field::new("finite", Shape::Truth, "false if there is a continuum"),
    Field::new(
        "components",
        Shape::Count,
        "how many connected pieces the whole set has",
    ),
];

/// What a call asks to vary.
#[derive(Clone)]
pub struct Range {
    pub parameter: Symbol,
    pub from: Rational,
    pub to: Rational,
}

impl Range {
    pub fn read(call: &Call) -> SourceResult<Range> {
        let game = call.game()?;
        let parameter = call.require("vary", Value::symbol)?;
        let known = Vec::from_iter(game.parameters().map(|(name, _)| name));
        if !known.contains(parameter) {
            let error = Diagnostic::new(format!("{} has no parameter {parameter}", game.name()))
                .at(call.span_of("vary"));
            return Err(match known.is_empty() {
                true => error.help(format!(
                    "give it one, as in `game Name({parameter} = 1) {{ … }}`"
                )),
                false => error.suggest(parameter.as_str(), known),
            });
        }
        let from = call.require("from", Value::rational)?.clone();
        let to = call.require("to", Value::rational)?.clone();
        if from >= to {
            bail!(call.span_of("to") => "`from` must be less than `to`, but they are {from} and {to}");
        }
        Ok(Range {
            parameter: parameter.clone(),
            from,
            to,
        })
    }
}

/// The numbers of one regime: formulas in the parameter, or their values if the regime is a single one.
pub struct Formulas<'a> {
    pub parameter: Symbol,
    pub span: &'a Span,
}

fn evaluate(formula: &Quotient, value: &Real) -> SourceResult<Value> {
    let result = value_at(formula, value, &Control::default())?;
    result
        .map(Value::from)
        .ok_or_else(|| Diagnostic::new("this formula divides by zero there"))
}

impl Formulas<'_> {
    /// The number, if the formula has only one value in the regime.
    pub fn constant(&self, formula: &Quotient) -> Option<Value> {
        formula.as_constant().map(Value::from).or_else(|| {
            self.span
                .is_point()
                .then(|| evaluate(formula, &self.span.low).ok())?
        })
    }

    /// A number, or a function of the parameter that prints as its formula.
    pub fn value(&self, formula: &Quotient) -> Value {
        self.constant(formula).unwrap_or_else(|| {
            let text = formula.text(self.parameter.as_str());
            let formula = formula.clone();
            Value::function(text, 1, move |_, arguments| {
                evaluate(&formula, &arguments[0].real()?)
            })
        })
    }

    pub fn text(&self, formula: &Quotient, style: &Style) -> String {
        self.constant(formula).map_or_else(
            || formula.text(self.parameter.as_str()),
            |number| style.number(number),
        )
    }

    /// In the game's own units.
    pub fn payoffs(&self, payoffs: &[Quotient], style: &Style) -> String {
        payoffs
            .iter()
            .map(|paid| {
                if style.in_costs {
                    self.text(&-paid, style)
                } else {
                    self.text(paid, style)
                }
            })
            .join(", ")
    }

    /// `Hawk with probability 4/harm, else Dove`.
    pub fn mix(&self, actions: &[Label], odds: &[Quotient], style: &Style) -> String {
        if let Some(numbers) = odds
            .iter()
            .map(|odds| self.constant(odds))
            .collect::<Option<Vec<Value>>>()
        {
            return style.mix(actions, numbers);
        }
        let mut used = Vec::from_iter(actions.iter().zip(odds).filter(|(_, odds)| !odds.is_zero()));
        let last = used.pop().map(|(action, _)| format!("else {action}"));
        used.into_iter()
            .map(|(action, odds)| format!("{action} with probability {}", self.text(odds, style)))
            .chain(last)
            .join(", ")
    }
}

/// One equilibrium of one regime.
pub trait Entry: Send + Sync + 'static {
    /// By player.
    fn payoffs(&self) -> &[Quotient];

    /// From 0.
    fn component(&self) -> usize;

    /// `strategies`, and any other fields.
    fn fields(&self, formulas: &Formulas) -> Record;

    /// One text for each column.
    fn describe(&self, formulas: &Formulas, style: &Style) -> Vec<String>;
}

/// What is solved for every value.
pub struct Varied<E> {
    pub range: Range,
    /// `"Nash equilibria"`.
    pub plural: String,
    pub columns: Vec<String>,
    pub regimes: Vec<Regime<Vec<E>>>,
    pub method: &'static str,
}

fn components(entries: &[impl Entry]) -> usize {
    entries
        .iter()
        .map(|entry| entry.component() + 1)
        .max()
        .unwrap_or(0)
}

impl<E: Entry> Varied<E> {
    pub fn record(self, call: &Call) -> SourceResult<Record> {
        let game = call.game()?.clone();
        let players = call.players()?;
        let varied = Arc::new(self);
        let name = game
            .name()
            .split('(')
            .next()
            .unwrap_or_default()
            .to_string();
        let listed = varied.clone();
        let printed = varied.clone();
        let drawn = varied.clone();
        let asked = varied.clone();
        let call = call.clone();
        let named = players.clone();
        let plotted = players.clone();
        let explained = varied.clone();
        let at = move |cx: &Context, arguments: &[Value]| {
            // The ordinary solvers would round an irrational value, and so miss the ties that make it a breakpoint.
            let value = arguments[0].real()?;
            let holding = asked
                .regimes
                .iter()
                .find(|regime| regime.span.contains(&value));
            if let (Real::Algebraic(_), Some(regime)) = (&value, holding) {
                return Ok(asked
                    .regime(&Span::point(value), &regime.answer, &named)
                    .into());
            }
            let fixed = game.with_arguments(
                cx,
                &[(Some(asked.range.parameter.clone()), arguments[0].clone())],
            )?;
            Ok(call
                .again(&cx.timed(), fixed, &["vary", "from", "to"])
                .answer()?
                .into())
        };
        Ok(Record::new()
            .with("breakpoints", Value::list(breakpoints(&varied.regimes)))
            .lazy("regimes", move |_| {
                Ok(Value::list(
                    listed
                        .regimes
                        .iter()
                        .map(|r| listed.regime(&r.span, &r.answer, &players)),
                ))
            })
            .with("at", Value::function("at".to_string(), 1, at))
            .on_request("at")
            .with("complete", true)
            .with("exact", true)
            .with("method", varied.method)
            .printed(move |_, style| Ok(printed.page(&name, style)))
            .explained(move |_, style| Ok(explained.working(style)))
            .drawn(move |_, style| Ok(drawn.figure(&plotted, style))))
    }

    fn regime(self: &Arc<Self>, span: &Span, entries: &[E], players: &Arc<[Label]>) -> Record {
        let formulas = Formulas {
            parameter: self.range.parameter.clone(),
            span,
        };
        let paid = |entry: &E| {
            Value::by_player(
                players,
                entry.payoffs().iter().map(|paid| formulas.value(paid)),
            )
        };
        let entry = |entry: &E| {
            entry
                .fields(&formulas)
                .with("payoffs", paid(entry))
                .with("component", entry.component() + 1)
        };
        let varied = self.clone();
        let shown = span.clone();
        Record::new()
            .with("from", &span.low)
            .with("to", &span.high)
            .with("includes_from", span.includes_low)
            .with("includes_to", span.includes_high)
            .with("equilibria", Value::list(entries.iter().map(entry)))
            .with("count", entries.len())
            .with("finite", components(entries) == entries.len())
            .with("components", components(entries))
            .with("payoffs", Value::list(entries.iter().map(paid).unique()))
            .with("complete", true)
            .with("exact", true)
            .printed(move |_, style| {
                let mut page = Page::default();
                let inside = |regime: &&Regime<Vec<E>>| match shown.is_point() {
                    true => regime.span.contains(&shown.low),
                    false => !regime.span.is_point() && regime.span.low.compare(&shown.low).is_eq(),
                };
                varied
                    .regimes
                    .iter()
                    .find(inside)
                    .into_iter()
                    .for_each(|regime| varied.tell(&shown, &regime.answer, style, &mut page));
                Ok(page)
            })
    }

    fn tell(&self, span: &Span, entries: &[E], style: &Style, page: &mut Page) {
        let formulas = Formulas {
            parameter: self.range.parameter.clone(),
            span,
        };
        let pieces = components(entries);
        let is_finite = components(entries) == entries.len();
        let remark = match entries.len() {
            0 => " none".into(),
            corners if !is_finite => {
                format!(
                    " infinitely many, in {} with {corners} corners",
                    counted(pieces, "component")
                )
            }
            _ => String::new(),
        };
        page.line(format!(
            "for {}:{remark}",
            span.text(self.range.parameter.as_str(), |end| style.number(end))
        ));
        let has_pieces = !is_finite && pieces > 1;
        let tail = [format!("{}s", style.unit())]
            .into_iter()
            .chain(has_pieces.then(|| "component".into()));
        let header = [String::new()]
            .into_iter()
            .chain(self.columns.iter().cloned())
            .chain(tail)
            .collect();
        let row = |(entry, number): (&E, usize)| {
            let tail = [formulas.payoffs(entry.payoffs(), style)]
                .into_iter()
                .chain(has_pieces.then(|| (entry.component() + 1).to_string()));
            [number.to_string()]
                .into_iter()
                .chain(entry.describe(&formulas, style))
                .chain(tail)
                .collect()
        };
        let shown = entries.len().min(style.rows() / 2);
        if shown > 0 {
            page.table(header, entries[..shown].iter().zip(1..).map(row))
                .rest(shown, entries.len(), "");
        }
        page.gap();
    }

    fn page(&self, name: &str, style: &Style) -> Page {
        let Range {
            parameter,
            from,
            to,
        } = &self.range;
        let points = Vec::from_iter(
            breakpoints(&self.regimes)
                .iter()
                .map(|point| style.number(point)),
        );
        let changes = match points.len() {
            0 => "no breakpoint".into(),
            1..=4 => format!("a change at {}", listed(&points, "and")),
            many => format!("{many} breakpoints"),
        };
        let from = style.number(from);
        let to = style.number(to);
        let mut page = Page::new(format!(
            "The {} of {name} for {from} ≤ {parameter} ≤ {to}: {changes} (all of them, exact)",
            self.plural
        ));
        let mut shown = 0;
        let mut rows = 0usize;
        for regime in &self.regimes {
            if rows >= style.rows() {
                break;
            }
            self.tell(&regime.span, &regime.answer, style, &mut page);
            shown = shown + 1;
            rows = rows + regime.answer.len() + 3;
        }
        page.rest(shown, self.regimes.len(), "regimes");
        page
    }

    /// The equation behind each breakpoint, and what changes there.
    fn working(&self, style: &Style) -> Page {
        let mut page =
            Page::new("Where a probability reaches 0, or another action becomes as good");
        let points = breakpoints(&self.regimes);
        let count = |holds: &dyn Fn(&Span) -> bool| match self
            .regimes
            .iter()
            .find(|regime| holds(&regime.span))
        {
            Some(Regime { answer, .. }) if components(answer) == answer.len() => {
                answer.len().to_string()
            }
            _ => "a continuum".into(),
        };
        let row = |point: &Real| {
            let equation = match point {
                Real::Algebraic(root) => Polynomial::from_integers(root.polynomial()),
                _ => point.as_rational().map_or_else(Polynomial::default, |x| {
                    Polynomial::from_integers(&[-x.numerator(), x.denominator()])
                }),
            };
            vec![
                format!("{} = 0", equation.text(self.range.parameter.as_str())),
                style.number(point),
                count(&|span| !span.is_point() && span.high.compare(point).is_eq()),
                count(&|span| span.contains(point)),
                count(&|span| !span.is_point() && span.low.compare(point).is_eq()),
            ]
        };
        let shown = points.len().min(style.rows());
        if points.is_empty() {
            page.line("Nowhere inside the range does that change an equilibrium.");
        } else {
            let header = ["equation", "root", "equilibria below", "at", "above"]
                .map(String::from)
                .into();
            page.table(header, points[..shown].iter().map(row)).rest(
                shown,
                points.len(),
                "breakpoints",
            );
        }
        page
    }

    /// Each player's payoff in every equilibrium, against the parameter.
    fn figure(&self, players: &[Label], style: &Style) -> Figure {
        let marks = breakpoints(&self.regimes)
            .iter()
            .map(|point| (style.number(point), point.to_f64()))
            .collect();
        let mut plot = Plot {
            axes: [self.range.parameter.to_string(), style.unit().into()],
            marks,
            ..Plot::default()
        };
        for Regime { span, answer } in &self.regimes {
            let low = span.low.to_f64();
            let high = span.high.to_f64();
            let sign = if style.in_costs { -1.0 } else { 1.0 };
            for (player, paid) in answer
                .iter()
                .flat_map(|entry| players.iter().zip(entry.payoffs()))
                .unique()
            {
                let point = |step: usize| {
                    let x = low + (high - low) * step as f64 / CURVE_POINTS as f64;
                    Some((
                        x,
                        sign * paid.numerator().at_f64(x) / paid.denominator().at_f64(x),
                    ))
                    .filter(|(_, y)| y.is_finite())
                };
                if span.is_point() {
                    plot.points
                        .extend(point(0).map(|point| (String::new(), point)));
                } else {
                    plot.curves.push(Curve {
                        name: player.to_string(),
                        points: (0..=CURVE_POINTS).filter_map(point).collect(),
                    });
                }
            }
        }
        Figure::Plot(plot)
    }
}
