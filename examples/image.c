/* Finds an image's mean, its median and the product of its rows, with no CUDA source.
 * Build it with: cc image.c $(pkg-config --cflags --libs cudagst-1.0) */

#include <cudagst/cudagst.h>

static GError *error;

#define TRY(call) \
  call; \
  if (error) \
    return g_printerr ("%s\n", error->message), 1

int
main (void)
{
  const guint64 shape[] = { 480, 640 }, count = 480 * 640;
  const char *names[] = { "image", NULL };
  g_auto (GValue) argument = G_VALUE_INIT;

  g_autoptr (CudaGstContext) context = TRY (cuda_gst_context_get_default (&error));
  g_autoptr (CudaGstStream) stream = TRY (cuda_gst_stream_new (context, &error));
  g_autoptr (CudaGstTensor) image = TRY (cuda_gst_tensor_new (stream, CUDA_GST_DATA_TYPE_UINT8, shape, 2, &error));
  g_autoptr (CudaGstExpression) pattern = TRY (cuda_gst_expression_new ("uint8(index(0) ^ index(1))", NULL, &error));
  TRY (cuda_gst_expression_map_into (pattern, stream, NULL, 0, image, &error));

  g_autoptr (CudaGstTensor) mean = TRY (cuda_gst_tensor_reduce (image, stream, CUDA_GST_REDUCE_OP_MEAN, NULL, 0, &error));

  g_autoptr (CudaGstTensor) flat = TRY (cuda_gst_tensor_reshape (image, &count, 1, &error));
  g_autoptr (CudaGstTensor) sorted = TRY (cuda_gst_tensor_sort (flat, stream, 0, &error));
  g_autoptr (CudaGstTensor) median = TRY (cuda_gst_tensor_select (sorted, 0, count / 2, &error));

  g_autoptr (CudaGstTensor) top = TRY (cuda_gst_tensor_slice (image, 0, 0, 2, 1, &error));
  g_autoptr (CudaGstExpression) centre = TRY (cuda_gst_expression_new ("float32(image) - 128", names, &error));
  g_value_init_from_instance (&argument, top);
  g_autoptr (CudaGstTensor) rows = TRY (cuda_gst_expression_map (centre, stream, &argument, 1, &error));
  g_autoptr (CudaGstTensor) columns = TRY (cuda_gst_tensor_transpose (rows, NULL, 0, &error));
  g_autoptr (CudaGstTensor) products = TRY (cuda_gst_tensor_matmul (rows, stream, columns, &error));

  CudaGstTensor *results[] = { mean, median, products };
  for (int i = 0; i < 3; i++)
    {
      g_autofree char *text = TRY (cuda_gst_tensor_describe (results[i], stream, &error));
      g_print ("%s\n", text);
    }
  return 0;
}
