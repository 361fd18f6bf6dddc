//! Runs the default controller in f32, in Rust or as exported C, over a list of held inputs.

use std::fmt::Write;
use std::process::Command;

use ctrnn_core::Network;
use ctrnn_core::files::{Export, NetworkFile, Target};

use crate::folder::Folder;

/// A network of 1 to 4 neurons and at most one input, and the calls to make.
pub struct Run {
    pub network: Network,
    pub start: Vec<f64>,
    pub dt: f64,
    /// The input, and the number of calls for which it is held.
    pub segments: Vec<(f64, u64)>,
}

/// The state, then the outputs, after each segment.
pub type Samples = Vec<Vec<f64>>;

pub fn run_in_rust(runs: &[Run]) -> Vec<Samples> {
    let dispatch = |run: &Run| match run.network.neurons() {
        1 => run_controller::<1>(run),
        2 => run_controller::<2>(run),
        3 => run_controller::<3>(run),
        _ => run_controller::<4>(run),
    };
    runs.iter().map(dispatch).collect()
}

fn run_controller<const N: usize>(run: &Run) -> Samples {
    let mut builder = run.network.to_builder();
    if run.network.inputs() == 0 {
        builder = builder.input_weights([[0.0]; N]);
    }
    let network = builder.build().unwrap().cast::<f32>().unwrap().to_fixed::<N, 1>().unwrap();
    let mut controller = network.controller();
    controller.restore(std::array::from_fn(|i| run.start[i] as f32)).unwrap();
    let run_segment = |&(input, call_count): &(f64, u64)| {
        for _ in 0..call_count {
            controller.step(&[input as f32], run.dt as f32).unwrap();
        }
        controller.state().into_iter().chain(*controller.outputs()).map(f64::from).collect()
    };
    run.segments.iter().map(run_segment).collect()
}

pub fn run_in_c(runs: &[Run]) -> Vec<Samples> {
    let mut source = "#include <stdio.h>\n".to_owned();
    let mut calls = String::new();
    for (index, Run { network, start, dt, segments }) in runs.iter().enumerate() {
        let (file, name) = (NetworkFile::from(network.clone()), format!("n{index}"));
        source += &Export::new(&file, Target::C).precision::<f32>().name(&name).to_text().unwrap();
        let join = |values: Vec<String>| values.join(",");
        let start = join(start.iter().map(|y| format!("{y:?}")).collect());
        let inputs = join(segments.iter().map(|segment| format!("{:?}", segment.0)).collect());
        let counts = join(segments.iter().map(|segment| segment.1.to_string()).collect());
        let (neurons, segment_count) = (network.neurons(), segments.len());
        write!(
            source,
            r#"static int run_{name}(void) {{
                static const float inputs[] = {{{inputs}}};
                static const long counts[] = {{{counts}}};
                {name}_state network = {{{{{start}}}}};
                float outputs[{neurons}];
                for (int k = 0; k < {segment_count}; k++) {{
                    for (long call = 0; call < counts[k]; call++)
                        if ({name}_step(&network, inputs + k, {dt:?}, outputs)) return 1;
                    for (int i = 0; i < {neurons}; i++) printf("%.17g ", network.state[i]);
                    for (int i = 0; i < {neurons}; i++) printf("%.17g ", outputs[i]);
                }}
                return 0;
            }}
            "#
        )
        .unwrap();
        calls += &format!("run_{name}() || ");
    }
    let directory = Folder::new();
    directory.write("main.c", &format!("{source}int main(void) {{ return {calls}0; }}"));
    let printed = compile_and_run(&directory, "cc -std=c99 -O0 main.c");
    let mut numbers = printed.split_whitespace().map(|word| word.parse().unwrap());
    let read_samples = |run: &Run| {
        let read_sample = |_| (0..2 * run.start.len()).map(|_| numbers.next().unwrap()).collect();
        run.segments.iter().map(read_sample).collect()
    };
    runs.iter().map(read_samples).collect()
}

/// Whether the compiler succeeded, and its diagnostics. The program is written to `main`.
pub fn compile(directory: &Folder, command_line: &str) -> (bool, String) {
    let mut words = command_line.split_whitespace();
    let mut compiler = Command::new(words.next().unwrap());
    compiler.current_dir(directory.path()).args(words).args(["-o", "main"]);
    let output = compiler.output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned())
}

/// The standard output of the compiled program, which must exit with 0.
#[track_caller]
pub fn compile_and_run(directory: &Folder, command_line: &str) -> String {
    let (is_compiled, diagnostics) = compile(directory, command_line);
    assert!(is_compiled, "{diagnostics}");
    let output = Command::new(directory.path().join("main")).output().unwrap();
    assert!(output.status.success(), "{}", output.status);
    String::from_utf8(output.stdout).unwrap()
}
