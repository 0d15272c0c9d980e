//! The C functions, generated from the public Rust API.
#![allow(unused_unsafe, unused_variables, clippy::all, clippy::undocumented_unsafe_blocks)]

use std::ffi::{c_char, c_void};

use gio_sys::{GAsyncReadyCallback, GAsyncResult, GCancellable};
use glib::prelude::*;
use glib::translate::{IntoGlib, IntoGlibPtr};
use glib::{ParamSpec, Value};
use glib_sys::{GError, GList, GType};
use gobject_sys::GObject;
use gst::ffi::{GstBuffer, GstCaps, GstMiniObject};

use crate::ffi::cudagst::{Context, Stream, Tensor};
use crate::ffi::{from_c, guard, property, task, to_c};
use crate::*;

include!(concat!(env!("OUT_DIR"), "/exports.rs"));
