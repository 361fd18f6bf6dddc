//! A scratch folder to run the command in.

use std::process::{Command, Output};

use serde_json::Value;

pub struct Folder(tempfile::TempDir);

impl Folder {
    /// It starts with `leaky.json` (ẏ = −y + 1 + u) and `oscillator.json`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("leaky.json", r#"{"weights": [[0]], "drive": [1], "input_weights": [[1]]}"#);
        folder.write(
            "oscillator.json",
            r#"{"weights": [[4.5, 1], [-1, 4.5]], "bias": [-2.75, -1.75]}"#,
        );
        folder
    }

    pub fn path(&self) -> &std::path::Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ctrnn"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> (Option<i32>, String, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        (status.code(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
    }

    #[track_caller]
    pub fn output(&self, arguments: &str) -> String {
        let (code, output, message) = self.run(arguments);
        assert_eq!(code, Some(0), "{arguments}: {message}");
        output
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.output(&format!("{arguments} --json"))).unwrap()
    }

    /// Expects exit code 2, and a message with `expected` in it.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, expected: &str) {
        let (code, _, message) = self.run(arguments);
        assert!(code == Some(2) && message.contains(expected), "{arguments}: {code:?}, {message}");
    }
}

#[track_caller]
pub fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= tolerance, "{value} is not {expected}");
}
