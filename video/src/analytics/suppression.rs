//! Non-maximum suppression.

use glib::prelude::*;

use super::kernels::kernel;
use super::tensors::{boxes_of, classes_of, one_for_each_box};
use crate::ffi::cudagst::{DataType, Stream, Tensor};
use crate::types::{Result, ensure};

/// As in `suppress.cu`.
const THREADS: u32 = 512;

/// Keeps each frame's best boxes, leaving out any that overlaps a better one of its class, as torchvision's `batched_nms` does.
///
/// Nothing waits, so the results have a fixed length. The places that are left over have an empty box, a score of 0,
/// and -1 for the class and the index. The other calls pass over those.
///
/// @stream: the stream that the work is queued on
/// @boxes: [frames, count, 4] of left, top, right and bottom
/// @scores: [frames, count]
/// @classes: [frames, count] of integers, or none if all are of one class
/// @score_threshold: a box with a lower score is left out
/// @iou_threshold: the most intersection over union that two kept boxes may have
/// @max_boxes: how many boxes to keep of each frame
/// Returns: four new tensors, best first: boxes [frames, max_boxes, 4], and their scores, classes and indices
pub fn non_max_suppression(
    stream: &Stream,
    boxes: &Tensor,
    scores: &Tensor,
    classes: Option<&Tensor>,
    score_threshold: f64,
    iou_threshold: f64,
    max_boxes: u32,
) -> Result<Vec<Tensor>> {
    ensure!(
        (0.0..=1.0).contains(&iou_threshold),
        INVALID_VALUE,
        "the IoU threshold is {iou_threshold}, and must be from 0 to 1"
    );
    ensure!(!score_threshold.is_nan(), INVALID_VALUE, "the score threshold is NaN");
    let (boxes, shape @ [frames, count]) = boxes_of(stream, boxes, None)?;
    ensure!(frames <= i32::MAX as u64, INVALID_VALUE, "{frames} frames are too many");
    let (scores, classes) =
        (one_for_each_box(stream, "scores", scores, DataType::FLOAT32, shape)?, classes_of(stream, classes, shape)?);
    let new = |(dtype, rank): (DataType, usize)| Tensor::new(stream, dtype, &[frames, max_boxes.into(), 4][..rank]);
    let kinds = [(DataType::FLOAT32, 3), (DataType::FLOAT32, 2), (DataType::INT64, 2), (DataType::INT64, 2)];
    let results = kinds.into_iter().map(new).collect::<Result<Vec<_>>>()?;
    if frames > 0 {
        let mut arguments = vec![boxes.to_value()];
        arguments.extend(scores.top_k(stream, count, 1)?.iter().map(ToValue::to_value));
        arguments.extend([classes.to_value(), score_threshold.to_value(), iou_threshold.to_value()]);
        arguments.extend(results.iter().map(ToValue::to_value));
        kernel(stream, "suppress")?.launch(stream, [frames as u32, 1, 1], [THREADS, 1], &arguments)?;
    }
    Ok(results)
}
