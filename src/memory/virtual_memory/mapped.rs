//! Physical memory at an address, as mappings and growable buffers have it.

use std::ops::Range;
use std::sync::Arc;

use crate::driver::{self, Region};
use crate::memory::storage::access::{AccessScope, Grants, check_flags};
use crate::memory::storage::allocation::Allocation;
use crate::memory::storage::span::Span;
use crate::runtime::{ContextRef, Deferred, Mirror, SharedRange};
use crate::types::{Enumeration, MemAccessFlags, PrefixError, Result};

/// What a mapping's object and its buffers share.
pub(in crate::memory) struct Mapped {
    /// If the memory can be exported, or was imported. It is dropped before the addresses are free again.
    _shared_range: Option<SharedRange>,
    pub(in crate::memory) mapping: Deferred<driver::Mapping>,
    pub(in crate::memory) grants: Arc<Grants>,
    _mirror: Option<Mirror>,
}

impl Mapped {
    /// `access` is for the context's device.
    pub(in crate::memory) fn new(
        context: &ContextRef,
        reservation: &Arc<driver::Reservation>,
        offset: u64,
        memory: &Arc<driver::Physical>,
        access: MemAccessFlags,
    ) -> Result<Arc<Self>> {
        check_flags(access)?;
        let mapping = driver::Mapping::new(&context.driver.enter()?, reservation, offset, memory)?;
        // After a failure it is unmapped at once, so that the caller can try the same place again.
        let grants = Arc::<Grants>::default();
        grant(context, &mapping, &grants, context.driver.device, access)?;
        let (aliases, addresses) = (&context.aliases, mapping.region().addresses());
        let _mirror = aliases.add_mapping(memory.handle(), addresses.clone());
        let _shared_range = (memory.handle_types != Some(0)).then(|| aliases.add_shared_range(addresses)).flatten();
        Ok(Arc::new(Self { _shared_range, mapping: Deferred::unbound(mapping), grants, _mirror }))
    }

    pub(in crate::memory) fn offsets(&self) -> Range<u64> {
        self.mapping.offsets()
    }

    /// `mappings` must cover `region`.
    pub(in crate::memory) fn span(context: &ContextRef, region: Region, mappings: Vec<Arc<Self>>) -> Span {
        let scope = AccessScope::Granted(mappings.iter().map(|mapped| mapped.grants.clone()).collect());
        Allocation::lent(context, region, scope, Arc::new(mappings)).with_aliases().into()
    }
}

pub(in crate::memory) fn grant(
    context: &ContextRef,
    mapping: &driver::Mapping,
    grants: &Grants,
    device: driver::Device,
    access: MemAccessFlags,
) -> Result<()> {
    if grants.get(device) == access {
        return Ok(());
    }
    let apply = || mapping.set_access(&context.driver.enter()?, device, access);
    grants.change(device, access, apply).prefix_error(format_args!(
        "giving device {} {}",
        device.ordinal(),
        access.name()
    ))
}
