//! A launch that has views, structs or other libraries' tensors among its arguments.

use std::sync::Arc;

use glib::Value;
use glib::prelude::ToValue;
use smallvec::SmallVec;

use super::aggregate::Aggregate;
use super::packing::Packer;
use crate::driver::Argument;
use crate::exchange::ForeignTensor;
use crate::ffi::Class;
use crate::ffi::boxed::held_by;
use crate::kernel::loading::function::KernelState;
use crate::kernel::signature::parameter::{Kind, Parameter};
use crate::kernel::{Kernel, LaunchConfig};
use crate::runtime::{Mode, Partner, Stream, StreamState, Usage};
use crate::types::{PrefixError, Result, ensure};

type Work<'a> = &'a mut dyn FnMut(&StreamState) -> Result<()>;

pub(crate) fn in_order_with_all(stream: &StreamState, producers: &[u64], work: Work) -> Result<()> {
    let [first, rest @ ..] = producers else { return work(stream) };
    stream.in_order_with(*first, &mut |stream| in_order_with_all(stream, rest, work))
}

/// Stands for the tensors that the tracker has no record of, and makes the launch one on shared memory.
#[cold]
fn shared_record() -> Box<Usage> {
    let usage = Box::<Usage>::default();
    usage.add_partner(Partner::Process, true);
    usage
}

impl KernelState {
    /// Returns false, having done nothing, unless each tensor of another library is plainly right.
    ///
    /// The tracker has no record of such a tensor. Its producer's stream orders our streams among themselves too.
    #[inline(never)]
    pub(super) fn launch_packed(
        self: &Arc<Self>,
        stream: &StreamState,
        config: &LaunchConfig,
        args: &[Value],
    ) -> Result<bool> {
        let (parameters, mut packer) = (self.parameters_for(args)?, Packer::new(self, Some(stream)));
        for (index, (parameter, value)) in parameters.iter().zip(args).enumerate() {
            packer.push(index, parameter, value)?;
        }
        if packer.must_import {
            return Ok(false);
        }
        let shared = packer.is_shared.then(shared_record);
        let Packer { bytes, used, producers, kept, .. } = &mut packer;
        let (geometry, mut rest) = (self.geometry(config)?, &bytes[..]);
        let mut arguments = SmallVec::<[Argument<&[u8]>; 16]>::new();
        for parameter in parameters {
            arguments.push(Argument::Bytes(rest.split_off(..parameter.size).unwrap_or_default()));
        }
        let mut queue = |stream: &StreamState| {
            let outcome = self.queue(
                stream,
                &geometry,
                arguments.iter(),
                (|| used.iter().map(|it| it.access()), shared.as_ref().map(|usage| usage.whole(Mode::Read))),
                |submission| {
                    submission
                        .capture()
                        .map_or(Ok(()), |capture| self.keep_in(capture, used.iter().map(|it| &it.memory)))
                },
            );
            if !kept.is_empty() {
                stream.give_back_after_work(Arc::new(std::mem::take(kept)))?;
            }
            outcome
        };
        in_order_with_all(stream, producers, &mut queue).map(|()| true)
    }
}

impl Kernel {
    /// Makes a `Tensor` of each of another library's, which then has all the rules and messages of those.
    #[cold]
    pub(super) fn import_all(&self, stream: &Stream, args: &[Value]) -> Result<Vec<Value>> {
        let kernel = self.state()?;
        let import = |value: &Value, is_written: bool| {
            let Some(tensor) = held_by::<ForeignTensor>(value) else { return Ok(value.clone()) };
            ensure!(
                !(tensor.is_copy() && is_written),
                INVALID_VALUE,
                "its library handed over a copy, so the kernel's writes would be lost"
            );
            let imported = tensor.to_tensor(stream)?;
            Ok(if tensor.is_copy() { imported.view_read_only()? } else { imported }.to_value())
        };
        let each = |(index, (parameter, value)): (usize, (&Parameter, &Value))| {
            let imported = match held_by::<Aggregate>(value) {
                Some(aggregate) => aggregate.map(&mut |value| import(value, false)),
                None => {
                    import(value, matches!(parameter.kind, Kind::Pointer(_) | Kind::View(_)) && parameter.is_writable())
                }
            };
            imported.prefix_error(format_args!("argument {} (index {index}) of {}", index + 1, kernel.function.name))
        };
        kernel.parameters_for(args)?.iter().zip(args).enumerate().map(each).collect()
    }
}
