use crate::folder::Folder;

#[test]
fn tighter_settings_cost_more_and_err_less() {
    let folder = Folder::new();
    let table = folder.json("bench oscillator.json --method rk4,dop853 --plot methods.svg");
    for method in ["rk4", "dop853"] {
        let runs: Vec<_> = table["runs"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|run| run["method"] == method)
            .collect();
        let (loose, tight) = (runs[0], runs[runs.len() - 1]);
        let of = |run: &serde_json::Value, field: &str| run[field].as_f64().unwrap();
        assert!(of(loose, "evaluations") < of(tight, "evaluations"));
        assert!(of(tight, "error") < 1e-10 && of(loose, "error") > 1e-8);
        assert!(folder.read("methods.svg").contains(method));
    }
}
