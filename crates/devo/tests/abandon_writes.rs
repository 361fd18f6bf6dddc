//! Abandoning affects every checkpoint write of the process, so this test has its own binary.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

#[test]
fn abandoning_a_write_leaves_only_the_complete_checkpoint() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run");
    let search = || devo::Search::new([(0.0, 1.0); 50]).checkpoint(&path);
    let optimiser = search().optimiser().unwrap();
    let count_files = || fs::read_dir(&directory).unwrap().count();
    let has_failed = AtomicBool::new(false);
    let mut max_file_count = 0;
    std::thread::scope(|scope| {
        // The writer runs until one of its temporary files is removed.
        scope.spawn(|| {
            let has_error = (0..10_000).any(|_| optimiser.save(&path).is_err());
            has_failed.store(true, Ordering::Relaxed);
            assert!(has_error, "no write was abandoned");
        });
        while !has_failed.load(Ordering::Relaxed) {
            if count_files() > 1 {
                let _guard = devo::abandon_checkpoint_writes();
                max_file_count = max_file_count.max(count_files());
            }
        }
    });
    assert_eq!(max_file_count, 1);
    assert!(path.exists() && search().optimiser().is_ok());
}
