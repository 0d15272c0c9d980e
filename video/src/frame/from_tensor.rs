//! Frames that the program makes: empty, or as copies of tensors.

use gst_video::VideoInfo;

use super::Frame;
use super::object::State;
use crate::blank::{Source, refill};
use crate::ffi::cudagst::{Closing, Stream, Tensor, View, type_name};
use crate::ffi::gst_cuda::CAPS_FEATURE;
use crate::layout::{Plane, is_for_cuda_memory, planes_of, read_caps};
use crate::mapping::{Mapping, usable_context};
use crate::types::{Result, ensure, error};

/// The views of each plane, in one of the shapes that a whole frame can have.
fn split(whole: &View, planes: &[Plane], format: &str) -> Result<Vec<View>> {
    let [first, others @ ..] = planes else { return Ok(Vec::new()) };
    let (are_alike, are_as_wide) = (
        others.iter().all(|plane| plane.shape() == first.shape()),
        others.iter().all(|plane| plane.row_size() == first.row_size()),
    );
    let wanted = match others {
        [] => return Ok(vec![whole.clone()]),
        _ if are_alike => vec![planes.len() as u64, first.rows, first.columns],
        _ if are_as_wide => vec![planes.iter().map(|plane| plane.rows).sum(), first.columns],
        _ => {
            return Err(error!(
                INVALID_VALUE,
                "the planes of this {format} frame differ in width; use new_from_planes()"
            ));
        }
    };
    ensure!(
        whole.shape == wanted,
        INVALID_VALUE,
        "this {format} frame needs the shape {wanted:?}, not {:?}",
        whole.shape
    );
    let mut start = 0;
    let part = |plane: &Plane| {
        let (steps, strides) = match whole.strides[..] {
            [down, across] => {
                (plane.rows, [down, across * plane.channels as i64, across][..plane.shape().len()].into())
            }
            _ => (1, whole.strides[1..].into()),
        };
        let offset = whole.offset.wrapping_add_signed(start * whole.strides[0]);
        start += steps as i64;
        View { dtype: whole.dtype, shape: plane.shape(), strides, offset }
    };
    Ok(planes.iter().map(part).collect())
}

fn check_fits(view: &mut View, plane: &Plane, what: &str) -> Result<()> {
    if plane.channels == 1 && view.shape.get(2..) == Some(&[1]) {
        view.shape.pop();
        view.strides.pop();
    }
    ensure!(
        view.dtype == plane.sample.dtype && view.shape == plane.shape(),
        INVALID_VALUE,
        "{what} must be {} of shape {:?}, not {} of shape {:?}",
        type_name(plane.sample.dtype),
        plane.shape(),
        type_name(view.dtype),
        view.shape
    );
    Ok(())
}

fn read_cuda_caps(caps: &gst::Caps) -> Result<VideoInfo> {
    let info = read_caps(caps)?;
    ensure!(
        is_for_cuda_memory(caps),
        INVALID_VALUE,
        "the caps must be video/x-raw({CAPS_FEATURE}), or elements would take the frame for system memory"
    );
    Ok(info)
}

fn frame_of(
    stream: &Stream,
    caps: &gst::Caps,
    sources: impl FnOnce(&[Plane], &str) -> Result<Vec<Source>>,
) -> Result<Frame> {
    let (context, info) = (usable_context(stream)?, read_cuda_caps(caps)?);
    let (planes, format) = (planes_of(&info)?, info.name());
    let mut sources = sources(&planes, format)?;
    for (index, ((bytes, view), plane)) in sources.iter_mut().zip(&planes).enumerate() {
        check_fits(view, plane, &format!("plane {index} of this {format} frame"))?;
        ensure!(
            bytes.context()?.handle() == context.handle(),
            INVALID_CONTEXT,
            "the tensor and the stream belong to different contexts"
        );
    }
    let mut buffer = gst::Buffer::new();
    let (mut mapping, planes) = refill(stream, buffer.make_mut(), &info, &sources)?;
    mapping.publish()?;
    // Its buffer is about to go where others see it.
    let mapping = Mapping::of(&mapping.bytes().view_copy_on_export()?)?;
    Frame::of(&context, State::new(caps.clone(), info, buffer, mapping, planes))
}

impl Frame {
    /// A writable frame in CUDA memory, with no defined content. Render into its planes, and then `push()` it.
    ///
    /// @stream: the stream that will use the frame
    /// @caps: fixed caps of raw video in CUDA memory, with the format and the size
    pub fn new(stream: &Stream, caps: &gst::Caps) -> Result<Self> {
        let (context, info, mut buffer) = (usable_context(stream)?, read_cuda_caps(caps)?, gst::Buffer::new());
        let (mapping, planes) = refill(stream, buffer.make_mut(), &info, &[])?;
        Self::of(&context, State::new(caps.clone(), info, buffer, mapping, planes))
    }

    /// A frame in CUDA memory, with a copy of `tensor` that is made on `stream`.
    ///
    /// The shape is the plane's, or [planes, rows, columns] for planes that are alike, or [rows, columns] for NV12 and
    /// its like, with the chroma's rows below the luma's.
    ///
    /// @stream: the stream that makes the pixels
    /// @tensor: all the pixels
    /// @caps: fixed caps of raw video, with the format and the size
    pub fn new_from_tensor(stream: &Stream, tensor: &Tensor, caps: &gst::Caps) -> Result<Self> {
        frame_of(stream, caps, |planes, format| {
            let (bytes, whole) = tensor.parts()?;
            Ok(split(&whole, planes, format)?.into_iter().map(|view| (bytes.clone(), view)).collect())
        })
    }

    /// Like `new_from_tensor()`, with a tensor for each plane, in the shape that `get_plane()` gives.
    ///
    /// @stream: the stream that makes the pixels
    /// @planes: the pixels of each plane
    /// @caps: fixed caps of raw video, with the format and the size
    pub fn new_from_planes(stream: &Stream, planes: &[Tensor], caps: &gst::Caps) -> Result<Self> {
        frame_of(stream, caps, |wanted, format| {
            ensure!(
                planes.len() == wanted.len(),
                INVALID_VALUE,
                "{format} has {} planes, not {}",
                wanted.len(),
                planes.len()
            );
            planes.iter().map(Tensor::parts).collect()
        })
    }
}
