//! Which contexts may use a piece of memory. Work that went beyond that would fault the device.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::driver::Device;
use crate::ffi::Calls;
use crate::runtime::{ContextRef, WeakContextRef};
use crate::sync::{Mutex, rank};
use crate::types::{MemAccessFlags, Result, ensure};

pub(in crate::memory) enum AccessScope {
    /// Its own context alone, since peer access may not cover it.
    Own,
    /// Its own context, and those that have enabled peer access to that.
    Peers,
    Everywhere,
    /// The devices that all of these admit.
    Granted(Vec<Arc<Grants>>),
    /// Its own context, which may only read it once this is set.
    UntilSealed(AtomicBool),
    /// Its own context, for a time.
    Loaned(Arc<LoanState>),
}

/// The calls that have been admitted to the memory, or `None` once it has been taken back.
pub(in crate::memory) struct LoanState(pub(in crate::memory) Mutex<Option<Calls>>);

impl LoanState {
    fn admit(&self) -> bool {
        self.0.lock().as_ref().inspect(|calls| calls.enter()).is_some()
    }
}

impl AccessScope {
    #[inline(always)]
    pub(in crate::memory) fn access(&self, owner: &ContextRef, user: &ContextRef) -> MemAccessFlags {
        if matches!(self, Self::Peers) && user.is(owner) {
            MemAccessFlags::READWRITE
        } else {
            self.look_up(owner, user)
        }
    }

    #[inline(never)]
    fn look_up(&self, owner: &ContextRef, user: &ContextRef) -> MemAccessFlags {
        let all = MemAccessFlags::READWRITE;
        match self {
            Self::Own | Self::UntilSealed(_) | Self::Loaned(_) if !user.is(owner) => MemAccessFlags::NONE,
            Self::UntilSealed(is_sealed) if is_sealed.load(SeqCst) => MemAccessFlags::READ,
            Self::Loaned(state) if !state.admit() => MemAccessFlags::NONE,
            Self::Peers if !user.reaches(owner) => MemAccessFlags::NONE,
            Self::Own | Self::UntilSealed(_) | Self::Peers | Self::Everywhere | Self::Loaned(_) => all,
            Self::Granted(each) => {
                MemAccessFlags(each.iter().fold(all.0, |common, grants| common & grants.admit(user).0))
            }
        }
    }
}

/// What each device may do with a pool or a mapping, as the driver has been told.
#[derive(Default)]
pub(in crate::memory) struct Grants {
    table: Mutex<Table>,
    changing: Mutex<(), rank::Operation>,
}

#[derive(Default)]
struct Table {
    devices: Vec<(Device, MemAccessFlags)>,
    /// The contexts that may have queued work on the strength of a grant.
    users: Vec<WeakContextRef>,
}

impl Table {
    fn get(&self, device: Device) -> MemAccessFlags {
        self.devices.iter().find(|(known, _)| *known == device).map_or(MemAccessFlags::NONE, |(_, access)| *access)
    }

    fn set(&mut self, device: Device, access: MemAccessFlags) {
        self.devices.retain(|(known, _)| *known != device);
        self.devices.push((device, access));
    }
}

pub(in crate::memory) fn check_flags(access: MemAccessFlags) -> Result<()> {
    ensure!(access != MemAccessFlags::MAX, INVALID_VALUE, "the access must be NONE, READ or READWRITE");
    Ok(())
}

impl Grants {
    pub(in crate::memory) fn get(&self, device: Device) -> MemAccessFlags {
        self.table.lock().get(device)
    }

    pub(in crate::memory) fn was_set(&self, device: Device) -> bool {
        self.table.lock().devices.iter().any(|(known, _)| *known == device)
    }

    fn admit(&self, user: &ContextRef) -> MemAccessFlags {
        let mut table = self.table.lock();
        if !table.users.iter().any(|known| known.is(user)) {
            table.users.retain(WeakContextRef::is_alive);
            table.users.push(user.downgrade());
        }
        table.get(user.driver.device)
    }

    /// `apply` tells the driver. Before access is taken away, new work is refused and queued work is waited for.
    pub(in crate::memory) fn change(
        &self,
        device: Device,
        access: MemAccessFlags,
        apply: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        check_flags(access)?;
        // Declared first, so that a last context goes after the locks do.
        let mut users = Vec::new();
        let _alone = self.changing.lock();
        let is_affected = |user: &&ContextRef| user.driver.device == device;
        if access.0 < self.get(device).0 {
            // An asynchronous call that has been accepted looks at the table again when it queues its work.
            users.extend(self.table.lock().users.iter().filter_map(WeakContextRef::upgrade));
            users.iter().filter(is_affected).try_for_each(|user| user.wait_for_submit_queues())?;
        }
        let known = users.len();
        let mut table = self.table.lock();
        let before = table.get(device);
        if access.0 < before.0 {
            table.set(device, access);
            users.extend(table.users.iter().filter_map(WeakContextRef::upgrade));
        }
        drop(table);
        let mut affected = users[known..].iter().filter(is_affected);
        let outcome = affected.try_for_each(|user| user.wait()).and_then(|()| apply());
        self.table.lock().set(device, if outcome.is_ok() { access } else { before });
        outcome
    }
}
