//! What `explain` shows of a table: marked best responses, indifference equations, comparisons and linear programs.

use super::Subject;
use super::objective::Objective;
use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style};
use selten_math::Rational;
use selten_math::linear::dot;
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
        others
            .map(|(_, action)| action.to_string())
            .collect::<Vec<_>>()
            .join(", ")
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
            for player in 0..table.players().len() {
                let is_best =
                    best_responses(table, player, &table.pure_profile(cell), &self.cx.control)?
                        .0
                        .contains(&table.action_at(cell, player));
                text.push(
                    self.style.number(&table.payoffs(player)[cell])
                        + if is_best { "*" } else { "" },
                );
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
                let (best, payoff) =
                    best_responses(&self.subject.table, player, &profile, &self.cx.control)?;
                let (cells, chances): (Vec<_>, Vec<_>) =
                    self.belief(player, &profile).into_iter().unzip();
                let who = &self.subject.players[player];
                let names = best.iter().map(|&action| self.action(player, action));
                let sides: Vec<_> = best
                    .iter()
                    .map(|&action| self.payoff_sum(player, action, &cells))
                    .collect();
                let values = cells.iter().zip(chances).map(|(&cell, chance)| {
                    format!(
                        "p({}) = {}",
                        self.others(player, cell),
                        self.style.number(chance)
                    )
                });
                let names = names.collect::<Vec<_>>().join(", ");
                let values = values.collect::<Vec<_>>().join(", ");
                self.page.line(format!(
                    "  {who} ({names}): {} = {}",
                    sides.join(" = "),
                    self.style.number(payoff)
                ));
                self.page.line(format!("    at {values}"));
            }
        }
        if mixed.next().is_some() {
            self.say("The other mixed equilibria are found in the same way.");
        }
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
            let row = |(action, payoff): (usize, Rational)| {
                let term = |(cell, chance): &(usize, Rational)| {
                    format!(
                        "{} × {}",
                        self.style.number(chance),
                        self.style.number(self.paid(player, action, *cell))
                    )
                };
                let sum = belief.iter().map(term).collect::<Vec<_>>().join(" + ");
                vec![
                    self.action(player, action),
                    sum,
                    format!("= {}", self.style.number(payoff)),
                ]
            };
            let payoffs = action_payoffs(&self.subject.table, player, profile, &self.cx.control)?;
            let rows: Vec<_> = payoffs.into_iter().enumerate().map(row).collect();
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
            for Dominated {
                player, action, by, ..
            } in step
            {
                let mut others = kept.clone();
                others[*player] = vec![0];
                let cases = self.subject.table.cells_among(&others);
                let row = |name: String, mixture: &[(usize, Rational)]| {
                    let paid = |&case: &usize| {
                        mixture
                            .iter()
                            .map(|(own, weight)| weight * self.paid(*player, *own, case))
                            .sum::<Rational>()
                    };
                    [name]
                        .into_iter()
                        .chain(cases.iter().map(|case| self.style.number(paid(case))))
                        .collect()
                };
                let rows = [
                    row(self.action(*player, *action), &[(*action, Rational::ONE)]),
                    row(self.subject.mixture_text(self.style, *player, by), by),
                ];
                let header = ["against".into()]
                    .into_iter()
                    .chain(cases.iter().map(|&case| self.others(*player, case)))
                    .collect();
                let when = if steps.len() > 1 {
                    format!("Round {round}, ")
                } else {
                    String::new()
                };
                self.say(format!(
                    "{when}{}'s {}:",
                    self.subject.players[*player],
                    self.action(*player, *action)
                ));
                self.page.table(header, rows);
            }
            step.iter()
                .for_each(|gone| kept[gone.player].retain(|&action| action != gone.action));
        }
        if steps.iter().all(Vec::is_empty) {
            self.say("No action is dominated.");
        }
    }

    /// The linear program of a player's security level, or of the others' attempt to hold it down.
    pub fn security(&mut self, player: usize, is_minmax: bool, is_pure: bool) {
        let who = &self.subject.players[player];
        let table = &self.subject.table;
        let against: Vec<usize> = table.against(player).collect();
        let actions: _ = 0..table.actions(player).len();
        let amount = |payoff: Option<&Rational>| {
            payoff
                .map(|payoff| self.style.number(payoff))
                .unwrap_or_default()
        };
        let (task, rows): (_, Vec<_>) = match (is_minmax, is_pure) {
            (false, true) => {
                let worst = |action| {
                    vec![
                        self.action(player, action),
                        amount(
                            against
                                .iter()
                                .map(|&cell| self.paid(player, action, cell))
                                .min(),
                        ),
                    ]
                };
                (
                    format!("The worst that each of {who}'s actions can pay:"),
                    actions.map(worst).collect(),
                )
            }
            (true, true) => {
                let best = |&cell: &usize| {
                    vec![
                        self.others(player, cell),
                        amount(
                            actions
                                .clone()
                                .map(|action| self.paid(player, action, cell))
                                .max(),
                        ),
                    ]
                };
                (
                    format!("The best that {who} can get against each choice of the others:"),
                    against.iter().map(best).collect(),
                )
            }
            (false, false) => {
                let bound = |&cell: &usize| {
                    let terms = actions.clone().map(|action| {
                        (
                            self.paid(player, action, cell).clone(),
                            format!("p({})", self.action(player, action)),
                        )
                    });
                    vec![
                        format!("against {}", self.others(player, cell)),
                        format!("{} ≥ v", self.sum(terms)),
                    ]
                };
                (
                    format!("{who} chooses probabilities p to maximise v, subject to:"),
                    against.iter().map(bound).collect(),
                )
            }
            (true, false) => {
                let bound = |action| {
                    vec![
                        format!("if {who} plays {}", self.action(player, action)),
                        format!("{} ≤ v", self.payoff_sum(player, action, &against)),
                    ]
                };
                (
                    format!(
                        "To hold {who} down, probabilities p are chosen to minimise v, subject to:"
                    ),
                    actions.map(bound).collect(),
                )
            }
        };
        self.say(task);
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
        let mut rows = Vec::new();
        for (player, size) in table.sizes().into_iter().enumerate() {
            let advices: Vec<Option<usize>> = if coarse {
                vec![None]
            } else {
                (0..size).map(Some).collect()
            };
            for (advice, action) in advices
                .into_iter()
                .flat_map(|advice| (0..size).map(move |action| (advice, action)))
            {
                let edge = |cell: usize| match table.action_at(cell, player) {
                    own if advice.is_some_and(|advice| advice != own) => Rational::ZERO,
                    own => {
                        &table.payoffs(player)[cell]
                            - self.paid(player, action, cell - own * table.stride(player))
                    }
                };
                let sum = self.sum(
                    (0..table.cells())
                        .map(|cell| (edge(cell), format!("p{}", self.subject.cell_text(cell)))),
                );
                let slack = distribution.map(|given| {
                    given
                        .iter()
                        .map(|(cell, chance)| edge(*cell) * chance)
                        .sum::<Rational>()
                });
                let obeyed =
                    advice.map_or("the advice".into(), |advice| self.action(player, advice));
                let name = format!(
                    "{}: {obeyed} over {}",
                    self.subject.players[player],
                    self.action(player, action)
                );
                let slack = slack
                    .map(|slack| format!("it is {}", self.style.number(slack)))
                    .unwrap_or_default();
                rows.extend(
                    (advice != Some(action)).then(|| vec![name, format!("{sum} ≥ 0"), slack]),
                );
            }
        }
        self.say("The unknowns p are the probabilities of the cells. No deviation may gain:");
        let count = rows.len();
        let shown = rows.len().min(self.style.rows());
        self.page
            .table(Vec::new(), rows.into_iter().take(shown))
            .rest(shown, count, "");
        if let Some(objective) = objective {
            let weights = objective.weights();
            let worth = |cell: usize| {
                (
                    dot(&weights, &table.payoffs_at(cell)),
                    format!("p{}", self.subject.cell_text(cell)),
                )
            };
            self.say(format!(
                "A linear program maximises {}.",
                self.sum((0..table.cells()).map(worth))
            ));
        }
    }

    /// The mixed-integer program whose solutions are the Nash equilibria.
    pub fn milp(&mut self) {
        self.say("Each action has a probability p and a binary b, with p ≤ b. Each player has a payoff v, and no action pays more.");
        self.page.line("An action with b = 1 pays exactly v. The objective is a function of the v's, subject to:");
        let table = &self.subject.table;
        let mut rows = Vec::new();
        for (player, who) in self.subject.players.iter().enumerate() {
            let against: Vec<usize> = table.against(player).collect();
            let payoffs: _ = table.payoffs(player);
            let range = payoffs
                .iter()
                .max()
                .zip(payoffs.iter().min())
                .map(|(high, low)| high - low)
                .unwrap_or_default();
            rows.extend((0..table.actions(player).len()).map(|action| {
                let name = self.action(player, action);
                let sum = self.payoff_sum(player, action, &against);
                vec![
                    format!("{who}: {name}"),
                    format!(
                        "0 ≤ v({who}) - ({sum}) ≤ {} (1 - b({name}))",
                        self.style.number(&range)
                    ),
                ]
            }));
        }
        self.page.table(Vec::new(), rows);
    }

    /// The linear program for the reply that the leader does best to induce.
    pub fn commitment(&mut self, leader: usize, reply: usize) {
        let table = &self.subject.table;
        let follower = 1 - leader;
        let first = &self.subject.players[leader];
        let second = &self.subject.players[follower];
        let name = self.action(follower, reply);
        let against: Vec<usize> = table.against(follower).collect();
        let own = against.iter().map(|&cell| {
            (
                table.payoffs(leader)[cell + reply * table.stride(follower)].clone(),
                format!("p({})", self.others(follower, cell)),
            )
        });
        let rivals = (0..table.actions(follower).len()).filter(|&rival| rival != reply);
        let row = |rival| {
            vec![
                format!("{name} over {}", self.action(follower, rival)),
                format!(
                    "{} ≥ {}",
                    self.payoff_sum(follower, reply, &against),
                    self.payoff_sum(follower, rival, &against)
                ),
            ]
        };
        let objective: _ = self.sum(own);
        let rows: Vec<_> = rivals.map(row).collect();
        self.say(format!(
            "For each reply of {second}, a linear program finds {first}'s best strategy p that induces it."
        ));
        self.page
            .line(format!(
                "The best of them induces {name}. It maximises {objective}, subject to:"
            ))
            .table(Vec::new(), rows);
    }

    /// An efficient cell that improves on each of the others.
    pub fn improvements(&mut self, efficient: &[usize]) {
        let table = &self.subject.table;
        let text = |cell: usize| {
            format!(
                "{} with {}",
                self.subject.cell_text(cell),
                self.style.numbers(table.payoffs_at(cell))
            )
        };
        let improves = |better: usize, cell: usize| {
            table
                .payoffs_at(better)
                .iter()
                .zip(table.payoffs_at(cell))
                .all(|(a, b)| *a >= b)
        };
        let row = |cell: usize| {
            efficient
                .iter()
                .find(|&&better| improves(better, cell))
                .map(|&better| vec![text(cell), format!("is improved on by {}", text(better))])
        };
        let rows: Vec<_> = (0..table.cells())
            .filter(|cell| !efficient.contains(cell))
            .filter_map(row)
            .collect();
        self.say(if rows.is_empty() {
            "No outcome improves on another."
        } else {
            "These outcomes are not efficient:"
        });
        self.page.table(Vec::new(), rows);
    }
}
