//! Networks against their interpreters.

mod cases;
mod checker;
mod simulate;
mod soundness;
mod tightness;
