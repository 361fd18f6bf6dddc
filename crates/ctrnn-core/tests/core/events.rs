//! Why runs stop.

use std::f64::consts::{LN_2, PI};

use ctrnn_core::{Event, Inputs, Method, Network, RandomNetworks, Simulation, Stop};
use ndarray::array;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::runs::{Equation, leaky};
use crate::textbook::{self, distance, oscillator};

#[test]
fn a_decay_stops_at_its_half_life() {
    let run = Simulation::new(10.0)
        .state([1.0])
        .until(|time, _| time - 0.7)
        .until(|_, y| y[0] - 0.5)
        .every(0.25);
    for run in [run.clone().step(0.01), run.clone().method(Method::Rodas5), run] {
        let trajectory = run.trajectory(&leaky(0.0)).unwrap();
        assert!(
            distance(&trajectory.times, &[0.0, 0.25, 0.5, LN_2]) < 2e-8,
            "{}",
            trajectory.times
        );
        let end = trajectory.end;
        assert!(
            end.stop == Stop::Event(1)
                && end.crossings.len() == 1
                && (end.state[0] - 0.5).abs() < 1e-14
        );
        assert_eq!(run.run_population(&[leaky(0.0)]).unwrap()[0], Ok(end));
    }
}

#[test]
fn crossings_are_recorded_by_direction() {
    let zero = Event::new(|_, y| y[0]).keep_going();
    let run = Simulation::new(13.0).event(zero.clone().rising()).event(zero.falling());
    let end = run.run(&Equation(|time, _| time.cos())).unwrap();
    let (events, times): (Vec<_>, Vec<_>) =
        end.crossings.iter().map(|crossing| (crossing.event, crossing.time / PI)).unzip();
    assert!(
        end.stop == Stop::Time
            && events == [1, 0, 1, 0]
            && distance(&times, &[1.0, 2.0, 3.0, 4.0]) < 1e-7
    );
}

#[test]
fn a_condition_that_jumps_is_located_too() {
    let end = Simulation::new(1.0)
        .until(|time, _| if time < 0.3 { -1e-300 } else { 1e300 })
        .run(&leaky(0.0))
        .unwrap();
    assert_eq!(end.time, 0.3);
}

#[test]
fn rest_waits_for_the_last_input() {
    let run = Simulation::new(1e3)
        .until_rest(1e-9)
        .inputs(Inputs::table([0.0, 50.0], array![[0.0], [40.0]]).unwrap());
    for run in [run.clone().method(Method::Euler).step(0.1), run.clone()] {
        let end = run.run(&leaky(0.0)).unwrap();
        assert!(
            end.stop == Stop::Rest && end.time < 90.0 && (end.state[0] - 40.0).abs() < 1e-7,
            "{end:?}"
        );
    }
    let single = run.run(&leaky(0.0).cast::<f32>().unwrap()).unwrap();
    assert!(single.stop == Stop::Rest && (single.state[0] - 40.0).abs() < 1e-3, "{single:?}");
    assert_eq!(
        Simulation::new(100.0).until_rest(1e-6).run(&oscillator()).unwrap().stop,
        Stop::Time
    );
}

#[test]
fn the_step_limit_and_the_caller_are_reasons_too() {
    for run in [Simulation::new(1e30), Simulation::new(1e3).step(0.1)] {
        let end = run.max_steps(7).run(&oscillator()).unwrap();
        assert_eq!((end.stop, end.effort.steps), (Stop::StepLimit, 7));
    }
    let end = Simulation::new(1.0)
        .at([0.5])
        .stream(&leaky(1.0), |_| std::ops::ControlFlow::Break(()))
        .unwrap();
    assert!(
        end.stop == Stop::Caller
            && end.time == 0.5
            && (end.state[0] - 1.0 + (-0.5f64).exp()).abs() < 1e-8
    );
}

#[test]
fn an_asymptote_is_not_crossed() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for case in 0..40 {
        let level: f32 = if case == 0 { 1.0 } else { random.random_range(-20.0..20.0) };
        let tau = if case == 0 { 1.0 } else { random.random_range(0.2..5.0) };
        let network = Network::builder([[0.0]]).drive([level.into()]).tau([tau]).build().unwrap();
        let run = Simulation::new(1000.0).until(move |_, y| y[0] - f64::from(level));
        let mut runs = vec![run.clone().step(0.1), run.clone().method(Method::Euler).step(tau)];
        for method in [Method::Auto, Method::Dopri5, Method::Dop853, Method::Rodas5] {
            let run = run.clone().method(method);
            runs.extend([run.clone().tolerance(1e-3), run.clone().tolerance(1e-12), run]);
        }
        for run in runs {
            let double = run.run(&network).unwrap();
            let single = run.run(&network.cast::<f32>().unwrap()).unwrap();
            assert_eq!(
                [double.stop, single.stop],
                [Stop::Time; 2],
                "{run:?}: {double:?} {single:?}"
            );
        }
    }
}

#[test]
fn a_coupled_network_crosses_its_equilibrium_no_more_than_its_exact_solution() {
    // With positive weights, a state that rises from 0 rises monotonically to its equilibrium.
    for seed in 0..30 {
        let family = RandomNetworks::new(5).weights(0.0..=1.5).tau(0.05..=3.0);
        let network = family.bias(-2.0..=2.0).network(seed).unwrap();
        let level = textbook::steps(&network, &Method::Euler, &[0.0; 5], &[], 0.04, 20_000)[0];
        let end = Simulation::new(1000.0).until(move |_, y| y[0] - level).run(&network).unwrap();
        assert_eq!(end.stop, Stop::Time, "seed {seed}: {end:?}");
    }
}

#[test]
fn a_level_just_short_of_an_asymptote_is_crossed() {
    for exponent in 3..=11 {
        let gap = 10_f64.powi(-exponent);
        let end = Simulation::new(1000.0).until(move |_, y| y[0] - 1.0 + gap).run(&leaky(1.0));
        let end = end.unwrap();
        // The state is within ten of the least tolerance, 1e-13, and moves at the rate `gap`.
        let max_error = 1e-3 + 2e-12 / gap;
        assert!((end.time + gap.ln()).abs() < max_error, "{gap:e}: {end:?}");
    }
}

#[test]
fn an_input_that_leaves_an_asymptote_crosses_it_when_it_jumps() {
    let inputs = Inputs::table([0.0, 100.0], array![[0.0], [1.0]]).unwrap();
    let run = Simulation::new(200.0).inputs(inputs).until(|_, y| y[0] - 1.0);
    let end = run.run(&leaky(1.0)).unwrap();
    assert!(end.stop == Stop::Event(0) && (end.time - 100.0).abs() < 1e-9, "{end:?}");
}

#[test]
fn a_level_just_below_a_peak_is_crossed_twice_a_period() {
    let (period, peak) = (28.999_907_9, 4.206_153);
    let on_cycle = Simulation::new(600.0).tolerance(1e-11).run(&oscillator()).unwrap().state;
    let run = Simulation::new(10.0 * period).state(on_cycle);
    for run in [run.clone().step(0.2), run.clone().method(Method::Rodas5), run] {
        for (depth, expected_count) in [(1e-2, 20), (1e-4, 20), (1e-5, 20), (-1e-5, 0)] {
            let event = Event::new(move |_, y| y[0] - peak + depth).keep_going();
            let crossings = run.clone().event(event).run(&oscillator()).unwrap().crossings;
            assert_eq!(crossings.len(), expected_count, "depth {depth}: {run:?}");
            assert!(crossings.iter().all(|found| (found.state[0] - peak + depth).abs() < 1e-7));
        }
    }
}

#[test]
fn a_narrow_band_is_entered_where_the_closed_form_does() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..100 {
        let centre: f64 = random.random_range(0.05..0.95);
        let radius = 10_f64.powf(random.random_range(-6.0..-2.0));
        let run = Simulation::new(10.0).until(move |_, y| (y[0] - centre).abs() - radius);
        let end = run.run(&leaky(1.0)).unwrap();
        assert!((end.time + (1.0 - centre + radius).ln()).abs() < 1e-6, "{centre} ± {radius}");
    }
}

#[test]
fn a_transversal_event_changes_no_step() {
    let run = Simulation::new(100.0);
    let watched = run.clone().event(Event::new(|_, y| y[0] - 2.75).keep_going());
    let [plain, watched] = [run, watched].map(|run| run.run(&oscillator()).unwrap());
    assert!(watched.crossings.len() > 4);
    assert_eq!((plain.state, plain.effort), (watched.state, watched.effort));
}
