//! Tensors to and from other libraries, by DLPack.

mod export;
mod foreign;
mod vocabulary;

pub use foreign::ForeignTensor;
