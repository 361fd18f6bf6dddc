//! What can be wrong with a file.

use std::fmt;
use std::path::{Path, PathBuf};

/// Why a file was refused. It prints as `path, line N: cause`.
#[derive(Debug)]
#[non_exhaustive]
pub struct FileError {
    /// The file, unless text was parsed directly.
    pub path: Option<PathBuf>,
    /// The line, counted from 1, where it is known.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: Cause,
}

/// The cause of a [`FileError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// It could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Its text does not follow the format.
    #[error("{0}")]
    Syntax(String),
    /// It is in a format, or a version of one, that this release does not know.
    #[error("the format is \"{found}\", but this version reads only \"{known}\"")]
    Format {
        /// What the file says that it is.
        found: String,
        /// What can be read.
        known: &'static str,
    },
    /// It uses a feature that this version cannot represent, such as gap junctions.
    #[error("this version does not support {0}")]
    Unsupported(String),
    /// Exactly N×N numbers follow the weights of a `.ns` file. Pass an
    /// [`ExtraNumbers`](super::ExtraNumbers) to say what they are.
    #[error(
        "the {neurons}×{neurons} numbers after the weights are ambiguous: they may be gap junctions, \
         which enter the equations, or an agent's own parameters, which do not"
    )]
    AmbiguousExtraNumbers {
        /// N.
        neurons: usize,
    },
    /// The time's column cannot be identified, for the given reason. Head it `time`, or assign it
    /// with [`ColumnRoles`](super::ColumnRoles).
    #[error("no column is headed \"time\", and {0}")]
    UnknownTimeColumn(String),
    /// The listed columns of a recording have no role. Head them, or assign them with
    /// [`ColumnRoles`](super::ColumnRoles).
    #[error("no role is given for {0}; head each column like state0, output0 or input0")]
    MissingRoles(String),
    /// The format asked for has no place for a part of the network.
    #[error("the {} format cannot hold {part}", format!("{target:?}").to_lowercase())]
    Inexpressible {
        /// The format.
        target: super::Target,
        /// The part.
        part: &'static str,
    },
    /// Its numbers are not valid.
    #[error(transparent)]
    Invalid(#[from] crate::Error),
}

impl FileError {
    pub(super) fn syntax(message: impl Into<String>) -> Self {
        Cause::Syntax(message.into()).into()
    }

    /// The same error, naming `path`.
    #[must_use]
    pub fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    /// The same error, naming `line`.
    #[must_use]
    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl<C: Into<Cause>> From<C> for FileError {
    fn from(cause: C) -> Self {
        Self { path: None, line: None, cause: cause.into() }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{}, line {line}: ", path.display())?,
            (Some(path), None) => write!(f, "{}: ", path.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        self.cause.fmt(f)
    }
}

impl std::error::Error for FileError {}

/// A user's text in a message: quoted, escaped and cut short.
pub(super) fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    let shown: String = text.chars().take(LONGEST).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "…" } else { "" })
}
