//! The runs of NVRTC that make up one compilation: one for the code, and at most two kinds for the signatures.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::channel;

use super::build::Payload;
use super::request::{CompileRequest, LTO};
use super::{image, includes, precompiled};
use crate::driver::{self, Compiled, Nvrtc, Unit};
use crate::kernel::signature::listing::{self, Record};
use crate::kernel::signature::names::parameter_types;
use crate::kernel::signature::parameter::{HANDLE, SURFACE, TEXTURE};
use crate::kernel::signature::probe::{self, ProbeRequest};
use crate::kernel::signature::type_table::{TypeRecord, TypeTable};
use crate::kernel::signature::{debug_info, declarations};
use crate::sync::Workers;
use crate::types::{Result, ensure};

/// NVRTC recurses as deeply as the source nests, so it never runs on a stack whose size the program chose.
pub(super) static NVRTC: Workers = Workers::new("cudagst-nvrtc").with_stack(512 << 20);

/// How the options start that would undo `-G`, or that it has no use for.
const NOT_FOR_DEBUGGING: [&str; 10] = [
    "-G",
    "--device-debug",
    "-dopt",
    "--dopt",
    "-lineinfo",
    "--generate-line-info",
    "-Ofc",
    "--Ofast",
    "-gen-opt-lto",
    "--gen-opt-lto",
];

#[derive(Clone)]
struct Compilation {
    request: Arc<CompileRequest>,
    instances: Vec<String>,
    nvrtc: &'static Nvrtc,
    arch: String,
}

impl Compilation {
    fn run(&self, source: &str, options: &[String], expressions: &[String]) -> Result<Compiled> {
        let CompileRequest { name, files, .. } = &*self.request;
        let expressions = &[expressions, &self.instances].concat();
        precompiled::compile(
            self.nvrtc,
            &Unit { name, source, headers: &files.headers, options, expressions },
            // A header that we have not read could change unseen.
            if files.incomplete { &[] } else { &files.stamps },
        )
    }

    fn make_code(&self) -> Result<Compiled> {
        let CompileRequest { files, options, nvrtc, .. } = &*self.request;
        let mut all = [&options[..], &[format!("-arch={}", self.arch)]].concat();
        // The library's own code does without the declarations that this leaves out, which take 15 ms to read.
        all.extend((!self.request.has_signatures && self.nvrtc.version >= 12040).then(|| "--minimal".into()));
        let compiled = self.run(&files.source, &all, &[]);
        let compiled = compiled.map_err(|failure| {
            match includes::advice_for(&failure.to_string(), !nvrtc.include_folders.is_empty()) {
                Some(advice) => failure.advise(advice),
                None => failure,
            }
        })?;
        ensure!(
            !compiled.image.is_empty(),
            INVALID_VALUE,
            "with the options {options:?} NVRTC makes no code that can be loaded"
        );
        Ok(compiled)
    }

    /// PTX that is not optimized, and so takes little more than reading the source.
    fn debug(&self, epilogue: &str, expressions: &[String]) -> Result<Compiled> {
        let is_kept = |option: &&String| !NOT_FOR_DEBUGGING.iter().any(|start| option.starts_with(start));
        let plain = |option: &String| if LTO.contains(&&**option) { "-rdc=true".into() } else { option.clone() };
        let own = ["-G".into(), format!("-arch={}", self.arch.replace("sm_", "compute_"))];
        let mut options: Vec<_> = self.request.options.iter().filter(is_kept).map(plain).chain(own).collect();
        let mut is_first = true;
        options.retain(|option| option != "-rdc=true" || std::mem::take(&mut is_first));
        self.run(&[&self.request.files.source, epilogue].concat(), &options, expressions)
    }

    /// Starts the pass for debug information beside the one for the code, and returns the wait for it.
    fn start_debugging(&self) -> Result<impl FnOnce() -> Option<Compiled> + use<>> {
        let (compilation, (sender, receiver)) = (self.clone(), channel());
        NVRTC.start(move || {
            drop(sender.send(driver::compiling(|| compilation.debug("", &[]))));
        })?;
        Ok(move || receiver.recv().ok()?.ok())
    }

    fn probe(
        &self,
        symbols: HashSet<&str>,
        alias: impl Fn(&str) -> Option<String>,
    ) -> HashMap<String, Vec<probe::Described>> {
        if symbols.is_empty() {
            return HashMap::new();
        }
        let mut names = declarations::qualified_kernels(self.request.texts().map(String::as_str), &symbols);
        let ask = |symbol: &&str| ProbeRequest::about(symbol, alias(symbol).or_else(|| names.remove(*symbol)));
        probe::answer(symbols.iter().map(ask).collect(), |expressions| {
            Ok(self.debug(probe::TEMPLATES, expressions)?.symbols)
        })
    }

    fn describe(&self, code: &Compiled, debugged: Option<Compiled>) -> Result<(Vec<Record>, Vec<TypeRecord>)> {
        // LTO IR is opaque.
        let listed = debugged.as_ref().filter(|_| image::is_lto(&code.image)).unwrap_or(code);
        let symbols = image::symbols(&listed.image)?.kernels;
        let has_images =
            self.request.texts().chain(&self.request.options).any(|it| it.contains(TEXTURE) || it.contains(SURFACE));
        let is_open = |symbol: &String| {
            !listing::is_self_describing(symbol)
                || has_images && parameter_types(symbol).is_some_and(|types| types.iter().any(|name| name == HANDLE))
        };
        let is_needed = self.request.has_signatures && symbols.iter().any(is_open);
        let debugged = debugged.or_else(|| is_needed.then(|| self.debug("", &[]).ok())?);
        let read = debugged.and_then(|it| debug_info::read(&String::from_utf8_lossy(&it.image), &symbols));
        let (types, mut indices): (TypeTable, _) = read.unwrap_or_default();

        let mut aliases = HashMap::<_, Vec<_>>::new();
        for (alias, symbol) in self.instances.iter().zip(&code.symbols) {
            aliases.entry(symbol.as_str()).or_default().push(alias.clone());
        }
        let needs_probe = |symbol: &&String| match indices.get(*symbol) {
            Some(indices) => indices.iter().any(|index| types.needs_probe(*index)),
            None => is_needed && !listing::is_self_describing(symbol),
        };
        let asked = symbols.iter().filter(needs_probe).map(String::as_str).collect();
        let mut answers = self.probe(asked, |symbol| aliases.get(symbol)?.last().cloned());
        let record = |symbol: &String| {
            (
                symbol.clone(),
                aliases.remove(&**symbol).unwrap_or_default(),
                answers.remove(symbol),
                indices.remove(symbol),
            )
        };
        Ok((symbols.iter().map(record).collect(), types.0))
    }
}

/// To be called on a thread of `NVRTC`.
pub(super) fn compile(request: Arc<CompileRequest>, instances: Vec<String>) -> Result<Payload> {
    let nvrtc = Nvrtc::load(&request.nvrtc.library)?;
    let compilation = Compilation { arch: request.target.name_for(nvrtc)?, request, instances, nvrtc };
    let request = &compilation.request;
    let will_need_types = request.texts().any(|text| text.contains("extern \"C\""))
        || request.options.iter().any(|option| LTO.contains(&&**option));
    let debugging = (request.has_signatures && will_need_types).then(|| compilation.start_debugging()).transpose()?;
    let code = compilation.make_code()?;
    let (records, types) = compilation.describe(&code, debugging.and_then(|wait| wait()))?;
    Ok((code.image.into(), code.log, records, types, nvrtc.version))
}
