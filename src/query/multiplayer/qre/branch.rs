//! `qre`: a point of the logit branch, or the whole of it.

use super::blocks::Blocks;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::picture::{Curve, Figure, Plot, require_legible};
use crate::query::common::phrase::header;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_math::Control;
use selten_solve::multiplayer::quantal::{self, End, distance};
use selten_verify::Checked;
use selten_verify::logit::{Equilibrium, LogitPoint};
use std::sync::Arc;

/// `--json` writes the branch if it has at most this many numbers.
const WRITTEN: usize = 20_000;

/// The logit branch, as far as it was followed.
struct Branch {
    name: String,
    blocks: Blocks,
    /// From λ = 0.
    points: Vec<Checked<LogitPoint>>,
    /// The λ that was asked for.
    lambda: Option<Value>,
    answer: Checked<Equilibrium>,
    end: End,
}

pub fn answer(call: &Call) -> SourceResult<Record> {
    let branch = Arc::new(Branch::trace(call)?);
    let is_whole = branch.lambda.is_none();
    if !is_whole && matches!(branch.end, End::Heading | End::Lost) {
        return Err(branch.out_of_reach().at(call.span_of("lambda")));
    }

    let players = call.players()?;
    let followed = branch.clone();
    let mut record = branch
        .blocks
        .fields(call, &branch.answer)?
        .lazy("branch", move |cx| followed.point_records(cx))
        .with("exact", false)
        .with("method", "logit");

    // A limit that is not known is an error only for whoever reads it.
    if branch.end == End::Lost {
        let lost = branch.clone();
        record = record
            .lazy("limit", move |_| Err(lost.out_of_reach()))
            .on_request("limit");
    } else if is_whole {
        record = record.with("limit", branch.blocks.profile(&branch.answer.profile)?);
    }
    if is_whole {
        record = record.with("converged", branch.end == End::Limit);
    }
    let numbers = branch.points.len() * branch.answer.profile.len().max(players.len());
    if !is_whole || numbers > WRITTEN {
        record = record.on_request("branch");
    }

    let explained = branch.clone();
    let drawn = branch.clone();
    Ok(record
        .printed(move |_, style| branch.page(style))
        .explained(move |cx, style| explained.working(&cx.control, style))
        .drawn(move |_, _| drawn.figure()))
}

impl Branch {
    fn trace(call: &Call) -> SourceResult<Branch> {
        let lambda = super::read_lambda(call)?;
        let blocks = Blocks::of(call)?;
        let found = blocks.solve(call.control(), |equations| {
            let goal = lambda.map_or(f64::INFINITY, |lambda| equations.scaled(&lambda));
            quantal::trace(
                equations.values,
                &mut equations.checker,
                goal,
                call.control(),
            )
        })?;
        Ok(Branch {
            name: call.game()?.name().into(),
            blocks,
            points: found.points,
            lambda: call.option("lambda").cloned(),
            answer: found.answer,
            end: found.end,
        })
    }

    fn point_records(&self, cx: &Context) -> SourceResult<Value> {
        let mut records = Vec::new();
        for point in &self.points {
            cx.tick()?;
            let strategies = self.blocks.profile(&point.profile)?;
            records.push(
                Record::new()
                    .with("lambda", point.lambda)
                    .with("strategies", strategies),
            );
        }
        Ok(Value::list(records))
    }

    /// The last point that was followed.
    fn reached(&self) -> &LogitPoint {
        &self.points[self.points.len() - 1]
    }

    fn out_of_reach(&self) -> Diagnostic {
        let reached = Style::default().number(self.reached().lambda);
        Diagnostic::new(format!(
            "floating point cannot follow the logit branch of {} past λ = {reached}",
            self.name
        ))
        .help("`equilibria one` finds a Nash equilibrium by other means")
    }

    fn heading(&self, style: &Style) -> String {
        let name = &self.name;
        let lambda = match (&self.lambda, self.end) {
            (Some(lambda), _) => lambda.clone(),
            (None, End::Lost) => self.reached().lambda.into(),
            (None, end) => {
                let verb = if end == End::Heading {
                    "heads for"
                } else {
                    "ends at"
                };
                return format!(
                    "The logit branch of {name} {verb} this Nash equilibrium (approximate)"
                );
            }
        };
        let lambda = style.number(lambda);
        format!("The logit equilibrium of {name} at λ = {lambda} (approximate)")
    }

    /// How the answer falls short of what was asked.
    fn caveat(&self, style: &Style) -> Option<String> {
        let LogitPoint {
            lambda, profile, ..
        } = self.reached();
        match self.end {
            End::Goal => None,
            End::Limit if self.lambda.is_none() => None,
            End::Limit => {
                Some("The branch has settled long before this λ, so this is its limit, a Nash equilibrium.".into())
            }
            End::Heading => Some(format!(
                "It may end at another: floating point gives out at λ = {}, with a probability still {} away.",
                style.number(*lambda),
                style.number(distance(profile, &self.answer.profile))
            )),
            End::Lost => Some("Floating point cannot follow the branch any further, so its limit is not known.".into()),
        }
    }

    fn page(&self, style: &Style) -> SourceResult<Page> {
        const MOST_COLUMNS: usize = 8;
        let mut page = Page::new(self.heading(style));
        self.blocks.print(&mut page, &self.answer, style)?;
        if let Some(caveat) = self.caveat(style) {
            page.gap().line(caveat);
        }

        if self.lambda.is_none() && (style.in_full || self.answer.profile.len() <= MOST_COLUMNS) {
            let mut titles = header(["λ"]);
            titles.extend(self.blocks.names());
            let points = self.milestones(style).into_iter();
            page.gap().line("On the way there:").gap();
            page.table(titles, points.map(|point| point_row(point, style)));
        }
        Ok(page)
    }

    /// Points between which play changes about equally.
    fn milestones(&self, style: &Style) -> Vec<&LogitPoint> {
        const MILESTONES: f64 = 8.0;
        let moving = &self.points[..self.moving_count()];
        let mut changes = Vec::new();
        for pair in moving.windows(2) {
            let probabilities = pair[0].profile.iter().zip(&pair[1].profile);
            changes.push(probabilities.map(|(a, b)| (a - b).abs()).sum::<f64>());
        }

        // A point is shown once play has made its share of the whole change since the last.
        let apart = changes.iter().sum::<f64>() / MILESTONES;
        let mut since = 0.0;
        let mut shown = vec![&*moving[0]];
        for (point, change) in moving[1..].iter().zip(changes) {
            since += change;
            if style.in_full || since >= apart {
                shown.push(point);
                since = 0.0;
            }
        }
        shown
    }

    /// How many points it takes to come close to the end for good.
    fn moving_count(&self) -> usize {
        const CLOSE: f64 = 5e-3;
        let end = &self.answer.profile;
        let last_far = self
            .points
            .iter()
            .rposition(|point| distance(&point.profile, end) > CLOSE);
        last_far.map_or(1, |last| last + 2).min(self.points.len())
    }

    fn working(&self, control: &Control, style: &Style) -> SourceResult<Page> {
        let steps = self.points.len() - 1;
        let how = format!(
            "At λ = 0 play is uniform. From there, {steps} steps follow the solution as λ grows."
        );
        self.blocks
            .working(&how, &self.answer.profile, control, style)
    }

    fn figure(&self) -> SourceResult<Figure> {
        const MOST_CURVES: usize = 12;
        const FEWEST_POINTS: usize = 8;

        // The long tail on which nothing changes is cut off.
        let mut points = &self.points[..];
        if self.lambda.is_none() {
            points = &points[..self.moving_count().max(FEWEST_POINTS).min(points.len())];
        }

        // A player with two actions needs only one curve.
        let names = self.blocks.names();
        let mut curves = Vec::new();
        let mut first = 0;
        for size in self.blocks.sizes() {
            let drawn = if size > 2 { size } else { size - 1 };
            for (place, name) in names.iter().enumerate().skip(first).take(drawn) {
                let points = points
                    .iter()
                    .map(|point| (point.lambda, point.profile[place]));
                curves.push(Curve {
                    name: name.clone(),
                    points: points.collect(),
                });
            }
            first += size;
        }
        require_legible(curves.len(), MOST_CURVES, "curves")?;
        Ok(Figure::Plot(Plot {
            axes: ["λ".into(), "probability".into()],
            curves,
            ..Plot::default()
        }))
    }
}

/// λ and the probabilities, as plain decimals.
fn point_row(point: &LogitPoint, style: &Style) -> Vec<String> {
    let plain = Style {
        digits: None,
        ..*style
    };
    let mut row = vec![plain.number(point.lambda).replace('≈', "")];
    let digits = style.digits.unwrap_or(4);
    row.extend(point.profile.iter().map(|odds| format!("{odds:.digits$}")));
    row
}
