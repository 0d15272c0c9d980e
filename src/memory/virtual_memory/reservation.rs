use std::sync::{Arc, Weak};

use super::mapped::Mapped;
use super::mapping::MappingState;
use super::physical::check_granular;
use crate::driver;
use crate::ffi::{Class, class};
use crate::memory::{Buffer, Mapping, PhysicalMemory};
use crate::runtime::{Context, ContextRef, Deferred, InContext, Need, Resource, resource};
use crate::sync::Mutex;
use crate::types::{ErrorCode, MemAccessFlags, PrefixError, Result, ensure, error};

class! {
    /// A range of device addresses with no memory behind them, until some is mapped there.
    #[extends(Resource)]
    pub struct Reservation(ReservationState);
}

pub(crate) struct ReservationState {
    addresses: Deferred<Arc<driver::Reservation>>,
    mappings: Mutex<Vec<Weak<Mapped>>>,
    context: ContextRef,
}

impl InContext for ReservationState {
    fn context(&self) -> &ContextRef {
        &self.context
    }
}

pub(in crate::memory) fn reserve(
    context: &ContextRef,
    size: u64,
    alignment: u64,
) -> Result<Deferred<Arc<driver::Reservation>>> {
    context.tracker.reclaim(Need::Allocation)?;
    let addresses = driver::Reservation::new(&context.driver.enter()?, size, alignment);
    Ok(Deferred::unbound(Arc::new(addresses.prefix_error(format_args!("reserving {size} bytes of addresses"))?)))
}

impl Reservation {
    /// Reserves `size` bytes of addresses, a multiple of `Context.get_granularity()`.
    ///
    /// `alignment` is a power of two, or 0 for the granularity.
    ///
    /// @context: the context that the new object belongs to
    /// @size: how many bytes
    /// @alignment: what the first address is a multiple of, or 0 for the granularity
    /// Calls: cuMemAddressReserve
    pub fn new(context: &Context, size: u64, alignment: u64) -> Result<Self> {
        let context = context.state()?;
        check_granular(&context, "size", size)?;
        ensure!(
            alignment == 0 || alignment.is_power_of_two(),
            INVALID_VALUE,
            "the alignment {alignment} is no power of two"
        );
        let addresses = reserve(&context, size, alignment)?;
        Ok(resource(ReservationState { addresses, mappings: Mutex::default(), context: context.clone() }))
    }

    /// Returns: the first address
    pub fn get_address(&self) -> u64 {
        self.peek(|state| state.addresses.region().address())
    }

    /// Returns: the size in bytes
    pub fn get_size(&self) -> u64 {
        self.peek(|state| state.addresses.region().size())
    }

    /// Maps all of `memory` at `offset`, with `access` for the reservation's device. It may be another GPU's.
    ///
    /// The result keeps both alive. The memory is unmapped when it, and every buffer made from it, is gone.
    ///
    /// @offset: where to start, in bytes
    /// @memory: what to map, all of it
    /// @access: what the device may do with the memory
    /// Returns: the mapping
    /// Calls: cuMemMap, cuMemSetAccess
    pub fn map(&self, offset: u64, memory: &PhysicalMemory, access: MemAccessFlags) -> Result<Mapping> {
        let (state, physical) = (self.state()?, memory.state()?);
        let (context, size, total) = (&state.context, physical.memory.size, state.addresses.region().size());
        check_granular(context, "offset", offset)?;
        ensure!(
            offset <= total && size <= total - offset,
            INVALID_VALUE,
            "{size} bytes at offset {offset} do not fit in a reservation of {total} bytes"
        );
        context.tracker.reclaim(Need::Allocation)?;
        let mapped =
            Mapped::new(context, &state.addresses, offset, &physical.memory, access).map_err(
                |failure| match failure.code() {
                    ErrorCode::ALREADY_MAPPED => {
                        failure.advise("close that mapping and its buffers, and wait for the work on them")
                    }
                    ErrorCode::NOT_SUPPORTED | ErrorCode::INVALID_VALUE if physical.memory.handle_types.is_none() => {
                        error!(INVALID_VALUE, "the memory was imported as {size} bytes; is that its size? ({failure})")
                    }
                    _ => failure,
                },
            )?;
        let mut mappings = state.mappings.lock();
        mappings.retain(|known| known.strong_count() > 0);
        mappings.push(Arc::downgrade(&mapped));
        drop(mappings);
        Ok(resource(MappingState::new(context, mapped)))
    }

    /// A buffer of `size` bytes from `offset`, which may span several mappings. All of it must be mapped.
    ///
    /// @offset: where to start, in bytes
    /// @size: how many bytes
    /// Returns: a buffer of `size` bytes from `offset`, which may span several mappings
    pub fn get_buffer(&self, offset: u64, size: u64) -> Result<Buffer> {
        let state = self.state()?;
        state.context.driver.check_usable()?;
        let (region, end) = (state.addresses.region().part(offset, size)?, offset + size);
        let mut mappings: Vec<_> = state.mappings.lock().iter().filter_map(Weak::upgrade).collect();
        mappings.retain(|mapped| mapped.offsets().start.max(offset) < mapped.offsets().end.min(end));
        mappings.sort_by_key(|mapped| mapped.offsets().start);
        let extend = |reached, mapped: &Arc<Mapped>| {
            if mapped.offsets().contains(&reached) { mapped.offsets().end } else { reached }
        };
        let reached = mappings.iter().fold(offset, extend);
        ensure!(
            reached >= end,
            NOT_MAPPED,
            "nothing is mapped at offset {reached}; keep each Mapping for as long as it is needed"
        );
        Ok(Buffer::view(Mapped::span(&state.context, region, mappings)))
    }
}
