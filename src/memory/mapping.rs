use std::ops::Range;
use std::sync::Arc;

use super::access::{Grants, Reach, check_flags};
use super::allocation::Allocation;
use super::{Buffer, Span};
use crate::driver::{self, Region};
use crate::ffi::{Class, class};
use crate::runtime::{Device, Holding, Later, Lease, Resource};
use crate::types::{Doing, Enumeration, MemAccessFlags, Result};

class! {
    /// Physical memory at an address. Each device has its own access to it.
    #[extends(Resource)]
    pub struct Mapping(MappingState);
}

pub(crate) struct MappingState {
    mapped: Arc<Mapped>,
    span: Span,
}

impl Holding for MappingState {
    fn lease(&self) -> &Lease {
        self.span.lease()
    }
}

/// What a mapping's object and its buffers share.
pub(super) struct Mapped {
    mapping: Later<driver::Mapping>,
    grants: Arc<Grants>,
}

impl Mapped {
    /// `access` is for the lease's device.
    pub(super) fn new(
        lease: &Lease,
        reservation: &Arc<driver::Reservation>,
        offset: u64,
        memory: &Arc<driver::Physical>,
        access: MemAccessFlags,
    ) -> Result<Arc<Self>> {
        check_flags(access)?;
        let mapping = driver::Mapping::new(&lease.driver.enter()?, reservation, offset, memory)?;
        // After a failure it is unmapped at once, so that the caller can try the same place again.
        let grants = Arc::<Grants>::default();
        grant(lease, &mapping, &grants, lease.driver.device, access)?;
        Ok(Arc::new(Self { mapping: Later::new(mapping), grants }))
    }

    pub(super) fn offsets(&self) -> Range<u64> {
        self.mapping.offsets()
    }

    /// `mappings` must cover `region`.
    pub(super) fn span(lease: &Lease, region: Region, mappings: Vec<Arc<Self>>) -> Span {
        let reach = Reach::Granted(mappings.iter().map(|mapped| mapped.grants.clone()).collect());
        Allocation::lent(lease, region, reach, Arc::new(mappings)).into()
    }
}

fn grant(
    lease: &Lease,
    mapping: &driver::Mapping,
    grants: &Grants,
    device: driver::Device,
    access: MemAccessFlags,
) -> Result<()> {
    if grants.get(device) == access {
        return Ok(());
    }
    let apply = || mapping.set_access(&lease.driver.enter()?, device, access);
    grants.change(device, access, apply).doing(format_args!("giving device {} {}", device.ordinal(), access.name()))
}

impl MappingState {
    pub(super) fn new(lease: &Lease, mapped: Arc<Mapped>) -> Self {
        Self { span: Mapped::span(lease, mapped.mapping.region(), vec![mapped.clone()]), mapped }
    }
}

impl Mapping {
    /// A new view of all the memory, which keeps it mapped.
    pub fn get_buffer(&self) -> Result<Buffer> {
        Ok(Buffer::view(self.state()?.span.clone()))
    }

    /// The first address.
    pub fn get_address(&self) -> u64 {
        self.peek(|state| state.span.region.address())
    }

    /// The size in bytes.
    pub fn get_size(&self) -> u64 {
        self.peek(|state| state.span.region.size())
    }

    /// What `device` may do with the memory.
    pub fn get_access(&self, device: &Device) -> Result<MemAccessFlags> {
        Ok(self.state()?.mapped.grants.get(device.state()?.device))
    }

    /// Sets what `device` may do, also through buffers made earlier. Taking access away first waits for its work.
    pub fn set_access(&self, device: &Device, access: MemAccessFlags) -> Result<()> {
        let state = self.state()?;
        state.lease().driver.check_usable()?;
        grant(state.lease(), &state.mapped.mapping, &state.mapped.grants, device.state()?.device, access)
    }
}
