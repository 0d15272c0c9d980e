//! CUDA for GObject languages.
//!
//! Each module imports only from those before it. A `pub` function is part of the C API: see
//! `docs/architecture.md`. None is offered to Rust, since many take an address or a handle on trust.

mod types;

mod sync;

mod driver;

mod ffi;

mod runtime;

mod memory;

mod image;

mod exchange;

mod kernel;

mod compute;

mod graph;

mod interop;

mod collective;

mod exports;

pub mod info;

#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;

// For the generated trampolines.
use collective::*;
use compute::*;
use exchange::*;
use ffi::{Interrupt, NativeOwner, Owner};
use graph::*;
use image::*;
use interop::*;
use kernel::*;
use memory::*;
use runtime::*;
use types::*;

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases: 2000, rng_seed: RngSeed::Fixed(0xC0DA), failure_persistence: None, ..Config::default() }
}
