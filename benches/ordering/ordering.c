/* bench-ordering KERNEL_FILE: for each line "WAY COUNT" that it reads, prints the nanoseconds of that many operations. */

#include <stdio.h>
#include <string.h>

#include <cudagst/cudagst.h>

#include "raw.h"

enum { OPS = 64, OP_SIZE = 48, KERNELS = 100 };

static CudaGstContext *context;
static CudaGstStream *stream, *for_raw;
static CudaGstKernel *kernel;
static CudaGstLaunch *launch;
static CudaGstGraph *graph;
static CudaGstMemOp *ops[OPS];
static guint64 raw_ops[OPS][OP_SIZE / 8], address;
static GError *error;

static void
prepare (const char *path)
{
  GValue args[5] = { G_VALUE_INIT };
  context = cuda_gst_context_get_default (NULL);
  stream = cuda_gst_stream_new (context, NULL);
  for_raw = cuda_gst_stream_new (context, NULL);
  kernel = cuda_gst_module_get_kernel (cuda_gst_module_new_from_file (context, path, NULL, NULL), "axpy", NULL);
  CudaGstBuffer *buffer = cuda_gst_buffer_new_shareable (context, 256 * sizeof (float), NULL);
  address = cuda_gst_buffer_get_address (buffer);
  g_value_set_float (g_value_init (&args[0], G_TYPE_FLOAT), 2);
  for (int i = 1; i < 4; i++)
    g_value_init_from_instance (&args[i], buffer);
  g_value_set_int (g_value_init (&args[4], G_TYPE_INT), 256);
  launch = cuda_gst_kernel_bind (kernel, cuda_gst_launch_config_for_elements (256, NULL), args, 5, NULL);

  cuda_gst_stream_begin_capture (stream, NULL);
  for (int i = 0; i < KERNELS; i++)
    cuda_gst_launch_run (launch, stream, NULL);
  graph = cuda_gst_stream_end_capture (stream, &error);
  g_assert_no_error (error);

  for (int i = 0; i < OPS; i++)
    {
      ops[i] = cuda_gst_mem_op_new_write_value32 (buffer, 4 * i, i, 0, NULL);
      g_autoptr (GBytes) bytes = cuda_gst_mem_op_to_bytes (ops[i]);
      memcpy (raw_ops[i], g_bytes_get_data (bytes, NULL), OP_SIZE);
    }
}

static void
note_done (GObject *source, GAsyncResult *result, gpointer done)
{
  cuda_gst_stream_synchronize_finish (stream, result, &error);
  *(gboolean *) done = TRUE;
}

static void
launch_and_call_back (void)
{
  gboolean done = !cuda_gst_launch_run (launch, stream, &error);
  if (!done)
    cuda_gst_stream_synchronize_async (stream, NULL, note_done, &done);
  while (!done)
    g_main_context_iteration (NULL, TRUE);
}

static void
launch_graph (void)
{
  cuda_gst_graph_launch (graph, stream, &error);
}

static void
queue_ops (void)
{
  cuda_gst_stream_batch_mem_op (stream, ops, OPS, &error);
}

static gint64
measure (const char *way, int count)
{
  guint64 raw_context = cuda_gst_context_get_handle (context), raw_stream = cuda_gst_stream_get_handle (for_raw);
  guint64 function = cuda_gst_kernel_get_handle (kernel);
  if (g_str_equal (way, "raw-ops"))
    return raw_mem_ops (raw_context, raw_stream, raw_ops, OPS, count);
  if (g_str_has_prefix (way, "raw"))
    return raw_launches (raw_context, function, raw_stream, address, address, address, g_str_equal (way, "raw-wait"), count);

  void (*operation) (void) = g_str_equal (way, "callback") ? launch_and_call_back : g_str_equal (way, "graph") ? launch_graph : queue_ops;
  gint64 start = raw_now ();
  for (int i = 0; i < count && !error; i++)
    operation ();
  return raw_now () - start;
}

int
main (int argc, char **argv)
{
  char way[16];
  int count;

  prepare (argv[1]);
  while (scanf ("%15s %d", way, &count) == 2)
    {
      gint64 elapsed = measure (way, count);
      g_assert_no_error (error);
      cuda_gst_stream_synchronize (g_str_has_prefix (way, "raw") ? for_raw : stream, NULL);
      printf ("%" G_GINT64_FORMAT "\n", elapsed);
      fflush (stdout);
    }
  return 0;
}
