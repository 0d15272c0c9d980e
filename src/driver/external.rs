//! Memory and semaphores that another API exported. Dropping either waits for every stream.

use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};
use std::os::unix::fs::MetadataExt;
use std::ptr::null_mut;

use cudarc::driver::sys::*;

use super::array::Descriptor;
use super::table::Outcome;
use super::{Context, Current, Mipmap, OwnedMipmap, Region, Shape, Stream, check_open};
use crate::sync::Mutex;
use crate::types::{ErrorCode, ExternalMemoryHandleType, ExternalSemaphoreHandleType, Result, ensure, error};

/// Gives `import` a copy of `fd`. The driver may close that when it fails, and takes it when it succeeds, unless it
/// `only_borrows`. Then the copy is returned.
fn with_copy_of(
    current: &Current,
    fd: i32,
    only_borrows: bool,
    import: impl FnOnce(i32) -> Outcome,
) -> Result<Option<File>> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let copy_from = |lowest: i32| {
        // SAFETY: only makes a descriptor, which the file then owns.
        unsafe {
            Some(libc::fcntl(fd, libc::F_DUPFD_CLOEXEC, lowest))
                .filter(|new| *new >= 0)
                .map(|new| File::from_raw_fd(new))
        }
    };
    let identity = |file: &File| file.metadata().ok().map(|about| (about.dev(), about.ino()));

    let _alone = ONE_AT_A_TIME.lock();
    check_open(fd)?;
    let first = copy_from(0).ok_or_else(|| {
        error!(OPERATING_SYSTEM, "file descriptor {fd} cannot be copied: {}", std::io::Error::last_os_error())
    })?;
    // Well above the lowest free number, which is what another thread's next file gets.
    let copy = copy_from(first.as_raw_fd() + 64).unwrap_or(first);
    let (before, outcome) = (identity(&copy), import(copy.as_raw_fd()));
    if outcome.code == 0 && !only_borrows || identity(&copy) != before {
        let _not_ours = copy.into_raw_fd();
        return current.check(outcome).map(|()| None);
    }
    current.check(outcome).map(|()| Some(copy))
}

/// The start of both kinds of handle description. `rest` is the size and the flags of memory, and then zeros.
#[repr(C)]
struct Handle<const N: usize> {
    kind: i32,
    fd: [u64; 2],
    rest: [u64; N],
}

#[repr(C)]
struct MipmapDescriptor {
    offset: u64,
    array: Descriptor,
    levels: u32,
    reserved: [u32; 16],
}

/// The driver's parameters for a wait. Those for a signal are the same, with the timeout left 0.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct SemaphoreParams {
    pub(crate) fence_value: u64,
    pub(crate) nv_sci_sync: u64,
    pub(crate) key: u64,
    pub(crate) timeout_ms: u32,
    gap: [u32; 11],
    pub(crate) flags: u32,
    reserved: [u32; 17],
}

const _: () = {
    use std::mem::offset_of;
    type Wait = CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS;
    type Signal = CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS;
    assert!(size_of::<Handle<10>>() == size_of::<CUDA_EXTERNAL_MEMORY_HANDLE_DESC>());
    assert!(size_of::<Handle<9>>() == size_of::<CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC>());
    assert!(size_of::<MipmapDescriptor>() == size_of::<CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC>());
    assert!(size_of::<SemaphoreParams>() == size_of::<Wait>() && size_of::<Wait>() == size_of::<Signal>());
    assert!(offset_of!(SemaphoreParams, timeout_ms) == offset_of!(Wait, params.keyedMutex.timeoutMs));
    assert!(offset_of!(SemaphoreParams, key) == offset_of!(Signal, params.keyedMutex.key));
    assert!(offset_of!(SemaphoreParams, flags) == offset_of!(Wait, flags));
    assert!(offset_of!(SemaphoreParams, flags) == offset_of!(Signal, flags));
};

impl SemaphoreParams {
    pub(crate) fn to_bytes(self) -> [u8; size_of::<Self>()] {
        // SAFETY: it is integers alone, with no padding between them.
        unsafe { std::mem::transmute(self) }
    }
}

pub(crate) struct ExternalMemory {
    context: &'static Context,
    handle: usize,
    /// One mapping serves every buffer, so that bytes have one address, and overlaps can be seen.
    pub(crate) whole: Region,
    _borrowed_by_driver: Option<File>,
}

impl ExternalMemory {
    pub(crate) fn import(
        current: &Current,
        kind: ExternalMemoryHandleType,
        fd: i32,
        size: u64,
        dedicated: bool,
    ) -> Result<Self> {
        let (cuda, mut handle, mut address, mut rest) = (current.cuda, null_mut(), 0, [0; 10]);
        // A DMA-BUF takes no flags, and its descriptor stays the importer's to close.
        let is_dma_buf = kind == ExternalMemoryHandleType::DMABUF_FD;
        (rest[0], rest[1]) = (size, if dedicated && !is_dma_buf { CUDA_EXTERNAL_MEMORY_DEDICATED.into() } else { 0 });
        let _borrowed_by_driver = with_copy_of(current, fd, is_dma_buf, |fd| {
            let description = Handle { kind: kind.0, fd: [fd as u64, 0], rest };
            // SAFETY: the description has the driver's layout, and the call writes one handle.
            unsafe { cuda.cuImportExternalMemory(&mut handle, (&raw const description).cast()) }
        })?;
        // The import takes any size, and any of the driver's files. Only a mapping finds out.
        let range = CUDA_EXTERNAL_MEMORY_BUFFER_DESC { offset: 0, size, flags: 0, reserved: [0; _] };
        // SAFETY: the handle is alive and nothing else has it, and the first call writes one address.
        unsafe {
            let mapped = current.check(cuda.cuExternalMemoryGetMappedBuffer(&mut address, handle, &range));
            mapped.inspect_err(|_| _ = cuda.cuDestroyExternalMemory(handle))?;
        }
        let whole = Region::on_device(address, size);
        Ok(Self { context: current.context, handle: handle as usize, whole, _borrowed_by_driver })
    }

    pub(crate) fn handle(&self) -> u64 {
        self.handle as u64
    }

    /// The result must be dropped before this is.
    pub(crate) fn map_mipmap(&self, current: &Current, offset: u64, shape: Shape, levels: u32) -> Result<OwnedMipmap> {
        ensure!(levels > 0, INTERNAL, "the driver would corrupt its heap over an image with no levels");
        let (mut handle, memory) = (null_mut(), self.handle as CUexternalMemory);
        let mut map = |levels| {
            let descriptor = MipmapDescriptor { offset, array: shape.descriptor(), levels, reserved: [0; _] };
            // SAFETY: the memory is alive, the descriptor has the driver's layout, and the call writes one handle.
            current.check(unsafe {
                current.cuda.cuExternalMemoryGetMappedMipmappedArray(
                    &mut handle,
                    memory,
                    (&raw const descriptor).cast(),
                )
            })
        };
        // Between the layers of a mipmapped image, Vulkan leaves room for every possible level, and CUDA would not.
        // If the memory is too small for that, its exporter has left none.
        let padded = if shape.has_layers() && levels > 1 { shape.most_levels() } else { levels };
        match map(padded) {
            Err(failure) if failure.code() == ErrorCode::INVALID_VALUE && padded > levels => map(levels)?,
            mapped => mapped?,
        }
        Ok(OwnedMipmap(current.context, Mipmap { handle: handle as usize, shape, levels }))
    }
}

impl Drop for ExternalMemory {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours.
        if self.context.release(|cuda| unsafe { cuda.cuMemFree_v2(self.whole.address) }) {
            // SAFETY: the handle is ours, and nothing that was mapped from it is used any more.
            self.context.release(|cuda| unsafe { cuda.cuDestroyExternalMemory(self.handle as CUexternalMemory) });
        }
    }
}

pub(crate) struct Semaphore(&'static Context, usize);

impl Semaphore {
    pub(crate) fn import(current: &Current, kind: ExternalSemaphoreHandleType, fd: i32) -> Result<Self> {
        let mut handle = null_mut();
        with_copy_of(current, fd, false, |fd| {
            let description = Handle { kind: kind.0, fd: [fd as u64, 0], rest: [0; 9] };
            // SAFETY: the description has the driver's layout, and the call writes one handle.
            unsafe { current.cuda.cuImportExternalSemaphore(&mut handle, (&raw const description).cast()) }
        })?;
        Ok(Self(current.context, handle as usize))
    }

    pub(crate) fn handle(&self) -> u64 {
        self.1 as u64
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        // SAFETY: the handle is ours.
        self.0.release(|cuda| unsafe { cuda.cuDestroyExternalSemaphore(self.1 as CUexternalSemaphore) });
    }
}

#[derive(Clone, Copy)]
pub(crate) enum SemaphoreStep {
    Wait,
    Signal,
}

impl Stream {
    pub(crate) fn queue_semaphores<'a>(
        &self,
        current: &Current,
        step: SemaphoreStep,
        each: impl Iterator<Item = (&'a Semaphore, SemaphoreParams)>,
    ) -> Result<()> {
        let (handles, params): (Vec<_>, Vec<_>) =
            each.map(|(it, params)| (it.1 as CUexternalSemaphore, params)).unzip();
        if handles.is_empty() {
            return Ok(());
        }
        let (cuda, count, handles, params) = (current.cuda, handles.len() as u32, handles.as_ptr(), params.as_ptr());
        self.outside_green(current, |stream| {
            // SAFETY: both lists have `count` entries in the driver's layout. The pointer in the parameters is only for a
            // kind of semaphore that cannot be imported here.
            current.check(unsafe {
                match step {
                    SemaphoreStep::Wait => {
                        cuda.cuWaitExternalSemaphoresAsync(handles, params.cast(), count, stream.raw())
                    }
                    SemaphoreStep::Signal => {
                        cuda.cuSignalExternalSemaphoresAsync(handles, params.cast(), count, stream.raw())
                    }
                }
            })
        })
    }
}
