//! Imports run one way, and `unsafe` stays where `docs/architecture.md` says.

use std::collections::{BTreeMap, BTreeSet};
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

/// The paths that some code names from `prefix` on, with braces spelled out: `a::{b, c}` gives `a::b` and `a::c`.
fn paths_after(code: &str, prefix: &str) -> Vec<Vec<String>> {
    let paths_at = |rest: &str| {
        let head: String = rest.chars().take_while(|c| is_in_name(*c) || *c == ':').collect();
        let list = rest[head.len()..].strip_prefix('{').and_then(|list| list.split('}').next()).unwrap_or("");
        let path = |item: &str| format!("{head}{}", item.trim()).split("::").map(String::from).collect();
        list.split(',').map(path).collect::<Vec<_>>()
    };
    code.split(prefix).skip(1).flat_map(paths_at).collect()
}

/// The file that defines what `path` names from `folder`, through any re-exports.
fn definer(folder: &Path, path: &[String]) -> Option<PathBuf> {
    let (name, rest) = path.split_first()?;
    if folder.join(name).is_dir() {
        return definer(&folder.join(name), rest);
    }
    Some(folder.join(format!("{name}.rs"))).filter(|file| file.exists()).or_else(|| {
        let exports = paths_after(&fs::read_to_string(folder.join("mod.rs")).unwrap(), " use ");
        definer(folder, exports.iter().find(|export| export.len() > 1 && export.last() == Some(name))?)
    })
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for (folder, layer) in [("src", "runtime"), ("src", "memory"), ("src", "collective"), ("", "codegen")] {
        let mut imports = BTreeMap::new();
        for (file, code) in sources(folder, layer) {
            let (code, top) = (code.split("#[cfg(test)]").next().unwrap(), root().join(folder).join(layer));
            let starts = [("super::".to_owned(), file.parent().unwrap()), (format!("crate::{layer}::"), &top)];
            let found = starts.iter().flat_map(|(prefix, folder)| {
                paths_after(code, prefix).into_iter().filter_map(|path| definer(folder, &path))
            });
            imports.insert(file.clone(), BTreeSet::from_iter(found));
        }
        assert!(imports.values().map(BTreeSet::len).sum::<usize>() > imports.len());
        while let Some(free) = imports.iter().find(|(_, its)| its.iter().all(|it| !imports.contains_key(it))) {
            imports.remove(&free.0.clone());
        }
        assert!(imports.is_empty(), "some of these import each other: {:#?}", imports.keys());
    }
}

#[test]
fn locks_and_threads_come_from_sync() {
    for folder in CRATES {
        for layer in layers(folder).iter().filter(|layer| *layer != "sync") {
            for (path, code) in sources(folder, layer) {
                let code = code.split("#[cfg(test)]\nmod").next().unwrap();
                let has_plain_lock = paths_after(code, "std::sync::").concat().iter().any(|name| name == "Mutex");
                assert!(!has_plain_lock, "{path:?} has a lock with no rank");
                assert!(
                    !code.contains("thread::Builder") && !code.contains("thread::spawn"),
                    "{path:?} starts a thread"
                );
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
