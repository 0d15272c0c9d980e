//! Cumulative sums.

use super::array::{Array, Output, axis_of};
use super::code::{BLOCK, NUMBERS, blocks, builtin};
use super::reduce::Operation;
use crate::ffi::Class;
use crate::kernel::{Source, Words};
use crate::memory::Tensor;
use crate::runtime::{Stream, StreamState};
use crate::types::{DataType, Result};

/// The vectors that a thread takes of a large tile. Of a small one it takes 1.
const ROWS: u64 = 16;
/// With fewer lines than this, one thread for each would leave the GPU idle.
const MANY_LINES: u64 = 8192;
const SHORT: u64 = 256;

/// Both are packed, and not empty.
fn scan(stream: &StreamState, input: &Array, out: &Array, axis: usize) -> Result<()> {
    let (dtype, shape) = (input.dtype(), input.shape());
    let (length, inner) = (shape[axis], shape[axis + 1..].iter().product::<u64>());
    let (lines, (sum, result)) = (input.count() / length, Operation::Sum.types(dtype));
    let is_by_threads = length <= SHORT || inner >= 8 && lines >= MANY_LINES;
    if !is_by_threads && inner > 1 {
        let input = input.with_last(&[axis])?.copied(stream)?;
        return out.with_last(&[axis])?.fill_packed(stream, &[], |out| scan(stream, &input, out, shape.len() - 1));
    }
    let width = 16 / sum.size();
    let kernel = builtin(&stream.context, ("scan", [dtype.0, 0]), || {
        let settings =
            format!("using In = {dtype};\nusing Sum = {sum};\nusing Out = {result};\nconstexpr int V = {width};\n");
        Source {
            text: [NUMBERS, &settings, include_str!("cuda/scan.cu")].concat(),
            kernels: &["lines", "small_tiles", "large_tiles"],
        }
    })?;
    let is_large = length >= 2 * BLOCK * ROWS * width;
    let tiles = if is_by_threads { 1 } else { length.div_ceil(BLOCK * width * if is_large { ROWS } else { 1 }) };
    let room: u64 = std::iter::successors(Some(tiles), |nodes| (*nodes > 1).then(|| nodes.div_ceil(32))).sum();
    let status = Array::zeros(stream, DataType::UINT64, &[lines * room * (sum.size() / 4) * u64::from(tiles > 1)])?;
    let words =
        Words::of([input.address(), out.address(), lines / inner, length, inner, tiles, room, status.address()]);
    let uses = [input.used_on(stream, false)?, out.used_on(stream, true)?, status.used_on(stream, true)?];
    let (kernel_index, count) =
        if is_by_threads { (0, lines.div_ceil(BLOCK)) } else { (1 + usize::from(is_large), lines * tiles) };
    kernel.launch(stream, kernel_index, blocks(count)?, &words, &uses)
}

impl Tensor {
    fn accumulate(&self, stream: &Stream, axis: i32, out: Output) -> Result<Self> {
        let stream = &*stream.state()?;
        self.with_array(|array| {
            let (axis, (_, dtype)) = (axis_of(array.shape(), axis)?, Operation::Sum.types(array.dtype()));
            out.fill(stream, dtype, array.shape(), |out| {
                let input = array.packed(stream)?;
                out.fill_packed(stream, &[&input], |out| scan(stream, &input, out, axis))
            })
        })
    }

    /// Sums the elements up to each one along an axis. The type is NumPy's, and the result is the same on every run.
    ///
    /// @stream: the stream that the work is queued on
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// Returns: a new packed tensor
    /// Calls: cuLaunchKernelEx
    pub fn cumsum(&self, stream: &Stream, axis: i32) -> Result<Self> {
        self.accumulate(stream, axis, Output::New)
    }

    /// Like `cumsum()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// @out: where the result goes
    /// Calls: cuLaunchKernelEx
    pub fn cumsum_into(&self, stream: &Stream, axis: i32, out: &Tensor) -> Result<()> {
        self.accumulate(stream, axis, Output::Given(out)).map(drop)
    }
}
