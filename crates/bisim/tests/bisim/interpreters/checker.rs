//! Edited weights, widened questions and damaged proofs do not keep their δ.

use bisim::proof::{Part, Reduction, Stride};
use bisim::{Error, Flaw, Proof, Question, check_programmed};
use ctrnn_core::Network;
use dma::Compiler;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::cases::{self, patient};
use super::simulate::{Machine, Race};

#[derive(Clone)]
struct Claim {
    target: Network,
    network: Network,
    program: Vec<f64>,
    question: Question,
    proof: Proof,
}

impl Claim {
    fn new(target: Network, compiler: &Compiler, question: Question) -> Self {
        let interpreter = compiler.compile(&target).unwrap();
        let proof = bisim::compare_interpreter(&target, &interpreter, &question).unwrap().proof;
        let program = interpreter.encode(&target).unwrap();
        Self { target, network: interpreter.network().clone(), program, question, proof }
    }

    fn two_neurons() -> Self {
        let target = Network::new([[7.0, 2.0], [1.0, 9.0]]).unwrap();
        let question = patient(Question::new(-1.0..=1.0), 0.3);
        Self::new(target, &Compiler::new(0.0..=10.0).ratio(50.0), question)
    }

    fn check(&self) -> Result<f64, Error> {
        check_programmed(&self.target, &self.network, &self.program, &self.question, &self.proof)
    }

    fn reduction(&mut self) -> &mut Reduction {
        self.proof.reduction.as_mut().unwrap()
    }

    /// With boxes that hold whatever the weights are, so that only the rest of the proof can fail.
    fn with_wide_boxes(mut self) -> Self {
        self.proof.boxes.stages.truncate(1);
        let stage = &mut self.proof.boxes.stages[0];
        (stage.until, self.proof.boxes.contracting, self.proof.refinement) = (None, false, None);
        stage.a.fill([-1e9, 1e9]);
        stage.b.fill([-1e9, 1e9]);
        stage.difference.fill([-2e9, 2e9]);
        self
    }

    /// Changes one number of the interpreter, by a fraction of itself.
    fn edit(&mut self, by: f64, random: &mut ChaCha8Rng) {
        let network = &self.network;
        let (mut weights, mut inputs) =
            (network.weights().to_dense(), network.input_weights().to_dense());
        let mut lists = [network.drive(), network.bias(), network.gain()].map(|list| list.to_vec());
        let numbers = weights.iter_mut().chain(&mut inputs).chain(lists.iter_mut().flatten());
        let mut numbers: Vec<_> = numbers.filter(|number| **number != 0.0).collect();
        let place = random.random_range(0..numbers.len());
        *numbers[place] *= 1.0 + by;
        let [drive, bias, gain] = lists;
        let builder = network.to_builder().weights(weights).input_weights(inputs);
        self.network = builder.drive(drive).bias(bias).gain(gain).build().unwrap();
    }
}

#[test]
fn an_edited_interpreter_gets_the_delta_of_its_own_weights() {
    let (mut accepted, mut raised) = (0, 0);
    for seed in 0..std::env::var("BISIM_QUESTIONS").map_or(30, |count| count.parse().unwrap()) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let target = cases::target(random);
        let compiler = cases::compiler(&target, random).ratio(20.0);
        let question = cases::question(&target, random).budget(std::time::Duration::ZERO);
        let mut claim = Claim::new(target, &compiler, question).with_wide_boxes();
        *claim.reduction() = Reduction {
            contracting: false,
            parts: vec![Part::Whole(Stride { pace: 0.02, steps: 200 })],
        };
        let honest = claim.check().unwrap();
        claim.edit([-3e-2, 1e-3, -1e-4][seed as usize % 3], random);
        let Ok(delta) = claim.check() else { continue };
        let interpreter = Machine::Plain(&claim.network, &claim.program);
        let race = Race { target: &claim.target, interpreter, question: &claim.question };
        let worst = race.random_run(2.0, random).into_iter().map(|at| at.1).fold(0.0, f64::max);
        assert!(worst <= delta + 1e-8, "seed {seed}: {worst} > {delta}");
        (accepted, raised) = (accepted + 1, raised + usize::from(worst > honest));
    }
    assert!(accepted >= 20 && raised >= 3, "{accepted} accepted, {raised} beyond the honest δ");
}

#[test]
fn a_changed_claim_loses_its_delta() {
    let honest = Claim::two_neurons();
    let delta = honest.check().unwrap();
    fn rewire(claim: &mut Claim, into: usize, from: usize, by: f64) {
        let mut weights = claim.network.weights().to_dense();
        weights[[into, from]] += by;
        claim.network = claim.network.to_builder().weights(weights).build().unwrap();
    }
    fn slow(claim: &mut Claim, neurons: std::ops::Range<usize>) {
        let mut tau = claim.network.tau().to_vec();
        tau[neurons].iter_mut().for_each(|tau| *tau *= 1.5);
        claim.network = claim.network.to_builder().tau(tau).build().unwrap();
    }
    type Change = fn(&mut Claim);
    let changes: [(bool, Change); 11] = [
        (true, |claim| rewire(claim, 0, 4, 0.1)),
        (true, |claim| rewire(claim, 1, 1, 0.01)),
        (true, |claim| slow(claim, 2..20)),
        (true, |claim| claim.program[2] += 0.001),
        (true, |claim| claim.target = Network::new([[7.0, 2.0], [1.01, 9.0]]).unwrap()),
        (true, |claim| claim.question.independent = true),
        (true, |claim| claim.question.start = vec![-3.0..=3.0]),
        // A unit hears a second source; a relay hears a unit; one unit is slower; a shown one is.
        (false, |claim| rewire(claim, 4, 1, 1e-9)),
        (false, |claim| rewire(claim, 2, 4, 1e-9)),
        (false, |claim| slow(claim, 7..8)),
        (false, |claim| slow(claim, 0..1)),
    ];
    for (index, (reduces, change)) in changes.into_iter().enumerate() {
        for mut claim in [honest.clone(), honest.clone().with_wide_boxes()] {
            change(&mut claim);
            match claim.check() {
                Ok(other) => assert!(reduces && other > 1.1 * delta, "{index}: {other}"),
                Err(Error::Rejected(flaw)) => assert_eq!(flaw != Flaw::Irreducible, reduces),
                Err(error) => panic!("{index}: {error}"),
            }
        }
    }
}

#[test]
fn a_damaged_proof_is_rejected_or_weaker() {
    let mut honest = Claim::two_neurons();
    let (delta, parts) = (honest.check().unwrap(), honest.reduction().parts.clone());
    let text = serde_json::to_string(&honest.proof).unwrap();
    assert_eq!(serde_json::from_str::<Proof>(&text).unwrap(), honest.proof);
    let with = |contracting, parts: Vec<Part<Stride>>| {
        let mut claim = honest.clone();
        *claim.reduction() = Reduction { contracting, parts };
        claim.check()
    };
    let tube = |pace, steps| Part::Whole(Stride { pace, steps });
    let endless = vec![Part::Halves(0); 200_000];
    for malformed in [
        parts[..parts.len() - 1].to_vec(),
        parts[1..].to_vec(),
        [&parts[..], &[tube(0.1, 1)]].concat(),
        vec![Part::Halves(2), tube(0.1, 1), tube(0.1, 1)],
        vec![tube(f64::NAN, 1)],
        vec![tube(-0.1, 1)],
        vec![tube(2.0, 1)],
        endless,
    ] {
        assert!(matches!(with(false, malformed), Err(Error::Rejected(Flaw::Malformed(_)))));
    }
    let laborious = with(false, vec![tube(1e-9, u32::MAX)]);
    assert!(matches!(laborious, Err(Error::Rejected(Flaw::TooMuchWork(_)))));
    assert!(matches!(with(true, parts), Err(Error::Rejected(Flaw::NotContracting(_)))));
    for weaker in [vec![], vec![tube(0.1, 0)], vec![tube(1.0, 50)], vec![tube(5e-324, 50)]] {
        assert!(with(false, weaker).unwrap() > 1.5 * delta);
    }
    honest.proof.reduction = None;
    assert!(matches!(honest.check(), Err(Error::Rejected(_))));
}

#[test]
fn a_program_that_does_not_fit_is_named() {
    let honest = Claim::two_neurons();
    let message = |change: fn(&mut Claim)| {
        let mut claim = honest.clone();
        change(&mut claim);
        claim.check().unwrap_err().to_string()
    };
    assert!(message(|claim| claim.program.push(0.5)).contains("program"));
    assert!(message(|claim| claim.program[1] = f64::NAN).contains("program[1]"));
    assert!(
        message(|claim| claim.network = Network::new([[1.0]]).unwrap()).contains("interpreter")
    );
}

#[test]
fn a_deviating_interpreter_is_refused() {
    let target = Network::builder([[1.0]]).input_weights([[1.0]]).build().unwrap();
    let (compiler, plain) =
        (Compiler::new(0.0..=2.0), || Question::new(0.0..=0.0).inputs([0.0..=0.0]));
    let (interpreter, ideal) = (compiler.compile(&target), compiler.first_order(&target));
    let (interpreter, ideal) = (interpreter.unwrap(), ideal.unwrap());
    let (steady, proof) = (bisim::MultiplierStart::Steady, Claim::two_neurons().proof);
    for question in [
        plain().weight_error(0.1),
        plain().input_error([0.1]),
        plain().deployed(1e-3, dma::Precision::F32),
    ] {
        for error in [
            bisim::compare_interpreter(&target, &interpreter, &question).err(),
            bisim::check_interpreter(&target, &interpreter, &question, &proof).err(),
            bisim::compare_first_order(&target, &ideal, &steady, &question).err(),
            bisim::check_first_order(&target, &ideal, &steady, &question, &proof).err(),
        ] {
            assert!(matches!(error, Some(Error::DeviatingInterpreter)), "{error:?}");
        }
    }
}
