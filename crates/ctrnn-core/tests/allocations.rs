//! Stepping allocates nothing.

use std::ops::ControlFlow;

use allocation_counter::measure;
use ctrnn_core::{Body, Method, RandomNetworks, Simulation, Stepper};

#[test]
fn a_stepper_never_allocates() {
    for neurons in [3, 40] {
        let network = RandomNetworks::new(neurons).inputs(1).network(0).unwrap();
        let mut stepper = Stepper::new(&network, Method::Rk4, 0.01).unwrap();
        let counted = measure(|| {
            stepper.set_inputs(&[1.0]).unwrap();
            stepper.advance(100).unwrap();
            stepper.output();
        });
        assert_eq!(counted.count_total, 0);
    }
}

#[test]
fn a_longer_episode_allocates_no_more() {
    struct Echo(f64);
    impl Body<1, 1> for Echo {
        type Scalar = f64;

        fn sense(&mut self) -> [f64; 1] {
            [self.0]
        }

        fn act(&mut self, [motor]: [f64; 1], _: f64) -> ControlFlow<()> {
            self.0 = motor;
            ControlFlow::Continue(())
        }
    }
    let networks = [5, 30]
        .map(|neurons| RandomNetworks::new(neurons).inputs(1).population(20, 0).unwrap())
        .concat();
    let count = |time| {
        measure(|| {
            let run = Simulation::new(time).step(0.01).threads(1);
            let episodes = run.run_population_with_bodies(&networks, |_| Echo(0.0)).unwrap();
            assert!(episodes.iter().all(Result::is_ok));
        })
    };
    assert_eq!(count(10.0).count_total, count(0.1).count_total);
}

#[test]
fn a_longer_run_allocates_no_more() {
    let networks = RandomNetworks::new(5).population(100, 0).unwrap();
    let count = |time| {
        let counted = measure(|| {
            Simulation::new(time).step(0.01).threads(1).run_population(&networks).unwrap();
            Simulation::new(time)
                .every(0.1)
                .stream(&networks[0], |_| ControlFlow::Continue(()))
                .unwrap();
        });
        counted.count_total
    };
    assert!(count(0.1) > 0);
    assert_eq!(count(50.0), count(0.1));
}

#[test]
fn a_false_claim_of_size_allocates_nothing_for_it() {
    use ctrnn_core::files::{NetworkFile, Population};

    let sparse = |n: u64| format!(r#"{{"weights":{{"rows":{n},"columns":{n},"entries":[]}}}}"#);
    let (huge, many) = (sparse(2_000_000_000), (sparse(5_000_000) + "\n").repeat(11));
    let counted = allocation_counter::measure(|| {
        for (error, expected) in [
            (NetworkFile::from_ns("2000000000 1 1").unwrap_err(), "limit"),
            (NetworkFile::from_ns("5000000 1 1").unwrap_err(), "ends early"),
            (NetworkFile::from_json(&huge).unwrap_err(), "limit"),
            (Population::parse(&many).unwrap_err(), "line 11: too many neurons"),
        ] {
            assert!(error.to_string().contains(expected), "{error}");
        }
    });
    assert!(counted.bytes_max < 10_000, "{counted:?}");
}
