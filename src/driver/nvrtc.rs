//! The run-time compiler.

use std::ffi::{CStr, CString, c_char};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::{Once, OnceLock, RwLock};

use cudarc::nvrtc::sys::{nvrtcProgram, nvrtcResult};
use libloading::Library;

use super::exit::is_exiting;
use super::library::reason;
use super::module::c_string;
use super::search::matches;
use super::signals::keep_signals_from;
use super::table::{MISSING, NvrtcTable, Outcome};
use crate::sync::Mutex;
use crate::types::{Result, bail, ensure, error};

pub(crate) struct Nvrtc {
    path: PathBuf,
    table: NvrtcTable,
    /// For compilations that do not optimize.
    twin: OnceLock<Option<(NvrtcTable, File)>>,
    _builtins: Option<Library>,
    /// 1000 × major + 10 × minor, as the driver counts.
    pub(crate) version: i32,
}

/// One run of the compiler.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'a> {
    pub(crate) name: &'a str,
    pub(crate) source: &'a str,
    /// The name and the text of each header that is not to be read from disk.
    pub(crate) headers: &'a [(String, String)],
    pub(crate) options: &'a [String],
    /// Kernels to instantiate, and to report the symbols of.
    pub(crate) expressions: &'a [String],
}

pub(crate) struct Compiled {
    /// LTO IR, a cubin or PTX, whichever there is first, or else nothing.
    pub(crate) image: Vec<u8>,
    pub(crate) log: String,
    pub(crate) symbols: Vec<String>,
}

struct Program<'a>(&'a NvrtcTable, nvrtcProgram);

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: the program is ours.
        let _ = unsafe { self.0.nvrtcDestroyProgram(&mut self.1) };
    }
}

fn check(Outcome { function, code }: Outcome) -> Result<()> {
    match code {
        0 => Ok(()),
        MISSING => bail!(NO_LIBRARY, "the library that was loaded as NVRTC lacks {function}; NVRTC 12 or 13 is needed"),
        code if code == nvrtcResult::NVRTC_ERROR_OUT_OF_MEMORY as u32 => {
            bail!(OUT_OF_MEMORY, "NVRTC ran out of memory")
        }
        code => bail!(COMPILE, "{function} failed with NVRTC's code {code}"),
    }
}

pub(super) fn c_strings<'a>(texts: impl IntoIterator<Item = &'a String>) -> Result<(Vec<CString>, Vec<*const c_char>)> {
    let owned = texts.into_iter().map(|text| c_string(text.as_str())).collect::<Result<Vec<_>>>()?;
    let pointers = owned.iter().map(|text| text.as_ptr()).collect();
    Ok((owned, pointers))
}

impl Nvrtc {
    pub(crate) fn load(path: &Path) -> Result<&'static Self> {
        static LOADED: Mutex<Vec<&'static Nvrtc>> = Mutex::new(Vec::new());
        let mut loaded = LOADED.lock();
        if let Some(nvrtc) = loaded.iter().find(|nvrtc| nvrtc.path == path) {
            return Ok(nvrtc);
        }
        // SAFETY: this is NVRTC, or what the user put in its place.
        let table = unsafe { Library::new(path).map(|library| NvrtcTable::new(library)) }
            .map_err(|failure| error!(NO_LIBRARY, "NVRTC cannot be loaded: {}", reason(&failure)))?;
        let (mut major, mut minor) = (0, 0);
        // SAFETY: writes two integers.
        check(unsafe { table.nvrtcVersion(&mut major, &mut minor) })?;
        ensure!(major >= 12, NO_LIBRARY, "{path:?} is NVRTC {major}.{minor}; 12 or 13 is needed");
        keep_signals_from(path);
        // NVRTC opens this by name alone, which fails outside the loader's path unless it is loaded already.
        let beside = matches(path.parent().unwrap_or(path), &format!("libnvrtc-builtins.so.{major}.{minor}"));
        // SAFETY: it is part of NVRTC.
        let _builtins = beside.first().and_then(|builtins| unsafe { Library::new(builtins) }.ok());
        let nvrtc = &*Box::leak(Box::new(Self {
            path: path.into(),
            table,
            twin: OnceLock::new(),
            _builtins,
            version: major * 1000 + minor * 10,
        }));
        loaded.push(nvrtc);
        Ok(nvrtc)
    }

    /// The compute capabilities that it can compile for, in rising order.
    pub(crate) fn architectures(&self) -> Result<Vec<u32>> {
        let mut count = 0;
        // SAFETY: writes one integer.
        check(unsafe { self.table.nvrtcGetNumSupportedArchs(&mut count) })?;
        let mut architectures = vec![0u32; count as usize];
        // SAFETY: there is room for `count` integers.
        check(unsafe { self.table.nvrtcGetSupportedArchs(architectures.as_mut_ptr().cast()) })?;
        architectures.sort_unstable();
        Ok(architectures)
    }

    /// The loader would give the same file the same state, so this loads a copy of it.
    fn load_twin(&self) -> Option<(NvrtcTable, File)> {
        let mut copy = File::from(rustix::fs::memfd_create("libnvrtc", rustix::fs::MemfdFlags::CLOEXEC).ok()?);
        std::io::copy(&mut File::open(&self.path).ok()?, &mut copy).ok()?;
        let path = PathBuf::from(format!("/proc/self/fd/{}", copy.as_raw_fd()));
        // SAFETY: it is NVRTC again. The file stays open, so no other library gets its name.
        let table = unsafe { Library::new(&path).map(|library| NvrtcTable::new(library)) }.ok()?;
        keep_signals_from(&path);
        Some((table, copy))
    }

    pub(crate) fn compile(&self, unit: &Unit) -> Result<Compiled> {
        // Once NVRTC 13.0 has compiled without optimizing, it makes slower code for every library in the process.
        let is_unoptimized =
            |option: &String| ["-G", "--device-debug", "-Ofc", "--Ofast"].iter().any(|it| option.starts_with(it));
        let twin = unit.options.iter().any(is_unoptimized).then(|| self.twin.get_or_init(|| self.load_twin()).as_ref());
        // With a precompiled header, each copy maps a temporary file of the same name, and would truncate the other's.
        static TEMPORARY_FILE: RwLock<()> = RwLock::new(());
        let has_file = unit.options.iter().any(|option| option.contains("-pch"));
        let Some((table, _)) = twin.flatten() else {
            let _shared = has_file.then(|| TEMPORARY_FILE.read());
            return self.compile_with(&self.table, unit);
        };
        let _alone = has_file.then(|| TEMPORARY_FILE.write());
        static WATCHING_EXIT: Once = Once::new();
        let outcome = self.compile_with(table, unit);
        WATCHING_EXIT.call_once(super::exit::outlast_destructors);
        outcome
    }

    fn compile_with(&self, table: &NvrtcTable, unit: &Unit) -> Result<Compiled> {
        let (source, name) = (c_string(unit.source)?, c_string(unit.name)?);
        let (_names, names) = c_strings(unit.headers.iter().map(|(name, _)| name))?;
        let (_texts, texts) = c_strings(unit.headers.iter().map(|(_, text)| text))?;
        let (_options, mut options) = c_strings(unit.options)?;
        let (_expressions, expressions) = c_strings(unit.expressions)?;
        if self.version >= 12090 {
            // NVRTC's own cache would start the driver, and compiling must not.
            options.push(c"--no-cache".as_ptr());
        }

        // SAFETY: every string outlives the program, each count is its list's length, each output has the
        // size that NVRTC has just given, and a lowered name is copied before the program is destroyed.
        unsafe {
            let mut handle = null_mut();
            let count = names.len() as i32;
            let (texts, names) = if count == 0 { (null(), null()) } else { (texts.as_ptr(), names.as_ptr()) };
            check(table.nvrtcCreateProgram(&mut handle, source.as_ptr(), name.as_ptr(), count, texts, names))?;
            let _program = Program(table, handle);
            for expression in &expressions {
                check(table.nvrtcAddNameExpression(handle, *expression))?;
            }
            let _ = table.nvrtcSetFlowCallback(handle, is_exiting, null_mut());
            let compiled = table.nvrtcCompileProgram(handle, options.len() as i32, options.as_ptr());

            type Size = unsafe fn(&NvrtcTable, nvrtcProgram, *mut usize) -> Outcome;
            type Read = unsafe fn(&NvrtcTable, nvrtcProgram, *mut c_char) -> Outcome;
            let output = |measure: Size, read: Read| {
                let mut size = 0;
                check(measure(table, handle, &mut size))?;
                let mut bytes = vec![0u8; size];
                if size > 0 {
                    check(read(table, handle, bytes.as_mut_ptr().cast()))?;
                }
                Result::Ok(bytes)
            };
            let log = output(NvrtcTable::nvrtcGetProgramLogSize, NvrtcTable::nvrtcGetProgramLog)?;
            let log = String::from_utf8_lossy(&log).replace('\0', "").trim_end().to_owned();
            ensure!(compiled.code == 0 || log.is_empty(), COMPILE, "{} does not compile:\n{log}", unit.name);
            check(compiled)?;

            let mut image = output(NvrtcTable::nvrtcGetLTOIRSize, NvrtcTable::nvrtcGetLTOIR)?;
            if image.is_empty() {
                image = output(NvrtcTable::nvrtcGetCUBINSize, NvrtcTable::nvrtcGetCUBIN)?;
            }
            if image.is_empty() {
                image = output(NvrtcTable::nvrtcGetPTXSize, NvrtcTable::nvrtcGetPTX)?;
                image.pop_if(|byte| *byte == 0);
            }
            let symbol = |expression: &*const c_char| {
                let mut lowered = null();
                check(table.nvrtcGetLoweredName(handle, *expression, &mut lowered))?;
                ensure!(!lowered.is_null(), COMPILE, "{:?} names no kernel", CStr::from_ptr(*expression));
                Ok(CStr::from_ptr(lowered).to_string_lossy().into_owned())
            };
            Ok(Compiled { image, log, symbols: expressions.iter().map(symbol).collect::<Result<_>>()? })
        }
    }
}
