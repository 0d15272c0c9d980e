//! Converts one argument to the type that the kernel declares, or says why it cannot.

use glib::prelude::*;
use half::{bf16, f16};

use super::parameter::{Kind, Parameter, Pointee};
use crate::driver::Argument;
use crate::ffi::from_c::exactly;
use crate::ffi::{Borrowed, Class, Given};
use crate::memory::{Buffer, Span, Tensor, TensorState};
use crate::runtime::{Holding, Home};
use crate::types::{DataType, Error, Result, error};

/// Memory that is borrowed for the length of a launch, so that closing it meanwhile is safe.
pub(super) enum Memory<'a> {
    Buffer(Borrowed<'a, Span>),
    Tensor(Borrowed<'a, TensorState>),
}

impl<'a> Memory<'a> {
    #[inline]
    fn of(object: &'a glib::Object) -> Result<Option<Self>> {
        if let Some(tensor) = exactly::<Tensor>(object) {
            return Ok(Some(Self::Tensor(tensor.state()?)));
        }
        exactly::<Buffer>(object).map(|buffer| buffer.state().map(Self::Buffer)).transpose()
    }

    #[inline]
    pub(super) fn span(&self) -> &Span {
        match self {
            Self::Buffer(span) => span,
            Self::Tensor(tensor) => &tensor.span,
        }
    }
}

const ANY_POINTER: Pointee = Pointee { dtypes: None, alignment: 1, writable: true };

/// Memory that the argument points to is handed to `keep`.
#[inline]
pub(super) fn convert<'a>(
    parameter: &Parameter,
    given: Given<'a>,
    home: &Home,
    keep: impl FnOnce(Memory<'a>),
) -> Result<Argument<'a>> {
    let refuse = |reason| Err(refusal(given, reason));
    let pointee = match (&parameter.kind, given) {
        (Kind::Integer { min, max }, Given::Whole(_) | Given::Float(_) | Given::Double(_)) => {
            return match whole_number(given) {
                Ok(number) if (min..=max).contains(&&number) => Ok(Argument::Bits(number as u128)),
                Ok(_) => refuse(format_args!(", which is not in {min} to {max}")),
                Err(reason) => Err(refusal(given, format_args!("{reason}"))),
            };
        }
        (Kind::Float(dtype), Given::Whole(number)) => {
            return Ok(Argument::Bits(whole_as_float(number, *dtype)));
        }
        (Kind::Float(dtype), Given::Float(number)) => {
            return Ok(Argument::Bits(float_bits(number.into(), *dtype)));
        }
        (Kind::Float(dtype), Given::Double(number)) => return Ok(Argument::Bits(float_bits(number, *dtype))),
        (Kind::Struct | Kind::Named | Kind::Untyped, Given::Bytes(bytes)) if bytes.len() == parameter.size => {
            return Ok(Argument::Bytes(bytes));
        }
        (Kind::Pointer(pointee), _) => pointee,
        (Kind::Untyped, Given::Null | Given::Object(_)) if parameter.size == 8 => &ANY_POINTER,
        _ => return Err(mismatch(parameter, given)),
    };
    let memory = match given {
        Given::Null => return Ok(Argument::Bits(0)),
        Given::Object(object) => Memory::of(object)?,
        _ => None,
    };
    let Some(memory) = memory else { return Err(mismatch(parameter, given)) };
    let address = address_for(pointee, &memory, home, given)?;
    keep(memory);
    Ok(Argument::Bits(address.into()))
}

#[inline]
fn address_for(pointee: &Pointee, memory: &Memory, home: &Home, given: Given) -> Result<u64> {
    let refuse = |reason: &str| Err(refusal(given, format_args!("{reason}")));
    let span = memory.span();
    let address = match memory {
        Memory::Buffer(span) => span.region.address(),
        Memory::Tensor(tensor) => {
            if let Some([wanted, _]) = pointee.dtypes.filter(|dtypes| !dtypes.contains(&tensor.layout.dtype)) {
                return Err(refusal(given, format_args!(", not of {wanted}")));
            }
            if !tensor.layout.packed {
                return refuse(" that is not packed; pass its get_buffer() and its strides");
            }
            tensor.address()
        }
    };
    if span.read_only && pointee.writable {
        return refuse(" that is read-only, which only a pointer to const may take");
    }
    if !home.reaches(span.lease()) {
        return refuse(" of another context, which this one cannot reach");
    }
    if address & (pointee.alignment - 1) != 0 {
        return Err(refusal(given, format_args!(" whose address is not aligned to {} bytes", pointee.alignment)));
    }
    Ok(address)
}

#[inline]
fn whole_number(given: Given) -> std::result::Result<i128, &'static str> {
    let (number, digits) = match given {
        Given::Whole(number) => return Ok(number),
        Given::Float(number) => (number.into(), f32::MANTISSA_DIGITS),
        Given::Double(number) => (number, f64::MANTISSA_DIGITS),
        _ => (f64::NAN, 0),
    };
    if number.fract() != 0.0 {
        Err(", which is not a whole number")
    } else if number.abs() >= (1u64 << digits) as f64 {
        Err(", which is too large to be exact; pass an integer of at most 64 bits (a BigInt in JavaScript)")
    } else {
        Ok((number as i64).into())
    }
}

#[inline]
fn whole_as_float(number: i128, dtype: DataType) -> u128 {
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

#[inline]
fn float_bits(number: f64, dtype: DataType) -> u128 {
    match dtype {
        DataType::FLOAT64 => number.to_bits().into(),
        DataType::FLOAT16 => f16::from_f32(round_to_odd(number)).to_bits().into(),
        DataType::BFLOAT16 => bf16::from_f32(round_to_odd(number)).to_bits().into(),
        _ => (number as f32).to_bits().into(),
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

#[cold]
fn mismatch(parameter: &Parameter, given: Given) -> Error {
    let size = parameter.size;
    let advice = match (parameter.kind, given) {
        (Kind::Pointer(_), Given::Bytes(_)) => {
            "that is host memory: upload it first, with Tensor.from_numpy() or Tensor.new_from_bytes()".into()
        }
        (Kind::Pointer(_), _) => "pass a Buffer, a Tensor or null".into(),
        (Kind::Struct, _) | (Kind::Named | Kind::Untyped, Given::Bytes(_)) => {
            format!("pass exactly {size} bytes")
        }
        (Kind::Named | Kind::Untyped, _) => {
            "precompiled code does not say what this type is, so declare it with Kernel.set_signature()".into()
        }
        (Kind::Integer { .. } | Kind::Float(_), _) => "pass a number".to_owned(),
    };
    refusal(given, format_args!("; {advice}"))
}

#[cold]
fn refusal(given: Given, reason: std::fmt::Arguments) -> Error {
    let what = match given {
        Given::Null => "null".into(),
        Given::Whole(number) => format!("the integer {number}"),
        Given::Float(number) => format!("the float {number:?}"),
        Given::Double(number) => format!("the double {number:?}"),
        Given::Bytes(bytes) => format!("{} bytes", bytes.len()),
        Given::Object(object) => match exactly::<Tensor>(object) {
            Some(tensor) => format!("a Tensor of {}", tensor.get_dtype()),
            None => format!("a {}", object.type_().name().trim_start_matches("CudaGst")),
        },
        Given::Other(glib::Type::STRING) => "a string".into(),
        Given::Other(other) => format!("a {other}"),
    };
    error!(INVALID_VALUE, "got {what}{reason}")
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
