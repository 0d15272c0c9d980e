use crate::ffi::boxed;

boxed! {
    /// The size of an image, in texels. An axis that the image lacks is 0.
    #[derive(Clone, Copy, Default)]
    pub struct Extent {
        pub(crate) lengths: [u64; 3],
    }
}

impl Extent {
    /// For a 2D image, `depth` is 0, and for a 1D image so is `height`. For a layered one, `depth` counts the layers.
    ///
    /// @width: the texels in a row
    /// @height: the rows, or 0
    /// @depth: the slices or the layers, or 0
    pub fn new(width: u64, height: u64, depth: u64) -> Self {
        Self { lengths: [width, height, depth] }
    }

    /// Returns: the texels in a row
    pub fn get_width(&self) -> u64 {
        self.lengths[0]
    }

    /// Sets the texels in a row.
    ///
    /// @width: the texels in a row
    pub fn set_width(&mut self, width: u64) {
        self.lengths[0] = width;
    }

    /// Returns: the rows, or 0
    pub fn get_height(&self) -> u64 {
        self.lengths[1]
    }

    /// Sets the rows.
    ///
    /// @height: the rows
    pub fn set_height(&mut self, height: u64) {
        self.lengths[1] = height;
    }

    /// The slices or the layers, or 0. Each face of a cube map is a layer.
    ///
    /// Returns: the slices or the layers, or 0
    pub fn get_depth(&self) -> u64 {
        self.lengths[2]
    }

    /// Sets the slices or the layers.
    ///
    /// @depth: the slices or the layers
    pub fn set_depth(&mut self, depth: u64) {
        self.lengths[2] = depth;
    }
}
