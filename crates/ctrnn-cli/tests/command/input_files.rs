//! Files that are ambiguous or unsupported, and the flags that resolve them.

use crate::folder::{Folder, assert_near};

#[test]
fn every_command_requires_the_meaning_of_square_extra_numbers() {
    let directory = Folder::new();
    directory.write("gap.ns", "2\n1 1\n-2.75 -1.75\n1 1\n4.5 -1\n1 4.5\n0 0.5\n0.5 0\n");
    directory.output("compile oscillator.json --range -5:5 -o interpreter.json");
    for arguments in [
        "simulate gap.ns --time 1",
        "simulate interpreter.json --program gap.ns --time 0.01",
        "bench gap.ns --time 0.1",
        "analyse gap.ns",
        "compile gap.ns --range -5:5 -o out.json",
        "encode interpreter.json gap.ns",
        "compose gap.ns leaky.json -o out.json",
        "compare oscillator.json gap.ns --start 0:0 --budget 0.05",
        "export gap.ns --to ns -o out.ns",
        "export gap.ns --to json -o out.json",
    ] {
        directory.refuses(arguments, "gap.ns: the 2×2 numbers after the weights are ambiguous");
        let unsupported = "gap.ns: this version does not support gap junctions";
        directory.refuses(&format!("{arguments} --extra-numbers gap-junctions"), unsupported);
        directory.output(&format!("{arguments} --extra-numbers unused"));
    }
    assert_eq!(
        directory.json("simulate gap.ns --time 1 --extra-numbers unused"),
        directory.json("simulate oscillator.json --time 1")
    );
}

#[test]
fn input_columns_are_assigned_by_flag_and_printed() {
    let directory = Folder::new();
    directory
        .write("two.json", r#"{"weights": [[0, 0], [0, 0]], "input_weights": [[1, 0], [0, 1]]}"#);
    directory.write("inputs.csv", "a,b,clock\n0,2,0\n3,4,1\n5,6,2\n");
    let simulate = "simulate two.json --time 1 --inputs inputs.csv";
    directory.refuses(simulate, "both rise; head the time so, or pass --columns COLUMN=time");

    let assigned = format!("{simulate} --columns clock=time,b=input0,a=input1");
    let state = &directory.json(&assigned)["state"];
    assert_near(&state[0], 2.0 * (1.0 - (-1.0_f64).exp()), 1e-7);
    assert_near(&state[1], 0.0, 0.0);
    let (_, _, note) = directory.run(&format!("{simulate} --columns clock=time"));
    assert!(note.contains("the columns are a=input0, b=input1, clock=time"), "{note}");
    directory.refuses("simulate two.json --time 1 --inputs 1,2 --columns a=time", "a CSV file");
}

#[test]
fn fit_requires_column_roles_and_prints_them() {
    let directory = Folder::new();
    // The step response of ẏ = −y + 2·u.
    let format_row = |step: u8| {
        let time = f64::from(step) / 4.0;
        format!("{time},1,{}\n", 2.0 * (1.0 - (-time).exp()))
    };
    let rows: String = (0..12).map(format_row).collect();
    directory.write("named.csv", &format!("time,light,voltage\n{rows}"));
    directory.write("headed.csv", &format!("time,input0,state0\n{rows}"));
    let arguments = "--evaluations 100 --json -o best.json";
    let expected = "no role is given for column 2 (\"light\"), column 3 (\"voltage\")";
    directory.refuses(&format!("evolve fit named.csv {arguments}"), expected);

    let (code, output, note) =
        directory.run(&format!("evolve fit named.csv --columns light=input0,*=state {arguments}"));
    assert!(code == Some(0) && note.contains("time, light=input0, voltage=state0"), "{note}");
    assert_eq!(output, directory.output(&format!("evolve fit headed.csv {arguments}")));
}

#[test]
fn integer_section_is_rejected_by_sdp() {
    let directory = Folder::new();
    let problem = "1\n1\n-2\n1.0\n0 1 1 1 0.2\n0 1 2 2 -0.8\n1 1 1 1 1\n1 1 2 2 -1\n*INTEGER\n*1\n";
    directory.write("integer.dat-s", problem);
    directory.refuses("sdp integer.dat-s", "line 9: this version does not support integer");
}
