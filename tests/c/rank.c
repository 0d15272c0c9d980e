/* rank RANK ID_FILE: one of two ranks, which prints what each collective gave it. */

#include <cudagst/cudagst.h>

static CudaGstStream *stream;
static GError *error;

static void
show (gboolean succeeded, CudaGstTensor *tensor)
{
  g_assert_no_error (error);
  g_assert_true (succeeded);
  g_autoptr (GBytes) bytes = cuda_gst_tensor_read (tensor, stream, &error);
  gsize size;
  const gint32 *values = g_bytes_get_data (bytes, &size);
  for (gsize i = 0; i < size / sizeof *values; i++)
    g_print ("%d ", values[i]);
  g_print ("\n");
}

static GBytes *
share_id (guint rank, const char *path)
{
  char *data;
  gsize size;
  if (rank == 0)
    {
      g_autoptr (GBytes) id = cuda_gst_communicator_create_id (&error);
      g_assert_no_error (error);
      g_file_set_contents (path, g_bytes_get_data (id, NULL), g_bytes_get_size (id), NULL);
    }
  while (!g_file_get_contents (path, &data, &size, NULL))
    g_usleep (10000);
  return g_bytes_new_take (data, size);
}

static CudaGstTensor *
new_tensor (guint64 length)
{
  return cuda_gst_tensor_new (stream, CUDA_GST_DATA_TYPE_INT32, &length, 1, NULL);
}

int
main (int argc, char **argv)
{
  guint rank = atoi (argv[1]);
  g_autoptr (CudaGstContext) context = cuda_gst_context_get_default (&error);
  g_autoptr (GBytes) id = share_id (rank, argv[2]);
  g_autoptr (CudaGstCommunicator) ranks = cuda_gst_communicator_new (context, id, rank, 2, &error);
  g_assert_no_error (error);
  stream = cuda_gst_stream_new (context, NULL);
  g_autoptr (GBytes) values = g_bytes_new ((gint32[]) { 10 * rank + 1, 10 * rank + 2 }, 8);
  g_autoptr (CudaGstTensor) own = cuda_gst_tensor_new_from_bytes (stream, CUDA_GST_DATA_TYPE_INT32, (guint64[]) { 2 }, 1, values, NULL);
  g_autoptr (CudaGstTensor) one = new_tensor (1), two = new_tensor (2), four = new_tensor (4);

  show (cuda_gst_communicator_all_reduce (ranks, stream, own, two, CUDA_GST_REDUCE_OP_SUM, &error), two);
  show (cuda_gst_communicator_broadcast (ranks, stream, rank == 1 ? own : NULL, two, 1, &error), two);
  show (cuda_gst_communicator_reduce (ranks, stream, own, rank == 0 ? two : NULL, CUDA_GST_REDUCE_OP_PROD, 0, &error), two);
  show (cuda_gst_communicator_all_gather (ranks, stream, own, four, &error), four);
  show (cuda_gst_communicator_reduce_scatter (ranks, stream, own, one, CUDA_GST_REDUCE_OP_MAX, &error), one);
  show (cuda_gst_communicator_begin_group (ranks, &error)
        && cuda_gst_communicator_send (ranks, stream, own, 1 - rank, &error)
        && cuda_gst_communicator_receive (ranks, stream, two, 1 - rank, &error)
        && cuda_gst_communicator_end_group (ranks, &error), two);
  return 0;
}
