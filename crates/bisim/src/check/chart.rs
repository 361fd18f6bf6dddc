//! Coordinates in which a region lies within the cube [−1, 1]ⁿ.
//!
//! First come the states of A. Each neuron of B then gets its state as a coordinate, or its
//! difference from A's where that varies much less.

use ctrnn_core::interval::Interval;

use super::boxes::Region;
use super::enclosure::range_on_cube;
use crate::model::Pair;
use crate::poly::Polynomial;

/// A polynomial known only by enclosures of its coefficients.
pub(crate) type Enclosed = Polynomial<Interval>;

pub(crate) fn enclose(polynomial: &Polynomial) -> Enclosed {
    polynomial.map(|&coefficient| coefficient.into())
}

/// What a coordinate measures, and of which neuron.
#[derive(Clone, Copy)]
pub(super) enum Quantity {
    StateA(usize),
    StateB(usize),
    Difference(usize),
}

/// value = centre + radius·z, with z in [−1, 1] covering a range.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    centre: f64,
    pub radius: f64,
}

impl Scale {
    fn new(range: Interval) -> Self {
        Self { centre: range.centre(), radius: range.radius() }
    }

    /// The same, widened if need be so that it can be divided by.
    fn invertible(range: Interval) -> Self {
        Self {
            centre: range.centre(),
            radius: range.radius().max(1e-9 * range.magnitude()).max(1e-12),
        }
    }

    fn value(self, variable: usize) -> Enclosed {
        enclose(&Polynomial::variable(variable)) * self.radius + self.centre
    }

    fn coordinate(self, value: &Enclosed) -> Enclosed {
        (value - self.centre).map(|&coefficient| coefficient / self.radius)
    }
}

/// A quantity as a function of the coordinates, and its range in the region.
#[derive(Clone)]
pub(super) struct Charted {
    pub value: Enclosed,
    pub range: Interval,
}

pub(super) struct Chart {
    pub axes: Vec<(Quantity, Scale)>,
    pub a: Vec<Charted>,
    pub b: Vec<Charted>,
    pub difference: Vec<Charted>,
    /// None of these is negative in the region.
    pub set: Vec<Enclosed>,
}

impl Chart {
    pub fn new(region: &Region) -> Self {
        let mut chart =
            Self { axes: vec![], a: vec![], b: vec![], difference: vec![], set: vec![] };
        for (i, &range) in region.a.iter().enumerate() {
            let state = chart.axis(Quantity::StateA(i), range);
            chart.a.push(state);
        }
        for (i, &range) in region.b.iter().enumerate() {
            let Some(&apart) = region.difference.get(i) else {
                let state = chart.axis(Quantity::StateB(i), range);
                chart.b.push(state);
                continue;
            };
            let (state, difference) = if apart.radius() < 0.7 * range.radius() {
                let difference = chart.axis(Quantity::Difference(i), apart);
                (chart.derived(&chart.a[i].value - &difference.value, range), difference)
            } else {
                let state = chart.axis(Quantity::StateB(i), range);
                let difference = chart.derived(&chart.a[i].value - &state.value, apart);
                (state, difference)
            };
            chart.b.push(state);
            chart.difference.push(difference);
        }
        chart
    }

    fn axis(&mut self, quantity: Quantity, range: Interval) -> Charted {
        let (variable, scale) = (self.axes.len(), Scale::invertible(range));
        self.axes.push((quantity, scale));
        self.set.push(within_one(&enclose(&Polynomial::variable(variable))));
        Charted { value: scale.value(variable), range }
    }

    /// A quantity that follows from the axes. Its known range joins the set if it cuts off much.
    fn derived(&mut self, value: Enclosed, known: Interval) -> Charted {
        let on_cube = range_on_cube(&value);
        let scale = Scale::invertible(known);
        if on_cube.radius() > 1.1 * scale.radius {
            self.set.push(within_one(&scale.coordinate(&value)));
        }
        Charted { value, range: known }
    }

    /// The coordinates of every start, as functions of variables in [−1, 1], and that cube's set.
    pub fn starts(&self, pair: &Pair) -> (Vec<Enclosed>, Vec<Enclosed>) {
        let mut set = Vec::new();
        let mut anywhere_in = |range: Interval| {
            if range.lo == range.hi {
                return Polynomial::constant(range);
            }
            let variable = set.len();
            set.push(within_one(&enclose(&Polynomial::variable(variable))));
            Scale::new(range).value(variable)
        };
        let a: Vec<_> = pair.a.iter().map(|neuron| anywhere_in(neuron.start)).collect();
        let of_b =
            |i| if pair.starts_equal(i) { a[i].clone() } else { anywhere_in(pair.b[i].start) };
        let b: Vec<_> = (0..pair.b.len()).map(of_b).collect();
        let coordinate = |&(quantity, scale): &(Quantity, Scale)| match quantity {
            Quantity::StateA(i) => scale.coordinate(&a[i]),
            Quantity::StateB(i) => scale.coordinate(&b[i]),
            Quantity::Difference(i) if pair.starts_equal(i) => {
                scale.coordinate(&Enclosed::default())
            }
            Quantity::Difference(i) => scale.coordinate(&(&a[i] - &b[i])),
        };
        (self.axes.iter().map(coordinate).collect(), set)
    }
}

fn within_one(value: &Enclosed) -> Enclosed {
    1.0 - value * value
}
