//! Finding what would lose a result, or overwrite an input, before long work and not after.

use std::path::{Path, PathBuf};

use ctrnn_core::files::{resolve_output_path, write_atomically};

use crate::failure::{Failure, Result};

/// A name with one of these promises its format to other programs.
const EXTENSIONS: [&str; 12] =
    ["csv", "eps", "gif", "jpeg", "jpg", "json", "jsonl", "ns", "pdf", "png", "svg", "xlsx"];

/// The files that a command has named so far.
#[derive(Default)]
pub struct Files(Vec<PathBuf>);

impl Files {
    pub fn reads(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.0.extend(paths.into_iter().filter_map(|path| identity(path.as_ref())));
        self
    }

    /// Refuses files that are named already, cannot be written, or have the extension of another
    /// format than `format`.
    pub fn writes(self, format: &str, paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self> {
        paths.into_iter().try_fold(self, |files, path| {
            let path = path.as_ref();
            let files = files.writes_any(path)?;
            let named = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            if named != format && EXTENSIONS.contains(&&*named) {
                let cause = format!("this is written as .{format}, and not as .{named}");
                return Err(Failure::at(path.display(), cause));
            }
            Ok(files)
        })
    }

    /// The same, whatever the extension.
    pub fn writes_any(self, path: &Path) -> Result<Self> {
        if path == "-" {
            return Err(Failure::at("-", "name a file: this is not standard output"));
        }
        if identity(path).is_some_and(|file| self.0.contains(&file)) {
            return Err(Failure::at(path.display(), "one file cannot serve two purposes"));
        }
        // Opening and closing a pipe would end it for its reader.
        if !is_stream(path) {
            check_writable(path)?;
        }
        Ok(self.reads([path]))
    }
}

fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The same for all names of one file. A device or a pipe has none, since it keeps nothing.
fn identity(path: &Path) -> Option<PathBuf> {
    let whole = resolve_output_path(path).or_else(|_| std::path::absolute(path));
    whole.ok().filter(|_| !is_stream(path))
}

/// Begins a write and gives it up, which leaves any old file as it was.
fn check_writable(path: &Path) -> Result {
    let mut has_begun = false;
    let attempt = write_atomically(path, |_| {
        has_begun = true;
        Err(std::io::ErrorKind::Other.into())
    });
    Ok(attempt.or_else(|error| if has_begun { Ok(()) } else { Err(error) })?)
}
