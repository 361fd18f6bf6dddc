//! Turns a model into its dual, where that leaves far fewer rows.
//!
//! A matrix inequality in a few unknowns is stated with a row for each entry. Its dual has a row
//! for each unknown, once the multipliers, which are free, have been eliminated.

use crate::sdp::layout::Layout;
use crate::sdp::model::{Model, Point};
use crate::sdp::vector::Sparse;

/// So few rows cost little either way.
const FEW_ROWS: usize = 100;
/// By what factor the rows must shrink.
const GAIN: usize = 4;

/// The dual's scalars are the multipliers, then the slacks of the scalars; its blocks are slacks too.
pub(super) struct Dual {
    /// How many multipliers there are.
    shift: usize,
    /// The dual's row for each free scalar.
    rows_of_free: Vec<(usize, usize)>,
}

impl Dual {
    /// Only rows with a cone's entry to themselves count, since they go without filling others in.
    pub fn pays(model: &Model) -> bool {
        let uses = model.uses();
        let is_own = |&(index, _): &(usize, f64)| uses[index] == 1 && !model.is_free_at(index);
        let defining = model.rows.iter().filter(|row| row.iter().any(is_own)).count();
        let free = model.is_free.iter().filter(|&&is_free| is_free).count();
        let unknowns = model.layout.lower_triangle().count();
        defining.saturating_sub(free) > FEW_ROWS.max(GAIN * (unknowns - defining))
    }

    /// Makes it: minimise −b·y subject to Aᵀy + z = c.
    pub fn turn(model: &mut Model) -> Self {
        let (layout, shift) = (&model.layout, model.rows.len());
        let mut columns = vec![Sparse::new(); layout.len];
        for (row, entries) in model.rows.iter().enumerate() {
            entries.iter().for_each(|&(index, value)| columns[index].push((row, value)));
        }
        let mut cost = layout.zeros();
        model.cost.iter().for_each(|&(index, value)| cost[index] = value);

        let (mut rows, mut rows_of_free) = (Vec::new(), Vec::new());
        for index in layout.lower_triangle() {
            let mut row = std::mem::take(&mut columns[index]);
            if model.is_free_at(index) {
                rows_of_free.push((index, rows.len()));
            } else {
                row.push((shift + index, if layout.mirror(index) == index { 1.0 } else { 2.0 }));
            }
            rows.push(row);
        }
        let gains = model.right_sides.iter().map(|right_side| -right_side).enumerate();
        *model = Model {
            layout: Layout::new(shift + layout.scalars, layout.blocks.iter().map(|b| b.size)),
            is_free: (0..shift + layout.scalars).map(|scalar| scalar < shift).collect(),
            rows,
            right_sides: layout.lower_triangle().map(|index| cost[index]).collect(),
            cost: gains.filter(|entry| entry.1 != 0.0).collect(),
        };
        Self { shift, rows_of_free }
    }

    pub fn restore(&self, point: &mut Point) {
        let (mut x, z) = (point.z.split_off(self.shift), point.x.split_off(self.shift));
        self.rows_of_free.iter().for_each(|&(scalar, row)| x[scalar] = -point.y[row]);
        *point = Point { x, y: std::mem::take(&mut point.x), z };
    }
}
