use std::process::Command;

use ctrnn_core::files::NetworkFile;
use ctrnn_core::{Activation, Network, RandomNetworks};

use crate::deployed::{compile, compile_and_run};
use crate::folder::Folder;

#[test]
fn ns_and_json_hold_every_bit() {
    let folder = Folder::new();
    let network = RandomNetworks::new(4).gain(-2.0..=2.0).network(0).unwrap();
    network.save(folder.path().join("first.json")).unwrap();
    folder.output("export first.json --to ns -o second.ns");
    folder.write("third.ns", &(folder.read("second.ns") + "7.5 8"));
    folder.output("export third.ns --to ns -o fourth.ns");
    assert_eq!(
        NetworkFile::load(folder.path().join("fourth.ns")).unwrap().extra_numbers,
        [7.5, 8.0]
    );
    assert!(folder.run("export fourth.ns --to json -o last.json").2.contains("2 extra numbers"));
    assert_eq!(folder.read("last.json"), folder.read("first.json"));
}

#[test]
fn what_a_format_cannot_hold_is_refused_by_name() {
    let folder = Folder::new();
    folder.write("driven.json", r#"{"weights": [[1]], "drive": [1e300]}"#);
    folder.write("tanh.json", r#"{"weights": [[1]], "activation": "tanh"}"#);
    folder.output("compile oscillator.json --range -5:5 -o interpreter.json");
    for (arguments, expected) in [
        ("leaky.json --to ns", "leaky.json: the ns format cannot hold input_weights"),
        ("driven.json --to ns", "drive"),
        ("tanh.json --to ns", "activation"),
        ("interpreter.json --to ns", "interpreter"),
        ("driven.json --to rust", "drive[0]"),
        ("tanh.json --to c --name a;b", "C name"),
    ] {
        folder.refuses(&format!("export {arguments} -o out"), expected);
        assert!(!folder.path().join("out").exists());
    }
    folder.output("export interpreter.json --to json -o copy.json");
    folder.output("encode copy.json oscillator.json");
}

/// Inputs and dt for each call: short, long, not a number, negative and beyond the cap.
const CALLS: [([f64; 2], f64); 7] = [
    ([0.5, -1.0], 0.001),
    ([1.0, 0.25], 0.2),
    ([0.0, f64::NAN], 0.1),
    ([0.0, 0.0], -1.0),
    ([-1.0, 0.0], 1e9),
    ([0.0, 0.0], 0.0),
    ([2.0, 1.0], 0.05),
];

fn networks() -> impl Iterator<Item = Network> {
    let activations = [
        Activation::Logistic,
        Activation::Tanh,
        Activation::SaturatedLinear,
        Activation::Sigmoid { a: -1.5, b: -0.25, c: -0.7 },
    ];
    let family = RandomNetworks::new(3)
        .weights(-2.0..=2.0)
        .bias(-1.0..=1.0)
        .gain(0.5..=2.0)
        .tau(0.5..=2.0)
        .inputs(2);
    activations.into_iter().map(move |activation| {
        family
            .clone()
            .activation(activation)
            .network(0)
            .unwrap()
            .to_builder()
            .drive([1e-7, 0.0, -0.5])
            .build()
            .unwrap()
    })
}

/// For each call, whether it faulted and then the outputs.
fn by_the_library(network: &Network) -> Vec<f64> {
    let fixed = network.to_fixed::<3, 2>().unwrap();
    let mut controller = fixed.controller();
    let call = |(inputs, dt): &([f64; 2], f64)| {
        [&[f64::from(controller.step(inputs, *dt).is_err())][..], controller.outputs()].concat()
    };
    CALLS.iter().flat_map(call).collect()
}

#[track_caller]
fn assert_prints(command: &mut Command, expected: &[f64], tolerance: f64) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed: Vec<f64> = String::from_utf8(output.stdout)
        .unwrap()
        .split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect();
    assert!(
        printed.len() == expected.len()
            && printed.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance),
        "{printed:?}, {expected:?}"
    );
}

#[test]
#[ignore = "needs a C compiler"]
fn exported_c_agrees_with_the_library() {
    let folder = Folder::new();
    let calls: String = CALLS
        .iter()
        .map(|([a, b], dt)| format!("call({a:?}, {b:?}, {dt:?});").replace("NaN", "NAN"))
        .collect();
    let main = r#"
        #include <math.h>
        #include <stdio.h>
        #define LEG_DECLARATIONS_ONLY
        #include "leg.c"
        #include "plain.c"
        static leg_state leg;
        static void call(double a, double b, double dt) {
            leg_real inputs[LEG_INPUTS] = {(leg_real)a, (leg_real)b}, outputs[LEG_NEURONS];
            printf("%d ", leg_step(&leg, inputs, (leg_real)dt, outputs) != LEG_OK);
            for (int i = 0; i < LEG_NEURONS; i++) printf("%.17g ", (double)outputs[i]);
        }
        int main(void) { leg_reset(&leg); CALLS return 0; }
    "#;
    folder.write("main.c", &main.replace("CALLS", &calls));
    folder.output("export oscillator.json --to c -o plain.c");
    for network in networks() {
        network.save(folder.path().join("leg.json")).unwrap();
        for (precision, tolerance) in [("f32", 1e-5), ("f64", 1e-13)] {
            folder.output(&format!(
                "export leg.json --to c --name leg --precision {precision} -o leg.c"
            ));
            let flags = "-std=c99 -pedantic -Wall -Wextra -Wdouble-promotion -Werror -O2 main.c leg.c -o main";
            assert_prints(
                Command::new("cc").current_dir(folder.path()).args(flags.split(' ')),
                &[],
                0.0,
            );
            assert_prints(
                &mut Command::new(folder.path().join("main")),
                &by_the_library(&network),
                tolerance,
            );
        }
    }
}

#[test]
#[ignore = "builds a crate"]
fn exported_rust_agrees_with_the_library() {
    let folder = Folder::new();
    let core = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../ctrnn-core");
    let manifest = "[package]\nname = 'user'\nedition = '2024'\n[[bin]]\nname = 'user'\npath = 'main.rs'\n[dependencies]\n";
    folder.write(
        "Cargo.toml",
        &format!("{manifest}ctrnn-core = {{ path = {core:?}, default-features = false }}"),
    );
    let (mut modules, mut body, mut expected) = (String::new(), String::new(), Vec::new());
    for (index, network) in networks().enumerate() {
        network.save(folder.path().join("leg.json")).unwrap();
        folder.output(&format!("export leg.json --to rust --precision f64 -o leg{index}.rs"));
        modules += &format!("mod leg{index};");
        body += &format!("run(leg{index}::CONTROLLER);");
        expected.extend(by_the_library(&network));
    }
    folder.write("target.json", r#"{"weights": [[1]], "input_weights": [[2]]}"#);
    folder.output("compile target.json --range -2:2 --input-range 0:1 --precision f32 -o i.json");
    folder.output("export i.json --to rust -o interpreter.rs");
    modules += "mod interpreter;";
    body += "let mut running = ctrnn_core::Programmable::new(interpreter::CONTROLLER, [0.75, 1.0]);
        assert!(running.step(&[1.0], 0.01).is_ok());
        assert_eq!(running.step(&[-100.0], 0.01), Err(ctrnn_core::Fault::Input(0)));";
    let run = r#"fn run(mut controller: ctrnn_core::Controller<f64, 3, 2>) {
        for (inputs, dt) in CALLS {
            print!("{} ", u8::from(controller.step(&inputs, dt).is_err()));
            controller.outputs().iter().for_each(|output| print!("{output} "));
        }
    }"#;
    let run = run.replace("CALLS", &format!("{CALLS:?}").replace("NaN", "f64::NAN"));
    folder.write("main.rs", &format!("#![deny(warnings)] {modules} {run} fn main() {{ {body} }}"));
    assert_prints(
        Command::new(env!("CARGO")).current_dir(folder.path()).args([
            "run",
            "--quiet",
            "--offline",
        ]),
        &expected,
        0.0,
    );
}

#[test]
fn lossy_export_in_place_is_refused() {
    let directory = Folder::new();
    directory.write("a.ns", "1\n0.1 -2 1 4.1\n7.5 8\n");
    directory.write("a.json", r#"{"weights": [[0.1]]}"#);
    for (file, flags) in [
        ("a.ns", "--to json"),
        ("a.ns", "--to ns --precision f32"),
        ("a.json", "--to ns"),
        ("a.json", "--to json --precision f32"),
    ] {
        let before = directory.read(file);
        assert_eq!(directory.run(&format!("export {file} {flags} -o ./{file}")).0, Some(2));
        assert_eq!(directory.read(file), before);
    }
    for (file, format) in [("a.ns", "ns"), ("a.json", "json")] {
        let before = NetworkFile::load(directory.path().join(file)).unwrap();
        directory.output(&format!("export {file} --to {format} -o {file}"));
        assert_eq!(NetworkFile::load(directory.path().join(file)).unwrap(), before);
    }
}

#[test]
fn period_beyond_the_substep_cap_is_refused() {
    let directory = Folder::new();
    for target in ["c", "rust"] {
        // The substeps of ẏ = −y + 1 + u are 0.5 for RK4, and 0.05 for Euler.
        let export = format!("export leaky.json --to {target} -o out");
        directory.refuses(&format!("{export} --period 32.5"), "requires 65 substeps");
        directory.refuses(&format!("{export} --period 4 --controller euler"), "80 substeps");
        directory.refuses(&format!("{export} --period -1"), "period");
        assert_eq!(directory.json(&format!("{export} --period 32"))["max_substep"], 0.5);
    }
    directory.refuses("export leaky.json --to json --period 1 -o out", "period");
    directory.output("export leaky.json --to rust --controller euler -o out");
    assert!(directory.read("out").contains("NETWORK.controller().euler();"));
}

#[test]
fn f64_interpreter_is_not_rounded_to_f32() {
    let directory = Folder::new();
    directory.output("compile oscillator.json --range -5:5 --multiplier q1 -o q1.json");
    for target in ["c", "rust"] {
        directory.refuses(&format!("export q1.json --to {target} -o out"), "compiled for f64");
        directory.output(&format!("export q1.json --to {target} --precision f64 -o out"));
    }
}

#[test]
fn exported_controller_has_the_input_ranges_of_its_file() {
    let directory = Folder::new();
    directory.write("target.json", r#"{"weights": [[1]], "input_weights": [[2, 1]]}"#);
    let flags = "--range -2:2 --input-range 0:3 --only input_weights:0:1 --precision f32";
    directory.output(&format!("compile target.json {flags} -o interpreter.json"));
    directory.output("export interpreter.json --to rust -o out");
    let expected = ".input_ranges([[-3.4028235e38, 3.4028235e38], [0.0, 3.0], [0.0, 1.0]])";
    assert!(directory.read("out").contains(expected));

    let composition = r#"{"weights": [[1]], "input_weights": [[2, 1]], "interpreter":
        {"format": "dma-composition/1", "input_limits": [{"terms": TERMS, "range": [0.5, 1]}]}}"#;
    directory.write("composition.json", &composition.replace("TERMS", "[[1, -0.5]]"));
    directory.output("export composition.json --to rust -o out");
    assert!(directory.read("out").contains(", [-2.0, -1.0]])"));
    directory.write("composition.json", &composition.replace("TERMS", "[[0, 1], [1, 1]]"));
    directory.refuses("export composition.json --to c -o out", "input_limits[0]");
}

/// Runs `body` as the `main` of a program that includes `leg.c`, and returns what it prints.
#[track_caller]
fn run_c_main(directory: &Folder, flags: &str, body: &str) -> String {
    let includes = "#include <math.h>\n#include <stdio.h>\n#include \"leg.c\"";
    let setup = "leg_state leg; leg_real outputs[LEG_NEURONS]; leg_reset(&leg);";
    directory.write("main.c", &format!("{includes}\nint main(void) {{ {setup} {body} }}"));
    compile_and_run(directory, &format!("cc -std=c99 -O2 {flags} main.c"))
}

#[test]
#[ignore = "needs C and C++ compilers"]
fn exported_c_links_from_cpp_and_rejects_finite_math() {
    let directory = Folder::new();
    directory.output("export oscillator.json --to c --name leg -o leg.c");
    let main = "#define LEG_DECLARATIONS_ONLY\n#include \"leg.c\"\nint main() { leg_state leg; \
        leg_real outputs[2]; leg_reset(&leg); return leg_step(&leg, nullptr, 0.1f, outputs); }";
    directory.write("main.cpp", main);
    compile_and_run(&directory, "c++ -Wall -Wextra -Werror main.cpp -x c leg.c");
    compile_and_run(&directory, "c++ -Wall -Wextra -Werror main.cpp -x c++ leg.c");
    for flag in ["-Ofast", "-ffast-math", "-ffinite-math-only"] {
        let (is_compiled, diagnostics) = compile(&directory, &format!("cc -c {flag} leg.c"));
        assert!(!is_compiled && diagnostics.contains("#error"), "{flag}: {diagnostics}");
    }
}

#[test]
#[ignore = "needs a C compiler"]
fn exported_c_reports_faults_and_allows_aliasing() {
    let directory = Folder::new();
    directory.output("export leaky.json --to c --name leg -o leg.c");
    let step = r#"leg_real input = 1; int status = leg_step(&leg, &input, 1, outputs);
        printf("%d %.3f", status, leg.state[0]);"#;
    // ẏ = −y + 2 gives 2·(1 − 1/e); Euler gives 2·(1 − 0.5²) and 2·(1 − 0.95²⁰).
    for (flags, expected) in [
        ("", "0 1.264"),
        ("-DLEG_LONGEST_SUBSTEP=0.5", "0 1.500"),
        ("-DLEG_EULER=1", "0 1.283"),
        ("-DLEG_LONGEST_SUBSTEP=0.1 -DLEG_EULER=0", "0 1.264"),
        ("-DLEG_LONGEST_SUBSTEP=3", "4 0.000"),
        ("-DLEG_LONGEST_SUBSTEP=-1", "4 0.000"),
        ("-DLEG_MOST_SUBSTEPS=0", "4 0.000"),
    ] {
        assert_eq!(run_c_main(&directory, flags, step), expected, "{flags}");
    }
    let aliased =
        r#"outputs[0] = 1; leg_step(&leg, outputs, 1, outputs); printf("%.3f", leg.state[0]);"#;
    assert_eq!(run_c_main(&directory, "", aliased), "1.264");
    assert_eq!(run_c_main(&directory, "", &format!("leg.carry[0] = NAN; {step}")), "0 1.264");
    assert!(run_c_main(&directory, "", &format!("leg.state[0] = NAN; {step}")).starts_with("5 "));
}

#[test]
#[ignore = "needs a C compiler"]
fn exported_c_interpreter_rejects_inputs_out_of_range() {
    let directory = Folder::new();
    directory.write("target.json", r#"{"weights": [[1]], "input_weights": [[2]]}"#);
    let flags = "--range -2:2 --input-range 0:1 --precision f32";
    directory.output(&format!("compile target.json {flags} -o interpreter.json"));
    directory.output("export interpreter.json --to c --name leg -o leg.c");
    let body = r#"leg_real inputs[4][3] = {{1, 0.75, 1}, {-100, 0.75, 1}, {1.01, 0.75, 1}, {0, 2, 1}};
        for (int k = 0; k < 4; k++) printf("%d", leg_step(&leg, inputs[k], 0.01f, outputs));"#;
    assert_eq!(run_c_main(&directory, "", body), "0111");
}

#[test]
fn composition_of_an_f64_interpreter_is_not_rounded_to_f32() {
    let directory = Folder::new();
    let compose = |precision: &str| {
        let flags = format!("--range -2:2 --input-range 0:1 --precision {precision}");
        directory.output(&format!("compile leaky.json {flags} -o interpreter.json"));
        directory.output("compose leaky.json interpreter.json -o inner.json");
        directory.output("compose inner.json leaky.json -o outer.json");
    };
    compose("f64");
    directory.refuses("export outer.json --to c -o out", "compiled for f64");
    directory.refuses("simulate outer.json --time 1 --precision f32", "compiled for f64");
    directory.output("export outer.json --to c --precision f64 -o out");
    compose("f32");
    directory.output("export outer.json --to c -o out");
}
