//! Text in, and whole files out.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::FileError;
use crate::error::check_limit;

const MAX_BYTES: u64 = 4 << 30;

/// The text of a file of up to 4 GiB: UTF-8, or whatever its byte-order mark says.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, FileError> {
    read_text_up_to(path, MAX_BYTES)
}

/// Like [`read_text`], with another limit on the bytes.
pub fn read_text_up_to(path: impl AsRef<Path>, limit: u64) -> Result<String, FileError> {
    read(path.as_ref(), limit).map_err(|error| error.in_file(path.as_ref()))
}

fn read(path: &Path, limit: u64) -> Result<String, FileError> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    check_limit("bytes", size as f64, limit)?;
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe has no size to check beforehand.
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    check_limit("bytes", bytes.len() as f64, limit)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if text.contains('\0') {
        return Err(FileError::syntax("this is not plain text; save it as text, in UTF-8"));
    }
    Ok(text.into_owned())
}

/// The lines of a text with their numbers, whether LF, CR LF or CR alone ends them. They are
/// without byte-order marks, which files that were joined have in their middle too.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(without_mark))
}

pub(super) fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Writes a file whole or not at all: `write` fills a temporary file, which then takes the name.
/// The file and its directory are synced. A read-only file is refused, a symbolic link is followed
/// even if its target does not exist, and a device or a pipe is written directly.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("note.txt");
/// ctrnn_core::files::write_atomically(&path, |out| writeln!(out, "whole"))?;
/// let failed = ctrnn_core::files::write_atomically(&path, |_| Err(std::io::Error::other("no")));
/// assert!(failed.is_err());
/// assert_eq!(std::fs::read_to_string(&path)?, "whole\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    replace(path.as_ref(), write).map_err(|error| FileError::from(error).in_file(path.as_ref()))
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out)?;
        out.flush()
    };
    let old = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return fill(&File::create(path)?),
        Ok(old) => Some(old),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    if let Some(old) = &old {
        check_writable(path, old)?;
    }
    let path = resolve_output_path(path)?;
    let directory = path.parent().unwrap_or(&path);
    // Created like any other file, since tempfile's own are private to their owner.
    let create = |name: &Path| {
        let mut unfinished = unfinished();
        File::create_new(name).inspect(|_| unfinished.push(name.to_owned()))
    };
    let temporary = tempfile::Builder::new().make_in(directory, create)?;
    let name = temporary.path().to_owned();
    let finish = || {
        if let Some(old) = old {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        fill(temporary.as_file())?;
        temporary.as_file().sync_all()?;
        temporary.persist(&path)?;
        sync_directory(directory)
    };
    let result = finish();
    unfinished().retain(|other| *other != name);
    result
}

/// A rename needs only the directory's permission, so the file's own is checked here.
fn check_writable(path: &Path, metadata: &fs::Metadata) -> io::Result<()> {
    // Root can open any file for writing.
    if metadata.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    File::options().write(true).open(path).map(drop)
}

/// The canonical path of the file that a write to `path` creates or replaces. Unlike
/// [`fs::canonicalize`], it also resolves a new file and a dangling link.
pub fn resolve_output_path(path: &Path) -> io::Result<PathBuf> {
    /// Linux's `MAXSYMLINKS`.
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..=MAX_LINKS {
        let has_trailing_separator = path.to_string_lossy().ends_with(std::path::is_separator);
        let (Some(directory), Some(name), false) =
            (path.parent(), path.file_name(), has_trailing_separator)
        else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        if !path.is_symlink() {
            return fs::canonicalize(&path)
                .or_else(|_| Ok(fs::canonicalize(directory)?.join(name)));
        }
        path = directory.join(fs::read_link(&path)?);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Makes a rename in `directory` durable.
fn sync_directory(directory: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(directory).and_then(|directory| directory.sync_all()) {
        // Windows, a directory without read permission and some file systems do not allow it.
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => {
            Ok(())
        }
        result => result,
    }
}

/// The temporary files that are being filled.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the temporary file of every write that is under way, on any thread, which then fails.
/// Call it before ending the process on a signal, though not from inside the signal's handler.
pub fn abandon_writes() {
    for name in unfinished().drain(..) {
        // It is gone already if its write has just ended.
        let _ = fs::remove_file(name);
    }
}
