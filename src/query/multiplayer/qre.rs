//! `qre`: a point of the logit branch, or the whole of it.

use std::sync::Arc;

use super::strategic::StrategicGame;
use super::working;
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::picture::{Curve, Figure, Plot, require_legible};
use crate::query::common::profile::profile_value;
use crate::runtime::call::Call;
use crate::runtime::eval::distribution;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_math::{Control, Rational};
use selten_solve::multiplayer::logit::Values;
use selten_solve::multiplayer::quantal::{self, End, distance};
use selten_solve::multiplayer::{Averages, Tensors, by_player, inexact};
use selten_verify::Checked;
use selten_verify::logit::{Checker, Equilibrium, LogitPoint, Situations};

/// `--json` writes the branch if it has at most this many numbers.
const WRITTEN: usize = 20_000;

struct Trace {
    name: String,
    form: StrategicGame,
    sizes: Vec<usize>,
    /// From λ = 0.
    points: Vec<Checked<LogitPoint>>,
    /// The λ that was asked for.
    lambda: Option<Value>,
    answer: Checked<Equilibrium>,
    end: End,
}

pub fn answer(call: &Call) -> SourceResult<Record> {
    let lambda = call.read("lambda", Value::rounded)?;
    if lambda.as_ref().is_some_and(Rational::is_negative) {
        bail!(call.span_of("lambda") => "`lambda` cannot be negative: at 0, every action is equally likely");
    }
    let control = call.control();
    let form = StrategicGame::of(call)?;
    let table;
    let (game, found): (&dyn Situations, _) = if let StrategicGame::Family(game) = &form {
        let averages = Averages::new(game, control)?;
        (
            &**game,
            follow(&**game, &averages, &averages.scale, lambda, control)?,
        )
    } else {
        table = call.game()?.table(&call.cx)?;
        let (tensors, scale) = Tensors::scaled_together(&table, control)?;
        (&*table, follow(&*table, &tensors, &scale, lambda, control)?)
    };
    let sizes = game.block_sizes();
    let by_block = found.answer.payoffs.clone();
    if by_block.iter().any(|own| !own.is_finite()) {
        bail!(
            "the payoffs of {} are too large for floating point",
            call.game()?.name()
        );
    }
    let payoffs: Vec<f64> = by_block
        .into_iter()
        .cycle()
        .take(game.player_count())
        .collect();
    let trace = Arc::new(Trace {
        name: call.game()?.name().into(),
        form,
        sizes,
        points: found.points,
        lambda: call.option("lambda").cloned(),
        answer: found.answer,
        end: found.end,
    });
    if trace.lambda.is_some() && matches!(trace.end, End::Heading | End::Lost) {
        return Err(trace.out_of_reach().at(call.span_of("lambda")));
    }

    let followed = trace.clone();
    let mut record = Record::new()
        .with("strategies", trace.profile(&trace.answer.profile))
        .with("payoffs", Value::by_player(&call.players()?, &payoffs))
        .lazy("branch", move |cx| {
            let mut points = Vec::new();
            for point in &followed.points {
                cx.tick()?;
                let strategies = followed.profile(&point.profile);
                points.push(
                    Record::new()
                        .with("lambda", point.lambda)
                        .with("strategies", strategies),
                );
            }
            Ok(Value::list(points))
        })
        .with("exact", false)
        .with("method", "logit");
    if trace.end == End::Lost {
        let lost = trace.clone();
        record = record
            .lazy("limit", move |_| Err(lost.out_of_reach()))
            .on_request("limit");
    } else if trace.lambda.is_none() {
        record = record.with("limit", trace.profile(&trace.answer.profile));
    }
    if trace.lambda.is_none() {
        record = record.with("converged", trace.end == End::Limit);
    }
    if trace.lambda.is_some()
        || trace.points.len() * trace.answer.profile.len().max(payoffs.len()) > WRITTEN
    {
        record = record.on_request("branch");
    }
    let explained = trace.clone();
    let drawn = trace.clone();
    Ok(record
        .printed(move |_, style| Ok(trace.page(&payoffs, style)))
        .explained(move |cx, style| explained.working(&cx.control, style))
        .drawn(move |_, _| drawn.figure()))
}

/// `values` are the game's payoffs over `scale`. λ is in the units of the game.
fn follow(
    game: &dyn Situations,
    values: &dyn Values,
    scale: &Rational,
    lambda: Option<Rational>,
    control: &Control,
) -> SourceResult<quantal::Trace> {
    let goal = lambda.map_or(f64::INFINITY, |lambda| (lambda * scale).to_f64());
    let mut checker = Checker::new(game, scale.clone());
    Ok(quantal::trace(values, &mut checker, goal, control)?)
}

impl Trace {
    /// By block. A family has only one.
    fn mixes(&self, flat: &[f64]) -> Vec<Vec<Value>> {
        by_player(
            &self.sizes,
            &inexact(flat)
                .into_iter()
                .map(Value::from)
                .collect::<Vec<_>>(),
        )
    }

    fn profile(&self, flat: &[f64]) -> Value {
        let mixes = self.mixes(flat);
        profile_value(self.form.choices(), &|player, _| {
            mixes[player % mixes.len()].clone()
        })
    }

    /// By player.
    fn rounded(&self) -> SourceResult<Vec<Vec<Rational>>> {
        let mixes = self
            .mixes(&self.answer.profile)
            .iter()
            .map(|mix| distribution::rounded(mix.iter()))
            .collect::<SourceResult<Vec<_>>>()?;
        Ok(mixes
            .into_iter()
            .cycle()
            .take(self.form.players().len())
            .collect())
    }

    fn whose(&self, block: usize) -> String {
        let members: Vec<usize> = (block..self.form.players().len())
            .step_by(self.sizes.len())
            .collect();
        self.form.names(&members)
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
        let at = |lambda: Value| {
            format!(
                "The logit equilibrium of {name} at λ = {} (approximate)",
                style.number(lambda)
            )
        };
        match (&self.lambda, self.end) {
            (Some(lambda), _) => at(lambda.clone()),
            (None, End::Lost) => at(self.reached().lambda.into()),
            (None, End::Heading) => {
                format!("The logit branch of {name} heads for this Nash equilibrium (approximate)")
            }
            (None, _) => {
                format!("The logit branch of {name} ends at this Nash equilibrium (approximate)")
            }
        }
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

    fn page(&self, payoffs: &[f64], style: &Style) -> Page {
        const MOST_COLUMNS: usize = 8;
        let mut page = Page::new(self.heading(style));
        let row = |(block, mix): (usize, Vec<Value>)| {
            vec![
                self.whose(block),
                style.mix(self.form.actions(block), mix),
                style.payoff(payoffs[block]),
            ]
        };
        page.table(
            vec![String::new(), "plays".into(), style.unit().into()],
            self.mixes(&self.answer.profile)
                .into_iter()
                .enumerate()
                .map(row),
        );
        if let Some(caveat) = self.caveat(style) {
            page.gap().line(caveat);
        }
        if self.lambda.is_none() && (style.in_full || self.answer.profile.len() <= MOST_COLUMNS) {
            let row = |LogitPoint {
                           lambda, profile, ..
                       }: &LogitPoint| {
                let odds = profile
                    .iter()
                    .map(|odds| format!("{odds:.*}", style.digits.unwrap_or(4)));
                [Style {
                    digits: None,
                    ..*style
                }
                .number(lambda)
                .replace('≈', "")]
                .into_iter()
                .chain(odds)
                .collect()
            };
            page.gap().line("On the way there:").gap();
            page.table(
                ["λ".into()].into_iter().chain(self.names()).collect(),
                self.milestones(style).into_iter().map(row),
            );
        }
        page
    }

    /// Points between which play changes about equally.
    fn milestones(&self, style: &Style) -> Vec<&LogitPoint> {
        const MILESTONES: f64 = 8.0;
        let change = |pair: &[Checked<LogitPoint>]| {
            pair[0]
                .profile
                .iter()
                .zip(&pair[1].profile)
                .map(|(a, b)| (a - b).abs())
                .sum::<f64>()
        };
        let moving = &self.points[..self.settled()];
        let apart = moving.windows(2).map(change).sum::<f64>() / MILESTONES;
        let mut since = 0.0;
        let mut shown = vec![&*moving[0]];
        for pair in moving.windows(2) {
            since += change(pair);
            if style.in_full || since >= apart {
                shown.push(&pair[1]);
                since = 0.0;
            }
        }
        shown
    }

    /// How many points it takes to come close to the end for good.
    fn settled(&self) -> usize {
        let far =
            |point: &Checked<LogitPoint>| distance(&point.profile, &self.answer.profile) > 5e-3;
        self.points
            .iter()
            .rposition(far)
            .map_or(1, |last| last + 2)
            .min(self.points.len())
    }

    fn names(&self) -> Vec<String> {
        let owner = |block: usize| {
            if self.sizes.len() == 1 {
                String::new()
            } else {
                format!("{}: ", self.form.players()[block])
            }
        };
        (0..self.sizes.len())
            .flat_map(|block| {
                self.form
                    .actions(block)
                    .iter()
                    .map(move |action| format!("{}{action}", owner(block)))
            })
            .collect()
    }

    fn working(&self, control: &Control, style: &Style) -> SourceResult<Page> {
        let mut page = Page::new("How the logit equilibrium is found");
        let mixes = self.rounded()?;
        let sign = if style.in_costs { "−" } else { "" };
        page.line(format!(
            "Each action is played in proportion to exp({sign}λ × its expected {}).",
            style.unit()
        ));
        page.line(format!(
            "At λ = 0 play is uniform. From there, {} steps follow the solution as λ grows.",
            self.points.len() - 1
        ));
        page.gap().line(format!(
            "At the end, the {} of each action is:",
            style.unit()
        ));
        let (by_group, group_of) = self.form.action_values(&mixes, false, control)?;
        working::values(
            &mut page,
            &self.form,
            &mixes,
            (&by_group, &group_of),
            &Style {
                is_rounded: true,
                ..*style
            },
        );
        Ok(page)
    }

    /// A player with two actions needs only one curve.
    fn figure(&self) -> SourceResult<Figure> {
        const MOST_CURVES: usize = 12;
        let is_drawn = self
            .sizes
            .iter()
            .flat_map(|&size| (0..size).map(move |action| size > 2 || action + 1 < size));
        let points = &self.points[..if self.lambda.is_some() {
            self.points.len()
        } else {
            self.settled().max(8).min(self.points.len())
        }];
        let curve = |(place, name): (usize, String)| Curve {
            name,
            points: points
                .iter()
                .map(|point| (point.lambda, point.profile[place]))
                .collect(),
        };
        let curves: Vec<Curve> = self
            .names()
            .into_iter()
            .enumerate()
            .zip(is_drawn)
            .filter(|own| own.1)
            .map(|own| curve(own.0))
            .collect();
        require_legible(curves.len(), MOST_CURVES, "curves")?;
        Ok(Figure::Plot(Plot {
            axes: ["λ".into(), "probability".into()],
            curves,
            ..Plot::default()
        }))
    }
}
