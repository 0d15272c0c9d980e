//! Counts of values in equal bins.

use super::array::{Array, Output};
use super::code::{BLOCK, NUMBERS, blocks, builtin};
use super::formula::{Kind, computed_as};
use crate::driver::Geometry;
use crate::ffi::Class;
use crate::kernel::{Source, Words};
use crate::memory::Tensor;
use crate::runtime::{Stream, StreamState};
use crate::types::{DataType, Result, ensure};

const MOST_BINS: u32 = 1 << 24;
/// So many fit in a block's shared memory.
const MOST_PRIVATE: u64 = 12 << 10;

/// Both are packed.
fn count(stream: &StreamState, input: &Array, out: &Array, (low, high): (f64, f64)) -> Result<()> {
    out.clear(stream)?;
    let (dtype, bins, length) = (input.dtype(), out.count(), input.count());
    if length == 0 {
        return Ok(());
    }
    let edge = if Kind::of(dtype) == Kind::Float { computed_as(dtype) } else { DataType::FLOAT64 };
    let guess = if dtype.size() < 4 { DataType::FLOAT32 } else { edge };
    let kernel = builtin(&stream.context, ("histogram", [dtype.0, 0]), || {
        let settings = format!("using T = {dtype};\nusing Guess = {guess};\nusing Edge = {edge};\n");
        Source { text: [NUMBERS, &settings, include_str!("cuda/histogram.cu")].concat(), kernels: &["histogram"] }
    })?;
    let (step, epsilon) =
        ((high - low) / bins as f64, if guess == DataType::FLOAT32 { f32::EPSILON.into() } else { f64::EPSILON });
    // In bins, the most that rounding can move an estimate and an edge together.
    let margin = epsilon * (2.0 * bins as f64 + low.abs().max(high.abs()) / step);
    let is_private = bins <= MOST_PRIVATE && bins < length;
    let [low, high, step, margin] = [low, high, step, margin].map(f64::to_bits);
    let words = Words::of([input.address(), out.address(), length, bins, is_private.into(), low, high, step, margin]);
    // A block's own counts have 32 bits.
    let geometry = blocks(
        kernel.resident_blocks(0).min(length / (32 * BLOCK).max(bins * u64::from(is_private))).max(1 + (length >> 31)),
    )?;
    let geometry = Geometry { shared_memory: 4 * bins as u32 * u32::from(is_private), ..geometry };
    kernel.launch(stream, 0, geometry, &words, &[input.used_on(stream, false)?, out.used_on(stream, true)?])
}

impl Tensor {
    fn count_to(&self, stream: &Stream, bins: u32, (low, high): (f64, f64), out: Output) -> Result<Self> {
        ensure!((1..=MOST_BINS).contains(&bins), INVALID_VALUE, "a histogram has 1 to {MOST_BINS} bins, not {bins}");
        ensure!(
            low < high && (high - low).is_finite(),
            INVALID_VALUE,
            "the range from {low} to {high} is empty or not finite"
        );
        let stream = &*stream.state()?;
        self.with_array(|array| {
            let dtype = array.dtype();
            ensure!(
                dtype.part().is_none(),
                INVALID_VALUE,
                "a histogram takes no {dtype}; count its abs() or its real()"
            );
            let rounded = |edge: f64| if computed_as(dtype) == DataType::FLOAT32 { (edge as f32).into() } else { edge };
            let step = (high - low) / f64::from(bins);
            let are_distinct = rounded(low + step) > rounded(low) && rounded(high - step) < rounded(high);
            ensure!(
                are_distinct,
                INVALID_VALUE,
                "{bins} bins from {low} to {high} are too narrow for {dtype} to tell apart"
            );
            out.fill(stream, DataType::INT64, &[bins.into()], |out| {
                let input = array.packed(stream)?;
                out.fill_packed(stream, &[&input], |out| count(stream, &input, out, (low, high)))
            })
        })
    }

    /// Counts all the elements in equal bins, as NumPy's `histogram` does.
    ///
    /// A bin has its lower edge, and the last has `high` too. NaN and what lies outside are left out.
    ///
    /// @stream: the stream that the work is queued on
    /// @bins: how many bins
    /// @low: the lower edge of the first
    /// @high: the upper edge of the last
    /// Returns: a new tensor of int64, with a count for each bin
    /// Calls: cuLaunchKernelEx
    pub fn histogram(&self, stream: &Stream, bins: u32, low: f64, high: f64) -> Result<Self> {
        self.count_to(stream, bins, (low, high), Output::New)
    }

    /// Like `histogram()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @bins: how many bins
    /// @low: the lower edge of the first
    /// @high: the upper edge of the last
    /// @out: where the result goes
    /// Calls: cuLaunchKernelEx
    pub fn histogram_into(&self, stream: &Stream, bins: u32, low: f64, high: f64, out: &Tensor) -> Result<()> {
        self.count_to(stream, bins, (low, high), Output::Given(out)).map(drop)
    }
}
