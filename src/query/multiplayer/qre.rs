//! `qre`: a point of the logit branch, or the whole of it.

use std::sync::Arc;

use super::arena::Arena;
use super::working;
use crate::bail;
use crate::diagnostic::Outcome;
use crate::eval::distribution;
use crate::game::Table;
use crate::math::{Control, Rational};
use crate::picture::{Curve, Figure, Plot, require_legible};
use crate::query::{Call, profile_value};
use crate::solve::multiplayer::counts::Averages;
use crate::solve::multiplayer::logit::{Branch, Logit, Values};
use crate::solve::multiplayer::{Tensors, by_player, inexact};
use crate::value::{Page, Record, Style, Value};

/// With payoffs scaled to 1, a larger λ cannot be told from the limit in floating point.
const AS_GOOD_AS_LIMIT: f64 = 1e11;
/// `--json` writes the branch if it has at most this many numbers.
const WRITTEN: usize = 20_000;

struct Trace {
    name: String,
    arena: Arena,
    sizes: Vec<usize>,
    /// λ and the flat profile, from λ = 0.
    points: Vec<(f64, Vec<f64>)>,
    lambda: Option<Value>,
    end: Vec<f64>,
}

pub fn answer(call: &Call) -> Outcome<Record> {
    let (lambda, control) = (call.read("lambda", Value::rounded)?, call.control());
    if lambda.as_ref().is_some_and(Rational::is_negative) {
        bail!(call.span_of("lambda") => "`lambda` cannot be negative: at 0, every action is equally likely");
    }
    let arena = Arena::of(call)?;
    let (values, scale): (Box<dyn Values>, Rational) = match &arena {
        Arena::Family(game) => {
            Averages::new(game, control).map(|own| (own.scale.clone(), own)).map(|own| (Box::new(own.1) as _, own.0))?
        }
        _ => Tensors::scaled_together(&*call.game()?.table(&call.cx)?, control)
            .map(|own| (Box::new(own.0) as _, own.1))?,
    };
    let logit = Logit::new(&*values);
    let (mut branch, mut points) = (logit.branch()?, Vec::new());
    let unscaled = |lambda: f64| Rational::from_f64(lambda).map_or(0.0, |own| (own / &scale).to_f64().min(f64::MAX));
    let mut visit = |branch: &Branch| points.push((unscaled(branch.lambda()), branch.probabilities()));
    visit(&branch);
    let end = match lambda.map(|own| (own * &scale).to_f64()).filter(|&goal| goal < AS_GOOD_AS_LIMIT) {
        Some(goal) => {
            while branch.lambda() < goal {
                let reached = branch.step_towards(goal, control)?;
                visit(&branch);
                if reached {
                    break;
                }
            }
            branch.probabilities()
        }
        None => branch.limit(&mut visit, control)?,
    };
    let (name, sizes) = (call.game()?.name().into(), values.sizes().to_vec());
    let trace = Arc::new(Trace { name, arena, sizes, points, lambda: call.option("lambda").cloned(), end });
    let payoffs = trace.payoffs(control)?;
    let (followed, printed, explained, drawn) = (trace.clone(), trace.clone(), trace.clone(), trace.clone());
    let mut record = Record::new()
        .with("strategies", trace.profile(&trace.end))
        .with("payoffs", Value::by_player(&call.players()?, &payoffs))
        .lazy("branch", move |cx| {
            let point = |(lambda, flat): &(f64, Vec<f64>)| {
                cx.tick().map(|()| Record::new().with("lambda", lambda).with("strategies", followed.profile(flat)))
            };
            followed.points.iter().map(point).collect::<Outcome<Vec<_>>>().map(Value::list)
        })
        .with("exact", false)
        .with("method", "logit");
    if trace.lambda.is_none() {
        record = record.with("limit", trace.profile(&trace.end));
    }
    if trace.lambda.is_some() || trace.points.len() * trace.end.len().max(payoffs.len()) > WRITTEN {
        record = record.on_request("branch");
    }
    Ok(record
        .printed(move |_, style| Ok(printed.page(&payoffs, style)))
        .explained(move |cx, style| explained.working(&cx.control, style))
        .drawn(move |_, _| drawn.figure()))
}

/// Each player's expected payoff, in floats.
fn expected(table: &Table, mixes: &[Vec<f64>]) -> Vec<f64> {
    let weights = mixes.iter().fold(vec![1.0], |all: Vec<f64>, mix| {
        all.iter().flat_map(|weight| mix.iter().map(move |odds| weight * odds)).collect()
    });
    let own = |player: usize| {
        weights.iter().zip(table.payoffs(player)).filter(|own| *own.0 > 0.0).map(|own| own.0 * own.1.to_f64()).sum()
    };
    (0..mixes.len()).map(own).collect()
}

impl Trace {
    /// By block. A family has only one.
    fn mixes(&self, flat: &[f64]) -> Vec<Vec<Value>> {
        by_player(&self.sizes, &inexact(flat).into_iter().map(Value::from).collect::<Vec<_>>())
    }

    fn profile(&self, flat: &[f64]) -> Value {
        let mixes = self.mixes(flat);
        profile_value(self.arena.choices(), &|player, _| mixes[player % mixes.len()].clone())
    }

    /// By player.
    fn rounded(&self) -> Outcome<Vec<Vec<Rational>>> {
        let mixes =
            self.mixes(&self.end).iter().map(|mix| distribution::rounded(mix.iter())).collect::<Outcome<Vec<_>>>()?;
        Ok(mixes.into_iter().cycle().take(self.arena.players().len()).collect())
    }

    fn payoffs(&self, control: &Control) -> Outcome<Vec<f64>> {
        let payoffs = if let Arena::Table(table) = &self.arena {
            expected(table, &by_player(&self.sizes, &self.end))
        } else {
            let (standings, group_of) = self.arena.standings(&self.rounded()?, false, control)?;
            group_of.iter().map(|&group| standings[group].payoff.to_f64()).collect()
        };
        if payoffs.iter().any(|own| !own.is_finite()) {
            bail!("the payoffs of {} are too large for floating point", self.name);
        }
        Ok(payoffs)
    }

    fn whose(&self, block: usize) -> String {
        let members: Vec<usize> = (block..self.arena.players().len()).step_by(self.sizes.len()).collect();
        self.arena.names(&members)
    }

    fn page(&self, payoffs: &[f64], style: &Style) -> Page {
        const MOST_COLUMNS: usize = 8;
        let mut page = Page::new(match &self.lambda {
            Some(lambda) => {
                format!("The logit equilibrium of {} at λ = {} (approximate)", self.name, style.number(lambda))
            }
            None => format!("The logit branch of {} ends at this Nash equilibrium (approximate)", self.name),
        });
        let row = |(block, mix): (usize, Vec<Value>)| {
            vec![self.whose(block), style.mix(self.arena.actions(block), mix), style.payoff(payoffs[block])]
        };
        page.table(
            vec![String::new(), "plays".into(), style.unit().into()],
            self.mixes(&self.end).into_iter().enumerate().map(row),
        );
        if self.lambda.is_none() && (style.in_full || self.end.len() <= MOST_COLUMNS) {
            let row = |(lambda, flat): &(f64, Vec<f64>)| {
                let odds = flat.iter().map(|odds| format!("{odds:.*}", style.digits.unwrap_or(4)));
                [Style { digits: None, ..*style }.number(lambda).replace('≈', "")].into_iter().chain(odds).collect()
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
    fn milestones(&self, style: &Style) -> Vec<&(f64, Vec<f64>)> {
        const MILESTONES: f64 = 8.0;
        let change =
            |pair: &[(f64, Vec<f64>)]| pair[0].1.iter().zip(&pair[1].1).map(|(a, b)| (a - b).abs()).sum::<f64>();
        let moving = &self.points[..self.settled()];
        let (apart, mut since) = (moving.windows(2).map(change).sum::<f64>() / MILESTONES, 0.0);
        let mut shown = vec![&moving[0]];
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
        let far = |point: &(f64, Vec<f64>)| point.1.iter().zip(&self.end).any(|(own, end)| (own - end).abs() > 5e-3);
        self.points.iter().rposition(far).map_or(1, |last| last + 2).min(self.points.len())
    }

    fn names(&self) -> Vec<String> {
        let owner = |block: usize| {
            if self.sizes.len() == 1 { String::new() } else { format!("{}: ", self.arena.players()[block]) }
        };
        (0..self.sizes.len())
            .flat_map(|block| self.arena.actions(block).iter().map(move |action| format!("{}{action}", owner(block))))
            .collect()
    }

    fn working(&self, control: &Control, style: &Style) -> Outcome<Page> {
        let (mut page, mixes) = (Page::new("How the logit equilibrium is found"), self.rounded()?);
        let sign = if style.in_costs { "−" } else { "" };
        page.line(format!("Each action is played in proportion to exp({sign}λ × its expected {}).", style.unit()));
        page.line(format!(
            "At λ = 0 play is uniform. From there, {} steps follow the solution as λ grows.",
            self.points.len() - 1
        ));
        page.gap().line(format!("At the end, the {} of each action is:", style.unit()));
        let (standings, group_of) = self.arena.standings(&mixes, false, control)?;
        working::values(&mut page, &self.arena, &mixes, (&standings, &group_of), &Style { is_rounded: true, ..*style });
        Ok(page)
    }

    /// A player with two actions needs only one curve.
    fn figure(&self) -> Outcome<Figure> {
        const MOST_CURVES: usize = 12;
        let is_drawn = self.sizes.iter().flat_map(|&size| (0..size).map(move |action| size > 2 || action + 1 < size));
        let points = &self.points
            [..if self.lambda.is_some() { self.points.len() } else { self.settled().max(8).min(self.points.len()) }];
        let curve = |(place, name)| Curve {
            name,
            points: points.iter().map(|(lambda, flat): &(f64, Vec<f64>)| (*lambda, flat[place])).collect(),
        };
        let curves: Vec<Curve> =
            self.names().into_iter().enumerate().zip(is_drawn).filter(|own| own.1).map(|own| curve(own.0)).collect();
        require_legible(curves.len(), MOST_CURVES, "curves")?;
        Ok(Figure::Plot(Plot { axes: ["λ".into(), "probability".into()], curves, ..Plot::default() }))
    }
}
