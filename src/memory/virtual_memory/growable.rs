//! A buffer that grows in place, by mapping more memory behind its end.

use std::sync::Arc;

use glib::prelude::ObjectExt;

use super::growth::Growth;
use super::physical::granularity;
use super::reservation::reserve;
use crate::ffi::Class;
use crate::memory::storage::span::Span;
use crate::memory::views::buffer::Buffer;
use crate::runtime::{Context, InContext};
use crate::types::{MemAllocationGranularityFlags, Result, error};

impl Buffer {
    /// Allocates `size` bytes, not cleared, that `grow()` can extend to `max_size` without moving them.
    ///
    /// Only addresses are set aside for the rest, so `max_size` can be generous. Only `context` can use the buffer.
    ///
    /// @context: the context that the new object belongs to
    /// @size: how many bytes
    /// @max_size: the most bytes that it can ever have
    /// Calls: cuMemAddressReserve, cuMemCreate, cuMemMap, cuMemSetAccess
    pub fn new_growable(context: &Context, size: u64, max_size: u64) -> Result<Self> {
        let context = context.state()?;
        let unit = granularity(&context, MemAllocationGranularityFlags::RECOMMENDED)?;
        let reserved = max_size.checked_next_multiple_of(unit);
        let reserved = reserved.ok_or_else(|| error!(OUT_OF_MEMORY, "there are no {max_size} bytes of addresses"))?;
        let addresses = reserve(&context, reserved, 0)?;
        let (region, growth) = (addresses.region().part(0, max_size)?, Growth::new(addresses, unit, max_size));
        growth.grow(&context, size)?;
        Ok(Self::origin(Span::private(&context, region, Arc::new(growth), size)))
    }

    /// Makes a buffer from `new_growable()` at least `size` bytes long. Its address and its bytes stay.
    ///
    /// Queued work is not disturbed, and views that were made earlier keep their size.
    ///
    /// @size: the least size that it is to have, in bytes
    /// Calls: cuMemCreate, cuMemMap, cuMemSetAccess
    pub fn grow(&self, size: u64) -> Result<()> {
        let state = self.state()?;
        state.context().driver.check_usable()?;
        let growth = state.growth();
        let growth =
            growth.ok_or_else(|| error!(INVALID_VALUE, "only a buffer that new_growable() returned can grow"))?;
        if growth.grow(state.context(), size)? {
            state.span.set_owned(size);
            self.notify("size");
        }
        Ok(())
    }
}
