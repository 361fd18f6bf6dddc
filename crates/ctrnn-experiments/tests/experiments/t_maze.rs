use ctrnn_core::Network;
use ctrnn_core::Parameter::Bias;
use ctrnn_experiments::t_maze::{
    Corridor, Ending, Maze, SPEED, SWITCH, Side, TURN, evolved_controller, hold_program,
};
use ctrnn_experiments::{TMaze, Task, evolve};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::plain_robot::PlainRobot;

/// They vary more than those of `Maze::random`, and are longer than any in training.
fn corridors(count: usize, seed: u64) -> Vec<Corridor> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut draw = |range| random.random_range(range);
    (0..count).map(|_| Corridor { length: draw(2.0..7.0), width: draw(0.45..1.0) }).collect()
}

/// In how many of 20 mazes the plain robot reaches the middle of the last corridor untouched.
fn solved(controller: &Network) -> usize {
    let solves = |&seed: &u64| {
        let corridors = corridors(7, seed);
        let outline = Maze::new(corridors.clone(), Side::alternating()).unwrap().outline();
        // Going right and left in turn, the even corridors run north and the odd ones east.
        let mut goal = [0.0; 2];
        for (index, pair) in corridors.windows(2).enumerate() {
            goal[(index + 1) % 2] += (pair[0].length + pair[1].width) / 2.0;
            goal[index % 2] += (pair[0].width + pair[1].length) / 2.0;
        }
        let mut robot = PlainRobot::new();
        for _ in 0..3000 {
            robot.step(controller, &outline);
            if robot.gap(&outline) < 0.0 {
                return false;
            }
            if (robot.at.0 - goal[0]).hypot(robot.at.1 - goal[1]) < 0.5 {
                return true;
            }
        }
        false
    };
    (0..20).filter(solves).count()
}

#[test]
fn the_shipped_controller_alternates_through_unseen_mazes() {
    assert_eq!(solved(&evolved_controller()), 20);
    let arrives = |seed| Maze::random(12, seed).unwrap().drive(&evolved_controller()).unwrap();
    assert!((0..20).map(arrives).all(|journey| journey.ending == Ending::Arrived));
}

#[test]
fn the_switch_alone_decides_the_turns() {
    for (program, other) in [(Side::Left, Side::Right), (Side::Right, Side::Left)] {
        let held = hold_program(&evolved_controller(), program).unwrap();
        for seed in 0..10 {
            let turns = [program, program, program, program, other];
            let journey = Maze::new(corridors(6, seed), turns).unwrap().drive(&held).unwrap();
            assert_eq!((journey.junctions, journey.ending), (4, Ending::WrongTurn));
        }
    }
}

#[test]
fn the_controller_is_wired_as_in_the_thesis() {
    let controller = TMaze::default().network(&[0.5; 60]).unwrap();
    let (weights, sonars) = (controller.weights(), controller.input_weights());
    let listening =
        |hears: &dyn Fn(usize) -> bool| (0..8).filter(|&i| hears(i)).collect::<Vec<_>>();
    assert_eq!(listening(&|i| sonars.get(i, 0) != 0.0), [0, 1, 2, 3, 4]);
    assert_eq!(listening(&|i| weights.get(i, SWITCH) != 0.0), [5, 6, SWITCH]);
    assert_eq!(listening(&|j| weights.get(SWITCH, j) != 0.0), [TURN, SWITCH]);
    // While the robot goes straight, the switch stays on either program.
    let straight = controller.hold_outputs([(TURN, 0.5)]).unwrap();
    for (start, output) in [(2.0, 0.02), (6.0, 0.98)] {
        let run = ctrnn_core::Simulation::new(50.0).state([start; 8]);
        assert!((run.run(&straight).unwrap().output[SWITCH] - output).abs() < 0.01);
    }
}

/// Shaken controllers meet walls and corners at all angles.
#[test]
fn the_fast_robot_is_the_plain_one() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut endings = Vec::new();
    for seed in 0..300 {
        let spread = if seed % 2 == 0 { 0.0 } else { 1.5 };
        let shipped = evolved_controller();
        let mut shake = |weights: &ctrnn_core::Weights<f64>| {
            weights.to_dense().mapv(|weight| weight + spread * random.random_range(-1.0..1.0))
        };
        let (weights, sonars) = (shake(shipped.weights()), shake(shipped.input_weights()));
        let controller = shipped.to_builder().weights(weights).input_weights(sonars).build();
        let controller = controller.unwrap();
        let turns =
            [seed % 4 < 2, seed % 8 < 4].map(|left| if left { Side::Left } else { Side::Right });
        let maze = Maze::new(corridors(3, seed), turns).unwrap();
        let (journey, outline) = (maze.drive(&controller).unwrap(), maze.outline());
        let (mut robot, mut least_gap) = (PlainRobot::new(), f64::INFINITY);
        for &(x, y) in &journey.path[1..] {
            robot.step(&controller, &outline);
            least_gap = least_gap.min(robot.gap(&outline));
            assert!((robot.at.0 - x).hypot(robot.at.1 - y) < 1e-3, "maze {seed}");
        }
        assert!((least_gap - journey.least_gap).abs() < 1e-3, "maze {seed}");
        assert_eq!(least_gap < 0.0, journey.ending == Ending::TouchedWall);
        endings.push(journey.ending);
    }
    use Ending::*;
    for ending in [Arrived, TouchedWall, WrongTurn] {
        assert!(endings.contains(&ending), "{ending:?}");
    }
}

#[test]
fn a_robot_that_circles_turns_back_and_a_slow_one_runs_out_of_time() {
    let circling = Network::builder([[0.0; 8]; 8]).input_weights([[0.0; 10]; 8]);
    let circling = circling.bias([0.0, 0.0, 0.0, 0.0, 0.8, 0.0, 0.0, 0.0]).build().unwrap();
    let maze = Maze::new([Corridor { length: 3.0, width: 2.0 }; 2], [Side::Left]).unwrap();
    assert_eq!(maze.drive(&circling).unwrap().ending, Ending::TurnedBack);
    let slow = circling.with_parameters([(Bias(TURN), 0.0), (Bias(SPEED), -3.0)]).unwrap();
    assert_eq!(maze.drive(&slow).unwrap().ending, Ending::OutOfTime);
    assert!(maze.drive(&Network::new([[1.0]]).unwrap()).is_err());
}

#[test]
fn bad_mazes_are_refused() {
    let plain = Corridor { length: 3.0, width: 0.6 };
    let message = |corridors: &[Corridor], turns: &[Side]| {
        Maze::new(corridors.to_vec(), turns.to_vec()).unwrap_err().to_string()
    };
    let turns = [Side::Left];
    assert!(message(&[plain, Corridor { length: 1.0, ..plain }], &turns).contains("length[1]"));
    assert!(message(&[Corridor { width: f64::NAN, ..plain }, plain], &turns).contains("width[0]"));
    assert!(message(&[plain], &turns).contains("corridors"));
    assert!(message(&[plain; 3], &turns).contains("turns"));
    assert!(Maze::random(0, 0).is_err() && Maze::random(usize::MAX, 0).is_err());
}

#[test]
#[ignore = "evolves three controllers"]
fn the_default_search_evolves_a_controller_for_most_seeds() {
    let task = TMaze::default();
    let counts = [1, 2, 3].map(|seed| {
        let evolved = evolve(&task, task.search().seed(seed)).unwrap();
        let (score, fitness) = (evolved.history.last().unwrap().1, evolved.assessment.fitness);
        assert!((score - fitness).abs() < 0.03, "{score} in f32, {fitness} in f64");
        solved(&evolved.network)
    });
    assert!(counts.iter().filter(|&&count| count >= 18).count() >= 2, "{counts:?}");
}
