/* What the enums do to the calls that take or give them, where no other C test shows it. */

#include <string.h>
#include <unistd.h>

#include <cudagst/cudagst.h>

#include "headless.h"

static const char SOURCE[] =
  "extern \"C\" __global__ void __launch_bounds__(64) sample(cudaTextureObject_t from, float *to) {\n"
  "  to[blockIdx.x] = tex1D<float>(from, blockIdx.x + 1);\n"
  "}\n";
static const guint64 POOLED_SIZE = 64 << 20;

static CudaGstContext *context;
static CudaGstDevice *device;
static CudaGstStream *stream;
static CudaGstKernel *kernel;
static GError *error;

static void
assert_refused (int code, const char *words)
{
  g_assert_error (error, CUDA_GST_ERROR, code);
  g_assert_nonnull (strstr (error->message, words));
  g_clear_error (&error);
}

static void
assert_holds (CudaGstBuffer *buffer, gconstpointer expected, gsize size)
{
  g_autoptr (GBytes) found = cuda_gst_buffer_read (buffer, stream, 0, size, &error);
  g_assert_no_error (error);
  g_assert_cmpmem (g_bytes_get_data (found, NULL), g_bytes_get_size (found), expected, size);
}

static gboolean
is_on_stand_in (void)
{
  g_autofree char *name = cuda_gst_device_get_name (device);
  return g_str_has_prefix (name, "Stand-in");
}

static CudaGstArray *
new_row (CUarray_format format, guint flags)
{
  g_autoptr (CudaGstExtent) extent = cuda_gst_extent_new (3, 0, 0);
  CudaGstArray *row = cuda_gst_array_new (context, format, 1, extent, flags, &error);
  g_assert_no_error (error);
  return row;
}

static void
test_result (void)
{
  g_assert_null (cuda_gst_device_new (-1, &error));
  assert_refused (CUDA_ERROR_INVALID_DEVICE, "no device -1");
}

static void
test_device_attribute (void)
{
  int major = cuda_gst_device_get_attribute (device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, NULL);
  int minor = cuda_gst_device_get_attribute (device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, NULL);
  g_autofree char *arch = cuda_gst_device_get_arch (device), *expected = g_strdup_printf ("sm_%d%d", major, minor);
  g_assert_cmpstr (arch, ==, expected);
}

static void
test_limit (void)
{
  g_assert_true (cuda_gst_context_set_limit (context, CU_LIMIT_STACK_SIZE, 2048, NULL));
  g_assert_cmpuint (cuda_gst_context_get_limit (context, CU_LIMIT_STACK_SIZE, NULL), ==, 2048);
  g_assert_cmpuint (cuda_gst_context_get_limit (context, CU_LIMIT_MALLOC_HEAP_SIZE, &error), !=, 2048);
  g_assert_no_error (error);
}

static void
test_stream_flags (void)
{
  g_autoptr (CudaGstStream) blocking = cuda_gst_stream_new_full (context, CU_STREAM_DEFAULT, 0, NULL);
  g_autoptr (CudaGstStream) apart = cuda_gst_stream_new_full (context, CU_STREAM_NON_BLOCKING, 0, NULL);
  g_assert_true (cuda_gst_stream_synchronize (blocking, NULL) && cuda_gst_stream_synchronize (apart, NULL));
  g_assert_cmpuint (cuda_gst_stream_get_flags (blocking), ==, CU_STREAM_DEFAULT);
  g_assert_cmpuint (cuda_gst_stream_get_flags (apart), ==, CU_STREAM_NON_BLOCKING);
}

static void
test_event_flags (void)
{
  g_autoptr (CudaGstEvent) start = cuda_gst_event_new (context, CU_EVENT_DEFAULT, NULL);
  g_autoptr (CudaGstEvent) untimed = cuda_gst_event_new (context, CU_EVENT_DISABLE_TIMING, NULL);
  g_autoptr (CudaGstEvent) end = cuda_gst_event_new (context, CU_EVENT_BLOCKING_SYNC, NULL);
  g_assert_true (cuda_gst_event_record (start, stream, NULL) && cuda_gst_event_record (untimed, stream, NULL));
  g_assert_true (cuda_gst_event_record (end, stream, NULL) && cuda_gst_event_synchronize (end, NULL));
  g_assert_cmpfloat (cuda_gst_event_get_elapsed_ms (end, start, &error), >=, 0);
  g_assert_no_error (error);
  cuda_gst_event_get_elapsed_ms (end, untimed, &error);
  assert_refused (CUDA_GST_ERROR_INVALID_HANDLE, "DISABLE_TIMING");
}

static void
test_function_attribute (void)
{
  g_assert_cmpint (cuda_gst_kernel_get_attribute (kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, NULL), ==, 64);
  g_assert_true (cuda_gst_kernel_set_attribute (kernel, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 50, NULL));
  g_assert_cmpint (cuda_gst_kernel_get_attribute (kernel, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, NULL), ==, 50);
}

static void
test_memory_type (void)
{
  g_autoptr (CudaGstBuffer) plain = cuda_gst_buffer_new (stream, 4, NULL);
  g_autoptr (CudaGstBuffer) pinned = cuda_gst_buffer_new_pinned (context, 4, NULL);
  g_autoptr (CudaGstBuffer) managed = cuda_gst_buffer_new_managed (context, 4, NULL);
  g_assert_cmpint (cuda_gst_buffer_get_memory_type (plain), ==, CU_MEMORYTYPE_DEVICE);
  g_assert_cmpint (cuda_gst_buffer_get_memory_type (pinned), ==, CU_MEMORYTYPE_HOST);
  g_assert_cmpint (cuda_gst_buffer_get_memory_type (managed), ==, CU_MEMORYTYPE_UNIFIED);
}

static void
test_pool_handle_types_and_attributes (void)
{
  g_autoptr (CUmemPoolProps) props = cuda_gst_mem_pool_props_new (device, NULL);
  cuda_gst_mem_pool_props_set_handle_types (props, CU_MEM_HANDLE_TYPE_NONE);
  g_autoptr (CudaGstMemoryPool) own = cuda_gst_memory_pool_new (context, props, NULL);
  cuda_gst_memory_pool_export_fd (own, &error);
  assert_refused (CUDA_GST_ERROR_INVALID_VALUE, "POSIX_FILE_DESCRIPTOR");

  cuda_gst_mem_pool_props_set_handle_types (props, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  g_autoptr (CudaGstMemoryPool) shared = cuda_gst_memory_pool_new (context, props, NULL);
  int fd = cuda_gst_memory_pool_export_fd (shared, &error);
  g_assert_no_error (error);
  g_assert_no_errno (close (fd));

  g_autoptr (CudaGstBuffer) buffer = cuda_gst_memory_pool_alloc (own, stream, POOLED_SIZE, NULL);
  g_assert_true (cuda_gst_memory_pool_set_attribute (own, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 5, NULL));
  g_assert_cmpuint (cuda_gst_memory_pool_get_attribute (own, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, NULL), ==, 5);
  g_assert_cmpuint (cuda_gst_memory_pool_get_attribute (own, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, NULL), ==, POOLED_SIZE);
}

static CUmemorytype
memory_type_in_pool (CUmemAllocationType allocation, CUmemLocationType location)
{
  g_autoptr (CUmemPoolProps) props = cuda_gst_mem_pool_props_new (device, NULL);
  g_assert_true (cuda_gst_mem_pool_props_set_alloc_type (props, allocation, NULL));
  g_assert_true (cuda_gst_mem_pool_props_set_location_type (props, location, NULL));
  g_autoptr (CudaGstMemoryPool) pool = cuda_gst_memory_pool_new (context, props, &error);
  g_assert_no_error (error);
  g_autoptr (CudaGstBuffer) buffer = cuda_gst_memory_pool_alloc (pool, stream, 4, NULL);
  return cuda_gst_buffer_get_memory_type (buffer);
}

static void
test_pool_allocation_and_location (void)
{
  g_assert_cmpint (memory_type_in_pool (CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_LOCATION_TYPE_DEVICE), ==, CU_MEMORYTYPE_DEVICE);
  if (cuda_gst_get_driver_version (NULL) < 13000)
    {
      g_test_skip ("pools of other memory came with CUDA 13");
      return;
    }
  g_assert_cmpint (memory_type_in_pool (CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_LOCATION_TYPE_HOST_NUMA), ==, CU_MEMORYTYPE_HOST);
  g_assert_cmpint (memory_type_in_pool (CU_MEM_ALLOCATION_TYPE_MANAGED, CU_MEM_LOCATION_TYPE_DEVICE), ==, CU_MEMORYTYPE_UNIFIED);
}

static void
test_granularity_and_access (void)
{
  guint64 unit = cuda_gst_context_get_granularity (context, CU_MEM_ALLOC_GRANULARITY_MINIMUM, NULL);
  guint64 recommended = cuda_gst_context_get_granularity (context, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED, NULL);
  g_assert_true (unit > 0 && recommended >= unit && recommended % unit == 0);
  g_autoptr (CudaGstReservation) reservation = cuda_gst_reservation_new (context, unit, 0, NULL);
  g_autoptr (CudaGstPhysicalMemory) memory = cuda_gst_physical_memory_new (context, unit, CU_MEM_HANDLE_TYPE_NONE, NULL);
  g_autoptr (CudaGstMapping) mapping = cuda_gst_reservation_map (reservation, 0, memory, CU_MEM_ACCESS_FLAGS_PROT_READWRITE, NULL);
  g_autoptr (CudaGstBuffer) buffer = cuda_gst_mapping_get_buffer (mapping, NULL);

  g_assert_true (cuda_gst_buffer_fill (buffer, stream, 'a', NULL));
  g_assert_true (cuda_gst_mapping_set_access (mapping, device, CU_MEM_ACCESS_FLAGS_PROT_READ, NULL));
  g_assert_cmpint (cuda_gst_mapping_get_access (mapping, device, NULL), ==, CU_MEM_ACCESS_FLAGS_PROT_READ);
  g_assert_false (cuda_gst_buffer_fill (buffer, stream, 'b', &error));
  assert_refused (CUDA_GST_ERROR_INVALID_VALUE, "read-only");
  assert_holds (buffer, "aa", 2);
}

static void
test_ipc_flags (void)
{
  g_autoptr (CudaGstBuffer) exported = cuda_gst_buffer_new_shareable (context, 2, NULL);
  g_assert_true (cuda_gst_buffer_fill (exported, stream, 'a', NULL));
  g_autoptr (GBytes) descriptor = cuda_gst_buffer_export_ipc (exported, NULL);
  g_autoptr (CudaGstBuffer) imported = cuda_gst_buffer_new_from_ipc_full (context, descriptor, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS, &error);
  g_assert_no_error (error);
  assert_holds (imported, "aa", 2);
  cuda_gst_resource_close (CUDA_GST_RESOURCE (exported));
}

static void
test_memory_operations (void)
{
  g_autoptr (CudaGstBuffer) words = cuda_gst_buffer_new_pinned (context, 8, NULL);
  volatile guint32 *on_host = (guint32 *) (guintptr) cuda_gst_buffer_get_host_address (words);
  g_autoptr (CudaGstMemOp) wait = cuda_gst_mem_op_new_wait_value32 (words, 0, 5, CU_STREAM_WAIT_VALUE_EQ, NULL);
  g_autoptr (CudaGstMemOp) barrier = cuda_gst_mem_op_new_memory_barrier (CU_STREAM_MEMORY_BARRIER_TYPE_GPU, NULL);
  g_autoptr (CudaGstMemOp) write = cuda_gst_mem_op_new_write_value32 (words, 4, 7, CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER, NULL);
  g_assert_cmpint (cuda_gst_mem_op_get_operation (wait), ==, CU_STREAM_MEM_OP_WAIT_VALUE_32);
  g_assert_cmpint (cuda_gst_mem_op_get_operation (barrier), ==, CU_STREAM_MEM_OP_BARRIER);
  g_assert_cmpuint (cuda_gst_mem_op_get_flags (barrier), ==, CU_STREAM_MEMORY_BARRIER_TYPE_GPU);
  g_assert_cmpuint (cuda_gst_mem_op_get_flags (write), ==, CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER);

  /* GEQ, the default, would let 6 pass. */
  on_host[0] = 6;
  on_host[1] = 0;
  g_assert_true (cuda_gst_stream_batch_mem_op (stream, (CudaGstMemOp *[]) { wait, barrier, write }, 3, NULL));
  g_usleep (20000);
  g_assert_true (!cuda_gst_stream_is_done (stream, NULL) && on_host[1] == 0);
  on_host[0] = 5;
  assert_holds (words, (guint32[]) { 5, 7 }, 8);
}

static void
test_node_type (void)
{
  g_autoptr (CudaGstGraph) graph = cuda_gst_graph_new (context, NULL);
  g_autoptr (CudaGstBuffer) from = cuda_gst_buffer_new (stream, 8, NULL), to = cuda_gst_buffer_new_pinned (context, 8, NULL);
  g_autoptr (CudaGstGraphNode) fill = cuda_gst_graph_add_fill (graph, NULL, 0, from, 1, NULL);
  g_autoptr (CudaGstGraphNode) copy = cuda_gst_graph_add_copy (graph, &fill, 1, from, to, NULL);
  g_assert_cmpint (cuda_gst_graph_node_get_node_type (fill), ==, CU_GRAPH_NODE_TYPE_MEMSET);
  g_assert_cmpint (cuda_gst_graph_node_get_node_type (copy), ==, CU_GRAPH_NODE_TYPE_MEMCPY);
}

static void
test_formats_and_array_flags (void)
{
  g_autoptr (CudaGstChannelFormatDesc) channels = cuda_gst_channel_format_desc_new (16, 0, 0, 0, CUDA_GST_CHANNEL_FORMAT_KIND_FLOAT, NULL);
  CUarray_format format = cuda_gst_channel_format_desc_to_array_format (channels, NULL);
  g_autoptr (CudaGstArray) plain = new_row (format, CUDA_GST_ARRAY_FLAGS_NONE);
  g_autoptr (CudaGstArray) writable = new_row (format, CUDA_GST_ARRAY_FLAGS_SURFACE_LOAD_STORE);
  g_assert_cmpint (format, ==, CU_AD_FORMAT_HALF);
  g_assert_cmpint (cuda_gst_array_get_dtype (plain), ==, CUDA_GST_DATA_TYPE_FLOAT16);
  g_autoptr (CudaGstSurface) surface = cuda_gst_surface_new (writable, NULL);
  g_assert_nonnull (surface);
  g_assert_null (cuda_gst_surface_new (plain, &error));
  assert_refused (CUDA_GST_ERROR_INVALID_VALUE, "without SURFACE_LOAD_STORE");
}

static void
test_view_format_and_resource_type (void)
{
  g_autoptr (CudaGstExtent) extent = cuda_gst_extent_new (4, 2, 0);
  g_autoptr (CudaGstMipmappedArray) mipmap = cuda_gst_mipmapped_array_new (context, CU_AD_FORMAT_UNSIGNED_INT8, 4, extent, 0, 2, NULL);
  g_autoptr (CudaGstResourceViewDesc) view = cuda_gst_resource_view_desc_new (CU_RES_VIEW_FORMAT_FLOAT_1X32, NULL);
  g_autoptr (CudaGstTexture) texture = cuda_gst_texture_new_from_mipmapped_array (mipmap, NULL, view, NULL);
  g_assert_cmpint (cuda_gst_texture_get_resource_type (texture), ==, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY);
  g_assert_true (cuda_gst_resource_view_desc_set_format (view, CU_RES_VIEW_FORMAT_FLOAT_4X32, NULL));
  g_assert_null (cuda_gst_texture_new_from_mipmapped_array (mipmap, NULL, view, &error));
  assert_refused (CUDA_GST_ERROR_INVALID_VALUE, "takes 16 bytes at a time");
}

/* Samples the texels 1, 2 and 4 at the right edge of each. The border is 8. */
static CudaGstBuffer *
sample (CUaddress_mode address, CUfilter_mode filter)
{
  g_autoptr (CudaGstArray) row = new_row (CU_AD_FORMAT_FLOAT, 0);
  g_autoptr (GBytes) texels = g_bytes_new ((float[]) { 1, 2, 4 }, 12);
  g_autoptr (CudaGstTextureDesc) desc = cuda_gst_texture_desc_new ();
  g_autoptr (CudaGstLaunchConfig) config = cuda_gst_launch_config_new ((guint[]) { 3 }, 1, (guint[]) { 1 }, 1, NULL);
  g_auto (GValue) texture = G_VALUE_INIT, out = G_VALUE_INIT;

  g_assert_true (cuda_gst_texture_desc_set_address_mode (desc, address, NULL) && cuda_gst_texture_desc_set_filter_mode (desc, filter, NULL));
  g_assert_true (cuda_gst_texture_desc_get_address_mode (desc, 0, NULL) == address && cuda_gst_texture_desc_get_filter_mode (desc) == filter);
  cuda_gst_texture_desc_set_border_color (desc, 8, 8, 8, 8);
  g_assert_true (cuda_gst_array_write (row, stream, texels, NULL));
  g_value_take_object (g_value_init (&texture, G_TYPE_OBJECT), cuda_gst_texture_new_from_array (row, desc, NULL, NULL));
  g_value_take_object (g_value_init (&out, G_TYPE_OBJECT), cuda_gst_buffer_new (stream, 12, NULL));
  g_assert_true (cuda_gst_kernel_launch (kernel, stream, config, (GValue[]) { texture, out }, 2, NULL));
  return g_value_dup_object (&out);
}

static void
test_address_and_filter_modes (void)
{
  g_autoptr (CudaGstBuffer) nearest = sample (CU_TR_ADDRESS_MODE_BORDER, CU_TR_FILTER_MODE_POINT);
  g_autoptr (CudaGstBuffer) blended = sample (CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_LINEAR);
  if (is_on_stand_in ())
    {
      g_test_skip ("the stand-in driver runs no kernels");
      return;
    }
  assert_holds (nearest, (float[]) { 2, 4, 8 }, 12);
  assert_holds (blended, (float[]) { 1.5, 3, 4 }, 12);
}

static gboolean
maps_read_only (guint registered, CUgraphicsMapResourceFlags mapped)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static ("1234", 4);
  g_autoptr (CudaGstGraphicsResource) resource =
    cuda_gst_graphics_resource_new_from_gl_buffer (context, headless_gl_new_buffer (bytes), registered, NULL);
  g_assert_true (cuda_gst_graphics_resource_map (resource, stream, mapped, NULL));
  g_autoptr (CudaGstBuffer) view = cuda_gst_graphics_resource_get_buffer (resource, NULL);
  gboolean read_only = cuda_gst_buffer_is_read_only (view);
  assert_holds (view, "1234", 4);
  g_assert_true (cuda_gst_graphics_resource_unmap (resource, stream, NULL));
  return read_only;
}

static void
test_graphics_flags (void)
{
  if (!headless_gl_start (is_on_stand_in (), &error))
    {
      g_test_skip (error->message);
      g_clear_error (&error);
      return;
    }
  g_assert_false (maps_read_only (CU_GRAPHICS_REGISTER_FLAGS_NONE, CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE));
  g_assert_true (maps_read_only (CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY, CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE));
  g_assert_true (maps_read_only (CU_GRAPHICS_REGISTER_FLAGS_NONE, CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  context = cuda_gst_context_get_default (&error);
  g_assert_no_error (error);
  g_autoptr (CudaGstModule) module = cuda_gst_module_new_from_source (context, SOURCE, NULL, &error);
  g_assert_no_error (error);
  kernel = cuda_gst_module_get_kernel (module, "sample", NULL);
  device = cuda_gst_context_get_device (context);
  stream = cuda_gst_stream_new (context, NULL);

  g_test_add_func ("/result", test_result);
  g_test_add_func ("/device-attribute", test_device_attribute);
  g_test_add_func ("/limit", test_limit);
  g_test_add_func ("/stream-flags", test_stream_flags);
  g_test_add_func ("/event-flags", test_event_flags);
  g_test_add_func ("/function-attribute", test_function_attribute);
  g_test_add_func ("/memory-type", test_memory_type);
  g_test_add_func ("/pool-handle-types-and-attributes", test_pool_handle_types_and_attributes);
  g_test_add_func ("/pool-allocation-and-location", test_pool_allocation_and_location);
  g_test_add_func ("/granularity-and-access", test_granularity_and_access);
  g_test_add_func ("/ipc-flags", test_ipc_flags);
  g_test_add_func ("/memory-operations", test_memory_operations);
  g_test_add_func ("/node-type", test_node_type);
  g_test_add_func ("/formats-and-array-flags", test_formats_and_array_flags);
  g_test_add_func ("/view-format-and-resource-type", test_view_format_and_resource_type);
  g_test_add_func ("/address-and-filter-modes", test_address_and_filter_modes);
  g_test_add_func ("/graphics-flags", test_graphics_flags);
  return g_test_run ();
}
