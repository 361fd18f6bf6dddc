//! The lanes' trigonometry against the standard library's.

use ctrnn_core::Scalar;

fn check<T: Scalar>(largest: f64) {
    let epsilon = T::epsilon().as_f64();
    for index in -40_000..=40_000 {
        let share = f64::from(index) / 40_000.0;
        for angle in [7.0 * share, largest * share.powi(3)].map(T::from_f64) {
            let ((sine, cosine), truth) = (angle.sine_cosine(), angle.as_f64().sin_cos());
            assert!((sine.as_f64() - truth.0).abs() < 2.0 * epsilon, "{angle}");
            assert!((cosine.as_f64() - truth.1).abs() < 2.0 * epsilon, "{angle}");

            let size = T::from_f64((30.0 * share).exp());
            let (y, x) = (sine * size, cosine * size);
            let truth = y.as_f64().atan2(x.as_f64());
            assert!(
                (y.arctangent(x).as_f64() - truth).abs() <= 4.0 * epsilon * truth.abs().min(1.0),
                "{angle}"
            );
        }
    }
    let (sine, cosine) = T::max_value().sine_cosine();
    assert!(((sine * sine + cosine * cosine).as_f64() - 1.0).abs() < 1e-6);
    assert!(T::zero().arctangent(T::zero()).is_zero() && T::infinity().sine_cosine().0.is_nan());
    assert!(T::nan().arctangent(T::one()).is_nan() && T::one().arctangent(T::nan()).is_nan());
}

#[test]
fn sines_cosines_and_arctangents_keep_their_bounds() {
    check::<f32>(5e3);
    check::<f64>(1e7);
}
