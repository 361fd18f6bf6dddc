//! Section C.6 of the thesis.

use bisim::finite::{Bands, Fan, Partition, TransitionSystem};
use ctrnn_core::sigmoid;
use ctrnn_plot::{Curve, Figure, Marker, Panel};

use super::sampling::grid;
use super::{Report, Result, Size};

pub fn fill(report: &mut Report, _: Size) -> Result {
    report.note("The band is a and the rest b. It is [2, 4] for x·σ(t), and [0.7, 0.9] for its σ.");
    let band = |range| Bands::new([('a', range)], 'b');
    let (neuron, output) = (Fan::neuron(&band(2.0..=4.0)?), Fan::output(&band(0.7..=0.9)?));
    report.row("word of x = 5", neuron.word(5.0, -20.0)).as_published("bab");
    report.row("  its suffix at t = 0.5", neuron.word(5.0, 0.5)).published_exactly("ba").is("ab");

    let words = |fan: &Fan| fan.zones().into_iter().map(|zone| zone.word).collect::<Vec<_>>();
    let suffixes = words(&neuron);
    report.row("zones", suffixes.len()).disputed("six", suffixes.len() == 6).is(5);
    report.row("  their words", suffixes.join(" ")).as_published("a ab b ba bab");
    let letters = Partition::by(suffixes.iter().map(|word| word.chars().next()));
    let blocks = TransitionSystem::of_words(&suffixes)?.refine(&letters)?.count();
    report.row("  blocks of the coarsest bisimulation", blocks).as_published(5);
    for (name, fan, printed, ends) in [
        ("neuron", &neuron, ["2", "4"], [2.0, 4.0]),
        ("output", &output, ["σ⁻¹(0.7)", "σ⁻¹(0.9)"], [(7.0_f64 / 3.0).ln(), 9_f64.ln()]),
    ] {
        let zone = fan.zones().into_iter().find(|zone| zone.word == "ba");
        let found = zone.map_or([f64::NAN; 2], |zone| zone.patches[0].amplitude);
        for (side, end) in ["least", "greatest"].into_iter().enumerate() {
            let row = report.row(format!("{name}: {end} x in zone ba"), found[side]);
            row.published(printed[side]).near(ends[side], 1e-12);
        }
    }
    report.row("zones of the output", words(&output).len()).as_published(5);

    // The products of inner and outer weights add up to 1, as Eq. C.3 asks.
    let layer = |x: f64| 0.5 * sigmoid(4.0 * x) - sigmoid(x);
    let label = "rise from 1 to 2 of σ(4x)/2 − σ(x), which obeys Eq. C.3";
    let rise = layer(2.0) - layer(1.0);
    report.row(label, rise).disputed("≥ 0", rise >= 0.0).below(0.0);

    report.plot("thesis-C.2", "The zones of x·σ(t)", map(&neuron, 5.0, |level| level));
    report.plot("thesis-C.3", "The zones of σ(x·σ(t))", map(&output, 3.0, sigmoid));
    Ok(())
}

fn map(fan: &Fan, highest: f64, shown: fn(f64) -> f64) -> Figure {
    let (times, levels) = (grid(-4.0..=4.0, 70), grid(-0.1 * highest..=highest, 50));
    let points = times.iter().flat_map(|&time| levels.iter().map(move |&level| (time, level)));
    let zones = fan.zones().into_iter().map(|zone| {
        let is_inside =
            |&(time, level): &(f64, f64)| fan.word(level / sigmoid(time), time) == zone.word;
        let inside = points.clone().filter(is_inside).map(|(time, level)| (time, shown(level)));
        Curve::scatter(&zone.word, inside, Marker::Square)
    });
    Figure::new([Panel::new("t", "y", zones).tall()])
}
