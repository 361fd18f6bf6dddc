//! Each method's order, error control and dense output.

use ctrnn_core::{
    ButcherTableau, Inputs, InstructionSet, Method, Network, RandomNetworks, Scheme, Simulation,
    Step,
};

use crate::runs::{Equation, leaky};
use crate::textbook::{self, ACTIVATIONS, distance, oscillator};

fn bogacki_shampine() -> Method {
    let tableau =
        ButcherTableau::new("bs3", &[&[0.5], &[0.0, 0.75], &[2.0 / 9.0, 1.0 / 3.0, 4.0 / 9.0]])
            .unwrap();
    tableau.embedded(&[7.0 / 24.0, 0.25, 1.0 / 3.0, 0.125], 2).unwrap().into()
}

struct HeunEuler;

impl Scheme for HeunEuler {
    fn name(&self) -> &str {
        "heun-euler"
    }

    fn error_order(&self) -> Option<u32> {
        Some(2)
    }

    fn step(&self, step: Step<'_>) {
        let Step { time, size, state, error, scratch: [first, second, ..], derivative, .. } = step
        else {
            unreachable!()
        };
        derivative(time, state, first);
        (0..state.len()).for_each(|i| state[i] += size * first[i]);
        derivative(time + size, state, second);
        for i in 0..state.len() {
            error[i] = size * (second[i] - first[i]) / 2.0;
            state[i] += error[i];
        }
    }
}

fn controlled() -> [Method; 6] {
    [
        Method::Auto,
        Method::Dopri5,
        Method::Dop853,
        Method::Rodas5,
        bogacki_shampine(),
        Method::scheme(HeunEuler),
    ]
}

/// The slope of the least-squares line through the logarithms of four ever shorter steps' errors.
fn fitted_order(longest: f64, error: impl Fn(f64) -> f64) -> f64 {
    let logs = [0, 1, 2, 3].map(|halvings| error(longest / 2f64.powi(halvings)).log2());
    (1.5 * (logs[0] - logs[3]) + 0.5 * (logs[1] - logs[2])) / 5.0
}

#[test]
fn methods_converge_at_their_order() {
    let network = oscillator().to_builder().tau([1.0, 0.7]).build().unwrap();
    let truth = textbook::steps(&network, &Method::Rk4, &[1.0, 4.0], &[], 1e-3, 8000);
    // ẏ = (1 + y²)·cos t has the solution tan(sin t).
    let driven = Equation(|time, y| (1.0 + y * y) * time.cos());
    for (method, longest, order) in [
        (Method::Euler, 0.01, 1.0),
        (Method::ExponentialEuler, 0.01, 1.0),
        (Method::Heun, 0.02, 2.0),
        (Method::scheme(HeunEuler), 0.02, 2.0),
        (bogacki_shampine(), 0.02, 3.0),
        (Method::Rk4, 0.05, 4.0),
        (Method::Dopri5, 1.0, 5.0),
        (Method::Rodas5, 0.5, 5.0),
        (Method::Dop853, 2.0, 8.0),
    ] {
        let run = |time, step| Simulation::new(time).method(&method).step(step);
        let on_network = fitted_order(longest, |step| {
            distance(&run(8.0, step).state([1.0, 4.0]).run(&network).unwrap().state, &truth)
        });
        let on_system = fitted_order(longest / if order == 8.0 { 4.0 } else { 10.0 }, |step| {
            distance(&run(2.0, step).run(&driven).unwrap().state, &[2f64.sin().tan()])
        });
        // Dormand and Prince made their leading errors so small that the next can show instead.
        assert!(
            on_network > 0.9 * order && (on_system / order - 1.0).abs() < 0.1,
            "{method}: {on_network}, {on_system}"
        );
    }
}

#[test]
fn exponential_euler_solves_the_leak_at_any_step() {
    let network =
        Network::builder([[0.0; 2]; 2]).tau([1e-9, 2.0]).drive([3.0, 1.0]).build().unwrap();
    let run = Simulation::new(1.0).method(Method::ExponentialEuler).step(0.3);
    for end in [run.run(&network), run.run_population(&[&network]).unwrap().remove(0)] {
        assert!(distance(&end.unwrap().state, &[3.0, 1.0 - (-0.5f64).exp()]) < 1e-14);
    }
}

#[test]
fn euler_with_a_step_of_tau_is_the_classic_discrete_time_network() {
    let next = Simulation::new(1.0)
        .method(Method::Euler)
        .step(1.0)
        .state([2.75, 1.75])
        .run(&Network::new([[0.0, 2.0], [0.0, 0.0]]).unwrap());
    assert!(distance(&next.unwrap().state, &[2.0 / (1.0 + (-1.75f64).exp()), 0.0]) < 1e-15);
}

#[test]
fn the_default_ends_within_1e_7_at_tolerance_1e_9() {
    for (seed, activation) in (0..48).zip(ACTIVATIONS.into_iter().cycle()) {
        let family = RandomNetworks::new(2 + seed % 9)
            .weights(-6.0..=6.0)
            .tau(0.5..=3.0)
            .activation(activation)
            .centre_crossing();
        let network = family.network(seed as u64).unwrap();
        // RK4 is checked against the textbook, and is only of order 2 at corners.
        let step = if activation.as_sigmoid().is_some() { 5e-4 } else { 5e-5 };
        let truth = Simulation::new(10.0).step(step).run(&network).unwrap().state.to_vec();
        let run = Simulation::new(10.0).tolerance(1e-9);
        for end in [run.run(&network), run.run_population(&[&network]).unwrap().remove(0)] {
            let error = distance(&end.unwrap().state, &truth);
            assert!(error < 1e-7, "seed {seed}, {activation}: {error:e}");
        }
    }
}

#[test]
fn each_lane_has_steps_of_its_own() {
    for neurons in [2, 7, 30] {
        let networks = RandomNetworks::new(neurons)
            .weights(-2.0..=2.0)
            .tau(0.05..=3.0)
            .inputs(1)
            .population(19, 0)
            .unwrap();
        let run = Simulation::new(1.0)
            .inputs(Inputs::table([0.0, 0.4], ndarray::array![[1.0], [-1.0]]).unwrap());
        let truths = run.clone().step(2e-4).run_population(&networks).unwrap();
        for (method, set) in controlled().iter().flat_map(|method| {
            InstructionSet::available().into_iter().map(move |set| (method, set))
        }) {
            let run = run.clone().method(method).instruction_set(set).tolerance(1e-7);
            let ends: Vec<_> =
                run.run_population(&networks).unwrap().into_iter().map(Result::unwrap).collect();
            for (end, truth) in ends.iter().zip(&truths) {
                assert!(
                    distance(&end.state, &truth.as_ref().unwrap().state.to_vec()) < 3e-6,
                    "{method}, {set}, {neurons}"
                );
            }
            assert!(ends.iter().any(|end| end.effort != ends[0].effort));
            assert_eq!(
                run.run_population(&networks[11..12]).unwrap()[0].as_ref(),
                Ok(&ends[11]),
                "{method}, {set}, {neurons}"
            );
        }
    }
}

#[test]
fn dense_output_stays_within_twenty_tolerances() {
    // ẏ = −y + sin 3t
    let exact =
        |time: f64| ((3.0 * time).sin() - 3.0 * (3.0 * time).cos() + 3.0 * (-time).exp()) / 10.0;
    let times: Vec<_> = (0..500).map(|index| 5.0 * (f64::from(index) / 499.0).powi(2)).collect();
    let truth: Vec<_> = times.iter().map(|&time| exact(time)).collect();
    for method in controlled() {
        let run = Simulation::new(5.0)
            .method(&method)
            .inputs(Inputs::function(1, |time, inputs| inputs[0] = (3.0 * time).sin()));
        let sampled = run.clone().at(times.clone()).trajectory(&leaky(0.0)).unwrap();
        let solution = run.solve(&leaky(0.0)).unwrap();
        let end = solution.end.clone();
        let afterwards: Vec<_> = times.iter().map(|&time| solution.at(time).unwrap()[0]).collect();
        assert!(
            distance(&sampled.states, &truth) < 2e-7 && distance(&afterwards, &truth) < 2e-7,
            "{method}"
        );
        assert!(
            sampled.end == end && end == run.run(&leaky(0.0)).unwrap() && solution.at(5.1).is_err()
        );
        assert_eq!(solution.step_times().len() as u64, end.effort.steps + 1);
    }
}

#[test]
fn a_functions_jumps_are_never_crossed_whichever_side_owns_them() {
    for owns_jump in [true, false] {
        let signal = move |time: f64, inputs: &mut [f64]| {
            inputs[0] = f64::from(time > 0.37 || (owns_jump && time == 0.37))
        };
        let run = Simulation::new(1.0).inputs(Inputs::function(1, signal).with_jumps([0.37]));
        for run in [run.clone().method(Method::Rodas5), run.clone().step(0.02), run] {
            for end in [run.run(&leaky(0.0)), run.run_population(&[leaky(0.0)]).unwrap().remove(0)]
            {
                let end = end.unwrap();
                assert!(
                    (end.state[0] - 1.0 + (-0.63f64).exp()).abs() < 1e-8 && end.effort.rejected < 3,
                    "{end:?}"
                );
            }
        }
    }
}

#[test]
fn a_function_that_gives_nan_is_named() {
    let run = Simulation::new(1.0)
        .inputs(Inputs::function(1, |time, inputs| inputs[0] = (0.5 - time).sqrt()));
    for run in [run.clone().step(0.1), run] {
        assert!(run.run(&leaky(0.0)).unwrap_err().to_string().contains("inputs[0] is NaN"));
    }
}

#[test]
fn evaluations_are_counted_and_few() {
    for (method, first, each, most) in
        [(Method::Dopri5, 1, 6, 1150), (Method::Dop853, 0, 12, 750), (Method::Rodas5, 0, 8, 2100)]
    {
        let effort = Simulation::new(50.0).method(&method).run(&oscillator()).unwrap().effort;
        assert_eq!(effort.evaluations, first + each * (effort.steps + effort.rejected), "{method}");
        assert!(effort.evaluations < most, "{method}: {effort:?}");
    }
}

#[test]
fn a_bad_tableau_is_refused() {
    assert!(
        ButcherTableau::new("", &[]).is_err()
            && ButcherTableau::new("", &[&[0.5], &[1.0]]).is_err()
    );
    assert!(
        ButcherTableau::new("", &[&[0.5], &[0.5, 0.4]]).is_err()
            && ButcherTableau::new("", &[&[f64::NAN]]).is_err()
    );
    assert!(ButcherTableau::new("", &[&[1.0]]).unwrap().embedded(&[0.5, 0.25, 0.25], 1).is_err());
}

#[test]
fn a_work_precision_table_reports_true_errors() {
    let table = Simulation::new(1.0)
        .work_precision(&leaky(1.0), &[Method::Rk4, bogacki_shampine()])
        .unwrap();
    assert!(table.measurements.len() > 10 && table.to_string().contains("bs3"));
    for run in table.measurements.iter().filter(|run| run.method == "rk4") {
        let step = run.step.unwrap();
        let factor = 1.0 - step + step.powi(2) / 2.0 - step.powi(3) / 6.0 + step.powi(4) / 24.0;
        assert!(
            (run.error - (factor.powf(step.recip()) - (-1f64).exp()).abs()).abs() < 1e-12,
            "{run:?}"
        );
    }
}
