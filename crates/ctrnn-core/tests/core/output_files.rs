//! Writes to read-only files and through symbolic links.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use ctrnn_core::files::{FileError, write_atomically};

fn write_text(path: impl AsRef<Path>) -> Result<(), FileError> {
    write_atomically(path, |out| write!(out, "new"))
}

#[test]
fn read_only_file_is_not_replaced() {
    let directory = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| directory.path().join(name));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).unwrap();
    symlink(&file, &link).unwrap();
    for path in [&file, &link] {
        assert!(write_text(path).unwrap_err().to_string().contains("read-only"));
    }
    assert_eq!(fs::read_to_string(&file).unwrap(), "old");
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 2);
}

#[test]
fn chain_of_dangling_links_is_written_through() {
    let directory = tempfile::tempdir().unwrap();
    let join = |name: &str| directory.path().join(name);
    fs::create_dir(join("results")).unwrap();
    symlink("results/latest", join("link")).unwrap();
    symlink("run1", join("results/latest")).unwrap();
    write_text(join("link")).unwrap();
    assert_eq!(fs::read_to_string(join("results/run1")).unwrap(), "new");
    assert!(join("link").is_symlink() && join("results/latest").is_symlink());

    for (name, target) in [("cycle", "cycle"), ("orphan", "missing/file")] {
        symlink(target, join(name)).unwrap();
        assert!(write_text(join(name)).is_err() && join(name).is_symlink(), "{name}");
    }
    assert!(write_text(join("missing/")).is_err() && !join("missing").exists());
}
