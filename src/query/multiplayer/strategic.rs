//! A strategic game in whichever form is the most compact, and how its profiles read as text.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::family;
use crate::diagnostic::SourceResult;
use crate::query::common::phrase::player_names;
use crate::query::common::profile::{Choices, Profile};
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Kind};
use crate::runtime::rules::congestion::{self, Users};
use crate::runtime::rules::counts;
use crate::runtime::value::{Style, Value};
use selten_game::congestion::Congestion;
use selten_game::counts::{Anonymous, Counts, Population};
use selten_game::{Label, Table};
use selten_math::{Control, Rational};
use selten_verify::counts::{ActionValues, AnonymousGame};
use selten_verify::table::action_payoffs;
use selten_verify::{Rounded, Tolerance};

#[derive(Clone)]
pub enum StrategicGame {
    Table(Arc<Table>),
    Family(Arc<Counts>),
    Congestion(Arc<Congestion>),
}

impl Choices for Population {
    fn players(&self) -> &[Label] {
        self.players()
    }

    fn set_actions(&self, player: usize, _: usize) -> &[Label] {
        self.actions(player)
    }
}

impl StrategicGame {
    pub fn of(call: &Call) -> SourceResult<StrategicGame> {
        let cx = &call.cx;
        let game = call.game()?;
        if game.kind(cx)? == Kind::Congestion
            && let Users::Players(congestion) = &congestion::view(cx, game)?.users
        {
            return Ok(StrategicGame::Congestion(congestion.clone()));
        }
        Ok(if family::is_family(call)? {
            StrategicGame::Family(counts::view(cx, game)?)
        } else {
            StrategicGame::Table(game.table(cx)?)
        })
    }

    pub fn anonymous(&self) -> Option<&dyn AnonymousGame> {
        match self {
            StrategicGame::Table(_) => None,
            StrategicGame::Family(counts) => Some(&**counts),
            StrategicGame::Congestion(congestion) => Some(&**congestion),
        }
    }

    pub fn choices(&self) -> &dyn Choices {
        match self {
            StrategicGame::Table(table) => &**table,
            StrategicGame::Family(counts) => counts.population(),
            StrategicGame::Congestion(congestion) => congestion.population(),
        }
    }

    pub fn players(&self) -> &[Label] {
        self.choices().players()
    }

    pub fn actions(&self, player: usize) -> &[Label] {
        self.choices().set_actions(player, 0)
    }

    /// Each player's mix, with that of `absent` taken to be the first action if it is not given.
    pub fn mixes(
        &self,
        profile: &Profile,
        absent: Option<usize>,
    ) -> SourceResult<Vec<Vec<Rational>>> {
        let mut mixes = Vec::new();
        for player in 0..self.players().len() {
            mixes.push(match profile.require(self.choices(), player, 0) {
                Err(_) if absent == Some(player) => self.pure(player, 0),
                given => given?,
            });
        }
        Ok(mixes)
    }

    pub fn pure(&self, player: usize, action: usize) -> Vec<Rational> {
        (0..self.actions(player).len())
            .map(|own| u32::from(own == action).into())
            .collect()
    }

    /// What each action pays each group of like players with one mix, and each player's group. Floats may be used unless it is `exact`.
    pub fn action_values(
        &self,
        mixes: &[Vec<Rational>],
        exact: bool,
        control: &Control,
    ) -> SourceResult<(Vec<ActionValues>, Vec<usize>)> {
        let mut values = Vec::new();
        let anonymous: &dyn AnonymousGame = match self {
            StrategicGame::Family(counts) => &**counts,
            StrategicGame::Congestion(congestion) => &**congestion,
            // In a table, each player is a group.
            StrategicGame::Table(table) => {
                for (player, mix) in mixes.iter().enumerate() {
                    values.push(ActionValues::new(
                        action_payoffs(table, player, mixes, control)?,
                        mix,
                    ));
                }
                return Ok((values, (0..mixes.len()).collect()));
            }
        };
        let (groups, group_of) = anonymous.groups(mixes.to_vec());
        for group in 0..groups.len() {
            values.push(anonymous.action_values(&groups, group, exact, control)?);
        }
        Ok((values, group_of))
    }

    pub fn tolerance(&self, rounded: Rounded, values: &[ActionValues]) -> Tolerance {
        match self {
            StrategicGame::Table(table) => Tolerance::of_table(rounded, table),
            StrategicGame::Family(counts) => counts.tolerance(rounded, values),
            StrategicGame::Congestion(congestion) => congestion.tolerance(rounded, values),
        }
    }

    /// The tuple of an action for each player.
    pub fn tuple(&self, actions: &[usize]) -> Value {
        Value::tuple(
            actions
                .iter()
                .enumerate()
                .map(|(player, &action)| &self.actions(player)[action]),
        )
    }

    /// The actions of a pure profile, as the user wrote it.
    pub fn read_pure(&self, cx: &Context, profile: &Value) -> SourceResult<Vec<usize>> {
        let mixes = self.mixes(&Profile::read(cx, self.choices(), profile)?, None)?;
        let actions: Option<_> = mixes
            .iter()
            .map(|mix| mix.iter().position(Rational::is_one))
            .collect();
        actions.ok_or_else(|| profile.unexpected("an action for each player"))
    }

    /// `(Up, Left, Near)`, or among many, `Driver[1..70]: Fast; Driver[71..100]: Slow`.
    pub fn pure_text(&self, actions: &[usize], style: &Style) -> String {
        let names = actions
            .iter()
            .enumerate()
            .map(|(player, &action)| self.actions(player)[action].to_string());
        if self.is_few() {
            format!("({})", names.format(", "))
        } else {
            self.grouped(names, style)
        }
    }

    /// Whether each player can have a column.
    pub fn is_few(&self) -> bool {
        self.players().len() <= 6
    }

    /// One text for each player, with those who have the same named together.
    pub fn grouped(&self, texts: impl Iterator<Item = String>, style: &Style) -> String {
        const SHOWN: usize = 6;
        let mut groups: IndexMap<String, Vec<usize>> = IndexMap::new();
        for (player, text) in texts.enumerate() {
            groups.entry(text).or_default().push(player);
        }
        let shown = if style.in_full { groups.len() } else { SHOWN };
        let mut parts = Vec::new();
        for (text, members) in groups.iter().take(shown) {
            parts.push(format!("{}: {text}", self.names(members)));
        }
        if groups.len() > shown {
            parts.push("…".into());
        }
        parts.join("; ")
    }

    /// `Ann, Firm[1..4]`.
    pub fn names(&self, members: &[usize]) -> String {
        player_names(self.players(), members)
    }
}
