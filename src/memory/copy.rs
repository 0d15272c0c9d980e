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

/// The size of the device memory that a copy must pass through, if any. From host to host the driver would wait for
/// the stream, even in a graph's launch, and then copy with the CPU.
pub(crate) fn bounce_size(to: Region, from: Region) -> Option<u64> {
    (to.is_on_host() && from.is_on_host() && to.size() > 0).then(|| to.size().min(BOUNCE_SIZE))
}

/// The copies, as destination and source, that make up one through `bounce`.
pub(crate) fn steps(to: Region, from: Region, bounce: Region) -> Result<Vec<(Region, Region)>> {
    let mut steps = Vec::new();
    for offset in (0..to.size()).step_by(bounce.size() as usize) {
        let size = bounce.size().min(to.size() - offset);
        steps.extend([
            (bounce.part(0, size)?, from.part(offset, size)?),
            (to.part(offset, size)?, bounce.part(0, size)?),
        ]);
    }
    Ok(steps)
}

pub(super) fn bytes(stream: &StreamState, to: Region, from: Region) -> Result<()> {
    check_apart(to, from)?;
    let Some(size) = bounce_size(to, from) else {
        let queue = stream.enter()?;
        return queue.stream.copy(&queue.current, to, from);
    };
    let bounce = match stream.capture()? {
        Some(_) => Span::allocate_now(&stream.lease, size)?,
        None => Span::allocate(stream, size)?,
    };
    steps(to, from, bounce.destination(stream)?)?.into_iter().try_for_each(|(to, from)| bytes(stream, to, from))
}

/// Some elements of a span.
#[derive(Clone, Copy)]
pub(super) struct View<'a>(pub(super) &'a Span, pub(super) &'a Layout);

/// The two have the same type and shape. They may overlap.
pub(super) fn elements(stream: &StreamState, destination: View, source: View) -> Result<()> {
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
pub(super) fn pack(stream: &StreamState, source: View) -> Result<(Span, Layout)> {
    let layout = Layout::packed(source.1.dtype, &source.1.shape)?;
    let packed = Span::allocate(stream, layout.size)?;
    elements(stream, View(&packed, &layout), source)?;
    Ok((packed, layout))
}

/// Loading waits for every stream, so there is no kernel until a copy finds them all idle within its `patience`.
fn strided_kernel(stream: &StreamState, patience: Duration) -> Result<Option<&'static StridedKernel>> {
    let (lease, start) = (&stream.lease, Instant::now());
    let loaded = &Heap::of(lease)?.strided_kernel;
    while loaded.get().is_none() {
        lease.sweep();
        let current = lease.driver.enter()?;
        if let Some(kernel) = lease.if_idle(|| current.beside_captures(|| StridedKernel::load(&current))) {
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
