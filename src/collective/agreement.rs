//! Finds out whether the ranks make the same call. NCCL does not, and would give rubbish.
//!
//! Beside a group's collectives, the ranks reduce a description of them to its maximum, in pinned memory. Each word
//! goes with its complement, so every rank sees any difference. Ahead of a send, the receiver gets the sender's
//! description on top of its own. Either way, a word that has changed is a disagreement, so no wait is needed.

use std::sync::Arc;

use super::operation::{NCCL_UINT64, Operation};
use crate::driver::{self, Collective, Current, NcclCall, PinnedWords};
use crate::types::{DataType, Enumeration, Error, ReduceOp, Result, digest, error};

const FIELDS: [&str; 6] =
    ["the operation", "the reduction", "the root", "the type", "the count", "the later calls of a group"];

/// Where the description is reduced, by a second communicator, so that its latency hides behind the collectives.
/// In their own group, NCCL would place it by their sizes, which is just what the ranks may disagree on.
pub(super) struct SideStream {
    pub(super) stream: driver::Stream,
    done: driver::Event,
}

impl SideStream {
    pub(super) fn new(current: &Current) -> Result<Self> {
        Ok(Self { stream: driver::Stream::non_blocking(current)?, done: driver::Event::untimed(current)? })
    }

    /// So that no wait for `streams` ends before the answer is there.
    pub(super) fn join<'a>(
        &self,
        current: &Current,
        mut streams: impl Iterator<Item = &'a driver::Stream>,
    ) -> Result<()> {
        self.done.record(current, &self.stream)?;
        streams.try_for_each(|stream| stream.wait_event(current, &self.done))
    }
}

pub(super) struct Check {
    pinned_words: PinnedWords,
    /// What carries the description.
    carrier: Collective,
    own: [u64; PinnedWords::WORDS],
    call: (Collective, DataType, u64),
}

/// The call's name, its reduction and its root.
fn parts(collective: Collective) -> (&'static str, Option<ReduceOp>, Option<i32>) {
    match collective {
        Collective::AllReduce(op) => ("all_reduce", Some(op), None),
        Collective::Reduce(op, root) => ("reduce", Some(op), Some(root)),
        Collective::ReduceScatter(op) => ("reduce_scatter", Some(op), None),
        Collective::Broadcast(root) => ("broadcast", None, Some(root)),
        Collective::AllGather => ("all_gather", None, None),
        Collective::Send(_) | Collective::Receive(_) => ("receive", None, None),
    }
}

fn is_pairwise(operation: &Operation) -> bool {
    matches!(operation.collective, Collective::Send(_) | Collective::Receive(_))
}

fn hash(bytes: &[u8]) -> u64 {
    digest([bytes]).first_chunk().map_or(0, |start| u64::from_le_bytes(*start))
}

fn describe(operation: &Operation) -> [u64; 5] {
    let (name, op, root) = parts(operation.collective);
    let name = name.bytes().fold(0u64, |number, byte| number.wrapping_mul(31).wrapping_add(byte.into()));
    [
        name,
        op.map_or(0, |op| op.0 as u64),
        root.unwrap_or(0) as u64,
        operation.elements.0.0 as u64,
        operation.elements.1,
    ]
}

impl Check {
    fn new(current: &Current, carrier: Collective, first: &Operation, rest: &[&Operation]) -> Result<Self> {
        let rest: Vec<_> = rest.iter().flat_map(|operation| describe(operation)).flat_map(u64::to_le_bytes).collect();
        let mut own = [0; PinnedWords::WORDS];
        let fields = describe(first).into_iter().chain((!rest.is_empty()).then(|| hash(&rest)).or(Some(0)));
        own.chunks_mut(2).zip(fields).for_each(|(pair, field)| pair.copy_from_slice(&[field, !field]));
        let call = (first.collective, first.elements.0, first.elements.1);
        Ok(Self { pinned_words: PinnedWords::new(current, own)?, carrier, own, call })
    }

    /// One for all the collectives of a group, if it has any.
    pub(super) fn of_collectives(current: &Current, operations: &[Operation]) -> Result<Option<Self>> {
        let collectives: Vec<_> = operations.iter().filter(|it| !is_pairwise(it)).collect();
        let new =
            |(first, rest): (&&Operation, _)| Self::new(current, Collective::AllReduce(ReduceOp::MAX), first, rest);
        collectives.split_first().map(new).transpose()
    }

    /// One for a send or a receive. It goes directly ahead in the same group, since the peer may group its calls otherwise.
    pub(super) fn of_pair(current: &Current, operation: &Operation) -> Result<Option<Self>> {
        is_pairwise(operation).then(|| Self::new(current, operation.collective, operation, &[])).transpose()
    }

    pub(super) fn call<'a>(&self, stream: &'a driver::Stream) -> NcclCall<'a> {
        let (region, count) = (Some(self.pinned_words.region()), PinnedWords::WORDS as u64);
        NcclCall { collective: self.carrier, from: region, to: region, count, dtype: NCCL_UINT64, stream }
    }

    pub(super) fn disagreement(&self) -> Option<Error> {
        let word = self.pinned_words.read().iter().zip(&self.own).position(|(found, own)| found != own)?;
        let (field, (collective, dtype, count)) = (FIELDS.get(word / 2).unwrap_or(&FIELDS[0]), self.call);
        let (name, op, root) = parts(collective);
        let op =
            op.map(|op| format!(" by {}", op.name().trim_start_matches("CUDA_GST_REDUCE_OP_"))).unwrap_or_default();
        let root = root.map(|root| format!(" with the root {root}")).unwrap_or_default();
        Some(error!(
            INVALID_VALUE,
            "the ranks disagree on {field}; this one first called {name}{op}{root} for {count} of {dtype}, and its result is rubbish"
        ))
    }

    /// For one who has no more work that uses it.
    pub(super) fn finish(self: Arc<Self>) {
        Arc::into_inner(self).into_iter().for_each(|check| check.pinned_words.recycle());
    }
}
