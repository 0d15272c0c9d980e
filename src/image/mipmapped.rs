use std::sync::Arc;

use super::shape::{check_levels, explain_limits, own_shape};
use super::{Array, Extent};
use crate::driver::{Mipmap, OwnedMipmap};
use crate::ffi::{Class, class};
use crate::memory::{AllocationRequest, Span, reusing};
use crate::runtime::{Context, ContextRef, InContext, Resource, resource};
use crate::types::{ArrayFormat, Result, Texel};

class! {
    /// An image at several levels of detail. Each is half the size of the one before, rounded down.
    #[extends(Resource)]
    pub struct MipmappedArray(MipmapState);
}

pub(crate) struct MipmapState {
    pub(super) mipmap: Mipmap,
    pub(super) span: Span,
}

impl InContext for MipmapState {
    fn context(&self) -> &ContextRef {
        self.span.context()
    }
}

impl MipmappedArray {
    pub(crate) fn of(mipmap: Mipmap, span: Span) -> Self {
        resource(MipmapState { mipmap, span })
    }

    /// Allocates `num_levels` levels, not cleared. The first is as `Array.new()` would make it.
    ///
    /// @context: the context that the new object belongs to
    /// @format: the format of the texels
    /// @channels: the channels in a texel: 1, 2 or 4
    /// @extent: the size in texels, with 0 for an axis that the image lacks
    /// @flags: a combination of `ArrayFlags`
    /// @num_levels: how many levels of detail
    /// Calls: cuMipmappedArrayCreate
    pub fn new(
        context: &Context,
        format: ArrayFormat,
        channels: u32,
        extent: &Extent,
        flags: u32,
        num_levels: u32,
    ) -> Result<Self> {
        let (context, shape) = (context.state()?, own_shape(Texel::new(format, channels)?, extent, flags)?);
        check_levels(&shape, num_levels)?;
        // The smaller levels of a 2D image add a third.
        let size = shape.size().saturating_add(shape.size() / 3);
        let fits = |closed: &OwnedMipmap| closed.1.shape == shape && closed.1.levels == num_levels;
        let owned = reusing(&context, AllocationRequest::Device(shape.size()), fits, |it| {
            OwnedMipmap::new(it, shape, num_levels)
        })
        .map_err(|failure| explain_limits(&failure, context.driver.device, &shape, true).unwrap_or(failure))?;
        Ok(Self::of(owned.1, Span::opaque(&context, Arc::new(context.stalling(owned, size)), size)))
    }

    /// @level: the level of detail, where 0 is the largest
    /// Returns: a view of one level, counted from 0, which keeps all of them
    /// Calls: cuMipmappedArrayGetLevel
    pub fn get_level(&self, level: u32) -> Result<Array> {
        let state = self.state()?;
        let current = state.context().driver.enter()?;
        state.span.check_access(state.context(), false)?;
        Ok(Array::of(state.mipmap.level(&current, level)?, state.span.clone()))
    }

    /// Returns: the number of levels
    pub fn get_num_levels(&self) -> u32 {
        self.peek(|state| state.mipmap.levels)
    }

    /// Returns: the raw `CUmipmappedArray`
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.mipmap.handle())
    }

    /// The format of the texels. Once it is closed, `MAX`.
    ///
    /// Returns: the format of the texels
    pub fn get_format(&self) -> ArrayFormat {
        self.peek(|state| Some(state.mipmap.shape.texel.format)).unwrap_or(ArrayFormat::MAX)
    }

    /// Returns: the number of channels in a texel
    pub fn get_channels(&self) -> u32 {
        self.peek(|state| state.mipmap.shape.texel.channels)
    }

    /// Returns: the size of the first level, in texels
    pub fn get_extent(&self) -> Option<Extent> {
        self.peek(|state| Some(Extent { lengths: state.mipmap.shape.extent }))
    }

    /// Returns: its `ArrayFlags`
    pub fn get_flags(&self) -> u32 {
        self.peek(|state| state.mipmap.shape.flags)
    }
}
