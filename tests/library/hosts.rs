//! The rules for files hold on every host.

use std::io::{self, Read};
use std::path::Path;

use selten::{DiskHost, Host, MemoryHost, Session};

use crate::common::{project, text_of};

#[test]
fn a_session_in_memory_imports_loads_and_writes_there() {
    let files = MemoryHost::default();
    files.insert("shared/scale.game", "let scale = 7");
    files.insert("work/data.csv", "3,-1\n-2,1\n");
    files.insert(
        "work/main.game",
        r#"import "../shared/scale.game"
           let G = matrix(load("data.csv"))
           save file="g.nfg"; draw file="./g.svg"; regret T=3 file="/run.csv"
           scale * (value of load("g.nfg")).value"#,
    );
    let printed = Session::with_host(files.clone())
        .run_file("work/main.game")
        .unwrap();
    assert_eq!(printed.last().unwrap().to_string(), "1");
    assert!(text_of(&files, "work/g.svg").contains("<svg"));
    assert_eq!(text_of(&files, "run.csv").lines().count(), 4);
    assert_eq!(files.paths().len(), 6);
}

#[test]
fn it_sees_no_real_file() {
    let real = project().join("examples/basics/lotteries.game");
    assert!(Session::new().run_file(&real).is_ok());
    let error = Session::with_host(MemoryHost::default())
        .run_file(&real)
        .unwrap_err();
    assert_eq!(error.exit_code(), 2);
    assert!(error.to_string().contains("no such file"), "{error}");
}

#[test]
fn a_result_never_replaces_what_was_read() {
    let table = "NFG 1 R \"my notes\" { \"A\" \"B\" } { 1 1 } 3 -3";
    let files = MemoryHost::default();
    files.insert("one.nfg", table);
    let mut session = Session::with_host(files.clone());
    session.open("one.nfg").unwrap();
    for name in ["one.nfg", "./one.nfg", "/sub/../one.nfg"] {
        let error = session.run(&format!("save file={name:?}")).unwrap_err();
        assert!(error.to_string().contains("would overwrite"), "{error}");
    }
    assert_eq!(text_of(&files, "one.nfg"), table);

    // What the session wrote is its own, until somebody else changes it, even to the same length.
    let again = "save file=\"own.nfg\"; load(\"own.nfg\")";
    session.run(again).unwrap();
    session.run(again).unwrap();
    let edited = text_of(&files, "own.nfg").replace('3', "4");
    files.insert("own.nfg", &edited);
    assert!(session.run(again).is_err());
    assert_eq!(text_of(&files, "own.nfg"), edited);
}

#[test]
fn a_circle_of_imports_is_seen_under_any_spelling() {
    let files = MemoryHost::default();
    files.insert("a.game", "import \"sub/../a.game\"");
    let error = Session::with_host(files).run_file("a.game").unwrap_err();
    assert!(error.to_string().contains("imports itself"), "{error}");
}

#[test]
fn a_write_that_fails_halfway_leaves_the_earlier_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept.svg");
    fails_halfway(&DiskHost, &path);
    fails_halfway(&MemoryHost::default(), &path);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

fn fails_halfway(host: &dyn Host, path: &Path) {
    host.write(path, &mut |file| file.write_all(b"earlier"))
        .unwrap();
    let interrupted = host.write(path, &mut |file| {
        file.write_all(b"half")?;
        Err(io::ErrorKind::Interrupted.into())
    });
    assert!(interrupted.is_err());

    let mut content = String::new();
    host.open(path)
        .unwrap()
        .read_to_string(&mut content)
        .unwrap();
    assert_eq!(content, "earlier");
}
