//! A network against an interpreter that runs it as its program.

mod first_order;
mod follow;
mod schedule;
mod summed;

use ctrnn_core::{Deadline, Network};
use dma::Interpreter;

pub use first_order::{MultiplierStart, check_first_order, compare_first_order};

use crate::check::interpreter::Interpreted;
use crate::compare::compare_pair;
use crate::{Comparison, Error, Proof, Question};

/// Like [`compare`](crate::compare), where B is an interpreter that runs `target` as its program.
///
/// The question is about the target's neurons and inputs; the hidden neurons start steady. The
/// proof reads from the interpreter's weights that it is the target plus a lag and a small error.
/// Multipliers with loops or several layers have no such form. Their interpreters count as plain
/// networks, whose δ is sound but far too high.
///
/// ```
/// let target = ctrnn_core::Network::new([[3.0]])?;
/// let interpreter = dma::Compiler::new(0.0..=10.0).compile(&target)?;
/// let question = bisim::Question::new(-1.0..=1.0).tolerance(0.5);
/// # let question = question.budget(std::time::Duration::MAX);
/// let comparison = bisim::compare_interpreter(&target, &interpreter, &question)?;
/// assert!(comparison.delta < 1e-5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn compare_interpreter(
    target: &Network,
    interpreter: &Interpreter,
    question: &Question,
) -> Result<Comparison, Error> {
    let deadline = Deadline::after(question.budget);
    let program = interpreter.encode(target)?;
    let interpreted = Interpreted::new(target, interpreter.network(), &program, question)?;
    // The question may be about inputs outside the compiled ranges, which δ then covers.
    let programmed = interpreter.programmed(&program)?.without_input_limits();
    let shown = target.neurons();
    let Some(reduced) = interpreted.reduced()? else {
        let plain = interpreted.plain()?;
        return compare_pair(&plain, [target, &programmed], shown, question, deadline);
    };
    schedule::compare(&reduced, [target, &programmed], question, deadline)
}

/// Like [`check`](crate::check()), for a proof from [`compare_interpreter`]. It is
/// [`check_programmed`] with the program that encodes `target`.
pub fn check_interpreter(
    target: &Network,
    interpreter: &Interpreter,
    question: &Question,
    proof: &Proof,
) -> Result<f64, Error> {
    check_programmed(target, interpreter.network(), &interpreter.encode(target)?, question, proof)
}

/// The bound that a proof supports on the distance from `target` to the first neurons of
/// `network`, whose inputs are the target's and then `program`, and whose other neurons start
/// steady. It goes by the weights alone, and trusts nothing about how they were compiled.
pub fn check_programmed(
    target: &Network,
    network: &Network,
    program: &[f64],
    question: &Question,
    proof: &Proof,
) -> Result<f64, Error> {
    Ok(Interpreted::new(target, network, program, question)?.verify(proof)?.delta)
}
