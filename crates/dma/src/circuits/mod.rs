//! The circuits of Donnarumma's thesis, a memory of programs, and a network that reprograms itself.
//!
//! A gate takes inputs of 0 or 1, and its answer is the output of neuron 0 once it has settled.
//!
//! ```
//! use dma::circuits;
//!
//! let gate = circuits::bool_interpreter()?;
//! let or = gate.programmed(&gate.encode(&circuits::or())?)?;
//! assert!(ctrnn_core::Simulation::new(20.0).inputs([0.0, 1.0]).run(&or)?.output[0] > 0.9);
//! # Ok::<(), dma::Error>(())
//! ```

mod memory;
mod self_programming;

use ctrnn_core::{Network, NetworkBuilder};
pub use memory::memory;
pub use self_programming::{Switch, self_programming};

use crate::{Compiler, Error, Interpreter, Slot};

/// NetOne: ẏ = −y + `weight`·σ(y) + input. Above a weight of 4 it can have three equilibria.
pub fn net_one(weight: f64) -> Result<Network, Error> {
    Ok(Network::builder([[weight]]).input_weights([[1.0]]).build()?)
}

/// The network of [`Multiplier::MUL_STAR`](crate::Multiplier::MUL_STAR), from Table 6.5. The
/// output of neuron 0 settles near the product of the two inputs, unless it has latched.
pub fn mul_star() -> Network {
    let weights =
        [[-2.719, -4.132, -11.713], [-22.93e4, 11.49e4, 28.68e4], [1.119, -1.820, -1.994]];
    let input_weights = [[8.186, 1.796], [-6.711e4, 9.887e4], [2.988, -3.691]];
    known(Network::builder(weights).input_weights(input_weights))
}

/// NOT: ẏ = −y + 5·σ(y) − 5·input.
pub fn not() -> Network {
    known(Network::builder([[5.0]]).input_weights([[-5.0]]))
}

/// NAND. Neuron 1 is [`not`] of the second input.
pub fn nand() -> Network {
    gate(5.0)
}

/// OR, which differs from [`nand`] in the signs of two weights.
pub fn or() -> Network {
    gate(-5.0)
}

fn gate(weight: f64) -> Network {
    let builder = Network::builder([[0.0, weight], [0.0, 5.0]]);
    known(builder.input_weights([[-weight, 0.0], [0.0, -5.0]]).drive([2.5, 0.0]))
}

/// The settings of [`bool_interpreter`], to compile [`nand`] with another multiplier or ratio.
pub fn bool_compiler() -> Compiler {
    let slots = [Slot::InputWeight(0, 0), Slot::Weight(0, 1)];
    Compiler::new(-5.0..=5.0).input_range(0.0..=1.0).only(slots)
}

/// Bool: [`nand`] with the program (0, 1), and [`or`] with (1, 0).
pub fn bool_interpreter() -> Result<Interpreter, Error> {
    bool_compiler().compile(&nand())
}

/// The Programmer, whose two outputs are the program of Bool: OR for an input of 0, NAND for 1.
///
/// The thesis's second neuron, with a self-weight of 13 and an input weight of 1, latches. This
/// one has 7 for both.
pub fn programmer() -> Network {
    let builder = Network::builder([[7.0, 0.0], [0.0, 7.0]]);
    known(builder.input_weights([[-7.0], [7.0]]).drive([0.0, -7.0]))
}

fn known(builder: NetworkBuilder) -> Network {
    builder.build().expect("the circuit's constants are valid")
}
