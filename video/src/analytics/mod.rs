//! From frames to a model's input, and from its results back to the frames.

mod drawing;
mod geometry;
mod kernels;
mod metadata;
mod pixels;
mod preprocessor;
mod settings;
mod suppression;
mod tensors;

pub use drawing::{draw_boxes, draw_masks};
pub use preprocessor::Preprocessor;
pub use settings::{Fit, Interpolation, Layout};
pub use suppression::non_max_suppression;
