//! `anarchy`: the totals of the worst and the best equilibrium, against the best total of all.

use std::sync::Arc;

use super::equilibria::{all_by_counts, without_dominated};
use super::strategic::StrategicGame;
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::query::common::reasons::reason_text;
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style};
use selten_game::Table;
use selten_game::counts::Anonymous;
use selten_math::algebraic::value_at;
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_solve::multiplayer::{Swaps, all_equilibria, by_player, counts, welfare};
use selten_solve::set::{EquilibriumSet, Piece};
use selten_solve::{congestion, table};
use selten_verify::Checked;
use selten_verify::equilibrium::RealProfile;
use selten_verify::equilibrium::counts::PureProfile;

type Describe = Box<dyn Fn(&Style) -> String + Send + Sync>;

/// A way to play, with the sum of everyone's payoffs.
pub struct Total {
    pub welfare: Real,
    pub text: Describe,
}

pub struct Totals {
    pub equilibria: Vec<Total>,
    pub optimum: Total,
    /// Why some total may have been overlooked.
    pub doubt: Option<String>,
    pub method: &'static str,
}

pub fn answer(call: &Call) -> SourceResult<Record> {
    let form = StrategicGame::of(call)?;
    let control = call.control();
    let pure = |actions: Vec<usize>, welfare: Rational| {
        let form = form.clone();
        Total {
            welfare: welfare.into(),
            text: Box::new(move |style| form.pure_text(&actions, style)),
        }
    };
    let of_cell = |table: &Table, cell: usize| {
        pure(table.actions_at(cell), table.payoffs_at(cell).iter().sum())
    };
    let of_tally = |game: &dyn Anonymous, tally: &[usize]| {
        pure(game.population().assign(tally), game.welfare(tally))
    };
    // Only the two extremes are spelt out, since each takes an action for every player.
    let extremes = |game: &dyn Anonymous, tallies: &[Checked<PureProfile>]| -> Vec<Total> {
        let totals: Vec<Rational> = tallies.iter().map(|own| game.welfare(&own.tally)).collect();
        let places = [
            (0..totals.len()).min_by_key(|&own| &totals[own]),
            (0..totals.len()).rev().max_by_key(|&own| &totals[own]),
        ];
        places
            .into_iter()
            .flatten()
            .map(|place| of_tally(game, &tallies[place].tally))
            .collect()
    };
    let (equilibria, doubt) = match (&form, call.has("pure")) {
        (StrategicGame::Table(game), true) => (
            table::pure_equilibria(game, control)?
                .into_iter()
                .map(|cell| of_cell(game, cell))
                .collect(),
            None,
        ),
        (StrategicGame::Table(game), false) => mixed(
            game.clone(),
            all_equilibria(game, Swaps::Same, control)?,
            control,
        )?,
        (StrategicGame::Family(game), true) => (
            extremes(&**game, &counts::pure_tallies(game, false, control)?),
            None,
        ),
        (StrategicGame::Family(game), false) => match without_dominated(game, control)? {
            (kept, _) if kept.len() == 1 => (
                extremes(&**game, &counts::pure_tallies(game, false, control)?),
                None,
            ),
            (_, rest) => mixed_by_counts(&rest, control)?,
        },
        (StrategicGame::Congestion(game), true) => {
            let found = congestion::pure_equilibria(game, false, control)?;
            (
                extremes(&**game, &found.corners),
                found.completeness.reason().map(reason_text),
            )
        }
        (StrategicGame::Congestion(game), false) => {
            match congestion::by_dominance(game, control)? {
                Some(only) => (extremes(&**game, &[only]), None),
                None => mixed_by_counts(&**game, control)?,
            }
        }
    };
    let optimum = match &form {
        StrategicGame::Table(game) => of_cell(game, best_cell(game, control)?),
        StrategicGame::Family(game) => of_tally(&**game, &counts::best_tally(game, control)?),
        StrategicGame::Congestion(game) => {
            of_tally(&**game, &congestion::best_tally(game, control)?)
        }
    };
    record(
        call,
        Totals {
            equilibria,
            optimum,
            doubt,
            method: if call.has("pure") {
                "enumeration"
            } else {
                "supports"
            },
        },
    )
}

fn best_cell(table: &Table, control: &Control) -> Result<usize> {
    let total = |cell: usize| {
        (0..table.players().len())
            .map(|player| &table.payoffs(player)[cell])
            .sum::<Rational>()
    };
    let mut best = (total(0), 0);
    for cell in 1..table.cells() {
        if cell % 4096 == 0 {
            control.check()?;
        }
        best = Some((total(cell), cell))
            .filter(|own| own.0 > best.0)
            .unwrap_or(best);
    }
    Ok(best.1)
}

fn mixed_by_counts(
    game: &dyn Anonymous,
    control: &Control,
) -> SourceResult<(Vec<Total>, Option<String>)> {
    let (found, table) =
        all_by_counts(game, Swaps::Same, control).map_err(|error| match error.status {
            Status::Limit => Diagnostic::limit(
                "this game has too many players to go through its mixed equilibria",
            )
            .help("`anarchy pure` compares the pure ones"),
            _ => error,
        })?;
    mixed(table.into(), found, control)
}

/// A total is linear in each player's mix, so on a product of polytopes its extremes are at corners.
fn mixed(
    table: Arc<Table>,
    found: EquilibriumSet<RealProfile>,
    control: &Control,
) -> SourceResult<(Vec<Total>, Option<String>)> {
    let sizes = table.sizes();
    let is_product = |set: &Piece| {
        let corners: Vec<_> = set
            .corners
            .iter()
            .map(|&member| by_player(&sizes, &found.corners[member].point.nearby()))
            .collect();
        let distinct = |player: usize| {
            corners
                .iter()
                .map(|own| &own[player])
                .collect::<rustc_hash::FxHashSet<_>>()
                .len()
        };
        (0..sizes.len()).try_fold(1usize, |product, player| {
            product.checked_mul(distinct(player))
        }) == Some(corners.len())
    };
    let inside = (!found.pieces.iter().all(is_product))
        .then(|| "a total may be greater or less inside a continuum than at its corners".into());
    let total = |own: &Checked<RealProfile>| {
        let table = table.clone();
        let mixes = by_player(&sizes, &own.probabilities);
        let welfare = welfare(&table, own, control)?;
        let text = move |style: &Style| {
            let mixes: Vec<String> = mixes
                .iter()
                .enumerate()
                .map(|(player, mix)| style.mix(table.actions(player), mix))
                .collect();
            format!("({})", mixes.join(", "))
        };
        Ok(Total {
            welfare,
            text: Box::new(text),
        })
    };
    Ok((
        found
            .corners
            .iter()
            .map(total)
            .collect::<SourceResult<_>>()?,
        found.completeness.reason().map(reason_text).or(inside),
    ))
}

/// Both are positive.
fn quotient(top: &Real, bottom: &Real, control: &Control) -> Result<Real> {
    let x = Polynomial::variable();
    let constant = |value: &Rational| Polynomial::constant(value.clone());
    let exact = match (top.as_rational(), bottom.as_rational()) {
        (_, Some(bottom)) => value_at(&Quotient::new(x, constant(bottom)), top, control)?,
        (Some(top), _) => value_at(&Quotient::new(constant(top), x), bottom, control)?,
        _ => (top.is_exact() && bottom.is_exact() && top.compare(bottom).is_eq())
            .then(|| Rational::ONE.into()),
    };
    Ok(exact.unwrap_or_else(|| (top.to_f64() / bottom.to_f64()).into()))
}

pub fn record(call: &Call, totals: Totals) -> SourceResult<Record> {
    let name = call.game()?.name().to_string();
    let in_costs = call.game()?.in_costs();
    let order = |a: &usize, b: &usize| {
        totals.equilibria[*a]
            .welfare
            .compare(&totals.equilibria[*b].welfare)
    };
    let all = 0..totals.equilibria.len();
    let (Some(worst), Some(best)) = (all.clone().min_by(order), all.rev().max_by(order)) else {
        call.control().check()?;
        return Err(match totals.doubt {
            Some(doubt) => Error::Failed(format!("no equilibrium was found: {doubt}")).into(),
            None => Diagnostic::new(format!(
                "{name} has no pure equilibrium, and so no pure price of anarchy"
            ))
            .help("without `pure`, the mixed equilibria count too"),
        });
    };
    let in_units = move |total: &Total| {
        if in_costs {
            total.welfare.negated()
        } else {
            total.welfare.clone()
        }
    };
    let optimum = in_units(&totals.optimum);
    let unit = if in_costs { "cost" } else { "payoff" };
    let mut record = Record::new();
    let mut prices = Vec::new();
    for (field, which, place) in [("ratio", "worst", worst), ("stability", "best", best)] {
        let own = in_units(&totals.equilibria[place]);
        let (top, bottom, whose) = if in_costs {
            (&own, &optimum, "optimum".into())
        } else {
            (&optimum, &own, format!("{which} equilibrium"))
        };
        let fault = format!(
            "the total {unit} of the {whose} is {}, which is not positive",
            Style::default().number(bottom)
        );
        let price = bottom
            .compare(&Rational::ZERO.into())
            .is_gt()
            .then(|| quotient(top, bottom, call.control()))
            .transpose()?;
        prices.push(
            price
                .clone()
                .map(|price| [top.clone(), bottom.clone(), price])
                .ok_or(fault.clone()),
        );
        record = match price {
            Some(price) => record.with(field, price),
            None => {
                let error = Diagnostic::new(format!("there is no `{field}` for {name}: {fault}"))
                    .help("`worst`, `best` and `optimum` give the totals");
                record
                    .lazy(field, move |_| Err(error.clone()))
                    .on_request(field)
            }
        };
    }
    let numbers = [worst, best].map(|place| in_units(&totals.equilibria[place]));
    let exact = prices
        .iter()
        .flatten()
        .flatten()
        .chain(&numbers)
        .chain([&optimum])
        .all(Real::is_exact);
    let [least, most] = numbers;
    let record = record
        .with("worst", least)
        .with("best", most)
        .with("optimum", optimum);
    let record = record
        .with("complete", totals.doubt.is_none())
        .with("exact", exact)
        .with("method", totals.method);
    let kind = if call.has("pure") { "pure " } else { "" };
    let ratios = prices.clone();
    let record = record.explained(move |_, style| {
        let mut page = Page::new("How the prices are found");
        page.line(format!("Add up the players' {unit}s in each {kind}equilibrium, and in each outcome. The larger total is divided by the smaller."));
        for (price, what) in ratios.iter().zip(["anarchy, from the worst", "stability, from the best"]) {
            let text = |numbers: &[Real; 3]| format!("{} ÷ {} = {}", style.number(&numbers[0]), style.number(&numbers[1]), style.number(&numbers[2]));
            page.line(format!("  The price of {what} equilibrium: {}", price.as_ref().map_or_else(|fault| format!("none, since {fault}"), text)));
        }
        Ok(page)
    });
    Ok(record.printed(move |_, style| {
        let accuracy = if exact && !style.is_rounded {
            "exact"
        } else {
            "approximate"
        };
        let doubt = totals
            .doubt
            .as_ref()
            .map_or(String::new(), |doubt| format!("; not proved: {doubt}"));
        let mut page = Page::new(match &prices[0] {
            Ok(numbers) => {
                format!(
                    "The {kind}price of anarchy of {name} is {} ({accuracy}{doubt})",
                    style.number(&numbers[2])
                )
            }
            Err(fault) => {
                format!("{name} has no {kind}price of anarchy: {fault} ({accuracy}{doubt})")
            }
        });
        let rows = [
            ("worst equilibrium", &totals.equilibria[worst]),
            ("best equilibrium", &totals.equilibria[best]),
            ("optimum", &totals.optimum),
        ];
        let row = |(what, total): (&str, &Total)| {
            vec![
                what.into(),
                style.number(in_units(total)),
                (total.text)(style),
            ]
        };
        page.table(
            vec![String::new(), format!("total {unit}"), "play".into()],
            rows.map(row),
        );
        if let Ok(numbers) = &prices[1] {
            page.gap().line(format!(
                "The price of stability is {}.",
                style.number(&numbers[2])
            ));
        }
        Ok(page)
    }))
}
