//! Equilibria of a Bayesian game by counts as a result: their fields, their table, and which profiles are among them.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use selten_game::Label;
use selten_math::{Rational, Real};
use selten_solve::set::{EquilibriumSet, Piece};
use selten_verify::Tolerance;
use selten_verify::bayesian_counts::Member;
use selten_verify::equilibrium::bayesian_counts::{FamilyProfile, Strategy};
use selten_verify::tree::Concept;

use super::Family;
use super::profiles::{Valued, members};
use super::text::{group_names, mix_text, short, strategy_text};
use crate::diagnostic::SourceResult;
use crate::query::common::conditions::{Block, conditions_text};
use crate::query::common::listing::{Listing, Sections, corner_numbers};
use crate::query::common::mixtures::hull_text;
use crate::query::common::profile::{Profile, is_same_but_for_rounding, strategy_value};
use crate::query::tree::asked::Asked;
use crate::runtime::call::rounded;
use crate::runtime::eval::Context;
use crate::runtime::rules::counts::plays;
use crate::runtime::value::{Page, Record, Style, Value};

/// So few equilibria are printed side by side, a row to a set, once there are more sets than [`SETS_IN_A_CELL`].
const SIDE_BY_SIDE: usize = 4;
const SETS_IN_A_CELL: usize = 3;
/// The most types whose interim payoffs are printed.
const MOST_TYPES: usize = 8;

pub struct Listed {
    pub family: Family,
    pub set: EquilibriumSet<FamilyProfile>,
    pub asked: Asked,
    /// Whether all players have the same strategy, in every equilibrium that is listed.
    is_symmetric: bool,
    /// Otherwise the strategies, which the rows name by number if they are more than an action.
    legend: IndexSet<Vec<Rational>>,
}

impl Listed {
    pub fn new(family: Family, set: EquilibriumSet<FamilyProfile>, asked: Asked) -> Listed {
        let is_symmetric = set.corners.iter().all(|own| own.strategies.len() == 1);
        let mut legend = IndexSet::new();
        if !is_symmetric && family.counts.sets().len() > 1 {
            // The orders of the players in one equilibrium share its strategies.
            let shared = set.corners.iter().map(|own| &own.strategies);
            let distinct = shared.dedup_by(|a, b| Arc::ptr_eq(a, b));
            let strategies = distinct.flat_map(|own| &own[..]);
            legend.extend(strategies.map(|own| own.nearby(&family.counts)));
        }
        Listed {
            family,
            set,
            asked,
            is_symmetric,
            legend,
        }
    }

    /// A pure strategy's one action, or its number in the legend.
    fn name_of(&self, strategy: &Strategy, style: &Style) -> String {
        let game = &self.family.counts;
        match self.legend.get_index_of(&strategy.nearby(game)) {
            Some(number) => format!("s{}", number + 1),
            None => strategy_text(game, &strategy.probabilities, style),
        }
    }

    fn print_legend(&self, style: &Style, page: &mut Page) {
        let rows = self.legend.iter().zip(1..).map(|(strategy, number)| {
            let strategy = strategy.iter().cloned().map(Real::from).collect_vec();
            let text = strategy_text(&self.family.counts, &strategy, style);
            vec![format!("s{number}"), text]
        });
        page.gap()
            .line("The strategies:")
            .table(Vec::new(), rows.take(style.rows()))
            .rest(style.rows(), self.legend.len(), "strategies");
    }

    /// The strategy of all in a symmetric equilibrium.
    fn common(&self, entry: usize) -> &Strategy {
        &self.set.corners[entry].strategies[0]
    }

    /// A value for each player, which is made once for each strategy.
    fn by_player(&self, profile: &FamilyProfile, of: impl Fn(&Strategy) -> Value) -> Value {
        let values = profile.strategies.iter().map(of).collect_vec();
        let own = profile.strategy_of.iter().map(|&own| &values[own]);
        Value::map(self.family.counts.players().iter().zip(own))
    }

    fn interim(&self, entry: usize) -> Value {
        let game = &self.family.counts;
        let types = game.possible_types();
        if types.is_empty() {
            return Value::map::<Value, Value>([]);
        }
        self.by_player(&self.set.corners[entry], |strategy| {
            let labels = types.iter().map(|(own, _)| &game.types()[*own]);
            Value::map(labels.zip(&strategy.payoffs[1..]))
        })
    }

    /// Products of irrational probabilities are approximate.
    fn outcome(&self, cx: &Context, entry: usize) -> SourceResult<Value> {
        let profile = &self.set.corners[entry];
        let rounded = |odds: &Real| match odds {
            Real::Algebraic(root) => Value::from(Real::from(root.to_f64())),
            other => other.into(),
        };
        let strategies = profile.strategies.iter();
        let strategies = strategies.map(|own| own.probabilities.iter().map(rounded).collect_vec());
        let strategies = strategies.collect_vec();
        let players = profile.strategy_of.iter();
        let players = players.map(|&own| (&strategies[own][..], None));
        let Family {
            game,
            outline,
            counts,
        } = &self.family;
        plays(cx, game, (outline, counts), &players.collect_vec())
    }

    /// Whether these players have the strategies of a listed profile, within rounding unless both are rational.
    fn is_same(&self, listed: &FamilyProfile, given: &[Member], is_rational: bool) -> bool {
        let groups = listed.groups(&self.family.counts);
        let is_exact = is_rational && listed.is_rational();
        listed.strategy_of.iter().zip(given).all(|(&group, given)| {
            let own = &groups[group].0.strategy;
            *own == given.strategy || (!is_exact && is_same_but_for_rounding(own, &given.strategy))
        })
    }

    /// What is played at each set, if that varies from set to set independently.
    fn product_text(&self, piece: &Piece, style: &Style) -> Option<String> {
        let game = &self.family.counts;
        let mut corners = Vec::new();
        for strategy in piece.corners.iter().map(|&corner| self.common(corner)) {
            corners.push(strategy.is_rational().then(|| strategy.nearby(game))?);
        }
        let mut combinations = 1usize;
        let mut parts = Vec::new();
        for (set, places) in game.sets().iter().zip(game.places()) {
            let mixes = corners.iter().map(|own| &own[places.clone()]);
            let mixes: Vec<&[Rational]> = mixes.unique().collect();
            combinations = combinations.saturating_mul(mixes.len());
            let played = hull_text(style, &set.actions, &mixes);
            parts.push(format!("at {}, each plays {played}", set.name));
        }
        (combinations == corners.len()).then(|| parts.join("; "))
    }

    fn print_side_by_side(&self, style: &Style, page: &mut Page) {
        let game = &self.family.counts;
        let entries = 0..self.set.corners.len();
        let mut header = vec!["at".to_string()];
        match entries.len() {
            1 => header.push("each plays".into()),
            count => header.extend((1..=count).map(|number| format!("in {number}"))),
        }
        let mut rows = Vec::new();
        for (set, own) in game.sets().iter().enumerate().take(style.rows()) {
            let strategies = entries
                .clone()
                .map(|entry| &self.common(entry).probabilities);
            let mixes = strategies.map(|strategy| mix_text(game, strategy, set, style));
            rows.push([own.name.to_string()].into_iter().chain(mixes).collect());
        }
        page.table(header, rows)
            .rest(style.rows(), game.sets().len(), "information sets")
            .gap();
        for entry in entries {
            let paid = style.payoff(short(&self.common(entry).payoffs[0], style));
            let which = match self.set.corners.len() {
                1 => String::new(),
                _ => format!(" in {}", entry + 1),
            };
            page.line(format!("  each player's {}{which}: {paid}", style.unit()));
        }
    }

    fn print_interim(&self, style: &Style, page: &mut Page) {
        let game = &self.family.counts;
        let types = game.possible_types();
        if types.is_empty() || (types.len() > MOST_TYPES && !style.in_full) {
            return;
        }
        let mut header = vec![String::new()];
        header.extend(types.iter().map(|(own, _)| game.types()[*own].to_string()));
        let mut rows = Vec::new();
        for entry in 0..self.set.corners.len().min(style.rows()) {
            let mut row = vec![(entry + 1).to_string()];
            let payoffs = self.common(entry).payoffs[1..].iter();
            row.extend(payoffs.map(|paid| style.payoff(short(paid, style))));
            rows.push(row);
        }
        page.gap()
            .line(format!("Each type's interim {}:", style.unit()))
            .table(header, rows);
    }
}

impl Listing for Listed {
    type Profile = FamilyProfile;

    fn set(&self) -> &EquilibriumSet<FamilyProfile> {
        &self.set
    }

    fn payoffs(&self, profile: &FamilyProfile) -> Vec<Value> {
        let strategies = profile.strategy_of.iter();
        strategies
            .map(|&own| Value::from(&profile.strategies[own].payoffs[0]))
            .collect()
    }

    /// One for each strategy, in the order in which they are described.
    fn shown_payoffs(&self, profile: &FamilyProfile, style: &Style) -> Vec<Value> {
        let strategies = profile.strategies.iter();
        strategies
            .map(|own| short(&own.payoffs[0], style).into())
            .collect()
    }

    fn is_exact(&self, profile: &FamilyProfile) -> bool {
        let strategies = profile.strategies.iter();
        let mut numbers = strategies.flat_map(|own| own.probabilities.iter().chain(&own.payoffs));
        numbers.all(Real::is_exact)
    }

    fn strategies(&self, _: &Context, profile: &FamilyProfile) -> SourceResult<Value> {
        let game = &*self.family.counts;
        Ok(self.by_player(profile, |strategy| {
            strategy_value(game, 0, &|set| {
                let mix = &strategy.probabilities[game.places()[set].clone()];
                mix.iter().map(Value::from).collect()
            })
        }))
    }

    fn columns(&self, _: &[Label]) -> Vec<String> {
        if self.is_symmetric {
            vec!["each plays".into()]
        } else {
            vec!["who plays what".into()]
        }
    }

    fn describe(&self, profile: &FamilyProfile, style: &Style) -> Vec<String> {
        let game = &self.family.counts;
        if self.is_symmetric {
            return vec![strategy_text(
                game,
                &profile.strategies[0].probabilities,
                style,
            )];
        }
        let mut groups = profile.strategies.iter().enumerate().map(|(group, own)| {
            let names = group_names(game, &profile.strategy_of, group);
            format!("{names}: {}", self.name_of(own, style))
        });
        vec![groups.join("; ")]
    }

    fn describe_piece(&self, piece: &Piece, style: &Style) -> Option<String> {
        let game = &self.family.counts;
        if let Some(conditions) = piece.conditions() {
            let blocks = game
                .sets()
                .iter()
                .zip(game.places())
                .map(|(set, places)| Block {
                    opening: format!("at {}, each plays", set.name),
                    actions: &set.actions,
                    places: places.clone().map(Some).collect(),
                });
            return conditions_text(conditions, blocks, style);
        }
        self.product_text(piece, style).or_else(|| {
            let numbers = corner_numbers(piece, style);
            Some(format!(
                "all play the same mixture of the strategies in {numbers}"
            ))
        })
    }

    fn contains(&self, cx: &Context, value: &Value) -> SourceResult<bool> {
        let Family { game, counts, .. } = &self.family;
        let profile = Profile::read(cx, &**counts, value)?;
        let given = members(counts, &profile, &[], None)?;
        let is_rational = profile.is_rational();
        let is_whole_list = self.set.is_complete() && self.set.is_finite();
        if self.asked.one || (!is_rational && is_whole_list) {
            let mut corners = self.set.corners.iter();
            return Ok(corners.any(|corner| self.is_same(corner, &given, is_rational)));
        }

        // Otherwise it is a member if it is an equilibrium of the kind that was asked for.
        let valued = Valued::new(self.family.clone(), given, is_rational, cx)?;
        let tolerance = Tolerance::of_bayesian_counts(rounded(game, is_rational), counts);
        Ok(valued.worst(true, &tolerance).is_none() && valued.objection(&self.asked).is_none())
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let listed = self.clone();
        let record = record
            .lazy("outcome", move |cx| listed.outcome(cx, entry))
            .on_request("outcome");
        if self.asked.concept != Concept::BayesNash {
            return record;
        }
        record.lazy("interim", move |_| Ok(self.interim(entry)))
    }

    fn body(&self, _: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        let count = self.set.corners.len();
        let is_symmetric = count > 0 && self.is_symmetric;
        let has_many_sets = self.family.counts.sets().len() > SETS_IN_A_CELL;
        if is_symmetric && has_many_sets && count <= SIDE_BY_SIDE {
            self.print_side_by_side(usual.style, page);
        } else {
            usual.corners(page);
        }
        usual.pieces(page);
        if !self.legend.is_empty() {
            self.print_legend(usual.style, page);
        }
        if is_symmetric && self.asked.concept == Concept::BayesNash {
            self.print_interim(usual.style, page);
        }
        Ok(())
    }
}
