//! A small chart in text of regret against its bound. Both axes are logarithmic, so a rate of 1/√T is a straight line.

use crate::runtime::value::{Page, Record, Style, Value};
use selten_solve::learning::Checkpoint;

const WIDTH: usize = 56;
const HEIGHT: usize = 9;
/// A shorter run has no shape to show.
const FEWEST_ROUNDS: u64 = 10;
/// A regret that passes through zero on the way would otherwise stretch the scale.
const DEEPEST_DIP: f64 = 1e-2;

/// For each checkpoint, the largest regret and the largest bound among the players who have one.
#[derive(Clone)]
pub struct Chart(Vec<(u64, f64, f64)>);

impl Chart {
    pub fn new(trace: &[Checkpoint]) -> Chart {
        let point = |at: &Checkpoint| {
            let bounded = at
                .regrets
                .iter()
                .zip(&at.bounds)
                .filter_map(|(&regret, &bound)| Some((regret, bound?)));
            bounded
                .reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)))
                .map(|(regret, bound)| (at.round, regret, bound))
        };
        Chart(trace.iter().filter_map(point).collect())
    }

    pub fn with_field(&self, record: Record) -> Record {
        let points = self.0.clone();
        let point = |&(round, regret, bound): &(u64, f64, f64)| {
            Value::tuple([Value::from(round), regret.into(), bound.into()])
        };
        record
            .lazy("trace", move |_| Ok(Value::list(points.iter().map(point))))
            .on_request("trace")
    }

    /// `what` is the quantity: `"regret per round"`.
    pub fn print(&self, page: &mut Page, what: &str) {
        let Some(&(last, last_regret, last_bound)) =
            self.0.last().filter(|last| last.0 >= FEWEST_ROUNDS)
        else {
            return;
        };
        let positive = || {
            self.0
                .iter()
                .flat_map(|&(_, regret, bound)| [regret, bound])
                .filter(|&value| value > 0.0)
        };
        let deepest = DEEPEST_DIP
            * if last_regret > 0.0 {
                last_regret
            } else {
                last_bound
            };
        let high = positive().fold(0.0, f64::max);
        let low = positive().fold(f64::INFINITY, f64::min).max(deepest);
        if high <= low {
            return;
        }
        let mut columns = [[' '; HEIGHT]; WIDTH];
        let row = |value: f64| {
            ((high.ln() - value.max(low).ln()) / (high.ln() - low.ln()) * (HEIGHT - 1) as f64)
                .round() as usize
        };
        for (column, marks) in columns.iter_mut().enumerate() {
            let round = (last as f64)
                .powf(column as f64 / (WIDTH - 1) as f64)
                .round() as u64;
            let (_, regret, bound) = self.0[self
                .0
                .partition_point(|point| point.0 < round)
                .min(self.0.len() - 1)];
            marks[row(bound)] = '-';
            marks[row(regret)] = '*';
        }
        let short = |value: f64| {
            Style::default()
                .number(format!("{value:.1e}").parse().unwrap_or(value))
                .replace('≈', "")
        };
        let labels = [short(high), short(low)];
        let margin = labels.iter().map(String::len).max().unwrap_or(0);
        page.gap().line(format!(
            "  {what} (*) and its bound (-), on logarithmic scales"
        ));
        for index in 0..HEIGHT {
            let label = match index {
                0 => &labels[0],
                _ if index == HEIGHT - 1 => &labels[1],
                _ => "",
            };
            page.line(format!(
                "  {label:>margin$} │{}",
                String::from_iter(columns.map(|marks| marks[index])).trim_end()
            ));
        }
        page.line(format!("  {:margin$} └{}", "", "─".repeat(WIDTH)));
        page.line(format!(
            "  {:margin$}  round 1{last:>rest$}",
            "",
            rest = WIDTH - "round 1".len()
        ));
    }
}
