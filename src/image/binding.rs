//! A texture or surface object, with the memory behind it.

use std::sync::Arc;

use crate::driver::{self, Current, ImageObject};
use crate::memory::Span;
use crate::runtime::{Holdable, Holding, Lease};
use crate::types::Result;

/// Work that uses the object counts as a use of the memory, so the memory's streams are the ones to wait for.
pub(crate) struct Binding {
    object: Arc<ImageObject>,
    pub(crate) span: Span,
    pub(crate) writes: bool,
}

impl Holdable for ImageObject {}

impl Holding for Arc<Binding> {
    fn lease(&self) -> &Lease {
        self.span.lease()
    }
}

impl Binding {
    pub(super) fn new(
        span: &Span,
        writes: bool,
        make: impl FnOnce(&Current) -> Result<ImageObject>,
    ) -> Result<Arc<Self>> {
        let lease = span.lease();
        lease.sweep();
        let current = lease.driver.enter()?;
        span.check_access(lease, writes)?;
        let object = Arc::new(current.beside_captures(|| make(&current))?);
        Ok(Arc::new(Self { object, span: span.clone(), writes }))
    }

    pub(crate) fn handle(&self) -> u64 {
        self.object.handle
    }
}

impl Drop for Binding {
    fn drop(&mut self) {
        if !driver::is_forked() {
            self.span.uses().hold(self.span.lease(), self.object.clone());
        }
    }
}
