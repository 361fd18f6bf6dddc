//! The share of COCO's bbob targets, 51 a function from 1e2 to 1e-8, that an optimiser reaches.
//!
//! Arguments, each optional: `method=hybrid dimension=10 evaluations=100000 instances=6-15 seeds=1-3
//! functions=1-24 batch=1`. The methods are `hybrid`, `lshade`, `thesis`, and metalforge's
//! `peer-lshade`, `peer-lsrtde`, `peer-ipop` and `peer-bipop`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::RangeInclusive;

use coco_rs::{LogLevel, Suite, SuiteName};
use ctrnn_benches::{Result, arguments, reference};
use devo::{De, Lshade, Method, Search};
use forge_core::{LShade, LSrtde, Optimizer, Restart, RestartCmaEs, Termination};

struct Options(HashMap<String, String>);

impl Options {
    fn text<'a>(&'a self, name: &str, default: &'a str) -> &'a str {
        self.0.get(name).map_or(default, String::as_str)
    }

    fn range(&self, name: &str, default: &str) -> Result<RangeInclusive<usize>> {
        let text = self.text(name, default);
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Ok(first.parse()?..=last.parse()?)
    }
}

/// The least cost that the chosen method finds.
fn least(options: &Options, cost: &dyn Fn(&[f64]) -> f64, target: f64, seed: u64) -> Result<f64> {
    let bounds = vec![(-5.0, 5.0); options.text("dimension", "10").parse()?];
    let evaluations: usize = options.text("evaluations", "100000").parse()?;
    let problem = forge_core::func(bounds.clone(), cost);
    let end = Termination::budget(evaluations).with_target(target);
    let cma = |strategy| RestartCmaEs { strategy, seed, ..RestartCmaEs::default() };
    let ours = |method: Method| -> Result<f64> {
        let search = Search::new(&bounds).method(method).evaluations(evaluations as u64);
        let search = search.batch(options.text("batch", "1").parse()?);
        Ok(search.target(target).seed(seed).minimise(cost)?.cost)
    };
    let report = match options.text("method", "hybrid") {
        "hybrid" => return ours(Method::Hybrid),
        "lshade" => return ours(Lshade::default().into()),
        "thesis" => return ours(De::thesis(2).into()),
        "peer-lshade" => LShade::default().with_seed(seed).optimize(&problem, &end),
        "peer-lsrtde" => LSrtde::default().with_seed(seed).optimize(&problem, &end),
        "peer-ipop" => cma(Restart::Ipop).optimize(&problem, &end),
        "peer-bipop" => cma(Restart::Bipop).optimize(&problem, &end),
        other => return Err(format!("there is no method {other}").into()),
    };
    Ok(report.best_value())
}

/// The optimum of each function and instance, which COCO does not give out.
fn optima() -> Result<HashMap<(usize, usize), f64>> {
    let mut optima = HashMap::new();
    for line in std::fs::read_to_string(reference("data/bbob-optima.tsv")?)?.lines().skip(1) {
        if let [function, instance, optimum] = line.split('\t').collect::<Vec<_>>()[..] {
            optima.insert((function.parse()?, instance.parse()?), optimum.parse()?);
        }
    }
    Ok(optima)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn main() -> Result {
    let pair =
        |word: &String| word.split_once('=').map(|(name, value)| (name.into(), value.into()));
    let pairs = arguments().iter().map(pair).collect::<Option<_>>();
    let options = Options(pairs.ok_or("arguments are written name=value")?);
    let (optima, dimension) = (optima()?, options.text("dimension", "10").parse()?);
    coco_rs::set_log_level(LogLevel::Error);
    let mut suite = Suite::new(SuiteName::Bbob, "instances: 1-15", "").ok_or("no bbob suite")?;
    let (mut shares, mut variance) = (Vec::new(), 0.0);
    for function in options.range("functions", "1-24")? {
        let mut runs = Vec::new();
        for instance in options.range("instances", "6-15")? {
            let problem =
                suite.problem_by_function_dimension_instance(function, dimension, instance);
            let problem = RefCell::new(problem.ok_or("bbob has no such problem")?);
            let cost = |x: &[f64]| {
                let mut value = [0.0];
                problem.borrow_mut().evaluate_function(x, &mut value);
                value[0]
            };
            let optimum = optima[&(function, instance)];
            for seed in options.range("seeds", "1-3")? {
                let seed = (10_000 * seed + 100 * function + instance) as u64;
                let error = least(&options, &cost, optimum + 0.99e-8, seed)? - optimum;
                let reached = |&k: &i32| error <= 10f64.powf(2.0 - f64::from(k) / 5.0);
                runs.push((0..51).filter(reached).count() as f64 / 51.0);
            }
        }
        let share = mean(&runs);
        let squares: Vec<_> = runs.iter().map(|run| (run - share).powi(2)).collect();
        variance += mean(&squares) / (runs.len() - 1).max(1) as f64;
        shares.push(share);
        if share < 1.0 {
            print!("f{function} {share:.2}  ");
        }
    }
    println!("\nall {:.3} ± {:.3}", mean(&shares), variance.sqrt() / shares.len() as f64);
    Ok(())
}
