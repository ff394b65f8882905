//! `show` and `info` of an auction.

use std::sync::Arc;

use selten_game::auction::Auction;

use super::{figures, kind_name, pages, terms_text};
use crate::diagnostic::{SourceResult, counted};
use crate::query::common::info::{Info, Size};
use crate::query::common::phrase::{Details, header};
use crate::query::common::show::{self, Description};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::auction::view;
use crate::runtime::value::{Page, Record, Style};
use crate::source::Span;

pub fn show(call: &Call) -> SourceResult<Record> {
    let view = view(&call.cx, call.game()?)?;
    Ok(show::record(call, view.clone())?.drawn(move |cx, _| figures::distributions(cx, &view.0)))
}

impl Description for Arc<(Auction, Span)> {
    fn summary(&self, _: &Context, _: &Style) -> SourceResult<String> {
        Ok(format!(
            "a sealed-bid auction ({})",
            terms_text(&self.0, true)
        ))
    }

    fn print(&self, _: &Context, _: &Style, page: &mut Page) -> SourceResult<()> {
        let auction = &self.0;
        let known = pages::type_noun(auction);
        let mut rows = Vec::new();
        for (number, kind) in auction.kinds.iter().enumerate() {
            rows.push(vec![
                kind_name(auction, number),
                kind.distribution.to_string(),
            ]);
        }
        page.table(header(["bidders", known]), rows).gap();

        page.line(format!(
            "Each bidder sees only their own {known}, and all bid at once."
        ));
        if let Some(draw) = &auction.draw {
            let source = match &draw.prior.distribution {
                Some(distribution) => format!("from {distribution}"),
                None => format!("with {}", counted(draw.prior.states.len(), "outcome")),
            };
            page.line(format!(
                "The {known}s are independent given a draw {source}, which nobody sees."
            ));
        } else if auction.value.is_some() {
            page.line("The good's worth depends on everyone's signals.");
        }
        if auction.utility.is_some() {
            page.line("The bidders are not neutral to risk.");
        }
        Ok(())
    }
}

pub fn info(call: &Call) -> SourceResult<Record> {
    let auction = &view(&call.cx, call.game()?)?.0;
    let info = Info {
        kind: "a sealed-bid auction".into(),
        size: Size::Infinite,
        is_zero_sum: false,
        is_symmetric: Some(auction.kinds.len() == 1),
        has_perfect_recall: true,
        has_perfect_information: auction.bidders() == 1,
        details: Details::default(),
    };
    Ok(info.into_record(call)?.with("subgames", 1usize))
}
