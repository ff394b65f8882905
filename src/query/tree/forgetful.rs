//! `equilibria`, `best_response` and `verify` for a lone player who forgets: the best behaviour, as planned at the start.

use super::profiles::{self, Need, behaviour, strategies, strategy_text};
use super::working::{Presentation, evidence, worked};
use crate::bail;
use crate::diagnostic::At;
use crate::diagnostic::SourceResult;
use crate::query::common::best_response::{Best, BestResponse};
use crate::query::common::listing::{self, Listing, Sections, corner_numbers};
use crate::query::common::needs::lack_of_recall;
use crate::query::common::phrase::Phrase;
use crate::query::common::profile::Choices;
use crate::query::common::profile::Profile;
use crate::query::common::profile::strategy_value;
use crate::query::common::verdict::{Deviation, Verdict};
use crate::runtime::call::Call;
use crate::runtime::call::rounded;
use crate::runtime::eval::Context;
use crate::runtime::eval::Game;
use crate::runtime::value::Page;
use crate::runtime::value::Record;
use crate::runtime::value::Style;
use crate::runtime::value::Value;
use selten_game::Label;
use selten_game::tree::Tree;
use selten_math::Rational;
use selten_math::Real;
use selten_solve::multiplayer::minmax::rational_below;
use selten_solve::set::{EquilibriumSet, Piece};
use selten_solve::tree::{best_behaviours, movers};
use selten_verify::Tolerance;
use selten_verify::equilibrium::RealProfile;
use std::sync::Arc;

const METHOD: &str = "stationary_points";

const STATIONARY: (Presentation, &str) = (
    Presentation::Incentives,
    "The payoff is a polynomial in the probabilities. At its peaks, the actions that are played at a set pay the same, \
     if each node is weighed by how often it is reached. The highest of those points is best.",
);

/// Whether only one player moves, and that player forgets.
pub fn is_forgetful(call: &Call) -> SourceResult<bool> {
    Ok(lack_of_recall(call)?.is_some() && movers(&*call.game()?.tree(&call.cx)?).len() == 1)
}

/// The same, if that player can also pass one set twice.
pub fn is_absent_minded(call: &Call) -> SourceResult<bool> {
    if !is_forgetful(call)? {
        return Ok(false);
    }
    let tree = call.game()?.tree(&call.cx)?;
    Ok(tree.absent_minded_infoset(tree.mover(0)).is_some())
}

struct Planned {
    game: Game,
    tree: Arc<Tree>,
    player: usize,
    set: EquilibriumSet<RealProfile>,
}

impl Planned {
    fn find(call: &Call) -> SourceResult<Planned> {
        let game = call.game()?.clone();
        let tree = game.tree(&call.cx)?;
        tree.require_names()?;
        let player = tree.mover(0);
        let set = best_behaviours(&tree, player, call.control())?;
        Ok(Planned {
            game,
            tree,
            player,
            set,
        })
    }

    fn best(&self) -> &RealProfile {
        &self.set.corners[0]
    }

    fn mix(&self, found: &RealProfile, infoset: usize) -> Vec<Value> {
        found.probabilities[self.tree.moves(infoset)]
            .iter()
            .map(Value::from)
            .collect()
    }

    fn text(&self, found: &RealProfile, style: &Style) -> String {
        let all = vec![true; self.tree.infoset_count()];
        strategy_text(&self.tree, self.player, &all, style, &|infoset| {
            self.mix(found, infoset)
        })
    }

    fn strategy(&self) -> Value {
        let sets = Vec::from_iter(self.tree.infosets_of(self.player));
        strategy_value(&*self.tree, self.player, &|set| {
            self.mix(self.best(), sets[set])
        })
    }

    /// How much more the best behaviour pays than this one.
    fn gain_over(&self, profile: &[Rational]) -> Real {
        let best = &self.best().payoffs[self.player];
        let gain = rational_below(best) - &self.tree.expected_payoffs(profile, 0)[self.player];
        if best.as_rational().is_some() {
            gain.into()
        } else {
            gain.to_f64().into()
        }
    }

    fn worked(self: Arc<Self>, record: Record) -> Record {
        worked(record, STATIONARY, move |_| {
            let corners = &self.set.corners;
            evidence(&self.tree, corners.len(), |entry| {
                Ok(corners[entry].point.nearby())
            })
        })
    }
}

impl Listing for Planned {
    type Profile = RealProfile;

    fn set(&self) -> &EquilibriumSet<RealProfile> {
        &self.set
    }

    fn payoffs(&self, found: &RealProfile) -> Vec<Value> {
        found.payoffs.iter().map(Value::from).collect()
    }

    fn is_exact(&self, found: &RealProfile) -> bool {
        found.is_exact()
    }

    fn strategies(&self, _: &Context, found: &RealProfile) -> SourceResult<Value> {
        strategies(&self.tree, &found.probabilities)
    }

    fn columns(&self, players: &[Label]) -> Vec<String> {
        vec![players[self.player].to_string()]
    }

    fn describe(&self, found: &RealProfile, style: &Style) -> Vec<String> {
        vec![self.text(found, style)]
    }

    fn describe_piece(&self, piece: &Piece, style: &Style) -> Option<String> {
        match piece.conditions() {
            Some(conditions) => super::sets::by_conditions(&self.tree, conditions, style),
            None => Some(format!(
                "any mixture, set by set and with the same weights, of {}",
                corner_numbers(piece, style)
            )),
        }
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let given = Profile::read(cx, &*self.tree, profile)?;
        let gain = self.gain_over(&behaviour(&self.tree, &given, Need::Path(&[]))?);
        let tolerance = Tolerance::of_tree(rounded(&self.game, given.is_rational()), &self.tree);
        Ok(gain
            .compare(&tolerance.rounding(self.player).into())
            .is_le())
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        record.lazy("outcome", move |cx| {
            let found = &self.set.corners[entry];
            let is_rational = found.as_rational().is_some();
            let plays = profiles::plays(&self.tree, self.tree.outcome(&found.point.nearby()));
            let plays = plays.map(|(steps, odds)| {
                (
                    steps,
                    if is_rational {
                        Value::from(odds)
                    } else {
                        odds.to_f64().into()
                    },
                )
            });
            profiles::outcome(cx, &self.game, plays)
        })
    }

    fn body(&self, _: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        usual.corners(page);
        usual.pieces(page);
        let who = &self.tree.players()[self.player];
        page.gap().line(format!(
            "{who} forgets, and this is the best behaviour as planned at the start."
        ));
        Ok(())
    }
}

pub fn equilibria(call: &Call) -> SourceResult<Record> {
    let mut planned = Planned::find(call)?;
    if call.has("one") {
        planned.set.keep_first();
    }
    let planned = Arc::new(planned);
    let record = listing::record(call, "Nash equilibrium", METHOD, planned.clone())?;
    Ok(planned.worked(record))
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let planned = Arc::new(Planned::find(call)?);
    if call.player()? != planned.player {
        bail!(call.span_of("player") => "{} never moves, and so has no response", call.players()?[call.player()?]);
    }
    let mut response = BestResponse::new(
        call,
        Best::Strategy,
        &planned.best().payoffs[planned.player],
        METHOD,
    )?;
    response.is_exact = planned.best().is_exact();
    let printed = planned.clone();
    response.details.line(Phrase::new(move |style| {
        format!("  {}", printed.text(printed.best(), style))
    }));
    let strategy = planned.strategy();
    Ok(planned.worked(response.into_record(move || strategy.clone())))
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let planned = Arc::new(Planned::find(call)?);
    let tree = &*planned.tree;
    let profile =
        behaviour(tree, &call.profile(tree)?, Need::Path(&[])).at(call.span_of("profile"))?;
    let tolerance = call.tolerance(|rounded| Tolerance::of_tree(rounded, tree))?;
    let mut verdict = Verdict::new(call, "Nash equilibrium", METHOD, &tolerance)?;

    let better = planned.clone();
    let how = Phrase::new(move |style| format!("playing {}", better.text(better.best(), style)));
    verdict.weigh(Deviation::new(
        planned.player,
        planned.strategy(),
        planned.gain_over(&profile),
        how,
    ));
    Ok(planned.worked(verdict.into_record()))
}
