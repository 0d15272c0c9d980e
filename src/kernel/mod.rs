//! From source to a launch: compiling, caching, signatures, modules, and checked arguments.

mod argument;
mod bound;
mod cache;
mod code;
mod compile_async;
mod compiler;
mod config;
mod declarations;
mod foreign;
mod function;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod fuzzing;
mod image;
mod includes;
mod launch;
mod listing;
mod module;
mod names;
mod parameter;
mod plan;
mod probe;
mod program;
mod source;
mod toolchain;

pub use bound::Launch;
pub use config::LaunchConfig;
pub use function::Kernel;
pub use module::Module;
pub(crate) use plan::{CapturedLaunch, Plan};
pub use program::Program;
pub use toolchain::*;
