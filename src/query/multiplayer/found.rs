//! Equilibria of a strategic game of any number of players, as a list to read and to print.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::arena::StrategicGame;
use super::{crowd, working};
use crate::diagnostic::{SourceResult, listed};
use crate::query::common::listing::{self, Listed, Summary};
use crate::query::common::mixtures::hull_text;
use crate::query::common::profile::{Profile, profile_value};
use crate::runtime::call::{Call, rounded};
use crate::runtime::eval::arithmetic::add;
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_math::{Rational, Real};
use selten_solve::multiplayer::{Equilibria, EquilibriumSet};

pub enum Entries {
    /// In each class, the earlier members take the earlier actions.
    Tallies(Vec<Vec<usize>>),
    /// An action for each player.
    Profiles(Vec<Vec<usize>>),
    Mixed(Mixed),
}

pub struct Mixed {
    pub found: Equilibria,
    /// By player, the block that has their mix and their payoff.
    pub blocks: Vec<usize>,
    /// By player, by action, its place in a flat profile. One without is never played.
    pub places: Vec<Vec<Option<usize>>>,
}

pub struct Found {
    pub arena: StrategicGame,
    game: Game,
    pub entries: Entries,
    words: Vec<&'static str>,
    /// Whether a profile must be listed to be `in` the result, and not merely be an equilibrium of the right kind.
    is_selection: bool,
}

impl Entries {
    /// Says whether there was one.
    pub fn keep_first(&mut self) -> bool {
        match self {
            Entries::Tallies(all) | Entries::Profiles(all) => {
                all.truncate(1);
                !all.is_empty()
            }
            Entries::Mixed(Mixed { found, .. }) => {
                found.listed.truncate(1);
                (found.sets, found.components) = (Vec::new(), found.listed.len());
                !found.listed.is_empty()
            }
        }
    }
}

impl Mixed {
    /// Each player has a block of their own, in which they have these actions.
    pub fn by_player(
        arena: &StrategicGame,
        found: Equilibria,
        kept: &dyn Fn(usize, usize) -> bool,
    ) -> Mixed {
        let players = 0..arena.players().len();
        let mut next = 0..;
        let places = |player| {
            (0..arena.actions(player).len())
                .map(|action| kept(player, action).then(|| next.next()).flatten())
                .collect()
        };
        Mixed {
            found,
            blocks: players.clone().collect(),
            places: players.map(places).collect(),
        }
    }

    /// Each class has one block.
    pub fn by_class(arena: &StrategicGame, found: Equilibria) -> Mixed {
        let players = 0..arena.players().len();
        let population = arena
            .crowd()
            .expect("only a crowd has classes")
            .population();
        let places = |player| {
            (0..arena.actions(player).len())
                .map(|action| Some(population.place(player, action)))
                .collect()
        };
        Mixed {
            found,
            blocks: players
                .clone()
                .map(|player| population.class_of(player))
                .collect(),
            places: players.map(places).collect(),
        }
    }
}

impl Found {
    /// `missing` is a reason beyond the solver's own doubt.
    pub fn record(
        call: &Call,
        arena: StrategicGame,
        entries: Entries,
        missing: Option<String>,
        method: &'static str,
    ) -> SourceResult<Record> {
        let words: Vec<_> = call.words().collect();
        let adjectives = ["pure", "strict", "symmetric", "undominated"]
            .into_iter()
            .filter(|word| words.contains(word));
        let noun = match call.has("dominant") {
            true => "equilibrium in dominant strategies".into(),
            false => adjectives.chain(["Nash equilibrium"]).join(" "),
        };
        let is_selection = call.has("one") || call.has("dominant") || call.has("undominated");
        let found = Arc::new(Found {
            arena,
            game: call.game()?.clone(),
            entries,
            words,
            is_selection,
        });
        let mut summary = Summary {
            noun,
            finite: true,
            components: found.count(),
            missing,
            exact: true,
            method,
        };
        if let Entries::Mixed(Mixed { found, .. }) = &found.entries {
            summary.missing = summary
                .missing
                .or(found.doubt.map(|doubt| doubt.to_string()));
            summary.finite = found.sets.is_empty();
            summary.components = found.components;
            summary.exact = found.listed.iter().all(|own| own.is_exact());
        }
        let explained = found.clone();
        Ok(listing::record(call, summary, found)?
            .explained(move |cx, style| working::equilibria(cx, &explained, style)))
    }

    pub fn is_symmetric(&self) -> bool {
        self.words.contains(&"symmetric")
    }

    /// The action of each player, if the entry is known to be pure.
    pub fn actions(&self, entry: usize) -> Option<Vec<usize>> {
        match &self.entries {
            Entries::Tallies(tallies) => self
                .arena
                .crowd()
                .map(|crowd| crowd.population().assign(&tallies[entry])),
            Entries::Profiles(profiles) => Some(profiles[entry].clone()),
            Entries::Mixed(_) => None,
        }
    }

    /// By player, by action.
    pub fn mixes(&self, entry: usize) -> Vec<Vec<Value>> {
        let Entries::Mixed(mixed) = &self.entries else {
            let pure = |(player, action)| {
                self.arena
                    .pure(player, action)
                    .into_iter()
                    .map(Value::from)
                    .collect()
            };
            return self
                .actions(entry)
                .into_iter()
                .flatten()
                .enumerate()
                .map(pure)
                .collect();
        };
        let odds = |place: &Option<usize>| {
            place.map_or(0usize.into(), |place| {
                (&mixed.found.listed[entry].probabilities[place]).into()
            })
        };
        mixed
            .places
            .iter()
            .map(|places| places.iter().map(odds).collect())
            .collect()
    }

    /// How many take the action at each place, or are expected to.
    fn tally(&self, entry: usize) -> SourceResult<Vec<Value>> {
        let Some(population) = self.arena.crowd().map(|crowd| crowd.population()) else {
            return Ok(Vec::new());
        };
        if let Some(actions) = self.actions(entry) {
            return Ok(population
                .tally(&actions)
                .into_iter()
                .map(Value::from)
                .collect());
        }
        let mut tally = vec![Value::from(0usize); population.tally(&[]).len()];
        for (player, mix) in self.mixes(entry).iter().enumerate() {
            for (action, odds) in mix.iter().enumerate() {
                let count = &mut tally[population.place(player, action)];
                *count = add(count, odds)?;
            }
        }
        Ok(tally)
    }

    fn counts(&self, entry: usize) -> SourceResult<Value> {
        let classes = self
            .arena
            .crowd()
            .map_or(&[][..], |crowd| crowd.population().classes());
        let mut counts: IndexMap<&Label, Value> = IndexMap::new();
        for (action, count) in classes
            .iter()
            .flat_map(|class| &class.actions)
            .zip(self.tally(entry)?)
        {
            let sum = counts.entry(action).or_insert(0usize.into());
            *sum = add(sum, &count)?;
        }
        Ok(Value::map(counts))
    }

    /// By resource.
    pub fn loads(&self, entry: usize) -> SourceResult<Vec<Value>> {
        let StrategicGame::Congestion(game) = &self.arena else {
            return Ok(Vec::new());
        };
        let mut loads = vec![Value::from(0usize); game.resources().len()];
        for (choice, count) in game.choices().iter().zip(self.tally(entry)?) {
            choice.iter().try_for_each(|&resource| {
                add(&loads[resource], &count).map(|sum| loads[resource] = sum)
            })?;
        }
        Ok(loads)
    }

    fn texts(&self, entry: usize, style: &Style) -> Vec<String> {
        if let Some(actions) = self.actions(entry) {
            return actions
                .iter()
                .enumerate()
                .map(|(player, &action)| self.arena.actions(player)[action].to_string())
                .collect();
        }
        let mixes = self.mixes(entry);
        let mut texts = Vec::<String>::new();
        for (player, mix) in mixes.iter().enumerate() {
            let repeats = matches!(&self.entries, Entries::Mixed(own) if player > 0 && own.places[player] == own.places[player - 1]);
            texts.push(if repeats {
                texts[player - 1].clone()
            } else {
                style.mix(self.arena.actions(player), mix)
            });
        }
        texts
    }

    fn set_text(&self, mixed: &Mixed, set: &EquilibriumSet, style: &Style) -> String {
        let numbers = listed(
            &set.members
                .iter()
                .map(|member| member + 1)
                .collect::<Vec<_>>(),
            "and",
        );
        if let Some(conditions) = &set.curved {
            return format!(
                "a curved set that holds {numbers}, on which {}",
                working::conditions(&self.arena, mixed, conditions)
            );
        }
        let corners: Vec<Vec<Vec<Value>>> = set
            .members
            .iter()
            .map(|&member| self.mixes(member))
            .collect();
        let rational = |mix: &Vec<Value>| {
            mix.iter()
                .filter_map(|odds| odds.rounded().ok())
                .collect::<Vec<_>>()
        };
        let own = |player: usize| {
            corners
                .iter()
                .map(|mixes| rational(&mixes[player]))
                .unique()
                .collect::<Vec<_>>()
        };
        let range = |player: usize| {
            hull_text(
                style,
                self.arena.actions(player),
                &own(player).iter().map(Vec::as_slice).collect::<Vec<_>>(),
            )
        };
        let players = 0..self.arena.players().len();
        if mixed.blocks.iter().all_equal() && self.is_symmetric() {
            return format!("all play the same: {}", range(0));
        }
        if players.clone().try_fold(1usize, |product, player| {
            product.checked_mul(own(player).len())
        }) != Some(corners.len())
        {
            return format!(
                "any mixture of the profiles {numbers}, with the same weights for every player"
            );
        }
        self.arena.grouped(players.map(range), style)
    }

    /// Whether a profile is the listed one, within rounding where either is approximate.
    fn is_entry(&self, entry: usize, profile: &Profile) -> bool {
        let same = |(own, given): (&Value, &Real)| match own.real() {
            Ok(own) if own.is_exact() && given.is_exact() => own.compare(given).is_eq(),
            own => own.is_ok_and(|own| (own.to_f64() - given.to_f64()).abs() < 1e-9),
        };
        let mixes = self.mixes(entry);
        mixes.iter().enumerate().all(|(player, mix)| {
            profile
                .real(player, 0)
                .is_none_or(|given| mix.iter().zip(given).all(same))
        })
    }
}

impl Listed for Found {
    fn count(&self) -> usize {
        match &self.entries {
            Entries::Tallies(all) | Entries::Profiles(all) => all.len(),
            Entries::Mixed(mixed) => mixed.found.listed.len(),
        }
    }

    fn payoffs(&self, entry: usize) -> Vec<Value> {
        match (&self.entries, self.arena.crowd().zip(self.actions(entry))) {
            (Entries::Mixed(mixed), _) => mixed
                .blocks
                .iter()
                .map(|&block| (&mixed.found.listed[entry].payoffs[block]).into())
                .collect(),
            (_, Some((crowd, actions))) => {
                let tally = crowd.population().tally(&actions);
                let paid: Vec<_> = (0..tally.len())
                    .map(|place| (tally[place] > 0).then(|| crowd.payoff(&tally, place)))
                    .collect();
                let own = |(player, &action)| {
                    paid[crowd.population().place(player, action)]
                        .clone()
                        .unwrap_or_default()
                        .into()
                };
                actions.iter().enumerate().map(own).collect()
            }
            _ => Vec::new(),
        }
    }

    fn component(&self, entry: usize) -> usize {
        if let Entries::Mixed(mixed) = &self.entries {
            mixed.found.listed[entry].component
        } else {
            entry
        }
    }

    fn strategies(&self, _: &Context, entry: usize) -> SourceResult<Value> {
        let mixes = self.mixes(entry);
        Ok(profile_value(self.arena.choices(), &|player, _| {
            mixes[player].clone()
        }))
    }

    fn columns(&self, players: &[Label]) -> Vec<String> {
        if self.arena.is_few() {
            players.iter().map(Label::to_string).collect()
        } else {
            vec!["who plays what".into()]
        }
    }

    fn describe(&self, entry: usize, style: &Style) -> Vec<String> {
        let texts = self.texts(entry, style);
        if self.arena.is_few() {
            texts
        } else {
            vec![self.arena.grouped(texts.into_iter(), style)]
        }
    }

    fn contains(&self, cx: &Context, value: &Value) -> SourceResult<bool> {
        let profile = Profile::read(cx, self.arena.choices(), value)?;
        let mixes = self.arena.mixes(&profile, None)?;
        let sets = if let Entries::Mixed(mixed) = &self.entries {
            &mixed.found.sets[..]
        } else {
            &[]
        };
        if (self.is_selection || !profile.is_rational()) && sets.is_empty() {
            return Ok((0..self.count()).any(|entry| self.is_entry(entry, &profile)));
        }
        let (standings, group_of) =
            self.arena
                .standings(&mixes, profile.is_rational(), &cx.control)?;
        let tolerance = self
            .arena
            .tolerance(rounded(&self.game, profile.is_rational()), &standings);
        let is_strict = self.words.contains(&"strict");
        let holds = |(player, mix): (usize, &Vec<Rational>)| {
            let standing = &standings[group_of[player]];

            let in_place = match &self.entries {
                Entries::Mixed(own) => mix
                    .iter()
                    .zip(&own.places[player])
                    .all(|(odds, place)| odds.is_zero() || place.is_some()),
                _ => mix.iter().any(Rational::is_one),
            };
            let alone = !is_strict
                || standing
                    .values
                    .iter()
                    .filter(|&value| *value == standing.payoff)
                    .count()
                    == 1;
            in_place && alone && standing.deviation().1 <= tolerance.rounding(player)
        };
        // Those who share a place of the flat profile must agree on its probability.
        let place = |player: usize, action: usize| match (&self.entries, self.arena.crowd()) {
            (Entries::Mixed(own), _) => own.places[player][action],
            (_, crowd) => crowd.map(|crowd| crowd.population().place(player, action)),
        };
        let mut shared = IndexMap::new();
        let mut odds = mixes
            .iter()
            .enumerate()
            .flat_map(|(player, mix)| mix.iter().enumerate().map(move |own| (player, own)));
        let alike = !self.is_symmetric()
            || odds.all(|(player, (action, odds))| {
                *shared.entry(place(player, action)).or_insert(odds) == odds
            });
        Ok(alike && mixes.iter().enumerate().all(holds))
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let played = self.clone();
        let counted = self.clone();
        let loaded = self.clone();
        let mut record = record.lazy("outcome", move |_| {
            crowd::outcome(&played.game, &played.arena, &played.mixes(entry))
        });
        record = record.on_request("outcome");
        if self.arena.crowd().is_some() {
            record = record.lazy("counts", move |_| counted.counts(entry));
        }
        if let StrategicGame::Congestion(game) = self.arena.clone() {
            record = record.lazy("loads", move |_| {
                Ok(Value::map(
                    game.resources().iter().zip(loaded.loads(entry)?),
                ))
            });
        }
        record
    }

    fn body(
        &self,
        _: &Context,
        style: &Style,
        page: &mut Page,
        table: &dyn Fn(&mut Page),
    ) -> SourceResult<()> {
        const SHOWN: usize = 8;
        table(page);
        if let Entries::Mixed(mixed) = &self.entries
            && !mixed.found.sets.is_empty()
        {
            let sets = &mixed.found.sets;
            let row = |set: &EquilibriumSet| {
                vec![
                    format!("component {}", set.component + 1),
                    self.set_text(mixed, set, style),
                ]
            };
            page.gap()
                .line("Every profile in these sets is one too:")
                .gap()
                .table(Vec::new(), sets.iter().take(style.rows()).map(row));
            page.rest(sets.len().min(style.rows()), sets.len(), "sets");
        }
        if let StrategicGame::Congestion(game) = &self.arena
            && self.count() > 0
        {
            let entries = 0..if style.in_full {
                self.count()
            } else {
                self.count().min(SHOWN)
            };
            let loads = entries
                .clone()
                .map(|entry| self.loads(entry))
                .collect::<SourceResult<Vec<_>>>()?;
            let row = |(resource, name): (usize, &Label)| {
                [name.to_string()]
                    .into_iter()
                    .chain(loads.iter().map(|own| style.number(&own[resource])))
                    .collect()
            };
            let header = ["load".into()]
                .into_iter()
                .chain(entries.map(|entry| format!("in {}", entry + 1)));
            let resources = game.resources();
            page.gap().table(
                header.collect(),
                resources.iter().enumerate().take(style.rows()).map(row),
            );
            page.rest(
                resources.len().min(style.rows()),
                resources.len(),
                "resources",
            );
            if self.arena.crowd().is_some_and(|crowd| {
                crowd.population().classes().len() < self.arena.players().len()
            }) {
                page.gap()
                    .line("Equilibria that only swap interchangeable players count as one.");
            }
        }
        Ok(())
    }
}
