//! Strided copies: by the driver where it can express them, and by a kernel of our own otherwise.

use std::ptr::{null, null_mut};

use cudarc::driver::sys::{CUDA_MEMCPY3D, CUmemorytype};

use super::{Argument, Current, Function, Geometry, Module, Region, Stream};
use crate::types::{Result, ensure};

/// As many as `strided.ptx` has room for.
const MOST_AXES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Axis {
    pub(crate) length: u64,
    /// The steps in the destination and in the source, in bytes.
    pub(crate) to: i64,
    pub(crate) from: i64,
}

/// Runs of bytes that are repeated along some axes, the innermost first.
#[derive(Debug, PartialEq)]
pub(crate) struct Pattern {
    /// Where the first run is in each region.
    pub(crate) to: u64,
    pub(crate) from: u64,
    pub(crate) run: u64,
    pub(crate) axes: Vec<Axis>,
}

impl Pattern {
    fn runs(&self) -> u64 {
        self.axes.iter().map(|axis| axis.length).product()
    }

    /// The addresses of the first run, if all runs lie within the regions.
    fn addresses(&self, to: Region, from: Region) -> Result<(u64, u64)> {
        let fits = |first: u64, region: Region, step: fn(&Axis) -> i64| {
            let reaches = || self.axes.iter().map(|axis| (i128::from(axis.length) - 1) * i128::from(step(axis)));
            let (below, above): (i128, i128) =
                (reaches().filter(|scope| *scope < 0).sum(), reaches().filter(|scope| *scope > 0).sum());
            i128::from(first) + below >= 0 && i128::from(first) + above + i128::from(self.run) <= region.size.into()
        };
        ensure!(
            fits(self.to, to, |axis| axis.to) && fits(self.from, from, |axis| axis.from),
            INTERNAL,
            "the copy {self:?} leaves its buffers"
        );
        Ok((to.address + self.to, from.address + self.from))
    }

    fn are_rows(&self, axis: &Axis) -> bool {
        let pitches = self.run as i64..=i32::MAX.into();
        pitches.contains(&axis.to) && pitches.contains(&axis.from)
    }

    /// Whether the driver takes it in one call, and copies it at a fair speed.
    pub(crate) fn suits_driver(&self) -> bool {
        // A driver's copy of 4-byte rows runs at a hundredth of the GPU's speed.
        self.is_pitched() && (self.run >= 16 || self.runs() <= 1 << 16)
    }

    /// Whether it is rows, or slices of rows.
    fn is_pitched(&self) -> bool {
        match &self.axes[..] {
            [rows] => self.are_rows(rows),
            [rows, slices] => {
                let heights = rows.length as i64..=i32::MAX.into();
                let stacks = |slice: i64, pitch: i64| slice % pitch == 0 && heights.contains(&(slice / pitch));
                self.are_rows(rows) && stacks(slices.to, rows.to) && stacks(slices.from, rows.from)
            }
            _ => false,
        }
    }
}

/// A copy of a single row.
pub(super) fn row_copy(to: u64, from: u64, size: u64) -> CUDA_MEMCPY3D {
    CUDA_MEMCPY3D {
        srcXInBytes: 0,
        srcY: 0,
        srcZ: 0,
        srcLOD: 0,
        srcMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
        srcHost: null(),
        srcDevice: from,
        srcArray: null_mut(),
        reserved0: null_mut(),
        srcPitch: 0,
        srcHeight: 0,
        dstXInBytes: 0,
        dstY: 0,
        dstZ: 0,
        dstLOD: 0,
        dstMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
        dstHost: null_mut(),
        dstDevice: to,
        dstArray: null_mut(),
        reserved1: null_mut(),
        dstPitch: 0,
        dstHeight: 0,
        WidthInBytes: size as usize,
        Height: 1,
        Depth: 1,
    }
}

impl Stream {
    /// With host memory on both sides, the driver waits for the stream.
    pub(crate) fn copy_pitched(&self, current: &Current, to: Region, from: Region, pattern: &Pattern) -> Result<()> {
        let (to, from) = pattern.addresses(to, from)?;
        ensure!(pattern.is_pitched(), INTERNAL, "the driver cannot express the copy {pattern:?}");
        let (rows, slices) = (pattern.axes[0], pattern.axes.get(1));
        let copy = CUDA_MEMCPY3D {
            srcPitch: rows.from as usize,
            srcHeight: slices.map_or(rows.length as usize, |slices| (slices.from / rows.from) as usize),
            dstPitch: rows.to as usize,
            dstHeight: slices.map_or(rows.length as usize, |slices| (slices.to / rows.to) as usize),
            Height: rows.length as usize,
            Depth: slices.map_or(1, |slices| slices.length as usize),
            ..row_copy(to, from, pattern.run)
        };
        // SAFETY: every row lies within its region.
        current.check(unsafe { current.cuda.cuMemcpy3DAsync_v2(&copy, self.raw()) })
    }
}

/// The kernel that copies any pattern. It is PTX, so that it needs no NVRTC.
pub(crate) struct StridedKernel {
    _module: Module,
    function: Function,
}

impl StridedKernel {
    /// Waits for every stream, as loading any module does.
    pub(crate) fn load(current: &Current) -> Result<Self> {
        let module = Module::load(current, include_bytes!("strided.ptx"))?;
        Ok(Self { function: module.function(current, "cudagst_copy_strided")?, _module: module })
    }

    pub(crate) fn launch(&self, stream: &Stream, to: Region, from: Region, pattern: &Pattern) -> Result<()> {
        const BLOCK: u32 = 256;
        let (to, from) = pattern.addresses(to, from)?;
        // The widest word that every address is aligned to.
        let bits =
            pattern.axes.iter().fold(to | from | pattern.run | 16, |bits, axis| bits | (axis.to | axis.from) as u64);
        let word = 1 << bits.trailing_zeros();
        let within_run = Axis { length: pattern.run / word, to: word as i64, from: word as i64 };
        let axes: Vec<_> = [within_run].iter().chain(&pattern.axes).filter(|axis| axis.length > 1).copied().collect();
        ensure!(axes.len() <= MOST_AXES, INTERNAL, "the copy {pattern:?} has too many axes");
        let mut table: Vec<u8> = axes
            .iter()
            .flat_map(|axis| [axis.length, axis.to as u64, axis.from as u64])
            .flat_map(u64::to_le_bytes)
            .collect();
        table.resize(MOST_AXES * 24, 0);

        let count = within_run.length * pattern.runs();
        let grid = [count.div_ceil(BLOCK.into()).min(1 << 16) as u32, 1, 1];
        let geometry = Geometry { grid, block: [BLOCK, 1, 1], cluster: None, shared_memory: 0, cooperative: false };
        let number = |value: u64| Argument::Bits([value, 0]);
        let arguments =
            [number(to), number(from), number(count), number(word), number(axes.len() as u64), Argument::Bytes(table)];
        self.function.launch(stream, &geometry, arguments.iter())
    }
}
