//! The result of any query with `vary=`: its breakpoints, its regimes, and `at`.

use std::sync::Arc;

use itertools::Itertools;

use super::{Formulas, Range};
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_math::{Rational, Real};
use selten_solve::parametric::breakpoints;
use selten_solve::set::Completeness;
use selten_verify::parametric::{CheckedRegime, Equilibrium, Span};

/// How the profiles of one kind of game are shown.
pub trait ProfileFormat: Send + Sync + 'static {
    type Profile: Send + Sync;

    fn columns(&self) -> Vec<String>;

    /// One text for each column.
    fn describe(&self, profile: &Self::Profile, formulas: &Formulas, style: &Style) -> Vec<String>;

    /// `strategies`, and any other fields.
    fn fields(&self, profile: &Self::Profile, formulas: &Formulas) -> Record;
}

/// What is solved for every value.
pub struct Varied<Format: ProfileFormat> {
    pub range: Range,
    /// `"Nash equilibria"`.
    pub plural: String,
    pub players: Arc<[Label]>,
    pub format: Format,
    pub regimes: Vec<CheckedRegime<Format::Profile>>,
    /// By regime.
    pub unwritten: Vec<Vec<Unwritten<Format::Profile>>>,
    pub completeness: Completeness,
}

/// An equilibrium that follows no formula in fractions. Its numbers are functions that solve the game again.
pub struct Unwritten<Profile> {
    /// Rounded, at `value`.
    pub sample: Equilibrium<Profile>,
    pub value: Rational,
    pub fields: Record,
    pub payoffs: Vec<Value>,
}

impl<Format: ProfileFormat> Varied<Format> {
    /// A complete answer in formulas.
    pub fn new(
        call: &Call,
        range: Range,
        plural: String,
        format: Format,
        regimes: Vec<CheckedRegime<Format::Profile>>,
    ) -> SourceResult<Self> {
        Ok(Varied {
            range,
            plural,
            players: call.players()?,
            format,
            unwritten: regimes.iter().map(|_| Vec::new()).collect(),
            regimes,
            completeness: Completeness::Complete,
        })
    }

    /// Those of a regime, with the unwritten ones last.
    pub(super) fn corners(
        &self,
        index: usize,
    ) -> impl Iterator<Item = &Equilibrium<Format::Profile>> {
        self.regimes[index]
            .answer
            .iter()
            .chain(self.unwritten[index].iter().map(|own| &own.sample))
    }

    pub(super) fn components(&self, index: usize) -> usize {
        self.corners(index)
            .map(|own| own.component + 1)
            .max()
            .unwrap_or(0)
    }

    /// Whether each component is a single equilibrium.
    pub(super) fn is_finite(&self, index: usize) -> bool {
        self.components(index) == self.corners(index).count()
    }

    /// The inner values at which one regime gives way to the next.
    pub(super) fn breakpoints(&self) -> Vec<Real> {
        breakpoints(&self.regimes)
    }
    pub fn record(self, call: &Call) -> SourceResult<Record> {
        let name = super::symbolic::bare_name(call.game()?).to_string();
        let varied = Arc::new(self);
        let [listed, asked, printed, explained, drawn] = [(); 5].map(|()| varied.clone());
        let call = call.clone();
        let at = Value::function("at".to_string(), 1, move |cx, arguments| {
            Ok(asked.at(cx, &call, &arguments[0])?.into())
        });
        Ok(Record::new()
            .with("breakpoints", Value::list(varied.breakpoints()))
            .lazy("regimes", move |_| {
                let regimes = listed.regimes.iter().enumerate();
                Ok(Value::list(regimes.map(|(index, own)| {
                    listed.regime(index, own.span.clone())
                })))
            })
            .with("at", at)
            .on_request("at")
            .with("complete", varied.completeness.is_complete())
            .with("exact", true)
            .with("method", "parametric")
            .printed(move |_, style| Ok(printed.page(&name, style)))
            .explained(move |_, style| Ok(explained.working(style)))
            .drawn(move |_, style| Ok(drawn.figure(style))))
    }

    pub(super) fn formulas<'a>(&self, span: &'a Span) -> Formulas<'a> {
        Formulas {
            parameter: self.range.parameter.clone(),
            span,
        }
    }

    /// The result at one value of the parameter.
    fn at(self: &Arc<Self>, cx: &Context, call: &Call, value: &Value) -> SourceResult<Record> {
        // The ordinary solvers would round an irrational value, and so miss the ties that make it a breakpoint.
        let number = value.real()?;
        if let Real::Algebraic(_) = number
            && let Some(index) = self
                .regimes
                .iter()
                .position(|own| own.span.contains(&number))
        {
            return Ok(self.regime(index, Span::point(number)));
        }
        let argument = (Some(self.range.parameter.clone()), value.clone());
        let fixed = call.game()?.with_arguments(cx, &[argument])?;
        call.again(&cx.timed(), fixed, &["vary", "from", "to"])
            .answer()
    }

    /// One of the regimes, on all or part of its span.
    fn regime(self: &Arc<Self>, index: usize, span: Span) -> Record {
        let equilibria = &self.regimes[index].answer;
        let formulas = self.formulas(&span);
        let mut entries = Vec::new();
        let mut payoffs = Vec::new();
        for equilibrium in equilibria {
            let paid = equilibrium.payoffs.iter().map(|paid| formulas.value(paid));
            let paid = Value::by_player(&self.players, paid);
            let entry = self.format.fields(&equilibrium.profile, &formulas);
            entries.push(
                entry
                    .with("payoffs", &paid)
                    .with("component", equilibrium.component + 1),
            );
            payoffs.push(paid);
        }
        for own in &self.unwritten[index] {
            let paid = Value::by_player(&self.players, &own.payoffs);
            entries.push(
                own.fields
                    .clone()
                    .with("payoffs", &paid)
                    .with("component", own.sample.component + 1),
            );
            payoffs.push(paid);
        }

        let varied = self.clone();
        Record::new()
            .with("from", &span.low)
            .with("to", &span.high)
            .with("includes_from", span.includes_low)
            .with("includes_to", span.includes_high)
            .with("equilibria", Value::list(entries))
            .with("count", self.corners(index).count())
            .with("finite", self.is_finite(index))
            .with("components", self.components(index))
            .with("payoffs", Value::list(payoffs.into_iter().unique()))
            .with("complete", self.completeness.is_complete())
            .with("exact", true)
            .printed(move |_, style| {
                let mut page = Page::default();
                varied.print_regime(index, &span, style, &mut page);
                Ok(page)
            })
    }
}
