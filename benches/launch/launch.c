/* bench-c KERNEL_FILE: for each line "WAY COUNT" that it reads, prints the nanoseconds of that many launches. */

#include <stdio.h>

#include <cudagst/cudagst.h>

#include "raw.h"

/* This program also runs against the first release, which lacks these. */
#pragma weak cuda_gst_expression_new
#pragma weak cuda_gst_expression_map_into

int
main (int argc, char **argv)
{
  GError *error = NULL;
  const guint64 n = 256, length = 1024;
  const char *names[] = { "a", "x", "y", NULL };
  CudaGstContext *context = cuda_gst_context_get_default (NULL);
  /* A stream whose handle has been given out must be asked about captures, so the raw calls get their own. */
  CudaGstStream *stream = cuda_gst_stream_new (context, NULL), *raw_stream = cuda_gst_stream_new (context, NULL);
  CudaGstKernel *kernel = cuda_gst_module_get_kernel (cuda_gst_module_new_from_file (context, argv[1], NULL, NULL), "axpy", NULL);
  CudaGstLaunchConfig *config = cuda_gst_launch_config_for_elements (n, NULL);
  CudaGstExpression *formula = !cuda_gst_expression_new ? NULL : cuda_gst_expression_new ("a * x + y", names, NULL);
  GValue args[5] = { G_VALUE_INIT };
  guint64 addresses[3];
  char way[16];
  int count;

  g_value_set_float (g_value_init (&args[0], G_TYPE_FLOAT), 2);
  for (int i = 0; i < 3; i++)
    {
      CudaGstTensor *tensor = cuda_gst_tensor_new (stream, CUDA_GST_DATA_TYPE_FLOAT32, &length, 1, NULL);
      g_value_init_from_instance (&args[1 + i], tensor);
      addresses[i] = cuda_gst_tensor_get_address (tensor);
    }
  g_value_set_int (g_value_init (&args[4], G_TYPE_INT), n);
  cuda_gst_stream_synchronize (stream, NULL);

  while (scanf ("%15s %d", way, &count) == 2)
    {
      gint64 elapsed = -raw_now ();
      if (g_str_equal (way, "raw"))
        elapsed = raw_launches (cuda_gst_context_get_handle (context), cuda_gst_kernel_get_handle (kernel),
                                cuda_gst_stream_get_handle (raw_stream), addresses[0], addresses[1], addresses[2], FALSE, count);
      else
        {
          CudaGstTensor *out = g_str_equal (way, "map") ? g_value_peek_pointer (&args[3]) : NULL;
          for (int i = 0; i < count; i++)
            if (!(out ? cuda_gst_expression_map_into (formula, stream, args, 3, out, &error)
                      : cuda_gst_kernel_launch (kernel, stream, config, args, 5, &error)))
              g_error ("%s", error->message);
          elapsed += raw_now ();
        }
      cuda_gst_stream_synchronize (g_str_equal (way, "raw") ? raw_stream : stream, NULL);
      printf ("%" G_GINT64_FORMAT "\n", elapsed);
      fflush (stdout);
    }
  return 0;
}
