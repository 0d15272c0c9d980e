//! Compiled code, with its signatures and what it was made from.

use std::sync::Arc;

use glib::prelude::*;
use glib::{Bytes, FixedSizeVariantArray, Variant};

use super::request::{CompileRequest, Target};
use super::{image, linking, passes};
use crate::driver;
use crate::ffi::interrupt;
use crate::kernel::signature::declarations;
use crate::kernel::signature::listing::{self, Listed, Record};
use crate::kernel::signature::type_table::{TypeRecord, TypeTable};
use crate::types::{Result, bail, ensure};

/// What NVRTC says of a source that needs the linker.
const NEEDS_LINKER: [&str; 3] =
    ["device-side kernel launch", "separate compilation mode", "Unresolved extern function 'cuda"];

pub(crate) struct Build {
    pub(in crate::kernel) image: Bytes,
    pub(in crate::kernel) log: String,
    pub(in crate::kernel) kernels: Vec<Listed>,
    pub(in crate::kernel) cached: bool,
    /// 0 for code that came compiled.
    pub(super) nvrtc_version: i32,
    pub(super) origin: Origin,
}

pub(super) enum Origin {
    /// With the templates' instances. More can be made from the same text later.
    Source(Arc<CompileRequest>, Vec<String>),
    Linked(Vec<Arc<Build>>),
    /// With its name.
    Precompiled(String),
}

/// What the cache holds, as a `GVariant`: the image, the log, the kernels, their types, and NVRTC's version.
pub(in crate::kernel) type Payload = (FixedSizeVariantArray<Vec<u8>, u8>, String, Vec<Record>, Vec<TypeRecord>, i32);

pub(in crate::kernel) fn read_payload(bytes: Vec<u8>) -> Option<Payload> {
    Variant::from_data::<Payload, _>(bytes).get()
}

impl CompileRequest {
    /// Compiles, or finds the result in the cache. `instances` are the templates to instantiate.
    pub(in crate::kernel) fn build(self: Arc<Self>, instances: Vec<String>) -> Result<Arc<Build>> {
        let entry = self.cache_entry(&instances)?;
        let stored = entry.as_ref().and_then(|entry| read_payload(entry.load()?));
        let cached = stored.is_some();
        let (image, log, records, types, nvrtc_version) = match stored {
            Some(payload) => payload,
            None => {
                let (request, instances) = (self.clone(), instances.clone());
                let compile = move || match passes::compile(request.clone(), instances.clone()) {
                    Err(failure)
                        if !request.is_relocatable()
                            && NEEDS_LINKER.iter().any(|it| failure.to_string().contains(it)) =>
                    {
                        passes::compile(request.to_relocatable(), instances)
                    }
                    outcome => outcome,
                };
                driver::finish_compiling_at_exit();
                let payload = interrupt::run_on(&passes::NVRTC, move || driver::compiling(compile))?;
                entry.inspect(|entry| entry.store(payload.to_variant().data()));
                payload
            }
        };
        let (image, kernels) = (Bytes::from_owned(image.into_inner()), listing::list(records, &TypeTable(types)));
        Ok(Arc::new(Build { image, log, kernels, cached, nvrtc_version, origin: Origin::Source(self, instances) }))
    }
}

impl Build {
    /// For the linker.
    pub(in crate::kernel) fn precompiled(bytes: &[u8], name: &str) -> Result<Arc<Self>> {
        let image = image::checked_for_linking(bytes)?.into_owned();
        let kernels = listing::list_symbols(image::symbols(&image).unwrap_or_default().kernels, [].iter());
        let (image, origin) = (Bytes::from_owned(image), Origin::Precompiled(name.into()));
        Ok(Arc::new(Self { image, log: String::new(), kernels, cached: false, nvrtc_version: 0, origin }))
    }

    pub(super) fn name(&self) -> &str {
        match &self.origin {
            Origin::Source(request, _) => &request.name,
            Origin::Linked(_) => "linked",
            Origin::Precompiled(name) => name,
        }
    }

    /// Such as "sm_90a", if that is known.
    pub(super) fn arch(&self) -> Option<String> {
        match &self.origin {
            Origin::Source(request, _) => Some(match &request.target {
                Target::Named(name) => name.clone(),
                Target::Device(number) => format!("sm_{number}"),
            }),
            _ => image::arch(&self.image),
        }
    }

    /// Whether `kernels` has them all. A fatbin's are known only to the driver.
    pub(in crate::kernel) fn is_listed(&self) -> bool {
        !matches!(self.origin, Origin::Precompiled(_))
    }

    pub(super) fn to_relocatable(self: &Arc<Self>) -> Result<Arc<Self>> {
        match &self.origin {
            Origin::Source(request, instances) if !request.is_relocatable() => {
                request.to_relocatable().build(instances.clone())
            }
            Origin::Source(..) => Ok(self.clone()),
            _ if image::is_executable(&self.image) => {
                bail!(
                    INVALID_VALUE,
                    "it is linked already; give its parts, or a cubin that was compiled with -rdc=true"
                )
            }
            _ => Ok(self.clone()),
        }
    }

    /// The same code in a form that the driver can load on a GPU of this compute capability.
    pub(in crate::kernel) fn to_loadable(self: &Arc<Self>, capability: u32) -> Result<Arc<Self>> {
        let (made_by, driver) = (self.nvrtc_version / 1000, driver::driver_version()? / 1000);
        ensure!(
            made_by <= driver,
            CALL_REQUIRES_NEWER_DRIVER,
            "NVRTC {made_by} compiled this, and the driver supports only CUDA {driver}; run `pip install \
             nvidia-cuda-nvrtc-cu{driver} nvidia-cuda-runtime-cu{driver} nvidia-cuda-cccl-cu{driver}`, or update the driver"
        );
        if !image::needs_linking(&self.image) {
            return Ok(self.clone());
        }
        let arch = self.arch().filter(|arch| Target::Named(arch.clone()).number().is_ok_and(|it| it == capability));
        linking::link(std::slice::from_ref(self), &[&format!("-arch={}", arch.unwrap_or(format!("sm_{capability}")))])
    }

    fn source(&self) -> Result<(&Arc<CompileRequest>, &[String])> {
        let Origin::Source(request, instances) = &self.origin else {
            bail!(
                NOT_SUPPORTED,
                "only a program that was compiled from source has templates; instantiate them before linking"
            )
        };
        Ok((request, instances))
    }

    /// The same program with more template instances.
    pub(in crate::kernel) fn instantiate(&self, names: &[&str]) -> Result<Arc<Self>> {
        let (request, instances) = self.source()?;
        request.clone().build(instances.iter().cloned().chain(names.iter().map(|name| name.to_string())).collect())
    }

    /// A build that has this instance of a template, and as little else as can be.
    fn instantiate_alone(&self, name: &str) -> Result<Arc<Self>> {
        let is_whole = |build: &Arc<Self>| {
            !image::needs_linking(&build.image) && listing::find(&build.kernels, name).is_ok_and(|it| it.is_some())
        };
        match self.source()?.0.without_plain_kernels().build(vec![name.into()]) {
            Ok(build) if is_whole(&build) => Ok(build),
            Err(failure) if failure.code() != crate::types::ErrorCode::COMPILE => Err(failure),
            // The template may need one of those kernels, and a message should quote the user's own text.
            _ => self.instantiate(&[name]),
        }
    }

    /// Finds a kernel, here or, if the name is that of a template instance, in a build that has it.
    pub(in crate::kernel) fn find(self: &Arc<Self>, name: &str) -> Result<(Arc<Self>, usize)> {
        let build = match listing::find(&self.kernels, name)? {
            None if name.contains('<') => self.instantiate_alone(name)?,
            _ => self.clone(),
        };
        let index = listing::find(&build.kernels, name)?.ok_or_else(|| listing::unknown(&self.kernels, name))?;
        Ok((build, index))
    }

    /// The sources and their headers.
    pub(in crate::kernel) fn texts(&self) -> Vec<&str> {
        match &self.origin {
            Origin::Source(request, _) => request.texts().map(String::as_str).collect(),
            Origin::Linked(parts) => parts.iter().flat_map(|part| part.texts()).collect(),
            Origin::Precompiled(_) => Vec::new(),
        }
    }

    /// `kernel` is a name as `Listed` has it.
    pub(in crate::kernel) fn parameter_names(&self, kernel: &str) -> Option<Vec<&str>> {
        let bare = kernel.split(['<', '(']).next()?.rsplit("::").next()?;
        declarations::parameter_names(self.texts().into_iter(), bare)
    }
}
