//! How the result of a query with `vary=` is printed, explained and drawn.

use itertools::Itertools;

use super::{ProfileFormat, Varied};
use crate::diagnostic::{counted, listed};
use crate::picture::{Curve, Figure, Plot};
use crate::query::common::reasons::reason_text;
use crate::runtime::value::{Page, Style};
use selten_math::Real;
use selten_math::polynomial::{Polynomial, Quotient};
use selten_verify::parametric::Span;

/// How many steps a drawn curve has in each regime.
const CURVE_STEPS: usize = 48;

impl<Format: ProfileFormat> Varied<Format> {
    pub(super) fn page(&self, name: &str, style: &Style) -> Page {
        let points = self.breakpoints();
        let points = Vec::from_iter(points.iter().map(|point| style.number(point)));
        let changes = match points.len() {
            0 => "no breakpoint".into(),
            1..=4 => format!("a change at {}", listed(&points, "and")),
            many => format!("{many} breakpoints"),
        };
        let from = style.number(&self.range.from);
        let to = style.number(&self.range.to);
        let promise = match self.completeness.reason() {
            Some(reason) => format!("exact; there may be more: {}", reason_text(reason)),
            None => "all of them, exact".into(),
        };
        let parameter = &self.range.parameter;
        let mut page = Page::new(format!(
            "The {} of {name} for {from} ≤ {parameter} ≤ {to}: {changes} ({promise})",
            self.plural
        ));

        let mut shown = 0;
        let mut rows = 0;
        while shown < self.regimes.len() && rows < style.rows() {
            self.print_regime(shown, &self.regimes[shown].span, style, &mut page);
            rows += self.corners(shown).count() + 3;
            shown += 1;
        }
        page.rest(shown, self.regimes.len(), "regimes");
        for (end, text) in [(&self.range.from, from), (&self.range.to, to)] {
            if !self
                .regimes
                .iter()
                .any(|regime| regime.span.contains(&end.clone().into()))
            {
                page.line(format!("{parameter} = {text} is left out, since the question has no meaning there; `at({text})` says why."));
            }
        }
        page
    }

    pub(super) fn print_regime(&self, index: usize, span: &Span, style: &Style, page: &mut Page) {
        let equilibria = Vec::from_iter(self.corners(index));
        let components = self.components(index);
        let remark = match equilibria.len() {
            0 => " none".into(),
            _ if self.is_finite(index) => String::new(),
            corners => format!(
                " infinitely many, in {} with {corners} corners",
                counted(components, "component")
            ),
        };
        let values = span.text(self.range.parameter.as_str(), |end| style.number(end));
        page.line(format!("for {values}:{remark}"));

        let shows_components = !self.is_finite(index) && components > 1;
        let mut header = vec![String::new()];
        header.extend(self.format.columns());
        header.push(format!("{}s", style.unit()));
        header.extend(shows_components.then(|| "component".into()));

        let formulas = self.formulas(span);
        let shown = equilibria.len().min(style.rows() / 2);
        let mut rows = Vec::new();
        let written = self.regimes[index].answer.len();
        for (equilibrium, number) in equilibria[..shown].iter().zip(1..) {
            let style = &Style {
                is_rounded: style.is_rounded || number > written,
                ..*style
            };
            let mut row = vec![number.to_string()];
            row.extend(self.format.describe(&equilibrium.profile, &formulas, style));
            row.push(formulas.payoffs(&equilibrium.payoffs, style));
            row.extend(shows_components.then(|| (equilibrium.component + 1).to_string()));
            rows.push(row);
        }
        if shown > 0 {
            page.table(header, rows).rest(shown, equilibria.len(), "");
        }
        if let Some(first) = self.unwritten[index].first().filter(|_| !span.is_point()) {
            let rows = match self.unwritten[index].len() {
                1 => format!("Row {} follows", written + 1),
                more => format!("Rows {} to {} follow", written + 1, written + more),
            };
            let value = style.number(&first.value);
            page.line(format!(
                "{rows} no formula in fractions; the numbers are those where {} = {value}.",
                self.range.parameter
            ));
        }
        page.gap();
    }

    /// The equation behind each breakpoint, and what changes there.
    pub(super) fn working(&self, style: &Style) -> Page {
        let mut page =
            Page::new("Where a probability reaches 0, or another action becomes as good");
        let points = self.breakpoints();
        if points.is_empty() {
            page.line("Nowhere inside the range does that change an equilibrium.");
            return page;
        }

        let shown = points.len().min(style.rows());
        let mut rows = Vec::new();
        for point in &points[..shown] {
            let equation = defining_polynomial(point).text(self.range.parameter.as_str());
            rows.push(vec![
                format!("{equation} = 0"),
                style.number(point),
                self.count_where(|span| !span.is_point() && span.high.compare(point).is_eq()),
                self.count_where(|span| span.contains(point)),
                self.count_where(|span| !span.is_point() && span.low.compare(point).is_eq()),
            ]);
        }
        let header = ["equation", "root", "equilibria below", "at", "above"];
        page.table(header.map(String::from).into(), rows)
            .rest(shown, points.len(), "breakpoints");
        page
    }

    /// How many equilibria there are in the first regime whose span is wanted.
    fn count_where(&self, is_wanted: impl Fn(&Span) -> bool) -> String {
        match self
            .regimes
            .iter()
            .position(|regime| is_wanted(&regime.span))
        {
            Some(index) if self.is_finite(index) => self.corners(index).count().to_string(),
            _ => "a continuum".into(),
        }
    }

    /// Each player's payoff in every equilibrium, against the parameter.
    pub(super) fn figure(&self, style: &Style) -> Figure {
        let mut plot = Plot {
            axes: [self.range.parameter.to_string(), style.unit().into()],
            ..Plot::default()
        };
        for point in self.breakpoints() {
            plot.marks.push((style.number(&point), point.to_f64()));
        }
        for regime in &self.regimes {
            let equilibria = regime.answer.iter();
            let payoffs = equilibria.flat_map(|own| self.players.iter().zip(&own.payoffs));
            for (player, payoff) in payoffs.unique() {
                let points = graph(payoff, &regime.span, style);
                if regime.span.is_point() {
                    plot.points
                        .extend(points.first().map(|&point| (String::new(), point)));
                } else {
                    let name = player.to_string();
                    plot.curves.push(Curve { name, points });
                }
            }
        }
        for own in self.unwritten.iter().flatten() {
            let span = Span::point(own.value.clone().into());
            let points = own
                .sample
                .payoffs
                .iter()
                .filter_map(|payoff| graph(payoff, &span, style).pop());
            plot.points
                .extend(points.map(|point| (String::new(), point)));
        }
        Figure::Plot(plot)
    }
}

/// One with whole coefficients, of which an exact number is a root.
fn defining_polynomial(number: &Real) -> Polynomial {
    match number {
        Real::Rational(x) => Polynomial::from_integers(&[-x.numerator(), x.denominator()]),
        Real::Algebraic(root) => Polynomial::from_integers(root.polynomial()),
        Real::Approximate(_) => Polynomial::ZERO,
    }
}

/// In the game's own units, at equal steps along a span.
fn graph(payoff: &Quotient, span: &Span, style: &Style) -> Vec<(f64, f64)> {
    let low = span.low.to_f64();
    let high = span.high.to_f64();
    let sign = if style.in_costs { -1.0 } else { 1.0 };
    let mut points = Vec::new();
    for step in 0..=CURVE_STEPS {
        let x = low + (high - low) * step as f64 / CURVE_STEPS as f64;
        let y = sign * payoff.numerator().at_f64(x) / payoff.denominator().at_f64(x);
        if y.is_finite() {
            points.push((x, y));
        }
    }
    points
}
