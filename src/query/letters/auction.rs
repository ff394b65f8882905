//! `auction` in letters. A function of the bidder's value gives, for each value, a function of the letters.

use std::sync::Arc;

use super::formulas::evaluate;
use super::powers::SumOfPowers;
use super::validity::{Validity, clause, finished};
use super::{Letters, in_numbers};
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::eval::arithmetic::{sign, subtract};
use crate::runtime::value::{Page, Record, Value};
use selten_game::auction::Format;
use selten_game::letters::{LetteredAuction, Powers, Sale, whole};
use selten_math::Rational;
use selten_math::polynomial::Formula;
use selten_solve::letters::sale;
use selten_verify::Checked;
use selten_verify::letters::Solution;

const HOW: &str = "A bidder wins if all the other values are lower, and their surplus is the integral of that chance. The payment, the bid and the revenue follow from those.";

/// The variable of the bidder's value.
const VALUE: usize = 0;

struct Answer {
    letters: Letters,
    auction: LetteredAuction,
    sale: Checked<Solution<Sale>>,
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let letters = Letters::read(call)?;
    let known = in_numbers(call)?.bare_answer()?;
    let auction = letters
        .rules
        .auction(&call.cx)
        .map_err(|error| letters.explain_refusal(error))?;
    let name = call.game()?.name().to_string();
    let sale = checked_sale(call, &auction, &letters)?;
    let answer = Arc::new(Answer {
        letters,
        auction,
        sale,
    });

    let mut record = Record::new();
    let mut rows = Vec::new();
    for (field, powers) in answer.numbers(call) {
        let sum = answer.sum(&powers, &whole(1))?;
        rows.push(vec![format!("{field} = {}", sum.text(&answer.letters, ""))]);
        let value = match sum.is_constant() {
            true => known.get(&call.cx, field)?,
            false => sum.value(&answer.letters),
        };
        if field == "reserve" && answer.auction.format == Format::Optimal {
            let players = call.players()?;
            record = record.with(
                "reserves",
                Value::map(players.iter().map(|own| (own, &value))),
            );
        }
        record = record.with(field, value);
    }
    for (place, (field, by_player, powers)) in answer.schedules(call).into_iter().enumerate() {
        let formula = answer.text(powers, &Formula::variable(VALUE))?;
        let value = answer.value_name();
        rows.push(vec![format!(
            "{field}({value}) = {formula}{}",
            answer.range_text(value)
        )]);
        let function = answer.schedule(powers.clone(), field == "bid", &formula);
        let players = call.players()?;
        record = record
            .with(
                by_player,
                Value::map(players.iter().map(|own| (own, &function))),
            )
            .with(field, function);
        if place == 0 {
            record = record.with("formula", Value::text(&formula));
        }
    }

    let parts = vec![Validity::exactly(&answer.sale.conditions)];
    let record = finished(record, &answer.letters, known, HOW, parts.clone());
    Ok(record.printed(move |cx, _| {
        let letters = &answer.letters;
        let mut page = Page::new(format!(
            "{name} in {} ({}; exact)",
            letters.listed(),
            answer.auction.format
        ));
        page.table(Vec::new(), rows.clone());
        page.gap()
            .line(format!("This is {}.", clause(cx, letters, &parts)?));
        Ok(page)
    }))
}

/// It is an error if what the call asks for has no formula.
fn checked_sale(
    call: &Call,
    auction: &LetteredAuction,
    letters: &Letters,
) -> SourceResult<Checked<Solution<Sale>>> {
    let place = call.span_of("letters");
    let Some(sale) = sale(auction, call.has("reserve"), &letters.conditions())? else {
        bail!(place => "{} has no formulas in {}: they are for a reserve that some value meets, and for none where losers pay or with a utility; only the first and the second price may have a utility, and where losers pay no value may be negative", call.game()?.name(), letters.listed());
    };
    let others = ["payment", "revenue", "reserve"];
    if sale.answer.bid.is_none() && !others.iter().any(|word| call.has(word)) {
        bail!(place => "the bids in a war of attrition have no formula in letters, though `auction payment` and `auction revenue` do");
    }
    Ok(sale)
}

impl Answer {
    /// The fields that the call asks for and that are numbers.
    fn numbers(&self, call: &Call) -> Vec<(&'static str, Powers)> {
        let sale = &self.sale.answer;
        let revenue = ("revenue", sale.revenue.clone());
        if call.has("reserve") {
            return vec![("reserve", self.lowest_value()), revenue];
        }
        match call.has("revenue") {
            true => vec![revenue, ("efficiency", sale.efficiency.clone())],
            false => Vec::new(),
        }
    }

    /// That takes part.
    fn lowest_value(&self) -> Powers {
        let lowest = self.auction.value().at_threshold();
        match self.sale.answer.threshold {
            Some(_) => lowest,
            None => lowest.without_threshold(),
        }
    }

    /// The auction's own, or the best one in an optimal auction.
    fn reserve(&self) -> SourceResult<SumOfPowers> {
        match self.auction.format {
            Format::Optimal => self.sum(&self.lowest_value(), &whole(1)),
            _ => self.sum(&Powers::constant(self.auction.reserve.clone()), &whole(1)),
        }
    }

    /// Those that are functions of the value, each with the name of its map by player.
    fn schedules(&self, call: &Call) -> Vec<(&'static str, &'static str, &Powers)> {
        let sale = &self.sale.answer;
        if call.has("payment") {
            return vec![
                ("payment", "payments", &sale.payment),
                ("win", "wins", &sale.win),
            ];
        }
        match call.has("revenue") || call.has("reserve") {
            true => Vec::new(),
            false => sale.bid.iter().map(|bid| ("bid", "bids", bid)).collect(),
        }
    }

    /// One that is no letter's.
    fn value_name(&self) -> &'static str {
        let is_free = |name: &&str| self.letters.names.iter().all(|own| own.as_str() != *name);
        ["v", "x", "value"].into_iter().find(is_free).unwrap_or("θ")
    }

    fn sum(&self, powers: &Powers, position: &Formula) -> SourceResult<SumOfPowers> {
        SumOfPowers::new(powers, position, self.sale.answer.threshold.as_ref())
    }

    fn at_value(&self, powers: &Powers, value: &Formula) -> SourceResult<SumOfPowers> {
        self.sum(
            powers,
            &((value - &self.auction.low) / self.auction.width()),
        )
    }

    fn text(&self, powers: &Powers, value: &Formula) -> SourceResult<String> {
        Ok(self
            .at_value(powers, value)?
            .text(&self.letters, self.value_name()))
    }

    /// ` for v ≥ r`, if some values stay out.
    fn range_text(&self, value: &str) -> String {
        match (&self.sale.answer.threshold, self.reserve()) {
            (Some(_), Ok(reserve)) => format!(" for {value} ≥ {}", reserve.text(&self.letters, "")),
            _ => String::new(),
        }
    }

    fn schedule(self: &Arc<Self>, powers: Powers, is_bid: bool, formula: &str) -> Value {
        let name = self.value_name();
        let text = format!("{name} => {formula}{}", self.range_text(name));
        let answer = self.clone();
        Value::function(text, 1, move |_, given| {
            let value = given[0].rational()?.clone();
            let sum = answer.at_value(&powers, &value.clone().into())?;
            let text = sum.text(&answer.letters, name) + &answer.range_text(&value.to_string());
            let answer = answer.clone();
            Ok(Value::function(
                text,
                answer.letters.names.len(),
                move |_, given| match answer.staying_out(&value, is_bid, given)? {
                    Some(number) => Ok(number),
                    None => sum.at(given),
                },
            ))
        })
    }

    /// What a value below the reserve bids, pays or wins.
    fn staying_out(
        &self,
        value: &Rational,
        is_bid: bool,
        letters: &[Value],
    ) -> SourceResult<Option<Value>> {
        let value = Value::from(value);
        let low = evaluate(&self.auction.low, letters)?;
        let high = evaluate(&self.auction.high, letters)?;
        if value.compare(&low)?.is_lt() || value.compare(&high)?.is_gt() {
            bail!("{value} is not among the values, which run from {low} to {high}");
        }
        let reserve = self.reserve()?.at(letters)?;
        if value.compare(&reserve)?.is_ge() {
            return Ok(None);
        }
        Ok(Some(match is_bid && sign(&reserve)?.is_le() {
            true => subtract(&reserve, &Rational::ONE.into())?,
            false => Rational::ZERO.into(),
        }))
    }
}
