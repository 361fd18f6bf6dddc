//! Both networks as one system, in A's states y and then the differences e = y − (B's states).

use ctrnn_core::interval::Interval;

use super::outputs::{Affine, Outputs, Place};
use crate::check::boxes::Region;
use crate::check::matrix::{Matrix, up};
use crate::model::{Difference, Neuron, Pair};

/// Sizes beyond this end a tube, so that nothing in its arithmetic can overflow.
pub(crate) const HUGE: f64 = 1e30;

/// How something moves the coordinates: the rows that it enters, each with a factor.
type Effect = Vec<(usize, Interval)>;

/// ż = Σ (each coordinate, output of A, gap and input, times its effect) + drive.
pub(crate) struct Flow<'a> {
    pub pair: &'a Pair,
    /// Where the trajectories are known to be, as [`flatten`] lists it.
    pub limits: Vec<Interval>,
    /// How many generators of noise a zonotope may hold.
    pub generators: usize,
    /// See [`Place::about_zero`].
    pub about_zero: bool,
    leaks: Vec<Effect>,
    /// For each neuron, of A's output and of the gap.
    couplings: Vec<[Effect; 2]>,
    /// With the inputs at their middles, and without B's deviation.
    drive: Vec<Interval>,
    /// The ways in which errors push: along each axis, by each input, and by each neuron's three.
    pub directions: Matrix,
    pub direction_sizes: Matrix,
    /// For each coordinate, by how much a direction, or a rounded multiple of it, can be off.
    slack: Vec<f64>,
}

/// Within a box, with time counted in steps and x measured from a centre:
/// ẋ = x·`matrix` + `drift` + Σ w·direction, where each |w| is at most its `noise`.
pub(crate) struct Linear {
    pub centre: Vec<f64>,
    pub duration: f64,
    pub matrix: Matrix,
    pub drift: Vec<f64>,
    pub noise: Vec<f64>,
    pub outputs: Vec<Outputs>,
    /// The box, from the centre.
    pub offsets: Vec<Interval>,
}

impl<'a> Flow<'a> {
    pub fn new(pair: &'a Pair, region: &Region, generators: usize) -> Self {
        let (states, n) = (pair.a.len(), pair.a.len() + pair.b.len());
        let mut leaks = vec![Effect::new(); n];
        let mut couplings = vec![<[Effect; 2]>::default(); states.max(pair.b.len())];
        let mut inputs = vec![Effect::new(); pair.inputs.len()];
        let mut drive = Vec::new();
        let add = |effect: &mut Effect, row, factor: Interval, tau: f64| {
            effect.extend((factor != Interval::ZERO).then(|| (row, factor / tau)));
        };
        for (i, neuron) in pair.a.iter().enumerate() {
            let add = |effect: &mut Effect, factor: f64| add(effect, i, factor.into(), neuron.tau);
            add(&mut leaks[i], -1.0);
            neuron.weights.iter().for_each(|&(j, weight)| add(&mut couplings[j][0], weight));
            neuron.input_weights.iter().for_each(|&(l, weight)| add(&mut inputs[l], weight));
            drive.push(neuron.drive / neuron.tau);
        }
        for (i, neuron) in pair.b.iter().enumerate() {
            let add = |effect: &mut Effect, factor| add(effect, states + i, factor, neuron.tau);
            let nominal = pair.deviation.as_ref().map(|b| b.mismatch.drives[i].into());
            let neuron = Neuron { drive: nominal.unwrap_or(neuron.drive), ..neuron.clone() };
            let equation = Difference::new(pair.a.get(i).unwrap_or(&neuron.absent()), &neuron);
            add(&mut leaks[states + i], -Interval::ONE);
            add(&mut leaks[i], -equation.lag);
            for coupling in &equation.couplings {
                add(&mut couplings[coupling.source][0], coupling.direct);
                add(&mut couplings[coupling.source][1], coupling.through_gap.into());
            }
            equation.input_weights.iter().for_each(|&(l, weight)| add(&mut inputs[l], weight));
            drive.push(equation.drive / neuron.tau);
        }
        for (effect, input) in inputs.iter().zip(&pair.inputs) {
            effect.iter().for_each(|&(i, factor)| drive[i] += factor * input.centre());
        }

        let (mut directions, mut slack) = (Matrix::zeros(n, n), vec![0.0_f64; n]);
        directions = directions.plus_diagonal(vec![1.0; n]);
        let mut push = |effects: &[&Effect]| {
            let mut row = vec![Interval::ZERO; n];
            effects.iter().copied().flatten().for_each(|&(i, factor)| row[i] += factor);
            for (slack, x) in slack.iter_mut().zip(&row) {
                *slack = slack.max(x.radius() + 2.0 * f64::EPSILON * x.magnitude());
            }
            directions.push(row.into_iter().map(Interval::centre));
        };
        inputs.iter().for_each(|effect| push(&[effect]));
        for [of_a, of_gap] in &couplings {
            [&[of_a][..], &[of_gap], &[of_a, of_gap]].into_iter().for_each(&mut push);
        }
        let direction_sizes = directions.abs();
        let limits = flatten(region);
        Self {
            pair,
            limits,
            generators,
            about_zero: false,
            leaks,
            couplings,
            drive,
            directions,
            direction_sizes,
            slack,
        }
    }

    /// How many coordinates are A's states.
    pub fn states(&self) -> usize {
        self.pair.a.len()
    }

    pub fn dimension(&self) -> usize {
        self.drive.len()
    }

    /// The direction in which an error in this neuron's gap pushes.
    pub fn gap_direction(&self, neuron: usize) -> usize {
        self.dimension() + self.pair.inputs.len() + 3 * neuron + 1
    }

    pub fn unflatten(&self, bounds: &[Interval]) -> Region {
        let (a, rest) = bounds.split_at(self.states());
        let (differences, of_b) = rest.split_at(self.pair.b.len());
        let (difference, lone) = differences.split_at(of_b.len());
        let b = of_b.iter().copied().chain(lone.iter().map(|&e| -e)).collect();
        Region { a: a.to_vec(), b, difference: difference.to_vec() }
    }

    /// The coordinates on which a function of one neuron depends, each with its factor.
    pub fn terms(
        &self,
        j: usize,
        form: &Affine,
    ) -> impl Iterator<Item = (usize, Interval)> + use<> {
        let terms = [(j, form.by_state), (self.states() + j, form.by_difference)];
        terms.into_iter().filter(|term| term.1 != Interval::ZERO)
    }

    /// Nothing if the numbers are too large.
    pub fn linearise(&self, centre: &[f64], bounds: &[Interval], duration: f64) -> Option<Linear> {
        let (pair, n) = (self.pair, self.dimension());
        let (states, differences) = centre.split_at(self.states());
        let region = self.unflatten(bounds);
        let of_neuron = |j: usize| {
            let range = |bounds: &[Interval]| bounds.get(j).copied().unwrap_or(Interval::ZERO);
            let centre = [states, differences].map(|part| part.get(j).copied().unwrap_or(0.0));
            let [a, b, difference] = [&region.a, &region.b, &region.difference].map(|b| range(b));
            let units = [&pair.a, &pair.b].map(|neurons| neurons.get(j).map(|neuron| &neuron.unit));
            Outputs::new(units, Place { centre, a, b, difference, about_zero: self.about_zero })
        };
        let outputs: Vec<_> = (0..self.couplings.len()).map(of_neuron).collect::<Option<_>>()?;

        let (mut speed, mut jacobian) = (self.drive.clone(), vec![Interval::ZERO; n * n]);
        if let Some(deviation) = &pair.deviation {
            let added = deviation.within(&pair.b, &region.b, &pair.inputs);
            for ((speed, added), neuron) in speed[states.len()..].iter_mut().zip(added).zip(&pair.b)
            {
                *speed += -added / neuron.tau;
            }
        }
        for (k, effect) in self.leaks.iter().enumerate() {
            for &(i, factor) in effect {
                speed[i] += factor * centre[k];
                jacobian[k * n + i] = factor;
            }
        }
        for (j, (effects, outputs)) in self.couplings.iter().zip(&outputs).enumerate() {
            for (effect, form) in effects.iter().zip([&outputs.a, &outputs.gap]) {
                effect.iter().for_each(|&(i, factor)| speed[i] += factor * form.value);
                for (k, slope) in self.terms(j, form) {
                    effect.iter().for_each(|&(i, factor)| jacobian[k * n + i] += factor * slope);
                }
            }
        }

        let mut noise = vec![0.0; n];
        noise.extend(pair.inputs.iter().map(|input| input.radius()));
        noise.extend(outputs.iter().flat_map(|outputs| outputs.errors));
        noise.iter_mut().for_each(|size| *size = (Interval::point(*size) * duration).hi);
        let pushes = up(noise.iter().sum(), noise.len());

        // Whatever the middles of the intervals miss becomes noise along the axes.
        let offsets: Vec<_> = bounds.iter().zip(centre).map(|(&bound, &c)| bound - c).collect();
        let mut middle = |i: usize, exact: Interval, reach: f64| {
            let scaled = exact * duration;
            noise[i] += scaled.radius() * reach;
            scaled.centre()
        };
        let drift: Vec<_> = (0..n).map(|i| middle(i, speed[i], 1.0)).collect();
        let matrix =
            Matrix::from_fn(n, n, |k, i| middle(i, jacobian[k * n + i], offsets[k].magnitude()));
        for (size, slack) in noise.iter_mut().zip(&self.slack) {
            *size = up(*size + slack * pushes, n);
        }
        let is_tame = noise.iter().chain(&drift).all(|x| x.abs() < HUGE);
        is_tame.then(|| Linear {
            centre: centre.to_vec(),
            duration,
            matrix,
            drift,
            noise,
            outputs,
            offsets,
        })
    }
}

/// A box as one list: the coordinates, then B's states of the shared neurons.
pub(crate) fn flatten(region: &Region) -> Vec<Interval> {
    let (shared, lone) = region.b.split_at(region.difference.len());
    let coordinates = region.a.iter().chain(&region.difference).copied();
    coordinates.chain(lone.iter().map(|&state| -state)).chain(shared.iter().copied()).collect()
}
