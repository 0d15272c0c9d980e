//! Arrays, which hold images in the GPU's own order, and the copies to and from them.

use std::ptr::null_mut;

use cudarc::driver::sys::{CUDA_ARRAY3D_DESCRIPTOR, CUDA_MEMCPY3D, CUarray, CUmemorytype, CUmipmappedArray};

use super::strided::row_copy;
use super::{Context, Current, Region, Stream};
use crate::types::{ArrayFlags, ArrayFormat, Result, Texel, check_range, ensure};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    /// In texels, with 0 for an axis that the array lacks.
    pub(crate) extent: [u64; 3],
    pub(crate) texel: Texel,
    pub(crate) flags: u32,
}

/// `CUDA_ARRAY3D_DESCRIPTOR`, with an open enum.
#[repr(C)]
#[derive(Default)]
pub(super) struct Descriptor {
    extent: [u64; 3],
    format: i32,
    channels: u32,
    flags: u32,
}

const _: () = assert!(size_of::<Descriptor>() == size_of::<CUDA_ARRAY3D_DESCRIPTOR>());

impl Shape {
    pub(crate) fn has(&self, flag: ArrayFlags) -> bool {
        self.flags & flag.0 as u32 != 0
    }

    /// Whether the depth counts layers, which do not shrink from level to level.
    pub(crate) fn has_layers(&self) -> bool {
        self.has(ArrayFlags::LAYERED) || self.has(ArrayFlags::CUBEMAP)
    }

    /// As many as it takes to get down to one texel.
    pub(crate) fn most_levels(&self) -> u32 {
        let [width, height, depth] = self.extent;
        1 + width.max(height).max(if self.has_layers() { 1 } else { depth.max(1) }).ilog2()
    }

    /// The bytes of a row, the rows of a slice, and the slices.
    pub(crate) fn rows(&self) -> [u64; 3] {
        let ([width, height, depth], edge) = (self.extent, self.texel.edge());
        [width.div_ceil(edge) * self.texel.size(), height.max(1).div_ceil(edge), depth.max(1)]
    }

    /// The bytes of all the texels, packed.
    pub(crate) fn size(&self) -> u64 {
        self.rows().into_iter().fold(1, u64::saturating_mul)
    }

    pub(super) fn descriptor(&self) -> Descriptor {
        Descriptor {
            extent: self.extent,
            format: self.texel.format.0,
            channels: self.texel.channels,
            flags: self.flags,
        }
    }
}

/// All or part of an array. It owns nothing.
#[derive(Clone, Copy)]
pub(crate) struct Array {
    pub(super) handle: usize,
    /// In texels. The driver checks a copy against the array's bounds.
    pub(crate) origin: [u64; 3],
    pub(crate) shape: Shape,
}

impl Array {
    /// The C API's caller vouches for a handle that is not ours.
    pub(crate) fn describe(current: &Current, handle: u64) -> Result<Self> {
        ensure!(handle != 0, INVALID_HANDLE, "the handle is 0, which is no array");
        let mut found = Descriptor::default();
        // SAFETY: the handle is an array's, and the call writes one descriptor.
        current.check(unsafe { current.cuda.cuArray3DGetDescriptor_v2((&raw mut found).cast(), handle as CUarray) })?;
        let texel = Texel::new(ArrayFormat(found.format), found.channels)?;
        let shape = Shape { extent: found.extent, texel, flags: found.flags };
        // The driver gives those no depth. It copies only their first face, and a texture over one reads zeros.
        ensure!(
            !shape.has(ArrayFlags::CUBEMAP) || shape.extent[2] != 0,
            NOT_SUPPORTED,
            "the driver gives OpenGL's cube maps only face by face; see GraphicsResource.get_array()"
        );
        Ok(Self { handle: handle as usize, origin: [0; 3], shape })
    }

    pub(crate) fn handle(&self) -> u64 {
        self.handle as u64
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let end = |array: &Self, axis: usize| array.origin[axis] + array.shape.extent[axis].max(1);
        self.handle == other.handle
            && (0..3).all(|axis| self.origin[axis].max(other.origin[axis]) < end(self, axis).min(end(other, axis)))
    }
}

/// An array of ours. Dropping it waits for every stream.
pub(crate) struct OwnedArray(&'static Context, pub(crate) Array);

impl OwnedArray {
    pub(crate) fn new(current: &Current, shape: Shape) -> Result<Self> {
        let (mut handle, descriptor) = (null_mut(), shape.descriptor());
        // SAFETY: reads one descriptor, and writes one handle.
        current.check(unsafe { current.cuda.cuArray3DCreate_v2(&mut handle, (&raw const descriptor).cast()) })?;
        Ok(Self(current.context, Array { handle: handle as usize, origin: [0; 3], shape }))
    }
}

impl Drop for OwnedArray {
    fn drop(&mut self) {
        // SAFETY: the array is ours.
        self.0.release(|cuda| unsafe { cuda.cuArrayDestroy(self.1.handle as CUarray) });
    }
}

/// A mipmapped array, which owns nothing.
#[derive(Clone, Copy)]
pub(crate) struct Mipmap {
    pub(super) handle: usize,
    /// Of the first level.
    pub(crate) shape: Shape,
    pub(crate) levels: u32,
}

impl Mipmap {
    pub(super) fn describe(current: &Current, handle: CUmipmappedArray, levels: u32) -> Result<Self> {
        Ok(Self { handle: handle as usize, shape: level_of(current, handle, 0)?.shape, levels })
    }

    pub(crate) fn handle(&self) -> u64 {
        self.handle as u64
    }

    pub(crate) fn level(&self, current: &Current, level: u32) -> Result<Array> {
        // The driver's image may have more, as padding.
        ensure!(level < self.levels, INVALID_VALUE, "there is no level {level}; the last is {}", self.levels - 1);
        let array = level_of(current, self.handle as CUmipmappedArray, level)?;
        Ok(Array { shape: Shape { flags: self.shape.flags, ..array.shape }, ..array })
    }
}

fn level_of(current: &Current, mipmap: CUmipmappedArray, level: u32) -> Result<Array> {
    let mut handle = null_mut();
    // SAFETY: the mipmapped array is alive and has this level, and the call writes one handle.
    current.check(unsafe { current.cuda.cuMipmappedArrayGetLevel(&mut handle, mipmap, level) })?;
    Array::describe(current, handle as u64)
}

/// A mipmapped array of ours. Dropping it waits for every stream.
pub(crate) struct OwnedMipmap(pub(super) &'static Context, pub(crate) Mipmap);

impl OwnedMipmap {
    pub(crate) fn new(current: &Current, shape: Shape, levels: u32) -> Result<Self> {
        let (mut handle, descriptor) = (null_mut(), shape.descriptor());
        // SAFETY: reads one descriptor, and writes one handle.
        current.check(unsafe {
            current.cuda.cuMipmappedArrayCreate(&mut handle, (&raw const descriptor).cast(), levels)
        })?;
        Ok(Self(current.context, Mipmap { handle: handle as usize, shape, levels }))
    }
}

impl Drop for OwnedMipmap {
    fn drop(&mut self) {
        // SAFETY: the array is ours.
        self.0.release(|cuda| unsafe { cuda.cuMipmappedArrayDestroy(self.1.handle as CUmipmappedArray) });
    }
}

/// One side of a copy of texels.
#[derive(Clone, Copy)]
pub(crate) enum Texels {
    InArray(Array),
    /// With the step between rows in bytes, and that between slices in rows.
    InRows(Region, u64, u64),
}

impl Texels {
    /// The memory type, the address, the array, the origin, the pitch and the rows of a slice.
    fn fields(
        self,
        [width, height, depth]: [u64; 3],
    ) -> Result<(CUmemorytype, u64, CUarray, [usize; 3], usize, usize)> {
        match self {
            Self::InArray(Array { handle, origin: [x, y, z], shape: Shape { texel, .. } }) => {
                let origin = [x / texel.edge() * texel.size(), y / texel.edge(), z].map(|start| start as usize);
                Ok((CUmemorytype::CU_MEMORYTYPE_ARRAY, 0, handle as CUarray, origin, 0, 0))
            }
            Self::InRows(region, pitch, rows) => {
                let before_last = rows.saturating_mul(depth - 1).saturating_add(height - 1);
                check_range(pitch.saturating_mul(before_last), width, region.size)?;
                Ok((
                    CUmemorytype::CU_MEMORYTYPE_UNIFIED,
                    region.address,
                    null_mut(),
                    [0; 3],
                    pitch as usize,
                    rows as usize,
                ))
            }
        }
    }
}

impl Stream {
    pub(crate) fn copy_texels(&self, current: &Current, to: Texels, from: Texels, shape: &Shape) -> Result<()> {
        let rows = shape.rows();
        let mut c = CUDA_MEMCPY3D { Height: rows[1] as usize, Depth: rows[2] as usize, ..row_copy(0, 0, rows[0]) };
        (c.dstMemoryType, c.dstDevice, c.dstArray, [c.dstXInBytes, c.dstY, c.dstZ], c.dstPitch, c.dstHeight) =
            to.fields(rows)?;
        (c.srcMemoryType, c.srcDevice, c.srcArray, [c.srcXInBytes, c.srcY, c.srcZ], c.srcPitch, c.srcHeight) =
            from.fields(rows)?;
        // SAFETY: the arrays are alive, and every row lies within its region.
        current.check(unsafe { current.cuda.cuMemcpy3DAsync_v2(&c, self.raw()) })
    }
}
