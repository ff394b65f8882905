//! Every game of the gallery reads back as the same game, in every format.

use selten::game::tree::{Node, Tree};
use selten::{GameKind, MemoryHost, NamedGame, Session};

use crate::presenting::answer;

/// A larger tree is compared by its `info` alone.
const MOST_NODES: usize = 2_000;

/// A symmetric game with more players is solved by counts, and its table is not built.
const MOST_PLAYERS: usize = 5;

#[test]
fn every_example_reads_back_as_the_same_game_in_every_format() {
    for (path, text) in crate::common::examples() {
        println!("{}", path.display());
        let files = MemoryHost::default();
        let mut session = Session::with_host(files.clone());
        session.adopt(&session.script("example", text)).unwrap();
        for game in session.games() {
            reads_back(&files, &mut session, &game.unwrap());
        }
    }
}

fn reads_back(files: &MemoryHost, session: &mut Session, NamedGame { name, game, .. }: &NamedGame) {
    let info = answer(session, &format!("info of {name}"));
    let mut again = saved_and_opened(files, session, &format!("save of {name}"), "rules.game");
    assert_eq!(answer(&mut again, "info"), info, "{name}");
    if info["nodes"]
        .as_u64()
        .is_some_and(|nodes| nodes > MOST_NODES as u64)
    {
        return;
    }

    // A table's or a tree's every number is compared, and for the other kinds what `show` prints.
    let players = info["players"].as_array().map_or(0, Vec::len);
    let is_counted = info["symmetric"] == true && players > MOST_PLAYERS;
    let formats: &[&str] = match session.kind(game).unwrap() {
        GameKind::Table if !is_counted => &["g.efg", "g.nfg"],
        GameKind::Tree => &["g.efg"],
        _ => {
            let original = shown(session, &format!("show of {name}"));
            return assert_eq!(shown(&mut again, "show"), original, "{name}");
        }
    };
    let whole = outline(&session.tree(game).unwrap());
    assert_eq!(current_outline(&again), whole, "{name}");
    if whole.len() > MOST_NODES {
        return;
    }

    for format in formats {
        let mut loaded = saved_and_opened(files, session, &format!("save of {name}"), format);
        assert_eq!(current_outline(&loaded), whole, "{name} as {format}");
        let written = saved_and_opened(files, &mut loaded, "save", "written.game");
        assert_eq!(current_outline(&written), whole, "{name} from {format}");
    }
}

/// A new session with what `save` wrote to `file`.
fn saved_and_opened(files: &MemoryHost, session: &mut Session, save: &str, file: &str) -> Session {
    session.run(&format!("{save} file={file:?}")).unwrap();
    let mut again = Session::with_host(files.clone());
    again.open(file).unwrap();
    again
}

/// What is printed under the heading, which has the game's name.
fn shown(session: &mut Session, show: &str) -> Vec<String> {
    let answer = session.eval(show).unwrap();
    let text = session.text(&answer).unwrap();
    text.lines().skip(1).map(String::from).collect()
}

fn current_outline(session: &Session) -> Vec<String> {
    let game = session.current_game().unwrap().unwrap();
    outline(&session.tree(&game).unwrap())
}

/// Each node with its branches, and with its payoffs, its probabilities or the first node of its information set.
fn outline(tree: &Tree) -> Vec<String> {
    let mut lines = Vec::new();
    for node in 0..tree.node_count() {
        let branches: Vec<String> = tree
            .branches(node)
            .iter()
            .map(ToString::to_string)
            .collect();
        lines.push(match tree.node(node) {
            Node::Leaf(payoffs) => format!("{payoffs:?}"),
            Node::Chance(lottery) => format!("{branches:?} {:?}", lottery.probabilities),
            Node::Decision { player, infoset } => {
                let first = tree.members(infoset).next();
                format!("{branches:?} {} {first:?}", tree.players()[player])
            }
        });
    }
    lines
}
