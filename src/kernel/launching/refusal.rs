//! Why an argument is refused, and the words for that.

use glib::Value;
use glib::prelude::*;

use super::aggregate::{Aggregate, Contents};
use super::records;
use crate::ffi::boxed::held_by;
use crate::ffi::from_c::exactly;
use crate::ffi::{Class, Given};
use crate::image::{Surface, TensorMap, Texture};
use crate::kernel::signature::parameter::{Kind, Parameter, Parts, Pointee, View};
use crate::memory::{Buffer, Denial, Tensor};
use crate::types::{Error, error};

/// It is put into words later, which keeps the launch path short.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::kernel) enum Refusal {
    WrongKind,
    OutOfRange,
    Fractional,
    Inexact,
    Closed,
    WrongElements,
    WrongFields,
    WrongShape,
    Strided,
    Denied(Denial),
    Misaligned,
}

impl Refusal {
    #[cold]
    pub(in crate::kernel) fn explain(self, parameter: &Parameter, value: &Value) -> Error {
        let given = Given::read(value);
        let object = if let Given::Object(object) = given { Some(object) } else { None };
        let tensor = object.and_then(exactly::<Tensor>);
        let reason = match (self, parameter.kind, given) {
            (Self::Closed, _, Given::Object(object)) => {
                let of_tensor = exactly::<Tensor>(object).and_then(|tensor| tensor.state().err());
                let failure = of_tensor.or_else(|| exactly::<Buffer>(object)?.state().err());
                let failure = failure.or_else(|| exactly::<Texture>(object)?.state().err());
                let failure = failure.or_else(|| exactly::<Surface>(object)?.state().err());
                let failure = failure.or_else(|| exactly::<TensorMap>(object)?.state().err());
                return failure.unwrap_or_else(|| error!(CLOSED, "the memory is closed"));
            }
            (Self::Denied(Denial::Unmapped), ..) => {
                return error!(
                    NOT_MAPPED,
                    "got {} whose memory has been unmapped; map it again, and take a new view",
                    describe(value)
                );
            }
            (Self::OutOfRange, Kind::Integer { min, max }, _) => format!(", which is not in {min} to {max}"),
            (Self::Fractional, ..) => ", which is not a whole number".into(),
            (Self::Inexact, ..) => {
                ", which is too large to be exact; pass an integer of at most 64 bits (a BigInt in JavaScript)".into()
            }
            (Self::WrongElements, Kind::Pointer(Pointee { dtypes: Some([wanted, _]), .. }), _)
            | (Self::WrongElements, Kind::View(View { element: Pointee { dtypes: Some([wanted, _]), .. }, .. }), _) => {
                format!(", not of {wanted}")
            }
            (Self::WrongFields, ..) => {
                let both = tensor.and_then(Tensor::get_record_type).zip(parameter.composite.as_ref());
                format!(
                    " with {}",
                    both.and_then(|(record, wanted)| records::check(&record, wanted).err()).unwrap_or_default()
                )
            }
            (Self::WrongShape, Kind::View(View { element_size: 0, .. }), _) => {
                "; precompiled code does not say how large this struct is, so pass a tensor of records".into()
            }
            (Self::WrongShape, Kind::View(view), _) => {
                let (shape, dtype) = tensor.map(|it| (it.get_shape(), it.get_dtype())).unzip();
                let row = dtype
                    .filter(|dtype| view.takes_rows_of(*dtype))
                    .map(|dtype| view.element_size as u64 / dtype.size());
                let row = row
                    .map(|length| format!(", and then one of {length} for the parts of an element"))
                    .unwrap_or_default();
                format!(" with the shape {:?}, and the view takes {} axes{row}", shape.unwrap_or_default(), view.rank)
            }
            (Self::Strided, Kind::View(_), _) => " whose last axis is not packed; pack() it".into(),
            (Self::Misaligned, Kind::View(View { element: Pointee { alignment, .. }, .. }), _) => {
                format!(" whose address and strides are not all aligned to {alignment} bytes")
            }
            (Self::Denied(Denial::ReadOnly), Kind::View(_), _) => {
                " that is read-only, which only a view of const may take".into()
            }
            (Self::Strided, ..) => " that is not packed; pack() it, or pass its get_buffer() and its strides".into(),
            (Self::Denied(Denial::ReadOnly), ..) => " that is read-only, which only a pointer to const may take".into(),
            (Self::Denied(Denial::OtherContext), ..) => " of another context, which this one cannot reach".into(),
            (Self::Denied(Denial::NotGranted), ..) => {
                " that this device has no access to; see set_access() of its pool or its mapping".into()
            }
            (Self::Misaligned, Kind::Pointer(Pointee { alignment, .. }), _) => {
                format!(" whose address is not aligned to {alignment} bytes")
            }
            (_, Kind::Struct, _) if parameter.name.contains("view<") && parameter.name.ends_with(['*', '&']) => {
                "; a kernel must take a view by value".into()
            }
            (_, Kind::Pointer(_) | Kind::View(_), Given::Bytes(_) | Given::Other(_)) => {
                "; upload host memory first, with Tensor.from_numpy() or Tensor.new_from_bytes(), \
                 or take another library's GPU array with Tensor.from_dlpack()"
                    .into()
            }
            (_, Kind::Pointer(_), _) => "; pass a Buffer, a Tensor or null".into(),
            (_, Kind::View(_), _) => "; pass a Tensor, which has a type and a shape, or null".into(),
            _ if parameter.may_be_tensor_map() && parameter.kind != Kind::Untyped => "; pass a TensorMap".into(),
            (_, Kind::Struct, _) if parameter.composite.is_some() && !matches!(given, Given::Bytes(_)) => {
                let parts = match parameter.composite.as_deref().map(|whole| &whole.parts) {
                    None => String::new(),
                    Some(Parts::Fields(fields)) => {
                        format!("its fields ({})", fields.iter().map(|it| &*it.name).collect::<Vec<_>>().join(", "))
                    }
                    Some(Parts::Elements(part) | Parts::Complex(part)) => {
                        format!("a list of {} values", parameter.size / part.size.max(1))
                    }
                };
                format!("; pass {parts}, or exactly {} bytes", parameter.size)
            }
            (_, Kind::Texture, _) => "; pass a Texture or null".into(),
            (_, Kind::Surface, _) => "; pass a Surface or null".into(),
            (_, Kind::Struct, Given::Other(_)) => {
                format!("; pass exactly {} bytes, such as an array's tobytes()", parameter.size)
            }
            (_, Kind::Struct, _) | (_, Kind::Named | Kind::Untyped, Given::Bytes(_)) => {
                format!("; pass exactly {} bytes", parameter.size)
            }
            (_, Kind::Named | Kind::Untyped, _) => {
                "; precompiled code does not say what this type is, so declare it with Kernel.set_signature()".into()
            }
            (_, Kind::Integer { .. } | Kind::Float(_), _) => "; pass a number".into(),
        };
        error!(INVALID_VALUE, "got {}{reason}", describe(value))
    }
}

pub(crate) fn describe(value: &Value) -> String {
    match held_by::<Aggregate>(value).map(|aggregate| &aggregate.contents) {
        Some(Contents::Named(_)) => return "named fields".into(),
        Some(Contents::Listed(values)) => return format!("a list of {} values", values.len()),
        Some(Contents::Record(..)) => return "a record".into(),
        None => {}
    }
    match Given::read(value) {
        Given::Null => "null".into(),
        Given::Whole(number) => format!("the integer {number}"),
        Given::Float(number) => format!("the float {number:?}"),
        Given::Double(number) => format!("the double {number:?}"),
        Given::Bytes(bytes) => format!("{} bytes", bytes.len()),
        Given::Object(object) => match exactly::<Tensor>(object) {
            Some(tensor) if tensor.get_record_type().is_some() => "a Tensor of records".into(),
            Some(tensor) => format!("a Tensor of {}", tensor.get_dtype()),
            None => {
                let class = object.type_().name().trim_start_matches("CudaGst");
                format!("{} {class}", if class.starts_with(['A', 'E']) { "an" } else { "a" })
            }
        },
        Given::Other(glib::Type::STRING) => "a string".into(),
        Given::Other(other) => format!("a {other}"),
    }
}
