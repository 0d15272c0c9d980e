//! What the video library compiles too. It may use only the error type and its macros.

pub(crate) mod from_c;
pub(crate) mod property;
pub(crate) mod report;
pub(crate) mod to_c;
