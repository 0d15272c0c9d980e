//! Many copies in one call.

use super::copy;
use crate::driver::Region;
use crate::ffi::Class;
use crate::memory::storage::span::{Span, queue_copy};
use crate::memory::views::buffer::Buffer;
use crate::runtime::{Stream, StreamState};
use crate::types::{PrefixError, Result, ensure};

/// Whether no copy writes what another reads or writes.
fn are_independent(copies: &[(Region, Region)]) -> bool {
    let mut all: Vec<_> =
        copies.iter().flat_map(|(to, from)| [(to.addresses(), true), (from.addresses(), false)]).collect();
    all.sort_by_key(|(addresses, _)| addresses.start);
    let (mut used_to, mut written_to) = (0, 0);
    all.into_iter().all(|(addresses, writes)| {
        let is_clear = addresses.start >= if writes { used_to } else { written_to };
        used_to = used_to.max(addresses.end);
        written_to = if writes { addresses.end } else { written_to };
        is_clear
    })
}

/// Makes the checks of `Buffer.copy_from()`, and returns whether the driver's own copy will do.
fn check(stream: &StreamState, to: &Span, from: &Span) -> Result<bool> {
    copy::check_apart(to.region, from.region)?;
    if copy::crosses_gpus(stream, to, from) {
        return Ok(false);
    }
    to.destination(stream).and(from.source(stream))?;
    Ok(!copy::must_bounce(to.region, from.region))
}

impl Buffer {
    /// Copies each of `sources` to the buffer at the same position of `destinations`, as `Buffer.copy_from()` does.
    ///
    /// The result is that of making the copies in order. All are checked first. Those that do not depend on each other
    /// take one call to a driver for CUDA 12.8 or later, except in a capture or on a green or legacy stream.
    ///
    /// @stream: the stream that the work is queued on
    /// @sources: what to copy
    /// @destinations: where each goes
    /// Calls: cuMemcpyBatchAsync, cuMemcpyAsync
    pub fn copy_batch(stream: &Stream, sources: &[Buffer], destinations: &[Buffer]) -> Result<()> {
        let (stream, given, wanted) = (stream.state()?, sources.len(), destinations.len());
        stream.context.driver.check_usable()?;
        ensure!(given == wanted, INVALID_VALUE, "there are {given} sources and {wanted} destinations");
        let (mut spans, mut is_plain) = (Vec::new(), true);
        for (index, (to, from)) in destinations.iter().zip(sources).enumerate() {
            let to = to.span().prefix_error(format_args!("the destination of copy {index}"))?;
            let from = from.span().prefix_error(format_args!("the source of copy {index}"))?;
            let fits = check(&stream, &to, &from).prefix_error(format_args!("copy {index}"))?;
            is_plain &= fits;
            spans.extend((to.region.size() > 0).then_some((to, from)));
        }
        let copies: Vec<_> = spans.iter().map(|(to, from)| (to.region, from.region)).collect();
        if !(is_plain && are_independent(&copies)) {
            return spans.iter().try_for_each(|(to, from)| copy::buffer(&stream, to, from));
        }
        let uses = spans.iter().flat_map(|(to, from)| [to.destination(&stream), from.source(&stream)]);
        queue_copy(&stream, &uses.collect::<Result<Vec<_>>>()?, |current, it| it.copy_all(current, &copies))
    }
}
