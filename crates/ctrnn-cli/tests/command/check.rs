use serde_json::{Value, json};

use crate::folder::Folder;

#[test]
fn a_certificate_is_accepted_only_as_it_was_written() {
    let folder = Folder::new();
    folder.write("keen.json", r#"{"weights": [[0.5]], "drive": [1]}"#);
    folder.output("compile leaky.json --range -1:3 --ratio 50 -o interpreter.json");
    for other in ["keen.json", "interpreter.json", "--step 0.01 --precision f32"] {
        let flags = "--start -1:1 --input-range 0:0 --budget 0.3 --certificate proof.json";
        let delta = folder.json(&format!("compare leaky.json {other} {flags}"))["delta"].clone();
        let verdict = folder.json("check proof.json");
        assert_eq!([&verdict["delta"], &verdict["claimed"]], [&delta; 2]);
        assert_eq!(verdict["valid"], true);
        let (claim, text) = (verdict["claim"].as_str().unwrap(), folder.output("check proof.json"));
        assert!(claim.contains("-1.0:1.0") && claim.lines().all(|line| text.contains(line)));
        let is_interpreter = other == "interpreter.json";
        assert_eq!(claim.contains("start steady"), is_interpreter, "{claim}");
        assert_eq!(verdict["program"].is_array(), is_interpreter);
        assert_eq!(claim.contains("steps of 0.01 in f32"), other.contains("--step"), "{claim}");

        let mut certificate: Value = serde_json::from_str(&folder.read("proof.json")).unwrap();
        assert_eq!(certificate["network_a"]["drive"], json!([1.0]));
        certificate["delta"] = json!(0.99 * delta.as_f64().unwrap());
        folder.write("lowered.json", &format!("\u{feff}{certificate:#}"));
        let (code, output, message) = folder.run("check lowered.json --json");
        assert!(code == Some(1) && message.contains("shows only"), "{message}");
        assert_eq!(serde_json::from_str::<Value>(&output).unwrap()["valid"], false);
    }
    folder.write("cut.json", &folder.read("proof.json")[..100]);
    folder.refuses("check cut.json", "EOF");
    for (field, cause) in [("\"program\":[]", "is empty"), ("\"delta\":0", "duplicate field")] {
        folder.write("more.json", &format!("{{{field},{}", &folder.read("proof.json")[1..]));
        folder.refuses("check more.json", cause);
    }
    folder.refuses("check leaky.json", "a certificate must have");
    folder.refuses("check absent.json", "absent.json");
}
