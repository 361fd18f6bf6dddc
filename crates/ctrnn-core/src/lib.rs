//! Fast simulation of continuous-time recurrent neural networks.
//!
//! ```
//! use ctrnn_core::{Network, Simulation};
//!
//! let oscillator = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build()?;
//! let end = Simulation::new(100.0).run(&oscillator)?;
//! println!("{}", end.output);
//! # Ok::<(), ctrnn_core::Error>(())
//! ```
//!
//! | feature | gives | default |
//! |---|---|---|
//! | none | [`FixedNetwork`], [`Controller`], [`FixedStepper`] and [`System`], with no `std` and no heap | |
//! | `std` | `Network`, `Simulation`, `Stepper`, `RandomNetworks` and the SIMD kernels | on |
//! | `files` | the `files` module: JSON, `.ns` and CSV | on |
//! | `threads` | populations across threads | on |
//! | `interval` | the `interval` module: arithmetic with outward rounding | |
//! | `analysis` | the `analysis` module: equilibria, bifurcations, cycles and chaos | |

#![cfg_attr(not(feature = "std"), no_std)]

mod activation;
mod body;
mod controller;
mod error;
mod fixed;
mod real;
mod runge_kutta;
mod sigmoid;
mod steep_region;
mod system;
mod trigonometry;

#[cfg(feature = "analysis")]
pub mod analysis;
#[cfg(feature = "std")]
mod deadline;
#[cfg(feature = "files")]
pub mod files;
#[cfg(feature = "std")]
mod integrate;
#[cfg(feature = "interval")]
pub mod interval;
#[cfg(feature = "std")]
mod kernel;
#[cfg(feature = "std")]
mod method;
#[cfg(feature = "std")]
mod network;
#[cfg(feature = "std")]
mod recording;
#[cfg(feature = "std")]
mod simulation;
#[cfg(feature = "std")]
mod threads;

pub use activation::Activation;
pub use body::{Body, LaneBody};
#[doc(hidden)]
pub use controller::CARRY_RATIO;
#[cfg(feature = "std")]
#[doc(hidden)]
pub use controller::dynamic::DynamicController;
pub use controller::{Controller, ControllerMethod, DEFAULT_SUBSTEPS, Fault, Programmable};
pub use error::{Error, Place, counted};
pub use fixed::{FixedNetwork, FixedStepper};
pub use real::{Real, Scalar};
pub use sigmoid::sigmoid;
pub use steep_region::SteepRegion;
pub use system::System;
#[cfg(feature = "std")]
pub use {
    deadline::Deadline,
    integrate::{Dynamics, Effort, Model},
    kernel::InstructionSet,
    method::{ButcherTableau, Derivative, Method, Scheme, Step},
    ndarray,
    network::{
        Conjugate, MAX_NEURONS, Network, NetworkBuilder, Parameter, RandomNetworks, Weights,
    },
    recording::{Recording, Signal},
    simulation::{
        Batch, Crossing, Episode, Episodes, Event, Inputs, Measurement, Outcome, Sample,
        Simulation, Snapshot, Solution, Stepper, Stop, Trajectory, WorkPrecision,
    },
};
