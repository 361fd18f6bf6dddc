//! The coarsest bisimulation of systems with a million transitions, and how its time grows.

use bisim::finite::TransitionSystem;
use ctrnn_benches::{Result, least_seconds, random};

type Shape = fn(usize) -> (usize, Vec<(usize, String, usize)>);

fn each(m: usize, transition: impl Fn(usize) -> [usize; 3]) -> Vec<(usize, String, usize)> {
    (0..m).map(transition).map(|[from, label, to]| (from, label.to_string(), to)).collect()
}

fn scattered(m: usize, n: usize, labels: usize) -> (usize, Vec<(usize, String, usize)>) {
    (n, each(m, |k| [random(3 * k, n), random(3 * k + 1, labels), random(3 * k + 2, n)]))
}

fn main() -> Result {
    let shapes: [(&str, Shape); 8] = [
        ("random, 5 a state, 4 labels", |m| scattered(m, m / 5, 4)),
        ("random, 2 a state, 1 label", |m| scattered(m, m / 2, 1)),
        ("random, 100,000 labels", |m| scattered(m, m / 5, 100_000)),
        ("100 shuffled copies of one", |m| {
            let n = m / 400;
            let copy = |k: usize| random(m + k, 100) * n + random(k % (4 * n), n);
            (m / 4, each(m, |k| [k / 4, random(2 * m + k % (4 * n), 2), copy(k)]))
        }),
        ("a chain", |m| (m + 1, each(m, |k| [k, 0, k + 1]))),
        ("a chain in scattered order", |m| {
            let place = |k: usize| k * 387_433 % (m + 1);
            (m + 1, each(m, |k| [place(k), 0, place(k + 1)]))
        }),
        ("a binary tree", |m| (m + 1, each(m, |k| [k / 2, 0, k + 1]))),
        ("a ring that spells Fibonacci's word", |m| {
            let floor = |k: usize| (k as f64 * 0.618_033_988_749_895) as usize;
            (m, each(m, |k| [k, floor(k + 2) - floor(k + 1), (k + 1) % m]))
        }),
    ];
    println!("| system | blocks | seconds for 10⁶ transitions | for 4·10⁶ |\n|---|---|---|---|");
    for (name, shape) in shapes {
        let mut rows = Vec::new();
        for size in [1_000_000, 4_000_000] {
            let (states, transitions) = shape(size);
            let system = TransitionSystem::new(states, transitions)?;
            let mut blocks = 0;
            let seconds = least_seconds(2, || blocks = system.bisimulation().count());
            rows.push((blocks, seconds));
        }
        println!("| {name} | {} | {:.2} | {:.2} |", rows[0].0, rows[0].1, rows[1].1);
    }
    Ok(())
}
