//! A launch that has other libraries' tensors among its arguments.

use std::ops::Range;

use glib::Value;
use glib::prelude::ToValue;
use smallvec::SmallVec;

use super::argument;
use super::function::KernelState;
use super::launch::Converted;
use super::parameter::{Kind, Parameter};
use super::{Kernel, LaunchConfig};
use crate::driver::Argument;
use crate::exchange::ForeignTensor;
use crate::ffi::boxed::held_by;
use crate::runtime::{Stream, StreamState};
use crate::types::{Doing, Result};

#[inline(always)]
pub(super) fn is_foreign(value: &Value) -> bool {
    held_by::<ForeignTensor>(value).is_some()
}

/// Its addresses, if the parameter plainly takes the tensor.
#[inline(always)]
fn fit(parameter: &Parameter, tensor: &ForeignTensor, stream: &StreamState) -> Option<Range<u64>> {
    let (Kind::Pointer(pointee), Some(packed)) = (&parameter.kind, tensor.as_packed_on(stream)) else { return None };
    let fits =
        pointee.takes(packed.dtype) && pointee.is_aligned(packed.address) && !(pointee.writable && packed.read_only);
    fits.then_some(packed.address..packed.address.saturating_add(packed.size))
}

impl KernelState {
    /// Returns false, having done nothing, unless every argument is plainly right.
    #[inline(never)]
    pub(super) fn launch_foreign(&self, stream: &StreamState, config: &LaunchConfig, args: &[Value]) -> Result<bool> {
        let mut converted = SmallVec::<[Converted; 16]>::new();
        let mut tensors = SmallVec::<[(&ForeignTensor, Range<u64>); 16]>::new();
        let parameters = self.parameters_for(args)?;
        for (parameter, value) in parameters.iter().zip(args) {
            let mut borrowed = None;
            let argument = match held_by::<ForeignTensor>(value) {
                Some(tensor) => fit(parameter, tensor, stream).map(|range| {
                    let address = range.start;
                    tensors.push((tensor, range));
                    Argument::Bits([address, 0])
                }),
                None => argument::convert(parameter, value, &self.context, |memory| borrowed = Some(memory)).ok(),
            };
            let Some(argument) = argument else { return Ok(false) };
            converted.push((argument, borrowed));
        }
        let geometry = config.geometry(self.function.max_threads)?;
        tensors.iter().try_for_each(|(tensor, _)| tensor.precede(stream))?;
        self.queue_converted(stream, &geometry, parameters, &converted)?;
        stream.keep_in_bulk(tensors.iter().map(|(tensor, range)| (tensor.keeper() as _, range.clone())));
        Ok(true)
    }
}

impl Kernel {
    /// Makes a `Tensor` of each, and so has all the rules and messages of those.
    #[cold]
    #[inline(never)]
    pub(super) fn launch_imported(&self, stream: &Stream, config: &LaunchConfig, args: &[Value]) -> Result<()> {
        let name = self.get_name().unwrap_or_default();
        let import = |(index, value): (usize, &Value)| match held_by::<ForeignTensor>(value) {
            Some(tensor) => tensor
                .to_tensor(stream)
                .map(|tensor| tensor.to_value())
                .doing(format_args!("argument {} (index {index}) of {name}", index + 1)),
            None => Ok(value.clone()),
        };
        self.launch(stream, config, &args.iter().enumerate().map(import).collect::<Result<Vec<_>>>()?)
    }
}
