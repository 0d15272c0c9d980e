use crate::driver::Sampling;
use crate::ffi::boxed;
use crate::types::{AddressMode, DataType, Encoding, FilterMode, ResourceType, Result, Texel, ensure, error};

boxed! {
    /// How a `Texture` samples. A setting that the GPU would ignore or get wrong is refused when the texture is made.
    #[derive(Clone)]
    pub struct TextureDesc {
        sampling: Sampling,
        border: [f64; 4],
    }
}

/// The driver's flags.
const READ_AS_INTEGER: u32 = 1;
const NORMALIZED_COORDINATES: u32 = 2;
const SRGB: u32 = 0x10;
const EXACT_TRILINEAR: u32 = 0x20;
const SEAMLESS_CUBEMAP: u32 = 0x40;

/// More than any image has.
const LAST_LEVEL: f32 = 31.0;

/// The driver takes an integer border as its bits.
fn integer_bits(value: f64, dtype: DataType) -> Result<u32> {
    let (values, is_signed) =
        (1i64 << (dtype.size() * 8), [DataType::INT8, DataType::INT16, DataType::INT32].contains(&dtype));
    let (least, whole) = (if is_signed { -values / 2 } else { 0 }, value as i64);
    ensure!(
        whole as f64 == value && (least..least + values).contains(&whole),
        INVALID_VALUE,
        "the border colour has {value}, and the texture is read as {dtype}"
    );
    Ok(whole as u32)
}

fn finite(name: &str, value: f64) -> Result<f32> {
    ensure!((value as f32).is_finite(), INVALID_VALUE, "{name} is {value}, which is no finite float");
    Ok(value as f32)
}

impl TextureDesc {
    fn has(&self, flag: u32) -> bool {
        self.sampling.flags & flag != 0
    }

    fn switch(&mut self, flag: u32, on: bool) {
        self.sampling.flags = self.sampling.flags & !flag | if on { flag } else { 0 };
    }

    pub(super) fn resolve(desc: Option<&Self>, kind: ResourceType, texel: Texel, is_cubemap: bool) -> Result<Sampling> {
        let mut desc = desc.cloned().unwrap_or_else(Self::new);
        desc.switch(READ_AS_INTEGER, desc.has(READ_AS_INTEGER) && texel.encoding == Encoding::Integer);
        if kind == ResourceType::MIPMAPPED_ARRAY {
            desc.switch(NORMALIZED_COORDINATES, true);
        }
        desc.check(kind, texel, is_cubemap)?;
        for (channel, value) in desc.border.into_iter().enumerate().take(texel.channels as usize) {
            desc.sampling.border[channel] = if desc.has(READ_AS_INTEGER) {
                integer_bits(value, texel.dtype)?
            } else {
                finite("the border colour", value)?.to_bits()
            };
        }
        Ok(desc.sampling)
    }

    fn check(&self, kind: ResourceType, texel: Texel, is_cubemap: bool) -> Result<()> {
        let Sampling { address_modes, filter_mode, mipmap_filter_mode, .. } = self.sampling;
        let (as_integers, normalized) = (self.has(READ_AS_INTEGER), self.has(NORMALIZED_COORDINATES));
        let filters = filter_mode == FilterMode::LINEAR.0
            || mipmap_filter_mode == FilterMode::LINEAR.0 && kind == ResourceType::MIPMAPPED_ARRAY;
        let uses = |mode: AddressMode| address_modes.contains(&mode.0);
        let is_plain = !filters && !normalized && address_modes == [AddressMode::CLAMP.0; 3];
        let is_colour =
            texel.dtype == DataType::UINT8 && (texel.encoding != Encoding::Compressed || texel.channels == 4);
        let rules = [
            (
                kind != ResourceType::LINEAR || is_plain,
                "tex1Dfetch() has no filtering, address modes or normalized coordinates",
            ),
            (
                normalized || !uses(AddressMode::WRAP) && !uses(AddressMode::MIRROR),
                "WRAP and MIRROR need normalized coordinates",
            ),
            (
                as_integers || texel.encoding != Encoding::Integer || texel.dtype.size() < 4,
                "32-bit integers cannot be normalized",
            ),
            (!as_integers || !filters, "integers cannot be filtered; see set_normalized_values()"),
            (!self.has(SRGB) || !as_integers && is_colour, "sRGB needs unsigned 8-bit values, normalized"),
            (!self.has(SEAMLESS_CUBEMAP) || is_cubemap, "only a CUBEMAP can be seamless"),
        ];
        let broken = rules.iter().find(|(holds, _)| !holds);
        broken.map_or(Ok(()), |(_, rule)| Err(error!(INVALID_VALUE, "the texels are {texel}, and {rule}")))
    }

    /// Samples the nearest texel at coordinates that count texels, clamps at the edges, and reads values as stored.
    pub fn new() -> Self {
        let sampling = Sampling {
            address_modes: [AddressMode::CLAMP.0; 3],
            flags: READ_AS_INTEGER,
            max_anisotropy: 1,
            level_clamp: [0.0, LAST_LEVEL],
            ..Sampling::default()
        };
        Self { sampling, border: [0.0; 4] }
    }

    /// @axis: 0 for x, 1 for y, 2 for z
    /// Returns: what lies beyond the edge along an axis: 0 for x, 1 for y, 2 for z
    pub fn get_address_mode(&self, axis: u32) -> Result<AddressMode> {
        let mode = self.sampling.address_modes.get(axis as usize);
        mode.map(|mode| AddressMode(*mode))
            .ok_or_else(|| error!(INVALID_VALUE, "the axis is {axis}, and must be 0 to 2"))
    }

    /// Sets what lies beyond every edge. `WRAP` and `MIRROR` need normalized coordinates.
    ///
    /// @mode: what lies beyond every edge
    pub fn set_address_mode(&mut self, mode: AddressMode) -> Result<()> {
        self.set_address_modes(mode, mode, mode)
    }

    /// Sets what lies beyond the edge along each axis.
    ///
    /// @x: the mode along x
    /// @y: the mode along y
    /// @z: the mode along z
    pub fn set_address_modes(&mut self, x: AddressMode, y: AddressMode, z: AddressMode) -> Result<()> {
        self.sampling.address_modes = [x.0, y.0, z.0];
        Ok(())
    }

    /// Returns: the red, green, blue and alpha of the `BORDER`
    pub fn get_border_color(&self) -> Vec<f64> {
        self.border.into()
    }

    /// Sets what a kernel reads in the `BORDER`: integers or floats, as it reads the texels.
    ///
    /// @red: the first channel
    /// @green: the second channel
    /// @blue: the third channel
    /// @alpha: the fourth channel
    pub fn set_border_color(&mut self, red: f64, green: f64, blue: f64, alpha: f64) {
        self.border = [red, green, blue, alpha];
    }

    /// Returns: how it samples between texels
    pub fn get_filter_mode(&self) -> FilterMode {
        FilterMode(self.sampling.filter_mode)
    }

    /// Sets how it samples between texels. `LINEAR` needs floats or normalized values.
    ///
    /// @mode: how it samples between texels
    pub fn set_filter_mode(&mut self, mode: FilterMode) -> Result<()> {
        self.sampling.filter_mode = mode.0;
        Ok(())
    }

    /// Returns: how it samples between levels
    pub fn get_mipmap_filter_mode(&self) -> FilterMode {
        FilterMode(self.sampling.mipmap_filter_mode)
    }

    /// Sets how it samples between levels. `LINEAR` needs floats or normalized values.
    ///
    /// @mode: how it samples between levels
    pub fn set_mipmap_filter_mode(&mut self, mode: FilterMode) -> Result<()> {
        self.sampling.mipmap_filter_mode = mode.0;
        Ok(())
    }

    /// Returns: what is added to the level that a kernel asks for
    pub fn get_mipmap_level_bias(&self) -> f64 {
        self.sampling.level_bias.into()
    }

    /// Sets what is added to the level that a kernel asks for.
    ///
    /// @bias: what is added to the level that a kernel asks for
    pub fn set_mipmap_level_bias(&mut self, bias: f64) -> Result<()> {
        self.sampling.level_bias = finite("bias", bias)?;
        Ok(())
    }

    /// Returns: the least and the greatest level that it samples
    pub fn get_mipmap_level_clamp(&self) -> Vec<f64> {
        self.sampling.level_clamp.map(f64::from).into()
    }

    /// Sets the least and the greatest level that it samples. At first it samples all.
    ///
    /// @least: the finest level that is sampled
    /// @greatest: the coarsest level that is sampled
    pub fn set_mipmap_level_clamp(&mut self, least: f64, greatest: f64) -> Result<()> {
        ensure!(0.0 <= least && least <= greatest, INVALID_VALUE, "{least} to {greatest} is no range of levels");
        self.sampling.level_clamp = [least, greatest].map(|level| (level as f32).min(LAST_LEVEL));
        Ok(())
    }

    /// Returns: the greatest ratio of anisotropic filtering
    pub fn get_max_anisotropy(&self) -> u32 {
        self.sampling.max_anisotropy
    }

    /// Sets the greatest ratio of anisotropic filtering, from 1 for none to 16.
    ///
    /// @ratio: the greatest ratio of anisotropic filtering, from 1 for none to 16
    pub fn set_max_anisotropy(&mut self, ratio: u32) -> Result<()> {
        ensure!((1..=16).contains(&ratio), INVALID_VALUE, "the ratio is {ratio}, and must be 1 to 16");
        self.sampling.max_anisotropy = ratio;
        Ok(())
    }

    /// Returns: whether coordinates run from 0 to 1 across the image
    pub fn get_normalized_coordinates(&self) -> bool {
        self.has(NORMALIZED_COORDINATES)
    }

    /// Sets whether coordinates run from 0 to 1 across the image, or count texels.
    ///
    /// @normalized: whether coordinates run from 0 to 1 across the image, or count texels
    pub fn set_normalized_coordinates(&mut self, normalized: bool) {
        self.switch(NORMALIZED_COORDINATES, normalized);
    }

    /// Returns: whether integers are read as fractions
    pub fn get_normalized_values(&self) -> bool {
        !self.has(READ_AS_INTEGER)
    }

    /// Sets whether 8-bit and 16-bit integers are read as floats from 0 to 1, or if they are signed from -1 to 1.
    ///
    /// @normalized: whether 8-bit and 16-bit integers are read as floats from 0 to 1, or if they are signed from -1 to
    ///   1
    pub fn set_normalized_values(&mut self, normalized: bool) {
        self.switch(READ_AS_INTEGER, !normalized);
    }

    /// Returns: whether it converts from sRGB
    pub fn get_srgb(&self) -> bool {
        self.has(SRGB)
    }

    /// Sets whether unsigned 8-bit colours, read as normalized values, are converted from sRGB to linear light.
    ///
    /// @srgb: whether unsigned 8-bit colours, read as normalized values, are converted from sRGB to linear light
    pub fn set_srgb(&mut self, srgb: bool) {
        self.switch(SRGB, srgb);
    }

    /// Returns: whether the GPU may skip the second level where the first is nearly right
    pub fn get_trilinear_optimization(&self) -> bool {
        !self.has(EXACT_TRILINEAR)
    }

    /// Sets whether the GPU may skip the second level where the first is nearly right. At first it may.
    ///
    /// @allowed: whether the GPU may skip the second level where the first is nearly right
    pub fn set_trilinear_optimization(&mut self, allowed: bool) {
        self.switch(EXACT_TRILINEAR, !allowed);
    }

    /// Returns: whether it filters across a cube map's edges
    pub fn get_seamless_cubemap(&self) -> bool {
        self.has(SEAMLESS_CUBEMAP)
    }

    /// Sets whether it filters across a cube map's edges, in place of the address modes.
    ///
    /// @seamless: whether it filters across a cube map's edges, in place of the address modes
    pub fn set_seamless_cubemap(&mut self, seamless: bool) {
        self.switch(SEAMLESS_CUBEMAP, seamless);
    }
}
