//! The body of Beer's single-legged walker.

use std::f64::consts::FRAC_PI_6;

use ctrnn_core::{LaneBody, Real};

const LEG_LENGTH: f64 = 15.0;
/// The leg swings this far either way. Beyond it, it can push only towards its range.
const MAX_ANGLE: f64 = FRAC_PI_6;
const MAX_FORCE: f64 = 0.05;
const MAX_SPEED: f64 = 6.0;
const TORQUE_PER_FORCE: f64 = 0.5;
const MAX_SWING: f64 = 1.0;
/// With its foot this far behind, the body stops.
const MAX_STRETCH: f64 = 20.0;

/// A body on one leg, with no sensors. Neuron 0 puts the foot down, and neurons 1 and 2 pull the leg
/// backwards and forwards. A foot that is down drives the body; one that is up lets it stop.
///
/// Its state is its position and speed, the leg's angle and angular speed, and the foot's position
/// and depth below the body.
#[derive(Clone, Copy, Debug, Default)]
pub struct Leg;

impl Leg {
    /// At rest at 0, with the leg as far forwards as it goes.
    pub fn start() -> [f64; 6] {
        let (sine, cosine) = MAX_ANGLE.sine_cosine();
        [0.0, 0.0, MAX_ANGLE, 0.0, LEG_LENGTH * sine, LEG_LENGTH * cosine]
    }

    /// Whether this output of neuron 0 puts the foot down.
    #[inline(always)]
    pub(super) fn is_down<V: Real>(output: V) -> V::Mask {
        output.constant(0.5).below(output)
    }
}

#[inline(always)]
fn limited<V: Real>(value: V, most: f64) -> V {
    value.within(value.constant(-most), value.constant(most))
}

impl LaneBody<6, 0, 3> for Leg {
    #[inline(always)]
    fn sense<V: Real>(&self, _: &[V; 6]) -> [V; 0] {
        []
    }

    #[inline(always)]
    fn act<V: Real>(&self, state: &mut [V; 6], [lower, back, forth]: [V; 3], step: V) -> V::Mask {
        let [position, speed, angle, swing, foot, depth] = *state;
        let (zero, limit, length) =
            (step.constant(0.0), step.constant(MAX_ANGLE), step.constant(LEG_LENGTH));
        let (is_down, force) = (Self::is_down(lower), step.constant(MAX_FORCE) * (back - forth));

        let is_spent =
            (angle.below(-limit) & !force.below(zero)) | (limit.below(angle) & !zero.below(force));
        let speed = V::select(is_down & !is_spent, limited(speed + step * force, MAX_SPEED), speed);
        let position = position + step * speed;

        let stance_angle = (foot - position).arctangent(depth);
        let stance_swing = (stance_angle - angle) / step;

        let free_swing = limited(swing - step * step.constant(TORQUE_PER_FORCE) * force, MAX_SWING);
        let free_angle = angle + step * free_swing;
        let free_swing = V::select(limit.below(free_angle.magnitude()), zero, free_swing);
        let free_angle = limited(free_angle, MAX_ANGLE);
        let (sine, cosine) = free_angle.sine_cosine();

        let foot = V::select(is_down, foot, position + length * sine);
        let is_stretched = step.constant(MAX_STRETCH).below(position - foot);
        *state = [
            position,
            V::select(is_down & !is_stretched, speed, zero),
            V::select(is_down, stance_angle, free_angle),
            V::select(is_down, stance_swing, free_swing),
            foot,
            V::select(is_down, depth, length * cosine),
        ];
        // It walks until the time is up.
        zero.below(zero)
    }
}
