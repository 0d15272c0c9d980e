//! Imports run one way, and `unsafe` stays where `docs/architecture.md` says.

use std::fs;
use std::path::{Path, PathBuf};

const CRATES: [&str; 2] = ["src", "video/src"];
/// `exports` only includes the generated trampolines.
const MAY_BE_UNSAFE: [&str; 3] = ["driver", "ffi", "exports"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A crate's modules, in the order of its `lib.rs`.
fn layers(folder: &str) -> Vec<String> {
    let text = fs::read_to_string(root().join(folder).join("lib.rs")).unwrap();
    text.lines().filter_map(|line| Some(line.strip_prefix("mod ")?.strip_suffix(';')?.to_owned())).collect()
}

/// Each file of a layer, without its comments.
fn sources(folder: &str, layer: &str) -> Vec<(PathBuf, String)> {
    let start = glob::Pattern::escape(root().join(folder).join(layer).to_str().unwrap());
    let paths = [format!("{start}.rs"), format!("{start}/**/*.rs")].map(|pattern| glob::glob(&pattern).unwrap());
    let code =
        |text: String| text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let files: Vec<_> = paths.into_iter().flatten().map(Result::unwrap).collect();
    assert!(!files.is_empty(), "{layer} has no files");
    files.into_iter().map(|path| (path.clone(), code(fs::read_to_string(path).unwrap()))).collect()
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[test]
fn a_layer_imports_only_from_those_before_it() {
    for folder in CRATES {
        let layers = layers(folder);
        assert!(layers.len() > 5);
        for (index, layer) in layers.iter().enumerate().filter(|(_, layer)| *layer != "exports") {
            for (path, code) in sources(folder, layer) {
                // A name that is no layer's could be a re-export from any of them.
                for name in code.split("crate::").skip(1).filter_map(|rest| rest.split(|c| !is_in_name(c)).next()) {
                    let is_allowed = name == "seeded" || layers[..=index].iter().any(|layer| layer == name);
                    assert!(is_allowed, "{path:?} imports crate::{name}");
                }
                let is_top =
                    path.ends_with(format!("{layer}/mod.rs")) || path.ends_with(format!("{folder}/{layer}.rs"));
                let climbs_out = code.contains("super::super::")
                    || is_top && code.lines().any(|line| line.starts_with("use super::"));
                assert!(!climbs_out, "{path:?} should name the layer that it imports from");
            }
        }
    }
}

#[test]
fn unsafe_stays_at_the_boundaries() {
    for folder in CRATES {
        for layer in layers(folder).iter().filter(|layer| !MAY_BE_UNSAFE.contains(&layer.as_str())) {
            for (path, code) in sources(folder, layer) {
                assert!(!code.split(|c| !is_in_name(c)).any(|word| word == "unsafe"), "{path:?} has unsafe code");
            }
        }
    }
}
