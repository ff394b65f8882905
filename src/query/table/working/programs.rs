//! The linear and mixed-integer programs behind an answer, written out for `explain`.

use itertools::Itertools;

use super::Working;
use crate::query::table::objective::Objective;
use selten_math::Rational;
use selten_math::linear::dot;

/// That a player gains nothing by taking an action in place of the advice.
struct Incentive {
    player: usize,
    /// `None` if the player decides before hearing it.
    advice: Option<usize>,
    action: usize,
}

impl Working<'_> {
    /// The linear program of a player's security level.
    pub fn maxmin(&mut self, player: usize) {
        let table = &self.subject.table;
        let mut rows = Vec::new();
        for cell in table.against(player) {
            let mut terms = Vec::new();
            for (action, name) in table.actions(player).iter().enumerate() {
                terms.push((
                    self.paid(player, action, cell).clone(),
                    format!("p({name})"),
                ));
            }
            rows.push(vec![
                format!("against {}", self.others(player, cell)),
                format!("{} ≥ v", self.sum(terms)),
            ]);
        }
        let who = &self.subject.players[player];
        self.say(format!(
            "{who} chooses probabilities p to maximise v, subject to:"
        ));
        self.page.table(Vec::new(), rows);
    }

    /// The linear program of the others' attempt to hold a player down.
    pub fn minmax(&mut self, player: usize) {
        let table = &self.subject.table;
        let who = &self.subject.players[player];
        let against: Vec<usize> = table.against(player).collect();
        let mut rows = Vec::new();
        for (action, name) in table.actions(player).iter().enumerate() {
            rows.push(vec![
                format!("if {who} plays {name}"),
                format!("{} ≤ v", self.payoff_sum(player, action, &against)),
            ]);
        }
        self.say(format!(
            "To hold {who} down, probabilities p are chosen to minimise v, subject to:"
        ));
        self.page.table(Vec::new(), rows);
    }

    /// The constraints of correlation, each with what it comes to at the `distribution`, if there is one.
    pub fn incentives(
        &mut self,
        coarse: bool,
        objective: Option<&Objective>,
        distribution: Option<&[(usize, Rational)]>,
    ) {
        let table = &self.subject.table;
        let mut incentives = Vec::new();
        for (player, size) in table.sizes().into_iter().enumerate() {
            let advices: Vec<Option<usize>> = if coarse {
                vec![None]
            } else {
                (0..size).map(Some).collect()
            };
            for (advice, action) in advices.into_iter().cartesian_product(0..size) {
                if advice != Some(action) {
                    incentives.push(Incentive {
                        player,
                        advice,
                        action,
                    });
                }
            }
        }

        let mut rows = Vec::new();
        for incentive in incentives.iter().take(self.style.rows()) {
            rows.push(self.incentive_row(incentive, distribution));
        }
        self.say("The unknowns p are the probabilities of the cells. No deviation may gain:");
        self.page
            .table(Vec::new(), rows)
            .rest(self.style.rows(), incentives.len(), "");

        if let Some(objective) = objective {
            let weights = objective.weights();
            let sum = self.sum_over_cells(|cell| dot(&weights, &table.payoffs_at(cell)));
            self.say(format!("A linear program maximises {sum}."));
        }
    }

    /// The constraint's name, its inequality, and its slack.
    fn incentive_row(
        &self,
        incentive: &Incentive,
        distribution: Option<&[(usize, Rational)]>,
    ) -> Vec<String> {
        let player = incentive.player;
        let who = &self.subject.players[player];
        let obeyed = match incentive.advice {
            Some(advice) => self.action(player, advice),
            None => "the advice".into(),
        };
        let name = format!(
            "{who}: {obeyed} over {}",
            self.action(player, incentive.action)
        );
        let sum = self.sum_over_cells(|cell| self.edge_of_obeying(incentive, cell));

        let mut slack = String::new();
        if let Some(given) = distribution {
            let terms = given
                .iter()
                .map(|(cell, chance)| self.edge_of_obeying(incentive, *cell) * chance);
            slack = format!("it is {}", self.style.number(terms.sum::<Rational>()));
        }
        vec![name, format!("{sum} ≥ 0"), slack]
    }

    /// How much more the cell pays than the deviation from it, or zero if it gives other advice.
    fn edge_of_obeying(&self, incentive: &Incentive, cell: usize) -> Rational {
        let table = &self.subject.table;
        let player = incentive.player;
        let advised = table.action_at(cell, player);
        if incentive.advice.is_some_and(|advice| advice != advised) {
            return Rational::ZERO;
        }
        let against = cell - advised * table.stride(player);
        &table.payoffs(player)[cell] - self.paid(player, incentive.action, against)
    }

    /// `2 p(Up, Left) - p(Up, Right)`.
    fn sum_over_cells(&self, factor: impl Fn(usize) -> Rational) -> String {
        let cells = 0..self.subject.table.cells();
        self.sum(cells.map(|cell| (factor(cell), format!("p{}", self.subject.cell_text(cell)))))
    }

    /// The mixed-integer program whose solutions are the Nash equilibria.
    pub fn milp(&mut self) {
        self.say("Each action has a probability p and a binary b, with p ≤ b. Each player has a payoff v, and no action pays more.");
        self.page.line("An action with b = 1 pays exactly v. The objective is a function of the v's, subject to:");
        let table = &self.subject.table;
        let mut rows = Vec::new();
        for (player, who) in self.subject.players.iter().enumerate() {
            let against: Vec<usize> = table.against(player).collect();
            let ends = table.payoffs(player).iter().minmax().into_option();
            let range = self
                .style
                .number(ends.map_or(Rational::ZERO, |(low, high)| high - low));
            for (action, name) in table.actions(player).iter().enumerate() {
                let sum = self.payoff_sum(player, action, &against);
                rows.push(vec![
                    format!("{who}: {name}"),
                    format!("0 ≤ v({who}) - ({sum}) ≤ {range} (1 - b({name}))"),
                ]);
            }
        }
        self.page.table(Vec::new(), rows);
    }

    /// The linear program for the reply that the leader does best to induce.
    pub fn commitment(&mut self, leader: usize, reply: usize) {
        let table = &self.subject.table;
        let follower = 1 - leader;
        let name = self.action(follower, reply);
        let against: Vec<usize> = table.against(follower).collect();

        // The objective is the leader's payoff, given the reply.
        let mut terms = Vec::new();
        for &cell in &against {
            let payoff = &table.payoffs(leader)[cell + reply * table.stride(follower)];
            terms.push((
                payoff.clone(),
                format!("p({})", self.others(follower, cell)),
            ));
        }
        let objective = self.sum(terms);

        // No other reply may pay the follower more.
        let induced = self.payoff_sum(follower, reply, &against);
        let mut rows = Vec::new();
        for rival in (0..table.actions(follower).len()).filter(|&rival| rival != reply) {
            rows.push(vec![
                format!("{name} over {}", self.action(follower, rival)),
                format!("{induced} ≥ {}", self.payoff_sum(follower, rival, &against)),
            ]);
        }

        let first = &self.subject.players[leader];
        let second = &self.subject.players[follower];
        self.say(format!(
            "For each reply of {second}, a linear program finds {first}'s best strategy p that induces it."
        ));
        self.page.line(format!(
            "The best of them induces {name}. It maximises {objective}, subject to:"
        ));
        self.page.table(Vec::new(), rows);
    }
}
