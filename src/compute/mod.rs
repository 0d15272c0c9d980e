//! Computing without a kernel of the user's: formulas, reductions, sorts, matrix products and Fourier transforms.
//!
//! The kernels are in `cuda`. Each is compiled on first use, behind a few lines that give its types and its layout.

mod array;
mod code;
mod expression;
mod fft;
mod filling;
mod formula;
mod gathering;
mod histogram;
mod map;
mod matmul;
mod operands;
mod printing;
mod reduce;
mod reductions;
mod scan;
mod sort;

pub use expression::Expression;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) use formula::fuzz;
