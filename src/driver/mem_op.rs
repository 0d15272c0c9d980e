//! Stream memory operations, as the driver takes them.

use cudarc::driver::sys::{CUstreamBatchMemOpParams, CUstreamBatchMemOpParams_union_CUstreamMemOpWaitValueParams_st};

use super::{Current, Region, Stream};
use crate::types::{MemOpType, Result, WriteValueFlags};

/// The most that the driver takes in one call, or in one node of a graph.
pub(crate) const MOST_MEM_OPS: usize = 255;

/// `CUstreamBatchMemOpParams`, with every byte spelled out so that none is left undefined.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct MemOp {
    operation: i32,
    /// Those of an operation that has no address.
    early_flags: u32,
    address: u64,
    value: u64,
    flags: u32,
    gap: u32,
    alias: u64,
    pad: u64,
}

const _: () = {
    use std::mem::offset_of;
    type Wait = CUstreamBatchMemOpParams_union_CUstreamMemOpWaitValueParams_st;
    assert!(size_of::<MemOp>() == size_of::<CUstreamBatchMemOpParams>());
    assert!(offset_of!(MemOp, address) == offset_of!(Wait, address));
    assert!(offset_of!(MemOp, flags) == offset_of!(Wait, flags));
    assert!(offset_of!(MemOp, alias) == offset_of!(Wait, alias));
};

impl MemOp {
    /// `word` has the size that the operation reads or writes.
    pub(crate) fn on_word(operation: MemOpType, word: Region, value: u64, flags: u32) -> Self {
        Self { operation: operation.0, address: word.address, value, flags, ..Self::default() }
    }

    pub(crate) fn without_address(operation: MemOpType, flags: u32) -> Self {
        Self { operation: operation.0, early_flags: flags, ..Self::default() }
    }

    pub(crate) fn operation(&self) -> MemOpType {
        MemOpType(self.operation)
    }

    pub(crate) fn address(&self) -> u64 {
        self.address
    }

    pub(crate) fn value(&self) -> u64 {
        self.value
    }

    pub(crate) fn flags(&self) -> u32 {
        self.early_flags | self.flags
    }

    pub(crate) fn alias(&self) -> u64 {
        self.alias
    }

    #[inline]
    pub(crate) fn writes(&self) -> bool {
        matches!(self.operation(), MemOpType::WRITE_VALUE_32 | MemOpType::WRITE_VALUE_64)
    }

    #[inline]
    pub(crate) fn waits(&self) -> bool {
        matches!(self.operation(), MemOpType::WAIT_VALUE_32 | MemOpType::WAIT_VALUE_64)
    }

    /// The driver refuses `NO_MEMORY_BARRIER`. It only permits a reordering, so a write is as right without it.
    #[inline]
    pub(crate) fn for_driver(&self) -> Self {
        let refused = if self.writes() { WriteValueFlags::NO_MEMORY_BARRIER.0 as u32 } else { 0 };
        Self { flags: self.flags & !refused, ..*self }
    }

    pub(crate) fn to_bytes(self) -> [u8; size_of::<Self>()] {
        // SAFETY: it is integers alone, with no padding between them.
        unsafe { std::mem::transmute(self) }
    }
}

impl Stream {
    /// The driver uses `ops` as scratch space.
    pub(crate) fn queue_mem_ops(&self, current: &Current, ops: &mut [MemOp]) -> Result<()> {
        ops.chunks_mut(MOST_MEM_OPS).try_for_each(|batch| {
            // SAFETY: they have the driver's layout, and each address is a word of an allocation.
            current.check(unsafe {
                current.cuda.cuStreamBatchMemOp_v2(self.raw(), batch.len() as u32, batch.as_mut_ptr().cast(), 0)
            })
        })
    }
}
