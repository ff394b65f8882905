//! The result of every query that lists equilibria: its fields, its heading, its table and its continua.
//!
//! All of that is read from an [`EquilibriumSet`], so nothing can be listed that has not passed a checker.

use super::index::with_index;
use super::reasons::reason_text;
use super::sure_play::{with_play, with_shared_play};
use crate::diagnostic::{SourceResult, counted, listed};
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Field, Shape};
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_solve::set::{EquilibriumSet, Piece};
use std::ops::Range;
use std::sync::Arc;

/// The fields of one listed equilibrium. Which of the later ones it has depends on the query and the game.
pub const ENTRY: &[Field] = &[
    Field::new(
        "strategies",
        Shape::Profile,
        "the profile, with a probability for every action",
    ),
    Field::new("payoffs", Shape::Numbers, "by player"),
    Field::new(
        "costs",
        Shape::Numbers,
        "by player, in a game written in costs",
    ),
    Field::new(
        "component",
        Shape::Count,
        "the connected piece of the set that it lies in, from 1",
    ),
    Field::new(
        "outcome",
        Shape::Distribution,
        "the distribution over plays, whose fields are the game's variables",
    ),
    Field::new("play", Shape::Any, "the one play, if the path is certain"),
    Field::new(
        "beliefs",
        Shape::Profile,
        "by player and set, from `pbe` and `sequential`",
    ),
    Field::new(
        "kind",
        Shape::Label,
        "Separating, Pooling or SemiSeparating, in a signalling game",
    ),
    Field::new(
        "interim",
        Shape::Profile,
        "payoffs by player and type, from `bne`",
    ),
    Field::new(
        "valid",
        Shape::Function,
        "with `letters`: where its formulas are still an equilibrium",
    ),
    Field::new(
        "cutoffs",
        Shape::Any,
        "by player, the continuous types at which the action changes: a rising list, or from `bne` one number for a player with two actions",
    ),
    Field::new("loads", Shape::Any, "by resource, in a congestion game"),
    Field::new(
        "counts",
        Shape::Any,
        "how many take each action, among interchangeable players",
    ),
    Field::new(
        "values",
        Shape::Map(&Shape::Numbers),
        "by state and player, in a stochastic game",
    ),
];

pub const FIELDS: &[Field] = &[
    Field::new(
        "equilibria",
        Shape::List(&Shape::Record(ENTRY)),
        "every isolated equilibrium and every corner of a set of them",
    ),
    Field::new("count", Shape::Count, "how many those are"),
    Field::new(
        "finite",
        Shape::Truth,
        "true if the list is the whole set, and false if there is a continuum",
    ),
    Field::new(
        "polyhedral",
        Shape::Truth,
        "false if a continuum is curved; the list then has samples, at least one in each component",
    ),
    Field::new(
        "components",
        Shape::Count,
        "how many connected pieces the whole set has",
    ),
    Field::new(
        "index",
        Shape::List(&Shape::Count),
        "by component, in a table or tree of two players: the index of the component of all Nash equilibria that holds it",
    ),
    Field::new(
        "payoffs",
        Shape::List(&Shape::Numbers),
        "the distinct payoff tuples of the listed ones, sorted",
    ),
    Field::new(
        "costs",
        Shape::List(&Shape::Numbers),
        "the same as costs, in a game written in costs",
    ),
    Field::new(
        "play",
        Shape::Any,
        "the play that all of them share, if there is one; its fields are the game's variables",
    ),
    Field::new("complete", Shape::Truth, "true only if nothing is missing"),
    Field::EXACT,
    Field::METHOD,
];

/// A row with more payoffs shows only the first few.
const MOST_PAYOFFS: usize = 8;
/// Of a piece with more corners, only the first few are named.
const MOST_CORNERS: usize = 8;

/// How the profiles of one kind of game become values and rows. A profile is converted only when it is read.
pub trait Listing: Send + Sync + 'static {
    type Profile;

    fn set(&self) -> &EquilibriumSet<Self::Profile>;

    /// By player.
    fn payoffs(&self, profile: &Self::Profile) -> Vec<Value>;

    /// Those that a row shows.
    fn shown_payoffs(&self, profile: &Self::Profile, _: &Style) -> Vec<Value> {
        self.payoffs(profile)
    }

    fn is_exact(&self, _: &Self::Profile) -> bool {
        true
    }

    /// Whether floats decided which profiles are listed.
    fn is_rounded(&self) -> bool {
        false
    }

    fn strategies(&self, cx: &Context, profile: &Self::Profile) -> SourceResult<Value>;

    fn columns(&self, players: &[Label]) -> Vec<String> {
        players.iter().map(Label::to_string).collect()
    }

    /// One text for each of [`Listing::columns`].
    fn describe(&self, profile: &Self::Profile, style: &Style) -> Vec<String>;

    /// What is played in a piece, if this kind of game has words for that.
    fn describe_piece(&self, _: &Piece, _: &Style) -> Option<String> {
        None
    }

    /// `PROFILE in RESULT`, which is true for every member of the set and not only for its corners.
    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool>;

    /// Adds the other fields of the corner at this place, such as `outcome`.
    fn extend(self: Arc<Self>, _entry: usize, record: Record) -> Record {
        record
    }

    /// What stands under the heading.
    fn body(&self, _: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        usual.corners(page);
        usual.pieces(page);
        Ok(())
    }
}

/// The parts of the page that every kind of game has.
pub struct Sections<'a> {
    pub style: &'a Style,
    list: &'a dyn Printable,
}

impl Sections<'_> {
    /// A row for each corner.
    pub fn corners(&self, page: &mut Page) {
        self.list.print_corners(page, self.style);
    }

    /// A row for each piece.
    pub fn pieces(&self, page: &mut Page) {
        self.list.print_pieces(page, self.style);
    }
}

trait Printable {
    fn print_corners(&self, page: &mut Page, style: &Style);
    fn print_pieces(&self, page: &mut Page, style: &Style);
}

/// `noun` is singular, as in `pure Nash equilibrium`.
pub fn record<L: Listing>(
    call: &Call,
    noun: impl Into<String>,
    method: &'static str,
    listing: Arc<L>,
) -> SourceResult<Record> {
    let set = listing.set();
    let list = Arc::new(List {
        game: call.game()?.name().into(),
        players: call.players()?,
        noun: noun.into(),
        is_exact: !listing.is_rounded()
            && set.corners.iter().all(|corner| listing.is_exact(corner)),
        listing: listing.clone(),
    });
    let entries = list.clone();
    let payoffs = list.clone();
    let members = listing.clone();
    let record = Record::new()
        .lazy("equilibria", move |cx| entries.entries(cx))
        .with("count", set.corners.len())
        .with("finite", set.is_finite())
        .with("polyhedral", set.is_polyhedral())
        .with("components", set.components.count())
        .lazy("payoffs", move |_| payoffs.distinct_payoffs())
        .with("complete", set.is_complete())
        .with("exact", list.is_exact)
        .with("method", method)
        .with_members(move |cx, profile| members.contains(cx, profile))
        .printed(move |cx, style| list.page(cx, style));
    with_index(call, with_shared_play(record), listing)
}

/// `1, 2 and 5`: the rows of a piece's corners.
pub fn corner_numbers(piece: &Piece, style: &Style) -> String {
    let numbers = Vec::from_iter(piece.corners.iter().map(|corner| corner + 1));
    match &numbers[..] {
        [a, b, c, rest @ ..] if numbers.len() > MOST_CORNERS && !style.in_full => {
            format!("{a}, {b}, {c} and {} more", rest.len())
        }
        _ => listed(&numbers, "and"),
    }
}

struct List<L> {
    game: String,
    players: Arc<[Label]>,
    noun: String,
    is_exact: bool,
    listing: Arc<L>,
}

impl<L: Listing> List<L> {
    fn payoffs(&self, profile: &L::Profile) -> Value {
        Value::by_player(&self.players, self.listing.payoffs(profile))
    }

    fn distinct_payoffs(&self) -> SourceResult<Value> {
        let corners = &self.listing.set().corners;
        let all = Vec::from_iter(corners.iter().map(|corner| self.payoffs(corner)));
        let order = Value::order(&all, Value::compare_as_rounded)?;
        let mut sorted = Vec::from_iter(order.into_iter().map(|place| &all[place]));
        sorted.dedup();
        Ok(Value::list(sorted))
    }

    fn entries(self: &Arc<Self>, cx: &Context) -> SourceResult<Value> {
        let mut entries = Vec::new();
        for entry in 0..self.listing.set().corners.len() {
            cx.tick()?;
            entries.push(self.entry(entry));
        }
        Ok(Value::list(entries))
    }

    fn entry(self: &Arc<Self>, entry: usize) -> Record {
        let set = self.listing.set();
        let listing = self.listing.clone();
        let list = self.clone();
        let record = Record::new()
            .lazy("strategies", move |cx| {
                listing.strategies(cx, &listing.set().corners[entry])
            })
            .with("payoffs", self.payoffs(&set.corners[entry]))
            .with("component", set.components.of(entry) + 1)
            .printed(move |_, style| {
                let mut page = Page::default();
                list.table(&mut page, style, entry..entry + 1);
                Ok(page)
            });
        with_play(self.listing.clone().extend(entry, record))
    }

    fn page(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let mut page = Page::new(self.heading(style));
        let usual = Sections { style, list: self };
        self.listing.body(cx, &usual, &mut page)?;
        Ok(page)
    }

    /// `Battle has 3 Nash equilibria (all of them, exact)`.
    fn heading(&self, style: &Style) -> String {
        let List { game, noun, .. } = self;
        let set = self.listing.set();
        let count = set.corners.len();
        let plural = noun
            .replace("outcome", "outcomes")
            .replace("equilibrium", "equilibria");
        let listed = format!("{count} {}", if count == 1 { noun } else { &plural });
        let accuracy = if self.is_exact && !style.is_rounded {
            "exact"
        } else {
            "approximate"
        };
        match (set.completeness.reason().map(reason_text), count) {
            (Some(reason), 0) => {
                format!("No {noun} of {game} was found (there may be some: {reason})")
            }
            (Some(reason), _) => {
                format!("{listed} of {game} ({accuracy}; there may be more: {reason})")
            }
            (None, _) if style.is_rounded => {
                format!("{listed} of {game}, as rounded (approximate; there may be more)")
            }
            (None, 0) => format!("{game} has no {noun}"),
            (None, _) if !set.is_finite() => format!(
                "{game} has infinitely many {plural}: {} with {} (all of them, {accuracy})",
                counted(set.components.count(), "component"),
                counted(
                    count,
                    if set.is_polyhedral() {
                        "corner"
                    } else {
                        "sample"
                    }
                )
            ),
            (None, 1) => format!("{game} has {listed} (the only one, {accuracy})"),
            (None, _) => format!("{game} has {listed} (all of them, {accuracy})"),
        }
    }

    /// Whether the components are worth a column.
    fn shows_components(&self) -> bool {
        let set = self.listing.set();
        !set.is_finite() && set.components.count() > 1
    }

    fn table(&self, page: &mut Page, style: &Style, entries: Range<usize>) {
        let mut header = vec![String::new()];
        header.extend(self.listing.columns(&self.players));
        header.push(format!("{}s", style.unit()));
        if self.shows_components() {
            header.push("component".into());
        }
        page.table(header, entries.map(|entry| self.row(entry, style)));
    }

    fn row(&self, entry: usize, style: &Style) -> Vec<String> {
        let set = self.listing.set();
        let mut row = vec![(entry + 1).to_string()];
        row.extend(self.listing.describe(&set.corners[entry], style));
        let payoffs = self.listing.shown_payoffs(&set.corners[entry], style);
        if payoffs.len() > MOST_PAYOFFS && !style.in_full {
            row.push(format!(
                "{}, …",
                style.payoffs(&payoffs[..MOST_PAYOFFS / 2])
            ));
        } else {
            row.push(style.payoffs(payoffs));
        }
        if self.shows_components() {
            row.push((set.components.of(entry) + 1).to_string());
        }
        row
    }
}

impl<L: Listing> Printable for List<L> {
    fn print_corners(&self, page: &mut Page, style: &Style) {
        let count = self.listing.set().corners.len();
        let shown = count.min(style.rows());
        if count > 0 {
            self.table(page, style, 0..shown);
            page.rest(shown, count, "");
        }
    }

    fn print_pieces(&self, page: &mut Page, style: &Style) {
        let set = self.listing.set();
        let mut rows = Vec::new();
        for piece in set.pieces.iter().take(style.rows()) {
            let Some(text) = self.listing.describe_piece(piece, style) else {
                return;
            };
            if self.shows_components() {
                rows.push(vec![
                    format!("component {}", set.component_of(piece) + 1),
                    text,
                ]);
            } else {
                rows.push(vec![text]);
            }
        }

        let shown = rows.len();
        let which = match set.pieces.len() {
            0 => return,
            1 => "this set",
            _ => "these sets",
        };
        let opening = if set.is_polyhedral() {
            "Between the corners"
        } else {
            "Besides those"
        };
        page.gap()
            .line(format!("{opening}, every profile in {which} is one too:"))
            .table(Vec::new(), rows)
            .rest(shown, set.pieces.len(), "sets");
    }
}
