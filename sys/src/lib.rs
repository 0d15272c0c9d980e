//! libcudagst's C API and enums, generated from the same source as its header. Meson does the linking.
#![allow(clippy::unused_unit, reason = "the generator gives every function a result type")]

pub mod dlpack;

use std::ffi::{c_char, c_void};

use gio_sys::{GAsyncReadyCallback, GAsyncResult, GCancellable};
use glib_sys::{GBytes, GError, GList, GQuark, GType, gboolean};
use gobject_sys::{GObject, GValue};

pub type ReleaseFunc = Option<unsafe extern "C" fn(*mut c_void)>;
pub type InterruptFunc = Option<unsafe extern "C" fn() -> gboolean>;

include!(concat!(env!("OUT_DIR"), "/sys.rs"));
