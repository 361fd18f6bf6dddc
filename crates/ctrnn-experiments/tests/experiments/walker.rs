//! The walker, against a plain scalar one.

use std::f64::consts::FRAC_PI_6;
use std::path::PathBuf;

use ctrnn_core::{Network, RandomNetworks};
use ctrnn_experiments::{Task, Walker, evolve};

/// The mean speed, with branches and the standard library's functions.
fn plain_fitness(network: &Network) -> f64 {
    let (mut x, mut v, mut angle, mut swing) = (0.0, 0.0_f64, FRAC_PI_6, 0.0_f64);
    let (mut foot, mut height) = (15.0 * angle.sin(), 15.0 * angle.cos());
    let mut state = [0.0; 5];
    let outputs =
        |y: [f64; 5]| std::array::from_fn(|i| 1.0 / (1.0 + (-y[i] - network.bias()[i]).exp()));
    for _ in 0..2200 {
        let output: [f64; 5] = outputs(state);
        for (i, y) in state.iter_mut().enumerate() {
            let input: f64 = (0..5).map(|j| network.weights().get(i, j) * output[j]).sum();
            *y += 0.1 * (input - *y) / network.tau()[i];
        }
        let [lower, back, forth, ..]: [f64; 5] = outputs(state);
        let force = 0.05 * (back - forth);
        if lower > 0.5 && (angle.abs() <= FRAC_PI_6 || angle * force > 0.0) {
            v = (v + 0.1 * force).clamp(-6.0, 6.0);
        }
        x += 0.1 * v;
        if lower > 0.5 {
            let next = (foot - x).atan2(height);
            (angle, swing) = (next, (next - angle) / 0.1);
        } else {
            (v, swing) = (0.0, (swing - 0.05 * force).clamp(-1.0, 1.0));
            angle += 0.1 * swing;
            if angle.abs() > FRAC_PI_6 {
                (angle, swing) = (FRAC_PI_6.copysign(angle), 0.0);
            }
            (foot, height) = (x + 15.0 * angle.sin(), 15.0 * angle.cos());
        }
        if x - foot > 20.0 {
            v = 0.0;
        }
    }
    x / 220.0
}

#[test]
fn random_walkers_score_what_a_plain_body_gives_them() {
    let (walker, mut moving) = (Walker::default(), 0);
    for network in RandomNetworks::new(5).centre_crossing().population(200, 0).unwrap() {
        let (ours, plain) = (walker.assess(&network).unwrap().fitness, plain_fitness(&network));
        assert!((ours - plain).abs() < 1e-9, "{ours} against {plain}");
        moving += usize::from(plain.abs() > 0.05);
    }
    assert!(moving > 30);
}

#[test]
fn an_evolved_walker_has_the_fitness_that_is_reported() {
    let walker = Walker::default();
    let evolved = evolve(&walker, walker.search().evaluations(100_000)).unwrap();
    assert!(evolved.assessment.fitness > 0.15);
    assert!((evolved.assessment.fitness - plain_fitness(&evolved.network)).abs() < 1e-9);
    assert!(evolved.figure(&walker).unwrap().to_svg().unwrap().contains("leg angle"));
}

#[test]
#[ignore = "needs CTRNN_SHARED"]
fn beers_walker_scores_what_it_does_in_his_body() {
    let folder = PathBuf::from(std::env::var_os("CTRNN_SHARED").expect("CTRNN_SHARED is set"));
    let network = Network::load(folder.join("data/networks/beer_cpg_cr.ns")).unwrap();
    let fitness = Walker::default().assess(&network).unwrap().fitness;
    assert!((fitness - 0.618_190_560_533_612).abs() < 1e-13, "{fitness}");
}

#[test]
#[ignore = "needs CTRNN_SHARED"]
fn the_released_checkpoint_resumes() {
    let shared = PathBuf::from(std::env::var_os("CTRNN_SHARED").expect("CTRNN_SHARED is set"));
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("walker.checkpoint");
    // `fs::copy` would keep the original's read-only mode.
    std::fs::write(&path, std::fs::read(shared.join("data/released/walker.checkpoint")).unwrap())
        .unwrap();
    let walker = Walker::default();
    let search = || walker.search().seed(1).checkpoint(&path);
    let mut first_progress = None;
    let resumed = search().stop_when(|progress| {
        first_progress.get_or_insert((progress.evaluations, progress.costs.len() as u64));
        progress.evaluations >= 50_000
    });
    let evolved = evolve(&walker, resumed).unwrap();
    let (evaluations, batch_size) = first_progress.unwrap();
    assert_eq!(evaluations - batch_size, 44_864);
    // The search's best score, in `f32`, is that of the network that it returns.
    let best_score = evolved.history.last().unwrap().1;
    assert!(best_score > 0.15 && (plain_fitness(&evolved.network) - best_score).abs() < 0.02);
    // The rewritten file resumes too.
    assert!(evolve(&walker, search().stop_when(|_| true)).unwrap().evaluations > 50_000);
}

#[test]
#[ignore = "takes 20 s"]
fn the_median_of_five_seeds_walks_nearly_ideally() {
    let walker = Walker::default();
    let fitness =
        |seed| plain_fitness(&evolve(&walker, walker.search().seed(seed)).unwrap().network);
    assert!((0..5).filter(|&seed| fitness(seed) >= 0.62).take(3).count() == 3);
}
