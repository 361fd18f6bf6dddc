//! Atomic, durable replacement of a checkpoint file. `ctrnn_core::files::write_atomically` has the
//! same rules, but the optimiser must build without that crate.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Linux's limit on the symbolic links in one path.
const MAX_SYMLINK_DEPTH: usize = 40;
pub(crate) const NOT_REGULAR_FILE: &str = "a checkpoint must be a regular file";

/// Writes `bytes` to a temporary file, then renames it to `path`, or to the target of a link there.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = resolve_symlinks(path)?;
    let existing = fs::metadata(&target).ok();
    if let Some(existing) = &existing {
        check_writable(&target, existing)?;
    }
    let directory = target.parent().unwrap_or(&target);
    // `File::create_new` applies the umask, whereas tempfile's default mode is 0600.
    let create_file = |name: &Path| {
        let mut temporary_paths = lock_temporary_paths();
        File::create_new(name).inspect(|_| temporary_paths.push(name.to_owned()))
    };
    let temporary = tempfile::Builder::new().make_in(directory, create_file)?;
    let temporary_path = temporary.path().to_owned();
    let write_and_rename = || -> io::Result<()> {
        // Errors of the plain `File` do not name the temporary path.
        let mut file = temporary.as_file();
        existing.map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
        file.write_all(bytes)?;
        file.sync_all()?;
        Ok(temporary.persist(&target).map(drop)?)
    };
    let result = write_and_rename();
    lock_temporary_paths().retain(|other| *other != temporary_path);
    result.and_then(|()| sync_directory(directory))
}

/// Follows the links at `path` to a file that need not exist, which `fs::canonicalize` requires.
fn resolve_symlinks(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..=MAX_SYMLINK_DEPTH {
        if !path.is_symlink() {
            return Ok(path);
        }
        let target = fs::read_link(&path)?;
        path.pop();
        path.push(target);
    }
    Err(io::Error::other(format!("more than {MAX_SYMLINK_DEPTH} levels of symbolic links")))
}

/// A rename needs write permission on the directory only, so the file's is checked here.
fn check_writable(path: &Path, metadata: &fs::Metadata) -> io::Result<()> {
    if !metadata.is_file() {
        return Err(io::Error::other(NOT_REGULAR_FILE));
    }
    // The superuser can open any file, whatever its mode.
    if metadata.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
    }
    File::options().write(true).open(path).map(drop)
}

/// Makes a rename durable, unless the directory cannot be opened (Windows, or no read permission)
/// or its file system has no such operation.
fn sync_directory(directory: &Path) -> io::Result<()> {
    let Ok(directory) = File::open(directory) else { return Ok(()) };
    directory.sync_all().or_else(|error| match error.kind() {
        ErrorKind::InvalidInput | ErrorKind::Unsupported => Ok(()),
        _ => Err(error),
    })
}

fn lock_temporary_paths() -> MutexGuard<'static, Vec<PathBuf>> {
    static TEMPORARY_PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    TEMPORARY_PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the temporary file of every checkpoint that is being written, on any thread, and blocks
/// further checkpoint writes until the returned guard is dropped. Hold the guard while terminating
/// the process on a signal. It takes a lock, so it must not be called inside a signal handler.
#[must_use = "checkpoint writes are blocked only while the guard is held"]
pub fn abandon_checkpoint_writes() -> impl Sized {
    let mut temporary_paths = lock_temporary_paths();
    for path in temporary_paths.drain(..) {
        // The file is already gone if it has just been renamed.
        let _ = fs::remove_file(path);
    }
    temporary_paths
}
