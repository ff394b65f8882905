//! Labels in any script leave pdfLaTeX nothing that it cannot compile.

use crate::presenting::run;

fn drawn(label: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    run(
        folder.path(),
        &format!(
            "game G {{ players A, B; payoffs {{ | L; \"{label}\" | 1, 2 }} }}\ndraw file=\"g.tex\""
        ),
    )
    .unwrap();
    std::fs::read_to_string(folder.path().join("g.tex")).unwrap()
}

#[test]
fn the_whole_greek_alphabet_is_written_in_ascii() {
    let letters = ('Ά'..='ώ').filter(|letter| letter.is_alphabetic());
    assert!(drawn(&letters.collect::<String>()).is_ascii());
}

#[test]
fn accents_signs_and_indexes_keep_their_meaning() {
    for (label, latex) in [
        ("Ναί", r"${\mathrm{N}}$${\alpha}$${\acute{\iota}}$"),
        (
            "θ\u{302} ≻ x₁",
            r"${\hat{\theta}}$ ${\succ}$ x\textsubscript{1}",
        ),
        ("Cafe\u{301} Łódź", "Café Łódź"),
        ("ș ǎ ⅓", r"\v{a} 1/3"),
        ("中", r"\seltenglyph{中}{4E2D}"),
    ] {
        let document = drawn(label);
        assert!(document.contains(latex), "{document}");
        assert_eq!(
            document.contains(r"\seltenglyph{"),
            document.contains(r"\def\seltenglyph")
        );
    }
}
