//! Reads the Rust API under `src/` and writes its C trampolines, enums and headers to `OUT_DIR`.

#[path = "codegen/mod.rs"]
mod codegen;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for (name, text) in codegen::generate(Path::new("src"))? {
        fs::write(out.join(name), text)?;
    }
    Ok(())
}
