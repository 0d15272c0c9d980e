//! From source to a launch: compiling, caching, signatures, modules, and checked arguments.

mod compiling;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod fuzzing;
mod launching;
mod loading;
mod signature;

pub(crate) use compiling::linking::LINKER;
pub use compiling::program::Program;
pub use compiling::toolchain::*;
pub use launching::aggregate::Aggregate;
pub(crate) use launching::argument::{float_bits, whole_as_float};
pub use launching::bound::Launch;
pub(crate) use launching::bounds::{Explain, Reporter};
pub use launching::config::LaunchConfig;
pub(crate) use launching::plan::{CapturedLaunch, Plan};
pub(crate) use launching::refusal::describe;
pub(crate) use loading::builtin::{Builtin, Source, Words};
pub(crate) use loading::code::when_streams_are_done;
pub use loading::function::Kernel;
pub use loading::module::Module;
