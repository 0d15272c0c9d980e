//! Finds and starts the driver, on first use.

use std::sync::OnceLock;

use libloading::Library;

use super::fork;
use super::search::Companion;
use super::table::Cuda;
use crate::types::{ErrorCode, Result, ensure, error};

const OLDEST_DRIVER: i32 = 12000;

/// The loader's own explanation, which libloading keeps one level down.
pub(super) fn reason(failure: &libloading::Error) -> String {
    std::error::Error::source(failure).map_or_else(|| failure.to_string(), ToString::to_string)
}

/// Loads a library that is needed only now and then. A failure is not kept, so that it can be installed meanwhile.
///
/// # Safety
/// `new` may be given that library.
pub(super) unsafe fn load_once<T>(
    kept: &'static OnceLock<T>,
    library: &Companion,
    new: unsafe fn(Library) -> T,
) -> Result<&'static T> {
    if let Some(table) = kept.get() {
        return Ok(table);
    }
    let path = library.find()?;
    // SAFETY: the caller's promise, for that library or what the user put in its place.
    let table = unsafe { Library::new(&path).map(|library| new(library)) }
        .map_err(|failure| error!(NO_LIBRARY, "{path:?} cannot be loaded: {}", reason(&failure)))?;
    Ok(kept.get_or_init(|| table))
}

/// The driver, loaded but perhaps not started.
pub(super) fn loaded() -> Result<&'static Cuda> {
    static LOADED: OnceLock<Result<Cuda>> = OnceLock::new();
    let load = || {
        // Never plain libcuda.so, which is also the name of the toolkit's stub.
        let chosen = std::env::var_os("CUDAGST_DRIVER_LIBRARY").filter(|path| !path.is_empty());
        let advice = match chosen {
            Some(_) => "correct or unset CUDAGST_DRIVER_LIBRARY",
            None => "install it, or in a container pass the GPU in (docker run --gpus all)",
        };
        // SAFETY: this is NVIDIA's driver, or what the user put in its place.
        unsafe { Library::new(chosen.unwrap_or("libcuda.so.1".into())).map(|library| Cuda::new(library)) }
            .map_err(|failure| error!(NO_DRIVER, "no NVIDIA driver was found ({}); {advice}", reason(&failure)))
    };
    LOADED.get_or_init(load).as_ref().map_err(Clone::clone)
}

/// The newest CUDA that the driver supports, as 1000 × major + 10 × minor. This does not start it.
pub(crate) fn driver_version() -> Result<i32> {
    let mut version = 0;
    // SAFETY: writes one integer.
    unsafe { loaded()?.cuDriverGetVersion(&mut version) }.ok()?;
    Ok(version)
}

/// Fails unless the driver supports that version of CUDA, which brought `what`.
pub(crate) fn require_driver(least: i32, what: &str) -> Result<()> {
    let (version, spelled) = (driver_version()?, |version: i32| format!("{}.{}", version / 1000, version % 1000 / 10));
    ensure!(
        version >= least,
        CALL_REQUIRES_NEWER_DRIVER,
        "{what} needs a driver for CUDA {}, and this one is for {}; update it",
        spelled(least),
        spelled(version)
    );
    Ok(())
}

static STARTED: OnceLock<Result<&Cuda>> = OnceLock::new();

/// Sets this thread's `CUstreamCaptureMode`, and returns the one before. It does not start the driver.
pub(crate) fn exchange_capture_mode(mut mode: u32) -> u32 {
    if let Some(Ok(cuda)) = STARTED.get().filter(|_| !fork::is_forked()) {
        // SAFETY: reads and writes one mode.
        let _ = unsafe { cuda.cuThreadExchangeStreamCaptureMode(&mut mode) };
    }
    mode
}

pub(super) fn started() -> Result<&'static Cuda> {
    fork::check_not_forked()?;
    STARTED.get_or_init(start).clone()
}

fn start() -> Result<&'static Cuda> {
    let (cuda, version) = (loaded()?, driver_version()?);
    fork::watch();
    // SAFETY: takes no pointer.
    unsafe { cuda.cuInit(0) }.ok().map_err(|failure| match failure.code() {
        ErrorCode::NOT_INITIALIZED => failure.advise("did another library start CUDA before this process was forked?"),
        _ => failure,
    })?;
    ensure!(
        version >= OLDEST_DRIVER,
        CALL_REQUIRES_NEWER_DRIVER,
        "the NVIDIA driver supports only CUDA {}.{}; update it to 525 or later, for CUDA 12",
        version / 1000,
        version % 1000 / 10
    );
    Ok(cuda)
}
