//! Gambit's files, read and written.

use std::ops::Range;
use std::sync::Arc;

use selten::game::tree::Tree;
use selten::game::{Label, Table};
use selten::math::Rational;
use selten::{Error, FiniteGame, MemoryHost, Session, Value};

use crate::common::{session_with_file, text_of};
use crate::trees::random::{self, SMALL, Shape};

const TREE: &str = r#"EFG 2 R "A \"toll\"" { "Ann" "Ann" } "a comment"
c "" 1 "" { "" 0.333333 "" 0.333333 "" 0.333333 } 1 "toll" { -1, 0 }
p "" 2 7 "" { "go" "go" } 0
t "" 2 "" { 1/2 2.5 }
t "" 0
p "" 2 3 "x" { "7" } 1
t "" 2
p "" 2 7 0
t "" 2 "" { .5, 5/2 }
t "" 1"#;

const OUTCOMES: &str = r#"NFG 1 R "t" { "A" "B" } { { "u" "d" } { "l" "m" "r" } } ""
{ { "" 1, 2 } { "a \" }" 3 4 } { "" 5,6 } } 1 2 3 0 1 2"#;

fn load(name: &str, text: &str) -> Result<Value, Error> {
    session_with_file(name, text).eval(&format!("load({name:?})"))
}

fn read_nfg(text: &str) -> Result<Arc<Table>, Error> {
    Session::new().table(&load("a.nfg", text)?)
}

fn read_efg(text: &str) -> Result<Arc<Tree>, Error> {
    Session::new().tree(&load("a.efg", text)?)
}

/// The text of the file to which a game of this name is saved.
fn saved(name: &str, game: impl Into<FiniteGame>, file: &str) -> String {
    let files = MemoryHost::default();
    let mut session = Session::with_host(files.clone());
    session.define(name, game).unwrap();
    session.run(&format!("save file={file:?}")).unwrap();
    text_of(&files, file)
}

fn message(error: &Error) -> String {
    error.problems().remove(0).message
}

/// The bytes of the file at which an error points.
fn range(error: &Error) -> Range<usize> {
    let place = error.problems().remove(0).place.unwrap();
    assert!(place.source.starts_with("a."), "{error}");
    place.range
}

fn texts(labels: &[Label]) -> Vec<String> {
    labels.iter().map(Label::to_string).collect()
}

#[test]
fn a_tree_with_inner_payoffs_and_loose_labels() {
    let tree = read_efg(&TREE.replace('\n', "\r\n")).unwrap();
    assert_eq!(texts(tree.players()), ["Ann", "Ann_2"]);
    let paid: Vec<String> = tree
        .leaves()
        .map(|(_, payoffs)| format!("{payoffs:?}"))
        .collect();
    assert_eq!(
        paid,
        [
            "[-1/2, 5/2]",
            "[-1, 0]",
            "[-3/2, 5/2]",
            "[-1/2, 5/2]",
            "[-2, 0]"
        ]
    );
    let names: Vec<Label> = tree
        .infosets_of(1)
        .map(|set| tree.infoset_name(set))
        .collect();
    assert_eq!(names, [Label::text("x"), Label::Number(7.into())]);
    assert_eq!(texts(tree.actions(0)), ["go", "go_2"]);
    assert_eq!(tree.actions(1), &names[1..]);
    assert_eq!(tree.lotteries()[0].probabilities[0], Rational::new(1, 3));
}

#[test]
fn both_layouts_of_a_table_run_down_the_columns() {
    let listed = r#"NFG 1 D "t" { "A" "B" } { 2 3 } 1 2 3 4 5 6 0 0 1 2 3.0 4"#;
    for text in [listed, OUTCOMES] {
        let table = read_nfg(text).unwrap();
        assert_eq!(table.payoffs(0), [1, 5, 1, 3, 0, 3].map(Rational::from));
        assert_eq!(table.payoffs(1), [2, 6, 2, 4, 0, 4].map(Rational::from));
    }
}

#[test]
fn faults_in_a_tree_are_named_and_placed() {
    for (old, new, cause, place) in [
        ("0.333333 }", "0.3 }", "add up to", "{ \"\" 0.3"),
        ("2 3 \"x\"", "3 3 \"x\"", "from 1 to 2", "3 3"),
        ("2 7 0", "2 8 0", "its actions must follow", "8"),
        ("2 7 0", "2 7 \"\" { \"a\" } 0", "other actions", "7"),
        (".5, 5/2", ".5, 3", "other payoffs", "2"),
        ("1/2 2.5", "1/2", "2, not 1", "1/2"),
        ("1/2 2.5", "1/0 2", "divides by zero", "1/0"),
        ("t \"\" 0", "x \"\" 0", "expected a node", "x"),
        ("t \"\" 1", "t \"\" 1 t \"\" 1", "whole before this", "t"),
        ("t \"\" 1", "t \"oops 1", "no closing quote", "\"oops"),
        ("\nt \"\" 1", "", "no node follows the action go_2", "}"),
        ("EFG", "NFG", "`EFG`", "NFG"),
    ] {
        let text = TREE.replace(old, new);
        let error = read_efg(&text).unwrap_err();
        assert!(message(&error).contains(cause), "{error}");
        assert!(text[range(&error).start..].starts_with(place), "{error}");
    }
}

#[test]
fn faults_in_a_table_are_named() {
    for (old, new, cause) in [
        ("0 1 2", "0 1", "5 of the 6"),
        ("3 0 1", "3 9 1", "only 3"),
        ("0 1 2", "0 1 2 2", "full"),
    ] {
        let error = read_nfg(&OUTCOMES.replace(old, new)).unwrap_err();
        assert!(message(&error).contains(cause), "{error}");
    }
    let too_large = read_nfg(r#"NFG 1 R "" { "" "" } { 99999 99999 } 1"#);
    assert_eq!(too_large.unwrap_err().exit_code(), 3);
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for end in 0..TREE.len() {
        assert!(range(&read_efg(&TREE[..end]).unwrap_err()).end <= end);
    }
    for end in 0..OUTCOMES.len() {
        assert!(range(&read_nfg(&OUTCOMES[..end]).unwrap_err()).end <= end);
    }
}

#[test]
fn a_written_table_reads_back() {
    let odd = [
        "é",
        " a  b ",
        "say \"no\"",
        "C:\\",
        "\\u{41}",
        "two\nlines",
        "007",
    ]
    .map(Label::text);
    let mut payoffs = Vec::new();
    for player in 1..3 {
        payoffs.push((-9..12).map(|cell| Rational::new(cell, player)).collect());
    }
    let actions = vec![odd.to_vec(), Label::numbered(3)];
    let table = Table::new(odd[..2].into(), actions, payoffs).unwrap();
    let file = saved("naïve", table.clone(), "a.nfg");
    assert!(file.is_ascii());
    assert!(file.starts_with(r#"NFG 1 R "na\u{ef}ve""#), "{file}");
    assert_eq!(*read_nfg(&file).unwrap(), table);
}

#[test]
fn a_written_tree_reads_back() {
    let shape = Shape {
        players: 3,
        depth: 4,
        forgetful: 10,
        ..SMALL
    };
    for seed in 0..40 {
        let tree = random::tree(seed, shape);
        let file = saved("Random", random::tree(seed, shape), "a.efg");
        let read = read_efg(&file).unwrap();
        assert_eq!(read.node_count(), tree.node_count());
        for node in 0..tree.node_count() {
            assert!(read.node(node) == tree.node(node));
            assert_eq!(read.branches(node), tree.branches(node));
        }
    }
}

#[test]
fn a_long_list_of_outcomes_may_have_any_labels() {
    let mut outcomes = String::new();
    let mut cells = String::new();
    for k in 0..6000 {
        let repeats = if k % 1500 == 1499 { k / 3 } else { 0 };
        let label = r#"} { \"\" 1 }"#.repeat(repeats);
        outcomes += &format!("{{ \"{label}\" {k} }}\n");
        cells += &format!("{} ", k + 1);
    }
    let text = format!("NFG 1 R \"\" {{ \"A\" }} {{ 6000 }}\n{{\n{outcomes}}}\n{cells}");
    let expected = Vec::from_iter((0..6000).map(Rational::from));
    assert_eq!(read_nfg(&text).unwrap().payoffs(0), expected);

    let text = text.replace(" 5000 }", " 5o00 }");
    assert_eq!(&text[range(&read_nfg(&text).unwrap_err())], "5o00");
}

/// The probabilities that are read for a chance move which is written with these.
fn chances(written: &str) -> Result<Vec<Rational>, Error> {
    let mut branches = String::new();
    let mut leaves = String::new();
    for probability in written.split(' ') {
        branches += &format!("\"\" {probability} ");
        leaves += "t \"\" 0\n";
    }
    let tree = read_efg(&format!(
        "EFG 2 R \"\" {{ \"A\" }} c \"\" 1 \"\" {{ {branches}}} 0\n{leaves}"
    ))?;
    Ok(tree.lotteries()[0].probabilities.clone())
}

#[test]
fn rounded_chances_are_read_however_they_were_printed() {
    for thirds in [
        "3.33333e-01 6.66666E-1",
        "0.3333 0.6666",
        "0.0333333e1 0.666666",
        "3333e-4 6666e-4",
    ] {
        assert_eq!(
            chances(thirds).unwrap(),
            [Rational::new(1, 3), Rational::new(2, 3)],
            "{thirds}"
        );
    }
    for rounded in [
        "0.333333 0.633333 0.0333333",
        "1e-07 1",
        "0.999999 1.23457e-06",
        "0.3333 0.6333 0.03333",
        "1/3 0.666667",
    ] {
        let sum: Rational = chances(rounded).unwrap().iter().sum();
        assert!(sum.is_one(), "{rounded}");
    }
    for wrong in [
        "0.33 0.66",
        "3e-1 6e-1",
        "0.333333 0.633333 0.0333",
        "1e-07 0.999",
        "0.5 0.49999999 0.00001",
    ] {
        let error = chances(wrong).unwrap_err();
        assert!(message(&error).contains("add up to"), "{wrong}");
    }
}
