use ctrnn_core::{Activation, sigmoid};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::textbook::{ACTIVATIONS, phi, ulp_from_logistic};

#[test]
fn nan_stays_nan_and_huge_arguments_saturate() {
    for activation in ACTIVATIONS {
        assert!(activation.apply(f64::NAN).is_nan() && activation.cast().apply(f32::NAN).is_nan());
        for x in [1e6, -1e6, 1e30, -1e30, f64::INFINITY, f64::NEG_INFINITY] {
            assert_eq!(activation.apply(x), phi(activation, x), "{activation} at {x}");
            assert_eq!(
                activation.cast().apply(x as f32),
                phi(activation, x) as f32,
                "{activation} at {x}"
            );
        }
    }
}

#[test]
fn sigmoid_is_within_3_ulp_in_f32() {
    let magnitudes = (1e-9_f32.to_bits()..87.3_f32.to_bits()).step_by(29).map(f32::from_bits);
    for x in magnitudes.flat_map(|x| [x, -x]) {
        let truth = phi(Activation::Logistic, x.into());
        let ulp = f64::from((truth as f32).next_up() - truth as f32);
        assert!((f64::from(sigmoid(x)) - truth).abs() <= 3.0 * ulp, "at {x}");
    }
}

#[test]
fn sigmoid_is_within_3_ulp_in_f64() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for reach in [0.5, 3.0, 40.0, 708.0] {
        for _ in 0..200_000 {
            let x: f64 = random.random_range(-reach..reach);
            assert!(ulp_from_logistic(sigmoid(x), x.into()) <= 3.0, "at {x}");
        }
    }
}

#[test]
fn tanh_keeps_its_digits_near_zero() {
    for x in
        (-3000..130).map(|exponent| 10f64.powf(f64::from(exponent) / 100.0)).flat_map(|x| [x, -x])
    {
        assert!((Activation::Tanh.apply(x) / x.tanh() - 1.0).abs() < 4.0 * f64::EPSILON, "at {x}");
        let single = f64::from(Activation::Tanh.apply(x as f32));
        assert!(
            (single / f64::from(x as f32).tanh() - 1.0).abs() < 4.0 * f64::from(f32::EPSILON),
            "at {x}"
        );
    }
}

/// A cross-check of the bound that `docs/deviations.md` derives, at 260,000 arguments of every size.
#[test]
fn f32_activations_are_within_8_unit_roundoffs() {
    for activation in ACTIVATIONS {
        let [a, b, _] = activation.as_sigmoid().unwrap_or([1.0, 0.0, 1.0]);
        let bound = 8.0 * (a.abs() + b.abs()) * f64::from(f32::EPSILON) / 2.0;
        for x in (0..=u32::MAX).step_by(16_411).map(f32::from_bits).filter(|x| x.is_finite()) {
            let error = f64::from(activation.cast().apply(x)) - phi(activation, x.into());
            assert!(error.abs() <= bound, "{activation} at {x}");
        }
    }
}
