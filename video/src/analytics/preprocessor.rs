use glib::Bytes;
use glib::prelude::*;

use super::geometry::place;
use super::kernels::kernel;
use super::pixels::{Batch, floats, words};
use super::settings::{Fit, Interpolation, Layout, Settings};
use super::tensors::{boxes_of, fitted};
use crate::ffi::class;
use crate::ffi::cudagst::{DataType, Stream, Tensor, type_name};
use crate::frame::{Frame, Pixels};
use crate::types::{Result, ensure, error};

/// As in `prepare.cu`: a block's threads, and the rows that each takes.
const BLOCK: [u32; 2] = [32, 8];
const ROWS: u32 = 8;
const MOST_IN_GRID: u32 = 65535;

class! {
    /// Turns frames of any formats and sizes into one tensor for a model.
    ///
    /// By default that is [frames, 3, height, width] of float32, as RGB from 0 to 1, letterboxed on grey.
    ///
    /// @width: The width of the model's input.
    /// @height: The height of the model's input.
    /// @fit: How a frame of another shape is fitted to that.
    /// @interpolation: How it is resized.
    /// @layout: The order of the result's axes.
    /// @dtype: The result's type: float32 or float16 from 0 to 1, or uint8 from 0 to 255.
    /// @bgr: Whether blue is the first colour, and red the last.
    /// @pad: The grey of the bars, from 0 to 255.
    #[settings]
    pub struct Preprocessor(Settings);
}

impl Settings {
    pub(super) fn place(&self, pixels: &Pixels) -> [f64; 4] {
        let [width, height] = pixels.upright_size().map(f64::from);
        place(self.fit, [width * pixels.look.upright_aspect(), height], self.size)
    }

    fn shape(&self, count: u64) -> [u64; 4] {
        let [width, height] = self.size.map(u64::from);
        if self.layout == Layout::Nchw { [count, 3, height, width] } else { [count, height, width, 3] }
    }

    /// The size of an element, and for each colour what it is multiplied by and what is then added.
    fn conversion(&self) -> Result<(u32, [[f64; 3]; 2])> {
        let [mean, deviation] = self.normalization.unwrap_or([[0.0; 3], [1.0; 3]]);
        let normalized = [deviation.map(f64::recip), [0, 1, 2].map(|colour| -mean[colour] / deviation[colour])];
        match self.dtype {
            DataType::FLOAT32 => Ok((4, normalized)),
            DataType::FLOAT16 => Ok((2, normalized)),
            DataType::UINT8 if self.normalization.is_none() => Ok((1, [[255.0; 3], [0.0; 3]])),
            DataType::UINT8 => {
                Err(error!(INVALID_VALUE, "uint8 cannot hold normalized values; choose a float for dtype"))
            }
            other => Err(error!(INVALID_VALUE, "dtype is {}, and must be float32, float16 or uint8", type_name(other))),
        }
    }

    /// With `boxes` as `prepare.cu` takes them, and their count.
    fn run(
        &self,
        stream: &Stream,
        batch: &Batch,
        boxes: Option<(Tensor, u64)>,
        out: Option<&Tensor>,
    ) -> Result<Tensor> {
        let (count, (size, [scales, offsets])) =
            (boxes.as_ref().map_or(batch.0.len() as u64, |it| it.1), self.conversion()?);
        ensure!(count <= i32::MAX as u64, INVALID_VALUE, "{count} boxes are too many");
        let (shape, kernel) = (self.shape(count), kernel(stream, "prepare")?);
        let out = out.cloned().map_or_else(|| Tensor::new(stream, self.dtype, &shape), Ok)?;
        let (buffer, view) = out.parts()?;
        ensure!(
            view.dtype == self.dtype && view.shape == shape,
            INVALID_VALUE,
            "the result is {} of shape {shape:?}, and the output {} of shape {:?}",
            type_name(self.dtype),
            type_name(view.dtype),
            view.shape
        );
        let order = if self.layout == Layout::Nchw { [0, 1, 2, 3] } else { [0, 3, 1, 2] };
        let (mut address, mut strides) = (buffer.address() + view.offset, order.map(|axis| view.strides[axis]));
        let bits = strides.iter().fold(address, |bits, stride| bits | *stride as u64);
        ensure!(bits.is_multiple_of(size.into()), INVALID_VALUE, "the output's elements are not aligned");
        if self.is_bgr {
            (address, strides[1]) = (address.wrapping_add_signed(2 * strides[1]), -strides[1]);
        }
        let (boxes, [width, height]) = (boxes.map(|it| it.0), self.size);
        for part in batch.parts(|pixels| self.place(pixels)) {
            // Only the GPU knows which frame a box is of, so each launch looks at them all.
            let images =
                if boxes.is_some() { 0..count as u32 } else { part.first..part.first + part.frames.len() as u32 };
            let mut arguments = part.arguments([0.to_value(), boxes.to_value(), buffer.to_value()]);
            for first in images.clone().step_by(MOST_IN_GRID as usize) {
                let mut bytes = Vec::from(address.to_le_bytes());
                bytes.extend(strides.into_iter().flat_map(i64::to_le_bytes));
                bytes.extend(words([width, height, size, self.fit as u32, self.interpolation as u32, first]));
                bytes.extend(floats(
                    [f64::from(self.pad) / 255.0].into_iter().chain(scales).chain(offsets).chain([0.0]),
                ));
                arguments[1] = Bytes::from_owned(bytes).to_value();
                let grid =
                    [width.div_ceil(BLOCK[0]), height.div_ceil(BLOCK[1] * ROWS), MOST_IN_GRID.min(images.end - first)];
                kernel.launch(stream, grid, BLOCK, &arguments)?;
            }
        }
        Ok(out)
    }

    fn run_regions(&self, stream: &Stream, frames: &[Frame], boxes: &Tensor, out: Option<&Tensor>) -> Result<Tensor> {
        let batch = Batch::new(frames, false)?;
        let (boxes, count) = match boxes.parts()?.1.shape[..] {
            [count, 5] => (fitted(stream, "boxes", boxes, DataType::FLOAT32, &[None; 3])?.0, count),
            _ => boxes_of(stream, boxes, Some(frames.len() as u64))
                .map(|(boxes, [frames, each])| (boxes, frames * each))?,
        };
        ensure!(count == 0 || !frames.is_empty(), INVALID_VALUE, "there are {count} boxes, and no frames");
        self.run(stream, &batch, Some((boxes, count)), out)
    }
}

impl Preprocessor {
    pub(super) fn settings(&self) -> Result<Settings> {
        self.inner().lock().checked()
    }

    /// Makes one with the usual settings, which its properties change. It needs no GPU.
    ///
    /// @width: the width of the model's input
    /// @height: its height
    pub fn new(width: u32, height: u32) -> Result<Self> {
        let new = glib::Object::new::<Self>();
        new.inner().lock().size = [width, height];
        new.settings().map(|_| new)
    }

    /// Has each value, which is from 0 to 1, become (value - mean) / deviation. That goes for the bars too.
    ///
    /// @mean: for red, green and blue, in that order even with `bgr`
    /// @deviation: the same
    pub fn set_normalization(&self, mean: &[f64], deviation: &[f64]) -> Result<()> {
        let (Ok(mean), Ok(deviation)) = (<[f64; 3]>::try_from(mean), <[f64; 3]>::try_from(deviation)) else {
            return Err(error!(INVALID_VALUE, "the mean and the deviation need three numbers each"));
        };
        let is_valid = mean.iter().all(|part| part.abs() <= 1.0);
        ensure!(
            is_valid,
            INVALID_VALUE,
            "the mean is {mean:?}, and colours run from 0 to 1; divide it and the deviation by 255"
        );
        ensure!(
            deviation.iter().all(|part| part.is_normal()),
            INVALID_VALUE,
            "a colour cannot be divided by the deviation {deviation:?}"
        );
        self.inner().lock().normalization = Some([mean, deviation]).filter(|it| *it != [[0.0; 3], [1.0; 3]]);
        Ok(())
    }

    /// Where a frame lies in the model's input. With the fit `CROP`, that reaches beyond the input's edges.
    ///
    /// @frame: any frame
    /// Returns: the left, top, right and bottom edges, in the input's pixels
    pub fn get_frame_bounds(&self, frame: &Frame) -> Result<Vec<f64>> {
        Ok(self.settings()?.place(&frame.pixels()?).into())
    }

    /// Converts, turns upright and resizes the frames, with one launch for every 32. They can be closed at once.
    ///
    /// @stream: the stream that the work is queued on
    /// @frames: frames of any formats and sizes
    /// Returns: a new packed tensor, with an image for each frame
    pub fn run(&self, stream: &Stream, frames: &[Frame]) -> Result<Tensor> {
        self.settings()?.run(stream, &Batch::new(frames, false)?, None, None)
    }

    /// Like `run()`, into a tensor of the caller's, which has the result's type and shape, and any strides.
    ///
    /// @stream: the stream that the work is queued on
    /// @frames: frames of any formats and sizes
    /// @out: where the result goes
    pub fn run_into(&self, stream: &Stream, frames: &[Frame], out: &Tensor) -> Result<()> {
        self.settings()?.run(stream, &Batch::new(frames, false)?, None, Some(out)).map(drop)
    }

    /// Like `run()`, for boxes within the frames. What lies outside a frame is padding, and so is all of an empty box.
    ///
    /// @stream: the stream that the work is queued on
    /// @frames: frames of any formats and sizes
    /// @boxes: [frames, count, 4] of left, top, right and bottom in upright pixels, or [count, 5] with a frame's index first
    /// Returns: a new packed tensor, with an image for each box
    pub fn run_regions(&self, stream: &Stream, frames: &[Frame], boxes: &Tensor) -> Result<Tensor> {
        self.settings()?.run_regions(stream, frames, boxes, None)
    }

    /// Like `run_regions()`, into a tensor of the caller's, which has the result's type and shape, and any strides.
    ///
    /// @stream: the stream that the work is queued on
    /// @frames: frames of any formats and sizes
    /// @boxes: as for `run_regions()`
    /// @out: where the result goes
    pub fn run_regions_into(&self, stream: &Stream, frames: &[Frame], boxes: &Tensor, out: &Tensor) -> Result<()> {
        self.settings()?.run_regions(stream, frames, boxes, Some(out)).map(drop)
    }

    /// Takes boxes from the model's pixels to each upright frame's, and cuts them at its edges.
    ///
    /// @stream: the stream that the work is queued on
    /// @frames: those that `run()` was given
    /// @boxes: [frames, count, 4] of left, top, right and bottom
    /// Returns: a new tensor of float32, of the shape [frames, count, 4]
    pub fn map_boxes(&self, stream: &Stream, frames: &[Frame], boxes: &Tensor) -> Result<Tensor> {
        let out = Tensor::new(stream, DataType::FLOAT32, &boxes.parts()?.1.shape)?;
        self.map_boxes_into(stream, frames, boxes, &out).map(|()| out)
    }

    /// Like `map_boxes()`, into a tensor of the caller's, which may be `boxes` itself.
    ///
    /// @stream: the stream that the work is queued on
    /// @frames: those that `run()` was given
    /// @boxes: [frames, count, 4] of left, top, right and bottom
    /// @out: float32 of the same shape
    pub fn map_boxes_into(&self, stream: &Stream, frames: &[Frame], boxes: &Tensor, out: &Tensor) -> Result<()> {
        let (settings, batch, (_, view)) = (self.settings()?, Batch::new(frames, false)?, out.parts()?);
        let is_like = view.dtype == DataType::FLOAT32 && view.shape == boxes.parts()?.1.shape;
        ensure!(is_like, INVALID_VALUE, "the output must be float32, of the boxes' shape");
        let ((boxes, [_, count]), (out, _)) =
            (boxes_of(stream, boxes, Some(frames.len() as u64))?, boxes_of(stream, out, None)?);
        for part in batch.parts(|pixels| settings.place(pixels)).filter(|_| count > 0) {
            let grid = [count.div_ceil(64) as u32, part.frames.len() as u32, 1];
            kernel(stream, "map_boxes")?.launch(
                stream,
                grid,
                [256, 1],
                &[part.pictures, boxes.to_value(), out.to_value()],
            )?;
        }
        Ok(())
    }
}

impl Frame {
    /// Converts the frame to RGB, and turns it upright. A pixel stays one pixel, whatever its aspect ratio.
    ///
    /// @stream: the stream that the work is queued on
    /// Returns: a new packed tensor of uint8, of the shape [height, width, 3]
    pub fn to_rgb(&self, stream: &Stream) -> Result<Tensor> {
        let batch = Batch::new(std::slice::from_ref(self), false)?;
        let (size, dtype, interpolation) = (batch.0[0].upright_size(), DataType::UINT8, Interpolation::Nearest);
        let settings =
            Settings { size, dtype, interpolation, fit: Fit::Stretch, layout: Layout::Nhwc, ..Settings::default() };
        let (buffer, mut view) = settings.run(stream, &batch, None, None)?.parts()?;
        view.shape.remove(0);
        view.strides.remove(0);
        Tensor::over(&buffer, &view)
    }
}
