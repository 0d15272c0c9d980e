//! GStreamer's frames as CudaGst tensors, and an element that runs a kernel on each frame.
//!
//! Each module imports only from those before it. A `pub` function is part of the C API: see
//! `docs/architecture.md`.

mod lock;
mod types;

mod ffi;

mod layout;

mod failures;

mod context;

mod mapping;

mod lending;

mod blank;

mod frame;

mod element;

mod exports;

pub use context::share_context;
pub use element::register_elements;
pub use frame::Frame;
