//! Strided copies: by the driver where it can express them, and by a kernel of our own otherwise.

use std::ptr::{null, null_mut};

use cudarc::driver::sys::{CUDA_MEMCPY3D, CUmemorytype};

use smallvec::SmallVec;

use super::{Argument, Current, Function, Geometry, Module, Region, Stream};
use crate::types::{Result, ensure};

/// As in `strided.cu`.
const MOST_AXES: usize = 48;
const BLOCK: u64 = 256;
const TILE: u64 = 64;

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

/// The multiplier and the shift with which a kernel divides a number below 2^31 by `divisor`.
pub(crate) fn division_by(divisor: u64) -> [u32; 2] {
    let divisor = divisor.clamp(1, 1 << 31);
    let shift = divisor.next_power_of_two().trailing_zeros();
    [((((1 << shift) - divisor) << 32) / divisor + 1) as u32, shift]
}

/// The kernels that copy any pattern. They are PTX, so that they need no NVRTC.
pub(crate) struct StridedKernel {
    _module: Module,
    /// Each by the logarithm of its word's size.
    rows: Vec<Function>,
    tiles: Vec<Function>,
}

/// Words along some axes, which are in the order of the destination's memory, the innermost first.
#[derive(Clone)]
struct Words {
    to: u64,
    from: u64,
    size: u64,
    axes: SmallVec<[Axis; 8]>,
}

impl StridedKernel {
    /// Waits for every stream, as loading any module does.
    pub(crate) fn load(current: &Current) -> Result<Self> {
        let module = Module::load(current, include_bytes!("strided.ptx"))?;
        let all = |name: &str, count: u32| {
            (0..count)
                .map(|log| module.function(current, &format!("cudagst_copy_{name}_{}", 1 << log)))
                .collect::<Result<_>>()
        };
        Ok(Self { rows: all("rows", 5)?, tiles: all("tiles", 4)?, _module: module })
    }

    pub(crate) fn launch(&self, stream: &Stream, to: Region, from: Region, pattern: &Pattern) -> Result<()> {
        let (to, from) = pattern.addresses(to, from)?;
        // The widest word that every address is aligned to.
        let bits =
            pattern.axes.iter().fold(to | from | pattern.run | 16, |bits, axis| bits | (axis.to | axis.from) as u64);
        let size = 1 << bits.trailing_zeros();
        let within_run = Axis { length: pattern.run / size, to: size as i64, from: size as i64 };
        let is_needed = within_run.length > 1 || pattern.axes.is_empty();
        let axes: SmallVec<_> =
            is_needed.then_some(within_run).into_iter().chain(pattern.axes.iter().copied()).collect();
        ensure!(axes.len() <= MOST_AXES, INTERNAL, "the copy {pattern:?} has too many axes");
        self.launch_in_parts(stream, Words { to, from, size, axes })
    }

    /// The kernels count in 32 bits.
    fn launch_in_parts(&self, stream: &Stream, mut words: Words) -> Result<()> {
        if words.axes.iter().map(|axis| axis.length).product::<u64>() < 1 << 31 {
            return self.launch_once(stream, words);
        }
        let (mut rest, last) = (words.clone(), words.axes.iter().rposition(|axis| axis.length > 1).unwrap_or(0));
        let Axis { length, to, from } = words.axes[last];
        (words.axes[last].length, rest.axes[last].length) = (length / 2, length - length / 2);
        rest.to = rest.to.wrapping_add_signed(to * (length / 2) as i64);
        rest.from = rest.from.wrapping_add_signed(from * (length / 2) as i64);
        self.launch_in_parts(stream, words).and_then(|()| self.launch_in_parts(stream, rest))
    }

    fn launch_once(&self, stream: &Stream, Words { to, from, size, mut axes }: Words) -> Result<()> {
        let (log, all) = (size.trailing_zeros() as usize, 0..axes.len());
        // The axis that the source runs along. One that it repeats costs no reading.
        let read = all.clone().min_by_key(|at| axes[*at].from.unsigned_abs().wrapping_sub(1)).unwrap_or(0);
        let is_turned = read > 0 && axes[0].from != 0;
        let mut counts: SmallVec<[u64; 8]> = axes.iter().map(|axis| axis.length).collect();
        let (function, per_block, unrolling) = match self.tiles.get(log) {
            Some(tiles) if is_turned && axes[0].length.min(axes[read].length) >= TILE / 4 => {
                axes.swap(1, read);
                counts.swap(1, read);
                counts[..2].iter_mut().for_each(|count| *count = count.div_ceil(TILE));
                (tiles, 1, [0; 3])
            }
            _ => {
                // A thread reads neighbouring words if the threads beside it cannot. Otherwise its words lie far apart.
                // Of only a few small ones, it would have too little to do.
                let has_enough = axes[read].length * (size + 1) > 10;
                let (unroll, is_adjacent) = ((32 / size).min(8), is_turned && axes[0].length >= 32 && has_enough);
                let longest = all.max_by_key(|at| axes[*at].length.min(8 * unroll)).unwrap_or(0);
                let unrolled = if is_adjacent { read } else { longest };
                counts[unrolled] = counts[unrolled].div_ceil(unroll);
                if unrolled == 0 && counts[0] > 32 {
                    counts[0] = counts[0].next_multiple_of(32);
                }
                let [first, spread] = if is_adjacent { [unroll, 1] } else { [1, counts[unrolled]] };
                (&self.rows[log], BLOCK, [unrolled as u64, first, spread])
            }
        };
        let count: u64 = counts.iter().product();
        let mut bytes = SmallVec::<[u8; 40 + 32 * MOST_AXES]>::new();
        bytes.extend([to, from].into_iter().flat_map(u64::to_le_bytes));
        let header = [count, axes.len() as u64].into_iter().chain(unrolling).chain([size]);
        bytes.extend(header.flat_map(|number| (number as u32).to_le_bytes()));
        for (axis, count) in axes.iter().zip(counts) {
            let [magic, shift] = division_by(count);
            bytes.extend([axis.to, axis.from].into_iter().flat_map(i64::to_le_bytes));
            bytes.extend([count as u32, magic, shift, axis.length as u32].into_iter().flat_map(u32::to_le_bytes));
        }
        bytes.resize(bytes.inline_size(), 0);
        let geometry = Geometry::new(count.div_ceil(per_block) as u32, BLOCK as u32);
        function.launch(stream, &geometry, [Argument::Bytes(bytes)].iter())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_multiplier_divides(divisor in prop_oneof![1..100u64, 1..1u64 << 31], number in prop_oneof![Just((1u64 << 31) - 1), 0..1u64 << 31]) {
            let [magic, shift] = super::division_by(divisor);
            prop_assert_eq!((((number * u64::from(magic)) >> 32) + number) >> shift, number / divisor);
        }
    }
}
