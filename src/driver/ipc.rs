//! The driver's handles for other processes.

use std::os::fd::{FromRawFd, OwnedFd};

use cudarc::driver::sys::{CUipcMemHandle, CUmemAllocationHandleType, CUmemPoolPtrExportData};

use super::{Context, Current, Region};
use crate::types::{IpcMemFlags, Result, ensure};

pub(super) const POSIX_FD: CUmemAllocationHandleType =
    CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

/// Stands for an allocation or an event. Its bytes are the driver's own business.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct IpcHandle(pub(crate) [u8; 64]);

/// Takes a descriptor over, and keeps it from programs that this one starts, as the driver does not always.
///
/// # Safety
/// `fd` is open, and nothing else owns it.
pub(super) unsafe fn adopt_fd(fd: i32) -> OwnedFd {
    // SAFETY: the caller's promise.
    unsafe {
        libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC);
        OwnedFd::from_raw_fd(fd)
    }
}

pub(crate) fn check_open(fd: i32) -> Result<()> {
    // SAFETY: only asks about the number.
    let is_open = unsafe { libc::fcntl(fd, libc::F_GETFD) } != -1;
    ensure!(
        is_open,
        INVALID_VALUE,
        "{fd} is not an open file descriptor; another process's must be inherited, or sent over a Unix socket"
    );
    Ok(())
}

impl Current {
    /// For the whole of a `DeviceBlock`.
    pub(crate) fn export_block(&self, block: Region) -> Result<IpcHandle> {
        let mut handle = CUipcMemHandle { reserved: [0; _] };
        // SAFETY: writes one handle.
        self.check(unsafe { self.cuda.cuIpcGetMemHandle(&mut handle, block.address) })?;
        Ok(IpcHandle(handle.reserved.map(|byte| byte as u8)))
    }

    /// For the whole of a `PoolBlock`.
    pub(crate) fn export_pool_block(&self, block: Region) -> Result<IpcHandle> {
        let mut data = CUmemPoolPtrExportData { reserved: [0; _] };
        // SAFETY: writes one handle.
        self.check(unsafe { self.cuda.cuMemPoolExportPointer(&mut data, block.address) })?;
        Ok(IpcHandle(data.reserved))
    }
}

/// Another process's allocation. The driver counts how often it is open. Dropping it waits for every stream.
pub(crate) struct ImportedBlock(&'static Context, u64);

impl ImportedBlock {
    pub(crate) fn new(current: &Current, IpcHandle(handle): IpcHandle) -> Result<Self> {
        let (mut address, handle) = (0, CUipcMemHandle { reserved: handle.map(|byte| byte as _) });
        // The driver takes no other flags.
        let flags = IpcMemFlags::LAZY_ENABLE_PEER_ACCESS.0 as u32;
        // SAFETY: writes one address.
        current.check(unsafe { current.cuda.cuIpcOpenMemHandle_v2(&mut address, handle, flags) })?;
        Ok(Self(current.context, address))
    }

    pub(crate) fn address(&self) -> u64 {
        self.1
    }
}

impl Drop for ImportedBlock {
    fn drop(&mut self) {
        // SAFETY: this opened it once.
        self.0.release(|cuda| unsafe { cuda.cuIpcCloseMemHandle(self.1) });
    }
}
