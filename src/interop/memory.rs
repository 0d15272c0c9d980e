use std::sync::Arc;

use super::ExternalMemoryMipmappedArrayDesc;
use super::handle::import_fd;
use crate::driver;
use crate::ffi::{Class, class};
use crate::image::{MipmappedArray, check_levels, checked_shape, explain_limits};
use crate::memory::{Buffer, Span};
use crate::runtime::{Context, ContextRef, Deferred, InContext, Need, Resource, resource};
use crate::types::{DeviceAttribute, ErrorCode, ExternalMemoryHandleType, Result, ensure, error};

class! {
    /// Memory that Vulkan or another API allocated and exported. Its buffers and images keep it.
    #[extends(Resource)]
    pub struct ExternalMemory(MemoryState);
}

pub(crate) struct MemoryState {
    /// Each image has the inner one, and is destroyed before it.
    memory: Arc<Deferred<Arc<driver::ExternalMemory>>>,
    kind: ExternalMemoryHandleType,
    dedicated: bool,
    whole: Span,
}

impl InContext for MemoryState {
    fn context(&self) -> &ContextRef {
        self.whole.context()
    }
}

impl ExternalMemory {
    /// Imports `size` bytes from a descriptor of the type `OPAQUE_FD` or `DMABUF_FD`. The caller keeps `fd`.
    ///
    /// `size` is that of the whole allocation, and `dedicated` says whether it was made for one image or buffer.
    ///
    /// @context: the context that the new object belongs to
    /// @handle_type: what `fd` was exported as
    /// @fd: the exported file descriptor, which the caller still has to close
    /// @size: the size of the exporter's whole allocation, in bytes
    /// @dedicated: whether it was allocated for one image or buffer
    /// Calls: cuImportExternalMemory, cuExternalMemoryGetMappedBuffer
    pub fn new_from_fd(
        context: &Context,
        handle_type: ExternalMemoryHandleType,
        fd: i32,
        size: u64,
        dedicated: bool,
    ) -> Result<Self> {
        let (context, kind) = (context.state()?, handle_type);
        let descriptors = [ExternalMemoryHandleType::OPAQUE_FD, ExternalMemoryHandleType::DMABUF_FD];
        let memory = import_fd(&context, (kind, descriptors), (fd, &format!("memory of {size} bytes")), |current| {
            driver::ExternalMemory::import(current, kind, fd, size, dedicated)
        })?;
        let memory = Arc::new(context.stalling(Arc::new(memory), size));
        Ok(resource(MemoryState {
            whole: Span::imported(&context, memory.whole, memory.clone()),
            memory,
            kind,
            dedicated,
        }))
    }

    /// @offset: where to start, in bytes
    /// @size: how many bytes
    /// Returns: a view of `size` bytes from `offset`
    pub fn get_buffer(&self, offset: u64, size: u64) -> Result<Buffer> {
        let state = self.state()?;
        state.context().driver.check_usable()?;
        Ok(Buffer::view(state.whole.clone().part(offset, size)?))
    }

    /// Maps an image. The exporter's must have optimal tiling; one with linear tiling is a buffer of rows.
    ///
    /// @desc: where the image lies, and what it is like
    /// Returns: the image, with its levels
    /// Calls: cuExternalMemoryGetMappedMipmappedArray
    pub fn get_mipmapped_array(&self, desc: &ExternalMemoryMipmappedArrayDesc) -> Result<MipmappedArray> {
        let state = self.state()?;
        let (context, device, total) = (state.context(), state.context().driver.device, state.whole.region.size());
        let shape = checked_shape(desc.get_format_desc().texel()?, &desc.get_extent(), desc.get_flags())?;
        let (offset, levels) = (desc.get_offset(), desc.get_num_levels());
        check_levels(&shape, levels)?;
        ensure!(
            state.kind != ExternalMemoryHandleType::DMABUF_FD,
            NOT_SUPPORTED,
            "DMABUF_FD memory holds only buffers"
        );
        let too_large = || {
            let [width, height, depth] = shape.extent;
            error!(
                INVALID_VALUE,
                "an image of {width} × {height} × {depth} texels of {}, with {levels} levels and its padding, \
                 does not fit at offset {offset} in the {total} bytes that were imported",
                shape.texel
            )
        };
        state.whole.region.part(offset, shape.size()).map_err(|_| too_large())?;
        let alignment = device.attribute(DeviceAttribute::TEXTURE_ALIGNMENT)?.max(1) as u64;
        ensure!(
            offset % alignment == 0,
            INVALID_VALUE,
            "the offset is {offset}, and must be a multiple of {alignment}"
        );

        context.tracker.reclaim(Need::Allocation)?;
        let current = context.driver.enter()?;
        let mapped = state.memory.map_mipmap(&current, offset, shape, levels);
        let owned = mapped.map_err(|failure| match failure.code() {
            ErrorCode::INVALID_VALUE => explain_limits(&failure, device, &shape, true).unwrap_or_else(too_large),
            _ => failure,
        })?;
        let (mipmap, keep_alive) = (owned.1, context.stalling((owned, Arc::clone(&**state.memory)), total));
        Ok(MipmappedArray::of(mipmap, state.whole.image_within(offset, shape.size(), Arc::new(keep_alive))?))
    }

    /// Returns: the size that was imported, in bytes
    pub fn get_size(&self) -> u64 {
        self.peek(|state| state.whole.region.size())
    }

    /// The type of handle that it was imported from. Once it is closed, `OPAQUE_FD`.
    ///
    /// Returns: the type of handle that it was imported from
    pub fn get_handle_type(&self) -> ExternalMemoryHandleType {
        self.peek(|state| Some(state.kind)).unwrap_or(ExternalMemoryHandleType::OPAQUE_FD)
    }

    /// Returns: whether it was imported as dedicated
    pub fn is_dedicated(&self) -> bool {
        self.peek(|state| state.dedicated)
    }

    /// Returns: the raw `CUexternalMemory`
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.memory.handle())
    }
}
