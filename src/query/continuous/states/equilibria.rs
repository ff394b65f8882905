//! `mpe` with continuous moves.

use std::sync::{Arc, Mutex, PoisonError};

use super::super::members::unproved;
use super::profiles::MarkovGiven;
use super::strategies::Equilibrium;
use super::verify::first_doubt;
use super::{pages, show, view_of};
use crate::diagnostic::SourceResult;
use crate::query::common::listing::{self, Listing, Sections};
use crate::query::common::profile::Profile;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::states::continuous::View;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_math::Rational;
use selten_solve::continuous::markov::{Sought, markov_equilibria};
use selten_solve::set::EquilibriumSet;
use selten_verify::continuous::Effort;
use selten_verify::continuous_states::is_one_move_enough;
use selten_verify::equilibrium::continuous_states::MarkovPaths;

struct Found {
    view: Arc<View>,
    set: EquilibriumSet<MarkovPaths>,
    /// By corner of the set, each with its payoffs from the start.
    listed: Vec<(Arc<Equilibrium>, Vec<Value>)>,
    issued: Arc<Issued>,
}

/// The profiles that the answers about one game have given out.
#[derive(Default)]
struct Issued(Mutex<Vec<Value>>);

impl Issued {
    fn profiles(&self) -> std::sync::MutexGuard<'_, Vec<Value>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let view = view_of(call)?;
    let sought = match (call.has("one"), call.has("pure")) {
        (true, _) => Sought::One,
        (false, true) => Sought::Pure,
        (false, false) => Sought::All,
    };
    let outcomes = markov_equilibria(&view.game, sought, call.control())?;
    let mut listed = Vec::new();
    for paths in &outcomes.set.corners {
        let equilibrium = Equilibrium {
            view: view.clone(),
            paths: paths.clone(),
        };
        let payoffs = equilibrium.payoffs()?;
        listed.push((Arc::new(equilibrium), payoffs));
    }
    let found = Arc::new(Found {
        view,
        set: outcomes.set,
        listed,
        issued: call.game()?.view(&call.cx, || Ok(Issued::default()))?,
    });

    let pure = if call.has("pure") { "pure " } else { "" };
    let thing = if outcomes.has_ties {
        "outcome"
    } else {
        "equilibrium"
    };
    let noun = format!("{pure}Markov perfect {thing}");
    let drawn = found.clone();
    Ok(listing::record(call, noun, pages::METHOD, found.clone())?
        .explained(move |cx, style| pages::working(cx, found.first(), style))
        .drawn(move |cx, style| show::figure(cx, &drawn.view.game, drawn.first(), style)))
}

impl Found {
    fn first(&self) -> Option<&Equilibrium> {
        self.listed.first().map(|(first, _)| &**first)
    }

    /// For a corner of the set.
    fn entry(&self, paths: &MarkovPaths) -> &(Arc<Equilibrium>, Vec<Value>) {
        let mut corners = self.set.corners.iter();
        let place = corners.position(|corner| std::ptr::eq(&**corner, paths));
        &self.listed[place.expect("the listing asks only about its own corners")]
    }
}

impl Listing for Found {
    type Profile = MarkovPaths;

    fn set(&self) -> &EquilibriumSet<MarkovPaths> {
        &self.set
    }

    fn payoffs(&self, paths: &MarkovPaths) -> Vec<Value> {
        self.entry(paths).1.clone()
    }

    fn is_exact(&self, paths: &MarkovPaths) -> bool {
        let mut payoffs = self.entry(paths).1.iter();
        paths.is_exact() && !payoffs.any(|payoff| matches!(payoff, Value::Approximate(_)))
    }

    fn strategies(&self, cx: &Context, paths: &MarkovPaths) -> SourceResult<Value> {
        let profile = self.entry(paths).0.strategies(cx)?;
        self.issued.profiles().push(profile.clone());
        Ok(profile)
    }

    fn describe(&self, paths: &MarkovPaths, style: &Style) -> Vec<String> {
        let players = 0..self.view.game.players.len();
        let equilibrium = &self.entry(paths).0;
        players
            .map(|player| pages::strategy_text(equilibrium, player, style))
            .collect()
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let game = &self.view.game;
        let strategies = Profile::strategies(cx, &game.players, profile)?.into_iter();
        let named = Value::map(strategies.map(|(player, own)| (&game.players[player], own)));
        if self.issued.profiles().contains(&named) {
            return Ok(true);
        }
        let given = MarkovGiven::read(cx, game, Some(profile))?;
        let (values, is_rounded) = given.values()?;
        let findings = given.examine(&values, is_rounded, Effort::Subgames, &Rational::ZERO)?;
        if findings.iter().any(|own| own.deviation.is_some()) {
            return Ok(false);
        }
        if let Some(doubt) = first_doubt(game, &findings) {
            return Err(unproved(&doubt, "mpe"));
        }
        if !is_one_move_enough(game, &values) {
            return Err(unproved(
                "a player might gain by never ending the game",
                "mpe",
            ));
        }
        Ok(true)
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let equilibrium = self.listed[entry].0.clone();
        record
            .with("values", equilibrium.values())
            .printed(move |cx, style| {
                let mut page = Page::default();
                pages::print(cx, &equilibrium, style, &mut page)?;
                Ok(page)
            })
    }

    fn body(&self, cx: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        let Some(first) = self.first() else {
            return Ok(());
        };
        if self.listed.len() > 1 {
            usual.corners(page);
            page.gap().line("  The first in full:").gap();
        }
        pages::print(cx, first, usual.style, page)
    }
}
