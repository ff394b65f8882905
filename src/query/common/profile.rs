//! Profiles, from the user's maps to probabilities and back.

use rustc_hash::FxHashMap;

use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult, counted};
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, distribution};
use crate::runtime::value::{MAX_ITEMS, Map, Value};
use selten_game::tree::Tree;
use selten_game::{Label, Table};
use selten_math::{Rational, Real};

/// Where the players of a game choose, and among what. Each player's sets are counted from 0.
pub trait Choices {
    fn players(&self) -> &[Label];
    fn set_actions(&self, player: usize, set: usize) -> &[Label];

    /// Unless a game says otherwise, each player moves once, having seen nothing.
    fn set_count(&self, _player: usize) -> usize {
        1
    }

    fn set_name(&self, _player: usize, _set: usize) -> Label {
        Label::sequence(&[])
    }

    /// An error if the sets' names are too long to go through.
    fn require_names(&self) -> SourceResult<()> {
        Ok(())
    }

    /// Whether the player's strategy is written as a lone action or distribution, and not as a map from sets.
    fn is_plain(&self, player: usize) -> bool {
        self.set_count(player) == 1
    }
}

impl Choices for Table {
    fn players(&self) -> &[Label] {
        self.players()
    }

    fn set_actions(&self, player: usize, _: usize) -> &[Label] {
        self.actions(player)
    }
}

/// A player's sets are counted in the order of [`Tree::infosets_of`].
impl Choices for Tree {
    fn players(&self) -> &[Label] {
        self.players()
    }

    fn set_count(&self, player: usize) -> usize {
        self.infosets_of(player).len()
    }

    fn set_name(&self, player: usize, set: usize) -> Label {
        self.infoset_name(nth_infoset(self, player, set))
    }

    fn set_actions(&self, player: usize, set: usize) -> &[Label] {
        self.actions(nth_infoset(self, player, set))
    }

    /// A name holds all that was seen, so a very deep game's names are too many to write out.
    fn require_names(&self) -> SourceResult<()> {
        if self.total_name_length() <= MAX_ITEMS {
            return Ok(());
        }
        Err(Diagnostic::limit(format!(
            "the names of this game's information sets hold more than {MAX_ITEMS} values, which is the limit"
        )))
    }
}

fn nth_infoset(tree: &Tree, player: usize, set: usize) -> usize {
    tree.infosets_of(player)
        .nth(set)
        .expect("the set is below the player's count")
}

/// What the user said of each player's play. What a query does not need may be missing.
#[derive(Clone, Debug)]
pub struct Profile {
    /// By player, by set, by action.
    mixes: Vec<Vec<Option<Vec<Real>>>>,
    /// Some probability is a rational that an answer about a rounded game showed as approximate.
    is_from_rounded_game: bool,
}

impl Profile {
    /// From a map of players to strategies, a tuple of strategies, or a result that has `strategies`.
    pub fn read(cx: &Context, choices: &dyn Choices, value: &Value) -> SourceResult<Profile> {
        choices.require_names()?;
        let players = choices.players();
        let mut mixes: Vec<_> = (0..players.len())
            .map(|player| vec![None; choices.set_count(player)])
            .collect();
        let mut is_from_rounded_game = false;
        for (player, strategy) in Profile::strategies(cx, players, value)? {
            is_from_rounded_game |= holds_approximate(&strategy);
            mixes[player] = Profile::read_strategy(cx, choices, player, &strategy)?;
        }
        Ok(Profile {
            mixes,
            is_from_rounded_game,
        })
    }

    /// Each player whom the profile names, with their strategy as it was written.
    pub fn strategies(
        cx: &Context,
        players: &[Label],
        value: &Value,
    ) -> SourceResult<Vec<(usize, Value)>> {
        match value {
            Value::Record(record) if record.has("strategies") => {
                Profile::strategies(cx, players, &record.get(cx, "strategies")?)
            }
            Value::Record(record) if record.has("equilibria") => Err(value
                .unexpected("one profile")
                .help("pick one of its equilibria, as in `.equilibria[1]`")),
            Value::Tuple(strategies) if strategies.len() == players.len() => {
                Ok(strategies.iter().cloned().enumerate().collect())
            }
            Value::Map(map) => {
                let finder = Finder::new(players, map.len());
                map.iter()
                    .map(|(player, strategy)| {
                        Ok((
                            finder.find(player, || "a player of this game".into())?,
                            strategy.clone(),
                        ))
                    })
                    .collect()
            }
            _ => {
                let first = players.first().map_or("Ann".into(), Label::to_string);
                Err(value.unexpected("a profile").help(format!(
                    "a profile maps players to strategies: `{{{first}: …}}`"
                )))
            }
        }
    }

    /// One player's mix at each set, if the strategy gives one.
    pub fn read_strategy(
        cx: &Context,
        choices: &dyn Choices,
        player: usize,
        strategy: &Value,
    ) -> SourceResult<Vec<Option<Vec<Real>>>> {
        let who = &choices.players()[player];
        let sets = 0..choices.set_count(player);
        match strategy {
            Value::Function(_) => {
                let mut mixes = Vec::new();
                for set in sets {
                    let given = cx.call(strategy, &[choices.set_name(player, set).into()])?;
                    mixes.push(Some(mix(cx, choices, player, set, &given)?));
                }
                Ok(mixes)
            }
            Value::Map(map)
                if !choices.is_plain(player) || names_the_one_set(choices, player, map) =>
            {
                let names: Vec<Label> = sets.map(|set| choices.set_name(player, set)).collect();
                let finder = Finder::new(&names, map.len());
                let mut mixes = vec![None; names.len()];
                for (name, given) in map.iter() {
                    let set = finder.find(name, || format!("an information set of {who}"))?;
                    mixes[set] = Some(mix(cx, choices, player, set, given)?);
                }
                Ok(mixes)
            }
            _ if choices.is_plain(player) => Ok(vec![Some(mix(cx, choices, player, 0, strategy)?)]),
            _ if sets.is_empty() => bail!("{who} never moves, and so needs no strategy"),
            _ => {
                let first = Value::from(choices.set_name(player, 0)).brief();
                let action = strategy.brief();
                let error = Diagnostic::new(format!(
                    "{who} has {}, so a strategy says what to do at each",
                    counted(sets.len(), "information set")
                ));
                Err(error.help(format!(
                    "write `{{{first}: {action}, …}}`, or `set => {action}` for the same everywhere"
                )))
            }
        }
    }

    pub fn is_rational(&self) -> bool {
        !self.is_from_rounded_game && !self.has_irrational()
    }

    /// Whether some probability has to be rounded.
    pub fn has_irrational(&self) -> bool {
        self.mixes
            .iter()
            .flatten()
            .flatten()
            .flatten()
            .any(|probability| probability.as_rational().is_none())
    }

    /// The mix as it was given.
    pub fn real(&self, player: usize, set: usize) -> Option<&[Real]> {
        self.mixes[player][set].as_deref()
    }

    /// The mix, rounded and scaled to add up to 1 if it is not rational.
    pub fn rational(&self, player: usize, set: usize) -> Option<Vec<Rational>> {
        let given: Vec<Value> = self.real(player, set)?.iter().map(Value::from).collect();
        distribution::rounded(given.iter()).ok()
    }

    /// The same, or an error that says what is missing. A set with one action needs no mention.
    pub fn require(
        &self,
        choices: &dyn Choices,
        player: usize,
        set: usize,
    ) -> SourceResult<Vec<Rational>> {
        if let Some(mix) = self.rational(player, set) {
            return Ok(mix);
        }
        if choices.set_actions(player, set).len() == 1 {
            return Ok(vec![Rational::ONE]);
        }
        bail!(
            "the profile does not say what {} does{}",
            choices.players()[player],
            at(choices, player, set)
        )
    }
}

impl Call {
    /// The profile after `profile=`. If its probabilities are not rational, the answer becomes approximate.
    pub fn profile(&self, choices: &dyn Choices) -> SourceResult<Profile> {
        let profile = self.require("profile", |value| Profile::read(&self.cx, choices, value))?;
        if !profile.is_rational() {
            self.note_rounding();
        }
        Ok(profile)
    }
}

/// Whether a map is `{SET: …}`, and not a distribution over the actions of a player with one set.
fn names_the_one_set(choices: &dyn Choices, player: usize, map: &Map) -> bool {
    let name = choices.set_name(player, 0);
    map.len() == 1
        && map.contains_key(&Value::from(&name))
        && !choices.set_actions(player, 0).contains(&name)
}

/// `Ann at SET`.
fn whose(choices: &dyn Choices, player: usize, set: usize) -> String {
    format!("{}{}", choices.players()[player], at(choices, player, set))
}

/// ` at SET`, if the player has several.
fn at(choices: &dyn Choices, player: usize, set: usize) -> String {
    if choices.is_plain(player) {
        String::new()
    } else {
        format!(" at {}", choices.set_name(player, set))
    }
}

fn mix(
    cx: &Context,
    choices: &dyn Choices,
    player: usize,
    set: usize,
    given: &Value,
) -> SourceResult<Vec<Real>> {
    let actions = choices.set_actions(player, set);

    let mut mix = vec![Real::from(Rational::ZERO); actions.len()];
    // An action may itself be a list or a whole plan.
    if let Some(action) = given
        .to_label()
        .ok()
        .and_then(|label| actions.iter().position(|action| *action == label))
    {
        mix[action] = Rational::ONE.into();
        return Ok(mix);
    }
    let weighted = distribution::read(cx, given).map_err(|error| {
        error.note(format!(
            "this is in the strategy of {}",
            whose(choices, player, set)
        ))
    })?;
    let finder = Finder::new(actions, weighted.len());
    for (action, probability) in weighted.iter() {
        mix[finder.find(action, || {
            format!("an action of {}", whose(choices, player, set))
        })?] = match probability.unrounded() {
            Some(rational) => rational.clone().into(),
            None => probability.real()?,
        };
    }
    Ok(mix)
}

fn holds_approximate(strategy: &Value) -> bool {
    match strategy {
        Value::Map(map) => map.values().any(holds_approximate),
        other => matches!(other, Value::Approximate(_)),
    }
}

/// Finds values among labels, through an index if there are many to find.
struct Finder<'a> {
    labels: &'a [Label],
    index: FxHashMap<&'a Label, usize>,
}

impl<'a> Finder<'a> {
    fn new(labels: &'a [Label], wanted: usize) -> Finder<'a> {
        Finder {
            labels,
            index: labels
                .iter()
                .zip(0..)
                .take(if wanted > 8 { labels.len() } else { 0 })
                .collect(),
        }
    }

    fn find(&self, value: &Value, what: impl FnOnce() -> String) -> SourceResult<usize> {
        self.index.get(&value.to_label()?).map_or_else(
            || value.position_in(self.labels, &what()),
            |&position| Ok(position),
        )
    }
}

/// A profile with a probability for every action. `mix(player, set)` lists them.
pub fn profile_value(choices: &dyn Choices, mix: &dyn Fn(usize, usize) -> Vec<Value>) -> Value {
    let mut strategies = Vec::new();
    for (player, name) in choices.players().iter().enumerate() {
        strategies.push((
            name,
            strategy_value(choices, player, &|set| mix(player, set)),
        ));
    }
    Value::map(strategies)
}

pub fn strategy_value(
    choices: &dyn Choices,
    player: usize,
    mix: &dyn Fn(usize) -> Vec<Value>,
) -> Value {
    let at = |set| Value::map(choices.set_actions(player, set).iter().zip(mix(set)));
    if choices.is_plain(player) {
        at(0)
    } else {
        Value::map(
            (0..choices.set_count(player)).map(|set| (choices.set_name(player, set), at(set))),
        )
    }
}

/// For probabilities of which some were rounded.
pub fn is_same_but_for_rounding(a: &[Rational], b: &[Rational]) -> bool {
    a.iter()
        .zip(b)
        .all(|(a, b)| (a - b).abs() <= Rational::new(1, 1_000_000_000))
}
