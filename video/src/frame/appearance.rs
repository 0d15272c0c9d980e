//! What a frame says about its colours and its shape.

use gst_video::{VideoChromaSite, VideoColorMatrix, VideoColorRange, VideoCropMeta, VideoInfo, VideoOrientationMethod};

use super::Frame;
use crate::ffi::cudagst::Buffer;
use crate::ffi::gst_analytics::Detection;
use crate::layout::Plane;
use crate::look::{FLIP_X, FLIP_Y, Look, SWAP, is_orientation};
use crate::types::{Result, ensure};

/// All that a kernel needs of a frame.
pub(crate) struct Pixels {
    pub(crate) bytes: Buffer,
    pub(crate) planes: Vec<Plane>,
    pub(crate) info: VideoInfo,
    pub(crate) look: Look,
}

impl Pixels {
    pub(crate) fn upright_size(&self) -> [u32; 2] {
        let (width, height) = (self.info.width(), self.info.field_height());
        if self.look.turn() & SWAP == 0 { [width, height] } else { [height, width] }
    }

    /// The corner of a stored pixel that is nearest to a point of the upright picture.
    pub(crate) fn stored(&self, [x, y]: [f32; 2]) -> [i32; 2] {
        let turn = self.look.turn();
        let [x, y] = if turn & SWAP == 0 { [x, y] } else { [y, x] };
        [(x, self.info.width(), FLIP_X), (y, self.info.field_height(), FLIP_Y)].map(|(at, length, flip)| {
            let at = (at.round() as i32).clamp(0, length as i32);
            if turn & flip == 0 { at } else { length as i32 - at }
        })
    }
}

impl Frame {
    pub(crate) fn pixels(&self) -> Result<Pixels> {
        self.with(|state| {
            let planes = state.planes.iter().map(|(plane, _)| plane.clone()).collect();
            state.has_been_read = true;
            Ok(Pixels { bytes: state.mapping.bytes().clone(), planes, info: state.info.clone(), look: state.look })
        })
    }

    pub(crate) fn set_source(&self, source: i32) -> Result<()> {
        self.change(|state| state.source = source)
    }

    pub(crate) fn add_detections(&self, detections: impl Iterator<Item = Detection>) -> Result<()> {
        self.change(|state| state.detections.extend(detections))
    }

    /// Returns: the number of the `Batcher`'s source that it came from, or -1
    pub fn get_source(&self) -> i32 {
        self.peek(|state| state.source).unwrap_or(-1)
    }

    /// The matrix between its samples and RGB. If the caps name none, it is BT.601 up to 576 rows, and BT.709 above.
    ///
    /// Returns: the matrix
    pub fn get_color_matrix(&self) -> VideoColorMatrix {
        self.peek(|state| state.look.matrix).unwrap_or(VideoColorMatrix::Unknown)
    }

    /// The range of its samples. If the caps name none, it is limited for YUV, and full for RGB and grey.
    ///
    /// Returns: the range
    pub fn get_color_range(&self) -> VideoColorRange {
        self.peek(|state| state.look.range).unwrap_or(VideoColorRange::Unknown)
    }

    /// Where its chroma samples lie. If the caps do not say, they are at the left in a limited range, and else in the middle.
    ///
    /// Returns: the siting
    pub fn get_chroma_site(&self) -> VideoChromaSite {
        self.peek(|state| state.look.siting).unwrap_or(VideoChromaSite::empty())
    }

    /// Returns: a stored pixel's width over its height
    pub fn get_pixel_aspect_ratio(&self) -> f64 {
        self.peek(|state| state.look.aspect).unwrap_or(0.0)
    }

    /// The part of its buffer that the frame is. The planes have been cut to that already.
    ///
    /// Returns: the left and top edges, the width and the height
    pub fn get_crop(&self) -> Vec<u32> {
        let crop = self.peek(|state| {
            let (left, top, ..) = state.buffer.meta::<VideoCropMeta>().map_or((0, 0, 0, 0), |crop| crop.rect());
            vec![left, top, state.info.width(), state.info.field_height()]
        });
        crop.unwrap_or_default()
    }

    /// How the stored picture must be turned to be upright. `pull()` and a `Batcher` take that from the stream's tag.
    ///
    /// Returns: the turn
    pub fn get_orientation(&self) -> VideoOrientationMethod {
        self.peek(|state| state.look.orientation).unwrap_or(VideoOrientationMethod::Identity)
    }

    /// Says how the stored picture must be turned to be upright, which a sample does not.
    ///
    /// @orientation: any but `AUTO` and `CUSTOM`
    pub fn set_orientation(&self, orientation: VideoOrientationMethod) -> Result<()> {
        ensure!(is_orientation(orientation), INVALID_VALUE, "the orientation {orientation:?} is no turn or flip");
        self.change(|state| state.look.orientation = orientation)
    }
}
