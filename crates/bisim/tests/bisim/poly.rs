//! Polynomial arithmetic against the arithmetic of its values.

use approx::assert_relative_eq;
use bisim::poly::{Monomial, Polynomial};
use proptest::prelude::*;

/// Small integers, so that every identity is exact in floating point.
fn polynomial() -> impl Strategy<Value = Polynomial> {
    let term = (prop::collection::vec(0..3u32, 0..4), -4..=4)
        .prop_map(|(exponents, c)| (Monomial::from(exponents), f64::from(c)));
    prop::collection::vec(term, 0..5).prop_map(Polynomial::from_iter)
}

const POINT: [f64; 3] = [0.5, -1.0, 1.5];

proptest! {
    #[test]
    fn operators_act_on_values(p in polynomial(), q in polynomial()) {
        let (a, b) = (p.evaluate(&POINT), q.evaluate(&POINT));
        let combined = 3.0 - (&p + &q) * (&p - 2.0) / 4.0 - q.pow(3) * 2.0 + (1.0 + -&p);
        let expected = 3.0 - (a + b) * (a - 2.0) / 4.0 - b * b * b * 2.0 + (1.0 - a);
        assert_relative_eq!(combined.evaluate(&POINT), expected, max_relative = 1e-12);
    }

    #[test]
    fn derivatives_obey_the_product_rule(p in polynomial(), q in polynomial(), k in 0..4usize) {
        prop_assert_eq!((&p * &q).derivative(k), p.derivative(k) * &q + &p * q.derivative(k));
    }

    #[test]
    fn substitution_composes(p in polynomial(), q in polynomial(), r in polynomial()) {
        let inner = [q.evaluate(&POINT), r.evaluate(&POINT), POINT[2]];
        let composed = p.substitute(&[q, r]).evaluate(&POINT);
        assert_relative_eq!(composed, p.evaluate(&inner), epsilon = 1e-6, max_relative = 1e-9);
    }

    #[test]
    fn json_keeps_every_term(p in polynomial()) {
        let p = p / 3.0;
        let read: Polynomial = serde_json::from_str(&serde_json::to_string(&p).unwrap()).unwrap();
        prop_assert_eq!(read, p);
    }
}

#[test]
fn long_products_collect_and_cancel_their_terms() {
    let [x, y, z] = &Polynomial::variables();
    let (p, q) = (x + y + z + 1.0, x + y - z - 1.0);
    let term_by_term = (0..6).fold(Polynomial::constant(1.0), |product, _| product * &p * &q);
    assert_eq!(p.pow(6) * q.pow(6), term_by_term);
}

#[test]
fn a_rotation_conserves_the_radius() {
    let [x, y] = &Polynomial::variables();
    assert_eq!((x * x + y * y).derivative_along(&[-y, x.clone()]).to_string(), "0");
    assert_eq!((2.5 * x * y.pow(2) - x - 1.0).to_string(), "-1 - x0 + 2.5*x0*x1^2");
}

#[test]
fn monomials_are_as_many_as_the_binomial_says() {
    assert_eq!((Monomial::up_to(&[0, 2, 5], 4).len(), Monomial::count(3, 4)), (35, 35.0));
    assert_eq!(Monomial::count(usize::MAX, u32::MAX), f64::INFINITY);
    assert_eq!(Monomial::up_to(&[], u32::MAX), [Monomial::ONE]);
}

#[test]
fn monomials_act_as_their_lists_of_exponents() {
    let lists: Vec<Vec<u32>> = (0..81).map(|k| vec![k % 3, k / 3 % 3, k / 9 % 3, k / 27]).collect();
    let degree = |list: &[u32]| list.iter().sum::<u32>();
    for (a, b) in lists.iter().flat_map(|a| lists.iter().map(move |b| (a, b))) {
        let (m, n) = (Monomial::from(a.clone()), Monomial::from(b.clone()));
        assert_eq!(m.cmp(&n), degree(a).cmp(&degree(b)).then(b.cmp(a)));
        let sums: Vec<_> = a.iter().zip(b).map(|(x, y)| x + y).collect();
        assert_eq!(m.times(&n), Monomial::from(sums));
        assert!(a.starts_with(&m.exponents()) && degree(&m.exponents()) == degree(a));
    }
}
