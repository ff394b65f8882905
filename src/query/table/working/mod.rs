//! What `explain` shows of a table: marked best responses, indifference equations and comparisons.

mod programs;

use itertools::Itertools;

use super::Subject;
use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style};
use selten_math::Rational;
use selten_solve::table::{Dominated, Dominators};
use selten_verify::table::{action_payoffs, best_responses};

/// The working is shown for games of at most this many cells, and for at most this many equilibria.
const MOST_CELLS: usize = 150;
const MOST_EQUILIBRIA: usize = 6;

/// A page of working under way.
pub(super) struct Working<'a> {
    subject: &'a Subject,
    cx: &'a Context,
    style: &'a Style,
    page: Page,
}

impl Subject {
    pub(super) fn explained(
        &self,
        record: Record,
        write: impl Fn(&mut Working) -> SourceResult<()> + Send + Sync + 'static,
    ) -> Record {
        let subject = self.clone();
        record.explained(move |cx, style| {
            let mut working = Working {
                subject: &subject,
                cx,
                style,
                page: Page::default(),
            };
            let cells = subject.table.cells();
            if cells > MOST_CELLS {
                working.say(format!(
                    "{} has {cells} cells, and the working is shown for at most {MOST_CELLS}.",
                    subject.name
                ));
                return Ok(working.page);
            }
            if style.in_costs {
                working.say("The working is in payoffs, which are the negatives of the costs.");
            }
            write(&mut working).map(|()| working.page)
        })
    }
}

impl Working<'_> {
    fn say(&mut self, sentence: impl Into<String>) {
        self.page.gap().line(sentence);
    }

    fn action(&self, player: usize, action: usize) -> String {
        self.subject.table.actions(player)[action].to_string()
    }

    /// The others' actions in a cell.
    fn others(&self, player: usize, cell: usize) -> String {
        let others = self
            .subject
            .actions_at(cell)
            .enumerate()
            .filter(|&(other, _)| other != player);
        others.map(|(_, action)| action).join(", ")
    }

    fn paid(&self, player: usize, action: usize, against: usize) -> &Rational {
        &self.subject.table.payoffs(player)[against + action * self.subject.table.stride(player)]
    }

    /// `2 p(Opera) - p(Football)`.
    fn sum(&self, terms: impl IntoIterator<Item = (Rational, String)>) -> String {
        let mut text = String::new();
        for (factor, name) in terms.into_iter().filter(|(factor, _)| !factor.is_zero()) {
            text += match (text.is_empty(), factor.is_negative()) {
                (true, true) => "-",
                (true, false) => "",
                (false, true) => " - ",
                (false, false) => " + ",
            };
            text += &if factor.abs().is_one() {
                name
            } else {
                format!("{} {name}", self.style.number(factor.abs()))
            };
        }
        if text.is_empty() { "0".into() } else { text }
    }

    /// What an action pays against unknown probabilities on some cells of the player's first action.
    fn payoff_sum(&self, player: usize, action: usize, against: &[usize]) -> String {
        self.sum(against.iter().map(|&cell| {
            (
                self.paid(player, action, cell).clone(),
                format!("p({})", self.others(player, cell)),
            )
        }))
    }

    /// The cells that the others' strategies reach, with their probabilities.
    fn belief(&self, player: usize, profile: &[Vec<Rational>]) -> Vec<(usize, Rational)> {
        let mut profile = profile.to_vec();
        profile[player] = vec![Rational::ONE];
        self.subject.table.product_distribution(&profile).collect()
    }

    pub fn best_responses(&mut self) -> SourceResult<()> {
        let table = &self.subject.table;
        let mut texts = vec![Vec::new(); table.cells()];
        for (cell, text) in texts.iter_mut().enumerate() {
            let profile = table.pure_profile(cell);
            for player in 0..table.players().len() {
                let (best, _) = best_responses(table, player, &profile, &self.cx.control)?;
                let is_best = best.contains(&table.action_at(cell, player));
                let star = if is_best { "*" } else { "" };
                text.push(self.style.number(&table.payoffs(player)[cell]) + star);
            }
        }
        self.say("A star marks a best response. A cell in which every payoff has one is a pure equilibrium.");
        super::description::tabulate(&mut self.page, self.subject, self.style, &|cell| {
            texts[cell].join(", ")
        });
        Ok(())
    }

    /// Why each of these equilibria, numbered as they are listed, is one.
    pub fn indifference(
        &mut self,
        count: usize,
        profile: impl Fn(usize) -> Vec<Vec<Rational>>,
    ) -> SourceResult<()> {
        let mixed = (0..count).map(|entry| (entry + 1, profile(entry)));
        let mut mixed =
            mixed.filter(|(_, profile)| super::pure_cell(&self.subject.table, profile).is_none());
        for (number, profile) in mixed.by_ref().take(MOST_EQUILIBRIA) {
            self.say(format!(
                "In equilibrium {number}, each player's best responses pay the same."
            ));
            for player in 0..profile.len() {
                self.indifference_of(player, &profile)?;
            }
        }
        if mixed.next().is_some() {
            self.say("The other mixed equilibria are found in the same way.");
        }
        Ok(())
    }

    /// The equation of a player's best responses, and the probabilities that solve it.
    fn indifference_of(&mut self, player: usize, profile: &[Vec<Rational>]) -> SourceResult<()> {
        let (best, payoff) =
            best_responses(&self.subject.table, player, profile, &self.cx.control)?;
        let mut cells = Vec::new();
        let mut solution = Vec::new();
        for (cell, chance) in self.belief(player, profile) {
            cells.push(cell);
            solution.push(format!(
                "p({}) = {}",
                self.others(player, cell),
                self.style.number(chance)
            ));
        }

        let who = &self.subject.players[player];
        let names = best
            .iter()
            .map(|&action| self.action(player, action))
            .join(", ");
        let sides = best
            .iter()
            .map(|&action| self.payoff_sum(player, action, &cells))
            .join(" = ");
        let payoff = self.style.number(payoff);
        self.page
            .line(format!("  {who} ({names}): {sides} = {payoff}"));
        self.page.line(format!("    at {}", solution.join(", ")));
        Ok(())
    }

    /// What each action of these players pays against the profile.
    pub fn action_payoffs(
        &mut self,
        players: impl Iterator<Item = usize>,
        profile: &[Vec<Rational>],
    ) -> SourceResult<()> {
        for player in players {
            let belief = self.belief(player, profile);
            let payoffs = action_payoffs(&self.subject.table, player, profile, &self.cx.control)?;
            let mut rows = Vec::new();
            for (action, payoff) in payoffs.into_iter().enumerate() {
                let mut terms = Vec::new();
                for (cell, chance) in &belief {
                    let paid = self.style.number(self.paid(player, action, *cell));
                    terms.push(format!("{} × {paid}", self.style.number(chance)));
                }
                let total = format!("= {}", self.style.number(payoff));
                rows.push(vec![self.action(player, action), terms.join(" + "), total]);
            }
            self.say(format!(
                "What each of {}'s actions pays:",
                self.subject.players[player]
            ));
            self.page.table(Vec::new(), rows);
        }
        Ok(())
    }

    /// Each dominated action beside what dominates it, round by round.
    pub fn dominance(&mut self, steps: &[Vec<Dominated>], weak: bool, by: Dominators) {
        if by != Dominators::Pure {
            self.say("To test an action a, a linear program seeks probabilities p on the player's other actions b:");
            self.page.line(match weak {
                false => "  maximise e subject to Σ p(b) u(b, s) ≥ u(a, s) + e for each choice s of the others",
                true => "  maximise Σ e(s) subject to Σ p(b) u(b, s) = u(a, s) + e(s), e(s) ≥ 0 for each choice s of the others",
            });
            self.page
                .line("The action is dominated if the maximum is positive.");
        }

        let mut kept = self.subject.table.all_actions();
        for (round, step) in (1..).zip(steps) {
            let when = if steps.len() > 1 {
                format!("Round {round}, ")
            } else {
                String::new()
            };
            for gone in step {
                let who = &self.subject.players[gone.player];
                self.say(format!(
                    "{when}{who}'s {}:",
                    self.action(gone.player, gone.action)
                ));
                self.compare(gone, &kept);
            }
            for gone in step {
                kept[gone.player].retain(|&action| action != gone.action);
            }
        }
        if steps.iter().all(Vec::is_empty) {
            self.say("No action is dominated.");
        }
    }

    /// What a dominated action and its dominator pay against each choice of the others among the `kept` actions.
    fn compare(&mut self, dominated: &Dominated, kept: &[Vec<usize>]) {
        let player = dominated.player;
        let mut others = kept.to_vec();
        others[player] = vec![0];

        let mut header = vec!["against".to_string()];
        let mut worse = vec![self.action(player, dominated.action)];
        let mut better = vec![self.subject.mixture_text(self.style, player, &dominated.by)];
        for case in self.subject.table.cells_among(&others) {
            let terms = dominated
                .by
                .iter()
                .map(|(action, weight)| weight * self.paid(player, *action, case));
            header.push(self.others(player, case));
            worse.push(self.style.number(self.paid(player, dominated.action, case)));
            better.push(self.style.number(terms.sum::<Rational>()));
        }
        self.page.table(header, [worse, better]);
    }

    pub fn pure_maxmin(&mut self, player: usize) {
        let table = &self.subject.table;
        let mut rows = Vec::new();
        for action in 0..table.actions(player).len() {
            let worst = table
                .against(player)
                .map(|cell| self.paid(player, action, cell))
                .min();
            rows.push(vec![self.action(player, action), self.style.numbers(worst)]);
        }
        let who = &self.subject.players[player];
        self.say(format!("The worst that each of {who}'s actions can pay:"));
        self.page.table(Vec::new(), rows);
    }

    pub fn pure_minmax(&mut self, player: usize) {
        let table = &self.subject.table;
        let mut rows = Vec::new();
        for cell in table.against(player) {
            let actions = 0..table.actions(player).len();
            let best = actions.map(|action| self.paid(player, action, cell)).max();
            rows.push(vec![self.others(player, cell), self.style.numbers(best)]);
        }
        let who = &self.subject.players[player];
        self.say(format!(
            "The best that {who} can get against each choice of the others:"
        ));
        self.page.table(Vec::new(), rows);
    }

    /// An efficient cell that improves on each of the others.
    pub fn improvements(&mut self, efficient: &[usize]) {
        let mut rows = Vec::new();
        for cell in (0..self.subject.table.cells()).filter(|cell| !efficient.contains(cell)) {
            if let Some(&better) = efficient
                .iter()
                .find(|&&other| self.is_as_good(other, cell))
            {
                let improvement = format!("is improved on by {}", self.outcome(better));
                rows.push(vec![self.outcome(cell), improvement]);
            }
        }
        self.say(if rows.is_empty() {
            "No outcome improves on another."
        } else {
            "These outcomes are not efficient:"
        });
        self.page.table(Vec::new(), rows);
    }

    /// Whether `other` pays everyone at least what `cell` does.
    fn is_as_good(&self, other: usize, cell: usize) -> bool {
        let Subject { table, players, .. } = self.subject;
        (0..players.len()).all(|player| table.payoffs(player)[other] >= table.payoffs(player)[cell])
    }

    /// `(Up, Left) with 2, 1`.
    fn outcome(&self, cell: usize) -> String {
        let payoffs = self.style.numbers(self.subject.table.payoffs_at(cell));
        format!("{} with {payoffs}", self.subject.cell_text(cell))
    }
}
