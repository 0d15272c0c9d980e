//! Other libraries and processes that use an allocation where the tracker cannot see it.
//!
//! Any of a partner's work may use the memory. So our work on it waits for all that the partner has queued, and the
//! partner then waits for ours.

use std::sync::Arc;

use super::progress::{StreamId, Timeline};

#[derive(Clone)]
pub(crate) enum Partner {
    Stream(Arc<Timeline>),
    /// The host reads and writes the memory itself, so our calls wait for their work.
    Host,
    /// Another process may use the memory as soon as ours tells it to. So our plain calls wait for their work.
    Process,
    /// It works on streams that we cannot name. Our calls first wait for every stream, and then for their work.
    Unknown,
}

/// A partnership lasts while it has one of these.
pub(crate) struct Partnership(#[expect(dead_code, reason = "it is held for its drop")] Arc<()>);

struct Entry {
    partner: Partner,
    partnerships: Arc<()>,
    is_permanent: bool,
}

#[derive(Default)]
pub(super) struct Partners(Vec<Entry>);

impl Partner {
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Stream(own), Self::Stream(its)) => own.id == its.id,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Whether it cannot follow our streams, so that a call must wait for its own work.
    pub(crate) fn needs_host_wait(&self) -> bool {
        !matches!(self, Self::Stream(_))
    }

    fn is_stream(&self, stream: StreamId) -> bool {
        matches!(self, Self::Stream(timeline) if timeline.id == stream)
    }

    pub(crate) fn add_to(&self, list: &mut Vec<Self>) {
        if !list.iter().any(|known| known.is(self)) {
            list.push(self.clone());
        }
    }
}

impl Entry {
    fn is_over(&self) -> bool {
        matches!(&self.partner, Partner::Stream(timeline) if timeline.is_closed())
            || !self.is_permanent && Arc::strong_count(&self.partnerships) == 1
    }
}

impl Partners {
    /// Returns whether the partner is new, too.
    pub(super) fn add(&mut self, partner: Partner, is_permanent: bool) -> (Partnership, bool) {
        let known = self.0.iter().position(|entry| entry.partner.is(&partner));
        if known.is_none() {
            self.0.retain(|entry| !matches!(&entry.partner, Partner::Stream(timeline) if timeline.is_finished()));
            self.0.push(Entry { partner, partnerships: Arc::default(), is_permanent });
        }
        let index = known.unwrap_or(self.0.len() - 1);
        self.0[index].is_permanent |= is_permanent;
        (Partnership(self.0[index].partnerships.clone()), known.is_none())
    }

    #[inline]
    pub(super) fn renew(&self, stream: StreamId) -> Option<Partnership> {
        self.0.iter().find(|entry| entry.partner.is_stream(stream)).map(|entry| Partnership(entry.partnerships.clone()))
    }

    pub(super) fn take_one_that_is_over(&mut self) -> Option<Partner> {
        self.0.iter().position(Entry::is_over).map(|index| self.0.swap_remove(index).partner)
    }

    pub(super) fn has_any_in_this_process(&self) -> bool {
        self.beside(0).any(|partner| !matches!(partner, Partner::Process))
    }

    /// Those that work on `stream` must be ordered with.
    pub(super) fn beside(&self, stream: StreamId) -> impl Iterator<Item = &Partner> {
        self.0.iter().map(|entry| &entry.partner).filter(move |partner| !partner.is_stream(stream))
    }
}
