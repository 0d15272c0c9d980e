//! Converts one argument to the type that the kernel declares.

use std::sync::Arc;

use float8::{F8E4M3, F8E5M2};
use glib::Value;
use half::{bf16, f16};

use super::records;
use super::refusal::Refusal;
use crate::driver::Argument;
use crate::ffi::from_c::exactly;
use crate::ffi::{Borrowed, Class, Given};
use crate::image::{Binding, Surface, TensorMapState, Texture};
use crate::kernel::signature::parameter::{Composite, Kind, Parameter, Pointee};
use crate::memory::{Buffer, BufferState, Denial, Span, Tensor, TensorState};
use crate::runtime::{Access, ContextRef, InContext};
use crate::types::DataType;

/// Memory that is borrowed for the length of a launch, so that closing it meanwhile is safe.
pub(in crate::kernel) enum Memory<'a> {
    Buffer(Borrowed<'a, BufferState>),
    Tensor(Borrowed<'a, TensorState>),
    Image(Arc<Binding>),
    Tiles(Borrowed<'a, TensorMapState>),
}

impl Memory<'_> {
    #[inline(always)]
    pub(super) fn span(&self) -> &Span {
        match self {
            Self::Buffer(buffer) => &buffer.span,
            Self::Tensor(tensor) => &tensor.span,
            Self::Image(binding) => &binding.span,
            Self::Tiles(map) => &map.span,
        }
    }

    /// Whether a kernel may write to it through `parameter`.
    #[inline(always)]
    pub(in crate::kernel) fn is_written(&self, parameter: &Parameter) -> bool {
        match self {
            Self::Image(binding) => binding.writes,
            Self::Tiles(map) => map.writes,
            _ => parameter.is_writable(),
        }
    }

    /// What a kernel may touch. A tensor is packed here.
    #[inline(always)]
    pub(in crate::kernel) fn access(&self, parameter: &Parameter) -> Access<'_> {
        let addresses = match self {
            Self::Tensor(tensor) => tensor.address()..tensor.address() + tensor.layout.size,
            _ => self.span().region.addresses(),
        };
        self.span().access_to(addresses, self.is_written(parameter))
    }

    /// The same bytes, to be kept.
    pub(in crate::kernel) fn used_span(&self) -> crate::types::Result<Span> {
        if let Self::Tensor(tensor) = self { tensor.used_span() } else { Ok(self.span().clone()) }
    }
}

const ANY_POINTER: Pointee = Pointee { dtypes: None, alignment: 1, writable: true };

/// Memory that the argument points to is handed to `keep`.
#[inline(always)]
pub(in crate::kernel) fn convert<'a>(
    parameter: &Parameter,
    value: &'a Value,
    user: &ContextRef,
    keep: impl FnOnce(Memory<'a>),
) -> Result<Argument<&'a [u8]>, Refusal> {
    let bits = |bits: u128| Ok(Argument::Bits([bits as u64, (bits >> 64) as u64]));
    // Each arm reads the value for itself, so that the compiler keeps only the types that matter to it.
    let pointee = match &parameter.kind {
        Kind::Pointer(pointee) => pointee,
        Kind::Integer { min, max } => {
            let number = match whole_number(Given::read(value)) {
                Err(Refusal::WrongKind) if parameter.may_be_image() => return image(parameter, value, user, keep),
                number => number?,
            };
            return if (min..=max).contains(&&number) { bits(number as u128) } else { Err(Refusal::OutOfRange) };
        }
        Kind::Float(dtype) => {
            return match Given::read(value) {
                Given::Double(number) => bits(float_bits(number, *dtype)),
                Given::Float(number) => bits(float_bits(number.into(), *dtype)),
                Given::Whole(number) => bits(whole_as_float(number, *dtype)),
                _ => Err(Refusal::WrongKind),
            };
        }
        Kind::View(_) => return Err(Refusal::WrongKind),
        Kind::Texture | Kind::Surface => return image(parameter, value, user, keep),
        kind => match Given::read(value) {
            Given::Bytes(bytes) if bytes.len() == parameter.size => return Ok(Argument::Bytes(bytes)),
            Given::Object(object) if *kind == Kind::Untyped && parameter.size == 8 && is_image(object) => {
                return image(parameter, value, user, keep);
            }
            _ if *kind == Kind::Untyped && parameter.size == 8 => &ANY_POINTER,
            _ => return Err(Refusal::WrongKind),
        },
    };
    match Given::read(value) {
        Given::Object(object) => bits(address_of(object, parameter, pointee, user, keep)?.into()),
        Given::Null => bits(0),
        _ => Err(Refusal::WrongKind),
    }
}

fn is_image(object: &glib::Object) -> bool {
    exactly::<Texture>(object).is_some() || exactly::<Surface>(object).is_some()
}

#[inline(always)]
fn image<'a>(
    parameter: &Parameter,
    value: &'a Value,
    user: &ContextRef,
    keep: impl FnOnce(Memory<'a>),
) -> Result<Argument<&'a [u8]>, Refusal> {
    let binding = find_binding(&parameter.kind, value, user)?;
    let handle = binding.as_ref().map_or(0, |binding| binding.handle());
    if let Some(binding) = binding {
        keep(Memory::Image(binding));
    }
    Ok(Argument::Bits([handle, 0]))
}

/// `None` for null. Unless `kind` says which it wants, both a texture and a surface will do.
#[inline(never)]
fn find_binding(kind: &Kind, value: &Value, user: &ContextRef) -> Result<Option<Arc<Binding>>, Refusal> {
    let binding = match Given::read(value) {
        Given::Null if matches!(kind, Kind::Texture | Kind::Surface) => return Ok(None),
        Given::Object(object) => match (exactly::<Texture>(object), exactly::<Surface>(object)) {
            (Some(texture), _) if *kind != Kind::Surface => texture.slot().borrow().map(|state| state.binding.clone()),
            (_, Some(surface)) if *kind != Kind::Texture => surface.slot().borrow().map(|binding| binding.clone()),
            _ => return Err(Refusal::WrongKind),
        },
        _ => return Err(Refusal::WrongKind),
    };
    let binding = binding.ok_or(Refusal::Closed)?;
    // Its handle means nothing in another context, even one that can reach the memory.
    if !user.is(binding.span.context()) {
        return Err(Refusal::Denied(Denial::OtherContext));
    }
    binding.span.admits(user, binding.writes).map_err(Refusal::Denied)?;
    Ok(Some(binding))
}

#[inline(always)]
fn address_of<'a>(
    object: &'a glib::Object,
    parameter: &Parameter,
    pointee: &Pointee,
    user: &ContextRef,
    keep: impl FnOnce(Memory<'a>),
) -> Result<u64, Refusal> {
    let require = |condition: bool, otherwise| if condition { Ok(()) } else { Err(otherwise) };
    let (address, memory) = if let Some(tensor) = exactly::<Tensor>(object) {
        let tensor = tensor.slot().borrow().ok_or(Refusal::Closed)?;
        let are_records = tensor.record_type.is_some() && check_records(&tensor, parameter.composite.as_deref())?;
        require(are_records || pointee.takes(tensor.layout.dtype), Refusal::WrongElements)?;
        require(tensor.layout.packed, Refusal::Strided)?;
        (tensor.address(), Memory::Tensor(tensor))
    } else {
        let buffer = exactly::<Buffer>(object).ok_or(Refusal::WrongKind)?.slot().borrow().ok_or(Refusal::Closed)?;
        (buffer.span.region.address(), Memory::Buffer(buffer))
    };
    memory.span().admits(user, pointee.writable).map_err(Refusal::Denied)?;
    require(pointee.is_aligned(address), Refusal::Misaligned)?;
    keep(memory);
    Ok(address)
}

/// Returns whether it has records, and they have been compared with a struct.
#[inline(never)]
pub(super) fn check_records(tensor: &TensorState, wanted: Option<&Composite>) -> Result<bool, Refusal> {
    let Some((record, wanted)) = tensor.record_type.as_ref().zip(wanted) else { return Ok(false) };
    records::check(record, wanted).map(|()| true).map_err(|_| Refusal::WrongFields)
}

#[inline(always)]
fn whole_number(given: Given) -> Result<i128, Refusal> {
    let (number, digits) = match given {
        Given::Whole(number) => return Ok(number),
        Given::Float(number) => (number.into(), f32::MANTISSA_DIGITS),
        Given::Double(number) => (number, f64::MANTISSA_DIGITS),
        _ => return Err(Refusal::WrongKind),
    };
    if number.abs() >= (1u64 << digits) as f64 {
        Err(Refusal::Inexact)
    } else if number as i64 as f64 != number {
        Err(Refusal::Fractional)
    } else {
        Ok((number as i64).into())
    }
}

#[inline]
pub(crate) fn whole_as_float(number: i128, dtype: DataType) -> u128 {
    match i32::try_from(number) {
        Ok(small) => float_bits(small.into(), dtype),
        Err(_) if dtype == DataType::FLOAT64 => float_bits(number as f64, dtype),
        Err(_) => {
            // Cut to what a double holds, with a last bit that tells the one real rounding if any were lost.
            let (magnitude, shift) =
                (number.unsigned_abs(), 75u32.saturating_sub(number.unsigned_abs().leading_zeros()));
            let kept = (magnitude >> shift | u128::from(magnitude.trailing_zeros() < shift)) << shift;
            float_bits(kept as f64 * number.signum() as f64, dtype)
        }
    }
}

#[inline(always)]
pub(crate) fn float_bits(number: f64, dtype: DataType) -> u128 {
    match dtype {
        DataType::FLOAT32 => (number as f32).to_bits().into(),
        DataType::FLOAT64 => number.to_bits().into(),
        _ => narrow_float_bits(number, dtype).into(),
    }
}

/// The 8-bit types stop at their largest number, as CUDA's own conversions do.
#[inline(never)]
fn narrow_float_bits(number: f64, dtype: DataType) -> u16 {
    match dtype {
        DataType::FLOAT16 => f16::from_f32(round_to_odd(number)).to_bits(),
        DataType::BFLOAT16 => bf16::from_f32(round_to_odd(number)).to_bits(),
        DataType::FLOAT8_E4M3FN => F8E4M3::from_f64(number).to_bits().into(),
        DataType::FLOAT8_E5M2 => F8E5M2::from_f64(number).to_bits().into(),
        _ if number.is_nan() => 0xff,
        // The power of two that is nearest to its magnitude.
        _ => ((number.abs() / 1.5).log2().floor() + 128.0).clamp(0.0, 254.0) as u16,
    }
}

/// Narrows so that narrowing again gives what one rounding would have.
fn round_to_odd(number: f64) -> f32 {
    let nearest = number as f32;
    if f64::from(nearest) == number || !nearest.is_finite() {
        return nearest;
    }
    let truncated = nearest.to_bits() - u32::from(f64::from(nearest).abs() > number.abs());
    f32::from_bits(truncated | 1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    fn near_powers_of_two() -> impl Strategy<Value = i128> {
        (0..64u32, -2..3i128, any::<bool>())
            .prop_map(|(power, step, negative)| (if negative { -1 } else { 1 } << power) + step)
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_double_is_whole_only_if_it_is_exact(number in prop_oneof![any::<f64>(), near_powers_of_two().prop_map(|n| n as f64 / 2.0)]) {
            let exact = number == number.trunc() && number.abs() < 9007199254740992.0;
            prop_assert_eq!(whole_number(Given::Double(number)).ok(), exact.then_some(number as i128));
        }

        #[test]
        fn an_integer_is_rounded_once(base in near_powers_of_two(), shift in 0..41u32) {
            let number = base + (base >> shift) + 1;
            prop_assert_eq!(whole_as_float(number, DataType::FLOAT32), u128::from((number as f32).to_bits()));
            prop_assert_eq!(whole_as_float(number, DataType::FLOAT64), u128::from((number as f64).to_bits()));
        }

        #[test]
        fn half_types_round_to_the_nearest(bits in 0..0x7bffu16, side in -1..2i8) {
            let check = |dtype, value: &dyn Fn(u16) -> f64| {
                let number = (value(bits) + value(bits + 1)) / 2.0 * (1.0 + f64::from(side) * 1e-14);
                let nearest = if side == 0 { bits + bits % 2 } else { bits + u16::from(side > 0) };
                float_bits(number, dtype) == nearest.into()
            };
            prop_assert!(check(DataType::FLOAT16, &|bits| f16::from_bits(bits).to_f64()));
            prop_assert!(check(DataType::BFLOAT16, &|bits| bf16::from_bits(bits).to_f64()));
        }
    }
}
