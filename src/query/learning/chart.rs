//! A small chart in text of regret against its bound. Both axes are logarithmic, so a rate of 1/√T is a straight line.

use crate::runtime::value::{Page, Record, Style, Value};
use selten_solve::learning::Checkpoint;

const WIDTH: usize = 56;
const HEIGHT: usize = 9;
/// A shorter run has no shape to show.
const FEWEST_ROUNDS: u64 = 10;
/// A regret that passes through zero on the way would otherwise stretch the scale.
const DEEPEST_DIP: f64 = 1e-2;

/// The largest regret and the largest bound at a checkpoint, among the players who have a bound.
#[derive(Clone, Copy)]
pub struct Point {
    pub round: u64,
    pub regret: f64,
    pub bound: f64,
}

impl Point {
    fn at(checkpoint: &Checkpoint) -> Option<Point> {
        let mut largest: Option<Point> = None;
        for (&regret, &bound) in checkpoint.regrets.iter().zip(&checkpoint.bounds) {
            let Some(bound) = bound else { continue };
            let round = checkpoint.round;
            let point = largest.get_or_insert(Point {
                round,
                regret,
                bound,
            });
            point.regret = point.regret.max(regret);
            point.bound = point.bound.max(bound);
        }
        largest
    }

    fn value(&self) -> Value {
        Value::tuple([
            Value::from(self.round),
            self.regret.into(),
            self.bound.into(),
        ])
    }
}

pub struct Chart {
    pub points: Vec<Point>,
}

impl Chart {
    pub fn new(trace: &[Checkpoint]) -> Chart {
        let points = trace.iter().filter_map(Point::at).collect();
        Chart { points }
    }

    /// Adds its points to a result, as `trace`.
    pub fn add_field(self, record: Record) -> Record {
        record
            .lazy("trace", move |_| {
                Ok(Value::list(self.points.iter().map(Point::value)))
            })
            .on_request("trace")
    }

    /// `what` is the quantity: `"regret per round"`.
    pub fn print(&self, page: &mut Page, what: &str) {
        let Some(last) = self.points.last() else {
            return;
        };
        let axis = self.axis(last);
        if last.round < FEWEST_ROUNDS || axis.high <= axis.low {
            return;
        }

        // Each column shows the first checkpoint at or after its round. Regret covers the bound where they meet.
        let mut columns = [[' '; HEIGHT]; WIDTH];
        for (column, marks) in columns.iter_mut().enumerate() {
            let share = column as f64 / (WIDTH - 1) as f64;
            let round = (last.round as f64).powf(share).round() as u64;
            let index = self.points.partition_point(|point| point.round < round);
            let point = self.points.get(index).unwrap_or(last);
            marks[axis.row(point.bound)] = '-';
            marks[axis.row(point.regret)] = '*';
        }

        // Only the top and the bottom row have a label.
        let mut labels = vec![String::new(); HEIGHT];
        labels[0] = tick_label(axis.high);
        labels[HEIGHT - 1] = tick_label(axis.low);
        let margin = labels.iter().map(String::len).max().unwrap_or(0);

        page.gap();
        page.line(format!(
            "  {what} (*) and its bound (-), on logarithmic scales"
        ));
        for (index, label) in labels.iter().enumerate() {
            let row = String::from_iter(columns.map(|marks| marks[index]));
            page.line(format!("  {label:>margin$} │{}", row.trim_end()));
        }
        let rest = WIDTH - "round 1".len();
        page.line(format!("  {:margin$} └{}", "", "─".repeat(WIDTH)));
        page.line(format!("  {:margin$}  round 1{:>rest$}", "", last.round));
    }

    /// The range of the positive values.
    fn axis(&self, last: &Point) -> Axis {
        let mut high = 0.0f64;
        let mut low = f64::INFINITY;
        let values = self
            .points
            .iter()
            .flat_map(|point| [point.regret, point.bound]);
        for value in values.filter(|&value| value > 0.0) {
            high = high.max(value);
            low = low.min(value);
        }
        let end = if last.regret > 0.0 {
            last.regret
        } else {
            last.bound
        };
        Axis {
            high,
            low: low.max(DEEPEST_DIP * end),
        }
    }
}

/// The vertical one.
struct Axis {
    high: f64,
    low: f64,
}

impl Axis {
    /// Counted from the top.
    fn row(&self, value: f64) -> usize {
        let top = self.high.ln();
        let depth = (top - value.max(self.low).ln()) / (top - self.low.ln());
        (depth * (HEIGHT - 1) as f64).round() as usize
    }
}

/// Two significant digits.
fn tick_label(value: f64) -> String {
    let rounded = format!("{value:.1e}").parse().unwrap_or(value);
    Style::default().number(rounded).replace('≈', "")
}
