//! The process under the system's limits and signals.

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::command::Folder;

#[test]
fn threads_that_cannot_start_are_done_without() {
    let folder = Folder::new();
    // The smaller cap has no room for the large stack either.
    for kilobytes in [2_000_000, 170_000] {
        let script = format!(
            "ulimit -v {kilobytes}; exec \"$0\" hawk.game --threads 1024 -e '[(equilibria).count for k in 1..2]'"
        );
        let mut shell = Command::new("sh");
        let done = shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_selten")])
            .current_dir(folder.0.path())
            .output()
            .unwrap();
        assert_eq!(
            String::from_utf8_lossy(&done.stdout),
            "[3, 3]\n",
            "{}",
            String::from_utf8_lossy(&done.stderr)
        );
    }
}

#[test]
fn a_signal_leaves_no_file_behind() {
    for signal in ["TERM", "HUP", "KILL"] {
        let folder = Folder::new().with("run.csv", "earlier");
        let mut command = folder.command();
        let mut child = command
            .args(["hawk.game", "-e", "regret T=10^9 file=\"run.csv\""])
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while !is_writing(child.id()) {
            assert!(
                child.try_wait().unwrap().is_none(),
                "it ended before it wrote"
            );
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -s {signal} {}", child.id())])
                .status()
                .unwrap()
                .success()
        );
        assert!(!child.wait().unwrap().success());
        assert_eq!(
            (
                std::fs::read_dir(folder.0.path()).unwrap().count(),
                folder.read("run.csv")
            ),
            (2, "earlier".into())
        );
    }
}

/// Whether the process has a file open that is larger than any of its inputs.
fn is_writing(process: u32) -> bool {
    let open = std::fs::read_dir(format!("/proc/{process}/fd"))
        .into_iter()
        .flatten()
        .flatten();
    let mut own = open.filter(|file| {
        std::fs::read_link(file.path()).is_ok_and(|name| name.to_string_lossy().contains(".tmp"))
    });
    own.any(|file| {
        std::fs::metadata(file.path()).is_ok_and(|facts| facts.is_file() && facts.len() > 10_000)
    })
}
