/* The element is in libcudagst-video, so that a process has one copy of its types. */

#include <cudagst/cudagst-video.h>

#define PACKAGE "cudagst"

static gboolean
plugin_init (GstPlugin *plugin)
{
  return cuda_gst_video_register_elements (plugin, NULL);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cudagst, "Your own CUDA kernels in a pipeline", plugin_init, VERSION,
                   "MIT/X11", "CudaGst", "Unknown package origin")
