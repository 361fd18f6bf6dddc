//! Following a curve of solutions through its turns, by pseudo-arclength steps.

use ndarray::{Array1, Array2, s};

use super::Deadline;
use super::linear::{self, largest, norm};

/// A step this short that still fails has met a corner.
const SHORTEST_STEP: f64 = 1e-9;
/// How far beyond a corner the curve is picked up again.
const CORNER_STEP: f64 = 1e-7;

/// Equations in a state and one more number.
pub(super) trait Family {
    /// The residual, with its derivatives by the state and by the number.
    fn linearise(
        &self,
        state: &[f64],
        value: f64,
    ) -> Option<(Array1<f64>, Array2<f64>, Array1<f64>)>;

    /// The unit of length for each coordinate of the state, and then for the number.
    fn scales(&self, state: &[f64], value: f64) -> Array1<f64>;

    /// The change in a neuron's state that does as much to its argument as a unit of the number.
    fn drift(&self, _state: &[f64], _value: f64, _neuron: usize) -> f64 {
        0.0
    }
}

/// A point of the curve.
#[derive(Clone, Debug)]
pub(super) struct Station {
    /// The state, then the number.
    pub point: Array1<f64>,
    pub scales: Array1<f64>,
    /// The way ahead, of length 1 in units of `scales`.
    pub tangent: Array1<f64>,
}

impl Station {
    pub fn state(&self) -> &[f64] {
        split(&self.point).0
    }

    pub fn value(&self) -> f64 {
        split(&self.point).1
    }

    /// How fast the number changes along the curve.
    pub fn heading(&self) -> f64 {
        split(&self.tangent).1
    }

    fn ahead(&self, length: f64) -> Array1<f64> {
        &self.point + &(&self.tangent * &self.scales * length)
    }

    pub fn distance(&self, point: &Array1<f64>) -> f64 {
        norm(&((point - &self.point) / &self.scales))
    }
}

fn split(point: &Array1<f64>) -> (&[f64], f64) {
    let parts = point.as_slice().and_then(<[f64]>::split_last);
    parts.map_or((&[], f64::NAN), |(&value, state)| (state, value))
}

fn axis(length: usize, index: usize, sign: f64) -> Array1<f64> {
    Array1::from_shape_fn(length, |i| if i == index { sign } else { 0.0 })
}

/// Each method gives `None` if it fails, or if the deadline leaves no time for it.
pub(super) struct Path<'a> {
    pub family: &'a dyn Family,
    pub deadline: Deadline,
    /// The most that one step may turn, in radians.
    pub bend: f64,
}

impl Path<'_> {
    /// Sets out from a solution, with the number changing in the direction of `sign`.
    pub fn start(&self, point: Array1<f64>, sign: f64) -> Option<Station> {
        let (state, value) = split(&point);
        let scales = self.family.scales(state, value);
        self.correct(point.clone(), &axis(point.len(), state.len(), sign), &scales)
    }

    /// Steps ahead by `length`, which is shortened as far as the curve needs.
    pub fn step(&self, from: &Station, length: &mut f64) -> Option<Station> {
        while *length > SHORTEST_STEP {
            let aim = from.ahead(*length);
            if let Some(next) = self.correct(aim.clone(), &from.tangent, &from.scales) {
                let ahead = &next.tangent * &next.scales / &from.scales;
                let is_straight = ahead.dot(&from.tangent) > self.bend.cos() * norm(&ahead);
                if is_straight && next.distance(&aim) < 0.5 * self.bend * *length {
                    return Some(next);
                }
            }
            *length *= 0.5;
        }
        *length = 1e3 * CORNER_STEP;
        self.turn_corner(from)
    }

    /// The point of the curve about halfway between two near ones.
    pub fn between(&self, from: &Station, to: &Station) -> Option<Station> {
        let middle = (&from.point + &to.point) * 0.5;
        let found = self.correct(middle.clone(), &from.tangent, &from.scales)?;
        (found.distance(&middle) <= 0.5 * from.distance(&to.point)).then_some(found)
    }

    /// The point between two near ones at which the number is `value`.
    pub fn land(&self, from: &Station, to: &Station, value: f64) -> Option<Station> {
        let share = (value - from.value()) / (to.value() - from.value());
        let mut guess = &from.point + &((&to.point - &from.point) * share);
        let last = guess.len() - 1;
        guess[last] = value;
        let mut found = self.start(guess.clone(), (to.value() - from.value()).signum())?;
        found.point[last] = value;
        (found.distance(&guess) <= from.distance(&to.point)).then_some(found)
    }

    /// Beyond a corner the curve may head anywhere, but the neuron that reached it keeps going.
    fn turn_corner(&self, from: &Station) -> Option<Station> {
        let [behind, beyond] = [-SHORTEST_STEP, CORNER_STEP].map(|length| from.ahead(length));
        let linearise = |point| {
            let (state, value) = split(point);
            self.family.linearise(state, value)
        };
        let (before, after) = (linearise(&behind)?, linearise(&beyond)?);
        let change = after.1 - before.1;
        let size = |&j: &usize| largest(change.column(j));
        let neuron = (0..change.ncols()).max_by(|a, b| size(a).total_cmp(&size(b)))?;
        (size(&neuron).max(largest(&(after.2 - before.2))) > 1e-6).then_some(())?;
        let (state, value) = split(&beyond);
        let mut across = axis(beyond.len(), neuron, 1.0);
        across[state.len()] = self.family.drift(state, value, neuron);
        across *= &from.scales;
        across *= across.dot(&from.tangent).signum() / norm(&across);
        self.correct(beyond, &across, &from.scales).filter(|next| from.distance(&next.point) < 1e-2)
    }

    /// Newton's method, within the plane through `point` that is at right angles to `normal`.
    fn correct(
        &self,
        mut point: Array1<f64>,
        normal: &Array1<f64>,
        scales: &Array1<f64>,
    ) -> Option<Station> {
        let last = point.len() - 1;
        let (mut previous, mut previous_matrix) =
            (f64::INFINITY, Array2::zeros((last + 1, last + 1)));
        for _ in 0..12 {
            (!self.deadline.has_passed() && self.deadline.affords(3.0, last)).then_some(())?;
            let (state, value) = split(&point);
            let (residual, by_state, by_value) = self.family.linearise(state, value)?;
            let (mut matrix, mut right) =
                (Array2::zeros((last + 1, last + 1)), Array1::zeros(last + 1));
            matrix.slice_mut(s![..last, ..last]).assign(&by_state);
            matrix.slice_mut(s![..last, last]).assign(&by_value);
            matrix *= scales;
            for (i, mut row) in matrix.rows_mut().into_iter().take(last).enumerate() {
                let size = largest(&row).max(f64::MIN_POSITIVE);
                row /= size;
                right[i] = -residual[i] / size;
            }
            matrix.row_mut(last).assign(normal);
            let change = linear::solve(&matrix, right.view())?;
            let size = largest(&change);
            point += &(change * scales);
            // Rounding may keep the steps from shrinking further, but so may hopping over a corner.
            let has_stalled = size < 1e-7 && size > 0.5 * previous;
            if size < 1e-11 || has_stalled && largest(&(&matrix - previous_matrix)) < 1e-4 {
                let ahead = linear::solve(&matrix, axis(last + 1, last, 1.0).view())? * scales;
                let (state, value) = split(&point);
                let scales = self.family.scales(state, value);
                let tangent = ahead / &scales;
                return Some(Station { tangent: &tangent / norm(&tangent), point, scales });
            }
            (size < previous).then_some(())?;
            (previous, previous_matrix) = (size, matrix);
        }
        None
    }
}
