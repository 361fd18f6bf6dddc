//! The whole job: simulate a network, run it as a program on an interpreter, and prove a bound.

use bisim::Question;
use ctrnn_core::{Network, Simulation};
use dma::Compiler;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Simulate: two neurons that oscillate.
    let oscillator = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build()?;
    let run = Simulation::new(100.0);
    println!("oscillator at time 100:  {:.4}", run.run(&oscillator)?.state);

    // Compile: the interpreter's weights are fixed, and the oscillator's arrive as inputs.
    let interpreter = Compiler::new(-5.0..=5.0).compile(&oscillator)?;
    let program = interpreter.encode(&oscillator)?;
    println!("on the interpreter:      {:.4}", run.run(&interpreter.programmed(&program)?)?.state);
    println!("its program:             {program:?}");

    // Prove: Table 3 of Donnarumma, Murano and Prevete, one neuron with w = −15 against others.
    println!("\n   w   simulated   proved δ   published");
    let (original, question) = (Network::new([[-15.0]])?, Question::new(-1.0..=1.0));
    let table = [(-16.0, 0.2), (-17.0, 0.32), (-18.0, 0.58), (-19.0, 0.75), (-20.0, 0.92)];
    for (weight, published) in table {
        let found = bisim::compare(&original, &Network::new([[weight]])?, &question)?;
        let rounded_up = (found.delta * 1e4).ceil() / 1e4;
        println!("{weight:4} {:11.4} {rounded_up:10.4} {published:11.2}", found.witness.distance);
    }
    Ok(())
}
