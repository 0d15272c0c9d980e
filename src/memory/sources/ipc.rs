//! Buffers that other processes can open.

use std::sync::Arc;

use glib::Bytes;

use super::pool::MemoryPool;
use crate::driver::{DeviceBlock, ImportedBlock, IpcHandle, PoolBlock};
use crate::ffi::Class;
use crate::memory::storage::access::AccessScope;
use crate::memory::storage::allocation::Allocation;
use crate::memory::storage::heap::{Heap, unless_failed};
use crate::memory::storage::pool_share::Share;
use crate::memory::storage::reclaim::{AllocationRequest, reusing};
use crate::memory::storage::shared::{Shared, Table};
use crate::memory::storage::span::{Span, queue_work};
use crate::memory::views::buffer::{Buffer, BufferState};
use crate::runtime::{
    Context, ContextRef, Deferred, Descriptor, Export, Import, InContext, Need, Partner, Stream, Subject,
};
use crate::types::{IpcMemFlags, MemoryType, PrefixError, Result, ensure, error};

/// The driver shares whole blocks of this size, and would put other allocations in the rest of one.
const SHARED_BLOCK: u64 = 2 << 20;
/// The one flag of a buffer's descriptor.
const READ_ONLY: u64 = 1;

struct Shareable(DeviceBlock);

/// The driver closes it first.
struct Imported(ImportedBlock, #[expect(dead_code, reason = "it is held for its drop")] Option<Import>);

impl BufferState {
    /// The importer cannot follow our streams, so the work so far is waited for here, and later work by its own call.
    fn export(&self, subject: Subject, handle: IpcHandle) -> Result<Bytes> {
        let span = &self.span;
        // If the wait fails, the memory is not shared.
        let _partnership = span.usage().add_partner(Partner::Process, false);
        span.context().wait_for_users(&span.access(!span.read_only))?;
        span.allocation.share_with_process();
        let mut new = Some(Export::new()?);
        let export = span.allocation.export.get_or_init(|| new.take().expect("it is taken only here"));
        new.into_iter().for_each(|unneeded| unneeded.end(()));
        let export_id = export.id_for(&span.allocation);
        let mut descriptor = Descriptor::new(subject, span.context().driver.device, handle, export_id)?;
        (descriptor.offset, descriptor.size) = (span.offset(), span.region.size());
        descriptor.flags = if span.read_only { READ_ONLY } else { 0 };
        Ok(descriptor.to_bytes())
    }
}

/// The described part of what this same process has exported, if it did.
fn own_export(descriptor: &Descriptor) -> Result<Option<Span>> {
    let Some(export_id) = descriptor.own_export_id() else { return Ok(None) };
    let span = Span::whole(export_id.find()?)
        .part(descriptor.offset, descriptor.size)
        .prefix_error("the descriptor is damaged")?;
    Ok(Some(if descriptor.flags & READ_ONLY != 0 { span.as_read_only() } else { span }))
}

/// The described part of an allocation that was just imported.
fn described_part(mut allocation: Allocation, descriptor: &Descriptor) -> Result<Buffer> {
    allocation.share_with_process();
    allocation.region =
        allocation.region.part(descriptor.offset, descriptor.size).prefix_error("the descriptor is damaged")?;
    allocation.read_only = descriptor.flags & READ_ONLY != 0;
    let size = allocation.region.size();
    Ok(Buffer::origin(allocation.owning(size).with_aliases().into()))
}

impl Buffer {
    /// Allocates `size` bytes, not cleared, that `export_ipc()` can share. The GPU gives up a multiple of 2 MiB.
    ///
    /// @context: the context that the new object belongs to
    /// @size: how many bytes
    /// Calls: cuMemAlloc
    pub fn new_shareable(context: &Context, size: u64) -> Result<Self> {
        let (context, rounded) = (context.state()?, size.max(1).checked_next_multiple_of(SHARED_BLOCK).unwrap_or(size));
        let fits = |it: &Shareable| it.0.is_like(MemoryType::DEVICE, rounded);
        let shareable = reusing(&context, AllocationRequest::Device(size), fits, |current| {
            DeviceBlock::new(current, rounded).map(Shareable)
        })?;
        let (region, shareable) = (shareable.0.region(), Arc::new(context.stalling(shareable, rounded)));
        Ok(Self::origin(
            Allocation::lent(&context, region.part(0, size)?, AccessScope::Peers, shareable).owning(rounded).into(),
        ))
    }

    /// A descriptor of this buffer, or this slice of one, for `new_from_ipc()`. It must be from `new_shareable()`.
    ///
    /// It waits for the earlier work on the buffer, and from now on each call on the memory waits for its own work.
    /// The memory lives, and the descriptor is good, while this process has a view of it or another has it open.
    ///
    /// Returns: a descriptor of this buffer, or this slice of one, for `new_from_ipc()`
    /// Calls: cuIpcGetMemHandle
    pub fn export_ipc(&self) -> Result<Bytes> {
        let state = self.state()?;
        let is_imported = state.span.keep_alive::<Deferred<Imported>>().is_some();
        ensure!(!is_imported, INVALID_VALUE, "the buffer is imported; pass its descriptor on");
        ensure!(
            state.span.keep_alive::<Deferred<Shareable>>().is_some(),
            INVALID_VALUE,
            "only memory from Buffer.new_shareable() can be exported this way; see also MemoryPool.export_buffer()"
        );
        let handle = state.context().driver.enter()?.export_block(state.span.allocation.region)?;
        state.export(Subject::Buffer, handle)
    }

    /// Opens what `export_ipc()` described.
    ///
    /// It keeps the memory, whatever the exporter does. If no process has it open any more, this fails with `ERROR_CLOSED`.
    ///
    /// @context: the context that the new object belongs to
    /// @bytes: the exporter's descriptor
    /// Calls: cuIpcOpenMemHandle
    pub fn new_from_ipc(context: &Context, bytes: &[u8]) -> Result<Self> {
        Self::new_from_ipc_full(context, bytes, IpcMemFlags::LAZY_ENABLE_PEER_ACCESS.0 as u32)
    }

    /// Like `new_from_ipc()`, with `ipcMem_flags`. Without `LAZY_ENABLE_PEER_ACCESS`, another GPU's memory is refused.
    ///
    /// @context: the context that the new object belongs to
    /// @bytes: the exporter's descriptor
    /// @flags: a combination of `ipcMem_flags`
    /// Calls: cuIpcOpenMemHandle
    pub fn new_from_ipc_full(context: &Context, bytes: &[u8], flags: u32) -> Result<Self> {
        let lazy = IpcMemFlags::LAZY_ENABLE_PEER_ACCESS.0 as u32;
        ensure!(flags & !lazy == 0, INVALID_VALUE, "flags is {flags}, which is no ipcMem_flags");
        let (context, descriptor) = (context.state()?, Descriptor::parse(bytes, Subject::Buffer)?);
        let device = descriptor.device()?;
        ensure!(
            flags == lazy || device == context.driver.device,
            PEER_ACCESS_NOT_ENABLED,
            "the memory is on device {}; open it in that one's context, or pass LAZY_ENABLE_PEER_ACCESS",
            device.ordinal()
        );
        if let Some(span) = own_export(&descriptor)? {
            context.check_same(span.context(), "import", "export of this same process")?;
            return Ok(Self::view(span));
        }
        context.tracker.reclaim(Need::Allocation)?;
        let import = descriptor.import()?;
        let block = ImportedBlock::new(&context.driver.enter()?, descriptor.handle)
            .map(|block| Imported(block, import))
            .map_err(|failure| failure.advise("has the exporter closed the buffer, or exited?"))?;
        let region = context.driver.enter().and_then(|current| current.imported_region(block.0.address()));
        let block = Arc::new(context.stalling(block, region.as_ref().map_or(0, |region| region.size())));
        let region = region?;
        described_part(Allocation::lent(&context, region, AccessScope::Own, block), &descriptor)
    }
}

static POOL_IMPORTS: Table<PoolImport> = Table::new();

struct PoolImport {
    block: PoolBlock,
    heap: &'static Heap,
    share: Arc<Share>,
    context: ContextRef,
    import: Option<Import>,
}

impl Shared for PoolImport {
    fn release(self) -> impl Sized {
        (unless_failed(self.heap.free_completely(self.block), (self.share, self.import)), self.context)
    }
}

impl MemoryPool {
    /// Waits for `stream`, and describes one of the pool's buffers, or a slice of one, for `import_buffer()`.
    ///
    /// It waits for the earlier work on the buffer, and from now on each call on the memory waits for its own work.
    /// The memory lives, and the descriptor is good, while this process has a view of it or another has it open.
    ///
    /// @stream: the stream to wait for
    /// @buffer: a buffer from `alloc()`, or a slice of one
    /// Returns: the descriptor, to send to the other process
    /// Calls: cuMemPoolExportPointer
    pub fn export_buffer(&self, stream: &Stream, buffer: &Buffer) -> Result<Bytes> {
        let (pool, stream, buffer) = (self.state()?, stream.state()?, buffer.state()?);
        pool.share.check_exportable()?;
        let allocation = &buffer.span.allocation;
        ensure!(
            allocation.charge.as_ref().is_some_and(|charge| Arc::ptr_eq(&charge.share, &pool.share)),
            INVALID_VALUE,
            "the buffer is not from this pool"
        );
        stream.check_not_capturing(&stream.context.driver.enter()?)?;
        queue_work(&stream, &[buffer.span.source(&stream)?], |_, _| Ok(()))?;
        stream.synchronize()?;
        let handle = pool.context().driver.enter()?.export_pool_block(allocation.region)?;
        buffer.export(Subject::PoolBuffer, handle)
    }

    /// Opens what `export_buffer()` described, on a pool from `new_from_fd()`.
    ///
    /// It keeps the memory, whatever the exporter does. If no process has it open any more, this fails with `ERROR_CLOSED`.
    ///
    /// @bytes: the exporter's descriptor
    /// Returns: the new buffer
    /// Calls: cuMemPoolImportPointer
    pub fn import_buffer(&self, bytes: &[u8]) -> Result<Buffer> {
        let (pool, descriptor) = (self.state()?, Descriptor::parse(bytes, Subject::PoolBuffer)?);
        let (share, context, handle) = (&pool.share, pool.context(), descriptor.handle);
        descriptor.device()?;
        let own = own_export(&descriptor)?;
        if share.properties.is_some() {
            let is_from_here =
                |span: &Span| span.allocation.charge.as_ref().is_some_and(|it| Arc::ptr_eq(&it.share, share));
            return own.filter(is_from_here).map(Buffer::view).ok_or_else(|| {
                error!(INVALID_VALUE, "the buffer is from another pool; import that with MemoryPool.new_from_fd()")
            });
        }

        let heap = Heap::of(context)?;
        context.tracker.reclaim(Need::Allocation)?;
        let import = descriptor.import()?;
        let import = POOL_IMPORTS.claim(|existing| {
            let current = context.driver.enter()?;
            // An earlier import of the same bytes must be gone first.
            heap.finish_frees(&current)?;
            let block = share
                .pool
                .import_block(&current, handle)
                .map_err(|failure| failure.advise("is the buffer from another pool, or has its exporter exited?"))?;
            let known = existing.iter().find(|known| known.block.region().address() == block.region().address());
            Ok(known.cloned().unwrap_or_else(|| {
                Arc::new(PoolImport { block, heap, share: share.clone(), context: context.clone(), import })
            }))
        })?;
        // An export of this same process is kept as well, and is dropped after its import.
        let (address, kept) = (import.block.region().address(), Arc::new((import, own)));
        let region = context.driver.enter()?.imported_region(address)?;
        described_part(Allocation::lent(context, region, share.scope(), kept), &descriptor)
    }
}
