//! Whole plans: the strategic form, and mixtures of plans as behaviour and back (Kuhn, "Extensive games and the
//! problem of information", 1953).

use indexmap::IndexSet;

use super::intern::NONE;
use super::structure::LastMoves;
use super::{Node, Tree};
use crate::{Label, MAX_CELLS, Table};
use selten_math::{Control, Error, Rational, Result};

/// The most plans of one player that are listed.
pub const MAX_PLANS: usize = 200_000;

/// An action for each of a player's sets, in the order of [`Tree::infosets_of`]. A reduced plan has none where the
/// player's own moves never lead.
pub type Plan = Vec<Option<usize>>;

impl Tree {
    /// By set: the mover's last move before its first node.
    pub fn parent_moves(&self) -> Vec<Option<usize>> {
        let mut walk = LastMoves::new(self);
        let mut parents = Vec::with_capacity(self.infoset_count());
        for node in 0..self.node_count() {
            walk.enter(self, node);
            if self.infoset_at(node) == Some(parents.len()) {
                let last = walk.last[self.mover(parents.len())];
                parents.push((last != NONE).then_some(last as usize));
            }
        }
        parents
    }

    /// Each player's number of reduced plans, with perfect recall. It may be infinite.
    pub fn plan_counts(&self) -> Vec<f64> {
        // From the last set back: the actions at a set add up, and the sets after one move multiply.
        let mut after = vec![1.0; self.move_count()];
        let mut counts = vec![1.0; self.players().len()];
        for (infoset, parent) in self.parent_moves().into_iter().enumerate().rev() {
            let here: f64 = after[self.moves(infoset)].iter().sum();
            match parent {
                Some(parent) => after[parent] *= here,
                None => counts[self.mover(infoset)] *= here,
            }
        }
        counts
    }

    /// By set: its place in its player's [`Plan`].
    pub fn places(&self) -> Vec<usize> {
        let mut places = vec![0; self.infoset_count()];
        for player in 0..self.players().len() {
            for (place, infoset) in self.infosets_of(player).enumerate() {
                places[infoset] = place;
            }
        }
        places
    }

    /// All of a player's plans, with later sets changing fastest.
    pub fn plans(&self, player: usize, reduced: bool, control: &Control) -> Result<Vec<Plan>> {
        self.plans_among(player, reduced, &|_| true, control)
    }

    /// The plans that take only `allowed` moves. Each set has one.
    pub fn plans_among(
        &self,
        player: usize,
        reduced: bool,
        allowed: &dyn Fn(usize) -> bool,
        control: &Control,
    ) -> Result<Vec<Plan>> {
        // With perfect recall, the move before a set tells whether a plan leads there.
        let prunes = reduced && self.forgetful_infoset(Some(player)).is_none();
        let parents = self.parent_moves();
        let places = self.places();
        let mut infosets: Vec<usize> = self.infosets_of(player).collect();
        infosets.sort_unstable();
        let most = MAX_PLANS.min(MAX_CELLS / infosets.len().max(1));

        // The plans are counted through, with one digit for each set.
        let mut plans = Vec::new();
        let mut plan = vec![None; infosets.len()];
        let mut kept = 0;
        loop {
            // The sets after the one that has turned start again.
            for &infoset in &infosets[kept..] {
                let parent = parents[infoset].filter(|_| prunes);
                let parent = parent.map(|parent| self.locate_move(parent));
                let is_reached =
                    parent.is_none_or(|(earlier, action)| plan[places[earlier]] == Some(action));
                plan[places[infoset]] = self
                    .first_allowed(infoset, 0, allowed)
                    .filter(|_| is_reached);
            }
            control.check()?;
            if plans.len() == most {
                let who = &self.players()[player];
                return Err(Error::Limit(format!(
                    "{who} has more than {most} whole plans, which is the limit"
                )));
            }
            plans.push(plan.clone());

            // The last set that has another action turns to it.
            let next = infosets.iter().enumerate().rev().find_map(|(at, &set)| {
                let action = plan[places[set]]?;
                Some((at, self.first_allowed(set, action + 1, allowed)?))
            });
            let Some((at, action)) = next else { break };
            plan[places[infosets[at]]] = Some(action);
            kept = at + 1;
        }
        if !reduced || prunes {
            return Ok(plans);
        }

        // Without perfect recall, each plan is reduced by following it through the tree.
        let mut distinct = IndexSet::new();
        for plan in &plans {
            control.check()?;
            distinct.insert(self.reduced(player, plan, &places));
        }
        Ok(distinct.into_iter().collect())
    }

    /// The first action, from `least` on, whose move is allowed.
    fn first_allowed(
        &self,
        infoset: usize,
        least: usize,
        allowed: &dyn Fn(usize) -> bool,
    ) -> Option<usize> {
        let skipped = self.moves(infoset).skip(least).position(allowed)?;
        Some(least + skipped)
    }

    /// The plan without its actions at the sets that it rules out.
    pub fn reduced(&self, player: usize, plan: &Plan, places: &[usize]) -> Plan {
        let mut kept = vec![None; plan.len()];
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            match self.infoset_at(node) {
                Some(infoset) if self.mover(infoset) == player => {
                    let action = plan[places[infoset]];
                    kept[places[infoset]] = action;
                    pending.extend(action.and_then(|action| self.children(node).nth(action)));
                }
                _ => pending.extend(self.children(node)),
            }
        }
        kept
    }

    /// The action, for a player with one set; otherwise a map from the sets' names to the actions.
    pub fn plan_label(&self, player: usize, plan: &Plan) -> Label {
        let chosen = self
            .infosets_of(player)
            .zip(plan)
            .filter_map(|(set, action)| Some((set, (*action)?)));
        let entries: Vec<_> = chosen
            .map(|(set, k)| (self.infoset_name(set), self.actions(set)[k].clone()))
            .collect();
        match &entries[..] {
            [(_, action)] if plan.len() == 1 => action.clone(),
            _ => Label::Map(entries.into()),
        }
    }

    /// Makes the player follow the plan in the profile, with the first action where it names none.
    pub fn follow(&self, player: usize, plan: &Plan, profile: &mut [Rational]) {
        for (infoset, action) in self.infosets_of(player).zip(plan) {
            profile[self.moves(infoset)].fill(Rational::ZERO);
            profile[self.moves(infoset).start + action.unwrap_or(0)] = Rational::ONE;
        }
    }

    /// The table whose actions are whole plans, and each player's plans.
    pub fn strategic_form(
        &self,
        reduced: bool,
        control: &Control,
    ) -> Result<(Table, Vec<Vec<Plan>>)> {
        let players = self.players().len();
        let mut plans = Vec::new();
        for player in 0..players {
            plans.push(self.plans(player, reduced, control)?);
        }
        let cells = Table::count_cells(plans.iter().map(Vec::len))?;
        let places = self.places();
        let mut payoffs = vec![vec![Rational::ZERO; cells]; players];
        let mut chosen = vec![0; players];
        let mut pending = Vec::new();
        for cell in 0..cells {
            control.report("cells", cell as u64, Some(cells as u64))?;

            // The players' plans are the digits of the cell's number.
            let mut rest = cell;
            for player in (0..players).rev() {
                chosen[player] = rest % plans[player].len();
                rest /= plans[player].len();
            }

            // Follow those plans, and every branch of chance.
            pending.push((0, Rational::ONE));
            while let Some((node, reach)) = pending.pop() {
                match self.node(node) {
                    Node::Leaf(paid) => add_to_cell(&mut payoffs, cell, &reach, paid),
                    Node::Chance(lottery) => {
                        let reaches = lottery.probabilities.iter().map(|odds| odds * &reach);
                        pending.extend(self.children(node).zip(reaches));
                    }
                    Node::Decision { player, infoset } => {
                        let action = plans[player][chosen[player]][places[infoset]];
                        let child = action.and_then(|action| self.children(node).nth(action));
                        pending.extend(child.map(|child| (child, reach)));
                    }
                }
            }
        }

        let mut labels = Vec::new();
        for (player, own) in plans.iter().enumerate() {
            labels.push(
                own.iter()
                    .map(|plan| self.plan_label(player, plan))
                    .collect(),
            );
        }
        Ok((Table::new(self.players().into(), labels, payoffs)?, plans))
    }

    /// Makes the player behave, in the profile, as this mixture of plans does against anyone. Where no plan leads,
    /// the behaviour is the plans' plain average.
    pub fn behave_as(
        &self,
        player: usize,
        mixture: &[(Plan, Rational)],
        profile: &mut [Rational],
    ) -> Result<()> {
        if let Some(infoset) = self.forgetful_infoset(Some(player)) {
            return Err(self.forgetting(infoset));
        }
        let places = self.places();
        let reduced: Vec<_> = mixture
            .iter()
            .map(|(plan, odds)| (self.reduced(player, plan, &places), odds))
            .collect();
        for (place, infoset) in self.infosets_of(player).enumerate() {
            // The mix at a set is that of the plans that lead there, given that one of them was drawn.
            let leading = reduced
                .iter()
                .filter_map(|(plan, odds)| Some((plan[place]?, *odds)));
            let mut votes: Vec<(usize, &Rational)> =
                leading.filter(|(_, odds)| !odds.is_zero()).collect();
            if votes.is_empty() {
                votes.extend(
                    mixture
                        .iter()
                        .map(|(plan, odds)| (plan[place].unwrap_or(0), odds)),
                );
            }
            let total = votes.iter().map(|(_, odds)| *odds).sum::<Rational>();
            let mix = &mut profile[self.moves(infoset)];
            mix.fill(Rational::ZERO);
            for (action, odds) in votes {
                mix[action] += odds / &total;
            }
        }
        Ok(())
    }

    /// The mixture of plans that draws the action for each set independently, as the player's behaviour does.
    pub fn mixture(
        &self,
        player: usize,
        profile: &[Rational],
        control: &Control,
    ) -> Result<Vec<(Plan, Rational)>> {
        if let Some(infoset) = self.absent_minded_infoset(player) {
            let who = &self.players()[player];
            let name = self.infoset_name(infoset);
            return Err(Error::Invalid(format!(
                "{who} can pass the information set {name} twice in one play, so no mixture of plans acts like behaviour"
            )));
        }
        let plans =
            self.plans_among(player, false, &|number| !profile[number].is_zero(), control)?;
        let mut mixture = Vec::with_capacity(plans.len());
        for plan in plans {
            let chosen = self.infosets_of(player).zip(plan.iter().flatten());
            let factors =
                chosen.map(|(infoset, action)| &profile[self.moves(infoset).start + action]);
            let probability = factors.product();
            mixture.push((plan, probability));
        }
        Ok(mixture)
    }
}

#[inline]
fn add_to_cell(payoffs: &mut [Vec<Rational>], cell: usize, weight: &Rational, paid: &[Rational]) {
    for (own, paid) in payoffs.iter_mut().zip(paid) {
        own[cell] += weight * paid;
    }
}
