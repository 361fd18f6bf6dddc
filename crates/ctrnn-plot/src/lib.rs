//! SVG plots of networks' runs, of their analyses and of the distances between them.
//!
//! ```
//! use ctrnn_core::{Network, Simulation};
//!
//! let oscillator = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build()?;
//! let trajectory = Simulation::new(100.0).trajectory(&oscillator)?;
//! let svg = ctrnn_plot::trajectory(&trajectory).title("Oscillator").to_svg()?;
//! assert!(svg.contains("neuron 1"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod axis;
mod bifurcation;
mod curve;
mod distance;
mod figure;
mod level_sets;
mod portrait;
mod render;
mod surface;
mod trajectory;
mod work_precision;

pub use bifurcation::bifurcation_diagram;
pub use curve::{Curve, Marker};
pub use distance::distance;
pub use figure::{Error, Figure, Panel};
pub use level_sets::level_sets;
pub use portrait::phase_portrait;
pub use surface::stability_surface;
pub use trajectory::{Recorder, trajectory};
pub use work_precision::work_precision;
