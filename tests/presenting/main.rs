//! `save` and `draw`: what is written reads back, and users' text stays text.

#[path = "../common/mod.rs"]
mod common;

use std::path::Path;

use selten::Session;
use selten::eval::Kind;

const AWKWARD: &str = r#"game Awkward {
  players "A <b>", "50% & \\_"
  payoffs { | "say \"hi\"" | "=1+1"; "x_1 $^~{#}" | 1/3, 2 | 3, -4; "δ ≤ 1" | 5, 6 | 7, 10^30 }
}
"#;

fn run(folder: &Path, script: &str) -> Result<Vec<selten::Value>, selten::Error> {
    std::fs::write(folder.join("main.game"), script).unwrap();
    Session::new().run_file(folder.join("main.game"))
}

fn opened(path: &Path, query: &str) -> serde_json::Value {
    let mut session = Session::new();
    session.open(path).unwrap();
    let answer = session.eval(query).unwrap();
    session.json(&answer).unwrap()
}

/// Saved as rules, and as a Gambit file, and from that as a script again, each game of the gallery stays itself.
#[test]
fn every_example_reads_back_as_the_same_game() {
    for (path, _) in common::examples() {
        let (folder, mut session) = (tempfile::tempdir().unwrap(), Session::new());
        session.open(&path).unwrap();
        for (name, game) in session.games() {
            let file = |name: &str| folder.path().join(name);
            let save = |session: &mut Session, of: &str, to: &str| {
                session.run(&format!("save {of} file={:?}", file(to))).unwrap()
            };
            let facts = session.eval(&format!("info of {name}")).and_then(|info| session.json(&info)).unwrap();
            let is_same = |saved: &str| {
                let mut found = opened(&file(saved), "info");
                found["game"] = facts["game"].clone();
                assert_eq!(found, facts, "{name} of {path:?} as {saved}");
            };
            save(&mut session, &format!("of {name}"), "rules.game");
            is_same("rules.game");
            let kind = game.unwrap().kind(&session.context).unwrap();
            if matches!(kind, Kind::Table | Kind::Tree) && facts["nodes"].as_u64().is_some_and(|nodes| nodes < 2_000) {
                let gambit = if kind == Kind::Table { "first.nfg" } else { "first.efg" };
                save(&mut session, &format!("of {name}"), gambit);
                save(&mut session, &format!("of load({:?})", file(gambit)), "written.game");
                let mut again = Session::new();
                again.open(&file("written.game")).unwrap();
                save(&mut again, "", &gambit.replace("first", "second"));
                let body =
                    |name: &str| std::fs::read_to_string(file(name)).unwrap().split_once("\" {").unwrap().1.to_string();
                assert_eq!(body(gambit), body(&gambit.replace("first", "second")), "{name} of {path:?}");
            }
        }
    }
}

#[test]
fn a_saved_script_takes_its_arguments_and_definitions_along() {
    let folder = tempfile::tempdir().unwrap();
    let script =
        "let levels = {Low, High}\nlet scale = 10\nlet worth(x) = if x == High then scale else 1\nlet unused = 1
        game G(k = 1, by = x => x) { players A; A chooses x in levels; payoff by(k * worth(x)) }
        save of G(k = 3, by = y => y + 1) file=\"saved.game\"";
    run(folder.path(), script).unwrap();
    assert_eq!(opened(&folder.path().join("saved.game"), "(equilibria).payoffs"), serde_json::json!([[31]]));
}

#[test]
fn labels_stay_text_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let writes = "save file=\"a.nfg\"; save file=\"a.efg\"; save of load(\"a.efg\") file=\"a.game\"; draw file=\"a.svg\"; draw file=\"a.tex\"";
    run(folder.path(), &format!("{AWKWARD}{writes}")).unwrap();
    let query = "(equilibria).equilibria[1].strategies";
    for saved in ["a.nfg", "a.efg", "a.game"] {
        assert_eq!(
            opened(&folder.path().join(saved), query),
            opened(&folder.path().join("main.game"), query),
            "{saved}"
        );
    }
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(read("a.svg").contains(">A &lt;b&gt;<") && read("a.svg").contains(">50% &amp; \\_<"));
    assert!(
        read("a.tex").contains(r"{50\% \& \textbackslash{}\_}")
            && read("a.tex").contains(r"x\_1 \$\textasciicircum{}\textasciitilde{}\{\#\}")
    );
}

#[test]
fn a_failure_leaves_the_earlier_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("kept.svg"), "earlier").unwrap();
    let too_large = run(folder.path(), "draw of matrix([1..100 for k in 1..100]) file=\"kept.svg\"").unwrap_err();
    assert!(too_large.to_string().contains("cannot be read"), "{too_large}");
    let interrupted = selten::eval::files::write(&folder.path().join("kept.svg"), |file| {
        file.write_all(b"half")?;
        Err(selten::math::Error::Stopped.into())
    });
    assert!(interrupted.is_err());
    assert!(
        run(folder.path(), "save of matrix([[1]]) file=\"main.game\"").unwrap_err().to_string().contains("overwrite")
    );
    assert!(
        run(folder.path(), "save of matrix([[1]]) file=\"none/a.nfg\"")
            .unwrap_err()
            .to_string()
            .contains("cannot write")
    );
    assert_eq!(std::fs::read_to_string(folder.path().join("kept.svg")).unwrap(), "earlier");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}
