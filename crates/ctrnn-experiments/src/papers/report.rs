//! What an experiment found.

use std::fmt;

use ctrnn_plot::Figure;
use serde::Serialize;

use super::{Experiment, Row, Value};

/// The figures of one [`Experiment`]. It prints as a table, and serialises without its plots.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The experiment's name.
    pub name: &'static str,
    /// Its title.
    pub title: &'static str,
    /// How the figures were taken, with the sizes of the samples.
    pub notes: Vec<String>,
    /// The figures.
    pub rows: Vec<Row>,
    /// The plots, each with a name for its file, such as `thesis-6.2`.
    #[serde(skip)]
    pub plots: Vec<(String, Figure)>,
}

impl Report {
    pub(super) fn new(&Experiment { name, title, .. }: &Experiment) -> Self {
        Self { name, title, notes: Vec::new(), rows: Vec::new(), plots: Vec::new() }
    }

    /// The rows in which ours is not the reference value.
    pub fn disagreements(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.check.as_ref().is_some_and(|check| !check.agrees))
    }

    /// The [`disagreements`](Self::disagreements) that are not known, and so show a fault.
    pub fn failures(&self) -> impl Iterator<Item = &Row> {
        self.disagreements().filter(|row| row.check.iter().any(|check| !check.known_disagreement))
    }

    /// The rows in which ours contradicts the published figure, whatever the reference is.
    pub fn contradictions(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.contradicts_published)
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Each two spaces before the label put the row one level under those above it.
    pub(super) fn row(&mut self, label: impl AsRef<str>, ours: impl Into<Value>) -> &mut Row {
        let (indented, index) = (label.as_ref(), self.rows.len());
        let label = indented.trim_start().to_owned();
        let above =
            self.rows.last().into_iter().flat_map(|row| row.under.iter().chain([&row.label]));
        let under = above.take((indented.len() - label.len()) / 2).cloned().collect();
        self.rows.push(Row {
            label,
            under,
            published: None,
            ours: ours.into(),
            contradicts_published: false,
            check: None,
        });
        &mut self.rows[index]
    }

    pub(super) fn plot(&mut self, name: impl Into<String>, title: &str, figure: Figure) {
        self.plots.push((name.into(), figure.title(title)));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} ({})", self.title, self.name)?;
        self.notes.iter().try_for_each(|note| writeln!(f, "  {note}"))?;
        let cells = |row: &Row| {
            let (reference, verdict) = row.check.as_ref().map_or(("", ""), |check| {
                let verdict = match (check.agrees, check.known_disagreement) {
                    (true, _) => "ok",
                    (false, true) => "DISAGREES (known)",
                    (false, false) => "DISAGREES",
                };
                (&check.reference, verdict)
            });
            let published = row.published.as_deref().unwrap_or_default();
            let label = "  ".repeat(row.under.len()) + &row.label;
            [&label, published, &row.shown(), reference, verdict].map(str::to_owned)
        };
        let heading = ["", "published", "ours", "reference", ""].map(str::to_owned);
        let lines: Vec<_> = [heading].into_iter().chain(self.rows.iter().map(cells)).collect();
        let widths = [0, 1, 2, 3, 4].map(|column| {
            lines.iter().map(|line| line[column].chars().count()).fold(0, usize::max)
        });
        for line in &lines {
            let padded = line.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}"));
            writeln!(f, "{}", padded.collect::<String>().trim_end())?;
        }
        for row in self.contradictions() {
            let label = [&row.under[..], std::slice::from_ref(&row.label)].concat().join(", ");
            let (published, ours) = (row.published.as_deref().unwrap_or_default(), row.shown());
            writeln!(f, "  CONTRADICTS the published {published}: {label} is {ours}")?;
        }
        Ok(())
    }
}
