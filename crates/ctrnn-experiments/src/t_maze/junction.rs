//! The walls around one junction, which are all that the robot can sense or touch.

use ctrnn_core::Real;

/// A T in its own frame. The stem comes up the y axis, and the bar lies along the x axis.
#[derive(Clone, Copy, Debug)]
pub(super) struct Junction<V> {
    /// Half the stem's width.
    pub stem: V,
    /// Half the bar's width.
    pub bar: V,
}

impl<V: Real> Junction<V> {
    /// How far it is from a point to the first wall in the direction `(dx, dy)`.
    #[inline(always)]
    pub fn range(self, (x, y): (V, V), (dx, dy): (V, V)) -> V {
        let (zero, tiny) = (x.constant(0.0), x.constant(1e-12));
        let (is_rightward, is_upward) = (zero.below(dx), zero.below(dy));
        let (across, along) = (dx.magnitude() + tiny, dy.magnitude() + tiny);
        let to_stem = (self.stem - V::select(is_rightward, x, -x)) / across;
        let to_bar = (self.bar - V::select(is_upward, y, -y)) / along;
        // The mouth is where the stem opens into the bar.
        let depth = -(y + self.bar);
        let is_in_stem = zero.below(depth);
        let offset_at_mouth = depth.magnitude().multiply_add(dx, x * along).magnitude();
        let passes_mouth = offset_at_mouth.below(self.stem * along);
        let meets_stem =
            (is_upward & is_in_stem & !passes_mouth) | (!is_upward & (is_in_stem | passes_mouth));
        V::select(meets_stem, to_stem, to_bar)
    }

    /// How far it is from a point to the nearest wall.
    #[inline(always)]
    pub fn clearance(self, (x, y): (V, V)) -> V {
        let (zero, to_far_wall) = (x.constant(0.0), self.bar - y);
        let across = (self.stem - x.magnitude()).within(zero, self.stem);
        let along = (y + self.bar).within(zero, self.bar + self.bar);
        let to_corner = across.multiply_add(across, along * along).square_root();
        V::select(to_corner.below(to_far_wall), to_corner, to_far_wall)
    }
}
