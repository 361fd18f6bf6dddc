//! The published programme: p − ‖h‖² and −∇p·f are sums of squares, and p is least on the starts.

use super::{Domain, Error, Estimate, Unproved};
use crate::check::envelope::cube;
use crate::check::joint::Couple;
use crate::function::Coordinate;
use crate::function::conditions::{
    MANY_EQUATIONS, bound_at_starts, degree_of_derivative, has_time_for, nominal_all,
};
use crate::poly::Monomial;
use crate::sdp::{Settings, Status};
use crate::sos::affine::nominal;
use crate::sos::{Axis, Program};
use ctrnn_core::Deadline;

pub(super) fn solve(
    couple: &Couple,
    degree: u32,
    domain: Domain,
    state_bound: f64,
    deadline: Deadline,
) -> Result<Estimate, Error> {
    let is_valid = (2..=20).contains(&degree) && degree.is_multiple_of(2);
    Error::unless(is_valid, "function_degree", "even, and from 2 to 20")?;
    let states = couple.sizes().iter().sum();
    let axis = Axis { centre: 0.0, radius: state_bound };
    let joint = couple.joint(&vec![Coordinate { axis, is_difference: false }; states])?;
    // The solver looks at the clock only between iterations.
    let (variables, highest) = (joint.variables, degree_of_derivative(&joint, degree));
    let equations = Monomial::count(variables, highest);
    if equations > MANY_EQUATIONS && !has_time_for(equations, deadline) {
        return Err(Error::TooLarge { variables, degree: highest });
    }
    let set = |dimension| match domain {
        Domain::Everywhere => cube(dimension).split_off(states),
        Domain::StateBound => cube(dimension),
    };

    let mut program = Program::new();
    let level = program.scalar();
    let p = program.polynomial(&Vec::from_iter(0..states), degree);
    program.nonnegative_on(&p - joint.squared_distance.map(|&c| nominal(c)), &set(states));
    program.nonnegative_on(-p.derivative_along(&nominal_all(&joint.flow)), &set(joint.variables));
    bound_at_starts(&mut program, &joint, &p, &level);
    let minimise = |tolerance| {
        let time_limit = Some(deadline.left());
        program.minimise(&level, &Settings { tolerance, time_limit, ..Settings::default() })
    };
    // ∇p·f is 0 at each equilibrium, so the programme has no interior and the solver may stall.
    let mut solution = minimise(1e-8)?;
    if solution.status == Status::Failed {
        solution = minimise(1e-6)?;
    }
    if !matches!(solution.status, Status::Optimal | Status::Inaccurate) {
        return Err(Error::NotFound(degree));
    }
    let coordinates: Vec<_> = (0..states).map(|k| axis.coordinate(k)).collect();
    Ok(Estimate {
        delta_max: Unproved(solution.objective.max(0.0).sqrt()),
        polynomial: solution.value(&p).substitute(&coordinates),
        domain,
        status: solution.status,
        fits: None,
        states: couple.sizes(),
    })
}
