//! Copies between buffers of any kind, in stream order and without waiting.

use super::pattern;
use crate::driver::{Region, check_same_size};
use crate::memory::storage::span::{Denial, Span, Use, queue_copy, queue_work};
use crate::memory::views::layout::Layout;
use crate::runtime::{InContext, StreamState};
use crate::types::{Result, ensure};

/// The most device memory that a copy from host to host borrows.
const BOUNCE_SIZE: u64 = 64 << 20;

pub(crate) fn check_apart(to: Region, from: Region) -> Result<()> {
    check_same_size(to.size(), from.size())?;
    ensure!(!to.overlaps(from), INVALID_VALUE, "the source and the destination overlap; copy through a third buffer");
    Ok(())
}

/// Whether a copy must pass through device memory. From host to host the driver would wait for the stream, even in a
/// graph's launch, and then copy with the CPU.
pub(crate) fn must_bounce(to: Region, from: Region) -> bool {
    to.is_on_host() && from.is_on_host() && to.size() > 0
}

pub(in crate::memory) fn bytes(stream: &StreamState, to: Use, from: Use) -> Result<()> {
    check_apart(to.region, from.region)?;
    let total = to.region.size();
    if !must_bounce(to.region, from.region) {
        return queue_copy(stream, &[to, from], |current, stream| stream.copy(current, to.region, from.region));
    }
    let bounce = match stream.capture()? {
        // In one piece, or two runs of the graph at once could mix their pieces up.
        Some(_) => Span::allocate_now(&stream.context, total)?,
        None => Span::allocate(stream, total.min(BOUNCE_SIZE))?,
    };
    let room = bounce.destination(stream)?;
    for offset in (0..total).step_by(room.region.size() as usize) {
        let size = room.region.size().min(total - offset);
        bytes(stream, room.piece(0, size)?, from.piece(offset, size)?)?;
        bytes(stream, to.piece(offset, size)?, room.piece(0, size)?)?;
    }
    Ok(())
}

/// Like `bytes`, for memory of any GPU.
#[inline]
pub(in crate::memory) fn buffer(stream: &StreamState, to: &Span, from: &Span) -> Result<()> {
    if crosses_gpus(stream, to, from) {
        return bytes_between_gpus(stream, to, from);
    }
    bytes(stream, to.destination(stream)?, from.source(stream)?)
}

/// Some elements of a span.
#[derive(Clone, Copy)]
pub(crate) struct View<'a>(pub(crate) &'a Span, pub(crate) &'a Layout);

/// The two have the same type and shape. They may overlap.
pub(crate) fn elements(stream: &StreamState, destination: View, source: View) -> Result<()> {
    let (View(to, to_layout), View(from, from_layout)) = (destination, source);
    if crosses_gpus(stream, to, from) {
        return elements_between_gpus(stream, destination, source);
    }
    let (to, from) = (to.destination(stream)?, from.source(stream)?);
    if to_layout.size == 0 {
        return Ok(());
    }
    let pattern = pattern::between(to_layout, from_layout)?;
    let (written, read) = (to_layout.extent_in(to.region)?, from_layout.extent_in(from.region)?);
    let (overlap, uses) = (written.overlaps(read), [to.touching(written), from.touching(read)]);
    if pattern.axes.is_empty() && !overlap {
        bytes(stream, to.part(pattern.to, pattern.run)?, from.part(pattern.from, pattern.run)?)
    } else if overlap || written.is_on_host() && read.is_on_host() {
        let (packed, layout) = pack(stream, source)?;
        elements(stream, destination, View(&packed, &layout))
    } else if (written.is_on_host() || read.is_on_host()) && pattern.suits_driver() {
        queue_copy(stream, &uses, |current, stream| stream.copy_pitched(current, to.region, from.region, &pattern))
    } else {
        let kernel = stream.context.strided_kernel()?;
        queue_work(stream, &uses, |_, stream| kernel.launch(stream, to.region, from.region, &pattern))
    }
}

/// A packed copy on the device.
pub(crate) fn pack(stream: &StreamState, source: View) -> Result<(Span, Layout)> {
    let layout = Layout::packed(source.1.dtype, &source.1.shape)?;
    let packed = Span::allocate_result(stream, layout.size)?;
    elements(stream, View(&packed, &layout), source)?;
    Ok((packed, layout))
}

/// Whether it is another GPU's memory, for which `stream` has no peer access.
#[inline]
fn is_remote(stream: &StreamState, span: &Span) -> bool {
    let (here, there) = (stream.context.driver.device, span.context().driver.device);
    here != there
        && match span.admits(&stream.context, false) {
            Err(Denial::OtherContext) => true,
            // Where `set_access()` could grant it, the program has chosen not to.
            Err(Denial::NotGranted) => here.can_access(there).is_ok_and(|can| !can),
            _ => false,
        }
}

#[inline]
pub(in crate::memory) fn crosses_gpus(stream: &StreamState, to: &Span, from: &Span) -> bool {
    is_remote(stream, to) || is_remote(stream, from)
}

/// Runs `work` on a stream that can use `span`, in `stream`'s order.
fn beside<T>(stream: &StreamState, span: &Span, work: impl FnOnce(&StreamState) -> Result<T>) -> Result<T> {
    if is_remote(stream, span) { stream.detour(span.context(), work) } else { work(stream) }
}

pub(in crate::memory) fn bytes_between_gpus(stream: &StreamState, to: &Span, from: &Span) -> Result<()> {
    check_apart(to.region, from.region)?;
    stream.check_not_capturing(&stream.context.driver.enter()?)?;
    let user = |span: &Span| if is_remote(stream, span) { span.context().clone() } else { stream.context.clone() };
    let (writer, reader) = (user(to), user(from));
    let uses = [to.use_in(&writer, true)?, from.use_in(&reader, false)?];
    if to.region.size() == 0 {
        return Ok(());
    } else if to.region.is_on_host() || from.region.is_on_host() {
        return beside(stream, if is_remote(stream, to) { to } else { from }, |near| bytes(near, uses[0], uses[1]));
    }
    let (to, from) = ((to.region, writer.driver), (from.region, reader.driver));
    queue_work(stream, &uses, |current, stream| stream.copy_peer(current, to, from))
}

/// Only packed bytes cross, so each side's own GPU sees to its strides.
fn elements_between_gpus(stream: &StreamState, View(to, to_layout): View, View(from, from_layout): View) -> Result<()> {
    stream.check_not_capturing(&stream.context.driver.enter()?)?;
    let whole = |span: &Span, layout: &Layout| span.clone().part(layout.offset, layout.size);
    let sent = match from_layout.packed && !from.region.overlaps(to.region) {
        true => whole(from, from_layout)?,
        false => beside(stream, from, |near| pack(near, View(from, from_layout)))?.0,
    };
    if to_layout.packed {
        return bytes_between_gpus(stream, &whole(to, to_layout)?, &sent);
    }
    let layout = Layout::packed(to_layout.dtype, &to_layout.shape)?;
    let landed = beside(stream, to, |near| Span::allocate(near, layout.size))?;
    bytes_between_gpus(stream, &landed, &sent)?;
    beside(stream, to, |near| elements(near, View(to, to_layout), View(&landed, &layout)))
}
