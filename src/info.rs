//! `cudagst-info` prints what CudaGst finds on this machine, and what to do about what is missing.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use crate::collective::get_nccl_version;
use crate::driver::{BLAS, Companion, FFT};
use crate::kernel::{
    LINKER, add_nvrtc_search_path, get_cache_path, get_include_paths, get_nvrtc_path, get_nvrtc_version,
};
use crate::runtime::{Device, get_driver_version, get_version};

const USAGE: &str = "usage: cudagst-info

Prints the driver, NVRTC, the optional libraries, the devices, and the CudaGst typelib that would be loaded.
Exits with 1 if one that every program needs is missing.";

/// Meson sets both: where we install the typelib, and where the system's libgirepository looks.
const OUR_TYPELIB_FOLDER: Option<&str> = option_env!("CUDAGST_BUILD_TYPELIB_DIR");
const SYSTEM_TYPELIB_FOLDER: Option<&str> = option_env!("CUDAGST_BUILD_SYSTEM_TYPELIB_DIR");

type Finding = Result<String, Box<dyn std::error::Error>>;

fn version(number: i32) -> String {
    format!("{}.{}", number / 1000, number % 1000 / 10)
}

fn driver() -> Finding {
    Ok(format!("supports CUDA {}", version(get_driver_version()?)))
}

fn devices() -> Finding {
    let describe = |device: &Device| {
        let (name, arch) = (device.get_name().unwrap_or_default(), device.get_arch().unwrap_or_default());
        format!("{}: {name}, {arch}, {} MiB", device.get_ordinal(), device.get_total_memory() >> 20)
    };
    Ok(Device::list()?.iter().map(describe).collect::<Vec<_>>().join("\n"))
}

fn nvrtc() -> Finding {
    Ok(format!("{} at {}", version(get_nvrtc_version()?), get_nvrtc_path()?.display()))
}

fn headers() -> String {
    match get_include_paths().unwrap_or_default().join("\n") {
        folders if folders.is_empty() => {
            "none; for cuda_fp16.h and its like, run `pip install nvidia-cuda-runtime nvidia-cuda-cccl`".into()
        }
        folders => folders,
    }
}

fn optional(library: &Companion, users: &str) -> String {
    library
        .find()
        .map_or_else(|failure| format!("none, and only {users} it: {failure}"), |path| path.display().to_string())
}

fn nccl() -> String {
    match get_nccl_version() {
        Ok(number) => format!("{}.{}.{}", number / 10000, number / 100 % 100, number % 100),
        Err(failure) => format!("none, and only Communicator needs it: {failure}"),
    }
}

/// The Python package, if this program came with it in a wheel.
fn wheel_package() -> Option<PathBuf> {
    let prefix = glob::Pattern::escape(env::current_exe().ok()?.parent()?.parent()?.to_str()?);
    let typelibs = ["lib*/python3*/*-packages", "."].map(|site| format!("{prefix}/{site}/cudagst/CudaGst-1.0.typelib"));
    Some(typelibs.iter().find_map(|pattern| glob::glob(pattern).ok()?.flatten().next())?.parent()?.into())
}

fn typelib() -> Finding {
    if let Some(package) = wheel_package() {
        return Ok(format!("{}/CudaGst-1.0.typelib, for `from cudagst import CudaGst`", package.display()));
    }
    let mut folders: Vec<PathBuf> = env::var_os("GI_TYPELIB_PATH").iter().flat_map(env::split_paths).collect();
    folders.extend(SYSTEM_TYPELIB_FOLDER.map(PathBuf::from));
    let advice =
        format!("put {} first on GI_TYPELIB_PATH", OUR_TYPELIB_FOLDER.unwrap_or("the folder of CudaGst's own"));
    let mut files = folders.iter().map(|folder| folder.join("CudaGst-1.0.typelib"));
    let Some((contents, path)) = files.find_map(|path| Some((fs::read(&path).ok()?, path))) else {
        return Err(format!("no CudaGst-1.0.typelib is on the search path; {advice}").into());
    };
    // Only ours names a shared library.
    if !contents.windows(10).any(|text| text == b"libcudagst") {
        return Err(
            format!("{} would be loaded, which is GStreamer's and has no classes; {advice}", path.display()).into()
        );
    }
    Ok(path.display().to_string())
}

pub fn main() -> ExitCode {
    // A reader that has gone, such as `head`, is no reason to panic.
    let print = |text: String| _ = writeln!(std::io::stdout(), "{text}");
    match env::args_os().nth(1) {
        Some(flag) if flag == "-h" || flag == "--help" => {
            print(USAGE.into());
            return ExitCode::SUCCESS;
        }
        Some(other) => {
            eprintln!("cudagst-info: unknown argument {other:?}\n{USAGE}");
            return ExitCode::from(2);
        }
        None => {}
    }
    if let Some(packages) = wheel_package().as_deref().and_then(Path::parent) {
        add_nvrtc_search_path(packages);
    }
    let findings = [
        ("CudaGst", Ok(get_version())),
        ("Driver", driver()),
        ("Devices", devices()),
        ("NVRTC", nvrtc()),
        ("Headers", Ok(headers())),
        ("Linker", Ok(optional(&LINKER, "Program.link needs"))),
        ("cuBLAS", Ok(optional(&BLAS, "matrix products need"))),
        ("cuFFT", Ok(optional(&FFT, "Fourier transforms need"))),
        ("NCCL", Ok(nccl())),
        ("Cache", Ok(get_cache_path().display().to_string())),
        ("Typelib", typelib()),
    ];
    for (label, finding) in &findings {
        let text = finding.as_ref().map_or_else(|failure| format!("MISSING: {failure}"), String::clone);
        print(format!("{:9}{}", format!("{label}:"), text.replace('\n', "\n         ")));
    }
    if findings.iter().all(|(_, finding)| finding.is_ok()) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
