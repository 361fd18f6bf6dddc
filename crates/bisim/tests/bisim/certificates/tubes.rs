//! Tubes and quadratic barriers that are damaged, or borrowed for another question.

use std::time::Duration;

use bisim::proof::{Part, Refinement, Trap, Tube};
use bisim::{Comparison, Error, Method, Proof, Question, check, compare};
use ctrnn_core::Network;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// The networks really get this far apart.
const TRUTH: f64 = 0.065_741_87;

fn neuron(weight: f64) -> Network {
    Network::new([[weight]]).unwrap()
}

fn question() -> Question {
    Question::new(-1.0..=1.0).budget(Duration::MAX)
}

fn proved(method: Method) -> Comparison {
    let found = compare(&neuron(-15.0), &neuron(-16.0), &question().method(method)).unwrap();
    assert_eq!(found.method, method);
    found
}

fn checked(proof: &Proof) -> Result<f64, Error> {
    check(&neuron(-15.0), &neuron(-16.0), &question(), proof)
}

fn tube(proof: &mut Proof) -> &mut Tube {
    let Some(Refinement::Tube(tube)) = &mut proof.refinement else { panic!("no tube") };
    tube
}

fn first_leg(tube: &mut Tube) -> &mut bisim::proof::Leg {
    let leg = |part: &'_ Part<_>| matches!(part, Part::Whole(_));
    let Some(Part::Whole(leg)) = tube.parts.iter_mut().find(|part| leg(part)) else { panic!() };
    leg
}

#[test]
fn damaged_tubes_are_rejected() {
    let damages: [fn(&mut Tube); 15] = [
        |t| t.parts.clear(),
        |t| drop(t.parts.pop()),
        |t| drop(t.parts.remove(0)),
        |t| t.parts[0] = Part::Halves(1),
        |t| t.generators = usize::MAX,
        |t| first_leg(t).trap = None,
        |t| first_leg(t).trap = Some(99),
        |t| first_leg(t).steps.clear(),
        |t| first_leg(t).steps.truncate(1),
        |t| first_leg(t).steps[0] = 10.0,
        |t| first_leg(t).steps[0] = -0.01,
        |t| first_leg(t).steps = vec![1e-3; 10_000_000],
        |t| t.traps[0].steps = vec![1e-300],
        |t| t.traps[0].bounds[0][1] = f64::INFINITY,
        |t| {
            t.traps[0] = Trap { bounds: vec![[-9.0, 9.0], [0.0, 0.06], [-9.0, 9.0]], steps: vec![] }
        },
    ];
    let intact = proved(Method::Zonotope).proof;
    for (index, damage) in damages.into_iter().enumerate() {
        let mut proof = intact.clone();
        damage(tube(&mut proof));
        let result = checked(&proof);
        assert!(matches!(result, Err(Error::Rejected(_))), "damage {index}: {result:?}");
    }
}

#[test]
fn no_changed_number_buys_a_false_bound() {
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    for method in [Method::Zonotope, Method::Ellipsoid, Method::Lmi] {
        let (intact, mut accepted) = (proved(method).proof, 0);
        for _ in 0..300 {
            let mut proof = intact.clone();
            let mut numbers: Vec<&mut f64> = match &mut proof.refinement {
                Some(Refinement::Lmi(v)) => {
                    v.values.iter_mut().chain([&mut v.unit, &mut v.rate]).collect()
                }
                Some(Refinement::Tube(Tube { parts, traps, .. })) => {
                    let legs = parts.iter_mut().flat_map(|part| match part {
                        Part::Whole(leg) => &mut leg.steps[..],
                        Part::Halves(_) => &mut [],
                    });
                    let of_traps = traps.iter_mut().flat_map(|t| t.bounds.iter_mut().flatten());
                    legs.chain(of_traps).collect()
                }
                _ => panic!("another method"),
            };
            let factors = [0.0, -1.0, 0.3, 0.99, 1.0 + 1e-9, 3.0, 1e300, f64::NAN];
            *numbers.swap_remove(random.random_range(0..numbers.len())) *=
                factors[random.random_range(0..8)];
            if let Ok(delta) = checked(&proof) {
                assert!(delta >= TRUTH, "{delta} from {proof:?}");
                accepted += 1;
            }
        }
        assert!(accepted > 10, "{method}: {accepted}");
    }
}

#[test]
fn a_borrowed_proof_never_shows_less_than_the_truth() {
    for method in [Method::Zonotope, Method::Lmi] {
        let mut proof = proved(method).proof;
        for (b, question) in [
            (neuron(-17.0), question()),
            (neuron(-16.0).to_builder().tau([0.8]).build().unwrap(), question()),
            (neuron(-16.0), Question::new(-1.0..=3.0).budget(Duration::MAX)),
            (neuron(-16.0), question().independent()),
            (neuron(-16.0), question().weight_error(1.0)),
        ] {
            // With the right boxes, it is the refinement that must notice.
            let honest =
                compare(&neuron(-15.0), &b, &question.clone().method(Method::Box)).unwrap();
            proof.boxes = honest.proof.boxes;
            let result = check(&neuron(-15.0), &b, &question, &proof);
            assert!(
                !result.is_ok_and(|delta| delta < honest.witness.distance - 1e-9),
                "{method}: {question:?}"
            );
        }
    }
}
