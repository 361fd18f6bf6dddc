//! Comparison cases, one JSON object a line.

use bisim::{Observable, Question};
use ctrnn_core::Network;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Case {
    pub name: String,
    pub a: Network,
    pub b: Network,
    /// The worst distance that an independent search found; 0 if there was none.
    #[serde(default)]
    pub simulated: f64,
    start: [f64; 2],
    #[serde(default)]
    independent: bool,
    #[serde(default)]
    on: Observable,
    horizon: Option<f64>,
    input: Option<[f64; 2]>,
}

impl Case {
    pub fn question(&self) -> Question {
        let mut question = Question::new(self.start[0]..=self.start[1])
            .on(self.on)
            .inputs(self.input.map(|[lo, hi]| lo..=hi));
        (question.independent, question.horizon) = (self.independent, self.horizon);
        question
    }
}

pub fn parse(text: &str) -> serde_json::Result<Vec<Case>> {
    text.lines().map(serde_json::from_str).collect()
}
