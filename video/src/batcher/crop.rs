//! Finishes a crop at the left, which gst-libav makes only as far as keeps its rows aligned.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use gst::prelude::*;
use gst_video::{VideoFrameFlags, VideoInfo, VideoMeta};

use super::headers::sequences;
use super::pads::{drain, edit_buffers, restate, with_key_frame};

/// Has a buffer of planar video start `excess` pixels further to the right.
fn drop_columns(buffer: &mut gst::BufferRef, info: &VideoInfo, excess: u32) -> Option<()> {
    let (mut offsets, mut strides) = (info.offset().to_vec(), info.stride().to_vec());
    let mut flags = VideoFrameFlags::empty();
    if let Some(layout) = buffer.meta_mut::<VideoMeta>() {
        (offsets, strides, flags) = (layout.offset().to_vec(), layout.stride().to_vec(), layout.video_frame_flags());
        layout.remove().ok()?;
    }
    let format = info.format_info();
    for ((offset, &step), plane) in offsets.iter_mut().zip(format.pixel_stride()).zip(0..) {
        *offset += (format.scale_width(plane, excess) * step.unsigned_abs()) as usize;
    }
    let width = info.width() - excess;
    VideoMeta::add_full(buffer, flags, info.format(), width, info.field_height(), &offsets, &strides).ok().map(drop)
}

/// The caps of `buffer`, once it is no wider than `width`.
fn narrow(buffer: &mut gst::Buffer, mut caps: gst::Caps, width: u32) -> Option<gst::Caps> {
    let info = VideoInfo::from_caps(&caps).ok()?;
    if (1..info.width()).contains(&width) {
        // A pool locks the layout of its own buffer. The copy shares that buffer's memory.
        *buffer = buffer.copy();
        drop_columns(buffer.make_mut(), &info, info.width() - width)?;
        caps.make_mut().set("width", width.cast_signed());
    }
    Some(caps)
}

pub(super) fn finish(decoder: &gst::Element) {
    let Some((inlet, outlet)) = decoder.static_pad("sink").zip(decoder.static_pad("src")) else { return };
    // It is 0 unless the corner is cropped.
    let width = Arc::new(AtomicU32::new(0));
    let latest = width.clone();
    edit_buffers(&inlet, move |inlet, buffer| {
        let read = |caps: &gst::Caps, frame: &[u8]| sequences(caps.structure(0)?, frame).pop();
        if let Some(sequence) = with_key_frame(inlet, buffer, read) {
            let new = if sequence.crops_corner { sequence.width } else { 0 };
            if new != latest.load(Relaxed) {
                // The frames that the decoder holds have the old width.
                drain(inlet);
                latest.store(new, Relaxed);
            }
        }
    });
    edit_buffers(&outlet, move |outlet, buffer| {
        if let Some((next, caps)) = outlet.peer().zip(outlet.current_caps())
            && let Some(caps) = narrow(buffer, caps, width.load(Relaxed))
        {
            restate(&next, &caps);
        }
    });
}
