//! The body: a cart with friction, which is to reach the origin. On a real robot, `sense` reads the
//! sensors and `act` sets the motors.

use core::ops::ControlFlow;

use ctrnn_core::Body;

pub struct Cart {
    pub position: f32,
    pub speed: f32,
}

impl Cart {
    pub const START: Self = Self { position: 1.0, speed: 0.0 };
    /// The time from one tick of the loop to the next, and the ticks in an episode.
    pub const TICK: f32 = 1.0 / 128.0;
    pub const TICKS: u32 = 1024;
}

impl Body<2, 2> for Cart {
    type Scalar = f32;

    fn sense(&mut self) -> [f32; 2] {
        [self.position, self.speed]
    }

    fn act(&mut self, [left, right]: [f32; 2], step: f32) -> ControlFlow<()> {
        self.speed += step * (4.0 * (right - left) - 0.5 * self.speed);
        self.position += step * self.speed;
        ControlFlow::Continue(())
    }
}
