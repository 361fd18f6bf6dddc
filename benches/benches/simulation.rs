//! Nanoseconds for one Euler step of one network, beside the C baseline in the same run.
//!
//! `cargo bench -p ctrnn-benches --bench simulation -- [populations|single|rk4|threads|sets|controlled|sparse|closed|batch] [SIZE…]`

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::Command;

use ctrnn_benches::{Result, arguments, build_command, least_seconds, output_of, reference};
use ctrnn_core::files::save_population;
use ctrnn_core::ndarray::{Array2, ArrayView1};
use ctrnn_core::{
    Batch, Body, InstructionSet, LaneBody, Method, Network, Parameter, RandomNetworks, Real,
    Scalar, Simulation, Weights,
};

const STEP: f64 = 0.01;
const POPULATION: usize = 1024;
/// The peer and we take turns this many times, so that a noisy spell hits both.
const ROUNDS: usize = 3;

fn main() -> Result {
    let arguments = arguments();
    let chosen: Vec<usize> = arguments.iter().filter_map(|word| word.parse().ok()).collect();
    let sizes = |usual: &[usize]| if chosen.is_empty() { usual.to_vec() } else { chosen.clone() };
    let wants =
        |table: &str| arguments.len() == chosen.len() || arguments.iter().any(|word| word == table);
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    println!("instruction set: {}", InstructionSet::best());

    if wants("populations") {
        let sizes = sizes(&(2..=20).chain([32, 50]).collect::<Vec<_>>());
        populations::<f64>(folder, &sizes)?;
        populations::<f32>(folder, &sizes)?;
    }
    if wants("single") {
        single(folder, &sizes(&[1, 2, 3, 5, 8, 10, 12, 16, 20, 24, 32, 40, 50, 100, 200, 1000]))?;
    }
    if wants("rk4") {
        rk4(&sizes(&[2, 5, 8, 10, 20, 50]))?;
    }
    if wants("threads") {
        threads(&sizes(&[2, 5, 20, 50]))?;
    }
    if wants("sets") {
        sets(&sizes(&[2, 5, 10, 20, 50]))?;
    }
    if wants("controlled") {
        controlled(&sizes(&[2, 5, 12, 20, 50]))?;
    }
    if wants("closed") {
        println!(
            "\nA closed loop over an open one\n| neurons | precision | scalar body | lane body |\n|---|---|---|---|"
        );
        for neurons in sizes(&[3, 8, 20]) {
            closed::<f64>(neurons)?;
            closed::<f32>(neurons)?;
        }
    }
    if wants("batch") {
        batch(&sizes(&[2, 5, 8, 20]))?;
    }
    if wants("sparse") {
        sparse(&sizes(&[1000, 10_000, 100_000]))?;
    }
    Ok(())
}

fn populations<T: Scalar>(folder: &Path, sizes: &[usize]) -> Result {
    let baseline = compile::<T>(folder, &reference("baselines/euler.c")?, &[])?;
    let (command, file) = (build_command()?, folder.join("population.jsonl"));
    println!(
        "\nPopulations, {}\n| neurons | C | library | ratio | command | ratio |\n|---|---|---|---|---|---|",
        T::NAME
    );
    for &neurons in sizes {
        let networks = networks::<T>(neurons, POPULATION)?;
        save_population(&file, &self::networks(neurons, POPULATION)?)?;
        // Long enough that starting the process and reading the file are a few percent.
        let long = (1_000_000 / neurons).max(100_000);
        let mut simulate = Command::new(&command);
        simulate.arg("simulate").arg(&file).args([
            "--method",
            "euler",
            "--threads",
            "1",
            "--json",
            "--precision",
            T::NAME,
        ]);
        simulate.args(["--step", &STEP.to_string(), "--time", &(long as f64 * STEP).to_string()]);
        output_of(&mut simulate)?;

        let [mut peer, mut library, mut whole] = [f64::INFINITY; 3];
        for _ in 0..ROUNDS {
            peer = peer.min(printed(Command::new(&baseline).arg(neurons.to_string()), 1)?);
            library = library.min(population_step(
                &networks,
                &run(&Method::Euler, 20_000).threads(1),
                20_000,
            ));
            whole = whole
                .min(least_seconds(1, || simulate.output()) * 1e9 / (long * POPULATION) as f64);
        }
        println!(
            "| {neurons} | {peer:.2} | {library:.2} | {:.2} | {whole:.2} | {:.2} |",
            peer / library,
            peer / whole
        );
    }
    Ok(())
}

fn single(folder: &Path, sizes: &[usize]) -> Result {
    let source = reference("baselines/euler.c")?;
    let baseline = compile::<f64>(folder, &source, &[])?;
    let wrapper = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/fixed_size.c");
    println!(
        "\nOne network, f64\n| neurons | C | C, fixed size | ours | ratio | to fixed size |\n|---|---|---|---|---|---|"
    );
    for &neurons in sizes {
        let fixed = compile::<f64>(
            folder,
            &wrapper,
            &[format!("-DNEURONS={neurons}"), format!("-DBASELINE={source:?}")],
        )?;
        let network = &networks::<f64>(neurons, 1)?[0];
        let [mut peer, mut fixed_peer, mut ours] = [f64::INFINITY; 3];
        for _ in 0..ROUNDS {
            peer = peer.min(printed(Command::new(&baseline).arg(neurons.to_string()), 0)?);
            fixed_peer = fixed_peer.min(printed(&mut Command::new(&fixed), 0)?);
            ours = ours.min(single_step(network, &Method::Euler));
        }
        println!(
            "| {neurons} | {peer:.1} | {fixed_peer:.1} | {ours:.1} | {:.2} | {:.2} |",
            peer / ours,
            fixed_peer / ours
        );
    }
    Ok(())
}

fn rk4(sizes: &[usize]) -> Result {
    fn population_ratio<T: Scalar>(neurons: usize) -> Result<f64> {
        let networks = networks::<T>(neurons, POPULATION / 2)?;
        Ok(ratio(
            |method| population_step(&networks, &run(method, 10_000).threads(1), 10_000),
            &Method::Rk4,
            &Method::Euler,
        ))
    }
    println!(
        "\nRK4 over Euler\n| neurons | population, f64 | population, f32 | one network |\n|---|---|---|---|"
    );
    for &neurons in sizes {
        let network = &networks::<f64>(neurons, 1)?[0];
        let alone = ratio(|method| single_step(network, method), &Method::Rk4, &Method::Euler);
        println!(
            "| {neurons} | {:.2} | {:.2} | {alone:.2} |",
            population_ratio::<f64>(neurons)?,
            population_ratio::<f32>(neurons)?
        );
    }
    Ok(())
}

fn threads(sizes: &[usize]) -> Result {
    println!("\nTwo threads over one\n| neurons | speed-up |\n|---|---|");
    for &neurons in sizes {
        let networks = networks::<f64>(neurons, 4 * POPULATION)?;
        let time = |threads| {
            population_step(&networks, &run(&Method::Euler, 10_000).threads(threads), 10_000)
        };
        println!("| {neurons} | {:.2} |", ratio(time, 1, 2));
    }
    Ok(())
}

fn sets(sizes: &[usize]) -> Result {
    println!("\nPopulations by instruction set, f64\n| set | neurons | ours |\n|---|---|---|");
    for set in InstructionSet::available() {
        for &neurons in sizes {
            let simulation = run(&Method::Euler, 5000).threads(1).instruction_set(set);
            println!(
                "| {set} | {neurons} | {:.2} |",
                population_step(&networks::<f64>(neurons, POPULATION)?, &simulation, 5000)
            );
        }
    }
    Ok(())
}

fn controlled(sizes: &[usize]) -> Result {
    println!("\nThe default method to time 20 at tolerance 1e-9, microseconds a network");
    println!(
        "| neurons | alone | in a population | time constants 1e7 apart, slowest of 20 |\n|---|---|---|---|"
    );
    let simulation = Simulation::new(20.0).tolerance(1e-9).threads(1);
    for &neurons in sizes {
        let networks = networks::<f64>(neurons, POPULATION)?;
        let alone = least_seconds(ROUNDS, || {
            networks.iter().filter(|network| simulation.run(*network).is_ok()).count()
        });
        let together = least_seconds(ROUNDS, || simulation.run_population(&networks));
        let mut stiff = 0f64;
        for network in &networks[..20] {
            let tau = (0..neurons)
                .map(|neuron| 1e-7f64.powf(neuron as f64 / (neurons - 1).max(1) as f64));
            let spread = network.to_builder().tau(tau).build()?;
            stiff = stiff
                .max(least_seconds(1, || simulation.clone().max_steps(1_000_000).run(&spread)));
        }
        let each = 1e6 / POPULATION as f64;
        println!(
            "| {neurons} | {:.1} | {:.1} | {:.0} |",
            alone * each,
            together * each,
            stiff * 1e6
        );
    }
    Ok(())
}

fn sparse(sizes: &[usize]) -> Result {
    const FAN_IN: usize = 10;
    println!("\nSparse networks, {FAN_IN} connections a neuron; for each connection");
    println!(
        "| neurons | ns an Euler step | ns for the default to time 20 | bytes at the peak |\n|---|---|---|---|"
    );
    for &neurons in sizes {
        let connections = FAN_IN * neurons;
        let entry = |index: usize| {
            let (row, part) = (index / FAN_IN, neurons / FAN_IN);
            (
                row,
                index % FAN_IN * part + ((index * 2_654_435_761) >> 7) % part,
                2.0 * (index as f64).sin(),
            )
        };
        let build =
            || Network::new(Weights::sparse(neurons, neurons, (0..connections).map(entry))?);
        let (network, steps) = (build()?, 100 + 100_000_000 / connections);
        let euler =
            least_seconds(ROUNDS, || run(&Method::Euler, steps).run(&network)) / steps as f64;
        let default = least_seconds(ROUNDS, || Simulation::new(20.0).run(&network));
        let memory = allocation_counter::measure(|| {
            drop(build().and_then(|network| Simulation::new(20.0).run(&network)))
        });
        let [euler, default, bytes] = [euler * 1e9, default * 1e9, memory.bytes_max as f64]
            .map(|total| total / connections as f64);
        println!("| {neurons} | {euler:.2} | {default:.0} | {bytes:.0} |");
    }
    Ok(())
}

/// The least that a body can do: it senses the sum of what its one motor has done.
struct Odometer<T>(T);

impl<T: Scalar> Body<1, 1> for Odometer<T> {
    type Scalar = T;

    fn sense(&mut self) -> [T; 1] {
        [self.0]
    }

    fn act(&mut self, [motor]: [T; 1], step: T) -> ControlFlow<()> {
        self.0 = self.0 + step * motor;
        ControlFlow::Continue(())
    }
}

impl LaneBody<1, 1, 1> for Odometer<()> {
    #[inline(always)]
    fn sense<V: Real>(&self, state: &[V; 1]) -> [V; 1] {
        *state
    }

    #[inline(always)]
    fn act<V: Real>(&self, [distance]: &mut [V; 1], [motor]: [V; 1], step: V) -> V::Mask {
        *distance = *distance + step * motor;
        distance.below(step.constant(0.0))
    }
}

fn closed<T: Scalar>(neurons: usize) -> Result {
    let with_sensor = |network: &Network<T>| {
        network
            .to_builder()
            .input_weights(Array2::from_elem((neurons, 1), T::from_f64(0.01)))
            .build()
    };
    let networks = networks::<T>(neurons, POPULATION)?
        .iter()
        .map(with_sensor)
        .collect::<std::result::Result<Vec<_>, _>>()?;
    let simulation = run(&Method::Euler, 10_000).threads(1);
    let [mut open, mut scalar, mut lanes] = [f64::INFINITY; 3];
    for _ in 0..3 * ROUNDS {
        open = open.min(least_seconds(1, || simulation.run_population(&networks)));
        scalar = scalar.min(least_seconds(1, || {
            simulation.run_population_with_bodies(&networks, |_| Odometer(T::zero()))
        }));
        lanes = lanes.min(least_seconds(1, || {
            simulation.run_population_with_lane_body(&networks, &Odometer(()), |_| [T::zero()])
        }));
    }
    println!("| {neurons} | {} | {:.2} | {:.2} |", T::NAME, scalar / open, lanes / open);
    Ok(())
}

/// Runs of one step, so that what is left is the cost of getting a candidate in and out.
fn batch(sizes: &[usize]) -> Result {
    println!(
        "\nNanoseconds a candidate beside its steps, with every weight, bias and time constant varied"
    );
    println!("| neurons | building a network, and `run_population` | `Batch` |\n|---|---|---|");
    let simulation = run(&Method::Euler, 1).threads(1);
    for &neurons in sizes {
        let weights =
            (0..neurons * neurons).map(|at| Parameter::Weight(at / neurons, at % neurons));
        let others =
            (0..neurons).flat_map(|neuron| [Parameter::Bias(neuron), Parameter::Tau(neuron)]);
        let varied: Vec<_> = weights.chain(others).collect();
        let values = Array2::from_shape_fn((POPULATION / 4, varied.len()), |(row, column)| {
            2.0 + ((row + column) as f64).sin()
        });
        let template = &networks::<f64>(neurons, 1)?[0];
        let mut batch = Batch::new(&simulation, template, &varied)?;
        let built = least_seconds(200, || {
            let build = |row: ArrayView1<'_, f64>| {
                template.with_parameters(varied.iter().copied().zip(row.iter().copied()))
            };
            simulation.run_population(&values.outer_iter().flat_map(build).collect::<Vec<_>>())
        });
        let batched = least_seconds(200, || batch.run(values.view()));
        let each = 1e9 / values.nrows() as f64;
        println!("| {neurons} | {:.0} | {:.0} |", built * each, batched * each);
    }
    Ok(())
}

/// Networks like the baseline's own.
fn networks<T: Scalar>(neurons: usize, count: usize) -> Result<Vec<Network<T>>> {
    let reach = 8.0 / (neurons as f64).sqrt();
    let family =
        RandomNetworks::new(neurons).weights(-reach..=reach).bias(-2.0..=2.0).tau(0.5..=5.0);
    Ok(family
        .population(count, 0)?
        .iter()
        .map(Network::cast)
        .collect::<std::result::Result<_, _>>()?)
}

fn run(method: &Method, steps: usize) -> Simulation {
    Simulation::new(steps as f64 * STEP).method(method).step(STEP)
}

/// Includes packing the networks and collecting the results.
fn population_step<T: Scalar>(
    networks: &[Network<T>],
    simulation: &Simulation,
    steps: usize,
) -> f64 {
    let runs = if networks[0].neurons() > 20 { 1 } else { 3 };
    least_seconds(runs, || simulation.run_population(networks).expect("the settings are valid"))
        * 1e9
        / (steps * networks.len()) as f64
}

fn single_step(network: &Network, method: &Method) -> f64 {
    let steps = 2000 + 100_000_000 / (network.neurons() + 20).pow(2);
    least_seconds(7, || run(method, steps).run(network).expect("the settings are valid")) * 1e9
        / steps as f64
}

/// The time with `first` over the time with `second`, taking turns.
fn ratio<S: Copy>(time: impl Fn(S) -> f64, first: S, second: S) -> f64 {
    let (first, second) = (0..ROUNDS).fold((f64::INFINITY, f64::INFINITY), |least, _| {
        (least.0.min(time(first)), least.1.min(time(second)))
    });
    first / second
}

fn compile<T: Scalar>(folder: &Path, source: &Path, defines: &[String]) -> Result<PathBuf> {
    let program = folder.join(source.file_stem().ok_or("no source")?);
    let real = if T::NAME == "f32" { "-DREAL=float" } else { "-DREAL=double" };
    let flags = ["-O3", "-march=native", "-ffast-math", "-fopenmp-simd", real];
    output_of(
        Command::new("cc").args(flags).args(defines).arg(source).arg("-lm").arg("-o").arg(&program),
    )?;
    Ok(program)
}

fn printed(peer: &mut Command, index: usize) -> Result<f64> {
    Ok(output_of(peer)?
        .split_whitespace()
        .nth(index)
        .ok_or("the peer printed too little")?
        .parse()?)
}
