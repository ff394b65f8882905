//! An auction's equilibrium as the words of `auction` read it, and the fields that they all have.

use crate::diagnostic::{At, SourceResult};
use crate::runtime::call::Call;
use crate::runtime::rules::auction::view;
use crate::runtime::value::{Record, Value};
use selten_game::auction::{Auction, Format, Schedule};
use selten_math::Rational;
use selten_solve::auction::{Equilibrium, Method, equilibrium};
use selten_verify::Checked;
use selten_verify::auction::Bids;

/// A function of the bidder's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    Bid,
    Payment,
    Win,
}

impl Quantity {
    pub fn symbol(self) -> &'static str {
        match self {
            Quantity::Bid => "b(v)",
            Quantity::Payment => "payment(v)",
            Quantity::Win => "win(v)",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Quantity::Bid => "bid",
            Quantity::Payment => "payment",
            Quantity::Win => "chance to win",
        }
    }
}

pub struct Answer {
    /// Its name.
    pub game: String,
    pub equilibrium: Equilibrium,
}

impl Answer {
    pub fn new(call: &Call) -> SourceResult<Answer> {
        let game = call.game()?;
        let (auction, span) = &*view(&call.cx, game)?;
        Ok(Answer {
            game: game.name().into(),
            equilibrium: equilibrium(auction, call.control()).at(*span)?,
        })
    }

    pub fn auction(&self) -> &Auction {
        self.equilibrium.auction()
    }

    pub fn schedule(&self, quantity: Quantity, kind: usize) -> &Schedule {
        match quantity {
            Quantity::Bid => self.equilibrium.bid(kind),
            Quantity::Payment => self.equilibrium.payment(kind),
            Quantity::Win => self.equilibrium.win(kind),
        }
    }

    /// By kind of bidder.
    pub fn schedules(&self, quantity: Quantity) -> impl Iterator<Item = &Schedule> {
        (0..self.auction().kinds.len()).map(move |kind| self.schedule(quantity, kind))
    }

    /// Whether it is one function for all the bidders.
    pub fn is_shared(&self, quantity: Quantity) -> bool {
        let auction = self.auction();
        let is_truthful = quantity == Quantity::Bid
            && matches!(auction.terms.format, Format::SecondPrice | Format::Optimal);
        auction.kinds.len() == 1 || is_truthful
    }

    pub fn is_exact(&self, quantities: &[Quantity]) -> bool {
        self.all_schedules(quantities).all(Schedule::is_exact)
    }

    pub fn error(&self, quantities: &[Quantity]) -> f64 {
        let errors = self
            .all_schedules(quantities)
            .map(|schedule| schedule.error);
        errors.fold(0.0, f64::max)
    }

    fn all_schedules(&self, quantities: &[Quantity]) -> impl Iterator<Item = &Schedule> {
        quantities
            .iter()
            .flat_map(|&quantity| self.schedules(quantity))
    }
}

/// Adds the fields that say how far an answer about these `bids` can be trusted. An exact one has no `error`.
pub fn with_accuracy(
    record: Record,
    bids: &Checked<Bids>,
    method: Method,
    error: Option<f64>,
) -> Record {
    let method = match (error, method) {
        (None, _) => "closed_form",
        (Some(_), Method::BoundaryValue) => "boundary_value",
        (Some(_), Method::Integration | Method::ClosedForm) => "integration",
    };
    record
        .with("error", error.map_or(Rational::ZERO.into(), Value::from))
        .with(
            "gain",
            bids.largest_gain.map_or(Rational::ZERO.into(), Value::from),
        )
        .with("exact", error.is_none())
        .with("method", method)
}
