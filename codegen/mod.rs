//! Turns the Rust API into everything that C and introspection need.

mod api;
mod comment;
mod enums;
mod header;
mod mapping;
mod namespace;
mod sys;
mod trampolines;

use std::fs;
use std::path::Path;

use namespace::Namespace;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The whole of a crate's build script.
pub fn run() -> Result<()> {
    let (package, out) = (std::env::var("CARGO_PKG_NAME")?, std::env::var("OUT_DIR")?);
    let src = Path::new(if package == "cudagst-sys" { "../src" } else { "src" });
    println!("cargo::rerun-if-changed={}", src.display());
    let files = if package == "cudagst-video" { video(src)? } else { core(src)? };
    files.into_iter().try_for_each(|(name, text)| Ok(fs::write(Path::new(&out).join(name), text)?))
}

/// The generated files, by name.
type Files = Vec<(&'static str, String)>;

fn video(src: &Path) -> Result<Files> {
    let api = api::read(src, Namespace::Video, &[])?;
    Ok(vec![("exports.rs", trampolines::rust(&api, &[])), ("cudagst-video.h", header::video(&api))])
}

fn core(src: &Path) -> Result<Files> {
    let mut enums = Vec::new();
    for table in ["enums.txt", "attributes.txt", "errors.txt"] {
        let parsed = enums::parse(&fs::read_to_string(src.join("types").join(table))?);
        enums.extend(parsed.map_err(|error| format!("{table}: {error}"))?);
    }
    let handles = fs::read_to_string(src.join("types/handles.h"))?;
    let records = handles + "\n" + &fs::read_to_string(src.join("types/records.h"))?;
    let api = api::read(src, Namespace::Core, &enums)?;
    let tables = ["table", "blas", "fft"].map(|name| fs::read_to_string(src.join(format!("driver/{name}.rs"))));
    check_calls(&api, &tables.into_iter().collect::<std::io::Result<String>>()?)?;
    Ok(vec![
        ("enums.rs", enums::rust(&enums)),
        ("exports.rs", trampolines::rust(&api, &enums)),
        ("sys.rs", sys::rust(&api, &enums)),
        ("cudagst-cuda.h", header::cuda(&enums, &records)),
        ("cudagst.h", header::api(&api, &enums)),
    ])
}

/// Each name in a `Calls` tag must be one that the library loads, with or without its version.
fn check_calls(api: &api::Api, table: &str) -> Result<()> {
    let is_loaded = |call: &str| ["(", "_v"].iter().any(|end| table.contains(&format!(" {call}{end}")));
    for function in &api.functions {
        if let Some(unknown) = function.doc.calls().into_iter().find(|call| !is_loaded(call)) {
            return Err(
                format!("{} names {unknown}, which is in none of the tables in driver/", function.label()).into()
            );
        }
    }
    Ok(())
}
