//! Outcomes as lists of formulas, which is how a sweep carries them. Each list opens with its length.

use selten_game::signalling::{Outcome, Reply, Sent};
use selten_math::Rational;
use selten_math::polynomial::Formula;

#[derive(Default)]
pub(super) struct Packer(pub Vec<Formula>);

impl Packer {
    pub fn count(&mut self, count: usize) {
        self.0.push(Rational::from(count).into());
    }

    pub fn list(&mut self, formulas: &[Formula]) {
        self.count(formulas.len());
        self.0.extend_from_slice(formulas);
    }

    pub fn choices(&mut self, choices: &[(usize, Formula)]) {
        self.count(choices.len());
        for (decision, choice) in choices {
            self.count(*decision);
            self.0.push(choice.clone());
        }
    }

    pub fn sent(&mut self, sent: &Sent<Formula>) {
        self.count(sent.message);
        for list in [&sent.signal, &sent.odds, &sent.belief, &sent.worth] {
            self.list(list);
        }
        self.count(sent.replies.len());
        for reply in &sent.replies {
            self.0.push(reply.probability.clone());
            self.choices(&reply.choices);
        }
    }

    pub fn outcome(&mut self, outcome: &Outcome<Formula>) {
        self.count(outcome.sent.len());
        for sent in &outcome.sent {
            self.sent(sent);
        }
        self.list(&outcome.interim);
        self.list(&outcome.payoffs);
    }
}

/// Reads what a [`Packer`] has written, in the same order.
pub(super) struct Unpacker<'a>(pub &'a [Formula]);

impl Unpacker<'_> {
    fn formula(&mut self) -> Formula {
        let (first, rest) = self.0.split_first().expect("it was packed");
        self.0 = rest;
        first.clone()
    }

    pub fn count(&mut self) -> usize {
        let count = self.formula().as_constant().and_then(|own| own.to_i64());
        count.expect("a count was packed here") as usize
    }

    pub fn list(&mut self) -> Vec<Formula> {
        (0..self.count()).map(|_| self.formula()).collect()
    }

    pub fn choices(&mut self) -> Vec<(usize, Formula)> {
        (0..self.count())
            .map(|_| (self.count(), self.formula()))
            .collect()
    }

    pub fn sent(&mut self) -> Sent<Formula> {
        Sent {
            message: self.count(),
            signal: self.list(),
            odds: self.list(),
            belief: self.list(),
            worth: self.list(),
            replies: (0..self.count()).map(|_| self.reply()).collect(),
        }
    }

    fn reply(&mut self) -> Reply<Formula> {
        Reply {
            probability: self.formula(),
            choices: self.choices(),
        }
    }

    pub fn outcome(&mut self) -> Outcome<Formula> {
        Outcome {
            sent: (0..self.count()).map(|_| self.sent()).collect(),
            interim: self.list(),
            payoffs: self.list(),
        }
    }
}
