//! OpenGL's buffers and images.
//!
//! Mapping, unmapping and unregistering need an OpenGL context. Without one the driver fails halfway, and the resource
//! is of no use from then on, so each asks first.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

use cudarc::driver::sys::CUgraphicsResource;
use libloading::os::unix::{Library, RTLD_LAZY};

use super::{Array, Context, Current, Device, Mipmap, Region, Stream, library};
use crate::types::{ErrorCode, GlDeviceList, GraphicsMapResourceFlags, Result, bail, ensure};

/// What draws for this thread's OpenGL context, if it has one. No library is loaded to find that out.
fn current_renderer() -> Option<String> {
    const GL_RENDERER: u32 = 0x1F01;
    type GetString = unsafe extern "C" fn(u32) -> *const c_char;
    type GetProcAddress = unsafe extern "C" fn(*const c_char) -> Option<GetString>;
    let loaders = [("libEGL.so.1", c"eglGetProcAddress"), ("libGLX.so.0", c"glXGetProcAddress")];
    // SAFETY: these are the functions' signatures. With no context, glvnd's `glGetString` returns NULL, and with one
    // a string that outlasts the call.
    loaders.into_iter().find_map(|(name, function)| unsafe {
        let library = Library::open(Some(name), RTLD_LAZY | libc::RTLD_NOLOAD).ok()?;
        let name = library.get::<GetProcAddress>(function).ok()?(c"glGetString".as_ptr())?(GL_RENDERER);
        (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
    })
}

/// The devices behind this thread's OpenGL context.
pub(crate) fn gl_devices(which: GlDeviceList) -> Result<Vec<Device>> {
    let (mut devices, mut count) = ([0; 64], 0);
    // SAFETY: writes a count, and no more devices than there is room for.
    let asked = unsafe { library::started()?.cuGLGetDevices_v2(&mut count, devices.as_mut_ptr(), 64, which.0) }.ok();
    match asked {
        Ok(()) => Ok(devices.into_iter().take(count as usize).map(Device).collect()),
        Err(failure) if failure.code() == ErrorCode::CALL_REQUIRES_NEWER_DRIVER => Err(failure),
        Err(failure) => match current_renderer() {
            None => bail!(INVALID_GRAPHICS_CONTEXT, "no OpenGL context is current on this thread; make yours current"),
            Some(renderer) => bail!(
                INVALID_GRAPHICS_CONTEXT,
                "the current OpenGL context runs on {renderer:?}, which is a software renderer or a GPU that CUDA \
                 cannot use; make it on an NVIDIA GPU ({failure})"
            ),
        },
    }
}

pub(crate) fn check_gl_context() -> Result<()> {
    gl_devices(GlDeviceList::ALL).map(drop)
}

/// A registered buffer or image. Its owner must see that it is unregistered, since no destructor could.
#[derive(Clone, Copy)]
pub(crate) struct GlResource(&'static Context, usize);

impl GlResource {
    /// A buffer, or with a `target` an image. This waits for every stream.
    pub(crate) fn register(current: &Current, name: u32, target: Option<u32>, flags: u32) -> Result<Self> {
        let (cuda, device, mut handle) = (current.cuda, current.context.device, null_mut());
        let devices = gl_devices(GlDeviceList::ALL)?;
        ensure!(
            devices.contains(&device),
            INVALID_DEVICE,
            "the OpenGL context is not on device {}; see Device.list_for_gl()",
            device.ordinal()
        );
        // SAFETY: writes one handle.
        current.check(unsafe {
            match target {
                Some(target) => cuda.cuGraphicsGLRegisterImage(&mut handle, name, target, flags),
                None => cuda.cuGraphicsGLRegisterBuffer(&mut handle, name, flags),
            }
        })?;
        Ok(Self(current.context, handle as usize))
    }

    pub(crate) fn handle(self) -> u64 {
        self.1 as u64
    }

    fn raw(self) -> CUgraphicsResource {
        self.1 as CUgraphicsResource
    }

    pub(crate) fn map(self, current: &Current, stream: &Stream, flags: GraphicsMapResourceFlags) -> Result<()> {
        check_gl_context()?;
        // SAFETY: the resource and the stream are alive, and the list has one entry.
        unsafe {
            current.check(current.cuda.cuGraphicsResourceSetMapFlags_v2(self.raw(), flags.0 as u32))?;
            current.check(current.cuda.cuGraphicsMapResources(1, &mut self.raw(), stream.raw()))
        }
    }

    /// `check_gl_context` comes first.
    pub(crate) fn unmap(self, current: &Current, stream: &Stream) -> Result<()> {
        // SAFETY: the resource and the stream are alive, and the list has one entry.
        current.check(unsafe { current.cuda.cuGraphicsUnmapResources(1, &mut self.raw(), stream.raw()) })
    }

    /// Waits for every stream. Returns false, having done nothing, on a thread with no OpenGL context.
    pub(crate) fn unregister(self, is_mapped: bool) -> bool {
        if self.0.check_usable().is_ok() && check_gl_context().is_err() {
            return false;
        }
        if is_mapped {
            // SAFETY: the resource is alive, and the list has one entry.
            self.0.release(|cuda| unsafe { cuda.cuGraphicsUnmapResources(1, &mut self.raw(), null_mut()) });
        }
        // SAFETY: the resource is the caller's, who gives it up.
        self.0.release(|cuda| unsafe { cuda.cuGraphicsUnregisterResource(self.raw()) });
        true
    }

    /// This and the next two are valid until the resource is unmapped.
    pub(crate) fn region(self, current: &Current) -> Result<Region> {
        let (mut address, mut size) = (0, 0);
        // SAFETY: the resource is alive, and the call writes an address and a size.
        current.check(unsafe {
            current.cuda.cuGraphicsResourceGetMappedPointer_v2(&mut address, &mut size, self.raw())
        })?;
        Ok(Region::on_device(address, size as u64))
    }

    pub(crate) fn array(self, current: &Current, layer: u32, level: u32) -> Result<Array> {
        let mut handle = null_mut();
        // SAFETY: the resource is alive, and the call writes one handle.
        current.check(unsafe {
            current.cuda.cuGraphicsSubResourceGetMappedArray(&mut handle, self.raw(), layer, level)
        })?;
        Array::describe(current, handle as u64)
    }

    pub(crate) fn mipmap(self, current: &Current) -> Result<Mipmap> {
        let mut handle = null_mut();
        // SAFETY: the resource is alive, and the call writes one handle.
        current.check(unsafe { current.cuda.cuGraphicsResourceGetMappedMipmappedArray(&mut handle, self.raw()) })?;
        // Nothing else tells how many there are.
        let mut levels = 1;
        while levels < u32::BITS {
            match self.array(current, 0, levels) {
                Err(failure) if failure.code() == ErrorCode::INVALID_VALUE => break,
                level => levels += level.map(|_| 1)?,
            }
        }
        Mipmap::describe(current, handle, levels)
    }
}
