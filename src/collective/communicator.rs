use std::sync::atomic::Ordering::Relaxed;

use glib::Bytes;
use glib::prelude::ObjectExt;

use super::connection::Connection;
use super::guard::{ConnectionGuard, SharedConnection, end_at_exit};
use super::operation::Operation;
use super::queueing;
use crate::driver::{Collective, ID_SIZE, Nccl};
use crate::ffi::{Class, class};
use crate::memory::Tensor;
use crate::runtime::{Context, ContextRef, InContext, Need, Resource, Stream, resource};
use crate::sync::Mutex;
use crate::types::{ReduceOp, Result, ensure, error};

const DEFAULT_TIMEOUT_MS: u32 = 300_000;
/// What a closed communicator counts as in the release queue. NCCL does not tell the size of its buffers.
const BUFFERS: u64 = 128 << 20;

class! {
    /// One rank of a job that spans GPUs or machines, through NCCL. Every rank makes the same calls in the same order.
    ///
    /// Its calls queue work on packed tensors. If that fails or times out later, the context's waits say so.
    #[extends(Resource)]
    pub struct Communicator(CommunicatorState);
}

pub(crate) struct CommunicatorState {
    connection: SharedConnection,
    /// What waits for `end_group()`.
    group: Mutex<Option<Vec<Operation>>>,
    rank: u32,
    size: u32,
    context: ContextRef,
}

impl InContext for CommunicatorState {
    fn context(&self) -> &ContextRef {
        &self.context
    }
}

/// NCCL's version, as 10000 × major + 100 × minor + patch. This loads it.
///
/// Returns: the version, as one number
/// Calls: ncclGetVersion
pub fn get_nccl_version() -> Result<i32> {
    Ok(Nccl::get()?.version)
}

impl Communicator {
    /// Checks the number of a root or a peer, and tells whether it is this rank's.
    fn is_own(&self, what: &str, rank: u32) -> Result<bool> {
        let state = self.state()?;
        ensure!(rank < state.size, INVALID_VALUE, "the {what} is {rank}, and the ranks are 0 to {}", state.size - 1);
        Ok(rank == state.rank)
    }

    fn submit(
        &self,
        stream: &Stream,
        collective: Collective,
        from: Option<&Tensor>,
        to: Option<&Tensor>,
    ) -> Result<()> {
        let (state, stream) = (self.state()?, stream.state()?);
        state.context.check_same(&stream.context, "communicator", "stream")?;
        queueing::capture_for(&state.context.driver.enter()?, &stream)?;
        let operation = Operation::new(&stream, collective, (from, to), (state.rank, state.size))?;
        if let Some(group) = &mut *state.group.lock() {
            group.push(operation);
            return Ok(());
        }
        self.run(&[operation])
    }

    fn run(&self, operations: &[Operation]) -> Result<()> {
        let state = self.state()?;
        let own = |wanted: fn(Collective) -> Option<i32>| {
            let with_self = operations.iter().filter(move |it| wanted(it.collective) == Some(self.get_rank() as i32));
            with_self.map(Operation::size)
        };
        let sent = own(|it| if let Collective::Send(peer) = it { Some(peer) } else { None });
        ensure!(
            sent.eq(own(|it| if let Collective::Receive(peer) = it { Some(peer) } else { None })),
            INVALID_VALUE,
            "what a rank sends to itself it must receive in the same group, in the same sizes"
        );
        queueing::run(&state.connection, operations).map_err(|failure| state.connection.0.told(failure))
    }

    /// A new id, which one rank makes and the launcher hands to all. It is NCCL's own 128 bytes.
    ///
    /// The others reach this process to join, so it must be running then. Each id serves one communicator.
    ///
    /// Returns: a new id, which one rank makes and the launcher hands to all
    /// Calls: ncclGetUniqueId
    pub fn create_id() -> Result<Bytes> {
        crate::driver::Device::count()?;
        Ok(Bytes::from_owned(Nccl::get()?.new_id()?))
    }

    /// Joins as `rank` of `size`, and waits until all have. `context` is a primary one. The timeout is five minutes.
    ///
    /// @context: the context that the new object belongs to
    /// @id: what `create_id()` gave on one of the ranks
    /// @rank: this process's number, from 0
    /// @size: how many ranks there are
    /// Calls: ncclCommInitRankConfig
    pub fn new(context: &Context, id: &[u8], rank: u32, size: u32) -> Result<Self> {
        Self::new_full(context, id, rank, size, DEFAULT_TIMEOUT_MS)
    }

    /// Like `new()`, with a time limit for joining and for each collective. 0 is none.
    ///
    /// @context: the context that the new object belongs to
    /// @id: what `create_id()` gave on one of the ranks
    /// @rank: this process's number, from 0
    /// @size: how many ranks there are
    /// @timeout_ms: the time limit in milliseconds, or 0 for none
    /// Calls: ncclCommInitRankConfig
    pub fn new_full(context: &Context, id: &[u8], rank: u32, size: u32, timeout_ms: u32) -> Result<Self> {
        let context = context.state()?.clone();
        let id = <[u8; ID_SIZE]>::try_from(id).map_err(|_| {
            error!(INVALID_VALUE, "the id has {} bytes, and one from create_id() has {ID_SIZE}", id.len())
        })?;
        ensure!(rank < size && size <= i32::MAX as u32, INVALID_VALUE, "there is no rank {rank} of {size}");
        context.check_primary()?;
        context.tracker.reclaim(Need::Allocation)?;
        let connection =
            context.stalling(ConnectionGuard(Connection::new(&context, id, rank, size, timeout_ms)?), BUFFERS);
        let joined = connection.0.join(size);
        end_at_exit(&connection.0);
        joined?;
        Ok(resource(CommunicatorState { connection: connection.into(), group: Mutex::default(), rank, size, context }))
    }

    /// Gives every rank's `destination` the reduction of all ranks' `source`. The two may be the same tensor.
    ///
    /// @stream: the stream that the work is queued on
    /// @source: what this rank gives
    /// @destination: where this rank's result goes
    /// @op: how to combine the ranks' elements
    /// Calls: ncclAllReduce
    pub fn all_reduce(&self, stream: &Stream, source: &Tensor, destination: &Tensor, op: ReduceOp) -> Result<()> {
        self.submit(stream, Collective::AllReduce(op), Some(source), Some(destination))
    }

    /// Like `all_reduce()`, but only `root` gets the result. The others need no `destination`.
    ///
    /// @stream: the stream that the work is queued on
    /// @source: what this rank gives
    /// @destination: where this rank's result goes
    /// @op: how to combine the ranks' elements
    /// @root: the rank that gets the result
    /// Calls: ncclReduce
    pub fn reduce(
        &self,
        stream: &Stream,
        source: &Tensor,
        destination: Option<&Tensor>,
        op: ReduceOp,
        root: u32,
    ) -> Result<()> {
        let is_root = self.is_own("root", root)?;
        ensure!(!is_root || destination.is_some(), INVALID_VALUE, "this rank is the root, so it needs a destination");
        self.submit(stream, Collective::Reduce(op, root as i32), Some(source), destination)
    }

    /// Copies the `source` of `root` to every rank's `destination`. The others need no `source`.
    ///
    /// @stream: the stream that the work is queued on
    /// @source: what this rank gives
    /// @destination: where this rank's result goes
    /// @root: the rank that gives
    /// Calls: ncclBroadcast
    pub fn broadcast(&self, stream: &Stream, source: Option<&Tensor>, destination: &Tensor, root: u32) -> Result<()> {
        let is_root = self.is_own("root", root)?;
        ensure!(!is_root || source.is_some(), INVALID_VALUE, "this rank is the root, so it needs a source");
        self.submit(stream, Collective::Broadcast(root as i32), source, Some(destination))
    }

    /// Gives every rank's `destination` all ranks' `source`, stacked on a new first axis or joined along the first.
    ///
    /// @stream: the stream that the work is queued on
    /// @source: what this rank gives
    /// @destination: where this rank's result goes
    /// Calls: ncclAllGather
    pub fn all_gather(&self, stream: &Stream, source: &Tensor, destination: &Tensor) -> Result<()> {
        self.submit(stream, Collective::AllGather, Some(source), Some(destination))
    }

    /// Reduces all ranks' `source`, and gives each rank its own part. The shapes are as in `all_gather()`, swapped.
    ///
    /// @stream: the stream that the work is queued on
    /// @source: what this rank gives
    /// @destination: where this rank's result goes
    /// @op: how to combine the ranks' elements
    /// Calls: ncclReduceScatter
    pub fn reduce_scatter(&self, stream: &Stream, source: &Tensor, destination: &Tensor, op: ReduceOp) -> Result<()> {
        self.submit(stream, Collective::ReduceScatter(op), Some(source), Some(destination))
    }

    /// Sends to `peer`, which must `receive()` as many bytes. Ranks that do both at once need a group.
    ///
    /// @stream: the stream that the work is queued on
    /// @source: what this rank gives
    /// @peer: the other rank's number
    /// Calls: ncclSend
    pub fn send(&self, stream: &Stream, source: &Tensor, peer: u32) -> Result<()> {
        self.is_own("peer", peer)?;
        self.submit(stream, Collective::Send(peer as i32), Some(source), None)
    }

    /// Receives what `peer` sends.
    ///
    /// @stream: the stream that the work is queued on
    /// @destination: where this rank's result goes
    /// @peer: the other rank's number
    /// Calls: ncclRecv
    pub fn receive(&self, stream: &Stream, destination: &Tensor, peer: u32) -> Result<()> {
        self.is_own("peer", peer)?;
        self.submit(stream, Collective::Receive(peer as i32), None, Some(destination))
    }

    /// From now on this communicator's calls, on any thread, are only checked. `end_group()` queues them together.
    pub fn begin_group(&self) -> Result<()> {
        let state = self.state()?;
        let mut group = state.group.lock();
        ensure!(group.is_none(), ILLEGAL_STATE, "a group has been begun already");
        *group = Some(Vec::new());
        Ok(())
    }

    /// Queues the group's calls, so that none waits for another. Even if that fails, the group is over.
    ///
    /// Calls: ncclGroupStart, ncclGroupEnd
    pub fn end_group(&self) -> Result<()> {
        let group = self.state()?.group.lock().take();
        self.run(&group.ok_or_else(|| error!(ILLEGAL_STATE, "there is no group; call begin_group() first"))?)
    }

    /// Fails with the reason if the communicator has failed, for a program that waits in another library.
    ///
    /// Calls: ncclCommGetAsyncError
    pub fn check(&self) -> Result<()> {
        self.state()?.connection.0.check()
    }

    /// This rank's number, from 0.
    ///
    /// Returns: the rank
    pub fn get_rank(&self) -> u32 {
        self.peek(|state| state.rank)
    }

    /// Returns: the number of ranks
    pub fn get_size(&self) -> u32 {
        self.peek(|state| state.size)
    }

    /// How long a collective may take once its stream has reached it, in milliseconds. 0 is no limit.
    ///
    /// Returns: how long a collective may take once its stream has reached it, in milliseconds
    pub fn get_timeout_ms(&self) -> u32 {
        self.peek(|state| state.connection.0.timeout_ms.load(Relaxed))
    }

    /// Changes the time limit, for queued collectives too.
    ///
    /// @timeout_ms: the time limit in milliseconds, or 0 for none
    pub fn set_timeout_ms(&self, timeout_ms: u32) -> Result<()> {
        self.state()?.connection.0.timeout_ms.store(timeout_ms, Relaxed);
        self.notify("timeout-ms");
        Ok(())
    }

    /// Returns: whether each call checks that the ranks agree on the operation, the type and the count
    pub fn get_check_ranks(&self) -> bool {
        self.peek(|state| state.connection.0.checks_ranks.load(Relaxed))
    }

    /// Turns that check off or on. All ranks must choose alike.
    ///
    /// It costs a second communicator, and one small collective on that for each call or group.
    ///
    /// @check_ranks: whether to check
    /// Calls: ncclCommSplit, ncclAllReduce
    pub fn set_check_ranks(&self, check_ranks: bool) -> Result<()> {
        self.state()?.connection.0.checks_ranks.store(check_ranks, Relaxed);
        self.notify("check-ranks");
        Ok(())
    }

    /// Returns: the raw `ncclComm_t`, which is non-blocking, or 0 once it has been aborted
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.connection.0.handle())
    }
}
