//! The role that a column's heading names.

use super::ColumnRole;
use crate::Signal;

/// Suffixes that make `time_s` or `t_ms` a time with its unit.
const TIME_UNITS: [&str; 13] = [
    "s",
    "ms",
    "us",
    "µs",
    "ns",
    "min",
    "h",
    "sec",
    "secs",
    "seconds",
    "milliseconds",
    "minutes",
    "hours",
];
/// Words that usually, but not always, head the time.
const TIME_WORDS: [&str; 13] = [
    "time",
    "times",
    "timestamp",
    "elapsed",
    "sec",
    "secs",
    "seconds",
    "millis",
    "milliseconds",
    "minutes",
    "hours",
    "zeit",
    "tiempo",
];

/// The role of any heading but the time's. `State 3`, `state_3` and `state[3] (mV)` are all
/// `state3`, and `state` is `state0`.
pub(super) fn parse_role(heading: &str) -> Option<ColumnRole> {
    let (name, number) = split_name_and_number(heading);
    let index = number.unwrap_or(0);
    match name.as_str() {
        "state" | "states" => Some(ColumnRole::Signal(Signal::State(index))),
        "output" | "outputs" => Some(ColumnRole::Signal(Signal::Output(index))),
        "input" | "inputs" => Some(ColumnRole::Input(index)),
        "network" | "recording" | "trial" | "run" => {
            let suffix = heading[name.len()..].trim_matches(|c: char| !c.is_alphanumeric());
            let is_identifier = ["", "id", "index", "name", "no", "nr", "num", "number"]
                .iter()
                .any(|known| suffix.eq_ignore_ascii_case(known));
            is_identifier.then_some(ColumnRole::Run)
        }
        _ => None,
    }
}

/// Like [`parse_role`], but only for a heading with a number: `input3`, and not `input_left`.
pub(super) fn parse_numbered_role(heading: &str) -> Option<ColumnRole> {
    split_name_and_number(heading).1.and_then(|_| parse_role(heading))
}

/// Returns the leading letters in lower case, and the number that follows them.
pub(super) fn split_name_and_number(heading: &str) -> (String, Option<usize>) {
    let (name, rest) =
        heading.split_at(heading.find(|c: char| !c.is_alphabetic()).unwrap_or(heading.len()));
    let rest = rest.trim_start_matches([' ', '_', '-', '.', '[']);
    let digits = &rest[..rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len())];
    (name.to_ascii_lowercase(), (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX)))
}

/// Headings of the time, in order of precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TimeHeading {
    /// `time`, `Time (s)`
    Word,
    /// `t`, `t/s`
    Letter,
    /// `timestamp`, `time_s`, `t_ms`
    Synonym,
    /// `seconds`, `sim_time`, `time step` or `T`, any of which may also head data.
    Hint,
}

pub(super) fn parse_time_heading(heading: &str) -> Option<TimeHeading> {
    let name = heading.split(['(', '（', '[', '/']).next()?.trim_end();
    let lowercase = name.to_lowercase();
    let words: Vec<_> =
        lowercase.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match words[..] {
        ["time"] => Some(TimeHeading::Word),
        ["t"] => Some(if name == "t" { TimeHeading::Letter } else { TimeHeading::Hint }),
        ["timestamp" | "timestamps"] => Some(TimeHeading::Synonym),
        ["time" | "t" | "timestamp", unit] if TIME_UNITS.contains(&unit) => {
            Some(TimeHeading::Synonym)
        }
        _ => words.iter().any(|word| TIME_WORDS.contains(word)).then_some(TimeHeading::Hint),
    }
}

/// Whether the heading identifies the time whatever the other columns hold.
pub(super) fn is_definite_time(heading: &str) -> bool {
    parse_time_heading(heading).is_some_and(|kind| kind != TimeHeading::Hint)
}

/// Whether it is what pandas or R put above a data frame's row labels.
pub(super) fn is_index(heading: &str) -> bool {
    ["", "index", "level_0", "...1"].iter().any(|known| heading.eq_ignore_ascii_case(known))
        || heading.to_ascii_lowercase().starts_with("unnamed: ")
}
