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
pub use launching::bound::Launch;
pub use launching::config::LaunchConfig;
pub(crate) use launching::plan::{CapturedLaunch, Plan};
pub use loading::function::Kernel;
pub use loading::module::Module;
