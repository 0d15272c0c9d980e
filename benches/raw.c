#include <dlfcn.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "raw.h"

typedef int (*Launch) (guint64, guint, guint, guint, guint, guint, guint, guint, guint64, void **, void **);

gint64
raw_now (void)
{
  struct timespec now;
  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * G_GINT64_CONSTANT (1000000000) + now.tv_nsec;
}

gint64
raw_resident (void)
{
  g_autofree char *sizes = NULL;
  long pages;
  if (!g_file_get_contents ("/proc/self/statm", &sizes, NULL, NULL) || sscanf (sizes, "%*d %ld", &pages) != 1)
    g_error ("The resident size cannot be read.");
  return pages * sysconf (_SC_PAGESIZE);
}

gpointer
raw_find (const char *name)
{
  void *driver = dlopen ("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), *function = driver ? dlsym (driver, name) : NULL;
  if (!function)
    g_error ("The benchmark needs a real driver.");
  return function;
}

static gint64
begin (guint64 context)
{
  int (*push) (guint64) = raw_find ("cuCtxPushCurrent_v2");
  if (push (context))
    g_error ("The context cannot be made current.");
  return raw_now ();
}

static gint64
end (gint64 start, int failed)
{
  gint64 elapsed = raw_now () - start;
  int (*pop) (guint64 *) = raw_find ("cuCtxPopCurrent_v2");
  if (failed | pop (&(guint64) { 0 }))
    g_error ("A call to the driver failed.");
  return elapsed;
}

gint64
raw_launches (guint64 context, guint64 function, guint64 stream, guint64 x, guint64 y, guint64 out, gboolean waits, int count)
{
  Launch launch = raw_find ("cuLaunchKernel");
  int (*synchronize) (guint64) = raw_find ("cuStreamSynchronize");
  float a = 2;
  int n = 256, failed = 0;
  void *parameters[] = { &a, &x, &y, &out, &n };

  gint64 start = begin (context);
  for (int i = 0; i < count; i++)
    failed |= launch (function, 1, 1, 1, n, 1, 1, 0, stream, parameters, NULL) || (waits && synchronize (stream));
  return end (start, failed);
}

gint64
raw_sweeps (guint64 context, guint64 function, guint64 stream, const guint grid[2], const guint block[2],
            float spacing_squared, guint64 load, guint64 fields[2], int n, int count)
{
  Launch launch = raw_find ("cuLaunchKernel");
  void *parameters[2][5] = {
    { &spacing_squared, &load, &fields[0], &fields[1], &n },
    { &spacing_squared, &load, &fields[1], &fields[0], &n },
  };
  int failed = 0;

  gint64 start = begin (context);
  for (int i = 0; i < count; i++)
    failed |= launch (function, grid[0], grid[1], 1, block[0], block[1], 1, 0, stream, parameters[i % 2], NULL);
  return end (start, failed);
}

gpointer
raw_dependent_graph (gpointer function, gpointer stream, const guint grid[2], const guint block[2], float spacing_squared,
                     guint64 load, guint64 fields[2], int n, int count)
{
  enum { RELAXED = 2, PROGRAMMATIC_STREAM_SERIALIZATION = 6 };
  int (*begin_capture) (gpointer, int) = raw_find ("cuStreamBeginCapture_v2");
  int (*launch) (gpointer, gpointer, void **, void **) = raw_find ("cuLaunchKernelEx");
  int (*end_capture) (gpointer, gpointer *) = raw_find ("cuStreamEndCapture");
  int (*instantiate) (gpointer *, gpointer, guint64) = raw_find ("cuGraphInstantiateWithFlags");
  struct { int id, padding, value[16]; } attribute = { PROGRAMMATIC_STREAM_SERIALIZATION, 0, { 1 } };
  struct { guint sizes[7]; gpointer stream, attributes; guint n_attributes; } config = {
    { grid[0], grid[1], 1, block[0], block[1], 1 }, stream, &attribute, 1
  };
  gpointer graph, executable;

  int failed = begin_capture (stream, RELAXED);
  for (int i = 0; i < count; i++)
    failed |= launch (&config, function, (void *[]) { &spacing_squared, &load, &fields[i % 2], &fields[1 - i % 2], &n }, NULL);
  if (failed || end_capture (stream, &graph) || instantiate (&executable, graph, 0))
    g_error ("The graph cannot be made.");
  return executable;
}

gint64
raw_allocations (guint64 context, guint64 stream, guint64 size, int count)
{
  enum { RELEASE_THRESHOLD = 4 };
  int (*get_pool) (guint64 *, int) = raw_find ("cuDeviceGetDefaultMemPool");
  int (*set_attribute) (guint64, int, void *) = raw_find ("cuMemPoolSetAttribute");
  int (*allocate) (guint64 *, size_t, guint64, guint64) = raw_find ("cuMemAllocFromPoolAsync");
  int (*release) (guint64, guint64) = raw_find ("cuMemFreeAsync");
  guint64 pool, address;
  int failed = get_pool (&pool, 0) || set_attribute (pool, RELEASE_THRESHOLD, &(guint64) { G_MAXUINT64 });

  gint64 start = begin (context);
  for (int i = 0; i < count && !failed; i++)
    failed = allocate (&address, size, pool, stream) || release (address, stream);
  return end (start, failed);
}

gint64
raw_mem_ops (guint64 context, guint64 stream, gpointer ops, guint n_ops, int count)
{
  int (*queue) (guint64, guint, gpointer, guint) = raw_find ("cuStreamBatchMemOp_v2");
  int failed = 0;

  gint64 start = begin (context);
  for (int i = 0; i < count; i++)
    failed |= queue (stream, n_ops, ops, 0);
  return end (start, failed);
}

gint64
raw_copies (guint64 context, guint64 stream, guint64 to, guint64 from, guint64 size, int count)
{
  int (*copy) (guint64, guint64, size_t, guint64) = raw_find ("cuMemcpyAsync");
  int (*synchronize) (guint64) = raw_find ("cuStreamSynchronize");
  int failed = 0;

  gint64 start = begin (context);
  for (int i = 0; i < count; i++)
    failed |= copy (to, from, size, stream) || synchronize (stream);
  return end (start, failed);
}
