use selten::Session;

fn past_a_limit(script: &str) {
    let error = Session::new().run(script).expect_err(script);
    assert_eq!(error.exit_code(), 3, "{error}");
    assert!(error.to_string().contains("limit"), "{error}");
}

#[test]
fn what_is_too_large_is_refused() {
    for script in [
        "2^10^10",
        "1e999999",
        "choose(10^7, 10^6)",
        "1..10^12",
        "subsets(1..40)",
        "permutations(1..20)",
        "binomial(10^6, 1/2)",
    ] {
        past_a_limit(script);
    }
    past_a_limit("[big for big in [10^99_999] for k in 1..10^6]");
    past_a_limit("let square(x, k) = if k == 0 then x else square(x * x, k - 1)\nsquare(3, 99)");
    past_a_limit("let double(x, k) = if k == 0 then x else double([x, x], k - 1)\ndouble(1, 99)");
    past_a_limit("game G { players P[1..10^7] }\ninfo");
    past_a_limit(
        "game G { players A, B; simultaneously { A chooses a in 1..10^4; B chooses b in 1..10^4 }; payoff a, b }\ninfo",
    );
}

#[test]
fn what_is_too_deep_is_refused() {
    past_a_limit("let f(x) = f(x) + 1\nf(1)");
    past_a_limit("let wrap(k) = if k == 0 then 0 else [wrap(k - 1)]\nwrap(5000)");
    past_a_limit(&format!("{}1{}", "(".repeat(300), ")".repeat(300)));
    past_a_limit(&format!("{}1", "1 + ".repeat(5000)));
    past_a_limit(&format!("{}1", "- ".repeat(9000)));
    past_a_limit(&format!("{}1", "if false then 0 else ".repeat(3000)));
}

#[test]
fn what_is_deep_within_the_limits_works() {
    crate::common::output(&format!(
        "assert {}1{} == 1",
        "(".repeat(250),
        ")".repeat(250)
    ));
    crate::common::output(&format!("assert {}1 == 1000", "1 + ".repeat(999)));
    crate::common::output(
        "let total(n) = if n == 0 then 0 else n + total(n - 1)\nassert total(100_000) == 5_000_050_000",
    );
}

#[test]
fn what_is_bound_to_be_too_large_is_refused_before_it_is_made() {
    past_a_limit("[a + b for a in 1..10^5 for b in 1..10^5]");
    past_a_limit("[[a + b for a in 1..10^5] for b in 1..10^5]");
    past_a_limit(
        "game G { players A; discount 1/2; state S(k in 1..10^7) { payoff 0; end } }\ninfo",
    );
    for seen in ["", "seen by nobody"] {
        past_a_limit(&format!(
            "game G {{ players A, B; for k in 1..40 {{ A chooses x[k] in 0..1 {seen} }}; payoff 0, 0 }}\ninfo"
        ));
    }
}

#[test]
fn moves_that_multiply_past_the_limit_are_refused_at_once() {
    for steps in [
        "A chooses a in 1..300; B chooses b in 1..300; A chooses c in 1..240; if a > c { payoff a, c } else { payoff b, 0 }",
        "for k in 1..40 { A chooses x in 0..1; let paid = 2 * x; reveal paid to A; payoff paid, k; continue }",
        "types A ~ uniform(1..9); stage S(k, total) { B chooses x in 0..1; if k == 40 { payoff total, 0 } else { play S(k + 1, total + x) } }; play S(1, 0)",
    ] {
        past_a_limit(&format!("game G {{ players A, B; {steps} }}\ninfo"));
    }
}

/// Only the first play is wide at each move, so the product along it is far too large.
#[test]
fn a_choice_that_narrows_the_tree_is_never_overlooked() {
    for (first, rest) in [
        (
            "A chooses a in 1..400",
            "A chooses c in 1..(if a == 1 then 400 else 1)",
        ),
        (
            "A chooses a in 1..400",
            "let (n, m) = (a, a); if m == 1 { A chooses c in 1..400 }",
        ),
        (
            "A chooses a in 1..400",
            "let f = x => x * a; if f(1) == 1 { A chooses c in 1..400 }",
        ),
        (
            "A chooses a in 1..400",
            "for k in [j for j in [a] if j == 1] { A chooses c in 1..400 }",
        ),
        (
            "A chooses a in 1..400",
            "stage S(n) { if n == 1 { A chooses c in 1..400 } }; play S(a)",
        ),
        (
            "types A ~ uniform(1..400)",
            "if type(A) == 1 { A chooses c in 1..400 }",
        ),
    ] {
        crate::common::output(&format!(
            "game G {{ players A; {first}; {rest}; A chooses b in 1..130; payoff b }}
             assert (info).nodes < 200_000"
        ));
    }
}

#[test]
fn positions_are_counted_as_they_are_shared() {
    crate::common::output(
        "game G {
           players A
           stage S(k, total) { A chooses x in 1..70; if k == 6 { payoff 0 } else { play S(k + 1, total + x) } }
           play S(1, 0)
         }
         assert (info).nodes > 70^6",
    );
}

#[test]
fn what_only_looks_too_large_is_made() {
    crate::common::output(
        "assert len([b for a in 1..10^5 for b in 1..(if a == 1 then 10^5 + 1 else 0)]) == 10^5 + 1",
    );
    // The first branch is bushy and the others end at once, so the first alone would mislead.
    crate::common::output(
        "game G {
           players A
           A chooses a in 1..1000
           if a == 1 { A chooses b in 1..150; A chooses c in 1..150 }
           payoff a
         }
         assert (info).nodes == 1 + 1000 + 150 + 150^2",
    );
}

#[test]
fn a_play_is_refused_only_past_its_limit() {
    let game = |last: i64| {
        format!(
            "game G {{
               players A
               stage S(k) {{ A chooses {{ Stop -> payoff k; Go -> if k == {last} {{ payoff 0 }} else {{ play S(k + 1) }} }} }}
               play S(1)
             }}
             assert (info).nodes == 2 * {last} + 1"
        )
    };
    crate::common::output(&game(25_000));
    past_a_limit(&game(-1));
}
