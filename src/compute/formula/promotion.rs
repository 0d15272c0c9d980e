//! NumPy 2's rules for the type of a result. bfloat16 and the 8-bit floats, which it lacks, follow the same idea.

use crate::types::DataType;
use crate::types::DataType as D;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::compute) enum Kind {
    Bool,
    Integer,
    Float,
    Complex,
}

impl Kind {
    #[inline]
    pub(in crate::compute) fn of(dtype: DataType) -> Self {
        match dtype {
            D::BOOL => Self::Bool,
            _ if dtype.limits().is_some() => Self::Integer,
            _ if dtype.part().is_some() => Self::Complex,
            _ => Self::Float,
        }
    }

    /// What a number of this kind becomes when it meets no tensor.
    pub(super) fn default_type(self) -> DataType {
        [D::BOOL, D::INT64, D::FLOAT64, D::COMPLEX128][self as usize]
    }

    /// The type when a number of this kind meets a tensor.
    pub(super) fn meeting(self, dtype: DataType) -> DataType {
        match Self::of(dtype) {
            kind if self <= kind => dtype,
            Self::Float => promote(dtype, D::COMPLEX64),
            _ => self.default_type(),
        }
    }
}

/// The GPU computes the narrower floats as float32, and rounds each result.
pub(in crate::compute) fn computed_as(dtype: DataType) -> DataType {
    if Kind::of(dtype) == Kind::Float && dtype.size() < 4 { D::FLOAT32 } else { dtype }
}

/// The type that a mathematical function gives.
pub(super) fn inexact(dtype: DataType) -> DataType {
    match (dtype.limits(), dtype.size()) {
        (None, _) => dtype,
        (_, 1) => D::FLOAT16,
        (_, 2) => D::FLOAT32,
        _ => D::FLOAT64,
    }
}

/// Whether a float type has every value of `other`, as far as NumPy cares.
fn holds(float: DataType, other: DataType) -> bool {
    let other = if Kind::of(other) == Kind::Integer && other.size() > 1 { inexact(other) } else { other };
    let is_within_half = float == D::FLOAT16 && other != D::FLOAT8_E8M0FNU || float == D::BFLOAT16;
    match (float.size(), other.size()) {
        _ if float == other || other == D::BOOL => true,
        (1, _) => false,
        (2, size) => size == 1 && is_within_half,
        (own, size) => size <= own,
    }
}

pub(in crate::compute) fn promote(a: DataType, b: DataType) -> DataType {
    const INTEGERS: [DataType; 9] =
        [D::BOOL, D::INT8, D::UINT8, D::INT16, D::UINT16, D::INT32, D::UINT32, D::INT64, D::UINT64];
    if let (Some(of_a), Some(of_b)) = (a.limits(), b.limits()) {
        let has_both = |dtype: &DataType| {
            dtype.limits().is_some_and(|(least, most)| least <= of_a.0.min(of_b.0) && most >= of_a.1.max(of_b.1))
        };
        return [a, b].into_iter().chain(INTEGERS).find(has_both).unwrap_or(D::FLOAT64);
    }
    let parts = [a, b].map(|dtype| dtype.part().unwrap_or(dtype));
    let floats = parts.into_iter().filter(|part| Kind::of(*part) == Kind::Float).chain([D::FLOAT16, D::FLOAT32]);
    let float = floats.into_iter().find(|float| parts.iter().all(|part| holds(*float, *part))).unwrap_or(D::FLOAT64);
    match Kind::of(a).max(Kind::of(b)) {
        Kind::Complex if float == D::FLOAT64 => D::COMPLEX128,
        Kind::Complex => D::COMPLEX64,
        _ => float,
    }
}
