//! Lays any argument out as bytes: views, structs by their fields, and other libraries' tensors among them.
//!
//! The usual launch, of numbers and our own pointers, does without this.

use std::ops::Range;

use glib::Value;
use smallvec::SmallVec;

use super::aggregate::{Aggregate, Contents};
use super::argument::{self, Memory};
use super::records;
use super::refusal::Refusal;
use super::views::Elements;
use crate::driver::Argument;
use crate::exchange::ForeignTensor;
use crate::ffi::boxed::held_by;
use crate::ffi::from_c::exactly;
use crate::ffi::{Class, Given};
use crate::image::TensorMap;
use crate::kernel::loading::function::KernelState;
use crate::kernel::signature::parameter::{Composite, Field, Kind, Parameter, Parts, View};
use crate::memory::Tensor;
use crate::runtime::{Access, KeepAlive, StreamState};
use crate::types::{PrefixError, Result, bail, ensure, error};

/// Memory that an argument leads to.
pub(super) struct Used<'a> {
    pub(super) memory: Memory<'a>,
    pub(super) writes: bool,
    pub(super) value: &'a Value,
}

impl Used<'_> {
    #[inline]
    pub(super) fn access(&self) -> Access<'_> {
        match &self.memory {
            Memory::Tensor(tensor) => {
                tensor.span.access_to(tensor.layout.addresses_in(tensor.span.region), self.writes)
            }
            memory => memory.span().access(self.writes),
        }
    }
}

pub(super) struct Packer<'a> {
    kernel: &'a KernelState,
    /// Other libraries' tensors are taken only where there is a stream to order behind theirs.
    stream: Option<&'a StreamState>,
    pub(super) bytes: SmallVec<[u8; 512]>,
    pub(super) used: SmallVec<[Used<'a>; 8]>,
    /// The streams of those tensors' libraries, and what must be kept of them.
    pub(super) producers: SmallVec<[u64; 2]>,
    pub(super) kept: Vec<KeepAlive>,
    /// Whether one of them is not plainly right. It has been left out.
    pub(super) must_import: bool,
    /// Whether one of them is in memory that is shared with another process.
    pub(super) is_shared: bool,
    argument: u32,
}

impl<'a> Packer<'a> {
    #[inline(always)]
    pub(super) fn new(kernel: &'a KernelState, stream: Option<&'a StreamState>) -> Self {
        let (bytes, used, producers) = (SmallVec::new(), SmallVec::new(), SmallVec::new());
        Self {
            kernel,
            stream,
            bytes,
            used,
            producers,
            kept: Vec::new(),
            must_import: false,
            is_shared: false,
            argument: 0,
        }
    }

    /// Puts the argument at `index` behind the bytes that there are.
    #[inline]
    pub(super) fn push(&mut self, index: usize, parameter: &Parameter, value: &'a Value) -> Result<()> {
        let start = self.bytes.len();
        self.bytes.resize(start + parameter.size, 0);
        self.argument = index as u32;
        self.put(parameter, value, start).map_err(|failure| self.kernel.blame(index, parameter, failure))
    }

    #[inline]
    fn put(&mut self, parameter: &Parameter, value: &'a Value, at: usize) -> Result<()> {
        let refuse = |refusal: Refusal| refusal.explain(parameter, value);
        if let Some(stream) = self.stream
            && let Some(tensor) = held_by::<ForeignTensor>(value)
        {
            self.must_import |= !self.put_foreign(parameter, tensor, stream, at)?;
            return Ok(());
        }
        match (&parameter.kind, parameter.composite.as_deref()) {
            (Kind::View(view), composite) => {
                let reporter = self.kernel.reporter()?;
                return self.put_view(view, composite, value, at, reporter).map_err(refuse);
            }
            (Kind::Struct | Kind::Named | Kind::Untyped, _)
                if parameter.may_be_tensor_map() && matches!(Given::read(value), Given::Object(_)) =>
            {
                return self.put_tensor_map(value, at).map_err(refuse);
            }
            (Kind::Struct | Kind::Named | Kind::Untyped, composite) => match (held_by::<Aggregate>(value), composite) {
                (Some(aggregate), _) => return self.put_aggregate(parameter, aggregate, value, at),
                (None, Some(Composite { parts: Parts::Complex(part), .. }))
                    if !matches!(Given::read(value), Given::Bytes(_)) =>
                {
                    return self.put(part, value, at);
                }
                _ => {}
            },
            _ => {}
        }
        let keep = |memory: Memory<'a>| self.used.push(Used { writes: memory.is_written(parameter), memory, value });
        let place = &mut self.bytes[at..at + parameter.size];
        match argument::convert(parameter, value, &self.kernel.context, keep).map_err(refuse)? {
            Argument::Bits([low, high]) => {
                place.copy_from_slice(&(u128::from(high) << 64 | u128::from(low)).to_le_bytes()[..parameter.size]);
            }
            Argument::Bytes(bytes) => place.copy_from_slice(bytes),
        }
        Ok(())
    }

    #[inline]
    fn put_view(
        &mut self,
        view: &View,
        composite: Option<&Composite>,
        value: &'a Value,
        at: usize,
        reporter: super::bounds::Reporter,
    ) -> std::result::Result<(), Refusal> {
        let tensor = match Given::read(value) {
            Given::Null => {
                view.write(&mut self.bytes[at..], None, reporter, self.argument);
                return Ok(());
            }
            Given::Object(object) => exactly::<Tensor>(object).ok_or(Refusal::WrongKind)?,
            _ => return Err(Refusal::WrongKind),
        };
        let tensor = tensor.slot().borrow().ok_or(Refusal::Closed)?;
        let (layout, writes) = (&tensor.layout, view.element.writable);
        let are_records = argument::check_records(&tensor, composite)?;
        let elements = Elements {
            address: tensor.address(),
            dtype: layout.dtype,
            shape: &layout.shape,
            strides: &layout.strides,
            are_records,
        };
        view.check(&elements)?;
        tensor.span.admits(&self.kernel.context, writes).map_err(Refusal::Denied)?;
        view.write(&mut self.bytes[at..], Some(&elements), reporter, self.argument);
        self.used.push(Used { memory: Memory::Tensor(tensor), writes, value });
        Ok(())
    }

    #[inline(never)]
    fn put_tensor_map(&mut self, value: &'a Value, at: usize) -> std::result::Result<(), Refusal> {
        let Given::Object(object) = Given::read(value) else { return Err(Refusal::WrongKind) };
        let map = exactly::<TensorMap>(object).ok_or(Refusal::WrongKind)?.slot().borrow().ok_or(Refusal::Closed)?;
        map.span.admits(&self.kernel.context, map.writes).map_err(Refusal::Denied)?;
        self.bytes[at..at + map.descriptor.len()].copy_from_slice(&map.descriptor);
        self.used.push(Used { writes: map.writes, memory: Memory::Tiles(map), value });
        Ok(())
    }

    /// Returns whether the parameter plainly takes the tensor.
    #[inline]
    fn put_foreign(
        &mut self,
        parameter: &Parameter,
        tensor: &ForeignTensor,
        stream: &StreamState,
        at: usize,
    ) -> Result<bool> {
        let Some(found) = tensor.as_plain_on(stream).filter(|it| !(it.read_only && parameter.is_writable())) else {
            return Ok(false);
        };
        match &parameter.kind {
            Kind::Pointer(pointee)
                if found.is_packed && pointee.takes(found.dtype) && pointee.is_aligned(found.address) =>
            {
                self.bytes[at..at + 8].copy_from_slice(&found.address.to_le_bytes());
            }
            Kind::View(view) => {
                let (shape, strides) = tensor.axes(found.dtype);
                let elements = Elements {
                    address: found.address,
                    dtype: found.dtype,
                    shape: &shape,
                    strides: &strides,
                    are_records: false,
                };
                if view.check(&elements).is_err() {
                    return Ok(false);
                }
                view.write(&mut self.bytes[at..], Some(&elements), self.kernel.reporter()?, self.argument);
            }
            _ => return Ok(false),
        }
        if !self.producers.contains(&found.producer) {
            self.producers.push(found.producer);
        }
        self.is_shared |= tensor.is_shared_with_process(&stream.context);
        self.kept.extend(tensor.keep_alive());
        Ok(true)
    }

    #[inline(never)]
    fn put_aggregate(
        &mut self,
        parameter: &Parameter,
        aggregate: &'a Aggregate,
        value: &Value,
        at: usize,
    ) -> Result<()> {
        let whole = parameter.composite.as_deref();
        match (&aggregate.contents, whole.map(|whole| &whole.parts)) {
            (Contents::Record(record, bytes), _) => {
                let check = |whole| {
                    records::check(record, whole).map_err(|why| error!(INVALID_VALUE, "got a record with {why}"))
                };
                whole.map_or(Ok(()), check)?;
                let (given, wanted) = (bytes.len(), parameter.size);
                ensure!(given == wanted, INVALID_VALUE, "got a record of {given} bytes; pass exactly {wanted} bytes");
                self.bytes[at..at + wanted].copy_from_slice(bytes);
                Ok(())
            }
            (Contents::Listed(values), Some(Parts::Elements(part) | Parts::Complex(part))) => {
                let (given, wanted) = (values.len(), parameter.size / part.size.max(1));
                ensure!(given == wanted, INVALID_VALUE, "got a list of {given} values, not of {wanted}");
                values.iter().enumerate().try_for_each(|(index, value)| {
                    let outcome = self.put(part, value, at + index * part.size);
                    outcome.prefix_error(format_args!("element {index} is {}", part.name))
                })
            }
            (Contents::Listed(values), Some(Parts::Fields(fields))) => {
                let given = values.len();
                ensure!(
                    given == fields.len(),
                    INVALID_VALUE,
                    "got a list of {given} values for the fields {}",
                    names(fields)
                );
                self.put_fields(fields, |index, _| values.get(index), at)
            }
            (Contents::Named(values), Some(Parts::Fields(fields))) => {
                if fields.iter().filter(|field| values.contains_key(&field.name)).count() < values.len()
                    && let Some(unknown) = values.keys().find(|name| fields.iter().all(|field| field.name != **name))
                {
                    bail!(INVALID_VALUE, "it has no field {unknown:?}, only {}", names(fields));
                }
                self.put_fields(fields, |_, field| values.get(&field.name), at)
            }
            _ => Err(Refusal::WrongKind.explain(parameter, value)),
        }
    }

    /// Each field needs a value, but of a union only one.
    fn put_fields(
        &mut self,
        fields: &[Field],
        given: impl Fn(usize, &Field) -> Option<&'a Value>,
        at: usize,
    ) -> Result<()> {
        let overlap = |a: &Range<usize>, b: &Range<usize>| a.start < b.end && b.start < a.end;
        for (index, field) in fields.iter().enumerate() {
            let Field { name, bits, parameter, is_alternative } = field;
            let mut others = fields.iter().enumerate().take_while(|_| *is_alternative);
            let rival =
                others.find(|(at, other)| *at != index && overlap(bits, &other.bits) && given(*at, other).is_some());
            let value = match (given(index, field), rival) {
                (Some(value), None) => value,
                (None, Some(_)) => continue,
                (None, None) => bail!(INVALID_VALUE, "its field {name} got no value; the fields are {}", names(fields)),
                (Some(_), Some((_, rival))) => {
                    bail!(INVALID_VALUE, "{name} and {} are in one union; give only one", rival.name)
                }
            };
            let outcome = match field.is_bit_field() {
                true => self.put_bits(parameter, value, 8 * at + bits.start..8 * at + bits.end),
                false => self.put(parameter, value, at + bits.start / 8),
            };
            outcome.prefix_error(format_args!("its field {name} is {}", parameter.name))?;
        }
        Ok(())
    }

    fn put_bits(&mut self, parameter: &Parameter, value: &Value, bits: Range<usize>) -> Result<()> {
        let converted = argument::convert(parameter, value, &self.kernel.context, |_| ());
        let Argument::Bits([number, _]) = converted.map_err(|refusal| refusal.explain(parameter, value))? else {
            return Err(Refusal::WrongKind.explain(parameter, value));
        };
        for (shift, bit) in bits.take(64).enumerate() {
            self.bytes[bit / 8] |= ((number >> shift & 1) as u8) << (bit % 8);
        }
        Ok(())
    }
}

fn names(fields: &[Field]) -> String {
    fields.iter().map(|field| &*field.name).collect::<Vec<_>>().join(", ")
}
