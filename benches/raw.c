#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

#include "raw.h"

gint64
raw_now (void)
{
  struct timespec now;
  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * G_GINT64_CONSTANT (1000000000) + now.tv_nsec;
}

gint64
raw_launches (guint64 context, guint64 function, guint64 stream, guint64 x, guint64 y, guint64 out, int count)
{
  void *driver = dlopen ("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  int (*push) (guint64) = dlsym (driver, "cuCtxPushCurrent_v2");
  int (*pop) (guint64 *) = dlsym (driver, "cuCtxPopCurrent_v2");
  int (*launch) (guint64, guint, guint, guint, guint, guint, guint, guint, guint64, void **, void **) =
    dlsym (driver, "cuLaunchKernel");
  float a = 2;
  int n = 256, failed;
  void *parameters[] = { &a, &x, &y, &out, &n };

  if (!push || !pop || !launch)
    g_error ("The benchmark needs a real driver.");
  failed = push (context);
  gint64 start = raw_now ();
  for (int i = 0; i < count; i++)
    failed |= launch (function, 1, 1, 1, n, 1, 1, 0, stream, parameters, NULL);
  gint64 elapsed = raw_now () - start;
  if (failed | pop (&context))
    g_error ("A raw launch failed.");
  return elapsed;
}
