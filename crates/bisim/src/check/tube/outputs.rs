//! One neuron's outputs in both networks, as linear functions of the coordinates within a box.

use std::ops::{Add, Mul, Sub};

use ctrnn_core::interval::Interval;

use super::line::Line;
use crate::model::Unit;

/// `value` + `by_state`·(y − its centre) + `by_difference`·(e − its centre), for one neuron.
#[derive(Clone, Copy)]
pub(crate) struct Affine {
    pub value: Interval,
    pub by_state: Interval,
    pub by_difference: Interval,
}

impl Affine {
    const ZERO: Self = Self::constant(Interval::ZERO);

    const fn constant(value: Interval) -> Self {
        Self { value, by_state: Interval::ZERO, by_difference: Interval::ZERO }
    }

    pub fn at(self, state: Interval, difference: Interval) -> Interval {
        self.value + self.by_state * state + self.by_difference * difference
    }

    fn plus(self, constant: impl Into<Interval>) -> Self {
        Self { value: self.value + constant, ..self }
    }

    /// The middle of the line, at this argument.
    fn through(self, line: &Line) -> Self {
        (self.plus(-line.at) * line.slope).plus(line.value.centre())
    }
}

impl Add for Affine {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            value: self.value + other.value,
            by_state: self.by_state + other.by_state,
            by_difference: self.by_difference + other.by_difference,
        }
    }
}

impl Sub for Affine {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl<T: Copy> Mul<T> for Affine
where
    Interval: Mul<T, Output = Interval>,
{
    type Output = Self;

    fn mul(self, factor: T) -> Self {
        Self {
            value: self.value * factor,
            by_state: self.by_state * factor,
            by_difference: self.by_difference * factor,
        }
    }
}

/// Where one neuron is: A's state y, the difference e and B's state y − e.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub centre: [f64; 2],
    pub a: Interval,
    pub b: Interval,
    pub difference: Interval,
    /// Whether to expand the gap about equal arguments, with a sector, however wide the box is.
    pub about_zero: bool,
}

/// A's output and the gap, A's minus B's. An absent neuron has the state 0 and the output 0.
pub(crate) struct Outputs {
    pub a: Affine,
    pub gap: Affine,
    /// The sizes of three errors: in `a` alone, in `gap` alone, and one that is added to both.
    pub errors: [f64; 3],
    pub sector: Option<Sector>,
}

/// The error in the gap alone is also at most `rest` + `slope`·|`shift`|.
pub(crate) struct Sector {
    pub rest: f64,
    pub slope: f64,
    pub shift: Affine,
}

/// One network's side of a neuron.
struct Side<'a> {
    unit: &'a Unit,
    argument: Affine,
    range: Interval,
}

impl<'a> Side<'a> {
    /// The state is `centre` + `signs`·(y, e) from their centres, and lies in `range`.
    fn new(unit: &'a Unit, centre: Interval, signs: [f64; 2], range: Interval) -> Self {
        let [by_state, by_difference] =
            signs.map(|sign| Interval::point(sign) * unit.gain * unit.steepness);
        let argument = Affine { value: unit.argument(centre), by_state, by_difference };
        Self { unit, argument, range: unit.argument(range) }
    }

    /// The shape of the output, and its error.
    fn shape(&self) -> (Affine, f64) {
        let line = Line::of_value(self.unit.shape, self.range);
        (self.argument.through(&line), line.value.radius())
    }

    fn output(&self, (shape, error): (Affine, f64)) -> (Affine, f64) {
        ((shape * self.unit.height).plus(self.unit.offset), times(error, self.unit.height))
    }
}

fn times(error: f64, factor: impl Into<Interval>) -> f64 {
    (factor.into() * error).magnitude()
}

impl Outputs {
    /// Nothing if an argument overflows.
    pub fn new(units: [Option<&Unit>; 2], place: Place) -> Option<Self> {
        let [state, difference] = place.centre.map(Interval::point);
        let sign = f64::from(units[0].is_some());
        let a = units[0].map(|unit| Side::new(unit, state, [1.0, 0.0], place.a));
        let b = units[1].map(|unit| Side::new(unit, state - difference, [sign, -1.0], place.b));
        if a.iter().chain(&b).any(|side| !side.range.is_finite()) {
            return None;
        }

        let shape = a.as_ref().map_or((Affine::ZERO, 0.0), Side::shape);
        let (of_a, error_a) = a.as_ref().map_or(shape, |a| a.output(shape));
        let together = a.as_ref().zip(b.as_ref()).and_then(|(a, b)| together(a, shape, b, place));
        let error = together.as_ref().map_or(f64::INFINITY, |outputs| outputs.errors[1]);
        if error <= error_a || (place.about_zero && together.is_some()) {
            return together;
        }
        let (of_b, error_b) = b.map_or((Affine::ZERO, 0.0), |b| b.output(b.shape()));
        let errors = [0.0, error_b, error_a];
        let apart = Self { a: of_a, gap: of_a - of_b, errors, sector: None };
        together.filter(|_| error <= error_a + error_b).or(Some(apart))
    }
}

/// With d the difference of the arguments, the shapes differ by d times their mean slope S. About
/// the middle d̄ that is d̄·S + (d − d̄)·S, whose errors vanish with d.
fn together(a: &Side, shape: (Affine, f64), b: &Side, place: Place) -> Option<Outputs> {
    if a.unit.shape != b.unit.shape {
        return None;
    }
    let [state, difference] = place.centre.map(Interval::point);
    let value = a.unit.argument_gap(b.unit, state, difference);
    let apart = a.unit.argument_gap(b.unit, place.a, place.difference).refine(a.range - b.range);
    let middle = if place.about_zero { 0.0 } else { apart.centre() };
    let shift = Affine { value, ..a.argument - b.argument }.plus(-middle);

    let both = a.range.hull(b.range);
    let (slopes, line) = (a.unit.shape.slope(both), Line::of_slope(a.unit.shape, both));
    let line = if line.value.width() < slopes.width() { line } else { Line::level(slopes) };
    // A line's mean between two arguments is its value halfway.
    let mean_slope = ((a.argument + b.argument) * 0.5).through(&line);
    let shapes_apart = mean_slope * middle + shift * slopes.centre();

    let taller = Interval::point(a.unit.height) - b.unit.height;
    let gap = shapes_apart * b.unit.height + shape.0 * taller;
    let gap = gap.plus(Interval::point(a.unit.offset) - b.unit.offset);
    let rest = Interval::point(times(line.value.radius(), middle)) * b.unit.height.abs()
        + times(shape.1, taller);
    let slope = times(slopes.radius(), b.unit.height);
    let (of_a, error_a) = a.output(shape);
    let errors = [error_a, (rest + times(slope, (apart - middle).magnitude())).hi, 0.0];
    Some(Outputs { a: of_a, gap, errors, sector: Some(Sector { rest: rest.hi, slope, shift }) })
}
