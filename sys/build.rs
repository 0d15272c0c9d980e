//! Reads the core's Rust API and writes the declarations of its C functions to `OUT_DIR`.

#[path = "../codegen/mod.rs"]
mod codegen;

fn main() -> codegen::Result<()> {
    codegen::run()
}
