//! Orders work across streams, and releases what work has finished with.
//!
//! - A [`Timeline`] counts the calls that have queued work on one stream, and how many of those are known to be done.
//!   A [`Point`] is a stream and a count.
//! - A [`Usage`] records, for one allocation, the point of each stream's last read and last write of each range.
//! - Before work is queued, [`Waits`] finds the points that its accesses conflict with. It drops those that are done
//!   or that the stream follows already, and has the stream wait for an event behind each of the rest.
//! - Memory that is shared with another library or process has a [`Partner`], with which each access is ordered.
//! - When a resource is dropped, it goes into the release queue with the points of the streams that used it. The
//!   [`Tracker`] polls those, and lets an allocation wait for them once too much has piled up.

mod access;
mod clock;
mod collector;
mod deferred;
mod holds;
mod marks;
mod mirrors;
mod ordering;
mod partners;
mod pending;
mod polling;
mod progress;
mod ranges;
mod release;
mod replay;
mod shared_ranges;
mod usage;

pub(crate) use access::{Access, Accesses, Conflicts, Mode};
pub(crate) use clock::Clock;
pub(crate) use collector::{Need, Tracker};
pub(crate) use deferred::Deferred;
pub(crate) use holds::wait_for_holds_before;
pub(crate) use mirrors::Mirror;
pub(crate) use ordering::{Blocking, Waits, wait_on_foreign};
pub(crate) use partners::{Partner, Partnership};
pub(crate) use pending::PendingCall;
pub(crate) use progress::{Points, StreamId, SubmitGuard, Timeline};
pub(crate) use ranges::Footprint;
pub(crate) use release::Release;
pub(crate) use replay::Replay;
pub(crate) use shared_ranges::SharedRange;
pub(crate) use usage::{KeepAlive, Usage};
