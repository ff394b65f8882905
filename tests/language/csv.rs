//! CSV files as people save them.

use itertools::Itertools;
use selten::{Error, Value};

use crate::common::session_with_file;

/// The arguments that words such as `header no_labels` stand for.
fn arguments(words: &str) -> String {
    let mut text = String::from("\"a.csv\"");
    for word in words.split_whitespace() {
        text += &match word {
            "records" | "bimatrix" => continue,
            "matrix" => ", zero_sum = true".into(),
            "point" => ", decimal = \".\"".into(),
            "comma" => ", decimal = \",\"".into(),
            _ if let Some(option) = word.strip_prefix("no_") => format!(", {option} = false"),
            option => format!(", {option} = true"),
        };
    }
    text
}

/// What the words ask for: `records`, a `bimatrix`, a `matrix`, or else rows.
fn read(text: &str, words: &str) -> Result<String, Error> {
    let mut session = session_with_file("a.csv", text);
    let arguments = arguments(words);
    if words.contains("records") {
        return Ok(records_text(
            &session.eval(&format!("records({arguments})"))?,
        ));
    }
    if words.contains("matrix") {
        let game = session.eval(&format!("table({arguments})"))?;
        let table = session.table(&game)?;
        let actions = (0..2)
            .map(|player| table.actions(player).iter().join(" "))
            .join("; ");
        return Ok(format!(
            "{actions}: {:?} {:?}",
            table.payoffs(0),
            table.payoffs(1)
        ));
    }
    let rows = session
        .eval(&format!("load({arguments})"))?
        .items()
        .unwrap();
    Ok(rows
        .iter()
        .map(|row| row.items().unwrap().iter().join(" "))
        .join("; "))
}

/// The names of the columns, and then the rows.
fn records_text(records: &Value) -> String {
    let mut names = String::new();
    let mut rows = Vec::new();
    for record in records.items().unwrap() {
        let entries = record.entries().unwrap();
        names = entries.iter().map(|(name, _)| name).join(" ");
        rows.push(entries.iter().map(|(_, cell)| cell).join(" "));
    }
    format!("{names}: {}", rows.join("; "))
}

#[track_caller]
fn reads(text: &str, words: &str, expected: &str) {
    assert_eq!(read(text, words).unwrap(), expected, "{text:?}");
}

#[track_caller]
fn is_refused(text: &str, words: &str, causes: &[&str]) {
    let problem = read(text, words).expect_err(text).problems().remove(0);
    assert_eq!(problem.place.unwrap().source, "a.csv");
    let said = format!("{} {}", problem.message, problem.help.unwrap_or_default());
    for cause in causes {
        assert!(said.contains(cause), "{text:?}: {said}");
    }
}

#[test]
fn a_spreadsheet_reads_like_a_clean_file() {
    for text in [
        "1,0.5\n-3,4\n",
        "1, 0.5\n\n,\n−3, 4",
        "1;0,5\n-3;4\n",
        "sep=;\n1;0,5;;\n–3;4;;\n",
        "1\t50%\n-3\t4\n",
        "Payoffs, in euros; by row\n\nLeft,Right\n\"1\",\"1/2\"\n-3,4\n",
        "Table 1,,\n,Column player,\n,Left,Right\nTop,1,0.5\nBottom,-3,4\n,,\nSource: a book,,\n",
        "Left,Right\n\n1,0.5\n\n-3,4\n",
        "Row,Left,Right\nTop,1,0.5\nBottom,-3,4\n",
        "Left,Right\nTop,1,0.5\nBottom,-3,4\n",
        "Day,Left,Right\n2021-01-31,1,0.5\n2021-02-01,-3,4\n",
        "Row,Left,Right\nTop,1,0.5\nBottom,-3,4\nGrand total,-2,4.5\n",
        ",Sum,Left,Right,Mean\nAverage,1,-1,2.3,\nTop,1.5,1,0.5,0.75\nBottom,1,-3,4,0.5\n",
        "Row,Left,Right,Total payoff\nTop,1,0.5,1.5\nTotal war,-3,4,1\n",
        ",0,1\n0,1,0.5\n1,-3,4\n",
        ",10,20\nLow,1,0.5\nHigh,-3,4\n",
        ",,\n,1,0.5\n,-3,4\n",
    ] {
        reads(text, "", "1 1/2; -3 4");
    }
    reads("Rain,Sun\nSun,Sun\n", "", "Rain Sun; Sun Sun");
    reads(
        "-.5,-0.25,999999999999999999,1234567890123456789.5,007\n",
        "",
        "-1/2 -1/4 999999999999999999 2469135780246913579/2 7",
    );
    reads("loss\n1\n2\n3\n", "", "1; 2; 3");
    reads("1,2,3\n2,5,6\n", "", "1 2 3; 2 5 6");
}

#[test]
fn a_doubt_names_the_option_that_settles_it() {
    for (text, option, if_true, if_false) in [
        ("Price,10,20\nLow,3,-1\n", "header", "3 -1", "10 20; 3 -1"),
        ("0,1,2\n5,6,7\n", "header", "5 6 7", "0 1 2; 5 6 7"),
        (
            "Ann,Bob\nRock,Paper\n",
            "header",
            "Rock Paper",
            "Ann Bob; Rock Paper",
        ),
        (
            "Year,A\n2021,5\n2022,7\n2023,5\n",
            "labels",
            "5; 7; 5",
            "2021 5; 2022 7; 2023 5",
        ),
        ("kind,pay\nLow,1\nLow,2\n", "labels", "1; 2", "Low 1; Low 2"),
        (
            "name,choice,pay\nAnn,C,1\nBob,D,2\n",
            "labels",
            "C 1; D 2",
            "Ann C 1; Bob D 2",
        ),
        (",Nice,Mean\nT,3,0\n", "totals", "3", "3 0"),
        ("Row,L\nT,1\nB,2\nTotal,4\n", "totals", "1; 2", "1; 2; 4"),
    ] {
        is_refused(
            text,
            "",
            &[&format!("{option} = true"), &format!("{option} = false")],
        );
        reads(text, option, if_true);
        reads(text, &format!("no_{option}"), if_false);
    }
    is_refused("Bid,10,20\n10,1,2\n20,3,4\n", "header", &["labels = true"]);
    is_refused("1.234;5\n6;7,5\n", "", &["1.234", "decimal"]);
    reads("1.234;5\n6;7,5\n", "comma", "1234 5; 6 15/2");
    reads("A,B\n\"1,200.5\",\"-2 500\"\n", "point", "2401/2 -2500");
    is_refused("\tL\tR\nT\t3,3\t0,5\n", "", &["table", "decimal"]);
    reads("\tL\tR\nT\t3,3\t0,5\n", "comma", "33/10 1/2");
}

#[test]
fn no_cell_that_looks_like_data_is_dropped() {
    for (text, cause) in [
        ("1,2\n3\n", "1 cell"),
        ("1,2\n3,n/a\n", "n/a"),
        ("NA,NA\n3,4\n", "NA"),
        ("A,B\n-,2\n3,4\n", "`-`"),
        ("A,B\n$1,2\n$3,4\n", "$1"),
        ("A,B\n(1),(2)\n3,4\n", "(1)"),
        ("A,B\n5 kg,6 kg\n3,4\n", "5 kg"),
        ("1,,2\n3,4,5\n", "empty"),
        (",2,3\n4,5,6\n9,8,7\n", "empty"),
        (",L,R\nT,,\nB,1,2\n", "empty"),
        (",L,R\nT,x,y\nB,1,2\n", "`x`"),
        (",L,R\nT,1,2\nB\n", "1 cell"),
        ("\"1,234\",5\n6,7\n", "1,234"),
        ("1.5e+00 2.5e+00\n3.5e+00 4.5e+00\n", "separated"),
        ("A,B\n1,\"x\n2,y\n", "never closed"),
        ("1,1/0\n", "zero"),
        ("\n\n", "no rows"),
    ] {
        is_refused(text, "", &[cause]);
    }
    is_refused("A\n\"1,20\"\n", "point", &["1,20"]);
}

#[test]
fn records_keep_every_column() {
    reads(
        "Lab 3\nround,kind,Total,note\n1,Low,5,\n2,Low,NA,late\n3,High,7,\n",
        "records",
        "round kind Total note: 1 Low 5 ; 2 Low NA late; 3 High 7 ",
    );
    reads("Ann,Bob\nRock,Paper\n", "records", "Ann Bob: Rock Paper");
    reads(
        "kind,pay\nLow,1\nHigh,2\nTotal,3\n",
        "records",
        "kind pay: Low 1; High 2",
    );
    reads("kind,10\nLow,1\n", "records header", "kind 10: Low 1");
    is_refused("Low,1\nHigh,2\n", "records", &["header"]);
    is_refused("1,2\n3,4\n", "records", &["header"]);
    is_refused("kind,pay\n,EUR\nLow,1\n", "records", &["units"]);
    is_refused(
        "kind,pay\nLow,1\nkind,pay\nHigh,2\n",
        "records",
        &["repeats the header"],
    );
    reads(
        "kind,pay\nLow,NA\nHigh,2\n",
        "records",
        "kind pay: Low NA; High 2",
    );
    is_refused("a,a\n1,2\n", "records", &["two columns"]);
    is_refused("a\n\"1,200\"\n300\n", "records", &["1,200"]);
}

#[test]
fn a_table_is_a_game() {
    for text in [
        ",L,R\nT,\"3,1/2\",\"0, -5\"\n",
        "Ann \\ Bob\tL\tR\nT\t3,0.5\t(0, –5)\n",
        ";L;R\nT;3, 0,5;0,-5\n",
        "\tL\tR\tTotal\nT\t3; 0,5\t0; -5\t3; -4,5\n",
    ] {
        reads(text, "bimatrix", "T; L R: [3, 0] [1/2, -5]");
    }
    reads(
        "Bid;0;1;2\n7;1,2;3,4;5,6\n",
        "bimatrix",
        "7; 0 1 2: [1, 3, 5] [2, 4, 6]",
    );
    reads("1,2;3,4\n", "bimatrix", "1; 1 2: [1, 3] [2, 4]");
    reads(
        ",10,20\nLow,3,-1\n",
        "matrix",
        "Low; 10 20: [3, -1] [-3, 1]",
    );
    reads("3,-1\n", "matrix", "1; 1 2: [3, -1] [-3, 1]");
    is_refused(",L\nT,3\n", "bimatrix", &["zero_sum"]);
    is_refused(",L\nT,\"3,1\"\n", "matrix", &["3,1", "zero_sum"]);
    is_refused(";L;R\nT;3,1;4\n", "bimatrix", &["`4`", "pair"]);
    is_refused(",L\nT,1\nT,2\n", "matrix", &["two rows"]);
    is_refused("Bid,L\n10,1\n20,2\n", "matrix", &["labels"]);
}
