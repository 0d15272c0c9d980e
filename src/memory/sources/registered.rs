//! The program's own host memory, pinned where it is.

use std::sync::Arc;

use glib::Bytes;

use crate::driver::{self, Region};
use crate::ffi::{Class, Owner};
use crate::memory::storage::access::AccessScope;
use crate::memory::storage::allocation::{Allocation, Backing};
use crate::memory::storage::reclaim::{AllocationRequest, reclaiming};
use crate::memory::storage::shared::{Shared, Table};
use crate::memory::views::buffer::Buffer;
use crate::runtime::{Context, ContextRef, ContextState, KeepAlive, Need, Release};
use crate::types::{DeviceAttribute, Error, ErrorCode, MemoryType, Result, ensure};

/// Unpinning is put off, so a program can ask for the same memory again before that has happened.
static REGISTRATIONS: Table<Registration> = Table::new();

struct Registration {
    pinned: driver::Registration,
    context: &'static ContextState,
    keep_alive: KeepAlive,
}

impl Shared for Registration {
    fn release(self) -> impl Sized {
        drop(self.pinned);
        // It may call the program back, so it goes when no lock is held.
        self.context.tracker.release_later([Release::new(self.keep_alive, Default::default())]);
    }
}

fn explain(failure: Error) -> Error {
    match failure.code() {
        ErrorCode::HOST_MEMORY_ALREADY_REGISTERED => failure.advise(
            "part of it is registered; if that buffer is closed, Context.synchronize() finishes unregistering it",
        ),
        ErrorCode::INVALID_VALUE => {
            failure.advise("it must be ordinary host memory, and writable unless it is read-only")
        }
        _ => failure,
    }
}

fn register(context: &ContextRef, address: u64, size: u64, read_only: bool, keep_alive: KeepAlive) -> Result<Buffer> {
    context.driver.check_usable()?;
    let mut allocation = if size == 0 {
        Allocation::new(context, Region::empty(MemoryType::HOST), Backing::Lent(keep_alive))
    } else {
        ensure!(
            address != 0 && address.checked_add(size).is_some(),
            INVALID_VALUE,
            "there are no {size} bytes at {address:#x}"
        );
        context.driver.device.require(DeviceAttribute::HOST_REGISTER_SUPPORTED, "registering host memory")?;
        context.tracker.reclaim(Need::Allocation)?;
        let part = |known: &Registration| known.pinned.region().part_on_host(address, size);
        let serves = |known: &&Arc<Registration>| {
            known.context.is(context) && part(known).is_some() && (read_only || known.pinned.writable)
        };
        let claim = reclaiming(context, AllocationRequest::Host(size), |current| {
            REGISTRATIONS.claim(|existing| match existing.iter().find(serves) {
                Some(known) => Ok(known.clone()),
                None => {
                    let pinned = driver::Registration::new(current, address, size, read_only).map_err(explain)?;
                    Ok(Arc::new(Registration { pinned, context, keep_alive: keep_alive.clone() }))
                }
            })
        })?;
        let region = part(&claim).unwrap_or(claim.pinned.region());
        // Where the GPU has an address of its own for the memory, each context has a different one.
        let scope = if region.address() == address { AccessScope::Everywhere } else { AccessScope::Own };
        Allocation::lent(context, region, scope, Arc::new((context.stalling(claim, size), keep_alive)))
            .owning(size)
            .with_aliases()
    };
    allocation.read_only = read_only;
    Ok(Buffer::origin(allocation.into()))
}

impl Buffer {
    /// Pins `bytes` where they are, and keeps them. The buffer is read-only, since they are.
    ///
    /// @context: the context that the new object belongs to
    /// @bytes: the memory to pin
    /// Calls: cuMemHostRegister, cuMemHostGetDevicePointer
    pub fn new_registered(context: &Context, bytes: Bytes) -> Result<Self> {
        register(&*context.state()?, bytes[..].as_ptr() as u64, bytes.len() as u64, true, Arc::new(bytes))
    }

    /// Pins `size` bytes of host memory at `address`, which must stay allocated until `release` is called.
    ///
    /// Unpinning waits for every stream, so it is left to the next `Context.synchronize()`, or to a later allocation.
    ///
    /// @context: the context that the new object belongs to
    /// @address: the address of the first byte
    /// @size: how many bytes
    /// @read_only: whether to refuse writes through the buffer
    /// @release: called once the library no longer needs what it borrows
    /// Calls: cuMemHostRegister, cuMemHostGetDevicePointer
    pub fn new_registered_at(
        context: &Context,
        address: u64,
        size: u64,
        read_only: bool,
        release: Owner,
    ) -> Result<Self> {
        register(&*context.state()?, address, size, read_only, Arc::new(release))
    }
}
