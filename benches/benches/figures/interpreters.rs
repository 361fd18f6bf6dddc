//! Compiling and running interpreters, composition and stack machines.

use ctrnn_benches::{Result, random};
use ctrnn_core::ndarray::Array2;
use ctrnn_core::{Network, RandomNetworks, Simulation};
use dma::circuits::Switch;
use dma::stack::{Action, Machine, Rational};
use dma::{Compiler, Composition, Interpreter, Multiplier, Part, circuits};
use serde_json::json;

use crate::inputs::{SEED, mild, saved, uniform};
use crate::measure::{Feature, both, job};

const RUN: &str = "simulate interpreter.json --program network.json --time 10";

pub const FEATURES: &[Feature] = &[
    Feature::new("compile", "weights", [4, 400], 1.0, |n| {
        let target = mild(n.isqrt())?;
        both("compile network.json --range -5:5 -o out.json", move || {
            Ok(compiler().compile(&target)?)
        })
    }),
    Feature::new("compile to an accuracy", "weights", [4, 10], 1.0, |n| {
        let target = mild(n.isqrt())?;
        both("compile network.json --range -5:5 --accuracy 1e-3 -o out.json", move || {
            Ok(compiler().fit(&target, 1e-3)?)
        })
    }),
    Feature::new("save an interpreter", "weights", [4, 400], 1.0, |n| {
        let (_, interpreter, _) = compiled(n)?;
        job(move || Ok(interpreter.save("out.json")?))
    }),
    Feature::new("load an interpreter", "weights", [4, 400], 1.0, |n| {
        compiled(n)?;
        job(|| Ok(Interpreter::load("interpreter.json")?))
    }),
    Feature::new("encode", "weights", [4, 400], 1.0, |n| {
        let (target, interpreter, _) = compiled(n)?;
        both("encode interpreter.json network.json", move || Ok(interpreter.encode(&target)?))
    }),
    Feature::new("decode", "weights", [4, 400], 1.0, |n| {
        let (_, interpreter, program) = compiled(n)?;
        std::fs::write("program.json", json!({ "program": program }).to_string())?;
        both("decode interpreter.json program.json", move || Ok(interpreter.decode(&program)?))
    }),
    Feature::new("run a program", "weights", [4, 400], 1.0, |n| {
        let (_, interpreter, program) = compiled(n)?;
        both(RUN, move || Ok(Simulation::new(10.0).run(&interpreter.programmed(&program)?)?))
    }),
    Feature::new("switch programs in a run", "weights", [4, 40], 1.0, |n| {
        let (target, interpreter, first) = compiled(n)?;
        let other = target.to_builder().weights(target.weights().to_dense() / -2.0).build()?;
        other.save("other.json")?;
        let programs = [(0.0, first), (5.0, interpreter.encode(&other)?)];
        both(format!("{RUN} --switch 5:other.json"), move || {
            let run = Simulation::new(10.0).inputs(interpreter.schedule(&programs, None)?);
            Ok(run.run(&interpreter.reprogrammable())?)
        })
    }),
    Feature::new("run a first-order interpreter", "weights", [4, 40], 1.0, |n| {
        let target = mild(n.isqrt())?;
        job(move || {
            let ideal = compiler().first_order(&target)?;
            Ok(Simulation::new(10.0).inputs(ideal.encode(&target)?).run(&ideal)?)
        })
    }),
    Feature::new("compile with a custom multiplier", "weights", [4, 400], 1.0, |n| {
        let (target, circuit) = (mild(n.isqrt())?, circuits::mul_star());
        job(move || {
            let multiplier = Multiplier::custom(circuit.clone(), &[1.0], 0.0)?;
            Ok(compiler().multiplier(multiplier).compile(&target)?)
        })
    }),
    Feature::new("report on a custom multiplier", "weights", [4, 100], 1.0, |n| {
        let inputs = Array2::from_shape_fn((n.isqrt(), 2), |(i, l)| uniform(2 * i + l));
        let circuit = mild(n.isqrt())?.to_builder().input_weights(inputs).build()?;
        job(move || Ok(Multiplier::custom(circuit.clone(), &[1.0], 0.0)?.report()?))
    }),
    Feature::new("compose a ring", "parts", [2, 100], 1.0, |n| {
        let part = saved(RandomNetworks::new(5).inputs(1).network(SEED)?)?;
        let wire = |k| format!(" network.json --wire {k}.output.0={}.input.0", (k + 1) % n);
        both(format!("compose -o out.json{}", (0..n).map(wire).collect::<String>()), move || {
            let mut whole = Composition::new();
            for k in 0..n {
                let added = whole.add(part.clone());
                whole.connect(added.output(0), Part((k + 1) % n).input(0));
            }
            Ok(whole.build()?)
        })
    }),
    Feature::new("a memory of programs", "programs", [2, 20], 2.0, |n| {
        let programs = vec![compiled(25)?.2; n];
        let files = " network.json".repeat(n);
        both(format!("circuit memory interpreter.json{files} -o out.json"), move || {
            Ok(circuits::memory(&programs, 0.1)?)
        })
    }),
    Feature::new("a network that reprograms itself", "weights", [4, 400], 1.0, |n| {
        let (_, interpreter, program) = compiled(n)?;
        let switches = [Switch::above(0, 0.6, 1), Switch::below(0, 0.4, 0)];
        let arguments = "circuit self-programming interpreter.json network.json network.json \
            --switch 0:above:0.6:1 --switch 0:below:0.4:0 -o out.json";
        both(arguments, move || {
            Ok(circuits::self_programming(&interpreter, &[&program; 2], &switches)?.build()?)
        })
    }),
    Feature::new("parse a stack machine", "rules", [3, 729], 1.1, |n| {
        let stacks = n.ilog(3) as usize;
        let readings = 3_usize.pow(stacks as u32);
        let rule = |k: usize| {
            let symbol = |stack| ['_', '0', '1'][k / 3_usize.pow(stack) % 3];
            let read: String = (0..stacks as u32).map(symbol).collect();
            json!({ "state": k / readings, "read": read, "next": 0, "act": vec!["pop"; stacks] })
        };
        let rules: Vec<_> = (0..n).map(rule).collect();
        let states = n.div_ceil(readings) + 1;
        let text = json!({ "states": states, "stacks": stacks, "rules": rules }).to_string();
        job(move || Ok(Machine::from_json(&text)?))
    }),
    Feature::new("compile a stack machine", "states", [3, 100], 1.0, |n| {
        job(move || {
            let actions = || vec![Action::Pop, Action::Keep];
            Ok(Machine::new(n, 2, |state, _| ((state + 1) % n, actions()))?.compile()?)
        })
    }),
    Feature::new("copy a stack, in rationals", "bits", [3, 300], 2.0, |n| {
        let bits: Vec<_> = (0..n).map(|bit| random(bit, 2) == 1).collect();
        let text: String = bits.iter().map(|&bit| if bit { '1' } else { '0' }).collect();
        let (compiled, stacks) = (Machine::copy().compile()?, [bits, Vec::new()]);
        both(format!("stack copy --stacks {text} --max-steps {}", 10 * n), move || {
            Ok(compiled.start::<Rational>(&stacks)?.finish(10 * n as u64)?)
        })
    }),
];

fn compiler() -> Compiler {
    Compiler::new(-5.0..=5.0)
}

/// A target, its interpreter, which is also saved as `interpreter.json`, and its program.
pub fn compiled(weights: usize) -> Result<(Network, Interpreter, Vec<f64>)> {
    let target = mild(weights.isqrt())?;
    let interpreter = compiler().compile(&target)?;
    interpreter.save("interpreter.json")?;
    let program = interpreter.encode(&target)?;
    Ok((target, interpreter, program))
}
