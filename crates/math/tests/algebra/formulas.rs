use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_math::polynomial::{Formula, Monomial, Multivariate, factors, integer};
use selten_math::{Error, Integer, Rational};

fn number(text: &str) -> Formula {
    Formula::constant(text.parse().unwrap())
}

fn random_multivariate(random: &mut Xoshiro256PlusPlus) -> Multivariate {
    let term = |_| {
        let monomial = (0..3).fold(Monomial::default(), |m, k| {
            m.times(&Monomial::power(k, random.random_range(0..3)))
        });
        (
            monomial,
            Rational::new(
                random.random_range(1..9) * [1, -1][random.random_range(0..2)],
                3,
            ),
        )
    };
    Multivariate::new((0..3).map(term).collect())
}

#[test]
fn formulas_print_as_in_a_textbook() {
    let v = &Formula::variable(0);
    assert_eq!((v * number("2/3")).text(&["v"]), "2v/3");
    assert_eq!(
        ((v * v + number("1/4")) / (v + v)).text(&["v"]),
        "(v^2 + 1/4)/(2v)"
    );
    assert_eq!((number("4") / v).text(&["harm"]), "4/harm");
    assert_eq!((number("4") - v / number("3")).text(&["c"]), "4 - c/3");
    assert_eq!(
        (number("1/2") / (number("1") - v)).text(&["d"]),
        "1/(2 - 2d)"
    );
    assert_eq!(
        (v * Formula::variable(1) * number("-2")).text(&["cost", "q"]),
        "-2*cost*q"
    );
    assert_eq!((v - v).text(&["v"]), "0");
}

#[test]
fn arithmetic_on_formulas_agrees_with_arithmetic_on_their_values() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let point = [
        Rational::new(101, 7),
        Rational::new(-13, 53),
        Rational::new(19, 11),
    ];
    for _ in 0..40 {
        let [a, b, c, d] = [(); 4].map(|()| random_multivariate(&mut random));
        let f = Formula::new(&a, &b);
        let g = Formula::new(&c, &d);
        let x = a.at(&point) / b.at(&point);
        let y = c.at(&point) / d.at(&point);
        assert_eq!((&f + &g).at(&point), Some(&x + &y));
        assert_eq!((&f / &g).at(&point), Some(&x / &y));
        assert_eq!(f.pow(-2).unwrap().at(&point), Some(x.pow(-2)));
        assert_eq!(&f + &g - &g, f);
        assert_eq!(Formula::new(&(&a * &c), &(&b * &c)), f);
        let inner = Formula::variable(1) / (Formula::variable(2) + number("1"));
        let moved = [
            inner.at(&point).unwrap(),
            point[1].clone(),
            point[2].clone(),
        ];
        assert_eq!(f.substitute(0, &inner).unwrap().at(&point), f.at(&moved));
    }
}

#[test]
fn a_formula_that_would_blow_up_is_refused() {
    let sum = (0..50).fold(number("1"), |sum, k| sum + Formula::variable(k));
    assert!(matches!(sum.pow(10), Err(Error::Limit(_))));
    assert!(matches!(
        Formula::variable(0).pow(i64::MAX),
        Err(Error::Limit(_))
    ));
    assert!(matches!(number("0").pow(-1), Err(Error::Invalid(_))));
}

#[test]
fn a_product_of_irreducible_polynomials_is_taken_apart() {
    let parts: [&[i64]; 5] = [
        &[0, 1],
        &[-7, 3],
        &[1, 0, -10, 0, 1],
        &[-1, -1, 0, 0, 0, 5],
        &[1_000_000_007, 1, 1],
    ];
    let mut parts = parts
        .map(|part| part.iter().map(|&c| Integer::from(c)).collect::<Vec<_>>())
        .to_vec();
    let mut found = factors(&parts.iter().fold(vec![Integer::ONE], |product, part| {
        integer::multiply(&product, part)
    }));
    found.sort();
    parts.sort();
    assert_eq!(found, parts);
}

#[test]
fn a_polynomial_of_high_degree_has_the_value_of_its_factors() {
    let [x, y] = [0, 2].map(Multivariate::variable);
    let base =
        &(&x * &Multivariate::constant(Rational::new(2, 3))) + &(&(&x * &y) - &Multivariate::one());
    let power = (1..9).fold(base.clone(), |power, _| &power * &base);
    for point in [
        [(1, 7), (1, 11), (-5, 6)],
        [(0, 1), (1, 2), (3, 1)],
        [(3, 2), (1, 1), (0, 1)],
    ] {
        let point = point.map(|(top, bottom)| Rational::new(top, bottom));
        assert_eq!(power.at(&point), base.at(&point).pow(9));
    }
}

#[test]
fn a_product_is_factored_into_the_factors_of_its_parts() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(11);
    let count = |own: &Multivariate| -> usize {
        own.factorization().powers.iter().map(|power| power.1).sum()
    };
    for _ in 0..40 {
        let parts = [(); 2].map(|()| random_multivariate(&mut random));
        let product = &parts[0] * &parts[1];
        let found = product.factorization();
        let powers = found
            .powers
            .iter()
            .map(|(factor, exponent)| factor.pow(*exponent));
        assert_eq!(
            powers.fold(Multivariate::from(found.scale.clone()), |all, own| all
                * own),
            product
        );
        assert_eq!(count(&product), count(&parts[0]) + count(&parts[1]));
    }
}
