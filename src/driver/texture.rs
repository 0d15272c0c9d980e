//! Texture and surface objects.

use std::ptr::null;

use cudarc::driver::sys::{CUDA_RESOURCE_DESC, CUDA_RESOURCE_VIEW_DESC, CUDA_TEXTURE_DESC};

use super::context::Discarded;
use super::{Array, Context, Current, Mipmap, Region};
use crate::types::{ResourceType, Result, Texel};

/// `CUDA_RESOURCE_DESC`, with its union spelled out as the widest member.
#[repr(C)]
#[derive(Default)]
pub(crate) struct Source {
    kind: i32,
    handle_or_address: u64,
    format: i32,
    channels: u32,
    /// The size of linear memory, or the width, the height and the pitch of pitched memory.
    sizes: [u64; 3],
    rest: [u64; 12],
}

/// `CUDA_TEXTURE_DESC`, with open enums.
#[repr(C)]
#[derive(Clone, Default)]
pub(crate) struct Sampling {
    pub(crate) address_modes: [i32; 3],
    pub(crate) filter_mode: i32,
    pub(crate) flags: u32,
    pub(crate) max_anisotropy: u32,
    pub(crate) mipmap_filter_mode: i32,
    pub(crate) level_bias: f32,
    pub(crate) level_clamp: [f32; 2],
    /// The bits of what a kernel reads there.
    pub(crate) border: [u32; 4],
    pub(crate) reserved: [i32; 12],
}

/// `CUDA_RESOURCE_VIEW_DESC`, with an open enum.
#[repr(C)]
pub(crate) struct View {
    pub(crate) format: i32,
    pub(crate) extent: [u64; 3],
    /// The first and the last.
    pub(crate) levels: [u32; 2],
    pub(crate) layers: [u32; 2],
    pub(crate) reserved: [u32; 16],
}

const _: () = {
    assert!(size_of::<Source>() == size_of::<CUDA_RESOURCE_DESC>());
    assert!(size_of::<Sampling>() == size_of::<CUDA_TEXTURE_DESC>());
    assert!(size_of::<View>() == size_of::<CUDA_RESOURCE_VIEW_DESC>());
};

impl Source {
    pub(crate) fn array(array: &Array) -> Self {
        Self { kind: ResourceType::ARRAY.0, handle_or_address: array.handle(), ..Self::default() }
    }

    pub(crate) fn mipmap(mipmap: &Mipmap) -> Self {
        Self { kind: ResourceType::MIPMAPPED_ARRAY.0, handle_or_address: mipmap.handle(), ..Self::default() }
    }

    pub(crate) fn linear(region: Region, texel: Texel) -> Self {
        let (kind, format, channels) = (ResourceType::LINEAR.0, texel.format.0, texel.channels);
        Self { kind, handle_or_address: region.address, format, channels, sizes: [region.size, 0, 0], rest: [0; _] }
    }

    /// The rows lie within the region.
    pub(crate) fn pitched(region: Region, texel: Texel, width: u64, height: u64, pitch: u64) -> Self {
        Self { kind: ResourceType::PITCH2D.0, sizes: [width, height, pitch], ..Self::linear(region, texel) }
    }

    pub(crate) fn kind(&self) -> ResourceType {
        ResourceType(self.kind)
    }
}

/// What a kernel is given for a texture or a surface.
pub(crate) struct ImageObject {
    context: &'static Context,
    pub(crate) handle: u64,
    discard: fn(u64) -> Discarded,
}

impl ImageObject {
    pub(crate) fn texture(
        current: &Current,
        source: &Source,
        sampling: &Sampling,
        view: Option<&View>,
    ) -> Result<Self> {
        current.destroy_discarded();
        let (source, sampling) = ((&raw const *source).cast(), (&raw const *sampling).cast());
        let (mut handle, view) = (0, view.map_or(null(), |view| (&raw const *view).cast()));
        // SAFETY: the three have the driver's layouts, the source is alive, and the call writes one handle.
        current.check(unsafe { current.cuda.cuTexObjectCreate(&mut handle, source, sampling, view) })?;
        Ok(Self { context: current.context, handle, discard: Discarded::Texture })
    }

    pub(crate) fn surface(current: &Current, array: &Array) -> Result<Self> {
        current.destroy_discarded();
        let (mut handle, source) = (0, Source::array(array));
        // SAFETY: the source has the driver's layout and is alive, and the call writes one handle.
        current.check(unsafe { current.cuda.cuSurfObjectCreate(&mut handle, (&raw const source).cast()) })?;
        Ok(Self { context: current.context, handle, discard: Discarded::Surface })
    }
}

impl Drop for ImageObject {
    fn drop(&mut self) {
        self.context.discard((self.discard)(self.handle));
    }
}

impl Current {
    pub(crate) fn widest_linear_texture(&self, Texel { format, channels, .. }: Texel) -> Result<u64> {
        let (mut width, device) = (0, self.context.device.0);
        // SAFETY: writes one size.
        self.check(unsafe { self.cuda.cuDeviceGetTexture1DLinearMaxWidth(&mut width, format.0, channels, device) })?;
        Ok(width as u64)
    }
}
