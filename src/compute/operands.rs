//! Broadcasts a kernel's operands, and reduces their axes to the fewest.

use smallvec::{SmallVec, smallvec};

use super::array::{Array, axis_of};
use super::code::{Access, Input};
use crate::driver::division_by;
use crate::kernel::Words;
use crate::types::{Result, ensure, error};

pub(super) type Shape = SmallVec<[u64; 8]>;
/// By position, a call's arguments that are tensors.
pub(super) type Arrays<'a> = [Option<Array<'a>>];
pub(super) type ArrayList<'a> = SmallVec<[Option<Array<'a>>; 4]>;

/// The shape that all of `shapes` stretch to, by NumPy's rule.
#[inline]
pub(super) fn broadcast<'a>(shapes: impl Iterator<Item = &'a [u64]>) -> Result<Shape> {
    let mut common = Shape::new();
    for shape in shapes {
        if common[..] == *shape {
            continue;
        }
        let mut lengths = common.iter().rev().zip(shape.iter().rev());
        let fits = lengths.all(|(known, length)| known == length || *known == 1 || *length == 1);
        ensure!(fits, INVALID_VALUE, "the shapes {common:?} and {shape:?} do not broadcast together");
        common.insert_from_slice(0, &shape[..shape.len().saturating_sub(common.len())]);
        common
            .iter_mut()
            .rev()
            .zip(shape.iter().rev())
            .filter(|(known, _)| **known == 1)
            .for_each(|(known, length)| *known = *length);
    }
    Ok(common)
}

/// The step along `axis` once the array is stretched to `rank` axes.
pub(super) fn stride_of(array: &Array, rank: usize, axis: usize) -> i64 {
    let own = (axis + array.shape().len()).checked_sub(rank);
    own.filter(|own| array.shape()[*own] != 1).map_or(0, |own| array.layout.strides[own])
}

#[derive(Clone)]
pub(super) struct Axis {
    pub(super) length: u64,
    /// For each operand, in bytes.
    pub(super) strides: SmallVec<[i64; 6]>,
}

/// Axes, the innermost first, of which there is at least one. It is a `Walk` in `operands.cu`.
pub(super) struct Walk(pub(super) SmallVec<[Axis; 3]>);

/// A body's inputs, and last the output.
pub(super) struct Operands {
    /// Each one's first address, and the size of its elements, which is 0 for what is counted and not read.
    pub(super) all: SmallVec<[(u64, u64); 6]>,
}

fn array_at<'a, 'b>(arrays: &'a Arrays<'b>, index: usize) -> Result<&'a Array<'b>> {
    arrays.get(index).and_then(Option::as_ref).ok_or_else(|| error!(INTERNAL, "a tensor is missing"))
}

impl Operands {
    #[inline]
    pub(super) fn new(inputs: &[Input], arrays: &Arrays, (address, size): (u64, u64)) -> Result<Self> {
        let mut all = SmallVec::new();
        for input in inputs {
            all.push(match *input {
                Input::Elements(index, dtype) => (array_at(arrays, index)?.address(), dtype.size()),
                Input::Address(index) => (array_at(arrays, index)?.address(), 0),
                Input::Index(_) => (0, 0),
            });
        }
        all.push((address, size));
        Ok(Self { all })
    }

    /// One axis, along which all are packed.
    #[inline]
    pub(super) fn packed(&self, length: u64) -> Walk {
        Walk(smallvec![Axis { length, strides: self.all.iter().map(|(_, size)| *size as i64).collect() }])
    }

    /// Each of `shape`'s axes, with `of_output` for the last operand's steps.
    pub(super) fn axes(
        inputs: &[Input],
        arrays: &Arrays,
        shape: &[u64],
        of_output: impl Fn(usize) -> i64,
    ) -> Result<SmallVec<[Axis; 4]>> {
        let step = |input: &Input, axis: usize| match *input {
            Input::Elements(index, _) | Input::Address(index) => {
                Ok(stride_of(array_at(arrays, index)?, shape.len(), axis))
            }
            Input::Index(Some(counted)) => Ok((axis_of(shape, counted)? == axis).into()),
            Input::Index(None) => {
                Ok(shape[axis + 1..].iter().fold(1, |step: i64, length| step.wrapping_mul(*length as i64)))
            }
        };
        inputs.iter().try_for_each(|input| {
            if let Input::Index(Some(axis)) = input { axis_of(shape, *axis).map(drop) } else { Ok(()) }
        })?;
        let axis = |axis: usize| {
            let strides = inputs.iter().map(|input| step(input, axis)).chain([Ok(of_output(axis))]);
            Ok(Axis { length: shape[axis], strides: strides.collect::<Result<_>>()? })
        };
        (0..shape.len()).map(axis).collect()
    }

    /// Orders `axes` as the operand `leader` lies in memory, and joins those that follow one another in every operand.
    pub(super) fn walk(&self, mut axes: SmallVec<[Axis; 4]>, leader: usize) -> Walk {
        axes.retain(|axis| axis.length != 1);
        axes.reverse();
        // Repeats go last.
        axes.sort_by_key(|axis| axis.strides[leader].unsigned_abs().wrapping_sub(1));
        let mut joined = SmallVec::<[Axis; 3]>::new();
        for axis in axes {
            let follows = |inner: &&mut Axis| {
                inner
                    .strides
                    .iter()
                    .zip(&axis.strides)
                    .all(|(inner_step, step)| inner_step.checked_mul(inner.length as i64) == Some(*step))
            };
            match joined.last_mut().filter(follows) {
                Some(inner) => inner.length = inner.length.saturating_mul(axis.length),
                None => joined.push(axis),
            }
        }
        if joined.is_empty() { self.packed(1) } else { Walk(joined) }
    }

    /// As many elements of the widest operand as make 16 bytes. The last `ignored` operands do not count.
    #[inline]
    pub(super) fn width(&self, ignored: usize) -> u64 {
        16 / self.all[..self.all.len() - ignored].iter().map(|(_, size)| *size).max().unwrap_or(0).max(1)
    }

    /// How each lies along `along`, in groups of `width`. `others` are all the other axes.
    #[inline]
    pub(super) fn accesses<'a>(
        &self,
        width: u64,
        along: &Axis,
        others: impl Iterator<Item = &'a Axis> + Clone,
    ) -> SmallVec<[Access; 6]> {
        let mut accesses = SmallVec::new();
        for (operand, (&(address, size), &stride)) in self.all.iter().zip(&along.strides).enumerate() {
            let bits = || {
                others
                    .clone()
                    .filter(|axis| axis.length > 1)
                    .fold(address, |bits, axis| bits | axis.strides[operand] as u64)
            };
            accesses.push(match stride {
                _ if size == 0 => Access::Counted,
                0 => Access::Repeated,
                _ if stride == size as i64 && bits() & (width * size - 1) == 0 => Access::Adjacent,
                _ => Access::Scattered,
            });
        }
        accesses
    }

    /// The kernel's first `Places`.
    #[inline]
    pub(super) fn write(&self, words: &mut Words) {
        self.all.iter().for_each(|(address, _)| words.push(*address));
    }
}

impl Walk {
    #[inline]
    fn lengths(&self, width: u64) -> impl Iterator<Item = u64> {
        self.0.iter().enumerate().map(move |(at, axis)| {
            if at == 0 { (axis.length + width - 1) >> width.trailing_zeros() } else { axis.length }
        })
    }

    /// How many groups of `width` elements it has.
    #[inline]
    pub(super) fn count(&self, width: u64) -> u64 {
        self.lengths(width).fold(1, u64::saturating_mul)
    }

    #[inline]
    pub(super) fn write(&self, words: &mut Words, width: u64) {
        words.push(self.count(width));
        for (at, (length, axis)) in self.lengths(width).zip(&self.0).enumerate() {
            // Nothing is divided by the outermost.
            let [magic, shift] = if at + 1 < self.0.len() { division_by(length) } else { [0; 2] };
            words.push(length);
            words.push(u64::from(shift) << 32 | u64::from(magic));
            axis.strides.iter().for_each(|stride| words.push(*stride as u64));
        }
    }

    /// Refuses an output, the last operand, whose elements could share memory.
    pub(super) fn check_output(&self, out: &Array) -> Result<()> {
        let mut steps: SmallVec<[_; 4]> =
            self.0.iter().filter_map(|axis| Some((axis.strides.last()?.unsigned_abs(), axis.length))).collect();
        steps.sort_unstable();
        let mut covered = out.dtype().size();
        for (step, length) in steps.into_iter().filter(|(_, length)| *length > 1) {
            ensure!(
                step >= covered,
                INVALID_VALUE,
                "with the shape {:?} and the strides {:?}, the output's elements overlap or interleave",
                out.shape(),
                out.layout.strides
            );
            covered += step * (length - 1);
        }
        Ok(())
    }
}
