//! Equilibria of a strategic game of any number of players, as a list to read and to print.

use super::layout::Layout;
use super::strategic::StrategicGame;
use super::{anonymous, working};
use crate::diagnostic::SourceResult;
use crate::query::common::conditions::{Block, conditions_text};
use crate::query::common::listing::{self, Listing, Sections, corner_numbers};
use crate::query::common::mixtures::hull_text;
use crate::query::common::profile::{Profile, profile_value};
use crate::runtime::call::{Call, rounded};
use crate::runtime::eval::arithmetic::add;
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Page, Record, Style, Value};
use indexmap::IndexMap;
use itertools::Itertools;
use selten_game::Label;
use selten_game::congestion::Congestion;
use selten_game::counts::{Anonymous, Population};
use selten_math::{Rational, Real};
use selten_solve::set::{EquilibriumSet, Piece};
use selten_verify::equilibrium::RealProfile;
use selten_verify::equilibrium::counts::PureProfile;
use std::sync::Arc;

/// The most equilibria whose loads stand side by side.
const MOST_LOAD_COLUMNS: usize = 8;

/// A profile in either of the forms in which it is kept.
#[derive(Clone, Copy)]
pub enum Play<'a> {
    Pure(&'a PureProfile),
    Mixed(&'a RealProfile),
}

pub trait AsPlay: Send + Sync + 'static {
    fn as_play(&self) -> Play<'_>;
}

impl AsPlay for PureProfile {
    fn as_play(&self) -> Play<'_> {
        Play::Pure(self)
    }
}

impl AsPlay for RealProfile {
    fn as_play(&self) -> Play<'_> {
        Play::Mixed(self)
    }
}

/// The result of a call that found pure equilibria among interchangeable players.
pub fn pure_record(
    call: &Call,
    game: StrategicGame,
    set: EquilibriumSet<PureProfile>,
    method: &'static str,
) -> SourceResult<Record> {
    record(call, game, set, None, method)
}

pub fn mixed_record(
    call: &Call,
    game: StrategicGame,
    set: EquilibriumSet<RealProfile>,
    layout: Layout,
    method: &'static str,
) -> SourceResult<Record> {
    record(call, game, set, Some(layout), method)
}

fn record<P: AsPlay>(
    call: &Call,
    game: StrategicGame,
    mut set: EquilibriumSet<P>,
    layout: Option<Layout>,
    method: &'static str,
) -> SourceResult<Record> {
    if call.has("one") {
        set.keep_first();
    }
    let found = Arc::new(Found {
        reader: Reader { game, layout },
        source: call.game()?.clone(),
        set,
        is_strict: call.has("strict"),
        is_symmetric: call.has("symmetric"),
        is_selection: call.has("one") || call.has("dominant") || call.has("undominated"),
    });
    let record = listing::record(call, noun(call), method, found.clone())?;
    Ok(record.explained(move |cx, style| {
        let plays = Vec::from_iter(found.set.corners.iter().map(|corner| corner.as_play()));
        working::equilibria(cx, &found.reader, &plays, style)
    }))
}

fn noun(call: &Call) -> String {
    if call.has("dominant") {
        return "equilibrium in dominant strategies".into();
    }
    let words = ["pure", "strict", "symmetric", "undominated"];
    let given = words.into_iter().filter(|word| call.has(word));
    given.chain(["Nash equilibrium"]).join(" ")
}

/// Reads the players' mixes, counts and loads off a solver's profile.
pub struct Reader {
    pub game: StrategicGame,
    /// Only mixed profiles have one.
    pub layout: Option<Layout>,
}

impl Reader {
    fn population(&self) -> &Population {
        let game = self
            .game
            .anonymous()
            .expect("only interchangeable players are counted");
        game.population()
    }

    fn layout(&self) -> &Layout {
        self.layout
            .as_ref()
            .expect("a mixed profile comes with its layout")
    }

    /// By player, by action.
    pub fn mixes(&self, play: Play) -> Vec<Vec<Value>> {
        let pure = match play {
            Play::Mixed(profile) => return self.layout().mixes(profile),
            Play::Pure(pure) => pure,
        };
        let mut mixes = Vec::new();
        for (player, action) in pure.actions(self.population()).into_iter().enumerate() {
            mixes.push(
                self.game
                    .pure(player, action)
                    .into_iter()
                    .map(Value::from)
                    .collect(),
            );
        }
        mixes
    }

    fn payoffs(&self, play: Play) -> Vec<Value> {
        match play {
            Play::Mixed(profile) => {
                let blocks = self.layout().blocks.iter();
                blocks
                    .map(|&block| Value::from(&profile.payoffs[block]))
                    .collect()
            }
            Play::Pure(pure) => {
                let population = self.population();
                let actions = pure.actions(population).into_iter().enumerate();
                let places = actions.map(|(player, action)| population.place(player, action));
                places
                    .map(|place| Value::from(&pure.payoffs[place]))
                    .collect()
            }
        }
    }

    /// How many take the action at each place, or are expected to.
    fn tally(&self, play: Play) -> SourceResult<Vec<Value>> {
        if let Play::Pure(pure) = play {
            return Ok(pure.tally.iter().copied().map(Value::from).collect());
        }
        let population = self.population();
        let mut tally = vec![Value::from(0usize); population.tally(&[]).len()];
        for (player, mix) in self.mixes(play).iter().enumerate() {
            for (action, odds) in mix.iter().enumerate() {
                let count = &mut tally[population.place(player, action)];
                *count = add(count, odds)?;
            }
        }
        Ok(tally)
    }

    /// By action, over all classes.
    fn counts(&self, play: Play) -> SourceResult<Value> {
        let actions = self
            .population()
            .classes()
            .iter()
            .flat_map(|class| &class.actions);
        let mut counts: IndexMap<&Label, Value> = IndexMap::new();
        for (action, count) in actions.zip(self.tally(play)?) {
            let sum = counts.entry(action).or_insert(0usize.into());
            *sum = add(sum, &count)?;
        }
        Ok(Value::map(counts))
    }

    /// By resource.
    fn loads(&self, game: &Congestion, play: Play) -> SourceResult<Vec<Value>> {
        let mut loads = vec![Value::from(0usize); game.resources().len()];
        for (choice, count) in game.choices().iter().zip(self.tally(play)?) {
            for &resource in choice {
                loads[resource] = add(&loads[resource], &count)?;
            }
        }
        Ok(loads)
    }

    /// By player.
    fn texts(&self, play: Play, style: &Style) -> Vec<String> {
        let mut texts = Vec::<String>::new();
        if let Play::Pure(pure) = play {
            for (player, action) in pure.actions(self.population()).into_iter().enumerate() {
                texts.push(self.game.actions(player)[action].to_string());
            }
            return texts;
        }

        // Players who share a block share its text, which may be slow to write.
        let places = &self.layout().places;
        for (player, mix) in self.mixes(play).iter().enumerate() {
            if player > 0 && places[player] == places[player - 1] {
                texts.push(texts[player - 1].clone());
            } else {
                texts.push(style.mix(self.game.actions(player), mix));
            }
        }
        texts
    }

    /// Whether a profile is this one, within rounding where either is approximate.
    fn is_same(&self, play: Play, profile: &Profile) -> bool {
        self.mixes(play).iter().enumerate().all(|(player, mix)| {
            let given = profile.real(player, 0);
            given.is_none_or(|given| mix.iter().zip(given).all(is_same_probability))
        })
    }

    /// Whether the mix is of the kind that was sought: pure, or on the actions that were kept.
    fn is_in_scope(&self, player: usize, mix: &[Rational]) -> bool {
        let Some(layout) = &self.layout else {
            return mix.iter().any(Rational::is_one);
        };
        let mut actions = mix.iter().zip(&layout.places[player]);
        actions.all(|(odds, place)| odds.is_zero() || place.is_some())
    }

    /// Whether all who share a place of the flat profile agree on its probability.
    fn is_symmetric(&self, mixes: &[Vec<Rational>]) -> bool {
        let mut shared = IndexMap::new();
        for (player, mix) in mixes.iter().enumerate() {
            for (action, odds) in mix.iter().enumerate() {
                let place = match &self.layout {
                    Some(layout) => layout.places[player][action],
                    None => Some(self.population().place(player, action)),
                };
                if *shared.entry(place).or_insert(odds) != odds {
                    return false;
                }
            }
        }
        true
    }
}

fn is_same_probability((own, given): (&Value, &Real)) -> bool {
    match own.real() {
        Ok(own) if own.is_exact() && given.is_exact() => own.compare(given).is_eq(),
        Ok(own) => (own.to_f64() - given.to_f64()).abs() < 1e-9,
        Err(_) => false,
    }
}

struct Found<P> {
    reader: Reader,
    source: Game,
    set: EquilibriumSet<P>,
    is_strict: bool,
    is_symmetric: bool,
    /// Whether a profile must be listed to be `in` the result, and not merely be an equilibrium of the right kind.
    is_selection: bool,
}

impl<P: AsPlay> Found<P> {
    fn play(&self, entry: usize) -> Play<'_> {
        self.set.corners[entry].as_play()
    }

    /// By player, the distinct mixes at the corners of a convex piece.
    fn mixes_in(&self, piece: &Piece) -> Vec<Vec<Vec<Rational>>> {
        let mut all = vec![Vec::new(); self.reader.game.players().len()];
        for &corner in &piece.corners {
            for (own, mix) in all.iter_mut().zip(self.reader.mixes(self.play(corner))) {
                own.push(Vec::from_iter(
                    mix.iter().filter_map(|odds| odds.rounded().ok()),
                ));
            }
        }
        all.into_iter()
            .map(|own| own.into_iter().unique().collect())
            .collect()
    }

    /// A row for each resource, and a column for each of the first equilibria.
    fn print_loads(&self, game: &Congestion, style: &Style, page: &mut Page) -> SourceResult<()> {
        let most = if style.in_full {
            usize::MAX
        } else {
            MOST_LOAD_COLUMNS
        };
        let resources = game.resources();
        let shown = resources.len().min(style.rows());
        let mut header = vec!["load".to_string()];
        let mut rows = Vec::from_iter(resources[..shown].iter().map(|name| vec![name.to_string()]));
        for entry in 0..self.set.corners.len().min(most) {
            header.push(format!("in {}", entry + 1));
            for (row, load) in rows
                .iter_mut()
                .zip(self.reader.loads(game, self.play(entry))?)
            {
                row.push(style.number(&load));
            }
        }
        page.gap()
            .table(header, rows)
            .rest(shown, resources.len(), "resources");

        let population = game.population();
        if population.classes().len() < population.players().len() {
            page.gap()
                .line("Equilibria that only swap interchangeable players count as one.");
        }
        Ok(())
    }
}

impl<P: AsPlay> Listing for Found<P> {
    type Profile = P;

    fn set(&self) -> &EquilibriumSet<P> {
        &self.set
    }

    fn payoffs(&self, profile: &P) -> Vec<Value> {
        self.reader.payoffs(profile.as_play())
    }

    fn is_exact(&self, profile: &P) -> bool {
        match profile.as_play() {
            Play::Pure(_) => true,
            Play::Mixed(profile) => profile.is_exact(),
        }
    }

    fn strategies(&self, _: &Context, profile: &P) -> SourceResult<Value> {
        let mixes = self.reader.mixes(profile.as_play());
        Ok(profile_value(self.reader.game.choices(), &|player, _| {
            mixes[player].clone()
        }))
    }

    fn columns(&self, players: &[Label]) -> Vec<String> {
        if self.reader.game.is_few() {
            players.iter().map(Label::to_string).collect()
        } else {
            vec!["who plays what".into()]
        }
    }

    fn describe(&self, profile: &P, style: &Style) -> Vec<String> {
        let texts = self.reader.texts(profile.as_play(), style);
        if self.reader.game.is_few() {
            texts
        } else {
            vec![self.reader.game.grouped(texts.into_iter(), style)]
        }
    }

    fn describe_piece(&self, piece: &Piece, style: &Style) -> Option<String> {
        let game = &self.reader.game;
        let layout = self.reader.layout.as_ref()?;
        let numbers = corner_numbers(piece, style);
        if let Some(conditions) = piece.conditions() {
            let players = if layout.is_shared() {
                &game.players()[..1]
            } else {
                game.players()
            };
            let blocks = players.iter().enumerate().map(|(player, name)| Block {
                opening: if layout.is_shared() {
                    "all play".into()
                } else {
                    format!("{name} plays")
                },
                actions: game.actions(player),
                places: layout.places[player].clone(),
            });
            return conditions_text(conditions, blocks, style);
        }

        let mixes = self.mixes_in(piece);
        let mut ranges = mixes.iter().enumerate().map(|(player, own)| {
            let corners = Vec::from_iter(own.iter().map(Vec::as_slice));
            hull_text(style, game.actions(player), &corners)
        });
        if self.is_symmetric && layout.is_shared() {
            return Some(format!("all play the same: {}", ranges.next()?));
        }

        // The players mix on their own only if every combination of their mixes is a corner.
        let combinations = mixes.iter().map(Vec::len).try_fold(1, usize::checked_mul);
        if combinations == Some(piece.corners.len()) {
            return Some(game.grouped(ranges, style));
        }
        Some(format!(
            "any mixture of the profiles {numbers}, with the same weights for every player"
        ))
    }

    fn contains(&self, cx: &Context, value: &Value) -> SourceResult<bool> {
        let game = &self.reader.game;
        let profile = Profile::read(cx, game.choices(), value)?;
        let mixes = game.mixes(&profile, None)?;
        if (self.is_selection || !profile.is_rational()) && self.set.pieces.is_empty() {
            let mut corners = self.set.corners.iter();
            return Ok(corners.any(|corner| self.reader.is_same(corner.as_play(), &profile)));
        }

        // Otherwise it is a member if it is an equilibrium of the kind that was asked for.
        let (by_group, group_of) =
            game.action_values(&mixes, profile.is_rational(), &cx.control)?;
        let tolerance = game.tolerance(rounded(&self.source, profile.is_rational()), &by_group);
        for (player, mix) in mixes.iter().enumerate() {
            let own = &by_group[group_of[player]];
            let ties = own.values.iter().filter(|&value| *value == own.payoff);
            if !self.reader.is_in_scope(player, mix)
                || (self.is_strict && ties.count() != 1)
                || own.deviation().1 > tolerance.rounding(player)
            {
                return Ok(false);
            }
        }
        Ok(!self.is_symmetric || self.reader.is_symmetric(&mixes))
    }

    fn extend(self: Arc<Self>, entry: usize, mut record: Record) -> Record {
        let found = self.clone();
        record = record.lazy("outcome", move |_| {
            let mixes = found.reader.mixes(found.play(entry));
            anonymous::outcome(&found.source, &found.reader.game, &mixes)
        });
        record = record.on_request("outcome");
        if self.reader.game.anonymous().is_some() {
            let found = self.clone();
            record = record.lazy("counts", move |_| found.reader.counts(found.play(entry)));
        }
        if let StrategicGame::Congestion(game) = self.reader.game.clone() {
            record = record.lazy("loads", move |_| {
                let loads = self.reader.loads(&game, self.play(entry))?;
                Ok(Value::map(game.resources().iter().zip(loads)))
            });
        }
        record
    }

    fn body(&self, _: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        usual.corners(page);
        usual.pieces(page);
        if let StrategicGame::Congestion(game) = &self.reader.game
            && !self.set.corners.is_empty()
        {
            self.print_loads(game, usual.style, page)?;
        }
        Ok(())
    }
}
