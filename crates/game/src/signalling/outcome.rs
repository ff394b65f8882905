//! What happens on the path of a signalling game, in numbers or in formulas.

/// The signals that are sent, and what they pay.
#[derive(Clone, Debug)]
pub struct Outcome<N> {
    pub sent: Vec<Sent<N>>,
    /// The sender's payoff, by type.
    pub interim: Vec<N>,
    /// By player.
    pub payoffs: Vec<N>,
}

/// A signal, who sends it, and what follows.
#[derive(Clone, Debug)]
pub struct Sent<N> {
    pub message: usize,
    /// By continuous move of the message.
    pub signal: Vec<N>,
    /// By type: the probability that it sends this signal.
    pub odds: Vec<N>,
    /// By type.
    pub belief: Vec<N>,
    /// By type: what it gets by this signal, if it can send it.
    pub worth: Vec<N>,
    /// One, or the two that are mixed.
    pub replies: Vec<Reply<N>>,
}

/// A pure play of the rest of the game.
#[derive(Clone, Debug)]
pub struct Reply<N> {
    pub probability: N,
    /// At each decision that some type would reach. A finite action is its number.
    pub choices: Vec<(usize, N)>,
}

impl<N> Reply<N> {
    pub fn at(&self, decision: usize) -> Option<&N> {
        let found = self.choices.iter().find(|own| own.0 == decision);
        found.map(|own| &own.1)
    }
}

impl<N> Sent<N> {
    pub fn try_map<M, E>(&self, change: &mut impl FnMut(&N) -> Result<M, E>) -> Result<Sent<M>, E> {
        let mut replies = Vec::new();
        for reply in &self.replies {
            let mut choices = Vec::new();
            for (decision, choice) in &reply.choices {
                choices.push((*decision, change(choice)?));
            }
            replies.push(Reply {
                probability: change(&reply.probability)?,
                choices,
            });
        }
        Ok(Sent {
            message: self.message,
            signal: changed(&self.signal, change)?,
            odds: changed(&self.odds, change)?,
            belief: changed(&self.belief, change)?,
            worth: changed(&self.worth, change)?,
            replies,
        })
    }

    /// All its numbers.
    pub fn numbers(&self) -> impl Iterator<Item = &N> {
        let replies = self.replies.iter().flat_map(|reply| {
            let choices = reply.choices.iter().map(|own| &own.1);
            choices.chain([&reply.probability])
        });
        let own = self.signal.iter().chain(&self.odds).chain(&self.belief);
        own.chain(&self.worth).chain(replies)
    }
}

impl<N> Outcome<N> {
    pub fn try_map<M, E>(
        &self,
        change: &mut impl FnMut(&N) -> Result<M, E>,
    ) -> Result<Outcome<M>, E> {
        let sent = self.sent.iter().map(|own| own.try_map(change));
        Ok(Outcome {
            sent: sent.collect::<Result<_, E>>()?,
            interim: changed(&self.interim, change)?,
            payoffs: changed(&self.payoffs, change)?,
        })
    }

    /// All its numbers.
    pub fn numbers(&self) -> impl Iterator<Item = &N> {
        let sent = self.sent.iter().flat_map(Sent::numbers);
        sent.chain(&self.interim).chain(&self.payoffs)
    }
}

fn changed<N, M, E>(all: &[N], change: &mut impl FnMut(&N) -> Result<M, E>) -> Result<Vec<M>, E> {
    all.iter().map(change).collect()
}
