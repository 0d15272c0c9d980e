//! Fourier transforms.

use std::sync::Arc;

use super::array::{Array, Output, axes_of};
use super::formula::{Kind, Number, promote};
use super::map::{Own, own_formula};
use crate::driver::{FftPlan, Transform};
use crate::ffi::Class;
use crate::kernel::when_streams_are_done;
use crate::memory::{Order, Span, Tensor, queue_work};
use crate::runtime::{Deferred, Recent, Stream, StreamState};
use crate::types::{DataType, Result, ensure};

/// A context's. Each holds its tables on the GPU, and borrows its workspace for a run.
struct Plans(Recent<Transform, Arc<Deferred<FftPlan>>>);

impl Default for Plans {
    fn default() -> Self {
        Self(Recent::new(16))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forward,
    Inverse,
    FromReal,
    /// With the length of the last axis, or 0 for the usual one.
    ToReal(u64),
}

/// Both are packed, with the axes of `lengths` last.
fn run(stream: &StreamState, input: &Array, out: &Array, lengths: Vec<u64>, is_inverse: bool) -> Result<()> {
    static SCALE: Own = own_formula!("x * factor", "x", "factor");
    static REAL: Own = own_formula!("real(x)", "x");
    let (batch, count) =
        (out.shape()[..out.shape().len() - lengths.len()].iter().product(), lengths.iter().product::<u64>());
    let transform = Transform { input: input.dtype(), output: out.dtype(), lengths, batch };
    let plan = stream.context.extra::<Plans>().0.get_or_make(transform, |transform| {
        let transform = transform.clone();
        when_streams_are_done(&stream.context, move |context| {
            let plan = FftPlan::new(&context.driver.enter()?, &transform)?;
            // cuFFT does not say what a plan holds. Its tables grow with the lengths.
            Ok(Arc::new(context.stalling(plan, (4 << 20) + 16 * transform.lengths.iter().sum::<u64>())))
        })
    })?;
    let workspace = Array::new(stream, DataType::UINT8, &[plan.workspace])?;
    let kept = Span::opaque(&stream.context, plan.clone(), 0).ordered_as(Order::Unordered);
    let is_overwritten = out.dtype().part().is_none();
    if is_overwritten {
        // NumPy ignores the imaginary parts of the frequencies 0 and n / 2. cuFFT takes it for granted that they are 0.
        let last = input.shape().len() - 1;
        for frequency in [0].into_iter().chain(count.is_multiple_of(2).then_some(count / 2)) {
            let part = input.part(last, frequency, 1)?;
            REAL.map(stream, &[&part], &[], &part)?;
        }
    }
    let uses = [
        input.used_on(stream, is_overwritten)?,
        out.used_on(stream, true)?,
        workspace.used_on(stream, true)?,
        kept.source(stream)?,
    ];
    let regions =
        [input.layout.extent_in(input.span.region)?, out.layout.extent_in(out.span.region)?, workspace.span.region];
    queue_work(stream, &uses, |current, stream| plan.run(current, stream, regions, is_inverse))?;
    if is_inverse { SCALE.map(stream, &[out], &[Number::Float(1.0 / count as f64)], out) } else { Ok(()) }
}

impl Tensor {
    fn transform(&self, object: &Stream, axes: Option<&[i32]>, direction: Direction, out: Output) -> Result<Self> {
        let stream = &*object.state()?;
        self.with_array(|array| {
            let (axes, mut shape, dtype) = (axes_of(array.shape(), axes)?, array.shape().to_vec(), array.dtype());
            ensure!(
                (1..=3).contains(&axes.len()),
                INVALID_VALUE,
                "a transform has 1 to 3 axes, not {}; name them",
                axes.len()
            );
            let complex = if Kind::of(dtype) <= Kind::Integer {
                DataType::COMPLEX128
            } else {
                promote(dtype, DataType::COMPLEX64)
            };
            let (real, last) = (complex.part().unwrap_or(complex), axes[axes.len() - 1]);
            let mut lengths: Vec<_> = axes.iter().map(|axis| shape[*axis]).collect();
            let (from, to) = match direction {
                Direction::FromReal => {
                    ensure!(
                        dtype.part().is_none(),
                        INVALID_VALUE,
                        "the tensor is {dtype}, and must be real; use fft()"
                    );
                    shape[last] = shape[last] / 2 + 1;
                    (real, complex)
                }
                Direction::ToReal(length) => {
                    let (half, length) =
                        (shape[last], if length > 0 { length } else { 2 * shape[last].saturating_sub(1) });
                    ensure!(
                        length / 2 + 1 == half,
                        INVALID_VALUE,
                        "{length} numbers have {} frequencies, and axis {last} has {half}",
                        length / 2 + 1
                    );
                    (shape[last], lengths[axes.len() - 1]) = (length, length);
                    (complex, real)
                }
                _ => (complex, complex),
            };
            ensure!(!lengths.contains(&0), INVALID_VALUE, "a transform of the lengths {lengths:?} has no elements");
            if let (Direction::ToReal(_), [others @ .., _]) = (direction, &axes[..])
                && !others.is_empty()
            {
                // Only along one axis can `run` make the input symmetric.
                let others: Vec<_> = others.iter().map(|axis| *axis as i32).collect();
                return self.ifft(object, Some(&others))?.transform(object, Some(&[last as i32]), direction, out);
            }
            // cuFFT wants a real array aligned as a complex one.
            let suits = |array: &Array| array.layout.packed && array.address().is_multiple_of(complex.size());
            out.fill(stream, to, &shape, |out| {
                let (turned, out) = (array.with_last(&axes)?, out.with_last(&axes)?);
                let is_usable = dtype == from && suits(&turned) && to == complex;
                let copy = || {
                    Array::new(stream, from, turned.shape())
                        .and_then(|new| new.convert_from(stream, &turned).map(|()| new))
                };
                let input = if is_usable { turned.borrow() } else { copy()? };
                let is_inverse = matches!(direction, Direction::Inverse | Direction::ToReal(_));
                // An output overlaps itself, which asks for a temporary.
                out.fill_packed(stream, &[if suits(&out) { &input } else { &out }], |out| {
                    run(stream, &input, out, lengths, is_inverse)
                })
            })
        })
    }

    /// Computes the discrete Fourier transform, as NumPy's `fftn` does.
    ///
    /// The result is complex64 for float32 and narrower floats, and else complex128.
    ///
    /// @stream: the stream that the work is queued on
    /// @axes: one to three axes, or none for all
    /// Returns: a new packed tensor
    /// Calls: cufftMakePlanMany64, cufftXtExec
    pub fn fft(&self, stream: &Stream, axes: Option<&[i32]>) -> Result<Self> {
        self.transform(stream, axes, Direction::Forward, Output::New)
    }

    /// Like `fft()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @axes: one to three axes, or none for all
    /// @out: where the result goes
    /// Calls: cufftMakePlanMany64, cufftXtExec
    pub fn fft_into(&self, stream: &Stream, axes: Option<&[i32]>, out: &Tensor) -> Result<()> {
        self.transform(stream, axes, Direction::Forward, Output::Given(out)).map(drop)
    }

    /// The inverse of `fft()`. It divides by the number of elements in a transform.
    ///
    /// @stream: the stream that the work is queued on
    /// @axes: one to three axes, or none for all
    /// Returns: a new packed tensor
    /// Calls: cufftMakePlanMany64, cufftXtExec
    pub fn ifft(&self, stream: &Stream, axes: Option<&[i32]>) -> Result<Self> {
        self.transform(stream, axes, Direction::Inverse, Output::New)
    }

    /// Like `ifft()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @axes: one to three axes, or none for all
    /// @out: where the result goes
    /// Calls: cufftMakePlanMany64, cufftXtExec
    pub fn ifft_into(&self, stream: &Stream, axes: Option<&[i32]>, out: &Tensor) -> Result<()> {
        self.transform(stream, axes, Direction::Inverse, Output::Given(out)).map(drop)
    }

    /// Like `fft()`, for real numbers. Of the last of the axes, with n elements, it gives only the first n / 2 + 1 frequencies.
    ///
    /// @stream: the stream that the work is queued on
    /// @axes: one to three axes, or none for all
    /// Returns: a new packed tensor
    /// Calls: cufftMakePlanMany64, cufftXtExec
    pub fn rfft(&self, stream: &Stream, axes: Option<&[i32]>) -> Result<Self> {
        self.transform(stream, axes, Direction::FromReal, Output::New)
    }

    /// Like `rfft()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @axes: one to three axes, or none for all
    /// @out: where the result goes
    /// Calls: cufftMakePlanMany64, cufftXtExec
    pub fn rfft_into(&self, stream: &Stream, axes: Option<&[i32]>, out: &Tensor) -> Result<()> {
        self.transform(stream, axes, Direction::FromReal, Output::Given(out)).map(drop)
    }

    /// The inverse of `rfft()`.
    ///
    /// @stream: the stream that the work is queued on
    /// @axes: one to three axes, or none for all
    /// @samples: how many real numbers the last of the axes had, or 0 for the even number that fits
    /// Returns: a new packed tensor
    /// Calls: cufftMakePlanMany64, cufftXtExec
    pub fn irfft(&self, stream: &Stream, axes: Option<&[i32]>, samples: u64) -> Result<Self> {
        self.transform(stream, axes, Direction::ToReal(samples), Output::New)
    }

    /// Like `irfft()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @axes: one to three axes, or none for all
    /// @samples: how many real numbers the last of the axes had, or 0 for the even number that fits
    /// @out: where the result goes
    /// Calls: cufftMakePlanMany64, cufftXtExec
    pub fn irfft_into(&self, stream: &Stream, axes: Option<&[i32]>, samples: u64, out: &Tensor) -> Result<()> {
        self.transform(stream, axes, Direction::ToReal(samples), Output::Given(out)).map(drop)
    }
}
