//! A texture or surface object, with the memory behind it.

use std::sync::Arc;

use crate::driver::{self, Current, ImageObject};
use crate::memory::Span;
use crate::runtime::{ContextRef, InContext, Release};
use crate::types::Result;

/// Work that uses the object counts as a use of the memory, so the memory's streams are the ones to wait for.
pub(crate) struct Binding {
    object: Arc<ImageObject>,
    pub(crate) span: Span,
    pub(crate) writes: bool,
}

impl InContext for Arc<Binding> {
    fn context(&self) -> &ContextRef {
        self.span.context()
    }
}

impl Binding {
    pub(super) fn new(
        span: &Span,
        writes: bool,
        make: impl FnOnce(&Current) -> Result<ImageObject>,
    ) -> Result<Arc<Self>> {
        let context = span.context();
        context.tracker.collect(None);
        let current = context.driver.enter()?;
        span.check_access(context, writes)?;
        let object = Arc::new(make(&current)?);
        Ok(Arc::new(Self { object, span: span.clone(), writes }))
    }

    pub(crate) fn handle(&self) -> u64 {
        self.object.handle
    }
}

impl Drop for Binding {
    fn drop(&mut self) {
        if !driver::is_forked() {
            self.span.context().tracker.release(Release::new(self.object.clone(), self.span.usage().release_points()));
        }
    }
}
