use serde_json::json;

use crate::folder::{Folder, assert_near};

#[test]
fn the_oscillator_is_analysed_and_drawn() {
    let folder = Folder::new();
    let found = folder.json(
        "analyse oscillator.json --cycles --lyapunov --time 3000 --budget 100 --plot plane.svg",
    );
    let focus = &found["equilibria"][0];
    assert_eq!((&found["complete"], &focus["stable"]), (&json!(true), &json!(false)));
    assert_eq!(focus["state"], json!([2.75, 1.75]));
    assert_near(&focus["eigenvalues"][1][0], 0.125, 1e-14);
    assert_near(&focus["eigenvalues"][1][1], -0.25, 1e-14);
    assert_eq!(found["signature"], json!([{"stable": 0, "unstable": 2, "neutral": 0, "count": 1}]));
    assert_near(&found["limit_cycles"]["cycles"][0]["period"], 28.9999079, 1e-7);
    assert_near(&found["lyapunov"]["exponents"][0], 0.0, 2e-3);
    assert!(folder.read("plane.svg").contains("limit cycle"));

    let text = folder.output("analyse oscillator.json");
    assert!(text.starts_with("1 equilibrium, proved complete") && text.contains("0.125 ± 0.25i"));
    let text = folder.output("analyse oscillator.json --budget 0");
    assert!(text.contains("the budget ran out"), "{text}");
}

#[test]
fn inputs_are_held_varied_and_swept() {
    let folder = Folder::new();
    folder.write("one.json", r#"{"weights": [[5]], "input_weights": [[1]]}"#);
    let found =
        folder.json("analyse one.json --inputs -2.5 --vary inputs[0]=-5:0 --plot folds.svg");
    assert_eq!(found["equilibria"].as_array().unwrap().len(), 3);
    assert_near(&found["continuation"]["bifurcations"][1]["value"], -2.344389661, 1e-9);
    assert_near(&found["one_neuron"]["folds"][0]["drive"], -2.655610339, 1e-9);
    assert!(folder.read("folds.svg").contains("fold"));

    let text =
        folder.output("analyse one.json --surface inputs[0]=-5:0:3 --surface weights[0][0]=3:5:2");
    assert!(
        text.contains("5 with 1 equilibrium, 1 stable")
            && text.contains("1 with 3 equilibria, 2 stable"),
        "{text}"
    );
}

#[test]
fn lesions_and_conversions_are_analysed_and_saved() {
    let folder = Folder::new();
    let found = folder.json("analyse oscillator.json --activation tanh -o tanh.json");
    assert_eq!(
        (&found["state_scale"], &found["equilibria"][0]["state"]),
        (&json!(0.5), &json!([1.375, 0.875]))
    );
    assert_eq!(folder.json("analyse tanh.json")["equilibria"], found["equilibria"]);
    let found = folder.json("analyse oscillator.json --silence 0 --cut 1:1,0:1");
    assert_eq!(found["equilibria"][0]["state"], json!([0.0, 0.0]));
}

#[test]
fn an_interpreter_has_the_equilibria_of_its_program() {
    let folder = Folder::new();
    folder.write("latch.json", r#"{"weights": [[8]], "drive": [-4]}"#);
    folder.output("compile latch.json --range 0:10 -o interpreter.json");
    let [direct, interpreted] = ["latch.json", "interpreter.json --program latch.json"]
        .map(|network| folder.json(&format!("analyse {network}"))["equilibria"].clone());
    assert_eq!(interpreted.as_array().unwrap().len(), 3);
    for index in 0..3 {
        assert_near(
            &interpreted[index]["state"][0],
            direct[index]["state"][0].as_f64().unwrap(),
            1e-2,
        );
        assert_eq!(interpreted[index]["stable"], direct[index]["stable"]);
    }
}

#[test]
fn bad_questions_are_refused() {
    let folder = Folder::new();
    for (flags, cause) in [
        ("--inputs 1", "oscillator.json: inputs has 1 number, but needs 0"),
        ("--budget -1", "--budget"),
        ("--vary bias[2]=0:1", "there is no neuron 2"),
        ("--vary bias=0:1", "a parameter is written"),
        ("--surface bias[0]=0:1:0", "points is 0"),
        ("--silence 5", "there is no neuron 5"),
        ("--activation saturated-linear", "conjugate to no other"),
        ("--plot out.svg --neurons 0,2", "there is no neuron 2"),
        ("--plot out.svg --neurons 1,1", "two different neurons"),
    ] {
        folder.refuses(&format!("analyse oscillator.json {flags}"), cause);
    }
}

#[test]
fn a_program_is_not_analysed_outside_its_input_range() {
    let directory = Folder::new();
    directory.output("compile leaky.json --range -2:2 --input-range 0:1 -o interpreter.json");
    let command = "analyse interpreter.json --program leaky.json --inputs -100";
    directory.refuses(command, "outside the range 0.0:1.0");
}
