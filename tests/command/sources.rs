//! A text is kept as long as something can point at it, and no longer.

use std::sync::Arc;

use selten::Session;

#[test]
fn a_text_goes_with_the_last_thing_that_came_from_it() {
    let mut session = Session::new();
    let mut perform = |text: &str| {
        let source = session.context.sources.add("<line>", None, text.into());
        let error = session.perform(&source, &mut |_, _| Ok(())).err();
        (Arc::downgrade(&source), error)
    };
    assert!(
        perform("[x => x, (value of matrix([[1]]))]")
            .0
            .upgrade()
            .is_none()
    );

    let (definition, _) = perform("let inverse = x => 1 / x");
    let (call, error) = perform("inverse(0)");
    perform("let inverse = 0");
    assert!(call.upgrade().is_none() && error.as_ref().unwrap().to_string().contains("x => 1 / x"));
    drop(error);
    assert!(definition.upgrade().is_none());
}

#[test]
fn a_loaded_file_is_let_go_even_if_it_is_wrong() {
    let folder = crate::command::Folder::new()
        .with("good.csv", "1,2\n")
        .with("bad.csv", "1,2\n3\n");
    let mut session = Session::new();
    for (file, is_good) in [("good.csv", true), ("bad.csv", false)] {
        let loaded = session.run(&format!(
            "let rows = load({:?})",
            folder.0.path().join(file)
        ));
        assert_eq!(loaded.is_ok(), is_good);
        assert!(
            loaded
                .err()
                .is_none_or(|error| error.to_string().contains("bad.csv:2:1"))
        );
        // The one text that is left is that of the `let` which did not fail.
        assert_eq!(session.context.sources.count(), 1);
    }
}
