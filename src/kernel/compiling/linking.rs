//! Joins programs with nvJitLink, or finds the result in the cache.

use std::collections::HashMap;
use std::sync::Arc;

use glib::Bytes;

use super::build::{Build, Origin};
use super::passes::NVRTC;
use super::request::{Target, value_of};
use super::source::read_file;
use super::{cache, image, includes};
use crate::driver::{self, Companion, InputKind, Installation, LinkInput, Nvrtc};
use crate::ffi::interrupt;
use crate::kernel::signature::listing;
use crate::kernel::signature::names::source_name;
use crate::types::{PrefixError, Result, bail, digest, ensure, error};

pub(crate) const LINKER: Companion = Companion {
    title: "nvJitLink, the CUDA linker library,",
    files: ["libnvJitLink.so.13", "libnvJitLink.so.12"],
    wheels: ["nvidia-nvjitlink", "nvidia-nvjitlink-cu12"],
    folder: "nvidia/nvjitlink/lib",
    variable: "CUDAGST_NVJITLINK_LIBRARY",
};

const DEVICE_RUNTIME: Companion = Companion {
    title: "CUDA's device runtime, with which a kernel launches a kernel,",
    files: ["libcudadevrt.a"; 2],
    wheels: ["nvidia-cuda-runtime", "nvidia-cuda-runtime-cu12"],
    folder: "nvidia/cuda_runtime/lib",
    variable: "CUDAGST_CUDADEVRT_LIBRARY",
};

/// For one of its own kernels or variables.
pub(in crate::kernel) fn is_of_device_runtime(symbol: &str) -> bool {
    symbol.contains("_cuda_device_runtime_") || symbol.starts_with("cudartError")
}

/// nvJitLink crashes on an architecture that it does not know. It only prints a second definition, and takes either.
fn check(parts: &[Arc<Build>], arch: &str) -> Result<()> {
    let (target, mut definers) = (Target::Named(arch.into()), HashMap::new());
    target.name_for(Nvrtc::load(&Installation::find(Some(target.number()?))?.library)?)?;
    for (position, part) in (1..).zip(parts) {
        if let Some(own) = part.arch().filter(|_| image::kind(&part.image) == InputKind::Cubin) {
            let (wanted, found) = (target.number()?, Target::Named(own.clone()).number()?);
            ensure!(
                found / 10 == wanted / 10 && found <= wanted,
                INVALID_VALUE,
                "program {position} is for {own}, not {arch}"
            );
        }
        for symbol in image::symbols(&part.image).unwrap_or_default().exported {
            if let Some(first) = definers.insert(symbol.clone(), position).filter(|first| *first != position) {
                bail!(
                    COMPILE,
                    "the code does not link: programs {first} and {position} both define {}",
                    source_name(&symbol)
                );
            }
        }
    }
    Ok(())
}

fn run_linker(library: &std::path::Path, parts: &[Arc<Build>], options: &[String]) -> Result<Vec<u8>> {
    let names: Vec<_> =
        (1..).zip(parts).map(|(position, part)| format!("program {position} ({})", part.name())).collect();
    let inputs = || {
        parts.iter().zip(&names).map(|(part, name)| LinkInput {
            kind: image::kind(&part.image),
            name,
            bytes: &part.image,
        })
    };
    match driver::link(library, &inputs().collect::<Vec<_>>(), options) {
        Err(failure) if ["'__cuda", "'cuda"].iter().any(|start| failure.to_string().contains(start)) => {
            let bytes = &read_file(&DEVICE_RUNTIME.find()?, |_| image::IMAGE_LIMIT)?;
            let runtime = LinkInput { kind: InputKind::Library, name: "libcudadevrt.a", bytes };
            driver::link(library, &inputs().chain([runtime]).collect::<Vec<_>>(), options)
        }
        outcome => outcome,
    }
}

/// The newest that any part was compiled for, unless the options name one.
fn arch_for(parts: &[Arc<Build>]) -> Result<String> {
    let newest = parts
        .iter()
        .filter_map(|part| part.arch())
        .max_by_key(|name| (Target::Named(name.clone()).number().ok(), name.len()));
    newest.ok_or_else(|| {
        error!(INVALID_VALUE, "none of the programs says what GPU it is for; give an option such as \"-arch=sm_90\"")
    })
}

pub(in crate::kernel) fn link(parts: &[Arc<Build>], given: &[&str]) -> Result<Arc<Build>> {
    ensure!(!parts.is_empty(), INVALID_VALUE, "there are no programs to link");
    let relocatable =
        |(position, part): (usize, &Arc<Build>)| part.to_relocatable().prefix_error(format_args!("program {position}"));
    let parts = (1..).zip(parts).map(relocatable).collect::<Result<Vec<_>>>()?;
    let (mut options, mut arch) = (Vec::new(), None);
    let mut given = given.iter().map(|option| option.trim()).filter(|option| !option.is_empty());
    while let Some(option) = given.next() {
        match value_of(option, ["-arch", "--gpu-architecture"], &mut given)? {
            Some(named) => arch = Some(Target::Named(named.into()).number().map(|_| named.to_owned())?),
            None => options.push(option.to_owned()),
        }
    }
    let arch = arch.map_or_else(|| arch_for(&parts), Ok)?.replace("compute_", "sm_");
    options.push(format!("-arch={arch}"));
    if parts.iter().any(|part| image::is_lto(&part.image)) && !options.iter().any(|option| option == "-lto") {
        options.push("-lto".into());
    }

    let library = LINKER.find()?;
    let settings = format!("{:?}", (env!("CARGO_PKG_VERSION"), includes::stamp(&library), &options));
    let entry = cache::Entry::new(digest(parts.iter().map(|part| &part.image[..]).chain([settings.as_bytes()])))?;
    let stored = entry.as_ref().and_then(cache::Entry::load);
    let cached = stored.is_some();
    let image = stored.map_or_else(
        || {
            let parts = parts.clone();
            driver::finish_compiling_at_exit();
            let image = interrupt::run_on(&NVRTC, move || {
                driver::compiling(|| check(&parts, &arch).and_then(|()| run_linker(&library, &parts, &options)))
            });
            image.inspect(|image| entry.iter().for_each(|entry| entry.store(image)))
        },
        Ok,
    )?;
    let mut symbols = image::symbols(&image)?.kernels;
    symbols.retain(|symbol| !is_of_device_runtime(symbol));
    Ok(Arc::new(Build {
        image: Bytes::from_owned(image),
        log: parts.iter().map(|part| &*part.log).filter(|log| !log.is_empty()).collect::<Vec<_>>().join("\n"),
        kernels: listing::list_symbols(symbols, parts.iter().flat_map(|part| &part.kernels)),
        cached,
        nvrtc_version: parts.iter().map(|part| part.nvrtc_version).max().unwrap_or(0),
        origin: Origin::Linked(parts),
    }))
}
