//! Compiles a source, or finds it in the cache.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glib::prelude::*;
use glib::{Bytes, FixedSizeVariantArray, Variant};

use super::includes::{self, Gathered};
use super::{cache, image};
use crate::driver::{self, Compiled, Installation, Nvrtc, Unit};
use crate::ffi::interrupt;
use crate::kernel::signature::declarations::{self, Variable};
use crate::kernel::signature::listing::{self, Listed, Record};
use crate::kernel::signature::names::{parameter_types, source_name};
use crate::kernel::signature::parameter::HANDLE;
use crate::kernel::signature::probe::{self, ProbeRequest};
use crate::sync::Workers;
use crate::types::{Result, digest, ensure, error};

/// NVRTC recurses as deeply as the source nests, so it never runs on a stack whose size the program chose.
static NVRTC: Workers = Workers::new("cudagst-nvrtc").with_stack(512 << 20);

/// What to compile for.
#[derive(Clone, Debug)]
pub(in crate::kernel) enum Target {
    /// Such as "sm_90a", or "compute_90" for PTX.
    Named(String),
    /// A device of this compute capability: a cubin if NVRTC knows it, and else PTX for an older one.
    Device(u32),
}

/// Everything that a compilation depends on.
pub(in crate::kernel) struct CompileRequest {
    name: String,
    files: Gathered,
    options: Vec<String>,
    target: Target,
    nvrtc: Installation,
}

/// The result of one. The recipe stays, so that templates can be instantiated from the same text later.
pub(crate) struct Build {
    pub(in crate::kernel) image: Bytes,
    pub(in crate::kernel) log: String,
    pub(in crate::kernel) kernels: Vec<Listed>,
    pub(in crate::kernel) cached: bool,
    instances: Vec<String>,
    request: Arc<CompileRequest>,
}

/// What the cache holds, as a `GVariant`: the image, the log and the kernels.
type Payload = (FixedSizeVariantArray<Vec<u8>, u8>, String, Vec<Record>);

pub(in crate::kernel) fn read_payload(bytes: Vec<u8>) -> Option<Payload> {
    Variant::from_data::<Payload, _>(bytes).get()
}

impl Target {
    /// The compute capability.
    fn number(&self) -> Result<u32> {
        let name = match self {
            Self::Device(number) => return Ok(*number),
            Self::Named(name) => name,
        };
        let number = name.strip_prefix("sm_").or(name.strip_prefix("compute_"));
        number.and_then(|number| number.trim_end_matches(['a', 'f']).parse().ok()).ok_or_else(|| {
            error!(INVALID_VALUE, "{name:?} is no architecture; write \"sm_90\" for a cubin, or \"compute_90\" for PTX")
        })
    }

    fn name_for(&self, nvrtc: &Nvrtc) -> Result<String> {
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
fn value_of<'a>(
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
        Ok(Arc::new(Self { name: path.to_string_lossy().into_owned(), files, options, target, nvrtc }))
    }

    fn texts(&self) -> impl Iterator<Item = &String> {
        [&self.files.source].into_iter().chain(self.files.headers.iter().map(|(_, text)| text))
    }

    fn cache_entry(&self, instances: &[String]) -> Result<Option<cache::Entry>> {
        if self.files.incomplete {
            return Ok(None);
        }
        let Self { name, files, options, target, nvrtc } = self;
        let headers: Vec<_> = files.headers.iter().map(|(name, _)| name).collect();
        let (compiler, stamps) = (includes::stamp(&nvrtc.library), &files.stamps);
        let settings =
            format!("{:?}", (env!("CARGO_PKG_VERSION"), compiler, target, options, name, headers, stamps, instances));
        cache::Entry::new(digest(self.texts().chain([&settings]).map(|text| text.as_bytes())))
    }

    /// `instances` are the templates to instantiate.
    pub(in crate::kernel) fn build(self: Arc<Self>, instances: Vec<String>) -> Result<Arc<Build>> {
        let entry = self.cache_entry(&instances)?;
        let stored = entry.as_ref().and_then(|entry| read_payload(entry.load()?));
        let cached = stored.is_some();
        let (image, log, records) = match stored {
            Some(payload) => payload,
            None => {
                let (request, instances) = (self.clone(), instances.clone());
                driver::finish_compiling_at_exit();
                let payload = interrupt::run_on(&NVRTC, move || driver::compiling(|| request.compile(&instances)))?;
                entry.inspect(|entry| entry.store(payload.to_variant().data()));
                payload
            }
        };
        Ok(Arc::new(Build {
            image: Bytes::from_owned(image.into_inner()),
            log,
            kernels: listing::list(records),
            cached,
            instances,
            request: self,
        }))
    }

    fn compile(&self, instances: &[String]) -> Result<Payload> {
        let nvrtc = Nvrtc::load(&self.nvrtc.library)?;
        let run = |source: &str, options: &[String], expressions: &[String]| {
            let options = &[&self.options, options].concat();
            nvrtc.compile(&Unit { name: &self.name, source, headers: &self.files.headers, options, expressions })
        };
        let arch = self.target.name_for(nvrtc)?;
        let Compiled { image, log, symbols: instance_symbols } =
            run(&self.files.source, &[format!("-arch={arch}")], instances).map_err(
                |failure| match includes::advice_for(&failure.to_string(), !self.nvrtc.include_folders.is_empty()) {
                    Some(advice) => failure.advise(advice),
                    None => failure,
                },
            )?;
        ensure!(
            !image.is_empty(),
            INVALID_VALUE,
            "with the options {:?} NVRTC makes no code that can be loaded",
            self.options
        );

        let aliases = |symbol: &str| -> Vec<String> {
            instances
                .iter()
                .zip(&instance_symbols)
                .filter(|(_, other)| *other == symbol)
                .map(|(alias, _)| alias.clone())
                .collect()
        };
        let name_in_source = |symbol: &str| match symbol.starts_with("_Z") {
            true => aliases(symbol).pop(),
            false => self.texts().find_map(|text| declarations::qualified_kernel(text, symbol)),
        };
        let symbols = image::symbols(&image)?.kernels;
        let questions: Vec<_> =
            symbols.iter().filter_map(|symbol| ProbeRequest::about(symbol, || name_in_source(symbol))).collect();

        // Only names are wanted of this pass, so it stops as early as this NVRTC can.
        let mut options = vec![format!("-arch={}", arch.replace("sm_", "compute_"))];
        options.extend((nvrtc.version >= 13000).then(|| "--fdevice-syntax-only".into()));
        let ask = |prologue: &str, questions: Vec<ProbeRequest>| {
            let probed = [prologue, &self.files.source, probe::TEMPLATES].concat();
            let answers = probe::answer(&questions, &|expressions| {
                let mut symbols = run(&probed, &options, &[expressions, instances].concat())?.symbols;
                symbols.truncate(expressions.len());
                Ok(symbols)
            });
            let answered = questions.into_iter().zip(answers);
            HashMap::<_, _>::from_iter(answered.filter_map(|(question, answer)| Some((question.symbol, answer?))))
        };
        let mut answers = ask("", questions);

        let by_name = |symbol: &String| {
            let declared = answers.get(symbol).map(|all| all.iter().map(|(declared, ..)| declared.clone()).collect());
            let has_handle = declared.or_else(|| parameter_types(symbol))?.iter().any(|name| name == HANDLE);
            has_handle
                .then(|| ProbeRequest::by_name(symbol, &name_in_source(symbol).unwrap_or_else(|| source_name(symbol))))
        };
        let disguised = probe::disguises(self.texts().chain(&self.options))
            .map(|prologue| ask(&prologue, symbols.iter().filter_map(by_name).collect()))
            .unwrap_or_default();
        let record = |symbol: &String| {
            let images = disguised.get(symbol).map(|answer| probe::images(answer)).unwrap_or_default();
            (symbol.clone(), aliases(symbol), answers.remove(symbol), images)
        };
        Ok((image.into(), log, symbols.iter().map(record).collect()))
    }
}

impl Build {
    /// The same program with more template instances.
    pub(in crate::kernel) fn instantiate(&self, names: &[&str]) -> Result<Arc<Self>> {
        let instances = self.instances.iter().cloned().chain(names.iter().map(|name| name.to_string()));
        self.request.clone().build(instances.collect())
    }

    /// Finds a kernel, here or, if the name is that of a template instance, in a build that has it.
    pub(in crate::kernel) fn find(self: &Arc<Self>, name: &str) -> Result<(Arc<Self>, usize)> {
        let build = match listing::find(&self.kernels, name)? {
            None if name.contains('<') => self.instantiate(&[name])?,
            _ => self.clone(),
        };
        let index = listing::find(&build.kernels, name)?.ok_or_else(|| listing::unknown(&self.kernels, name))?;
        Ok((build, index))
    }

    /// `kernel` is a name as `Listed` has it.
    pub(in crate::kernel) fn parameter_names(&self, kernel: &str) -> Option<Vec<&str>> {
        let bare = kernel.split(['<', '(']).next()?.rsplit("::").next()?;
        declarations::parameter_names(self.request.texts().map(String::as_str), bare)
    }

    /// A variable of the user's that a kernel or the host can change.
    pub(in crate::kernel) fn mutable_variable(&self) -> Result<Option<String>> {
        const LIBRARIES: [&str; 6] = ["cuda::", "cooperative_groups::", "nv::", "cub::", "thrust::", "std::"];
        let texts: Vec<_> = self.request.texts().map(String::as_str).collect();
        let is_mutable = |name: &String| {
            let last = name.rsplit("::").next().and_then(|last| last.split('<').next()).unwrap_or(name);
            !LIBRARIES.iter().any(|prefix| name.starts_with(prefix))
                && match declarations::variable(&texts, last) {
                    // The compiler's own, such as strings and tables, have reserved names.
                    Variable::Unmentioned => !["$", ".", "__"].iter().any(|prefix| name.starts_with(prefix)),
                    found => found == Variable::Mutable,
                }
        };
        Ok(image::symbols(&self.image)?.variables.iter().map(|symbol| source_name(symbol)).find(is_mutable))
    }
}
