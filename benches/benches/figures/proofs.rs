//! Proving bounds, and saving and checking their certificates.

use bisim::chain::{self, Link};
use bisim::{Certificate, Comparison, Precision, Question, Stop};
use ctrnn_benches::Result;
use ctrnn_core::Network;

use crate::inputs::{mild, oscillator};
use crate::interpreters::compiled;
use crate::measure::{Feature, Job, both, finished, job};

const COMPARE: &str = "compare network.json --start -1:1";

pub const FEATURES: &[Feature] = &[
    Feature::new("compare, weights 1% apart", "weights", [1, 100], 1.5, |n| {
        let a = mild(n.isqrt())?;
        compare(a.clone(), raised(&a)?, "other.json", question())
    }),
    Feature::new("compare as deployed in f32, within 5 times", "weights", [1, 10], 1.5, |n| {
        let a = mild(n.isqrt())?;
        let question = question().tolerance(4.0).deployed(0.01, Precision::F32);
        compare(a.clone(), a, "--step 0.01 --precision f32", question)
    }),
    Feature::new("compare oscillators, from a point", "time units", [3, 30], 1.0, |n| {
        let a = oscillator()?;
        let (b, question) =
            (raised(&a)?, Question::new(0.0..=0.0).tolerance(1.0).horizon(n as f64));
        both(
            format!("compare network.json other.json --start 0:0 --tolerance 1 --horizon {n}"),
            move || in_time(bisim::compare(&a, &b, &question)?),
        )
    }),
    Feature::new("compare with an interpreter, within 5 times", "weights", [1, 4], 1.5, |n| {
        let (target, interpreter, _) = compiled(n)?;
        both(format!("{COMPARE} --tolerance 4 interpreter.json"), move || {
            in_time(bisim::compare_interpreter(&target, &interpreter, &question().tolerance(4.0))?)
        })
    }),
    Feature::new("compare chains", "links", [2, 3], 1.0, |n| {
        let a = Network::builder([[0.5]]).input_weights([[2.0]]).build()?;
        let links = vec![Link::new(a.clone(), raised(&a)?, question()); n];
        job(move || Ok(chain::compare(&links)?))
    }),
    Feature::new("save a certificate", "weights", [1, 100], 1.0, |n| {
        let certificate = certified(n)?;
        job(move || Ok(certificate.save("out.json")?))
    }),
    Feature::new("load a certificate", "weights", [1, 100], 1.0, |n| {
        certified(n)?;
        job(|| Ok(Certificate::load("certificate.json")?))
    }),
    Feature::new("check a certificate", "weights", [1, 100], 1.5, |n| {
        let certificate = certified(n)?;
        both("check certificate.json", move || Ok(certificate.check()?))
    }),
];

fn question() -> Question {
    Question::new(-1.0..=1.0).tolerance(1.0)
}

/// The network with each weight 1% higher, which is also saved as `other.json`.
fn raised(network: &Network) -> Result<Network> {
    let raised = network.to_builder().weights(network.weights().to_dense() * 1.01).build()?;
    raised.save("other.json")?;
    Ok(raised)
}

fn in_time(found: Comparison) -> Result<Comparison> {
    finished(found.stop != Stop::Budget).map(|()| found)
}

fn compare(a: Network, b: Network, flags: &str, question: Question) -> Result<Job> {
    both(format!("{COMPARE} --tolerance {} {flags}", question.tolerance), move || {
        in_time(bisim::compare(&a, &b, &question)?)
    })
}

/// The certificate of the first row, which is also saved as `certificate.json`.
fn certified(weights: usize) -> Result<Certificate> {
    let a = mild(weights.isqrt())?;
    let b = raised(&a)?;
    let found = in_time(bisim::compare(&a, &b, &question())?)?;
    let certificate = Certificate::new(&a, &b, &question(), &found);
    certificate.save("certificate.json")?;
    Ok(certificate)
}
