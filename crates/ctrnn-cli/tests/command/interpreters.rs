use crate::folder::{Folder, assert_near};

#[test]
fn one_interpreter_runs_two_programs() {
    let folder = Folder::new();
    folder.write("other.json", r#"{"weights": [[-2, 0], [5, 1]], "bias": [-2.75, -1.75]}"#);
    assert_eq!(
        folder.json("compile oscillator.json --range -5:5 -o interpreter.json")["program_inputs"],
        4
    );
    assert_eq!(
        folder.json("encode interpreter.json other.json")["program"],
        serde_json::json!([0.3, 0.5, 1.0, 0.6])
    );
    for target in ["oscillator.json", "other.json"] {
        let direct = folder.json(&format!("simulate {target} --time 10 --state 1,-1"));
        let interpreted = folder
            .json(&format!("simulate interpreter.json --program {target} --time 10 --state 1,-1"));
        let program = folder.output(&format!("encode interpreter.json {target}"));
        let plain = folder.json(&format!("simulate interpreter.json --inputs {program} --time 1"));
        let from_rest = folder.json(&format!("simulate {target} --time 1"));
        for neuron in 0..2 {
            assert_near(
                &interpreted["state"][neuron],
                direct["state"][neuron].as_f64().unwrap(),
                1e-4,
            );
            assert_near(
                &plain["state"][neuron],
                from_rest["state"][neuron].as_f64().unwrap(),
                0.02,
            );
        }
    }
}

#[test]
fn what_does_not_fit_is_named() {
    let folder = Folder::new();
    folder.output("compile oscillator.json --range 0:5 -o interpreter.json");
    folder.refuses(
        "encode interpreter.json oscillator.json",
        "oscillator.json: weights[1][0] is -1.0, outside",
    );
    folder.refuses(
        "simulate interpreter.json --program leaky.json --time 1",
        "leaky.json: the number of neurons",
    );
    folder.refuses(
        "encode leaky.json oscillator.json",
        "leaky.json: this network is not an interpreter",
    );
    folder.refuses("compile oscillator.json --range 5:0 -o other.json", "low end first");
    folder.refuses("compile oscillator.json --range 0:5 --ratio -1 -o other.json", "ratio is -1");
    for (flags, expected) in [
        ("--multiplier q3", "no multiplier named"),
        ("--multiplier first-order", "an equation"),
        ("--multiplier leaky.json", "leaky.json: a multiplier needs 2 inputs"),
        ("--read-out 1,2", "need a network's file"),
        ("--only weights:0:2", "weights[0][2] is not in the network"),
        ("--accuracy 1e-3", "weights[1][0] is -1.0, outside"),
    ] {
        folder.refuses(
            &format!("compile oscillator.json --range 0:5 {flags} -o other.json"),
            expected,
        );
    }
    folder.refuses("decode interpreter.json 0.5,0.5,-0.1,0.5", "program[2] is -0.1");
    folder.refuses("decode interpreter.json absent.json", "no such file, nor numbers");
    folder.refuses(
        "compose interpreter.json leaky.json --program 1=0 -o x.json",
        "part 1 has no output 1",
    );
    folder.refuses("circuit nand leaky.json leaky.json -o x.json", "take files");
}

#[test]
fn decode_undoes_encode() {
    let folder = Folder::new();
    folder.output(
        "compile leaky.json --range -3:3 --input-range 0:1 --drive-range 0:7 -o interpreter.json",
    );
    for flag in ["", "--json"] {
        let printed = folder.output(&format!("encode interpreter.json leaky.json {flag}"));
        folder.write("program", &printed);
        folder.output("decode interpreter.json program -o back.json");
        assert_eq!(
            folder.json("simulate back.json --time 1 --inputs 1"),
            folder.json("simulate leaky.json --time 1 --inputs 1")
        );
    }
    let decoded = folder.json("decode interpreter.json 1,0.25,0");
    assert_eq!(
        (&decoded["weights"][0][0], &decoded["input_weights"][0][0]),
        (&3.0.into(), &(-1.5).into())
    );
}

#[test]
fn the_summary_reports_the_multiplier_and_the_accuracy() {
    let folder = Folder::new();
    let compile = |flags: &str| {
        folder.json(&format!("compile oscillator.json --range -5:5 {flags} -o interpreter.json"))
    };
    let small = compile("--multiplier q1 --row-inputs --no-lag-cancellation --precision f32");
    assert_eq!((&small["neurons"], &small["program_inputs"]), (&8.into(), &6.into()));
    assert_eq!(small["multiplier_report"]["latching"], "never");
    let [coarse, fine] =
        ["1e-3", "1e-5"].map(|accuracy| compile(&format!("--accuracy {accuracy}")));
    assert_near(&fine["measured_error"], 0.0, 5e-6);
    assert!(fine["ratio"].as_f64().unwrap() > 8.0 * coarse["ratio"].as_f64().unwrap());
    folder.write("own.json", r#"{"weights": [[8]], "input_weights": [[1, 1]], "bias": [-5]}"#);
    assert!(compile("--multiplier own.json")["multiplier_report"]["latching"]["found"].is_object());
}

#[test]
fn bool_is_switched_by_a_schedule_a_programmer_and_a_memory() {
    let folder = Folder::new();
    for name in ["bool", "nand", "or", "programmer"] {
        folder.output(&format!("circuit {name} -o {name}.json"));
    }
    let answer = |run: &str, truth| {
        assert_near(&folder.json(&format!("simulate {run}"))["output"][0], truth, 0.1)
    };
    folder.write("data.csv", "t,a,b\n0,0,0\n5,1,1\n");
    let switched = "bool.json --program nand.json --switch 20:or.json --inputs data.csv";
    answer(&format!("{switched} --time 20"), 0.0);
    answer(&format!("{switched} --time 40"), 1.0);

    let whole = folder.json("compose bool.json programmer.json --program 1=0 --wire input.0=0.input.0 --wire input.0=0.input.1 -o whole.json");
    assert_eq!(whole["inputs"], serde_json::json!(["input.0", "1.input.0"]));
    answer("whole.json --inputs 1,1 --time 20", 0.0);
    answer("whole.json --inputs 1,0 --time 20", 1.0);

    folder.output("circuit memory bool.json nand.json or.json -o memory.json");
    folder.output("compose bool.json memory.json --program 1=0 -o whole.json");
    folder.write("cue.csv", "t,a,b,nand,or\n0,1,1,0,0\n20,1,1,0,1\n21,1,1,0,0\n");
    answer("whole.json --inputs cue.csv --time 20", 0.0);
    answer("whole.json --inputs cue.csv --time 60", 1.0);

    // OR of 1 and 1 is true, which cues NAND, whose answer then cues nothing.
    folder.output(
        "circuit self-programming bool.json or.json nand.json --switch 0:above:0.9:1 -o loop.json",
    );
    answer("loop.json --inputs 1,1 --time 20", 0.0);
}

#[test]
fn fifty_neurons_run_through_their_file() {
    let folder = Folder::new();
    let family = ctrnn_core::RandomNetworks::new(50).weights(0.0..=10.0).tau(1.0..=1.0);
    folder.write("large.json", &serde_json::to_string(&family.network(0).unwrap()).unwrap());
    assert_eq!(
        folder.json("compile large.json --range 0:10 -o interpreter.json")["neurons"],
        10_100
    );
    let direct = folder.json("simulate large.json --time 20");
    let interpreted = folder.json("simulate interpreter.json --program large.json --time 20");
    for neuron in 0..50 {
        assert_near(&interpreted["state"][neuron], direct["state"][neuron].as_f64().unwrap(), 1e-4);
    }
}

#[test]
fn stack_machines_run() {
    let folder = Folder::new();
    let copied = folder.json("stack copy --stacks 001");
    assert_eq!((&copied["steps"], &copied["codes"][1]), (&7.into(), &"53/64".into()));
    let inverter = r#"{"states": 2, "stacks": 2, "rules": [
        {"state": 0, "read": "0*", "next": 0, "act": ["pop", "push1"]},
        {"state": 0, "read": "1*", "next": 0, "act": ["pop", "push0"]}]}"#;
    folder.write("inverter.json", inverter);
    let inverted =
        folder.json("stack inverter.json --stacks 1101,1 --precision f32 -o network.json");
    assert_eq!(inverted["stacks"], serde_json::json!(["", "01001"]));
    folder.output("simulate network.json --time 3 --method euler --step 1");
    folder.refuses(
        "stack inverter.json --stacks 1111111,000000 --precision f32",
        "f32 holds only 12",
    );
    folder.write("faulty.json", &inverter.replace("1*", "1"));
    folder.refuses("stack faulty.json", "faulty.json: rules[1]: read needs");
}

#[test]
fn the_printed_error_is_still_a_bound() {
    let text = Folder::new().output("compile oscillator.json --range -5:5 -o interpreter.json");
    let after = text.split("off by up to ").nth(1).unwrap();
    let printed: f64 = after.split(' ').next().unwrap().parse().unwrap();
    let error = (dma::Multiplier::Q4.product(1.0, 1.0).unwrap() - 1.0).abs();
    assert!(1.04e-7 < error && error <= printed && printed < 1.02 * error, "{error}: {text}");
}

#[test]
fn an_input_outside_the_compiled_range_is_refused() {
    let folder = Folder::new();
    folder.write("one.json", r#"{"weights": [[1]], "input_weights": [[2]]}"#);
    folder.write("late.csv", "t,u\n0,1\n2,-100\n");
    folder.output("compile one.json --range -5:5 --input-range 0:1 -o interpreter.json");
    let wires = "--wire 0.6=0.program.0 --wire 0.7=0.program.1";
    folder.output(&format!("compose interpreter.json {wires} -o whole.json"));
    folder.output("compose whole.json oscillator.json -o nested.json");
    let expected = folder.json("simulate one.json --inputs 1 --time 20")["state"][0].clone();
    for (model, program) in [
        ("interpreter.json --program one.json", ""),
        ("interpreter.json --program one.json --precision f32", ""),
        ("interpreter.json --program one.json --switch 1:one.json", ""),
        ("interpreter.json", ",0.6,0.7"),
        ("whole.json", ""),
        ("nested.json", ""),
    ] {
        let simulate = format!("simulate {model} --time 20 --inputs");
        let end = folder.json(&format!("{simulate} 1{program}"));
        assert_near(&end["state"][0], expected.as_f64().unwrap(), 1e-3);
        let message = "inputs[0] is -100.0 at time 0, outside the range 0.0:1.0";
        folder.refuses(&format!("{simulate} -100{program}"), message);
        if program.is_empty() {
            folder.refuses(&format!("{simulate} late.csv"), "-100.0 at time 2");
        }
    }
    folder.refuses("simulate interpreter.json --time 1 --inputs 1,0.6,7", "inputs[2] is 7.0");
    folder
        .refuses("compose interpreter.json --wire -100=0.input.0 -o x.json", "0.input.0 can carry");
    folder.refuses("encode whole.json one.json", "not an interpreter");
    folder.output("compare whole.json whole.json --start 0:0 --input-range 0:0 --budget 0");
}

#[test]
fn the_accuracy_holds_after_an_input_step() {
    let folder = Folder::new();
    folder.write("one.json", r#"{"weights": [[1]], "input_weights": [[2]]}"#);
    folder.write("step.csv", "t,u\n0,0\n1,1\n");
    let compile = "compile one.json --range -5:5 --input-range 0:1 --accuracy 1e-5 -o out.json";
    let ratio = folder.json(compile)["ratio"].as_f64().unwrap();
    // The error is 2·t·e^(−t·ratio) at time t after the step, so it peaks at t = 1/ratio.
    let flags = format!("--inputs step.csv --tol 1e-11 --time {}", 1.0 + 1.0 / ratio);
    let [expected, actual] = ["one.json", "out.json --program one.json"]
        .map(|model| folder.json(&format!("simulate {model} {flags}"))["state"][0].clone());
    let peak = 2.0 / (std::f64::consts::E * ratio);
    assert_near(&actual, expected.as_f64().unwrap() - peak, 0.01 * peak);
    assert!((1e-6..1e-5).contains(&peak), "{peak}");
}

#[test]
fn an_oversized_composition_is_refused_before_its_remaining_parts_are_read() {
    let folder = Folder::new();
    folder
        .write("wide.json", r#"{"weights": {"rows": 2600000, "columns": 2600000, "entries": []}}"#);
    folder
        .refuses("compose wide.json wide.json absent.json -o x.json", "too many neurons: 5200000");
}

#[test]
fn runs_that_an_interpreter_was_not_compiled_for_are_refused() {
    let folder = Folder::new();
    folder.write("calm.json", r#"{"weights": [[0, -2], [2, 0]], "bias": [-2.75, -1.75]}"#);
    let compile = |flags: &str| {
        folder.output(&format!("compile calm.json --range -5:5 --multiplier q1 {flags} -o i.json"))
    };
    let switched = "simulate i.json --program calm.json --switch 1:oscillator.json --time 2";
    compile("");
    let expected = folder.json(switched)["state"][0].as_f64().unwrap();
    folder.refuses(&format!("{switched} --precision f32"), "compiled for f64");
    folder.refuses("simulate i.json --time 1 --precision f32", "compiled for f64");
    compile("--precision f32");
    assert_near(&folder.json(&format!("{switched} --precision f32"))["state"][0], expected, 0.02);
    compile("--row-inputs");
    folder.refuses(switched, "cannot change its program");
}
