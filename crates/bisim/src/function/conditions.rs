//! Conditions on the cube, in the form that the checker reads.

use ctrnn_core::Deadline;

use crate::check::chart::Enclosed;
use crate::check::envelope::cube;
use crate::check::joint::Joint;
use crate::poly::Polynomial;
use crate::sos::affine::nominal;
use crate::sos::{Condition, Expression, Multipliers, Program, Solution, Squares};

/// A programme with more equations takes seconds an iteration.
pub(crate) const MANY_EQUATIONS: f64 = 8000.0;

/// The degree of V̇ for a V of this degree, rounded up to even.
pub(crate) fn degree_of_derivative(joint: &Joint, degree: u32) -> u32 {
    (degree + joint.flow.iter().map(Enclosed::degree).fold(1, u32::max) - 1).next_multiple_of(2)
}

/// Whether there is time to solve a programme with so many equations.
pub(crate) fn has_time_for(equations: f64, deadline: Deadline) -> bool {
    deadline.has_seconds(1e-10 * equations.powi(3))
}

/// A polynomial that is not negative on the cube. Only its own variables enter the programme.
pub(crate) struct OnCube {
    condition: Condition,
    variables: Vec<usize>,
    dimension: usize,
}

impl OnCube {
    pub fn require(program: &mut Program, expression: Expression, dimension: usize) -> Self {
        let (variables, faces) = (Vec::from_iter(expression.support()), cube(dimension));
        let set: Vec<_> = variables.iter().map(|&k| faces[k].clone()).collect();
        Self { condition: program.nonnegative_on(expression, &set), variables, dimension }
    }

    /// With a sum of squares for every variable of the cube.
    pub fn multipliers(&self, solution: &Solution) -> Multipliers {
        let found = solution.multipliers(&self.condition);
        let mut of_set = vec![Squares::default(); self.dimension];
        self.variables.iter().zip(found.of_set).for_each(|(&k, squares)| of_set[k] = squares);
        Multipliers { alone: found.alone, of_set }
    }
}

/// Requires `v` ≤ `level` on every family of starts.
pub(crate) fn bound_at_starts(
    program: &mut Program,
    joint: &Joint,
    v: &Expression,
    level: &Expression,
) -> Vec<OnCube> {
    let bound = |(start, dimension): &(Vec<Enclosed>, usize)| {
        OnCube::require(program, level - v.substitute(&nominal_all(start)), *dimension)
    };
    joint.starts.iter().map(bound).collect()
}

pub(crate) fn nominal_all(polynomials: &[Enclosed]) -> Vec<Polynomial> {
    polynomials.iter().map(|p| p.map(|&c| nominal(c))).collect()
}
