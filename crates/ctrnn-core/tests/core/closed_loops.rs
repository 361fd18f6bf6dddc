//! Closed loops against a plain loop around the textbook.

use std::ops::ControlFlow;

use ctrnn_core::{
    Body, InstructionSet, LaneBody, Method, Network, RandomNetworks, Real, Simulation, Stop,
};

use crate::textbook::{self, ACTIVATIONS, distance};

/// It is pushed by the difference of two outputs, and its episode ends at a wall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cart(pub [f64; 2]);

impl LaneBody<2, 2, 2> for Cart {
    fn motor_neurons() -> [usize; 2] {
        [1, 0]
    }

    #[inline(always)]
    fn sense<V: Real>(&self, &[position, speed]: &[V; 2]) -> [V; 2] {
        [position.map_lanes(f64::sin), (speed * speed + speed.constant(1.0)).square_root()]
    }

    #[inline(always)]
    fn act<V: Real>(
        &self,
        [position, speed]: &mut [V; 2],
        [left, right]: [V; 2],
        step: V,
    ) -> V::Mask {
        let push = V::select(left.below(right), right - left, (right - left) * step.constant(0.5));
        *speed = *speed + step * push;
        *position = *position + step * *speed;
        step.constant(0.3).below(position.magnitude())
    }
}

impl Body<2, 2> for Cart {
    type Scalar = f64;

    fn motor_neurons() -> [usize; 2] {
        [1, 0]
    }

    fn sense(&mut self) -> [f64; 2] {
        LaneBody::sense(&*self, &self.0)
    }

    fn act(&mut self, motors: [f64; 2], step: f64) -> ControlFlow<()> {
        if LaneBody::act(&Cart([0.0; 2]), &mut self.0, motors, step) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

fn start(index: usize) -> [f64; 2] {
    [0.2 * (index as f64).sin(), 0.0]
}

/// The cart, the network's state and the steps taken, over 20 steps of 0.1 and one of 0.05.
fn by_hand(network: &Network, method: &Method, mut cart: Cart) -> (Cart, Vec<f64>, u64) {
    let mut state = vec![0.0; network.neurons()];
    for taken in 1..=21 {
        let step = if taken == 21 { 0.05 } else { 0.1 };
        state = textbook::steps(network, method, &state, &Body::sense(&mut cart), step, 1);
        let outputs = textbook::output(network, &state);
        if Body::act(&mut cart, [outputs[1], outputs[0]], step).is_break() {
            return (cart, state, taken);
        }
    }
    (cart, state, 21)
}

#[test]
fn scalar_and_lane_bodies_follow_a_plain_loop() {
    let family = |index: usize| {
        RandomNetworks::new([2, 8, 3, 8, 25][index % 5])
            .weights(-2.0..=2.0)
            .bias(-1.0..=1.0)
            .inputs(2)
    };
    let networks: Vec<_> = (0..400)
        .map(|index| {
            family(index).activation(ACTIVATIONS[index % 7 % 4]).network(index as u64).unwrap()
        })
        .collect();
    for method in [Method::Euler, Method::Rk4] {
        let truths: Vec<_> = networks
            .iter()
            .enumerate()
            .map(|(index, network)| by_hand(network, &method, Cart(start(index))))
            .collect();
        assert!((50..350).contains(&truths.iter().filter(|truth| truth.2 < 21).count()));
        for set in InstructionSet::available() {
            let run = Simulation::new(2.05).method(&method).step(0.1).instruction_set(set);
            let scalar =
                run.run_population_with_bodies(&networks, |index| Cart(start(index))).unwrap();
            let lanes =
                run.run_population_with_lane_body(&networks, &Cart([0.0; 2]), start).unwrap();
            for (index, ((scalar, lanes), (cart, state, steps))) in
                scalar.into_iter().zip(lanes).zip(&truths).enumerate()
            {
                let (scalar, lanes) = (scalar.unwrap(), lanes.unwrap());
                assert!(
                    distance(&scalar.body.0, &cart.0) < 1e-12
                        && distance(&scalar.end.state, state) < 1e-12,
                    "{index}, {set}"
                );
                assert_eq!(
                    (scalar.end.effort.steps, scalar.end.stop == Stop::Body),
                    (*steps, cart.0[0].abs() > 0.3)
                );
                assert_eq!((scalar.body.0, &scalar.end), (lanes.body, &lanes.end));
                assert_eq!(run.run_with_body(&networks[index], Cart(start(index))), Ok(scalar));
            }
        }
    }
}

#[test]
fn every_method_closes_the_loop_alike() {
    let networks = RandomNetworks::new(8)
        .weights(-2.0..=2.0)
        .bias(-1.0..=1.0)
        .inputs(2)
        .population(70, 0)
        .unwrap();
    let ends = |method: &Method| {
        Simulation::new(0.5)
            .method(method)
            .step(0.05)
            .run_population_with_bodies(&networks, |_| Cart([0.1, 0.0]))
            .unwrap()
    };
    let truths = ends(&Method::Rk4);
    for method in [Method::Dop853, Method::Rodas5] {
        for (end, truth) in ends(&method).into_iter().zip(&truths) {
            assert!(
                distance(&end.unwrap().end.state, &truth.as_ref().unwrap().end.state.to_vec())
                    < 1e-5,
                "{method}"
            );
        }
    }
}

#[test]
fn a_misfit_or_a_broken_sensor_harms_no_other_lane() {
    let networks = [(3, 2), (3, 1), (1, 2), (3, 2), (3, 2)]
        .map(|(neurons, inputs)| RandomNetworks::new(neurons).inputs(inputs).network(0).unwrap());
    let run = Simulation::new(1.0).step(0.1);
    let episodes = run
        .run_population_with_bodies(&networks, |index| {
            Cart([if index == 3 { f64::NAN } else { 0.0 }, 0.0])
        })
        .unwrap();
    let message = |index: usize| episodes[index].as_ref().unwrap_err().to_string();
    assert!(
        message(1).contains("input_weights")
            && message(2).contains("motor_neurons[0]")
            && message(3).contains("finite")
    );
    assert!(episodes[0].is_ok() && episodes[0] == episodes[4]);
    assert!(Simulation::new(1.0).run_with_body(&networks[0], Cart([0.0; 2])).is_err());
    assert!(run.inputs([0.0, 0.0]).run_with_body(&networks[0], Cart([0.0; 2])).is_err());
}
