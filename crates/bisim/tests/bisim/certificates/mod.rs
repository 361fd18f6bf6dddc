//! Certificates, honest and otherwise, and the chains that they can be about.

mod chains;
mod files;
mod mutations;
mod reference;
mod tubes;
