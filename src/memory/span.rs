//! A range of an allocation: what buffers, tensors and bound launches hold.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::access::Reach;
use super::allocation::{Allocation, Backing, Lender};
use super::host_ranges;
use crate::driver::Region;
use crate::runtime::{Debtor, Holding, Lease, StreamState, Uses};
use crate::types::{Error, MemAccessFlags, MemoryType, Result, error};

/// It keeps the allocation alive.
#[derive(Clone)]
pub(crate) struct Span {
    pub(super) allocation: Arc<Allocation>,
    pub(crate) region: Region,
    pub(super) read_only: bool,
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

impl Holding for Span {
    #[inline]
    fn lease(&self) -> &Lease {
        &self.allocation.lease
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
        host_ranges::insert(&allocation);
        Self::whole(allocation)
    }
}

impl Span {
    pub(super) fn whole(allocation: Arc<Allocation>) -> Self {
        Self { region: allocation.region, read_only: allocation.read_only, allocation }
    }

    /// Keeps the allocation until every stream in its context has done the work that it has now.
    pub(crate) fn keep_for_every_stream(&self) {
        self.lease().adopt_orphan(self.allocation.clone(), self.allocation.region.size());
        if self.allocation.backing.awaited().is_some() {
            // The allocation may have other views yet, so the sweeper watches something that goes with this adoption.
            let adoption = Arc::new(());
            let watched = Arc::downgrade(&adoption);
            self.lease().adopt_orphan(adoption, 0);
            self.lease().sweep_for(watched, Debtor::Orphans);
        }
    }

    /// For an export. That may come back as an argument, and then nothing here would hear of its end.
    pub(crate) fn watch_if_awaited(&self) {
        self.allocation
            .backing
            .awaited()
            .into_iter()
            .for_each(|lender| self.lease().sweep_for(lender, Debtor::Consumer));
    }

    pub(crate) fn lent(lease: &Lease, region: Region, lender: Lender) -> Self {
        Allocation::lent(lease, region, Reach::Peers, lender).into()
    }

    /// Memory that only its own context can use.
    pub(crate) fn private(lease: &Lease, region: Region, lender: Lender) -> Self {
        Allocation::lent(lease, region, Reach::Own, lender).into()
    }

    /// For what has no address, and must outlast its work and its graphs as memory does.
    pub(crate) fn opaque(lease: &Lease, lender: Lender) -> Self {
        Self::private(lease, Region::empty(MemoryType::DEVICE), lender)
    }

    pub(crate) fn uses(&self) -> &Uses {
        &self.allocation.uses
    }

    pub(crate) fn shares_allocation_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.allocation, &other.allocation)
    }

    /// Unlike `admits`, this does not count as a use.
    pub(crate) fn is_read_only(&self) -> bool {
        let is_granted = matches!(self.allocation.reach, Reach::Granted(_));
        self.read_only || is_granted && self.admits(self.lease(), true) == Err(Denial::ReadOnly)
    }

    /// What keeps the memory alive, if that is a `T`.
    pub(super) fn lender<T: Any>(&self) -> Option<&T> {
        match &self.allocation.backing {
            Backing::Lent(lender) => lender.downcast_ref(),
            _ => None,
        }
    }

    /// How far into the allocation it starts.
    pub(super) fn offset(&self) -> u64 {
        self.region.address() - self.allocation.region.address()
    }

    pub(crate) fn part(self, offset: u64, size: u64) -> Result<Self> {
        Ok(Self { region: self.region.part(offset, size)?, ..self })
    }

    #[inline(always)]
    pub(crate) fn note_use(&self, stream: &StreamState) {
        self.allocation.uses.note(self.lease(), stream);
    }

    #[inline(always)]
    pub(crate) fn admits(&self, user: &Lease, writes: bool) -> std::result::Result<(), Denial> {
        match self.allocation.reach.access(self.lease(), user) {
            MemAccessFlags::READWRITE if !(writes && self.read_only) => Ok(()),
            MemAccessFlags::NONE => Err(match self.allocation.reach {
                Reach::Granted(_) => Denial::NotGranted,
                Reach::Loaned(_) if user.is(self.lease()) => Denial::Unmapped,
                _ => Denial::OtherContext,
            }),
            _ if writes => Err(Denial::ReadOnly),
            _ => Ok(()),
        }
    }

    /// Whether its owner can take it back while there are views of it.
    pub(crate) fn is_loaned(&self) -> bool {
        matches!(self.allocation.reach, Reach::Loaned(_))
    }

    /// Whether a device's access to it can be taken away.
    pub(crate) fn is_revocable(&self) -> bool {
        matches!(self.allocation.reach, Reach::Granted(_) | Reach::Loaned(_))
    }

    #[inline(always)]
    pub(crate) fn check_access(&self, user: &Lease, writes: bool) -> Result<()> {
        self.admits(user, writes).map_err(|denial| self.explain(denial, user))
    }

    #[cold]
    fn explain(&self, denial: Denial, user: &Lease) -> Error {
        match denial {
            Denial::ReadOnly => error!(INVALID_VALUE, "the memory is read-only"),
            Denial::Unmapped => error!(NOT_MAPPED, "the memory has been unmapped; map it again, and take a new view"),
            Denial::OtherContext if !matches!(self.allocation.reach, Reach::Peers) => error!(
                INVALID_CONTEXT,
                "the memory and the work belong to different contexts, and peer access does not cover this kind"
            ),
            Denial::OtherContext => error!(
                INVALID_CONTEXT,
                "the memory and the work belong to different contexts; see Context.enable_peer_access()"
            ),
            Denial::NotGranted => error!(
                INVALID_VALUE,
                "device {} has no access to the memory; see set_access() of its pool or its mapping",
                user.driver.device.ordinal()
            ),
        }
    }

    /// Checks that work on `stream` may use it, and sees to it that it outlasts that work, or the graph that it is in.
    #[inline(always)]
    pub(crate) fn use_on(&self, stream: &StreamState, writes: bool) -> Result<()> {
        self.check_access(&stream.lease, writes)?;
        self.note_use(stream);
        if let Some(capture) = stream.capture()? {
            capture.keep(MemoryUse(self.clone(), writes));
        }
        Ok(())
    }

    fn region_for(&self, stream: &StreamState, writes: bool) -> Result<Region> {
        stream.lease.driver.check_usable()?;
        self.use_on(stream, writes).map(|()| self.region)
    }

    /// The region, for work on `stream` that reads it.
    pub(crate) fn source(&self, stream: &StreamState) -> Result<Region> {
        self.region_for(stream, false)
    }

    /// The region, for work on `stream` that writes it.
    pub(crate) fn destination(&self, stream: &StreamState) -> Result<Region> {
        self.region_for(stream, true)
    }
}
