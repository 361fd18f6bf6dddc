//! The two layers: seven neurons that run either program, and the switch that picks one.

use std::ops::Range;

use ctrnn_core::Network;
use ctrnn_core::Parameter::{Bias, Drive, InputWeight, Tau, Weight};
use devo::network::{Genome, Symmetry};

use super::Side;
use crate::Error;

/// The neuron whose output, from 0 to 1, is the share of the top speed.
pub const SPEED: usize = 3;
/// The neuron that steers: an output of 0 is hard right, and 1 hard left.
pub const TURN: usize = 4;
/// The bistable neuron whose output is the program: low to turn right, high to turn left.
pub const SWITCH: usize = 7;
const SENSING: Range<usize> = 0..5;
const PROGRAMMED: Range<usize> = 5..7;

/// With this weight on itself the switch rests at ±`SWITCH_REST`.
const SWITCH_LOOP: f64 = 8.0;
const SWITCH_REST: f64 = 3.83;
/// A turn of some 60° one way throws it to the other program.
const SWITCH_THROW: f64 = -12.0;
const SWITCH_TAU: f64 = 0.7;

/// The first layer varies. Each gene sets a parameter and its mirror image, so the two programs
/// mirror each other, and 60 genes serve for 115 parameters.
pub(super) fn genome() -> Result<Genome, Error> {
    let blank = Network::builder([[0.0; 8]; 8]).input_weights([[0.0; 10]; 8]).build()?;
    let layer = || 0..SWITCH;
    let weights = layer()
        .flat_map(|i| layer().map(move |j| Weight(i, j)))
        .chain(PROGRAMMED.map(|i| Weight(i, SWITCH)))
        .chain(SENSING.flat_map(|i| (0..10).map(move |sonar| InputWeight(i, sonar))));
    let mirror = Symmetry::new([1, 0, 2, SPEED, TURN, 6, 5, SWITCH], (0..10).rev());
    // A state of 0 is the switch at rest on the right-hand program.
    let switch = [
        (Weight(SWITCH, SWITCH), SWITCH_LOOP),
        (Weight(SWITCH, TURN), SWITCH_THROW),
        (Tau(SWITCH), SWITCH_TAU),
        (Bias(SWITCH), -SWITCH_REST),
        (Drive(SWITCH), SWITCH_REST),
    ];
    let genome = Genome::builder(blank.with_parameters(switch)?)
        .vary_each(weights, -6.0..=6.0)
        .vary_each(layer().map(Bias), -4.0..=4.0)
        .vary_each(layer().map(Tau), 0.15..=1.0)
        .symmetry(mirror.negating_neurons([TURN, SWITCH]))
        .centred();
    Ok(genome.build()?)
}

/// The controller with its switch held, so that it runs one program for ever.
pub fn hold_program(controller: &Network, program: Side) -> Result<Network, Error> {
    let output = ctrnn_core::sigmoid(-program.sign() * SWITCH_REST);
    Ok(controller.hold_outputs([(SWITCH, output)])?)
}
