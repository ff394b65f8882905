//! A list of equilibria with beliefs as a result: its entries, who belongs to it, and how it prints.

use super::hidden::beliefs_value;
use super::numbers::Numbers;
use super::story::{Story, kind_name};
use super::verify::is_supported;
use crate::diagnostic::SourceResult;
use crate::picture::Figure;
use crate::query::common::listing::{self, Listing, Sections, corner_numbers};
use crate::query::common::profile::{Choices, Profile, is_same_but_for_rounding, profile_value};
use crate::query::presenting::{Marks, tree_figure};
use crate::query::tree::asked::Asked;
use crate::query::tree::profiles::{
    behaviour, is_large, outcome, own_reach, set_table, strategy_text, tree_of,
};
use crate::query::tree::sets::{Corners, by_conditions};
use crate::runtime::call::{Call, rounded};
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Page, Record, Style, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use selten_game::tree::{Behaviour, Tree};
use selten_math::{Control, Rational};
use selten_solve::beliefs::signalling::{Classification, Signalling};
use selten_solve::beliefs::{Refinement, Request};
use selten_solve::set::{EquilibriumSet, Piece};
use selten_verify::Tolerance;
use selten_verify::beliefs::{Assessment, Equilibrium};
use selten_verify::tree::{Concept as Plain, deviation_beyond};
use std::sync::Arc;

/// How many equilibria one picture shows.
const MAX_DRAWN: usize = 4;
/// Up to this many profiles stand side by side, with a row for each set, if a player has more sets than fit a cell.
const SIDE_BY_SIDE: usize = 4;
const SETS_IN_A_CELL: usize = 4;

pub struct Answer {
    pub game: Game,
    pub tree: Arc<Tree>,
    pub request: Request,
    refinement: Option<Refinement>,
    /// What is asked of the profiles, if they come without beliefs.
    pub plain: Option<Plain>,
    pub set: EquilibriumSet<Equilibrium>,
    pub classification: Option<Classification>,
    pub signalling: Option<Signalling>,
    /// What each irrational equilibrium pays, by its rounded profile.
    irrational_payoffs: FxHashMap<Behaviour, Vec<Value>>,
    /// Some probability or payoff is known only roughly.
    is_rounded: bool,
}

impl Answer {
    pub fn new(
        call: &Call,
        request: Request,
        plain: Option<Plain>,
        (mut set, classification): (EquilibriumSet<Equilibrium>, Option<Classification>),
    ) -> SourceResult<Answer> {
        let game = call.game()?.clone();
        let tree = tree_of(&call.cx, &game)?;
        if request.one && !set.completeness.is_stopped() {
            set.keep_first();
        }

        // Algebraic payoffs take time, so they are worked out while the call can still be stopped.
        let mut irrational_payoffs = FxHashMap::default();
        let mut is_rounded = false;
        for corner in &set.corners {
            let numbers = Numbers {
                tree: &tree,
                of: &corner.assessment,
                control: call.control(),
            };
            if numbers.of.irrational.is_some() {
                irrational_payoffs.insert(numbers.of.profile.clone(), numbers.payoffs()?);
                is_rounded |= !numbers.is_exact()?;
            }
        }

        Ok(Answer {
            signalling: plain
                .is_none()
                .then(|| Signalling::recognise(&tree))
                .flatten(),
            game,
            tree,
            request,
            refinement: Asked::new(call).refinement,
            plain,
            set,
            classification,
            irrational_payoffs,
            is_rounded,
        })
    }

    pub fn record(self, call: &Call, noun: String, method: &'static str) -> SourceResult<Record> {
        let answer = Arc::new(self);
        let drawn = answer.clone();
        Ok(listing::record(call, noun, method, answer.clone())?
            .explained(move |cx, style| answer.working(cx, style))
            .drawn(move |cx, style| drawn.figure(cx, style)))
    }

    pub fn assessment(&self, entry: usize) -> &Assessment {
        &self.set.corners[entry].assessment
    }

    pub fn numbers<'a>(&'a self, entry: usize, control: &'a Control) -> Numbers<'a> {
        Numbers {
            tree: &self.tree,
            of: self.assessment(entry),
            control,
        }
    }

    /// The first entry of each component.
    pub fn representatives(&self) -> impl Iterator<Item = usize> {
        (0..self.set.corners.len()).unique_by(|&entry| self.set.components.of(entry))
    }

    fn mix(&self, one: &Assessment, infoset: usize) -> Vec<Value> {
        let moves = self.tree.moves(infoset);
        match &one.irrational {
            Some(irrational) => irrational.profile[moves].iter().map(Value::from).collect(),
            None => one.profile[moves].iter().map(Value::from).collect(),
        }
    }

    /// Whether a strategy must be best also where the player's own moves never lead.
    fn counts_every_set(&self) -> bool {
        !matches!(self.plain, Some(Plain::Nash | Plain::BayesNash))
    }

    /// By information set: whether what is done there is part of the equilibrium.
    fn counted(&self, one: &Assessment) -> Vec<bool> {
        if self.counts_every_set() {
            vec![true; self.tree.infoset_count()]
        } else {
            own_reach(&self.tree, &one.profile)
        }
    }

    /// Whether a profile plays as a listed one does, wherever that counts.
    fn is_same(&self, listed: &Assessment, given: &[Rational], is_rational: bool) -> bool {
        let counted = self.counted(listed);
        (0..counted.len())
            .filter(|&infoset| counted[infoset])
            .all(|infoset| {
                let own = &listed.profile[self.tree.moves(infoset)];
                let other = &given[self.tree.moves(infoset)];
                own == other || (!is_rational && is_same_but_for_rounding(own, other))
            })
    }

    fn outcome(&self, cx: &Context, entry: usize) -> SourceResult<Value> {
        let leaves = self.numbers(entry, &cx.control).outcome()?.into_iter();
        outcome(
            cx,
            &self.game,
            leaves.map(|(leaf, odds)| (self.tree.play(leaf), odds)),
        )
    }

    /// Payoffs by player and type.
    fn interim(&self, cx: &Context, entry: usize) -> SourceResult<Value> {
        let tree = &self.tree;
        let numbers = self.numbers(entry, &cx.control);
        let mut by_player = Vec::new();
        for (player, name) in tree.players().iter().enumerate() {
            let mut by_type = Vec::new();
            for label in tree.types_of(player) {
                let mut given = vec![None; tree.players().len()];
                given[player] = Some(label.clone());
                let plays = tree.plays_given(&numbers.of.profile, &given);
                if let Some(paid) = numbers.payoff_given(player, plays)? {
                    by_type.push((label, paid));
                }
            }
            if !by_type.is_empty() {
                by_player.push((name, Value::map(by_type)));
            }
        }
        Ok(Value::map(by_player))
    }

    fn figure(&self, cx: &Context, style: &Style) -> SourceResult<Figure> {
        let mut figures = Vec::new();
        for entry in self.representatives().take(MAX_DRAWN) {
            let numbers = self.numbers(entry, &cx.control);
            let infosets = 0..self.tree.infoset_count();
            let behaviour =
                Vec::from_iter(infosets.flat_map(|infoset| self.mix(numbers.of, infoset)));
            let marks = Marks {
                behaviour: Some(&behaviour),
                counted: Some(&self.counted(numbers.of)),
                belief: Some(&|node| self.belief_in(&numbers, node)),
            };
            figures.push(tree_figure(&self.tree, style, &marks)?);
        }
        match figures.len() {
            0 => tree_figure(&self.tree, style, &Marks::default()),
            1 => Ok(figures.swap_remove(0)),
            _ => Ok(Figure::Several(figures)),
        }
    }

    /// The mover's belief in a node, if it is one of several.
    fn belief_in(&self, numbers: &Numbers, node: usize) -> Option<Value> {
        let infoset = self.tree.infoset_at(node)?;
        if self.plain.is_some() || self.tree.members(infoset).len() == 1 {
            return None;
        }
        let place = self
            .tree
            .members(infoset)
            .position(|member| member == node)?;
        numbers.belief(infoset).ok()?.get(place).cloned()
    }

    fn print_side_by_side(&self, style: &Style, page: &mut Page) -> SourceResult<()> {
        let tree = &*self.tree;
        let corners = &self.set.corners;
        let players = Vec::from_iter(0..tree.players().len());
        let counted = Vec::from_iter(corners.iter().map(|one| self.counted(&one.assessment)));
        let titles = (1..=corners.len())
            .map(|number| number.to_string())
            .collect();
        set_table(page, tree, &players, titles, style, &|infoset, entry| {
            if counted[entry][infoset] {
                style.mix(
                    tree.actions(infoset),
                    self.mix(self.assessment(entry), infoset),
                )
            } else {
                String::new()
            }
        })?;
        page.gap();
        for (corner, number) in corners.iter().zip(1..) {
            let paid = style.payoffs(self.payoffs(corner));
            page.line(format!("The {}s of {number}: {paid}", style.unit()));
        }
        Ok(())
    }
}

impl Listing for Answer {
    type Profile = Equilibrium;

    fn set(&self) -> &EquilibriumSet<Equilibrium> {
        &self.set
    }

    fn payoffs(&self, one: &Equilibrium) -> Vec<Value> {
        match one.assessment.irrational {
            Some(_) => self.irrational_payoffs[&one.assessment.profile].clone(),
            None => one.payoffs.iter().map(Value::from).collect(),
        }
    }

    fn is_rounded(&self) -> bool {
        self.is_rounded
    }

    fn strategies(&self, _: &Context, one: &Equilibrium) -> SourceResult<Value> {
        self.tree.require_names()?;
        Ok(profile_value(&*self.tree, &|player, set| {
            let infoset = self.tree.infosets_of(player).nth(set);
            infoset.map_or(Vec::new(), |infoset| self.mix(&one.assessment, infoset))
        }))
    }

    fn describe(&self, one: &Equilibrium, style: &Style) -> Vec<String> {
        let counted = self.counted(&one.assessment);
        let mut texts = Vec::new();
        for player in 0..self.tree.players().len() {
            texts.push(strategy_text(
                &self.tree,
                player,
                &counted,
                style,
                &|infoset| self.mix(&one.assessment, infoset),
            ));
        }
        texts
    }

    fn describe_piece(&self, piece: &Piece, style: &Style) -> Option<String> {
        let members = Vec::from_iter(piece.corners.iter().map(|&corner| self.assessment(corner)));
        let corners = Corners {
            tree: &self.tree,
            profiles: members.iter().map(|one| &one.profile[..]).collect(),
            counted: members.iter().map(|one| self.counted(one)).collect(),
            numbers: corner_numbers(piece, style),
        };
        if !self.request.outcomes
            && !piece.is_curved()
            && members.iter().all(|one| one.irrational.is_none())
            && let Some(text) = corners.product_text(style)
        {
            return Some(text);
        }
        match piece.conditions() {
            Some(conditions) => by_conditions(&self.tree, conditions, style),
            None => Some(corners.mixture_text(self.counts_every_set())),
        }
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let tree = &*self.tree;
        let given = Profile::read(cx, tree, profile)?;
        let asked = Asked {
            concept: self.plain.unwrap_or(Plain::SubgamePerfect),
            refinement: self.refinement,
            one: false,
            pure: self.request.pure,
            symmetric: self.request.symmetric,
            undominated: self.request.undominated,
            outcomes: false,
        };
        let profile = behaviour(tree, &given, asked.need())?;
        if self.request.one {
            let mut listed = self.set.corners.iter();
            return Ok(
                listed.any(|one| self.is_same(&one.assessment, &profile, given.is_rational()))
            );
        }

        let tolerance = Tolerance::of_tree(rounded(&self.game, given.is_rational()), tree);
        let is_equilibrium = match self.plain {
            Some(concept) => {
                deviation_beyond(tree, &profile, concept, &tolerance, &cx.control)?.is_none()
            }
            None => is_supported(tree, &profile, self.request, &tolerance, &cx.control)?,
        };
        Ok(is_equilibrium
            && asked
                .filter(tree, &cx.control)?
                .objection(&profile)?
                .is_none()
            && asked.survives(tree, &profile, given.is_rational(), &cx.control)?)
    }

    fn extend(self: Arc<Self>, entry: usize, mut record: Record) -> Record {
        let answer = self.clone();
        record = record.lazy("outcome", move |cx| answer.outcome(cx, entry));
        if is_large(&self.tree) {
            record = record.on_request("strategies");
        }
        match self.plain {
            Some(Plain::BayesNash) => {
                return record.lazy("interim", move |cx| self.interim(cx, entry));
            }
            Some(_) => return record,
            None => {}
        }

        let answer = self.clone();
        record = record.lazy("beliefs", move |cx| {
            let numbers = answer.numbers(entry, &cx.control);
            beliefs_value(&answer.tree, &|infoset| numbers.belief(infoset))
        });
        if is_large(&self.tree) {
            record = record.on_request("beliefs");
        }
        if let Some(game) = &self.signalling {
            let (sent, _) = game.split(&self.tree, &self.assessment(entry).profile);
            record = record.with("kind", kind_name(game.kind(&sent)));
        }
        record
    }

    fn body(&self, cx: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        let style = usual.style;
        if let Some(classification) = &self.classification {
            let story = Story::new(&self.tree, &classification.game, style);
            story.tell(
                classification,
                self.request.criterion,
                self.request.outcomes,
                page,
            );
            return Ok(());
        }

        let mut players = 0..self.tree.players().len();
        let has_many_sets =
            players.any(|player| self.tree.infosets_of(player).len() > SETS_IN_A_CELL);
        if has_many_sets && (1..=SIDE_BY_SIDE).contains(&self.set.corners.len()) {
            self.print_side_by_side(style, page)?;
        } else {
            usual.corners(page);
        }
        usual.pieces(page);
        if self.set.completeness.is_stopped() {
            return Ok(());
        }
        self.print_beliefs(style, page, &cx.unstoppable().control)
    }
}
