//! `save` and `draw`: what is written reads back, and users' text stays text.

mod gallery;
mod latex;
mod pictures;
mod released;
mod saving;

use std::path::Path;

use selten::Session;

const AWKWARD: &str = r#"game Awkward {
  players "A <b>", "50% & \\_"
  payoffs { | "say \"hi\"" | "=1+1"; "x_1 $^~{#}" | 1/3, 2 | 3, -4; "δ ≤ 1" | 5, 6 | 7, 10^30 }
}
"#;

fn run(folder: &Path, script: &str) -> Result<Vec<selten::Value>, selten::Error> {
    std::fs::write(folder.join("main.game"), script).unwrap();
    Session::new().run_file(folder.join("main.game"))
}

fn open(path: &Path) -> Session {
    let mut session = Session::new();
    session.open(path).unwrap();
    session
}

/// An answer as JSON, without the name of its game.
fn answer(session: &mut Session, query: &str) -> serde_json::Value {
    let answer = session.eval(query).unwrap();
    let mut json = session.json(&answer).unwrap();
    if let Some(fields) = json.as_object_mut() {
        fields.remove("game");
    }
    json
}

#[test]
fn labels_stay_text_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let writes = "save file=\"a.nfg\"; save file=\"a.efg\"; save of load(\"a.efg\") file=\"a.game\"; draw file=\"a.svg\"; draw file=\"a.tex\"";
    run(folder.path(), &format!("{AWKWARD}{writes}")).unwrap();
    let query = "(equilibria).equilibria[1].strategies";
    let original = answer(&mut open(&folder.path().join("main.game")), query);
    for saved in ["a.nfg", "a.efg", "a.game"] {
        let mut again = open(&folder.path().join(saved));
        assert_eq!(answer(&mut again, query), original, "{saved}");
    }
    let svg = std::fs::read_to_string(folder.path().join("a.svg")).unwrap();
    assert!(svg.contains(">A &lt;b&gt;<"));
    assert!(svg.contains(">50% &amp; \\_<"));
    let latex = std::fs::read_to_string(folder.path().join("a.tex")).unwrap();
    assert!(latex.contains(r"{50\% \& \textbackslash{}\_}"));
    assert!(latex.contains(r"x\_1 \$\textasciicircum{}\textasciitilde{}\{\#\}"));
}

#[test]
fn a_failure_leaves_the_earlier_file() {
    let folder = tempfile::tempdir().unwrap();
    let kept = folder.path().join("kept.svg");
    std::fs::write(&kept, "earlier").unwrap();
    for (script, cause) in [
        (
            "draw of matrix([1..100 for k in 1..100]) file=\"kept.svg\"",
            "cannot be read",
        ),
        ("save of matrix([[1]]) file=\"main.game\"", "overwrite"),
        ("save of matrix([[1]]) file=\"none/a.nfg\"", "cannot write"),
    ] {
        let error = run(folder.path(), script).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert!(!error.contains("at path"), "{error}");
    }
    assert_eq!(std::fs::read_to_string(kept).unwrap(), "earlier");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}
