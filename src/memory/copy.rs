//! Copies between buffers of any kind, in stream order and without waiting.

use std::time::{Duration, Instant};

use super::heap::Heap;
use super::layout::Layout;
use super::{Span, pattern};
use crate::driver::{Pattern, Region, StridedKernel, check_same_size};
use crate::runtime::{StreamState, WhenIdle};
use crate::types::{Doing, Result, ensure};

/// The most device memory that a copy from host to host borrows.
const BOUNCE_SIZE: u64 = 64 << 20;
/// About what the host pays for queuing one copy.
const MICROSECONDS_A_CALL: u64 = 4;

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

pub(super) fn bytes(stream: &StreamState, to: Region, from: Region) -> Result<()> {
    check_apart(to, from)?;
    if !must_bounce(to, from) {
        let queue = stream.enter()?;
        return queue.stream.copy(&queue.current, to, from);
    }
    let bounce = match stream.capture()? {
        // In one piece, or two runs of the graph at once could mix their pieces up.
        Some(_) => Span::allocate_now(&stream.lease, to.size())?,
        None => Span::allocate(stream, to.size().min(BOUNCE_SIZE))?,
    };
    let room = bounce.destination(stream)?;
    for offset in (0..to.size()).step_by(room.size() as usize) {
        let size = room.size().min(to.size() - offset);
        bytes(stream, room.part(0, size)?, from.part(offset, size)?)?;
        bytes(stream, to.part(offset, size)?, room.part(0, size)?)?;
    }
    Ok(())
}

/// Some elements of a span.
#[derive(Clone, Copy)]
pub(crate) struct View<'a>(pub(crate) &'a Span, pub(crate) &'a Layout);

/// The two have the same type and shape. They may overlap.
pub(crate) fn elements(stream: &StreamState, destination: View, source: View) -> Result<()> {
    let (View(to, to_layout), View(from, from_layout)) = (destination, source);
    let (to, from) = (to.destination(stream)?, from.source(stream)?);
    if to_layout.size == 0 {
        return Ok(());
    }
    let pattern = pattern::between(to_layout, from_layout)?;
    let overlap = to_layout.extent_in(to)?.overlaps(from_layout.extent_in(from)?);
    if pattern.axes.is_empty() && !overlap {
        bytes(stream, to.part(pattern.to, pattern.run)?, from.part(pattern.from, pattern.run)?)
    } else if overlap || to.is_on_host() && from.is_on_host() {
        let (packed, layout) = pack(stream, source)?;
        elements(stream, destination, View(&packed, &layout))
    } else {
        strided(stream, to, from, &pattern)
    }
}

fn strided(stream: &StreamState, to: Region, from: Region, pattern: &Pattern) -> Result<()> {
    let (calls, mut parts) = pattern.pitched_parts();
    // Waiting for the kernel for as long as doing without it would take is never more than twice the best choice.
    let patience = Duration::from_micros(calls.saturating_mul(MICROSECONDS_A_CALL));
    let kernel = if pattern.suits_driver() { None } else { strided_kernel(stream, patience)? };
    let queue = stream.enter()?;
    match kernel {
        Some(kernel) => kernel.launch(queue.stream, to, from, pattern),
        None => parts.try_for_each(|part| queue.stream.copy_pitched(&queue.current, to, from, &part)),
    }
}

/// A packed copy on the device.
pub(crate) fn pack(stream: &StreamState, source: View) -> Result<(Span, Layout)> {
    let layout = Layout::packed(source.1.dtype, &source.1.shape)?;
    let packed = Span::allocate(stream, layout.size)?;
    elements(stream, View(&packed, &layout), source)?;
    Ok((packed, layout))
}

/// Loading waits for every stream, so there is no kernel until a copy finds them all idle within its `patience`.
fn strided_kernel(stream: &StreamState, patience: Duration) -> Result<Option<&'static StridedKernel>> {
    let (lease, start) = (&stream.lease, Instant::now());
    let loaded = &Heap::of(lease)?.strided_kernel;
    let load = || lease.driver.enter().and_then(|current| current.beside_captures(|| StridedKernel::load(&current)));
    while loaded.get().is_none() {
        lease.sweep();
        lease.driver.check_usable()?;
        if let Some(kernel) = lease.if_idle(load) {
            // If another thread was first, this one's is dropped.
            let _ = loaded.set(WhenIdle::new(lease, kernel.doing("loading the kernel for strided copies")?));
        } else if start.elapsed() < patience {
            std::thread::sleep(patience.min(Duration::from_millis(1)));
        } else {
            break;
        }
    }
    Ok(loaded.get().map(|kernel| &**kernel))
}
