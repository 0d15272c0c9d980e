//! Images: arrays, and the textures, surfaces and tensor maps through which kernels use memory.

mod array;
mod binding;
mod copy;
mod extent;
mod mipmapped;
mod shape;
mod surface;
mod tensor_map;
mod texture;
mod texture_desc;
mod view_desc;

pub use array::Array;
pub(crate) use binding::Binding;
pub use extent::Extent;
pub use mipmapped::MipmappedArray;
pub(crate) use shape::{check_levels, checked_shape, explain_limits};
pub use surface::Surface;
pub use tensor_map::TensorMap;
pub(crate) use tensor_map::TensorMapState;
pub use texture::Texture;
pub use texture_desc::TextureDesc;
pub use view_desc::ResourceViewDesc;
