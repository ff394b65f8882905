//! Evaluates the steps that describe states, congestion and auctions, for the view that uses them.

use super::event::{Flow, Target, Usage};
use super::moves::actions;
use super::{Auction, Declaration, Edge, Event, Interpreter, Move, Play, StateFamily};
use crate::diagnostic::{At, SourceResult};
use crate::runtime::eval::distribution;
use crate::runtime::eval::expression::Frame;
use crate::runtime::ir::{self, Expr, Who};
use crate::runtime::value::Value;
use crate::source::Span;
use selten_game::Symbol;
use selten_game::states::{MAX_STATES, require_few_states};

impl Interpreter<'_> {
    pub(super) fn declare(
        &self,
        play: &mut Play,
        written: &ir::Declaration,
        span: Span,
    ) -> SourceResult<Option<Event>> {
        let mut frame = self.frame(play);
        let declaration = match written {
            ir::Declaration::Discount(rates) => Declaration::Discount(frame.eval(rates)?),
            ir::Declaration::Horizon(rounds) => Declaration::Horizon(frame.eval(rounds)?),
            ir::Declaration::Start(state) => {
                Declaration::Start(distribution::read(self.cx, &frame.eval(state)?).at(state.span)?)
            }
            ir::Declaration::States {
                name,
                indexes,
                members,
                entry,
            } => {
                require_few_states(frame.count_ways(&members.clauses, MAX_STATES)?)?;
                let members = frame.comprehension(members)?.items()?.clone();
                let mut opening = play.clone();
                opening.next = *entry;
                opening.is_in_state = true;
                Declaration::States(StateFamily {
                    name: name.clone(),
                    members,
                    indexes: indexes.clone(),
                    opening,
                })
            }
            ir::Declaration::Resources(resources) => resource_costs(&mut frame, resources)?,
            ir::Declaration::Network(edges) => network(&mut frame, edges)?,
            ir::Declaration::Uses { user, choices } => self.uses(play, user, choices)?,
            ir::Declaration::Travels {
                traveller,
                from,
                to,
            } => self.travels(play, traveller, from, to)?,
            ir::Declaration::Flow { amount, from, to } => Declaration::Flow(Flow {
                amount: frame.eval(amount)?,
                from: frame.eval(from)?,
                to: frame.eval(to)?,
                span,
            }),
            ir::Declaration::Auction { format, options } => {
                let auction = auction(&mut frame, format, options)?;
                if auction.option("bids").is_some() {
                    return self.finite_auction(play, &auction, span);
                }
                Declaration::Auction(auction)
            }
        };
        Ok(Some(Event::Declare(Box::new(declaration), span)))
    }

    fn uses(&self, play: &mut Play, user: &Who, choices: &Expr) -> SourceResult<Declaration> {
        let mut usages = Vec::new();
        self.each(play, user, &mut |play, player| {
            usages.push((player, Usage::Uses(self.frame(play).eval(choices)?)));
            Ok(())
        })?;
        Ok(Declaration::Usages(usages))
    }

    fn travels(
        &self,
        play: &mut Play,
        traveller: &Who,
        from: &Expr,
        to: &Expr,
    ) -> SourceResult<Declaration> {
        let mut usages = Vec::new();
        self.each(play, traveller, &mut |play, player| {
            let mut frame = self.frame(play);
            usages.push((player, Usage::Travels(frame.eval(from)?, frame.eval(to)?)));
            Ok(())
        })?;
        Ok(Declaration::Usages(usages))
    }

    /// With `bids=` the step runs twice: first everyone bids at once, and then the bids are settled.
    fn finite_auction(
        &self,
        play: &mut Play,
        auction: &Auction,
        span: Span,
    ) -> SourceResult<Option<Event>> {
        if play.bids.is_empty()
            && let Some((bids, written)) = auction.option("bids")
        {
            self.require_open(play, span)?;
            let bids = actions(bids).at(written)?;
            play.next -= 1;
            let bidders = 0..self.players().len();
            let moves = bidders.map(|bidder| Move::public(bidder, bids.clone(), Target::Bid, span));
            return Ok(Some(Event::Moves(moves.collect())));
        }
        let bids = std::mem::take(&mut play.bids);
        let payoffs = super::auction::expected_payoffs(self, play, auction, &bids)?;
        for (bidder, payoff) in payoffs.iter().enumerate() {
            play.payments.credit(bidder, payoff, false)?;
        }
        Ok(None)
    }
}

fn resource_costs(frame: &mut Frame, resources: &[(Value, Expr)]) -> SourceResult<Declaration> {
    let mut costs = Vec::new();
    for (name, cost) in resources {
        costs.push((name.clone(), frame.eval(cost)?));
    }
    Ok(Declaration::Resources(costs))
}

fn network(frame: &mut Frame, written: &[ir::Edge]) -> SourceResult<Declaration> {
    let mut edges = Vec::new();
    for edge in written {
        edges.push(Edge {
            name: edge.name.clone(),
            from: edge.from.clone(),
            to: edge.to.clone(),
            cost: frame.eval(&edge.cost)?,
            span: edge.cost.span,
        });
    }
    Ok(Declaration::Network(edges))
}

fn auction(frame: &mut Frame, format: &Expr, written: &[(Symbol, Expr)]) -> SourceResult<Auction> {
    let format = (frame.eval(format)?, format.span);
    let mut options = Vec::new();
    for (name, value) in written {
        options.push((name.clone(), frame.eval(value)?, value.span));
    }
    Ok(Auction { format, options })
}
