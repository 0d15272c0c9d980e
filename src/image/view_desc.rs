use crate::driver::{Shape, View};
use crate::ffi::boxed;
use crate::types::{ArrayFlags, ArrayFormat, Encoding, Enumeration, ResourceViewFormat, Result, Texel, ensure, error};

boxed! {
    /// How a `Texture` takes an array: as another format, or only some of its levels or layers.
    #[derive(Clone)]
    pub struct ResourceViewDesc {
        format: ResourceViewFormat,
        // The first and the last. `ALL` stands for the array's last.
        levels: [u32; 2],
        layers: [u32; 2],
    }
}

const ALL: u32 = u32::MAX;

/// What the view's format takes each texel for. `NONE` has no answer.
fn texel_of(format: ResourceViewFormat) -> Option<Texel> {
    use ArrayFormat as F;
    // In the order of the view formats, where each plain one comes with 1, 2 and 4 channels.
    const PLAIN: [F; 8] = [
        F::UNSIGNED_INT8,
        F::SIGNED_INT8,
        F::UNSIGNED_INT16,
        F::SIGNED_INT16,
        F::UNSIGNED_INT32,
        F::SIGNED_INT32,
        F::HALF,
        F::FLOAT,
    ];
    const COMPRESSED: [F; 10] = [
        F::BC1_UNORM,
        F::BC2_UNORM,
        F::BC3_UNORM,
        F::BC4_UNORM,
        F::BC4_SNORM,
        F::BC5_UNORM,
        F::BC5_SNORM,
        F::BC6H_UF16,
        F::BC6H_SF16,
        F::BC7_UNORM,
    ];
    let index = usize::try_from(format.0 - 1).ok()?;
    match PLAIN.get(index / 3) {
        Some(plain) => Texel::new(*plain, 1 << (index % 3)).ok(),
        None => Texel::of(*COMPRESSED.get(index - PLAIN.len() * 3)?).ok(),
    }
}

fn checked_range(what: &str, [first, last]: [u32; 2], count: u64) -> Result<[u32; 2]> {
    let last = if last == ALL { count as u32 - 1 } else { last };
    ensure!(
        first <= last && u64::from(last) < count,
        INVALID_VALUE,
        "the view has the {what} {first} to {last}, and the array 0 to {}",
        count - 1
    );
    Ok([first, last])
}

impl ResourceViewDesc {
    /// With it comes what a kernel then samples.
    pub(super) fn resolve(&self, shape: &Shape, levels: u32) -> Result<(View, Texel)> {
        let (own, [width, height, depth]) = (shape.texel, shape.extent);
        let formats = ResourceViewFormat::MEMBERS.iter().map(|member| ResourceViewFormat(member.value));
        let mut known = formats.filter_map(|format| Some((format, texel_of(format)?)));
        let is_wanted =
            |(format, texel): &_| *format == self.format || self.format == ResourceViewFormat::NONE && *texel == own;
        let (format, texel) = known
            .find(is_wanted)
            .filter(|_| matches!(own.encoding, Encoding::Integer | Encoding::Float))
            .ok_or_else(|| error!(NOT_SUPPORTED, "an array of {own} takes no view; make it of plain integers"))?;
        ensure!(
            texel.size() == own.size(),
            INVALID_VALUE,
            "{} takes {} bytes at a time, and the array's texels have {}",
            format.name(),
            texel.size(),
            own.size()
        );
        ensure!(
            texel.encoding != Encoding::Compressed || own.format == ArrayFormat::UNSIGNED_INT32 && height > 0,
            INVALID_VALUE,
            "{} needs an array of UNSIGNED_INT32 that has a height, with one texel for each block",
            format.name()
        );
        let layers = if shape.has(ArrayFlags::LAYERED) { depth } else { 1 };
        let layers = checked_range("layers", self.layers, layers)?;
        ensure!(
            !(shape.has(ArrayFlags::LAYERED) && shape.has(ArrayFlags::CUBEMAP))
                || layers[0] % 6 == 0 && layers[1] % 6 == 5,
            INVALID_VALUE,
            "the layers {layers:?} are not whole cubes, of 6 each"
        );
        let view = View {
            format: format.0,
            extent: [width * texel.edge(), height * texel.edge(), depth],
            levels: checked_range("levels", self.levels, levels.into())?,
            layers,
            reserved: [0; _],
        };
        Ok((view, texel))
    }

    /// A view of all levels and layers. `NONE` keeps the array's format; any other must have texels of the same size.
    ///
    /// A compressed format takes each texel of the array for a block of 4 × 4.
    ///
    /// @format: what to take the texels for
    pub fn new(format: ResourceViewFormat) -> Result<Self> {
        Ok(Self { format, levels: [0, ALL], layers: [0, ALL] })
    }

    /// Returns: the format
    pub fn get_format(&self) -> ResourceViewFormat {
        self.format
    }

    /// Sets the format.
    ///
    /// @format: the format
    pub fn set_format(&mut self, format: ResourceViewFormat) -> Result<()> {
        self.format = format;
        Ok(())
    }

    /// The first level and the last. `G_MAXUINT` stands for the array's last.
    ///
    /// Returns: the first level and the last
    pub fn get_level_range(&self) -> Vec<u32> {
        self.levels.into()
    }

    /// Keeps to the levels from `first` to `last`, both included. A kernel counts from `first`.
    ///
    /// @first: the first that a kernel sees, counted from 0
    /// @last: the last that it sees
    pub fn set_level_range(&mut self, first: u32, last: u32) {
        self.levels = [first, last];
    }

    /// The first layer and the last. `G_MAXUINT` stands for the array's last.
    ///
    /// Returns: the first layer and the last
    pub fn get_layer_range(&self) -> Vec<u32> {
        self.layers.into()
    }

    /// Keeps to the layers from `first` to `last`, both included. A kernel counts from `first`.
    ///
    /// @first: the first that a kernel sees, counted from 0
    /// @last: the last that it sees
    pub fn set_layer_range(&mut self, first: u32, last: u32) {
        self.layers = [first, last];
    }
}
