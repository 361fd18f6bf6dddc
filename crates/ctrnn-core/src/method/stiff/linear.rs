//! Solving (I − shift·J)·x = b for one member, in f64.

use super::gmres::Gmres;
use super::lu::Lu;
use crate::integrate::Equations;
use crate::kernel::Placement;
use crate::{Network, Scalar};

/// The largest system that gets a dense Jacobian. Networks have no limit.
pub(crate) const MAX_DENSE: u64 = 4000;

pub(super) struct Linear {
    solver: Solver,
    vector: Vec<f64>,
}

enum Solver {
    Direct(Lu),
    Iterative(Gmres),
}

/// Rough nanoseconds for the linear algebra of a step: by elimination, and by iteration.
fn costs(dimension: usize, connections: Option<usize>) -> (f64, f64) {
    let size = dimension as f64;
    let direct = 400.0 + size * (60.0 + size * (3.0 + size / 14.0));
    (
        direct,
        connections
            .map_or(f64::INFINITY, |connections| 8.0 * 20.0 * (connections as f64 + 10.0 * size)),
    )
}

/// About how many steps of DOP853 a stiff step costs. It is a formula and not a measurement, so that
/// runs repeat exactly.
pub(crate) fn relative_cost<T: Scalar>(equations: &Equations<'_, T>) -> f64 {
    let dimension = equations.placement.dimension;
    let connections = equations.dynamics.network(0).map(|network| network.weights.connections());
    if connections.is_none() && dimension as u64 > MAX_DENSE {
        return f64::INFINITY;
    }
    let (direct, iterative) = costs(dimension, connections);
    let size = dimension as f64;
    // An explicit evaluation, with its share of step control: 28 ns at 10 neurons, 44 at 30.
    let evaluation = 27.0
        + connections.map_or(10.0 * size, |connections| {
            (size * size / 55.0).min(size + connections as f64 / 2.0)
        });
    let differences = if connections.is_some() { 0.0 } else { 2.0 * size };
    // On small networks either choice costs about the same, and the stiff method takes fewer steps.
    (direct.min(iterative) / evaluation.max(36.0) + 10.0 + differences) / 12.0
}

impl Linear {
    pub fn new<T: Scalar>(dimension: usize, network: Option<&Network<T>>) -> Self {
        let (direct, iterative) =
            costs(dimension, network.map(|network| network.weights.connections()));
        let solver = match network {
            Some(network) if iterative < direct => Solver::Iterative(Gmres::new(network)),
            _ => Solver::Direct(Lu::new(dimension)),
        };
        Self { solver, vector: vec![0.0; dimension] }
    }

    /// Takes the Jacobian at `state`.
    pub fn prepare<T: Scalar>(
        &mut self,
        equations: &mut Equations<'_, T>,
        member: usize,
        time: f64,
        state: &mut [T],
        scratch: &mut [T],
        shift: f64,
    ) {
        let network = equations.dynamics.network(member);
        if let Some(network) = network {
            for (neuron, position) in equations.placement.positions(member).enumerate() {
                self.vector[neuron] = network.output_slope(neuron, state[position]).as_f64();
            }
        }
        match &mut self.solver {
            Solver::Iterative(gmres) => gmres.prepare(&self.vector, shift),
            Solver::Direct(lu) => {
                match network {
                    Some(network) => network.write_jacobian(&self.vector, &mut lu.matrix),
                    None if equations.system_jacobian(time, state, &mut lu.matrix) => {}
                    None => take_differences(equations, time, state, scratch, &mut lu.matrix),
                }
                lu.factor(shift);
            }
        }
    }

    /// An upper bound on the maximum norm of shift·J.
    pub fn shifted_norm(&self) -> f64 {
        match &self.solver {
            Solver::Direct(lu) => lu.shifted_norm,
            Solver::Iterative(_) => f64::INFINITY,
        }
    }

    /// Replaces a member's part of `vector` by the solution, times `scale`. It is NaN if there is none.
    pub fn solve<T: Scalar>(
        &mut self,
        placement: &Placement,
        member: usize,
        vector: &mut [T],
        scale: f64,
    ) {
        self.vector
            .iter_mut()
            .zip(placement.positions(member))
            .for_each(|(own, position)| *own = scale * vector[position].as_f64());
        match &mut self.solver {
            Solver::Direct(lu) => lu.solve(&mut self.vector),
            Solver::Iterative(gmres) => gmres.solve(&mut self.vector),
        }
        self.vector
            .iter()
            .zip(placement.positions(member))
            .for_each(|(&own, position)| vector[position] = T::from_f64(own));
    }
}

/// Central differences, because the method's order rests on the Jacobian being exact.
fn take_differences<T: Scalar>(
    equations: &mut Equations<'_, T>,
    time: f64,
    state: &mut [T],
    slope: &mut [T],
    jacobian: &mut [f64],
) {
    let dimension = equations.placement.dimension;
    let share = T::from_f64(if size_of::<T>() == 4 { 2e-3 } else { 2e-6 });
    jacobian.fill(0.0);
    for column in 0..dimension {
        let centre = state[column];
        let shift = share * (T::one() + centre.abs());
        let width = ((centre + shift) - (centre - shift)).as_f64();
        for (value, weight) in [(centre + shift, width.recip()), (centre - shift, -width.recip())] {
            state[column] = value;
            equations.derivative(time, state, slope);
            (0..dimension)
                .for_each(|row| jacobian[row * dimension + column] += weight * slope[row].as_f64());
        }
        state[column] = centre;
    }
}
