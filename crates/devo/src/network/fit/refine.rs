//! From a search's best candidate to the bottom of its valley, or of a better one.

use ctrnn_core::{Error, Parameter, Signal};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::Fit;
use super::abort::{Abort, extract_stop};
use super::descent::{Iterate, descend};
use super::replay::{Integration, Replay};
use super::survey::{mean, seen};
use crate::network::genome::Source;
use crate::{Refined, StopCondition};

/// The most descents from guesses of its own.
const GUESSES: usize = 40;
/// An error this far below the signals' spread is a fit, and other guesses could gain nothing.
const CLOSE: f64 = 1e-4;
/// Nor are they tried once the descents have taken about this many multiply-adds.
const MOST_WORK: f64 = 5e10;

impl Fit {
    /// Improves a search's best genes by Levenberg–Marquardt descents, from them and from random
    /// networks with small weights. It then reduces the teacher forcing of the best to zero.
    pub fn refine(&self, genes: &[f64]) -> Result<Vec<f64>, Error> {
        Ok(self.refine_until(genes, &StopCondition::default())?.best)
    }

    /// As [`refine`](Self::refine), but returns the best genes so far once `stop_condition` is met.
    pub fn refine_until(
        &self,
        genes: &[f64],
        stop_condition: &StopCondition,
    ) -> Result<Refined, Error> {
        let (mut replay, mut best) = (self.pulled()?, Iterate::new(genes.to_vec()));
        let mut stop = extract_stop(self.run_multistart(&mut replay, &mut best, stop_condition))?;
        if stop.is_none() {
            let mut fine_replay = self.build_fine_replay(&best.genes)?;
            stop = extract_stop([0.2, 0.02, 0.0].into_iter().try_for_each(|forcing| {
                fine_replay.pull = forcing / self.survey.pace;
                descend(&mut fine_replay, &self.bounds, &mut best, 100, stop_condition).map(drop)
            }))?;
            // After a stop, the comparison below uses the coarse step, which is quicker.
            if stop.is_none() {
                replay = fine_replay;
            }
        }
        // Without teacher forcing, the result can be worse than the start.
        replay.pull = 0.0;
        let is_worse = best.genes != genes && replay.error(&best.genes)? > replay.error(genes)?;
        Ok(Refined { best: if is_worse { genes.to_vec() } else { best.genes }, stop })
    }

    /// Descends from `best`, then from random guesses, and keeps the lowest error in `best`.
    fn run_multistart(
        &self,
        replay: &mut Replay<'_>,
        best: &mut Iterate,
        stop_condition: &StopCondition,
    ) -> Result<(), Abort> {
        let (mut random, gene_count) = (ChaCha8Rng::seed_from_u64(0), best.genes.len() as f64);
        // An error takes as long to simulate as some 300 multiply-adds.
        let work_per_step = replay.count() as f64 * gene_count * (gene_count + 300.0);
        let mut step_count = 0;
        for attempt in 0..=GUESSES {
            let start = if attempt == 0 { best.genes.clone() } else { self.guess(&mut random) };
            let mut trial = Iterate::new(start);
            let descent = descend(replay, &self.bounds, &mut trial, 200, stop_condition);
            if trial.error < best.error {
                *best = trial;
            }
            step_count += descent?;
            let is_over_budget = attempt > 0 && step_count as f64 * work_per_step > MOST_WORK;
            if best.error <= CLOSE * self.survey.spread || is_over_budget {
                break;
            }
        }
        Ok(())
    }

    /// A replay of as many samples as fit in memory, at a step that resolves the network of `genes`.
    fn build_fine_replay(&self, genes: &[f64]) -> Result<Replay<'_>, Error> {
        let min_tau = self.network(genes)?.tau().fold(f64::INFINITY, |min, &tau| min.min(tau));
        let step = (min_tau / 10.0).clamp(self.survey.step / 8.0, self.survey.step);
        let strides = vec![self.least_stride(); self.recordings.len()];
        Replay::new(self, &strides, Integration::FixedStep(step), 0.0)
    }

    /// A network whose neurons are far from saturation, so that each gene has a slope.
    fn guess(&self, random: &mut ChaCha8Rng) -> Vec<f64> {
        let centre = |neuron| {
            mean(seen(&self.recordings, |signal| signal == Signal::State(neuron))).unwrap_or(0.0)
        };
        let mut genes: Vec<f64> =
            self.bounds.iter().map(|_| random.random_range(-3.0..3.0)).collect();
        for (gene, name) in self.genome.names.iter().enumerate() {
            let noise = random.random_range(-1.0..1.0);
            genes[gene] = match *name {
                Parameter::Tau(_) => {
                    let logarithm = libm::log(self.survey.pace) + noise;
                    let is_logarithm = self.genome.sources.contains(&Source::Logarithm(gene));
                    if is_logarithm { logarithm } else { libm::exp(logarithm) }
                }
                Parameter::Gain(_) => 1.0,
                Parameter::Bias(neuron) => noise - centre(neuron),
                Parameter::Drive(neuron) => centre(neuron),
                _ => 3.0 * noise,
            };
        }
        genes.iter().zip(&self.bounds).map(|(gene, &(low, high))| gene.clamp(low, high)).collect()
    }
}
