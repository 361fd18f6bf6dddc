//! The library as its users see it.

mod activations;
mod batches;
mod closed_loops;
mod controllers;
mod csv_columns;
mod events;
mod files;
mod inputs_files;
mod kernels;
mod methods;
mod mutations;
mod noise;
mod ns_files;
#[cfg(unix)]
mod output_files;
mod populations;
mod recordings;
mod reference_data;
mod rounding;
mod runs;
mod steep_activations;
mod stiffness;
mod textbook;
mod trigonometry;
mod validation;
