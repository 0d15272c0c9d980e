//! What the probes on the pads of decoders and parsers have in common.

use gst::prelude::*;

/// Has a decoder give out the frames that it holds.
pub(super) fn drain(inlet: &gst::Pad) {
    for is_still in [true, false] {
        inlet.send_event(gst_video::StillFrameEvent::builder(is_still).build());
    }
}

/// Tells a sink pad of caps that its peer did not send, unless it has them already.
pub(super) fn restate(inlet: &gst::Pad, caps: &gst::Caps) {
    if inlet.current_caps().is_some_and(|current| current != *caps) {
        inlet.send_event(gst::event::Caps::new(caps));
    }
}

/// A gap before the first frame has a parser or a decoder make up caps, which may have no size, and a batcher needs none.
pub(super) fn drop_gaps(element: &gst::Element) {
    let Some(inlet) = element.static_pad("sink") else { return };
    inlet.add_probe(gst::PadProbeType::EVENT_DOWNSTREAM, |_, info| {
        let is_gap = info.event().is_some_and(|event| event.type_() == gst::EventType::Gap);
        if is_gap { gst::PadProbeReturn::Handled } else { gst::PadProbeReturn::Ok }
    });
}

pub(super) fn edit_buffers(pad: &gst::Pad, edit: impl Fn(&gst::Pad, &mut gst::Buffer) + Send + Sync + 'static) {
    pad.add_probe(gst::PadProbeType::BUFFER, move |pad, info| {
        info.buffer_mut().into_iter().for_each(|buffer| edit(pad, buffer));
        gst::PadProbeReturn::Ok
    });
}

/// Whether a frame that a probe holds back must be sent on before this buffer or event.
pub(super) fn must_follow_frames(info: &gst::PadProbeInfo) -> bool {
    info.event().is_none_or(|event| event.is_serialized() && event.type_() != gst::EventType::Tag)
}

/// Calls `inspect` with a buffer's bytes and the caps that it was sent with.
pub(super) fn with_frame<T>(
    inlet: &gst::Pad,
    buffer: &gst::Buffer,
    inspect: impl FnOnce(&gst::Caps, &[u8]) -> Option<T>,
) -> Option<T> {
    // The inlet's own caps may be ones that we have restated.
    inspect(&inlet.peer()?.current_caps()?, &buffer.map_readable().ok()?)
}

pub(super) fn is_key(buffer: &gst::Buffer) -> bool {
    !buffer.flags().contains(gst::BufferFlags::DELTA_UNIT)
}

pub(super) fn with_key_frame<T>(
    inlet: &gst::Pad,
    buffer: &gst::Buffer,
    inspect: impl FnOnce(&gst::Caps, &[u8]) -> Option<T>,
) -> Option<T> {
    with_frame(inlet, Some(buffer).filter(|it| is_key(it))?, inspect)
}

/// The timestamp before which a decoder shows nothing.
pub(super) fn segment_start(pad: &gst::Pad) -> Option<gst::ClockTime> {
    pad.sticky_event::<gst::event::Segment>(0)?.segment().downcast_ref::<gst::ClockTime>()?.start()
}

/// Ends the stream at this buffer.
pub(super) fn stop(info: &mut gst::PadProbeInfo) -> gst::PadProbeReturn {
    info.flow_res = Err(gst::FlowError::Error);
    gst::PadProbeReturn::Handled
}

/// Ends the stream at the first buffer that has a fault.
pub(super) fn stop_at_fault<Fault>(
    pad: &gst::Pad,
    find: impl Fn(&gst::Pad, &gst::Buffer) -> Option<Fault> + Send + Sync + 'static,
    report: impl Fn(Fault) + Send + Sync + 'static,
) {
    pad.add_probe(gst::PadProbeType::BUFFER, move |pad, info| {
        let Some(fault) = info.buffer().and_then(|buffer| find(pad, buffer)) else { return gst::PadProbeReturn::Ok };
        report(fault);
        stop(info)
    });
}
