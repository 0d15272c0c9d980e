use std::sync::Arc;

use super::mapped::{Mapped, grant};
use crate::ffi::{Class, class};
use crate::memory::storage::span::Span;
use crate::memory::views::buffer::Buffer;
use crate::runtime::{ContextRef, Device, InContext, Resource};
use crate::types::{MemAccessFlags, Result};

class! {
    /// Physical memory at an address. Each device has its own access to it.
    #[extends(Resource)]
    pub struct Mapping(MappingState);
}

pub(crate) struct MappingState {
    mapped: Arc<Mapped>,
    span: Span,
}

impl InContext for MappingState {
    fn context(&self) -> &ContextRef {
        self.span.context()
    }
}

impl MappingState {
    pub(in crate::memory) fn new(context: &ContextRef, mapped: Arc<Mapped>) -> Self {
        let span = Mapped::span(context, mapped.mapping.region(), vec![mapped.clone()]);
        span.set_owned(span.region.size());
        Self { span, mapped }
    }
}

impl Mapping {
    /// Returns: a new view of all the memory, which keeps it mapped
    pub fn get_buffer(&self) -> Result<Buffer> {
        Ok(Buffer::view(self.state()?.span.clone()))
    }

    /// Returns: the first address
    pub fn get_address(&self) -> u64 {
        self.peek(|state| state.span.region.address())
    }

    /// Returns: the size in bytes
    pub fn get_size(&self) -> u64 {
        self.peek(|state| state.span.region.size())
    }

    /// @device: the GPU whose access it is
    /// Returns: what `device` may do with the memory
    pub fn get_access(&self, device: &Device) -> Result<MemAccessFlags> {
        Ok(self.state()?.mapped.grants.get(device.state()?.device))
    }

    /// Sets what `device` may do, also through buffers made earlier. Taking access away first waits for its work.
    ///
    /// @device: the GPU whose access it is
    /// @access: what the device may do with the memory
    /// Calls: cuMemSetAccess
    pub fn set_access(&self, device: &Device, access: MemAccessFlags) -> Result<()> {
        let state = self.state()?;
        state.context().driver.check_usable()?;
        grant(state.context(), &state.mapped.mapping, &state.mapped.grants, device.state()?.device, access)
    }
}
