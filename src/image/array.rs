use std::sync::Arc;

use super::Extent;
use super::shape::{explain_limits, own_shape};
use crate::driver::{self, OwnedArray, Shape};
use crate::ffi::{Class, Owner, class};
use crate::memory::{AllocationRequest, Span, reusing};
use crate::runtime::{Context, ContextRef, InContext, Resource, resource};
use crate::types::{ArrayFormat, DataType, Result, Texel, ensure};

class! {
    /// An image in the GPU's own order. It has no address: a kernel uses it through a `Texture` or a `Surface`.
    #[extends(Resource)]
    pub struct Array(ArrayState);
}

pub(crate) struct ArrayState {
    pub(super) array: driver::Array,
    pub(super) span: Span,
    is_slice: bool,
}

impl InContext for ArrayState {
    fn context(&self) -> &ContextRef {
        self.span.context()
    }
}

impl ArrayState {
    /// For a texture or a surface.
    pub(super) fn whole(&self) -> Result<&driver::Array> {
        ensure!(!self.is_slice, INVALID_VALUE, "the array is a slice, which is only for copies");
        Ok(&self.array)
    }

    /// Without the axis of channels.
    pub(super) fn axes(&self) -> Vec<u64> {
        let Shape { extent: [width, height, depth], texel, .. } = self.array.shape;
        let axes = [depth, height.div_ceil(texel.edge()), width.div_ceil(texel.edge())];
        axes.into_iter().filter(|length| *length > 0).collect()
    }

    pub(super) fn tensor_shape(&self) -> Vec<u64> {
        let elements = Some(self.array.shape.texel.elements).filter(|count| *count > 1);
        self.axes().into_iter().chain(elements).collect()
    }
}

impl Array {
    pub(crate) fn of(array: driver::Array, span: Span) -> Self {
        resource(ArrayState { array, span, is_slice: false })
    }

    /// Allocates an image, not cleared, of texels with 1, 2 or 4 `channels`. `flags` are `ArrayFlags`.
    ///
    /// Mind that the formats `INT8` and `INT16` are unsigned.
    ///
    /// @context: the context that the new object belongs to
    /// @format: the format of the texels
    /// @channels: the channels in a texel: 1, 2 or 4
    /// @extent: the size in texels, with 0 for an axis that the image lacks
    /// @flags: a combination of `ArrayFlags`
    /// Calls: cuArray3DCreate
    pub fn new(context: &Context, format: ArrayFormat, channels: u32, extent: &Extent, flags: u32) -> Result<Self> {
        let (context, shape) = (context.state()?, own_shape(Texel::new(format, channels)?, extent, flags)?);
        let fits = |closed: &OwnedArray| closed.1.shape == shape;
        let owned =
            reusing(&context, AllocationRequest::Device(shape.size()), fits, |current| OwnedArray::new(current, shape))
                .map_err(|failure| explain_limits(&failure, context.driver.device, &shape, false).unwrap_or(failure))?;
        Ok(Self::of(owned.1, Span::opaque(&context, Arc::new(context.stalling(owned, shape.size())), shape.size())))
    }

    /// Borrows a `CUarray` of `context`, and never destroys it.
    ///
    /// The handle must stay valid until `release` is called: when its last view is gone and the work on it is done.
    ///
    /// @context: the context that the new object belongs to
    /// @handle: the `CUarray`
    /// @release: called once the library no longer needs what it borrows
    /// Calls: cuArray3DGetDescriptor
    pub fn new_wrapped(context: &Context, handle: u64, release: Owner) -> Result<Self> {
        let context = context.state()?;
        context.tracker.collect(None);
        let array = driver::Array::describe(&context.driver.enter()?, handle)?;
        Ok(Self::of(array, Span::opaque(&context, Arc::new(release), 0)))
    }

    /// A view, for copies, of the box that starts at the texel `x`, `y`, `z`.
    ///
    /// A height or a depth of 0 takes one row or slice and leaves that axis out, as for one face of a cube map.
    ///
    /// @x: the first column
    /// @y: the first row
    /// @z: the first slice or layer
    /// @extent: the size of the box
    /// Returns: a view, for copies, of the box that starts at the texel `x`, `y`, `z`
    pub fn slice(&self, x: u64, y: u64, z: u64, extent: &Extent) -> Result<Self> {
        let (state, mut origin) = (self.state()?, [x, y, z]);
        let Shape { extent: whole, texel, .. } = state.array.shape;
        ensure!(extent.lengths[0] > 0, INVALID_VALUE, "a slice has a width of at least 1");
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let (start, length, all) = (origin[axis], extent.lengths[axis].max(1), whole[axis].max(1));
            ensure!(
                start <= all && length <= all - start,
                INVALID_VALUE,
                "{length} texels from {name} = {start} do not fit in the array, which has {all}"
            );
            let edge = if axis < 2 { texel.edge() } else { 1 };
            ensure!(
                start % edge == 0 && (length % edge == 0 || start + length == all),
                INVALID_VALUE,
                "{length} texels from {name} = {start} cut through the 4 × 4 blocks of {texel}"
            );
            origin[axis] += state.array.origin[axis];
        }
        let mut array = state.array;
        (array.origin, array.shape.extent) = (origin, extent.lengths);
        Ok(resource(ArrayState { array, span: state.span.clone(), is_slice: true }))
    }

    /// The raw `CUarray`. A slice has that of the whole.
    ///
    /// Returns: the raw `CUarray`
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.array.handle())
    }

    /// The format of the texels. Once it is closed, `MAX`.
    ///
    /// Returns: the format of the texels
    pub fn get_format(&self) -> ArrayFormat {
        self.peek(|state| Some(state.array.shape.texel.format)).unwrap_or(ArrayFormat::MAX)
    }

    /// Returns: the number of channels in a texel
    pub fn get_channels(&self) -> u32 {
        self.peek(|state| state.array.shape.texel.channels)
    }

    /// Returns: the size in texels
    pub fn get_extent(&self) -> Option<Extent> {
        self.peek(|state| Some(Extent { lengths: state.array.shape.extent }))
    }

    /// Returns: its `ArrayFlags`
    pub fn get_flags(&self) -> u32 {
        self.peek(|state| state.array.shape.flags)
    }

    /// Returns: the size of all the texels together, packed, in bytes
    pub fn get_size(&self) -> u64 {
        self.peek(|state| state.array.shape.size())
    }

    /// Returns: the element type of a tensor that it can be copied to
    pub fn get_dtype(&self) -> DataType {
        self.peek(|state| Some(state.array.shape.texel.dtype)).unwrap_or(DataType::BOOL)
    }

    /// The shape of such a tensor: depth, height, width and channels, less any that it lacks or a single channel.
    ///
    /// For a compressed format it counts blocks, and ends with their bytes.
    ///
    /// Returns: the shape of such a tensor: depth, height, width and channels, less any that it lacks or a single
    ///   channel
    pub fn get_shape(&self) -> Vec<u64> {
        self.peek(ArrayState::tensor_shape)
    }

    /// Returns: whether writing to it is refused
    pub fn is_read_only(&self) -> bool {
        self.peek(|state| state.span.is_read_only())
    }
}
