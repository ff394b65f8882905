//! Texts and values are kept as long as something can point at them, and no longer. Only the inside shows that.

use std::sync::{Arc, Weak};

use super::{Error, Session};
use crate::host::MemoryHost;
use crate::source::Source;

fn perform(session: &mut Session, text: &str) -> (Weak<Source>, Option<Error>) {
    let script = session.script("<line>", text);
    let error = session.perform(&script, &mut |_| Ok(())).err();
    (Arc::downgrade(&script.0), error)
}

#[test]
fn a_text_goes_with_the_last_thing_that_came_from_it() {
    let mut session = Session::new();
    let (printing, _) = perform(&mut session, "[x => x, (value of matrix([[1]]))]");
    assert!(printing.upgrade().is_none());

    let (definition, _) = perform(&mut session, "let inverse = x => 1 / x");
    let (call, error) = perform(&mut session, "inverse(0)");
    perform(&mut session, "let inverse = 0");
    assert!(call.upgrade().is_none());
    assert!(error.as_ref().unwrap().to_string().contains("x => 1 / x"));
    drop(error);
    assert!(definition.upgrade().is_none());
}

#[test]
fn a_loaded_file_is_let_go_even_if_it_is_wrong() {
    let files = MemoryHost::default();
    files.insert("good.csv", "1,2\n");
    files.insert("bad.csv", "1,2\n3\n");
    let mut session = Session::with_host(files);

    // The one text that is left is that of the `let` which does not fail.
    session.run("let rows = load(\"good.csv\")").unwrap();
    assert_eq!(session.context.sources.count(), 1);
    let error = session.run("let rows = load(\"bad.csv\")").unwrap_err();
    assert!(error.to_string().contains("bad.csv:2:1"));
    drop(error);
    assert_eq!(session.context.sources.count(), 1);
}

#[test]
fn a_hidden_definition_is_freed() {
    for (first, next) in [
        ("let xs = 1..2000", "let xs = [x + 1 for x in xs]"),
        (
            "let same(x) = x; let xs = same(1..2000)",
            "let xs = same(1..2000)",
        ),
        (
            "let xs = 1..2000",
            "let ys = xs + [1]; let n = len(xs); let xs = ys + [n]",
        ),
    ] {
        let mut session = Session::new();
        session.run(first).unwrap();
        let earlier = Arc::downgrade(session.eval("xs").unwrap().0.items().unwrap());
        session.run(next).unwrap();
        assert!(earlier.upgrade().is_none(), "{next}");
    }
}

#[test]
fn a_hidden_definition_is_freed_while_its_script_still_runs() {
    let mut session = Session::new();
    let script = session.script("", "let xs = 1..2000\nxs\nlet xs = xs + [1]\nxs");
    let mut printed: Vec<Weak<_>> = Vec::new();
    let result = session.perform(&script, &mut |output| {
        assert!(printed.iter().all(|earlier| earlier.upgrade().is_none()));
        printed.push(Arc::downgrade(output.value.0.items().unwrap()));
        Ok(())
    });
    result.unwrap();
    assert_eq!(printed.len(), 2);
}
