//! Plain types that every layer shares.

mod data_type;
mod digest;
mod enums;
mod error;
mod range;
mod texel;

pub(crate) use digest::digest;
pub use enums::*;
pub use error::{Error, Result};
pub(crate) use error::{PrefixError, bail, ensure, error};
pub(crate) use range::check_range;
pub(crate) use texel::{Encoding, Texel};
