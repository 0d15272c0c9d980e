//! NVTX, by which a program tells a profiler what it is doing.
//!
//! There is no library to call. A profiler names its own in the environment, and that fills in a table of ours. NVIDIA's
//! crate for this needs libclang to build, and the other one cannot name a stream.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Acquire};
use std::sync::{Once, OnceLock};

use libloading::Library;

use super::Stream;
use super::search::variable;

type Slot = AtomicPtr<c_void>;

/// For each of NVTX's modules, counted from 1, how many functions it has, the unused first one included.
const MODULES: [usize; 6] = [16, 9, 15, 7, 16, 7];
const LONGEST: usize = 16;
/// Each as its module and its place there.
const MARK: (usize, usize) = (1, 2);
const RANGE_PUSH: (usize, usize) = (1, 9);
const RANGE_POP: (usize, usize) = (1, 11);
const NAME_STREAM: (usize, usize) = (2, 5);

static SLOTS: [[Slot; LONGEST]; MODULES.len()] = [const { [const { Slot::new(null_mut()) }; LONGEST] }; MODULES.len()];

#[repr(C)]
struct Callbacks(usize, unsafe extern "C" fn(c_uint, *mut *const Option<&Slot>, *mut c_uint) -> c_int);

#[repr(C)]
struct VersionInfo(usize, u32, u32, extern "C" fn(u32));

/// # Safety
/// Each pointer is NULL or can be written.
unsafe extern "C" fn module_table(module: c_uint, table: *mut *const Option<&Slot>, size: *mut c_uint) -> c_int {
    static TABLES: OnceLock<Vec<Vec<Option<&Slot>>>> = OnceLock::new();
    // Each starts and ends with NULL.
    let listed = |(slots, count): (&'static [Slot; LONGEST], usize)| {
        (0..=count).map(|index| slots[..count].get(index).filter(|_| index > 0)).collect()
    };
    let tables = TABLES.get_or_init(|| SLOTS.iter().zip(MODULES).map(listed).collect());
    let Some(found) = tables.get((module as usize).wrapping_sub(1)) else { return 0 };
    // SAFETY: the caller's promise.
    unsafe {
        table.as_mut().into_iter().for_each(|table| *table = found.as_ptr());
        size.as_mut().into_iter().for_each(|size| *size = found.len() as c_uint - 1);
    }
    1
}

extern "C" fn export_table(which: u32) -> *const c_void {
    extern "C" fn note_version(_: u32) {}
    static CALLBACKS: Callbacks = Callbacks(size_of::<Callbacks>(), module_table);
    static VERSION: VersionInfo = VersionInfo(size_of::<VersionInfo>(), 3, 0, note_version);
    match which {
        1 => std::ptr::from_ref(&CALLBACKS).cast(),
        3 => std::ptr::from_ref(&VERSION).cast(),
        _ => std::ptr::null(),
    }
}

fn attach() -> Option<()> {
    type Initialize = unsafe extern "C" fn(extern "C" fn(u32) -> *const c_void) -> c_int;
    // SAFETY: the variable names a profiler's library, and that is the signature of its entry. It stays loaded.
    let is_attached = unsafe {
        let library = Box::leak(Box::new(Library::new(variable("NVTX_INJECTION64_PATH")?).ok()?));
        library.get::<Initialize>("InitializeInjectionNvtx2").ok()?(export_table) != 0
    };
    if !is_attached {
        SLOTS.iter().flatten().for_each(|slot| slot.store(null_mut(), std::sync::atomic::Ordering::Release));
    }
    Some(())
}

/// # Safety
/// `F` is the type of the function in that place.
#[inline]
unsafe fn function<F>((module, index): (usize, usize)) -> Option<F> {
    static ATTACHED: Once = Once::new();
    ATTACHED.call_once(|| _ = attach());
    let address = SLOTS[module - 1][index].load(Acquire);
    // SAFETY: the caller's promise.
    (!address.is_null()).then(|| unsafe { std::mem::transmute_copy(&address) })
}

pub(crate) fn mark(name: &CStr) {
    // SAFETY: that is the type of `nvtxMarkA`, which copies the name.
    unsafe { function::<unsafe extern "C" fn(*const c_char)>(MARK).map(|mark| mark(name.as_ptr())) };
}

pub(crate) fn push_range(name: &CStr) {
    // SAFETY: that is the type of `nvtxRangePushA`, which copies the name.
    unsafe { function::<unsafe extern "C" fn(*const c_char) -> c_int>(RANGE_PUSH).map(|push| push(name.as_ptr())) };
}

pub(crate) fn pop_range() {
    // SAFETY: that is the type of `nvtxRangePop`.
    unsafe { function::<unsafe extern "C" fn() -> c_int>(RANGE_POP).map(|pop| pop()) };
}

pub(crate) fn name_stream(stream: &Stream, name: &CStr) {
    type NameStream = unsafe extern "C" fn(*mut c_void, *const c_char);
    // SAFETY: that is the type of `nvtxNameCuStreamA`, which copies the name, and the stream is alive.
    unsafe { function::<NameStream>(NAME_STREAM).map(|give| give(stream.raw().cast(), name.as_ptr())) };
}
