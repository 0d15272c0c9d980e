//! Memory that another library allocated.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use crate::driver::Region;
use crate::ffi::{Class, NativeOwner, Owner};
use crate::memory::storage::access::AccessScope;
use crate::memory::storage::allocation::Allocation;
use crate::memory::storage::span::Span;
use crate::memory::views::buffer::Buffer;
use crate::runtime::{Context, ContextRef, InContext, KeepAlive, Stream};
use crate::types::{MemoryType, Result};

impl Span {
    pub(crate) fn borrowed(
        context: &ContextRef,
        address: u64,
        size: u64,
        read_only: bool,
        keep_alive: KeepAlive,
    ) -> Result<Self> {
        context.tracker.collect(None);
        let current = context.driver.enter()?;
        let (region, is_protected) = if size == 0 {
            (Region::empty(MemoryType::DEVICE), false)
        } else {
            current.foreign_region(address, size)?
        };
        // Only an interpreter's own callback cannot bear to come from a thread of ours.
        let is_awaited = !keep_alive.is::<Owner>();
        let scope =
            if keep_alive.is::<NativeOwner>() { AccessScope::UntilSealed(false.into()) } else { AccessScope::Own };
        let mut allocation = Allocation::lent(context, region, scope, keep_alive).with_aliases();
        (allocation.read_only, allocation.is_awaited) = (read_only || is_protected, is_awaited);
        Ok(allocation.into())
    }
}

impl Buffer {
    /// Borrows `size` bytes of device, pinned or managed memory at `address`, and never frees them.
    ///
    /// The driver is asked whether they lie in one allocation that `context` can use. They must stay allocated until
    /// `release` is called, which is when the last view is gone and the last work on them is done.
    ///
    /// @context: the context that the new object belongs to
    /// @address: the address of the first byte
    /// @size: how many bytes
    /// @release: called once the library no longer needs what it borrows
    /// Calls: cuPointerGetAttributes, cuMemGetAddressRange
    pub fn new_wrapped(context: &Context, address: u64, size: u64, release: Owner) -> Result<Self> {
        Span::borrowed(&*context.state()?, address, size, false, Arc::new(release)).map(Self::origin)
    }

    /// Like `new_wrapped()`, for memory that its owner is waiting to have back, such as a decoder's frame.
    ///
    /// It counts as used on `stream`. `release` is called as soon as the last view and the last work are gone, from a
    /// thread of the library's if the program makes no call. So this is for C alone.
    ///
    /// @stream: the stream that the memory counts as used on
    /// @address: the address of the first byte
    /// @size: how many bytes
    /// @read_only: whether to refuse writes through the buffer
    /// @release: called once the library no longer needs what it borrows
    /// Calls: cuPointerGetAttributes, cuMemGetAddressRange
    pub fn new_on_loan(
        stream: &Stream,
        address: u64,
        size: u64,
        read_only: bool,
        release: NativeOwner,
    ) -> Result<Self> {
        let stream = stream.state()?;
        let span = Span::borrowed(&stream.context, address, size, read_only, Arc::new(release))?;
        span.begin_on(&stream);
        Ok(Self::origin(span))
    }

    /// For memory from `new_on_loan()`: makes every view of it read-only from now on. Other memory is left as it is.
    pub fn end_writes(&self) -> Result<()> {
        if let AccessScope::UntilSealed(is_sealed) = &self.span()?.allocation.scope {
            is_sealed.store(true, SeqCst);
        }
        Ok(())
    }

    /// Makes later work on another library's `CUstream` wait for the work on this memory, whichever streams have that.
    ///
    /// 0 and 1 are the legacy default stream, and 2 is this thread's own. If it is the legacy one or an open `Stream`,
    /// the memory outlasts its work too.
    ///
    /// @handle: the other library's `CUstream`
    /// Calls: cuEventRecord, cuStreamWaitEvent
    pub fn precede_handle(&self, handle: u64) -> Result<()> {
        let span = self.span()?;
        span.check_access(span.context(), false)?;
        span.context().hand_over(span.usage(), handle)
    }
}
