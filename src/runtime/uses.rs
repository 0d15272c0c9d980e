//! Which streams have used a resource, so that its release can be ordered behind them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use super::holds::{Held, Holdable};
use super::timeline::{StreamId, Timeline};
use super::{Home, Lease, StreamState};
use crate::driver::{self, Current};
use crate::types::Locking;

#[derive(Default)]
pub(crate) struct Uses {
    /// The id of a timeline that is in the list already, which spares most launches the lock.
    latest: AtomicU64,
    timelines: Mutex<SmallVec<[Arc<Timeline>; 8]>>,
    /// The other contexts that those streams are in. The release enters them, so they must last until then.
    peers: Mutex<Vec<Lease>>,
}

/// Something of one context that a peer's stream holds.
impl Holdable for (Held, Lease) {
    fn free_on(&self, current: &Current, stream: &driver::Stream) {
        // `stream` is behind this one context's streams only.
        if Arc::strong_count(&self.0) == 1 {
            self.0.free_on(current, stream);
        }
    }
}

impl Uses {
    /// Called before work that uses the resource is queued. It makes no driver call.
    #[inline(always)]
    pub(crate) fn note(&self, own: &Lease, stream: &StreamState) {
        if self.latest.load(Relaxed) != stream.open.timeline.id {
            self.add(own, &stream.lease, &stream.open.timeline);
        }
    }

    #[inline(never)]
    fn add(&self, own: &Lease, user: &Lease, timeline: &Arc<Timeline>) {
        if !own.is(user) {
            let mut peers = self.peers.locked();
            if !peers.iter().any(|peer| peer.is(user)) {
                peers.push(user.clone());
            }
        }
        let mut timelines = self.timelines.locked();
        if !timelines.iter().any(|known| known.id == timeline.id) {
            timelines.retain(|known| !known.is_finished());
            timelines.push(timeline.clone());
        }
        self.latest.store(timeline.id, Relaxed);
    }

    /// The one stream that uses the resource, if there is just one and it is in the resource's own context.
    /// Others may have used it, and been closed and done with since.
    pub(crate) fn only_stream(&mut self, lease: &Lease) -> Option<StreamId> {
        let id = match &self.timelines.get_mut().ok()?[..] {
            [only] if only.home.is(lease) => only.id,
            _ => return None,
        };
        self.peers.get_mut().ok()?.clear();
        Some(id)
    }

    /// Runs `free` on the one stream that used the block, if there is just one and it is available.
    pub(crate) fn free_on_only_stream(
        &mut self,
        lease: &Lease,
        pool_may_go: bool,
        free: impl FnOnce(&Current, &driver::Stream),
    ) {
        if let [only] = &self.timelines.locked()[..]
            && only.home.is(lease)
        {
            only.if_available(|current, stream| {
                free(current, stream);
                if pool_may_go {
                    only.frees.count_one();
                }
            });
        }
    }

    /// Notes the streams of the resource's own context that `user` has been used on.
    pub(crate) fn inherit_within(&self, own: &Lease, user: &Self) {
        user.select(|timeline| timeline.home.is(own)).iter().for_each(|timeline| self.add(own, own, timeline));
    }

    /// Drops `pool` once the host has waited for the frees on each of the streams.
    pub(crate) fn drop_after_frees(&mut self, pool: Held) {
        let timelines = std::mem::take(&mut *self.timelines.locked());
        timelines.iter().for_each(|timeline| timeline.hold_for_frees(&pool));
    }

    /// Drops `thing` once each of the streams has done the work that is queued on it now.
    pub(crate) fn drop_after_work(&mut self, lease: &Lease, thing: impl Holdable + 'static) {
        let timelines = std::mem::take(&mut *self.timelines.locked());
        hold_on_each(&timelines, lease, Arc::new(thing));
    }

    /// Has each of the streams keep `thing` until the work that is queued on it now is done.
    pub(crate) fn hold(&self, lease: &Lease, thing: Held) {
        let timelines = self.timelines.locked().clone();
        hold_on_each(&timelines, lease, thing);
    }

    pub(super) fn select(&self, wanted: impl Fn(&Timeline) -> bool) -> Vec<Arc<Timeline>> {
        self.timelines.locked().iter().filter(|timeline| wanted(timeline)).cloned().collect()
    }
}

fn hold_on_each(timelines: &[Arc<Timeline>], lease: &Lease, thing: Held) {
    // A peer's sweep may come after our own context's last user has gone. Its streams share one lease for that.
    let mut for_peers: Vec<(&Home, Held)> = Vec::new();
    for timeline in timelines.iter().filter(|timeline| !timeline.is_idle()) {
        let known = for_peers.iter().find(|(peer, _)| peer.is(timeline.home)).map(|(_, held)| held.clone());
        timeline.hold(match known {
            Some(held) => held,
            None if timeline.home.is(lease) => thing.clone(),
            None => {
                let held: Held = Arc::new((thing.clone(), lease.clone()));
                for_peers.push((timeline.home, held.clone()));
                held
            }
        });
    }
}
