//! Tensors of one value, of a range, and of random numbers.

use glib::Value;

use super::array::Array;
use super::code::{Body, Input};
use super::formula::{Kind, Number, Target, computed_as};
use super::map::{self, Own, own_formula};
use crate::ffi::Class;
use crate::kernel::describe;
use crate::memory::Tensor;
use crate::runtime::{Stream, StreamState};
use crate::types::{DataType, Result, ensure, error};

/// `call` is a function of `random.cu`, whose two parameters are of the type `wide`.
fn fill_randomly(
    stream: &StreamState,
    out: &Array,
    call: &'static str,
    wide: DataType,
    [first, second]: [Number; 2],
    seed: u64,
) -> Result<()> {
    let dtype = out.dtype();
    let body = Body::handwritten((call, [dtype.0, 0]), |body| {
        let (index, slot) =
            (body.read(Input::Index(None)), |index: u32| format!("reinterpret<{wide}>(scalars.slots[{index}])"));
        let call = call.replace("<T>", &format!("<{dtype}>"));
        body.code =
            format!("return cast<{dtype}>({call}(philox(scalars.slots[2].low, {index}), {}, {}));", slot(0), slot(1));
        let target = if wide == DataType::UINT64 { Target::Wide } else { Target::Exact(wide) };
        (body.slots, body.prelude, body.result) =
            (vec![(0, target), (1, target), (2, Target::Wide)], include_str!("cuda/random.cu"), dtype);
    })?;
    map::run(stream, &body, &[], &[first, second, Number::Integer(seed.into())].map(Some), out)
}

/// A bound of a range of integers, which must be whole.
fn whole(number: f64, dtype: DataType) -> Result<Number> {
    ensure!(number.fract() == 0.0, INVALID_VALUE, "{number} is not a whole number, as {dtype} needs");
    Ok(Number::Integer(number as i128))
}

impl Tensor {
    /// Allocates a tensor, and sets every element to a number. An integer type must hold it exactly.
    ///
    /// @stream: the stream that the work is queued on
    /// @dtype: the type of the elements
    /// @shape: the length of each axis, the outermost first
    /// @value: the number
    /// Calls: cuMemAllocFromPoolAsync, cuLaunchKernelEx
    pub fn new_full(stream: &Stream, dtype: DataType, shape: &[u64], value: &Value) -> Result<Self> {
        Self::new(stream, dtype, shape).and_then(|new| new.fill(stream, value).map(|()| new))
    }

    /// Like `new_full()`, into this tensor.
    ///
    /// @stream: the stream that the work is queued on
    /// @value: the number
    /// Calls: cuLaunchKernelEx
    pub fn fill(&self, stream: &Stream, value: &Value) -> Result<()> {
        let number =
            Number::read(value).ok_or_else(|| error!(INVALID_VALUE, "got {}; pass a number", describe(value)))?;
        self.with_array(|out| {
            let dtype = out.dtype();
            let body = Body::handwritten(("fill", [dtype.0, 0]), |body| {
                body.code = format!("return reinterpret<{dtype}>(scalars.slots[0]);");
                (body.slots, body.result) = (vec![(0, Target::Exact(dtype))], dtype);
            })?;
            map::run(&*stream.state()?, &body, &[], &[Some(number)], out)
        })
    }

    /// Allocates a tensor of one axis with the numbers from `start` up to but not including `stop`, as NumPy's `arange` does.
    ///
    /// @stream: the stream that the work is queued on
    /// @dtype: the type of the elements
    /// @start: the first number
    /// @stop: the number to end before
    /// @step: the distance between numbers, which is negative to go down
    /// Calls: cuMemAllocFromPoolAsync, cuLaunchKernelEx
    pub fn new_range(stream: &Stream, dtype: DataType, start: f64, stop: f64, step: f64) -> Result<Self> {
        let length = ((stop - start) / step).ceil();
        ensure!(length.is_finite(), INVALID_VALUE, "no range goes from {start} to {stop} in steps of {step}");
        Self::new(stream, dtype, &[length as u64]).and_then(|new| new.fill_range(stream, start, step).map(|()| new))
    }

    /// Like `new_range()`, into this tensor, in row-major order.
    ///
    /// @stream: the stream that the work is queued on
    /// @start: the first number
    /// @step: the distance between numbers, which is negative to go down
    /// Calls: cuLaunchKernelEx
    pub fn fill_range(&self, stream: &Stream, start: f64, step: f64) -> Result<()> {
        static REAL: Own = own_formula!("start + step * index()", "start", "step");
        // It wraps around, and so is right for both signs.
        static WHOLE: Own = own_formula!("start % 2**64 + step % 2**64 * uint64(index())", "start", "step");
        self.with_array(|out| {
            let (stream, dtype) = (&*stream.state()?, out.dtype());
            if Kind::of(dtype) > Kind::Integer {
                return REAL.map(stream, &[], &[start, step].map(Number::Float), out);
            }
            let numbers = [whole(start, dtype)?, whole(step, dtype)?];
            let last = (start as i128).saturating_add((step as i128).saturating_mul(i128::from(out.count()) - 1));
            let fits = |end: i128| {
                out.count() == 0 || dtype.limits().is_some_and(|(least, most)| (least..=most).contains(&end))
            };
            ensure!(
                fits(start as i128) && fits(last),
                INVALID_VALUE,
                "the numbers from {start} to {last} do not all fit in {dtype}"
            );
            WHOLE.map(stream, &[], &numbers, out)
        })
    }

    /// Allocates a tensor of random numbers, spread evenly from `low` up to but not including `high`.
    ///
    /// An element depends only on the seed and on its index in row-major order. For an integer type, the bounds must be whole.
    ///
    /// @stream: the stream that the work is queued on
    /// @dtype: the type of the elements
    /// @shape: the length of each axis, the outermost first
    /// @low: the least number
    /// @high: the number that all are below
    /// @seed: which sequence of numbers
    /// Calls: cuMemAllocFromPoolAsync, cuLaunchKernelEx
    pub fn new_uniform(
        stream: &Stream,
        dtype: DataType,
        shape: &[u64],
        low: f64,
        high: f64,
        seed: u64,
    ) -> Result<Self> {
        Self::new(stream, dtype, shape).and_then(|new| new.fill_uniform(stream, low, high, seed).map(|()| new))
    }

    /// Like `new_uniform()`, into this tensor.
    ///
    /// @stream: the stream that the work is queued on
    /// @low: the least number
    /// @high: the number that all are below
    /// @seed: which sequence of numbers
    /// Calls: cuLaunchKernelEx
    pub fn fill_uniform(&self, stream: &Stream, low: f64, high: f64, seed: u64) -> Result<()> {
        ensure!(
            low < high && (high - low).is_finite(),
            INVALID_VALUE,
            "the range from {low} to {high} is empty or not finite"
        );
        self.with_array(|out| {
            let (stream, dtype) = (&*stream.state()?, out.dtype());
            ensure!(
                dtype.part().is_none(),
                INVALID_VALUE,
                "random numbers are real; join two tensors of them with complex()"
            );
            let Some((least, most)) = dtype.limits() else {
                let largest = match dtype {
                    DataType::FLOAT64 => f64::MAX,
                    DataType::FLOAT16 => 65504.0,
                    DataType::FLOAT8_E4M3FN => 448.0,
                    DataType::FLOAT8_E5M2 => 57344.0,
                    _ => f32::MAX.into(),
                };
                ensure!(
                    -low <= largest && high <= largest,
                    INVALID_VALUE,
                    "the numbers from {low} to {high} do not all fit in {dtype}"
                );
                return fill_randomly(
                    stream,
                    out,
                    "uniform<T>",
                    computed_as(dtype),
                    [low, high].map(Number::Float),
                    seed,
                );
            };
            let fits = low as i128 >= least && high as i128 <= most + 1 && high as i128 - (low as i128) < 1 << 64;
            ensure!(fits, INVALID_VALUE, "the numbers from {low} to {high} do not all fit in {dtype}, or are 2^64");
            fill_randomly(stream, out, "uniform<T>", DataType::UINT64, [whole(low, dtype)?, whole(high, dtype)?], seed)
        })
    }

    /// Like `new_uniform()`, for floats with a normal distribution.
    ///
    /// @stream: the stream that the work is queued on
    /// @dtype: the type of the elements
    /// @shape: the length of each axis, the outermost first
    /// @mean: the centre of the distribution
    /// @deviation: its standard deviation
    /// @seed: which sequence of numbers
    /// Calls: cuMemAllocFromPoolAsync, cuLaunchKernelEx
    pub fn new_normal(
        stream: &Stream,
        dtype: DataType,
        shape: &[u64],
        mean: f64,
        deviation: f64,
        seed: u64,
    ) -> Result<Self> {
        Self::new(stream, dtype, shape).and_then(|new| new.fill_normal(stream, mean, deviation, seed).map(|()| new))
    }

    /// Like `new_normal()`, into this tensor.
    ///
    /// @stream: the stream that the work is queued on
    /// @mean: the centre of the distribution
    /// @deviation: its standard deviation
    /// @seed: which sequence of numbers
    /// Calls: cuLaunchKernelEx
    pub fn fill_normal(&self, stream: &Stream, mean: f64, deviation: f64, seed: u64) -> Result<()> {
        let is_valid = mean.is_finite() && deviation.is_finite() && deviation >= 0.0;
        ensure!(is_valid, INVALID_VALUE, "no distribution has the mean {mean} and the deviation {deviation}");
        self.with_array(|out| {
            let dtype = out.dtype();
            ensure!(
                Kind::of(dtype) == Kind::Float,
                INVALID_VALUE,
                "a normal distribution is of real floats, not {dtype}"
            );
            fill_randomly(
                &*stream.state()?,
                out,
                "normal",
                computed_as(dtype),
                [mean, deviation].map(Number::Float),
                seed,
            )
        })
    }
}
