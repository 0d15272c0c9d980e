//! Checked arguments, and the launch.

pub(super) mod aggregate;
pub(super) mod argument;
pub(super) mod bound;
pub(super) mod bounds;
pub(super) mod config;
mod flat;
mod launch;
mod packed_launch;
mod packing;
pub(super) mod plan;
mod records;
pub(super) mod refusal;
mod views;
