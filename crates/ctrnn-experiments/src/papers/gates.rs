//! Sections 6.3 and 6.4 of the thesis.

use ctrnn_core::analysis::OneNeuron;
use ctrnn_core::ndarray::{Array1, Array2};
use ctrnn_core::{Inputs, Network, Simulation};
use ctrnn_plot::{Curve, Figure, Panel};
use dma::{Composition, Multiplier, circuits};

use super::sampling::{grid, largest};
use super::{Report, Result, Size};

const PAIRS: [[f64; 2]; 4] = [[1.0, 1.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]];
/// For each pair: the gate as printed in Table 6.6 and corrected, then the same for Bool on mul*.
const NAND: [[&str; 4]; 4] = [
    ["0.08", "0.078322", "0.26", "0.260"],
    ["0.92", "0.921678", "0.93", "0.938"],
    ["0.93", "0.926535", "0.96", "0.962"],
    ["1.00", "0.999428", "1.00", "0.999"],
];
const OR: [[&str; 4]; 4] = [
    ["1.00", "0.999428", "1.00", "0.999"],
    ["0.93", "0.926535", "0.93", "0.938"],
    ["0.92", "0.921678", "0.99", "0.961"],
    ["0.08", "0.078322", "0.27", "0.266"],
];
const SETTLING: f64 = 40.0;

fn outputs(network: &Network, inputs: &[f64]) -> Result<Array1<f64>> {
    Ok(Simulation::new(SETTLING).tolerance(1e-10).inputs(inputs.to_vec()).run(network)?.output)
}

pub fn fill(report: &mut Report, _: Size) -> Result {
    report.note("Settled outputs, from rest. The truth tables are Table 6.6.");
    for (input, reference) in [(0.0, "0.993073"), (1.0, "0.006927")] {
        report.row(format!("NOT {input}"), outputs(&circuits::not(), &[input])?[0]).is(reference);
    }
    let compiler = circuits::bool_compiler().multiplier(Multiplier::MUL_STAR).ratio(10.0);
    let (theirs, ours) = (compiler.compile(&circuits::nand())?, circuits::bool_interpreter()?);
    for (name, gate, program, table) in
        [("NAND", circuits::nand(), "[0.0, 1.0]", NAND), ("OR", circuits::or(), "[1.0, 0.0]", OR)]
    {
        let encoded = ours.encode(&gate)?;
        report.row(format!("{name}'s program"), format!("{encoded:?}")).as_published(program);
        for ([a, b], [printed, reference, printed_bool, reference_bool]) in
            PAIRS.into_iter().zip(table)
        {
            let direct = outputs(&gate, &[a, b])?[0];
            report.row(format!("{a} {name} {b}"), direct).published_exactly(printed).is(reference);
            let inputs = [&[a, b], &encoded[..]].concat();
            let interpreted = outputs(theirs.network(), &inputs)?[0];
            report
                .row("  Bool on mul*", interpreted)
                .published_exactly(printed_bool)
                .is(reference_bool);
            report.row("  Bool on ours", outputs(ours.network(), &inputs)?[0]).near(direct, 1e-6);
        }
    }
    programmer(report)?;
    programmed_bool(report)
}

fn programmer(report: &mut Report) -> Result {
    let printed = Network::builder([[13.0]]).input_weights([[1.0]]).drive([-7.0]).build()?;
    let stuck = Simulation::new(SETTLING).state([-7.0]).inputs([1.0]).run(&printed)?.output[0];
    let label = "printed Programmer, a = 7: output for I = 1, after 0";
    report.row(label, stuck).disputed("near 1", stuck > 0.5).below(0.01);

    // It latches once its drive for I = 0, which is −a, lies between the folds of its weight.
    let neuron = OneNeuron::logistic(0.0)?;
    let latches = |&a: &f64| neuron.folds(2.0 * a - 1.0).is_some_and(|[low, _]| low.drive < -a);
    let least = grid(3.0..=4.0, 200_001).into_iter().find(latches).unwrap_or(f64::NAN);
    report.row("  the least a at which it latches", least).is("3.6438");

    for (input, reference) in [(0.0, "0.000917"), (1.0, "0.999083")] {
        let output = outputs(&circuits::programmer(), &[input])?[1];
        report.row(format!("corrected Programmer: output for I = {input}"), output).is(reference);
    }
    Ok(())
}

/// The three inputs count through their eight settings twice, so that the program changes both ways.
fn programmed_bool(report: &mut Report) -> Result {
    const TURNS: usize = 16;
    let mut whole = Composition::new();
    let gate = whole.add(circuits::bool_interpreter()?);
    let programmer = whole.add(circuits::programmer());
    let network = whole.connect_program(programmer, gate).build()?;

    let bits = Array2::from_shape_fn((TURNS, 3), |(turn, bit)| (turn >> bit & 1) as f64);
    let inputs = Inputs::table((0..TURNS).map(|turn| turn as f64 * SETTLING), bits)?;
    let run = Simulation::new(TURNS as f64 * SETTLING).every(1.0).tolerance(1e-6).inputs(inputs);
    let run = run.trajectory(&network)?;
    let errors = (0..TURNS).map(|turn| {
        let truth = if turn & 4 == 0 { turn & 3 != 0 } else { turn & 3 != 3 };
        run.outputs[[(turn + 1) * SETTLING as usize, 0]] - f64::from(truth)
    });
    let label = "Programmer and Bool together: largest error";
    report.row(label, largest(errors)).published("< 0.3").below(0.1);

    let curve = |name, neuron| {
        Curve::new(name, run.times.iter().copied().zip(run.outputs.column(neuron).to_vec()))
    };
    let program = curve("1 for NAND, 0 for OR", whole.neurons(programmer).start + 1);
    let panels = [
        Panel::new("time", "program", [program]),
        Panel::new("time", "answer", [curve("Bool", 0)]),
    ];
    report.plot(
        "thesis-6.14",
        "The Programmer switches Bool, on 00, 10, 01, 11",
        Figure::new(panels),
    );
    Ok(())
}
