//! Turns the Rust API into everything that C and introspection need.

mod api;
mod enums;
mod glossary;
mod header;
mod mapping;
mod namespace;
mod trampolines;

use std::fs;
use std::path::Path;

use glossary::Glossary;
use namespace::Namespace;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The whole of a build script, for the crate whose API is `CudaGst` or `CudaGstVideo`.
pub fn run(namespace: &str) -> Result<()> {
    println!("cargo::rerun-if-changed=src");
    let (src, out) = (Path::new("src"), std::env::var("OUT_DIR")?);
    let files = if namespace == Namespace::Video.name() { video(src)? } else { core(src)? };
    files.into_iter().try_for_each(|(name, text)| Ok(fs::write(Path::new(&out).join(name), text)?))
}

/// The generated files, by name.
type Files = Vec<(&'static str, String)>;

fn video(src: &Path) -> Result<Files> {
    let api = api::read(src, Namespace::Video, &[])?;
    let glossary = Glossary::parse(include_str!("glossary/video.txt"))?;
    Ok(vec![("exports.rs", trampolines::rust(&api, &[])), ("cudagst-video.h", header::video(&api, &glossary))])
}

fn core(src: &Path) -> Result<Files> {
    let mut enums = Vec::new();
    for table in ["enums.txt", "attributes.txt", "errors.txt"] {
        let parsed = enums::parse(&fs::read_to_string(src.join("types").join(table))?);
        enums.extend(parsed.map_err(|error| format!("{table}: {error}"))?);
    }
    let glossary = Glossary::parse(include_str!("glossary/core.txt"))?;
    let handles = fs::read_to_string(src.join("types/handles.h"))?;
    let records = handles + "\n" + &fs::read_to_string(src.join("types/records.h"))?;
    let api = api::read(src, Namespace::Core, &enums)?;
    Ok(vec![
        ("enums.rs", enums::rust(&enums)),
        ("exports.rs", trampolines::rust(&api, &enums)),
        ("cudagst-cuda.h", header::cuda(&enums, &records)),
        ("cudagst.h", header::api(&api, &enums, &glossary)),
    ])
}
