//! Input signals whose steps cause the largest errors in an interpreter.
//!
//! The relays cannot lead a step, so its error falls only as 1/ratio. To first order in 1/ratio, no
//! signal within the ranges causes more than a step between the worst pair of opposite corners.

use ctrnn_core::{Inputs, Network};
use ndarray::{Array1, Array2};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::compiler::least_tau;
use crate::layout::Span;
use crate::{Error, Interpreter};

/// For an input that was compiled without a range, and so has only fixed weights.
const DEFAULT_RANGE: Span = Span(-1.0, 1.0);
const SQUARE_WAVE_COUNT: usize = 6;
const RANDOM_SIGNAL_COUNT: usize = 2;
const MAX_STEPS_PER_SIGNAL: usize = 12;
const CORNER_SEARCH_STARTS: usize = 32;
const CORNER_SEARCH_ITERATIONS: usize = 8;

/// Square waves between the worst corners, whose periods span the target's time constants, and then
/// sequences of random corners. There are none if the target has no inputs.
pub(super) fn build_step_signals(
    interpreter: &Interpreter,
    target: &Network,
    duration: f64,
    random: &mut ChaCha8Rng,
) -> Result<Vec<Inputs>, Error> {
    if target.inputs() == 0 {
        return Ok(Vec::new());
    }
    let range_of = |input| interpreter.anatomy.settings.range_of_input(input);
    let ranges: Vec<_> =
        (0..target.inputs()).map(|l| range_of(l).unwrap_or(DEFAULT_RANGE)).collect();
    let worst_signs = find_worst_signs(&measure_lags(interpreter, target, &ranges)?, random);

    let max_hold = duration / 3.0;
    let min_hold = (least_tau(target) / 2.0).min(max_hold);
    let build_signal = |index: usize| {
        let is_square_wave = index < SQUARE_WAVE_COUNT;
        let hold = if is_square_wave {
            max_hold * (min_hold / max_hold).powf(index as f64 / (SQUARE_WAVE_COUNT - 1) as f64)
        } else {
            duration / MAX_STEPS_PER_SIGNAL as f64
        };
        let row_count = ((duration / hold).ceil() as usize).min(MAX_STEPS_PER_SIGNAL + 1);
        let values = Array2::from_shape_fn((row_count, ranges.len()), |(row, input)| {
            let in_phase = (worst_signs[input] > 0.0) == (row + index).is_multiple_of(2);
            let is_high = if is_square_wave { in_phase } else { random.random() };
            if is_high { ranges[input].1 } else { ranges[input].0 }
        });
        Ok(Inputs::table((0..row_count).map(|row| row as f64 * hold), values)?)
    };
    (0..SQUARE_WAVE_COUNT + RANDOM_SIGNAL_COUNT).map(build_signal).collect()
}

/// A row for each neuron and a column for each input: the error of the neuron's slope just after
/// the input has stepped from the low end of its range to the high end.
fn measure_lags(
    interpreter: &Interpreter,
    target: &Network,
    ranges: &[Span],
) -> Result<Array2<f64>, Error> {
    let (state, data_count) = (vec![0.0; target.neurons()], target.inputs());
    let mut inputs: Vec<_> = ranges.iter().map(|range| range.0).collect();
    inputs.extend(interpreter.encode(target)?);
    let steady = interpreter.steady_state(&state, &inputs)?.to_vec();
    let mut lags = Array2::zeros((target.neurons(), data_count));
    for (input, range) in ranges.iter().enumerate() {
        inputs[input] = range.1;
        let expected = target.derivative(&state, &inputs[..data_count])?;
        let actual = interpreter.network().derivative(&steady, &inputs)?;
        lags.column_mut(input).assign(&(expected - actual.slice(ndarray::s![..state.len()])));
        inputs[input] = range.0;
    }
    Ok(lags)
}

/// Signs s for which ‖`lags`·s‖ is largest, by power iterations from random signs.
fn find_worst_signs(lags: &Array2<f64>, random: &mut ChaCha8Rng) -> Array1<f64> {
    let mut best = (0.0, Array1::ones(lags.ncols()));
    for _ in 0..CORNER_SEARCH_STARTS {
        let draw_sign = || if random.random() { 1.0 } else { -1.0 };
        let mut signs = Array1::from_shape_simple_fn(lags.ncols(), draw_sign);
        for _ in 0..CORNER_SEARCH_ITERATIONS {
            signs = lags.t().dot(&lags.dot(&signs)).mapv(f64::signum);
        }
        let squared_norm = lags.dot(&signs).pow2().sum();
        if squared_norm > best.0 {
            best = (squared_norm, signs);
        }
    }
    best.1
}
