//! What a session has made goes with it.

use std::sync::Arc;

use selten::{Session, Value};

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
    let Value::List(names) = session.eval(script).unwrap() else {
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
    session.define("G", game.game().unwrap().clone()).unwrap();
    session
        .run("assert (equilibria of G).payoffs == [(20,)]")
        .unwrap();
}

#[test]
fn a_value_takes_three_words() {
    assert_eq!(size_of::<Value>(), 24);
    assert_eq!(size_of::<Option<Value>>(), 24);
}

#[test]
fn adhoc() {
    for d in std::fs::read_dir("examples").unwrap() {
        let d = d.unwrap().path();
        if !d.is_dir() {
            continue;
        }
        for f in std::fs::read_dir(d).unwrap() {
            let f = f.unwrap().path();
            if f.extension().is_none_or(|e| e != "game") {
                continue;
            }
            let mut s = Session::new();
            s.context.timeout = Some(std::time::Duration::from_millis(700));
            let r = s.run_file(&f).is_ok();
            let sources = s.context.sources.clone();
            drop(s);
            if sources.count() > 0 {
                std::thread::sleep(std::time::Duration::from_millis(300));
            }
            if sources.count() > 0 {
                println!("LEAK {f:?} {r}");
            }
        }
    }
}
