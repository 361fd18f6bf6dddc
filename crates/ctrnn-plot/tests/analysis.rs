//! The plots of analyses, read back as XML.

use ctrnn_core::Network;
use ctrnn_core::analysis::{Analysis, Parameter, Sweep};
use ctrnn_plot::{Figure, bifurcation_diagram, phase_portrait, stability_surface};
use roxmltree::Document;

fn texts(figure: &Figure) -> Vec<String> {
    let svg = figure.to_svg().unwrap();
    let document = Document::parse(&svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| Some(node.text()?.trim().to_owned())).collect()
}

#[test]
fn a_portrait_marks_each_equilibrium_by_its_kind() {
    let network = Network::builder([[6.5, 1.0], [1.0, 6.5]]).bias([-3.75; 2]).build().unwrap();
    let analysis = Analysis::new(&network);
    let figure = phase_portrait(
        &analysis.phase_portrait([0, 1]).unwrap(),
        &analysis.equilibria().unwrap(),
        &[],
    );
    for name in ["nullcline 0", "nullcline 1", "orbit", "sink", "saddle", "source"] {
        assert_eq!(texts(&figure).iter().filter(|text| *text == name).count(), 1, "{name}");
    }
    // Four sinks and a source, which takes two circles, and the same again in the legend.
    assert_eq!(figure.to_svg().unwrap().matches("<circle").count(), 4 + 2 + 3);
}

#[test]
fn diagrams_and_surfaces_name_what_occurs_and_nothing_else() {
    for (weight, is_bistable) in [(3.0, false), (8.0, true)] {
        let network = Network::new([[weight]]).unwrap();
        let diagram =
            Analysis::new(&network).continuation(Parameter::Drive(0), -8.0..=0.0).unwrap();
        let sweeps = [
            Sweep::new(Parameter::Drive(0), -8.0..=0.0, 9),
            Sweep::new(Parameter::Bias(0), 0.0..=1.0, 2),
        ];
        let surface = Analysis::new(&network).stability_surface(sweeps).unwrap();
        let all = [
            texts(&bifurcation_diagram(&diagram, &[0, 7])),
            texts(&stability_surface(&surface, 0)),
        ]
        .concat();
        for name in ["fold", "unstable", "not stable", "2 stable"] {
            assert_eq!(all.iter().any(|text| text == name), is_bistable, "{name}");
        }
    }
}
