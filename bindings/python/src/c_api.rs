//! The functions of libcudagst that take values which PyGObject would convert wrongly or slowly.

use glib_sys::{GBytes, GError, GType, gboolean, gpointer};
use gobject_sys::{GObject, GValue};

type Object = *mut GObject;
type Failure = *mut *mut GError;
pub type Release = Option<unsafe extern "C-unwind" fn(gpointer)>;
/// What tensors and arrays both have.
pub type WriteAll = unsafe extern "C" fn(Object, Object, *mut GBytes, Failure) -> gboolean;
pub type ReadAll = unsafe extern "C" fn(Object, Object, gpointer, usize, Failure) -> gboolean;

unsafe extern "C" {
    pub safe fn cuda_gst_launch_config_get_type() -> GType;
    pub safe fn cuda_gst_foreign_tensor_get_type() -> GType;
    pub fn cuda_gst_set_interrupt_func(interrupt: Option<unsafe extern "C" fn() -> gboolean>);
    pub fn cuda_gst_foreign_tensor_new(managed: u64, error: Failure) -> gpointer;
    pub fn cuda_gst_foreign_tensor_new_legacy(managed: u64, error: Failure) -> gpointer;
    pub fn cuda_gst_foreign_tensor_free(tensor: gpointer);
    pub fn cuda_gst_foreign_tensor_set_producer_stream(tensor: gpointer, handle: u64);
    pub fn cuda_gst_foreign_tensor_make_read_only(tensor: gpointer);
    pub fn cuda_gst_foreign_tensor_make_stream_ordered(tensor: gpointer);
    pub fn cuda_gst_tensor_is_copy_on_export(tensor: Object) -> gboolean;
    pub fn cuda_gst_tensor_to_dlpack(tensor: Object, stream: i64, error: Failure) -> u64;
    pub fn cuda_gst_tensor_to_dlpack_legacy(tensor: Object, stream: i64, error: Failure) -> u64;
    pub fn cuda_gst_tensor_get_dlpack_device_type(tensor: Object) -> i32;
    pub fn cuda_gst_tensor_get_dlpack_device_id(tensor: Object) -> i32;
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
    pub fn cuda_gst_graph_launch(graph: Object, stream: Object, error: Failure) -> gboolean;
    pub fn cuda_gst_graph_add_kernel(
        graph: Object,
        after: *const Object,
        n_after: usize,
        kernel: Object,
        config: gpointer,
        args: *const GValue,
        count: usize,
        error: Failure,
    ) -> Object;
    pub fn cuda_gst_graph_node_set_arg(node: Object, index: u32, value: *const GValue, error: Failure) -> gboolean;
    pub fn cuda_gst_buffer_new(stream: Object, size: u64, error: Failure) -> Object;
    pub fn cuda_gst_buffer_new_registered_at(
        context: Object,
        address: u64,
        size: u64,
        read_only: gboolean,
        release: Release,
        user_data: gpointer,
        error: Failure,
    ) -> Object;
    pub fn cuda_gst_context_new_wrapped(handle: u64, release: Release, user_data: gpointer, error: Failure) -> Object;
    pub fn cuda_gst_stream_new_wrapped(
        context: Object,
        handle: u64,
        release: Release,
        user_data: gpointer,
        error: Failure,
    ) -> Object;
    pub fn cuda_gst_array_new_wrapped(
        context: Object,
        handle: u64,
        release: Release,
        user_data: gpointer,
        error: Failure,
    ) -> Object;
    pub fn cuda_gst_buffer_new_wrapped(
        context: Object,
        address: u64,
        size: u64,
        release: Release,
        user_data: gpointer,
        error: Failure,
    ) -> Object;
    pub fn cuda_gst_buffer_slice(buffer: Object, offset: u64, size: u64, error: Failure) -> Object;
    pub fn cuda_gst_buffer_get_size(buffer: Object) -> u64;
    pub fn cuda_gst_buffer_get_host_address(buffer: Object) -> u64;
    pub fn cuda_gst_buffer_is_read_only(buffer: Object) -> gboolean;
    pub fn cuda_gst_tensor_write(tensor: Object, stream: Object, bytes: *mut GBytes, error: Failure) -> gboolean;
    pub fn cuda_gst_array_write(array: Object, stream: Object, bytes: *mut GBytes, error: Failure) -> gboolean;
    pub fn cuda_gst_array_read_into(
        array: Object,
        stream: Object,
        to: gpointer,
        size: usize,
        error: Failure,
    ) -> gboolean;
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
