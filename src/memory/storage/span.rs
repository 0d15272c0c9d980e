//! A range of an allocation: what buffers, tensors and bound launches hold.

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::access::AccessScope;
use super::allocation::{Allocation, Backing};
use super::host_ranges;
use super::temporaries::Lease;
use crate::driver::{self, Current, Region};
use crate::runtime::{
    Access, Blocking, Capture, ContextRef, InContext, KeepAlive, Mode, StreamState, Submission, Usage,
};
use crate::types::{Error, MemAccessFlags, MemoryType, Result, error};

/// It keeps the allocation alive.
#[derive(Clone)]
pub(crate) struct Span {
    pub(in crate::memory) allocation: Arc<Allocation>,
    pub(crate) region: Region,
    pub(in crate::memory) read_only: bool,
    /// Others can see the memory, and a consumer may ignore that it is read-only.
    pub(crate) is_copy_on_export: bool,
    order: Order,
    pub(in crate::memory) lease: Option<Arc<Lease>>,
}

/// How work on a span is ordered against that of other streams.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    /// A read follows writes, and a write follows reads too.
    Usual,
    Unordered,
}

/// Memory that some work is allowed to use.
#[derive(Clone, Copy)]
pub(crate) struct Use<'a> {
    pub(crate) region: Region,
    /// The span and the region that the work is ordered by, and whether it writes. Staging space has none.
    tracked: Option<(&'a Span, Region, bool)>,
}

/// Memory that a graph uses, and whether it writes to it.
#[derive(Clone)]
pub(crate) struct MemoryUse(pub(crate) Span, pub(crate) bool);

/// Why a context may not use a span.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Denial {
    ReadOnly,
    OtherContext,
    NotGranted,
    Unmapped,
}

impl InContext for Span {
    #[inline]
    fn context(&self) -> &ContextRef {
        &self.allocation.context
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.region.address() {
            0 => formatter.write_str("an image"),
            address => write!(formatter, "{address:#x}"),
        }
    }
}

impl From<Allocation> for Span {
    fn from(allocation: Allocation) -> Self {
        let allocation = Arc::new(allocation);
        host_ranges::insert(allocation.region, &allocation);
        Self::whole(allocation)
    }
}

impl Span {
    pub(in crate::memory) fn whole(allocation: Arc<Allocation>) -> Self {
        let (region, read_only) = (allocation.region, allocation.read_only);
        Self { region, read_only, is_copy_on_export: false, order: Order::Usual, lease: None, allocation }
    }

    /// The span that is exactly this host memory, if it lies within one buffer.
    pub(in crate::memory) fn around<T>(memory: &[T]) -> Option<Self> {
        host_ranges::find(memory).map(|(region, allocation)| Self { region, ..Self::whole(allocation) })
    }

    /// Keeps the allocation until every stream in its context has done the work that it has now.
    pub(crate) fn keep_for_every_stream(&self) {
        self.usage().outlast(self.context().tracker.whole_context.now());
    }

    /// Has `keep_for_every_stream` done when the last view goes.
    pub(crate) fn note_unknown_consumer(&self) {
        self.allocation.has_unknown_consumer.store(true, Relaxed);
    }

    /// For work that has made the memory exist, or has waited for its producer. Other streams wait for that.
    pub(crate) fn begin_on(&self, stream: &StreamState) {
        self.usage().begin_at(stream.timeline().now());
    }

    /// Stands for a module's variables, each of which `variable` then gives.
    pub(crate) fn of_module(context: &ContextRef, module: KeepAlive) -> Self {
        Allocation::lent(context, Region::empty(MemoryType::DEVICE), AccessScope::Peers, module).into()
    }

    pub(crate) fn variable(&self, region: Region) -> Self {
        Self { region, ..self.clone() }
    }

    /// Memory that only its own context can use. Releasing it gives `owned` bytes back.
    pub(crate) fn private(context: &ContextRef, region: Region, keep_alive: KeepAlive, owned: u64) -> Self {
        Allocation::lent(context, region, AccessScope::Own, keep_alive).owning(owned).into()
    }

    /// For what has no address, and must be ordered and outlast its work as memory does.
    pub(crate) fn opaque(context: &ContextRef, keep_alive: KeepAlive, owned: u64) -> Self {
        Self::private(context, Region::empty(MemoryType::DEVICE), keep_alive, owned)
    }

    /// Another API's memory, which images can lie in too.
    pub(crate) fn imported(context: &ContextRef, region: Region, keep_alive: KeepAlive) -> Self {
        Allocation::lent(context, region, AccessScope::Own, keep_alive).owning(region.size()).with_aliases().into()
    }

    /// Like `opaque`, for an image in these bytes of imported memory. It is ordered against the other views of them.
    pub(crate) fn image_within(&self, offset: u64, size: u64, keep_alive: KeepAlive) -> Result<Self> {
        let (context, addresses) = (self.context(), self.region.part(offset, size)?.addresses());
        let mut image =
            Allocation::lent(context, Region::empty(MemoryType::DEVICE), AccessScope::Own, keep_alive).owning(size);
        image.usage = Usage::new(context.driver).aliasing(&context.aliases, addresses);
        Ok(image.into())
    }

    pub(crate) fn ordered_as(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// What the graph keeps for work in `capture`. It does not hold a temporary back from being reused there.
    pub(crate) fn for_graph(&self, capture: &Capture) -> Self {
        let is_reusable = |lease: &Arc<Lease>| self.order == Order::Usual && lease.is_from(&capture.extra());
        Self { lease: self.lease.clone().filter(|lease| !is_reusable(lease)), ..self.clone() }
    }

    pub(in crate::memory) fn as_read_only(&self) -> Self {
        Self { read_only: true, ..self.clone() }
    }

    pub(in crate::memory) fn set_owned(&self, size: u64) {
        self.allocation.owned.store(size, Relaxed);
    }

    #[inline(always)]
    pub(crate) fn usage(&self) -> &Usage {
        &self.allocation.usage
    }

    pub(crate) fn shares_allocation_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.allocation, &other.allocation)
    }

    /// Unlike `admits`, this does not count as a use.
    pub(crate) fn is_read_only(&self) -> bool {
        let is_granted = matches!(self.allocation.scope, AccessScope::Granted(_) | AccessScope::UntilSealed(_));
        self.read_only || is_granted && self.admits(self.context(), true) == Err(Denial::ReadOnly)
    }

    /// What keeps the memory alive, if that is a `T`.
    pub(in crate::memory) fn keep_alive<T: Any>(&self) -> Option<&T> {
        match &self.allocation.backing {
            Backing::Lent(keep_alive) => keep_alive.downcast_ref(),
            _ => None,
        }
    }

    /// How far into the allocation it starts.
    pub(in crate::memory) fn offset(&self) -> u64 {
        self.region.address() - self.allocation.region.address()
    }

    pub(crate) fn part(self, offset: u64, size: u64) -> Result<Self> {
        Ok(Self { region: self.region.part(offset, size)?, ..self })
    }

    /// For work on some of its `addresses`.
    #[inline(always)]
    pub(crate) fn access_to(&self, addresses: Range<u64>, writes: bool) -> Access<'_> {
        let mode = match self.order {
            Order::Usual if !writes => Mode::Read,
            Order::Usual => Mode::Write,
            Order::Unordered => Mode::Unordered,
        };
        Access {
            usage: self.usage(),
            range: (addresses != self.allocation.region.addresses()).then_some(addresses),
            mode,
        }
    }

    #[inline(always)]
    pub(crate) fn access(&self, writes: bool) -> Access<'_> {
        self.access_to(self.region.addresses(), writes)
    }

    #[inline(always)]
    pub(crate) fn admits(&self, user: &ContextRef, writes: bool) -> std::result::Result<(), Denial> {
        match self.allocation.scope.access(self.context(), user) {
            MemAccessFlags::READWRITE if !(writes && self.read_only) => Ok(()),
            MemAccessFlags::NONE => Err(match self.allocation.scope {
                AccessScope::Granted(_) => Denial::NotGranted,
                AccessScope::Loaned(_) if user.is(self.context()) => Denial::Unmapped,
                _ => Denial::OtherContext,
            }),
            _ if writes => Err(Denial::ReadOnly),
            _ => Ok(()),
        }
    }

    /// Why the body of a conditional node cannot copy or fill it, if that is so.
    pub(crate) fn unfit_for_body(&self) -> Option<&'static str> {
        (self.region.memory_type() == MemoryType::UNIFIED).then_some("a copy or a fill of managed memory")
    }

    /// Whether only the work that the tracker sees can change it.
    pub(crate) fn is_fully_tracked(&self) -> bool {
        let is_own = matches!(self.allocation.backing, Backing::Pooled(_)) && self.allocation.export.get().is_none();
        is_own
            && self.region.memory_type() == MemoryType::DEVICE
            && self.order == Order::Usual
            && !self.usage().has_partners()
    }

    pub(in crate::memory) fn is_shared_with_process(&self) -> bool {
        self.context().aliases.is_shared_range(|| self.region.addresses())
    }

    /// Whether its owner can take it back while there are views of it.
    pub(crate) fn is_loaned(&self) -> bool {
        matches!(self.allocation.scope, AccessScope::Loaned(_))
    }

    /// Whether a device's access to it can be taken away.
    pub(crate) fn is_revocable(&self) -> bool {
        matches!(self.allocation.scope, AccessScope::Granted(_) | AccessScope::UntilSealed(_) | AccessScope::Loaned(_))
    }

    #[inline(always)]
    pub(crate) fn check_access(&self, user: &ContextRef, writes: bool) -> Result<()> {
        self.admits(user, writes).map_err(|denial| self.explain(denial, user))
    }

    #[cold]
    fn explain(&self, denial: Denial, user: &ContextRef) -> Error {
        match denial {
            Denial::ReadOnly => error!(INVALID_VALUE, "the memory is read-only"),
            Denial::Unmapped => error!(NOT_MAPPED, "the memory has been unmapped; map it again, and take a new view"),
            Denial::OtherContext if !matches!(self.allocation.scope, AccessScope::Peers) => error!(
                INVALID_CONTEXT,
                "the memory and the work belong to different contexts, and peer access does not cover this kind"
            ),
            Denial::OtherContext => error!(
                INVALID_CONTEXT,
                "the memory and the work belong to different contexts; use a stream of the memory's own, or see \
                 Context.enable_peer_access()"
            ),
            Denial::NotGranted => error!(
                INVALID_VALUE,
                "device {} has no access to the memory; see set_access() of its pool or its mapping",
                user.driver.device.ordinal()
            ),
        }
    }

    /// Checks that work on `stream` may use it.
    #[inline]
    pub(crate) fn use_on(&self, stream: &StreamState, writes: bool) -> Result<Use<'_>> {
        self.use_in(&stream.context, writes)
    }

    #[inline]
    pub(in crate::memory) fn use_in(&self, user: &ContextRef, writes: bool) -> Result<Use<'_>> {
        user.driver.check_usable()?;
        self.check_access(user, writes)?;
        Ok(Use { region: self.region, tracked: Some((self, self.region, writes)) })
    }

    /// For work on `stream` that reads it.
    pub(crate) fn source(&self, stream: &StreamState) -> Result<Use<'_>> {
        self.use_on(stream, false)
    }

    /// For work on `stream` that writes it.
    pub(crate) fn destination(&self, stream: &StreamState) -> Result<Use<'_>> {
        self.use_on(stream, true)
    }
}

impl<'a> Use<'a> {
    pub(in crate::memory) fn untracked(region: Region) -> Self {
        Self { region, tracked: None }
    }

    /// For work that touches only `used`, which lies within the region.
    pub(crate) fn touching(self, used: Region) -> Self {
        Self { tracked: self.tracked.map(|(span, _, writes)| (span, used, writes)), ..self }
    }

    pub(crate) fn part(self, offset: u64, size: u64) -> Result<Self> {
        self.piece(offset, size).map(|piece| piece.touching(piece.region))
    }

    /// Like `part`, for one of several pieces that are ordered as one.
    pub(in crate::memory) fn piece(self, offset: u64, size: u64) -> Result<Self> {
        Ok(Self { region: self.region.part(offset, size)?, ..self })
    }

    #[inline]
    pub(crate) fn access(&self) -> Option<Access<'a>> {
        self.tracked.map(|(span, used, writes)| span.access_to(used.addresses(), writes))
    }
}

/// Has `work` queue something that `uses` memory, behind the work of other streams on it. The memory outlasts that
/// work, or the graph that it goes into.
#[inline]
pub(crate) fn queue_work(
    stream: &StreamState,
    uses: &[Use],
    work: impl FnOnce(&Current, &driver::Stream) -> Result<()>,
) -> Result<()> {
    queue_blocking_work(stream, uses, Blocking::No, work)
}

/// The same, for the driver's own copies and fills.
#[inline]
pub(crate) fn queue_copy(
    stream: &StreamState,
    uses: &[Use],
    work: impl FnOnce(&Current, &driver::Stream) -> Result<()>,
) -> Result<()> {
    let unfit = uses.iter().find_map(|each| each.tracked?.0.unfit_for_body());
    unfit.map_or(Ok(()), |what| stream.check_not_in_body(what))?;
    queue_work(stream, uses, work)
}

/// Like `queue_work`, for work that may stop the stream for ever.
#[inline]
pub(crate) fn queue_blocking_work(
    stream: &StreamState,
    uses: &[Use],
    blocking: Blocking,
    work: impl FnOnce(&Current, &driver::Stream) -> Result<()>,
) -> Result<()> {
    let current = stream.context.driver.enter()?;
    let submission = submit(stream, uses, blocking)?;
    work(&current, submission.stream()).and_then(|()| submission.finish())
}

/// Like `queue_work`, for a launch, which sees to the context itself. A graph also keeps what `code` gives.
#[inline]
pub(crate) fn queue_launch<T: Any + Send + Sync>(
    stream: &StreamState,
    uses: &[Use],
    code: impl FnOnce() -> Arc<T>,
    launch: impl FnOnce(&driver::Stream) -> Result<()>,
) -> Result<()> {
    let submission = submit(stream, uses, Blocking::No)?;
    if let Some(capture) = submission.capture() {
        capture.keep(MemoryUse(Span::opaque(&stream.context, code(), 0).ordered_as(Order::Unordered), false));
    }
    launch(submission.stream()).and_then(|()| submission.finish())
}

#[inline]
fn submit<'s>(stream: &'s StreamState, uses: &[Use], blocking: Blocking) -> Result<Submission<'s>> {
    let submission = stream.submit(|| uses.iter().filter_map(Use::access), blocking)?;
    if let Some(capture) = submission.capture() {
        for (span, region, writes) in uses.iter().filter_map(|each| each.tracked) {
            capture.keep(MemoryUse(Span { region, ..span.for_graph(capture) }, writes));
        }
    }
    Ok(submission)
}
