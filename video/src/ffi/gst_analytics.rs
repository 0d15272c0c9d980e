//! GStreamer's analytics library, which came with 1.24 and is loaded at run time.

use std::sync::OnceLock;

use glib::translate::IntoGlib;
use glib_sys::{GQuark, gboolean, gpointer};
use gst::ffi::GstBuffer;

use crate::types::{Result, ensure, error};

const SONAME: &str = "libgstanalytics-1.0.so.0";

pub(crate) struct Detection {
    pub(crate) label: String,
    /// The left and top edges, the width and the height.
    pub(crate) area: [i32; 4],
    pub(crate) score: f32,
}

struct Table {
    get_meta: unsafe extern "C" fn(*mut GstBuffer) -> gpointer,
    add_meta: unsafe extern "C" fn(*mut GstBuffer) -> gpointer,
    add_detection: unsafe extern "C" fn(gpointer, GQuark, i32, i32, i32, i32, f32, *mut [usize; 2]) -> gboolean,
}

fn table() -> Result<&'static Table> {
    static TABLE: OnceLock<Option<Table>> = OnceLock::new();
    // SAFETY: these are the signatures in GStreamer's headers, and the library stays loaded.
    let load = || unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(SONAME).ok()?));
        Some(Table {
            get_meta: *library.get("gst_buffer_get_analytics_relation_meta").ok()?,
            add_meta: *library.get("gst_buffer_add_analytics_relation_meta").ok()?,
            add_detection: *library.get("gst_analytics_relation_meta_add_od_mtd").ok()?,
        })
    };
    let missing = || error!(NO_LIBRARY, "{SONAME} was not found; it is in gst-plugins-bad from 1.24 on");
    TABLE.get_or_init(load).as_ref().ok_or_else(missing)
}

pub(crate) fn check_is_there() -> Result<()> {
    table().map(drop)
}

pub(crate) fn attach(buffer: &mut gst::BufferRef, Detection { label, area, score }: &Detection) -> Result<()> {
    let (table, [x, y, width, height], label) = (table()?, *area, glib::Quark::from_str(label).into_glib());
    // SAFETY: the buffer is writable, and the last argument has room for the number and the pointer of a `GstAnalyticsMtd`.
    let is_added = unsafe {
        let present = (table.get_meta)(buffer.as_mut_ptr());
        let meta = if present.is_null() { (table.add_meta)(buffer.as_mut_ptr()) } else { present };
        !meta.is_null() && (table.add_detection)(meta, label, x, y, width, height, *score, &mut [0; 2]) != 0
    };
    ensure!(is_added, INTERNAL, "GStreamer did not take a detection");
    Ok(())
}
