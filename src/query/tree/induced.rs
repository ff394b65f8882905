//! Equilibria from backward induction as a result. Their tree is built only if a whole profile is asked for.

use std::sync::Arc;

use super::equilibria::Asked;
use super::profiles::{outcome, outcome_text, strategies, tree_of};
use super::working::{BACKWARD_INDUCTION, MAX_EXPLAINED_NODES, evidence, too_large, worked};
use crate::diagnostic::SourceResult;
use crate::query::common::listing::Listed;
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Record, Style, Value};
use selten_game::Label;
use selten_game::tree::{Behaviour, Positions, Tree};
use selten_math::Control;
use selten_solve::tree::{Induction, Play};

pub struct Induced {
    pub game: Game,
    pub positions: Arc<Positions>,
    pub induction: Induction,
    pub plays: Vec<Play>,
    pub asked: Asked,
    /// Whether mixing at ties joins them all.
    pub is_connected: bool,
    /// Whether whole profiles are too large for `--json`.
    pub is_large: bool,
}

impl Induced {
    pub fn behaviour(&self, cx: &Context, entry: usize) -> SourceResult<(Arc<Tree>, Behaviour)> {
        let tree = tree_of(cx, &self.game)
            .map_err(|error| error.help("`outcome` gives the path of play without the tree"))?;
        Ok((
            tree.clone(),
            self.induction
                .behaviour(&self.positions, &tree, self.plays[entry], &cx.control)?,
        ))
    }

    pub fn worked(self: &Arc<Self>, record: Record) -> Record {
        let induced = self.clone();
        worked(record, BACKWARD_INDUCTION, move |cx| {
            if induced.positions.node_count(&cx.control)? > MAX_EXPLAINED_NODES {
                return Err(too_large());
            }
            evidence(&tree_of(cx, &induced.game)?, induced.count(), |entry| {
                Ok(induced.behaviour(cx, entry)?.1)
            })
        })
    }

    pub fn play_text(&self, entry: usize, style: &Style) -> String {
        let plays = self
            .induction
            .outcome(&self.positions, self.plays[entry], &Control::default());
        plays.map_or_else(
            |_| "too many plays to list".into(),
            |plays| outcome_text(plays.into_iter(), style),
        )
    }
}

impl Listed for Induced {
    fn count(&self) -> usize {
        self.plays.len()
    }

    fn payoffs(&self, entry: usize) -> Vec<Value> {
        self.induction
            .payoffs(self.plays[entry])
            .iter()
            .map(Value::from)
            .collect()
    }

    fn component(&self, entry: usize) -> usize {
        if self.is_connected { 0 } else { entry }
    }

    fn strategies(&self, cx: &Context, entry: usize) -> SourceResult<Value> {
        self.behaviour(cx, entry)
            .and_then(|(tree, profile)| strategies(&tree, &profile))
    }

    fn columns(&self, _: &[Label]) -> Vec<String> {
        vec!["play".into()]
    }

    fn describe(&self, entry: usize, style: &Style) -> Vec<String> {
        vec![self.play_text(entry, style)]
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let (tree, first) = self.behaviour(cx, 0)?;
        self.asked
            .contains(cx, &self.game, &tree, profile, Some(&first))
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let record = if self.is_large {
            record.on_request("strategies")
        } else {
            record
        };
        record.lazy("outcome", move |cx| {
            outcome(
                cx,
                &self.game,
                self.induction
                    .outcome(&self.positions, self.plays[entry], &cx.control)?,
            )
        })
    }
}
