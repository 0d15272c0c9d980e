/* bench-streams KERNEL_FILE: for each line "WAY COUNT" that it reads, prints the nanoseconds of that many launches, which
 * write one tensor from two streams in turn. */

#include <stdio.h>

#include <cudagst/cudagst.h>

#include "raw.h"

int
main (int argc, char **argv)
{
  GError *error = NULL;
  const guint64 n = 256;
  CudaGstContext *context = cuda_gst_context_get_default (NULL);
  CudaGstKernel *kernel = cuda_gst_module_get_kernel (cuda_gst_module_new_from_file (context, argv[1], NULL, NULL), "axpy", NULL);
  CudaGstLaunchConfig *config = cuda_gst_launch_config_for_elements (n, NULL);
  CudaGstStream *streams[2];
  CudaGstEvent *events[2];
  GValue args[2][5] = { { G_VALUE_INIT } };
  char way[16];
  int count;

  for (int i = 0; i < 2; i++)
    {
      streams[i] = cuda_gst_stream_new (context, NULL);
      events[i] = cuda_gst_event_new (context, CU_EVENT_DISABLE_TIMING, NULL);
    }
  CudaGstTensor *tensor = cuda_gst_tensor_new (streams[0], CUDA_GST_DATA_TYPE_FLOAT32, &n, 1, NULL);
  for (int by_hand = 0; by_hand < 2; by_hand++)
    {
      g_value_set_float (g_value_init (&args[by_hand][0], G_TYPE_FLOAT), 2);
      for (int i = 1; i < 4; i++)
        g_value_init_from_instance (&args[by_hand][i], by_hand ? cuda_gst_tensor_view_unordered (tensor, NULL) : tensor);
      g_value_set_int (g_value_init (&args[by_hand][4], G_TYPE_INT), n);
    }

  while (scanf ("%15s %d", way, &count) == 2)
    {
      gboolean by_hand = g_str_equal (way, "by-hand");
      gint64 elapsed = -raw_now ();
      for (int i = 0; i < count; i++)
        if ((by_hand && !cuda_gst_stream_wait_event (streams[i % 2], events[1 - i % 2], &error))
            || !cuda_gst_kernel_launch (kernel, streams[i % 2], config, args[by_hand], 5, &error)
            || (by_hand && !cuda_gst_event_record (events[i % 2], streams[i % 2], &error)))
          g_error ("%s", error->message);
      elapsed += raw_now ();
      cuda_gst_context_synchronize (context, NULL);
      printf ("%" G_GINT64_FORMAT "\n", elapsed);
      fflush (stdout);
    }
  return 0;
}
