//! Finite systems against naive algorithms, and suffix partitions against simulation.

mod suffixes;
mod systems;
