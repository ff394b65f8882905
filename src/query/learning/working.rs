//! What `explain` shows of a run: the rule, and its first rounds with their numbers.

use super::pages;
use super::replay::Replay;
use crate::diagnostic::SourceResult;
use crate::query::common::phrase::header;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};
use selten_game::Label;
use selten_solve::learning::{Cfr, Method, Role, Turn, Voting};

const ROUNDS_SHOWN: u64 = 5;
/// A longer list of numbers is cut short, and so is a longer list of players.
pub const ITEMS_SHOWN: usize = 6;
const BEST_RESPONDER: &str =
    "A best responder sees the others' play for the round, and takes the first best reply.";
const FIXED: &str = "A fixed strategy never changes.";

pub const REGRETS: [&str; 3] = [
    "External regret is the most that one action, played in every round, would have done better.",
    "Internal regret is the most that playing one action b wherever one action a was played would have done better.",
    "Swap regret adds up, over the actions a, the most that some b in a's place would have done better.",
];

pub fn rule(role: &Role<Method>) -> &'static str {
    match role {
        Role::Learner(Method::Hedge) => {
            "Hedge multiplies each action's weight by exp(rate × what it earned), and plays in proportion."
        }
        Role::Learner(Method::Optimistic) => {
            "Optimistic Hedge weighs an action by exp(rate × all it has earned), with the last round counted twice."
        }
        Role::Learner(Method::RegretMatching) => {
            "Regret matching plays each action in proportion to how much more than the mix it has earned so far."
        }
        Role::Learner(Method::Swap) => {
            "Blum–Mansour keeps a Hedge for what to play in place of each action, and plays a mix that they leave unchanged."
        }
        Role::Learner(Method::Exp3) => {
            "Exp3 sees only the action that it drew, and charges it its loss divided by its probability, as Hedge would."
        }
        Role::BestResponder => BEST_RESPONDER,
        Role::Fixed(_) => FIXED,
    }
}

pub fn tree_rule(role: &Role<Cfr>) -> &'static str {
    match role {
        Role::Learner(Cfr::Plain) => {
            "CFR plays each action at a set in proportion to its positive regret, weighted by how often the others lead there."
        }
        Role::Learner(Cfr::Plus) => {
            "CFR+ matches the regrets at each set, forgets negative ones, and gives round t the weight t in the average."
        }
        Role::Learner(Cfr::Discounted) => {
            "Discounted CFR matches the regrets at each set, lets old ones fade, and gives round t the weight t² in the average."
        }
        Role::BestResponder => BEST_RESPONDER,
        Role::Fixed(_) => FIXED,
    }
}

pub fn voting(voting: Voting) -> &'static [&'static str] {
    match voting {
        Voting::Halving => &[
            "The experts who have never erred vote, and the most votes win.",
            "Each mistake removes at least half of them, and one is never removed, so with n experts there are at most log2(n) mistakes.",
        ],
        Voting::IteratedHalving => &[
            "The experts who have not erred vote; when none is left, all come back.",
            "That happens at most once for each of the best expert's m mistakes, so there are at most (m + 1) log2(n) + m mistakes.",
        ],
        Voting::WeightedMajority => &[
            "The experts vote by weight, and each mistake halves an expert's weight.",
            "A wrong vote leaves at most 3/4 of all the weight, and the best expert keeps 2^-m, so there are at most (m + log2(n)) / log2(4/3) mistakes.",
        ],
    }
}

pub fn sentences(sentences: &[&str]) -> Page {
    let mut page = Page::default();
    for &sentence in sentences {
        page.line(sentence);
    }
    page.gap();
    page
}

/// `Left: ≈0.3, Right: ≈0.7`.
pub fn by_action(actions: &[Label], numbers: impl Iterator<Item = String>) -> String {
    let mut items = Vec::new();
    for (action, number) in actions.iter().zip(numbers).take(ITEMS_SHOWN) {
        items.push(format!("{action}: {number}"));
    }
    if actions.len() > ITEMS_SHOWN {
        items.push("…".into());
    }
    items.join(", ")
}

/// A player as the table of the first rounds shows them.
pub struct Player<'a> {
    pub name: String,
    /// In a tree, those at the player's first set.
    pub actions: &'a [Label],
}

impl Player<'_> {
    fn numbers_text(&self, numbers: &[f64], style: &Style) -> String {
        let style = pages::short_style(style, false);
        by_action(
            self.actions,
            numbers.iter().map(|number| style.number(number)),
        )
    }

    fn row(&self, round: u64, turn: &Turn, style: &Style) -> Vec<String> {
        let mut play = self.numbers_text(turn.mix, style);
        if let Some(action) = turn.action {
            play += &format!("; draws {}", self.actions[action]);
        }
        let mut row = vec![round.to_string(), self.name.clone(), play];
        if !turn.gains.is_empty() {
            row.push(self.numbers_text(turn.gains, style));
        }
        row.push(style.number(turn.regret));
        row
    }
}

/// The `rules`, and the first few of a run's `rounds`.
pub fn first_rounds<T>(
    cx: &Context,
    style: &Style,
    rules: &[&str],
    replay: &Replay<T>,
    rounds: u64,
    players: &[Player],
) -> SourceResult<Page> {
    let mut rows = Vec::new();
    let mut round = 0;
    let mut has_gains = false;
    replay.visit(rounds.min(ROUNDS_SHOWN), &cx.control, |turns| {
        round += 1;
        has_gains = !turns[0].gains.is_empty();
        for (player, turn) in players.iter().zip(turns).take(ITEMS_SHOWN) {
            rows.push(player.row(round, turn, style));
        }
    })?;

    let mut titles = header(["round", "", "plays"]);
    if has_gains {
        titles.push("each action earns, from 0 (worst) to 1 (best)".into());
    }
    titles.push("regret per round so far".into());
    let mut page = sentences(rules);
    page.table(titles, rows);
    Ok(page)
}
