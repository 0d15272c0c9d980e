//! Physical memory at an address, as mappings and growable buffers have it.

use std::ops::Range;
use std::sync::Arc;

use super::access::{Grants, Reach, check_flags};
use super::allocation::Allocation;
use super::span::Span;
use crate::driver::{self, Region};
use crate::runtime::{ContextRef, Deferred, Mirror};
use crate::types::{Doing, Enumeration, MemAccessFlags, Result};

/// What a mapping's object and its buffers share.
pub(super) struct Mapped {
    pub(super) mapping: Deferred<driver::Mapping>,
    pub(super) grants: Arc<Grants>,
    _mirror: Option<Mirror>,
}

impl Mapped {
    /// `access` is for the context's device.
    pub(super) fn new(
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
        let _mirror = context.aliases.add_mapping(memory.handle(), mapping.region().addresses());
        Ok(Arc::new(Self { mapping: Deferred::unbound(mapping), grants, _mirror }))
    }

    pub(super) fn offsets(&self) -> Range<u64> {
        self.mapping.offsets()
    }

    /// `mappings` must cover `region`.
    pub(super) fn span(context: &ContextRef, region: Region, mappings: Vec<Arc<Self>>) -> Span {
        let reach = Reach::Granted(mappings.iter().map(|mapped| mapped.grants.clone()).collect());
        Allocation::lent(context, region, reach, Arc::new(mappings)).with_aliases().into()
    }
}

pub(super) fn grant(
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
    grants.change(device, access, apply).doing(format_args!("giving device {} {}", device.ordinal(), access.name()))
}
