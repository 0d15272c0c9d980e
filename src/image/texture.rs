use std::sync::Arc;

use super::{Array, Binding, MipmappedArray, ResourceViewDesc, TextureDesc};
use crate::driver::{ImageObject, Shape, Source};
use crate::ffi::{Class, class};
use crate::memory::{Buffer, Layout, Span, Tensor};
use crate::runtime::{ContextRef, InContext, Resource, resource};
use crate::types::{
    AddressMode, ArrayFlags, ArrayFormat, DeviceAttribute, Encoding, ResourceType, Result, Texel, bail, ensure,
};

class! {
    /// An image as a kernel samples it, through a `cudaTextureObject_t` parameter. It keeps the memory.
    #[extends(Resource)]
    pub struct Texture(TextureState);
}

pub(crate) struct TextureState {
    pub(crate) binding: Arc<Binding>,
    kind: ResourceType,
}

impl InContext for TextureState {
    fn context(&self) -> &ContextRef {
        self.binding.context()
    }
}

fn attribute(span: &Span, attribute: DeviceAttribute) -> Result<u64> {
    Ok(span.context().driver.device.attribute(attribute)?.max(1) as u64)
}

impl Texture {
    fn over_array(
        span: &Span,
        source: Source,
        (shape, levels): (Shape, u32),
        desc: Option<&TextureDesc>,
        view: Option<&ResourceViewDesc>,
    ) -> Result<Self> {
        let (view, texel) = view.map(|view| view.resolve(&shape, levels)).transpose()?.unzip();
        let (kind, is_cubemap) = (source.kind(), shape.has(ArrayFlags::CUBEMAP));
        let mut sampling = TextureDesc::resolve(desc, kind, texel.unwrap_or(shape.texel), is_cubemap)?;
        if shape.extent[1] == 0 {
            // The GPU samples a 1D image on the edge of a single row, and would blend the border above it in.
            sampling.address_modes[1] = AddressMode::CLAMP.0;
        }
        // The driver's image may have more levels, as padding.
        let last = view.as_ref().map_or(levels - 1, |view| view.levels[1] - view.levels[0]);
        sampling.level_clamp = sampling.level_clamp.map(|level| level.min(last as f32));
        let binding =
            Binding::new(span, false, |current| ImageObject::texture(current, &source, &sampling, view.as_ref()))?;
        Ok(resource(TextureState { binding, kind }))
    }

    fn over_memory(span: &Span, source: Source, texel: Texel, desc: Option<&TextureDesc>) -> Result<Self> {
        let (address, alignment) = (span.region.address(), attribute(span, DeviceAttribute::TEXTURE_ALIGNMENT)?);
        ensure!(texel.encoding != Encoding::Compressed, NOT_SUPPORTED, "{texel} is compressed, so it needs an Array");
        ensure!(
            address % alignment == 0,
            INVALID_VALUE,
            "the address {address:#x} is not aligned to {alignment} bytes; see Tensor.new_pitched()"
        );
        let (kind, sampling) = (source.kind(), TextureDesc::resolve(desc, source.kind(), texel, false)?);
        let binding = Binding::new(span, false, |current| ImageObject::texture(current, &source, &sampling, None))?;
        Ok(resource(TextureState { binding, kind }))
    }

    fn over_rows(
        span: &Span,
        texel: Texel,
        [width, height, pitch]: [u64; 3],
        desc: Option<&TextureDesc>,
    ) -> Result<Self> {
        use DeviceAttribute as A;
        let limits = [
            ("width", width, A::MAXIMUM_TEXTURE2D_LINEAR_WIDTH),
            ("height", height, A::MAXIMUM_TEXTURE2D_LINEAR_HEIGHT),
            ("pitch", pitch, A::MAXIMUM_TEXTURE2D_LINEAR_PITCH),
        ];
        for (name, length, limit) in limits {
            let most = attribute(span, limit)?;
            ensure!((1..=most).contains(&length), INVALID_VALUE, "the {name} is {length}, and must be 1 to {most}");
        }
        let step = attribute(span, A::TEXTURE_PITCH_ALIGNMENT)?;
        ensure!(
            pitch % step == 0,
            INVALID_VALUE,
            "the pitch is {pitch}, and must be a multiple of {step}; see Tensor.new_pitched()"
        );
        let rows = Layout::of_rows(span.region.size(), &[height, width * texel.size()], &[pitch])?;
        Self::over_memory(
            &span.clone().part(0, rows.end())?,
            Source::pitched(span.region, texel, width, height, pitch),
            texel,
            desc,
        )
    }

    /// Samples an array. With a `view`, it takes the texels for another format, or takes only some layers.
    ///
    /// @array: the image to sample
    /// @desc: how to sample, or `NULL` for what `TextureDesc.new()` gives
    /// @view: another way to take the array, or `NULL`
    /// Calls: cuTexObjectCreate
    pub fn new_from_array(array: &Array, desc: Option<&TextureDesc>, view: Option<&ResourceViewDesc>) -> Result<Self> {
        let state = array.state()?;
        Self::over_array(&state.span, Source::array(state.whole()?), (state.array.shape, 1), desc, view)
    }

    /// Samples the levels of a mipmapped array, which always takes normalized coordinates.
    ///
    /// @array: the image to sample
    /// @desc: how to sample, or `NULL` for what `TextureDesc.new()` gives
    /// @view: another way to take the array, or `NULL`
    /// Calls: cuTexObjectCreate
    pub fn new_from_mipmapped_array(
        array: &MipmappedArray,
        desc: Option<&TextureDesc>,
        view: Option<&ResourceViewDesc>,
    ) -> Result<Self> {
        let state = array.state()?;
        Self::over_array(
            &state.span,
            Source::mipmap(&state.mipmap),
            (state.mipmap.shape, state.mipmap.levels),
            desc,
            view,
        )
    }

    /// Takes all of a buffer as a row of texels, for `tex1Dfetch()`. That has no filtering and no address modes.
    ///
    /// @buffer: the memory to sample
    /// @format: the format of the texels
    /// @channels: the channels in a texel: 1, 2 or 4
    /// @desc: how to sample, or `NULL` for what `TextureDesc.new()` gives
    /// Calls: cuTexObjectCreate
    pub fn new_from_buffer(
        buffer: &Buffer,
        format: ArrayFormat,
        channels: u32,
        desc: Option<&TextureDesc>,
    ) -> Result<Self> {
        let (span, texel) = (buffer.span()?, Texel::new(format, channels)?);
        let (size, most) = (span.region.size(), span.context().driver.enter()?.widest_linear_texture(texel));
        ensure!(size % texel.size() == 0, INVALID_VALUE, "{size} bytes are no whole number of texels of {texel}");
        if texel.encoding != Encoding::Compressed {
            let (count, most) = (size / texel.size(), most?);
            ensure!(
                (1..=most).contains(&count),
                INVALID_VALUE,
                "the buffer has {count} texels, and must have 1 to {most}"
            );
        }
        Self::over_memory(&span, Source::linear(span.region, texel), texel, desc)
    }

    /// Samples `height` rows of `width` texels at the start of a buffer. `pitch` is the step between rows, in bytes.
    ///
    /// @buffer: the memory to sample
    /// @format: the format of the texels
    /// @channels: the channels in a texel: 1, 2 or 4
    /// @width: the texels in a row
    /// @height: how many rows
    /// @pitch: the bytes from one row to the next
    /// @desc: how to sample, or `NULL` for what `TextureDesc.new()` gives
    /// Calls: cuTexObjectCreate
    pub fn new_from_pitched_buffer(
        buffer: &Buffer,
        format: ArrayFormat,
        channels: u32,
        width: u64,
        height: u64,
        pitch: u64,
        desc: Option<&TextureDesc>,
    ) -> Result<Self> {
        Self::over_rows(&buffer.span()?, Texel::new(format, channels)?, [width, height, pitch], desc)
    }

    /// Samples a tensor of shape [height, width] or [height, width, channels], such as `Tensor.new_pitched()` makes.
    ///
    /// @tensor: the rows to sample
    /// @desc: how to sample, or `NULL` for what `TextureDesc.new()` gives
    /// Calls: cuTexObjectCreate
    pub fn new_from_tensor(tensor: &Tensor, desc: Option<&TextureDesc>) -> Result<Self> {
        let tensor = tensor.state()?;
        let Layout { dtype, shape, strides, offset, .. } = &tensor.layout;
        let (height, width, channels) = match shape[..] {
            [height, width] => (height, width, 1),
            [height, width, channels] => (height, width, channels.min(u32::MAX.into()) as u32),
            _ => bail!(INVALID_VALUE, "the shape {shape:?} is neither [height, width] nor [height, width, channels]"),
        };
        let Some(format) = Texel::format_for(*dtype) else { bail!(INVALID_VALUE, "a texture cannot hold {dtype}") };
        let texel = Texel::new(format, channels)?;
        ensure!(tensor.layout.size > 0, INVALID_VALUE, "the shape {shape:?} is empty");
        let Some((pitch, _)) = tensor.layout.pitches([width * texel.size(), height, 1]) else {
            bail!(INVALID_VALUE, "the strides {strides:?} are not those of rows; copy it to a Tensor.new_pitched()")
        };
        let span = tensor.span.clone().part(*offset, tensor.span.region.size() - offset)?;
        // A single row has no pitch of its own.
        let step = if height == 1 { attribute(&span, DeviceAttribute::TEXTURE_PITCH_ALIGNMENT)? } else { 1 };
        Self::over_rows(&span, texel, [width, height, pitch.next_multiple_of(step)], desc)
    }

    /// The raw `CUtexObject`. Nothing keeps the texture for a kernel that gets this within a struct.
    ///
    /// Returns: the raw `CUtexObject`
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.binding.handle())
    }

    /// What kind of memory it samples. Once it is closed, `ARRAY`.
    ///
    /// Returns: what kind of memory it samples
    pub fn get_resource_type(&self) -> ResourceType {
        self.peek(|state| state.kind)
    }
}
