//! Differential evolution: the classic strategies and L-SHADE.

mod classic;
mod mutation;
mod population;
mod shade;
mod trial;

pub(crate) use classic::Classic;
pub(crate) use population::Population;
pub(crate) use shade::Shade;
