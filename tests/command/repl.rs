//! The REPL on a real pseudo-terminal.

use rexpect::session::PtySession;

use crate::command::Folder;

struct Terminal(PtySession);

impl Terminal {
    fn open(folder: &Folder, arguments: &[&str], variables: &[(&str, &str)]) -> Terminal {
        let mut command = folder.command();
        command
            .args(arguments)
            .envs([
                ("TERM", "xterm"),
                ("NO_COLOR", "1"),
                ("SELTEN_HISTORY", "history"),
            ])
            .envs(variables.iter().copied());
        Terminal(rexpect::session::spawn_command(command, Some(60_000)).unwrap())
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Terminal {
        self.0
            .exp_string(text)
            .unwrap_or_else(|error| panic!("{error}"));
        self
    }

    fn presses(&mut self, keys: &str) -> &mut Terminal {
        self.0.send(keys).and_then(|_| self.0.flush()).unwrap();
        self
    }

    /// Waits for a new prompt, which turns bracketed paste on.
    #[track_caller]
    fn types(&mut self, keys: &str) -> &mut Terminal {
        self.sees("\x1b[?2004h").sees("selten> ").presses(keys)
    }

    fn quits(&mut self) {
        self.types(":quit\r").0.exp_eof().unwrap();
    }
}

#[test]
fn a_game_can_be_typed_over_several_lines_or_pasted() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, &[], &[("SELTEN_HISTORY", "/dev/null/history")]);
    terminal
        .types("game One {\rplayers Ann\rpayoff 40 +\r2\r}\r")
        .sees("the history is not kept");
    terminal
        .types("(expected profile={}).payoffs\r")
        .sees("(42)");
    terminal.types(
        "\x1b[200~game Two {\n\tplayers A, B\n\tpayoffs {\n\t|\tL\nT\t|\t7, 8\n}\n}\x1b[201~\r",
    );
    terminal
        .types("(equilibria).payoffs\r")
        .sees("[(7, 8)]")
        .types(":games\r")
        .sees("One")
        .sees("Two")
        .sees("(current)")
        .quits();
}

#[test]
fn a_failed_line_changes_nothing() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, &[], &[]);
    terminal
        .types("let x = 11\r")
        .types("let x = 2; 1/0\r")
        .sees("divides by zero")
        .types("x * 101\r")
        .sees("1111")
        .quits();
}

#[test]
fn ctrl_c_stops_the_work_and_keeps_the_definitions() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, &[], &[]);
    terminal
        .types("let f(n) = if n < 2 then n else f(n - 1) + f(n - 2)\r")
        .types("f(99)\r")
        .sees("Ctrl-C stops");
    terminal
        .presses("\x03")
        .sees("stopped")
        .types("half a line\x03")
        .types("f(20)\r")
        .sees("6765")
        .quits();
}

#[test]
fn tab_completes_queries_words_options_fields_and_names() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, &["-i", "hawk.game"], &[]);
    terminal
        .types("let found = equil\t pu\t\r")
        .types("fou\t.cou\t * 1001\r")
        .sees("2002");
    terminal
        .types("(best_r\t pl\tRow prof\t{Col: Dov\t}).acti\t\r")
        .sees("[Hawk]")
        .quits();
}

#[test]
fn load_and_reload_follow_the_file() {
    let folder = Folder::new().with("x.game", "let x = 1001");
    let mut terminal = Terminal::open(&folder, &[], &[]);
    terminal
        .types(":load x.game\r")
        .types("2 * x\r")
        .sees("2002");
    let folder = folder.with("x.game", "let x = (");
    terminal
        .types(":reload\r")
        .sees("never closed")
        .types("3 * x\r")
        .sees("3003");
    let _folder = folder.with("x.game", "let x = 2222");
    terminal
        .types(":reload\r")
        .types("2 * x\r")
        .sees("4444")
        .types(":examples bayes_rule\r")
        .types("len(die) * 1001\r")
        .sees("6006")
        .quits();
}

#[test]
fn help_and_history() {
    let folder = Folder::new();
    let mut first = Terminal::open(&folder, &[], &[]);
    first
        .types(":help equilibria\r")
        .sees("nobody mixes")
        .types(":help equilibra\r")
        .sees("did you mean")
        .types("111 * 7\r")
        .sees("777")
        .quits();
    Terminal::open(&folder, &[], &[])
        .types("\x1b[A\x1b[A\r")
        .sees("777")
        .quits();
}

#[test]
fn input_is_highlighted_unless_colour_is_off() {
    let folder = Folder::new();
    Terminal::open(&folder, &[], &[("NO_COLOR", "")])
        .types("let x = 1\r")
        .sees("\x1b[35mlet\x1b[0m")
        .quits();
    let mut plain = Terminal::open(&folder, &[], &[]);
    assert!(
        !plain
            .types("let x = nope\r")
            .0
            .exp_string("Help")
            .unwrap()
            .contains("\x1b[3")
    );
}

#[test]
fn a_file_that_was_loaded_is_not_overwritten_unless_it_is_as_the_session_saved_it() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, &[], &[]);
    terminal
        .types(":load hawk.game\r")
        .types("save file=\"hawk.game\"\r")
        .sees("would overwrite");
    terminal
        .types("save file=\"own.game\"\r")
        .sees("Wrote")
        .types(":load own.game\r")
        .sees("Loaded");
    terminal.types("save file=\"own.game\"\r").sees("Wrote");
    let edited = format!("# my notes\n{}", folder.read("own.game"));
    let folder = folder.with("own.game", &edited);
    terminal
        .types("save file=\"own.game\"\r")
        .sees("would overwrite")
        .quits();
    assert_eq!(
        (folder.read("hawk.game"), folder.read("own.game")),
        (crate::command::HAWK.into(), edited)
    );
}
