//! A continuous message that is in no payoff, as a choice among a few words.

use rustc_hash::FxHashMap;

use selten_game::Label;
use selten_game::continuous::{Continuous, Decision, Node, Range, Seen, variable};
use selten_game::continuous_types::{Case, Profile, Strategy};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_math::{Rational, Result};

/// Whether a continuous move by somebody who sees a draw matters only because it is seen.
pub fn is_cheap(game: &Continuous, decision: usize) -> bool {
    let own = &game.decisions[decision];
    let mut seen = own.numbers_seen();
    if own.constant_interval().is_none() || !seen.any(|seen| game.decisions[seen].law().is_some()) {
        return false;
    }
    let is_heard = |other: &Decision| other.numbers_seen().any(|seen| seen == decision);
    !game.matters(decision) && game.decisions.iter().any(is_heard)
}

/// A game in which one continuous message has become finite.
pub struct Worded {
    pub game: Continuous,
    message: usize,
    words: usize,
    /// By decision of the first game: those that stand for it. It has one for each word if it sees the message.
    copies: Vec<Vec<usize>>,
}

impl Worded {
    /// The decisions keep their numbers after the first word, and those after the others are added.
    pub fn new(original: &Continuous, message: usize, words: usize) -> Worded {
        let label = |word: usize| Label::from(Rational::from(word + 1));
        let mut decisions = original.decisions.clone();
        decisions[message].range = Range::Actions((0..words).map(label).collect());
        let mut copies = Vec::from_iter((0..decisions.len()).map(|own| vec![own]));
        for (decision, own) in original.decisions.iter().enumerate() {
            let Some(place) = own
                .seen
                .iter()
                .position(|own| *own == Seen::Number(message))
            else {
                continue;
            };
            let among_numbers = own.seen[..place].iter().filter_map(Seen::number).count();
            for word in 0..words {
                let mut copy = own.clone();
                copy.seen[place] = Seen::Label(label(word));
                for list in &mut copy.also_seen {
                    list.remove(among_numbers);
                }
                if word == 0 {
                    decisions[decision] = copy;
                } else {
                    copies[decision].push(decisions.len());
                    decisions.push(copy);
                }
            }
        }

        let mut copier = Copier {
            original,
            message,
            words,
            copies: &copies,
            nodes: Vec::new(),
        };
        copier.copy(0, 0);
        let nodes = copier.nodes;
        Worded {
            game: Continuous::new(original.players.clone(), decisions, nodes),
            message,
            words,
            copies,
        }
    }

    /// The same strategies in the first game. The words that are used are spread over the message's interval.
    pub fn restored(&self, original: &Continuous, profile: &Profile) -> Result<Profile> {
        let cases = profile.strategies[self.message].cases.iter();
        let used = cases.filter_map(|own| own.action.as_constant()?.to_i64());
        let used = (used.max().unwrap_or(0) as usize + 1).min(self.words);
        let ends = original.decisions[self.message].constant_interval();
        let (low, high) = ends.unwrap_or_default();
        let step = high.map_or(Rational::ONE, |high| (high - &low) / Rational::from(used));
        let value =
            |word: &Formula| word * Formula::from(step.clone()) + Formula::from(&low + &step);

        // The constants come after the decisions, of which there are now fewer.
        let mut names = FxHashMap::default();
        for place in 0..profile.constants.len() {
            names.insert(
                self.game.spare_variable() + place,
                original.spare_variable() + place,
            );
        }
        let name = |own: usize| names.get(&own).copied().unwrap_or(own);
        let renamed = |case: &Case| Case {
            region: case.region.map(0, &|side| side.renamed(&name)),
            action: case.action.renamed(&name),
            odds: case.odds.renamed(&name),
        };

        let words = Vec::from_iter((0..used).map(|word| Formula::from(Rational::from(word))));
        let tops = words.iter().map(|word| value(word).numerator().clone());
        let tops: Vec<Multivariate> = tops.take(used - 1).collect();
        let bands = Strategy::by_cutoffs(variable(self.message), &tops, &words).cases;
        let mut restored = Profile::blank(original);
        for (decision, copies) in self.copies.iter().enumerate() {
            for (&copy, band) in copies.iter().zip(&bands) {
                let band = if copies.len() > 1 {
                    &band.region
                } else {
                    &System::default()
                };
                for mut case in profile.strategies[copy].cases.iter().map(renamed) {
                    case.region = case.region.and(band);
                    restored.strategies[decision].cases.push(case);
                }
            }
        }
        for case in &mut restored.strategies[self.message].cases {
            case.action = value(&case.action);
        }
        restored.constants = profile.constants.clone();
        Ok(restored)
    }
}

struct Copier<'a> {
    original: &'a Continuous,
    message: usize,
    words: usize,
    copies: &'a [Vec<usize>],
    nodes: Vec<Node>,
}

impl Copier<'_> {
    /// Adds a subtree as it is after a word, and gives its place.
    fn copy(&mut self, node: usize, word: usize) -> usize {
        let place = self.nodes.len();
        self.nodes.push(Node::Undefined);
        let copies = self.copies;
        let after = |own: usize| copies[own].get(word).copied().unwrap_or(own);
        let name = |own: usize| own.checked_sub(1).map_or(own, |k| variable(after(k)));
        self.nodes[place] = match &self.original.nodes[node] {
            Node::Undefined => Node::Undefined,
            Node::Leaf(payoffs) => {
                Node::Leaf(payoffs.iter().map(|own| own.renamed(&name)).collect())
            }
            Node::Test(test, children) => Node::Test(
                test.renamed(&name),
                children.map(|child| self.copy(child, word)),
            ),
            Node::Chance(children) => {
                let children = children.iter();
                let copied =
                    children.map(|(odds, child)| (odds.renamed(&name), self.copy(*child, word)));
                Node::Chance(copied.collect())
            }
            Node::Move(decision, children) if *decision == self.message => {
                let copied = (0..self.words).map(|word| self.copy(children[0], word));
                Node::Move(*decision, copied.collect())
            }
            Node::Move(decision, children) => {
                let copied = children.iter().map(|&child| self.copy(child, word));
                Node::Move(after(*decision), copied.collect())
            }
        };
        place
    }
}
