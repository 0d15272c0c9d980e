/* The round trip of examples/glow.py, on the raw driver. Each line of input asks for some frames. */

#define CUDA_GST_NO_CUDA_H
#include <cudagst/cudagst.h>
#include <stdio.h>

#include "headless.h"
#include "raw.h"

#define WIDTH 3840
#define HEIGHT 2160
#define SURFACE_LOAD_STORE 2
#define COLOR_ATTACHMENT 0x20
#define DEDICATED 1

#define MUST(call) G_STMT_START { if (call) g_error ("%s failed.", #call); } G_STMT_END
#define FIND(name, ...) int (*name) (__VA_ARGS__) = raw_find (#name)

static CUDA_RESOURCE_DESC
import_image (HeadlessMemory *image, guint flags)
{
  FIND (cuImportExternalMemory, CUexternalMemory *, gconstpointer);
  FIND (cuExternalMemoryGetMappedMipmappedArray, CUmipmappedArray *, CUexternalMemory, gconstpointer);
  FIND (cuMipmappedArrayGetLevel, CUarray *, CUmipmappedArray, guint);
  CUDA_EXTERNAL_MEMORY_HANDLE_DESC handle = {
    CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, { headless_memory_export_fd (image) }, headless_memory_get_size (image), DEDICATED,
  };
  CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC shape = { 0, { WIDTH, HEIGHT, 0, CU_AD_FORMAT_UNSIGNED_INT8, 4, flags }, 1 };
  CUDA_RESOURCE_DESC level = { CU_RESOURCE_TYPE_ARRAY };
  CUexternalMemory memory;
  CUmipmappedArray mipmap;
  MUST (cuImportExternalMemory (&memory, &handle) || cuExternalMemoryGetMappedMipmappedArray (&mipmap, memory, &shape));
  MUST (cuMipmappedArrayGetLevel (&level.res.array.hArray, mipmap, 0));
  return level;
}

int
main (int argc, char **argv)
{
  /* The library only compiles the kernel and makes the stream. */
  g_autoptr (GError) error = NULL;
  CudaGstContext *context = cuda_gst_context_get_default (&error);
  CudaGstModule *module = context ? cuda_gst_module_new_from_file (context, argv[1], NULL, &error) : NULL;
  g_autoptr (CudaGstDevice) gpu = module ? cuda_gst_context_get_device (context) : NULL;
  g_autoptr (GBytes) uuid = gpu ? cuda_gst_device_get_uuid (gpu, &error) : NULL;
  if (!uuid || !headless_vulkan_start (uuid, &error))
    g_error ("%s", error->message);
  guint64 kernel = cuda_gst_kernel_get_handle (cuda_gst_module_get_kernel (module, "glow", NULL));
  guint64 stream = cuda_gst_stream_get_handle (cuda_gst_stream_new (context, NULL));

  FIND (cuCtxSetCurrent, guint64);
  FIND (cuTexObjectCreate, guint64 *, gconstpointer, gconstpointer, gconstpointer);
  FIND (cuSurfObjectCreate, guint64 *, gconstpointer);
  FIND (cuImportExternalSemaphore, CUexternalSemaphore *, gconstpointer);
  FIND (cuWaitExternalSemaphoresAsync, CUexternalSemaphore *, gconstpointer, guint, guint64);
  FIND (cuSignalExternalSemaphoresAsync, CUexternalSemaphore *, gconstpointer, guint, guint64);
  FIND (cuLaunchKernel, guint64, guint, guint, guint, guint, guint, guint, guint, guint64, void **, void **);
  MUST (cuCtxSetCurrent (cuda_gst_context_get_handle (context)));

  HeadlessScene *scene = headless_scene_new (WIDTH, HEIGHT);
  CUDA_RESOURCE_DESC frame = import_image (headless_scene_get_frame (scene), COLOR_ATTACHMENT);
  CUDA_RESOURCE_DESC result = import_image (headless_scene_get_result (scene), SURFACE_LOAD_STORE);
  CUDA_TEXTURE_DESC sampling = { { CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP }, CU_TR_FILTER_MODE_LINEAR };
  CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC handle = {
    CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD, { headless_semaphore_export_fd (headless_scene_get_timeline (scene)) },
  };
  CUexternalSemaphore timeline;
  guint64 texture, surface, time = 0;
  MUST (cuTexObjectCreate (&texture, &frame, &sampling, NULL) || cuSurfObjectCreate (&surface, &result));
  MUST (cuImportExternalSemaphore (&timeline, &handle));

  void *parameters[] = { &texture, &surface, &(int) { WIDTH }, &(int) { HEIGHT } };
  CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS drawn = { 0 };
  CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS ready = { 0 };
  for (int count; scanf ("%*s %d", &count) == 1; fflush (stdout))
    {
      gint64 start = raw_now ();
      for (int i = 0; i < count; i++)
        {
          headless_scene_draw (scene, drawn.params.fence.value = ++time);
          ready.params.fence.value = ++time;
          MUST (cuWaitExternalSemaphoresAsync (&timeline, &drawn, 1, stream));
          MUST (cuLaunchKernel (kernel, WIDTH / 16, HEIGHT / 16, 1, 16, 16, 1, 0, stream, parameters, NULL));
          MUST (cuSignalExternalSemaphoresAsync (&timeline, &ready, 1, stream));
          headless_scene_show (scene, time);
        }
      printf ("%" G_GINT64_FORMAT "\n", raw_now () - start);
    }
  return 0;
}
