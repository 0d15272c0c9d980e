//! Green contexts, which are parts of a GPU's multiprocessors.

use std::ptr::null_mut;

use cudarc::driver::sys::CUdevResourceType::CU_DEV_RESOURCE_TYPE_SM;
use cudarc::driver::sys::{CUdevResource, CUgreenCtx, CUgreenCtxCreate_flags};

use super::{Current, Event, Stream};
use crate::types::{Result, StreamFlags, ensure};

/// It is never destroyed, since other libraries' graphs and streams may refer to it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct GreenContext {
    handle: usize,
    pub(crate) multiprocessors: u32,
}

fn multiprocessors(resource: &CUdevResource) -> u32 {
    // SAFETY: each resource here is of multiprocessors, or is all zeros.
    unsafe { resource.__bindgen_anon_1.sm.smCount }
}

impl GreenContext {
    fn new(current: &Current, mut resource: CUdevResource) -> Result<Self> {
        let (cuda, device, multiprocessors) = (current.cuda, current.context.device.0, multiprocessors(&resource));
        let (mut description, mut handle) = (null_mut(), null_mut());
        let flags = CUgreenCtxCreate_flags::CU_GREEN_CTX_DEFAULT_STREAM as u32;
        // SAFETY: the resource is the driver's own, and each call writes one handle.
        unsafe {
            current.check(cuda.cuDevResourceGenerateDesc(&mut description, &mut resource, 1))?;
            current.check(cuda.cuGreenCtxCreate(&mut handle, description, device, flags))?;
        }
        Ok(Self { handle: handle as usize, multiprocessors })
    }

    /// One part of at least `least` multiprocessors, and the rest. Without `whole`, they are the device's.
    pub(crate) fn split(current: &Current, whole: Option<Self>, least: u32) -> Result<[Self; 2]> {
        // SAFETY: it is all numbers, and the resource type 0 exists.
        let [mut all, mut part, mut rest]: [CUdevResource; 3] = unsafe { std::mem::zeroed() };
        let (cuda, mut count) = (current.cuda, 1);
        // SAFETY: the green context is alive, and either call writes one resource.
        current.check(unsafe {
            match whole {
                Some(whole) => cuda.cuGreenCtxGetDevResource(whole.raw(), &mut all, CU_DEV_RESOURCE_TYPE_SM),
                None => cuda.cuDeviceGetDevResource(current.context.device.0, &mut all, CU_DEV_RESOURCE_TYPE_SM),
            }
        })?;
        let total = multiprocessors(&all);
        ensure!(
            (1..total).contains(&least),
            INVALID_VALUE,
            "a part of {total} multiprocessors has 1 to {} of them, not {least}",
            total - 1
        );
        // SAFETY: there is room for `count` parts and the rest.
        current.check(unsafe { cuda.cuDevSmResourceSplitByCount(&mut part, &mut count, &all, &mut rest, 0, least) })?;
        ensure!(
            count == 1 && multiprocessors(&rest) > 0,
            INVALID_VALUE,
            "this GPU rounds {least} multiprocessors up, and then none of the {total} is left; ask for fewer"
        );
        let first = Self::new(current, part)?;
        // SAFETY: nothing has used it.
        let second = Self::new(current, rest).inspect_err(|_| _ = unsafe { cuda.cuGreenCtxDestroy(first.raw()) })?;
        Ok([first, second])
    }

    fn raw(self) -> CUgreenCtx {
        self.handle as CUgreenCtx
    }

    pub(crate) fn handle(self) -> u64 {
        self.handle as u64
    }

    pub(crate) fn new_stream(self, current: &Current, priority: i32) -> Result<Stream> {
        let flags = StreamFlags::NON_BLOCKING.0 as u32;
        // SAFETY: the green context is alive, and the call writes one handle.
        let stream = Stream::create(current, |stream| unsafe {
            current.cuda.cuGreenCtxStreamCreate(stream, self.raw(), flags, priority)
        })?;
        // Making it can block behind a full stream, which may be waiting for the very signal that needs it.
        stream.relay(current)?;
        Ok(stream)
    }
}

/// An ordinary stream, for the work that the driver refuses on a green one.
pub(super) struct Relay {
    stream: Stream,
    event: Event,
}

impl Stream {
    fn relay(&self, current: &Current) -> Result<&Relay> {
        if let Some(relay) = self.relay.get() {
            return Ok(relay);
        }
        let new = Relay { stream: Self::non_blocking(current)?, event: Event::untimed(current)? };
        Ok(self.relay.get_or_init(|| Box::new(new)))
    }

    /// Has `queue` put its work on an ordinary stream, in this one's order. Calls on one stream must take turns.
    pub(super) fn outside_green(&self, current: &Current, queue: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        if !self.is_green(current)? {
            return queue(self);
        }
        let relay = self.relay(current)?;
        let pass =
            |from, to: &Self| relay.event.record(current, from).and_then(|()| to.wait_event(current, &relay.event));
        pass(self, &relay.stream)?;
        // Even after a refusal, since a capture cannot end while the relay is forked from it.
        queue(&relay.stream).and(pass(&relay.stream, self))
    }
}
