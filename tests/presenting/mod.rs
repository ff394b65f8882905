//! `save` and `draw`: what is written reads back, and users' text stays text.

mod latex;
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

fn opened(path: &Path, query: &str) -> serde_json::Value {
    let mut session = Session::new();
    session.open(path).unwrap();
    let answer = session.eval(query).unwrap();
    session.json(&answer).unwrap()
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
    let too_large = run(
        folder.path(),
        "draw of matrix([1..100 for k in 1..100]) file=\"kept.svg\"",
    )
    .unwrap_err();
    assert!(
        too_large.to_string().contains("cannot be read"),
        "{too_large}"
    );
    let interrupted =
        selten::disk::Disk::default().write(&folder.path().join("kept.svg"), |file| {
            file.write_all(b"half")?;
            Err(selten::math::Error::Stopped.into())
        });
    assert!(interrupted.is_err());
    assert!(
        run(folder.path(), "save of matrix([[1]]) file=\"main.game\"")
            .unwrap_err()
            .to_string()
            .contains("overwrite")
    );
    assert!(
        run(folder.path(), "save of matrix([[1]]) file=\"none/a.nfg\"")
            .unwrap_err()
            .to_string()
            .contains("cannot write")
    );
    assert_eq!(
        std::fs::read_to_string(folder.path().join("kept.svg")).unwrap(),
        "earlier"
    );
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}
