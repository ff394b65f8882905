//! A saved game has the answers of the game that was saved.

use crate::presenting::{answer, open, run};

/// The files that a script may read.
const INPUTS: [(&str, &str); 3] = [
    (
        "library.game",
        "let c = 1\nlet bonus(x) = if x == High then max(c, 10) else c\nlet levels = {Low, High}",
    ),
    ("data.csv", "kind,pay\nLow,7\nHigh,9\n"),
    (
        "one.nfg",
        "NFG 1 R \"\" { \"A\" \"B\" } { 3 1 } 4 0 6 0 5 0",
    ),
];

/// Saves `game` into another folder, takes the files that the script read away, and asks both games.
#[track_caller]
fn stays_the_same(script: &str, game: &str, query: &str, expected: &str) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in INPUTS {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let elsewhere = tempfile::tempdir().unwrap();
    let saved = elsewhere.path().join("saved.game");
    let question = query.replace(" OF", &format!(" of {game}"));
    let saving = format!("save of {game} file={saved:?}\nassert {question} == {expected}");
    let script = if script.contains("SAVE") {
        script.replace("SAVE", &saving)
    } else {
        format!("{script}\n{saving}")
    };
    run(folder.path(), &script).unwrap();
    drop(folder);

    let text = std::fs::read_to_string(&saved).unwrap();
    let question = query.replace(" OF", "");
    let asked = open(&saved).run(&format!("assert {question} == {expected}"));
    asked.unwrap_or_else(|error| panic!("{error}\n{text}"));
}

#[track_caller]
fn pays(script: &str, game: &str, payoff: &str) {
    stays_the_same(script, game, "(spe OF).payoffs[1][1]", payoff);
}

const APPLY: &str = "game G(k = 1, f = x => x) { players P; P chooses x in 1..2; payoff f(k * x) }";

/// A game of one move `x` that pays this.
fn paid(amount: &str) -> String {
    format!("game G {{ players P; P chooses x in 1..2; payoff {amount} }}")
}

#[test]
fn names_keep_their_meanings() {
    pays(
        &format!(
            "let c = 1; let f(x) = c * x; let c = 5; let c = c + 1\n{}",
            paid("c + f(x)")
        ),
        "G",
        "8",
    );
    pays(
        &format!(
            "let c = 1; let f(x) = c; let c = 2; let c_2 = 30\n{}",
            paid("c + f(x) + c_2")
        ),
        "G",
        "33",
    );
    pays(
        &format!(
            "let f(n) = if n < 1 then 0 else 2 + f(n - 1); let g = f; let f(n) = 10\n{}",
            paid("g(x) + f(x)")
        ),
        "G",
        "14",
    );
    pays(
        &format!(
            "let odd(n) = n > 0 and even(n - 1); let k = odd(0); let even(n) = k or n == 0 or odd(n - 1)\n{}",
            paid("if even(x) then 3 else 0")
        ),
        "G",
        "3",
    );
    pays(
        &format!(
            "let (a, (b, f)) = (1, (2, x => 3 * x)); let a = a + 3\n{}",
            paid("a + b + f(x)")
        ),
        "G",
        "12",
    );

    // The importing script hides a label and a built-in that the imported function needs.
    let hiding = "import \"library.game\"\nlet High = 100; let max(a, b) = 1000; let c = 0";
    pays(
        &format!(
            "{hiding}\n{}",
            paid("High + max(1, 2) + c + bonus(levels[x])")
        ),
        "G",
        "1110",
    );
    pays(
        &format!(
            "let kinds = {{Low, High}}\n{}",
            paid("{Low: 1, \"High\": 4}[if x == 1 then Low else High]")
        ),
        "G",
        "4",
    );
    pays(
        &format!("let kind(x) = {{Low: 1}}[\"Low\"]; let Low = 5\n{APPLY}"),
        "G(k = Low, f = x => Low + kind(x))",
        "6",
    );
}

#[test]
fn arguments_keep_what_they_captured() {
    pays(
        &format!("let k = 10\n{APPLY}"),
        "G(k = 3, f = y => y + k)",
        "16",
    );
    pays(
        &format!("let adding(k) = x => x + k\nlet both(f, g) = x => f(g(x))\n{APPLY}"),
        "G(f = both(adding(5), adding(7)))",
        "14",
    );
    pays(
        &format!("let twice(x) = 2 * x\n{APPLY}"),
        "G(f = twice)",
        "4",
    );
    pays(APPLY, "G(k = -1, f = abs)", "2");
    pays(
        &format!("{APPLY}\nfor k in [4] {{ let add(x) = x + k # more\n SAVE\n}}"),
        "G(k, add)",
        "12",
    );
    pays(
        &format!("{APPLY}\nlet best(g) = x => x * (spe of g).payoffs[1][1]"),
        "G(f = best(G(k = 5)))",
        "20",
    );
    stays_the_same(
        APPLY,
        "G(k = sqrt(2))",
        "((spe OF).exact, near((spe OF).payoffs[1][1], sqrt(8), 1e-10))",
        "(false, true)",
    );

    let tie = "game G(k = 1) { players P; P chooses x in 1..3; payoff (if sqrt(x) + 1 > k then 0 else x) }";
    pays(tie, "G(k = 1 + sqrt(2))", "2");

    let sale = "game S(values = uniform(0, 1)) { players B[1..2]; types B[i] ~ values; auction first_price }";
    stays_the_same(
        &format!("let k = 2\n{sale}"),
        "S(values = cdf(v => v^k, 0, 1))",
        "(auction revenue OF).revenue",
        "8/15",
    );
    let ranged = "game G(range = interval(0, 1)) { players P; P chooses x in range; payoff x }";
    stays_the_same(
        ranged,
        "G(range = interval(0, 5/2))",
        "(equilibria OF).payoffs[1][1]",
        "5/2",
    );
}

#[test]
fn a_default_still_follows_the_parameters_before_it() {
    let folder = tempfile::tempdir().unwrap();
    run(
        folder.path(),
        "game G(a = 1, b = 2 * a) { players P; payoff b }\nsave of G(a = 2) file=\"g.game\"",
    )
    .unwrap();
    open(&folder.path().join("g.game"))
        .run("assert [(spe of g).payoffs[1][1] for g in [G, G(a = 5)]] == [4, 10]")
        .unwrap();
}

#[test]
fn data_goes_along() {
    pays(
        "game G { players P; P chooses x in 1..2; payoff load(\"data.csv\")[x][1] }",
        "G",
        "9",
    );
    pays(
        "let pay(x) = records(\"data.csv\")[x][\"pay\"]\ngame G { players P; P chooses x in 1..2; payoff pay(x) }",
        "G",
        "9",
    );
    pays(
        "let name = \"data.csv\"; let kind = records(name)[1][\"kind\"]\ngame G { players P; payoff (if kind == \"High\" then 1 else 2) }",
        "G",
        "2",
    );
    pays(
        "let other = load(\"one.nfg\")\ngame G { players P; P chooses x in actions(other, \"A\"); payoff x }",
        "G",
        "3",
    );
    pays(
        "let one = load(\"one.nfg\")\nlet paid = (equilibria).payoffs[1]\ngame G { players P; payoff paid[\"A\"] }",
        "G",
        "6",
    );
}

#[test]
fn games_that_built_ins_make() {
    let tree = "game T { players F[1..2]; F[1] chooses a in 1..2; F[2] chooses b in 1..2; cost F[1] = a * b; cost F[2] = a - b }";
    stays_the_same(
        tree,
        "strategic(T)",
        "(expected OF profile={\"F\"[1]: {Start: 2}, \"F\"[2]: {1: 1, 2: 2}}).costs",
        "(4, 0)",
    );
    stays_the_same(
        &tree.replace("a * b", "sqrt(2)"),
        "strategic(T)",
        "(equilibria pure OF).exact",
        "false",
    );
    let named = "game T { players A, B; A chooses a in {L, R}; B chooses b in 1..2; payoff b, 1 }";
    stays_the_same(
        named,
        "strategic(T)",
        "(expected OF profile=(R, {\"L\": 1, \"R\": 2})).payoffs",
        "(2, 1)",
    );
    stays_the_same(
        "",
        "matrix([[sqrt(2), 0], [0, 1]])",
        "(value OF).exact",
        "false",
    );
    stays_the_same(
        "",
        "(eliminate of matrix([[1, 2], [3, 4]])).game",
        "(value OF).value",
        "3",
    );
    stays_the_same(
        "",
        "repeated(matrix([[1]]), discount = sqrt(1/2))",
        "(expected OF profile=(1, 1)).exact",
        "false",
    );
    let stage = "let k = 2\ngame S(f = x => x) { players A, B; payoffs { | L; T | f(1), 0 } }";
    stays_the_same(
        stage,
        "repeated(S(f = x => k * x), discount = 1/2, rounds = 2)",
        "(expected OF profile=(T, L)).payoffs",
        "(3, 0)",
    );
}

#[test]
fn what_cannot_be_written_is_refused_with_the_reason() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("other")).unwrap();
    std::fs::write(folder.path().join("data.csv"), "7\n").unwrap();
    let idle = "game G(k = 1) { players P; payoff 1 }";
    let computed = "game G(name = \"data.csv\") { players P; payoff load(name)[1][1] }";
    for (script, reason) in [
        (format!("{computed}\nsave file=\"other/g.game\""), "path is computed"),
        (
            "game G { players P; discount 1/2; state S { payoff 1; transition S } }\nsave file=\"other/g.efg\"".into(),
            "with states",
        ),
        (format!("{idle}\nsave of G(k = (spe)) file=\"other/g.game\""), "argument `k`"),
        (format!("{idle}\nsave of G(k = (spe).payoffs[1]) file=\"other/g.game\""), "read by player"),
    ] {
        let error = run(folder.path(), &script).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
    assert_eq!(
        std::fs::read_dir(folder.path().join("other"))
            .unwrap()
            .count(),
        0
    );
    run(
        folder.path(),
        &format!("{computed}\nsave file=\"beside.game\""),
    )
    .unwrap();
    open(&folder.path().join("beside.game"))
        .run("assert (spe).payoffs == [(7,)]")
        .unwrap();
}

#[test]
fn labels_that_print_alike_stay_apart_in_gambits_files() {
    let folder = tempfile::tempdir().unwrap();
    let game = r#"game G { players A, B
        A chooses a in [1, "1", "1_2", (1, 2), "(1, 2)", ""]
        B chooses b in 1..2
        cost b, {1: 1, "1": 2, "1_2": 3, (1, 2): 4, "(1, 2)": 5, "": 6}[a] * (2 * b - 3) }"#;
    run(folder.path(), &format!("{game}\nsave file=\"g.efg\"")).unwrap();
    let mut loaded = open(&folder.path().join("g.efg"));
    assert_eq!(answer(&mut loaded, "(info).infosets"), 7);
    let mut original = open(&folder.path().join("main.game"));
    assert_eq!(
        answer(&mut loaded, "(spe).payoffs"),
        answer(&mut original, "(spe).payoffs")
    );
}
