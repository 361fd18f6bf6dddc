//! Batched fitness against networks run one at a time.

use std::ops::ControlFlow;

use allocation_counter::measure;
use ctrnn_core::Parameter::{Input, State};
use ctrnn_core::{Body, Inputs, LaneBody, Real, Simulation};
use devo::network::{Fitness, Genome, Trials};
use ndarray::{Array2, array, s};

use crate::genomes::genes;

/// It must reach the origin.
struct Cart(f64);

impl LaneBody<1, 1, 1> for Cart {
    #[inline(always)]
    fn sense<V: Real>(&self, state: &[V; 1]) -> [V; 1] {
        *state
    }

    #[inline(always)]
    fn act<V: Real>(&self, [position]: &mut [V; 1], [motor]: [V; 1], step: V) -> V::Mask {
        *position = *position + step * (motor - motor.constant(0.5));
        position.magnitude().below(step.constant(0.05))
    }
}

impl Body<1, 1> for Cart {
    type Scalar = f64;

    fn sense(&mut self) -> [f64; 1] {
        [self.0]
    }

    fn act(&mut self, motors: [f64; 1], step: f64) -> ControlFlow<()> {
        if LaneBody::act(&Self(0.0), std::array::from_mut(&mut self.0), motors, step) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

const STARTS: [f64; 3] = [-1.0, 0.5, 2.0];

fn genome() -> Genome {
    Genome::fully_connected(3, 1).weights(-3.0..=3.0).bias(-1.0..=1.0).build().unwrap()
}

fn population(genome: &Genome, count: usize) -> Array2<f64> {
    let all = (0..count).flat_map(|seed| genes(genome, seed)).collect();
    Array2::from_shape_vec((count, genome.bounds().len()), all).unwrap()
}

/// Ends, samples, scalar bodies and lane bodies.
fn every_kind(run: &Simulation) -> [Fitness<'static>; 4] {
    let trials = Trials::new(&genome(), run).count(3);
    let held = trials.clone().conditions([Input(0), State(1)], array![[1.0, 0.0], [-1.0, 2.0]]);
    let pulse = Inputs::table([0.0, 1.0], array![[1.0], [0.0]]).unwrap();
    [
        held.worst().score_ends(|trial, end| end.output[trial]),
        Trials::new(&genome(), &run.clone().inputs(pulse).every(0.25)).score_samples(
            |snapshot, costs| {
                costs.iter_mut().zip(snapshot.outputs.column(2)).for_each(|(cost, y)| *cost += y);
            },
        ),
        trials.clone().score_bodies(|trial| Cart(STARTS[trial]), |_, cart, end| cart.0 + end.time),
        trials.score_lane_body(Cart(0.0), |trial| [STARTS[trial]], |_, [x], end| x + end.time),
    ]
    .map(Result::unwrap)
}

#[test]
fn each_kind_of_fitness_is_that_of_the_networks_alone() {
    let (genome, run) = (genome(), Simulation::new(5.0).step(0.1));
    let candidates = population(&genome, 400);
    let score = |threads| {
        every_kind(&run.clone().threads(threads)).map(|mut fitness| {
            let mut costs = vec![0.0; 400];
            fitness.score(candidates.view(), &mut costs).unwrap();
            costs
        })
    };
    let costs = score(1);
    assert_eq!(costs, score(2));
    for (index, genes) in candidates.outer_iter().enumerate().step_by(7) {
        let network = genome.network(&genes.to_vec()).unwrap();
        let end = |input, start| {
            run.clone().inputs([input]).state([0.0, start, 0.0]).run(&network).unwrap()
        };
        let pulse = Inputs::table([0.0, 1.0], array![[1.0], [0.0]]).unwrap();
        let trajectory = run.clone().inputs(pulse).every(0.25).trajectory(&network).unwrap();
        let episodes = STARTS.map(|start| run.run_with_body(&network, Cart(start)).unwrap());
        let closed =
            episodes.iter().map(|episode| episode.body.0 + episode.end.time).sum::<f64>() / 3.0;
        let worst = end(1.0, 0.0).output[0].max(end(-1.0, 2.0).output[1]);
        for (costs, truth) in
            costs.iter().zip([worst, trajectory.outputs.column(2).sum(), closed, closed])
        {
            assert!((costs[index] - truth).abs() < 1e-10, "{index}");
        }
    }
}

#[test]
fn scoring_allocates_nothing_once_it_has_seen_the_sizes() {
    let (candidates, mut costs) = (population(&genome(), 1000), vec![0.0; 1000]);
    for mut fitness in every_kind(&Simulation::new(1.0).step(0.1).threads(1)) {
        let mut score = || {
            for count in [1000, 3, 170] {
                fitness.score(candidates.slice(s![..count, ..]), &mut costs[..count]).unwrap();
            }
        };
        assert!(measure(&mut score).count_total > 0);
        assert_eq!(measure(&mut score).count_total, 0);
    }
}

#[test]
fn many_trials_take_no_more_memory_for_more_candidates() {
    let (run, inputs) = (
        Simulation::new(0.1).step(0.1).threads(1),
        Array2::from_shape_fn((5000, 1), |(row, _)| row as f64),
    );
    let trials = Trials::new(&genome(), &run).conditions([Input(0)], inputs);
    let fitness = || trials.clone().score_ends(|trial, end| end.state[trial % 3]).unwrap();
    let (candidates, mut costs) = (population(&genome(), 40), [0.0; 40]);
    let [fewer, more] = [15, 40].map(|count| {
        measure(|| fitness().score(candidates.slice(s![..count, ..]), &mut costs[..count]).unwrap())
    });
    assert!(more.bytes_max < fewer.bytes_max * 11 / 10, "{fewer:?} {more:?}");
    for index in [0, 20, 39] {
        assert_eq!(costs[index], fitness().of(&candidates.row(index).to_vec()).unwrap());
    }
}

#[test]
fn a_failed_candidate_costs_nan_and_a_misfit_is_refused_at_once() {
    let run = Simulation::new(1.0).step(0.1);
    let mut broken = genes(&genome(), 0);
    broken[0] = f64::INFINITY;
    for mut fitness in every_kind(&run) {
        assert!(fitness.of(&broken).unwrap().is_nan());
        assert!(fitness.of(&genes(&genome(), 0)).unwrap().is_finite());
        assert!(fitness.of(&[0.0]).is_err());
    }
    let blind = Trials::new(&Genome::fully_connected(2, 0).build().unwrap(), &run);
    assert!(blind.clone().score_bodies(|_| Cart(0.0), |_, _, _| 0.0).is_err());
    assert!(blind.count(0).score_ends(|_, _| 0.0).is_err());
}
