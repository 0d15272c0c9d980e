use crate::ffi::boxed;
use crate::types::{ArrayFormat, ChannelFormatKind, DataType, Enumeration, Result, Texel, bail, ensure, error};

boxed! {
    /// A texel's format as CUDA's runtime gives it: the bits of each channel, and what they mean.
    #[derive(Clone, Copy)]
    pub struct ChannelFormatDesc {
        bits: [i32; 4],
        kind: ChannelFormatKind,
    }
}

/// For a kind that leaves nothing open, its format and the bits that go with that.
fn fixed_format(kind: ChannelFormatKind) -> Result<Option<(Texel, [i32; 4])>> {
    use {ArrayFormat as F, ChannelFormatKind as K};
    // Within each of these two runs, the kinds are in the formats' order.
    let runs = [
        (K::UNSIGNED_NORMALIZED_8X1.0..=K::SIGNED_NORMALIZED_16X4.0, F::UNORM_INT8X1),
        (K::UNSIGNED_BLOCK_COMPRESSED_1.0..=K::UNSIGNED_BLOCK_COMPRESSED_7_SRGB.0, F::BC1_UNORM),
    ];
    let texel = match (kind, runs.iter().find(|(run, _)| run.contains(&kind.0))) {
        (_, Some((run, first))) => Texel::of(ArrayFormat(first.0 + kind.0 - run.start()))?,
        (K::UNSIGNED_NORMALIZED_1010102, _) => return Ok(Some((Texel::of(F::UNORM_INT_101010_2)?, [10, 10, 10, 2]))),
        (K::NV12, _) => Texel::of(F::NV12)?,
        _ => return Ok(None),
    };
    let width = if matches!(texel.format, F::BC6H_UF16 | F::BC6H_SF16) { 16 } else { texel.dtype.size() as i32 * 8 };
    Ok(Some((texel, [0, 1, 2, 3].map(|channel| if channel < texel.channels { width } else { 0 }))))
}

impl ChannelFormatDesc {
    pub(super) fn texel(&self) -> Result<Texel> {
        use {ChannelFormatKind as K, DataType as D};
        let Self { bits, kind } = *self;
        if let Some((texel, wanted)) = fixed_format(kind)? {
            ensure!(bits == wanted, INVALID_VALUE, "{} has channels of {wanted:?} bits, not {bits:?}", kind.name());
            return Ok(texel);
        }
        ensure!(kind != K::NONE, INVALID_VALUE, "the channel format's kind is NONE; set SIGNED, UNSIGNED or FLOAT");
        let (used, unused) = bits.split_at(bits.iter().take_while(|width| **width != 0).count());
        ensure!(
            !used.is_empty() && unused.iter().all(|width| *width == 0),
            INVALID_VALUE,
            "the channels have {bits:?} bits, and those in use must start at x, with no gap"
        );
        ensure!(
            used.iter().all(|width| *width == bits[0]),
            INVALID_VALUE,
            "the channels have {bits:?} bits, and CUDA cannot hold mixed widths"
        );
        ensure!(used.len() != 3, INVALID_VALUE, "CUDA cannot hold three channels; use a format with 1, 2 or 4");
        let dtype = match (kind, bits[0]) {
            (K::SIGNED, 8) => D::INT8,
            (K::SIGNED, 16) => D::INT16,
            (K::SIGNED, 32) => D::INT32,
            (K::UNSIGNED, 8) => D::UINT8,
            (K::UNSIGNED, 16) => D::UINT16,
            (K::UNSIGNED, 32) => D::UINT32,
            (K::FLOAT, 16) => D::FLOAT16,
            (K::FLOAT, 32) => D::FLOAT32,
            (K::FLOAT, width) => bail!(INVALID_VALUE, "a float channel has 16 or 32 bits, not {width}"),
            (_, width) => bail!(INVALID_VALUE, "an integer channel has 8, 16 or 32 bits, not {width}"),
        };
        Texel::new(
            Texel::format_for(dtype).ok_or_else(|| error!(INTERNAL, "{dtype} has no format"))?,
            used.len() as u32,
        )
    }

    /// A channel that the texel lacks has 0 bits. The values are checked when they are used.
    ///
    /// @x: the bits of the first channel
    /// @y: the bits of the second channel
    /// @z: the bits of the third channel
    /// @w: the bits of the fourth channel
    /// @kind: what the bits mean
    pub fn new(x: i32, y: i32, z: i32, w: i32, kind: ChannelFormatKind) -> Result<Self> {
        Ok(Self { bits: [x, y, z, w], kind })
    }

    pub(super) fn none() -> Self {
        Self { bits: [0; 4], kind: ChannelFormatKind::NONE }
    }

    /// The driver's name for the format. If CUDA cannot hold it, the error says why.
    ///
    /// Returns: the driver's name for the format
    #[expect(clippy::wrong_self_convention, reason = "C passes a pointer")]
    pub fn to_array_format(&self) -> Result<ArrayFormat> {
        Ok(self.texel()?.format)
    }

    /// Returns: the bits of the first channel
    pub fn get_x(&self) -> i32 {
        self.bits[0]
    }

    /// Sets the bits of the first channel.
    ///
    /// @x: the bits of the first channel
    pub fn set_x(&mut self, x: i32) {
        self.bits[0] = x;
    }

    /// Returns: the bits of the second channel
    pub fn get_y(&self) -> i32 {
        self.bits[1]
    }

    /// Sets the bits of the second channel.
    ///
    /// @y: the bits of the second channel
    pub fn set_y(&mut self, y: i32) {
        self.bits[1] = y;
    }

    /// Returns: the bits of the third channel
    pub fn get_z(&self) -> i32 {
        self.bits[2]
    }

    /// Sets the bits of the third channel.
    ///
    /// @z: the bits of the third channel
    pub fn set_z(&mut self, z: i32) {
        self.bits[2] = z;
    }

    /// Returns: the bits of the fourth channel
    pub fn get_w(&self) -> i32 {
        self.bits[3]
    }

    /// Sets the bits of the fourth channel.
    ///
    /// @w: the bits of the fourth channel
    pub fn set_w(&mut self, w: i32) {
        self.bits[3] = w;
    }

    /// Returns: what the bits mean
    pub fn get_kind(&self) -> ChannelFormatKind {
        self.kind
    }

    /// Sets what the bits mean.
    ///
    /// @kind: what the bits mean
    pub fn set_kind(&mut self, kind: ChannelFormatKind) -> Result<()> {
        self.kind = kind;
        Ok(())
    }
}
