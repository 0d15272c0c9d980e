//! Checked arguments, and the launch.

pub(super) mod argument;
pub(super) mod bound;
pub(super) mod config;
pub(super) mod foreign;
pub(super) mod launch;
pub(super) mod plan;
