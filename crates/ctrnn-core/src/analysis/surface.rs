//! Stability surfaces: all the equilibria over a grid of parameters.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::{Analysis, Equilibria, Parameter, equilibria};
use crate::error::check_limit;
use crate::{Deadline, Error, Place};

const MAX_POINTS: u64 = 1_000_000;
const LEAST_SHARE: Duration = Duration::from_millis(20);

/// Evenly spaced values of a parameter: one side of a grid.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sweep {
    /// What is varied.
    pub parameter: Parameter,
    /// The first and the last value.
    pub range: RangeInclusive<f64>,
    /// How many values there are.
    pub points: usize,
}

impl Sweep {
    /// `points` values, from one end of `range` to the other.
    pub fn new(parameter: Parameter, range: RangeInclusive<f64>, points: usize) -> Self {
        Self { parameter, range, points }
    }

    /// The value with this index.
    pub fn value(&self, index: usize) -> f64 {
        let (low, high) = (*self.range.start(), *self.range.end());
        match index {
            0 => low,
            _ if index + 1 >= self.points => high,
            _ => low + (high - low) * index as f64 / (self.points - 1) as f64,
        }
    }
}

/// The equilibria at one point of a grid.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfacePoint {
    /// The value of each parameter.
    pub values: Vec<f64>,
    /// The equilibria there.
    pub found: Equilibria,
}

/// The equilibria over a grid of parameters.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// The sides of the grid.
    pub sweeps: Vec<Sweep>,
    /// The points, with the first parameter changing fastest. Where the budget ran out, the last
    /// ones are missing.
    pub points: Vec<SurfacePoint>,
    /// Whether every point is there, with a list that is proved complete.
    pub complete: bool,
    /// False if the budget left out points, or cut the search at some short.
    pub finished: bool,
}

impl Analysis<'_> {
    /// All the equilibria at each point of a grid, of up to a million points.
    ///
    /// ```
    /// use ctrnn_core::{Network, analysis::{Analysis, Parameter, Sweep}};
    ///
    /// let surface = Analysis::new(&Network::new([[0.0]])?).stability_surface([
    ///     Sweep::new(Parameter::Drive(0), -6.0..=0.0, 7),
    ///     Sweep::new(Parameter::Weight(0, 0), 3.0..=8.0, 2),
    /// ])?;
    /// let bistable = surface.points.iter().filter(|point| point.found.stable().count() == 2);
    /// assert_eq!(bistable.map(|point| point.values[0]).collect::<Vec<_>>(), [-5.0, -4.0, -3.0]);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn stability_surface(
        &self,
        sweeps: impl IntoIterator<Item = Sweep>,
    ) -> Result<Surface, Error> {
        let (mut field, deadline) = self.begin()?;
        let sweeps: Vec<_> = sweeps.into_iter().collect();
        for (index, Sweep { parameter, range, points }) in sweeps.iter().enumerate() {
            parameter.check(&field, *range.start(), *range.end())?;
            Place::Field("points").require(*points as f64, *points > 0, "at least 1")?;
            if sweeps[..index].iter().any(|earlier| earlier.parameter == *parameter) {
                return Err(Error::Setting("a surface cannot vary one parameter twice"));
            }
        }
        let count = sweeps.iter().map(|sweep| sweep.points as f64).product();
        check_limit("points of a surface", count, MAX_POINTS)?;

        let (count, mut random, mut points) = (count as usize, self.random(), Vec::new());
        for index in (0..count).take_while(|_| !deadline.has_passed()) {
            let (mut rest, mut values) = (index, Vec::new());
            for sweep in &sweeps {
                let value = sweep.value(rest % sweep.points);
                sweep.parameter.set(&mut field, value);
                values.push(value);
                rest /= sweep.points;
            }
            // A hard point may take several fair shares, since most points leave theirs unused.
            let share = deadline.share((4.0 / (count - index + 3) as f64).min(1.0));
            // But shares of a fine grid would be too short to finish any point.
            let least = Deadline::after(deadline.left().min(LEAST_SHARE));
            let share = if share.left() < least.left() { least } else { share };
            points
                .push(SurfacePoint { values, found: equilibria::find(&field, share, &mut random) });
        }
        let all = |holds: fn(&Equilibria) -> bool| {
            points.len() == count && points.iter().all(|point| holds(&point.found))
        };
        let (complete, finished) = (all(|found| found.complete), all(|found| found.finished));
        Ok(Surface { sweeps, points, complete, finished })
    }
}
