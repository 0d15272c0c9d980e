//! What a compilation is given: the text, the options, the target and the compiler.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cache;
use super::includes::{self, Gathered};
use crate::driver::{Installation, Nvrtc};
use crate::kernel::signature::declarations;
use crate::types::{Result, digest, error};

const RELOCATABLE: [&str; 4] = ["-rdc=true", "--relocatable-device-code=true", "-dc", "--device-c"];
pub(super) const LTO: [&str; 2] = ["-dlto", "--dlink-time-opt"];

/// What to compile for.
#[derive(Clone, Debug)]
pub(in crate::kernel) enum Target {
    /// Such as "sm_90a", or "compute_90" for PTX.
    Named(String),
    /// A device of this compute capability: a cubin if NVRTC knows it, and else PTX for an older one.
    Device(u32),
}

/// Everything that a compilation depends on.
#[derive(Clone)]
pub(in crate::kernel) struct CompileRequest {
    pub(super) name: String,
    pub(super) files: Gathered,
    pub(super) options: Vec<String>,
    pub(super) target: Target,
    pub(super) nvrtc: Installation,
    /// The library's own code needs none.
    pub(super) has_signatures: bool,
}

impl Target {
    /// The compute capability.
    pub(super) fn number(&self) -> Result<u32> {
        let name = match self {
            Self::Device(number) => return Ok(*number),
            Self::Named(name) => name,
        };
        let number = name.strip_prefix("sm_").or(name.strip_prefix("compute_"));
        number.and_then(|number| number.trim_end_matches(['a', 'f']).parse().ok()).ok_or_else(|| {
            error!(INVALID_VALUE, "{name:?} is no architecture; write \"sm_90\" for a cubin, or \"compute_90\" for PTX")
        })
    }

    pub(super) fn name_for(&self, nvrtc: &Nvrtc) -> Result<String> {
        let (number, known) = (self.number()?, nvrtc.architectures()?);
        let name = match self {
            Self::Named(name) => known.contains(&number).then(|| name.clone()),
            Self::Device(_) if known.contains(&number) => Some(format!("sm_{number}")),
            Self::Device(_) => known.iter().rfind(|older| **older < number).map(|older| format!("compute_{older}")),
        };
        let known = known.iter().map(|number| format!("sm_{number}")).collect::<Vec<_>>().join(", ");
        name.ok_or_else(|| {
            error!(INVALID_VALUE, "NVRTC {} cannot compile for sm_{number}, only for {known}", nvrtc.version / 1000)
        })
    }
}

/// The value of `-I dir`, `-Idir` or `--include-path=dir`, and their like. It may be the next option.
pub(super) fn value_of<'a>(
    option: &'a str,
    names: [&str; 2],
    rest: &mut impl Iterator<Item = &'a str>,
) -> Result<Option<&'a str>> {
    let Some(value) = names.iter().find_map(|name| option.strip_prefix(name)) else { return Ok(None) };
    let value = Some(value.trim_start_matches(['=', ' '])).filter(|value| !value.is_empty()).or_else(|| rest.next());
    value.map(Some).ok_or_else(|| error!(INVALID_VALUE, "the option {option} needs a value"))
}

impl CompileRequest {
    /// `path` names the source in messages, and is where its quoted includes start from.
    pub(in crate::kernel) fn new(source: &str, path: &Path, mut target: Target, given: &[&str]) -> Result<Arc<Self>> {
        let (mut options, mut folders, mut preincludes) = (Vec::new(), Vec::new(), false);
        let mut given = given.iter().map(|option| option.trim()).filter(|option| !option.is_empty());
        while let Some(option) = given.next() {
            if let Some(arch) = value_of(option, ["-arch", "--gpu-architecture"], &mut given)? {
                target = Target::Named(arch.into());
            } else if let Some(folder) = value_of(option, ["-I", "--include-path"], &mut given)? {
                folders.push(PathBuf::from(folder));
            } else {
                preincludes |= option.starts_with("-include") || option.starts_with("--pre-include");
                options.push(option.to_owned());
            }
        }
        let nvrtc = Installation::find(Some(target.number()?))?;
        folders.extend(nvrtc.include_folders.iter().cloned());
        options.extend(folders.iter().map(|folder| format!("-I{}", folder.display())));
        let mut files = includes::gather(source, path, &folders)?;
        files.incomplete |= preincludes;
        if !options.iter().any(|option| option.ends_with("-default-device") || option.ends_with("-execution-space")) {
            options.push("-default-device".into());
        }
        let name = path.to_string_lossy().into_owned();
        Ok(Arc::new(Self { name, files, options, target, nvrtc, has_signatures: true }))
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &String> {
        [&self.files.source].into_iter().chain(self.files.headers.iter().map(|(_, text)| text))
    }

    pub(super) fn cache_entry(&self, instances: &[String]) -> Result<Option<cache::Entry>> {
        if self.files.incomplete {
            return Ok(None);
        }
        let Self { name, files, options, target, nvrtc, .. } = self;
        let headers: Vec<_> = files.headers.iter().map(|(name, _)| name).collect();
        let (compiler, stamps) = (includes::stamp(&nvrtc.library), &files.stamps);
        let settings =
            format!("{:?}", (env!("CARGO_PKG_VERSION"), compiler, target, options, name, headers, stamps, instances));
        cache::Entry::new(digest(self.texts().chain([&settings]).map(|text| text.as_bytes())))
    }

    /// Whether the code is for the linker.
    pub(super) fn is_relocatable(&self) -> bool {
        self.options.iter().any(|option| RELOCATABLE.contains(&&**option) || LTO.contains(&&**option))
    }

    pub(super) fn to_relocatable(&self) -> Arc<Self> {
        Arc::new(Self { options: [&self.options[..], &[RELOCATABLE[0].into()]].concat(), ..self.clone() })
    }

    pub(in crate::kernel) fn without_signatures(self: Arc<Self>) -> Arc<Self> {
        Arc::new(Self { has_signatures: false, ..Arc::unwrap_or_clone(self) })
    }

    /// For a template's instance alone, which should not take as long as all the other kernels.
    pub(super) fn without_plain_kernels(&self) -> Arc<Self> {
        let mut request = self.clone();
        for text in request.files.headers.iter_mut().map(|(_, text)| text).chain([&mut request.files.source]) {
            *text = declarations::without_plain_kernels(text);
        }
        Arc::new(request)
    }
}
