use serde_json::Value;

use crate::folder::{Folder, assert_near};

fn row<'a>(result: &'a Value, label: &str) -> &'a Value {
    let experiments = result["experiments"].as_array().unwrap();
    let mut rows = experiments.iter().flat_map(|one| one["rows"].as_array().unwrap());
    rows.find(|row| row["label"] == label).expect(label)
}

#[test]
fn published_figures_stand_beside_ours() {
    let folder = Folder::new();
    let result = folder.json("reproduce gates zones copy-machine polynomial --plots out/figures");
    assert!(result["disagreements"] == 0 && result["checks"].as_u64() > Some(80), "{result}");
    let nand = row(&result, "0 NAND 0");
    assert!(nand["published"] == "1.00" && nand["agrees"] == true, "{nand}");
    assert_near(&nand["ours"], 0.999_428, 1e-6);
    assert_eq!(row(&result, "Bool on mul*")["under"][0], "1 NAND 1");
    assert!(folder.read("out/figures/thesis-C.2.svg").contains("bab"));

    let text = folder.output("reproduce ZONES");
    assert!(text.lines().any(|line| line.split_whitespace().eq(["zones", "six", "5", "5", "ok"])));
    assert!(text.contains("CONTRADICTS the published six: zones is 5"), "{text}");
    assert_eq!(
        [&row(&result, "zones"), &nand].map(|row| &row["contradicts_published"]),
        [true, false]
    );
    folder.refuses("reproduce table", "copy-machine");
    folder.refuses("reproduce zones --plots leaky.json", "leaky.json");
}

#[test]
#[ignore = "slow"]
fn only_the_known_disagreements_remain() {
    let folder = Folder::new();
    let result = folder.json("reproduce --plots figures");
    assert_eq!(result["failures"], 0);
    // The only disagreements are with the thesis's 0.20% for mul*, at its three ratios.
    assert_eq!(result["disagreements"], 3);
    for ratio in [5, 50, 500] {
        let row = row(&result, &format!("mul*, r = {ratio}: at the end"));
        assert!(row["agrees"] == false && row["contradicts_published"] == true, "{row}");
        assert!(row["ours"].as_f64() > Some(3.0), "{row}");
    }
    assert_eq!(row(&result, "2 neurons, I = 1: mean proved δ")["contradicts_published"], true);
    for experiment in result["experiments"].as_array().unwrap() {
        let rows = experiment["rows"].as_array().unwrap();
        assert!(rows.iter().any(|row| row["agrees"] == true), "{experiment}");
    }
    let bound = row(&result, "Table 6, I = -5, w = 10 and 11: proved δ");
    assert_near(&bound["ours"], 10.955, 0.055);
    assert!(folder.read("figures/thesis-6.19.svg").contains("r = 500"));
}
