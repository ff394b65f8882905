//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ColorChoice, Parser, Subcommand};

/// Game theory with exact, complete and checked answers.
///
/// Without a file it starts the REPL, or runs piped input as a script.
#[derive(Parser)]
#[command(name = "selten", version, after_help = EXIT_STATUS, disable_help_subcommand = true)]
pub struct Arguments {
    /// A .game script to run, or a .nfg, .efg or .csv file with a game
    pub file: Option<PathBuf>,

    /// Take FILE's definitions, and run this text instead; may be repeated
    #[arg(
        short = 'e',
        long = "eval",
        value_name = "TEXT",
        allow_hyphen_values = true
    )]
    pub texts: Vec<String>,

    /// Take FILE's definitions, and go on in the REPL
    #[arg(short, long)]
    pub interactive: bool,

    /// Write each printed value as one line of JSON
    #[arg(long, global = true)]
    pub json: bool,

    /// Print numbers as decimals with N places
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(..=1000))]
    pub digits: Option<u16>,

    /// Print large answers whole
    #[arg(long, global = true)]
    pub all: bool,

    /// Use at most N threads, and never more than one for each core
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,

    /// Stop any query that takes longer
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,

    /// Run a search that would be refused as taking too long; with --timeout, it lists what it finds in that time
    #[arg(long, global = true)]
    pub unlimited: bool,

    /// When to use colour; `auto` means on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,

    /// Show no banner and no progress
    #[arg(short, long, global = true)]
    pub quiet: bool,

    /// After each query, say on standard error how long building and solving took
    #[arg(long, global = true)]
    pub time: bool,

    /// Replace every top-level `let` and parameter default of that name; may be repeated
    #[arg(long = "set", global = true, value_name = "NAME=VALUE", value_parser = setting)]
    pub settings: Vec<(String, String)>,

    #[command(subcommand)]
    pub command: Option<Command>,
}

impl Arguments {
    /// Those with which this process was called. The error may also be the help or the version.
    pub fn of_process() -> Result<Arguments, clap::Error> {
        // A bare `--color` means `--color=always`, and takes no file for its value.
        let mut words: Vec<OsString> = std::env::args_os().collect();
        for position in 0..words.len() {
            let next = words.get(position + 1).and_then(|word| word.to_str());
            if words[position] == "--color" && !matches!(next, Some("auto" | "always" | "never")) {
                words[position] = "--color=always".into();
            }
        }
        Arguments::try_parse_from(words)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Parse, type-check and build the games, and solve nothing
    Check {
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Format scripts in place, and align their tables
    Fmt {
        /// Change nothing, and exit with 1 if a file is not formatted
        #[arg(long)]
        check: bool,
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// List the gallery of classic games, or print one
    Examples { name: Option<String> },
    /// Print the script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

const EXIT_STATUS: &str = "Exit status: 0 done; 1 an error in the script or a failed assert; \
2 a wrong call or an unreadable file; 3 stopped by a limit, the timeout or Ctrl-C.";

fn seconds(text: &str) -> Result<Duration, &'static str> {
    if let Ok(seconds) = text.parse::<f64>()
        && seconds > 0.0
        && let Ok(duration) = Duration::try_from_secs_f64(seconds)
    {
        return Ok(duration);
    }
    Err("it needs a positive number of seconds")
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it is written NAME=VALUE")?;
    Ok((name.trim().into(), value.into()))
}
