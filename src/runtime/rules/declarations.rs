//! Evaluates the steps that describe states, congestion and auctions, for the view that uses them.

use super::event::Target;
use super::moves::actions;
use super::{Auction, Declaration, Edge, Event, Interpreter, Move, Play, StateFamily};
use crate::diagnostic::{At, SourceResult};
use crate::runtime::eval::distribution;
use crate::runtime::ir;
use crate::source::Span;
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
            ir::Declaration::Resources(resources) => {
                let costs = resources
                    .iter()
                    .map(|(name, cost)| Ok((name.clone(), frame.eval(cost)?)));
                Declaration::Resources(costs.collect::<SourceResult<_>>()?)
            }
            ir::Declaration::Network(edges) => {
                let edge = |ir::Edge {
                                name,
                                from,
                                to,
                                cost,
                            }: &ir::Edge| {
                    Ok(Edge {
                        name: name.clone(),
                        from: from.clone(),
                        to: to.clone(),
                        cost: frame.eval(cost)?,
                        span: cost.span,
                    })
                };
                Declaration::Network(edges.iter().map(edge).collect::<SourceResult<_>>()?)
            }
            ir::Declaration::Uses { user, choices } => {
                let mut all = Vec::new();
                self.each(play, user, &mut |play, player| {
                    self.frame(play)
                        .eval(choices)
                        .map(|own| all.push((player, own)))
                })?;
                Declaration::Uses(all)
            }
            ir::Declaration::Travels {
                traveller,
                from,
                to,
            } => {
                let mut all = Vec::new();
                self.each(play, traveller, &mut |play, player| {
                    all.push((
                        player,
                        self.frame(play).eval(from)?,
                        self.frame(play).eval(to)?,
                    ));
                    Ok(())
                })?;
                Declaration::Travels(all)
            }
            ir::Declaration::Flow { amount, from, to } => Declaration::Flow {
                amount: frame.eval(amount)?,
                from: frame.eval(from)?,
                to: frame.eval(to)?,
            },
            ir::Declaration::Auction { format, options } => {
                let format = (frame.eval(format)?, format.span);
                let options = options
                    .iter()
                    .map(|(name, value)| Ok((name.clone(), frame.eval(value)?, value.span)));
                let auction = Auction {
                    format,
                    options: options.collect::<SourceResult<_>>()?,
                };
                if auction.option("bids").is_some() {
                    return self.finite_auction(play, &auction, span);
                }
                Declaration::Auction(auction)
            }
        };
        Ok(Some(Event::Declare(Box::new(declaration), span)))
    }

    /// With `bids=` the step runs twice: first everyone bids at once, and then the bids are settled.
    fn finite_auction(
        &self,
        play: &mut Play,
        auction: &Auction,
        span: Span,
    ) -> SourceResult<Option<Event>> {
        if let (Some((bids, written)), true) = (auction.option("bids"), play.bids.is_empty()) {
            self.require_open(play, span)?;
            let bids = actions(bids).at(written)?;
            play.next -= 1;
            let bidders = 0..self.players().len();
            return Ok(Some(Event::Moves(
                bidders
                    .map(|bidder| Move::public(bidder, bids.clone(), Target::Bid, span))
                    .collect(),
            )));
        }
        let bids = std::mem::take(&mut play.bids);
        for (bidder, payoff) in super::auction::expected_payoffs(self, play, auction, &bids)?
            .iter()
            .enumerate()
        {
            play.payments.credit(bidder, payoff, false)?;
        }
        Ok(None)
    }
}
