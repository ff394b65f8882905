//! The answer of every query that lists equilibria of a game with continuous types.

use std::sync::Arc;

use itertools::Itertools;

use super::cutoffs::{self, bare};
use super::reading::read;
use super::values::{self, locate};
use super::words::{Words, type_letter};
use super::{figures, path, responses};
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::common::listing::{self, Listing, Sections};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::View;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::continuous::{Continuous, Range};
use selten_game::continuous_types::{Profile, Schedule, schedules};
use selten_math::{Rational, Real};
use selten_solve::set::EquilibriumSet;
use selten_verify::continuous_types::{Concept, Moment};
use selten_verify::equilibrium::continuous_types::TypesEquilibrium;

/// Whether an equilibrium is of the kind that was asked for.
pub type Class = Box<dyn Fn(&Context, &Continuous, &Profile) -> SourceResult<bool> + Send + Sync>;

/// What a solver found.
pub struct Answer {
    pub set: EquilibriumSet<TypesEquilibrium>,
    pub concept: Concept,
    /// `linear Bayes–Nash equilibrium`.
    pub noun: String,
    pub method: &'static str,
    /// Lines under the list. One says in which class of strategies the solver searched.
    pub remarks: Vec<String>,
    /// For `in`. Without one, every equilibrium is a member.
    pub class: Option<Class>,
}

pub struct Found {
    pub view: Arc<View>,
    pub answer: Answer,
    /// By corner.
    pub schedules: Vec<Vec<Schedule>>,
}

impl Found {
    pub fn new(call: &Call, view: &Arc<View>, mut answer: Answer) -> SourceResult<Arc<Found>> {
        if call.has("one") && answer.set.corners.len() > 1 {
            answer.set.keep_first();
        }
        let corners = answer.set.corners.iter();
        let schedules = corners.map(|own| schedules(&view.game, &own.profile, call.control()));
        Ok(Arc::new(Found {
            schedules: schedules.collect::<Result<_, _>>()?,
            view: view.clone(),
            answer,
        }))
    }

    /// With its picture. The caller adds the working.
    pub fn record(self: &Arc<Found>, call: &Call) -> SourceResult<Record> {
        let found = self.clone();
        let record = listing::record(call, &self.answer.noun, self.answer.method, self.clone())?;
        Ok(record.drawn(move |_, style| {
            let profiles = found.answer.set.corners.iter().map(|own| &own.profile);
            let schedules = found.schedules.iter().map(Vec::as_slice);
            figures::strategies(&found.view.game, profiles.zip(schedules), style)
        }))
    }

    pub fn words<'a>(&'a self, profile: &'a Profile, style: &'a Style) -> Words<'a> {
        Words {
            game: &self.view.game,
            profile,
            style,
        }
    }

    fn schedules_of(&self, equilibrium: &TypesEquilibrium) -> &[Schedule] {
        let mut corners = self.answer.set.corners.iter();
        let entry = corners.position(|own| std::ptr::eq(&**own, equilibrium));
        entry.map_or(&[], |entry| &self.schedules[entry])
    }

    /// The types at which a player's play changes, rising.
    pub fn cutoffs(&self, entry: usize, player: usize) -> Vec<Real> {
        let game = &self.view.game;
        let mut cutoffs = Vec::new();
        for schedule in &self.schedules[entry] {
            let is_of_draw = schedule
                .variable
                .is_some_and(|own| game.decisions[own - 1].law().is_some());
            if is_of_draw && game.decisions[schedule.decision].player == player {
                cutoffs.extend(schedule.cutoffs().cloned());
                let strategy =
                    &self.answer.set.corners[entry].profile.strategies[schedule.decision];
                let floats = strategy.numerical.iter().flat_map(|own| &own.cutoffs);
                cutoffs.extend(floats.copied().map(Real::from));
            }
        }
        cutoffs.sort_by(Real::compare);
        cutoffs.dedup_by(|a, b| a.compare(b).is_eq());
        cutoffs
    }

    /// A list for each player. In a Nash equilibrium, a player with just one cutoff to choose has the number.
    fn cutoffs_by_player(&self, cx: &Context, entry: usize) -> SourceResult<Value> {
        let game = &self.view.game;
        let mut all = Vec::new();
        for player in 0..game.players.len() {
            let only = match self.answer.concept {
                Concept::Nash => bare::cutoff(cx, game, &self.schedules[entry], player)?,
                Concept::PerfectBayesian => None,
            };
            all.push(only.map_or_else(|| Value::list(self.cutoffs(entry, player)), Value::from));
        }
        Ok(Value::by_player(&game.players.clone().into(), all))
    }

    /// A function from the name of one of a player's sets to what the player expects there.
    fn interim(self: &Arc<Found>, entry: usize, player: usize) -> Value {
        let found = self.clone();
        let text = format!("seen => what {} expects", self.view.game.players[player]);
        Value::function(text, 1, move |cx, given| {
            let game = &found.view.game;
            let profile = &found.answer.set.corners[entry].profile;
            let (decision, arguments) = locate(cx, game, profile, player, &given[0])?;
            let mut moment = Moment::new(game, decision, &cx.control);
            moment.start = profile.around_constants();
            let mut cells = Vec::new();
            for interim in moment.interims(profile, false)? {
                let functions = [&interim.current(profile)?, &interim.weight];
                cells.extend(interim.regions.cells(&moment.start, &functions)?);
            }
            for cell in cells.iter().filter(|cell| !cell.values[1].is_zero()) {
                if arguments.lie_in(&cell.region, true)? {
                    return arguments.value(&cell.values[0].checked_div(&cell.values[1])?);
                }
            }
            bail!("play never comes to {}", given[0].brief())
        })
    }

    /// The decisions whose whole strategies a row does not show.
    fn replies(&self, entry: usize) -> Vec<usize> {
        let game = &self.view.game;
        let sees_move = |own: usize| {
            let mut seen = game.decisions[own].numbers_seen();
            seen.any(|earlier| game.decisions[earlier].law().is_none())
        };
        let is_unshown = |own: usize| {
            let mut schedules = self.schedules[entry].iter();
            schedules.any(|schedule| schedule.decision == own && schedule.runs.is_empty())
        };
        let moves = (0..game.decisions.len()).filter(|&own| game.decisions[own].law().is_none());
        moves
            .filter(|&own| sees_move(own) || is_unshown(own))
            .collect()
    }

    /// Those that several equilibria share are printed once.
    fn print_replies(&self, cx: &Context, style: &Style, page: &mut Page) -> SourceResult<()> {
        let mut tables = Vec::new();
        for (entry, corner) in self
            .answer
            .set
            .corners
            .iter()
            .enumerate()
            .take(MOST_REPLIES)
        {
            let words = self.words(&corner.profile, style);
            let rows = self
                .replies(entry)
                .into_iter()
                .map(|own| words.rows(cx, own));
            tables.push(rows.collect::<SourceResult<Vec<_>>>()?.concat());
        }
        if tables.iter().all_equal() {
            tables.truncate(1);
        }
        let is_shared = tables.len() == 1;
        let noun = if self.view.game.is_at_once() {
            "strategies"
        } else {
            "replies"
        };
        for (number, rows) in (1..).zip(tables).filter(|own| !own.1.is_empty()) {
            let heading = match is_shared {
                true => format!("The {noun}:"),
                false => format!("The {noun} in {number}:"),
            };
            let count = rows.len();
            let shown = if style.in_full { count } else { MOST_ROWS };
            page.gap().line(heading).gap();
            page.table(Vec::new(), rows.into_iter().take(shown))
                .rest(shown, count, "rows");
        }
        Ok(())
    }

    fn is_unproved(&self) -> bool {
        self.answer.set.corners.iter().any(|own| !own.is_proved)
    }

    /// Whether some row has a formula in its player's type.
    fn uses_type_letter(&self) -> bool {
        let game = &self.view.game;
        let is_type_of = |mover: usize, draw: usize| {
            let draw = &game.decisions[draw];
            draw.player == game.decisions[mover].player
                && matches!(draw.range, Range::Draw { is_type: true, .. })
        };
        let mut replies = (0..self.schedules.len()).flat_map(|entry| self.replies(entry));
        let is_in_reply = replies.any(|own| {
            game.decisions[own]
                .numbers_seen()
                .any(|seen| is_type_of(own, seen))
        });
        is_in_reply
            || self.schedules.iter().flatten().any(|schedule| {
                let along = schedule
                    .variable
                    .filter(|&own| is_type_of(schedule.decision, own - 1));
                let mut actions = schedule.runs.iter().flat_map(|run| &run.actions);
                along.is_some_and(|along| actions.any(|own| own.0.depends_on(along)))
            })
    }
}

/// What an answer lists, with the words of the call that narrow it.
pub fn noun(call: &Call, concept: &str, thing: &str) -> String {
    let narrowing = ["pure", "symmetric", "linear"].into_iter();
    let words = narrowing.filter(|word| call.has(word));
    Vec::from_iter(words.chain([concept, thing])).join(" ")
}

impl Listing for Found {
    type Profile = TypesEquilibrium;

    fn set(&self) -> &EquilibriumSet<TypesEquilibrium> {
        &self.answer.set
    }

    fn payoffs(&self, equilibrium: &TypesEquilibrium) -> Vec<Value> {
        equilibrium.payoffs.iter().map(Value::from).collect()
    }

    fn is_exact(&self, equilibrium: &TypesEquilibrium) -> bool {
        equilibrium.is_exact()
    }

    fn strategies(&self, cx: &Context, equilibrium: &TypesEquilibrium) -> SourceResult<Value> {
        let style = Style::default();
        let words = self.words(&equilibrium.profile, &style);
        let mut strategies = Vec::new();
        for (player, name) in self.view.game.players.iter().enumerate() {
            let text = words.function(self.schedules_of(equilibrium), player);
            let strategy = values::strategy(cx, &self.view, &equilibrium.profile, player, text)?;
            strategies.extend(strategy.map(|own| (name, own)));
        }
        Ok(Value::map(strategies))
    }

    fn describe(&self, equilibrium: &TypesEquilibrium, style: &Style) -> Vec<String> {
        let words = self.words(&equilibrium.profile, style);
        let schedules = self.schedules_of(equilibrium);
        let players = 0..self.view.game.players.len();
        players
            .map(|player| words.player(schedules, player))
            .collect()
    }

    fn contains(&self, cx: &Context, written: &Value) -> SourceResult<bool> {
        let game = &self.view.game;
        let profile = read(cx, game, Some(written), None)?;
        if let Some(class) = &self.answer.class
            && !class(cx, game, &profile)?
        {
            return Ok(false);
        }
        let concept = self.answer.concept;
        match responses::examine(cx, game, &profile, concept, &Rational::ZERO)? {
            Some(finding) if finding.deviation.is_some() => Ok(false),
            Some(finding) if finding.unproved.is_empty() => Ok(true),
            // What is listed is no better proved.
            Some(finding) if finding.undecided.is_empty() && self.is_unproved() => Ok(true),
            Some(_) => {
                bail!("no gain was found, but it could not be proved that this is an equilibrium")
            }
            None => Ok(false),
        }
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let players: Arc<[_]> = self.view.game.players.clone().into();
        let found = self.clone();
        let record = record.lazy("play", move |cx| {
            let profile = &found.answer.set.corners[entry].profile;
            Ok(path::play(
                cx,
                &found.view.game,
                profile,
                &found.schedules[entry],
            ))
        });
        let found = self.clone();
        let mut record = record.lazy("cutoffs", move |cx| found.cutoffs_by_player(cx, entry));
        if self.answer.concept != Concept::Nash {
            if let Some(kind) = cutoffs::kind(&self.view.game, &self.schedules[entry]) {
                record = record.with("kind", kind);
            }
            return record.lazy("beliefs", move |cx| {
                let profile = &self.answer.set.corners[entry].profile;
                path::beliefs(cx, &self.view.game, profile, &self.schedules[entry])
            });
        }
        let interim = (0..players.len()).map(|player| self.interim(entry, player));
        record.with("interim", Value::map(players.iter().zip(interim)))
    }

    fn body(&self, cx: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        usual.corners(page);
        usual.pieces(page);
        self.print_replies(cx, usual.style, page)?;
        page.gap();
        if self.uses_type_letter() {
            page.line(format!(
                "{} is the player's own type.",
                type_letter(&self.view.game)
            ));
        }
        if self.is_unproved() {
            page.line("No gain was found, but that is unproved, since only some types and actions were tried.");
        }
        for remark in &self.answer.remarks {
            page.line(remark);
        }
        Ok(())
    }
}

/// The replies are printed for so many equilibria, in so many rows each.
const MOST_REPLIES: usize = 3;
const MOST_ROWS: usize = 12;
