//! What `explain` shows of a run: the rule, and its first rounds with their numbers.

use super::rounds::{self, Replay};
use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style, Value};
use selten_game::{Label, Table};
use selten_solve::learning::{Beliefs, Cfr, Method, Role, Turn, Voting};

const ROUNDS_SHOWN: u64 = 5;
/// A longer list of numbers is cut short, and so is a longer list of players.
const ITEMS_SHOWN: usize = 6;
const BEST_RESPONDER: &str =
    "A best responder sees the others' play for the round, and takes the first best reply.";
const FIXED: &str = "A fixed strategy never changes.";

pub const REPLICATOR: &str =
    "Each action's share grows at the rate by which it earns more than the mix.";
pub const REGRETS: [&str; 3] = [
    "External regret is the most that one action, played in every round, would have done better.",
    "Internal regret is the most that playing one action b wherever one action a was played would have done better.",
    "Swap regret adds up, over the actions a, the most that some b in a's place would have done better.",
];

pub fn rule(role: &Role) -> &'static str {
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
    sentences
        .iter()
        .for_each(|sentence| _ = page.line(*sentence));
    page.gap();
    page
}

/// `Left ≈0.3, Right ≈0.7`.
fn by_action<T: Into<Value>>(
    actions: &[Label],
    numbers: impl IntoIterator<Item = T>,
    text: impl Fn(Value) -> String,
) -> String {
    let each = actions
        .iter()
        .zip(numbers)
        .take(ITEMS_SHOWN)
        .map(|(action, number)| format!("{action}: {}", text(number.into())));
    each.chain((actions.len() > ITEMS_SHOWN).then(|| "…".into()))
        .collect::<Vec<_>>()
        .join(", ")
}

/// `players` has each one's name and actions. In a tree those are the actions at their first set.
pub fn first_rounds<T>(
    cx: &Context,
    style: &Style,
    rules: &[&str],
    (replay, rounds): (&Replay<T>, u64),
    players: &[(String, Vec<Label>)],
) -> SourceResult<Page> {
    let mut page = sentences(rules);
    let mut has_gains = false;
    let short = |number: Value| {
        Style {
            digits: style.digits.or(Some(4)),
            ..*style
        }
        .number(number)
    };
    let mut rows = |turns: &[Turn]| -> Vec<Vec<String>> {
        has_gains = !turns[0].gains.is_empty();
        let row = |(turn, (name, actions)): (&Turn, &(String, Vec<Label>))| {
            let drawn = turn
                .action
                .map(|action| format!("; draws {}", actions[action]))
                .unwrap_or_default();
            let gains = has_gains.then(|| by_action(actions, turn.gains, short));
            let cells = [
                name.clone(),
                format!("{}{drawn}", by_action(actions, turn.mix, short)),
            ];
            cells
                .into_iter()
                .chain(gains)
                .chain([style.number(turn.regret)])
                .collect()
        };
        turns
            .iter()
            .zip(players)
            .take(ITEMS_SHOWN)
            .map(row)
            .collect()
    };
    let shown = rounds::first(rounds.min(ROUNDS_SHOWN), |keep| {
        replay(Some(&mut |turns: &[Turn]| keep(rows(turns))), &cx.control).map(drop)
    })?;
    let numbered = shown
        .into_iter()
        .zip(1..)
        .flat_map(|(rows, round): (_, u64)| {
            rows.into_iter()
                .map(move |row| [round.to_string()].into_iter().chain(row).collect())
        });
    let header = ["round", "", "plays"]
        .into_iter()
        .chain(has_gains.then_some("each action earns, from 0 (worst) to 1 (best)"));
    page.table(
        header
            .chain(["regret per round so far"])
            .map(String::from)
            .collect(),
        numbered,
    );
    Ok(page)
}

pub fn fictitious(
    style: &Style,
    table: &Table,
    mut beliefs: Beliefs,
    rounds: &[Vec<usize>],
) -> Page {
    let mut page = sentences(&[
        "Each player weighs the others' actions by their counts, and takes the first action that does best.",
    ]);
    let mut rows = Vec::new();
    for (actions, round) in rounds.iter().zip(1u64..) {
        for (player, name) in table.players().iter().enumerate().take(ITEMS_SHOWN) {
            let scores = by_action(
                table.actions(player),
                beliefs.scores(table, player),
                |score| style.payoff(score),
            );
            rows.push(vec![
                round.to_string(),
                name.to_string(),
                scores,
                table.actions(player)[actions[player]].to_string(),
            ]);
        }
        beliefs.observe(actions);
    }
    page.table(
        vec![
            "round".into(),
            String::new(),
            format!("total {} against the counts", style.unit()),
            "plays".into(),
        ],
        rows,
    );
    page
}

pub fn best_responses(style: &Style, table: &Table, path: &[Vec<usize>]) -> Page {
    let mut page = sentences(&[
        "The players take turns. One who can gain, given the others' actions, moves to the first best action.",
    ]);
    let row = |(pair, number): (&[Vec<usize>], u64)| {
        let mover = (0..pair[0].len())
            .find(|&player| pair[0][player] != pair[1][player])
            .unwrap_or_default();
        let actions = table.actions(mover);
        let first = table.cell(&pair[0]) - pair[0][mover] * table.stride(mover);
        let payoffs = by_action(
            actions,
            table.payoffs(mover)[first..]
                .iter()
                .step_by(table.stride(mover)),
            |payoff| style.payoff(payoff),
        );
        vec![
            number.to_string(),
            table.players()[mover].to_string(),
            payoffs,
            format!("{} to {}", actions[pair[0][mover]], actions[pair[1][mover]]),
        ]
    };
    page.table(
        vec![
            "move".into(),
            "by".into(),
            format!("{} of each action", style.unit()),
            "from".into(),
        ],
        path.windows(2).zip(1..).map(row),
    );
    page
}
