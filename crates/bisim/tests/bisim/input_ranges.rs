//! No entry point takes inputs as 0 unless the question says so.

use std::time::Duration;

use bisim::chain::{self, Link};
use bisim::{Certificate, Error, MultiplierStart, Question, dynes, function};
use ctrnn_core::{Activation, Network};

fn build_neuron(input_weight: f64) -> Network {
    Network::builder([[1.0]]).input_weights([[input_weight]]).build().unwrap()
}

fn build_question() -> Question {
    Question::new(-1.0..=1.0).tolerance(1.0).budget(Duration::MAX)
}

#[test]
fn every_entry_point_requires_an_input_range() {
    let (a, b, question) = (build_neuron(1.0), build_neuron(-50.0), build_question());
    let at_zero = bisim::compare(&a, &b, &question.clone().inputs([0.0..=0.0])).unwrap();
    assert_eq!(at_zero.delta, 0.0);
    let (proof, no_inputs) = (&at_zero.proof, Network::new([[1.0]]).unwrap());
    let (compiler, steady) = (dma::Compiler::new(0.0..=2.0), MultiplierStart::Steady);
    let (interpreter, ideal) = (compiler.compile(&a).unwrap(), compiler.first_order(&a).unwrap());
    let unwrap_question_error = |error| match error {
        function::Error::Question(error) => error,
        other => panic!("{other}"),
    };
    let errors = [
        bisim::compare(&a, &b, &question).err(),
        bisim::compare(&a, &no_inputs, &question).err(),
        bisim::compare(&no_inputs, &b, &question).err(),
        bisim::compare(&a, &a, &question.clone().input_error([0.1])).err(),
        bisim::check(&a, &b, &question, proof).err(),
        bisim::compare_interpreter(&a, &interpreter, &question).err(),
        bisim::check_interpreter(&a, &interpreter, &question, proof).err(),
        bisim::check_programmed(&a, interpreter.network(), &[0.5], &question, proof).err(),
        bisim::compare_first_order(&a, &ideal, &steady, &question).err(),
        bisim::check_first_order(&a, &ideal, &steady, &question, proof).err(),
        dynes::estimate(&a, &b, &question, &Default::default()).err().map(unwrap_question_error),
        dynes::state_bound(&a, &question).err().map(unwrap_question_error),
    ];
    for (index, error) in errors.into_iter().enumerate() {
        let is_expected = matches!(error, Some(Error::MissingInputRange { input_count: 1 }));
        assert!(is_expected, "entry point {index}: {error:?}");
    }

    let fit = dynes::Fit::new(Activation::Logistic, 1, 5.0).unwrap();
    let [a, b] = [a, b].map(|network| dynes::polynomial_system(&network, &fit));
    let message = function::find(&a, &b, &Default::default()).unwrap_err().to_string();
    assert!(message.contains("no state or input"), "{message}");
}

#[test]
fn a_chain_requires_ranges_only_for_inputs_that_no_link_feeds() {
    let source = Network::new([[1.0]]).unwrap();
    let two_inputs = Network::builder([[0.0]]).input_weights([[1.0, 1.0]]).build().unwrap();
    let build_link =
        |network: &Network| Link::new(network.clone(), network.clone(), build_question());
    assert!(chain::compare(&[build_link(&source), build_link(&build_neuron(1.0))]).is_ok());

    let mut links = [build_link(&source), build_link(&two_inputs)];
    let message = chain::compare(&links).unwrap_err().to_string();
    assert!(message.starts_with("link 1: no input range was given for 1 input"), "{message}");
    links[1].question.inputs = vec![0.0..=0.0];
    let found = chain::compare(&links).unwrap();

    // Only a certificate may leave the range out, and its statement then says that inputs are 0.
    links[1].question.inputs.clear();
    assert!(chain::check(&links, &found.proofs).is_err());
    let certificate = Certificate::of_chain(&links, &found);
    assert_eq!(certificate.check().unwrap(), found.delta);
    assert!(certificate.statement().contains("Link 1: Any other inputs are 0."));
}
