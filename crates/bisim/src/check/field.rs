//! Bounds on how fast the states, and their differences, move across the faces of a box.

use ctrnn_core::interval::Interval;

use crate::model::{Neuron, Pair};

/// Coordinates that each obey τ·ẋ = own part + inflow from the others.
pub(crate) trait Field {
    fn tau(&self, i: usize) -> f64;

    /// Where the coordinates start.
    fn start(&self) -> Vec<Interval>;

    /// Bounds that hold without a look at their faces.
    fn limits(&self) -> &[Interval];

    /// What the other coordinates contribute to each, while all lie within `bounds`.
    fn inflow(&self, bounds: &[Interval]) -> Vec<Interval>;

    /// What coordinate `i` contributes to itself within `at`; nothing if it cannot be there.
    fn own(&self, i: usize, at: Interval) -> Option<Interval>;
}

/// The states of one network.
pub(crate) struct States<'a> {
    neurons: &'a [Neuron],
    inputs: &'a [Interval],
    self_weights: Vec<f64>,
    limits: Vec<Interval>,
}

impl<'a> States<'a> {
    pub fn new(neurons: &'a [Neuron], inputs: &'a [Interval]) -> Self {
        let self_weight = |(i, neuron): (usize, &Neuron)| {
            neuron.weights.iter().find(|&&(j, _)| j == i).map_or(0.0, |&(_, weight)| weight)
        };
        // A state moves towards its total input, and the outputs in that are bounded.
        let limit = |(total, neuron): (Interval, &Neuron)| total.hull(neuron.start);
        Self {
            neurons,
            inputs,
            self_weights: neurons.iter().enumerate().map(self_weight).collect(),
            limits: total_inputs(neurons, inputs).into_iter().zip(neurons).map(limit).collect(),
        }
    }
}

/// Everything that can flow into each neuron, whatever the states are.
pub(crate) fn total_inputs(neurons: &[Neuron], inputs: &[Interval]) -> Vec<Interval> {
    let outputs: Vec<_> = neurons.iter().map(|n| n.unit.output(Interval::ENTIRE)).collect();
    let total = |neuron: &Neuron| {
        neuron.weights.iter().fold(neuron.external(inputs), |sum, &(j, w)| sum + outputs[j] * w)
    };
    neurons.iter().map(total).collect()
}

impl Field for States<'_> {
    fn tau(&self, i: usize) -> f64 {
        self.neurons[i].tau
    }

    fn start(&self) -> Vec<Interval> {
        self.neurons.iter().map(|neuron| neuron.start).collect()
    }

    fn limits(&self) -> &[Interval] {
        &self.limits
    }

    fn inflow(&self, bounds: &[Interval]) -> Vec<Interval> {
        let outputs: Vec<_> =
            self.neurons.iter().zip(bounds).map(|(n, &y)| n.unit.output(y)).collect();
        let inflow = |(i, neuron): (usize, &Neuron)| {
            let others = neuron.weights.iter().filter(|&&(j, _)| j != i);
            others.fold(neuron.external(self.inputs), |sum, &(j, w)| sum + outputs[j] * w)
        };
        self.neurons.iter().enumerate().map(inflow).collect()
    }

    fn own(&self, i: usize, at: Interval) -> Option<Interval> {
        Some(self.neurons[i].unit.output(at) * self.self_weights[i] - at)
    }
}

/// The differences of the shared neurons, while the networks' states lie in the boxes `a` and `b`.
pub(crate) struct Differences<'a> {
    pair: &'a Pair,
    a: &'a [Interval],
    b: &'a [Interval],
    cells: usize,
    limits: Vec<Interval>,
}

/// One neuron of both networks, while its state in A is confined to a piece of its range.
struct Cell {
    state: Interval,
    output: Interval,
    output_gap: Interval,
}

impl<'a> Differences<'a> {
    pub fn new(pair: &'a Pair, a: &'a [Interval], b: &'a [Interval], cells: usize) -> Self {
        Self { pair, a, b, cells, limits: a.iter().zip(b).map(|(&a, &b)| a - b).collect() }
    }

    /// A's output minus B's, for a shared neuron whose difference lies in `difference`.
    pub fn output_gap(&self, i: usize, difference: Interval) -> Interval {
        enclose(&self.cells(i, difference), |cell| cell.output_gap).unwrap_or(Interval::ENTIRE)
    }

    /// Cells that cover every pair of states of shared neuron `j` with such a difference.
    fn cells(&self, j: usize, difference: Interval) -> Vec<Cell> {
        let (unit_a, unit_b) = (&self.pair.a[j].unit, &self.pair.b[j].unit);
        let cell = |piece: Interval| {
            let state = piece.intersect(self.b[j] + difference)?;
            let of_b = self.b[j].intersect(state - difference)?;
            let output_gap =
                unit_a.output_gap(unit_b, state, of_b, difference.refine(state - of_b));
            Some(Cell { state, output: unit_a.output(state), output_gap })
        };
        self.a[j].split(self.cells).filter_map(cell).collect()
    }

    /// The one cell of a neuron that only one network has.
    fn lone_cell(&self, j: usize) -> Cell {
        let output = |neurons: &[Neuron], bounds: &[Interval]| {
            neurons.get(j).map_or(Interval::ZERO, |neuron| neuron.unit.output(bounds[j]))
        };
        let (of_a, of_b) = (output(&self.pair.a, self.a), output(&self.pair.b, self.b));
        Cell { state: Interval::ENTIRE, output: of_a, output_gap: of_a - of_b }
    }
}

fn enclose(cells: &[Cell], quantity: impl Fn(&Cell) -> Interval) -> Option<Interval> {
    cells.iter().map(quantity).reduce(Interval::hull)
}

impl Field for Differences<'_> {
    fn tau(&self, i: usize) -> f64 {
        self.pair.b[i].tau
    }

    fn start(&self) -> Vec<Interval> {
        (0..self.pair.shared()).map(|i| self.pair.start_difference(i)).collect()
    }

    fn limits(&self) -> &[Interval] {
        &self.limits
    }

    fn inflow(&self, bounds: &[Interval]) -> Vec<Interval> {
        let cells_of = |j| match bounds.get(j) {
            Some(&difference) => self.cells(j, difference),
            None => vec![self.lone_cell(j)],
        };
        let cells: Vec<_> = (0..self.a.len().max(self.b.len())).map(cells_of).collect();
        let inflow = |i: usize| {
            let equation = &self.pair.differences[i];
            let others = equation.couplings.iter().filter(|coupling| coupling.source != i);
            others.fold(equation.external(&self.pair.inputs), |sum, coupling| {
                let term = |cell: &Cell| coupling.apply(cell.output, cell.output_gap);
                sum + enclose(&cells[coupling.source], term).unwrap_or(Interval::ENTIRE)
            })
        };
        (0..bounds.len()).map(inflow).collect()
    }

    fn own(&self, i: usize, at: Interval) -> Option<Interval> {
        let equation = &self.pair.differences[i];
        let coupling = equation.coupling_from(i);
        let term =
            |cell: &Cell| coupling.apply(cell.output, cell.output_gap) - equation.lag * cell.state;
        Some(enclose(&self.cells(i, at), term)? - at)
    }
}
