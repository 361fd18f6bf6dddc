use std::collections::HashMap;

use ctrnn_core::{Method, Stepper};
use dma::stack::{Action, Compiled, Configuration, Machine, Number, Rational};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::assert_refused;

type Table = HashMap<(usize, Vec<Option<bool>>), (usize, Vec<Action>)>;

/// A random machine that seldom halts, its rules, and a start.
fn random_machine(seed: u64) -> (Machine, Table, Configuration) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (states, stacks) = (random.random_range(2..7), random.random_range(0..4));
    let mut table = Table::new();
    let machine = Machine::new(states, stacks, |state, tops| {
        let actions =
            [Action::Keep, Action::Push(false), Action::Push(true), Action::Pop, Action::Pop];
        let next =
            if random.random_bool(0.03) { states - 1 } else { random.random_range(0..states - 1) };
        let rule = (next, tops.iter().map(|_| actions[random.random_range(0..5)]).collect());
        table.entry((state, tops.to_vec())).or_insert(rule).clone()
    });
    let stack = |_| (0..random.random_range(0..12)).map(|_| random.random()).collect();
    (machine.unwrap(), table, Configuration { state: 0, stacks: (0..stacks).map(stack).collect() })
}

fn step_directly(table: &Table, now: &mut Configuration) {
    let tops = now.stacks.iter().map(|stack| stack.first().copied()).collect();
    let Some((next, actions)) = table.get(&(now.state, tops)) else { return };
    now.state = *next;
    for (stack, action) in now.stacks.iter_mut().zip(actions) {
        match action {
            Action::Push(bit) => stack.insert(0, *bit),
            Action::Pop if !stack.is_empty() => _ = stack.remove(0),
            _ => {}
        }
    }
}

/// Returns how many machines outgrew the number type.
fn agree_step_by_step<N: Number>(machines: u64) -> usize {
    let overflows = |&seed: &u64| {
        let (machine, table, mut direct) = random_machine(seed);
        let compiled = machine.compile().unwrap();
        let mut run = compiled.start::<N>(&direct.stacks).unwrap();
        for _ in 0..80 {
            assert_eq!(run.configuration(), direct, "seed {seed}");
            assert_eq!(run.is_halted(), direct.state == machine.states() - 1);
            step_directly(&table, &mut direct);
            if direct.stacks.iter().any(|stack| stack.len() > N::MAX_DEPTH) {
                assert_refused(run.step(), "use rationals");
                return true;
            }
            run.step().unwrap();
        }
        false
    };
    (0..machines).filter(overflows).count()
}

#[test]
fn random_machines_agree_with_a_direct_interpreter() {
    assert_eq!(agree_step_by_step::<Rational>(100), 0);
    assert!(agree_step_by_step::<f64>(500) > 20);
    assert!(agree_step_by_step::<f32>(500) > 20);
}

#[test]
fn the_copy_machine_gives_its_known_values() {
    let compiled = Machine::copy().compile().unwrap();
    assert_eq!(compiled.network().neurons(), 2 * 3 + 2 * 9 + 8 * 2 + 1);
    let mut run = compiled.start::<f64>(&[vec![false, false, true], vec![]]).unwrap();
    assert_eq!(run.codes(), [23.0 / 64.0, 0.0]);
    assert_eq!((run.finish(7).unwrap(), run.codes()), (7, &[0.0, 53.0 / 64.0][..]));

    let bits = |count: usize| [(0..count).map(|k| k % 7 % 2 == 0).collect::<Vec<_>>(), vec![]];
    assert_eq!(compiled.start::<f64>(&bits(26)).unwrap().finish(99).unwrap(), 53);
    assert_refused(
        compiled.start::<f64>(&bits(27)),
        "27 symbols after 0 steps, but f64 holds only 26",
    );
    let mut long = compiled.start::<Rational>(&bits(500)).unwrap();
    assert_refused(long.finish(1000), "not halted after 1000 steps");
    assert_eq!(long.finish(1).unwrap(), 1001);
    assert!(long.configuration().stacks[1].iter().rev().eq(&bits(500)[0]));
}

#[test]
fn the_plain_network_computes_under_euler_steps_of_one() {
    for seed in 0..30 {
        let (machine, _, start) = random_machine(seed);
        let compiled = machine.compile().unwrap();
        let mut run = compiled.start::<f64>(&start.stacks).unwrap();
        let mut stepper = Stepper::new(compiled.network(), Method::Euler, 1.0).unwrap();
        stepper.set_state(run.outputs()).unwrap();
        for _ in 0..10 {
            run.step().unwrap();
            stepper.advance(Compiled::TICKS as u64).unwrap();
            assert_eq!(stepper.output(), run.outputs());
        }
    }
}

#[test]
fn the_first_rule_of_a_file_that_fits_applies() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for stacks in [0, 1, 2, 3, 3, 3] {
        let mut read =
            || (0..stacks).map(|_| b"_01**"[random.random_range(0..5)] as char).collect();
        let reads: Vec<String> = (0..24).map(|_| read()).collect();
        // Rule k is for state k % 2, and leads to state k.
        let act = vec!["pop"; stacks];
        let rule = |(k, read)| json!({ "state": k % 2, "read": read, "next": k, "act": act });
        let rules: Vec<_> = reads.iter().enumerate().map(rule).collect();
        let text = json!({ "states": 25, "stacks": stacks, "rules": rules }).to_string();
        let direct = Machine::new(25, stacks, |state, tops| {
            let symbols = tops.iter().map(|top| top.map_or('_', |bit| if bit { '1' } else { '0' }));
            let fits =
                |k: usize| reads[k].chars().zip(symbols.clone()).all(|(a, b)| a == '*' || a == b);
            let first = (0..24).find(|&k| k % 2 == state && fits(k));
            first.map_or((24, vec![Action::Keep; stacks]), |k| (k, vec![Action::Pop; stacks]))
        });
        assert_eq!(Machine::from_json(&text).unwrap(), direct.unwrap());
    }
}

#[test]
fn faulty_machines_are_named() {
    assert_refused(Machine::new(2, 1, |_, _| (2, vec![Action::Pop])), "no state 2");
    assert_refused(Machine::new(2, 2, |_, _| (0, vec![Action::Pop])), "has 1 action, but needs 2");
    assert_refused(Machine::new(0, 1, |_, _| (0, vec![])), "the number of states");
    assert_refused(Machine::new(2, usize::MAX, |_, _| (0, vec![])), "limit");
    assert_refused(
        Machine::copy().compile().unwrap().start::<f64>(&[[true]]),
        "1 stack, but needs 2",
    );
}
