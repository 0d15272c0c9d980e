//! nvJitLink, the run-time linker.

use std::ffi::c_void;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use libloading::Library;

use super::library::reason;
use super::module::c_string;
use super::nvrtc::c_strings;
use super::signals::keep_signals_from;
use super::table::{LinkerTable, MISSING, Outcome};
use crate::sync::Mutex;
use crate::types::{Result, bail, error};

/// `nvJitLinkInputType`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum InputKind {
    Cubin = 1,
    Ptx,
    LtoIr,
    Fatbin,
    Object,
    Library,
}

/// The linker trusts the sizes within `bytes`, so they must have been checked.
pub(crate) struct LinkInput<'a> {
    pub(crate) kind: InputKind,
    pub(crate) name: &'a str,
    pub(crate) bytes: &'a [u8],
}

fn load(path: &Path) -> Result<&'static LinkerTable> {
    static LOADED: Mutex<Vec<(PathBuf, &'static LinkerTable)>> = Mutex::new(Vec::new());
    let mut loaded = LOADED.lock();
    if let Some((_, table)) = loaded.iter().find(|(known, _)| known == path) {
        return Ok(table);
    }
    // SAFETY: this is nvJitLink, or what the user put in its place.
    let table = unsafe { Library::new(path).map(|library| LinkerTable::new(library)) }
        .map_err(|failure| error!(NO_LIBRARY, "nvJitLink cannot be loaded: {}", reason(&failure)))?;
    keep_signals_from(path);
    let table = &*Box::leak(Box::new(table));
    loaded.push((path.into(), table));
    Ok(table)
}

struct Link(&'static LinkerTable, *mut c_void);

type Measure = unsafe fn(&LinkerTable, *mut c_void, *mut usize) -> Outcome;
type Read = unsafe fn(&LinkerTable, *mut c_void, *mut u8) -> Outcome;

impl Link {
    fn output(&self, measure: Measure, read: Read) -> Option<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the link is ours, and the output has the size that the linker has just given, and room for a NUL.
        unsafe {
            (!self.1.is_null() && measure(self.0, self.1, &mut size).code == 0).then_some(())?;
            let mut bytes = vec![0; size + 1];
            (read(self.0, self.1, bytes.as_mut_ptr()).code == 0).then(|| bytes[..size].into())
        }
    }

    fn check(&self, Outcome { function, code }: Outcome) -> Result<()> {
        match code {
            0 => return Ok(()),
            MISSING => bail!(NO_LIBRARY, "nvJitLink lacks {function}; update it to 12.3 or later"),
            _ => {}
        }
        let log = self.output(LinkerTable::nvJitLinkGetErrorLogSize, LinkerTable::nvJitLinkGetErrorLog);
        match String::from_utf8_lossy(&log.unwrap_or_default()).replace('\0', "").trim() {
            "" => bail!(COMPILE, "the code does not link: {function} failed with nvJitLink's code {code}"),
            log => bail!(COMPILE, "the code does not link:\n{log}"),
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if !self.1.is_null() {
            // SAFETY: the link is ours.
            let _ = unsafe { self.0.nvJitLinkDestroy(&mut self.1) };
        }
    }
}

/// Returns a cubin. `library` is nvJitLink.
pub(crate) fn link(library: &Path, inputs: &[LinkInput], options: &[String]) -> Result<Vec<u8>> {
    let (table, (_options, options)) = (load(library)?, c_strings(options)?);
    let mut link = Link(table, null_mut());
    // SAFETY: the count is the list's length, and the call writes one handle.
    let created = unsafe { table.nvJitLinkCreate(&mut link.1, options.len() as u32, options.as_ptr()) };
    link.check(created)?;
    // The linker reads PTX up to a NUL, and may look at an input again when it completes.
    let copies: Vec<_> = inputs.iter().map(|input| [input.bytes, &[0]].concat()).collect();
    let names = inputs.iter().map(|input| c_string(input.name)).collect::<Result<Vec<_>>>()?;
    for ((LinkInput { kind, bytes, .. }, copy), name) in inputs.iter().zip(&copies).zip(&names) {
        // SAFETY: the copy has that many bytes, and both it and the name outlive the linking.
        link.check(unsafe { table.nvJitLinkAddData(link.1, *kind as i32, copy.as_ptr(), bytes.len(), name.as_ptr()) })?;
    }
    // SAFETY: the link is ours.
    link.check(unsafe { table.nvJitLinkComplete(link.1) })?;
    let cubin = link.output(LinkerTable::nvJitLinkGetLinkedCubinSize, LinkerTable::nvJitLinkGetLinkedCubin);
    cubin
        .filter(|it| !it.is_empty())
        .ok_or_else(|| error!(INVALID_VALUE, "with these options nvJitLink makes no cubin"))
}
