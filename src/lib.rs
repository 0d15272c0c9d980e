//! CUDA for GObject languages.
//!
//! Each module imports only from those before it. A `pub` function is part of the C API: see
//! `docs/architecture.md`.

mod types;

mod sync;

mod driver;

mod ffi;

mod runtime;

mod memory;

mod image;

mod exchange;

mod kernel;

mod graph;

mod interop;

mod collective;

mod exports;

#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;

pub use collective::*;
pub use exchange::*;
pub use ffi::{Interrupt, NativeOwner, Owner, Task};
pub use graph::*;
pub use image::*;
pub use interop::*;
pub use kernel::*;
pub use memory::*;
pub use runtime::*;
pub use types::*;

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases: 2000, rng_seed: RngSeed::Fixed(0xC0DA), failure_persistence: None, ..Config::default() }
}
