//! Stable sorts along an axis.

use smallvec::SmallVec;

use super::array::{Array, Output, axis_of};
use super::code::{BLOCK, NUMBERS, blocks, builtin};
use crate::driver::Geometry;
use crate::ffi::Class;
use crate::kernel::{Source, Words};
use crate::memory::{Tensor, Use};
use crate::runtime::{Stream, StreamState};
use crate::types::{DataType, Result, ensure};

/// Rows up to this length are sorted by counting, which is quadratic but takes one launch.
const SHORT: u64 = 384;
const THREADS: u64 = 384;
const DIGITS: u64 = 256;

/// What is wanted of a sort along the last axis. All are packed, apart, and not empty.
struct Sort<'a> {
    input: &'a Array<'a>,
    values: Option<&'a Array<'a>>,
    indices: Option<&'a Array<'a>>,
    is_descending: bool,
}

fn address(array: Option<&Array>) -> u64 {
    array.map_or(0, Array::address)
}

impl Sort<'_> {
    fn run(&self, stream: &StreamState) -> Result<()> {
        let (input, dtype, shape) = (self.input, self.input.dtype(), self.input.shape());
        let length = shape.last().copied().unwrap_or(1);
        let (rows, flip) = (input.count() / length, if self.is_descending { u64::MAX } else { 0 });
        let index = self.indices.map(|_| if length >> 32 == 0 { DataType::UINT32 } else { DataType::UINT64 });
        let passes = dtype.size() + u64::from(dtype.part().is_some());
        let items = 64 / dtype.size().max(index.map_or(0, DataType::size)).max(4);
        let kernel = builtin(&stream.context, ("sort", [dtype.0, index.map_or(0, |index| index.0)]), || {
            let settings = format!(
                "using T = {dtype};\nusing Index = {};\nconstexpr bool HAS_INDEX = {};\n\
                 constexpr int PASSES = {passes}, THREADS = {THREADS}, ITEMS = {items}, RESIDENT = 2;\n",
                index.unwrap_or(DataType::UINT8),
                index.is_some()
            );
            Source {
                text: [NUMBERS, &settings, include_str!("cuda/sort.cu")].concat(),
                kernels: &["rank", "count", "scatter"],
            }
        })?;
        let mut uses = SmallVec::<[Use; 8]>::from_iter([input.used_on(stream, false)?]);
        for written in [self.values, self.indices].into_iter().flatten() {
            uses.push(written.used_on(stream, true)?);
        }
        if length <= SHORT {
            let words = Words::of([
                input.address(),
                address(self.values),
                0,
                0,
                address(self.indices),
                rows,
                length,
                0,
                0,
                flip,
                0,
                0,
            ]);
            return kernel.launch(stream, 0, blocks(input.count().div_ceil(BLOCK))?, &words, &uses);
        }

        // The passes go to and fro between two arrays, and end in the first.
        let spare = |dtype: Option<DataType>, is_needed: bool| {
            dtype.filter(|_| is_needed).map(|it| Array::new(stream, it, shape)).transpose()
        };
        let own = [spare(Some(dtype), self.values.is_none() && passes > 2)?, spare(Some(dtype), passes > 1)?];
        let (values, indices) = (
            [self.values.or(own[0].as_ref()), own[1].as_ref()],
            [spare(index, passes > 2)?, spare(index, passes > 1)?],
        );
        let tiles = length.div_ceil(THREADS * items);
        let tallies =
            Array::zeros(stream, DataType::UINT64, &[rows * (passes + tiles) * DIGITS * u64::from(tiles > 1)])?;
        let mut uses = SmallVec::<[Use; 8]>::from_slice(&uses);
        for scratch in own.iter().chain(&indices).flatten().chain([&tallies]) {
            uses.push(scratch.used_on(stream, true)?);
        }
        let (counts, status) = (tallies.address(), tallies.address() + 8 * rows * passes * DIGITS);
        // A block's own counts have 32 bits.
        let sharing = (kernel.resident_blocks(1) / rows).min(length / (32 * BLOCK)).max(1 + (length >> 31));
        let words = Words::of([input.address(), 0, 0, 0, 0, rows, length, sharing, 0, flip, counts, 0]);
        if tiles > 1 {
            kernel.launch(stream, 1, blocks(rows * sharing)?, &words, &uses)?;
        }
        let (mut from, mut from_index) = (input.address(), 0);
        for pass in 0..passes {
            let (turn, is_last) = (((passes - 1 - pass) % 2) as usize, pass + 1 == passes);
            let (to, to_index) = if is_last {
                (address(self.values), 0)
            } else {
                (address(values[turn]), address(indices[turn].as_ref()))
            };
            let words = Words::of([
                from,
                to,
                from_index,
                to_index,
                address(self.indices),
                rows,
                length,
                tiles,
                pass,
                flip,
                counts,
                status,
            ]);
            kernel.launch(
                stream,
                2,
                Geometry { block: [THREADS as u32, 1, 1], ..blocks(rows * tiles)? },
                &words,
                &uses,
            )?;
            (from, from_index) = (to, to_index);
        }
        Ok(())
    }
}

impl Tensor {
    fn sort_to(&self, stream: &Stream, axis: i32, is_for_indices: bool, out: Output) -> Result<Self> {
        let stream = &*stream.state()?;
        self.with_array(|array| {
            let (axis, dtype) =
                (axis_of(array.shape(), axis)?, if is_for_indices { DataType::INT64 } else { array.dtype() });
            out.fill(stream, dtype, array.shape(), |out| {
                let turned = array.with_last(&[axis])?;
                let input = &turned.packed(stream)?;
                out.with_last(&[axis])?.fill_packed(stream, &[input], |out| {
                    let (values, indices) = if is_for_indices { (None, Some(out)) } else { (Some(out), None) };
                    Sort { input, values, indices, is_descending: false }.run(stream)
                })
            })
        })
    }

    fn top_to(&self, stream: &Stream, k: u64, axis: i32, [values, indices]: [Output; 2]) -> Result<Vec<Self>> {
        let stream = &*stream.state()?;
        self.with_array(|array| {
            let (axis, mut shape) = (axis_of(array.shape(), axis)?, array.shape().to_vec());
            ensure!(k <= shape[axis], INVALID_VALUE, "k is {k}, and axis {axis} has {}", shape[axis]);
            shape[axis] = k;
            let turned = array.with_last(&[axis])?;
            let input = &turned.packed(stream)?;
            let sorted = [
                Array::new(stream, array.dtype(), input.shape())?,
                Array::new(stream, DataType::INT64, input.shape())?,
            ];
            let keep =
                |all: &Array, out: &Array| out.with_last(&[axis])?.copy_from(stream, &all.part(shape.len() - 1, 0, k)?);
            let mut found = Vec::new();
            // Nested, so that both outputs are checked before either is written.
            let values = values.fill(stream, array.dtype(), &shape, |values| {
                let indices = indices.fill(stream, DataType::INT64, &shape, |indices| {
                    if indices.layout.size > 0 {
                        Sort { input, values: Some(&sorted[0]), indices: Some(&sorted[1]), is_descending: true }
                            .run(stream)?;
                    }
                    keep(&sorted[0], values).and_then(|()| keep(&sorted[1], indices))
                });
                indices.map(|indices| found.push(indices))
            })?;
            found.insert(0, values);
            Ok(found)
        })
    }

    /// Sorts along an axis, from the least up, with NaN last. Equal elements keep their order.
    ///
    /// @stream: the stream that the work is queued on
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// Returns: a new packed tensor
    /// Calls: cuLaunchKernelEx
    pub fn sort(&self, stream: &Stream, axis: i32) -> Result<Self> {
        self.sort_to(stream, axis, false, Output::New)
    }

    /// Like `sort()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// @out: where the result goes
    /// Calls: cuLaunchKernelEx
    pub fn sort_into(&self, stream: &Stream, axis: i32, out: &Tensor) -> Result<()> {
        self.sort_to(stream, axis, false, Output::Given(out)).map(drop)
    }

    /// Finds the indices along an axis in the order that `sort()` puts their elements.
    ///
    /// @stream: the stream that the work is queued on
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// Returns: a new packed tensor of int64
    /// Calls: cuLaunchKernelEx
    pub fn argsort(&self, stream: &Stream, axis: i32) -> Result<Self> {
        self.sort_to(stream, axis, true, Output::New)
    }

    /// Like `argsort()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// @out: where the result goes
    /// Calls: cuLaunchKernelEx
    pub fn argsort_into(&self, stream: &Stream, axis: i32, out: &Tensor) -> Result<()> {
        self.sort_to(stream, axis, true, Output::Given(out)).map(drop)
    }

    /// Finds the `k` greatest elements along an axis, the greatest first. NaN counts as the greatest, and of equals the first wins.
    ///
    /// @stream: the stream that the work is queued on
    /// @k: how many
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// Returns: two new tensors: the elements, and their indices as int64
    /// Calls: cuLaunchKernelEx
    pub fn top_k(&self, stream: &Stream, k: u64, axis: i32) -> Result<Vec<Self>> {
        self.top_to(stream, k, axis, [Output::New, Output::New])
    }

    /// Like `top_k()`, into tensors of the caller's, which have the results' types and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @k: how many
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// @values: where the elements go
    /// @indices: where their indices go
    /// Calls: cuLaunchKernelEx
    pub fn top_k_into(&self, stream: &Stream, k: u64, axis: i32, values: &Tensor, indices: &Tensor) -> Result<()> {
        self.top_to(stream, k, axis, [Output::Given(values), Output::Given(indices)]).map(drop)
    }
}
