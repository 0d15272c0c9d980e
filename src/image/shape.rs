//! The rules for an image's extent, flags and levels. The driver says little of which one was broken, or lets it pass.

use super::Extent;
use crate::driver::{Device, Shape};
use crate::types::{ArrayFlags, DeviceAttribute, Encoding, Error, ErrorCode, Result, Texel, ensure, error};

pub(crate) fn checked_shape(texel: Texel, extent: &Extent, flags: u32) -> Result<Shape> {
    use ArrayFlags as F;
    let (shape, [width, height, depth]) = (Shape { extent: extent.lengths, texel, flags }, extent.lengths);
    let known = F::LAYERED.0 | F::SURFACE_LOAD_STORE.0 | F::CUBEMAP.0 | F::TEXTURE_GATHER.0 | F::COLOR_ATTACHMENT.0;
    ensure!(flags & !known as u32 == 0, INVALID_VALUE, "flags is {flags}, which is no combination of ArrayFlags");
    let (layered, cubemap) = (shape.has(F::LAYERED), shape.has(F::CUBEMAP));
    let rules = [
        (width > 0, "an image has a width of at least 1"),
        // The driver would cut the high bits off.
        (width | height | depth <= i32::MAX as u64, "no GPU has an image that large"),
        (height > 0 || depth == 0 || layered, "only a LAYERED image has a depth without a height"),
        (!layered || depth > 0, "a LAYERED image has its number of layers as its depth"),
        (!cubemap || width == height, "the faces of a CUBEMAP are square"),
        (!cubemap || layered || depth == 6, "a CUBEMAP has a depth of 6"),
        (!cubemap || depth % 6 == 0, "a LAYERED CUBEMAP has a multiple of 6 as its depth"),
        (!shape.has(F::TEXTURE_GATHER) || height > 0 && depth == 0, "TEXTURE_GATHER is for 2D images alone"),
        (texel.encoding != Encoding::Compressed || height > 0, "a compressed image has a height"),
    ];
    if let Some((_, rule)) = rules.iter().find(|(holds, _)| !holds) {
        return Err(error!(INVALID_VALUE, "the extent is {width} × {height} × {depth}, and {rule}"));
    }
    ensure!(
        texel.encoding != Encoding::Compressed || !shape.has(F::SURFACE_LOAD_STORE),
        NOT_SUPPORTED,
        "{texel} is compressed, so it cannot be a surface"
    );
    Ok(shape)
}

/// For an image that CUDA allocates.
pub(super) fn own_shape(texel: Texel, extent: &Extent, flags: u32) -> Result<Shape> {
    let shape = checked_shape(texel, extent, flags)?;
    ensure!(
        !shape.has(ArrayFlags::COLOR_ATTACHMENT),
        INVALID_VALUE,
        "COLOR_ATTACHMENT is for an ExternalMemory's images"
    );
    Ok(shape)
}

pub(crate) fn check_levels(shape: &Shape, levels: u32) -> Result<()> {
    let ([width, height, depth], most) = (shape.extent, shape.most_levels());
    ensure!(
        (1..=most).contains(&levels),
        INVALID_VALUE,
        "an image of {width} × {height} × {depth} has 1 to {most} levels, not {levels}"
    );
    Ok(())
}

/// The attributes that limit each axis of such an image.
fn limits(shape: &Shape, is_mipmapped: bool) -> [Option<DeviceAttribute>; 3] {
    use {ArrayFlags as F, DeviceAttribute as A};
    let flat = |width, height| [Some(width), Some(height), None];
    match (shape.extent.map(|length| length > 0), shape.has(F::LAYERED), shape.has(F::CUBEMAP)) {
        (_, false, true) => [Some(A::MAXIMUM_TEXTURECUBEMAP_WIDTH), None, None],
        (_, true, true) => {
            [Some(A::MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH), None, Some(A::MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS)]
        }
        ([_, false, _], true, _) => {
            [Some(A::MAXIMUM_TEXTURE1D_LAYERED_WIDTH), None, Some(A::MAXIMUM_TEXTURE1D_LAYERED_LAYERS)]
        }
        (_, true, _) => [
            A::MAXIMUM_TEXTURE2D_LAYERED_WIDTH,
            A::MAXIMUM_TEXTURE2D_LAYERED_HEIGHT,
            A::MAXIMUM_TEXTURE2D_LAYERED_LAYERS,
        ]
        .map(Some),
        ([.., true], ..) => {
            [A::MAXIMUM_TEXTURE3D_WIDTH, A::MAXIMUM_TEXTURE3D_HEIGHT, A::MAXIMUM_TEXTURE3D_DEPTH].map(Some)
        }
        _ if shape.has(F::TEXTURE_GATHER) => {
            flat(A::MAXIMUM_TEXTURE2D_GATHER_WIDTH, A::MAXIMUM_TEXTURE2D_GATHER_HEIGHT)
        }
        ([_, true, _], ..) if is_mipmapped => {
            flat(A::MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH, A::MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT)
        }
        ([_, true, _], ..) => flat(A::MAXIMUM_TEXTURE2D_WIDTH, A::MAXIMUM_TEXTURE2D_HEIGHT),
        _ if is_mipmapped => [Some(A::MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH), None, None],
        _ if shape.has(F::SURFACE_LOAD_STORE) => [Some(A::MAXIMUM_SURFACE1D_WIDTH), None, None],
        _ => [Some(A::MAXIMUM_TEXTURE1D_WIDTH), None, None],
    }
}

/// If the driver refused the image for its extent, says so. Asking first would refuse some that it takes.
pub(crate) fn explain_limits(failure: &Error, device: Device, shape: &Shape, is_mipmapped: bool) -> Option<Error> {
    let mut axes = limits(shape, is_mipmapped).into_iter().zip(shape.extent).zip(["width", "height", "depth"]);
    axes.find_map(|((limit, length), axis)| {
        let most = device.attribute(limit?).ok()? as u64;
        (failure.code() == ErrorCode::INVALID_VALUE && length > most)
            .then(|| error!(INVALID_VALUE, "the {axis} is {length}, and this GPU allows such an image {most}"))
    })
}
