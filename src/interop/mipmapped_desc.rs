use super::ChannelFormatDesc;
use crate::ffi::boxed;
use crate::image::Extent;
use crate::types::Result;

boxed! {
    /// Where an image lies in an `ExternalMemory`, and what it is like. It must agree with what the exporter made.
    #[derive(Clone)]
    pub struct ExternalMemoryMipmappedArrayDesc {
        offset: u64,
        format_desc: ChannelFormatDesc,
        extent: Extent,
        flags: u32,
        num_levels: u32,
    }
}

impl ExternalMemoryMipmappedArrayDesc {
    /// One level at offset 0, with no flags. The format and the extent are left to be set.
    pub fn new() -> Self {
        Self { offset: 0, format_desc: ChannelFormatDesc::none(), extent: Extent::default(), flags: 0, num_levels: 1 }
    }

    /// Returns: a copy of the texels' format
    pub fn get_format_desc(&self) -> ChannelFormatDesc {
        self.format_desc
    }

    /// Sets the texels' format.
    ///
    /// @format_desc: the texels' format
    pub fn set_format_desc(&mut self, format_desc: &ChannelFormatDesc) -> Result<()> {
        self.format_desc = *format_desc;
        Ok(())
    }

    /// Returns: a copy of the first level's size
    pub fn get_extent(&self) -> Extent {
        self.extent
    }

    /// Sets the first level's size.
    ///
    /// @extent: the first level's size
    pub fn set_extent(&mut self, extent: &Extent) -> Result<()> {
        self.extent = *extent;
        Ok(())
    }

    /// Returns: how far into the memory the image starts, in bytes
    pub fn get_offset(&self) -> u64 {
        self.offset
    }

    /// Sets how far into the memory the image starts: for Vulkan, the offset that it was bound at.
    ///
    /// @offset: how far into the memory the image starts: for Vulkan, the offset that it was bound at
    pub fn set_offset(&mut self, offset: u64) {
        self.offset = offset;
    }

    /// Returns: the `ArrayFlags`
    pub fn get_flags(&self) -> u32 {
        self.flags
    }

    /// Sets the `ArrayFlags`. An image that the exporter can render to needs `COLOR_ATTACHMENT`.
    ///
    /// @flags: the `ArrayFlags`
    pub fn set_flags(&mut self, flags: u32) {
        self.flags = flags;
    }

    /// Returns: the number of levels
    pub fn get_num_levels(&self) -> u32 {
        self.num_levels
    }

    /// Sets the number of levels, which must be all that the exporter's image has.
    ///
    /// @num_levels: the number of levels, which must be all that the exporter's image has
    pub fn set_num_levels(&mut self, num_levels: u32) {
        self.num_levels = num_levels;
    }
}
