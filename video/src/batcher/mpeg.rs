//! Reads the headers of a picture of MPEG-1, 2 or 4.

/// That many bits, from that bit on, of the first header with that start code.
fn field(frame: &[u8], code: u8, start: u32, width: u32) -> Option<u32> {
    let header = frame.windows(8).find_map(|bytes| bytes.strip_prefix(&[0, 0, 1, code]))?;
    Some(u32::from_be_bytes(*header.first_chunk()?) << start >> (32 - width))
}

pub(super) fn is_bidirectional(caps: &gst::StructureRef, frame: &[u8]) -> bool {
    match caps.get("mpegversion") {
        Ok(4) => field(frame, 0xb6, 0, 2) == Some(2),
        _ => field(frame, 0, 10, 3) == Some(3),
    }
}

/// The B-frames that follow then need no frame from before it.
pub(super) fn starts_closed_group(caps: &gst::StructureRef, frame: &[u8]) -> bool {
    match caps.get("mpegversion") {
        Ok(4) => field(frame, 0xb3, 18, 1) == Some(1),
        _ => field(frame, 0xb8, 25, 1) == Some(1),
    }
}
