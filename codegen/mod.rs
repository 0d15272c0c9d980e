//! Turns the Rust API into everything that C and introspection need.

mod api;
mod enums;
mod header;
mod mapping;
mod trampolines;

use std::fs;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The generated files, by name.
pub fn generate(src: &Path) -> Result<Vec<(&'static str, String)>> {
    let enums = enums::parse(&fs::read_to_string(src.join("types/enums.txt"))?)?;
    let records = fs::read_to_string(src.join("types/records.h"))?;
    let api = api::read(src, &enums)?;
    Ok(vec![
        ("enums.rs", enums::rust(&enums)),
        ("exports.rs", trampolines::rust(&api, &enums)),
        ("cudagst-cuda.h", header::cuda(&enums, &records)),
        ("cudagst.h", header::api(&api, &enums)),
    ])
}
