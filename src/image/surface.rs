use std::sync::Arc;

use super::{Array, Binding};
use crate::driver::ImageObject;
use crate::ffi::{Class, class};
use crate::runtime::{Resource, resource};
use crate::types::{ArrayFlags, Result, ensure};

class! {
    /// An array as a kernel reads and writes it, through a `cudaSurfaceObject_t` parameter. It keeps the array.
    #[extends(Resource)]
    pub struct Surface(Arc<Binding>);
}

impl Surface {
    /// The array must have `SURFACE_LOAD_STORE` among its flags.
    ///
    /// @array: the image to read and write
    /// Calls: cuSurfObjectCreate
    pub fn new(array: &Array) -> Result<Self> {
        let state = array.state()?;
        let array = state.whole()?;
        ensure!(
            array.shape.has(ArrayFlags::SURFACE_LOAD_STORE),
            INVALID_VALUE,
            "the array was made or registered without SURFACE_LOAD_STORE"
        );
        Ok(resource(Binding::new(&state.span, true, |current| ImageObject::surface(current, array))?))
    }

    /// The raw `CUsurfObject`. Nothing keeps the surface for a kernel that gets this within a struct.
    ///
    /// Returns: the raw `CUsurfObject`
    pub fn get_handle(&self) -> u64 {
        self.peek(|binding| binding.handle())
    }
}
