//! Advice that names a game runs as printed.

use crate::command::Folder;

const TREE: &str = r#"EFG 2 R "" { "A" "B" } p "" 1 1 "" { "l" "r" } 0 t "" 1 "" { 1 1 }
p "" 2 1 "" { "u" "d" } 0 t "" 2 "" { 0 0 } t "" 3 "" { 2 3 }"#;

const RULES: &str =
    "game G(f = x => x) { players A, B; A chooses a in 1..2; B chooses b in 1..2; payoff f(a), b }";

#[test]
fn for_a_game_under_any_name_or_none() {
    let folder = Folder::new()
        .with("hint.efg", TREE)
        .with("two words.efg", TREE)
        .with("rules.game", RULES);
    for (opening, question) in [
        (&["hint.efg"][..], "save file=\"table.nfg\""),
        (&["two words.efg"], "save file=\"table.nfg\""),
        (&[], "save of load(\"hint.efg\") file=\"table.nfg\""),
        (&[], "save of [load(\"hint.efg\")][1] file=\"table.nfg\""),
        (
            &["-e", "let mine = load(\"hint.efg\")"],
            "save file=\"table.nfg\"",
        ),
        (&[], "repeated(load(\"hint.efg\"))"),
        (
            &["rules.game", "-e", "let double(x) = 2 * x"],
            "save of G(f = double) file=\"table.nfg\"",
        ),
        (
            &["rules.game", "-e", "let old = G; let G = 3"],
            "save of old file=\"table.nfg\"",
        ),
    ] {
        let (status, _, errors) = folder.run(&[opening, &["-e", question]].concat());
        let advice = errors
            .split('`')
            .skip(1)
            .step_by(2)
            .find(|quoted| quoted.contains("strategic("));
        assert!(status == 1 && advice.is_some(), "{question}:\n{errors}");
        folder.prints(&[opening, &["-e", advice.unwrap()]].concat());
    }
}

#[test]
fn for_a_matrix() {
    let (_, _, errors) = Folder::new().run(&[
        "-e",
        "tournament of matrix([[0, 1], [-1, 0]]) strategies=[1, 2]",
    ]);
    assert!(
        errors.contains(
            "`tournament of repeated(matrix([[0, 1], [-1, 0]]), rounds = 200) strategies=[1, 2]`"
        ),
        "{errors}"
    );
}
