//! A continuous stage game as the table that automata see.
//!
//! Automata name a few actions, and cut the others into a few stretches, in each of which they treat all alike. That
//! makes a stretch one action, and it pays what the best in it would. That is the most that a deviation can take, so
//! the table has the same equilibria.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use selten_game::continuous::{Continuous, Range};
use selten_game::{Label, Table};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::continuous::{Approach, Certainty, Profile, nearby};

/// What the automata tell apart of one player's moves.
#[derive(Clone, Debug, Default)]
pub struct StageActions {
    /// Those that the player's own automaton takes.
    pub played: Vec<Rational>,
    /// In order: those, and any others that an automaton treats in a way of their own.
    pub named: Vec<Rational>,
    /// In order, each with its ends. They cover the interval, and the named actions are no part of them.
    pub stretches: Vec<(Rational, Option<Rational>)>,
}

impl StageActions {
    /// The named actions, and then one from each stretch.
    pub fn samples(&self) -> Vec<Rational> {
        let mut samples = self.named.clone();
        for (low, high) in &self.stretches {
            let above = self.named.iter().find(|&action| action > low);
            let next = above.into_iter().chain(high).min().cloned();
            let next = next.unwrap_or_else(|| low + Rational::from(2));
            samples.push((low + next) / Rational::from(2));
        }
        samples
    }
}

pub struct StageTable {
    /// Each player has the [`StageActions::samples`]. Only the cells in which at most one deviates have payoffs.
    pub table: Table,
    /// By cell in which one player is in a stretch: the best action there, or the one that better ones approach.
    pub best: FxHashMap<usize, (Real, Option<Approach>)>,
    /// Of the weakest payoff.
    pub certainty: Certainty,
}

/// For a game in which each player has one decision.
pub fn stage_table(
    game: &Continuous,
    actions: &[StageActions],
    control: &Control,
) -> Result<StageTable> {
    let samples = Vec::from_iter(actions.iter().map(StageActions::samples));
    let labels = samples
        .iter()
        .map(|own| own.iter().cloned().map(Label::Number).collect());
    let labels: Vec<Vec<Label>> = labels.collect();
    let cells = Table::count_cells(labels.iter().map(Vec::len))?;
    let payoffs = vec![vec![Rational::ZERO; cells]; actions.len()];
    let mut builder = Builder {
        blank: Table::new(game.players.clone(), labels.clone(), payoffs.clone())?,
        samples,
        payoffs,
        best: FxHashMap::default(),
        certainty: Certainty::Exact,
        control,
    };

    let mut played = Vec::new();
    for own in actions {
        let places = own.named.iter().positions(|k| own.played.contains(k));
        played.push(places.collect());
    }
    for (decision, own) in game.decisions.iter().enumerate() {
        let player = own.player;
        let mut kept: Vec<Vec<usize>> = played.clone();
        kept[player] = Vec::from_iter(0..actions[player].named.len());
        for cell in builder.blank.cells_among(&kept) {
            builder.fill(game, player, cell)?;
        }
        for (place, (low, high)) in (actions[player].named.len()..).zip(&actions[player].stretches)
        {
            let mut narrow = game.clone();
            narrow.decisions[decision].range =
                Range::Interval(low.clone().into(), high.clone().map(Into::into));
            kept[player] = vec![place];
            for cell in builder.blank.cells_among(&kept) {
                builder.fill_with_best(&narrow, decision, cell, &actions[player].named)?;
            }
        }
    }
    Ok(StageTable {
        table: Table::new(game.players.clone(), labels, builder.payoffs)?,
        best: builder.best,
        certainty: builder.certainty,
    })
}

struct Builder<'a> {
    /// It has the cells, but no payoffs.
    blank: Table,
    samples: Vec<Vec<Rational>>,
    payoffs: Vec<Vec<Rational>>,
    best: FxHashMap<usize, (Real, Option<Approach>)>,
    certainty: Certainty,
    control: &'a Control,
}

impl Builder<'_> {
    fn in_cell<T>(
        &self,
        game: &Continuous,
        cell: usize,
        work: impl FnOnce(&Profile) -> Result<T>,
    ) -> Result<T> {
        let strategy = |decision: usize, _: &[Real]| {
            let player = game.decisions[decision].player;
            let action = self.blank.action_at(cell, player);
            Ok(self.samples[player][action].clone().into())
        };
        work(&Profile::new(game, &strategy, self.control))
    }

    /// With what the cell's own actions pay the player.
    fn fill(&mut self, game: &Continuous, player: usize, cell: usize) -> Result<()> {
        let (mut payoffs, is_rounded) = self.in_cell(game, cell, |own| own.payoffs())?;
        if is_rounded {
            self.certainty = self.certainty.max(Certainty::Bounded);
        }
        self.payoffs[player][cell] = payoffs.swap_remove(player);
        Ok(())
    }

    /// With the supremum over a decision's interval, less the `named` actions.
    fn fill_with_best(
        &mut self,
        game: &Continuous,
        decision: usize,
        cell: usize,
        named: &[Rational],
    ) -> Result<()> {
        let player = game.decisions[decision].player;
        let response = self.in_cell(game, cell, |own| own.best_response(decision))?;
        let best = response.best_without(named);
        let Some((most, action, approach)) = best.filter(|_| !response.is_unbounded) else {
            let who = &game.players[player];
            return Err(Error::Invalid(format!(
                "what {who} gets by deviating has no bound, or is undefined"
            )));
        };
        self.fill(game, player, cell)?;
        self.payoffs[player][cell] += (nearby(most) - &response.current) * &response.reach;
        self.best.insert(cell, (action.clone(), approach));
        self.certainty = self.certainty.max(response.certainty);
        if most.as_rational().is_none() {
            self.certainty = self.certainty.max(Certainty::Bounded);
        }
        Ok(())
    }
}
