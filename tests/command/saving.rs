//! `save` keeps what the command line has changed.

use crate::command::Folder;

#[test]
fn saved_game_is_the_same() {
    let shadow = "import \"prices.game\"\nlet c = 5\ngame G { players P; P chooses { U -> payoff c; D -> payoff price(8) } }";
    let folder = Folder::new()
        .with("prices.game", "let c = 1\nlet price(q) = 12 - q - c")
        .with("shadow.game", shadow);
    folder.prints(&["shadow.game", "-e", "save file=\"saved.game\""]);
    assert_eq!(
        folder.prints(&["saved.game", "-e", "(spe).payoffs == [(5,)]"]),
        "true\n"
    );
}

#[test]
fn a_setting_is_saved_wherever_it_applies() {
    let sale = "let (low, top) = (0, 1)
        let shared = uniform(low, top)
        game S(values = shared, n = 2, m = n) { players B[1..m]; types B[i] ~ values; auction first_price }";
    let choice = "let pay = x => x
        game G(menu = {Left, Right}, best = Left) { players P; P chooses x in menu; payoff pay(if x == best then 2 else 1) }";
    let folder = Folder::new()
        .with("sale.game", sale)
        .with("choice.game", choice);
    for (file, setting, query, answer) in [
        (
            "sale.game",
            "values=power(2)",
            "(auction revenue).revenue",
            "8/15",
        ),
        (
            "sale.game",
            "shared=power(2)",
            "(auction revenue).revenue",
            "8/15",
        ),
        ("sale.game", "top=3", "(auction revenue).revenue", "1"),
        (
            "sale.game",
            "m=n + 1 # one more",
            "(auction revenue).revenue",
            "1/2",
        ),
        (
            "choice.game",
            "pay=x => 10 * x",
            "(spe).payoffs[1][1]",
            "20",
        ),
        (
            "choice.game",
            "menu=[Up, Right]",
            "(spe).payoffs[1][1]",
            "1",
        ),
        ("choice.game", "best=value", "(spe).payoffs[1][1]", "1"),
    ] {
        folder.prints(&[file, "--set", setting, "-e", "save file=\"saved.game\""]);
        assert_eq!(
            folder.prints(&["saved.game", "-e", query]).trim(),
            answer,
            "{}",
            folder.read("saved.game")
        );
    }
}
