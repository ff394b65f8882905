//! Long work can be stopped, and takes no more memory than it needs.

use std::time::Duration;

use selten::Session;

use crate::common::output;

/// Each of these takes minutes or more, unless it is stopped.
#[test]
fn every_long_computation_heeds_the_timeout() {
    let long = "let long = [(7^50_000 + k) / 3^90_000 for k in 1..2]\n";
    for script in [
        "sum([1/x for x in 1..200_000])",
        "expect({k: 1 / (k * (k + 1)) for k in [(k * 7919) % 200_003 for k in 1..200_002]})",
        "posterior(uniform(1..200_000), x => 1/x)",
        "marginal({k: 1/k for k in 1..200_000}, k => 0)",
        "max([long[1 + k % 2] for k in 1..20_000])",
        "sort([long[1 + k % 2] for k in 1..20_000])",
        "let f(n) = if n == 0 then [] else [n] + f(n - 1)\nf(100_000)",
        "let f(n) = if n == 0 then 0 else f(n - 1) * 0 + long[1] / long[2]\nf(100_000)",
    ] {
        let mut session = Session::new();
        session.run(long).unwrap();
        session.set_timeout(Some(Duration::from_millis(50)));
        let error = session.run(script).expect_err(script);
        assert!(error.to_string().contains("stopped"), "{script}: {error}");
    }
}

#[test]
fn a_recursion_keeps_only_the_lists_that_it_needs() {
    output(
        "let grown(n, xs) = if n == 0 then xs else grown(n - 1, xs + [len(xs)])
         let returned(n) = if n == 0 then [] else returned(n - 1) + [n]
         assert grown(100_000, []) == 0..99_999 and returned(100_000) == 1..100_000",
    );
}

#[test]
fn a_list_that_grows_in_place_is_not_seen_by_others() {
    output(
        "let start = [0]
         let twice(xs) = (xs + [1], xs + [2])
         let later(xs) = (xs + [1]) + xs
         let inside(xs) = [xs + [k] for k in 1..2]
         let same(xs) = xs
         let read(xs, k) = xs[same(k)] == same(xs)[1] and xs == same(xs)
         assert twice(start + []) == ([0, 1], [0, 2]) and later(start + []) == [0, 1, 0] and start == [0]
         assert inside(start + []) == [[0, 1], [0, 2]] and read(start, 1)",
    );
}

#[test]
fn a_recursion_that_must_keep_too_much_is_refused() {
    let script = "let long = 1..1_000_000\nlet f(n) = if n == 0 then 0 else len([long + [n], f(n - 1)])\nf(10_000)";
    let error = Session::new().run(script).unwrap_err();
    assert!(
        error.exit_code() == 3 && error.to_string().contains("recursion"),
        "{error}"
    );
}
