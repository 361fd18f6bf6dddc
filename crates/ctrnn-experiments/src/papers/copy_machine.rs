//! Appendix B of the thesis.

use ctrnn_plot::{Curve, Figure, Marker, Panel};
use dma::stack::{Configuration, Machine, Rational, encode};

use super::{Report, Result, Size};

/// The run of section B.3.1 before each step, with the stacks' tops first.
const TRACE: [&str; 7] =
    ["q0 001 -", "q1 001 0", "q0 01 0", "q1 01 00", "q0 1 00", "q1 1 100", "q0 - 100"];
const LONG: usize = 200;

fn spell(Configuration { state, stacks }: Configuration) -> String {
    let stack = |bits: &Vec<bool>| -> String {
        let digits = bits.iter().map(|&bit| if bit { '1' } else { '0' });
        digits.chain(bits.is_empty().then_some('-')).collect()
    };
    format!("q{state} {}", stacks.iter().map(stack).collect::<Vec<_>>().join(" "))
}

pub fn fill(report: &mut Report, _: Size) -> Result {
    report.note("The machine runs as a network, in exact fractions.");
    let code = encode::<Rational>(&[true, false, false, true]).map(|code| code.to_string());
    let row = report.row("code of 1001", code.unwrap_or_default());
    row.published("3/4 + 1/16 + 1/64 + 3/256").is("215/256");

    let compiled = Machine::copy().compile()?;
    let mut run = compiled.start::<Rational>(&[vec![false, false, true], vec![]])?;
    report.row("code of stack 1 at the start", run.codes()[0].to_string()).is("23/64");
    for (step, printed) in (1..).zip(TRACE) {
        let label = format!("state and stacks before step {step}");
        report.row(label, spell(run.configuration())).as_published(printed);
        run.step()?;
    }
    report.row("steps until it halts", run.finish(100)? as f64).as_published(7);
    report.row("code of stack 2 at the end", run.codes()[1].to_string()).is("53/64");

    let stacks = |length: usize| [(0..length).map(|k| k % 3 != 1).collect::<Vec<_>>(), vec![]];
    let mut long = compiled.start::<Rational>(&stacks(LONG))?;
    report.row(format!("steps for {LONG} symbols"), long.finish(10_000)? as f64).is(2 * LONG + 1);
    let copied = long.configuration().stacks.remove(1);
    let right = copied.iter().rev().zip(&stacks(LONG)[0]).filter(|(copy, bit)| copy == bit).count();
    report.row("  symbols in their place", right).is(LONG);
    let fits = |length: &usize| {
        compiled.start::<f64>(&stacks(*length)).and_then(|mut run| run.finish(10_000)).is_ok()
    };
    report.row("most symbols in f64", (1..LONG).take_while(fits).count()).is(26);
    let row = report.row("neurons; the thesis's network needs 64", compiled.network().neurons());
    row.published(62).below(64.0);

    let codes = (1..=5).flat_map(|length: u8| {
        (0..1 << length).filter_map(move |word: u32| {
            let bits: Vec<_> = (0..length).map(|k| word >> k & 1 == 1).collect();
            Some((encode(&bits)?, f64::from(length)))
        })
    });
    let panel = Panel::new("code", "symbols", [Curve::scatter("", codes, Marker::Dot)]);
    report.plot(
        "thesis-B.1",
        "The codes of all stacks of up to five symbols",
        Figure::new([panel]),
    );
    Ok(())
}
