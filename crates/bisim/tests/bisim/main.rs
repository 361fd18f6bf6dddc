//! The crate's tests, in one program: each program compiles the simulator anew.

mod cases;
mod certificates;
mod checker;
mod compare;
mod compare_reference;
mod finite;
mod function;
mod input_ranges;
mod interpreters;
mod poly;
mod random;
mod sdp;
mod sdp_files;
mod sdp_planted;
mod sdp_reference;
mod sdp_shapes;
mod sos;
mod sos_forced_zeros;
mod sos_proofs;
mod soundness;
mod triviality;
