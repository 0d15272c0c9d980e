//! A script's number, which in NumPy's terms is weak: it takes the type of the tensor that it meets.

use glib::Value;
use num_complex::Complex64;

use super::promotion::Kind;
use crate::ffi::Given;
use crate::ffi::boxed::held_by;
use crate::kernel::{Aggregate, float_bits, whole_as_float};
use crate::types::{DataType, Result, bail, ensure};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::compute) enum Number {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Complex(Complex64),
}

/// What a kernel gets a number as.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::compute) enum Target {
    /// An integer type must hold it exactly.
    Exact(DataType),
    /// The same, but without its fraction.
    Truncated(DataType),
    /// A bound for `clip`, which may lie beyond the type's own on its side.
    Lower(DataType),
    Upper(DataType),
    /// An integer of 128 bits.
    Wide,
}

impl Number {
    /// A list of two numbers is a complex one.
    #[inline]
    pub(in crate::compute) fn read(value: &Value) -> Option<Self> {
        match Given::read(value) {
            Given::Whole(number) if value.type_() == glib::Type::BOOL => Some(Self::Bool(number != 0)),
            Given::Whole(number) => Some(Self::Integer(number)),
            Given::Float(number) => Some(Self::Float(number.into())),
            Given::Double(number) => Some(Self::Float(number)),
            _ => {
                let [real, imaginary] = held_by::<Aggregate>(value)?.as_list()? else { return None };
                Some(Self::Complex(Complex64::new(Self::read(real)?.real()?, Self::read(imaginary)?.real()?)))
            }
        }
    }

    pub(in crate::compute) fn kind(self) -> Kind {
        match self {
            Self::Bool(_) => Kind::Bool,
            Self::Integer(_) => Kind::Integer,
            Self::Float(_) => Kind::Float,
            Self::Complex(_) => Kind::Complex,
        }
    }

    pub(super) fn whole(self) -> Option<i128> {
        match self {
            Self::Bool(truth) => Some(truth.into()),
            Self::Integer(number) => Some(number),
            _ => None,
        }
    }

    pub(super) fn real(self) -> Option<f64> {
        if let Self::Float(number) = self { Some(number) } else { self.whole().map(|number| number as f64) }
    }

    pub(super) fn complex(self) -> Complex64 {
        if let Self::Complex(number) = self { number } else { self.real().unwrap_or_default().into() }
    }

    /// `kind` is no lower than its own.
    pub(super) fn raised_to(self, kind: Kind) -> Self {
        match (kind, self.whole()) {
            (Kind::Integer, Some(whole)) => Self::Integer(whole),
            (Kind::Float, _) => Self::Float(self.complex().re),
            (Kind::Complex, _) => Self::Complex(self.complex()),
            _ => self,
        }
    }

    pub(super) fn is_true(self) -> bool {
        self.complex() != Complex64::ZERO
    }

    #[inline]
    pub(in crate::compute) fn bits(self, target: Target) -> Result<u128> {
        let (Target::Exact(dtype) | Target::Truncated(dtype) | Target::Lower(dtype) | Target::Upper(dtype)) = target
        else {
            return Ok(self.whole().unwrap_or_default() as u128);
        };
        if let Some(part) = dtype.part() {
            let Complex64 { re, im } = self.complex();
            return Ok(float_bits(re, part) | float_bits(im, part) << (8 * part.size()));
        }
        let (number, (least, most)) = match (self, dtype.limits()) {
            _ if dtype == DataType::BOOL => return Ok(self.is_true().into()),
            (Self::Complex(number), _) => bail!(INVALID_VALUE, "the complex number {number} does not fit in {dtype}"),
            (Self::Float(number), None) => return Ok(float_bits(number, dtype)),
            (Self::Float(number), Some(limits)) => {
                let is_whole = number.fract() == 0.0 || number.is_finite() && matches!(target, Target::Truncated(_));
                ensure!(is_whole, INVALID_VALUE, "{number} is not a whole number, as {dtype} needs");
                (number as i128, limits)
            }
            (_, None) => return Ok(whole_as_float(self.whole().unwrap_or_default(), dtype)),
            (_, Some(limits)) => (self.whole().unwrap_or_default(), limits),
        };
        let fits =
            (number >= least || target == Target::Lower(dtype)) && (number <= most || target == Target::Upper(dtype));
        ensure!(fits, INVALID_VALUE, "the number {number} does not fit in {dtype}; use a wider type");
        Ok(number.clamp(least, most) as u128)
    }
}
