//! The library as a shell other than the command uses it.

mod hosts;

use selten::game::tree::TreeBuilder;
use selten::game::{Label, Table};
use selten::math::Rational;
use selten::{Error, GameKind, Session, TextStyle, Token};

use crate::common::session_with_file;

#[test]
fn a_table_or_a_tree_from_rust_gets_a_name() {
    let mut session = Session::new();
    let players = vec![Label::text("Ann")];
    let actions = vec![Label::text("Low"), Label::text("High")];
    let payoffs = vec![Rational::from(1), Rational::from(5)];
    let table = Table::new(players.clone(), vec![actions.clone()], vec![payoffs]).unwrap();
    session.define("Choice", table.clone()).unwrap();
    session
        .run("assert (expected profile={Ann: High}).payoffs == (5,)")
        .unwrap();

    let mut builder = TreeBuilder::new(players);
    builder.decision(0, &actions, None).unwrap();
    builder.leaf(&[Rational::from(7)]).unwrap();
    builder.leaf(&[Rational::from(2)]).unwrap();
    session.define("Move", builder.finish()).unwrap();
    session.run("assert (spe).payoffs == [(7,)]").unwrap();

    // Both come out again.
    let choice = session.eval("Choice").unwrap();
    assert_eq!(session.kind(&choice).unwrap(), GameKind::Table);
    assert_eq!(*session.table(&choice).unwrap(), table);
    let current = session.current_game().unwrap().unwrap();
    assert_eq!(session.tree(&current).unwrap().node_count(), 3);
    assert!(session.table(&current).is_err());
}

#[test]
fn a_value_is_read_part_by_part() {
    let mut session = Session::new();
    let value = session.eval("{Key: (true, 2/3, sqrt(2))}").unwrap();
    let [(key, tuple)] = &value.entries().unwrap()[..] else {
        panic!("{value}")
    };
    assert_eq!(key.to_label(), Some(Label::text("Key")));
    let parts = tuple.items().unwrap();
    assert_eq!(parts[0].as_truth(), Some(true));
    assert_eq!(parts[1].as_rational(), Some(&Rational::new(2, 3)));
    assert_eq!(parts[2].as_rational(), None);
    assert!((parts[2].to_f64().unwrap() - std::f64::consts::SQRT_2).abs() < 1e-15);

    let result = session.eval("value of matrix([[1/3]])").unwrap();
    assert_eq!(result.kind(), "a result");
    assert!(result.fields().unwrap().contains(&"value"));
    let value = session.field(&result, "value").unwrap();
    let style = TextStyle {
        digits: Some(2),
        ..TextStyle::default()
    };
    assert_eq!(session.output(&value).text(style).unwrap(), "≈0.33\n");
}

#[test]
fn an_error_is_read_part_by_part() {
    let mut session = session_with_file("a.game", "let prize = 1\nlet é = prise\nnope");
    let problems = session.run_file("a.game").unwrap_err().problems();
    assert_eq!(problems.len(), 2);
    assert_eq!(problems[0].help.as_deref(), Some("did you mean `prize`?"));
    let place = problems[0].place.clone().unwrap();
    assert_eq!(place.source, "a.game");
    assert_eq!((place.line, place.column, place.range), (2, 9, 23..28));
}

#[test]
fn a_printer_that_fails_stops_the_script_at_its_place() {
    let mut session = Session::new();
    let script = session.script("a", "let x = 1\nx\nassert false");
    let result = session.perform(&script, &mut |_| Err(Error::wrong_call("no paper")));
    let error = result.unwrap_err();
    assert_eq!(error.exit_code(), 2);
    assert!(error.to_string().contains("a:2:1"), "{error}");
    assert!(session.run("x").is_err());
}

#[test]
fn a_script_runs_on_the_thread_that_asks_and_may_recurse_deeply_there() {
    let mut session = Session::new();
    let script = session.script(
        "",
        "let f(n) = if n == 0 then 0 else 1 + f(n - 1)\nf(50_000)",
    );
    let mut printed = Vec::new();
    let result = session.perform(&script, &mut |output| {
        printed.push((std::thread::current().id(), output.json_text()?));
        Ok(())
    });
    result.unwrap();
    assert_eq!(printed, [(std::thread::current().id(), "50000".into())]);
}

#[test]
fn a_text_is_completed_and_highlighted() {
    let mut session = Session::new();
    session
        .run("let found = equilibria of matrix([[1]])")
        .unwrap();
    for (typed, start, word) in [
        ("1 + fou", 4, "found"),
        ("len(found.equi", 10, "equilibria"),
        ("explain equilibria pu", 19, "pure"),
        ("expected prof", 9, "profile="),
        ("regret method=hed", 14, "hedge"),
    ] {
        assert_eq!(
            session.complete(typed),
            (start, vec![word.into()]),
            "{typed}"
        );
    }

    let expected = [
        (0..3, Token::Keyword),
        (8..11, Token::Builtin),
        (12..15, Token::Quoted),
        (17..18, Token::Number),
        (21..24, Token::Query),
        (25..29, Token::Comment),
    ];
    assert_eq!(
        session.highlight("let x = max(\"#\", 1); spe # é"),
        expected
    );
    assert!(session.script("", "game G {").is_unfinished());
}
