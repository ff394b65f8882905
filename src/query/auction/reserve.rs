//! `auction reserve`.

use std::sync::Arc;

use super::answer::with_accuracy;
use super::{figures, optimal, pages, terms_text, virtual_values};
use crate::diagnostic::{At, SourceResult};
use crate::runtime::call::Call;
use crate::runtime::rules::auction::view;
use crate::runtime::value::{Page, Record, Style};
use selten_game::auction::{Auction, Format};
use selten_solve::auction::{Reserve, best_reserve};

pub fn reserve(call: &Call) -> SourceResult<Record> {
    let game = call.game()?;
    let (auction, span) = &*view(&call.cx, game)?;
    if auction.terms.format == Format::Optimal {
        return optimal::reserves(call);
    }
    let best = best_reserve(auction, call.control()).at(*span)?;

    let record = Record::new()
        .with("reserve", &best.reserve)
        .with("revenue", &best.revenue);
    let error = (!best.revenue.is_exact()).then_some(best.reserve_error.max(best.revenue_error));
    let record = with_accuracy(record, &best.bids, best.method, error);

    let printed = Arc::new(BestReserve {
        game: game.name().into(),
        auction: auction.clone(),
        best,
    });
    let explained = printed.clone();
    let drawn = printed.clone();
    Ok(record
        .printed(move |_, style| Ok(printed.page(style)))
        .explained(move |_, style| {
            Ok(virtual_values::reserve(
                &explained.auction,
                &explained.best,
                style,
            ))
        })
        .drawn(move |cx, style| figures::reserve(cx, &drawn.auction, &drawn.best, style)))
}

struct BestReserve {
    game: String,
    auction: Auction,
    best: Reserve,
}

impl BestReserve {
    fn page(&self, style: &Style) -> Page {
        let BestReserve {
            game,
            auction,
            best,
        } = self;
        let reserve = style.number(&best.reserve);
        let terms = terms_text(auction, false);
        let accuracy = pages::accuracy(best.reserve.is_exact(), best.reserve_error);
        let mut page = Page::new(format!(
            "{game}: the best reserve is {reserve} ({terms}; {accuracy})"
        ));

        let revenue = style.number(&best.revenue);
        page.line(format!("  With it the seller expects {revenue}."));
        if !best.is_by_virtual_values {
            page.line("  It is the highest peak that a search of reserves found.");
        }
        pages::print_check(&mut page, best.inexact_because.as_deref(), &best.bids);
        page
    }
}
