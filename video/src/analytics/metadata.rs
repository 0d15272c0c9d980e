//! Detections as GStreamer's own metadata.

use super::tensors::{boxes_of, classes_of, one_for_each_box};
use crate::ffi::cudagst::{DataType, Stream, Tensor};
use crate::ffi::gst_analytics::{self, Detection};
use crate::frame::Frame;
use crate::types::Result;

fn download<const N: usize, T>(stream: &Stream, tensor: &Tensor, read: fn([u8; N]) -> T) -> Result<Vec<T>> {
    Ok(tensor.read(stream)?.as_chunks::<N>().0.iter().copied().map(read).collect())
}

impl Frame {
    /// Has `push()` and `take_gst_buffer()` give the buffer these detections, as GstAnalytics' `GstAnalyticsODMtd`.
    ///
    /// It waits for the tensors, and needs GStreamer 1.24. An empty box is passed over, and so is one with a negative class.
    ///
    /// @stream: the stream to read them on
    /// @boxes: [count, 4] of left, top, right and bottom in upright pixels
    /// @scores: [count]
    /// @classes: [count] of integers, or none if all are of class 0
    /// @labels: the name of each class, or none to name them by number
    pub fn attach_detections(
        &self,
        stream: &Stream,
        boxes: &Tensor,
        scores: &Tensor,
        classes: Option<&Tensor>,
        labels: Option<&[&str]>,
    ) -> Result<()> {
        let (pixels, (boxes, shape)) = (self.pixels()?, boxes_of(stream, boxes, Some(1))?);
        let (scores, classes) = (
            one_for_each_box(stream, "scores", scores, DataType::FLOAT32, shape)?,
            classes_of(stream, classes, shape)?,
        );
        gst_analytics::check_is_there()?;
        let (boxes, scores) =
            (download(stream, &boxes, f32::from_le_bytes)?, download(stream, &scores, f32::from_le_bytes)?);
        let classes =
            classes.map_or(Ok(vec![0; scores.len()]), |classes| download(stream, &classes, i64::from_le_bytes))?;
        let detection = |((&[left, top, right, bottom], &score), &class): ((&[f32; 4], &f32), &i64)| {
            let class = usize::try_from(class).ok().filter(|_| right > left && bottom > top)?;
            let label = labels
                .and_then(|labels| labels.get(class))
                .map_or_else(|| class.to_string(), |label| label.to_string());
            let [a, b] = [[left, top], [right, bottom]].map(|corner| pixels.stored(corner));
            let area = [a[0].min(b[0]), a[1].min(b[1]), (a[0] - b[0]).abs(), (a[1] - b[1]).abs()];
            Some(Detection { label, area, score })
        };
        self.add_detections(boxes.as_chunks().0.iter().zip(&scores).zip(&classes).filter_map(detection))
    }
}
