//! Learning without changing a weight: evolving a program for a fixed interpreter.

use ctrnn_core::Parameter;
use dma::{Error, Interpreter, Programmed, Slot};
use ndarray::ArrayView2;

use super::Genome;
use super::fingerprint::{describe_genome, describe_network};
use crate::{Cost, CostError, Parallel};

/// The programs of one interpreter, as a space to search. A gene is a weight or a drive of the
/// network that the program stands for.
///
/// [`cost`](Self::cost) scores the interpreter itself, so evolution makes up for the errors of its
/// multipliers. [`Trials`](super::Trials) of the [`genome`](Self::genome) score the networks that
/// it imitates, on SIMD lanes, which is much faster. The genes of both are the same.
///
/// ```
/// use ctrnn_core::{Network, Simulation};
/// use devo::{Search, network::Programs};
///
/// let interpreter = dma::Compiler::new(-5.0..=5.0).compile(&Network::new([[0.0]])?)?;
/// let programs = Programs::new(&interpreter)?;
/// let run = Simulation::new(10.0);
/// let cost = programs.cost(|machine| run.run(machine).map_or(f64::NAN, |end| (end.state[0] - 2.0).abs()));
/// let outcome = Search::new(programs.genome().bounds()).target(1e-4).run(cost)?;
///
/// let program = programs.program(&outcome.best)?;
/// assert!((run.run(&interpreter.programmed(&program)?)?.state[0] - 2.0).abs() <= 1e-4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Programs {
    interpreter: Interpreter,
    genome: Genome,
}

impl Programs {
    /// Every program that `interpreter` can run.
    pub fn new(interpreter: &Interpreter) -> Result<Self, Error> {
        let slots = interpreter.slots();
        let extreme = |value| interpreter.decode(&interpreter.complete(&vec![value; slots.len()])?);
        let (lowest, highest) = (extreme(0.0)?, extreme(1.0)?);
        let mut genome = Genome::builder(lowest.clone());
        for &slot in slots {
            let parameter = match slot {
                Slot::Weight(into, from) => Parameter::Weight(into, from),
                Slot::InputWeight(into, input) => Parameter::InputWeight(into, input),
                Slot::Drive(into) => Parameter::Drive(into),
            };
            let [low, high] =
                [&lowest, &highest].map(|end| end.parameter(parameter).unwrap_or(0.0));
            genome = genome.vary(parameter, low..=high);
        }
        Ok(Self { interpreter: interpreter.clone(), genome: genome.build()? })
    }

    /// The networks that the interpreter can imitate.
    pub fn genome(&self) -> &Genome {
        &self.genome
    }

    /// The program that `genes` stand for, with any row inputs.
    pub fn program(&self, genes: &[f64]) -> Result<Vec<f64>, Error> {
        self.interpreter.encode(&self.genome.network(genes)?)
    }

    /// A cost that loads each candidate's program and shows the interpreter to `score`, across
    /// threads. Genes beyond their bounds have no program, and cost NaN.
    pub fn cost(&self, score: impl Fn(&Programmed) -> f64 + Sync) -> impl Cost {
        let cost = Parallel(move |genes: &[f64]| {
            let loaded =
                self.program(genes).and_then(|program| self.interpreter.programmed(&program));
            loaded.map_or(f64::NAN, |machine| score(&machine))
        });
        ProgramCost { programs: self, cost }
    }
}

/// Adds the interpreter's fingerprint to `cost`.
struct ProgramCost<'a, C> {
    programs: &'a Programs,
    cost: C,
}

impl<C: Cost> Cost for ProgramCost<'_, C> {
    fn evaluate(&mut self, genes: ArrayView2<f64>, costs: &mut [f64]) -> Result<(), CostError> {
        self.cost.evaluate(genes, costs)
    }

    fn fingerprint(&self) -> Vec<(String, String)> {
        let Programs { interpreter, genome } = self.programs;
        [describe_network("interpreter's", interpreter.network()), describe_genome(genome)].concat()
    }
}
