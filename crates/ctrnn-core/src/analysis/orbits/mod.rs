//! What orbits tend to when it is not an equilibrium: cycles and chaos.

mod cycles;
mod flow;
mod lyapunov;
mod shooting;

pub use cycles::{Cycle, Cycles};
pub(super) use flow::Flow;
pub use lyapunov::Lyapunov;
