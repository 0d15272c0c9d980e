//! Buffers that other processes can open.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use glib::Bytes;

use super::access::Reach;
use super::allocation::{Allocation, unless_failed};
use super::heap::Heap;
use super::pool::Share;
use super::reclaim::{Wanted, reclaiming};
use super::shared::{Shared, Table};
use super::{Buffer, BufferState, MemoryPool, Span};
use crate::driver::{self, DeviceBlock, ImportedBlock, IpcHandle, PoolBlock};
use crate::ffi::Class;
use crate::runtime::{Context, Descriptor, Export, Holding, Lease, Stream, Subject, WhenIdle};
use crate::types::{
    DeviceAttribute, Doing, Enumeration, Error, ErrorCode, IpcMemFlags, MemAllocationHandleType, Result, ensure, error,
};

/// The driver shares whole blocks of this size, and would put other allocations in the rest of one.
const SHARED_BLOCK: u64 = 2 << 20;
/// The one flag of a buffer's descriptor.
const READ_ONLY: u64 = 1;

struct Shareable(#[expect(dead_code, reason = "it is held for its drop")] WhenIdle<DeviceBlock>);

pub(super) fn allows_fd(handle_types: u32) -> bool {
    handle_types & MemAllocationHandleType::POSIX_FILE_DESCRIPTOR.0 as u32 != 0
}

pub(super) fn check_handle_types(handle_types: u32, device: driver::Device) -> Result<()> {
    use MemAllocationHandleType as Type;
    let known = Type::POSIX_FILE_DESCRIPTOR.0 | Type::WIN32.0 | Type::WIN32_KMT.0 | Type::FABRIC.0;
    ensure!(
        handle_types & !known as u32 == 0,
        INVALID_VALUE,
        "the handle types are {handle_types}, which is no combination of memAllocationHandleType"
    );
    for windows in [Type::WIN32, Type::WIN32_KMT] {
        ensure!(
            handle_types & windows.0 as u32 == 0,
            NOT_SUPPORTED,
            "{} exists only on Windows; use POSIX_FILE_DESCRIPTOR",
            windows.name()
        );
    }
    if allows_fd(handle_types) {
        device.require(DeviceAttribute::HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, "exporting file descriptors")?;
    }
    Ok(())
}

/// For a file of the wrong kind, the driver says UNKNOWN or NOT_SUPPORTED.
pub(super) fn explain_fd(failure: Error, fd: i32, class: &str) -> Error {
    match failure.code() {
        ErrorCode::UNKNOWN | ErrorCode::NOT_SUPPORTED | ErrorCode::INVALID_VALUE => {
            error!(INVALID_VALUE, "file descriptor {fd} is not from {class}.export_fd() on a GPU in reach ({failure})")
        }
        _ => failure,
    }
}

impl BufferState {
    /// From here on, only `close()` lets go of the memory.
    fn describe(&self, subject: Subject, handle: IpcHandle) -> Result<Bytes> {
        let span = &self.span;
        let mut descriptor = Descriptor::new(subject, span.lease().driver.device, handle, || {
            span.allocation.exported.store(true, Relaxed);
            self.export.keep(self.family(), span.clone())
        })?;
        (descriptor.offset, descriptor.size) = (span.offset(), span.region.size());
        descriptor.flags = if span.read_only { READ_ONLY } else { 0 };
        Ok(descriptor.to_bytes())
    }
}

/// The described part of an allocation that was just imported.
fn described_part(mut allocation: Allocation, descriptor: &Descriptor) -> Result<Buffer> {
    allocation.region =
        allocation.region.part(descriptor.offset, descriptor.size).doing("the descriptor is damaged")?;
    allocation.read_only = descriptor.flags & READ_ONLY != 0;
    Ok(Buffer::origin(allocation.into()))
}

impl Buffer {
    /// Allocates `size` bytes, not cleared, that `export_ipc()` can share. The GPU gives up a multiple of 2 MiB.
    pub fn new_shareable(context: &Context, size: u64) -> Result<Self> {
        let (lease, rounded) = (context.state()?, size.max(1).checked_next_multiple_of(SHARED_BLOCK).unwrap_or(size));
        lease.sweep_deeply();
        let block = reclaiming(&lease, Wanted::Device(size), |current| DeviceBlock::new(current, rounded))?;
        let (region, block) = (block.region(), Arc::new(Shareable(WhenIdle::new(&lease, block))));
        Ok(Self::origin(Span::lent(&lease, region.part(0, size)?, block)))
    }

    /// A descriptor of this buffer, or this slice of one, for `new_from_ipc()`. It must be from `new_shareable()`.
    ///
    /// From now on collection does not free the memory. Once each importer has closed its buffer and
    /// synchronized its context, close this view or the buffer that `new_shareable()` returned.
    pub fn export_ipc(&self) -> Result<Bytes> {
        let state = self.state()?;
        ensure!(
            state.span.lender::<Shareable>().is_some(),
            INVALID_VALUE,
            "only memory from Buffer.new_shareable() can be exported this way; see also MemoryPool.export_buffer()"
        );
        let handle = state.lease().driver.enter()?.export_block(state.span.allocation.region)?;
        state.describe(Subject::Buffer, handle)
    }

    /// Opens what `export_ipc()` described.
    ///
    /// The exporter must keep its buffer open until this one is closed, and a `Context.synchronize()` has followed.
    pub fn new_from_ipc(context: &Context, bytes: &[u8]) -> Result<Self> {
        Self::new_from_ipc_full(context, bytes, IpcMemFlags::LAZY_ENABLE_PEER_ACCESS.0 as u32)
    }

    /// Like `new_from_ipc()`, with `ipcMem_flags`. Without `LAZY_ENABLE_PEER_ACCESS`, another GPU's memory is refused.
    pub fn new_from_ipc_full(context: &Context, bytes: &[u8], flags: u32) -> Result<Self> {
        let lazy = IpcMemFlags::LAZY_ENABLE_PEER_ACCESS.0 as u32;
        ensure!(flags & !lazy == 0, INVALID_VALUE, "flags is {flags}, which is no ipcMem_flags");
        let (lease, descriptor) = (context.state()?, Descriptor::parse(bytes, Subject::Buffer)?);
        let device = descriptor.device()?;
        ensure!(
            flags == lazy || device == lease.driver.device,
            PEER_ACCESS_NOT_ENABLED,
            "the memory is on device {}; open it in that one's context, or pass LAZY_ENABLE_PEER_ACCESS",
            device.ordinal()
        );
        if let Some(ticket) = descriptor.own_ticket() {
            let span: Span = Export::find(ticket)?;
            lease.check_same(span.lease(), "import", "export of this same process")?;
            return Ok(Self::view(span));
        }
        lease.sweep_deeply();
        let block = ImportedBlock::new(&lease.driver.enter()?, descriptor.handle)
            .map_err(|failure| failure.advise("has the exporter closed the buffer, or exited?"))?;
        let (address, block) = (block.address(), Arc::new(WhenIdle::new(&lease, block)));
        let region = lease.driver.enter()?.imported_region(address)?;
        described_part(Allocation::lent(&lease, region, Reach::Own, block), &descriptor)
    }
}

static POOL_IMPORTS: Table<PoolImport> = Table::new();

struct PoolImport {
    block: PoolBlock,
    heap: &'static Heap,
    share: Arc<Share>,
    lease: Lease,
}

impl Shared for PoolImport {
    fn release(self) -> impl Sized {
        (unless_failed(self.heap.free_completely(self.block), self.share), self.lease)
    }
}

impl MemoryPool {
    /// Waits for `stream`, and describes one of the pool's buffers, or a slice of one, for `import_buffer()`.
    ///
    /// `stream` must be ordered after the allocation. From now on collection does not free the memory. Once no
    /// other process has it open, close this view or the buffer that `alloc()` returned.
    pub fn export_buffer(&self, stream: &Stream, buffer: &Buffer) -> Result<Bytes> {
        let (pool, stream, buffer) = (self.state()?, stream.state()?, buffer.state()?);
        pool.share.check_exportable()?;
        let allocation = &buffer.span.allocation;
        ensure!(
            allocation.charge.as_ref().is_some_and(|charge| Arc::ptr_eq(&charge.share, &pool.share)),
            INVALID_VALUE,
            "the buffer is not from this pool"
        );
        stream.synchronize()?;
        let handle = pool.lease().driver.enter()?.export_pool_block(allocation.region)?;
        buffer.describe(Subject::PoolBuffer, handle)
    }

    /// Opens what `export_buffer()` described, on a pool from `new_from_fd()`.
    ///
    /// The exporter must keep its buffer open until this one is closed, and a `Context.synchronize()` has followed.
    pub fn import_buffer(&self, bytes: &[u8]) -> Result<Buffer> {
        let (pool, descriptor) = (self.state()?, Descriptor::parse(bytes, Subject::PoolBuffer)?);
        let (share, lease, handle) = (&pool.share, pool.lease(), descriptor.handle);
        descriptor.device()?;
        let own = descriptor.own_ticket().map(Export::find::<Span>).transpose()?;
        if share.properties.is_some() {
            let is_from_here =
                |span: &Span| span.allocation.charge.as_ref().is_some_and(|it| Arc::ptr_eq(&it.share, share));
            return own.filter(is_from_here).map(Buffer::view).ok_or_else(|| {
                error!(INVALID_VALUE, "the buffer is from another pool; import that with MemoryPool.new_from_fd()")
            });
        }

        let heap = Heap::of(lease)?;
        lease.sweep();
        let import = POOL_IMPORTS.claim(|existing| {
            let current = lease.driver.enter()?;
            // An earlier import of the same bytes must be gone first.
            heap.finish_frees(&current)?;
            let block = share
                .pool
                .import_block(&current, handle)
                .map_err(|failure| failure.advise("is the buffer from another pool, or has its exporter exited?"))?;
            let known = existing.iter().find(|known| known.block.region().address() == block.region().address());
            Ok(known
                .cloned()
                .unwrap_or_else(|| Arc::new(PoolImport { block, heap, share: share.clone(), lease: lease.clone() })))
        })?;
        // An export of this same process is kept as well, and is dropped after its import.
        let (address, kept) = (import.block.region().address(), Arc::new((import, own)));
        let region = lease.driver.enter()?.imported_region(address)?;
        described_part(Allocation::lent(lease, region, share.reach(), kept), &descriptor)
    }
}
