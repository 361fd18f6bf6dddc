//! Detects the extension sections that SCIP-SDP stores in comments.
//!
//! A section is a line `*NAME`, followed by lines `*INDEX`. It adds constraints, so a reader that
//! skips it solves only a relaxation.

use ctrnn_core::files::{Cause, FileError, numbered_lines};

const KNOWN_SECTIONS: [(&str, &str); 2] =
    [("INTEGER", "integer variables"), ("RANK1", "rank-1 constraints")];

/// Returns an error that names the first extension section in `text`.
pub(super) fn check_no_extensions(text: &str) -> Result<(), FileError> {
    let lines = numbered_lines(text).map(|(number, line)| (number, line.trim()));
    let mut lines = lines.filter(|(_, line)| !line.is_empty()).peekable();
    let mut has_data_started = false;
    while let Some((number, line)) = lines.next() {
        let Some(comment) = line.strip_prefix('*') else {
            has_data_started |= !line.starts_with(['"', '#']);
            continue;
        };
        let is_followed_by_index = lines.peek().is_some_and(|(_, next)| is_index_line(next));
        if let Some(section) = describe_section(comment, has_data_started, is_followed_by_index) {
            let mut error = FileError::from(Cause::Unsupported(section));
            error.line = Some(number);
            return Err(error);
        }
    }
    Ok(())
}

/// Describes the section that `comment` starts, or returns `None` for an ordinary comment.
fn describe_section(
    comment: &str,
    has_data_started: bool,
    is_followed_by_index: bool,
) -> Option<String> {
    let mut words = comment.split(|c: char| !c.is_alphanumeric() && c != '_');
    let name = words.find(|word| !word.is_empty())?;
    let is_alone = words.all(str::is_empty);
    // Above the data, `*INTEGER PROGRAM` is a title.
    let is_keyword = has_data_started && comment.starts_with(&name.to_ascii_uppercase());
    match KNOWN_SECTIONS.iter().find(|(known, _)| name.eq_ignore_ascii_case(known)) {
        Some((known, feature)) => (is_alone || is_keyword || is_followed_by_index)
            .then(|| format!("{feature} (the section *{known})")),
        None => (is_keyword && is_followed_by_index && name.starts_with(char::is_alphabetic))
            .then(|| format!("the extension section *{name:.40}")),
    }
}

fn is_index_line(line: &str) -> bool {
    let first_word = line.strip_prefix('*').and_then(|comment| comment.split_whitespace().next());
    first_word.is_some_and(|word| word.parse::<i64>().is_ok())
}
