use selten::formats::FormatError;
use selten::formats::gambit::{self, write_efg, write_nfg};
use selten::game::tree::Tree;
use selten::game::{Label, Table};
use selten::math::{Control, Rational};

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

fn read_nfg(text: &str) -> Result<(String, Table), FormatError> {
    gambit::read_nfg(text, &Control::default())
}

fn read_efg(text: &str) -> Result<(String, Tree), FormatError> {
    gambit::read_efg(text, &Control::default())
}

fn texts(labels: &[Label]) -> Vec<String> {
    labels.iter().map(Label::to_string).collect()
}

#[test]
fn a_tree_with_inner_payoffs_and_loose_labels() {
    let (title, tree) = read_efg(&TREE.replace('\n', "\r\n")).unwrap();
    assert_eq!(
        (title.as_str(), texts(tree.players())),
        ("A \"toll\"", vec!["Ann".into(), "Ann_2".into()])
    );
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
    assert_eq!(
        (texts(tree.actions(0)).join(" "), tree.actions(1)),
        ("go go_2".into(), &names[1..])
    );
    assert_eq!(tree.lotteries()[0].probabilities[0], Rational::new(1, 3));
}

#[test]
fn both_layouts_of_a_table_run_down_the_columns() {
    let listed = read_nfg(r#"NFG 1 D "t" { "A" "B" } { 2 3 } 1 2 3 4 5 6 0 0 1 2 3.0 4"#)
        .unwrap()
        .1;
    for table in [listed, read_nfg(OUTCOMES).unwrap().1] {
        assert_eq!(
            format!("{:?} {:?}", table.payoffs(0), table.payoffs(1)),
            "[1, 5, 1, 3, 0, 3] [2, 6, 2, 4, 0, 4]"
        );
    }
}

#[test]
fn faults_are_named_and_placed() {
    let tree_faults = [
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
    ];
    for (old, new, cause, place) in tree_faults {
        let text = TREE.replace(old, new);
        let error = read_efg(&text).unwrap_err();
        assert!(
            error.message.contains(cause) && text[error.range.start..].starts_with(place),
            "{new}: {error:?}"
        );
    }
    for (old, new, cause) in [
        ("0 1 2", "0 1", "5 of the 6"),
        ("3 0 1", "3 9 1", "only 3"),
        ("0 1 2", "0 1 2 2", "full"),
    ] {
        assert!(
            read_nfg(&OUTCOMES.replace(old, new))
                .unwrap_err()
                .message
                .contains(cause),
            "{new}"
        );
    }
    assert!(
        read_nfg(r#"NFG 1 R "" { "" "" } { 99999 99999 } 1"#)
            .unwrap_err()
            .is_limit
    );
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for end in 0..TREE.len() {
        assert!(read_efg(&TREE[..end]).unwrap_err().range.end <= end);
    }
    for end in 0..OUTCOMES.len() {
        assert!(read_nfg(&OUTCOMES[..end]).unwrap_err().range.end <= end);
    }
}

#[test]
fn written_games_read_back() {
    let control = Control::default();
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
    let payoffs = (1..3)
        .map(|player| {
            (0..21)
                .map(|cell| Rational::new(cell - 9, player))
                .collect()
        })
        .collect();
    let table = Table::new(
        odd[..2].into(),
        vec![odd.into(), Label::numbered(3)],
        payoffs,
    )
    .unwrap();
    let file = write_nfg("naïve", &table, &control).unwrap();
    assert!(file.is_ascii());
    assert_eq!(read_nfg(&file).unwrap(), ("naïve".into(), table));
    for seed in 0..40 {
        let tree = random::tree(
            seed,
            Shape {
                players: 3,
                depth: 4,
                forgetful: 10,
                ..SMALL
            },
        );
        let read = read_efg(&write_efg("", &tree, &control).unwrap())
            .unwrap()
            .1;
        assert_eq!(read.node_count(), tree.node_count());
        assert!(
            (0..tree.node_count())
                .all(|n| read.node(n) == tree.node(n) && read.branches(n) == tree.branches(n))
        );
    }
}

#[test]
fn a_long_list_of_outcomes_may_have_any_labels() {
    let label = |k: usize| {
        if k % 1500 == 1499 {
            r#"} { \"\" 1 }"#.repeat(k / 3)
        } else {
            String::new()
        }
    };
    let outcomes: String = (0..6000)
        .map(|k| format!("{{ \"{}\" {k} }}\n", label(k)))
        .collect();
    let cells: String = (1..=6000).map(|k| format!("{k} ")).collect();
    let text = format!("NFG 1 R \"\" {{ \"A\" }} {{ 6000 }}\n{{\n{outcomes}}}\n{cells}");
    assert_eq!(
        read_nfg(&text).unwrap().1.payoffs(0),
        Vec::from_iter((0..6000).map(Rational::from))
    );
    let text = text.replace(" 5000 }", " 5o00 }");
    assert_eq!(&text[read_nfg(&text).unwrap_err().range], "5o00");
}

#[test]
fn rounded_chances_are_read_however_they_were_printed() {
    let chances = |written: &str| {
        let branches: String = written
            .split(' ')
            .map(|odds| format!("\"\" {odds} "))
            .collect();
        let leaves = "t \"\" 0\n".repeat(written.split(' ').count());
        let read = read_efg(&format!(
            "EFG 2 R \"\" {{ \"A\" }} c \"\" 1 \"\" {{ {branches}}} 0\n{leaves}"
        ));
        read.map(|(_, tree)| tree.lotteries()[0].probabilities.clone())
    };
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
        assert!(
            chances(rounded).unwrap().iter().sum::<Rational>().is_one(),
            "{rounded}"
        );
    }
    for wrong in [
        "0.33 0.66",
        "3e-1 6e-1",
        "0.333333 0.633333 0.0333",
        "1e-07 0.999",
        "0.5 0.49999999 0.00001",
    ] {
        assert!(
            chances(wrong).unwrap_err().message.contains("add up to"),
            "{wrong}"
        );
    }
}
