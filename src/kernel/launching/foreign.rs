//! A launch that has other libraries' tensors among its arguments.

use std::sync::Arc;

use glib::Value;
use glib::prelude::ToValue;
use smallvec::SmallVec;

use super::argument;
use super::launch::Converted;
use crate::driver::Argument;
use crate::exchange::{ForeignTensor, Packed};
use crate::ffi::Class;
use crate::ffi::boxed::held_by;
use crate::kernel::loading::function::KernelState;
use crate::kernel::signature::parameter::{Kind, Parameter, Pointee};
use crate::kernel::{Kernel, LaunchConfig};
use crate::runtime::{Stream, StreamState};
use crate::types::{PrefixError, Result, error};

#[inline(always)]
pub(in crate::kernel) fn is_foreign(value: &Value) -> bool {
    held_by::<ForeignTensor>(value).is_some()
}

/// `None` unless the parameter plainly takes the tensor.
#[inline(always)]
fn fit(parameter: &Parameter, tensor: &ForeignTensor, stream: &StreamState) -> Option<Packed> {
    let Kind::Pointer(pointee) = &parameter.kind else { return None };
    tensor.as_packed_on(stream).filter(|packed| {
        pointee.takes(packed.dtype) && pointee.is_aligned(packed.address) && !(pointee.writable && packed.read_only)
    })
}

type Work<'a> = &'a mut dyn FnMut(&StreamState) -> Result<()>;

fn in_order_with_all(stream: &StreamState, producers: &[u64], work: Work) -> Result<()> {
    let [first, rest @ ..] = producers else { return work(stream) };
    stream.in_order_with(*first, &mut |stream| in_order_with_all(stream, rest, work))
}

impl KernelState {
    /// Returns false, having done nothing, unless every argument is plainly right.
    ///
    /// The tracker has no record of such a tensor. Its producer's stream orders our streams among themselves too.
    #[inline(never)]
    pub(in crate::kernel) fn launch_foreign(
        self: &Arc<Self>,
        stream: &StreamState,
        config: &LaunchConfig,
        args: &[Value],
    ) -> Result<bool> {
        let mut converted = SmallVec::<[Converted; 16]>::new();
        let (mut producers, mut kept) = (SmallVec::<[u64; 2]>::new(), Vec::new());
        let parameters = self.parameters_for(args)?;
        for (parameter, value) in parameters.iter().zip(args) {
            let mut borrowed = None;
            let argument = match held_by::<ForeignTensor>(value) {
                Some(tensor) => fit(parameter, tensor, stream).map(|Packed { address, producer, .. }| {
                    if !producers.contains(&producer) {
                        producers.push(producer);
                    }
                    kept.extend(tensor.keep_alive());
                    Argument::Bits([address, 0])
                }),
                None => argument::convert(parameter, value, &self.context, |memory| borrowed = Some(memory)).ok(),
            };
            let Some(argument) = argument else { return Ok(false) };
            converted.push((argument, borrowed));
        }
        let geometry = config.geometry(self.function.max_threads)?;
        let mut queue = |stream: &StreamState| {
            let outcome = self.queue_converted(stream, &geometry, parameters, &converted);
            if !kept.is_empty() {
                stream.give_back_after_work(Arc::new(std::mem::take(&mut kept)))?;
            }
            outcome
        };
        in_order_with_all(stream, &producers, &mut queue).map(|()| true)
    }
}

impl Kernel {
    /// Makes a `Tensor` of each, and so has all the rules and messages of those.
    #[cold]
    #[inline(never)]
    pub(in crate::kernel) fn launch_imported(
        &self,
        stream: &Stream,
        config: &LaunchConfig,
        args: &[Value],
    ) -> Result<()> {
        let name = self.get_name().unwrap_or_default();
        let kernel = self.state()?;
        let import = |(index, (parameter, value)): (usize, (&Parameter, &Value))| {
            let Some(tensor) = held_by::<ForeignTensor>(value) else { return Ok(value.clone()) };
            let is_written = matches!(parameter.kind, Kind::Pointer(Pointee { writable: true, .. }));
            let imported = match tensor.is_copy() && is_written {
                true => {
                    Err(error!(INVALID_VALUE, "its library handed over a copy, so the kernel's writes would be lost"))
                }
                false => tensor.to_tensor(stream).map(|tensor| tensor.to_value()),
            };
            imported.prefix_error(format_args!("argument {} (index {index}) of {name}", index + 1))
        };
        let args = kernel.parameters_for(args)?.iter().zip(args);
        self.launch(stream, config, &args.enumerate().map(import).collect::<Result<Vec<_>>>()?)
    }
}
