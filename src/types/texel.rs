//! What an image is made of.

use std::fmt;

use super::{ArrayFormat, DataType, Enumeration, Result, bail, ensure};

/// A format and a number of channels that go together.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Texel {
    pub(crate) format: ArrayFormat,
    pub(crate) channels: u32,
    pub(crate) encoding: Encoding,
    /// As a tensor holds one unit: a texel, or a compressed block of them.
    pub(crate) dtype: DataType,
    pub(crate) elements: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    Integer,
    Float,
    /// Integers that a texture always reads as fractions.
    Normalized,
    Compressed,
}

impl Texel {
    pub(crate) fn new(format: ArrayFormat, channels: u32) -> Result<Self> {
        let texel = Self::of(format)?;
        if texel.channels != 0 {
            let (name, fixed) = (format.name(), texel.channels);
            ensure!(channels == fixed, INVALID_VALUE, "{name} has {fixed} channels, not {channels}");
            return Ok(texel);
        }
        let advice = if channels == 3 { "; pad it with a fourth" } else { "" };
        ensure!([1, 2, 4].contains(&channels), INVALID_VALUE, "a texel has 1, 2 or 4 channels, not {channels}{advice}");
        Ok(Self { channels, elements: channels.into(), ..texel })
    }

    /// With 0 channels if the format leaves their number open.
    pub(crate) fn of(format: ArrayFormat) -> Result<Self> {
        use {ArrayFormat as F, DataType as D, Encoding::*};
        let (encoding, dtype, channels, elements) = match format {
            F::UNSIGNED_INT8 => (Integer, D::UINT8, 0, 0),
            F::UNSIGNED_INT16 => (Integer, D::UINT16, 0, 0),
            F::UNSIGNED_INT32 => (Integer, D::UINT32, 0, 0),
            F::SIGNED_INT8 => (Integer, D::INT8, 0, 0),
            F::SIGNED_INT16 => (Integer, D::INT16, 0, 0),
            F::SIGNED_INT32 => (Integer, D::INT32, 0, 0),
            F::HALF => (Float, D::FLOAT16, 0, 0),
            F::FLOAT => (Float, D::FLOAT32, 0, 0),
            F::UNORM_INT_101010_2 => (Normalized, D::UINT32, 4, 1),
            F::BC1_UNORM | F::BC1_UNORM_SRGB => (Compressed, D::UINT8, 4, 8),
            F::BC2_UNORM | F::BC2_UNORM_SRGB | F::BC3_UNORM | F::BC3_UNORM_SRGB => (Compressed, D::UINT8, 4, 16),
            F::BC4_UNORM | F::BC4_SNORM => (Compressed, D::UINT8, 1, 8),
            F::BC5_UNORM | F::BC5_SNORM => (Compressed, D::UINT8, 2, 16),
            F::BC6H_UF16 | F::BC6H_SF16 => (Compressed, D::UINT8, 3, 16),
            F::BC7_UNORM | F::BC7_UNORM_SRGB => (Compressed, D::UINT8, 4, 16),
            _ if (F::UNORM_INT8X1.0..=F::SNORM_INT16X4.0).contains(&format.0) => {
                let index = (format.0 - F::UNORM_INT8X1.0) as usize;
                (Normalized, [D::UINT8, D::UINT16, D::INT8, D::INT16][index / 3], 1 << (index % 3), 1 << (index % 3))
            }
            F::MAX => bail!(INVALID_VALUE, "MAX is no format"),
            _ => bail!(NOT_SUPPORTED, "{} is a video format; make an image of each of its planes", format.name()),
        };
        Ok(Self { format, channels, encoding, dtype, elements })
    }

    /// The format for elements of a tensor.
    pub(crate) fn format_for(dtype: DataType) -> Option<ArrayFormat> {
        let is_plain = |texel: &Self| texel.channels == 0 && texel.dtype == dtype;
        let mut all = ArrayFormat::MEMBERS.iter().filter_map(|member| Self::of(ArrayFormat(member.value)).ok());
        all.find(is_plain).map(|texel| texel.format)
    }

    /// The bytes of one unit.
    pub(crate) fn size(self) -> u64 {
        self.dtype.size() * self.elements
    }

    /// How many texels a unit is wide and high.
    pub(crate) fn edge(self) -> u64 {
        if self.encoding == Encoding::Compressed { 4 } else { 1 }
    }
}

impl fmt::Display for Texel {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.encoding {
            Encoding::Integer | Encoding::Float => write!(formatter, "{} × {}", self.channels, self.dtype),
            Encoding::Normalized | Encoding::Compressed => formatter.write_str(&self.format.name()),
        }
    }
}
