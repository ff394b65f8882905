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
        let mut after = vec![1.0; self.move_count()];
        let mut counts = vec![1.0; self.players().len()];
        for (infoset, parent) in self.parent_moves().into_iter().enumerate().rev() {
            let here: f64 = after[self.moves(infoset)].iter().sum();
            *parent.map_or(&mut counts[self.mover(infoset)], |parent| {
                &mut after[parent]
            }) *= here;
        }
        counts
    }

    /// By set: its place in its player's [`Plan`].
    pub fn places(&self) -> Vec<usize> {
        let mut places = vec![0; self.infoset_count()];
        for player in 0..self.players().len() {
            self.infosets_of(player)
                .enumerate()
                .for_each(|(place, infoset)| places[infoset] = place);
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
        let prunes = reduced && self.forgetful_infoset(Some(player)).is_none();
        let parents = self.parent_moves();
        let places = self.places();
        let mut infosets: Vec<usize> = self.infosets_of(player).collect();
        infosets.sort_unstable();
        let most = MAX_PLANS.min(MAX_CELLS / infosets.len().max(1));
        let from = |infoset: usize, least: usize| {
            self.moves(infoset)
                .skip(least)
                .position(allowed)
                .map(|k| k + least)
        };
        let mut plans = Vec::new();
        let mut plan = vec![None; infosets.len()];
        let mut settled = 0;
        loop {
            for &infoset in &infosets[settled..] {
                let parent = parents[infoset]
                    .filter(|_| prunes)
                    .map(|parent| self.locate_move(parent));
                let reached =
                    parent.is_none_or(|(earlier, action)| plan[places[earlier]] == Some(action));
                plan[places[infoset]] = from(infoset, 0).filter(|_| reached);
            }
            control.check()?;
            if plans.len() == most {
                let who = &self.players()[player];
                return Err(Error::Limit(format!(
                    "{who} has more than {most} whole plans, which is the limit"
                )));
            }
            plans.push(plan.clone());
            let mut turnable = infosets.iter().enumerate().rev();
            let next =
                turnable.find_map(|(at, &set)| Some((at, from(set, plan[places[set]]? + 1)?)));
            let Some((at, action)) = next else { break };
            (plan[places[infosets[at]]], settled) = (Some(action), at + 1);
        }
        if !reduced || prunes {
            return Ok(plans);
        }
        let distinct = plans.iter().map(|plan| {
            control
                .check()
                .map(|()| self.reduced(player, plan, &places))
        });
        Ok(distinct
            .collect::<Result<IndexSet<Plan>>>()?
            .into_iter()
            .collect())
    }

    /// The plan without its actions at the sets that it rules out.
    pub fn reduced(&self, player: usize, plan: &Plan, places: &[usize]) -> Plan {
        let mut kept = vec![None; plan.len()];
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            match self
                .infoset_at(node)
                .filter(|&infoset| self.mover(infoset) == player)
            {
                Some(infoset) => {
                    kept[places[infoset]] = plan[places[infoset]];
                    pending.extend(
                        plan[places[infoset]].and_then(|action| self.children(node).nth(action)),
                    );
                }
                None => pending.extend(self.children(node)),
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
        let players = 0..self.players().len();
        let plans = players
            .clone()
            .map(|player| self.plans(player, reduced, control))
            .collect::<Result<Vec<_>>>()?;
        let cells = Table::count_cells(plans.iter().map(Vec::len))?;
        let places = self.places();
        let mut payoffs = vec![vec![Rational::ZERO; cells]; players.len()];
        let mut chosen = vec![0; players.len()];
        let mut pending = Vec::new();
        for cell in 0..cells {
            control.report("cells", cell as u64, Some(cells as u64))?;
            players.clone().rev().fold(cell, |rest, player| {
                chosen[player] = rest % plans[player].len();
                rest / plans[player].len()
            });
            pending.push((0, Rational::ONE));
            while let Some((node, odds)) = pending.pop() {
                match self.node(node) {
                    Node::Leaf(paid) => payoffs
                        .iter_mut()
                        .zip(paid)
                        .for_each(|(own, paid)| own[cell] += &odds * paid),
                    Node::Chance(lottery) => {
                        pending.extend(
                            self.children(node)
                                .zip(lottery.probabilities.iter().map(|p| p * &odds)),
                        );
                    }
                    Node::Decision { player, infoset } => {
                        let action = plans[player][chosen[player]][places[infoset]];
                        pending.extend(
                            action
                                .and_then(|action| self.children(node).nth(action))
                                .zip(Some(odds)),
                        );
                    }
                }
            }
        }
        let labels = |player: usize| {
            plans[player]
                .iter()
                .map(|plan| self.plan_label(player, plan))
                .collect()
        };
        Ok((
            Table::new(
                self.players().into(),
                players.map(labels).collect(),
                payoffs,
            )?,
            plans,
        ))
    }

    /// Makes the player behave, in the profile, as this mixture of plans does against anyone. Where no plan leads,
    /// the behaviour is the plans' plain average.
    pub fn behave_as(
        &self,
        player: usize,
        mixture: &[(Plan, Rational)],
        profile: &mut [Rational],
    ) -> Result<()> {
        self.forgetful_infoset(Some(player))
            .map_or(Ok(()), |infoset| Err(self.forgetting(infoset)))?;
        let places = self.places();
        let reduced: Vec<_> = mixture
            .iter()
            .map(|(plan, odds)| (self.reduced(player, plan, &places), odds))
            .collect();
        for (place, infoset) in self.infosets_of(player).enumerate() {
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
            votes
                .into_iter()
                .for_each(|(action, odds)| mix[action] += odds / &total);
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
        let odds = |plan: &Plan| -> Rational {
            let chosen = self.infosets_of(player).zip(plan.iter().flatten());
            chosen
                .map(|(infoset, action)| &profile[self.moves(infoset).start + action])
                .product()
        };
        Ok(plans
            .into_iter()
            .map(|plan| (odds(&plan), plan))
            .map(|(odds, plan)| (plan, odds))
            .collect())
    }
}
