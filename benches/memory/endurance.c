/* bench-endurance KERNEL_FILE ROUNDS: allocates, launches and drops on eight threads. Ten times, after that many rounds,
 * it prints the rounds, the resident bytes, the GPU's used bytes, the open files and the seconds. Nothing is trimmed. */

#include <stdio.h>
#include <stdlib.h>

#include <cudagst/cudagst.h>

#include "raw.h"

enum { THREADS = 8, READINGS = 10 };

static int rounds_between;
static CudaGstKernel *kernel;
static CudaGstStream *streams[THREADS];

static gpointer
work (gpointer number)
{
  const int index = GPOINTER_TO_INT (number);
  g_autoptr (CudaGstLaunchConfig) config = cuda_gst_launch_config_for_elements (1, NULL);
  g_autoptr (GRand) draw = g_rand_new_with_seed (index);
  GError *error = NULL;
  GValue args[5] = { G_VALUE_INIT };
  g_value_set_float (g_value_init (&args[0], G_TYPE_FLOAT), 2);
  g_value_set_int (g_value_init (&args[4], G_TYPE_INT), 0);

  for (int round = 0; round < rounds_between / THREADS; round++)
    {
      CudaGstBuffer *buffer = cuda_gst_buffer_new (streams[index], 256 << g_rand_int_range (draw, 0, 13), &error);
      g_assert_no_error (error);
      g_value_take_object (g_value_init (&args[3], CUDA_GST_TYPE_BUFFER), buffer);
      /* Some are used on a neighbour's stream, so that their release has two streams to wait for. The kernel is
       * told of no elements, so it needs no ordering. */
      cuda_gst_kernel_launch (kernel, streams[(index + (round % 16 == 0)) % THREADS], config, args, 5, &error);
      g_assert_no_error (error);
      g_value_unset (&args[3]);
    }
  return NULL;
}

static int
open_files (void)
{
  g_autoptr (GDir) folder = g_dir_open ("/proc/self/fd", 0, NULL);
  int count = 0;
  while (g_dir_read_name (folder))
    count++;
  return count;
}

int
main (int argc, char **argv)
{
  CudaGstContext *context = cuda_gst_context_get_default (NULL);
  guint64 total = cuda_gst_device_get_total_memory (cuda_gst_context_get_device (context));
  gint64 start = raw_now ();
  GThread *threads[THREADS];

  rounds_between = atoi (argv[2]);
  kernel = cuda_gst_module_get_kernel (cuda_gst_module_new_from_file (context, argv[1], NULL, NULL), "axpy", NULL);
  for (int i = 0; i < THREADS; i++)
    streams[i] = cuda_gst_stream_new (context, NULL);
  for (int reading = 1; reading <= READINGS; reading++)
    {
      for (int i = 0; i < THREADS; i++)
        threads[i] = g_thread_new ("work", work, GINT_TO_POINTER (i));
      for (int i = 0; i < THREADS; i++)
        g_thread_join (threads[i]);
      printf ("%d %" G_GINT64_FORMAT " %" G_GUINT64_FORMAT " %d %f\n", reading * rounds_between, raw_resident (),
              total - cuda_gst_context_get_free_memory (context, NULL), open_files (), (raw_now () - start) / 1e9);
      fflush (stdout);
    }
  return 0;
}
