/* bench-memory: for each line "WAY SIZE COUNT" that it reads, prints the nanoseconds of that many operations.
 * The way "staging" prints the resident bytes that a round trip adds. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <cudagst/cudagst.h>

#include "raw.h"

static CudaGstContext *context;
static CudaGstStream *stream;
static CudaGstBuffer *buffer, *pinned;
static GBytes *bytes;
static guint8 *array;
static guint64 size;
static GError *error;

static void
prepare (guint64 wanted)
{
  size = wanted;
  g_clear_object (&pinned);
  g_clear_object (&buffer);
  g_clear_pointer (&bytes, g_bytes_unref);
  /* NumPy gives its large arrays the same advice. */
  array = aligned_alloc (4096, size);
  madvise (array, size, MADV_HUGEPAGE);
  bytes = g_bytes_new_with_free_func (memset (array, 1, size), size, free, array);
  buffer = cuda_gst_buffer_new (stream, size, &error);
  g_assert_no_error (error);
}

static void
upload (int round)
{
  if (cuda_gst_buffer_write (buffer, stream, 0, bytes, &error))
    cuda_gst_stream_synchronize (stream, &error);
}

static void
read_into (int round)
{
  cuda_gst_buffer_read_into (buffer, stream, 0, array, size, &error);
}

static void
read_new (int round)
{
  g_bytes_unref (cuda_gst_buffer_read (buffer, stream, 0, size, &error));
}

static void
pinned_up (int round)
{
  if (cuda_gst_buffer_copy_from (buffer, stream, pinned, &error))
    cuda_gst_stream_synchronize (stream, &error);
}

static void
pinned_down (int round)
{
  if (cuda_gst_buffer_copy_from (pinned, stream, buffer, &error))
    cuda_gst_stream_synchronize (stream, &error);
}

static void
allocate (int round)
{
  g_object_unref (cuda_gst_buffer_new (stream, size, &error));
}

/* More sizes than the library keeps spare blocks for. */
static void
allocate_varied (int round)
{
  g_object_unref (cuda_gst_buffer_new (stream, size - round % 100, &error));
}

static gint64
repeat (const char *way, int count)
{
  static const struct { const char *name; void (*operation) (int); } ways[] = {
    { "upload", upload }, { "into", read_into }, { "new", read_new }, { "pinned-up", pinned_up },
    { "pinned-down", pinned_down }, { "allocate", allocate }, { "allocate-varied", allocate_varied },
  };
  guint index = 0;
  while (!g_str_equal (ways[index].name, way))
    if (++index == G_N_ELEMENTS (ways))
      g_error ("There is no way called %s.", way);
  gint64 start = raw_now ();
  for (int round = 0; round < count && !error; round++)
    ways[index].operation (round);
  return raw_now () - start;
}

static gint64
measure (const char *way, int count)
{
  guint64 raw_context = cuda_gst_context_get_handle (context), raw_stream = cuda_gst_stream_get_handle (stream);
  if (strstr (way, "pinned") && !pinned)
    pinned = cuda_gst_buffer_new_pinned (context, size, NULL);
  guint64 device = cuda_gst_buffer_get_address (buffer), host = cuda_gst_buffer_get_address (pinned);

  if (g_str_equal (way, "raw-allocate"))
    return raw_allocations (raw_context, raw_stream, size, count);
  if (g_str_equal (way, "raw-pinned-up"))
    return raw_copies (raw_context, raw_stream, device, host, size, count);
  if (g_str_equal (way, "raw-pinned-down"))
    return raw_copies (raw_context, raw_stream, host, device, size, count);
  if (!g_str_equal (way, "staging"))
    return repeat (way, count);
  gint64 before = raw_resident ();
  repeat ("upload", count);
  repeat ("into", count);
  return raw_resident () - before;
}

int
main (void)
{
  char way[24];
  guint64 wanted;
  int count;

  context = cuda_gst_context_get_default (NULL);
  stream = cuda_gst_stream_new (context, NULL);
  while (scanf ("%23s %" G_GUINT64_FORMAT " %d", way, &wanted, &count) == 3)
    {
      if (wanted != size)
        prepare (wanted);
      gint64 figure = measure (way, count);
      g_assert_no_error (error);
      cuda_gst_stream_synchronize (stream, NULL);
      printf ("%" G_GINT64_FORMAT "\n", figure);
      fflush (stdout);
    }
  return 0;
}
