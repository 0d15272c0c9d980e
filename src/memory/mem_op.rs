use glib::Bytes;

use super::storage::heap::Heap;
use super::storage::span::{Order, Span, queue_blocking_work};
use super::views::buffer::Buffer;
use crate::driver::{self, Device};
use crate::ffi::{Class, boxed};
use crate::runtime::{Blocking, ContextRef, InContext, Stream};
use crate::types::{
    DeviceAttribute, MemOpType, MemoryBarrierFlags, MemoryType, PrefixError, Result, WaitValueFlags, WriteValueFlags,
    ensure,
};

boxed! {
    /// A wait for a word of memory, a write of one, or a barrier, for `Stream.batch_mem_op()`. It keeps the memory.
    #[derive(Clone)]
    pub struct MemOp {
        raw: driver::MemOp,
        word: Option<Span>,
        /// What not every device can do.
        needs: Vec<Capability>,
    }
}

type Capability = (DeviceAttribute, &'static str);
const WIDE: Capability = (DeviceAttribute::CAN_USE_64_BIT_STREAM_MEM_OPS, "64-bit memory operations");
const NOR: Capability = (DeviceAttribute::CAN_USE_STREAM_WAIT_VALUE_NOR, "waiting with NOR");
const FLUSH: Capability = (DeviceAttribute::CAN_FLUSH_REMOTE_WRITES, "flushing remote writes");

fn word_of(buffer: &Buffer, offset: u64, size: u64) -> Result<Span> {
    let word = buffer.span()?.part(offset, size)?.ordered_as(Order::Unordered);
    let (region, context) = (word.region, word.context());
    ensure!(
        region.address().is_multiple_of(size),
        INVALID_VALUE,
        "the address {:#x}, at offset {offset}, is not aligned to {size} bytes",
        region.address()
    );
    let instead = "use Buffer.new_pinned() or Buffer.new_shareable()";
    ensure!(
        region.memory_type() != MemoryType::UNIFIED,
        NOT_SUPPORTED,
        "managed memory takes no memory operations; {instead}"
    );
    ensure!(
        !context.driver.enter()?.is_from_pool(region)? || Heap::of(context)?.pools_take_mem_ops()?,
        NOT_SUPPORTED,
        "this driver has no memory operations on memory from a pool, as Buffer.new() gives; {instead}"
    );
    Ok(word)
}

impl MemOp {
    fn on_word(operation: MemOpType, word: Span, value: u64, flags: u32, mut needs: Vec<Capability>) -> Self {
        needs.extend((word.region.size() == 8).then_some(WIDE));
        Self { raw: driver::MemOp::on_word(operation, word.region, value, flags), word: Some(word), needs }
    }

    fn wait(operation: MemOpType, word: Span, value: u64, flags: u32) -> Result<Self> {
        let comparison = flags & !WaitValueFlags::FLUSH.0 as u32;
        ensure!(
            comparison <= WaitValueFlags::NOR.0 as u32,
            INVALID_VALUE,
            "flags is {flags}, and must be one of GEQ, EQ, AND and NOR, with or without FLUSH"
        );
        let needs =
            [(comparison == WaitValueFlags::NOR.0 as u32).then_some(NOR), (comparison != flags).then_some(FLUSH)];
        Ok(Self::on_word(operation, word, value, flags, needs.into_iter().flatten().collect()))
    }

    fn write(operation: MemOpType, word: Span, value: u64, flags: u32) -> Result<Self> {
        ensure!(
            flags <= WriteValueFlags::NO_MEMORY_BARRIER.0 as u32,
            INVALID_VALUE,
            "flags is {flags}, and must be DEFAULT or NO_MEMORY_BARRIER"
        );
        ensure!(!word.read_only, INVALID_VALUE, "the memory is read-only");
        Ok(Self::on_word(operation, word, value, flags, Vec::new()))
    }

    /// Holds the stream until the 32 bits at `offset` compare with `value` as the `streamWaitValue_flags` say.
    ///
    /// `GEQ` goes by the sign of the difference, so a counter may wrap round.
    ///
    /// @buffer: the memory that has the word
    /// @offset: where the word is, in bytes; it must be aligned to its size
    /// @value: what the word is compared with
    /// @flags: a comparison of `streamWaitValue_flags`, with or without `FLUSH`
    pub fn new_wait_value32(buffer: &Buffer, offset: u64, value: u32, flags: u32) -> Result<Self> {
        Self::wait(MemOpType::WAIT_VALUE_32, word_of(buffer, offset, 4)?, value.into(), flags)
    }

    /// Like `new_wait_value32()`, for 64 bits.
    ///
    /// @buffer: the memory that has the word
    /// @offset: where the word is, in bytes; it must be aligned to its size
    /// @value: what the word is compared with
    /// @flags: a comparison of `streamWaitValue_flags`, with or without `FLUSH`
    pub fn new_wait_value64(buffer: &Buffer, offset: u64, value: u64, flags: u32) -> Result<Self> {
        Self::wait(MemOpType::WAIT_VALUE_64, word_of(buffer, offset, 8)?, value, flags)
    }

    /// Writes `value` to the 32 bits at `offset`, once the stream's earlier writes can be seen everywhere.
    ///
    /// `flags` are `streamWriteValue_flags`. Today's drivers keep that order even with `NO_MEMORY_BARRIER`.
    ///
    /// @buffer: the memory that has the word
    /// @offset: where the word is, in bytes; it must be aligned to its size
    /// @value: what the word becomes
    /// @flags: one of `streamWriteValue_flags`
    pub fn new_write_value32(buffer: &Buffer, offset: u64, value: u32, flags: u32) -> Result<Self> {
        Self::write(MemOpType::WRITE_VALUE_32, word_of(buffer, offset, 4)?, value.into(), flags)
    }

    /// Like `new_write_value32()`, for 64 bits.
    ///
    /// @buffer: the memory that has the word
    /// @offset: where the word is, in bytes; it must be aligned to its size
    /// @value: what the word becomes
    /// @flags: one of `streamWriteValue_flags`
    pub fn new_write_value64(buffer: &Buffer, offset: u64, value: u64, flags: u32) -> Result<Self> {
        Self::write(MemOpType::WRITE_VALUE_64, word_of(buffer, offset, 8)?, value, flags)
    }

    /// Makes what other devices have written to the GPU visible to later work. `flags` must be 0.
    ///
    /// @flags: must be 0
    pub fn new_flush_remote_writes(flags: u32) -> Result<Self> {
        ensure!(flags == 0, INVALID_VALUE, "flags is {flags}, and must be 0");
        let raw = driver::MemOp::without_address(MemOpType::FLUSH_REMOTE_WRITES, flags);
        Ok(Self { raw, word: None, needs: vec![FLUSH] })
    }

    /// Orders earlier writes before later ones, as seen by the whole system or by the GPU: `streamMemoryBarrier_flags`.
    ///
    /// @flags: one of `streamMemoryBarrier_flags`
    pub fn new_memory_barrier(flags: u32) -> Result<Self> {
        ensure!(flags <= MemoryBarrierFlags::GPU.0 as u32, INVALID_VALUE, "flags is {flags}, and must be SYS or GPU");
        Ok(Self { raw: driver::MemOp::without_address(MemOpType::BARRIER, flags), word: None, needs: Vec::new() })
    }

    /// Returns: what it does
    pub fn get_operation(&self) -> MemOpType {
        self.raw.operation()
    }

    /// Returns: the word's device address, or 0 if it has none
    pub fn get_address(&self) -> u64 {
        self.raw.address()
    }

    /// Returns: the low 32 bits of the value
    pub fn get_value(&self) -> u32 {
        self.raw.value() as u32
    }

    /// Returns: the whole value
    pub fn get_value64(&self) -> u64 {
        self.raw.value()
    }

    /// Returns: the flags that it was made with
    pub fn get_flags(&self) -> u32 {
        self.raw.flags()
    }

    /// The field that is the driver's own. It stays 0, since the driver gets a copy.
    ///
    /// Returns: the field that is the driver's own
    pub fn get_alias(&self) -> u64 {
        self.raw.alias()
    }

    /// The 48 bytes of its `CUstreamBatchMemOpParams`. JavaScript can read an exact value from them, at offset 16.
    ///
    /// Returns: the 48 bytes of its `CUstreamBatchMemOpParams`
    pub fn to_bytes(&self) -> Bytes {
        Bytes::from_owned(self.raw.to_bytes())
    }

    /// Whether checking the one checks the other too.
    #[inline]
    fn is_like(&self, other: &Self) -> bool {
        let words = self.word.as_ref().zip(other.word.as_ref());
        (self.raw.operation(), self.raw.flags()) == (other.raw.operation(), other.raw.flags())
            && words.is_some_and(|(own, its)| own.shares_allocation_with(its) && own.read_only == its.read_only)
    }

    fn blocking(&self) -> Blocking {
        match &self.word {
            Some(word) if self.raw.waits() && word.is_shared_with_process() => Blocking::SharedHold,
            _ if self.raw.waits() => Blocking::Hold,
            _ => Blocking::No,
        }
    }

    /// Checks them all for the context's device, and gives them as the driver takes them, and how far they block.
    ///
    /// `admit` gets their memory, and whether it is written. A batch mostly stays within one allocation, so a run of
    /// like operations is checked once, unless a graph `needs_each` word.
    #[inline]
    pub(crate) fn prepare<'a>(
        ops: &[&'a Self],
        context: &ContextRef,
        needs_each: bool,
        mut admit: impl FnMut(&'a Span, bool) -> Result<()>,
    ) -> Result<(Vec<driver::MemOp>, Blocking)> {
        let (device, mut confirmed): (Device, _) = (context.driver.device, Vec::new());
        let mut check = |op: &'a Self| {
            for (attribute, what) in &op.needs {
                if !confirmed.contains(attribute) {
                    device.require(*attribute, what)?;
                    confirmed.push(*attribute);
                }
            }
            op.word.as_ref().map_or(Ok(()), |word| admit(word, op.raw.writes()))
        };
        let (mut index, mut blocking) = (0, Blocking::No);
        for run in ops.chunk_by(|one, next| !needs_each && one.is_like(next)) {
            check(run[0]).prefix_error(format_args!("the operation at index {index}"))?;
            blocking = blocking.max(run[0].blocking());
            index += run.len();
        }
        Ok((ops.iter().map(|op| op.raw.for_driver()).collect(), blocking))
    }
}

impl Stream {
    /// Queues any number of memory operations, in order. If one is refused, none is queued.
    ///
    /// Their words are not ordered against other streams' work, since that is what they are for. While a wait holds the
    /// stream, loading a module waits for it too, and fails after ten seconds.
    ///
    /// @ops: the operations, in the order that they run
    /// Calls: cuStreamBatchMemOp
    pub fn batch_mem_op(&self, ops: &[&MemOp]) -> Result<()> {
        let (stream, mut words) = (self.state()?, Vec::new());
        stream.context.driver.check_usable()?;
        stream.check_not_in_body("memory operations")?;
        let (mut raw, blocking) =
            MemOp::prepare(ops, &stream.context, stream.context.has_captures(), |word, writes| {
                word.use_on(&stream, writes).map(|used| words.push(used))
            })?;
        queue_blocking_work(&stream, &words, blocking, |current, it| it.queue_mem_ops(current, &mut raw))
    }
}
