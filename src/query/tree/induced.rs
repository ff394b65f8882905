//! Equilibria from backward induction as a result. Their tree is built only if a whole profile is asked for.

use std::sync::Arc;

use super::asked::Asked;
use super::profiles::{outcome, outcome_text, strategies, tree_of};
use super::working::{BACKWARD_INDUCTION, MAX_EXPLAINED_NODES, evidence, too_large, worked};
use crate::diagnostic::SourceResult;
use crate::query::common::listing::Listing;
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Record, Style, Value};
use selten_game::Label;
use selten_game::tree::{Behaviour, Positions, Tree};
use selten_math::Control;
use selten_solve::set::EquilibriumSet;
use selten_solve::tree::Induction;
use selten_verify::equilibrium::tree::PerfectPath;

pub struct Induced {
    pub game: Game,
    pub positions: Arc<Positions>,
    pub induction: Induction,
    pub set: EquilibriumSet<PerfectPath>,
    pub asked: Asked,
    /// Whether whole profiles are too large for `--json`.
    pub is_large: bool,
}

impl Induced {
    /// There always is one.
    pub fn first(&self) -> &PerfectPath {
        &self.set.corners[0]
    }

    pub fn behaviour(
        &self,
        cx: &Context,
        path: &PerfectPath,
    ) -> SourceResult<(Arc<Tree>, Behaviour)> {
        let tree = tree_of(cx, &self.game)
            .map_err(|error| error.help("`outcome` gives the path of play without the tree"))?;
        let profile = self
            .induction
            .behaviour(&self.positions, &tree, path, &cx.control)?;
        Ok((tree, profile))
    }

    pub fn worked(self: &Arc<Self>, record: Record) -> Record {
        let induced = self.clone();
        worked(record, BACKWARD_INDUCTION, move |cx| {
            if induced.positions.node_count(&cx.control)? > MAX_EXPLAINED_NODES {
                return Err(too_large());
            }
            let paths = &induced.set.corners;
            evidence(&tree_of(cx, &induced.game)?, paths.len(), |entry| {
                Ok(induced.behaviour(cx, &paths[entry])?.1)
            })
        })
    }

    pub fn play_text(&self, path: &PerfectPath, style: &Style) -> String {
        match self
            .induction
            .outcome(&self.positions, path, &Control::default())
        {
            Ok(plays) => outcome_text(plays.into_iter(), style),
            Err(_) => "too many plays to list".into(),
        }
    }
}

impl Listing for Induced {
    type Profile = PerfectPath;

    fn set(&self) -> &EquilibriumSet<PerfectPath> {
        &self.set
    }

    fn payoffs(&self, path: &PerfectPath) -> Vec<Value> {
        path.payoffs.iter().map(Value::from).collect()
    }

    fn strategies(&self, cx: &Context, path: &PerfectPath) -> SourceResult<Value> {
        let (tree, profile) = self.behaviour(cx, path)?;
        strategies(&tree, &profile)
    }

    fn columns(&self, _: &[Label]) -> Vec<String> {
        vec!["play".into()]
    }

    fn describe(&self, path: &PerfectPath, style: &Style) -> Vec<String> {
        vec![self.play_text(path, style)]
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let (tree, first) = self.behaviour(cx, self.first())?;
        self.asked
            .contains(cx, &self.game, &tree, profile, Some(&first))
    }

    fn extend(self: Arc<Self>, entry: usize, mut record: Record) -> Record {
        if self.is_large {
            record = record.on_request("strategies");
        }
        record.lazy("outcome", move |cx| {
            let path = &self.set.corners[entry];
            let plays = self.induction.outcome(&self.positions, path, &cx.control)?;
            outcome(cx, &self.game, plays)
        })
    }
}
