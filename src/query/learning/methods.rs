//! The methods of learning by name, and the roles that `method=` gives the players.

use super::options;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::query::common::profile::{Choices, Profile};
use crate::runtime::call::Call;
use crate::runtime::value::Value;
use selten_solve::learning::{Cfr, Method, Role, Voting};

#[derive(Clone, Copy, PartialEq)]
pub struct Name {
    /// In a script.
    pub word: &'static str,
    /// In a sentence.
    pub title: &'static str,
}

impl Name {
    pub const fn new(word: &'static str, title: &'static str) -> Name {
        Name { word, title }
    }
}

const BEST_RESPONSE: Name = Name::new("best_response", "best response");
const FIXED: Name = Name::new("fixed", "fixed strategy");
const BY_PLAYER: Name = Name::new("by_player", "learning");

/// A family of methods. The first is the default.
pub struct Methods<M: 'static>(&'static [(M, Name)]);

pub const LEARNERS: Methods<Method> = Methods(&[
    (Method::Hedge, Name::new("hedge", "Hedge")),
    (
        Method::Optimistic,
        Name::new("optimistic", "optimistic Hedge"),
    ),
    (
        Method::RegretMatching,
        Name::new("regret_matching", "regret matching"),
    ),
    (Method::Swap, Name::new("swap", "Blum–Mansour")),
    (Method::Exp3, Name::new("exp3", "Exp3")),
]);

pub const TREE_LEARNERS: Methods<Cfr> = Methods(&[
    (Cfr::Discounted, Name::new("dcfr", "discounted CFR")),
    (Cfr::Plain, Name::new("cfr", "CFR")),
    (Cfr::Plus, Name::new("cfr_plus", "CFR+")),
]);

pub const VOTINGS: Methods<Voting> = Methods(&[
    (
        Voting::WeightedMajority,
        Name::new("weighted_majority", "Weighted majority"),
    ),
    (Voting::Halving, Name::new("halving", "Halving")),
    (
        Voting::IteratedHalving,
        Name::new("iterated_halving", "Iterated halving"),
    ),
]);

impl<M: Copy + PartialEq> Methods<M> {
    fn default(&self) -> M {
        self.0[0].0
    }

    fn words(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|(_, name)| name.word)
    }

    fn find(&self, word: &Value) -> Option<M> {
        let word = word.symbol().ok()?;
        let (method, _) = self.0.iter().find(|(_, name)| name.word == word.as_str())?;
        Some(*method)
    }

    pub fn contains(&self, word: &Value) -> bool {
        self.find(word).is_some()
    }

    /// Whether `method=` names one of these, for all the players or for one.
    pub fn is_named_in(&self, call: &Call) -> bool {
        match call.option("method") {
            Some(Value::Map(by_player)) => by_player.values().any(|word| self.contains(word)),
            Some(given) => given.as_items().iter().any(|word| self.contains(word)),
            None => false,
        }
    }

    pub fn name(&self, method: M) -> Name {
        let entry = self.0.iter().find(|(known, _)| *known == method);
        entry.expect("every method has a name").1
    }

    pub fn role_name(&self, role: &Role<M>) -> Name {
        match role {
            Role::Learner(method) => self.name(*method),
            Role::BestResponder => BEST_RESPONSE,
            Role::Fixed(_) => FIXED,
        }
    }

    /// One name for how all the players play.
    pub fn common_name(&self, roles: &[Role<M>]) -> Name {
        let first = self.role_name(&roles[0]);
        if roles.iter().all(|role| self.role_name(role) == first) {
            first
        } else {
            BY_PLAYER
        }
    }

    /// The method after `method=`. `subject` says what these methods are for.
    pub fn read(&self, call: &Call, subject: &str) -> SourceResult<M> {
        let Some(word) = call.option("method") else {
            return Ok(self.default());
        };
        self.find(word).ok_or_else(|| {
            Diagnostic::new(format!("{} is not a method for {subject}", word.brief()))
                .suggest(&word.to_string(), self.words())
                .at(call.span_of("method"))
        })
    }

    /// Each player's role.
    pub fn read_roles(
        &self,
        call: &Call,
        choices: &dyn Choices,
        subject: &str,
    ) -> SourceResult<Vec<Role<M>>> {
        let players = choices.players();

        // One method for all.
        let Some(by_player @ (Value::Map(_) | Value::Tuple(_))) = call.option("method") else {
            let mut method = self.read(call, subject);
            if call.method() == Some(BEST_RESPONSE.word) {
                let help = "give it to one player, as in `method={Row: \"best_response\"}`";
                method = method.map_err(|error| error.help(help));
            }
            return Ok(vec![Role::Learner(method?); players.len()]);
        };

        // Those whom a map leaves out learn by the default.
        let span = call.span_of("method");
        let mut roles = vec![Role::Learner(self.default()); players.len()];
        for (player, given) in Profile::strategies(&call.cx, players, by_player).at(span)? {
            roles[player] = self
                .read_role(call, choices, player, &given, subject)
                .at(span)?;
        }
        Ok(roles)
    }

    fn read_role(
        &self,
        call: &Call,
        choices: &dyn Choices,
        player: usize,
        given: &Value,
        subject: &str,
    ) -> SourceResult<Role<M>> {
        if let Some(method) = self.find(given) {
            return Ok(Role::Learner(method));
        }
        if let Value::Text(word) = given {
            if word.as_str() == BEST_RESPONSE.word {
                return Ok(Role::BestResponder);
            }
            let is_action = choices.is_plain(player)
                && given
                    .position_in(choices.set_actions(player, 0), "")
                    .is_ok();
            if !is_action {
                let name = &choices.players()[player];
                let error = Diagnostic::new(format!(
                    "{word} is neither a method for {subject} nor a strategy of {name}"
                ));
                return Err(error.suggest(word.as_str(), self.words().chain([BEST_RESPONSE.word])));
            }
        }
        Ok(Role::Fixed(options::strategy(
            call, choices, player, given,
        )?))
    }
}
