use std::slice;
use std::sync::Arc;

use super::handle::import_fd;
use super::{ExternalSemaphoreSignalParams, ExternalSemaphoreWaitParams};
use crate::driver::{self, SemaphoreParams, SemaphoreStep};
use crate::ffi::{Class, class};
use crate::memory::{Order, Span, queue_blocking_work};
use crate::runtime::{Blocking, Context, ContextRef, Deferred, InContext, Resource, Stream, resource};
use crate::types::{ErrorCode, ExternalSemaphoreHandleType, Result, ensure};

class! {
    /// A binary or timeline semaphore that Vulkan or another API exported, to order a stream against its work.
    ///
    /// While a wait holds a stream, loading a module waits for it too, and fails after ten seconds.
    #[extends(Resource)]
    pub struct ExternalSemaphore(SemaphoreState);
}

pub(crate) struct SemaphoreState {
    semaphore: Arc<Deferred<driver::Semaphore>>,
    kind: ExternalSemaphoreHandleType,
    span: Span,
}

impl InContext for SemaphoreState {
    fn context(&self) -> &ContextRef {
        self.span.context()
    }
}

/// `params` is empty, or has an entry for each semaphore.
fn queue(
    stream: &Stream,
    step: SemaphoreStep,
    semaphores: &[ExternalSemaphore],
    params: &[SemaphoreParams],
) -> Result<()> {
    let (stream, count) = (stream.state()?, semaphores.len());
    stream.context.driver.check_usable()?;
    ensure!([0, count].contains(&params.len()), INVALID_VALUE, "{count} semaphores came with {} params", params.len());
    let states = semaphores.iter().map(Class::state).collect::<Result<Vec<_>>>()?;
    for state in &states {
        state.context().check_same(&stream.context, "semaphore", "stream")?;
        ensure!(
            !params.is_empty() || state.kind == ExternalSemaphoreHandleType::OPAQUE_FD,
            INVALID_VALUE,
            "a timeline semaphore needs params, for its fence value"
        );
    }
    let each = states
        .iter()
        .enumerate()
        .map(|(index, state)| (&**state.semaphore, params.get(index).copied().unwrap_or_default()));
    let uses = states.iter().map(|state| state.span.destination(&stream)).collect::<Result<Vec<_>>>()?;
    stream.check_not_in_body("an external semaphore")?;
    let blocking = if matches!(step, SemaphoreStep::Wait) { Blocking::Hold } else { Blocking::No };
    let queued = queue_blocking_work(&stream, &uses, blocking, |current, it| it.queue_semaphores(current, step, each));
    queued.map_err(|failure| match failure.code() {
        ErrorCode::INVALID_VALUE if params.iter().any(|params| params.flags != 0) => {
            failure.advise("flags are for NvSciSync alone, so set them to 0")
        }
        _ => failure,
    })
}

impl ExternalSemaphore {
    /// Imports a binary semaphore as `OPAQUE_FD`, or a timeline as `TIMELINE_SEMAPHORE_FD`. The caller keeps `fd`.
    ///
    /// The driver cannot tell whether that is what the descriptor was exported as.
    ///
    /// @context: the context that the new object belongs to
    /// @handle_type: what `fd` was exported as
    /// @fd: the exported file descriptor, which the caller still has to close
    /// Calls: cuImportExternalSemaphore
    pub fn new_from_fd(context: &Context, handle_type: ExternalSemaphoreHandleType, fd: i32) -> Result<Self> {
        let (context, kind) = (context.state()?, handle_type);
        let descriptors = [ExternalSemaphoreHandleType::OPAQUE_FD, ExternalSemaphoreHandleType::TIMELINE_SEMAPHORE_FD];
        let semaphore = import_fd(&context, (kind, descriptors), (fd, "a semaphore"), |current| {
            driver::Semaphore::import(current, kind, fd)
        })?;
        let semaphore = Arc::new(context.stalling(semaphore, 0));
        Ok(resource(SemaphoreState {
            span: Span::opaque(&context, semaphore.clone(), 0).ordered_as(Order::Unordered),
            semaphore,
            kind,
        }))
    }

    /// Makes later work on `stream` wait until a binary semaphore is signalled, or a timeline reaches the fence value.
    ///
    /// The caller does not wait. A binary semaphore needs no `params`, and each of its signals ends one wait.
    ///
    /// @stream: the stream that the work is queued on
    /// @params: the value to wait for, or `NULL` for a binary semaphore
    /// Calls: cuWaitExternalSemaphoresAsync
    pub fn wait(&self, stream: &Stream, params: Option<&ExternalSemaphoreWaitParams>) -> Result<()> {
        stream.wait_semaphores(slice::from_ref(self), params.as_slice())
    }

    /// Signals a binary semaphore, or sets a timeline to the fence value, once the work that `stream` has is done.
    ///
    /// A binary semaphore needs no `params`. A timeline must only ever rise.
    ///
    /// @stream: the stream that the work is queued on
    /// @params: the value to set, or `NULL` for a binary semaphore
    /// Calls: cuSignalExternalSemaphoresAsync
    pub fn signal(&self, stream: &Stream, params: Option<&ExternalSemaphoreSignalParams>) -> Result<()> {
        stream.signal_semaphores(slice::from_ref(self), params.as_slice())
    }

    /// The type of handle that it was imported from. Once it is closed, `OPAQUE_FD`.
    ///
    /// Returns: the type of handle that it was imported from
    pub fn get_handle_type(&self) -> ExternalSemaphoreHandleType {
        self.peek(|state| Some(state.kind)).unwrap_or(ExternalSemaphoreHandleType::OPAQUE_FD)
    }

    /// Returns: the raw `CUexternalSemaphore`
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.semaphore.handle())
    }
}

impl Stream {
    /// Does `ExternalSemaphore.wait()` for several in one call. If one is refused, none is queued.
    ///
    /// `params` has an entry for each, or none if all are binary.
    ///
    /// @semaphores: the semaphores
    /// @params: an entry for each, or none if all are binary
    /// Calls: cuWaitExternalSemaphoresAsync
    pub fn wait_semaphores(
        &self,
        semaphores: &[ExternalSemaphore],
        params: &[&ExternalSemaphoreWaitParams],
    ) -> Result<()> {
        queue(self, SemaphoreStep::Wait, semaphores, &Vec::from_iter(params.iter().map(|params| params.raw)))
    }

    /// Does `ExternalSemaphore.signal()` for several in one call. If one is refused, none is queued.
    ///
    /// `params` has an entry for each, or none if all are binary.
    ///
    /// @semaphores: the semaphores
    /// @params: an entry for each, or none if all are binary
    /// Calls: cuSignalExternalSemaphoresAsync
    pub fn signal_semaphores(
        &self,
        semaphores: &[ExternalSemaphore],
        params: &[&ExternalSemaphoreSignalParams],
    ) -> Result<()> {
        queue(self, SemaphoreStep::Signal, semaphores, &Vec::from_iter(params.iter().map(|params| params.raw)))
    }
}
