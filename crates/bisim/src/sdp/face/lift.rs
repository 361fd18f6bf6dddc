//! Carries a solution on a face back to the whole problem.
//!
//! The values are padded with zeros. A forcing row has right side 0, so its multiplier costs
//! nothing, and is made large enough for the dual slack to be definite beyond the face too.

use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Mat, MatRef, Par, Side};

use super::{Face, Forcing};
use crate::sdp::layout::Block;
use crate::sdp::model::{Claim, Point};
use crate::sdp::vector::max_abs;

/// The share of the data by which a slack that would be singular is raised.
const MARGIN: f64 = 1e-14;
/// How far a new diagonal entry exceeds what definiteness needs. With little excess, every step
/// would worsen the conditioning, and rounding would soon undo the definiteness.
const DOMINANCE: f64 = 64.0;

impl Face {
    pub fn lift(&self, claim: Claim, on_face: Point) -> Point {
        let mut point = Point { y: on_face.y, ..Point::zeros(&self.whole) };
        self.origins.iter().zip(on_face.x).for_each(|(&origin, value)| point.x[origin] = value);
        if claim == Claim::DualInfeasible {
            return point;
        }
        let layout = &self.whole.layout;
        self.whole.slack(claim.weight_of_constants(), &point.y, &mut point.z);
        let margin = MARGIN * max_abs(&point.z).max(f64::MIN_POSITIVE.sqrt());
        for (&origin, value) in self.origins.iter().zip(on_face.z) {
            if origin >= layout.scalars || self.is_kept[origin] {
                point.z[origin] = value;
            }
        }

        let start = |&block: &Block| Growing::new(block, &self.is_kept, &point.z, margin);
        let mut factors: Vec<Growing> = layout.blocks.iter().map(start).collect();
        for forcing in self.forcings.iter().rev() {
            self.raise(forcing, &mut factors, margin, &mut point);
        }
        point
    }

    /// Sets one multiplier, and extends the factors over the entries that its row forces.
    fn raise(&self, forcing: &Forcing, factors: &mut [Growing], margin: f64, point: &mut Point) {
        let layout = &self.whole.layout;
        let split = forcing.diagonal.partition_point(|entry| entry.0 < layout.scalars);
        let (scalars, entries) = forcing.diagonal.split_at(split);
        let block_of =
            |p: usize| layout.blocks.partition_point(|block| block.first_diagonal <= p) - 1;

        let mut amount =
            scalars.iter().map(|&(p, a)| -2.0 * point.z[p] / a.abs()).fold(0.0, f64::max);
        let mut borders = Vec::new();
        for part in entries.chunk_by(|a, b| block_of(a.0) == block_of(b.0)) {
            let block = block_of(part[0].0);
            let (corner, shadow) =
                factors[block].border(part.iter().map(|entry| entry.0), &point.z);
            for (i, &(_, a)) in part.iter().enumerate() {
                let dominant = corner.row(i).norm_l1() + shadow.row(i).norm_l1();
                amount = max_abs(&[amount, (DOMINANCE * dominant + margin) / a]);
            }
            borders.push((block, part, corner - shadow));
        }

        let factor = amount.copysign(forcing.diagonal[0].1);
        point.y[forcing.row] -= factor;
        for &(index, coefficient) in &self.whole.rows[forcing.row] {
            // On the diagonal an entry is its own mirror image, and takes both halves.
            point.z[index] += 0.5 * factor * coefficient;
            point.z[layout.mirror(index)] += 0.5 * factor * coefficient;
        }
        for (block, part, mut complement) in borders {
            part.iter().enumerate().for_each(|(i, &(_, a))| complement[(i, i)] += factor * a);
            factors[block].close(complement.as_ref(), margin);
        }
    }
}

/// The Cholesky factor of a growing principal submatrix of one block's slack.
struct Growing {
    block: Block,
    members: Vec<usize>,
    factor: Mat<f64>,
}

impl Growing {
    fn new(block: Block, is_kept: &[bool], z: &[f64], margin: f64) -> Self {
        let mut this =
            Self { block, members: Vec::new(), factor: Mat::zeros(block.size, block.size) };
        let (kept, _) = this.border(block.diagonals().filter(|&p| is_kept[p]), z);
        this.close(kept.as_ref(), margin);
        this
    }

    /// Adds rows to the factor, all but their corner. Returns the slack's corner, and what to
    /// subtract from it for the Schur complement.
    fn border(
        &mut self,
        diagonals: impl Iterator<Item = usize>,
        z: &[f64],
    ) -> (Mat<f64>, Mat<f64>) {
        let old = self.members.len();
        self.members.extend(diagonals.map(|p| p - self.block.first_diagonal));
        let (members, z) = (&self.members, self.block.of(z));
        let new = members.len() - old;
        let mut border = Mat::from_fn(old, new, |i, j| z[(members[i], members[old + j])]);
        solve_lower_triangular_in_place(self.factor.get(..old, ..old), border.as_mut(), Par::Seq);
        self.factor.get_mut(old..old + new, ..old).copy_from(border.transpose());
        let corner = Mat::from_fn(new, new, |i, j| z[(members[old + i], members[old + j])]);
        (corner, border.transpose() * &border)
    }

    fn close(&mut self, complement: MatRef<'_, f64>, margin: f64) {
        let (end, n) = (self.members.len(), complement.nrows());
        let raised = || complement + Mat::<f64>::identity(n, n) * margin;
        let mut corner = self.factor.get_mut(end - n..end, end - n..end);
        match complement.llt(Side::Lower).or_else(|_| raised().llt(Side::Lower)) {
            Ok(cholesky) => corner.copy_from(cholesky.L()),
            // Only an overflow leads here, and then no finite multipliers will do.
            Err(_) => corner.fill(f64::NAN),
        }
    }
}
