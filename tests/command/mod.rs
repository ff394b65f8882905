//! The command as a process: its calls, flags and exit statuses.

mod advice;
mod inputs;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(unix)]
mod repl;
mod saving;
use std::io::Write;
use std::process::{Command, Stdio};

const HAWK: &str = "let prize = 4
game Hawk(harm = 8) {
  players Row, Col
  payoffs { | Hawk | Dove; Hawk | (prize - harm) / 2, (prize - harm) / 2 | prize, 0; Dove | 0, prize | prize / 2, prize / 2 }
}
assert prize > 0
prize / 3
";

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap()).with("hawk.game", HAWK)
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Folder {
        std::fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_selten"));
        command.current_dir(self.0.path()).env_remove("NO_COLOR");
        command
    }

    /// The exit status, standard output and standard error.
    fn piped(&self, arguments: &[&str], input: &str) -> (i32, String, String) {
        let mut child = self
            .command()
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        let done = child.wait_with_output().unwrap();
        (
            done.status.code().unwrap(),
            String::from_utf8(done.stdout).unwrap(),
            String::from_utf8(done.stderr).unwrap(),
        )
    }

    fn run(&self, arguments: &[&str]) -> (i32, String, String) {
        self.piped(arguments, "")
    }

    #[track_caller]
    fn prints(&self, arguments: &[&str]) -> String {
        let (status, output, errors) = self.run(arguments);
        assert_eq!((status, errors.as_str()), (0, ""));
        output
    }
}

#[test]
fn it_runs_files_texts_and_piped_input() {
    let folder = Folder::new().with("one.nfg", "NFG 1 R \"\" { \"A\" \"B\" } { 1 1 } 3 -3");
    assert_eq!(folder.prints(&["hawk.game"]), "4/3\n");
    assert_eq!(
        folder.prints(&[
            "hawk.game",
            "-e",
            "let found = equilibria",
            "-e",
            "found.count"
        ]),
        "3\n"
    );
    assert_eq!(
        folder.prints(&["one.nfg", "-e", "(maxmin).values[B]"]),
        "-3\n"
    );
    assert!(folder.prints(&["one.nfg"]).contains("3, -3"));
    assert_eq!(folder.piped(&[], "1 + 1"), (0, "2\n".into(), String::new()));
}

#[test]
fn each_kind_of_failure_has_its_status() {
    let folder = Folder::new()
        .with("cut.nfg", "NFG 1 R \"\" { \"A\" \"B\" } { 2 2 } 1 2 3")
        .with("latin.game", b"# caf\xe9\n1");
    for (arguments, status, words) in [
        (&["-e", "assert 1 > 2"][..], 1, "-e:1:8"),
        (&["cut.nfg"], 1, "cut.nfg:1:"),
        (&["-e", "load(\"none.csv\")"], 1, "none.csv"),
        (&["none.game"], 2, "none.game"),
        (&["latin.game"], 2, "UTF-8"),
        (&["--no-such-flag"], 2, "--no-such-flag"),
        (&["hawk.game", "--set", "prise=2"], 2, "prise"),
        (&["-e", "2^10^10"], 3, "limit"),
        (
            &[
                "--timeout",
                "0.05",
                "-e",
                "let f(n) = if n < 2 then n else f(n - 1) + f(n - 2); f(99)",
            ],
            3,
            "timeout",
        ),
    ] {
        let (found, output, errors) = folder.run(arguments);
        assert!(
            found == status && output.is_empty() && errors.contains(words),
            "{arguments:?} gave {found}:\n{errors}"
        );
    }
}

#[test]
fn files_as_windows_saves_them_read_the_same() {
    let crlf = HAWK.replace('\n', "\r\n");
    let wide: Vec<u8> = format!("\u{feff}{crlf}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for content in [
        crlf.clone().into_bytes(),
        format!("\u{feff}{}", crlf.trim_end()).into_bytes(),
        wide,
    ] {
        assert_eq!(
            Folder::new()
                .with("saved.game", content)
                .prints(&["saved.game"]),
            "4/3\n"
        );
    }
}

#[test]
fn flags_change_what_they_say() {
    let folder = Folder::new();
    assert_eq!(folder.prints(&["hawk.game", "--digits", "3"]), "≈1.333\n");
    assert_eq!(
        folder.prints(&[
            "hawk.game",
            "--set",
            "prize=6",
            "--set",
            "harm=2",
            "-e",
            "(equilibria).payoffs"
        ]),
        "[(2, 2)]\n"
    );
    assert_eq!(
        folder.prints(&[
            "--json",
            "-e",
            "{(1, A): [2^53 - 1, 2^53, -2/3, exp(0), true]}"
        ]),
        "{\"1, A\":[9007199254740991,\"9007199254740992\",\"-2/3\",1.0,true]}\n"
    );
    let answer: serde_json::Value =
        serde_json::from_str(&folder.prints(&["hawk.game", "--json", "-e", "equilibria pure"]))
            .unwrap();
    assert_eq!(
        (&answer["query"], &answer["game"], &answer["count"]),
        (&"equilibria pure".into(), &"Hawk".into(), &2.into())
    );
    assert!(
        folder
            .run(&["hawk.game", "--time", "-e", "info"])
            .2
            .starts_with("built in 0.")
    );
    assert!(
        !folder.run(&["-e", "nope"]).2.contains('\x1b')
            && folder.run(&["--color", "-e", "nope"]).2.contains('\x1b')
    );
}

#[test]
fn check_builds_games_and_runs_nothing() {
    let folder = Folder::new()
        .with("good.game", format!("{HAWK}assert false"))
        .with(
            "bad.game",
            "game G { players A\n A chooses x in 0..1\n payoff 1/x }",
        );
    assert_eq!(folder.prints(&["check", "hawk.game", "good.game"]), "");
    let (status, _, errors) = folder.run(&["check", "bad.game", "hawk.game"]);
    assert!(status == 1 && errors.contains("bad.game:3:9"), "{errors}");
}

#[test]
fn fmt_rewrites_only_what_parses() {
    let folder = Folder::new()
        .with("messy.game", "let  x=1")
        .with("broken.game", "let  x=(");
    assert_eq!(
        (
            folder.run(&["fmt", "--check", "messy.game"]).0,
            folder.run(&["fmt", "messy.game", "broken.game"]).0
        ),
        (1, 1)
    );
    let read = |name| std::fs::read_to_string(folder.0.path().join(name)).unwrap();
    assert_eq!(
        (read("messy.game").as_str(), read("broken.game").as_str()),
        ("let x = 1\n", "let  x=(")
    );
    folder.prints(&["fmt", "--check", "messy.game"]);
}

#[test]
fn the_gallery_and_the_completions_come_with_the_binary() {
    let folder = Folder::new();
    assert!(
        folder.prints(&["examples"]).contains("bayes_rule")
            && folder
                .prints(&["examples", "bayes_rule"])
                .contains("posterior")
    );
    assert!(
        folder
            .prints(&["completions", "bash"])
            .contains("--timeout")
    );
}

#[test]
fn a_csv_file_is_a_game() {
    let folder = Folder::new()
        .with("pd.csv", ",C,D\nC,\"3,3\",\"0,5\"\nD,\"5,0\",\"1,1\"\n")
        .with("one.csv", "1,2\n");
    assert!(folder.prints(&["pd.csv"]).contains("5, 0"));
    assert_eq!(
        folder.prints(&[
            "pd.csv",
            "-e",
            "(best_response player=Col profile={Row: C}).actions == [D]"
        ]),
        "true\n"
    );
    assert!(folder.run(&["one.csv"]).2.contains("zero_sum = true"));
}

#[test]
fn a_script_whose_reader_has_left_goes_on_and_ends_with_its_own_status() {
    let folder = Folder::new();
    for (ending, status) in [
        ("save of matrix([[1]]) file=\"after.nfg\"", 0),
        ("assert 1 == 2", 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let done = folder
            .command()
            .args(["-e", "for k in 1..100 { k }", "-e", ending])
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!(
            (done.status.code(), done.stderr.is_empty()),
            (Some(status), status == 0)
        );
    }
    assert!(folder.read("after.nfg").starts_with("NFG"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = Folder::new();
    for arguments in [
        &["hawk.game"][..],
        &["hawk.game", "--json"],
        &["--help"],
        &["--version"],
        &["examples"],
    ] {
        let done = folder
            .command()
            .args(arguments)
            .stdout(std::fs::File::create("/dev/full").unwrap())
            .output()
            .unwrap();
        assert_eq!(done.status.code(), Some(2), "{arguments:?}");
        assert!(
            String::from_utf8_lossy(&done.stderr).contains("cannot write"),
            "{arguments:?}"
        );
    }
}
