use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn number(text: &str) -> Rational {
    text.parse().unwrap()
}

#[test]
fn reads_every_spelling_exactly() {
    assert_eq!(size_of::<Rational>(), 16);
    for (text, value) in [
        ("0.1", "1/10"),
        ("-.80", "-4/5"),
        ("1e-6", "1/1000000"),
        ("10_000", "10000"),
        ("−6/4", "-3/2"),
    ] {
        assert_eq!(number(text).to_string(), value);
    }
    assert_eq!(
        number("1.5E30"),
        Rational::from(15) * Rational::from(10).pow(29)
    );
    assert_eq!(
        "1/0".parse::<Rational>(),
        Err(ParseNumberError::ZeroDenominator)
    );
    assert_eq!(
        "1e999999999999".parse::<Rational>(),
        Err(ParseNumberError::TooLong)
    );
    for text in ["", ".", "1e", "--1", "1.2.3", "nan"] {
        assert_eq!(
            text.parse::<Rational>(),
            Err(ParseNumberError::Malformed),
            "{text}"
        );
    }
}

#[test]
fn roots_and_rounding() {
    assert_eq!(number("-8/27").root(3), Some(number("-2/3")));
    assert_eq!(number("2").root(2), None);
    assert_eq!(number("-7/2").floor(), number("-4"));
    assert_eq!((number("-1e30") - number("1/2")).ceil(), number("-1e30"));
    assert_eq!(number("-2/3").to_decimal(3), "-0.667");
    assert_eq!(number("1e400").to_f64(), f64::INFINITY);
    assert_eq!(number("1e-300").to_f64(), 1e-300);
}

fn edgy() -> impl Strategy<Value = Integer> {
    let edges = prop::sample::select(vec![i64::MIN, i64::MIN + 1, i64::MAX]);
    prop_oneof![
        (-9..9).prop_map(Integer::from),
        edges.prop_map(Integer::from),
        any::<i128>().prop_map(Integer::from)
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn small_values_compute_as_big_ones_do(a in edgy(), b in edgy(), c in edgy(), d in edgy()) {
        prop_assume!(!b.is_zero() && !c.is_zero() && !d.is_zero());
        let x = Rational::new(a.clone(), b.clone());
        let y = Rational::new(c.clone(), d.clone());
        let big_x = BigRational::new(a, b);
        let big_y = BigRational::new(c, d);
        prop_assert_eq!(&x + &y, Rational::from(&big_x + &big_y));
        prop_assert_eq!(&x - &y, Rational::from(&big_x - &big_y));
        prop_assert_eq!(&x * &y, Rational::from(&big_x * &big_y));
        prop_assert_eq!(&x / &y, Rational::from(&big_x / &big_y));
        prop_assert_eq!(x.cmp(&y), big_x.cmp(&big_y));
    }

    #[test]
    fn floats_survive_the_round_trip(x in prop::num::f64::NORMAL) {
        prop_assert_eq!(Rational::from_f64(x).unwrap().to_f64(), x);
    }
}
