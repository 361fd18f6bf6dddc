//! Programs stored in weights, and held by reverberation.

use ctrnn_core::{Activation, Network, Place};

use crate::Error;
use crate::error::check_limit;
use crate::layout::check_program;
use crate::wiring::{Affine, MAX_CONNECTIONS, Source, Wiring};

/// How far a settled neuron is from its threshold, at the least: its output is 0 or 1 to 1e-13.
const DEPTH: f64 = 30.0;

/// A network that stores `programs`, with a cue input for each. Its first outputs are the program
/// that was last cued, or the first one if it started from a state of 0.
///
/// A cue is an input of 1 for at least 3·`tau`; one below 0.4 leaves no trace. The outputs are within
/// 1e-6 of the program 25·`tau` after its cue began.
///
/// ```
/// use ctrnn_core::{Inputs, Simulation, ndarray::array};
///
/// let memory = dma::circuits::memory(&[[0.3], [0.5], [0.8]], 0.1)?;
/// let cue = Inputs::table([0.0, 1.0], array![[0.0, 0.0, 1.0], [0.0, 0.0, 0.0]])?;
/// assert!((Simulation::new(100.0).inputs(cue).run(&memory)?.output[0] - 0.8).abs() < 1e-6);
/// # Ok::<(), dma::Error>(())
/// ```
pub fn memory(programs: &[impl AsRef<[f64]>], tau: f64) -> Result<Network, Error> {
    let first = programs.first().ok_or(Error::Setting("a memory needs at least one program"))?;
    let (length, count) = (first.as_ref().len(), programs.len());
    Place::Field("tau").check_positive(tau)?;
    check_limit("connections", count as f64 * (count + length) as f64, MAX_CONNECTIONS)?;
    programs.iter().try_for_each(|program| check_program(program.as_ref(), length))?;

    let mut wiring = Wiring::default();
    for _ in 0..length {
        wiring.add_neuron(tau, 0.0, 1.0, 0.0);
    }
    let cell = |index: usize| Affine::of(Source::Neuron(length + index));
    for (index, program) in programs.iter().enumerate() {
        // The first cell is on unless another is. The others keep themselves on.
        let (drive, own) = if index == 0 { (DEPTH, 0.0) } else { (-DEPTH, 2.0 * DEPTH) };
        let neuron = wiring.add_neuron(tau, 0.0, 1.0, drive);
        for other in 0..count {
            wiring.connect(neuron, if other == index { own } else { -2.0 * DEPTH }, cell(other));
        }
        // A cue of ½ just makes up for the winner's inhibition.
        wiring.connect(neuron, 2.0 * (2.0 * DEPTH - drive), Affine::of(Source::Input(index)));
        for (output, value) in program.as_ref().iter().enumerate() {
            let logit = (value.ln() - (-value).ln_1p()).clamp(-DEPTH, DEPTH);
            wiring.connect(output, logit, cell(index));
        }
    }
    wiring.build(count, Activation::Logistic)
}
