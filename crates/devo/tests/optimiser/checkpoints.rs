//! A seed fixes the run: on any threads, on any machine, and across checkpoints.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use devo::{Lshade, Method, Optimiser, Search, Stop};
use rand::{RngExt, SeedableRng};

use crate::{methods, refusal, rugged, sphere};

fn awkward(x: &[f64]) -> f64 {
    match x {
        [a, ..] if *a < -2.0 => f64::NAN,
        [_, b, ..] if *b > 2.0 => f64::INFINITY,
        _ => rugged(x),
    }
}

fn search(method: Method) -> Search<'static> {
    let bounds = [(-5.0, 5.0), (-5.0, 5.0), (1.0, 1.0), (-4.0, 6.0)];
    Search::new(bounds).method(method).evaluations(5000).seed(9)
}

#[test]
fn a_seed_fixes_the_run_on_any_number_of_threads() {
    for method in methods() {
        let first = search(method).minimise(awkward).unwrap();
        assert_eq!(search(method).minimise(awkward).unwrap(), first);
        assert_ne!(search(method).seed(10).minimise(awkward).unwrap().history, first.history);
        for threads in [1, 4] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert_eq!(pool.install(|| search(method).minimise_parallel(awkward)).unwrap(), first);
        }
    }
}

/// These were the same with SSE2, SSE4.2, AVX2 and AVX-512. If a change to a method moves them, then
/// old checkpoints no longer resume alike, and their version has to rise.
#[test]
fn a_seed_fixes_the_run_on_any_processor() {
    let digests = methods().map(|method| {
        let mut digest = 0u64;
        let cost = |x: &[f64]| {
            digest = x.iter().fold(digest, |digest, x| digest.rotate_left(7) ^ x.to_bits());
            rugged(x)
        };
        Search::new([(-4.0, 6.0); 11]).method(method).evaluations(30_000).minimise(cost).unwrap();
        digest
    });
    assert_eq!(
        digests,
        [
            1126685397771551696,
            13335228901137987871,
            18072067812704500658,
            13591627765246146860,
            1557316468861585405
        ]
    );
}

#[test]
fn a_run_interrupted_again_and_again_ends_as_an_unbroken_one() {
    let folder = tempfile::tempdir().unwrap();
    for (index, method) in methods().into_iter().enumerate() {
        for noisy in [false, true] {
            let search = || if noisy { search(method).noisy() } else { search(method) };
            let path = folder.path().join(format!("{index}{noisy}"));
            let whole = search().minimise(awkward).unwrap();
            // The last legs only read the finished run.
            for end in [1, 700, 2345, 4700, 5000, 5000] {
                let leg =
                    search().checkpoint(&path).stop_when(|progress| progress.evaluations >= end);
                let outcome = leg.minimise(awkward).unwrap();
                let is_interrupted = outcome.stop == Stop::Interrupted;
                assert!(if is_interrupted {
                    (end..5000).contains(&outcome.evaluations)
                } else {
                    outcome == whole
                });
                assert!(is_interrupted || end > 1);
            }
            assert_eq!(search().checkpoint(&path).minimise(|_| unreachable!()).unwrap(), whole);
        }
    }
}

#[test]
fn a_run_that_dies_within_a_batch_loses_only_that_batch() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run");
    let search = || search(Method::Hybrid).checkpoint(&path);
    let mut calls = 0;
    let dying = |x: &[f64]| {
        calls += 1;
        if calls == 200 { resume_unwind(Box::new(())) } else { awkward(x) }
    };
    let often = search().checkpoint_every(Duration::ZERO);
    assert!(catch_unwind(AssertUnwindSafe(|| often.minimise(dying))).is_err());
    let mut optimiser = search().optimiser().unwrap();
    assert!((150..200).contains(&optimiser.progress().evaluations));
    // Saving between ask and tell keeps the question.
    optimiser.ask().unwrap();
    optimiser.save(&path).unwrap();
    let whole = self::search(Method::Hybrid).minimise(awkward).unwrap();
    assert_eq!(search().minimise(awkward).unwrap(), whole);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn another_search_is_refused_by_name_and_the_file_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run");
    let plain = |high| Search::new([(0.0, 1.0), (0.0, high)]).evaluations(50).checkpoint(&path);
    let search = || plain(1.0).fingerprint("task", "walker");
    search().minimise(sphere).unwrap();
    let saved = fs::read(&path).unwrap();
    for (other, expected) in [
        (plain(1.0).fingerprint("task", "cusp"), "its task is walker, not cusp"),
        (plain(1.0), "its task is walker, not left out"),
        (plain(2.0).fingerprint("task", "walker"), "coordinate 1 is (0.0, 1.0), not (0.0, 2.0)"),
        (search().unbounded(), "range of coordinate 0"),
        (search().seed(4), "its seed is 0, not 4"),
        (search().evaluations(60), "evaluations is 50, not 60"),
        (search().method(Lshade::default()), "its method is Hybrid, not Lshade"),
        (search().batch(8), "its batch is 1, not 8"),
        (search().constraint(|x| x[0]), "constraints is 0, not 1"),
        (search().start(ndarray::array![[0.5, 0.5]].view()), "starting population"),
    ] {
        let message = refusal(other);
        assert!(message.contains(expected), "{message}");
        assert_eq!(fs::read(&path).unwrap(), saved);
    }
}

#[test]
fn bad_files_are_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run");
    let search = || Search::new([(0.0, 1.0); 2]).evaluations(50);
    search().checkpoint(&path).minimise(sphere).unwrap();
    let good = fs::read(&path).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    for (bytes, expected) in [
        (&good[..good.len() - 1], "damaged"),
        (&good[..17], "damaged"),
        (&flipped, "damaged"),
        (b"devo checkpoint 99\n", "version 99"),
        (b"devo checkpoint 1\r\n", "converted as text"),
        (b"{\"weights\": [[1.0]]}", "not a checkpoint"),
    ] {
        fs::write(&path, bytes).unwrap();
        assert!(refusal(search().checkpoint(&path)).contains(expected), "{expected}");
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
    assert!(refusal(search().checkpoint(folder.path())).contains("regular file"));
    let nowhere = search().checkpoint(folder.path().join("missing/run"));
    assert!(nowhere.minimise(|_| unreachable!()).unwrap_err().to_string().contains("missing"));
}

#[cfg(unix)]
#[test]
fn saving_keeps_the_permissions_and_the_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("run"), folder.path().join("link"));
    fs::write(&path, "").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&path, &link).unwrap();
    search(Method::Hybrid).optimiser().unwrap().save(&link).unwrap();
    let saved = fs::metadata(&path).unwrap();
    assert!(link.is_symlink() && saved.len() > 0);
    assert_eq!(saved.permissions().mode() & 0o777, 0o640);
}

/// Asks and tells until the search has ended, or has made this many evaluations.
fn advance(optimiser: &mut Optimiser, evaluations: u64) {
    while optimiser.progress().evaluations < evaluations
        && let Some(candidates) = optimiser.ask()
    {
        assert!(candidates.iter().all(|x| (-5.0..=6.0).contains(x)));
        let costs: Vec<_> = candidates.outer_iter().map(|x| awkward(&x.to_vec())).collect();
        optimiser.tell(&costs).unwrap();
    }
}

#[test]
fn no_state_that_a_search_reaches_is_taken_for_damaged() {
    let (folder, mut random) =
        (tempfile::tempdir().unwrap(), rand::rngs::Xoshiro256PlusPlus::seed_from_u64(0));
    for seed in 0..60 {
        let (size, high) =
            ([2, 3, 9, 2, 3, 9, 260][seed % 7], if seed % 11 == 0 { -5.0 } else { 6.0 });
        let start = ndarray::Array2::from_elem((random.random_range(0..3), size), high);
        let path = folder.path().join(seed.to_string());
        let search = Search::new(vec![(-5.0, high); size]).method(methods()[seed % 5]);
        let search = search.start(start.view()).batch(random.random_range(1..9)).checkpoint(&path);
        let search = search.evaluations(random.random_range(1..40u64).pow(2)).patience(400);
        let search = if seed % 2 == 0 { search.noisy() } else { search };
        let mut optimiser = search.optimiser().unwrap();
        while optimiser.stop().is_none() {
            let end = optimiser.progress().evaluations + random.random_range(1..100);
            advance(&mut optimiser, end);
            if random.random() {
                optimiser.ask();
            }
            optimiser.save(&path).unwrap();
            optimiser = search.optimiser().unwrap();
        }
    }
}

/// Changes a count or an index in checkpoints of every stage, and puts their digests right.
fn resume_forgeries(each: usize) {
    let (folder, mut random) =
        (tempfile::tempdir().unwrap(), rand::rngs::Xoshiro256PlusPlus::seed_from_u64(0));
    let path = folder.path().join("run");
    let stages = [(0, false), (150, false), (150, true), (1700, true), (1850, true)];
    for (method, (end, is_asked)) in methods().into_iter().flat_map(|m| stages.map(|s| (m, s))) {
        let search = search(method).evaluations(2000);
        let search = if end > 1000 { search.noisy() } else { search };
        let mut optimiser = search.optimiser().unwrap();
        advance(&mut optimiser, end);
        if is_asked {
            optimiser.ask();
        }
        optimiser.save(&path).unwrap();
        let (good, search) = (fs::read(&path).unwrap(), search.checkpoint(&path));
        let (name, body) = (&good[..18], &good[26..]);
        let state = body.windows(4).rposition(|text| text == b"6.0)").unwrap() + 4;
        // Counts are small bytes, and padding is a stretch of zeros.
        let is_count = |&k: &usize| body[k] < 64 && body[k - 2..=k] != [0; 3];
        let places: Vec<_> = (state..body.len()).filter(is_count).collect();
        let mut refused = 0;
        for _ in 0..each {
            let (mut body, place) = (body.to_vec(), places[random.random_range(0..places.len())]);
            // The bytes of an index, a float, a score or a block.
            let item = place + 1..body.len().min(place + [2, 9, 12, 65][random.random_range(0..4)]);
            match random.random_range(0..4) {
                0 => body[place] = random.random_range(0..4),
                1 => body[place] = random.random_range(0..128),
                2 => (body[place], _) = (body[place].saturating_sub(1), body.drain(item).count()),
                _ => {
                    body[place] += 1;
                    body.splice(item.start..item.start, body[item].to_vec());
                }
            }
            let fnv = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            let digest = body.iter().fold(0xcbf2_9ce4_8422_2325, fnv);
            // A new file, since some systems flush one that is written over.
            fs::remove_file(&path).unwrap();
            fs::write(&path, [name, &digest.to_le_bytes(), &body].concat()).unwrap();
            match search.optimiser() {
                Ok(mut resumed) => advance(&mut resumed, end + 300),
                Err(error) => {
                    assert!(error.to_string().contains("damaged"), "{error}");
                    refused += 1;
                }
            }
        }
        // Some are sound, which shows that the digest is not what refuses the others.
        assert!((1..each).contains(&refused));
    }
}

#[test]
fn an_inconsistent_state_with_the_right_digest_is_refused_or_runs() {
    resume_forgeries(300);
}

#[test]
#[ignore = "slow"]
fn many_inconsistent_states_are_refused_or_run() {
    resume_forgeries(4000);
}
