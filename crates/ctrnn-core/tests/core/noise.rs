use ctrnn_core::Simulation;

use crate::runs::leaky;

#[test]
fn a_noisy_leak_has_the_variance_of_ornstein_and_uhlenbeck() {
    let ends =
        Simulation::new(1.0).noise(0.5, 1).run_population(&vec![leaky(0.0); 10_000]).unwrap();
    let states: ndarray::Array1<f64> = ends.into_iter().map(|end| end.unwrap().state[0]).collect();
    let variance = 0.25 * (1.0 - (-2f64).exp()) / 2.0;
    assert!(states.mean().unwrap().abs() < 0.01 && (states.var(0.0) / variance - 1.0).abs() < 0.05);
}

#[test]
fn a_seed_fixes_the_noise_however_it_is_sampled() {
    let run = |seed| Simulation::new(1.0).step(0.1).noise(1.0, seed);
    let end = run(1).run(&leaky(0.0)).unwrap();
    assert_eq!(run(1).every(0.013).trajectory(&leaky(0.0)).unwrap().end, end);
    assert_ne!(run(2).run(&leaky(0.0)).unwrap().state, end.state);
    assert!(Simulation::new(1.0).noise(1.0, 0).tolerance(1e-6).run(&leaky(0.0)).is_err());
}

#[test]
fn a_member_gets_its_own_noise_on_any_lane() {
    let mut networks = vec![leaky(0.0); 100];
    // Its step is too long for it, so it takes no lane.
    networks[3] = networks[3].to_builder().tau([1e-3]).build().unwrap();
    let run = Simulation::new(1.0).step(0.1).noise(1.0, 5);
    let ends = run.clone().first_member(7).run_population(&networks).unwrap();
    for index in [0, 4, 99] {
        let alone = run.clone().first_member(7 + index).run(&networks[index]).unwrap();
        assert!((ends[index].as_ref().unwrap().state[0] - alone.state[0]).abs() < 1e-14);
    }
}
