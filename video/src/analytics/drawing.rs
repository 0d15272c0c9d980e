//! Boxes, labels and masks on writable frames.

use font8x8::{BASIC_FONTS, GREEK_FONTS, HIRAGANA_FONTS, LATIN_FONTS, UnicodeFonts};
use glib::Value;
use glib::prelude::*;

use super::kernels::kernel;
use super::pixels::Batch;
use super::preprocessor::Preprocessor;
use super::settings::{Fit, Settings};
use super::tensors::{boxes_of, classes_of, fitted};
use crate::ffi::cudagst::{DataType, Stream, Tensor};
use crate::frame::Frame;
use crate::types::{Result, ensure};

const MOST_LETTERS: usize = 31;
/// As in `draw.cu`: the pixels of a block.
const TILE: [u32; 2] = [128, 64];

/// As `draw.cu` takes them.
fn lettering(stream: &Stream, labels: &[&str]) -> Result<Tensor> {
    let fonts: [&dyn Fn(char) -> Option<[u8; 8]>; 4] =
        [&|it| BASIC_FONTS.get(it), &|it| LATIN_FONTS.get(it), &|it| GREEK_FONTS.get(it), &|it| HIRAGANA_FONTS.get(it)];
    let glyph = |letter| fonts.iter().find_map(|font| font(letter)).or(BASIC_FONTS.get('?')).unwrap_or_default();
    let mut rows = vec![[[0; 8]; 1 + MOST_LETTERS]; labels.len()];
    for ([length, letters @ ..], label) in rows.iter_mut().zip(labels) {
        length[0] = letters.iter_mut().zip(label.chars()).map(|(place, letter)| *place = glyph(letter)).count() as u8;
    }
    Tensor::upload(
        stream,
        DataType::UINT64,
        &[labels.len() as u64, 1 + MOST_LETTERS as u64],
        rows.as_flattened().as_flattened(),
    )
}

fn draw(stream: &Stream, name: &'static str, batch: &Batch, settings: Settings, own: &[Value]) -> Result<()> {
    for part in batch.parts(|pixels| settings.place(pixels)) {
        let sizes = || part.frames.iter().map(|pixels| [pixels.info.width(), pixels.info.field_height()]);
        let [across, down] = [0, 1].map(|axis| sizes().map(|size| size[axis].div_ceil(TILE[axis])).max().unwrap_or(1));
        let grid = [across, down, part.frames.len() as u32];
        kernel(stream, name)?.launch(stream, grid, [32, 8], &part.arguments(own.iter().cloned()))?;
    }
    Ok(())
}

/// Draws outlines on writable frames, in a colour for each class, with the first box on top.
///
/// An empty box is passed over, and so is one with a negative class.
///
/// @stream: the stream that the work is queued on
/// @frames: writable frames of any formats and sizes
/// @boxes: [frames, count, 4] of left, top, right and bottom in upright pixels
/// @classes: [frames, count] of integers, or none if all are of class 0
/// @labels: the name of each class, of which 31 letters are shown, or none
pub fn draw_boxes(
    stream: &Stream,
    frames: &[Frame],
    boxes: &Tensor,
    classes: Option<&Tensor>,
    labels: Option<&[&str]>,
) -> Result<()> {
    let (batch, (boxes, shape)) = (Batch::new(frames, true)?, boxes_of(stream, boxes, Some(frames.len() as u64))?);
    let (classes, labels) =
        (classes_of(stream, classes, shape)?, labels.map(|labels| lettering(stream, labels)).transpose()?);
    draw(stream, "draw_boxes", &batch, Settings::default(), &[boxes.to_value(), classes.to_value(), labels.to_value()])
}

/// Tints writable frames with the colour of each pixel's class. Class 0 is left as it is.
///
/// @stream: the stream that the work is queued on
/// @frames: writable frames of any formats and sizes
/// @masks: [frames, rows, columns] of integers or booleans, at any resolution
/// @opacity: from 0 to 1
/// @preprocessor: if the masks cover a model's input, what made that; with none, each covers its upright frame
pub fn draw_masks(
    stream: &Stream,
    frames: &[Frame],
    masks: &Tensor,
    opacity: f64,
    preprocessor: Option<&Preprocessor>,
) -> Result<()> {
    ensure!((0.0..=1.0).contains(&opacity), INVALID_VALUE, "the opacity is {opacity}, and must be from 0 to 1");
    let is_float = crate::ffi::cudagst::type_name(masks.parts()?.1.dtype).contains("float");
    ensure!(
        !is_float,
        INVALID_VALUE,
        "the masks are floats, and must be classes; compare them with a threshold, or take argmax"
    );
    let (batch, shape) = (Batch::new(frames, true)?, [Some(frames.len() as u64), None, None]);
    let (masks, _) = fitted(stream, "masks", masks, DataType::INT32, &shape)?;
    let settings =
        preprocessor.map_or(Ok(Settings { fit: Fit::Stretch, ..Settings::default() }), Preprocessor::settings)?;
    let [width, height] = settings.size.map(Value::from);
    draw(stream, "draw_masks", &batch, settings, &[masks.to_value(), width, height, opacity.to_value()])
}
