//! The C functions, generated from the public Rust API.
//!
//! Each one hands its arguments to `from_c`, whose contract is that of the header, inside `guard`.
#![allow(unused_unsafe, unused_variables, clippy::all, clippy::undocumented_unsafe_blocks)]

use std::ffi::{c_char, c_void};

use cudagst_sys::{InterruptFunc, ReleaseFunc};
use gio_sys::{GAsyncReadyCallback, GAsyncResult, GCancellable};
use glib::prelude::*;
use glib::translate::IntoGlib;
use glib::{Bytes, ParamSpec, Value};
use glib_sys::{GBytes, GError, GList, GType};
use gobject_sys::GObject;

use crate::ffi::{boxed, from_c, guard, property, registry, task, to_c};
use crate::*;

include!(concat!(env!("OUT_DIR"), "/exports.rs"));
