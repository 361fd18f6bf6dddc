//! Moving a solution inwards until the checker accepts it.

use super::layout::Layout;
use super::{Affine, Certificate, Condition, Error, Expression, Part, Program, Solution};
use crate::check::chart::enclose;
use crate::check::{equations, nonnegative};
use crate::poly::Polynomial;
use crate::sdp::Status;

/// Margins, as fractions of each inequality's largest Gram entry. The first that works costs least.
const MARGINS: [f64; 10] = [1e-12, 1e-11, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3];

/// Values of the unknowns that meet every condition exactly, with every rounding accounted for.
#[derive(Clone, Debug)]
pub struct Proved {
    objective: f64,
    solution: Solution,
}

impl Proved {
    /// A value that the objective really reaches: the true minimum is no higher, or the true
    /// maximum no lower.
    pub fn objective(&self) -> f64 {
        self.objective
    }

    /// An expression with the unknowns filled in, rounded. An unknown polynomial comes back exactly,
    /// unless it occurs in an equation.
    pub fn value(&self, expression: &Expression) -> Polynomial {
        self.solution.value(expression)
    }

    /// The evidence for one condition, which can be stored and checked again.
    pub fn certificate(&self, condition: &Condition) -> Certificate {
        self.solution.certificate(condition)
    }
}

impl Program {
    /// Turns a solution of this programme into a rigorous one.
    ///
    /// An optimum lies on the boundary, where rounding decides whether a condition holds. So the
    /// programme is solved again with a margin, the least for which interval arithmetic on the
    /// polynomials as they were stated confirms every condition.
    ///
    /// ```
    /// # use bisim::{poly::Polynomial, sdp::Settings, sos::Program};
    /// let (x, mut program) = (&Polynomial::variable(0), Program::new());
    /// let bound = program.scalar();
    /// program.nonnegative(x.pow(4) - 2.0 * x * x - &bound);
    /// let proved = program.prove(&program.maximise(&bound, &Settings::default())?)?;
    /// assert!(-1.00001 < proved.objective() && proved.objective() <= -1.0);
    /// # Ok::<(), bisim::sos::Error>(())
    /// ```
    pub fn prove(&self, solution: &Solution) -> Result<Proved, Error> {
        if matches!(solution.status, Status::PrimalInfeasible | Status::DualInfeasible) {
            return Err(Error::NoSolution(solution.status));
        }
        self.validate(&solution.goal)?;
        let mut outcome = self.confirm(solution.clone());
        if outcome.is_ok() {
            return outcome;
        }
        let layout = Layout::new(self, &solution.goal.objective)?;
        let largest = |inequality| {
            let entries = solution.grams(inequality).flat_map(|g| solution.sdp.matrix(g.block));
            entries.fold(0.0, f64::max)
        };
        let sizes: Vec<_> = (0..self.inequalities.len()).map(largest).collect();
        // An inequality that is tight has no size of its own to go by.
        let least = 1e-3 * sizes.iter().fold(solution.objective.abs(), |a, &b| a.max(b));
        for margin in MARGINS {
            let margins: Vec<_> = sizes.iter().map(|size| margin * size.max(least)).collect();
            outcome = self.confirm(layout.solve(&solution.goal, &margins)?);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    fn confirm(&self, mut solution: Solution) -> Result<Proved, Error> {
        let finite = solution.values.iter().all(|value| value.is_finite());
        if !finite || solution.values.len() != self.unknowns.len() {
            return Err(Error::NoSolution(Status::Failed));
        }
        solution.values = equations::enclose_solution(&self.equations, &solution.values)
            .ok_or(Error::Unproved(Part::Equations))?;
        for (index, inequality) in self.inequalities.iter().enumerate() {
            let fill = |c: &Affine| c.enclosure(&solution.values);
            let set: Vec<_> = inequality.set.iter().map(enclose).collect();
            let certificate = solution.certificate(&Condition(index));
            let least = nonnegative::least(&inequality.matrix, fill, &set, &certificate);
            if !least.is_ok_and(|least| least >= 0.0) {
                return Err(Error::Unproved(Part::Inequality(index)));
            }
        }
        let reached = solution.goal.objective.enclosure(&solution.values);
        let objective = if solution.goal.sense > 0.0 { reached.hi } else { reached.lo };
        Ok(Proved { objective, solution })
    }
}
