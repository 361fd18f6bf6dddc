//! When checkpoints are written, and what happens if a write fails.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use devo::{Error, Optimiser, Search, Stop};

use crate::{refusal, sphere};

fn build_search() -> Search<'static> {
    Search::new([(-5.0, 5.0); 3]).evaluations(300)
}

fn read_evaluation_count(path: &Path) -> u64 {
    build_search().checkpoint(path).optimiser().unwrap().progress().evaluations
}

/// Returns whether there was a batch to evaluate.
fn evaluate_batch(optimiser: &mut Optimiser) -> bool {
    let Some(candidates) = optimiser.ask() else { return false };
    let costs: Vec<_> = candidates.outer_iter().map(|x| sphere(&x.to_vec())).collect();
    optimiser.tell(&costs).unwrap();
    true
}

#[test]
fn ask_and_tell_honours_the_checkpoint_the_time_limit_and_the_stop_flag() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run");
    let search = || build_search().checkpoint(&path);

    let mut optimiser = search().time_limit(Duration::ZERO).optimiser().unwrap();
    assert!(evaluate_batch(&mut optimiser) && !evaluate_batch(&mut optimiser));
    let first = optimiser.outcome().unwrap();
    assert_eq!((first.stop, first.evaluations), (Stop::TimeLimit, read_evaluation_count(&path)));

    let flag = Arc::new(AtomicBool::new(false));
    let flagged = search().stop_flag(flag.clone()).checkpoint_every(Duration::ZERO);
    let mut optimiser = flagged.optimiser().unwrap();
    for is_set in [false, false, true] {
        flag.store(is_set, Ordering::Relaxed);
        assert!(evaluate_batch(&mut optimiser));
        assert_eq!(optimiser.stop(), is_set.then_some(Stop::Interrupted));
        assert_eq!(read_evaluation_count(&path), optimiser.progress().evaluations);
    }

    let mut optimiser = search().optimiser().unwrap();
    while evaluate_batch(&mut optimiser) {}
    assert_eq!(optimiser.outcome().unwrap(), build_search().minimise(sphere).unwrap());
    assert_eq!(read_evaluation_count(&path), 300);
}

#[test]
fn settings_that_would_have_no_effect_are_refused() {
    let directory = tempfile::tempdir().unwrap();
    for (search, expected) in [
        (build_search().observer(|_| {}), "`observer`"),
        (build_search().stop_when(|_| true), "`stop_when`"),
        (build_search().checkpoint_every(Duration::ZERO), "`checkpoint_every`"),
        (build_search().checkpoint(directory.path().join("missing/run")), "missing"),
    ] {
        let message = search.optimiser().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_failed_write_is_reported_and_retried_and_the_search_keeps_its_result() {
    let root = tempfile::tempdir().unwrap();
    let (directory, path) = (root.path().join("disk"), root.path().join("disk/run"));
    let expected = build_search().minimise(sphere).unwrap();
    for is_restored in [false, true] {
        fs::create_dir(&directory).unwrap();
        let (mut call_count, mut failure_count) = (0, 0);
        let cost = |x: &[f64]| {
            call_count += 1;
            match call_count {
                100 => fs::remove_dir_all(&directory).unwrap(),
                200 if is_restored => fs::create_dir(&directory).unwrap(),
                _ => {}
            }
            sphere(x)
        };
        let search = build_search().checkpoint(&path).checkpoint_every(Duration::ZERO);
        let mut outcome = search
            .observer(|progress| failure_count += usize::from(progress.checkpoint_error.is_some()))
            .minimise(cost)
            .unwrap();
        assert!(failure_count > 1);
        let error = outcome.checkpoint_error.take().map(|error| (error.path, error.kind));
        assert_eq!(error, (!is_restored).then(|| (path.clone(), ErrorKind::NotFound)));
        assert_eq!(outcome, expected);
    }
    assert_eq!(read_evaluation_count(&path), 300);
}

#[test]
fn a_read_only_checkpoint_is_refused_but_can_be_inspected() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run");
    let first = build_search().checkpoint(&path).stop_when(|_| true).minimise(sphere).unwrap();
    let (bytes, mut permissions) =
        (fs::read(&path).unwrap(), path.metadata().unwrap().permissions());
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(refusal(build_search().checkpoint(&path)).contains("read-only"));
    assert!(matches!(build_search().optimiser().unwrap().save(&path), Err(Error::Io { .. })));
    assert_eq!(read_evaluation_count(&path), first.evaluations);
    assert_eq!(fs::read(&path).unwrap(), bytes);
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn dangling_links_are_written_through_and_a_cycle_is_refused() {
    use std::os::unix::fs::symlink;

    let directory = tempfile::tempdir().unwrap();
    let join = |name| directory.path().join(name);
    fs::create_dir(join("store")).unwrap();
    symlink("store/second", join("first")).unwrap();
    symlink("run", join("store/second")).unwrap();
    build_search().checkpoint(join("first")).minimise(sphere).unwrap();
    assert!(join("first").is_symlink() && join("store/second").is_symlink());
    assert_eq!(read_evaluation_count(&join("store/run")), 300);

    symlink("cycle", join("cycle")).unwrap();
    let error = build_search().optimiser().unwrap().save(join("cycle")).unwrap_err();
    assert!(error.to_string().contains("symbolic links") && join("cycle").is_symlink());
}
