//! `anarchy`: the totals of the worst and the best equilibrium, against the best total of all.

use std::sync::Arc;

use selten_math::algebraic::value_at;
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Error, Rational, Real, Result};

use super::totals;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::phrase::header;
use crate::runtime::call::Call;
use crate::runtime::eval::Kind;
use crate::runtime::value::{Page, Record, Style};

type Describe = Box<dyn Fn(&Style) -> String + Send + Sync>;

/// A way to play, with the sum of everyone's payoffs.
pub struct Total {
    pub welfare: Real,
    pub text: Describe,
}

impl Total {
    fn in_units(&self, in_costs: bool) -> Real {
        if in_costs {
            self.welfare.negated()
        } else {
            self.welfare.clone()
        }
    }
}

pub struct Totals {
    pub equilibria: Vec<Total>,
    pub optimum: Total,
    /// Why some total may have been overlooked.
    pub doubt: Option<String>,
    pub method: &'static str,
}

impl Totals {
    /// The places of the first worst equilibrium and of the first best.
    fn extremes(&self) -> Option<(usize, usize)> {
        let welfares = self
            .equilibria
            .iter()
            .map(|total| &total.welfare)
            .enumerate();
        let (worst, _) = welfares.clone().min_by(|a, b| a.1.compare(b.1))?;
        let (best, _) = welfares.rev().max_by(|a, b| a.1.compare(b.1))?;
        Some((worst, best))
    }
}

pub fn answer(call: &Call) -> SourceResult<Record> {
    record(call, totals::find(call)?)
}

pub fn record(call: &Call, totals: Totals) -> SourceResult<Record> {
    let name = call.game()?.name().to_string();
    let in_costs = call.game()?.in_costs();
    let Some((worst, best)) = totals.extremes() else {
        // A search that was stopped says nothing of whether there is one.
        call.control().check()?;
        if let Some(doubt) = totals.doubt {
            return Err(Error::Failed(format!("no equilibrium was found: {doubt}")).into());
        }
        let message = format!("{name} has no pure equilibrium, and so no pure price of anarchy");
        let error = Diagnostic::new(message);
        return Err(match call.game()?.kind(&call.cx)? {
            Kind::Continuous => error,
            _ => error.help("without `pure`, the mixed equilibria count too"),
        });
    };

    let prices = Arc::new(Prices {
        anarchy: Price::new(call, &totals.equilibria[worst], &totals.optimum, "worst")?,
        stability: Price::new(call, &totals.equilibria[best], &totals.optimum, "best")?,
        name,
        in_costs,
        kind: if call.has("pure") { "pure " } else { "" },
        totals,
        worst,
        best,
    });
    let explained = prices.clone();
    Ok(prices
        .fields()
        .explained(move |_, style| Ok(explained.working(style)))
        .printed(move |_, style| Ok(prices.page(style))))
}

/// The larger of two totals over the smaller.
enum Price {
    Ratio {
        top: Real,
        bottom: Real,
        value: Real,
    },
    /// Why there is none.
    Undefined(String),
}

impl Price {
    /// `which` says whether the equilibrium is the worst or the best.
    fn new(call: &Call, equilibrium: &Total, optimum: &Total, which: &str) -> SourceResult<Price> {
        let in_costs = call.game()?.in_costs();
        let equilibrium = equilibrium.in_units(in_costs);
        let optimum = optimum.in_units(in_costs);
        let (top, bottom) = if in_costs {
            (equilibrium, optimum)
        } else {
            (optimum, equilibrium)
        };
        if bottom.compare(&Rational::ZERO.into()).is_gt() {
            let value = quotient(&top, &bottom, call.control())?;
            return Ok(Price::Ratio { top, bottom, value });
        }

        let what = if in_costs {
            "cost of the optimum".into()
        } else {
            format!("payoff of the {which} equilibrium")
        };
        let amount = Style::default().number(&bottom);
        Ok(Price::Undefined(format!(
            "the total {what} is {amount}, which is not positive"
        )))
    }

    fn is_exact(&self) -> bool {
        match self {
            Price::Ratio { value, .. } => value.is_exact(),
            Price::Undefined(_) => true,
        }
    }

    fn working(&self, style: &Style) -> String {
        match self {
            Price::Ratio { top, bottom, value } => {
                format!(
                    "{} ÷ {} = {}",
                    style.number(top),
                    style.number(bottom),
                    style.number(value)
                )
            }
            Price::Undefined(reason) => format!("none, since {reason}"),
        }
    }
}

/// Both are positive.
fn quotient(top: &Real, bottom: &Real, control: &Control) -> Result<Real> {
    // With one side rational, it is a rational function of the other.
    let x = Polynomial::variable();
    let exact = if let Some(bottom) = bottom.as_rational() {
        value_at(
            &Quotient::new(x, Polynomial::constant(bottom.clone())),
            top,
            control,
        )?
    } else if let Some(top) = top.as_rational() {
        value_at(
            &Quotient::new(Polynomial::constant(top.clone()), x),
            bottom,
            control,
        )?
    } else if top.is_exact() && bottom.is_exact() && top.compare(bottom).is_eq() {
        Some(Rational::ONE.into())
    } else {
        None
    };
    Ok(exact.unwrap_or_else(|| (top.to_f64() / bottom.to_f64()).into()))
}

struct Prices {
    name: String,
    in_costs: bool,
    /// `pure `, or nothing.
    kind: &'static str,
    totals: Totals,
    /// Places among the equilibria.
    worst: usize,
    best: usize,
    anarchy: Price,
    stability: Price,
}

impl Prices {
    /// The worst equilibrium, the best one, and the optimum.
    fn compared(&self) -> [&Total; 3] {
        let Totals {
            equilibria,
            optimum,
            ..
        } = &self.totals;
        [&equilibria[self.worst], &equilibria[self.best], optimum]
    }

    fn is_exact(&self) -> bool {
        self.anarchy.is_exact()
            && self.stability.is_exact()
            && self.compared().iter().all(|total| total.welfare.is_exact())
    }

    fn unit(&self) -> &'static str {
        if self.in_costs { "cost" } else { "payoff" }
    }

    fn fields(&self) -> Record {
        // A price that is undefined is an error only for whoever reads it.
        let mut record = Record::new();
        for (field, price) in [("ratio", &self.anarchy), ("stability", &self.stability)] {
            record = match price {
                Price::Ratio { value, .. } => record.with(field, value.clone()),
                Price::Undefined(reason) => {
                    let message = format!("there is no `{field}` for {}: {reason}", self.name);
                    let error = Diagnostic::new(message)
                        .help("`worst`, `best` and `optimum` give the totals");
                    record
                        .lazy(field, move |_| Err(error.clone()))
                        .on_request(field)
                }
            };
        }

        let [worst, best, optimum] = self.compared();
        record
            .with("worst", worst.in_units(self.in_costs))
            .with("best", best.in_units(self.in_costs))
            .with("optimum", optimum.in_units(self.in_costs))
            .with("complete", self.totals.doubt.is_none())
            .with("exact", self.is_exact())
            .with("method", self.totals.method)
    }

    fn working(&self, style: &Style) -> Page {
        let mut page = Page::new("How the prices are found");
        page.line(format!(
            "Add up the players' {}s in each {}equilibrium, and in each outcome. The larger total is divided by the smaller.",
            self.unit(),
            self.kind
        ));
        page.line(format!(
            "  The price of anarchy, from the worst equilibrium: {}",
            self.anarchy.working(style)
        ));
        page.line(format!(
            "  The price of stability, from the best equilibrium: {}",
            self.stability.working(style)
        ));
        page
    }

    fn heading(&self, style: &Style) -> String {
        let Prices { name, kind, .. } = self;
        let accuracy = if self.is_exact() && !style.is_rounded {
            "exact"
        } else {
            "approximate"
        };
        let doubt = match &self.totals.doubt {
            Some(doubt) => format!("; not proved: {doubt}"),
            None => String::new(),
        };
        match &self.anarchy {
            Price::Ratio { value, .. } => {
                let value = style.number(value);
                format!("The {kind}price of anarchy of {name} is {value} ({accuracy}{doubt})")
            }
            Price::Undefined(reason) => {
                format!("{name} has no {kind}price of anarchy: {reason} ({accuracy}{doubt})")
            }
        }
    }

    fn page(&self, style: &Style) -> Page {
        let mut page = Page::new(self.heading(style));
        let titles = ["worst equilibrium", "best equilibrium", "optimum"];
        let mut rows = Vec::new();
        for (title, total) in titles.into_iter().zip(self.compared()) {
            let amount = style.number(total.in_units(self.in_costs));
            rows.push(vec![title.into(), amount, (total.text)(style)]);
        }
        page.table(
            header(["", &format!("total {}", self.unit()), "play"]),
            rows,
        );

        if let Price::Ratio { value, .. } = &self.stability {
            page.gap().line(format!(
                "The price of stability is {}.",
                style.number(value)
            ));
        }
        page
    }
}
