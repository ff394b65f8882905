//! No query writes over a file that the run has read.

use crate::command::{Folder, HAWK};

const DAYS: &str = "A,B\n0,1\n1,0\n0,1\n";

#[track_caller]
fn is_refused(folder: &Folder, arguments: &[&str]) {
    let (status, _, errors) = folder.run(arguments);
    assert!(
        status == 1 && errors.contains("would overwrite"),
        "{arguments:?} gave {status}:\n{errors}"
    );
}

#[test]
fn inputs_are_not_overwritten() {
    let table = "NFG 1 R \"my notes\" { \"A\" \"B\" } { 1 1 } 3 -3";
    let folder = Folder::new()
        .with("days.csv", DAYS)
        .with("one.nfg", table)
        .with("main.game", "import \"hawk.game\"");
    std::fs::create_dir(folder.0.path().join("sub")).unwrap();
    is_refused(&folder, &["hawk.game", "-e", "save file=\"hawk.game\""]);
    is_refused(
        &folder,
        &["main.game", "-e", "save of Hawk file=\"sub/../hawk.game\""],
    );
    is_refused(
        &folder,
        &[
            "hawk.game",
            "-e",
            &format!("save file={:?}", folder.0.path().join("hawk.game")),
        ],
    );
    is_refused(&folder, &["one.nfg", "-e", "save file=\"./one.nfg\""]);
    is_refused(
        &folder,
        &[
            "-e",
            "regret of losses(load(\"days.csv\")) file=\"days.csv\"",
        ],
    );
    is_refused(
        &folder,
        &[
            "hawk.game",
            "-e",
            "let days = records(\"days.csv\"); regret of Hawk T=2 file=\"days.csv\"",
        ],
    );
    assert_eq!(
        [
            folder.read("hawk.game"),
            folder.read("days.csv"),
            folder.read("one.nfg")
        ],
        [HAWK, DAYS, table]
    );
}

#[cfg(unix)]
#[test]
fn nor_under_their_other_names() {
    let folder = Folder::new();
    let path = |name: &str| folder.0.path().join(name);
    std::os::unix::fs::symlink("hawk.game", path("soft.game")).unwrap();
    std::os::unix::fs::symlink("hawk.game", path("soft.svg")).unwrap();
    std::os::unix::fs::symlink(".", path("here")).unwrap();
    std::fs::hard_link(path("hawk.game"), path("hard.game")).unwrap();
    for other in ["soft.game", "hard.game", "here/hawk.game"] {
        is_refused(
            &folder,
            &["hawk.game", "-e", &format!("save file={other:?}")],
        );
        is_refused(&folder, &[other, "-e", "save file=\"hawk.game\""]);
    }
    is_refused(&folder, &["hawk.game", "-e", "draw file=\"soft.svg\""]);
    assert_eq!(
        [folder.read("hawk.game"), folder.read("hard.game")],
        [HAWK, HAWK]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn nor_the_script_behind_standard_input() {
    let script = "save of matrix([[1]]) file=\"self.game\"";
    let folder = Folder::new().with("self.game", script);
    let input = std::fs::File::open(folder.0.path().join("self.game")).unwrap();
    assert_eq!(
        folder
            .command()
            .stdin(input)
            .output()
            .unwrap()
            .status
            .code(),
        Some(1)
    );
    assert_eq!(folder.read("self.game"), script);
}

#[test]
fn a_script_may_save_a_file_and_load_it_again_and_again() {
    let script = "for k in 1..3 {
        save of matrix([[k]]) file=\"step.nfg\"
        assert (value of load(\"step.nfg\")).value == k
    }";
    let folder = Folder::new().with("steps.game", script);
    for _ in 0..2 {
        assert_eq!(folder.prints(&["steps.game"]), "Wrote step.nfg\n".repeat(3));
    }
}
