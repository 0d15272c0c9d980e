/* Doubles four numbers on the GPU. Build it with: cc scale.c $(pkg-config --cflags --libs cudagst-1.0) */

#include <stdlib.h>

#include <cudagst/cudagst.h>

static const char SOURCE[] =
  "extern \"C\" __global__ void scale(float factor, const float *x, float *out, int n) {\n"
  "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
  "    if (i < n) out[i] = factor * x[i];\n"
  "}";

static GError *error;

static gpointer
or_exit (gpointer result)
{
  if (error)
    {
      g_printerr ("%s\n", error->message);
      exit (1);
    }
  return result;
}

int
main (void)
{
  const guint64 shape[] = { 4 };
  float values[] = { 1, 2, 3, 4 };
  g_autoptr (GBytes) bytes = g_bytes_new (values, sizeof values);

  g_autoptr (CudaGstContext) context = or_exit (cuda_gst_context_get_default (&error));
  g_autoptr (CudaGstStream) stream = or_exit (cuda_gst_stream_new (context, &error));
  g_autoptr (CudaGstModule) module = or_exit (cuda_gst_module_new_from_source (context, SOURCE, NULL, &error));
  g_autoptr (CudaGstKernel) scale = or_exit (cuda_gst_module_get_kernel (module, "scale", &error));
  g_autoptr (CudaGstLaunchConfig) config = or_exit (cuda_gst_launch_config_for_elements (4, &error));
  g_autoptr (CudaGstTensor) x =
    or_exit (cuda_gst_tensor_new_from_bytes (stream, CUDA_GST_DATA_TYPE_FLOAT32, shape, 1, bytes, &error));
  g_autoptr (CudaGstTensor) out = or_exit (cuda_gst_tensor_new (stream, CUDA_GST_DATA_TYPE_FLOAT32, shape, 1, &error));

  GValue args[4] = { G_VALUE_INIT };
  g_value_set_float (g_value_init (&args[0], G_TYPE_FLOAT), 2);
  g_value_init_from_instance (&args[1], x);
  g_value_init_from_instance (&args[2], out);
  g_value_set_int (g_value_init (&args[3], G_TYPE_INT), 4);
  if (cuda_gst_kernel_launch (scale, stream, config, args, 4, &error))
    cuda_gst_tensor_read_into (out, stream, values, sizeof values, &error);
  for (int i = 0; i < 4; i++)
    g_value_unset (&args[i]);
  or_exit (NULL);

  g_print ("%g %g %g %g\n", values[0], values[1], values[2], values[3]);
  return 0;
}
