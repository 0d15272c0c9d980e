use super::context::Context;
use super::context_ref::ContextRef;
use super::stream::{Stream, StreamState};
use crate::driver::{self, Current};
use crate::ffi::{Class, Owner, class};
use crate::sync::{Mutex, rank};
use crate::types::Result;

class! {
    /// A part of a GPU's multiprocessors. Kernels on its streams run only there, so other parts' kernels cannot crowd them.
    ///
    /// Its streams belong to the `Context` that was split, and share its memory, modules and ordering.
    pub struct GreenContext(GreenState);
}

pub(crate) struct GreenState {
    part: driver::GreenContext,
    context: ContextRef,
}

/// What was split, and at how many multiprocessors.
type Cut = (Option<driver::GreenContext>, u32);

/// The parts last as long as the process, so the same cut gives the same ones again.
#[derive(Default)]
struct Splits(Mutex<Vec<(Cut, [driver::GreenContext; 2])>, rank::Table>);

fn split(context: &ContextRef, cut: Cut) -> Result<Vec<GreenContext>> {
    let current = context.driver.enter()?;
    context.check_primary()?;
    driver::require_driver(12050, "splitting a GPU")?;
    let mut splits = context.extra::<Splits>().0.lock();
    let known = splits.iter().find(|(known, _)| *known == cut).map(|(_, parts)| *parts);
    let parts = known.map_or_else(|| driver::GreenContext::split(&current, cut.0, cut.1), Ok)?;
    splits.extend(known.is_none().then_some((cut, parts)));
    drop(splits);
    Ok(parts.map(|part| GreenContext::from_state(GreenState { part, context: context.clone() })).into())
}

impl Context {
    /// Splits the GPU into a part of at least `multiprocessors`, and the rest. The context is a primary one.
    ///
    /// The GPU rounds the number up, on sm_90 to a multiple of 8. The context's own streams still use all of it.
    ///
    /// @multiprocessors: the least that the first part has
    /// Returns: the two parts
    /// Calls: cuDeviceGetDevResource, cuDevSmResourceSplitByCount, cuDevResourceGenerateDesc, cuGreenCtxCreate
    pub fn split(&self, multiprocessors: u32) -> Result<Vec<GreenContext>> {
        split(&*self.state()?, (None, multiprocessors))
    }
}

impl GreenContext {
    /// Splits this part, as `Context.split()` does the whole GPU.
    ///
    /// @multiprocessors: the least that the first part has
    /// Returns: the two parts
    /// Calls: cuGreenCtxGetDevResource, cuDevSmResourceSplitByCount, cuDevResourceGenerateDesc, cuGreenCtxCreate
    pub fn split(&self, multiprocessors: u32) -> Result<Vec<GreenContext>> {
        let state = self.state()?;
        split(&state.context, (Some(state.part), multiprocessors))
    }

    /// Returns: how many multiprocessors it has
    pub fn get_multiprocessor_count(&self) -> u32 {
        self.peek(|state| state.part.multiprocessors)
    }

    /// Returns: the raw `CUgreenCtx`
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.part.handle())
    }
}

impl Stream {
    /// A stream whose kernels run on one part of the GPU. It does not synchronize with the legacy default stream.
    ///
    /// @part: the multiprocessors that it may use
    /// @priority: 0 for the default; a lower number is more urgent
    /// Calls: cuGreenCtxStreamCreate
    pub fn new_green(part: &GreenContext, priority: i32) -> Result<Self> {
        let GreenState { part, context } = &*part.state()?;
        let open =
            |current: &Current| current.check_priority(priority).and_then(|()| part.new_stream(current, priority));
        StreamState::new(context, Owner::default(), open).map(StreamState::into_object)
    }
}
