//! One sum-of-squares programme for a barrier, with its degrees fixed.

use ctrnn_core::Deadline;

use crate::check::chart::Enclosed;
use crate::check::system::{Disturbance, System};
use crate::poly::{Monomial, Polynomial};
use crate::proof::{Allowance, Barrier, Frame};
use crate::sdp::Settings;
use crate::sos::Program;

/// A polynomial system, and the degree of the barrier to look for in it.
pub(super) struct Rung {
    pub system: System,
    pub frame: Frame,
    pub degree: u32,
}

impl Rung {
    /// The barrier with the lowest level, as far as the solver gets. It is not yet checked.
    pub fn solve(&self, rate: f64, deadline: Deadline) -> Option<Barrier> {
        let system = &self.system;
        let set = midpoints(&system.set);
        let variables: Vec<_> = (0..system.flow.len()).collect();
        let mut program = Program::new();
        let level = program.scalar();
        let v = program.polynomial(&variables, self.degree);

        let above_distance = program.nonnegative_on(&v - midpoint(&system.squared_distance), &set);
        let start = v.substitute(&midpoints(&system.start));
        let at_start = program.nonnegative_on(&level - start, &midpoints(&system.start_set));

        let mut slack = rate * (&level - &v) - v.derivative_along(&midpoints(&system.flow));
        let mut allowances = Vec::new();
        for disturbance in &system.disturbances {
            let change = v.derivative_along(&midpoints(&disturbance.direction));
            let degree = self.allowance_degree(disturbance);
            let (surplus, above) = program.nonnegative_polynomial(&variables, degree, &set);
            let bound = surplus + &change;
            let below = program.nonnegative_on(&bound + change, &set);
            slack -= disturbance.size * &bound;
            allowances.push((bound, above, below));
        }
        let decrease = program.nonnegative_on(slack, &set);

        // The checker charges the residuals to δ, where these hardly show.
        let settings = Settings {
            tolerance: 1e-5,
            iteration_limit: 60,
            time_limit: Some(deadline.left()),
            ..Settings::default()
        };
        let solution = program.minimise(&level, &settings).ok()?;
        let allowance = |(bound, above, below): &(_, _, _)| Allowance {
            bound: solution.value(bound),
            above: solution.multipliers(above),
            below: solution.multipliers(below),
        };
        Some(Barrier {
            frame: self.frame,
            function: solution.value(&v),
            rate,
            above_distance: solution.multipliers(&above_distance),
            at_start: solution.multipliers(&at_start),
            decrease: solution.multipliers(&decrease),
            allowances: allowances.iter().map(allowance).collect(),
        })
    }

    /// Roughly how long [`solve`](Self::solve) takes: forming and factoring Schur complements.
    pub fn seconds(&self) -> f64 {
        let system = &self.system;
        let count = |degree| Monomial::count(system.flow.len(), degree);
        let of_allowances = system.disturbances.iter().map(|d| self.allowance_degree(d));
        let of_distance = self.degree.max(system.squared_distance.degree());
        let degrees: Vec<_> = of_allowances.chain([self.flow_degree(), of_distance]).collect();
        let rows: f64 = degrees.iter().map(|&degree| count(degree)).sum();
        let multipliers = 4.0 * system.set.len() as f64;
        let form =
            |&degree: &u32| count(degree / 2).powi(4) + multipliers * count(degree / 2 - 1).powi(4);
        0.01 + 2.5e-10 * rows.powi(3) + 5e-9 * degrees.iter().map(form).sum::<f64>()
    }

    fn flow_degree(&self) -> u32 {
        (self.degree + self.frame.degree - 1).next_multiple_of(2)
    }

    /// An input is a large disturbance, so its allowance is worth all the degree there is.
    fn allowance_degree(&self, disturbance: &Disturbance) -> u32 {
        if disturbance.is_input { self.flow_degree() } else { self.degree }
    }
}

/// Without its negligible terms, which mislead the solver's scaling and can triple its iterations.
/// The checker charges them to δ.
fn midpoint(polynomial: &Enclosed) -> Polynomial {
    polynomial
        .map(|coefficient| if coefficient.magnitude() < 3e-7 { 0.0 } else { coefficient.centre() })
}

fn midpoints(polynomials: &[Enclosed]) -> Vec<Polynomial> {
    polynomials.iter().map(midpoint).collect()
}
