use selten::formats::csv::read;

fn rows(text: &str) -> String {
    let rows = read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    rows.iter()
        .map(|row| row.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "))
        .collect::<Vec<_>>()
        .join("; ")
}

#[test]
fn a_spreadsheet_reads_like_a_clean_file() {
    for text in [
        "1,0.5\n-3,4\n",
        "1, 0.5\n\n,\n−3, 4",
        "1;0,5\n-3;4\n",
        "sep=;\n1;0,5;;\n-3;4;;\n",
        "1\t50%\n-3\t4\n",
        "Payoffs, in euros; by row\n\nLeft,Right\n\"1\",\"1/2\"\n-3,4\n",
        ",Left,Right\nTop,1,0.5\nBottom,-3,4\n",
        "Row,Left,Right\nTop,1,0.5\nBottom,-3,4\n",
        "Row,Left,Right\nTop,1,0.5\nBottom,-3,4\nGrand total,-2,4.5\n",
        "Part,1,0.5\nTotal,-3,4\n",
        ",0,1\n0,1,0.5\n1,-3,4\n",
        ",,\n,1,0.5\n,-3,4\n",
    ] {
        assert_eq!(rows(text), "1 1/2; -3 4", "{text:?}");
    }
    assert_eq!(rows("Rain,Sun\nSun,Sun\n"), "Rain Sun; Sun Sun");
}

#[test]
fn a_doubtful_file_names_the_cause() {
    for (text, cause) in [
        ("1,2\n3\n", "1 cells"),
        ("1,2\n3,n/a\n", "n/a"),
        ("1,,2\n3,4,5\n", "empty"),
        ("\"1,234\",5\n6,7\n", "1,234"),
        ("1.234;5\n6;7,5\n", "thousands"),
        ("1,1/0\n", "zero"),
        ("\n\n", "no rows"),
    ] {
        let error = read(text).expect_err(text);
        assert!(error.message.contains(cause), "{text:?}: {error}");
    }
}
