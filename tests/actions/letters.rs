//! Formulas in letters, against the same game in numbers at random values inside and outside `valid`.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten::Session;

use crate::common::{output, refused};

const POINTS: usize = 14;

/// A game `G`, and its answer `found` in all of its parameters.
struct Trial {
    session: Session,
    letters: Vec<&'static str>,
    random: Xoshiro256PlusPlus,
    /// The arguments now.
    point: String,
}

impl Trial {
    /// `parameters` are written as `a = 1, b = 2`.
    fn new(parameters: &'static str, rules: &str, query: &str) -> Trial {
        let letters = parameters
            .split(", ")
            .filter_map(|own| own.split(' ').next());
        let letters = Vec::from_iter(letters);
        let script = format!(
            "game G({parameters}) {{\n{rules}\n}}\nlet found = {query} letters=({},)",
            letters.join(", ")
        );
        let mut session = Session::new();
        session
            .run(&script)
            .unwrap_or_else(|error| panic!("{script}\n{error}"));
        Trial {
            session,
            letters,
            random: Xoshiro256PlusPlus::seed_from_u64(script.len() as u64),
            point: String::new(),
        }
    }

    /// Each value is the game's own, or a small number. `n` counts players.
    fn draw(&mut self, parameters: &str) {
        let own = parameters
            .split(", ")
            .filter_map(|own| own.split(" = ").nth(1));
        let values = self.letters.iter().zip(own).map(|(&name, own)| match name {
            "n" => self.random.random_range(2..5).to_string(),
            _ if self.random.random_bool(0.4) => own.to_string(),
            _ => format!(
                "{}/4",
                self.random.random_range(-2..=8) * [1, 1, 5][self.random.random_range(0..3)]
            ),
        });
        self.point = values.collect_vec().join(", ");
    }

    /// An error counts as false: with these values there is no game, or no profile.
    fn holds(&mut self, test: &str) -> bool {
        self.session
            .eval(test)
            .is_ok_and(|own| own.as_truth() == Some(true))
    }

    fn text(&mut self, expression: &str) -> String {
        self.session.eval(expression).unwrap().to_string()
    }

    /// The expression, with each formula inside it applied to the point.
    fn fixed(&mut self, expression: &str) -> String {
        let value = self.session.eval(expression).unwrap();
        if let Some(entries) = value.entries() {
            let mut parts = (1..=entries.len()).map(|place| {
                let key = format!("keys({expression})[{place}]");
                format!("({key}): {}", self.fixed(&format!("{expression}[{key}]")))
            });
            return format!("{{{}}}", parts.join(", "));
        }
        match value.kind() {
            "a function" => format!("{expression}({})", self.point),
            _ => expression.into(),
        }
    }

    /// What a function of the letters prints, read back as code and applied to the point.
    fn as_printed(&mut self, function: &str) -> String {
        let mut code = String::new();
        for (own, next) in self.text(function).chars().chain([' ']).tuple_windows() {
            match own {
                '≥' => code += ">=",
                '≤' => code += "<=",
                '=' => code += "==",
                _ if own.is_ascii_digit() && next.is_alphabetic() => code += &format!("{own}*"),
                _ => code.push(own),
            }
        }
        format!("(({}) => {code})({})", self.letters.join(", "), self.point)
    }

    /// `valid` is true just where the claim holds, and wherever it says so in print. Gives whether it is.
    #[track_caller]
    fn agrees(&mut self, entry: &str, claim: &str) -> bool {
        let valid = format!("{entry}.valid");
        let is_valid = self
            .session
            .eval(&format!("{valid}({})", self.point))
            .unwrap()
            .as_truth()
            == Some(true);
        let printed = self.as_printed(&valid);
        let is_printed = self.session.eval(&printed).unwrap().as_truth() == Some(true);
        assert!(is_valid || !is_printed, "{printed}");
        assert_eq!(
            is_valid,
            self.holds(claim),
            "{claim} at {}, where {printed}",
            self.point
        );
        is_valid
    }
}

/// Every listed profile passes `verify` just where it is `valid`, and there it pays what its formulas print.
#[track_caller]
fn profiles_hold(parameters: &'static str, rules: &str, query: &str) -> usize {
    let mut trial = Trial::new(parameters, rules, query);
    let concept = if query.starts_with("spe") {
        "spe"
    } else {
        "nash"
    };
    let count: usize = trial.text("found.count").parse().unwrap();
    let mut valid = 0;
    for (_, number) in (0..POINTS).cartesian_product(1..=count) {
        trial.draw(parameters);
        let entry = format!("found.equilibria[{number}]");
        let game = format!("G({})", trial.point);
        let profile = match trial.letters.contains(&"n") {
            true => {
                let shared = trial.fixed(&format!("{entry}.strategies[P[1]]"));
                format!("{{p: {shared} for p in (info of {game}).players}}")
            }
            false => trial.fixed(&format!("{entry}.strategies")),
        };
        if trial.agrees(
            &entry,
            &format!("(verify {concept} of {game} profile={profile}).holds"),
        ) {
            let payoff = format!("{entry}.payoffs[1]");
            let paid = format!("(expected of {game} profile={profile}).payoffs[1]");
            for claimed in [trial.fixed(&payoff), trial.as_printed(&payoff)] {
                assert!(
                    trial.holds(&format!("near({claimed}, {paid}, 1e-9)")),
                    "{claimed}"
                );
            }
            valid += 1;
        }
    }
    valid
}

/// Each `?` becomes a small number, which may have a letter added.
fn with_payoffs(rules: &str, seed: u64) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut payoff = || {
        let letter = ["", "", " + a", " - b", " + a * b"][random.random_range(0..5)];
        format!("{}{letter}", random.random_range(0..5))
    };
    let mut parts = rules.split('?');
    let first = parts.next().unwrap_or_default().to_string();
    parts.fold(first, |text, part| text + &payoff() + part)
}

#[test]
fn equilibria_of_random_tables_hold_just_where_they_are_valid() {
    let rules =
        "players A, B\npayoffs {\n | L | M | R\nU | ?, ? | ?, ? | ?, ?\nD | ?, ? | ?, ? | ?, ?\n}";
    let valid = (0..8)
        .map(|seed| profiles_hold("a = 1, b = 1/2", &with_payoffs(rules, seed), "equilibria"));
    assert!(valid.sum::<usize>() > 30);
}

#[test]
fn equilibria_of_random_trees_hold_just_where_they_are_valid() {
    let rules = "players A, B
        A chooses {
          Out -> payoff ?, ?
          In -> {
            simultaneously { A chooses x in {1, 2}; B chooses y in {1, 2} }
            payoff [[(?, ?), (?, ?)], [(?, ?), (?, ?)]][x][y]
          }
        }";
    let mut valid = 0;
    for (seed, query) in (0..4).cartesian_product(["spe", "equilibria"]) {
        valid += profiles_hold("a = 1, b = 1/2", &with_payoffs(rules, seed), query);
    }
    assert!(valid > 30);
}

#[test]
fn continuous_actions_hold_just_where_they_are_valid() {
    let at_once = |payoffs: &str| {
        format!(
            "players A, B\nsimultaneously {{ A chooses x in interval(0, inf); B chooses y in interval(0, 9) }}\npayoff {payoffs}"
        )
    };
    for (parameters, payoffs) in [
        (
            "a = 8, c = 1, d = 2",
            "x * (max(0, a - x - y) - c), y * (max(0, a - x - y) - d)",
        ),
        (
            "a = 8, c = 1, d = 6",
            "x * (a - x - y - c), y * (a - x - y - d)",
        ),
        (
            "a = 4, b = 1/2, c = 1",
            "(x - c) * (a - x + b * y), (y - c) * (a - y + b * x)",
        ),
        ("v = 4, w = 2", "v * x / (x + y) - x, w * y / (x + y) - y"),
        (
            "a = 3, b = 1",
            "a * ln(1 + x + y) - x, b * ln(1 + x + y) - y",
        ),
    ] {
        assert!(profiles_hold(parameters, &at_once(payoffs), "equilibria pure") > 0);
    }
}

#[test]
fn a_family_of_any_size_holds_just_where_it_is_valid() {
    for (parameters, options, payoff) in [
        (
            "n = 2, a = 8, c = 1",
            "interval(0, inf)",
            "x[i] * (a - c * sum(x))",
        ),
        (
            "n = 3, v = 4",
            "interval(0, inf)",
            "v * x[i] / sum(x) - x[i]",
        ),
        (
            "n = 2, g = 1/2",
            "interval(0, 4)",
            "x[i] * (3 - x[i] - g * sum([x[j]^1 for j in 1..n if j != i]))",
        ),
        ("n = 3, r = 1", "interval(0, 1)", "r * mean(x) - x[i]"),
        (
            "n = 3, v = 3, c = 1",
            "{0, 1}",
            "x[i] * (v - c * sum(x)^2 / 2)",
        ),
        (
            "n = 2, v = 4, c = 1",
            "{0, 1}",
            "(if sum(x) > 0 then v else 0) - c * x[i]",
        ),
    ] {
        let rules = format!(
            "players P[1..n]\nsimultaneously {{ P[i] chooses x[i] in {options} }}\npayoff P[i] = {payoff}"
        );
        let query = if options.starts_with('{') {
            "equilibria symmetric"
        } else {
            "equilibria pure symmetric"
        };
        assert!(profiles_hold(parameters, &rules, query) > 0, "{payoff}");
    }
}

#[test]
fn a_path_is_that_of_the_game_in_numbers_just_where_it_is_valid() {
    let parameters = "a = 8, c = 1, d = 1";
    let rules = "players A, B\nA chooses x in interval(0, inf)\nB chooses y in interval(0, inf)
        payoff x * (a - x - y - c), y * (a - x - y - d)";
    let mut trial = Trial::new(parameters, rules, "spe");
    for _ in 0..POINTS {
        trial.draw(parameters);
        let path = ["x", "y"].map(|own| trial.as_printed(&format!("found.play.{own}")));
        let claim = format!(
            "(p => [p.x, p.y])((spe of G({})).play) == [{}]",
            trial.point,
            path.join(", ")
        );
        trial.agrees("found", &claim);
    }
}

#[test]
fn the_least_discount_is_that_of_the_game_in_numbers_just_where_it_is_valid() {
    let table = "players P[1..2]\npayoffs {\n | 1 | 0\n1 | R, R | S, T\n0 | T, S | 1, 1\n}";
    let family = "players P[1..n]\nsimultaneously { P[i] chooses x[i] in interval(0, 1) }\npayoff P[i] = r * mean(x) - x[i]";
    for (parameters, rules) in [("T = 5, R = 3, S = 0", table), ("n = 3, r = 2", family)] {
        let query = |game: &str| {
            format!(
                "patience of {game} profile={{p: grim(1, 0) for p in (info of {game}).players}}"
            )
        };
        let mut trial = Trial::new(parameters, rules, &query("G"));
        for _ in 0..2 * POINTS {
            trial.draw(parameters);
            let solved = query(&format!("G({})", trial.point));
            let least = trial.as_printed("found.spe");
            let claim = format!(
                "(own => own.spe_ranges == [({least}, 1)] and own.nash == {least})({solved})"
            );
            let valid = format!("found.valid({})", trial.point);
            assert!(!trial.holds(&valid) || trial.holds(&claim), "{claim}");
        }
    }
}

#[test]
fn an_auction_has_the_numbers_of_its_formulas() {
    for (parameters, values, terms, word, fields) in [
        (
            "n = 2, l = 1, h = 3, r = 2",
            "uniform(l, h)",
            "first_price reserve=r",
            "bid",
            &["bid(5/2)"][..],
        ),
        (
            "n = 2, l = 1, h = 3, r = 2",
            "uniform(l, h)",
            "second_price reserve=r",
            "revenue",
            &["revenue", "efficiency"],
        ),
        (
            "n = 2, k = 2",
            "power(k)",
            "all_pay",
            "payment",
            &["payment(3/4)", "win(3/4)"],
        ),
        (
            "n = 2, k = 2",
            "power(k)",
            "first_price",
            "reserve",
            &["reserve", "revenue"],
        ),
        (
            "n = 2, e = 1/2",
            "uniform(1, 2)",
            "first_price utility=x => x^e",
            "revenue",
            &["revenue"],
        ),
    ] {
        let rules = format!("players P[1..n]\ntypes P[i] ~ {values}\nauction {terms}");
        let mut trial = Trial::new(parameters, &rules, &format!("auction {word}"));
        let mut compared = 0;
        for (_, field) in (0..POINTS).cartesian_product(fields) {
            trial.draw(parameters);
            let number = format!("(auction {word} of G({})).{field}", trial.point);
            if trial.holds(&format!("found.valid({})", trial.point))
                && trial.session.eval(&number).is_ok()
            {
                let claimed = trial.fixed(&format!("found.{field}"));
                assert!(
                    trial.holds(&format!("near({claimed}, {number}, 1e-6)")),
                    "{claimed}, {terms}"
                );
                compared += 1;
            }
        }
        assert!(compared > 0, "{terms}");
    }
}

#[test]
fn formulas_are_printed_in_factors() {
    let printed = output(
        "game G(a = 10, b = 2, d = 1) {
           players A, B
           simultaneously { A chooses p in interval(0, inf); B chooses q in interval(0, inf) }
           payoff p * (a - b * p + d * q), q * (1 - b * q + d * p)
         }
         (equilibria letters=(a, b, d)).play.p",
    );
    assert!(
        printed.contains("(2a*b + d)/((2b - d)*(2b + d))"),
        "{printed}"
    );
}

#[test]
fn a_slip_in_the_letters_is_refused_where_it_stands() {
    let game = |payoff: &str, query: &str| {
        format!(
            "game G(n = 2, a = 3, name = \"x\") {{\n  players P[1..n]\n  simultaneously {{ P[i] chooses x[i] in {{0, 1}} }}\n  payoff P[i] = {payoff}\n}}\n{query}"
        )
    };
    let plain = "x[i] * (a - sum(x))";
    refused(
        &game(plain, "equilibria letters=(a, b)"),
        6,
        &["no parameter b"],
    );
    refused(&game(plain, "equilibria letters=(a, a)"), 6, &["twice"]);
    refused(
        &game(plain, "equilibria letters=name"),
        6,
        &["exact fraction"],
    );
    refused(&game(plain, "equilibria letters=n"), 6, &["symmetric"]);
    refused(
        &game("x[i] * floor(a)", "equilibria letters=a"),
        4,
        &["no formula in a"],
    );
    refused(
        &game("product(x)", "equilibria symmetric letters=n"),
        4,
        &["number of players", "sum"],
    );
}
