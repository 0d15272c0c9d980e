//! Loads libcuda and NVRTC, and wraps what we use of them in safe functions and owning types.

mod context;
mod device;
mod event;
mod fork;
mod launch;
mod library;
mod memory;
mod module;
mod nvrtc;
mod nvrtc_search;
mod status;
mod stream;
mod table;

pub(crate) use context::{Context, Current};
pub(crate) use device::Device;
pub(crate) use event::Event;
pub(crate) use fork::{check_not_forked, is_forked};
pub(crate) use launch::{Argument, Geometry, INLINE_ARGUMENTS};
pub(crate) use library::driver_version;
pub(crate) use memory::{DeviceBlock, Pool, PoolBlock, Region, Slab};
pub(crate) use module::{Function, Module};
pub(crate) use nvrtc::{Compiled, Nvrtc, Unit};
pub(crate) use nvrtc_search::{Installation, add_search_path, is_cuda_include_folder};
pub(crate) use stream::Stream;
