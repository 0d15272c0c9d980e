//! Memory and semaphores of Vulkan, OpenGL and their like.

mod channel_format;
mod gl;
mod handle;
mod memory;
mod mipmapped_desc;
mod semaphore;
mod signal_params;
mod wait_params;

pub use channel_format::ChannelFormatDesc;
pub use gl::GraphicsResource;
pub use memory::ExternalMemory;
pub use mipmapped_desc::ExternalMemoryMipmappedArrayDesc;
pub use semaphore::ExternalSemaphore;
pub use signal_params::ExternalSemaphoreSignalParams;
pub use wait_params::ExternalSemaphoreWaitParams;
