//! The functions of libcudagst that take values which PyGObject would convert wrongly or slowly.

use glib_sys::{GBytes, GError, GType, gboolean, gpointer};
use gobject_sys::{GObject, GValue};

type Object = *mut GObject;
type Failure = *mut *mut GError;

unsafe extern "C" {
    pub safe fn cuda_gst_launch_config_get_type() -> GType;
    pub fn cuda_gst_kernel_launch(
        kernel: Object,
        stream: Object,
        config: gpointer,
        args: *const GValue,
        count: usize,
        error: Failure,
    ) -> gboolean;
    pub fn cuda_gst_kernel_bind(
        kernel: Object,
        config: gpointer,
        args: *const GValue,
        count: usize,
        error: Failure,
    ) -> Object;
    pub fn cuda_gst_launch_run(launch: Object, stream: Object, error: Failure) -> gboolean;
    pub fn cuda_gst_launch_set_arg(launch: Object, index: u32, value: *const GValue, error: Failure) -> gboolean;
    pub fn cuda_gst_buffer_write(
        buffer: Object,
        stream: Object,
        offset: u64,
        bytes: *mut GBytes,
        error: Failure,
    ) -> gboolean;
    pub fn cuda_gst_buffer_read_into(
        buffer: Object,
        stream: Object,
        offset: u64,
        to: gpointer,
        size: usize,
        error: Failure,
    ) -> gboolean;
    pub fn cuda_gst_tensor_read_into(
        tensor: Object,
        stream: Object,
        to: gpointer,
        size: usize,
        error: Failure,
    ) -> gboolean;
    pub fn cuda_gst_tensor_new_from_bytes(
        stream: Object,
        dtype: i32,
        shape: *const u64,
        count: usize,
        bytes: *mut GBytes,
        error: Failure,
    ) -> Object;
    pub fn cuda_gst_module_new_from_bytes(context: Object, bytes: *mut GBytes, error: Failure) -> Object;
}
