use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glib::prelude::ObjectExt;

use crate::driver::{self, Current, GlResource, Region};
use crate::ffi::{Class, class};
use crate::image::{Array, MipmappedArray};
use crate::memory::{Buffer, Loan, Span};
use crate::runtime::{
    Context, ContextRef, ContextState, Deferred, Device, InContext, Need, Resource, Stream, StreamState, resource,
};
use crate::sync::{Mutex, rank};
use crate::types::{
    ErrorCode, GlDeviceList, GraphicsMapResourceFlags, GraphicsRegisterFlags, MemoryType, Result, bail, ensure, error,
};

class! {
    /// An OpenGL buffer, texture or renderbuffer, which CUDA can use between `map()` and `unmap()`.
    ///
    /// Making it and those two calls need an OpenGL context to be current. Its views can be used on any thread.
    /// Where there is such a context, `close()` unmaps it too, unless a stream that used it is being captured.
    #[extends(Resource)]
    pub struct GraphicsResource(ResourceState);
}

pub(crate) struct ResourceState {
    /// Present while it is mapped, with the stream that mapped it.
    loan: Mutex<Option<(Loan, StreamState)>, rank::Operation>,
    registration: Arc<Deferred<Registration>>,
    flags: u32,
    is_image: bool,
    context: ContextRef,
}

impl InContext for ResourceState {
    fn context(&self) -> &ContextRef {
        &self.context
    }

    /// The program may go on to draw with it, and could no longer unmap it.
    fn closing(&self) {
        let _ = self.unmap(None);
    }
}

struct Registration {
    context: &'static ContextState,
    resource: GlResource,
    is_mapped: AtomicBool,
}

impl Drop for Registration {
    /// On a thread with no OpenGL context, it goes back to wait for a collection on one that has.
    fn drop(&mut self) {
        let Self { context, resource, .. } = *self;
        let is_mapped = *self.is_mapped.get_mut();
        if !resource.unregister(is_mapped) {
            context.tracker.release_stalling(Box::new(Self { context, resource, is_mapped: is_mapped.into() }), 0);
        }
    }
}

const READ_ONLY: u32 = GraphicsRegisterFlags::READ_ONLY.0 as u32;
const WRITE_DISCARD: u32 = GraphicsRegisterFlags::WRITE_DISCARD.0 as u32;
const IMAGE_FLAGS: u32 = (GraphicsRegisterFlags::SURFACE_LDST.0 | GraphicsRegisterFlags::TEXTURE_GATHER.0) as u32;

const TARGETS: [(u32, &str); 6] = [
    (0x0DE1, "GL_TEXTURE_2D"),
    (0x806F, "GL_TEXTURE_3D"),
    (0x84F5, "GL_TEXTURE_RECTANGLE"),
    (0x8513, "GL_TEXTURE_CUBE_MAP"),
    (0x8C1A, "GL_TEXTURE_2D_ARRAY"),
    (0x8D41, "GL_RENDERBUFFER"),
];

impl ResourceState {
    fn unmap(&self, stream: Option<&StreamState>) -> Result<()> {
        self.context.driver.check_usable()?;
        let mut mapped = self.loan.lock();
        let Some((loan, mapping_stream)) = &*mapped else { bail!(NOT_MAPPED, "the resource is not mapped") };
        let stream = stream.unwrap_or(mapping_stream);
        stream.check_not_capturing(&self.context.driver.enter()?)?;
        driver::check_gl_context()?;
        loan.end(stream, || {
            let queue = stream.enter()?;
            // One may have begun while a close was waiting for other calls.
            stream.check_not_capturing(&queue.current)?;
            self.registration.resource.unmap(&queue.current, queue.stream)
        })?;
        self.registration.is_mapped.store(false, Relaxed);
        let ended = mapped.take();
        drop((mapped, ended));
        Ok(())
    }

    /// Runs `make` on the mapped resource, which no other thread can unmap meanwhile.
    fn view<T>(&self, of_image: bool, make: impl FnOnce(GlResource, &Current, Span) -> Result<T>) -> Result<T> {
        let (current, loan) = (self.context.driver.enter()?, self.loan.lock());
        let Some((loan, _)) = &*loan else { bail!(NOT_MAPPED, "the resource is not mapped; call map() first") };
        ensure!(self.is_image || !of_image, NOT_MAPPED_AS_ARRAY, "the resource is a buffer; use get_buffer()");
        ensure!(!self.is_image || of_image, NOT_MAPPED_AS_POINTER, "the resource is an image; use get_array()");
        make(self.registration.resource, &current, loan.span.clone())
    }
}

impl GraphicsResource {
    fn register(context: &Context, name: u32, target: Option<(u32, &str)>, flags: u32) -> Result<Self> {
        let (context, hints) = (context.state()?.clone(), READ_ONLY | WRITE_DISCARD);
        ensure!(
            flags & !(hints | IMAGE_FLAGS) == 0,
            INVALID_VALUE,
            "flags is {flags}, which is no combination of graphicsRegisterFlags"
        );
        ensure!(flags & hints != hints, INVALID_VALUE, "READ_ONLY and WRITE_DISCARD rule each other out");
        ensure!(
            target.is_some() || flags & IMAGE_FLAGS == 0,
            INVALID_VALUE,
            "SURFACE_LOAD_STORE and TEXTURE_GATHER are for images alone"
        );
        context.driver.check_usable()?;
        context.tracker.reclaim(Need::Allocation)?;
        let (current, (target, kind)) = (context.driver.enter()?, target.unzip());
        let registered = GlResource::register(&current, name, target, flags);
        let gl = registered.map_err(|failure| match (failure.code(), kind) {
            (ErrorCode::INVALID_VALUE | ErrorCode::INVALID_HANDLE | ErrorCode::UNKNOWN, Some(kind)) => error!(
                INVALID_VALUE,
                "the OpenGL context has no {kind} {name} with storage of 1, 2 or 4 channels and one sample ({failure})"
            ),
            (ErrorCode::INVALID_VALUE | ErrorCode::INVALID_HANDLE, None) => {
                error!(INVALID_VALUE, "the OpenGL context has no buffer {name} ({failure})")
            }
            (ErrorCode::OUT_OF_MEMORY, _) => failure.advise("the driver says so of an object with no storage too"),
            _ => failure,
        })?;
        let registration =
            Arc::new(context.stalling(Registration { context: *context, resource: gl, is_mapped: false.into() }, 0));
        Ok(resource(ResourceState { loan: Mutex::default(), registration, flags, is_image: target.is_some(), context }))
    }

    /// Registers the buffer `name` of the current OpenGL context, with `graphicsRegisterFlags`.
    ///
    /// It waits for all of the context's streams. Register it again after giving it new storage.
    ///
    /// @context: the context that the new object belongs to
    /// @name: OpenGL's number for the object
    /// @flags: a combination of `graphicsRegisterFlags`
    /// Calls: cuGraphicsGLRegisterBuffer
    pub fn new_from_gl_buffer(context: &Context, name: u32, flags: u32) -> Result<Self> {
        Self::register(context, name, None, flags)
    }

    /// Like `new_from_gl_buffer()`, for a texture or a renderbuffer. `target` is such as `GL_TEXTURE_2D`.
    ///
    /// @context: the context that the new object belongs to
    /// @name: OpenGL's number for the object
    /// @target: what kind of image it is, such as `GL_TEXTURE_2D` or `GL_RENDERBUFFER`
    /// @flags: a combination of `graphicsRegisterFlags`
    /// Calls: cuGraphicsGLRegisterImage
    pub fn new_from_gl_image(context: &Context, name: u32, target: u32, flags: u32) -> Result<Self> {
        let Some(known) = TARGETS.into_iter().find(|(known, _)| *known == target) else {
            bail!(
                INVALID_VALUE,
                "the target is {target:#x}, and must be one of {}",
                TARGETS.map(|(_, name)| name).join(", ")
            )
        };
        Self::register(context, name, Some(known), flags)
    }

    /// Takes it from OpenGL. Later work on `stream` follows what OpenGL has been given so far.
    ///
    /// With `NONE`, the flag that it was registered with holds. With `READ_ONLY`, its views refuse to be written.
    ///
    /// @stream: the stream that the work is queued on
    /// @flags: what CUDA will do with it until it is unmapped
    /// Calls: cuGraphicsResourceSetMapFlags, cuGraphicsMapResources
    pub fn map(&self, stream: &Stream, flags: GraphicsMapResourceFlags) -> Result<()> {
        let (state, stream) = (self.state()?, stream.state()?);
        state.context.check_same(&stream.context, "resource", "stream")?;
        // The two enums have these values in common.
        let registered = GraphicsMapResourceFlags((state.flags & (READ_ONLY | WRITE_DISCARD)) as i32);
        let flags = if flags == GraphicsMapResourceFlags::NONE { registered } else { flags };
        let read_only = flags == GraphicsMapResourceFlags::READ_ONLY;
        ensure!(read_only || state.flags & READ_ONLY == 0, INVALID_VALUE, "the resource was registered as READ_ONLY");
        {
            state.context.driver.check_usable()?;
            let (mut loan, gl) = (state.loan.lock(), state.registration.resource);
            ensure!(loan.is_none(), ALREADY_MAPPED, "the resource is mapped already; call unmap() first");
            // OpenGL's work is outside our sight.
            let queue = stream.enter_barrier()?;
            stream.check_not_capturing(&queue.current)?;
            gl.map(&queue.current, queue.stream, flags)?;
            let region = if state.is_image { Ok(Region::empty(MemoryType::DEVICE)) } else { gl.region(&queue.current) };
            let region = region.inspect_err(|_| _ = gl.unmap(&queue.current, queue.stream))?;
            state.registration.is_mapped.store(true, Relaxed);
            let lent = Loan::new(&state.context, region, read_only, state.registration.clone());
            drop(queue);
            lent.span.begin_on(&stream);
            *loan = Some((lent, stream.clone()));
        }
        self.notify("mapped");
        Ok(())
    }

    /// Gives it back. OpenGL's later work follows that on `stream`, and on every other stream that used a view.
    ///
    /// From now on, work on those views, or on anything made from them, is refused with `ERROR_NOT_MAPPED`.
    /// It waits for no stream, but for any call with a view that another thread is in, such as a `read()`.
    ///
    /// @stream: the stream that the work is queued on
    /// Calls: cuGraphicsUnmapResources
    pub fn unmap(&self, stream: &Stream) -> Result<()> {
        let (state, stream) = (self.state()?, stream.state()?);
        state.context.check_same(&stream.context, "resource", "stream")?;
        state.unmap(Some(&stream))?;
        self.notify("mapped");
        // A loop of frames may have no other call that collects.
        state.context.tracker.collect(None);
        Ok(())
    }

    /// Returns: a view of the mapped buffer
    /// Calls: cuGraphicsResourceGetMappedPointer
    pub fn get_buffer(&self) -> Result<Buffer> {
        self.state()?.view(false, |_, _, span| Ok(Buffer::view(span)))
    }

    /// A view of one level of the mapped image. `layer` picks a layer or a cube map's face, and is 0 otherwise.
    ///
    /// @layer: the layer or the cube map's face, or 0
    /// @level: the level of detail, where 0 is the largest
    /// Returns: a view of one level of the mapped image
    /// Calls: cuGraphicsSubResourceGetMappedArray
    pub fn get_array(&self, layer: u32, level: u32) -> Result<Array> {
        self.state()?.view(true, |gl, current, span| match gl.array(current, layer, level) {
            Err(failure) if failure.code() == ErrorCode::INVALID_VALUE => {
                bail!(INVALID_VALUE, "the image has no level {level} of a layer {layer}")
            }
            array => Ok(Array::of(array?, span)),
        })
    }

    /// A view of all the levels and layers of the mapped image, which is no cube map.
    ///
    /// If it has more than one level, the driver counts all that it could have. Those that OpenGL lacks hold rubbish.
    ///
    /// Returns: a view of all the levels and layers of the mapped image, which is no cube map
    /// Calls: cuGraphicsResourceGetMappedMipmappedArray
    pub fn get_mipmapped_array(&self) -> Result<MipmappedArray> {
        self.state()?.view(true, |gl, current, span| Ok(MipmappedArray::of(gl.mipmap(current)?, span)))
    }

    /// Returns: whether it is between `map()` and `unmap()`
    pub fn is_mapped(&self) -> bool {
        self.peek(|state| state.registration.is_mapped.load(Relaxed))
    }

    /// Returns: the `graphicsRegisterFlags` that it was made with
    pub fn get_flags(&self) -> u32 {
        self.peek(|state| state.flags)
    }

    /// Returns: the raw `CUgraphicsResource`
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.registration.resource.handle())
    }
}

impl Device {
    /// The devices that this thread's OpenGL context runs on. Having none is an error, whose message says why.
    ///
    /// @which: all of them, or those of this frame or the next
    /// Returns: the devices that this thread's OpenGL context runs on
    /// Calls: cuGLGetDevices
    pub fn list_for_gl(which: GlDeviceList) -> Result<Vec<Self>> {
        driver::gl_devices(which)?.into_iter().map(|device| Self::new(device.ordinal())).collect()
    }
}
