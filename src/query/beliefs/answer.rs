//! A list of equilibria in a tree as a result: its entries, who belongs to it, and how it prints.

use std::sync::Arc;

use itertools::Itertools;

use super::hidden::{beliefs_value, unseen};
use super::numbers::Numbers;
use super::phrases::Hull;
use super::story::{Story, kind_name};
use super::verify::is_supported;
use crate::diagnostic::SourceResult;
use crate::picture::Figure;
use crate::query::common::list::corner_numbers;
use crate::query::common::listing::{self, Listed, Summary};
use crate::query::common::profile::{Choices, Profile, is_same_but_for_rounding, profile_value};
use crate::query::common::reasons::reason_text;
use crate::query::presenting::{Marks, tree_figure};
use crate::query::tree::asked::Asked;
use crate::query::tree::profiles::{
    behaviour, is_large, outcome, own_reach, set_table, strategy_text, tree_of,
};
use crate::query::tree::sets::Corners;
use crate::runtime::call::{Call, rounded};
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::tree::Tree;
use selten_math::Control;
use selten_solve::beliefs::signalling::{Account, Signalling};
use selten_solve::beliefs::{Concept, Implications, Layout, Listing, Request};
use selten_solve::set::Piece;
use selten_verify::Tolerance;
use selten_verify::tree::{Concept as Plain, deviation_beyond};

/// How many equilibria one picture shows.
const MAX_DRAWN: usize = 4;
/// Up to this many profiles stand side by side, with a row for each set, if a player has more sets than fit a cell.
const SIDE_BY_SIDE: usize = 4;
const SETS_IN_A_CELL: usize = 4;
/// Beliefs at a set of more nodes are shown by one member, and not as a set.
const MAX_NODES_TOLD: usize = 6;

pub struct Answer {
    pub game: Game,
    pub tree: Arc<Tree>,
    pub request: Request,
    /// What is asked of the profiles, if they come without beliefs.
    pub plain: Option<Plain>,
    pub listing: Listing,
    pub account: Option<Account>,
    pub signalling: Option<Signalling>,
    /// By entry.
    pub payoffs: Vec<Vec<Value>>,
}

impl Answer {
    pub fn new(
        call: &Call,
        request: Request,
        plain: Option<Plain>,
        found: (Listing, Option<Account>),
    ) -> SourceResult<Answer> {
        let game = call.game()?.clone();
        let (listing, account) = found;
        let tree = tree_of(&call.cx, &game)?;
        let payoffs = listing
            .equilibria
            .iter()
            .map(|of| {
                Numbers {
                    tree: &tree,
                    of,
                    control: call.control(),
                }
                .payoffs()
            })
            .collect::<SourceResult<_>>()?;
        let signalling = plain
            .is_none()
            .then(|| Signalling::recognise(&tree))
            .flatten();
        Ok(Answer {
            game,
            tree,
            request,
            plain,
            listing,
            account,
            signalling,
            payoffs,
        })
    }

    pub fn record(self, call: &Call, noun: String, method: &'static str) -> SourceResult<Record> {
        let request = self.request;
        let listing = &self.listing;
        let missing = match &listing.doubt {
            _ if listing.stopped => Some("the search was stopped".into()),
            _ if request.one && !listing.equilibria.is_empty() => {
                Some("only one was asked for".into())
            }
            doubt => doubt.as_ref().map(reason_text),
        };
        let summary = Summary {
            noun,
            finite: listing.is_finite(),
            components: listing.components(),
            missing,
            exact: (0..listing.equilibria.len())
                .map(|entry| self.numbers(entry, call.control()).is_exact())
                .fold_ok(true, |a, b| a && b)?,
            method,
        };
        let answer = Arc::new(self);
        let explained = answer.clone();
        let drawn = answer.clone();
        let record = listing::record(call, summary, answer)?;
        Ok(record
            .explained(move |cx, style| explained.working(cx, style))
            .drawn(move |cx, style| drawn.figure(cx, style)))
    }

    pub fn numbers<'a>(&'a self, entry: usize, control: &'a Control) -> Numbers<'a> {
        Numbers {
            tree: &self.tree,
            of: &self.listing.equilibria[entry],
            control,
        }
    }

    fn mix_at(&self, entry: usize, infoset: usize) -> Vec<Value> {
        let one = &self.listing.equilibria[entry];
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

    /// By set: whether what is done there is part of the entry.
    fn counted(&self, entry: usize) -> Vec<bool> {
        match self.counts_every_set() {
            true => vec![true; self.tree.infoset_count()],
            false => own_reach(&self.tree, &self.listing.equilibria[entry].profile),
        }
    }

    fn mix(&self, entry: usize, player: usize, set: usize) -> Vec<Value> {
        self.tree
            .infosets_of(player)
            .nth(set)
            .map_or(Vec::new(), |infoset| self.mix_at(entry, infoset))
    }

    fn outcome(&self, cx: &Context, entry: usize) -> SourceResult<Value> {
        let leaves = self.numbers(entry, &cx.control).outcome()?.into_iter();
        outcome(
            cx,
            &self.game,
            leaves.map(|(leaf, odds)| (self.tree.play(leaf), odds)),
        )
    }

    fn interim(&self, cx: &Context, entry: usize) -> SourceResult<Value> {
        let tree = &self.tree;
        let numbers = self.numbers(entry, &cx.control);
        let mut all = Vec::new();
        for (player, name) in tree.players().iter().enumerate() {
            let mut own = Vec::new();
            for label in tree.types_of(player) {
                let given = Vec::from_iter(
                    (0..tree.players().len()).map(|other| (other == player).then(|| label.clone())),
                );
                let paid =
                    numbers.payoff_given(player, tree.plays_given(&numbers.of.profile, &given))?;
                own.extend(paid.map(|paid| (label, paid)));
            }
            all.extend((!own.is_empty()).then(|| (name, Value::map(own))));
        }
        Ok(Value::map(all))
    }

    fn figure(&self, cx: &Context, style: &Style) -> SourceResult<Figure> {
        let tree = &*self.tree;
        let listing = &self.listing;
        let firsts = (0..listing.equilibria.len())
            .unique_by(|&entry| listing.component_of[entry])
            .take(MAX_DRAWN);
        let draw = |entry: usize| {
            let numbers = self.numbers(entry, &cx.control);
            let behaviour = Vec::from_iter(
                (0..tree.infoset_count()).flat_map(|infoset| self.mix_at(entry, infoset)),
            );
            let belief = |node: usize| {
                let infoset = tree
                    .infoset_at(node)
                    .filter(|&set| self.plain.is_none() && tree.members(set).len() > 1)?;
                numbers
                    .belief(infoset)
                    .ok()?
                    .get(tree.members(infoset).position(|member| member == node)?)
                    .cloned()
            };
            tree_figure(
                tree,
                style,
                &Marks {
                    behaviour: Some(&behaviour),
                    counted: Some(&self.counted(entry)),
                    belief: Some(&belief),
                },
            )
        };
        let mut figures = firsts.map(draw).collect::<SourceResult<Vec<_>>>()?;
        match figures.len() {
            0 => tree_figure(tree, style, &Marks::default()),
            1 => Ok(figures.swap_remove(0)),
            _ => Ok(Figure::Several(figures)),
        }
    }

    /// A row for each set of several nodes: whose it is, and what is believed there.
    fn belief_rows(
        &self,
        entry: usize,
        style: &Style,
        control: &Control,
    ) -> SourceResult<Vec<Vec<String>>> {
        let tree = &*self.tree;
        let numbers = self.numbers(entry, control);
        let implied = Implications::new(tree, &numbers.of.profile, self.request.concept, control)?;
        let arrivals = || implied.inferences.iter().flatten();
        let free = arrivals()
            .filter(|arrival| arrival.groups.len() > 1)
            .count();
        let mut rows = Vec::new();
        for arrival in arrivals().sorted_by_key(|arrival| tree.mover(arrival.infoset)) {
            control.check()?;
            let infoset = arrival.infoset;
            let labels = unseen(tree, arrival.infoset);
            let belief = numbers.belief(infoset)?;
            let mut text = match &numbers.of.irrational {
                Some(_) => style.mix(&labels, belief),
                None => Hull::new(&labels, [numbers.of.beliefs[infoset].clone()], style).belief(),
            };
            // The whole set of beliefs can be told where nothing ties it to those at other sets.
            let is_linked = arrivals().any(|other| {
                other
                    .link
                    .as_ref()
                    .is_some_and(|l| infoset == l.from || infoset == other.infoset)
            });
            let stands_alone = match self.request.concept {
                Concept::Weak => !tree
                    .parent_moves()
                    .iter()
                    .flatten()
                    .any(|own| tree.moves(infoset).contains(own)),
                Concept::Perfect => !is_linked,
                Concept::Sequential => {
                    let slips = arrival
                        .groups
                        .iter()
                        .filter_map(|group| arrival.surprises[group[0]].as_ref());
                    free == 1
                        && !is_linked
                        && slips.clone().all(|way| way.len() == 1)
                        && slips.clone().all_unique()
                }
            };
            if arrival.groups.len() > 1
                && stands_alone
                && arrival.groups.len() <= MAX_NODES_TOLD
                && numbers.of.irrational.is_none()
            {
                text =
                    Hull::new(&labels, implied.belief_corners(arrival, control)?, style).belief();
            } else if arrival.groups.len() > 1 {
                text = format!("for instance {text}");
            }
            let number = if rows.is_empty() {
                (entry + 1).to_string()
            } else {
                String::new()
            };
            let place = format!(
                "{} at {}",
                tree.players()[tree.mover(infoset)],
                tree.infoset_name(infoset)
            );
            rows.push(vec![
                number,
                place,
                if arrival.on_path { "on" } else { "off" }.into(),
                text,
            ]);
        }
        Ok(rows)
    }

    fn tell_sets(&self, style: &Style, page: &mut Page) {
        let sets = &self.listing.sets;
        let all = &self.listing.equilibria;
        let shown = sets.len().min(style.rows() / 5);
        for set in &sets[..shown] {
            let corners = Corners {
                tree: &self.tree,
                profiles: set.iter().map(|&corner| &all[corner].profile[..]).collect(),
                counted: set.iter().map(|&corner| self.counted(corner)).collect(),
                numbers: corner_numbers(&Piece::convex(set.clone()), style),
            };
            let in_words = set.iter().all(|&corner| all[corner].irrational.is_none())
                && !self.request.outcomes;
            let text = in_words.then(|| corners.product_text(style)).flatten();
            let text = text.unwrap_or_else(|| corners.mixture_text(self.counts_every_set()));
            page.line(format!("Between {}: {text}.", corners.numbers));
        }
        page.rest(shown, sets.len(), "sets");
    }

    fn tell_beliefs(&self, cx: &Context, style: &Style, page: &mut Page) -> SourceResult<()> {
        // Where nothing can surprise, beliefs only repeat the strategies.
        if self.plain.is_some()
            || Layout::of(&self.tree, &cx.control)?.needs_no_beliefs(self.request.concept)
        {
            return Ok(());
        }
        let mut rows = Vec::new();
        let mut shown = 0;
        while shown < self.count() && rows.len() < style.rows() {
            rows.extend(self.belief_rows(shown, style, &cx.control)?);
            shown += 1;
        }
        let total = rows.len();
        rows.truncate(style.rows());
        if !rows.is_empty() {
            let kept = rows.len();
            page.gap()
                .table(["", "set", "path", "belief"].map(String::from).into(), rows);
            if kept < total {
                page.rest(kept, total, "sets")
            } else {
                page.rest(shown, self.count(), "entries' beliefs")
            };
        }
        Ok(())
    }
}

impl Listed for Answer {
    fn count(&self) -> usize {
        self.listing.equilibria.len()
    }

    fn payoffs(&self, entry: usize) -> Vec<Value> {
        self.payoffs[entry].clone()
    }

    fn component(&self, entry: usize) -> usize {
        self.listing.component_of[entry]
    }

    fn strategies(&self, _: &Context, entry: usize) -> SourceResult<Value> {
        self.tree.require_names()?;
        Ok(profile_value(&*self.tree, &|player, set| {
            self.mix(entry, player, set)
        }))
    }

    fn describe(&self, entry: usize, style: &Style) -> Vec<String> {
        let counted = self.counted(entry);
        let text = |player| {
            strategy_text(&self.tree, player, &counted, style, &|set| {
                self.mix_at(entry, set)
            })
        };
        (0..self.tree.players().len()).map(text).collect()
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let given = Profile::read(cx, &*self.tree, profile)?;
        let Request {
            pure,
            symmetric,
            undominated,
            ..
        } = self.request;
        let concept = self.plain.unwrap_or(Plain::SubgamePerfect);
        let asked = Asked {
            concept,
            one: false,
            pure,
            symmetric,
            undominated,
            outcomes: false,
        };
        let profile = behaviour(&self.tree, &given, asked.need())?;
        if self.request.one {
            let is_same = |entry: usize| {
                let counted = self.counted(entry);
                let mut moves = (0..counted.len())
                    .filter(|&set| counted[set])
                    .map(|set| self.tree.moves(set));
                moves.all(|moves| {
                    let listed = &self.listing.equilibria[entry].profile[moves.clone()];
                    let asked = &profile[moves];
                    listed == asked
                        || (!given.is_rational() && is_same_but_for_rounding(listed, asked))
                })
            };
            return Ok((0..self.count()).any(is_same));
        }
        let tolerance = Tolerance::of_tree(rounded(&self.game, given.is_rational()), &self.tree);
        let is_equilibrium = match self.plain {
            Some(concept) => {
                deviation_beyond(&self.tree, &profile, concept, &tolerance, &cx.control)?.is_none()
            }
            None => is_supported(&self.tree, &profile, self.request, &tolerance, &cx.control)?,
        };
        Ok(is_equilibrium
            && asked
                .filter(&self.tree, &cx.control)?
                .objection(&profile)?
                .is_none())
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let outcome = self.clone();
        let rest = self.clone();
        let record = record.lazy("outcome", move |cx| outcome.outcome(cx, entry));
        let record = if is_large(&self.tree) {
            record.on_request("strategies")
        } else {
            record
        };
        match (self.plain, &self.signalling) {
            (Some(Plain::BayesNash), _) => {
                record.lazy("interim", move |cx| rest.interim(cx, entry))
            }
            (Some(_), _) => record,
            (None, signalling) => {
                let record = record.lazy("beliefs", move |cx| {
                    beliefs_value(&rest.tree, &|set| {
                        rest.numbers(entry, &cx.control).belief(set)
                    })
                });
                let record = if is_large(&self.tree) {
                    record.on_request("beliefs")
                } else {
                    record
                };
                let kind = |game: &Signalling| {
                    game.kind(
                        &game
                            .split(&self.tree, &self.listing.equilibria[entry].profile)
                            .0,
                    )
                };
                signalling.iter().fold(record, |record, game| {
                    record.with("kind", kind_name(kind(game)))
                })
            }
        }
    }

    fn body(
        &self,
        cx: &Context,
        style: &Style,
        page: &mut Page,
        table: &dyn Fn(&mut Page),
    ) -> SourceResult<()> {
        if let Some(account) = &self.account {
            Story::new(&self.tree, &account.game, style).tell(
                account,
                self.request.criterion,
                self.request.outcomes,
                page,
            );
            return Ok(());
        }
        let tree = &*self.tree;
        let players = Vec::from_iter(0..self.tree.players().len());
        if (1..=SIDE_BY_SIDE).contains(&self.count())
            && players
                .iter()
                .any(|&p| tree.infosets_of(p).len() > SETS_IN_A_CELL)
        {
            let counted: Vec<Vec<bool>> =
                (0..self.count()).map(|entry| self.counted(entry)).collect();
            let mix = |infoset: usize, entry: usize| match counted[entry][infoset] {
                true => style.mix(tree.actions(infoset), self.mix_at(entry, infoset)),
                false => String::new(),
            };
            set_table(
                page,
                tree,
                &players,
                (1..=self.count()).map(|entry| entry.to_string()).collect(),
                style,
                &mix,
            )?;
            page.gap();
            for (paid, number) in self.payoffs.iter().zip(1..) {
                page.line(format!(
                    "The {}s of {number}: {}",
                    style.unit(),
                    style.payoffs(paid)
                ));
            }
        } else {
            table(page);
        }
        self.tell_sets(style, page.gap());
        if self.listing.stopped {
            Ok(())
        } else {
            self.tell_beliefs(&cx.unstoppable(), style, page)
        }
    }
}
