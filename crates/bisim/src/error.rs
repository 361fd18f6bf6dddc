//! What can go wrong in a comparison.

use ctrnn_core::counted;

use crate::Precision;

/// Why a question has no answer, or a proof was not accepted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A range is reversed or not finite.
    #[error("{what} range {index} is {lo}:{hi}, but its ends must be finite, the lower first")]
    Range {
        /// `"start"` or `"input"`.
        what: &'static str,
        /// Its place in the list.
        index: usize,
        /// Its lower end.
        lo: f64,
        /// Its upper end.
        hi: f64,
    },
    /// There is neither one range for all nor one for each.
    #[error("{found} {what} ranges were given, but there must be one for all, or {expected}")]
    RangeCount {
        /// `"start"` or `"input"`.
        what: &'static str,
        /// How many neurons or inputs there are.
        expected: usize,
        /// How many ranges there are.
        found: usize,
    },
    /// An input range was given for networks that take no input.
    #[error("an input range was given, but neither network has inputs")]
    NoInputs,
    /// The networks take inputs, and the question has no range for them.
    #[error(
        "no input range was given for {}: give one range for all inputs or one for each, \
         or 0:0 for inputs that are always 0", counted(*input_count, "input", "inputs")
    )]
    MissingInputRange {
        /// How many inputs need a range. Those that a chain's previous link feeds do not.
        input_count: usize,
    },
    /// An observed neuron is missing from a network.
    #[error("neuron {neuron} cannot be observed: the networks share neurons 0 to {}", shared - 1)]
    NoSuchNeuron {
        /// The neuron asked for.
        neuron: usize,
        /// How many neurons both networks have.
        shared: usize,
    },
    /// A neuron would count twice in the distance.
    #[error("neuron {0} is observed twice")]
    ObservedTwice(usize),
    /// The list of observed neurons is empty.
    #[error("no neuron is observed")]
    NothingObserved,
    /// The horizon, the tolerance or a bound on an error is negative or not finite.
    #[error("the {what} is {value}, but it must be finite and not negative")]
    Setting {
        /// `"horizon"`, `"tolerance"`, `"weight error"` or `"input error"`.
        what: &'static str,
        /// The value given.
        value: f64,
    },
    /// There is neither one input error for all of B's inputs nor one for each.
    #[error(
        "the question has {}, but network B has {}",
        counted(*found, "input error", "input errors"), counted(*expected, "input", "inputs")
    )]
    InputErrors {
        /// How many inputs B has.
        expected: usize,
        /// How many errors there are.
        found: usize,
    },
    /// The step is not positive, or Euler's method diverges with it.
    #[error(
        "the step is {step}, but it must be above 0 and below {limit}, twice B's least time \
         constant, for plain Euler; cover only the rk4 controller, or give the substep"
    )]
    Step {
        /// The step given.
        step: f64,
        /// Where Euler's method diverges.
        limit: f64,
    },
    /// The step is not positive, or every call of the default controller with it is an overrun.
    #[error(
        "the step is {step}, but it must be above 0 and at most {limit}, 32 times B's least time \
         constant, beyond which the controller overruns"
    )]
    Overrun {
        /// The step given.
        step: f64,
        /// The maximum number of substeps times the maximum substep.
        limit: f64,
    },
    /// The question has a deployment, but covers no method.
    #[error("\"controllers\" is empty, but a deployment needs at least one method")]
    NoController,
    /// A step of the deployed network might overflow.
    #[error(
        "a step in {} might overflow: at neuron {neuron} of B, the {what} may reach {size:e}, \
         and the limit is {largest:e}", name(*precision)
    )]
    StepOverflow {
        /// The quantity that is too large.
        what: &'static str,
        /// Where it is.
        neuron: usize,
        /// How large it may get.
        size: f64,
        /// How large it is allowed to get.
        largest: f64,
        /// The arithmetic.
        precision: Precision,
    },
    /// The step is so short, or so near to diverging, that its roundings cannot be bounded.
    #[error(
        "with a step of {step} in {}, rounding can swamp neuron {neuron} of B: the step is too \
         far below its time constant, or too near twice that", name(*precision)
    )]
    Swamped {
        /// The first such neuron.
        neuron: usize,
        /// The step given.
        step: f64,
        /// The arithmetic.
        precision: Precision,
    },
    /// A chain, or a link of one, is not as it must be.
    #[error("{0}")]
    Chain(&'static str),
    /// Something is wrong at one link of a chain.
    #[error("link {index}: {cause}")]
    Link {
        /// Its place in the chain.
        index: usize,
        /// What is wrong there.
        cause: Box<Error>,
    },
    /// These kinds of question are for plain networks.
    #[error("an interpreter cannot be compared with a weight error, an input error or a step")]
    DeviatingInterpreter,
    /// A certificate calls B an interpreter, and gives it nothing to run.
    #[error("\"program\" is empty: an interpreter has one, and a plain network has no such field")]
    EmptyProgram,
    /// The states or their distance are beyond the range of `f64`.
    #[error("the networks' states can grow too large to bound in 64-bit floating point")]
    Overflow,
    /// The interpreter cannot run the network as a program.
    #[error(transparent)]
    Interpreter(#[from] dma::Error),
    /// The checker did not accept a proof.
    #[error("the proof is rejected: {0}")]
    Rejected(#[from] Flaw),
    /// A simulated distance exceeds the proved bound by more than integration error explains.
    /// This guards against a fault in this library: no δ is better than a wrong one.
    #[error("internal fault: the bound {delta} is below the simulated distance {distance}")]
    Contradiction {
        /// The bound.
        delta: f64,
        /// The simulated distance.
        distance: f64,
    },
}

fn name(precision: Precision) -> String {
    format!("{precision:?}").to_lowercase()
}

/// What is wrong with a proof.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// A part has the wrong size, or a number is outside its limits.
    #[error("{0} is malformed")]
    Malformed(&'static str),
    /// Checking this part would pass the checker's limit on work.
    #[error("checking {0} would take more work than the checker allows")]
    TooMuchWork(&'static str),
    /// A certificate claims a lower δ than its proof supports.
    #[error("it claims δ = {claimed:?}, but shows only {shown:?}")]
    Overclaimed {
        /// The certificate's δ.
        claimed: f64,
        /// The one that the proof supports.
        shown: f64,
    },
    /// A trajectory may leave a box.
    #[error("in stage {stage}, the bounds on {what} do not hold for neuron {neuron}")]
    Leak {
        /// The stage's place in the list.
        stage: usize,
        /// Which of the stage's three boxes.
        what: &'static str,
        /// The coordinate of that box.
        neuron: usize,
    },
    /// A matrix inequality does not hold.
    #[error("its quadratic barrier is not shown to {0}")]
    Indefinite(&'static str),
    /// A trajectory may leave a tube.
    #[error("its tube does not hold: {0}")]
    Escape(&'static str),
    /// The stages stop before the horizon.
    #[error("its boxes hold only until time {0}")]
    EndsEarly(f64),
    /// The proof relies on a contraction that network B does not show.
    #[error("it needs network B to be contracting, but its loop gain may be {0}")]
    NotContracting(f64),
    /// The proof relies on a reduced form that network B's weights do not have.
    #[error("it needs network B to be its target with one layer of multipliers, but it is not")]
    Irreducible,
    /// The barrier does not keep the distance below what it assumed.
    #[error("it assumes a distance below {assumed}, but shows only {shown}")]
    Undischarged {
        /// The assumed bound.
        assumed: f64,
        /// The bound that follows from it.
        shown: f64,
    },
}
