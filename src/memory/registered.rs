//! The program's own host memory, pinned where it is.

use std::sync::Arc;

use glib::Bytes;

use super::access::Reach;
use super::allocation::{Allocation, Backing};
use super::buffer::Buffer;
use super::reclaim::{Wanted, reclaiming};
use super::shared::{Shared, Table};
use crate::driver::{self, Region};
use crate::ffi::{Class, Owner};
use crate::runtime::{Context, ContextRef, ContextState, Keeper, Need, Release};
use crate::types::{DeviceAttribute, Error, ErrorCode, MemoryType, Result, ensure};

/// Unpinning is put off, so a program can ask for the same memory again before that has happened.
static REGISTRATIONS: Table<Registration> = Table::new();

struct Registration {
    pinned: driver::Registration,
    context: &'static ContextState,
    keeper: Keeper,
}

impl Shared for Registration {
    fn release(self) -> impl Sized {
        drop(self.pinned);
        // It may call the program back, so it goes when no lock is held.
        self.context.tracker.release_later([Release::new(self.keeper, Default::default())]);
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

fn register(context: &ContextRef, address: u64, size: u64, read_only: bool, keeper: Keeper) -> Result<Buffer> {
    context.driver.check_usable()?;
    let mut allocation = if size == 0 {
        Allocation::new(context, Region::empty(MemoryType::HOST), Backing::Lent(keeper))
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
        let claim = reclaiming(context, Wanted::Host(size), |current| {
            REGISTRATIONS.claim(|existing| match existing.iter().find(serves) {
                Some(known) => Ok(known.clone()),
                None => {
                    let pinned = driver::Registration::new(current, address, size, read_only).map_err(explain)?;
                    Ok(Arc::new(Registration { pinned, context, keeper: keeper.clone() }))
                }
            })
        })?;
        let region = part(&claim).unwrap_or(claim.pinned.region());
        // Where the GPU has an address of its own for the memory, each context has a different one.
        let reach = if region.address() == address { Reach::Everywhere } else { Reach::Own };
        Allocation::lent(context, region, reach, Arc::new((context.stalling(claim, size), keeper)))
            .owning(size)
            .with_aliases()
    };
    allocation.read_only = read_only;
    Ok(Buffer::origin(allocation.into()))
}

impl Buffer {
    /// Pins `bytes` where they are, and keeps them. The buffer is read-only, since they are.
    pub fn new_registered(context: &Context, bytes: Bytes) -> Result<Self> {
        register(&*context.state()?, bytes[..].as_ptr() as u64, bytes.len() as u64, true, Arc::new(bytes))
    }

    /// Pins `size` bytes of host memory at `address`, which must stay allocated until `release` is called.
    ///
    /// Unpinning waits for every stream, so it is left to the next `Context.synchronize()`, or to a later allocation.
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
