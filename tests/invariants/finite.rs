//! Every table and tree of the gallery, changed in ways that leave its answers as they were.

use selten::game::tree::{Lottery, Node, Tree, TreeBuilder};
use selten::game::{Label, Table};
use selten::math::Rational;
use selten::{FiniteGame, GameKind as Kind, Session, Value};

/// Larger games are slow to solve this often.
const MOST_CELLS: usize = 9;
const MOST_NODES: usize = 15;

/// Each gives something that depends on no name and no order. `u` undoes the change to a tuple of payoffs.
pub const ANY_GAME: &[&str] = &[
    "ranges((equilibria pure).payoffs)",
    "ranges((equilibria).payoffs)",
    "(equilibria).components",
    "(verify nash profile=(equilibria one).equilibria[1]).holds",
    "ranges((spe).payoffs)",
    "ranges((bne).payoffs)",
    "ranges((pbe pure).payoffs)",
    "ranges((pbe weak pure).payoffs)",
    "ranges((sequential pure).payoffs)",
    "(verify sequential profile=(sequential one).equilibria[1]).holds",
    "u((expected profile=(value).strategies).payoffs)",
    "u((commit player=first).payoffs)[1]",
    "u((equilibria one).payoffs[1])[1] == u([(best_response player=who profile=(equilibria one).equilibria[1]).payoff for who in (info).players])[1]",
    "(info).perfect_recall",
];

pub const TABLES: &[&str] = &[
    "u((maxmin).values)",
    "u((minmax pure).values)",
    "sum(u((correlated).payoffs))",
    "sum(u((correlated coarse minimize=sum).payoffs))",
    "sum(u((equilibria maximize=sum).payoffs[1]))",
    "ranges((equilibria undominated).payoffs)",
    "ranges((equilibria perfect).payoffs)",
    "ranges((equilibria strong).payoffs)",
    "ranges((folk).enforceable)",
    "(potential).kind == Exact",
    "sum(u((correlated bayes).payoffs))",
    "sum(u((correlated extensive).payoffs))",
];

/// A duplicate changes these.
pub const COUNTS: &[&str] = &[
    "(equilibria).count",
    "(equilibria strict).count",
    "(equilibria stable).count",
    "(equilibria dominant).count",
    "len((dominated weak).actions[first])",
    "len((eliminate).actions[first])",
    "len((rationalizable).actions[first])",
    "len((pareto).outcomes)",
    "u((expected profile=(level_k levels=2 tau=1).average).payoffs)",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Nothing,
    ReverseActions,
    ReversePlayers,
    DuplicateAction,
    Scale(i64),
}

impl Change {
    fn factor(self) -> Rational {
        Rational::from(10).pow(if let Change::Scale(power) = self {
            power
        } else {
            0
        })
    }

    /// The old player in each new place.
    fn players(self, count: usize) -> Vec<usize> {
        (0..count)
            .map(|player| {
                if self == Change::ReversePlayers {
                    count - 1 - player
                } else {
                    player
                }
            })
            .collect()
    }

    /// The old action in each new place, with its name.
    fn actions(self, names: &[Label], may_duplicate: bool) -> Vec<(usize, Label)> {
        let mut actions: Vec<_> = names.iter().cloned().enumerate().collect();
        match self {
            Change::ReverseActions => actions.reverse(),
            Change::DuplicateAction if may_duplicate => actions.push((0, "Copy".into())),
            _ => {}
        }
        actions
    }

    fn table(self, old: &Table) -> Table {
        let players = self.players(old.players().len());
        let actions: Vec<_> = players
            .iter()
            .map(|&player| self.actions(old.actions(player), player == 0))
            .collect();
        let cells =
            actions
                .iter()
                .zip(&players)
                .fold(vec![0], |cells: Vec<usize>, (own, &player)| {
                    cells
                        .iter()
                        .flat_map(|cell| {
                            own.iter()
                                .map(move |(action, _)| cell + action * old.stride(player))
                        })
                        .collect()
                });
        let payoffs = players.iter().map(|&player| {
            cells
                .iter()
                .map(|&cell| &old.payoffs(player)[cell] * self.factor())
                .collect()
        });
        let names = actions
            .iter()
            .map(|own| own.iter().map(|(_, name)| name.clone()).collect())
            .collect();
        Table::new(
            players
                .iter()
                .map(|&player| old.players()[player].clone())
                .collect(),
            names,
            payoffs.collect(),
        )
        .unwrap()
    }

    fn tree(self, old: &Tree) -> Tree {
        let players = self.players(old.players().len());
        let mut builder = TreeBuilder::new(
            players
                .iter()
                .map(|&player| old.players()[player].clone())
                .collect(),
        );
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            let children: Vec<usize> = old.children(node).collect();
            let (order, names): (Vec<usize>, Vec<Label>) =
                self.actions(old.branches(node), false).into_iter().unzip();
            match old.node(node) {
                Node::Leaf(payoffs) => builder.leaf(
                    &players
                        .iter()
                        .map(|&player| &payoffs[player] * self.factor())
                        .collect::<Vec<_>>(),
                ),
                Node::Chance(Lottery {
                    probabilities,
                    types_of,
                    ..
                }) => builder.chance(&Lottery {
                    outcomes: names,
                    probabilities: order
                        .iter()
                        .map(|&outcome| probabilities[outcome].clone())
                        .collect(),
                    types_of: types_of.iter().map(|&owner| players[owner]).collect(),
                }),
                Node::Decision { player, infoset } => builder
                    .decision(players[player], &names, Some(&old.infoset_name(infoset)))
                    .map(|_| ()),
            }
            .unwrap();
            pending.extend(order.iter().rev().map(|&action| children[action]));
        }
        builder.finish()
    }

    /// Each question's answer, or nothing where it does not fit the game.
    fn answers(self, game: &Value, kind: Kind, questions: &[&str]) -> Vec<Option<Value>> {
        let mut session = Session::new();
        let tree = session.tree(game).unwrap();
        let changed: FiniteGame = match kind {
            Kind::Table => self.table(&session.table(game).unwrap()).into(),
            _ => self.tree(&tree).into(),
        };
        let places: Vec<usize> = self
            .players(tree.players().len())
            .iter()
            .map(|player| player + 1)
            .collect();
        session.define("G", changed).unwrap();
        let helpers = format!(
            "let first = (info).players[{}]
             let u(paid) = [paid[k] / ({}) for k in {places:?}]
             let ranges(all) = [(min(own), max(own)) for k in 1..len({places:?}) for own in [[u(paid)[k] for paid in all]] if own != []]",
            places[0],
            self.factor()
        );
        session.run(&helpers).unwrap();
        questions
            .iter()
            .map(|question| session.eval(question).ok())
            .collect()
    }
}

/// Whether both answers are missing, or both are the same but for rounding.
fn agree(old: Option<&Value>, new: Option<&Value>) -> bool {
    match (old, new) {
        (Some(old), Some(new)) => old.is_near(new, &Rational::new(1, 1_000_000_000)),
        _ => old.is_none() && new.is_none(),
    }
}

#[test]
fn order_duplicates_and_scale_change_only_what_they_must() {
    let mut answered = std::collections::BTreeSet::new();
    for (path, _) in crate::common::examples() {
        let mut session = Session::new();
        session.open(&path).unwrap();
        for named in session.games().into_iter().map(Result::unwrap) {
            let game = named.game;
            let kind = session.kind(&game).unwrap();
            let players = session
                .clone()
                .eval(&format!("(info of {}).players", named.name));
            let questions = match kind {
                _ if players.unwrap().items().unwrap().len() > 3 => continue,
                Kind::Table
                    if session
                        .table(&game)
                        .is_ok_and(|table| table.cells() <= MOST_CELLS) =>
                {
                    [ANY_GAME, TABLES, COUNTS].concat()
                }
                Kind::Tree
                    if session
                        .clone()
                        .eval(&format!("(info of {}).nodes <= {MOST_NODES}", named.name))
                        .is_ok_and(|small| small.as_truth() == Some(true)) =>
                {
                    ANY_GAME.into()
                }
                _ => continue,
            };
            let before = Change::Nothing.answers(&game, kind, &questions);
            for change in [
                Change::ReverseActions,
                Change::ReversePlayers,
                Change::DuplicateAction,
                Change::Scale(30),
                Change::Scale(-30),
            ] {
                let asked = match (change, kind) {
                    (Change::DuplicateAction, Kind::Tree) => continue,
                    (Change::DuplicateAction, _) => &questions[..questions.len() - COUNTS.len()],
                    _ => &questions[..],
                };
                for ((question, old), new) in asked
                    .iter()
                    .zip(&before)
                    .zip(change.answers(&game, kind, asked))
                {
                    assert!(
                        agree(old.as_ref(), new.as_ref()),
                        "{change:?} of {} in {path:?} changes {question} from {old:?} to {new:?}",
                        named.name
                    );
                    answered.extend(old.as_ref().map(|_| *question));
                }
            }
        }
    }
    assert_eq!(
        answered,
        [ANY_GAME, TABLES, COUNTS].concat().into_iter().collect(),
        "some question was never answered"
    );
}
