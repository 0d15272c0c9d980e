/* Images, Vulkan and OpenGL from C. */

#include <string.h>
#include <unistd.h>

#include <cudagst/cudagst.h>

#include "headless.h"

#define GL_TEXTURE_2D 0x0de1

static const char SOURCE[] =
  "extern \"C\" __global__ void copy(cudaTextureObject_t from, cudaSurfaceObject_t to) {\n"
  "  surf2Dwrite(tex2D<uchar4>(from, blockIdx.x, 0), to, 4 * blockIdx.x, 0);\n"
  "}\n";

static CudaGstContext *context;
static CudaGstStream *stream;
static CudaGstExtent *extent;
static GBytes *texels;
static GError *error;

static gboolean
skips_for_lack_of (gboolean started)
{
  if (!started)
    g_test_skip (error->message);
  g_clear_error (&error);
  return !started;
}

static void
assert_has_texels (GBytes *given)
{
  g_autoptr (GBytes) found = given;
  g_assert_no_error (error);
  g_assert_true (g_bytes_equal (found, texels));
}

static gboolean
is_on_stand_in (void)
{
  g_autoptr (CudaGstDevice) device = cuda_gst_context_get_device (context);
  g_autofree char *name = cuda_gst_device_get_name (device);
  return g_str_has_prefix (name, "Stand-in");
}

static void
test_texture_to_surface (void)
{
  g_autoptr (CudaGstModule) module = cuda_gst_module_new_from_source (context, SOURCE, NULL, NULL);
  g_autoptr (CudaGstKernel) kernel = cuda_gst_module_get_kernel (module, "copy", NULL);
  g_autoptr (CudaGstLaunchConfig) config = cuda_gst_launch_config_new ((guint[]) { 2 }, 1, (guint[]) { 1 }, 1, NULL);
  g_autoptr (CudaGstArray) from = cuda_gst_array_new (context, CU_AD_FORMAT_UNSIGNED_INT8, 4, extent, 0, NULL);
  g_autoptr (CudaGstArray) to =
    cuda_gst_array_new (context, CU_AD_FORMAT_UNSIGNED_INT8, 4, extent, CUDA_GST_ARRAY_FLAGS_SURFACE_LOAD_STORE, NULL);
  g_auto (GValue) texture = G_VALUE_INIT, surface = G_VALUE_INIT;
  char found[8];

  g_value_take_object (g_value_init (&texture, G_TYPE_OBJECT), cuda_gst_texture_new_from_array (from, NULL, NULL, NULL));
  g_value_take_object (g_value_init (&surface, G_TYPE_OBJECT), cuda_gst_surface_new (to, NULL));
  g_assert_true (cuda_gst_array_write (from, stream, texels, NULL));
  g_assert_false (cuda_gst_kernel_launch (kernel, stream, config, (GValue[]) { surface, texture }, 2, NULL));
  g_assert_true (cuda_gst_kernel_launch (kernel, stream, config, (GValue[]) { texture, surface }, 2, NULL));
  g_assert_true (cuda_gst_array_read_into (to, stream, found, sizeof found, NULL));
  if (is_on_stand_in ())
    g_test_skip ("the stand-in driver runs no kernels");
  else
    assert_has_texels (g_bytes_new (found, sizeof found));
}

static void
test_vulkan (void)
{
  g_autoptr (CudaGstDevice) gpu = cuda_gst_context_get_device (context);
  g_autoptr (GBytes) uuid = cuda_gst_device_get_uuid (gpu, &error);
  g_assert_no_error (error);
  if (skips_for_lack_of (headless_vulkan_start (uuid, &error)))
    return;
  const guint64 value = G_GUINT64_CONSTANT (1) << 40;
  g_autoptr (HeadlessMemory) image = headless_memory_new_image (4, 2, 1, 0, 0, 1, FALSE, FALSE);
  g_autoptr (HeadlessSemaphore) timeline = headless_semaphore_new (TRUE);
  int memory_fd = headless_memory_export_fd (image), semaphore_fd = headless_semaphore_export_fd (timeline);
  g_autoptr (CudaGstExternalMemory) memory = cuda_gst_external_memory_new_from_fd (
    context, CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, memory_fd, headless_memory_get_size (image), FALSE, NULL);
  g_autoptr (CudaGstExternalSemaphore) semaphore =
    cuda_gst_external_semaphore_new_from_fd (context, CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD, semaphore_fd, NULL);
  g_assert_true (close (memory_fd) == 0 && close (semaphore_fd) == 0);

  g_autoptr (CudaGstExternalMemoryMipmappedArrayDesc) desc = cuda_gst_external_memory_mipmapped_array_desc_new ();
  g_autoptr (CudaGstChannelFormatDesc) format = cuda_gst_channel_format_desc_new (8, 8, 8, 8, CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED, NULL);
  cuda_gst_external_memory_mipmapped_array_desc_set_format_desc (desc, format, NULL);
  cuda_gst_external_memory_mipmapped_array_desc_set_extent (desc, extent, NULL);
  cuda_gst_external_memory_mipmapped_array_desc_set_offset (desc, headless_memory_get_offset (image));
  g_autoptr (CudaGstMipmappedArray) mipmap = cuda_gst_external_memory_get_mipmapped_array (memory, desc, NULL);
  g_autoptr (CudaGstArray) level = cuda_gst_mipmapped_array_get_level (mipmap, 0, NULL);

  g_autoptr (CudaGstExternalSemaphoreWaitParams) wait = cuda_gst_external_semaphore_wait_params_new ();
  g_autoptr (CudaGstExternalSemaphoreSignalParams) signal = cuda_gst_external_semaphore_signal_params_new ();
  cuda_gst_external_semaphore_wait_params_set_fence_value (wait, value);
  cuda_gst_external_semaphore_signal_params_set_fence_value (signal, value + 1);
  g_assert_true (cuda_gst_external_semaphore_wait (semaphore, stream, wait, NULL));
  g_assert_true (cuda_gst_array_write (level, stream, texels, NULL));
  g_assert_true (cuda_gst_stream_signal_semaphores (stream, &semaphore, 1, &signal, 1, NULL));
  g_assert_false (headless_semaphore_reaches (timeline, value + 1, 50));
  headless_semaphore_set (timeline, value);
  g_assert_true (headless_semaphore_reaches (timeline, value + 1, 10000));
  assert_has_texels (headless_memory_read (image, 0));

  /* The header's structure is checked against cuda.h's elsewhere. */
  cuda_gst_external_semaphore_wait_params_set_keyed_mutex_timeout_ms (wait, 7);
  g_autoptr (GBytes) bytes = cuda_gst_external_semaphore_wait_params_to_bytes (wait);
  const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS *raw = g_bytes_get_data (bytes, NULL);
  g_assert_true (g_bytes_get_size (bytes) == sizeof *raw && raw->params.fence.value == value && raw->params.keyedMutex.timeoutMs == 7);
}

static void
test_gl (void)
{
  if (skips_for_lack_of (headless_gl_start (is_on_stand_in (), &error)))
    return;
  guint name = headless_gl_new_texture (GL_TEXTURE_2D, 2, 1, 0, 1);
  g_autoptr (CudaGstGraphicsResource) resource =
    cuda_gst_graphics_resource_new_from_gl_image (context, name, GL_TEXTURE_2D, CU_GRAPHICS_REGISTER_FLAGS_NONE, NULL);
  GList *devices = cuda_gst_device_list_for_gl (CUDA_GST_GL_DEVICE_LIST_ALL, NULL);
  g_assert_cmpuint (g_list_length (devices), ==, 1);
  g_list_free_full (devices, g_object_unref);

  g_assert_true (cuda_gst_graphics_resource_map (resource, stream, CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD, NULL));
  g_autoptr (CudaGstArray) array = cuda_gst_graphics_resource_get_array (resource, 0, 0, NULL);
  g_assert_true (cuda_gst_array_write (array, stream, texels, NULL) && cuda_gst_graphics_resource_unmap (resource, stream, NULL));
  assert_has_texels (headless_gl_read_texture (name, 0));
  g_assert_null (cuda_gst_array_read (array, stream, &error));
  g_assert_error (error, CUDA_GST_ERROR, CUDA_GST_ERROR_NOT_MAPPED);
  g_clear_error (&error);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  context = cuda_gst_context_get_default (&error);
  g_assert_no_error (error);
  stream = cuda_gst_stream_new (context, NULL);
  extent = cuda_gst_extent_new (2, 1, 0);
  texels = g_bytes_new_static ("rgbaRGBA", 8);

  g_test_add_func ("/texture-to-surface", test_texture_to_surface);
  g_test_add_func ("/vulkan", test_vulkan);
  g_test_add_func ("/gl", test_gl);
  return g_test_run ();
}
