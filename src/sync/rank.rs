//! The lock order, the outermost first. A lock that names no rank is a `Leaf`, which comes last.

use super::lock::{Rank, ranks};

ranks! {
    /// A growable buffer's mappings.
    Growth,
    /// An operation on one object that may wait for streams: mapping an OpenGL resource, a communicator's turn, a
    /// change of access, or making a primary context.
    Operation,
    /// What one object contains: a graph's nodes, a module's instances, a tensor's buffer.
    Contents,
    /// The right to queue work on one stream. Several are taken in the order of the streams' ids.
    Submit,
    /// Held during a driver call that waits for every stream, so that no stream is put on hold meanwhile.
    Stall,
    /// A table of things that the driver makes only once, and the staging slabs.
    Table,
    /// A stream's capture that may yet be undone.
    CaptureStart,
    /// The count of waits for the whole context, which keep captures from starting.
    ContextWaits,
    /// The accesses within one capture.
    Capture,
    /// A communicator's NCCL handle, or a plan of cuFFT's.
    Communicator,
    /// Destroying discarded handles, one thread at a time.
    Discard,
    /// A queue of jobs or waits for a worker.
    Jobs,
    /// One of the tracker's records, an event's recording, or the watch on a communicator.
    Record,
}
