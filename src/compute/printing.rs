//! A tensor as text.

use float8::{F8E4M3, F8E5M2};
use half::{bf16, f16};

use super::array::Array;
use crate::ffi::Class;
use crate::memory::Tensor;
use crate::runtime::Stream;
use crate::types::{DataType, Result};

/// Of each axis, and in all.
const MOST_ALONG: u64 = 8;
const MOST: u64 = 64;

fn number(dtype: DataType, bytes: &[u8]) -> String {
    if let Some(part) = dtype.part() {
        let [real, imaginary] = [0, 1].map(|index| number(part, &bytes[index * bytes.len() / 2..][..bytes.len() / 2]));
        return format!("{real}{}{imaginary}j", if imaginary.starts_with('-') { "" } else { "+" });
    }
    let bits = bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte));
    let single = match (dtype, dtype.limits()) {
        (DataType::BOOL, _) => return (bits != 0).to_string(),
        (_, Some((least, most))) => {
            return (i128::from(bits) + if i128::from(bits) > most { 2 * least } else { 0 }).to_string();
        }
        (DataType::FLOAT64, _) => return format!("{:?}", f64::from_bits(bits)),
        (DataType::FLOAT32, _) => f32::from_bits(bits as u32),
        (DataType::FLOAT16, _) => f16::from_bits(bits as u16).into(),
        (DataType::BFLOAT16, _) => bf16::from_bits(bits as u16).into(),
        (DataType::FLOAT8_E4M3FN, _) => F8E4M3::from_bits(bits as u8).to_f32(),
        (DataType::FLOAT8_E5M2, _) => F8E5M2::from_bits(bits as u8).to_f32(),
        _ if bits == 255 => f32::NAN,
        _ => (bits as f32 - 127.0).exp2(),
    };
    format!("{single:?}")
}

/// `bytes` are the elements of `shown`, which is the first corner of `whole`.
fn nested(dtype: DataType, bytes: &[u8], shown: &[u64], whole: &[u64]) -> String {
    let Some(length) = shown.first() else { return number(dtype, bytes) };
    let parts = bytes
        .chunks((bytes.len() / (*length as usize).max(1)).max(1))
        .map(|part| nested(dtype, part, &shown[1..], &whole[1..]));
    format!(
        "[{}]",
        parts.chain((!bytes.is_empty() && *length < whole[0]).then(|| "…".into())).collect::<Vec<_>>().join(", ")
    )
}

impl Tensor {
    /// Waits for the tensor's elements, and gives its type, its shape and its first values, such as "int32 [3] [1, 2, 3]".
    ///
    /// @stream: the stream to read them on, or none for one from `create_reading_stream()`
    /// Returns: one line of text
    /// Calls: cuMemcpyAsync
    pub fn describe(&self, stream: Option<&Stream>) -> Result<String> {
        let state = self.state()?;
        let array = &Array::from(state.view());
        let (dtype, whole, mut room) = (array.dtype(), array.shape(), MOST);
        let mut shown = whole.to_vec();
        for length in shown.iter_mut().rev() {
            *length = MOST_ALONG.min(room).min(*length);
            room /= (*length).max(1);
        }
        let corner = Self::from(Array::relaid(array, &shown, &array.layout.strides, 0)?);
        let bytes = corner.read(&stream.cloned().map_or_else(|| self.create_reading_stream(), Ok)?)?;
        Ok(format!("{dtype} {whole:?} {}", nested(dtype, &bytes, &shown, whole)))
    }
}
