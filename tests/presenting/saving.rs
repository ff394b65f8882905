//! A saved game has the answers of the game that was saved.

use std::path::Path;

use selten::Session;
use selten::game::tree::{Node, Tree};
use selten::runtime::eval::{Context, Game, Kind};

use crate::presenting::run;

/// A larger tree is compared by its `info` alone.
const MOST_NODES: u64 = 2_000;

fn open(path: &Path) -> (Session, Game) {
    let mut session = Session::new();
    session.open(path).unwrap_or_else(|error| panic!("{error}"));
    let latest = session.scope.candidates().map(|latest| &**latest);
    let game = selten::runtime::eval::current_game(&session.context, latest)
        .unwrap()
        .unwrap()
        .game()
        .unwrap()
        .clone();
    (session, game)
}

/// An answer as JSON, without the name of its game.
fn answer(session: &mut Session, query: &str) -> serde_json::Value {
    let answer = session
        .eval(query)
        .unwrap_or_else(|error| panic!("{error}"));
    let mut json = session.json(&answer).unwrap();
    json.as_object_mut().map(|fields| fields.remove("game"));
    json
}

/// Each node with its branches, and with its payoffs, its probabilities or the first node of its information set.
fn outline(cx: &Context, game: &Game) -> Vec<String> {
    let tree: &Tree = &game.tree(cx).unwrap();
    let line = |node: usize| {
        let branches: Vec<String> = tree
            .branches(node)
            .iter()
            .map(ToString::to_string)
            .collect();
        match tree.node(node) {
            Node::Leaf(payoffs) => format!("{payoffs:?}"),
            Node::Chance(lottery) => format!("{branches:?} {:?}", lottery.probabilities),
            Node::Decision { player, infoset } => {
                format!(
                    "{branches:?} {} {:?}",
                    tree.players()[player],
                    tree.members(infoset).next()
                )
            }
        }
    };
    (0..tree.node_count()).map(line).collect()
}

#[test]
fn every_example_reads_back_as_the_same_game_in_every_format() {
    for (path, _) in crate::common::examples() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str| folder.path().join(name);
        let mut session = Session::new();
        session.open(&path).unwrap();
        for (name, game) in session.games() {
            let game = game.unwrap();
            let cx = session.context.clone();
            let facts = answer(&mut session, &format!("info of {name}"));
            session
                .run(&format!("save of {name} file={:?}", file("rules.game")))
                .unwrap();
            let (mut again, saved) = open(&file("rules.game"));
            assert_eq!(answer(&mut again, "info"), facts, "{name} of {path:?}");
            if facts["nodes"]
                .as_u64()
                .is_some_and(|nodes| nodes > MOST_NODES)
            {
                continue;
            }

            // A table's or a tree's every number is compared, and for the other kinds what `show` prints.
            let kind = game.kind(&cx).unwrap();
            let is_counted =
                game.is_interchangeable(&cx).unwrap() && game.players(&cx).unwrap().len() > 5;
            if !matches!(kind, Kind::Table | Kind::Tree) || is_counted {
                let shown = |session: &mut Session, of: &str| {
                    let shown = session.eval(&format!("show of {of}")).unwrap();
                    session
                        .text(&shown)
                        .unwrap()
                        .lines()
                        .skip(1)
                        .map(String::from)
                        .collect::<Vec<_>>()
                };
                let saved_name = again.games().last().unwrap().0;
                assert_eq!(
                    shown(&mut again, saved_name.as_str()),
                    shown(&mut session, name.as_str()),
                    "{path:?}"
                );
                continue;
            }
            let whole = outline(&cx, &game);
            assert_eq!(outline(&cx, &saved), whole, "{name} of {path:?}");
            let formats: &[&str] = if kind == Kind::Table {
                &["g.efg", "g.nfg"]
            } else {
                &["g.efg"]
            };
            for format in formats.iter().filter(|_| whole.len() as u64 <= MOST_NODES) {
                session
                    .run(&format!("save of {name} file={:?}", file(format)))
                    .unwrap();
                let (mut loaded, game) = open(&file(format));
                assert_eq!(outline(&cx, &game), whole, "{name} of {path:?} as {format}");
                loaded
                    .run(&format!("save file={:?}", file("written.game")))
                    .unwrap();
                assert_eq!(
                    outline(&cx, &open(&file("written.game")).1),
                    whole,
                    "{name} of {path:?} from {format}"
                );
            }
        }
    }
}

/// Saves `game` into another folder, takes the files that the script read away, and asks both games.
#[track_caller]
fn stays_the_same(script: &str, game: &str, query: &str, expected: &str) {
    let (folder, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let library =
        "let c = 1\nlet bonus(x) = if x == High then max(c, 10) else c\nlet levels = {Low, High}";
    std::fs::write(folder.path().join("library.game"), library).unwrap();
    std::fs::write(folder.path().join("data.csv"), "kind,pay\nLow,7\nHigh,9\n").unwrap();
    std::fs::write(
        folder.path().join("one.nfg"),
        "NFG 1 R \"\" { \"A\" \"B\" } { 3 1 } 4 0 6 0 5 0",
    )
    .unwrap();
    let saved = elsewhere.path().join("saved.game");
    let saving = format!(
        "save of {game} file={saved:?}\nassert {}",
        query.replace(" OF", &format!(" of {game}")) + " == " + expected
    );
    let script = if script.contains("SAVE") {
        script.replace("SAVE", &saving)
    } else {
        format!("{script}\n{saving}")
    };
    run(folder.path(), &script).unwrap_or_else(|error| panic!("{error}"));
    drop(folder);
    let text = std::fs::read_to_string(&saved).unwrap();
    let asked = open(&saved).0.run(&format!(
        "assert {} == {expected}",
        query.replace(" OF", "")
    ));
    asked.unwrap_or_else(|error| panic!("{error}\n{text}"));
}

#[track_caller]
fn pays(script: &str, game: &str, payoff: &str) {
    stays_the_same(script, game, "(spe OF).payoffs[1][1]", payoff);
}

const APPLY: &str = "game G(k = 1, f = x => x) { players P; P chooses x in 1..2; payoff f(k * x) }";

#[test]
fn names_keep_their_meanings() {
    let paid =
        |amount: &str| format!("game G {{ players P; P chooses x in 1..2; payoff {amount} }}");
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
        .0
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
        .0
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
    let (mut session, loaded) = open(&folder.path().join("g.efg"));
    assert_eq!(loaded.tree(&session.context).unwrap().infoset_count(), 7);
    assert_eq!(
        answer(&mut session, "(spe).payoffs"),
        answer(
            &mut open(&folder.path().join("main.game")).0,
            "(spe).payoffs"
        )
    );
}
