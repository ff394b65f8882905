//! Texts and values are kept as long as something can point at them, and no longer. Only the inside shows that.

use std::sync::{Arc, Weak};

use crate::host::MemoryHost;
use crate::runtime::value::Value;
use crate::session::{Error, Session};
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

const PARITY: &str = "let even(n) = n == 0 or odd(n - 1)\nlet odd(n) = n != 0 and even(n - 1)\n";

/// How many texts something still holds once the session that ran the script is gone.
fn texts_left_by(script: &str) -> usize {
    let mut session = Session::new();
    session.run(script).expect(script);
    let sources = session.context.sources.clone();
    assert_eq!(sources.count(), 1);
    drop(session);
    sources.count()
}

#[test]
fn sources_are_freed_with_their_session() {
    for script in [
        "let f(n) = g(n)\nlet g(n) = n\nf(1)",
        &format!("{PARITY}assert even(10)"),
        "let f(n) = g(n)\nlet g(n) = h(n)\nlet h(n) = if n == 0 then 0 else f(n - 1)\nf(3)",
        "let (a, b) = (n => f(n), 1)\nlet f(n) = if n == 0 then b else a(n - 1)\nf(3)",
        &format!(
            "let top(n) = last(n)\n{PARITY}let last(n) = if even(n) then 0 else top(n - 1)\ntop(3)"
        ),
        "game G(n = 2) { players A; A chooses x in 1..2; payoff x + rest(n) }
         let rest(n) = if n == 0 then 0 else (equilibria of G(n - 1)).payoffs[1][1]
         assert rest(2) == 4",
        "game G { players A; A chooses x in 1..2; payoff pay(x) }
         let pay(x) = if x < 9 then x else (info).nodes
         let solved = equilibria",
        "game Sale { players B[1..2]; types B[i] ~ cdf(v => v^2, 0, 1); auction first_price }
         auction revenue",
    ] {
        assert_eq!(texts_left_by(script), 0, "{script}");
    }
}

#[test]
fn labels_are_freed_with_their_session() {
    let mut session = Session::new();
    let script = "let names = [\"a label too long to be kept in place\"]
        let f(n) = if n == 0 then names else g(n - 1)
        let g(n) = f(n)
        f(2)";
    let Value::List(names) = session.eval(script).unwrap().0 else {
        panic!("the script gives a list")
    };
    let held = Arc::downgrade(&names);
    drop(names);
    assert!(held.upgrade().is_some());
    drop(session);
    assert!(held.upgrade().is_none());
}

#[test]
fn hidden_functions_still_call_each_other() {
    let mut session = Session::new();
    session.run(&format!("{PARITY}let test = even")).unwrap();
    session.run("let even = 0\nlet odd = 0").unwrap();
    session.run("assert test(10) and not test(7)").unwrap();
}

#[test]
fn a_game_outlives_its_session() {
    let script = format!(
        "{PARITY}game G {{ players A; A chooses x in 1..3; payoff if even(x) then prize(x) else 0 }}
         let prize(x) = 10 * x
         G"
    );
    let game = Session::new().eval(&script).unwrap();
    let mut session = Session::new();
    let tree = session.tree(&game).unwrap();
    session.define("G", Arc::unwrap_or_clone(tree)).unwrap();
    session
        .run("assert (equilibria of G).payoffs == [(20,)]")
        .unwrap();
}

#[test]
fn a_value_takes_three_words() {
    assert_eq!(size_of::<Value>(), 24);
    assert_eq!(size_of::<Option<Value>>(), 24);
}
