//! Signals, beliefs and replies in words, in numbers or in formulas.

use itertools::Itertools;

use super::answer::is_zero;
use super::beliefs::type_names;
use crate::diagnostic::listed;
use crate::query::beliefs::type_name;
use crate::query::continuous::formulas::span_text;
use crate::query::continuous::profiles::action_value;
use crate::query::continuous::responses::action_text;
use crate::runtime::value::Style;
use selten_game::Label;
use selten_game::continuous::variable;
use selten_game::signalling::{Outcome, Reply, Sent, Signalling};
use selten_math::elementary::Point;
use selten_math::polynomial::Formula;
use selten_math::{Control, Rational, Real};
use selten_solve::continuous::signalling::{Course, Family, Ranged};
use selten_verify::signalling::BestSignal;

/// The letters for a family's unknown signals, and for its probabilities.
const LETTERS: [&str; 2] = ["xyzuvwabcdefgh", "pqrstklmnij"];

pub struct Words<'a> {
    pub game: &'a Signalling,
    pub style: &'a Style,
    pub types: Vec<String>,
}

/// The names of some unknowns, with the constants that follow them.
pub struct Names<'a> {
    /// By variable.
    names: Vec<String>,
    constants: &'a [Real],
    style: &'a Style,
}

impl<'a> Names<'a> {
    fn new<T>(
        of: &'a Ranged<T>,
        unknowns: impl Iterator<Item = String>,
        style: &'a Style,
    ) -> Names<'a> {
        let constants = of
            .constants
            .iter()
            .map(|own| format!("({})", style.number(own)));
        Names {
            names: [String::new()]
                .into_iter()
                .chain(unknowns)
                .chain(constants)
                .collect(),
            constants: &of.constants,
            style,
        }
    }

    /// Its value, if it has no unknown.
    fn number(&self, formula: &Formula) -> Option<Real> {
        let first = self.names.len() - self.constants.len();
        let point = Point {
            values: &|k| self.constants[k - first].clone(),
            control: &Control::default(),
        };
        let is_number = formula.variables().into_iter().all(|k| k >= first);
        is_number.then(|| point.value(formula).ok().flatten())?
    }

    pub fn text(&self, formula: &Formula) -> String {
        match self.number(formula) {
            Some(number) => self.style.number(number),
            None => formula.text(&Vec::from_iter(self.names.iter().map(String::as_str))),
        }
    }

    /// In the game's own units.
    pub fn payoff(&self, payoff: &Formula) -> String {
        match self.style.in_costs {
            true => self.text(&-payoff),
            false => self.text(payoff),
        }
    }

    /// `1 ≤ x ≤ 2 and 0 < p < 1`.
    pub fn ranges<T>(&self, of: &Ranged<T>) -> String {
        let spans = of.spans.iter();
        let texts = spans.map(|own| {
            span_text(&self.names[variable(own.decision)], own, &|end| {
                self.text(end)
            })
        });
        listed(&Vec::from_iter(texts), "and")
    }
}

impl<'a> Words<'a> {
    pub fn new(game: &'a Signalling, style: &'a Style) -> Words<'a> {
        let names = type_names(game).into_iter();
        let types = names.map(|own| {
            own.to_label()
                .map_or(own.to_string(), |label| type_name(&label).to_string())
        });
        Words {
            game,
            style,
            types: types.collect(),
        }
    }

    /// A family's unknowns go by letters that name no move.
    pub fn letters(&self, family: &'a Family) -> Names<'a> {
        let is_free = |letter: &String| {
            self.game
                .tree
                .decisions
                .iter()
                .all(|own| own.name != *letter)
        };
        let mut unused = LETTERS.map(|letters| letters.chars().map(String::from).filter(is_free));
        let unknowns = family.spans.iter().map(|span| {
            let own = Formula::variable(variable(span.decision));
            let is_signal = family
                .value
                .sent
                .iter()
                .any(|sent| sent.signal.contains(&own));
            unused[usize::from(!is_signal)]
                .next()
                .unwrap_or(format!("x{}", span.decision))
        });
        Names::new(family, Vec::from_iter(unknowns).into_iter(), self.style)
    }

    /// A course's unknowns are the moves of its signal.
    pub fn moves(&self, course: &'a Course) -> Names<'a> {
        let signals = &self.game.messages[course.value.message].signals;
        let unknowns = course.spans.iter().map(|span| {
            let own = Formula::variable(variable(span.decision));
            let place = course.value.signal.iter().position(|value| *value == own);
            self.game.tree.decisions[signals[place.unwrap_or(0)]]
                .name
                .clone()
        });
        Names::new(course, unknowns, self.style)
    }

    /// `Advertise, price = 3`. A move whose value is its own name is left out.
    pub fn signal(&self, message: usize, values: impl Iterator<Item = String>) -> String {
        let own = &self.game.messages[message];
        let names = own
            .signals
            .iter()
            .map(|&own| &self.game.tree.decisions[own].name);
        let numbers = names.zip(values).filter(|(name, value)| *name != value);
        let numbers = numbers.map(|(name, value)| format!("{name} = {value}"));
        let route = own
            .routes
            .iter()
            .flatten()
            .take(1)
            .flat_map(|route| &route.moves);
        let finite = route.filter(|own| own.1.is_some()).zip(&own.actions);
        let actions = finite.map(|(&(decision, _), action)| match action {
            Label::Number(_) => format!("{} = {action}", self.game.tree.decisions[decision].name),
            _ => action.to_string(),
        });
        actions.chain(numbers).join(", ")
    }

    pub fn signal_in_numbers(&self, message: usize, values: &[Real]) -> String {
        self.signal(message, values.iter().map(|own| self.style.number(own)))
    }

    /// `years just above 1`.
    pub fn best_signal(&self, best: &BestSignal) -> String {
        if best.moves.is_empty() && !best.is_attained {
            return "ever better signals".into();
        }
        let values = best
            .moves
            .iter()
            .map(|own| action_text(&(&own.1).into(), best.approach, self.style));
        let text = self.signal(best.message, values);
        if best.is_attained {
            text
        } else {
            text.replace(" = ", " ")
        }
    }

    /// The signals that a course covers: `0 ≤ years < 1`.
    pub fn place(&self, course: &Course) -> String {
        let names = self.moves(course);
        let signal = self.signal(
            course.value.message,
            course.value.signal.iter().map(|own| names.text(own)),
        );
        let parts = [signal, names.ranges(course)];
        parts.iter().filter(|own| !own.is_empty()).join(", ")
    }

    /// `type 2 with 1/2`, from each type's probability unless that is 0.
    fn belief(&self, odds: Vec<Option<String>>) -> String {
        let likely = self
            .types
            .iter()
            .zip(odds)
            .filter_map(|(name, odds)| Some((name, odds?)));
        match &Vec::from_iter(likely)[..] {
            [(only, _)] => only.to_string(),
            [_, (name, odds)] if self.types.len() == 2 => format!("{name} with {odds}"),
            all => listed(
                &Vec::from_iter(all.iter().map(|(name, odds)| format!("{name} with {odds}"))),
                "and",
            ),
        }
    }

    pub fn belief_in_numbers(&self, belief: &[Real]) -> String {
        self.belief(
            belief
                .iter()
                .map(|own| (!is_zero(own)).then(|| self.style.number(own)))
                .collect(),
        )
    }

    pub fn belief_in_formulas(&self, belief: &[Formula], names: &Names) -> String {
        self.belief(
            belief
                .iter()
                .map(|own| (!own.is_zero()).then(|| names.text(own)))
                .collect(),
        )
    }

    /// `wage = 2`, or a finite action. Where a player has several moves of one name, each says what it has seen.
    fn choice(&self, reply: &Reply<String>, (decision, choice): &(usize, String)) -> String {
        let decisions = &self.game.tree.decisions;
        let own = &decisions[*decision];
        let text = match own.actions() {
            Some(_) => choice.clone(),
            None => format!("{} = {choice}", own.name),
        };
        let namesakes = reply.choices.iter().map(|other| &decisions[other.0]);
        let namesakes = Vec::from_iter(
            namesakes.filter(|other| other.name == own.name && other.player == own.player),
        );
        let seen = own.labels_seen().enumerate();
        let is_shared = |(place, label): &(usize, &Label)| {
            namesakes
                .iter()
                .all(|other| other.labels_seen().nth(*place) == Some(label))
        };
        match seen
            .filter(|own| !is_shared(own))
            .map(|own| own.1)
            .join(", ")
        {
            labels if labels.is_empty() => text,
            labels => format!("{text} at {labels}"),
        }
    }

    /// With words for each number, and the name of each finite action.
    fn worded<N>(
        &self,
        reply: &Reply<N>,
        text: &dyn Fn(&N) -> String,
        count: &dyn Fn(&N) -> Option<Real>,
    ) -> Reply<String> {
        let choices = reply.choices.iter().map(|(decision, choice)| {
            let own = &self.game.tree.decisions[*decision];
            let action = own.actions().and_then(|_| count(choice));
            (
                *decision,
                action.map_or_else(
                    || text(choice),
                    |action| action_value(own, &action).to_string(),
                ),
            )
        });
        Reply {
            probability: text(&reply.probability),
            choices: choices.collect(),
        }
    }

    /// `Market plays wage = 2`.
    pub fn replies(&self, sent: &Sent<Formula>, names: &Names) -> String {
        let tree = &self.game.tree;
        let mut texts = Vec::new();
        for reply in &sent.replies {
            let reply = self.worded(reply, &|own| names.text(own), &|own| names.number(own));
            let mover = |own: &(usize, String)| tree.decisions[own.0].player;
            let turns = reply.choices.iter().map(mover).unique().map(|player| {
                let choices = reply.choices.iter().filter(|own| mover(own) == player);
                format!(
                    "{} plays {}",
                    tree.players[player],
                    choices.map(|own| self.choice(&reply, own)).join(", ")
                )
            });
            texts.push((listed(&Vec::from_iter(turns), "and"), reply.probability));
        }
        match &texts[..] {
            [(first, odds), (second, _)] => {
                format!("with probability {odds} {first}; otherwise {second}")
            }
            _ => texts.into_iter().map(|own| own.0).join(""),
        }
    }

    /// `the belief is type 2, and Market plays wage = 2`.
    pub fn sequel(&self, sent: &Sent<Formula>, names: &Names) -> String {
        match self.replies(sent, names) {
            replies if replies.is_empty() => "the game ends".into(),
            replies => format!(
                "the belief is {}, and {replies}",
                self.belief_in_formulas(&sent.belief, names)
            ),
        }
    }

    /// For a row of a table.
    pub fn by_player(&self, outcome: &Outcome<Real>) -> Vec<String> {
        let tree = &self.game.tree;
        let mut parts = vec![Vec::new(); tree.players.len()];
        for sent in &outcome.sent {
            let signal = self.signal_in_numbers(sent.message, &sent.signal);
            let chance = |odds: &Real| match odds.as_rational().is_some_and(Rational::is_one) {
                true => String::new(),
                false => format!(" with {}", self.style.number(odds)),
            };
            for (name, odds) in self
                .types
                .iter()
                .zip(&sent.odds)
                .filter(|own| !is_zero(own.1))
            {
                parts[self.game.sender].push(format!("{name}: {signal}{}", chance(odds)));
            }
            for own in &sent.replies {
                let reply =
                    self.worded(own, &|own| self.style.number(own), &|own| Some(own.clone()));
                for choice in &reply.choices {
                    let text = format!(
                        "{signal}: {}{}",
                        self.choice(&reply, choice),
                        chance(&own.probability)
                    );
                    parts[tree.decisions[choice.0].player].push(text);
                }
            }
        }
        parts[self.game.sender].sort();
        parts.into_iter().map(|own| own.join("; ")).collect()
    }
}
