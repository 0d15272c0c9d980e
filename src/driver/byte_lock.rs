//! Locks that every process on the machine can see, and that the kernel lets go of when their process ends.
//!
//! They are shared locks on single bytes of the folder `/dev/shm`, so no file is made, and none is left behind.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::OnceLock;

use crate::types::{Result, error};

const FOLDER: &str = "/dev/shm";
static OPEN: OnceLock<File> = OnceLock::new();

/// For a forked child, which would keep the locks after its parent had been killed. It takes none of its own.
pub(super) fn close_in_child() {
    // SAFETY: the descriptor is ours, and is not used again.
    OPEN.get().inspect(|folder| _ = unsafe { libc::close(folder.as_raw_fd()) });
}

/// One byte. Locks are not counted, and a process does not see its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ByteLock(pub(crate) i64);

impl ByteLock {
    fn ask(self, command: i32, kind: i32) -> Result<i32> {
        super::check_not_forked()?;
        let failed = |cause| error!(OPERATING_SYSTEM, "sharing between processes needs locks on {FOLDER}: {cause}");
        let folder = match OPEN.get() {
            Some(folder) => folder,
            None => File::open(FOLDER).map(|folder| OPEN.get_or_init(|| folder)).map_err(failed)?,
        };
        let mut lock = libc::flock { l_type: kind as _, l_whence: 0, l_start: self.0, l_len: 1, l_pid: 0 };
        // SAFETY: the descriptor is open, and the call reads and writes one `flock`.
        match unsafe { libc::fcntl(folder.as_raw_fd(), command, &mut lock) } {
            0 => Ok(lock.l_type.into()),
            _ => Err(failed(std::io::Error::last_os_error())),
        }
    }

    pub(crate) fn lock(self) -> Result<()> {
        self.ask(libc::F_OFD_SETLK, libc::F_RDLCK).map(drop)
    }

    /// After a failure it stays locked, which keeps memory that could have gone.
    pub(crate) fn unlock(self) {
        let _ = self.ask(libc::F_OFD_SETLK, libc::F_UNLCK);
    }

    pub(crate) fn is_locked_elsewhere(self) -> Result<bool> {
        self.ask(libc::F_OFD_GETLK, libc::F_WRLCK).map(|kind| kind != libc::F_UNLCK)
    }
}
