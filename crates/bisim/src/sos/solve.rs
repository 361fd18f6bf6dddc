//! Solving a programme, once its input is seen to be good.

use super::layout::Layout;
use super::program::MAX_VARIABLES;
use super::{Affine, Error, Expression, Part, Program, Solution};
use crate::poly::{Monomial, Polynomial};
use crate::sdp::Settings;

impl Program {
    /// Finds the least value of an objective, which must be free of the polynomials' variables.
    /// Only bad input is an `Err`: look at [`Solution::status`].
    pub fn minimise(&self, objective: &Expression, settings: &Settings) -> Result<Solution, Error> {
        self.optimise(objective, 1.0, settings)
    }

    /// Finds the greatest value of an objective.
    pub fn maximise(&self, objective: &Expression, settings: &Settings) -> Result<Solution, Error> {
        self.optimise(objective, -1.0, settings)
    }

    /// Finds any unknowns that meet the conditions.
    pub fn solve(&self, settings: &Settings) -> Result<Solution, Error> {
        self.minimise(&Expression::default(), settings)
    }

    fn optimise(
        &self,
        of: &Expression,
        sense: f64,
        settings: &Settings,
    ) -> Result<Solution, Error> {
        if let Some(&variable) = of.support().first() {
            return Err(Error::ObjectiveNotScalar { variable });
        }
        let goal =
            Goal { objective: of.coefficient(&Monomial::ONE), sense, settings: settings.clone() };
        self.validate(&goal)?;
        Layout::new(self, &goal.objective)?.solve(&goal, &[])
    }

    pub(super) fn validate(&self, goal: &Goal) -> Result<(), Error> {
        self.refusal.clone().map_or(Ok(()), Err)?;
        let check = |coefficient: &Affine, part| {
            if coefficient.terms.iter().any(|term| term.0 >= self.unknowns.len()) {
                return Err(Error::ForeignUnknown(part));
            }
            coefficient.is_finite().then_some(()).ok_or(Error::NotFinite(part))
        };
        check(&goal.objective, Part::Objective)?;
        self.equations.iter().try_for_each(|equation| check(equation, Part::Equations))?;
        for (index, inequality) in self.inequalities.iter().enumerate() {
            let (part, rows) = (Part::Inequality(index), inequality.matrix.len());
            if let Some(row) = inequality.matrix.iter().position(|row| row.len() != rows) {
                return Err(Error::NotSquare { part, row, rows });
            }
            if let Some(&variable) = inequality.variables().range(MAX_VARIABLES..).next() {
                return Err(Error::Variable { part, variable });
            }
            inequality.entries().flat_map(Expression::terms).try_for_each(|t| check(t.1, part))?;
            if inequality.set.iter().flat_map(Polynomial::terms).any(|term| !term.1.is_finite()) {
                return Err(Error::NotFinite(part));
            }
        }
        Ok(())
    }
}

/// What a solve was asked for.
#[derive(Clone, Debug)]
pub(super) struct Goal {
    pub objective: Affine,
    /// 1 to minimise, −1 to maximise.
    pub sense: f64,
    pub settings: Settings,
}
