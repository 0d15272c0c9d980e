//! Frames as the arguments of a kernel. The structs are those of `pixels.cu`.

use glib::prelude::*;
use glib::{Bytes, Value};
use gst_video::{VideoChromaSite, VideoColorRange, VideoFormat};

use crate::ffi::cudagst::Buffer;
use crate::frame::{Frame, Pixels};
use crate::types::{Result, ensure};

/// The frames of one launch, which has 4 KiB for its arguments.
const MOST: usize = 32;
const PICTURE_SIZE: usize = 104;

pub(super) fn floats(numbers: impl IntoIterator<Item = f64>) -> impl Iterator<Item = u8> {
    numbers.into_iter().flat_map(|number| (number as f32).to_le_bytes())
}

pub(super) fn words<const N: usize>(numbers: [u32; N]) -> impl Iterator<Item = u8> {
    numbers.into_iter().flat_map(u32::to_le_bytes)
}

fn write(to: &mut Vec<u8>, pixels: &Pixels, placement: [f64; 4]) {
    let Pixels { bytes, planes, info, look } = pixels;
    let (format, word, start) = (info.format_info(), planes[0].sample.size, bytes.address());
    for index in 0..3 {
        let component = if format.is_gray() { 0 } else { index };
        let plane = &planes[format.plane()[component] as usize];
        let (offset, shift) = match info.format() {
            VideoFormat::Rgb10a2Le => (0, 10 * index as u32),
            VideoFormat::Bgr10a2Le => (0, 20 - 10 * index as u32),
            // For the V of P010 and its like, GStreamer counts in words.
            _ => (format.poffset()[component].next_multiple_of(word as u32), format.shift()[component]),
        };
        to.extend((start + plane.offset + u64::from(offset)).to_le_bytes());
        to.extend((plane.pitch as i32).to_le_bytes());
        let step = format.pixel_stride()[component] as u32;
        to.extend([step, format.w_sub()[component], format.h_sub()[component], shift].map(|number| number as u8));
    }
    to.extend(words([info.width(), info.field_height()]));
    let model = if format.is_yuv() { 0 } else { 1 + u8::from(format.is_gray()) };
    let [across, down] = [VideoChromaSite::H_COSITED, VideoChromaSite::V_COSITED].map(|it| look.siting.contains(it));
    to.extend([word as u8, model, look.turn(), u8::from(across) | u8::from(down) << 1]);

    // A 16-bit word is read whole, so its unused low bits scale the range.
    let unit = if word == 2 { f64::from(1 << format.shift()[0]) } else { 1.0 };
    let levels = f64::from(1 << format.depth()[0]);
    let ranges = match look.range {
        VideoColorRange::Range16_235 => [16.0, 219.0, 128.0, 224.0].map(|of_256| of_256 * levels / 256.0),
        _ => [0.0, levels - 1.0, levels / 2.0, levels - 1.0],
    };
    let (red, blue) = look.matrix.kr_kb().unwrap_or((0.299, 0.114));
    to.extend(floats(
        [look.upright_aspect(), red, blue].into_iter().chain(ranges.map(|it| it * unit)).chain(placement),
    ));
}

/// Some frames, which stay on the GPU while this lasts.
pub(super) struct Batch(pub(super) Vec<Pixels>);

/// Those of one launch.
pub(super) struct Part<'a> {
    pub(super) first: u32,
    pub(super) frames: &'a [Pixels],
    /// The kernel's first argument.
    pub(super) pictures: Value,
}

impl Batch {
    pub(super) fn new(frames: &[Frame], writes: bool) -> Result<Self> {
        let read = |(index, frame): (usize, &Frame)| {
            let pixels = frame.pixels().map_err(|failure| failure.with_prefix(format_args!("frame {index}")))?;
            ensure!(
                !writes || frame.is_writable(),
                NOT_PERMITTED,
                "frame {index} is read-only; ask for a writable one, as with Batcher.set_writable()"
            );
            let is_aligned =
                pixels.planes.iter().all(|plane| (plane.offset | plane.pitch as u64).is_multiple_of(plane.sample.size));
            ensure!(is_aligned, NOT_SUPPORTED, "the rows of frame {index} are not aligned to its samples");
            Ok(pixels)
        };
        frames.iter().enumerate().map(read).collect::<Result<_>>().map(Self)
    }

    pub(super) fn parts<'a>(&'a self, place: impl Fn(&Pixels) -> [f64; 4] + 'a) -> impl Iterator<Item = Part<'a>> {
        (0..).step_by(MOST).zip(self.0.chunks(MOST)).map(move |(first, frames)| {
            let mut bytes = Vec::with_capacity(16 + MOST * PICTURE_SIZE);
            bytes.extend(words([first, frames.len() as u32, self.0.len() as u32, 0]));
            frames.iter().for_each(|pixels| write(&mut bytes, pixels, place(pixels)));
            bytes.resize(16 + MOST * PICTURE_SIZE, 0);
            Part { first, frames, pictures: Bytes::from_owned(bytes).to_value() }
        })
    }
}

impl Part<'_> {
    /// `own` are the arguments between the pictures and their memory.
    pub(super) fn arguments(self, own: impl IntoIterator<Item = Value>) -> Vec<Value> {
        let memory = (0..MOST).map(|index| self.frames.get(index).map(|pixels| &pixels.bytes as &Buffer).to_value());
        [self.pictures].into_iter().chain(own).chain(memory).collect()
    }
}
