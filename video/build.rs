//! Reads the Rust API under `src/` and writes its C trampolines and header to `OUT_DIR`.

#[path = "../codegen/mod.rs"]
mod codegen;

fn main() -> codegen::Result<()> {
    codegen::run()
}
