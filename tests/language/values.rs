use crate::common::{output, refused};

#[test]
fn numbers_are_exact() {
    output(
        "assert 0.1 + 0.2 == 0.3 and 2^200 + 1 - 2^200 == 1 and 10_000 == 1e4
         assert -2^2 == -4 and 2^-1 == 1/2 and 2^3^2 == 512 and (4/9)^(1/2) == 2/3 and (-8)^(1/3) == -2
         assert -7 % 3 == 2 and 7/2 % 1 == 1/2 and (-1)^(10^30 + 1) == -1 and 0^0 == 1
         assert 3 − 1 × 2 ≤ 1 ≠ 2 ≥ 2 and 0 < 1/2 <= 1 and not 1 < 1
         assert near(sqrt(2), 1.41421356237, 1e-10) and near(ln(10^400), 400 * ln(10), 1e-9) and sqrt(10^400) == 10^200",
    );
    assert_eq!(
        output("sqrt(2); 1/3 + exp(0); 6/4"),
        "≈1.41421356237\n≈1.33333333333\n3/2\n"
    );
}

#[test]
fn statements_continue_where_they_must() {
    output(
        "let a = (1   # inside brackets
           + 2)
         let b = 1 +
           2
         let c = if a == b
           then 3
           else 4
         let m = {
           A: 1
           B: 2; C: 3,
         }
         assert [a, b, c] == [3, 3, 3] and keys(m) == [A, B, C]",
    );
}

#[test]
fn collections() {
    output(
        "let (a, (b, c)) = (1, (2, 3))
         assert [a, b, c] == 1..3 and 0..1 step 1/2 == [0, 1/2, 1] and 3..1 == [] and 3..1 step -1 == [3, 2, 1]
         assert [x * y for x in 1..3 if x != 2 for y in [1, -1]] == [1, -1, 3, -3] and [1-2, 1/2/2] == [-1, 1/4]
         assert (1, 2) + (3, 4) == (4, 6) and [1] + [2] == [1, 2] and 2 * (1, 2) == (2, 4)
         assert {A: 1, B: 2} == {B: 2, A: 1} and {(1, 2): 3}[1, 2] == 3 and A in {A: 0} and 2 not in [1]
         assert sort([(2, \"b\"), (1, \"c\"), (2, \"a\")]) == [(1, \"c\"), (2, \"a\"), (2, \"b\")]
         assert {x % 2: 1/4 for x in 1..4} == {1: 1/2, 0: 1/2}",
    );
    refused("{A: 1, A: 2}", 1, &["twice"]);
    refused("[1, 2][3]", 1, &["1 to 2"]);
    refused("sort([1, \"a\", 2])", 1, &["order"]);
}

#[test]
fn functions_capture_and_recurse() {
    output(
        "let factorial(n) = if n == 0 then 1 else n * factorial(n - 1)
         let even(n) = if n == 0 then true else odd(n - 1)
         let odd(n) = if n == 0 then false else even(n - 1)
         let adder(a) = b => c => a + b + c
         assert factorial(20) == product(1..20) and even(1000) and adder(1)(2)(3) == 6
         let k = 1
         let old() = k
         let k = 2
         assert old() == 1 and k == 2",
    );
}

#[test]
fn labels_are_known_throughout_their_file() {
    output(
        "let early = Late\nlet declared = {Late, L', δ}\nassert early == \"Late\" and δ in declared",
    );
    output(
        "game Hawk { players Ann; Ann chooses x in {Hawk, Dove}; payoff 0 }\nassert {Hawk: 1}[Hawk] == 1 and Hawk in actions(Hawk, Ann)",
    );
    refused(
        "game G { players A\n A chooses x in {Low, High}\n payoff if x in {Low, Hihg} then 1 else 0 }",
        3,
        &["Hihg", "High"],
    );
}

#[test]
fn approximate_numbers_have_no_equality() {
    for script in [
        "sqrt(2) == 1",
        "sqrt(2) in [1]",
        "{sqrt(2): 1}",
        "distinct([exp(1)])",
        "(1, ln(2)) != (1, 1)",
    ] {
        refused(script, 1, &["near"]);
    }
}

#[test]
fn lotteries_and_bayes_rule() {
    output(
        "let gamble = {0: 1/2, 100: 1/2}
         assert near(certainty_equivalent({1: 1/2, 100: 1/2}, ln), 10, 1e-9) and certainty_equivalent(gamble, x => 2 * x) == 50
         assert risk(gamble, x => x * sqrt(2)) == Neutral and expect(binomial(10, 3/10)) == 3 and expect(7) == 7
         let pairs = uniform([(a, b) for a in 1..3 for b in 1..3 if a != b])
         assert marginal(pairs, pair => pair[1]) == uniform(1..3) and expect(pairs) == (2, 2)",
    );
    refused("expect({1: 1/2, 2: 1/3})", 1, &["5/6"]);
    refused("expect({1: 3/2, 2: -1/2})", 1, &["negative"]);
    refused(
        "condition(uniform(1..3), x => x > 3)",
        1,
        &["probability zero"],
    );
}

#[test]
fn an_import_runs_only_what_is_used() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write(
        "library.game",
        "let broken = 1/0\nlet hands = {Rock, Paper}\nassert false\n42",
    );
    write(
        "main.game",
        "import \"library.game\"\nindex_of(hands, Paper)",
    );
    write("circle.game", "import \"circle.game\"");
    let mut session = selten::Session::new();
    assert_eq!(
        format!(
            "{:?}",
            session.run_file(folder.path().join("main.game")).unwrap()
        ),
        "[2]"
    );
    assert!(
        session
            .run_file(folder.path().join("circle.game"))
            .unwrap_err()
            .to_string()
            .contains("imports itself")
    );
}

#[test]
fn a_failed_text_defines_nothing() {
    let mut session = selten::Session::new();
    session.run("let x = 1").unwrap();
    session.run("let x = 2; let y = {New}; 1/0").unwrap_err();
    assert_eq!(session.eval("x").unwrap().to_string(), "1");
    assert!(session.run("y").is_err() && session.run("New").is_err());
}

#[test]
fn a_sweep_keeps_its_order_and_its_first_error() {
    assert_eq!(
        output("[(value of matrix([[k]])).value for k in 1..4]"),
        "[1, 2, 3, 4]\n"
    );
    refused(
        "[(value of matrix([[[0][k]]])).value for k in 1..50]",
        1,
        &["no item 2"],
    );
}

/// Halves take the general way, and whole numbers the quick one.
#[test]
fn arithmetic_is_the_same_at_the_edges_of_machine_words() {
    output(
        "let edges = [sign * (2^bits + off) for sign in [-1, 1] for bits in [0, 2, 31, 32, 62, 63] for off in -1..1]
         for a in edges { for b in edges {
           let (x, y) = (a + 1/2, b + 1/2)
           assert a + b == x + y - 1 and a - b == x - y and a * b == x * y - (x + y) / 2 + 1/4
           assert b == 0 or (a / b == x / b - 1/2 / b and a % b == a - b * floor(x / b - 1/2 / b))
         } }
         assert [(-2)^63, 2^63, 2^-2, 0^0, -7 % 3, 7 % -3] == [-9223372036854775808, 9223372036854775808, 1/4, 1, 2, -2]",
    );
}
