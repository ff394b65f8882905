//! The threads among which solvers share their work. Answers do not depend on how many there are.

use std::io;
use std::sync::mpsc::{self, Sender};

use rayon::{ThreadBuilder, ThreadPoolBuilder};
use selten::Error;

const STACK_BYTES: usize = 16 << 20;

/// Starts one for each core, or fewer if `most` or the system's limits say so.
pub fn start(most: Option<usize>) -> Result<(), Error> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let wanted = most.map_or(cores, |most| most.min(cores));

    // Rayon gives up for good if one of its threads fails to start, so it gets threads that have started already.
    let mut waiting = vec![start_one().map_err(refusal)?];
    while waiting.len() < wanted {
        let Ok(thread) = start_one() else {
            // The stacks have taken all the room. Most go back, to leave some for the games.
            waiting.truncate(waiting.len().div_ceil(4));
            break;
        };
        waiting.push(thread);
    }

    ThreadPoolBuilder::new()
        .num_threads(waiting.len())
        .spawn_handler(|worker| hand_over(worker, &waiting))
        .build_global()
        .map_err(refusal)
}

/// A thread that runs the worker that it is sent, and ends if the sender is dropped instead.
fn start_one() -> io::Result<Sender<ThreadBuilder>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || receiver.recv().map(ThreadBuilder::run))?;
    Ok(sender)
}

fn hand_over(worker: ThreadBuilder, waiting: &[Sender<ThreadBuilder>]) -> io::Result<()> {
    let thread = &waiting[worker.index()];
    thread.send(worker).map_err(|_| io::ErrorKind::Other.into())
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    let error = Error::limit(format!("no thread can be started: {cause}"));
    error.help("raise the system's limit on memory or on processes")
}
