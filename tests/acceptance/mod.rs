//! The scripts that fix the language. Their values were computed independently of Selten.

macro_rules! scripts {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/acceptance/", stringify!($name), ".game");
            selten::Session::new().run_file(path).unwrap_or_else(|error| panic!("{error}"));
        }
    )*};
}

scripts! {
    auctions bayesian congestion continuous correlated dominance learning lotteries parameters poker refinements repeated
    signalling spence stochastic strategic trees
}
