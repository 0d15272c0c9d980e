//! DLPack's tensors, as they come from and go to other libraries.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null, null_mut, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use cudagst_sys::dlpack::{DlDevice, DlType};
use cudagst_sys::dlpack::{IS_COPIED, Legacy, Plain, READ_ONLY, Versioned};
use smallvec::SmallVec;

use super::Owner;
use crate::types::{Result, ensure};

const VERSION: [u32; 2] = [1, 0];
const MOST_DIMENSIONS: i32 = 64;

/// What a `DLTensor` says.
#[derive(Clone, Copy)]
pub(crate) struct DlTensor<'a> {
    pub(crate) address: u64,
    pub(crate) device: DlDevice,
    pub(crate) dtype: DlType,
    pub(crate) shape: &'a [i64],
    /// In elements. `None` is row-major.
    pub(crate) strides: Option<&'a [i64]>,
    pub(crate) read_only: bool,
}

/// A managed tensor that we have taken over. Dropping it calls its deleter.
pub(crate) struct Managed {
    /// It points into the producer's memory, so it is lent out only for as long as `self` is.
    tensor: DlTensor<'static>,
    pub(crate) is_copy: bool,
    _deleter: Owner,
}

impl Managed {
    /// The C API's caller vouches for the address. The deleter is called even if this fails.
    #[inline]
    pub(crate) fn take(address: u64, is_versioned: bool) -> Result<Self> {
        ensure!(address != 0, INVALID_VALUE, "the managed tensor is NULL");
        let managed = with_exposed_provenance_mut::<c_void>(address as usize);
        // SAFETY: it is the structure that the caller says. Every version begins with its number and its deleter, and
        // the lists last until that is called.
        unsafe {
            let (_deleter, plain, flags) = if is_versioned {
                let versioned = managed.cast::<Versioned>();
                let (deleter, [major, minor]) = (Owner::new((*versioned).deleter, managed), (*versioned).version);
                ensure!(
                    major == VERSION[0],
                    NOT_SUPPORTED,
                    "the tensor is of DLPack {major}.{minor}, and this release reads 1.x"
                );
                (deleter, &(*versioned).tensor, (*versioned).flags)
            } else {
                let legacy = &*managed.cast::<Legacy>();
                (Owner::new(legacy.deleter, managed), &legacy.tensor, 0)
            };
            let Plain { data, device, dimensions, dtype, shape, strides, byte_offset } = *plain;
            ensure!(
                (0..=MOST_DIMENSIONS).contains(&dimensions),
                INVALID_VALUE,
                "the tensor has {dimensions} dimensions"
            );
            let list = |start, name| super::from_c::array(start, dimensions as usize, name);
            let (shape, strides) = (list(shape, "the shape")?, list(strides, "").ok());
            let (address, read_only) = (data.wrapping_add(byte_offset), flags & READ_ONLY != 0);
            Ok(Self {
                tensor: DlTensor { address, device, dtype, shape, strides, read_only },
                is_copy: flags & IS_COPIED != 0,
                _deleter,
            })
        }
    }

    #[inline]
    pub(crate) fn tensor(&self) -> &DlTensor<'_> {
        &self.tensor
    }
}

/// What a consumer gets the address of. `header` is `Legacy` or `Versioned`.
#[repr(C)]
struct Export<H, T> {
    header: H,
    /// The shape, and then the strides.
    lists: SmallVec<[i64; 8]>,
    _kept: T,
    thread: u64,
}

/// A `pthread_t` is reused once its thread has ended, and this is not.
fn this_thread() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    thread_local!(static ID: u64 = NEXT.fetch_add(1, Relaxed));
    ID.with(|id| *id)
}

unsafe extern "C" fn delete<H, T>(export: *mut c_void) {
    if export.is_null() {
        return;
    }
    // SAFETY: the consumer calls this once, with the address that `export` gave.
    let export = unsafe { Box::from_raw(export.cast::<Export<H, T>>()) };
    let is_own_thread = export.thread == this_thread();
    let release = || _ = catch_unwind(AssertUnwindSafe(|| drop(export)));
    // An owner's callback may need the GIL, and whoever has that may be waiting for the consumer's thread.
    if is_own_thread { release() } else { Owner::offloaded_during(release) }
}

/// `plain` finds the `DLTensor` in the header, whose lists can be pointed to only once they are in their place.
fn boxed<H, T>(header: H, plain: fn(&mut H) -> &mut Plain, tensor: &DlTensor, kept: T) -> u64 {
    let export = Box::leak(Box::new(Export { header, lists: SmallVec::new(), _kept: kept, thread: this_thread() }));
    for list in [tensor.shape, tensor.strides.unwrap_or_default()] {
        list.iter().for_each(|number| export.lists.push(*number));
    }
    let (plain, (shape, strides)) = (plain(&mut export.header), export.lists.split_at(tensor.shape.len()));
    (plain.shape, plain.strides) = (shape.as_ptr(), tensor.strides.map_or(null(), |_| strides.as_ptr()));
    std::ptr::from_mut(export).expose_provenance() as u64
}

/// The address of a new managed tensor, whose deleter drops `kept` on any thread.
pub(crate) fn export<T: Send>(tensor: DlTensor, is_versioned: bool, kept: T) -> u64 {
    let DlTensor { address: data, device, dtype, shape, read_only, .. } = tensor;
    let plain =
        Plain { data, device, dimensions: shape.len() as i32, dtype, shape: null(), strides: null(), byte_offset: 0 };
    let (context, flags) = (null_mut(), if read_only { READ_ONLY } else { 0 });
    if is_versioned {
        let header =
            Versioned { version: VERSION, context, deleter: Some(delete::<Versioned, T>), flags, tensor: plain };
        boxed(header, |header| &mut header.tensor, &tensor, kept)
    } else {
        let header = Legacy { tensor: plain, context, deleter: Some(delete::<Legacy, T>) };
        boxed(header, |header| &mut header.tensor, &tensor, kept)
    }
}
