//! On random rules, each faster view is the game that the plain tree is, and gives its answers.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten::game::tree::{Node, Tree};
use selten::{GameKind, Session};

/// A move of chance changes nothing if it has one outcome, but it leaves the rules no view other than the tree.
const AS_TREE: &str = "chance unused ~ {0: 1} seen by nobody";

/// The least and the greatest payoff of each player, which do not depend on how a set of equilibria is listed.
const RANGES: &str = "let ranges(all) = [(min([paid[k] for paid in all]), max([paid[k] for paid in all])) for k in 1..2 if all != []]";

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: usize, high: usize) -> usize {
        self.0.random_range(low..=high)
    }

    pub fn one_of(&mut self, choices: &[&'static str]) -> &'static str {
        choices.choose(&mut self.0).unwrap()
    }

    /// Small numbers, so that ties are common.
    pub fn numbers(&mut self, count: usize) -> Vec<usize> {
        (0..count).map(|_| self.between(0, 5)).collect()
    }

    pub fn matrix(&mut self, rows: usize, columns: usize) -> Vec<Vec<usize>> {
        (0..rows).map(|_| self.numbers(columns)).collect()
    }
}

/// A script that defines one game twice, as `Quick` and as `Plain`.
pub struct Twins {
    pub script: String,
    session: Session,
}

impl Twins {
    pub fn new(script: String) -> Twins {
        let mut session = Session::new();
        session.run(RANGES).unwrap();
        if let Err(error) = session.run(&script) {
            panic!("{error}\n{script}");
        }
        Twins { script, session }
    }

    fn kind(&mut self, name: &str) -> GameKind {
        let game = self.session.eval(name).unwrap();
        self.session.kind(&game).unwrap()
    }

    fn tree(&mut self, name: &str) -> Vec<String> {
        let game = self.session.eval(name).unwrap();
        described(&self.session.tree(&game).unwrap())
    }

    pub fn answer(&mut self, question: &str, name: &str) -> Result<String, String> {
        match self.session.eval(&question.replace('@', name)) {
            Ok(answer) => Ok(answer.to_string()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// `@` stands for the game.
    #[track_caller]
    pub fn agree_on(&mut self, questions: &[&str]) {
        for question in questions {
            let quick = self.answer(question, "Quick");
            let plain = self.answer(question, "Plain");
            assert!(
                quick.is_ok() && quick == plain,
                "{question}\n{quick:?}\n{plain:?}\n{}",
                self.script
            );
        }
    }
}

/// The nodes in depth-first order, with all that they hold.
fn described(tree: &Tree) -> Vec<String> {
    let nodes = (0..tree.node_count()).map(|node| match tree.node(node) {
        Node::Decision { player, infoset } => {
            format!("{player} at {infoset}: {:?}", tree.actions(infoset))
        }
        other => format!("{other:?}"),
    });
    nodes.collect()
}

#[test]
fn a_table_is_its_tree() {
    for seed in 0..30 {
        let mut random = Random::new(seed);
        let rows = random.between(1, 3);
        let columns = random.between(2, 3);
        let a = format!("A chooses a in 1..{rows}");
        let b = format!("B chooses b in 1..{columns}");
        let paid = format!(
            "payoff {:?}[a][b], {:?}[a][b]",
            random.matrix(rows, columns),
            random.matrix(rows, columns)
        );
        let mut twins = Twins::new(format!(
            "game Quick {{ players A, B; simultaneously {{ {a}; {b} }}; {paid} }}
             game InTurn {{ players A, B; {b} seen by nobody; {a} seen by nobody; {paid} }}
             game Plain {{ players A, B; {AS_TREE}; simultaneously {{ {a}; {b} }}; {paid} }}"
        ));
        let kinds = ["Quick", "InTurn", "Plain"].map(|name| twins.kind(name));
        assert_eq!(kinds, [GameKind::Table, GameKind::Table, GameKind::Tree]);

        // The plain tree has the move of chance before all else.
        let quick = twins.tree("Quick");
        assert_eq!(quick, twins.tree("InTurn"), "{}", twins.script);
        assert_eq!(quick, twins.tree("Plain")[1..], "{}", twins.script);
        twins.agree_on(&[
            "sort((equilibria pure of @).payoffs)",
            "ranges((equilibria of @).payoffs)",
            "(equilibria of @).components",
        ]);
    }
}

#[test]
fn counts_are_their_table_and_their_tree() {
    // The last two tell the members apart, and so must keep the family from being counted.
    const READINGS: &[&str] = &[
        "sum(q)",
        "product(q)",
        "max(q)",
        "min(q)",
        "count(q, 1)",
        "count(q, q[i])",
        "sort(q)[2]",
        "(if 2 in q then 1 else 0)",
        "q[1]",
        "i",
    ];
    for seed in 0..24 {
        let mut random = Random::new(seed);

        // Most queries take a family by counts only past 256 profiles.
        let (members, actions) = [(3, 2), (4, 3), (6, 3), (9, 2)][random.between(0, 3)];
        let payoff = format!(
            "{:?}[q[i]][1 + ({} + 2 * {}) % 5]",
            random.matrix(actions, 5),
            random.one_of(READINGS),
            random.one_of(READINGS)
        );
        let rules = format!(
            "simultaneously {{ P[i] chooses q[i] in 1..{actions} }}; payoff P[i] = {payoff}"
        );
        let mut twins = Twins::new(format!(
            "game Quick {{ players P[1..{members}]; {rules} }}
             game Plain {{ players P[1..{members}]; let one = P[1]; {rules} }}
             game AsTree {{ players P[1..{members}]; {AS_TREE}; {rules} }}"
        ));
        let pure = "sort((equilibria pure of @).payoffs)";
        twins.agree_on(&[
            pure,
            "sort((equilibria strict of @).payoffs)",
            "(equilibria dominant of @).count",
            "(eliminate pure of @).actions",
            "(maxmin pure of @).values",
            "(potential of @).kind",
        ]);
        assert_eq!(
            twins.answer(pure, "Quick"),
            twins.answer(pure, "AsTree"),
            "{}",
            twins.script
        );
    }
}

#[test]
fn shared_positions_are_their_tree() {
    // Some are blind to the order of what is held, and some are not.
    const READINGS: &[&str] = &[
        "sum(held)",
        "max(held)",
        "count(held, 1)",
        "(if 2 in held then 1 else 0)",
        "sort(held)[2]",
        "held[2]",
        "sum([k * held[k] for k in 1..len(held)])",
        "bonus",
        "len(held)",
    ];
    const NEXT: &[&str] = &[
        "held + [x]",
        "[x] + held",
        "[held[1], x]",
        "sort(held + [x])",
    ];
    const EXTRAS: &[&str] = &[
        "let y = 0",
        "payoff x, 1; continue",
        "if x == 1 { payoff me = 2; continue }",
        "chance y ~ {0: 1/3, 1: 2/3} SEEN; payoff y, 0; continue",
        "play Toll(x)",
    ];
    for seed in 0..60 {
        let mut random = Random::new(seed);
        let rules = format!(
            "players A, B
             chance bonus ~ uniform(0..1) SEEN
             stage Toll(x) {{ payoff 0, x; continue }}
             stage Turn(me, you, left, held) {{
               if left == 0 or {stop} % 7 == 6 {{
                 payoff {first:?}[1 + {reading} % 5], {second:?}[1 + {reading} % 5]
               }} else {{
                 me chooses x in 1..2 SEEN
                 {extra}
                 play Turn(you, me, left - 1, {next})
               }}
             }}
             play Turn(A, B, 3, [0, 0])",
            stop = random.one_of(READINGS),
            first = random.numbers(5),
            second = random.numbers(5),
            reading = random.one_of(READINGS),
            extra = random.one_of(EXTRAS),
            next = random.one_of(NEXT),
        );

        // A move that says who sees it keeps positions from being shared.
        let mut twins = Twins::new(format!(
            "game Quick {{ {} }}\ngame Plain {{ {} }}",
            rules.replace("SEEN", ""),
            rules.replace("SEEN", "seen by A, B")
        ));
        assert_eq!(twins.tree("Quick"), twins.tree("Plain"), "{}", twins.script);
        twins.agree_on(&[
            "[(facts.nodes, facts.infosets, facts.subgames) for facts in [(info of @)]]",
            "(spe one of @).payoffs",
        ]);
    }
}

#[test]
fn symmetry_is_found_and_used_alike_in_a_table_and_in_its_tree() {
    for seed in 0..30 {
        let mut random = Random::new(seed);
        let size = random.between(2, 3);
        let row = random.matrix(size, size);
        let mut column = row.clone();
        let is_symmetric = seed % 3 != 0;
        if !is_symmetric {
            column[random.between(0, size - 1)][random.between(0, size - 1)] += 1;
        }
        let rules = format!(
            "simultaneously {{ A chooses a in 1..{size}; B chooses b in 1..{size} }}; payoff {row:?}[a][b], {column:?}[b][a]"
        );
        let mut twins = Twins::new(format!(
            "game Quick {{ players A, B; {rules} }}
             game Plain {{ players A, B; {AS_TREE}; {rules} }}"
        ));
        let pure = "sort((equilibria pure symmetric of @).payoffs)";
        if !is_symmetric {
            for name in ["Quick", "Plain"] {
                let refusal = twins.answer(pure, name).expect_err(&twins.script);
                assert!(refusal.contains("symmetric"), "{refusal}");
            }
            continue;
        }
        twins.agree_on(&[pure, "ranges((equilibria symmetric of @).payoffs)"]);

        // A pure symmetric equilibrium is an action that is a best response to itself.
        let stable = (0..size).filter(|&own| row.iter().all(|other| other[own] <= row[own][own]));
        let count = twins.answer("(equilibria pure symmetric of @).count", "Plain");
        assert_eq!(count, Ok(stable.count().to_string()), "{}", twins.script);
    }
}
